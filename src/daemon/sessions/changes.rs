//! What the user can do to sessions, one or many at once.

use anyhow::{Result, anyhow, ensure};

use super::preparing::{self, Prepared, Shared};
use super::{change, hold_worktrees, loading, members, naming, removal, session, take_turn, waking, workspaces};
use crate::base::{PaneId, SessionId};
use crate::daemon::tasks::Link;
use crate::model::pane::{Environment, State};
use crate::model::profile::Role;
use crate::model::session::{Phase, Site};
use crate::protocol::SessionChange;

/// All at once, since ending a session may take seconds. Gives the notes.
pub async fn apply(
    link: &Link,
    ids: Vec<SessionId>,
    change: SessionChange,
    environment: Environment,
) -> Result<Vec<String>> {
    let alone = ids.len() == 1;
    let start = |id| {
        let (link, change, environment) = (link.clone(), change.clone(), environment.clone());
        tokio::spawn(async move { apply_to(&link, id, change, environment, alone).await })
    };
    let (mut notes, mut failures) = (Vec::new(), Vec::new());
    for (id, task) in ids.iter().map(|id| (id, start(*id))).collect::<Vec<_>>() {
        match task.await? {
            Ok(more) => notes.extend(more),
            Err(error) if alone => return Err(error),
            Err(error) => failures.push(format!("session {id}: {error:#}")),
        }
    }
    if failures.is_empty() { Ok(notes) } else { Err(anyhow!([failures, notes].concat().join("\n"))) }
}

async fn apply_to(
    link: &Link,
    id: SessionId,
    wish: SessionChange,
    environment: Environment,
    alone: bool,
) -> Result<Vec<String>> {
    // An interrupt must not wait behind anything.
    let _turn = if wish == SessionChange::Interrupt { None } else { Some(take_turn(link, id).await?) };
    match wish {
        SessionChange::Pin(pinned) => change(link, id, move |session| session.pinned = pinned).await?,
        SessionChange::Rename(name) => {
            let name = name.as_deref().map(naming::name).transpose()?.flatten();
            change(link, id, |session| session.name = name).await?;
        }
        SessionChange::Approvals(level) => change(link, id, move |session| session.approvals = level).await?,
        SessionChange::Interrupt => interrupt(link, id).await?,
        SessionChange::Sleep => return sleep(link, id).await,
        SessionChange::Resume => resume(link, id, environment, alone).await?,
        SessionChange::AddAgent(choice) => {
            return members::add(link, id, Role { choice, ..Role::default() }, environment).await;
        }
        SessionChange::Switch(site) => return switch(link, id, site, environment).await,
        SessionChange::Archive => removal::archive(link, id).await?,
        SessionChange::Remove => return removal::remove(link, id, environment).await,
        SessionChange::Restore => {
            let mut notes = removal::restore(link, id, environment.clone()).await?;
            let resumed = resume(link, id, environment, alone).await;
            notes.extend(
                resumed.err().map(|error| format!("The session is back, but its agent did not resume: {error:#}")),
            );
            return Ok(notes);
        }
        SessionChange::Purge => removal::purge(link, id, environment).await?,
    }
    Ok(Vec::new())
}

async fn interrupt(link: &Link, id: SessionId) -> Result<()> {
    link.with(move |daemon| {
        daemon.sessions.get(id)?;
        let agents = daemon
            .panes
            .iter()
            .filter(|pane| pane.info.session == Some(id) && pane.info.agent.is_some() && pane.info.exit.is_none());
        agents
            .map(|pane| pane.info.id)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|pane| daemon.interrupt_agent(pane))
    })
    .await
}

async fn sleep(link: &Link, id: SessionId) -> Result<Vec<String>> {
    let stopping = link.with(move |daemon| {
        let (mut sleepers, mut notes) = (Vec::new(), Vec::new());
        for member in daemon.sessions.get(id)?.members.clone() {
            daemon.sessions.cancel_start(member.pane);
            match daemon.panes.get(member.pane).ok().filter(|pane| pane.is_running()) {
                Some(pane) if daemon.rests(pane) => sleepers.push(member.pane),
                Some(_) => notes.push(format!(
                    "{} in session {id} stays awake: it is not at rest, or has text that is not sent.",
                    member.name
                )),
                None => {}
            }
        }
        Ok((daemon.stop_programs(&sleepers), notes))
    });
    let (stopped, notes) = stopping.await?;
    stopped.await?;
    Ok(notes)
}

/// One session's first agent starts at once, so that its failure is the request's. The others take turns.
async fn resume(link: &Link, id: SessionId, environment: Environment, alone: bool) -> Result<()> {
    removal::reopen(link, id).await?;
    let session = session(link, id).await?;
    if !session.extras.is_empty() {
        // Only its desk says which of them the user has closed.
        loading::load(link, id).await?;
    }
    let mut panes: Vec<PaneId> = session.eager_panes().collect();
    if alone && panes.first().is_some_and(|first| session.member(*first).is_some()) {
        waking::wake_in_turn(link, id, panes.remove(0), environment.clone()).await?;
    }
    link.with(move |daemon| {
        panes.retain(|pane| daemon.panes.get(*pane).map_or(session.member(*pane).is_some(), |pane| !pane.is_running()));
        panes.into_iter().for_each(|pane| daemon.wake_soon(pane, &environment));
        Ok(())
    })
    .await
}

async fn switch(link: &Link, id: SessionId, site: Site, environment: Environment) -> Result<Vec<String>> {
    loading::load(link, id).await?;
    let _held = hold_worktrees(link).await?;
    let before = session(link, id).await?;
    ensure!(before.phase == Phase::Open, "session {id} is not open");
    let workspace = workspaces::get(link, before.workspace).await?;
    let topic = Some(before.title().to_owned());
    let Prepared { checkouts, mut notes, .. } =
        preparing::prepare(link, workspace, Shared::At(site), topic, Vec::new(), &environment).await?;
    if checkouts.iter().map(|new| &new.path).eq(before.checkouts.iter().map(|old| &old.path)) {
        return Ok(notes);
    }
    change(link, id, |session| session.checkouts = checkouts).await?;
    link.with(move |daemon| {
        let runs = |pane: PaneId| daemon.panes.get(pane).is_ok_and(|pane| pane.is_running());
        let left = before.extras.iter().filter(|(pane, extra)| runs(*pane) && !extra.command.is_empty());
        notes.extend(left.map(|(_, extra)| format!("{} runs in the old folder until it starts again.", extra.name)));
        for member in before.members.iter().filter(|member| member.seat.checkouts.is_empty()) {
            let Some(pane) = daemon.panes.get(member.pane).ok().filter(|pane| pane.is_running()) else { continue };
            if pane.info.state() == State::Unknown {
                notes.push(format!("{} moves when it is next at rest, or started again.", member.name));
            } else if !daemon.rests(pane) {
                notes.push(format!("{} moves when its turn is over and its input is empty.", member.name));
            }
            daemon.sessions.moving.insert(member.pane);
            daemon.move_if_rested(member.pane);
        }
        Ok(notes)
    })
    .await
}
