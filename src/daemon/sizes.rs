//! Gives each pane the size of its tile, once that has settled: programs redraw everything on each resize.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Daemon;
use crate::host::pty::PtySize;

/// Longer than the gaps between the steps of a drag or a held key, and short enough to feel like its end.
const SETTLE: Duration = Duration::from_millis(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// A change that is whole in itself, such as a split.
    Single,
    /// Either one change or the first of many: a window may be maximised, or dragged by its corner.
    Repeatable,
    /// One step of many.
    Continuous,
}

#[derive(Default)]
pub struct Settling {
    latest_step: Option<Instant>,
    pending: bool,
}

impl Settling {
    /// Says whether to resize now. If not, `deadline` says when.
    pub fn changed(&mut self, pace: Pace, now: Instant) -> bool {
        if pace == Pace::Single {
            return true;
        }
        let stands_alone = self.latest_step.replace(now).is_none_or(|before| now >= before + SETTLE);
        self.pending = pace == Pace::Continuous || !stands_alone;
        !self.pending
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.latest_step.filter(|_| self.pending).map(|step| step + SETTLE)
    }
}

impl Daemon {
    pub(super) fn apply_sizes(&mut self) {
        self.sizes.pending = false;
        // Of two desks with one pane, one that is shown decides, and of those the one that the pane follows.
        let mut chosen = BTreeMap::new();
        for seat in self.desks.iter() {
            for (pane, grid) in seat.desk.sizes(&seat.viewport) {
                let followed = self.panes.get(pane).is_ok_and(|pane| pane.sized_by == Some(seat.desk.id));
                let rank = (seat.window.is_some(), followed);
                if chosen.get(&pane).is_none_or(|(best, _, _)| rank > *best) {
                    chosen.insert(pane, (rank, seat.desk.id, PtySize { grid, cell: seat.viewport.cell }));
                }
            }
        }
        for (pane, (_, desk, size)) in chosen {
            self.resize_pane(pane, desk, size);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times at which programs are resized, for changes at the given times.
    fn resizes(pace: Pace, changes: &[u64]) -> Vec<u128> {
        let (start, mut settling, mut times) = (Instant::now(), Settling::default(), Vec::new());
        for now in changes.iter().map(|milliseconds| start + Duration::from_millis(*milliseconds)) {
            times.extend(settling.deadline().filter(|deadline| *deadline <= now));
            times.extend(settling.changed(pace, now).then_some(now));
        }
        times.into_iter().chain(settling.deadline()).map(|time| (time - start).as_millis()).collect()
    }

    #[test]
    fn single_changes_apply_at_once() {
        assert_eq!(resizes(Pace::Single, &[0, 1, 2]), [0, 1, 2]);
        assert_eq!(resizes(Pace::Repeatable, &[0, 500]), [0, 500]);
    }

    #[test]
    fn a_run_of_steps_applies_when_it_ends() {
        assert_eq!(resizes(Pace::Repeatable, &[0, 50, 100, 150, 200]), [0, 320]);
        assert_eq!(resizes(Pace::Continuous, &[0, 50, 100, 1000]), [220, 1120]);
    }
}
