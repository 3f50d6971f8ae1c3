//! Starts a team's members a few at a time, so that a launch or a flood of mail does not stall the machine.

use std::collections::{BTreeMap, VecDeque};
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, anyhow};
use tokio::sync::oneshot;

use super::waking::{STAGGER, wake_now};
use crate::base::PaneId;
use crate::daemon::Daemon;
use crate::model::pane::{Environment, Exit, State};

/// How many start at once. A starting agent also waits for disk and network, so it is more than one a core.
pub static WIDTH: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(0, |cores| 2 * cores.get()).max(8));

#[derive(Default)]
pub struct Waves {
    queue: VecDeque<Waiting>,
    /// Each with the time by which it counts as started, if it has not said so.
    starting: BTreeMap<PaneId, Instant>,
}

struct Waiting {
    pane: PaneId,
    environment: Environment,
    /// Each is told why the start failed, or else dropped.
    askers: Vec<oneshot::Sender<anyhow::Error>>,
}

impl Waves {
    pub fn add(&mut self, pane: PaneId, environment: &Environment) {
        if self.queue.iter().all(|waiting| waiting.pane != pane) {
            self.queue.push_back(Waiting { pane, environment: environment.clone(), askers: Vec::new() });
        }
    }

    /// As `add`, but ahead of those that nobody waits for.
    pub fn ask(&mut self, pane: PaneId, environment: &Environment) -> oneshot::Receiver<anyhow::Error> {
        let (asker, failure) = oneshot::channel();
        self.add(pane, environment);
        if let Some(waiting) = self.queue.iter_mut().find(|waiting| waiting.pane == pane) {
            waiting.askers.push(asker);
        }
        failure
    }

    pub fn forget(&mut self, pane: PaneId) {
        self.queue.retain(|waiting| waiting.pane != pane);
    }

    pub fn started(&mut self, pane: PaneId, now: Instant) {
        self.starting.retain(|_, due| *due > now);
        self.starting.insert(pane, now + STAGGER);
    }

    fn next(&mut self) -> Option<Waiting> {
        self.queue.remove(self.queue.iter().position(|waiting| !waiting.askers.is_empty()).unwrap_or(0))
    }
}

impl Daemon {
    /// When each of those that are still starting makes room at the latest.
    fn still_starting(&self, now: Instant) -> impl Iterator<Item = Instant> {
        let is_quiet = |pane: PaneId| {
            let info = self.panes.get(pane).ok().map(|pane| &pane.info);
            info.is_none_or(|info| info.exit == Some(Exit::Asleep) || info.state() == State::Unknown)
        };
        self.sessions
            .waves
            .starting
            .iter()
            .filter(move |(pane, due)| **due > now && is_quiet(**pane))
            .map(|(_, due)| *due)
    }

    pub(super) fn waves_deadline(&self) -> Option<Instant> {
        self.sessions.waves.queue.front()?;
        let now = Instant::now();
        if self.still_starting(now).count() < *WIDTH { Some(now) } else { self.still_starting(now).min() }
    }

    pub(super) fn start_next_wave(&mut self, now: Instant) {
        // A daemon that is told to stop waits for its tasks, which would start one wave after another.
        if self.lifetime.is_stopping() {
            self.sessions.waves.queue.clear();
        }
        for _ in self.still_starting(now).count()..*WIDTH {
            let Some(Waiting { pane, environment, askers }) = self.sessions.waves.next() else { return };
            self.sessions.waves.started(pane, now);
            let link = self.link();
            self.in_background(async move {
                let Err(error) = wake_now(&link, pane, environment).await else { return Ok(()) };
                let told = askers.into_iter().filter_map(|asker| asker.send(anyhow!("{error:#}")).ok()).count();
                if told > 0 { Ok(()) } else { Err(error).context("a member did not start") }
            });
        }
    }
}
