//! Chords as text: `ctrl+shift+p` in files and commands, "Ctrl Shift P" on screen.

use std::fmt;
use std::str::FromStr;

use super::input::{Chord, Key, KeyEvent, KeyPhase, Modifiers};

/// In the order in which they are written. Each row has the label, then the spellings, the usual one first.
const MODIFIERS: [(Modifiers, &str, &[&str]); 4] = [
    (Modifiers::CONTROL, "Ctrl", &["ctrl", "control"]),
    (Modifiers::ALT, "Alt", &["alt", "option", "opt", "meta"]),
    (Modifiers::SUPER, SUPER_LABEL, &["super", "cmd", "command", "win", "windows", "logo"]),
    (Modifiers::SHIFT, "Shift", &["shift"]),
];
const SUPER_LABEL: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Super" };

const NAMED_KEYS: [(Key, &str, &[&str]); 18] = [
    (Key::Enter, "Enter", &["enter", "return", "ret"]),
    (Key::Tab, "Tab", &["tab"]),
    (Key::Backspace, "Backspace", &["backspace", "bs"]),
    (Key::Escape, "Esc", &["escape", "esc"]),
    (Key::Insert, "Insert", &["insert", "ins"]),
    (Key::Delete, "Delete", &["delete", "del"]),
    (Key::Home, "Home", &["home"]),
    (Key::End, "End", &["end"]),
    (Key::PageUp, "PageUp", &["pageup", "pgup"]),
    (Key::PageDown, "PageDown", &["pagedown", "pgdn", "pgdown"]),
    (Key::Left, "←", &["left", "arrowleft"]),
    (Key::Right, "→", &["right", "arrowright"]),
    (Key::Up, "↑", &["up", "arrowup"]),
    (Key::Down, "↓", &["down", "arrowdown"]),
    (Key::Menu, "Menu", &["menu"]),
    (Key::Character(' '), "Space", &["space"]),
    (Key::Character('+'), "+", &["plus"]),
    (Key::Character('-'), "-", &["minus", "dash"]),
];

/// These are read, but written as the character itself.
const PUNCTUATION: [(&str, char); 14] = [
    ("equal", '='),
    ("equals", '='),
    ("comma", ','),
    ("period", '.'),
    ("dot", '.'),
    ("slash", '/'),
    ("backslash", '\\'),
    ("semicolon", ';'),
    ("quote", '\''),
    ("apostrophe", '\''),
    ("grave", '`'),
    ("backtick", '`'),
    ("bracketleft", '['),
    ("bracketright", ']'),
];

/// The keys of a US keyboard that are not letters, and what they type with Shift.
const UNSHIFTED: &str = "`1234567890-=[]\\;',./";
const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChordError {
    #[error("a key is missing; write it like ctrl+shift+p")]
    MissingKey,
    #[error("unknown modifier {0:?}; use ctrl, alt, shift or super")]
    UnknownModifier(String),
    #[error("unknown key {0:?}; use one character, f1 to f35 or a name such as enter, tab, space, left or pageup")]
    UnknownKey(String),
}

impl FromStr for Chord {
    type Err = ChordError;

    fn from_str(text: &str) -> Result<Self, ChordError> {
        let text = text.trim().to_lowercase();
        // The plus key can be written as itself.
        let (held, key) = match text.strip_suffix('+').map(str::trim_end) {
            Some("") => (None, "+"),
            Some(rest) => (Some(rest.strip_suffix('+').ok_or(ChordError::MissingKey)?), "+"),
            None => text.rsplit_once('+').map_or((None, text.as_str()), |(held, key)| (Some(held), key)),
        };
        let mut modifiers = Modifiers::empty();
        for name in held.into_iter().flat_map(|held| held.split('+')).map(str::trim) {
            modifiers |= modifier_named(name).ok_or_else(|| ChordError::UnknownModifier(name.to_owned()))?;
        }
        Ok(Self { modifiers, key: key_named(key.trim())? })
    }
}

fn modifier_named(name: &str) -> Option<Modifiers> {
    MODIFIERS.iter().find(|(.., names)| names.contains(&name)).map(|(modifier, ..)| *modifier)
}

fn key_named(name: &str) -> Result<Key, ChordError> {
    if name.is_empty() || modifier_named(name).is_some() {
        return Err(ChordError::MissingKey);
    }
    if let Ok(character) = name.parse::<char>()
        && !character.is_control()
    {
        return Ok(Key::Character(character));
    }
    let word = name.replace(['_', '-', ' '], "");
    let named = NAMED_KEYS.iter().find(|(.., names)| names.contains(&word.as_str())).map(|(key, ..)| *key);
    let punctuation = || PUNCTUATION.iter().find(|(name, _)| *name == word).map(|(_, mark)| Key::Character(*mark));
    let function = || (1..=35).find(|number| name == format!("f{number}")).map(Key::Function);
    named.or_else(punctuation).or_else(function).ok_or_else(|| ChordError::UnknownKey(name.to_owned()))
}

