//! Measures the CPU and memory that each owner's processes take.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::family::{census, gather};
use super::{Load, Owner, platform};
use crate::model::session::Usage;

/// The system counts CPU time in hundredths of a second, so a shorter span would be noise.
const SHORTEST_SPAN: Duration = Duration::from_millis(250);
/// A mean over more than this says nothing of the present.
const LONGEST_SPAN: Duration = Duration::from_secs(30);
/// Shares of memory are costly to read, and drift slowly while the same processes run.
const SHARES_LAST: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Meter {
    latest: Option<Sample>,
    usage: HashMap<Owner, Usage>,
}

struct Sample {
    taken: Instant,
    families: HashMap<Owner, Family>,
}

/// By pid.
type Family = HashMap<u32, Reading>;

struct Reading {
    started: u64,
    parent: u32,
    load: Load,
    share: Option<Share>,
}

#[derive(Clone, Copy)]
struct Share {
    read: Instant,
    bytes: u64,
    /// At that time.
    resident_bytes: u64,
}

impl Meter {
    /// Has no entry for an owner with no process. Blocks for a moment where it has no recent sample to compare with.
    pub fn measure(&mut self, is_wanted: impl Fn(Owner) -> bool) -> &HashMap<Owner, Usage> {
        let before = match self.latest.take_if(|latest| latest.taken.elapsed() >= SHORTEST_SPAN) {
            None if self.latest.is_some() => return &self.usage,
            Some(before) if before.taken.elapsed() < LONGEST_SPAN => before,
            _ => {
                let before = Sample::take(&is_wanted);
                std::thread::sleep(SHORTEST_SPAN);
                before
            }
        };
        let (mut now, none) = (Sample::take(&is_wanted), Family::new());
        let span = now.taken - before.taken;
        self.usage.clear();
        for (owner, family) in &mut now.families {
            let earlier = before.families.get(owner).unwrap_or(&none);
            let cpu = 100.0 * cpu_between(earlier, family).div_duration_f32(span);
            self.usage.insert(*owner, Usage { cpu, memory_bytes: memory_of(family, earlier), processes: family.len() });
        }
        self.latest = Some(now);
        &self.usage
    }
}

impl Sample {
    fn take(is_wanted: impl Fn(Owner) -> bool) -> Self {
        let (all, mut families) = (census(), HashMap::<Owner, Family>::new());
        for (owner, each) in gather(&all, |each| Some(each.mark?.owner()).filter(|owner| is_wanted(*owner))) {
            if let Some(load) = platform::load(each.process.pid) {
                let reading = Reading { started: each.process.started, parent: each.process.parent, load, share: None };
                families.entry(owner).or_default().insert(each.process.pid, reading);
            }
        }
        Self { taken: Instant::now(), families }
    }
}

fn same<'family>(family: &'family Family, pid: u32, reading: &Reading) -> Option<&'family Reading> {
    family.get(&pid).filter(|other| other.started == reading.started)
}

/// The time of a process that has ended is now part of its parent's, and what it had before is not new.
fn cpu_between(before: &Family, now: &Family) -> Duration {
    let mut gains: HashMap<_, _> = now.iter().map(|(pid, reading)| (*pid, reading.load.cpu)).collect();
    for (pid, reading) in before {
        let elders = std::iter::successors(Some((pid, reading)), |(_, each)| before.get_key_value(&each.parent));
        let heir = elders.take(before.len()).find(|(pid, each)| same(now, **pid, each).is_some());
        if let Some(gain) = heir.and_then(|(pid, _)| gains.get_mut(pid)) {
            *gain = gain.saturating_sub(reading.load.cpu);
        }
    }
    gains.into_values().sum()
}

/// Between readings of its share, a process is taken to grow and shrink by pages of its own.
fn memory_of(family: &mut Family, before: &Family) -> u64 {
    let unchanged = family.len() == before.len() && family.iter().all(|(pid, each)| same(before, *pid, each).is_some());
    let memory = |(pid, reading): (&u32, &mut Reading)| {
        let resident_bytes = reading.load.resident_bytes;
        let known = before.get(pid).and_then(|earlier| earlier.share);
        let share = known.filter(|share| unchanged && share.read.elapsed() < SHARES_LAST).unwrap_or_else(|| Share {
            read: Instant::now(),
            bytes: platform::share_of_memory(*pid).unwrap_or(resident_bytes),
            resident_bytes,
        });
        reading.share = Some(share);
        (share.bytes + resident_bytes).saturating_sub(share.resident_bytes)
    };
    family.iter_mut().map(memory).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is a pid, its parent, its start and its seconds.
    fn family(processes: &[(u32, u32, u64, u64)]) -> Family {
        let reading = |&(pid, parent, started, seconds): &(u32, u32, u64, u64)| {
            let load = Load { cpu: Duration::from_secs(seconds), resident_bytes: 0 };
            (pid, Reading { started, parent, load, share: None })
        };
        processes.iter().map(reading).collect()
    }

    #[test]
    fn the_time_of_processes_that_come_and_go_counts_once() {
        let before = family(&[(2, 1, 0, 10), (3, 2, 0, 100), (4, 3, 0, 50), (5, 1, 0, 900)]);
        let gain = |now| cpu_between(&before, &family(now)).as_secs();
        assert_eq!(gain(&[(2, 1, 0, 11), (3, 2, 0, 102), (4, 3, 0, 50), (5, 1, 0, 900), (6, 2, 1, 4)]), 7);
        // 3 and 4 were reaped into 2, and 5 by a stranger.
        assert_eq!(gain(&[(2, 1, 0, 163)]), 3);
        assert_eq!(gain(&[(5, 1, 7, 2)]), 2);
    }
}
