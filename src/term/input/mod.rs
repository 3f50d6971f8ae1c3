//! Turns what a person did into the bytes that a program expects, given the modes that it has set.

mod kitty;
mod legacy;
mod mouse;
mod paste;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::model::input::{Input, KeyEvent, Modifiers};
use crate::model::screen::MouseTracking;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MouseEncoding {
    #[default]
    Default,
    /// Mode 1005.
    Utf8,
    /// Mode 1006.
    Sgr,
    /// Mode 1016.
    SgrPixels,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputModes {
    pub application_cursor: bool,
    pub application_keypad: bool,
    pub newline_mode: bool,
    pub bracketed_paste: bool,
    pub focus_events: bool,
    pub alternate_screen: bool,
    pub alternate_scroll: bool,
    /// The top of the kitty keyboard protocol's stack.
    pub kitty_flags: u8,
    /// xterm's level, 0 to 2. The kitty protocol goes first where both are on.
    pub modify_other_keys: u8,
    pub mouse: MouseTracking,
    pub mouse_encoding: MouseEncoding,
}

/// Empty where the program is not to hear of the input.
pub fn encode(input: &Input, modes: &InputModes) -> Vec<u8> {
    match input {
        Input::Key(event) => encode_key(event, modes).into_bytes(),
        Input::Text(text) => text.as_bytes().to_vec(),
        Input::Paste(text) => paste::encode(text, modes.bracketed_paste).into_bytes(),
        Input::Mouse(event) => mouse::encode(event, modes),
    }
}

pub fn encode_focus(focused: bool, modes: &InputModes) -> Vec<u8> {
    match (modes.focus_events, focused) {
        (false, _) => Vec::new(),
        (true, true) => b"\x1b[I".to_vec(),
        (true, false) => b"\x1b[O".to_vec(),
    }
}

fn encode_key(event: &KeyEvent, modes: &InputModes) -> String {
    kitty::encode(event, modes).unwrap_or_else(|| legacy::encode(event, modes))
}

/// What the layout gives for a key, unless that is a control character.
fn layout_text(event: &KeyEvent) -> Option<&str> {
    event.text.as_deref().filter(|text| !text.is_empty() && !text.contains(char::is_control))
}

/// Whether the modifiers make the key a shortcut, which types nothing.
fn is_shortcut(modifiers: Modifiers) -> bool {
    !(modifiers - Modifiers::SHIFT).is_empty()
}

/// Both xterm and kitty send the modifier bits plus one.
fn modifier_parameter(modifiers: Modifiers) -> u16 {
    u16::from(modifiers.bits()) + 1
}
