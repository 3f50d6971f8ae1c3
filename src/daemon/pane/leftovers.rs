//! Modes from a job that was gone before its output was read, which `Owners` never sees.
//!
//! They arrive while the shell has the terminal, as do those of the shell itself and of its widgets. What tells them
//! apart is that a command has ended since Enter, and that the shell then came to its prompt with them on.

use super::owners::Reset;
use super::program::Program;
use crate::host::process;
use crate::term::Terminal;

#[derive(Default)]
pub struct Leftovers {
    /// The shell that last got Enter, and its `ended_children` at that time.
    shell: Option<(u32, u64)>,
}

impl Leftovers {
    /// Call before the program can read the Enter.
    pub fn note_enter(&mut self, program: &Program) {
        if let Some(shell) = program.pty.foreground().filter(|group| program.prompts(*group)) {
            self.shell = process::ended_children(shell).map(|children| (shell, children));
        }
    }

    /// The shell that may be left with modes. Costs no system call.
    pub fn suspect(&self, terminal: &Terminal) -> Option<u32> {
        let may_harm = terminal.is_taken_over() || terminal.input_modes().bracketed_paste;
        self.shell.filter(|_| may_harm).map(|(shell, _)| shell)
    }

    pub fn due_reset(&self, terminal: &Terminal, program: &Program) -> Option<Reset> {
        let (shell, children) = self.shell.filter(|(shell, _)| program.pty.foreground() == Some(*shell))?;
        // A shell with no line editor, such as dash, has no use for any mode.
        let reset: Reset = if program.pty.edits_lines() {
            Terminal::reset_modes
        } else if terminal.prompted_while_taken_over() {
            Terminal::program_ended
        } else {
            return None;
        };
        // A widget such as fzf runs in the shell's own process group.
        let is_alone = || !process::in_session(program.pid).iter().any(|job| job.group == shell && job.pid != shell);
        (process::ended_children(shell)? != children && program.prompts(shell) && is_alone()).then_some(reset)
    }
}
