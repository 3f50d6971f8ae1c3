//! Which job turned a pane's modes on or reported its status, so that neither outlives the job.

use super::program::Program;
use crate::host::process;
use crate::model::pane::State;
use crate::term::Terminal;
use crate::term::input::InputModes;

/// Only jobs that are alive, stopped or nested are kept, and nobody has this many.
const MOST_OWNERS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Modes {
    input: InputModes,
    /// Also covers what is no input mode, such as a hidden cursor.
    suit_a_shell: bool,
}

impl Modes {
    fn of(terminal: &Terminal) -> Self {
        Self { input: terminal.input_modes(), suit_a_shell: terminal.input_modes_are_default() }
    }
}

pub type Reset = fn(&mut Terminal);

pub struct Owners {
    /// Oldest first, each with the modes that it found.
    groups: Vec<(u32, Modes)>,
    /// The last job to change the modes, and the process group that started it.
    lent: Option<(u32, u32)>,
    modes: Modes,
}

impl Owners {
    pub fn new(terminal: &Terminal) -> Self {
        Self { groups: Vec::new(), lent: None, modes: Modes::of(terminal) }
    }

    /// Call after output. Asks the system only when the modes have changed.
    pub fn note_modes(&mut self, terminal: &Terminal, program: &Program) {
        let modes = Modes::of(terminal);
        let before = std::mem::replace(&mut self.modes, modes);
        if modes == before {
            return;
        }
        if let Some(tidied) = self.groups.iter().position(|(_, found)| *found == modes) {
            self.groups.truncate(tidied);
        } else if let Some(group) = program.pty.foreground()
            && !self.owns_modes(group)
            && self.groups.len() < MOST_OWNERS
        {
            self.groups.push((group, before));
            self.lent = process::describe(group).and_then(|job| Some((group, process::describe(job.parent)?.group)));
        }
    }

    /// An agent stays one until it ends, whatever it reports later. The pane's shell never ends, so it counts only
    /// while it claims to be under way.
    pub fn note_status(&self, state: State, program: &Program) {
        let agent = program.agent();
        if agent.is_some_and(|agent| !program.is_own_shell(agent)) {
            return;
        }
        let under_way = matches!(state, State::Idle | State::Working | State::Blocked);
        let counts = |group: &u32| under_way || (state != State::Unknown && !program.is_own_shell(*group));
        program.set_agent(program.pty.foreground().filter(counts));
    }

    fn owns_modes(&self, group: u32) -> bool {
        self.groups.iter().any(|(owner, _)| *owner == group)
    }

    /// Whether a job other than this shell answers for the modes, as a stopped one does.
    pub fn has_job_beside(&self, shell: u32, program: &Program) -> bool {
        self.groups.iter().any(|(group, _)| ![shell, program.pid].contains(group))
    }

    /// What to undo, if a job has ended and left its modes or status behind. Call between reading output and parsing it.
    pub fn due_reset(&mut self, program: &Program) -> Option<Reset> {
        // The pane's own program has no shell to go back to, so an agent that was started directly costs no call.
        let groups = self.groups.iter().map(|(group, _)| *group).chain(program.agent());
        let mut jobs = groups.filter(|group| *group != program.pid).peekable();
        let foreground = jobs.peek().and_then(|_| program.pty.foreground())?;
        let ended: Vec<_> = jobs.filter(|job| *job != foreground && process::job_is_gone(*job, program.pid)).collect();
        ended.first()?;
        let found = self.groups.iter().find(|(group, _)| ended.contains(group)).map(|(_, found)| *found);
        self.groups.retain(|(group, _)| !ended.contains(group));
        let agent_ended = program.agent().is_some_and(|agent| ended.contains(&agent));
        if agent_ended {
            program.set_agent(None);
        }
        if program.prompts(foreground) {
            // A shell keeps the few modes that shells set, if it is one that sets them.
            return Some(if self.owns_modes(foreground) { Terminal::program_ended } else { Terminal::reset_modes });
        }
        // Output is read late, so modes that seemed a child's may be those of the program that lent it the terminal.
        // That program answers for them from now on. The shell's next job has no such claim.
        let is_lender = self.lent.is_some_and(|(job, parent)| parent == foreground && ended.contains(&job));
        if !is_lender && !self.owns_modes(foreground) {
            return Some(Terminal::reset_modes);
        }
        if let Some(found) = found.filter(|_| !self.owns_modes(foreground)) {
            self.groups.push((foreground, found));
        }
        None
    }
}

/// How much of the output that waits after a job has ended is surely the job's own: all up to its leaving the
/// alternate screen. That part must be parsed first, or its last drawing would land among the shell's lines.
pub fn farewell_length(output: &[u8]) -> usize {
    let endings: [&[u8]; 3] = [b"\x1b[?1049l", b"\x1b[?1047l", b"\x1b[?47l"];
    endings.iter().filter_map(|ending| Some(memchr::memmem::find(output, ending)? + ending.len())).min().unwrap_or(0)
}
