//! What sessions take of the machine.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Daemon;
use super::tasks::blocking;
use crate::host::memory;
use crate::host::process::Meter;
use crate::model::session::Phase;
use crate::protocol::SessionReply;

/// By this long after its launch, an agent has the memory that it starts with.
const GROWING: Duration = Duration::from_secs(8);

#[derive(Default)]
pub struct Resources {
    meter: Arc<parking_lot::Mutex<Meter>>,
    /// Oldest first.
    launches: Vec<Launched>,
}

struct Launched {
    when: Instant,
    needed_bytes: u64,
    /// Just before it.
    available_bytes: u64,
}

impl Resources {
    /// What recent launches have taken already is missing from `available_bytes`, and must not count twice. So each
    /// is reckoned from what there was before it.
    fn short_of(&mut self, needed_bytes: u64, available_bytes: u64, now: Instant) -> Option<u64> {
        self.launches.retain(|launch| now - launch.when < GROWING);
        let (mut left, mut promised) = (available_bytes, 0u64);
        for launch in self.launches.iter().rev() {
            // What it has not taken as time passes, it is ever less likely to take.
            let share = 1.0 - (now - launch.when).div_duration_f64(GROWING);
            promised = promised.saturating_add((launch.needed_bytes as f64 * share) as u64);
            left = left.min(launch.available_bytes.saturating_sub(promised));
        }
        if left < needed_bytes {
            return Some(left);
        }
        self.launches.push(Launched { when: now, needed_bytes, available_bytes });
        None
    }
}

impl Daemon {
    /// Of each open session.
    pub(super) fn measure_usage(&self) -> impl Future<Output = Result<SessionReply>> + Send + use<> {
        let open = self.sessions.iter().filter(|session| session.phase == Phase::Open);
        let owners: Vec<_> = open.map(|session| (session.id, self.owner(session))).collect();
        let meter = self.resources.meter.clone();
        let measure = move || {
            let (wanted, mut meter): (foldhash::HashSet<_>, _) =
                (owners.iter().map(|(_, owner)| *owner).collect(), meter.lock());
            let usage = meter.measure(|owner| wanted.contains(&owner));
            let each = owners.iter().map(|(id, owner)| (*id, usage.get(owner).copied().unwrap_or_default()));
            Ok(SessionReply::Usage(each.collect()))
        };
        blocking(measure)
    }

    /// The memory that is left for another agent, where that is less than it needs. Otherwise it counts as launched.
    pub(super) fn memory_short_of(&mut self, needed_bytes: u64) -> Option<u64> {
        self.resources.short_of(needed_bytes, memory::available_bytes()?, Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_that_has_just_started_counts_once_and_for_a_while() {
        let (mut resources, start) = (Resources::default(), Instant::now());
        assert_eq!(resources.short_of(300, 1000, start), None);
        assert_eq!(resources.short_of(300, 1000, start), None);
        // Both have grown by now.
        assert_eq!(resources.short_of(300, 400, start), None);
        assert_eq!(resources.short_of(300, 400, start), Some(100));
        assert_eq!(resources.short_of(300, 50, start), Some(50));
        assert_eq!(resources.short_of(500, 1000, start + GROWING / 2), Some(250));
        assert_eq!(resources.short_of(500, 1000, start + GROWING), None);
    }
}
