//! Workspaces and sessions.
//!
//! Every session's record is in memory. Its desk and panes are only once it is *loaded*, which it is when it is made,
//! shown, read or woken. Each change that takes several steps holds the session's turn, so two never mingle.

mod changes;
mod create;
mod loading;
mod members;
mod naming;
mod noting;
mod preparing;
mod records;
mod removal;
mod roster;
mod setup;
mod sites;
mod waking;
mod waves;
pub(super) mod workspaces;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use tokio::sync::{Mutex, OwnedMutexGuard};

pub use self::create::create;
pub use self::members::change_members;
pub use self::waking::wake;
use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use super::tasks::Link;
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::model::agent::Conversation;
use crate::model::approval::Level;
use crate::model::layout::Desk;
use crate::model::pane::{Environment, Launch};
use crate::model::session::{Member, PORTS, Session, Workspace};
use crate::protocol::{Event, Reply, SessionReply, SessionRequest};

const SESSION_VARIABLE: &str = "MUSTER_SESSION";
const PORT_VARIABLES: [&str; 2] = ["MUSTER_PORT", "MUSTER_LAST_PORT"];

#[derive(Default)]
pub struct Sessions {
    workspaces: BTreeMap<WorkspaceId, Workspace>,
    /// Only `put` and `take` change who is in one.
    all: BTreeMap<SessionId, Session>,
    /// Each member's session, and its place among that session's members.
    places: foldhash::HashMap<PaneId, (SessionId, usize)>,
    /// Why the stored ones could not be read. No change is made then, since it could reuse their ids or worktrees.
    unreadable: Option<String>,
    turns: BTreeMap<SessionId, Arc<Mutex<()>>>,
    /// Held while worktrees are made, taken or put away, so that none is taken and put away at once.
    worktrees: Arc<Mutex<()>>,
    /// What each member and extra pane was launched or started with, so that it wakes with the same.
    environments: BTreeMap<PaneId, Environment>,
    /// Members that start again once they rest: in a new worktree, or in a new place in their team.
    moving: BTreeSet<PaneId>,
    waking: waking::Schedule,
    waves: waves::Waves,
    setups: BTreeMap<SessionId, setup::SharedSetup>,
    saved_layouts: BTreeMap<SessionId, Desk>,
    layouts_due: Option<Instant>,
    unpublished: noting::Unpublished,
}

/// What an agent may work on, and how much is approved for it.
pub struct Scope {
    pub session: Option<SessionId>,
    pub roots: Vec<PathBuf>,
    pub level: Level,
}

impl Sessions {
    pub fn iter(&self) -> impl Iterator<Item = &Session> {
        self.all.values()
    }

    pub fn workspaces(&self) -> impl Iterator<Item = &Workspace> {
        self.workspaces.values()
    }

    pub fn get(&self, id: SessionId) -> Result<&Session> {
        self.all.get(&id).with_context(|| format!("there is no session {id}"))
    }

    /// With no name, the first.
    pub fn member(&self, id: SessionId, name: Option<&str>) -> Result<&Member> {
        self.get(id)?.member_named(name).map_err(anyhow::Error::msg)
    }

    /// Also while the session is not loaded.
    pub fn with_member(&self, pane: PaneId) -> Option<(&Session, &Member)> {
        let (id, index) = self.places.get(&pane)?;
        let session = self.all.get(id)?;
        Some((session, session.members.get(*index)?))
    }

    /// What a stopped member can start with where no client asks for it: that of the lead, or else of another member.
    /// There is none after the daemon's start, until a client has woken one.
    pub fn environment_of_team(&self, id: SessionId) -> Option<Environment> {
        self.all.get(&id)?.own_panes().find_map(|pane| self.environments.get(&pane)).cloned()
    }

    fn put(&mut self, session: Session) {
        self.take(session.id);
        self.places
            .extend(session.members.iter().enumerate().map(|(index, member)| (member.pane, (session.id, index))));
        self.all.insert(session.id, session);
    }

    fn take(&mut self, id: SessionId) {
        for member in self.all.remove(&id).into_iter().flat_map(|session| session.members) {
            self.places.remove(&member.pane);
        }
    }

