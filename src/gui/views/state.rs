//! How a pane's state looks: a shape, a colour and a word.

use crate::config::Theme;
use crate::gui::widgets::icon::Icon;
use crate::message;
use crate::model::color::Rgb;
use crate::model::pane::{Exit, Need, PaneInfo, State, StatusRecord};

pub fn icon(state: State, theme: &Theme) -> (Icon, Rgb) {
    match state {
        State::Unknown => (Icon::Prompt, theme.dim),
        State::Idle => (Icon::Ring, theme.dim),
        State::Working => (Icon::HalfCircle, theme.working),
        State::Blocked => (Icon::Diamond, theme.needs_you),
        State::Done => (Icon::Tick, theme.done),
        State::Error => (Icon::Cross, theme.failed),
        State::Exited => (Icon::Square, theme.dim),
    }
}

pub fn pane_icon(pane: &PaneInfo, theme: &Theme) -> (Icon, Rgb) {
    match pane.exit {
        None | Some(Exit::Code(0)) => icon(pane.state(), theme),
        Some(_) => (Icon::Square, theme.failed),
    }
}

pub fn word(record: &StatusRecord) -> String {
    let word = match record.state {
        State::Unknown | State::Exited => return String::new(),
        State::Idle => message!("state-idle"),
        State::Working => message!("state-working"),
        State::Blocked => message!("state-blocked"),
        State::Done => message!("state-done"),
        State::Error => message!("state-error"),
    };
    record.progress.map_or_else(|| word.clone(), |percent| message!("state-progress", state = &word, percent = percent))
}

pub fn pane_word(pane: &PaneInfo) -> String {
    match pane.exit {
        None => word(&pane.status.summary),
        Some(Exit::Code(0)) => message!("exit-clean"),
        Some(Exit::Code(code)) => message!("exit-code", code = code),
        Some(Exit::Signal(signal)) => message!("exit-signal", signal = signal),
        Some(Exit::Asleep) => message!("exit-asleep"),
        Some(Exit::Panic) => message!("exit-panic"),
    }
}

pub fn need(record: &StatusRecord) -> String {
    match record.need {
        Some(Need::Permission) => message!("need-permission"),
        Some(Need::Question) => message!("need-question"),
        Some(Need::Trust) => message!("need-trust"),
        Some(Need::Auth) => message!("need-auth"),
        None => String::new(),
    }
}

/// The state that a group of panes shows: the one that most wants a look.
pub fn most_urgent(states: impl Iterator<Item = State>) -> Option<State> {
    const ORDER: [State; 4] = [State::Blocked, State::Error, State::Working, State::Done];
    states.filter_map(|state| ORDER.iter().position(|ranked| *ranked == state)).min().map(|rank| ORDER[rank])
}

/// Without the spinner that some programs turn in their title, where the state's own shape says the same and rests.
pub fn name(pane: &PaneInfo) -> &str {
    let is_spinner = |first: char| matches!(first, '\u{2800}'..='\u{28ff}' | '◐'..='◓' | '✢'..='✽' | '·' | ' ');
    let bare = pane.name().trim_start_matches(is_spinner);
    if pane.state() == State::Unknown || bare.is_empty() { pane.name() } else { bare }
}

/// Which program it is, where the name does not say.
pub fn program(pane: &PaneInfo) -> &str {
    if name(pane).to_lowercase().contains(&pane.program) { "" } else { &pane.program }
}

pub fn folder_name(pane: &PaneInfo) -> String {
    pane.directory.file_name().unwrap_or(pane.directory.as_os_str()).to_string_lossy().into_owned()
}
