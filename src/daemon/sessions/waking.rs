//! When a session's programs start again, and when idle agents sleep.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::{loading, records, setup, take_turn, waves};
use crate::base::{PaneId, SessionId, Time};
use crate::daemon::Daemon;
use crate::daemon::agents::{self, AgentStart};
use crate::daemon::clients::ClientId;
use crate::daemon::panes::Pane;
use crate::daemon::tasks::Link;
use crate::model::pane::{Environment, Exit, Launch, State};
use crate::model::session::Phase;

/// An agent takes a core for about this long as it starts.
pub const STAGGER: Duration = Duration::from_millis(750);
/// Someone who steps through the sessions does not want each one's agents.
const DWELL: Duration = Duration::from_millis(600);

#[derive(Default)]
pub struct Schedule {
    queue: VecDeque<(PaneId, Environment)>,
    next_start: Option<Instant>,
    /// Sessions that a window has just turned to.
    glances: Vec<(Instant, SessionId, ClientId)>,
    resumed_all: bool,
}

impl Schedule {
    pub fn forget(&mut self, pane: PaneId) {
        self.queue.retain(|(queued, _)| *queued != pane);
    }

    pub fn add(&mut self, pane: PaneId, environment: &Environment) {
        if self.queue.iter().all(|(queued, _)| *queued != pane) {
            self.queue.push_back((pane, environment.clone()));
        }
    }
}

/// As `wake_now`, but a team's member takes its turn among the others that start.
pub async fn wake(link: &Link, pane: PaneId, environment: Environment) -> Result<()> {
    let own = environment.clone();
    let asked = link.with(move |daemon| {
        let waits = daemon.is_in_team(pane) && !daemon.panes.get(pane).is_ok_and(Pane::is_running);
        Ok(waits.then(|| daemon.sessions.waves.ask(pane, &own)))
    });
    let Some(failure) = asked.await? else { return wake_now(link, pane, environment).await };
    if let Ok(error) = failure.await {
        return Err(error);
    }
    // Another task may have taken the start over, and has the session's turn until that is done.
    let unfinished = link.with(move |daemon| {
        let session = daemon.sessions.with_member(pane).map(|(session, _)| session.id);
        Ok(session.filter(|_| !daemon.panes.get(pane).is_ok_and(Pane::is_running)))
    });
    match unfinished.await? {
        Some(id) => take_turn(link, id).await.map(drop),
        None => Ok(()),
    }
}

/// Starts a member's agent or a stored shell, unless it runs. The environment serves where the pane has had none.
pub async fn wake_now(link: &Link, pane: PaneId, environment: Environment) -> Result<()> {
    let session = link.with(move |daemon| {
        let of_member = daemon.sessions.with_member(pane).map(|(session, _)| session.id);
        of_member
            .or_else(|| daemon.panes.get(pane).ok()?.info.session)
            .with_context(|| format!("pane {pane} is in no session"))
    });
    let id = session.await?;
    let _turn = take_turn(link, id).await?;
    wake_in_turn(link, id, pane, environment).await
}

/// Fails where a folder that the pane works in is gone.
pub async fn check_folders(link: &Link, id: SessionId, pane: PaneId) -> Result<()> {
    loading::look_at_checkouts(link, Some(id), Some(pane)).await?;
    link.with(move |daemon| {
        let checkouts = daemon.sessions.open(id)?.checkouts_at(pane);
        let Some(gone) = checkouts.iter().find(|checkout| checkout.missing) else { return Ok(()) };
        let remedy = if gone.worktree.is_some() { "; restoring the session makes it again" } else { "" };
        bail!("{:?} is gone{remedy}", gone.path)
    })
    .await
}

pub async fn wake_in_turn(link: &Link, id: SessionId, pane: PaneId, environment: Environment) -> Result<()> {
    loading::load(link, id).await?;
    check_folders(link, id, pane).await?;
    let found = link.with(move |daemon| {
        Ok((daemon.panes.get(pane).is_ok(), daemon.sessions.with_member(pane).is_some(), daemon.store.clone()))
    });
    match found.await? {
        (true, ..) => {}
        // It was removed or closed while it waited.
        (false, false, _) => return Ok(()),
        (false, true, store) => {
            let scrollback = store.call(move |database| records::scrollback(database, id)).await?.remove(&pane);
            link.with(move |daemon| daemon.seat_member(id, pane, scrollback)).await?;
        }
    }
    start_member(link, pane, environment).await
}

/// Returns once the first wave has started; the others follow. One that fails holds up no other. The caller has the
/// session's turn.
pub async fn start_together(link: &Link, mut panes: Vec<PaneId>, environment: Environment) -> Result<()> {
    let (later, mut result) = (panes.split_off(panes.len().min(*waves::WIDTH)), Ok(()));
    for pane in panes {
        result = result.and(start_member(link, pane, environment.clone()).await);
    }
    link.with(move |daemon| {
        later.into_iter().for_each(|pane| daemon.sessions.waves.add(pane, &environment));
        result
    })
    .await
}

