//! Replies and events that wait for the caller. The turn ends long before either limit, so only a caller that does not
//! take them loses any.

use std::mem::discriminant;

use super::Emulator;
use crate::term::TerminalEvent;

/// One sequence can ask for about 200 KB: a full OSC 4 or XTGETTCAP string.
const MOST_REPLY_BYTES: usize = 1024 * 1024;
const REPLY_BYTES_A_TURN: usize = 16 * 1024;
const MOST_EVENTS: usize = 128;
const EVENTS_A_TURN: usize = 64;

#[derive(Debug, Default)]
pub struct Outbox {
    pub replies: Vec<u8>,
    pub events: Vec<TerminalEvent>,
}

impl Emulator {
    pub(super) fn reply(&mut self, reply: impl AsRef<[u8]>) {
        let replies = &mut self.outbox.replies;
        if replies.len() < MOST_REPLY_BYTES {
            replies.extend_from_slice(reply.as_ref());
        }
        if replies.len() >= REPLY_BYTES_A_TURN {
            self.end_turn();
        }
    }

    pub(super) fn announce(&mut self, event: TerminalEvent) {
        let events = &mut self.outbox.events;
        if event == TerminalEvent::Bell && events.last() == Some(&event) {
            return;
        }
        // The newest of each kind always stays, since it may be the present title or status.
        if (events.len() >= MOST_EVENTS || matches!(event, TerminalEvent::Clipboard(_)))
            && let Some(oldest) = events.iter().position(|older| discriminant(older) == discriminant(&event))
        {
            events.remove(oldest);
        }
        events.push(event);
        if events.len() >= EVENTS_A_TURN {
            self.end_turn();
        }
    }
}
