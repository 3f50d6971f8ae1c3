//! Requests that only a window can serve, while they wait for its answer.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::anyhow;

use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use crate::model::action::Action;
use crate::protocol::{Errand, Event, Reply};

/// A window that draws in software needs a second or two for a picture.
const PATIENCE: Duration = Duration::from_secs(30);
const MOST_WAITING: usize = 1024;

#[derive(Default)]
pub struct Errands {
    waiting: BTreeMap<u32, Waiting>,
    last_token: u32,
}

struct Waiting {
    window: ClientId,
    errand: Errand,
    responder: Responder,
    deadline: Instant,
}

impl Errands {
    pub fn deadline(&self) -> Option<Instant> {
        self.waiting.values().map(|waiting| waiting.deadline).min()
    }

    pub fn expire(&mut self, now: Instant) {
        for (_, waiting) in self.waiting.extract_if(.., |_, waiting| waiting.deadline <= now) {
            waiting.responder.send(Err(anyhow!("the window has not answered in {} seconds", PATIENCE.as_secs())));
        }
    }

    pub fn window_left(&mut self, window: ClientId) {
        for (_, waiting) in self.waiting.extract_if(.., |_, waiting| waiting.window == window) {
            waiting.responder.send(match waiting.errand {
                Errand::Action(Action::CloseWindow) => Ok(Reply::Done),
                _ => Err(anyhow!("the window closed before it answered")),
            });
        }
    }

    /// An answer that comes too late has nobody to go to.
    pub fn answered(&mut self, window: ClientId, token: u32, result: Result<Option<Vec<u8>>, String>) {
        let found = self.waiting.extract_if(token..=token, |_, waiting| waiting.window == window).next();
        let Some((_, waiting)) = found else { return };
        waiting.responder.send(result.map_err(|error| anyhow!(error)).map(|picture| match waiting.errand {
            Errand::Action(_) => Reply::Done,
            Errand::Screenshot => Reply::Picture(picture),
        }));
    }
}

impl Daemon {
    /// No request waits for its answer.
    pub(super) fn send_action(&mut self, window: ClientId, action: Action) {
        self.errands.last_token = self.errands.last_token.wrapping_add(1);
        self.clients.send(window, Event::Asked { token: self.errands.last_token, errand: Errand::Action(action) });
    }

    pub(super) fn send_errand(&mut self, errand: Errand, responder: Responder) {
        let Some(window) = self.desks.last_focused_window() else {
            return responder.send(match errand {
                Errand::Action(action) => Err(anyhow!("no window is open to run {} in", action.name())),
                Errand::Screenshot => Ok(Reply::Picture(None)),
            });
        };
        if self.errands.waiting.len() >= MOST_WAITING {
            return responder.send(Err(anyhow!("{MOST_WAITING} requests already wait for a window")));
        }
        let token = self.errands.last_token.wrapping_add(1);
        self.errands.last_token = token;
        self.errands.waiting.insert(token, Waiting { window, errand, responder, deadline: Instant::now() + PATIENCE });
        self.clients.send(window, Event::Asked { token, errand });
    }
}
