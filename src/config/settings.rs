//! Settings with every file read and every default filled in. The daemon sends these to its windows.

use serde::{Deserialize, Serialize};

use crate::model::action::Action;
use crate::model::approval::{Approvals, Level};
use crate::model::color::{Palette, Rgb};
use crate::model::input::Chord;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub font: Font,
    pub terminal: Terminal,
    pub sessions: Sessions,
    pub approvals: Approvals,
    pub theme: Theme,
    pub keymap: Keymap,
    /// Every theme and keymap that can be chosen, built in or the user's.
    pub theme_names: Vec<String>,
    pub keymap_names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Font {
    /// `None` is the font that Muster carries.
    pub family: Option<String>,
    /// In points.
    pub size: f32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terminal {
    pub scrollback: usize,
    /// The program and its arguments. Empty for the client's `SHELL`.
    pub shell: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sessions {
    /// `None` is the first that is installed.
    pub agent: Option<String>,
    /// Minutes of rest, out of sight, after which an agent sleeps. Zero is never.
    pub sleep_after: usize,
    /// The first window resumes every open session, and not only the one that it shows.
    pub resume_all: bool,
    /// On the desktop.
    pub notifications: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Theme {
    pub name: String,
    /// Its background is also that of a pane.
    pub palette: Palette,
    pub selection: Rgb,
    pub search_match: Rgb,
    pub window: Rgb,
    /// Behind the palette, menus and dialogs.
    pub surface: Rgb,
    /// Behind the chosen row of a list.
    pub highlight: Rgb,
    pub border: Rgb,
    pub text: Rgb,
    pub dim: Rgb,
    pub accent: Rgb,
    pub working: Rgb,
    pub needs_you: Rgb,
    pub done: Rgb,
    pub failed: Rgb,
}

/// Where a binding applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum KeyContext {
    /// Everywhere, also while a terminal has focus.
    Global,
    /// For the one key after the keymap's prefix.
    Prefix,
    /// In layout mode.
    Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub context: KeyContext,
    pub chord: Chord,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keymap {
    pub name: String,
    pub prefix: Option<Chord>,
    /// An action's first binding is the one to show.
    pub bindings: Vec<Binding>,
}

impl Keymap {
    pub fn action(&self, context: KeyContext, chord: Chord) -> Option<Action> {
        let found = self.bindings.iter().find(|binding| binding.context == context && binding.chord == chord);
        found.map(|binding| binding.action)
    }
}

/// One setting that the window can write to `config.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Theme(String),
    Keymap(String),
    FontFamily(Option<String>),
    FontSize(f32),
    Scrollback(usize),
    Approvals(Level),
    /// Each is the whole list of rules.
    Allow(Vec<String>),
    Deny(Vec<String>),
    SleepAfter(usize),
    ResumeAll(bool),
    Notifications(bool),
}
