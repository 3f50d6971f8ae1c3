//! What a message needs to know of a pane before it is typed there.

use super::program::Program;
use crate::agents::definition::InputRules;
use crate::agents::delivery::InputBox;
use crate::agents::sight::Sight;
use crate::model::pane::State;
use crate::model::screen::Screen;
use crate::term::{Terminal, Viewer};

pub struct Glance {
    /// The job that has the terminal, unless that is a shell, or not the one that has reported a state.
    pub job: Option<u32>,
    pub sight: Sight,
    pub input_box: InputBox,
    pub takes_pastes: bool,
}

impl Glance {
    pub(super) fn at(terminal: &mut Terminal, program: &Program, sight: Sight, rules: Option<&InputRules>) -> Self {
        let is_agent = |job: &u32| program.agent().is_none_or(|agent| agent == *job) && !program.prompts(*job);
        let input_box = rules.map_or(InputBox::Undescribed, |rules| {
            let mut screen = Screen::default();
            terminal.diff(&mut Viewer::default()).into_iter().for_each(|diff| screen.apply(diff));
            InputBox::on(&screen, rules)
        });
        let (takes_pastes, reports) = (terminal.input_modes().bracketed_paste, sight.status.state != State::Unknown);
        let input_box = match input_box {
            // A program that only prints lines has no box to miss.
            InputBox::Missing if reports && !terminal.is_taken_over() => InputBox::Undescribed,
            InputBox::Missing if reports => InputBox::Unrecognised,
            // A CLI may draw its box before it listens.
            InputBox::Empty if !takes_pastes && !reports => InputBox::Missing,
            found => found,
        };
        Self { job: program.pty.foreground().filter(is_agent), sight, input_box, takes_pastes }
    }
}