impl Chord {
    /// For menus and hints: "Ctrl Shift P".
    pub fn label(&self) -> String {
        self.words().into_iter().map(|(label, _)| label).collect::<Vec<_>>().join(" ")
    }

    /// The label and the spelling of each modifier, then of the key.
    fn words(&self) -> Vec<(String, String)> {
        let held =
            if let Key::Modifier { modifier, .. } = self.key { self.modifiers | modifier } else { self.modifiers };
        let both = |label: &str, names: &[&str]| (label.to_owned(), names[0].to_owned());
        let modifiers = MODIFIERS.iter().filter(|(modifier, ..)| held.contains(*modifier));
        let key = match (NAMED_KEYS.iter().find(|(key, ..)| *key == self.key), self.key) {
            (Some((_, label, names)), _) => Some(both(label, names)),
            (None, Key::Character(character)) => Some((capital(character).into(), character.into())),
            (None, Key::Function(number)) => Some((format!("F{number}"), format!("f{number}"))),
            (None, _) => None,
        };
        modifiers.map(|(_, label, names)| both(label, names)).chain(key).collect()
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.words().into_iter().map(|(_, name)| name).collect::<Vec<_>>().join("+"))
    }
}

/// A letter whose capital is several letters, such as ß, stays as it is.
fn capital(character: char) -> char {
    character.to_uppercase().to_string().parse().unwrap_or(character)
}

/// What a key of a US keyboard types with Shift.
pub fn shifted(character: char) -> char {
    let symbol = UNSHIFTED.chars().zip(SHIFTED.chars()).find(|(plain, _)| *plain == character);
    symbol.map_or_else(|| capital(character), |(_, symbol)| symbol)
}

impl KeyEvent {
    /// The press of a chord on a US keyboard.
    pub fn press(chord: Chord) -> Self {
        let text = match chord.key {
            Key::Character(character) if chord.modifiers.contains(Modifiers::SHIFT) => Some(shifted(character).into()),
            Key::Character(character) => Some(character.into()),
            _ => None,
        };
        Self { chord, phase: KeyPhase::Press, text, base: None, keypad: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chord(text: &str) -> Chord {
        text.parse().unwrap()
    }

    #[test]
    fn spellings_come_out_in_one_form() {
        for (typed, written) in [
            ("Shift+CONTROL+P", "ctrl+shift+p"),
            (" ctrl + Page_Up ", "ctrl+pageup"),
            ("Cmd+Return", "super+enter"),
            ("ctrl++", "ctrl+plus"),
            ("+", "plus"),
            ("ctrl+-", "ctrl+minus"),
            ("option+comma", "alt+,"),
            ("ESC", "escape"),
            ("shift+F12", "shift+f12"),
            ("f", "f"),
            ("ctrl+Ж", "ctrl+ж"),
        ] {
            assert_eq!(chord(typed).to_string(), written);
        }
    }

    #[test]
    fn every_chord_reads_back() {
        let characters = ('!'..='~').filter(|character| !character.is_uppercase()).map(Key::Character);
        for key in NAMED_KEYS.iter().map(|(key, ..)| *key).chain((1..=35).map(Key::Function)).chain(characters) {
            for modifiers in (0..16).map(Modifiers::from_bits_truncate) {
                let written = Chord { modifiers, key };
                assert_eq!(chord(&written.to_string()), written);
            }
        }
    }

    #[test]
    fn mistakes_are_named() {
        let error = |text: &str| text.parse::<Chord>().unwrap_err();
        for text in ["", "ctrl+", "ctrl+shift"] {
            assert_eq!(error(text), ChordError::MissingKey);
        }
        assert_eq!(error("ctl+a"), ChordError::UnknownModifier("ctl".into()));
        assert_eq!(error("ctrl+entr"), ChordError::UnknownKey("entr".into()));
        assert_eq!(error("f36"), ChordError::UnknownKey("f36".into()));
        assert_eq!(error("\x1b"), ChordError::UnknownKey("\x1b".into()));
    }

    #[test]
    fn labels_read_like_key_caps() {
        assert_eq!(chord("shift+ctrl+p").label(), "Ctrl Shift P");
        assert_eq!(chord("ctrl+shift+left").label(), "Ctrl Shift ←");
    }

    #[test]
    fn a_press_types_as_a_us_keyboard_does() {
        let text = |text: &str| KeyEvent::press(chord(text)).text;
        assert_eq!(text("ctrl+shift+a").as_deref(), Some("A"));
        assert_eq!(text("shift+/").as_deref(), Some("?"));
        assert_eq!(text("space").as_deref(), Some(" "));
        assert_eq!(text("enter"), None);
    }
}
