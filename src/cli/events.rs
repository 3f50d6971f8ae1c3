//! `muster events`.

use anyhow::Result;
use serde::Serialize;

use super::output::print_json;
use super::pane::Listed;
use super::session_list;
use crate::base::paths::Paths;
use crate::base::{PaneId, SessionId};
use crate::client::{Connection, Mirror};
use crate::model::pane::PaneInfo;
use crate::protocol::{Event, Notice, Request, ServerMessage};

/// An event as scripts see it. They rely on these names.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
enum Line<'event> {
    Pane(Listed<'event>),
    PaneClosed { id: PaneId },
    Session(session_list::Listed<'event>),
    SessionPurged { id: SessionId },
    Bell { id: PaneId, number: u64 },
    Notification { id: PaneId, number: u64, title: &'event str, body: &'event str },
    Team { id: PaneId, number: u64, text: &'event str },
    Crashed { id: PaneId, number: u64, log: &'event str },
    Settings { theme: &'event str, keymap: &'event str },
    SettingsProblem { problem: Option<&'event str> },
}

/// Returns when the daemon stops.
pub fn follow(paths: &Paths) -> Result<()> {
    let mut connection = Connection::open(paths)?;
    connection.call(Request::Observe)?;
    let present = connection.take_events();
    let mut mirror = Mirror::new(present.clone())?;
    present.iter().try_for_each(|event| print_event(event, &mirror, None))?;
    let (_, mut receiver) = connection.split();
    while let Some(message) = receiver.receive()? {
        if let ServerMessage::Event(event) = message {
            let before = match &event {
                Event::Pane(PaneInfo { id, .. }) | Event::PaneClosed(id) => mirror.panes.get(id).cloned(),
                _ => None,
            };
            mirror.apply(event.clone());
            print_event(&event, &mirror, before)?;
        }
    }
    Ok(())
}

/// `before` is what was known of the event's pane.
fn print_event(event: &Event, mirror: &Mirror, before: Option<PaneInfo>) -> Result<()> {
    line(event).iter().try_for_each(print_json)?;
    let of_member = |pane: PaneInfo| {
        let has_changed = mirror.panes.get(&pane.id).map(PaneInfo::state) != Some(pane.state());
        mirror.sessions.get(&pane.session?).filter(|session| has_changed && session.member(pane.id).is_some())
    };
    let changed = if let Event::Sessions(sessions) = event { &sessions[..] } else { &[] };
    let listed = |session| Line::Session(session_list::Listed::new(session, |pane| mirror.panes.get(&pane)));
    changed.iter().chain(before.and_then(of_member)).try_for_each(|session| print_json(&listed(session)))
}

fn line(event: &Event) -> Option<Line<'_>> {
    Some(match event {
        Event::Pane(info) => Line::Pane(info.into()),
        &Event::PaneClosed(id) => Line::PaneClosed { id },
        &Event::SessionGone(id) => Line::SessionPurged { id },
        &Event::Notice { number, pane: id, ref notice } => match notice {
            Notice::Bell => Line::Bell { id, number },
            Notice::Notification { title, body } => Line::Notification { id, number, title, body },
            Notice::Team(text) => Line::Team { id, number, text },
            Notice::Crashed { log } => Line::Crashed { id, number, log },
        },
        Event::Settings(settings) => Line::Settings { theme: &settings.theme.name, keymap: &settings.keymap.name },
        Event::SettingsProblem(problem) => Line::SettingsProblem { problem: problem.as_deref() },
        _ => return None,
    })
}
