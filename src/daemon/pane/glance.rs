//! What a message needs to know of a pane before it is typed there.

use super::program::Program;
use crate::agents::definition::InputRules;
use crate::agents::delivery::InputBox;
use crate::agents::sight::Sight;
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
        // A program that only prints lines, as a CLI may in a plain mode, has no box to miss.
        let is_plain = input_box == InputBox::Missing && !terminal.is_taken_over();
        Self {
            job: program.pty.foreground().filter(is_agent),
            sight,
            input_box: if is_plain { InputBox::Undescribed } else { input_box },
            takes_pastes: terminal.input_modes().bracketed_paste,
        }
    }
}
