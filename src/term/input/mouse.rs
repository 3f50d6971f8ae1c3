//! Mouse reports, in xterm's four encodings.

use super::{InputModes, MouseEncoding, encode_key};
use crate::base::geometry::Direction;
use crate::model::input::{Chord, Key, KeyEvent, Modifiers, MouseAction, MouseButton, MouseEvent};
use crate::model::screen::MouseTracking;

const NO_BUTTON: u32 = 3;
const MOTION: u32 = 32;
const WHEEL: u32 = 64;
const MODIFIER_BITS: [(Modifiers, u32); 3] = [(Modifiers::SHIFT, 4), (Modifiers::ALT, 8), (Modifiers::CONTROL, 16)];
/// Mode 1005 stops at characters of two bytes.
const LARGEST_UTF8_VALUE: u32 = 0x7ff;

pub(super) fn encode(event: &MouseEvent, modes: &InputModes) -> Vec<u8> {
    let needed = match event.action {
        MouseAction::Move(None) => MouseTracking::Motion,
        MouseAction::Move(Some(_)) => MouseTracking::Drags,
        _ => MouseTracking::Clicks,
    };
    if modes.mouse >= needed {
        return report(event, modes.mouse_encoding).unwrap_or_default();
    }
    let key = match event.action {
        _ if !(modes.alternate_screen && modes.alternate_scroll) => return Vec::new(),
        MouseAction::Wheel(Direction::Up) => Key::Up,
        MouseAction::Wheel(Direction::Down) => Key::Down,
        // A sideways slip on a touchpad must not move a program's cursor.
        _ => return Vec::new(),
    };
    encode_key(&KeyEvent::press(Chord { modifiers: Modifiers::empty(), key }), modes).into_bytes()
}

/// `None` where the encoding cannot hold the position: a report at the wrong place would click something else.
fn report(event: &MouseEvent, encoding: MouseEncoding) -> Option<Vec<u8>> {
    let is_sgr = matches!(encoding, MouseEncoding::Sgr | MouseEncoding::SgrPixels);
    let button = match event.action {
        MouseAction::Release(_) if !is_sgr => NO_BUTTON,
        MouseAction::Press(button) | MouseAction::Release(button) => number_of(button),
        MouseAction::Move(held) => MOTION + held.map_or(NO_BUTTON, number_of),
        MouseAction::Wheel(Direction::Up) => WHEEL,
        MouseAction::Wheel(Direction::Down) => WHEEL + 1,
        MouseAction::Wheel(Direction::Left) => WHEEL + 2,
        MouseAction::Wheel(Direction::Right) => WHEEL + 3,
    };
    let held = MODIFIER_BITS.iter().filter(|(modifier, _)| event.modifiers.contains(*modifier));
    let code = button + held.map(|(_, bit)| bit).sum::<u32>();
    let [x, y] = match encoding {
        MouseEncoding::SgrPixels => [event.pixel.x, event.pixel.y].map(|pixel| pixel.max(0).unsigned_abs() + 1),
        _ => [event.column, event.row].map(|cell| u32::from(cell) + 1),
    };
    if is_sgr {
        let last = if matches!(event.action, MouseAction::Release(_)) { 'm' } else { 'M' };
        return Some(format!("\x1b[<{code};{x};{y}{last}").into_bytes());
    }
    let mut bytes = b"\x1b[M".to_vec();
    for value in [code, x, y].map(|value| value + 32) {
        if encoding == MouseEncoding::Utf8 && value <= LARGEST_UTF8_VALUE {
            bytes.extend(char::from_u32(value)?.to_string().bytes());
        } else {
            bytes.push(value.try_into().ok()?);
        }
    }
    Some(bytes)
}

fn number_of(button: MouseButton) -> u32 {
    match button {
        MouseButton::Left => 0,
        MouseButton::Middle => 1,
        MouseButton::Right => 2,
    }
}
