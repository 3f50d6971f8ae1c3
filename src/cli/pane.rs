//! `muster pane`.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::arguments::{PaneCommand, Sent};
use super::input::read_text;
use super::output::{print, print_json, print_table};
use super::{call, launch, unexpected_reply};
use crate::base::paths::Paths;
use crate::base::{PaneId, SessionId};
use crate::client::Connection;
use crate::model::input::{Input, KeyEvent};
use crate::model::layout::Place;
use crate::model::pane::{Exit, Need, PaneInfo, State};
use crate::model::query::{Answer, Query};
use crate::protocol::framing::LARGEST_PAYLOAD;
use crate::protocol::{Placement, Reply, Request};

/// A pane as scripts see it. They rely on these names.
#[derive(Serialize)]
pub struct Listed<'info> {
    id: PaneId,
    pid: Option<u32>,
    session: Option<SessionId>,
    columns: u16,
    rows: u16,
    state: State,
    title: &'info str,
    cwd: &'info Path,
    program: &'info str,
    need: Option<Need>,
    message: Option<&'info str>,
    exit_code: Option<i32>,
    exit_signal: Option<i32>,
}

impl<'info> From<&'info PaneInfo> for Listed<'info> {
    fn from(info: &'info PaneInfo) -> Self {
        let summary = Some(&info.status.summary).filter(|_| info.exit.is_none());
        Self {
            id: info.id,
            pid: info.pid,
            session: info.session,
            columns: info.size.columns,
            rows: info.size.rows,
            state: info.state(),
            title: info.name(),
            cwd: &info.directory,
            program: &info.program,
            need: summary.and_then(|summary| summary.need),
            message: summary.and_then(|summary| summary.message.as_deref()),
            exit_code: if let Some(Exit::Code(code)) = info.exit { Some(code) } else { None },
            exit_signal: if let Some(Exit::Signal(signal)) = info.exit { Some(signal) } else { None },
        }
    }
}

pub fn run(paths: &Paths, command: PaneCommand) -> Result<()> {
    match command {
        PaneCommand::New { size, cwd, command } => {
            let placement = size.map_or(Placement::Desk(Place::Anywhere), Placement::Fixed);
            match call(paths, Request::NewPane { launch: launch(command, cwd.as_deref())?, placement })? {
                Reply::Pane(id) => print(&format!("{id}\n")),
                _ => Err(unexpected_reply()),
            }
        }
        PaneCommand::List { json } => match call(paths, Request::ListPanes)? {
            Reply::Panes(panes) => list(&panes.iter().map(Listed::from).collect::<Vec<_>>(), json),
            _ => Err(unexpected_reply()),
        },
        PaneCommand::Read { id, history } => {
            match call(paths, Request::Query { pane: id, query: Query::Read { history } })? {
                Reply::Answer(Answer::Text(text)) => print(&text),
                _ => Err(unexpected_reply()),
            }
        }
        PaneCommand::Send { id, what } => send(paths, id, what),
        PaneCommand::Close { id } => call(paths, Request::ClosePanes { panes: id, force: true }).map(drop),
    }
}

fn list(panes: &[Listed], json: bool) -> Result<()> {
    if json {
        return print_json(&panes);
    }
    let heading = ["ID", "PID", "SIZE", "STATE", "TITLE", "FOLDER"].map(String::from);
    print_table(std::iter::once(heading).chain(panes.iter().map(|pane| {
        let (size, state) = (format!("{}x{}", pane.columns, pane.rows), <&str>::from(pane.state).into());
        [
            pane.id.to_string(),
            pane.pid.map(|pid| pid.to_string()).unwrap_or_default(),
            size,
            state,
            pane.title.into(),
            pane.cwd.display().to_string(),
        ]
    })))
}

fn send(paths: &Paths, pane: PaneId, Sent { text, key, paste }: Sent) -> Result<()> {
    let paste = paste
        .map(|file| read_text(&file, LARGEST_PAYLOAD).with_context(|| format!("cannot paste {file:?}")))
        .transpose()?;
    let keys = key.into_iter().map(|chord| Input::Key(KeyEvent::press(chord)));
    let mut connection = Connection::open(paths)?;
    for input in text.map(Input::Text).into_iter().chain(keys).chain(paste.map(Input::Paste)) {
        connection.call(Request::Input { pane: Some(pane), input })?;
    }
    Ok(())
}
