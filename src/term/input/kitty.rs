//! The kitty keyboard protocol: <https://sw.kovidgoyal.net/kitty/keyboard-protocol/>.

use super::legacy::{control_code_of, sequence_of};
use super::{InputModes, is_shortcut, layout_text, modifier_parameter};
use crate::model::input::{Chord, Key, KeyEvent, KeyPhase, Modifiers};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Flags: u8 {
        const DISAMBIGUATE = 1;
        const EVENT_TYPES = 2;
        const ALTERNATE_KEYS = 4;
        const ALL_KEYS = 8;
        const TEXT = 16;
    }
}

const MENU: u32 = 57363;
const F13: u32 = 57376;
const KEYPAD_0: u32 = 57399;
/// The keys that follow the digits, in the order of their numbers.
const KEYPAD: [Key; 18] = [
    Key::Character('.'),
    Key::Character('/'),
    Key::Character('*'),
    Key::Character('-'),
    Key::Character('+'),
    Key::Enter,
    Key::Character('='),
    Key::Character(','),
    Key::Left,
    Key::Right,
    Key::Up,
    Key::Down,
    Key::PageUp,
    Key::PageDown,
    Key::Home,
    Key::End,
    Key::Insert,
    Key::Delete,
];
const LEFT_SHIFT: u32 = 57441;
const RIGHT_SHIFT: u32 = 57447;
/// In the order of their numbers.
const MODIFIER_KEYS: [Modifiers; 4] = [Modifiers::SHIFT, Modifiers::CONTROL, Modifiers::ALT, Modifiers::SUPER];

/// `None` where the flags leave the key to the legacy encoding.
pub(super) fn encode(event: &KeyEvent, modes: &InputModes) -> Option<String> {
    let flags = Flags::from_bits_truncate(modes.kitty_flags);
    let phase = match event.phase {
        phase if flags.contains(Flags::EVENT_TYPES) => phase,
        KeyPhase::Release => return None,
        KeyPhase::Press | KeyPhase::Repeat => KeyPhase::Press,
    };
    let Chord { mut modifiers, key } = event.chord;
    let types = matches!(key, Key::Character(_)) && !is_shortcut(modifiers) && phase != KeyPhase::Release;
    let disambiguates = flags.intersects(Flags::DISAMBIGUATE | Flags::ALL_KEYS);
    let on_keypad = event.keypad && disambiguates;
    if !flags.contains(Flags::ALL_KEYS) {
        // These stay plain and have no release, so that `reset` can be typed after a crash.
        let is_lifeline = matches!(key, Key::Enter | Key::Tab | Key::Backspace) && !on_keypad;
        let stays_plain = is_lifeline && (modifiers.is_empty() || phase == KeyPhase::Release);
        if types || stays_plain || matches!(key, Key::Modifier { .. }) || (!disambiguates && phase == KeyPhase::Press) {
            return None;
        }
    }
    if let Key::Modifier { modifier, .. } = key {
        // The bits tell the state after the event; window systems differ on that.
        modifiers.set(modifier, phase != KeyPhase::Release);
    }

    let keypad_number = keypad_number(key).filter(|_| on_keypad);
    let (number, last) = keypad_number.map(|number| (number, 'u')).or_else(|| key_sequence(key))?;
    let mut key_field = number.to_string();
    if let (Key::Character(character), None, true) = (key, keypad_number, flags.contains(Flags::ALTERNATE_KEYS)) {
        let differs = |other: &char| *other != character;
        let shifted = layout_text(event).filter(|_| modifiers.contains(Modifiers::SHIFT));
        let shifted = shifted.and_then(|text| text.parse().ok()).filter(differs);
        key_field = joined([key_field, code_points(shifted), code_points(event.base.filter(differs))], ':');
    }
    let modifier_field = match phase {
        KeyPhase::Press if modifiers.is_empty() => String::new(),
        KeyPhase::Press => modifier_parameter(modifiers).to_string(),
        KeyPhase::Repeat => format!("{}:2", modifier_parameter(modifiers)),
        KeyPhase::Release => format!("{}:3", modifier_parameter(modifiers)),
    };
    if number == 1 && modifier_field.is_empty() {
        key_field.clear();
    }
    let text = layout_text(event).filter(|_| types && flags.contains(Flags::TEXT)).unwrap_or_default();
    Some(format!("\x1b[{}{last}", joined([key_field, modifier_field, code_points(text.chars())], ';')))
}

fn key_sequence(key: Key) -> Option<(u32, char)> {
    let number = match key {
        Key::Character(character) => character.into(),
        // `CSI R` would look like a cursor position report.
        Key::Function(3) => return Some((13, '~')),
        Key::Function(number @ 13..=35) => F13 + u32::from(number - 13),
        Key::Menu => MENU,
        Key::Modifier { modifier, right } => {
            let offset = MODIFIER_KEYS.iter().position(|each| *each == modifier)? as u32;
            offset + if right { RIGHT_SHIFT } else { LEFT_SHIFT }
        }
        _ => return control_code_of(key).map(|code| (code.into(), 'u')).or_else(|| sequence_of(key)),
    };
    Some((number, 'u'))
}

fn keypad_number(key: Key) -> Option<u32> {
    let offset = ('0'..='9').map(Key::Character).chain(KEYPAD).position(|each| each == key)?;
    Some(KEYPAD_0 + offset as u32)
}

fn code_points(characters: impl IntoIterator<Item = char>) -> String {
    characters.into_iter().map(|character| u32::from(character).to_string()).collect::<Vec<_>>().join(":")
}

/// Leaves out empty fields at the end.
fn joined(fields: [String; 3], separator: char) -> String {
    fields.join(&separator.to_string()).trim_end_matches(separator).to_owned()
}
