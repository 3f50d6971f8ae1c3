//! The panes as the daemon's loop knows them: starting, describing and closing them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::Daemon;
use super::clients::ClientId;
use super::launch::Plan;
use super::outbox::Responder;
use super::pane::{self, Command, Mailbox, Program, Report};
use super::sizes::Pace;
use crate::base::{DeskId, PaneId};
use crate::host::process::{self, Process};
use crate::host::pty::PtySize;
use crate::model::input::{Input, KeyPhase};
use crate::model::pane::{Exit, Launch, PaneInfo, Status};
use crate::protocol::{Event, Notice, Reply};

/// How long a program has between the hang-up and being killed: enough for an editor or agent to save its state.
const GRACE: Duration = Duration::from_secs(2);

pub struct Pane {
    pub info: PaneInfo,
    /// The desk whose tile gives the size. `None` for a pane of fixed size.
    pub sized_by: Option<DeskId>,
    size: PtySize,
    program: Arc<Program>,
    mailbox: Arc<Mailbox>,
    /// From OSC 7, with the job that had the terminal. A job's report ends with the job.
    reported_directory: Option<(PathBuf, u32)>,
    closes_when_it_ends: bool,
    /// The program's pid is free for reuse. Its session is still ours while one of `survivors` is in it.
    reaped: bool,
    survivors: Vec<Process>,
}

#[derive(Default)]
pub struct Panes {
    all: BTreeMap<PaneId, Pane>,
    /// Threads that are ending the sessions of closed panes.
    endings: Vec<JoinHandle<()>>,
    /// Programs of closed panes that are not reaped yet.
    abandoned: Vec<u32>,
    last_id: u32,
    last_state_order: u64,
    last_notice: u64,
}

impl Pane {
    pub fn directory(&self) -> PathBuf {
        let of_process = || (!self.reaped).then(|| self.program.directory()).flatten();
        let stands = |job: u32| job == self.info.pid || !process::job_is_gone(job, self.info.pid);
        let reported = self.reported_directory.clone().filter(|(_, job)| stands(*job));
        reported.map(|(directory, _)| directory).or_else(of_process).unwrap_or_else(|| self.info.directory.clone())
    }

    pub fn runs_agent(&self) -> bool {
        !self.reaped && self.program.runs_agent()
    }

    /// The names of what closing the pane would end, apart from a shell at its prompt.
    fn busy_with(&self) -> Vec<String> {
        if self.reaped || self.info.exit.is_some() { Vec::new() } else { self.program.jobs() }
    }

    fn owns_session(&self) -> bool {
        !self.reaped || self.survivors.iter().any(|survivor| process::session_of(survivor.pid) == Some(self.info.pid))
    }
}

impl Panes {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pane> {
        self.all.values()
    }

    pub fn get(&self, pane: PaneId) -> Result<&Pane> {
        self.all.get(&pane).with_context(|| format!("there is no pane {pane}"))
    }

    pub fn next_id(&self) -> PaneId {
        PaneId(self.last_id + 1)
    }

    pub fn with_session(&self, session: u32) -> Option<PaneId> {
        self.iter().find(|pane| !pane.reaped && pane.info.pid == session).map(|pane| pane.info.id)
    }

    /// For a command that a pane which is gone has no need of.
    pub fn tell(&self, pane: PaneId, command: Command) {
        if let Some(pane) = self.all.get(&pane) {
            pane.mailbox.send(command);
        }
    }

    /// For a command that a client waits for.
    pub fn ask(&self, pane: PaneId, command: Command) {
        match self.get(pane) {
            Ok(pane) => pane.mailbox.send(command),
            Err(error) => command.refuse(error),
        }
    }

    fn end_session(&mut self, session: u32) {
        self.endings.retain(|ending| !ending.is_finished());
        match std::thread::Builder::new().name("ending".into()).spawn(move || process::end_session(session, GRACE)) {
            Ok(ending) => self.endings.push(ending),
            Err(error) => tracing::error!("cannot end the programs of session {session}: {error}"),
        }
    }

    pub fn wait_for_endings(&mut self) {
        if self.endings.drain(..).filter_map(|ending| ending.join().err()).count() > 0 {
            tracing::error!("some programs may still run");
        }
        self.abandoned.retain(|pid| reap(*pid).is_none());
    }
}

