//! The programs in panes: starting one, ending it, and what follows its end.

use std::future::Future;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use tokio::sync::oneshot;

use super::Daemon;
use super::endings::{self, Endings, GRACE, reap};
use super::launch::Plan;
use super::pane::{self, Command, Program};
use super::panes::{Pane, as_text};
use crate::base::{PaneId, SessionId};
use crate::host::process::{self, Mark, Process, Target};
use crate::model::pane::{Exit, Launch, Status};

/// How shells that catch these signals exit.
const HUNG_UP: i32 = 128 + libc::SIGHUP;
const TERMINATED: i32 = 128 + libc::SIGTERM;

/// Takes over when a program ends, in place of showing the pane as exited.
pub type Successor = Box<dyn FnOnce(&mut Daemon, Exit) + Send>;

/// One program in a pane.
pub struct Run {
    program: Arc<Program>,
    closes_pane: bool,
    /// What all of its descendants bear. `None` outside a session, and once they are ended or left to the session.
    mark: Option<Mark>,
    /// The program's pid is free for reuse. Its session is still ours while one of `survivors` is in it.
    reaped: bool,
    /// `None` until the program's last output is read.
    survivors: Option<Vec<Process>>,
    successor: Option<Successor>,
    /// Dropped when it has ended.
    watchers: Vec<oneshot::Sender<()>>,
}

impl Run {
    pub fn unreaped(&self) -> Option<&Arc<Program>> {
        (!self.reaped).then_some(&self.program)
    }

    pub fn name(&self) -> String {
        if self.reaped { self.program.name.clone() } else { self.program.foreground_name() }
    }

    /// The system's session, while its id still names it.
    fn session(&self) -> Option<u32> {
        let is_member = |survivor: &Process| process::session_of(survivor.pid) == Some(self.program.pid);
        (!self.reaped || self.survivors.iter().flatten().any(is_member)).then_some(self.program.pid)
    }

    fn take_target(&mut self) -> Option<Target> {
        let session = self.session();
        self.mark.take().map(|mark| Target::Program(mark, session)).or(session.map(Target::Session))
    }

    /// Ends all that it has started, with no pane to wait for that.
    pub fn abandon(mut self, endings: &mut Endings) {
        endings.unreaped.extend(self.unreaped().map(|program| program.pid));
        if let Some(target) = self.take_target() {
            endings.begin(target, self.program);
        }
    }
}

impl Pane {
    /// From its program's start until that program's last output is read.
    pub fn is_running(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.survivors.is_none())
    }

    pub fn bears(&self, mark: Mark) -> bool {
        self.run.as_ref().is_some_and(|run| run.mark == Some(mark))
    }

    pub fn is_stopping(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.watchers.is_empty())
    }

    /// What an earlier program left running, as a set-up command may, stays until its session ends.
    pub(super) fn run(&mut self, plan: Plan, successor: Option<Successor>) -> Result<()> {
        let id = self.info.id;
        ensure!(!self.is_running(), "a program still runs in pane {id}");
        ensure!(self.info.exit != Some(Exit::Panic), "pane {id} was lost through a fault in Muster; close it first");
        let (directory, closes_pane, mark) = (as_text(plan.directory.clone()), plan.default_shell, plan.mark);
        let program = pane::run(plan, self.size, &self.mailbox)?;
        tracing::info!("pane {id} starts {} as process {}", program.name, program.pid);
        (self.info.pid, self.info.program, self.info.directory) = (Some(program.pid), program.name.clone(), directory);
        (self.info.status, self.info.exit, self.reported_directory) = (Status::default(), None, None);
        self.info.agent = None;
        self.run =
            Some(Run { program, closes_pane, mark, reaped: false, survivors: None, successor, watchers: Vec::new() });
        Ok(())
    }
}

impl Daemon {
    pub(super) fn plan(
        &self,
        mut launch: Launch,
        id: PaneId,
        session: Option<SessionId>,
        mut followed: Option<PathBuf>,
    ) -> Plan {
        self.sessions.adapt_launch(session, &mut launch, &mut followed);
        self.mcp.strip_foreign_secret(id, &mut launch.environment);
        let mut plan = Plan::new(launch, id, followed, &self.settings.current, &self.paths);
        plan.mark = session.and_then(|id| self.sessions.get(id).ok()).map(|session| self.owner(session).new_mark());
        plan
    }