    pub fn as_events(&self) -> impl Iterator<Item = Event> + use<> {
        let workspaces = (!self.workspaces.is_empty()).then(|| self.workspaces_event());
        let sessions = (!self.all.is_empty()).then(|| Event::Sessions(self.iter().cloned().collect()));
        workspaces.into_iter().chain(sessions).chain(self.unreadable.clone().map(Event::Failed))
    }

    fn workspaces_event(&self) -> Event {
        Event::Workspaces(self.workspaces.values().cloned().collect())
    }

    /// Gives a program its session's variables and no other's, and a folder in the session's worktree.
    pub fn adapt_launch(&self, session: Option<SessionId>, launch: &mut Launch, followed: &mut Option<PathBuf>) {
        launch
            .environment
            .0
            .retain(|(name, _)| name != SESSION_VARIABLE && !PORT_VARIABLES.iter().any(|port| name == port));
        let Some(session) = session.and_then(|session| self.all.get(&session)) else { return };
        launch.environment.set(SESSION_VARIABLE, session.id.to_string());
        if let Some(first) = session.first_port {
            launch.environment.set(PORT_VARIABLES[0], first.to_string());
            launch.environment.set(PORT_VARIABLES[1], (first + PORTS - 1).to_string());
        }
        let is_inside = |folder: &PathBuf| session.all_checkouts().any(|checkout| folder.starts_with(checkout.root()));
        *followed =
            followed.take().filter(|folder| is_inside(folder) && folder.is_dir()).or(Some(session.path().into()));
    }

    pub fn forget_pane(&mut self, pane: PaneId) {
        self.environments.remove(&pane);
        self.hand_setup_over(pane);
        self.moving.remove(&pane);
        self.cancel_start(pane);
    }

    fn cancel_start(&mut self, pane: PaneId) {
        self.waking.forget(pane);
        self.waves.forget(pane);
        self.setups.values_mut().for_each(|setup| setup.forget(pane));
    }
}

async fn take_turn(link: &Link, id: SessionId) -> Result<OwnedMutexGuard<()>> {
    let turn = link.with(move |daemon| {
        daemon.sessions.get(id)?;
        Ok(daemon.sessions.turns.entry(id).or_default().clone())
    });
    Ok(turn.await?.lock_owned().await)
}

/// Taken after a session's turn, never before it.
async fn hold_worktrees(link: &Link) -> Result<OwnedMutexGuard<()>> {
    Ok(link.with(|daemon| Ok(daemon.sessions.worktrees.clone())).await?.lock_owned().await)
}

async fn session(link: &Link, id: SessionId) -> Result<Session> {
    link.with(move |daemon| daemon.sessions.get(id).cloned()).await
}

/// Returns once the change is on disk.
async fn change(link: &Link, id: SessionId, change: impl FnOnce(&mut Session) + Send + 'static) -> Result<()> {
    link.with(move |daemon| daemon.update_session(id, change)).await?.await
}

impl Daemon {
    pub(super) fn serve_sessions(&mut self, client: ClientId, request: SessionRequest, responder: Responder) {
        if let Some(cause) = &self.sessions.unreadable {
            return responder.send(Err(anyhow::anyhow!("{cause}")));
        }
        let (link, own_environment) = (self.link(), self.clients.environment(client));
        // Only what starts a program waits for the login shell.
        let starts = match &request {
            SessionRequest::Change(_, change) => change.runs_programs(),
            request => matches!(request, SessionRequest::New(_) | SessionRequest::Wake(_)),
        };
        let environment = starts.then(|| self.environment_of(client));
        self.answer_later(responder, async move {
            let environment = match environment {
                Some(environment) => environment.await,
                None => own_environment,
            };
            Ok(serve(&link, client, request, environment).await?.map_or(Reply::Done, Reply::Session))
        });
    }

    /// Tells observers at once. The result says whether it is on disk.
    fn update_session<Change: FnOnce(&mut Session)>(
        &mut self,
        id: SessionId,
        change: Change,
    ) -> Result<records::Stored> {
        let before = self.sessions.get(id)?.clone();
        let mut session = before.clone();
        change(&mut session);
        if session == before {
            return Ok(Box::pin(std::future::ready(Ok(()))));
        }
        self.clients.tell_observers(&Event::Sessions(vec![session.clone()]));
        self.void_secrets(&session);
        self.follow_native_team(&before, &session);
        self.sessions.put(session.clone());
        let stored = self.store.call(move |database| records::put_session(database, &session));
        self.bus_follows_session(id);
        Ok(Box::pin(stored))
    }

