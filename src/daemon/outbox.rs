//! All that is on its way to one client.
//!
//! Any thread writes straight to the socket, which never blocks, so a pane's output reaches a window without waking
//! the runtime. The runtime writes only what the socket did not take.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use parking_lot::Mutex;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::Notify;

use crate::base::PaneId;
use crate::model::pane::PaneInfo;
use crate::model::screen::{Excerpt, ScreenDiff};
use crate::protocol::framing::{self, Backlog};
use crate::protocol::{Event, Reply, ServerMessage};

/// A client this far behind gets only the latest state of each pane, and no notices or clipboard text.
const BEHIND: usize = 1 << 20;
/// One this far behind, not counting its largest message, has stopped reading and is dropped. Its panes and desk stay.
const HOPELESS: usize = 64 << 20;

pub struct Outbox {
    socket: Arc<UnixStream>,
    state: Mutex<State>,
    backed_up: Notify,
}

#[derive(Default)]
struct State {
    backlog: Backlog,
    /// The size of the largest message since the backlog was last empty.
    largest: usize,
    merged: BTreeMap<PaneId, PaneInfo>,
    closed: bool,
    pulled: bool,
    watched: BTreeMap<PaneId, Slot>,
    last_serial: u64,
}

/// Holds the one diff of a pane that may wait for a `Pull`.
struct Slot {
    serial: u64,
    excerpt: Option<Excerpt>,
    diff: Option<ScreenDiff>,
    /// The pane has more to show, and wants to hear when the slot is free.
    starved: bool,
}

impl Outbox {
    pub fn new(socket: Arc<UnixStream>) -> Self {
        Self { socket, state: Mutex::default(), backed_up: Notify::new() }
    }

    pub fn send_event(&self, event: Event) {
        let mut state = self.state.lock();
        match event {
            Event::Pane(info) if state.backlog.len() > BEHIND => drop(state.merged.insert(info.id, info)),
            Event::Notice { .. } | Event::Clipboard(_) if state.backlog.len() > BEHIND => {}
            event => {
                self.release_merged(&mut state);
                self.write_event(&mut state, event);
            }
        }
    }

    pub fn send_bytes(&self, bytes: Vec<u8>) {
        let mut state = self.state.lock();
        self.release_merged(&mut state);
        self.write(&mut state, bytes);
    }

    /// Whatever comes next may name these panes.
    fn release_merged(&self, state: &mut State) {
        while let Some((_, info)) = state.merged.pop_first() {
            self.write_event(state, Event::Pane(info));
        }
    }

    fn write_event(&self, state: &mut State, event: Event) {
        match framing::encode(&ServerMessage::Event(event)) {
            Ok(frame) => self.write(state, frame),
            Err(error) => self.drop_client(state, &format!("{error:#}")),
        }
    }

    fn write(&self, state: &mut State, bytes: Vec<u8>) {
        if state.backlog.len() > HOPELESS + state.largest {
            self.drop_client(state, "it has stopped reading");
        }
        if state.closed {
            return;
        }
        let runtime_is_writing = !state.backlog.is_empty();
        state.largest = bytes.len().max(if runtime_is_writing { state.largest } else { 0 });
        state.backlog.push(bytes);
        if !runtime_is_writing && !self.flush(state) {
            self.backed_up.notify_one();
        }
    }

    /// Says whether everything is written.
    fn flush(&self, state: &mut State) -> bool {
        match state.backlog.flush(&*self.socket) {
            Ok(()) => {}
            // The client has left. What it said before that is still read.
            Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {
                *state = State { closed: true, ..State::default() };
            }
            Err(error) => self.drop_client(state, &error.to_string()),
        }
        state.backlog.is_empty()
    }

    fn drop_client(&self, state: &mut State, reason: &str) {
        tracing::warn!("dropped a client: {reason}");
        *state = State { closed: true, ..State::default() };
        if let Err(error) = self.socket.shutdown(Shutdown::Both) {
            tracing::warn!("cannot close its socket: {error}");
        }
    }

    /// Runs for as long as the connection lasts.
    pub async fn write_backlog(&self) -> Result<()> {
        loop {
            self.backed_up.notified().await;
            // SAFETY: A stream keeps its one descriptor open for as long as it lives.
            let socket = unsafe { AsyncFd::register_with_interest(self.socket.try_clone()?, Interest::WRITABLE) }?;
            loop {
                socket.writable().await?.clear_ready();
                let mut state = self.state.lock();
                if self.flush(&mut state) {
                    self.release_merged(&mut state);
                    break;
                }
            }
        }
    }

    /// Replaces the watched panes. Gives the new subscriptions, and the panes that are no longer watched.
    pub fn watch(self: &Arc<Self>, panes: &BTreeMap<PaneId, Option<Excerpt>>) -> (Vec<Subscription>, Vec<PaneId>) {
        let state = &mut *self.state.lock();
        let dropped = state
            .watched
            .extract_if(.., |pane, slot| panes.get(pane) != Some(&slot.excerpt))
            .map(|(pane, _)| pane)
            .collect();
        let mut added = Vec::new();
        for (&pane, &excerpt) in panes {
            state.watched.entry(pane).or_insert_with(|| {
                state.last_serial += 1;
                added.push(Subscription { outbox: self.clone(), pane, excerpt, serial: state.last_serial });
                Slot { serial: state.last_serial, excerpt, diff: None, starved: false }
            });
        }
        (added, dropped)
    }

