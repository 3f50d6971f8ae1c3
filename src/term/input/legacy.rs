//! Keys as xterm sends them, with and without modifyOtherKeys.

use super::{InputModes, is_shortcut, layout_text, modifier_parameter};
use crate::model::chord::shifted;
use crate::model::input::{Chord, Key, KeyEvent, KeyPhase, Modifiers};

pub(super) fn encode(event: &KeyEvent, modes: &InputModes) -> String {
    let Chord { modifiers, key } = event.chord;
    match key {
        _ if event.phase == KeyPhase::Release => String::new(),
        Key::Character(character) => character_key(event, character, modes.modify_other_keys),
        Key::Enter | Key::Tab | Key::Backspace | Key::Escape => control_key(event, modes),
        // The terminfo entry spells F13 to F24 as Shift with F1 to F12, and the next twelve with Ctrl.
        Key::Function(number @ 13..=35) => {
            let implied = if number <= 24 { Modifiers::SHIFT } else { Modifiers::CONTROL };
            function_key(Key::Function((number - 1) % 12 + 1), modifiers | implied, modes)
        }
        _ => function_key(key, modifiers, modes),
    }
}

/// The number and the last character of a key's sequence.
pub(super) fn sequence_of(key: Key) -> Option<(u32, char)> {
    Some(match key {
        Key::Up => (1, 'A'),
        Key::Down => (1, 'B'),
        Key::Right => (1, 'C'),
        Key::Left => (1, 'D'),
        Key::End => (1, 'F'),
        Key::Home => (1, 'H'),
        Key::Insert => (2, '~'),
        Key::Delete => (3, '~'),
        Key::PageUp => (5, '~'),
        Key::PageDown => (6, '~'),
        Key::Menu => (29, '~'),
        Key::Function(number @ 1..=4) => (1, char::from(b'P' + number - 1)),
        Key::Function(number @ 5..=12) => ([15, 17, 18, 19, 20, 21, 23, 24][usize::from(number - 5)], '~'),
        _ => return None,
    })
}

/// The control character that a key sends by itself.
pub(super) fn control_code_of(key: Key) -> Option<char> {
    match key {
        Key::Enter => Some('\r'),
        Key::Tab => Some('\t'),
        Key::Backspace => Some('\x7f'),
        Key::Escape => Some('\x1b'),
        _ => None,
    }
}

fn function_key(key: Key, modifiers: Modifiers, modes: &InputModes) -> String {
    match sequence_of(key) {
        None => String::new(),
        Some((number, last)) if !modifiers.is_empty() => {
            format!("\x1b[{number};{}{last}", modifier_parameter(modifiers))
        }
        Some((number, '~')) => format!("\x1b[{number}~"),
        Some((_, last)) if modes.application_cursor || matches!(key, Key::Function(_)) => format!("\x1bO{last}"),
        Some((_, last)) => format!("\x1b[{last}"),
    }
}

fn control_key(event: &KeyEvent, modes: &InputModes) -> String {
    let Chord { modifiers, key } = event.chord;
    let Some(code) = control_code_of(key) else { return String::new() };
    let is_back_tab = key == Key::Tab && modifiers == Modifiers::SHIFT;
    let spelled_out = match modes.modify_other_keys {
        0 => false,
        1 => matches!(key, Key::Enter | Key::Tab) && !(modifiers - Modifiers::ALT).is_empty(),
        _ => !modifiers.is_empty(),
    };
    if spelled_out && !is_back_tab {
        return other_key(code, modifiers);
    }
    let shift = modifiers.contains(Modifiers::SHIFT);
    let text = match key {
        // Agents take a line feed as "new line", and shells take it as Enter.
        Key::Enter if shift => "\n".into(),
        // Shells turn the keypad mode on for their arrow keys, yet few of them know this Enter.
        Key::Enter if event.keypad && modes.application_keypad && modes.alternate_screen && modifiers.is_empty() => {
            "\x1bOM".into()
        }
        Key::Enter if modes.newline_mode => "\r\n".into(),
        Key::Tab if shift => "\x1b[Z".into(),
        Key::Backspace if modifiers.contains(Modifiers::CONTROL) => "\x08".into(),
        _ => code.into(),
    };
    with_alt(text, modifiers)
}

/// Keypad keys type their characters in every mode, as they do in xterm with Num Lock on.
fn character_key(event: &KeyEvent, key: char, level: u8) -> String {
    let modifiers = event.chord.modifiers;
    if !is_shortcut(modifiers) {
        let is_shift_space = level >= 2 && key == ' ' && !modifiers.is_empty();
        // A dead key has no text, and sends nothing.
        return if is_shift_space { other_key(key, modifiers) } else { layout_text(event).unwrap_or_default().into() };
    }
    let control = modifiers.contains(Modifiers::CONTROL);
    let with_shift = |key| if modifiers.contains(Modifiers::SHIFT) { shifted(key) } else { key };
    let mut character = layout_text(event).and_then(|text| text.parse().ok()).unwrap_or_else(|| with_shift(key));
    if control && !character.is_ascii() {
        character = event.base.map_or(character, with_shift);
    }
    if character.is_ascii_uppercase() && !modifiers.contains(Modifiers::SHIFT) {
        // Caps Lock changes no shortcut.
        character.make_ascii_lowercase();
    }
    let controlled = with_control(character).filter(|_| control);
    let has_no_spelling = modifiers.contains(Modifiers::SUPER) || (control && controlled.is_none());
    if level >= 2 || (level == 1 && has_no_spelling) {
        other_key(character, modifiers)
    } else if modifiers.contains(Modifiers::SUPER) {
        // A desktop shortcut that nothing took must not type its letter.
        String::new()
    } else {
        with_alt(controlled.unwrap_or(character).into(), modifiers)
    }
}

/// The VT100's table, with the additions that later terminals agree on.
fn with_control(character: char) -> Option<char> {
    let code = match character {
        ' ' | '2' => 0,
        '@'..='_' | 'a'..='z' => character as u8 & 0x1f,
        '3'..='7' => character as u8 - b'3' + 0x1b,
        '~' => 0x1e,
        '/' | '-' => 0x1f,
        '8' | '?' => 0x7f,
        _ => return None,
    };
    Some(code.into())
}

fn with_alt(text: String, modifiers: Modifiers) -> String {
    if modifiers.contains(Modifiers::ALT) { format!("\x1b{text}") } else { text }
}

fn other_key(character: char, modifiers: Modifiers) -> String {
    format!("\x1b[27;{};{}~", modifier_parameter(modifiers), u32::from(character))
}