fn reap(pid: u32) -> Option<Exit> {
    process::reap(pid).unwrap_or_else(|error| {
        tracing::error!("cannot learn how process {pid} ended: {error}");
        Some(Exit::Panic)
    })
}

/// The protocol carries paths as text, so a folder whose name is not UTF-8 would spoil every list of panes.
fn as_text(directory: PathBuf) -> PathBuf {
    directory.to_string_lossy().into_owned().into()
}

impl Daemon {
    /// The pane gets `Panes::next_id`. With no folder in the launch, it starts in that of `followed`.
    pub(super) fn start_pane(
        &mut self,
        launch: Launch,
        followed: Option<PaneId>,
        size: PtySize,
        sized_by: Option<DeskId>,
    ) -> Result<PaneId> {
        let id = self.panes.next_id();
        let followed = followed.and_then(|pane| self.panes.all.get(&pane)).map(Pane::directory);
        let plan = Plan::new(launch, id, followed, &self.settings.current, &self.paths);
        let (directory, closes_when_it_ends) = (as_text(plan.directory.clone()), plan.default_shell);
        let (program, mailbox) = pane::start(id, plan, size, self.settings.current.clone(), self.inbox.clone())?;
        tracing::info!("pane {id} starts {} as process {}", program.name, program.pid);

        self.panes.last_id = id.0;
        self.panes.last_state_order += 1;
        let info = PaneInfo {
            id,
            pid: program.pid,
            size: size.grid,
            program: program.name.clone(),
            title: String::new(),
            directory,
            status: Status::default(),
            state_order: self.panes.last_state_order,
            exit: None,
        };
        self.clients.tell_observers(&Event::Pane(info.clone()));
        let pane = Pane {
            info,
            sized_by,
            size,
            program,
            mailbox,
            reported_directory: None,
            closes_when_it_ends,
            reaped: false,
            survivors: Vec::new(),
        };
        self.panes.all.insert(id, pane);
        Ok(id)
    }

    /// Tells observers if the change shows in the pane's info.
    fn update_pane(&mut self, id: PaneId, change: impl FnOnce(&mut Pane)) {
        let Some(pane) = self.panes.all.get_mut(&id) else { return };
        let before = pane.info.clone();
        change(pane);
        if pane.info.state() != before.state() {
            self.panes.last_state_order += 1;
            pane.info.state_order = self.panes.last_state_order;
        }
        if pane.info != before {
            self.clients.tell_observers(&Event::Pane(pane.info.clone()));
        }
    }

    fn look_at_process(&mut self, id: PaneId) {
        self.update_pane(id, |pane| {
            pane.info.directory = as_text(pane.directory());
            pane.info.program = if pane.reaped { pane.program.name.clone() } else { pane.program.foreground_name() };
        });
    }