    /// Starts a program in a pane that has none, below the text that is there.
    pub(super) fn run_in_pane(&mut self, id: PaneId, launch: Launch, successor: Option<Successor>) -> Result<()> {
        let pane = self.panes.get(id)?;
        let (plan, mut result) = (self.plan(launch, id, pane.info.session, Some(pane.directory())), Ok(()));
        self.update_pane(id, |pane| result = pane.run(plan, successor));
        result
    }

    /// Ends all that runs in these panes, and leaves them asleep. Begins at once, and resolves when all is gone.
    pub(super) fn stop_programs(&mut self, panes: &[PaneId]) -> impl Future<Output = Result<()>> + Send + use<> {
        let (mut endings, mut ends) = (Vec::new(), Vec::new());
        for pane in self.panes.iter_mut().filter(|pane| panes.contains(&pane.info.id)) {
            let (id, is_running) = (pane.info.id, pane.is_running());
            let Some(run) = &mut pane.run else { continue };
            if is_running {
                let (watcher, end) = oneshot::channel();
                run.watchers.push(watcher);
                ends.push(end);
                run.successor = Some(Box::new(move |daemon, _| daemon.set_exit(id, Exit::Asleep)));
            }
            endings.extend(run.take_target().map(|target| tokio::spawn(endings::end(target))));
        }
        async move {
            for ending in endings {
                ending.await??;
            }
            for end in ends {
                ensure!(
                    tokio::time::timeout(GRACE, end).await.is_ok(),
                    "a program cannot be ended; see the daemon's log"
                );
            }
            Ok(())
        }
    }

    /// An agent that is falling asleep must be gone before it can start again.
    pub(super) fn finish_stopping(&mut self, id: PaneId) -> impl Future<Output = Result<()>> + Send + use<> {
        let stopping = self.panes.get(id).is_ok_and(|pane| pane.is_stopping()).then_some(id);
        self.stop_programs(stopping.as_slice())
    }

    pub(super) fn set_exit(&mut self, id: PaneId, exit: Exit) {
        self.update_pane(id, |pane| pane.info.exit = Some(exit));
    }

    pub(super) fn reap_programs(&mut self) {
        self.endings.reap();
        for pane in self.panes.iter_mut() {
            if let Some(run) = pane.run.as_mut().filter(|run| !run.reaped)
                && let Some(exit) = reap(run.program.pid)
            {
                tracing::info!("the program in pane {} has ended: {exit:?}", pane.info.id);
                run.reaped = true;
                pane.mailbox.send(Command::Ended(exit));
            }
        }
    }

    pub(super) fn pane_ended(&mut self, id: PaneId, exit: Exit, survivors: Vec<Process>) {
        self.forget_agent(id);
        let Ok(Pane { run: Some(run), info, .. }) = self.panes.get_mut(id) else { return };
        // A machine that shuts down may end a shell before the daemon, which must not cost the session that pane.
        let was_killed = matches!(exit, Exit::Signal(_) | Exit::Code(HUNG_UP | TERMINATED));
        let exit = if was_killed && run.closes_pane && info.session.is_some() { Exit::Asleep } else { exit };
        let closes =
            run.successor.is_none() && exit != Exit::Asleep && (run.closes_pane || self.desks.closes_ended(id));
        // What a shell leaves running when it exits, as with `nohup`, is meant to stay.
        run.survivors = Some(if closes { Vec::new() } else { survivors });
        run.watchers.clear();
        match run.successor.take() {
            Some(successor) => successor(self, exit),
            None => self.set_exit(id, exit),
        }
        if closes {
            self.close_ended(id);
        }
    }

    /// What the program has left running stays until its session ends.
    pub(super) fn close_ended(&mut self, id: PaneId) {
        if let Some(run) = self.panes.get_mut(id).ok().and_then(|pane| pane.run.as_mut()) {
            run.mark = None;
        }
        if let Err(error) = self.close_panes(&[id], true) {
            tracing::error!("cannot close pane {id}: {error:#}");
        }
    }
}
