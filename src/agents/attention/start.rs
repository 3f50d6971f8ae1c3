//! Some CLIs look ready before they are, and would lose a prompt or its conversation.

use crate::agents::sight::Sight;
use crate::base::Time;
use crate::model::pane::State;

/// In milliseconds. One that has looked idle this long is, even if its settings hide the sign of it.
const PATIENCE: u64 = 20_000;

#[derive(Default)]
pub(super) struct Start {
    pub resumes: bool,
    /// Then the only sign is the turn itself.
    pub has_prompt: bool,
    is_over: bool,
    /// While it looks idle without the sign.
    pub deadline: Option<Time>,
}

impl Start {
    /// Whether it is too early to believe this state.
    pub fn withholds(&mut self, state: State, sight: &Sight, now: Time) -> bool {
        let has_sign = !self.has_prompt && if self.resumes { sight.has_resumed } else { sight.has_started };
        let is_overdue = self.deadline.is_some_and(|deadline| deadline <= now);
        let reports = sight.status.state != State::Unknown;
        self.is_over |= reports || state == State::Working || (state == State::Idle && (has_sign || is_overdue));
        let waits = state == State::Idle && !self.is_over;
        self.deadline = waits.then(|| self.deadline.unwrap_or(Time(now.0 + PATIENCE)));
        waits
    }
}
