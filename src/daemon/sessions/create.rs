//! A new session, of one agent or of a team: its record, its desk and its first programs.

use anyhow::{Context, Result, anyhow};

use super::preparing::{self, Prepared, Shared};
use super::roster::{self, Roster};
use super::{hold_worktrees, naming, records, sites, take_turn, waking, workspaces};
use crate::base::{PaneId, SessionId, Time};
use crate::daemon::clients::ClientId;
use crate::daemon::tasks::{Link, blocking};
use crate::daemon::{Daemon, agents, mail, teams};
use crate::git::Git;
use crate::model::layout::Preset;
use crate::model::pane::Environment;
use crate::model::profile::{Profile, Role};
use crate::model::session::{Draft, Phase, Session};
use crate::model::team::Team;
use crate::protocol::{Event, SessionReply};

/// A profile that is given takes the place of the one that the draft names.
pub async fn create(
    link: &Link,
    client: ClientId,
    draft: Draft,
    given: Option<Profile>,
    environment: Environment,
) -> Result<SessionReply> {
    let Draft { workspace, name, prompt, choice, profile, site, approvals, despite_memory } = draft;
    let name = name.as_deref().map(naming::name).transpose()?.flatten();
    let prompt = prompt.filter(|prompt| !prompt.trim().is_empty());
    let prompt = prompt.map(|prompt| mail::check(&prompt, &[])).transpose()?;
    let topic = prompt.as_deref().and_then(naming::topic);
    let (profile, mut notes) = match (given, profile) {
        (None, Some(name)) => {
            teams::profile_to_launch(link, workspace, name).await.map(|(one, notes)| (Some(one), notes))?
        }
        (given, _) => (given, Vec::new()),
    };
    profile.as_ref().map_or(Ok(()), Profile::check).map_err(|fault| anyhow!(fault.cause))?;
    let (mut roles, note) = match &profile {
        Some(profile) => roster::roles_of(profile, &choice),
        None => (vec![Role { choice, ..Role::default() }], None),
    };
    roles[0].lazy &= prompt.is_none();
    let team = profile.as_ref().map(|profile| (profile.rules, Some(&*profile.lead)));
    let mut roster = Roster::check(link, roles, team, &[], &environment).await?;
    if profile.as_ref().is_some_and(|profile| profile.rules.native) {
        notes.extend(agents::native::check(link, roster.agents().collect()).await?);
    }
    notes.extend(note.into_iter().chain(roster.notes.drain(..)));
    let needed_bytes = roster.memory_bytes;
    if !despite_memory
        && let Some(available_bytes) = link.with(move |daemon| Ok(daemon.memory_short_of(needed_bytes))).await?
    {
        return Ok(SessionReply::ShortOfMemory { needed_bytes, available_bytes });
    }

    let held = hold_worktrees(link).await?;
    let folders = workspaces::get(link, workspace).await?;
    let called = name.clone().or(topic.clone()).or(profile.as_ref().map(|profile| profile.name.clone()));
    let prepared = preparing::prepare(link, folders, Shared::At(site), called, roster.owners(), &environment).await?;
    let Prepared { checkouts, own, first_port, made, .. } = prepared;
    notes.extend(prepared.notes);
    let layout = profile.as_ref().map(|profile| profile.layout);
    let stored = link.with(move |daemon| {
        let members = roster.into_members(daemon, own);
        let panes = profile.iter().flat_map(|profile| profile.panes.clone());
        let session = Session {
            id: SessionId(0),
            workspace,
            name,
            topic,
            pinned: false,
            phase: Phase::Open,
            checkouts,
            approvals,
            first_port,
            created: Time::now(),
            shown: None,
            extras: panes.map(|extra| (daemon.reserve_pane(), extra)).collect(),
            team: profile.map(|Profile { name, rules, .. }| Team { profile: name, lead: members[0].pane, rules }),
            members,
        };
        Ok(daemon.store.call(|database| records::add_session(database, session)))
    });
    let session = match stored.await?.await.context("cannot store the session") {
        Ok(session) => session,
        Err(error) => return blocking(move || Err(sites::undo(&Git(environment), &made, error))).await,
    };
    let (id, lead, kept) = (session.id, session.members[0].pane, environment.clone());
    let seated = link.with(move |daemon| {
        daemon.clients.tell_observers(&Event::Sessions(vec![session.clone()]));
        daemon.sessions.environments.extend(session.own_panes().map(|pane| (pane, kept.clone())));
        daemon.sessions.put(session);
        daemon.seat_session(id, None, layout.unwrap_or(Preset::Main), Default::default())?;
        daemon.turn_to(client, Some(id));
        Ok(daemon.sessions.get(id)?.eager_panes().collect())
    });
    let eager = seated.await?;
    drop(held);

    let _turn = take_turn(link, id).await?;
    let started = async {
        if let Some(prompt) = prompt {
            mail::queue(link, lead, prompt).await?;
        }
        waking::start_together(link, eager, environment).await
    };
    let who = if layout.is_some() { "not all of its members have" } else { "its agent has not" };
    started.await.with_context(|| format!("session {id} is made, but {who} started"))?;
    Ok(SessionReply::Created(id, naming::each_once(notes)))
}

impl Daemon {
    pub(super) fn reserve_pane(&mut self) -> PaneId {
        let pane = self.panes.next_id();
        self.panes.reserve(pane);
        pane
    }
}
