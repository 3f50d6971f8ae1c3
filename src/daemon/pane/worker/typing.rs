//! What goes to a pane's program: the user's input, and what is typed only if the terminal allows it.

use std::time::Instant;

use anyhow::{Context, Result};

use super::{COMMAND_STARTED, Worker};
use crate::daemon::pane::glance::Glance;
use crate::daemon::pane::input::has_enter;
use crate::daemon::pane::mailbox::{Origin, Press};
use crate::host::pty::Pty;
use crate::model::input::Input;
use crate::protocol::Reply;

impl Worker {
    pub(super) fn take_input(&mut self, input: &Input, origin: Origin) -> Result<Reply> {
        let is_typed = matches!(origin, Origin::Typed(_) | Origin::Broadcast { typed: true });
        let (program, program_end) =
            self.program.as_ref().zip(self.program_end.as_ref()).context("the program has ended")?;
        if self.input.push(input, &self.terminal.input_modes(), program_end)? {
            self.presses.retain(|press| press.sight.is_none() || !is_typed);
            if has_enter(input) {
                self.leftovers.note_enter(program);
            }
            self.flush_input();
            if let Origin::Typed(client) = origin {
                self.viewers.typed(client);
            }
            if is_typed {
                self.look_at = Some(Instant::now() + COMMAND_STARTED);
                self.terminal.dismiss_status();
                self.take_effects(Instant::now(), false);
            }
        }
        Ok(Reply::Done)
    }

    /// Serves all that waits for the output to be read.
    pub(super) fn press(&mut self) -> Result<()> {
        let output = self.drain(Vec::new())?;
        self.take_output(&output)?;
        while let Some((input, origin, responder)) = self.inputs.pop_front_if(|_| !self.terminal.is_synchronizing()) {
            if matches!(origin, Origin::Broadcast { .. })
                && self.lookout.sees_dialog(&mut self.terminal, &mut self.reporter)
            {
                self.reporter.flush();
                responder.send(Ok(Reply::Skipped));
            } else {
                responder.send(self.take_input(&input, origin));
            }
        }
        while let Some(answer) = self.glances.pop_if(|_| !self.terminal.is_synchronizing()) {
            let Some(program) = &self.program else { continue };
            let sight = self.lookout.look(&mut self.terminal, &mut self.reporter).clone();
            self.reporter.flush();
            drop(answer.send(Glance::at(&mut self.terminal, program, sight, self.lookout.input_rules())));
        }
        while !self.terminal.is_synchronizing() && !self.presses.is_empty() {
            let Press { inputs, job, sight, done } = self.presses.remove(0);
            let has_terminal = self.pty().and_then(Pty::foreground) == Some(job);
            let seen = self.lookout.look(&mut self.terminal, &mut self.reporter);
            if has_terminal && sight.is_none_or(|sight| sight == *seen) {
                match inputs.iter().try_for_each(|input| self.take_input(input, Origin::Other).map(drop)) {
                    Ok(()) => drop(done.send(())),
                    Err(error) => tracing::warn!("cannot type for an agent: {error:#}"),
                }
            } else {
                // Whoever learns of the refusal then knows its cause too.
                self.reporter.flush();
            }
        }
        Ok(())
    }
}
