//! `muster events`.

use anyhow::Result;
use serde::Serialize;

use super::output::print_json;
use super::pane::Listed;
use crate::base::PaneId;
use crate::base::paths::Paths;
use crate::client::Connection;
use crate::protocol::{Event, Notice, Request, ServerMessage};

/// An event as scripts see it. They rely on these names.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
enum Line<'event> {
    Pane(Listed<'event>),
    PaneClosed { id: PaneId },
    Bell { id: PaneId, number: u64 },
    Notification { id: PaneId, number: u64, title: &'event str, body: &'event str },
    Crashed { id: PaneId, number: u64, log: &'event str },
    Settings { theme: &'event str, keymap: &'event str },
    SettingsProblem { problem: Option<&'event str> },
}

/// Returns when the daemon stops.
pub fn follow(paths: &Paths) -> Result<()> {
    let mut connection = Connection::open(paths)?;
    connection.call(Request::Observe)?;
    let (_, mut receiver) = connection.split();
    while let Some(message) = receiver.receive()? {
        if let ServerMessage::Event(event) = &message
            && let Some(line) = line(event)
        {
            print_json(&line)?;
        }
    }
    Ok(())
}

fn line(event: &Event) -> Option<Line<'_>> {
    Some(match event {
        Event::Pane(info) => Line::Pane(info.into()),
        &Event::PaneClosed(id) => Line::PaneClosed { id },
        &Event::Notice { number, pane: id, ref notice } => match notice {
            Notice::Bell => Line::Bell { id, number },
            Notice::Notification { title, body } => Line::Notification { id, number, title, body },
            Notice::Crashed { log } => Line::Crashed { id, number, log },
        },
        Event::Settings(settings) => Line::Settings { theme: &settings.theme.name, keymap: &settings.keymap.name },
        Event::SettingsProblem(problem) => Line::SettingsProblem { problem: problem.as_deref() },
        _ => return None,
    })
}
