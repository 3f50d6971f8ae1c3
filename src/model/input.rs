//! What a person did, before it is encoded: only the daemon knows which modes a program has set.

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// The bits are those of the kitty keyboard protocol.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Modifiers: u8 {
        const SHIFT = 1;
        const ALT = 2;
        const CONTROL = 4;
        const SUPER = 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Key {
    /// What the key types with no modifier, so never a capital. Space is one too.
    Character(char),
    Enter,
    Tab,
    Backspace,
    Escape,
    Insert,
    Delete,
    Home,
    End,
    PageUp,
    PageDown,
    Left,
    Right,
    Up,
    Down,
    Menu,
    /// F1 to F35.
    Function(u8),
    /// A modifier key itself.
    Modifier {
        modifier: Modifiers,
        right: bool,
    },
}

/// A key with its modifiers, written `ctrl+shift+p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Chord {
    pub modifiers: Modifiers,
    pub key: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeyPhase {
    Press,
    Repeat,
    Release,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyEvent {
    pub chord: Chord,
    pub phase: KeyPhase,
    /// What the layout types for it, with Shift, AltGr and dead keys applied but not Ctrl or Alt.
    pub text: Option<String>,
    /// The character at the same place on a US keyboard, so that Ctrl+C works in a Cyrillic layout.
    pub base: Option<char>,
    pub keypad: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MouseButton {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MouseAction {
    Press(MouseButton),
    Release(MouseButton),
    /// With the button that is held, if any.
    Move(Option<MouseButton>),
    /// One step. On the alternate screen with no tracking it becomes an arrow key.
    Wheel(crate::base::geometry::Direction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MouseEvent {
    pub action: MouseAction,
    pub modifiers: Modifiers,
    /// Counted from zero.
    pub column: u16,
    pub row: u16,
    /// Pixels from the grid's top left corner.
    pub pixel: crate::base::geometry::Point,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    Key(KeyEvent),
    /// Sent as it is: what an input method committed, or a script's text.
    Text(String),
    Paste(String),
    Mouse(MouseEvent),
}
