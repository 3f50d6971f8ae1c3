//! Opens a connection, and makes one call at a time over it.

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::halves::{Receiver, Sender, halves};
use super::start::connect_or_start;
use crate::base::paths::Paths;
use crate::host::socket;
use crate::protocol::framing::Decoder;
use crate::protocol::hello::{self, Hello, Intent, Welcome};
use crate::protocol::{ClientMessage, DaemonStatus, Event, Reply, Request, ServerMessage};

/// A healthy daemon greets within milliseconds; this leaves room for a machine that is swapping.
const HELLO_PATIENCE: Duration = Duration::from_secs(30);
/// The first try can meet a daemon that is leaving, and the second one that another client has just stopped.
const TRIES: usize = 3;
const GONE: &str = "the daemon closed the connection";

pub struct Connection {
    sender: Sender,
    receiver: Receiver,
    last_ticket: u32,
}

impl Connection {
    /// Starts the daemon when none runs.
    pub fn open(paths: &Paths) -> Result<Self> {
        Self::open_with(paths, crate::base::paths::own_program()?)
    }

    /// As `open`, for a program that is not `muster` itself.
    pub fn open_with(paths: &Paths, muster: &Path) -> Result<Self> {
        for _ in 0..TRIES {
            if let Some((connection, _)) = Self::greet(connect_or_start(paths, muster)?, Intent::Talk)? {
                return Ok(connection);
            }
        }
        bail!("the daemon ends as soon as it starts; see {}", paths.log().display())
    }

    /// Starts no daemon.
    pub fn open_running(socket: &Path) -> Result<Self> {
        Ok(Self::greet(socket::connect(socket)?, Intent::Talk)?.context("the daemon does not run")?.0)
    }

    /// `None` where there is no daemon, or it left without answering.
    fn greet(stream: Option<UnixStream>, intent: Intent) -> Result<Option<(Self, DaemonStatus)>> {
        let Some((sender, mut receiver)) = stream.map(halves) else { return Ok(None) };
        match sender.send_bytes(hello::encode(&Hello::new(intent))?) {
            Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {
                return Ok(None);
            }
            result => result.context("cannot greet the daemon")?,
        }
        receiver.patience = Some(HELLO_PATIENCE);
        let Some(welcome) = receiver.read(Decoder::greeting::<Welcome>)? else { return Ok(None) };
        receiver.patience = None;
        match welcome.refusal {
            Some(refusal) => Err(anyhow!(refusal)),
            None => Ok(Some((Self { sender, receiver, last_ticket: 0 }, welcome.status))),
        }
    }

    /// How long a call or a wait for an event may hear nothing before it fails. At first there is no limit.
    pub fn set_patience(&mut self, patience: Option<Duration>) {
        self.receiver.patience = patience;
    }

    /// Waits for the reply. Events that arrive meanwhile are queued.
    pub fn call(&mut self, request: Request) -> Result<Reply> {
        self.last_ticket = self.last_ticket.wrapping_add(1);
        self.sender.send(ClientMessage { ticket: Some(self.last_ticket), request })?;
        loop {
            match self.receiver.read(Decoder::message)?.context(GONE)? {
                ServerMessage::Event(event) => self.receiver.events.push_back(event),
                ServerMessage::Reply { ticket, result } if ticket == self.last_ticket => {
                    return result.map_err(|error| anyhow!(error));
                }
                // It answers a call that ran out of patience.
                ServerMessage::Reply { .. } => {}
            }
        }
    }

    /// A queued event, or else the next to arrive.
    pub fn next_event(&mut self) -> Result<Event> {
        loop {
            if let ServerMessage::Event(event) = self.receiver.receive()?.context(GONE)? {
                return Ok(event);
            }
        }
    }

    /// Only the queued events.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.receiver.events.drain(..).collect()
    }

    /// The receiver gives the queued events first.
    pub fn split(self) -> (Sender, Receiver) {
        (self.sender, self.receiver)
    }
}

/// Works with a daemon of any version, and starts none.
pub fn daemon_status(paths: &Paths) -> Result<Option<DaemonStatus>> {
    Ok(Connection::greet(socket::connect(&paths.socket)?, Intent::Status)?.map(|(_, status)| status))
}

/// Works with a daemon of any version. Returns once it and its programs are gone.
pub fn stop_daemon(paths: &Paths, force: bool) -> Result<()> {
    let intent = if force { Intent::ForceStop } else { Intent::Stop };
    if let Some((mut connection, _)) = Connection::greet(socket::connect(&paths.socket)?, intent)? {
        connection.set_patience(Some(HELLO_PATIENCE));
        while connection.receiver.receive()?.is_some() {}
    }
    Ok(())
}
