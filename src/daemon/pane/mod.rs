//! One pane's thread, which owns its terminal emulator and does all its IO. Knows nothing of desks or other panes.

mod input;
mod leftovers;
mod mailbox;
mod owners;
mod program;
mod reports;
mod viewers;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result, anyhow};

pub use self::mailbox::{Command, Mailbox};
pub use self::program::Program;
pub use self::reports::Report;
use self::reports::Reporter;
use self::worker::Worker;
use super::Inbox;
use super::launch::Plan;
use crate::base::PaneId;
use crate::config::Settings;
use crate::host::memory;
use crate::host::pty::PtySize;

pub fn start(
    id: PaneId,
    plan: Plan,
    size: PtySize,
    settings: Arc<Settings>,
    inbox: Inbox,
) -> Result<(Arc<Program>, Arc<Mailbox>)> {
    let mailbox = Arc::new(Mailbox::new().context("cannot make a pane")?);
    // The thread comes first, so that no program is left running without one.
    let (hand_over, started) = mpsc::sync_channel(1);
    let own_mailbox = mailbox.clone();
    let work = move || {
        let Ok((program, program_end)) = started.recv() else { return };
        let reporter = || Reporter::new(id, inbox.clone());
        let run = || Worker::new(program, program_end, own_mailbox.clone(), reporter(), size, settings).run();
        if let Err(error) = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
            tracing::error!("pane {id} is lost: {error:#}");
            reporter().send(Report::Crashed);
        }
        own_mailbox.close();
        memory::release();
    };
    std::thread::Builder::new().name(format!("pane {id}")).spawn(work).context("cannot start a pane's thread")?;

    let (name, interactive_shell) = (plan.program_name(), plan.is_interactive_shell());
    let started = plan.start(size)?;
    let program = Arc::new(Program::new(started.pty, started.pid, name, interactive_shell));
    hand_over.send((program.clone(), started.program_end)).context("the pane's thread is gone")?;
    Ok((program, mailbox))
}