    /// Does nothing for an agent that is no session's member.
    pub(super) fn conversation_changed(&mut self, pane: PaneId, conversation: Conversation) {
        let is_new = |(_, member): &(_, &Member)| member.conversation.as_ref() != Some(&conversation);
        if let Some((session, _)) = self.sessions.with_member(pane).filter(is_new) {
            self.note_in_session(session.id, |session| {
                session
                    .member_mut(pane)
                    .into_iter()
                    .for_each(|member| member.conversation = Some(conversation.clone()));
            });
        }
    }

    /// By the agent's own word.
    pub(super) fn prompt_submitted(&mut self, pane: PaneId, prompt: &str) {
        self.confirm_delivery(pane);
        self.name_session_after(pane, prompt);
    }

    /// Only the first prompt gives the session its title.
    pub(super) fn name_session_after(&mut self, pane: PaneId, prompt: &str) {
        let session = self.sessions.with_member(pane).filter(|_| !prompt.starts_with(crate::model::mail::NOTICE_MARK));
        if let Some((session, _)) = session.filter(|(session, _)| session.topic.is_none()) {
            self.note_in_session(session.id, |session| session.topic = naming::topic(prompt));
        }
    }

    /// Outside a session there is no worktree that the user has chosen, so nothing is approved by level.
    pub(super) fn scope_of(&self, pane: PaneId) -> Scope {
        let (id, pane) = (pane, self.panes.get(pane).ok());
        match pane.and_then(|pane| self.sessions.all.get(&pane.info.session?)) {
            Some(session) => Scope {
                session: Some(session.id),
                roots: session.checkouts_at(id).iter().map(|checkout| checkout.root().into()).collect(),
                level: session.approvals.unwrap_or(self.settings.current.approvals.level),
            },
            None => Scope {
                session: None,
                roots: pane.map(|pane| pane.directory()).into_iter().collect(),
                level: Level::Off,
            },
        }
    }

    pub(super) fn sessions_deadline(&self) -> Option<Instant> {
        [self.sessions.layouts_due, self.sessions.unpublished.due, self.waking_deadline(), self.waves_deadline()]
            .into_iter()
            .flatten()
            .min()
    }

    pub(super) fn meet_sessions_deadlines(&mut self, now: Instant) {
        if self.sessions.layouts_due.take_if(|due| *due <= now).is_some() {
            self.save_layouts();
        }
        if self.sessions.unpublished.due.is_some_and(|due| due <= now) {
            self.publish_notes();
        }
        self.meet_waking_deadlines(now);
        self.start_next_wave(now);
    }
}

pub(super) async fn serve(
    link: &Link,
    client: ClientId,
    request: SessionRequest,
    environment: Environment,
) -> Result<Option<SessionReply>> {
    Ok(Some(match request {
        SessionRequest::AddWorkspace(folders) => {
            SessionReply::Workspace(workspaces::add(link, folders, environment).await?)
        }
        SessionRequest::RenameWorkspace(id, name) => return workspaces::rename(link, id, &name).await.map(|()| None),
        SessionRequest::ForgetWorkspace(id) => return workspaces::forget(link, id).await.map(|()| None),
        SessionRequest::Trust(id, setups) => return workspaces::trust(link, id, setups).await.map(|()| None),
        SessionRequest::Survey(id) => SessionReply::Survey(workspaces::survey(link, id).await?),
        SessionRequest::Folders(start) => SessionReply::Paths(workspaces::folders(start, environment).await?),
        SessionRequest::Files(pane, text) => SessionReply::Paths(workspaces::files(link, pane, text).await?),
        SessionRequest::New(draft) => create(link, client, *draft, None, environment).await?,
        SessionRequest::List => loading::list(link).await?,
        SessionRequest::Show(id) => return loading::show(link, client, id).await.map(|()| None),
        SessionRequest::Change(ids, change) => {
            SessionReply::Notes(changes::apply(link, ids, change, environment).await?)
        }
        SessionRequest::Wake(pane) => {
            waking::wake_now(link, pane, environment).await?;
            SessionReply::Notes(Vec::new())
        }
        SessionRequest::Usage => link.with(|daemon| Ok(daemon.measure_usage())).await?.await?,
    }))
}