    pub(super) fn list_panes(&mut self) -> Vec<PaneInfo> {
        self.panes.all.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.look_at_process(id));
        self.panes.iter().map(|pane| pane.info.clone()).collect()
    }

    pub(super) fn resize_pane(&mut self, id: PaneId, desk: DeskId, size: PtySize) {
        self.update_pane(id, |pane| {
            let Some(sized_by) = &mut pane.sized_by else { return };
            *sized_by = desk;
            if pane.size != size {
                (pane.size, pane.info.size) = (size, size.grid);
                pane.mailbox.send(Command::Resize(size));
            }
        });
    }

    pub(super) fn input(&mut self, client: ClientId, pane: Option<PaneId>, input: Input, responder: Responder) {
        let focused = || self.desks.of_client(client).and_then(|seat| seat.desk.focused());
        let target =
            pane.or_else(focused).context("no pane has the focus").and_then(|id| match self.panes.get(id)? {
                pane if pane.reaped || pane.info.exit.is_some() => Err(anyhow!("the program in pane {id} has ended")),
                _ => Ok(id),
            });
        let id = match target {
            Ok(id) => id,
            Err(error) if responder.is_awaited() => return responder.send(Err(error)),
            // The release of the very key that ended a program is no failure to show.
            Err(_) => return responder.send(Ok(Reply::Done)),
        };

        let typed = match &input {
            Input::Key(event) => event.phase != KeyPhase::Release,
            Input::Text(_) | Input::Paste(_) => true,
            Input::Mouse(_) => false,
        };
        if typed
            && let Some(Pane { sized_by: Some(sized_by), .. }) = self.panes.all.get_mut(&id)
            && let Some(seat) = self.desks.of_window(client)
            && *sized_by != seat.desk.id
            && seat.desk.contains(id)
        {
            *sized_by = seat.desk.id;
            self.apply_sizes();
        }
        self.panes.ask(id, Command::Input { input, echo_to: typed.then_some(client), responder });
    }

    pub(super) fn close_panes(&mut self, panes: &[PaneId], force: bool) -> Result<Reply> {
        let found = panes.iter().map(|pane| self.panes.get(*pane)).collect::<Result<Vec<_>>>()?;
        let busy: Vec<_> = found.into_iter().filter(|_| !force).flat_map(Pane::busy_with).collect();
        if !busy.is_empty() {
            return Ok(Reply::Busy(busy));
        }
        // Desks go first, so that no window holds a tile for a pane that it has forgotten.
        panes.iter().for_each(|pane| self.desks.remove_pane(*pane));
        self.desks_changed(Pace::Single);
        panes.iter().for_each(|pane| self.discard_pane(*pane));
        Ok(Reply::Done)
    }

    pub(super) fn discard_pane(&mut self, id: PaneId) {
        let Some(pane) = self.panes.all.remove(&id) else { return };
        pane.mailbox.send(Command::Close);
        if pane.owns_session() {
            self.panes.end_session(pane.info.pid);
        }
        self.panes.abandoned.extend((!pane.reaped).then_some(pane.info.pid));
        self.clients.pane_closed(id);
    }

    pub(super) fn reap_programs(&mut self) {
        self.panes.abandoned.retain(|pid| reap(*pid).is_none());
        for pane in self.panes.all.values_mut().filter(|pane| !pane.reaped) {
            if let Some(exit) = reap(pane.info.pid) {
                tracing::info!("the program in pane {} has ended: {exit:?}", pane.info.id);
                pane.reaped = true;
                pane.mailbox.send(Command::Ended(exit));
            }
        }
    }

    pub(super) fn take_report(&mut self, id: PaneId, report: Report) {
        match report {
            Report::Changed(changes) => {
                if let Some(text) = changes.clipboard {
                    for (window, _) in self.desks.focus().filter(|(_, focused)| *focused == id) {
                        self.clients.send(window, Event::Clipboard(text.clone()));
                    }
                }
                self.update_pane(id, |pane| {
                    changes.title.into_iter().for_each(|title| pane.info.title = title);
                    changes.status.into_iter().for_each(|status| pane.info.status = status);
                    if let Some(directory) = changes.directory {
                        let job = pane.program.pty.foreground().unwrap_or(pane.info.pid);
                        pane.reported_directory = directory.map(|directory| (directory, job));
                        pane.info.directory = as_text(pane.directory());
                    }
                });
            }
            Report::Notice { notice, skipped } => self.send_notice(id, notice, skipped),
            Report::Look => self.look_at_process(id),
            Report::Ended { exit, survivors } => self.pane_ended(id, exit, survivors),
            Report::Crashed => {
                self.update_pane(id, |pane| pane.info.exit = Some(Exit::Panic));
                self.send_notice(id, Notice::Crashed { log: self.paths.log().display().to_string() }, 0);
                if let Some(pane) = self.panes.all.get(&id).filter(|pane| pane.owns_session()) {
                    self.panes.end_session(pane.info.pid);
                }
            }
        }
    }

    fn send_notice(&mut self, pane: PaneId, notice: Notice, skipped: u64) {
        if self.panes.all.contains_key(&pane) {
            self.panes.last_notice += skipped + 1;
            self.clients.tell_observers(&Event::Notice { number: self.panes.last_notice, pane, notice });
        }
    }

    fn pane_ended(&mut self, id: PaneId, exit: Exit, survivors: Vec<Process>) {
        let Some(pane) = self.panes.all.get(&id) else { return };
        let closes = pane.closes_when_it_ends || self.desks.closes_ended(id);
        self.update_pane(id, |pane| {
            pane.info.exit = Some(exit);
            // What a shell leaves running when it exits, as with `nohup`, is meant to stay.
            pane.survivors = if closes { Vec::new() } else { survivors };
        });
        if closes && let Err(error) = self.close_panes(&[id], true) {
            tracing::error!("cannot close pane {id}: {error:#}");
        }
    }
}
