use strum::IntoEnumIterator;

use super::*;
use crate::config::KeyContext::{Global, Layout, Prefix};
use crate::config::{KeyContext, Keymap};
use crate::model::action::Action;
use crate::model::input::{Chord, Key, Modifiers};

fn built_in(name: &str) -> Keymap {
    settings(&format!("keymap = '{name}'")).keymap
}

fn action(keymap: &Keymap, context: KeyContext, chord: &str) -> Option<Action> {
    keymap.action(context, chord.parse().unwrap())
}

/// The keys that agents and shells use.
fn is_reserved(Chord { modifiers, key }: Chord) -> bool {
    let is_letter = matches!(key, Key::Character(character) if character.is_alphabetic());
    let is_arrow = matches!(key, Key::Left | Key::Right | Key::Up | Key::Down);
    (modifiers == Modifiers::CONTROL && is_letter)
        || (modifiers == Modifiers::ALT && (is_letter || is_arrow))
        || modifiers.contains(Modifiers::CONTROL | Modifiers::ALT)
        || (modifiers.is_empty() && key == Key::Escape)
        || ((modifiers - Modifiers::SHIFT).is_empty() && key == Key::Tab)
        || key == Key::Enter
        || (modifiers == Modifiers::CONTROL | Modifiers::SHIFT
            && matches!(key, Key::Character('a' | 'd' | 'e' | 'u' | '-')))
}

#[test]
fn no_built_in_keymap_takes_a_key_that_programs_need() {
    for name in Settings::default().keymap_names {
        let keymap = built_in(&name);
        let global = keymap.bindings.iter().filter(|binding| binding.context == Global).map(|binding| binding.chord);
        let taken: Vec<_> = global.chain(keymap.prefix).filter(|chord| is_reserved(*chord)).collect();
        assert_eq!(taken, [], "{name}");
    }
}

#[test]
fn every_keymap_reaches_what_the_default_does() {
    for name in Settings::default().keymap_names {
        let keymap = built_in(&name);
        for wanted in built_in("default").bindings {
            assert!(keymap.bindings.iter().any(|binding| binding.action == wanted.action), "{name}: {wanted:?}");
        }
    }
}

#[test]
fn own_keys_replace_unbind_and_come_first() {
    let keymap = settings(example("config.toml")).keymap;
    assert_eq!(action(&keymap, Global, "ctrl+shift+k"), Some(Action::Palette));
    assert_eq!(action(&keymap, Global, "ctrl+shift+p"), Some(Action::Palette));
    assert_eq!(action(&keymap, Global, "ctrl+minus"), None);
    assert_eq!(action(&keymap, Layout, "x"), Some(Action::ClosePane));
    assert_eq!(action(&keymap, Layout, "shift+h"), Some(Action::ResizeLeft));
    let shown = keymap.bindings.iter().find(|binding| binding.action == Action::Palette).unwrap();
    assert_eq!(shown.chord.to_string(), "ctrl+shift+k");
}

#[test]
fn the_prefix_can_be_changed_and_its_keys_need_one() {
    let own = "[keys.prefix]\nx = 'Select_All'";
    let keymap = settings(&format!("keymap = 'prefix'\nprefix = 'ctrl+shift+c'\n{own}")).keymap;
    assert_eq!(keymap.prefix, "ctrl+shift+c".parse().ok());
    assert_eq!(action(&keymap, Global, "ctrl+shift+c"), None);
    assert_eq!(action(&keymap, Prefix, "x"), Some(Action::SelectAll));
    assert_eq!(action(&settings(own).keymap, Prefix, "x"), None);
}

#[test]
fn a_users_keymap_starts_from_layout_mode_alone() {
    let scratch = directory(&[("config.toml", "keymap = 'mine'"), ("keymaps/mine.toml", "keys.f2 = 'palette'")]);
    let keymap = load(scratch.path()).unwrap().keymap;
    assert_eq!(action(&keymap, Global, "f2"), Some(Action::Palette));
    assert_eq!(action(&keymap, Global, "ctrl+shift+p"), None);
    assert_eq!(action(&keymap, Layout, "esc"), Some(Action::LeaveMode));
}

#[test]
fn the_manual_lists_every_action_with_its_keys() {
    let keys = |keymap: &Keymap, action: Action, in_layout: bool| {
        let bindings = keymap.bindings.iter();
        let bindings = bindings.filter(|binding| binding.action == action && (binding.context == Layout) == in_layout);
        let written = bindings.map(|binding| match binding.context {
            Prefix => format!("prefix `{}`", binding.chord),
            _ => format!("`{}`", binding.chord).replace("super", "cmd"),
        });
        written.collect::<Vec<_>>().join(", ")
    };
    let keymaps = ["default", "macos", "prefix"].map(built_in);
    let rows = Action::iter().map(|action| {
        let cells = keymaps.each_ref().map(|keymap| keys(keymap, action, false)).join(" | ");
        format!("| `{}` | {cells} | {} |\n", action.name(), keys(&keymaps[0], action, true))
    });
    let table = format!("|---|---|---|---|---|\n{}\n", rows.collect::<String>());
    assert!(MANUAL.contains(&table), "docs/configuration.md should hold:\n{table}");
}