    pub fn unwatch(&self, pane: PaneId) {
        self.state.lock().watched.remove(&pane);
    }

    /// Sends the waiting diffs, or else lets the next one through. Gives the panes that were waiting for their slot.
    pub fn pull(&self) -> Vec<PaneId> {
        let mut state = self.state.lock();
        let (mut diffs, mut starved) = (Vec::new(), Vec::new());
        for (pane, slot) in &mut state.watched {
            diffs.extend(slot.diff.take().map(|diff| (*pane, diff)));
            starved.extend(std::mem::take(&mut slot.starved).then_some(*pane));
        }
        state.pulled = diffs.is_empty();
        if !state.pulled {
            self.write_event(&mut state, Event::Screens { diffs, echo: false });
        }
        starved
    }
}

/// A pane's way to one client. It goes dead when the client stops watching, even if it starts again.
pub struct Subscription {
    outbox: Arc<Outbox>,
    pub pane: PaneId,
    /// `None` is the whole screen.
    pub excerpt: Option<Excerpt>,
    serial: u64,
}

impl Subscription {
    fn slot<'state>(&self, state: &'state mut State) -> Option<&'state mut Slot> {
        state.watched.get_mut(&self.pane).filter(|slot| slot.serial == self.serial)
    }

    /// Whether a diff may be published. After a no, the next `Outbox::pull` names this pane.
    pub fn has_credit(&self) -> bool {
        self.slot(&mut self.outbox.state.lock()).is_some_and(|slot| {
            slot.starved = slot.diff.is_some();
            !slot.starved
        })
    }

    /// An echo needs no credit, and takes the waiting diff along, since each diff builds on the one before.
    pub fn publish(&self, diff: ScreenDiff, echo: bool) {
        let mut state = self.outbox.state.lock();
        let goes_now = echo || state.pulled;
        let Some(slot) = self.slot(&mut state) else { return };
        if !goes_now {
            slot.diff = Some(diff);
            return;
        }
        let diffs = slot.diff.take().into_iter().chain([diff]).map(|diff| (self.pane, diff)).collect();
        state.pulled &= echo;
        self.outbox.write_event(&mut state, Event::Screens { diffs, echo });
    }
}

/// The duty to answer one request, which can go to another thread. Dropping it answers with a failure.
pub struct Responder {
    outbox: Option<Arc<Outbox>>,
    ticket: Option<u32>,
}

impl Responder {
    pub fn new(outbox: Arc<Outbox>, ticket: Option<u32>) -> Self {
        Self { outbox: Some(outbox), ticket }
    }

    pub fn is_awaited(&self) -> bool {
        self.ticket.is_some()
    }

    pub fn send(mut self, result: Result<Reply>) {
        self.answer(result);
    }

    fn answer(&mut self, result: Result<Reply>) {
        let Some(outbox) = self.outbox.take() else { return };
        let encode = |result: Result<Reply>| {
            let message = match (self.ticket, result.map_err(|error| format!("{error:#}"))) {
                (Some(ticket), result) => ServerMessage::Reply { ticket, result },
                (None, Err(error)) => ServerMessage::Event(Event::Failed(error)),
                (None, Ok(_)) => return Ok(None),
            };
            framing::encode(&message).map(Some)
        };
        match encode(result).or_else(|too_large| encode(Err(too_large))) {
            Ok(Some(frame)) => outbox.send_bytes(frame),
            Ok(None) => {}
            Err(error) => tracing::error!("cannot answer a request: {error:#}"),
        }
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        if self.outbox.is_some() {
            self.answer(Err(anyhow!("the request was lost through a fault in Muster; the daemon's log has the cause")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::screen::GridSize;
    use crate::protocol::Notice;

    /// With a client that reads nothing.
    fn stalled() -> (Outbox, UnixStream) {
        let (socket, client) = UnixStream::pair().unwrap();
        socket.set_nonblocking(true).unwrap();
        (Outbox::new(Arc::new(socket)), client)
    }

    #[test]
    fn one_huge_answer_does_not_cost_the_connection() {
        let (outbox, _client) = stalled();
        outbox.send_bytes(vec![0; 2 * HOPELESS]);
        outbox.send_event(Event::DeskClosed);
        assert!(!outbox.state.lock().closed);
        outbox.send_bytes(vec![0; 2 * HOPELESS]);
        outbox.send_event(Event::DeskClosed);
        assert!(outbox.state.lock().closed);
    }

    #[test]
    fn a_client_that_is_behind_keeps_only_each_panes_latest_state() {
        let (outbox, _client) = stalled();
        outbox.send_bytes(vec![0; 4 * BEHIND]);
        let before = outbox.state.lock().backlog.len();
        let id = PaneId(1);
        for number in 0..100 {
            outbox.send_event(Event::Notice { number, pane: id, notice: Notice::Bell });
            outbox.send_event(Event::Pane(PaneInfo {
                title: number.to_string(),
                ..PaneInfo::new(id, GridSize::SMALLEST)
            }));
        }
        assert_eq!(outbox.state.lock().backlog.len(), before);
        assert_eq!(outbox.state.lock().merged[&id].title, "99");

        outbox.send_event(Event::PaneClosed(id));
        assert!(outbox.state.lock().merged.is_empty(), "the state goes before the news that it is closed");
    }
}
