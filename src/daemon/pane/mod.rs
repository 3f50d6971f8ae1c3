//! One pane's thread, which owns its terminal emulator and does all its IO. Knows nothing of desks or other panes.

mod glance;
mod input;
mod keeper;
mod leftovers;
mod lookout;
mod mailbox;
mod owners;
mod program;
mod reports;
mod viewers;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

pub use self::glance::Glance;
pub use self::keeper::Keeper;
pub use self::mailbox::{Command, Mailbox, Origin, Press};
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

/// The pane has no program until `run`.
pub fn start(id: PaneId, size: PtySize, settings: Arc<Settings>, inbox: Inbox) -> Result<Arc<Mailbox>> {
    let mailbox = Arc::new(Mailbox::new().context("cannot make a pane")?);
    let own_mailbox = mailbox.clone();
    let work = move || {
        let reporter = || Reporter::new(id, inbox.clone());
        let run = || Worker::new(own_mailbox.clone(), reporter(), size, settings).run();
        if let Err(error) = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
            tracing::error!("pane {id} is lost: {error:#}");
            reporter().send(Report::Crashed);
        }
        own_mailbox.close();
        memory::release();
    };
    std::thread::Builder::new().name(format!("pane {id}")).spawn(work).context("cannot start a pane's thread")?;
    Ok(mailbox)
}

pub fn run(plan: Plan, size: PtySize, mailbox: &Mailbox) -> Result<Arc<Program>> {
    let (name, interactive_shell) = (plan.program_name(), plan.is_interactive_shell());
    let started = plan.start(size)?;
    let program = Arc::new(Program::new(started.pty, started.pid, name, interactive_shell));
    mailbox.send(Command::Run(program.clone(), started.program_end));
    Ok(program)
}
