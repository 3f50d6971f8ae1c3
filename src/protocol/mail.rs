//! Requests about what is said to agents, and what they have said.

use serde::{Deserialize, Serialize};

use crate::base::{MessageId, PaneId, SessionId};
use crate::model::mail::Message;
use crate::model::transcript::TranscriptTail;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MailRequest {
    /// Gives `Sent` once the message is stored. Wakes a member that does not run.
    Send {
        to: Address,
        text: String,
        /// PNG, JPEG, GIF or WebP files.
        images: Vec<Vec<u8>>,
    },
    /// Gives `Messages`, oldest first. An address with no member's name stands for every member.
    List(Address),
    /// Types the first message that waits, although the agent works, has a draft or has no known state. Never
    /// into a dialog. Wakes a member that does not run.
    DeliverNow(PaneId),
    /// Takes back a message that still waits.
    Withdraw(MessageId),
    /// Gives `Transcript`. `mark` is that of the last one, or zero.
    Transcript { of: Address, mark: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Address {
    Pane(PaneId),
    /// With no name, the session's first member.
    Member(SessionId, Option<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MailReply {
    Sent(MessageId),
    Messages(Vec<Message>),
    Transcript(TranscriptTail),
}