/// Members and extra panes wait for the set-up commands. In any other pane, it starts a shell.
pub async fn start_member(link: &Link, pane: PaneId, environment: Environment) -> Result<()> {
    let start = link.with(move |daemon| {
        daemon.sessions.cancel_start(pane);
        let found = daemon.panes.get(pane)?;
        if found.is_running() {
            return Ok(None);
        }
        let session = found.info.session.and_then(|id| daemon.sessions.get(id).ok());
        let Some(id) = session.filter(|session| session.own_panes().any(|own| own == pane)).map(|own| own.id) else {
            return daemon.run_in_pane(pane, Launch { environment, ..Launch::default() }, None).map(|()| None);
        };
        let environment = daemon.sessions.environments.get(&pane).cloned().unwrap_or(environment);
        if daemon.sessions.with_member(pane).is_some_and(|(_, member)| member.seat.lazy) {
            daemon.note_in_session(id, |session| {
                session.member_mut(pane).into_iter().for_each(|own| own.seat.lazy = false)
            });
        }
        if !daemon.set_up(id, pane, &environment)? {
            return Ok(None);
        }
        let session = daemon.sessions.get(id)?;
        let Some(member) = session.member(pane) else {
            let launch = match session.extra(pane).filter(|extra| !extra.command.is_empty()) {
                Some(extra) => setup::shell_line(&extra.command, session.path(), environment),
                None => Launch { environment, ..Launch::default() },
            };
            return daemon.run_in_pane(pane, launch, None).map(|()| None);
        };
        let checkouts = session.checkouts_of(member);
        let start = AgentStart {
            pane,
            choice: member.choice.clone(),
            conversation: member.conversation.clone(),
            folders: checkouts.iter().map(|checkout| checkout.path.clone()).collect(),
            repository: checkouts.first().and_then(|first| Some(first.worktree.as_ref()?.repository.clone())),
            environment,
        };
        daemon.sessions.moving.remove(&pane);
        // As soon as it runs, the bus may start others with this.
        let is_first = daemon.sessions.environments.insert(pane, start.environment.clone()).is_none();
        Ok(Some((start, is_first)))
    });
    let Some((start, is_first)) = start.await? else { return Ok(()) };
    let started = agents::start(link, start).await;
    link.with(move |daemon| {
        if started.is_ok() {
            daemon.sessions.waking.next_start = Some(Instant::now() + STAGGER);
            daemon.sessions.waves.started(pane, Instant::now());
        } else {
            // The next client's may do better.
            if is_first {
                daemon.sessions.environments.remove(&pane);
            }
            daemon.show_as_asleep(pane);
        }
        started
    })
    .await
}

impl Daemon {
    /// For a pane whose next program has not started.
    pub(super) fn show_as_asleep(&mut self, pane: PaneId) {
        if self.panes.get(pane).is_ok_and(|pane| !pane.is_running() && pane.info.exit.is_none()) {
            self.set_exit(pane, Exit::Asleep);
        }
    }

    fn is_in_team(&self, pane: PaneId) -> bool {
        self.sessions.with_member(pane).is_some_and(|(session, _)| session.team.is_some())
    }

    /// A team comes back in waves, and other agents one at a time.
    pub(super) fn wake_soon(&mut self, pane: PaneId, environment: &Environment) {
        if self.sessions.with_member(pane).is_none() || self.is_in_team(pane) {
            self.sessions.waves.add(pane, environment);
        } else {
            self.sessions.waking.add(pane, environment);
        }
    }

    /// Shells start at once, and agents and extra panes if the window stays.
    pub(super) fn wake_for_window(&mut self, id: SessionId, window: ClientId) {
        let Ok(session) = self.sessions.get(id) else { return };
        let is_own = |pane: &PaneId| self.sessions.with_member(*pane).is_some() || session.extra(*pane).is_some();
        let (agents, shells): (Vec<_>, Vec<_>) = self.sleepers(id).into_iter().partition(is_own);
        if !agents.is_empty() {
            self.sessions.waking.glances.push((Instant::now() + DWELL, id, window));
        }
        for shell in shells {
            let (link, environment) = (self.link(), self.clients.environment(window));
            self.in_background(async move { start_member(&link, shell, environment).await });
        }
    }

    /// Not the lazy ones.
    fn sleepers(&self, id: SessionId) -> Vec<PaneId> {
        let asleep =
            self.panes.iter().filter(|pane| pane.info.session == Some(id) && pane.info.exit == Some(Exit::Asleep));
        let is_lazy = |pane: &PaneId| self.sessions.with_member(*pane).is_some_and(|(_, member)| member.seat.lazy);
        asleep.map(|pane| pane.info.id).filter(|pane| !is_lazy(pane)).collect()
    }

