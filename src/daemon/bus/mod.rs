//! Runs each team's bus: feeds it what happens, stores what it decides, and then does it.
//!
//! A bus is read from the store when it is first wanted, and stays until its session goes.

mod bells;
mod calls;
mod ledger;
mod views;

use std::collections::BTreeMap;
use std::future::Future;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

pub use self::calls::{Answered, Handover, call};
use self::ledger::Ledger;
pub use self::views::mail_of;
use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use super::panes::Pane;
use super::tasks::Link;
use crate::base::{PaneId, SessionId, Time};
use crate::model::pane::{Environment, Exit, PaneInfo, State};
use crate::model::session::{Member, Session};
use crate::model::team::{Activity, Presence};
use crate::protocol::{BusReply, BusRequest, Notice, Reply};
use crate::store::Durability;
use crate::team::{Bus, Clock, Identity, Roster, Sight, records};

/// How long after the store has failed the teams that run are read again.
const RETRY: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Buses {
    teams: BTreeMap<SessionId, Team>,
    ledger: Ledger,
    callers: calls::Callers,
    bells: bells::Bells,
    views: views::Views,
    /// Counts the times that the store has failed, since what was read before one may be out of date.
    failures: u64,
    retry: Option<Instant>,
}

struct Team {
    bus: Bus,
    roster: Roster,
    /// Of the last client that has changed the team, for members that start while no other runs.
    environment: Option<Environment>,
}

fn clock() -> Clock {
    Clock { now: Instant::now(), time: Time::now() }
}

fn roster(session: &Session) -> Result<Roster> {
    let team = match &session.team {
        Some(team) if team.rules.native => bail!("session {} is a native team, whose CLI keeps its tasks", session.id),
        Some(team) => team,
        None => bail!("session {} is no team; a team is started from a profile", session.id),
    };
    let identity = |member: &Member| {
        let checkout = session.checkouts_of(member).first();
        Identity {
            pane: member.pane,
            name: member.name.as_str().into(),
            role: member.seat.role.clone(),
            cli: member.choice.agent.clone(),
            model: member.choice.model.clone(),
            capabilities: member.seat.capabilities.clone(),
            folder: checkout.map(|checkout| checkout.path.clone()).unwrap_or_default(),
            branch: checkout.and_then(|checkout| checkout.branch.clone()),
        }
    };
    Ok(Roster { lead: team.lead, rules: team.rules, members: session.members.iter().map(identity).collect() })
}

fn sight(pane: &Pane) -> Sight {
    let (activity, mishap) = match pane.info.state() {
        _ if pane.is_stopping() => (Activity::Stopped, false),
        State::Exited => (Activity::Stopped, pane.info.exit != Some(Exit::Asleep)),
        _ if !pane.is_running() => (Activity::Stopped, false),
        // A set-up command has the pane.
        _ if !pane.runs_agent() => (Activity::Unknown, false),
        State::Unknown => (Activity::Unknown, false),
        State::Working => (Activity::Working, false),
        State::Blocked => (Activity::Blocked, false),
        State::Idle | State::Done => (Activity::Idle, false),
        State::Error => (Activity::Idle, true),
    };
    Sight { activity, mishap, order: pane.info.state_order }
}

/// Does the work on the loop, once the session's bus is in memory.
async fn with_bus<T: Send + 'static>(
    link: &Link,
    session: impl Fn(&Daemon) -> Result<SessionId> + Send + 'static,
    work: impl FnOnce(&mut Daemon, SessionId) -> Result<T> + Send + 'static,
) -> Result<T> {
    let attempt = link.with(move |daemon| {
        let id = session(daemon)?;
        Ok(match daemon.buses.teams.contains_key(&id) {
            true => Ok(work(daemon, id)?),
            false => Err((daemon.load_bus(id)?, id, work)),
        })
    });
    match attempt.await? {
        Ok(result) => Ok(result),
        Err((loaded, id, work)) => {
            loaded.await?;
            link.with(move |daemon| work(daemon, id)).await
        }
    }
}

