//! When a session's pane saves its scrollback: soon after it falls quiet, and seldom while it is busy or large.

use std::path::PathBuf;
use std::time::{Duration, Instant};

const QUIET: Duration = Duration::from_secs(1);
/// The most output that a power cut can cost.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Each save writes all of the text, so a large one waits its turn. 10,000 lines of code are about 1 MB.
const BYTES_A_SECOND: f32 = 100_000.0;

/// Takes the text, and the folder of the pane's program if one runs.
type Save = Box<dyn Fn(String, Option<PathBuf>) + Send>;

pub struct Keeper {
    save: Save,
    /// The first and the latest output that are not saved.
    unsaved: Option<(Instant, Instant)>,
    not_before: Instant,
}

impl Keeper {
    pub fn new(save: impl Fn(String, Option<PathBuf>) + Send + 'static) -> Self {
        Self { save: Box::new(save), unsaved: None, not_before: Instant::now() }
    }

    pub(super) fn output_came(&mut self, now: Instant) {
        self.unsaved = Some((self.unsaved.map_or(now, |(first, _)| first), now));
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.unsaved.map(|(first, latest)| (latest + QUIET).max(self.not_before).min(first + LONGEST_WAIT))
    }

    pub(super) fn save(&mut self, text: String, directory: Option<PathBuf>) {
        self.unsaved = None;
        self.not_before = Instant::now() + Duration::from_secs_f32(text.len() as f32 / BYTES_A_SECOND);
        (self.save)(text, directory);
    }
}
