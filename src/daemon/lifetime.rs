//! When the daemon leaves, and how.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::Daemon;
use super::panes::Pane;
use crate::model::pane::Exit;
use crate::protocol::hello::VERSION;
use crate::protocol::{DaemonStatus, Event};

/// Long enough that the commands of one script, or of a person at a prompt, find the daemon running.
const LINGER: Duration = Duration::from_secs(3);
/// How long a daemon that is told to stop waits for work such as the removal of a worktree.
const LAST_TASKS: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Lifetime {
    unused_since: Option<Instant>,
    stopped: Option<Instant>,
    /// What sessions have left running ends too.
    forced: bool,
    /// How many are under way.
    pub tasks: usize,
}

impl Lifetime {
    pub fn stop(&mut self, force: bool) {
        self.forced |= force;
        self.stopped.get_or_insert_with(Instant::now);
    }

    pub fn is_stopping(&self) -> bool {
        self.stopped.is_some()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.stopped.map(|since| since + LAST_TASKS).or(self.unused_since.map(|since| since + LINGER))
    }
}

impl Daemon {
    pub(super) fn should_stay(&mut self) -> bool {
        let is_stored = |pane: &Pane| pane.info.exit == Some(Exit::Asleep);
        let unused = self.clients.is_empty() && self.lifetime.tasks == 0 && self.panes.iter().all(is_stored);
        self.lifetime.unused_since = unused.then(|| self.lifetime.unused_since.unwrap_or_else(Instant::now));
        (self.lifetime.stopped.is_none() || self.lifetime.tasks > 0)
            && self.lifetime.deadline().is_none_or(|deadline| Instant::now() < deadline)
    }

    pub(super) fn status(&self) -> DaemonStatus {
        let (panes, windows) = (self.panes.iter().count(), self.desks.windows().count());
        DaemonStatus { pid: std::process::id(), version: VERSION.into(), panes, windows }
    }

    pub(super) fn stop(&mut self, force: bool) -> Result<()> {
        let running = self.panes.iter().filter(|pane| pane.info.exit.is_none());
        let running: Vec<_> = running.map(|pane| format!("{} in pane {}", pane.info.program, pane.info.id)).collect();
        ensure!(force || running.is_empty(), "programs still run ({}); --force ends them", running.join(", "));
        self.lifetime.stop(force);
        Ok(())
    }

    /// Blocks until every program is gone.
    pub(super) fn leave(mut self, store_thread: JoinHandle<()>) {
        self.save_sessions();
        for window in self.desks.windows() {
            self.clients.send(window, Event::DeskClosed);
        }
        for pane in self.panes.iter().map(|pane| pane.info.id).collect::<Vec<_>>() {
            self.discard_pane(pane);
        }
        self.login_shells.give_up();
        self.notifications.close();
        self.store.close();
        self.endings.wait();
        if self.lifetime.forced {
            self.end_all_stragglers();
        }
        if store_thread.join().is_err() {
            tracing::error!("the last changes may not be stored");
        }
        tracing::info!("the daemon leaves");
    }
}