impl Daemon {
    fn load_bus(&mut self, id: SessionId) -> Result<impl Future<Output = Result<()>> + Send + use<>> {
        roster(self.sessions.get(id)?)?;
        let (link, failures) = (self.link(), self.buses.failures);
        let stored = self.store.call(move |database| records::load(database, id));
        Ok(async move {
            let stored = stored.await.context("cannot read the team's mail and board")?;
            link.with(move |daemon| {
                ensure!(daemon.buses.failures == failures, "the team's mail cannot be stored just now");
                if !daemon.buses.teams.contains_key(&id) {
                    let roster = roster(daemon.sessions.get(id)?)?;
                    let (bus, output) = Bus::restore(roster.clone(), stored, daemon.mail.ids.clone(), clock());
                    daemon.buses.teams.insert(id, Team { bus, roster, environment: None });
                    daemon.enter(id, output);
                    daemon.see_team(id);
                    daemon.remind_of_pause(id);
                }
                Ok(())
            })
            .await
        })
    }

    fn step_bus<T>(&mut self, id: SessionId, change: impl FnOnce(&mut Bus) -> T) -> Result<T> {
        let team = self.buses.teams.get_mut(&id).context("the team's mail cannot be stored just now")?;
        let (result, output) = team.bus.step(clock(), change);
        self.enter(id, output);
        Ok(result)
    }

    /// For news that a bus which is not in memory has no need of.
    fn tell_bus(&mut self, id: SessionId, news: impl FnOnce(&mut Bus)) {
        if let Some(team) = self.buses.teams.get_mut(&id) {
            let ((), output) = team.bus.step(clock(), news);
            self.enter(id, output);
        }
    }

    pub(super) fn team_of(&self, pane: PaneId) -> Option<SessionId> {
        let (session, _) = self.sessions.with_member(pane)?;
        session.bus_team().map(|_| session.id)
    }

    /// All at once, so that a team which is put to sleep does not start the members that have stopped first.
    fn see_team(&mut self, id: SessionId) {
        let Ok(session) = self.sessions.get(id) else { return };
        let seen = |member: &Member| match self.waits_for_setup(member.pane) {
            // As the member that runs the set-up. If that fails or its start is called off, it is seen to stop.
            true => (member.pane, Sight { activity: Activity::Unknown, ..Sight::default() }),
            false => (member.pane, self.panes.get(member.pane).map(sight).unwrap_or_default()),
        };
        let sights: Vec<_> = session.members.iter().map(seen).collect();
        if self.buses.teams.contains_key(&id) {
            self.tell_bus(id, |bus| sights.into_iter().for_each(|(pane, sight)| bus.see(pane, sight)));
        } else if session.bus_team().is_some() && sights.iter().any(|(_, sight)| sight.activity != Activity::Stopped) {
            let loaded = self.load_bus(id);
            self.in_background(async { loaded?.await });
        }
    }

    /// With what was known of the pane before its change, or `None` once it has closed.
    pub(super) fn bus_follows_pane(&mut self, id: PaneId, before: Option<&PaneInfo>) {
        let gist = |pane: &PaneInfo| (pane.state_order, pane.pid, pane.agent.as_ref().map(|agent| agent.hold));
        let now = self.panes.get(id).ok().map(|pane| gist(&pane.info));
        if let Some(session) = self.team_of(id).filter(|_| before.is_none() || before.map(gist) != now) {
            self.see_team(session);
        }
    }

    /// For a session whose record has changed or gone.
    pub(super) fn bus_follows_session(&mut self, id: SessionId) {
        let Some(team) = self.buses.teams.get_mut(&id) else { return };
        match self.sessions.get(id).and_then(roster) {
            Ok(roster) if roster == team.roster => {}
            Ok(roster) => {
                team.roster = roster.clone();
                self.tell_bus(id, |bus| bus.set_roster(roster));
                self.see_team(id);
            }
            Err(_) => {
                self.buses.teams.remove(&id);
                self.buses.views.forget_team(id);
            }
        }
    }

