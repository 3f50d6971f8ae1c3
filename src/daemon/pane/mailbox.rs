//! How the daemon's loop talks to a pane's thread without ever waiting for it.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use anyhow::anyhow;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{Glance, Keeper, Program};
use crate::agents::definition::Definition;
use crate::agents::sight::Sight;
use crate::config::Settings;
use crate::daemon::clients::ClientId;
use crate::daemon::outbox::{Responder, Subscription};
use crate::host::pty::{ProgramEnd, PtySize};
use crate::model::input::Input;
use crate::model::pane::Exit;
use crate::model::query::Query;
use crate::protocol::framing::LARGEST_PAYLOAD;

/// A pane that is busy with a slow query takes this many bytes of further requests.
const HEAVIEST: usize = LARGEST_PAYLOAD;

pub enum Command {
    Input {
        input: Input,
        origin: Origin,
        responder: Responder,
    },
    /// Answered once all output is read, and after the report of all that it shows.
    Glance(oneshot::Sender<Glance>),
    /// Reads the title and screen by this agent's rules from now on.
    Follow(Option<Arc<Definition>>),
    /// Comes before the `Run` of an agent.
    Divide,
    Press(Box<Press>),
    Query(Query, Responder),
    ResetModes(Responder),
    Focus(bool),
    Resize(PtySize),
    Configure(Arc<Settings>),
    Watch(ClientId, Subscription),
    Unwatch(ClientId),
    /// The client has room for another diff.
    Credit(ClientId),
    /// Follows the last program's `Report::Ended`, if there was one.
    Run(Arc<Program>, ProgramEnd),
    /// Shows the text of an earlier save, and saves from now on.
    Keep(String, Keeper),
    /// Saves what is not saved, and then drops the sender.
    Save(oneshot::Sender<()>),
    /// The program is reaped.
    Ended(Exit),
    Close,
}

#[derive(Clone, Copy)]
pub enum Origin {
    /// This client gets the next output with no delay.
    Typed(ClientId),
    /// From another pane. It is dropped if the terminal shows a dialog once all output is read.
    Broadcast { typed: bool },
    /// A key's release, a mouse report, or Muster's own.
    Other,
}

/// Keys or pastes for an agent. They are typed, and `done` is told, only if all that is named here still holds.
pub struct Press {
    pub inputs: Vec<Input>,
    /// Has the terminal.
    pub job: u32,
    /// Is what the terminal shows once all output is read, with no other input in between.
    pub sight: Option<Sight>,
    pub done: oneshot::Sender<()>,
}

impl Command {
    pub fn refuse(self, error: anyhow::Error) {
        if let Self::Input { responder, .. } | Self::Query(_, responder) | Self::ResetModes(responder) = self {
            responder.send(Err(error));
        }
    }

    /// The memory that a client's request takes. Zero for the daemon's own commands, which are never refused.
    fn weight(&self) -> usize {
        match self {
            Self::Input { input: Input::Text(text) | Input::Paste(text), .. }
            | Self::Query(Query::Search { text, .. }, _) => size_of::<Self>() + text.len(),
            Self::Input { .. } | Self::Query(..) | Self::ResetModes(_) => size_of::<Self>(),
            _ => 0,
        }
    }
}

/// Its descriptor is readable while it holds commands.
pub struct Mailbox {
    letters: Mutex<Letters>,
    /// Holds one byte for each time that the mailbox stopped being empty, so neither end ever blocks.
    bell: (PipeReader, PipeWriter),
}

#[derive(Default)]
struct Letters {
    commands: Vec<Command>,
    weight: usize,
    closed: bool,
}

impl Mailbox {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self { letters: Mutex::default(), bell: io::pipe()? })
    }

    pub fn send(&self, command: Command) {
        let mut letters = self.letters.lock();
        if letters.closed {
            return command.refuse(closed());
        }
        if letters.weight > HEAVIEST && command.weight() > 0 {
            return command.refuse(anyhow!("the pane is too far behind with earlier requests"));
        }
        letters.weight += command.weight();
        letters.commands.push(command);
        let was_empty = letters.commands.len() == 1;
        drop(letters);
        if was_empty && let Err(error) = (&self.bell.1).write_all(&[0]) {
            tracing::error!("cannot wake a pane: {error}");
        }
    }

    pub(super) fn take(&self) -> io::Result<Vec<Command>> {
        if self.letters.lock().commands.is_empty() {
            return Ok(Vec::new());
        }
        (&self.bell.0).read_exact(&mut [0])?;
        Ok(std::mem::take(&mut *self.letters.lock()).commands)
    }

    pub(super) fn close(&self) {
        let unread = std::mem::replace(&mut *self.letters.lock(), Letters { closed: true, ..Letters::default() });
        unread.commands.into_iter().for_each(|command| command.refuse(closed()));
    }
}

fn closed() -> anyhow::Error {
    anyhow!("the pane was lost through a fault in Muster; the daemon's log has the cause")
}

impl AsFd for Mailbox {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.0.as_fd()
    }
}
