//! When to draw, and when to ask the daemon for more. Pure: it is given the time.
//!
//! After a rest, a change is drawn at once. Under load, frames come at the display's rate, and each is preceded by one
//! request for whatever has changed. A key's echo never waits for either.

use std::time::{Duration, Instant};

/// Enough for the daemon's answer to arrive before the frame that it is for.
const PULL_LEAD: Duration = Duration::from_millis(1);
/// A frame that starts just after a key would make its echo wait, so frames hold back this long for the echo.
const ECHO_GRACE: Duration = Duration::from_millis(3);
/// How long a frame waits for the first screens of newly shown panes, rather than flash them blank. A stored
/// session's are read from the disk first.
const SCREEN_GRACE: Duration = Duration::from_millis(100);
/// Where drawing would take more of the time than this, ticks are skipped, which leaves the programs their share.
const LARGEST_SHARE: f32 = 0.7;
/// However slow the driver is, there are 32 frames a second.
const LONGEST_PERIOD: Duration = Duration::from_millis(31);

#[derive(Clone, Copy, Debug, Default)]
pub struct Wants {
    pub frame: bool,
    /// Some visible pane has no screen yet.
    pub screens: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    pub pull: bool,
    pub draw: bool,
    pub wake: Option<Instant>,
}

pub struct Pacer {
    refresh: Duration,
    next_frame: Instant,
    /// A running mean of what frames cost.
    cost: Duration,
    pulling: bool,
    /// Screens have come since the last frame, so asking for more would only queue work.
    undrawn: bool,
    urgent: bool,
    echo_due: Option<Instant>,
    screens_due: Option<Instant>,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        let refresh = Duration::from_micros(16_667);
        Self {
            refresh,
            next_frame: now,
            cost: Duration::ZERO,
            pulling: false,
            undrawn: false,
            urgent: false,
            echo_due: None,
            screens_due: None,
        }
    }

    pub fn set_refresh_rate(&mut self, millihertz: u32) {
        // Virtual displays report zero.
        if millihertz >= 20_000 {
            self.refresh = Duration::from_secs(1000) / millihertz;
        }
    }

    pub fn key_sent(&mut self, now: Instant) {
        self.echo_due = Some(now + ECHO_GRACE);
    }

    /// The next frame answers a person, and skips the pacing.
    pub fn hurry(&mut self) {
        (self.urgent, self.echo_due) = (true, None);
    }

    pub fn screens_came(&mut self, echo: bool) {
        self.undrawn = true;
        if echo {
            self.hurry();
        } else {
            self.pulling = false;
        }
    }

    pub fn drew(&mut self, started: Instant, cost: Duration) {
        self.cost = (self.cost * 3 + cost) / 4;
        let ticks = (self.cost.div_duration_f32(self.refresh) / LARGEST_SHARE).ceil().max(1.0);
        let period = self.refresh.mul_f32(ticks).min(LONGEST_PERIOD.max(self.refresh));
        // Counting from the tick keeps the full rate although each wake-up is a little late.
        let on_beat = (self.next_frame..self.next_frame + period / 2).contains(&started);
        self.next_frame = if on_beat { self.next_frame } else { started } + period;
        self.skipped();
    }

    /// Nothing visible had changed.
    pub fn skipped(&mut self) {
        (self.undrawn, self.urgent) = (false, false);
    }

    pub fn decide(&mut self, now: Instant, wants: Wants) -> Decision {
        self.screens_due = wants.screens.then(|| self.screens_due.unwrap_or(now + SCREEN_GRACE));
        let awaited = self.screens_due.filter(|due| *due > now);
        let pull_at = if awaited.is_some() { Some(now) } else { (!self.undrawn).then(|| self.next_frame - PULL_LEAD) };
        let pull_at = pull_at.filter(|_| !self.pulling);
        let paced = if self.urgent { now } else { self.next_frame.max(self.echo_due.unwrap_or(now)) };
        let draw_at = wants.frame.then(|| paced.max(awaited.unwrap_or(now)));
        let due = |at: Option<Instant>| at.is_some_and(|at| at <= now);
        self.pulling |= due(pull_at);
        Decision {
            pull: due(pull_at),
            draw: due(draw_at),
            wake: [pull_at, draw_at].into_iter().flatten().filter(|at| *at > now).min(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHANGED: Wants = Wants { frame: true, screens: false };

    /// Frames in one second, from a daemon that always has more.
    fn frames_under_load(millihertz: u32, cost: Duration) -> u32 {
        let start = Instant::now();
        let (mut pacer, mut now, mut changed, mut frames) = (Pacer::new(start), start, false, 0);
        pacer.set_refresh_rate(millihertz);
        while now < start + Duration::from_secs(1) {
            let decision = pacer.decide(now, Wants { frame: changed, screens: false });
            if decision.pull {
                pacer.screens_came(false);
                changed = true;
            } else if decision.draw {
                pacer.drew(now, cost);
                (now, changed, frames) = (now + cost, false, frames + 1);
            } else {
                now = decision.wake.unwrap() + Duration::from_micros(150);
            }
        }
        frames
    }

    #[test]
    fn load_is_drawn_at_the_rate_of_the_display() {
        assert_eq!(frames_under_load(60_000, Duration::from_millis(1)), 60);
        assert_eq!(frames_under_load(144_000, Duration::from_millis(1)), 144);
        assert_eq!(frames_under_load(0, Duration::from_millis(1)), 60);
    }

    #[test]
    fn a_slow_driver_gets_fewer_frames_but_stays_fluid() {
        assert!((32..=35).contains(&frames_under_load(60_000, Duration::from_millis(20))));
    }

    #[test]
    fn at_rest_there_is_one_pull_and_then_no_wake_up() {
        let now = Instant::now();
        let mut pacer = Pacer::new(now);
        assert_eq!(pacer.decide(now, Wants::default()), Decision { pull: true, draw: false, wake: None });
        assert_eq!(pacer.decide(now, Wants::default()), Decision::default());
    }

    #[test]
    fn an_echo_skips_the_pacing_and_other_frames_wait_for_it() {
        let start = Instant::now();
        let mut pacer = Pacer::new(start);
        pacer.drew(start, Duration::ZERO);
        pacer.screens_came(false);
        let soon = start + Duration::from_millis(2);
        assert!(!pacer.decide(soon, CHANGED).draw);
        pacer.screens_came(true);
        assert!(pacer.decide(soon, CHANGED).draw);

        pacer.drew(soon, Duration::ZERO);
        let later = start + Duration::from_secs(1);
        pacer.key_sent(later);
        assert_eq!(pacer.decide(later, CHANGED).wake, Some(later + ECHO_GRACE));
        assert!(pacer.decide(later + ECHO_GRACE, CHANGED).draw);
    }
}