    /// The user has written to this agent.
    pub(super) fn user_has_spoken(&mut self, pane: PaneId) {
        let Some(session) = self.team_of(pane) else { return };
        let resume = move |daemon: &mut Self, id| daemon.step_bus(id, |bus| bus.resume(Some(pane)));
        // A pause outlives the daemon, so the bus may have to be read first.
        let link = self.link();
        self.in_background(async move { with_bus(&link, move |_| Ok(session), resume).await });
    }

    /// Whether a member that is about to end its turn should be told to wait instead. Never many times in a row.
    pub(super) fn holds_back_stop(&mut self, pane: PaneId) -> bool {
        self.team_of(pane).is_some_and(|id| self.step_bus(id, |bus| bus.holds_back_stop(pane)).is_ok_and(|holds| holds))
    }

    /// A pause that began while no window was open must not go unseen.
    pub(super) fn remind_of_pauses(&mut self) {
        self.buses.teams.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.remind_of_pause(id));
    }

    fn remind_of_pause(&mut self, id: SessionId) {
        if let Some(Presence { pane, .. }) = self.presences(id).into_iter().find(|presence| presence.paused) {
            self.send_notice(pane, Notice::Team("Members of its team are paused until you resume them.".into()), 0);
        }
    }

    pub(super) fn serve_bus(&mut self, client: ClientId, id: SessionId, request: BusRequest, responder: Responder) {
        let link = self.link();
        if let BusRequest::Look { since } = request {
            return self.look_at_team(client, id, since, responder);
        }
        let environment = self.environment_of(client);
        self.answer_later(responder, async move {
            let environment = environment.await;
            let changed = with_bus(
                &link,
                move |daemon| Ok(daemon.sessions.open(id)?.id),
                move |daemon, id| {
                    daemon.buses.teams.entry(id).and_modify(|team| team.environment = Some(environment));
                    let reply = daemon.step_bus(id, |bus| change_for_user(bus, request))??;
                    Ok((reply, daemon.once_stored(Durability::Machine)))
                },
            );
            let (reply, stored) = changed.await?;
            stored.await.map(|()| reply)
        });
    }

    /// What the store has not taken is void, and so is all that the buses have made of it.
    fn drop_buses(&mut self) {
        self.buses.failures += 1;
        self.buses.retry = Some(Instant::now() + RETRY);
        self.hush_all();
        for (id, team) in std::mem::take(&mut self.buses.teams) {
            for ticket in team.bus.open_calls() {
                self.answer_caller(ticket, Err(anyhow!("the team's mail cannot be stored just now")), 0);
            }
            self.buses.views.forget_team(id);
        }
    }

    pub(super) fn bus_deadline(&self) -> Option<Instant> {
        self.buses.teams.values().filter_map(|team| team.bus.deadline()).chain(self.buses.retry).min()
    }

    pub(super) fn meet_bus_deadlines(&mut self, now: Instant) {
        if self.buses.retry.take_if(|due| *due <= now).is_some() {
            let teams = self.sessions.iter().filter(|session| session.bus_team().is_some());
            teams.map(|session| session.id).collect::<Vec<_>>().into_iter().for_each(|id| self.see_team(id));
        }
        let due = self.buses.teams.iter().filter(|(_, team)| team.bus.deadline().is_some_and(|due| due <= now));
        due.map(|(id, _)| *id).collect::<Vec<_>>().into_iter().for_each(|id| self.tell_bus(id, |_| {}));
    }
}

fn change_for_user(bus: &mut Bus, request: BusRequest) -> Result<Reply> {
    match request {
        BusRequest::AddTask(plan) => return Ok(Reply::Bus(BusReply::Added(bus.add_for_user(plan)?))),
        BusRequest::EditTask(id, plan) => bus.edit_for_user(id, plan)?,
        BusRequest::SetStatus(id, status, result) => bus.change_status(None, id, status, result)?,
        BusRequest::Resume => bus.resume(None),
        BusRequest::Look { .. } => bail!("a look changes nothing"),
    }
    Ok(Reply::Done)
}
