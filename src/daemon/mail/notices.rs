//! The bus's notices, which are typed as the user's messages are, but are not stored and go after all of those.

use std::time::Instant;

use crate::agents::delivery::Letter;
use crate::base::{MessageId, PaneId};
use crate::daemon::Daemon;
use crate::model::mail::Hold;

/// Messages are typed in the order of their ids.
pub const NOTICE: MessageId = MessageId(u32::MAX);

impl Daemon {
    /// `Daemon::notice_taken` follows, unless it is withdrawn.
    pub(in crate::daemon) fn type_notice(&mut self, pane: PaneId, text: String) {
        self.enqueue(pane, NOTICE, Letter { text, images: Vec::new() });
    }

    pub(in crate::daemon) fn withdraw_notice(&mut self, pane: PaneId) {
        if self.mail.posts.get_mut(&pane).is_some_and(|post| post.delivery.withdraw(NOTICE, Instant::now())) {
            self.attend(pane);
        }
    }

    pub(in crate::daemon) fn has_typing_to_do(&self, pane: PaneId) -> bool {
        self.mail.posts.get(&pane).is_some_and(|post| post.delivery.first().is_some())
    }

    pub(in crate::daemon) fn notice_hold(&self, pane: PaneId) -> Option<Hold> {
        let delivery = &self.mail.posts.get(&pane)?.delivery;
        delivery.hold().filter(|_| delivery.unsent().any(|message| message == NOTICE))
    }

    /// Why the first of the user's messages is not typed yet.
    pub(in crate::daemon) fn typing_hold(&self, pane: PaneId) -> Option<Hold> {
        let post = self.mail.posts.get(&pane)?;
        post.first_message().and(post.delivery.hold())
    }
}
