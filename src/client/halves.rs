//! The two directions of a connection, each of which can go to a thread of its own.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;

use crate::host::socket;
use crate::protocol::framing::{self, Backlog, Decoder, Filled};
use crate::protocol::{ClientMessage, Event, ServerMessage};

/// Room for the largest message, behind another that is as large.
const LARGEST_BACKLOG: usize = 2 * framing::LARGEST_PAYLOAD;

pub(super) fn halves(stream: UnixStream) -> (Sender, Receiver) {
    let stream = Arc::new(stream);
    let sender = Sender { stream: stream.clone(), backlog: Arc::default() };
    (sender, Receiver { stream, decoder: Decoder::default(), events: VecDeque::new(), patience: None })
}

#[derive(Clone)]
pub struct Sender {
    stream: Arc<UnixStream>,
    /// While it holds anything, one thread is writing it out.
    backlog: Arc<Mutex<Backlog>>,
}

impl Sender {
    /// Never blocks: what the socket does not take at once is written by a thread, in order.
    pub fn send(&self, message: ClientMessage) -> Result<()> {
        self.send_bytes(framing::encode(&message)?).context("cannot reach the daemon")
    }

    pub(super) fn send_bytes(&self, bytes: Vec<u8>) -> io::Result<()> {
        let mut backlog = self.backlog.lock();
        if backlog.len() > LARGEST_BACKLOG {
            return Err(io::Error::other("it has stopped reading"));
        }
        let thread_is_writing = !backlog.is_empty();
        backlog.push(bytes);
        if thread_is_writing {
            return Ok(());
        }
        let mut result = backlog.flush(&*self.stream);
        if result.is_ok() && !backlog.is_empty() {
            let sender = self.clone();
            result = std::thread::Builder::new().name("sender".into()).spawn(move || sender.drain()).map(drop);
        }
        result.inspect_err(|_| *backlog = Backlog::default())
    }

    fn drain(&self) {
        loop {
            let writable = socket::wait_until_writable(&self.stream);
            let mut backlog = self.backlog.lock();
            if let Err(error) = writable.and_then(|()| backlog.flush(&*self.stream)) {
                // The receiver sees the connection end, and the next send fails.
                tracing::warn!("cannot reach the daemon: {error}");
                *backlog = Backlog::default();
            }
            if backlog.is_empty() {
                return;
            }
        }
    }
}

pub struct Receiver {
    stream: Arc<UnixStream>,
    decoder: Decoder,
    /// Events that arrived during a call.
    pub(super) events: VecDeque<Event>,
    pub(super) patience: Option<Duration>,
}

impl Receiver {
    /// Blocks. `None` once the daemon has closed the connection.
    pub fn receive(&mut self) -> Result<Option<ServerMessage>> {
        match self.events.pop_front() {
            Some(event) => Ok(Some(ServerMessage::Event(event))),
            None => self.read(Decoder::message),
        }
    }

    /// Reads from the socket until `decode` has something.
    pub(super) fn read<T>(&mut self, decode: fn(&mut Decoder) -> Result<Option<T>>) -> Result<Option<T>> {
        loop {
            if let Some(decoded) = decode(&mut self.decoder)? {
                return Ok(Some(decoded));
            }
            socket::wait_until_readable(&self.stream, self.patience).context("the daemon does not answer")?;
            match self.decoder.fill(&*self.stream) {
                Ok(Filled::End) => {
                    ensure!(self.decoder.pending().is_empty(), "the daemon went away in the middle of a message");
                    return Ok(None);
                }
                Err(error) if error.kind() != ErrorKind::WouldBlock => bail!("cannot read from the daemon: {error}"),
                _ => {}
            }
        }
    }
}