    pub(super) fn resume_all_once(&mut self, window: ClientId) {
        if !std::mem::replace(&mut self.sessions.waking.resumed_all, true) && self.settings.current.sessions.resume_all
        {
            let mut open: Vec<_> = self.sessions.iter().filter(|session| session.phase == Phase::Open).collect();
            open.sort_by_key(|session| std::cmp::Reverse((session.pinned, session.shown)));
            let members = open.iter().flat_map(|session| &session.members);
            let panes = members.filter(|member| !member.seat.lazy).map(|member| member.pane).collect();
            self.wake_in_order(panes, window);
        }
    }

    fn wake_in_order(&mut self, panes: Vec<PaneId>, window: ClientId) {
        let (link, environment) = (self.link(), self.environment_of(window));
        self.in_background(async move {
            let environment = environment.await;
            link.with(move |daemon| {
                panes.into_iter().for_each(|pane| daemon.wake_soon(pane, &environment));
                Ok(())
            })
            .await
        });
    }

    /// Whether ending the agent now would lose nothing.
    pub(super) fn rests(&self, pane: &Pane) -> bool {
        let is_calm = matches!(pane.info.state(), State::Idle | State::Done | State::Error);
        is_calm && pane.is_running() && !self.has_unsent_text(pane.info.id)
    }

    /// The members that will sleep if nothing changes, each with the time left. One with no conversation to resume, or
    /// with a result or an error that nobody has seen, stays awake.
    fn drowsy(&self) -> impl Iterator<Item = (PaneId, Duration)> {
        let patience = Duration::from_mins(self.settings.current.sessions.sleep_after as u64);
        let hidden = self.desks.iter().filter(move |seat| !patience.is_zero() && seat.window.is_none());
        let sessions = hidden.filter_map(|seat| self.sessions.all.get(&seat.desk.session?));
        // Nothing would wake a member of a native team for its mail.
        let sessions = sessions.filter(|session| session.team.as_ref().is_none_or(|team| !team.rules.native));
        sessions.flat_map(move |session| {
            let resumable = session.members.iter().filter(|member| member.conversation.is_some());
            resumable.filter_map(move |member| {
                let seen = session.shown.unwrap_or_default();
                let is_seen = |pane: &Pane| pane.info.state() == State::Idle || pane.info.since <= seen;
                let pane = self.panes.get(member.pane).ok().filter(|pane| self.rests(pane) && is_seen(pane))?;
                let rested = Time::now().since(pane.info.since.max(seen));
                let is_attended = self.desks.focus().any(|(_, focused)| focused == member.pane);
                (!pane.is_stopping() && !is_attended).then(|| (member.pane, patience.saturating_sub(rested)))
            })
        })
    }

    pub(super) fn waking_deadline(&self) -> Option<Instant> {
        let schedule = &self.sessions.waking;
        let start = (!schedule.queue.is_empty()).then(|| schedule.next_start.unwrap_or_else(Instant::now));
        let sleeps = self.drowsy().map(|(_, left)| Instant::now() + left);
        schedule.glances.iter().map(|(due, ..)| *due).chain(start).chain(sleeps).min()
    }

    pub(super) fn meet_waking_deadlines(&mut self, now: Instant) {
        let glances: Vec<_> = self.sessions.waking.glances.extract_if(.., |(due, ..)| *due <= now).collect();
        for (_, id, window) in glances {
            let Ok(session) = self.sessions.open(id) else { continue };
            if self.desks.of_session(id).is_some_and(|seat| seat.window == Some(window)) {
                let mut panes = self.sleepers(id);
                panes.retain(|pane| session.checkouts_at(*pane).iter().all(|checkout| !checkout.missing));
                self.wake_in_order(panes, window);
            }
        }
        let shown = |pane: PaneId| self.desks.iter().any(|seat| seat.window.is_some() && seat.desk.contains(pane));
        let next = self.sessions.waking.queue.iter().position(|(pane, _)| shown(*pane)).unwrap_or(0);
        if self.sessions.waking.next_start.is_none_or(|start| start <= now)
            && let Some((pane, environment)) = self.sessions.waking.queue.remove(next)
        {
            self.sessions.waking.next_start = Some(now + STAGGER);
            let link = self.link();
            self.in_background(async move { wake(&link, pane, environment).await.context("an agent did not resume") });
        }
        let sleepers: Vec<_> = self.drowsy().filter(|(_, left)| left.is_zero()).map(|(pane, _)| pane).collect();
        if !sleepers.is_empty() {
            let stopped = self.stop_programs(&sleepers);
            self.in_background(stopped);
        }
    }

    /// Starts an agent again that is due to move, once that loses nothing.
    pub(in crate::daemon) fn move_if_rested(&mut self, pane: PaneId) {
        if self.sessions.moving.contains(&pane) && self.panes.get(pane).is_ok_and(|pane| self.rests(pane)) {
            self.sessions.moving.remove(&pane);
            let (link, stopped) = (self.link(), self.stop_programs(&[pane]));
            self.in_background(async move {
                stopped.await?;
                wake(&link, pane, Environment::default()).await.context("an agent did not start again")
            });
        }
    }
}
