//! The panes as the daemon's loop knows them: making, describing and closing them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use super::pane::{self, Command, Mailbox, Origin, Program, Report};
use super::programs::Run;
use super::sizes::Pace;
use crate::agents::attention;
use crate::base::{DeskId, PaneId, Time};
use crate::host::process;
use crate::host::pty::PtySize;
use crate::model::input::{Input, KeyPhase};
use crate::model::layout::Desk;
use crate::model::pane::{Exit, Launch, PaneInfo, State};
use crate::protocol::{Event, Notice, Reply};

pub struct Pane {
    pub info: PaneInfo,
    /// The desk whose tile gives the size. `None` for a pane of fixed size.
    pub sized_by: Option<DeskId>,
    pub size: PtySize,
    pub mailbox: Arc<Mailbox>,
    /// Its latest program.
    pub run: Option<Run>,
    /// From OSC 7, with the job that had the terminal. A job's report ends with the job.
    pub reported_directory: Option<(PathBuf, u32)>,
}

#[derive(Default)]
pub struct Panes {
    all: BTreeMap<PaneId, Pane>,
    last_id: u32,
    last_state_order: u64,
    last_notice: u64,
}

impl Pane {
    /// Until it is reaped.
    pub fn program(&self) -> Option<&Arc<Program>> {
        self.run.as_ref().and_then(Run::unreaped)
    }

    pub fn directory(&self) -> PathBuf {
        let stands = |job: u32| self.info.pid.is_some_and(|pid| job == pid || !process::job_is_gone(job, pid));
        let reported = self.reported_directory.clone().filter(|(_, job)| stands(*job)).map(|(directory, _)| directory);
        reported.or_else(|| self.program()?.directory()).unwrap_or_else(|| self.info.directory.clone())
    }

    pub fn runs_agent(&self) -> bool {
        self.program().is_some_and(|program| self.info.agent.is_some() || program.runs_agent())
    }

    /// The names of what closing the pane would end, apart from a shell at its prompt.
    fn busy_with(&self) -> Vec<String> {
        self.program().filter(|_| self.info.exit.is_none()).map(|program| program.jobs()).unwrap_or_default()
    }
}

impl Panes {
    pub fn iter(&self) -> impl Iterator<Item = &Pane> {
        self.all.values()
    }

    pub fn get(&self, pane: PaneId) -> Result<&Pane> {
        self.all.get(&pane).with_context(|| format!("there is no pane {pane}"))
    }

