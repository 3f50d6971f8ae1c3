//! Reads a keymap, and lays the user's own keys over it.

use std::collections::HashSet;
use std::path::Path;

use strum::IntoEnumIterator;

use super::error::{ConfigError, plain, unknown};
use super::source::{Field, Source};
use super::{Binding, KeyContext, Keymap};
use crate::model::action::Action;
use crate::model::input::{Chord, Key, Modifiers};

const UNBOUND: &str = "none";

/// Layout mode takes no key from a program, so one set of keys serves every keymap.
const LAYOUT_KEYS: (&str, &str) = ("keymaps/shared/layout.toml", include_str!("../../keymaps/shared/layout.toml"));

/// `own_prefix` and `own_keys` are those of `config.toml`.
pub(super) fn read(name: String, file: &Source, own_prefix: &Field, own_keys: &Field) -> Result<Keymap, ConfigError> {
    let [prefix, keys] = file.root().only(["prefix", "keys"])?;
    let shared = Source::parse(Path::new(LAYOUT_KEYS.0), LAYOUT_KEYS.1)?;
    let [shared_keys] = shared.root().only(["keys"])?;
    let prefix = if own_prefix.is_present() { own_prefix } else { &prefix };
    let written = prefix.text()?.filter(|text| plain(text) != UNBOUND);
    let prefix = written.map(|text| chord(prefix, text, KeyContext::Global)).transpose()?;

    let mut taken: HashSet<_> = prefix.iter().map(|prefix| (KeyContext::Global, *prefix)).collect();
    let mut bindings = Vec::new();
    for layer in [own_keys, &keys, &shared_keys] {
        for (context, chord, action) in entries(layer)? {
            if taken.insert((context, chord)) && (context != KeyContext::Prefix || prefix.is_some()) {
                bindings.extend(action.map(|action| Binding { context, chord, action }));
            }
        }
    }
    Ok(Keymap { name, prefix, bindings })
}

/// An entry with no action unbinds its chord.
fn entries(keys: &Field) -> Result<Vec<(KeyContext, Chord, Option<Action>)>, ConfigError> {
    let ([prefix, layout], global) = keys.sort(["prefix", "layout"])?;
    if let Some(table) = global.iter().find(|entry| entry.is_table()) {
        return Err(table.error(unknown("table", &table.key, &["layout", "prefix"])));
    }
    let tables = [
        (KeyContext::Global, global),
        (KeyContext::Prefix, prefix.entries()?),
        (KeyContext::Layout, layout.entries()?),
    ];
    let (mut seen, mut entries) = (HashSet::new(), Vec::new());
    for (context, fields) in tables {
        for field in fields {
            let chord = chord(&field, &field.key, context)?;
            if !seen.insert((context, chord)) {
                return Err(field.error(format_args!("{chord} is bound twice in this table")));
            }
            entries.push((context, chord, action(&field)?));
        }
    }
    Ok(entries)
}

fn chord(field: &Field, text: &str, context: KeyContext) -> Result<Chord, ConfigError> {
    let chord: Chord = text.parse().map_err(|error| field.error(error))?;
    let types = matches!(chord.key, Key::Character(_)) && (chord.modifiers - Modifiers::SHIFT).is_empty();
    if types && context == KeyContext::Global {
        return Err(field.error(format_args!("{text:?} could no longer be typed; add ctrl, alt or super")));
    }
    Ok(chord)
}

fn action(field: &Field) -> Result<Option<Action>, ConfigError> {
    let name = field.text()?.unwrap_or_default();
    match plain(name).as_str() {
        UNBOUND => Ok(None),
        plain => plain.parse().map(Some).map_err(|_| {
            let names: Vec<_> = Action::iter().map(Action::name).chain([UNBOUND]).collect();
            field.error(unknown("action", name, &names))
        }),
    }
}
