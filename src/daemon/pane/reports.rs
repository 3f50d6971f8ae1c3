//! What a pane tells the daemon's loop, at a rate that no program can raise.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::agents::sight::Sight;
use crate::base::PaneId;
use crate::daemon::{Inbox, Message};
use crate::host::name;
use crate::host::process::Process;
use crate::model::pane::{Exit, Status};
use crate::protocol::Notice;
use crate::term::TerminalEvent;

/// Twenty a second, which is faster than agents turn the spinners in their titles.
const INTERVAL: Duration = Duration::from_millis(50);
/// This many in a row pass at once, so that a script's quick steps are each seen.
const BURST: u32 = 32;

pub enum Report {
    Changed(Box<Changes>),
    Notice {
        notice: Notice,
        /// How many before it were over the rate.
        skipped: u64,
    },
    /// A shell may have changed its folder or its foreground job, of which the system gives no notice.
    Look,
    /// The program has ended, and its output is read.
    Ended {
        exit: Exit,
        /// What is left in its session.
        survivors: Vec<Process>,
    },
    Crashed,
}

/// The latest value of each thing that has changed.
#[derive(Default)]
pub struct Changes {
    pub title: Option<String>,
    /// The inner value is `None` for a folder on another machine.
    pub directory: Option<Option<PathBuf>>,
    pub status: Option<Status>,
    pub clipboard: Option<String>,
    /// What the terminal shows of an agent, and whether the words on its screen have changed.
    pub sight: Option<Sight>,
    pub progress: bool,
}

/// Allows a burst, and then one for each interval.
struct Allowance {
    next: Instant,
}

impl Allowance {
    fn new(now: Instant) -> Self {
        Self { next: now.checked_sub(INTERVAL * (BURST - 1)).unwrap_or(now) }
    }

    fn take(&mut self, now: Instant) -> bool {
        let allowed = self.next <= now;
        if allowed {
            self.next = self.next.max(Self::new(now).next) + INTERVAL;
        }
        allowed
    }
}

pub struct Reporter {
    pane: PaneId,
    inbox: Inbox,
    pending: Option<Box<Changes>>,
    skipped: u64,
    changes: Allowance,
    /// Apart from notifications, so that a run of bells cannot hide one.
    bells: Allowance,
    notifications: Allowance,
}

impl Reporter {
    pub fn new(pane: PaneId, inbox: Inbox) -> Self {
        let [changes, bells, notifications] = [Instant::now(); 3].map(Allowance::new);
        Self { pane, inbox, pending: None, skipped: 0, changes, bells, notifications }
    }

    pub fn send(&self, report: Report) {
        if self.inbox.blocking_send(Message::Report(self.pane, report)).is_err() {
            tracing::debug!("the daemon is leaving, and takes no more reports");
        }
    }

    pub fn take(&mut self, event: TerminalEvent, now: Instant) {
        match event {
            TerminalEvent::Bell => return self.notice(Notice::Bell, now),
            TerminalEvent::Notification { title, body } => {
                return self.notice(Notice::Notification { title, body }, now);
            }
            TerminalEvent::Title(title) => {
                #[cfg(debug_assertions)]
                assert!(title != "muster: panic for a test", "a program asked for this panic");
                self.pending.get_or_insert_default().title = Some(title);
            }
            TerminalEvent::Directory { host, path } => {
                self.pending.get_or_insert_default().directory = Some(name::is_local(&host).then_some(path));
            }
            TerminalEvent::Status(status) => self.pending.get_or_insert_default().status = Some(status),
            TerminalEvent::Clipboard(text) => self.pending.get_or_insert_default().clipboard = Some(text),
        }
        self.send_due(now);
    }

    /// It goes with the next changes.
    pub fn saw(&mut self, sight: Sight) {
        self.pending.get_or_insert_default().sight = Some(sight);
    }

    pub fn progressed(&mut self) {
        self.pending.get_or_insert_default().progress = true;
    }

    fn notice(&mut self, notice: Notice, now: Instant) {
        let allowance = if notice == Notice::Bell { &mut self.bells } else { &mut self.notifications };
        if allowance.take(now) {
            let skipped = std::mem::take(&mut self.skipped);
            self.send(Report::Notice { notice, skipped });
        } else {
            self.skipped += 1;
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.pending.is_some().then_some(self.changes.next)
    }

    pub fn send_due(&mut self, now: Instant) {
        if self.pending.is_some() && self.changes.take(now) {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if let Some(changes) = self.pending.take() {
            self.send(Report::Changed(changes));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_one_for_each_interval() {
        let start = Instant::now() + Duration::from_secs(60);
        let mut allowance = Allowance::new(start);
        let mut passed = |after: Duration| (0..1000).filter(|_| allowance.take(start + after)).count();
        assert_eq!(passed(Duration::ZERO), 32);
        assert_eq!(passed(INTERVAL / 2), 0);
        assert_eq!(passed(INTERVAL * 3), 3);
        assert_eq!(passed(Duration::from_secs(3600)), 32);
    }
}
