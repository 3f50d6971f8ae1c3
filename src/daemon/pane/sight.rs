//! A look at a pane, on which typing into it can be made to depend.

use super::program::Program;
use crate::term::Terminal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sight {
    /// Counts the pane's inputs and reports of a state.
    pub changes: u64,
    /// False once a shell or another job has the terminal.
    pub has_agent: bool,
    pub takes_pastes: bool,
    pub is_taken_over: bool,
}

impl Sight {
    pub(super) fn of(terminal: &Terminal, program: Option<&Program>, changes: u64) -> Self {
        let has_agent = program.is_some_and(|program| {
            let is_agents = |group| program.agent().is_none_or(|agent| agent == group) && !program.prompts(group);
            program.pty.foreground().is_some_and(is_agents)
        });
        let (takes_pastes, is_taken_over) = (terminal.input_modes().bracketed_paste, terminal.is_taken_over());
        Self { changes, has_agent, takes_pastes, is_taken_over }
    }
}
