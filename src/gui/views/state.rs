//! How a pane's state looks: a shape, a colour and a word.

use super::{sessions, words};
use crate::base::PaneId;
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::widgets::icon::Icon;
use crate::message;
use crate::model::agent::{Prompt, Trouble};
use crate::model::color::Rgb;
use crate::model::pane::{Exit, Need, PaneInfo, State, StatusRecord};
use crate::model::session::Session;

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
        None if trouble(pane) == Some(&Trouble::Stalled) => (Icon::HalfCircle, theme.needs_you),
        None if trouble(pane).is_some() => icon(State::Error, theme),
        None if pane.agent.is_some() && pane.state() == State::Unknown => (Icon::Question, theme.dim),
        Some(Exit::Asleep) => (Icon::Pause, theme.dim),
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
        None => match trouble(pane) {
            Some(Trouble::Stalled) => message!("state-stalled"),
            Some(Trouble::RateLimited { .. }) => message!("state-rate-limited"),
            None if pane.agent.is_some() && pane.state() == State::Unknown => message!("state-unknown"),
            None => word(&pane.status.summary),
        },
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

/// A question outranks it.
pub fn trouble(pane: &PaneInfo) -> Option<&Trouble> {
    pane.agent.as_ref()?.trouble.as_ref().filter(|_| !matches!(pane.state(), State::Exited | State::Blocked))
}

pub fn prompt(pane: &PaneInfo) -> Option<&Prompt> {
    pane.agent.as_ref()?.prompt.as_ref().filter(|_| pane.state() == State::Blocked)
}

/// What it wants of a person, in a few words.
pub fn wish(pane: &PaneInfo) -> String {
    let summary = &pane.status.summary;
    let said = prompt(pane).map(|prompt| &prompt.summary).filter(|text| !text.is_empty()).or(summary.message.as_ref());
    match pane.state() {
        State::Blocked => said.cloned().unwrap_or_else(|| need(summary)),
        _ => pane_word(pane),
    }
}

/// Whether Enter starts it again, where its program has ended.
pub fn wakes(mirror: &Mirror, pane: &PaneInfo) -> bool {
    pane.exit == Some(Exit::Asleep) || sessions::of_pane(mirror, pane).is_some_and(|it| it.member(pane.id).is_some())
}

/// Its name, and which program it is where the name does not say.
pub fn names<'mirror>(mirror: &'mirror Mirror, pane: &'mirror PaneInfo) -> (&'mirror str, &'mirror str) {
    let member = sessions::of_pane(mirror, pane).and_then(|session| session.member(pane.id));
    let name = member.map_or_else(|| name(pane), |member| &member.name);
    let agent = pane.agent.as_ref().map(|agent| &agent.name).or(member.map(|member| &member.choice.agent));
    let program = agent.unwrap_or(&pane.program);
    (name, if name.to_lowercase().contains(program) { "" } else { program })
}

/// Its name among the panes of all sessions.
pub fn who(mirror: &Mirror, pane: &PaneInfo) -> String {
    let (name, _) = names(mirror, pane);
    sessions::of_pane(mirror, pane).map_or_else(|| name.into(), |session| among_all(session, name, pane.id))
}

pub fn among_all(session: &Session, name: &str, pane: PaneId) -> String {
    if sessions::stands_for(session, pane) { session.title().into() } else { format!("{name} · {}", session.title()) }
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

pub fn folder_name(pane: &PaneInfo) -> String {
    words::folder_name(&pane.directory)
}
