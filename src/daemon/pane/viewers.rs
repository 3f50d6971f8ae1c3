//! The clients that watch a pane. One with no room for a diff skips ahead, and never slows the program.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::base::PaneId;
use crate::daemon::clients::ClientId;
use crate::daemon::outbox::Subscription;
use crate::term::{Excerpter, Terminal, Viewer};

const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A busy program writes again this soon after a beat, which spares its thread a wake-up for the beat itself.
const SLACK: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Viewers(BTreeMap<ClientId, Watcher>);

struct Watcher {
    subscription: Subscription,
    view: View,
    pace: Option<Pace>,
    /// The screen may have changed since the last diff.
    behind: bool,
    /// There is no use in asking for credit until the client says that it has some.
    starved: bool,
    echo: Echo,
}

enum View {
    Whole(Viewer),
    Excerpt(Box<Excerpter>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Echo {
    No,
    /// The client has typed, and the program has not answered yet.
    Awaited,
    Due,
}

/// One diff between two beats. Each pane has its own, so that a wall's tiles spread evenly over the frames.
struct Pace {
    pause: Duration,
    beat: Instant,
    /// Whether the coming beat must be waited for.
    resting: bool,
}

impl Pace {
    fn new(pause: Duration, pane: PaneId, now: Instant) -> Self {
        // Multiples of the golden ratio lie far apart, however many there are.
        let share = (f64::from(pane.0) * 0.618_033_988_75).fract();
        Self { pause, beat: now + pause.mul_f64(share), resting: false }
    }

    fn allows(&mut self, now: Instant) -> bool {
        self.resting &= now < self.beat;
        !self.resting
    }

    fn rest(&mut self, now: Instant) {
        if let Some(late) = now.checked_duration_since(self.beat) {
            self.beat += self.pause.mul_f64(late.div_duration_f64(self.pause).floor() + 1.0);
        }
        self.resting = true;
    }
}

impl Viewers {
    pub fn add(&mut self, client: ClientId, subscription: Subscription) {
        let excerpt = subscription.excerpt;
        let view = excerpt.map_or(View::Whole(Viewer::default()), |it| View::Excerpt(Box::new(Excerpter::new(it))));
        let pause = excerpt.map(|excerpt| excerpt.pause.min(LONGEST_PAUSE)).filter(|pause| !pause.is_zero());
        let pace = pause.map(|pause| Pace::new(pause, subscription.pane, Instant::now()));
        self.0.insert(client, Watcher { subscription, view, pace, behind: true, starved: false, echo: Echo::No });
    }

    pub fn remove(&mut self, client: ClientId) {
        self.0.remove(&client);
    }

    pub fn credit(&mut self, client: ClientId) {
        self.0.entry(client).and_modify(|watcher| watcher.starved = false);
    }

    pub fn typed(&mut self, client: ClientId) {
        if let Some(watcher) = self.0.get_mut(&client).filter(|watcher| watcher.echo == Echo::No) {
            watcher.echo = Echo::Awaited;
        }
    }

    pub fn screen_changed(&mut self) {
        for watcher in self.0.values_mut() {
            watcher.behind = true;
            if watcher.echo == Echo::Awaited {
                watcher.echo = Echo::Due;
            }
        }
    }

    /// When `publish` has a change to send that waits for its beat.
    pub fn deadline(&self) -> Option<Instant> {
        let waiting = self.0.values().filter(|watcher| watcher.behind && !watcher.starved);
        waiting
            .filter_map(|watcher| watcher.pace.as_ref().filter(|pace| pace.resting))
            .map(|pace| pace.beat + SLACK)
            .min()
    }

    /// Call only when the screen is whole.
    pub fn publish(&mut self, terminal: &mut Terminal) {
        for watcher in self.0.values_mut().filter(|watcher| watcher.behind) {
            let echo = watcher.echo == Echo::Due;
            if !echo && watcher.pace.as_mut().is_some_and(|pace| !pace.allows(Instant::now())) {
                continue;
            }
            watcher.starved = !echo && (watcher.starved || !watcher.subscription.has_credit());
            if watcher.starved {
                continue;
            }
            watcher.behind = false;
            watcher.pace.iter_mut().for_each(|pace| pace.rest(Instant::now()));
            let diff = match &mut watcher.view {
                View::Whole(viewer) => terminal.diff(viewer),
                View::Excerpt(excerpter) => excerpter.diff(terminal),
            };
            if let Some(diff) = diff {
                watcher.subscription.publish(diff, echo);
                watcher.echo = if echo { Echo::No } else { watcher.echo };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn busy_panes_keep_their_pace_and_share_the_frames_evenly() {
        let (start, pause) = (Instant::now(), Duration::from_millis(200));
        let mut frames = [0; 60];
        for pane in 1..=256 {
            let (mut pace, mut sent) = (Pace::new(pause, PaneId(pane), start), 0);
            for millisecond in 0..2000 {
                let now = start + Duration::from_millis(millisecond);
                if pace.allows(now) {
                    pace.rest(now);
                    sent += 1;
                    millisecond.checked_sub(1000).into_iter().for_each(|it| frames[it as usize * 60 / 1000] += 1);
                }
            }
            assert!((10..=11).contains(&sent), "pane {pane}: {sent}");
        }
        assert!(frames.iter().all(|tiles| (17..=26).contains(tiles)), "{frames:?}");
    }
}