    pub fn get_mut(&mut self, pane: PaneId) -> Result<&mut Pane> {
        self.all.get_mut(&pane).with_context(|| format!("there is no pane {pane}"))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Pane> {
        self.all.values_mut()
    }

    pub fn next_id(&self) -> PaneId {
        PaneId(self.last_id + 1)
    }

    /// No new pane gets this id or a lower one.
    pub fn reserve(&mut self, id: PaneId) {
        self.last_id = self.last_id.max(id.0);
    }

    pub fn with_session(&self, session: u32) -> Option<PaneId> {
        self.iter().find(|pane| pane.program().is_some_and(|program| program.pid == session)).map(|pane| pane.info.id)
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
}

/// The protocol carries paths as text, so a folder whose name is not UTF-8 would spoil every list of panes.
pub fn as_text(directory: PathBuf) -> PathBuf {
    directory.to_string_lossy().into_owned().into()
}

impl Daemon {
    /// The pane gets `Panes::next_id`. With no folder in the launch, it starts in that of `followed`.
    pub(super) fn start_pane(
        &mut self,
        launch: Launch,
        followed: Option<PaneId>,
        size: PtySize,
        desk: Option<&Desk>,
    ) -> Result<PaneId> {
        let (id, session) = (self.panes.next_id(), desk.and_then(|desk| desk.session));
        let followed = followed.and_then(|pane| self.panes.all.get(&pane)).map(Pane::directory);
        let plan = self.plan(launch, id, session, followed);
        let mut pane = self.make_pane(id, size, desk, String::new())?;
        if let Err(error) = pane.run(plan, None) {
            pane.mailbox.send(Command::Close);
            return Err(error);
        }
        self.add_pane(pane);
        Ok(id)
    }

    /// A pane with no program, which shows the text. With no desk its size is fixed.
    pub(super) fn make_pane(&self, id: PaneId, size: PtySize, desk: Option<&Desk>, text: String) -> Result<Pane> {
        let mailbox = pane::start(id, size, self.settings.current.clone(), self.inbox.clone())?;
        let session = desk.and_then(|desk| desk.session);
        if let Some(session) = session {
            mailbox.send(Command::Keep(text, self.keeper(session, id)));
        }
        let info = PaneInfo { session, ..PaneInfo::new(id, size.grid) };
        Ok(Pane { info, sized_by: desk.map(|desk| desk.id), size, mailbox, run: None, reported_directory: None })
    }

    pub(super) fn add_pane(&mut self, mut pane: Pane) {
        self.panes.reserve(pane.info.id);
        self.panes.last_state_order += 1;
        (pane.info.state_order, pane.info.since) = (self.panes.last_state_order, Time::now());
        self.clients.tell_observers(&Event::Pane(pane.info.clone()));
        self.panes.all.insert(pane.info.id, pane);
    }

    /// Tells observers if the change shows in the pane's info.
    pub(super) fn update_pane(&mut self, id: PaneId, change: impl FnOnce(&mut Pane)) {
        let Some(pane) = self.panes.all.get_mut(&id) else { return };
        let before = pane.info.clone();
        change(pane);
        if pane.info.state() != before.state() {
            self.panes.last_state_order += 1;
            (pane.info.state_order, pane.info.since) = (self.panes.last_state_order, Time::now());
        }
        if pane.info != before {
            self.clients.tell_observers(&Event::Pane(pane.info.clone()));
            self.pane_changed(&before);
        }
    }

    /// Lets each service follow a change. The pane has its new info.
    fn pane_changed(&mut self, before: &PaneInfo) {
        self.announce_change(before);
        self.follow_pane(before.id, Some(before));
        self.move_if_rested(before.id);
        self.bus_follows_pane(before.id, Some(before));
    }

    fn look_at_process(&mut self, id: PaneId) {
        self.update_pane(id, |pane| {
            pane.info.directory = as_text(pane.directory());
            if let Some(run) = &pane.run {
                pane.info.program = run.name();
            }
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

    pub(super) fn input(
        &mut self,
        client: ClientId,
        pane: Option<PaneId>,
        input: Input,
        is_broadcast: bool,
        responder: Responder,
    ) {
        let focused = || self.desks.of_client(client).and_then(|seat| seat.desk.focused());
        let target = pane.or_else(focused).context("no pane has the focus").and_then(|id| {
            let pane = self.panes.get(id);
            let may_sleep = pane.as_ref().map_or(true, |pane| pane.info.exit == Some(Exit::Asleep));
            // Finding a member goes through every stored session, which a key for a running program must not.
            match may_sleep.then(|| self.sessions.with_member(id)).flatten() {
                Some((session, _)) => {
                    let session = self.sessions.open(session.id)?.id;
                    Err(anyhow!("the agent in pane {id} is asleep; `muster session resume {session}` wakes it"))
                }
                None if pane.map(|pane| pane.program().is_some() && pane.info.exit.is_none())? => Ok(id),
                None => Err(anyhow!("the program in pane {id} has ended")),
            }
        });
        let id = match target {
            Ok(id) => id,
            Err(error) if responder.is_awaited() => return responder.send(Err(error)),
            // The release of the very key that ended a program is no failure to show.
            Err(_) => return responder.send(Ok(Reply::Done)),
        };

        // A hook may know of a dialog that the pane's thread does not see.
        if is_broadcast && self.panes.get(id).is_ok_and(|pane| pane.info.state() == State::Blocked) {
            return responder.send(Ok(Reply::Skipped));
        }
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
            && self.desks.cover_of(seat).is_none()
        {
            *sized_by = seat.desk.id;
            self.apply_sizes();
        }
        self.note_input(id, &input);
        let origin = match (is_broadcast, typed) {
            (true, _) => Origin::Broadcast { typed },
            (false, true) => Origin::Typed(client),
            (false, false) => Origin::Other,
        };
        self.pass_input(id, Command::Input { input, origin, responder });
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
        if let Some(run) = pane.run {
            run.abandon(&mut self.endings);
        }
        self.forget_agent(id);
        self.sessions.forget_pane(id);
        self.notifications.forget(id);
        self.mail_pane_closed(id);
        self.bus_follows_pane(id, None);
        self.clients.pane_closed(id);
    }

    pub(super) fn take_report(&mut self, id: PaneId, report: Report) {
        match report {
            Report::Changed(changes) => {
                let changes = *changes;
                if let Some(text) = changes.clipboard {
                    for (window, _) in self.desks.focus().filter(|(_, focused)| *focused == id) {
                        self.clients.send(window, Event::Clipboard(text.clone()));
                    }
                }
                let (has_agent, has_news) =
                    (self.agents.runs_in(id), changes.status.is_some() || changes.sight.is_some());
                self.update_pane(id, |pane| {
                    changes.title.into_iter().for_each(|title| pane.info.title = title);
                    match changes.status {
                        Some(status) if has_agent => pane.info.status.children = status.children,
                        Some(status) => pane.info.status = status,
                        None => {}
                    }
                    if let Some(directory) = changes.directory {
                        let job = pane.program().and_then(|program| program.pty.foreground());
                        pane.reported_directory = directory.zip(job.or(pane.info.pid));
                        pane.info.directory = as_text(pane.directory());
                    }
                });
                let events = changes.sight.map(attention::Event::Saw).into_iter();
                events
                    .chain(changes.progress.then_some(attention::Event::Progress))
                    .for_each(|event| self.tell_attention(id, event));
                if has_news {
                    self.look_for_agent(id);
                }
            }
            Report::Notice { notice, skipped } => self.send_notice(id, notice, skipped),
            Report::Look => {
                self.look_at_process(id);
                self.look_for_agent(id);
                self.screen_rested(id);
            }
            Report::Ended { exit, survivors } => self.pane_ended(id, exit, survivors),
            Report::Crashed => {
                self.forget_agent(id);
                self.update_pane(id, |pane| pane.info.exit = Some(Exit::Panic));
                self.send_notice(id, Notice::Crashed { log: self.paths.log().display().to_string() }, 0);
                if let Some(run) = self.panes.all.get_mut(&id).and_then(|pane| pane.run.take()) {
                    run.abandon(&mut self.endings);
                }
            }
        }
    }

    pub(super) fn send_notice(&mut self, pane: PaneId, notice: Notice, skipped: u64) {
        if self.panes.all.contains_key(&pane) {
            self.announce_notice(pane, &notice);
            self.panes.last_notice += skipped + 1;
            self.clients.tell_observers(&Event::Notice { number: self.panes.last_notice, pane, notice });
        }
    }
}
