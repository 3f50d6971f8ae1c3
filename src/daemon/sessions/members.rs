//! Changes to who is in a session, while it runs.

use anyhow::{Context, Result, anyhow, ensure};

use super::preparing::{self, Shared};
use super::roster::Roster;
use super::{change, hold_worktrees, loading, naming, session, take_turn, waking, workspaces};
use crate::agents::membership::Membership;
use crate::base::{PaneId, SessionId};
use crate::daemon::tasks::Link;
use crate::daemon::{agents, mail};
use crate::model::agent::AgentChoice;
use crate::model::pane::Environment;
use crate::model::profile::{MOST_MEMBERS, Role};
use crate::model::session::{Member, Session};
use crate::protocol::MemberChange;

/// Of a session that is no team.
const MOST_AGENTS: usize = 64;

/// Gives the notes.
pub async fn change_members(
    link: &Link,
    id: SessionId,
    wish: MemberChange,
    environment: Environment,
) -> Result<Vec<String>> {
    let _turn = take_turn(link, id).await?;
    loading::load(link, id).await?;
    let session = session(link, id).await?;
    let member = |pane| session.member(pane).with_context(|| format!("session {id} has no member in pane {pane}"));
    match wish {
        MemberChange::Add(role) => add(link, id, *role, environment).await,
        MemberChange::Restart { pane, afresh } => restart(link, id, member(pane)?, afresh, environment).await,
        MemberChange::Swap(pane, choice) => swap(link, &session, member(pane)?, *choice, environment).await,
        MemberChange::Remove(pane) => remove(link, &session, member(pane)?).await,
        MemberChange::MakeLead(pane) => make_lead(link, &session, member(pane)?, environment).await,
    }
}

/// A role with no name is called after its agent. The caller has the session's turn.
pub async fn add(link: &Link, id: SessionId, role: Role, environment: Environment) -> Result<Vec<String>> {
    let before = link.with(move |daemon| daemon.sessions.open(id).cloned()).await?;
    let mut role = role.tidied();
    if let Some(lead) = before.native_lead().filter(|_| role.choice.agent.trim().is_empty()) {
        role.choice.agent.clone_from(&lead.choice.agent);
    }
    keep_native(&before, &role.choice)?;
    let named = Role { name: if role.name.is_empty() { "agent".into() } else { role.name.clone() }, ..role.clone() };
    let rules = before.team.as_ref().map(|team| team.rules).unwrap_or_default();
    named.check(&rules).map_err(|(_, cause)| anyhow!(cause))?;
    let most = if before.team.is_some() { MOST_MEMBERS } else { MOST_AGENTS };
    ensure!(before.members.len() + role.replicas as usize <= most, "this session may have at most {most} agents");
    let team = before.team.as_ref().map(|team| (team.rules, None));
    let mut roster = Roster::check(link, vec![role], team, &before.members, &environment).await?;
    if let Some(lead) = before.native_lead() {
        let lead = (lead.name.clone(), lead.choice.agent.clone());
        agents::native::check(link, std::iter::once(lead).chain(roster.agents()).collect()).await?;
    }
    let (mut notes, owners) = (std::mem::take(&mut roster.notes), roster.owners());
    loading::load(link, id).await?;

    let (mut held, mut own) = (None, Vec::new());
    if !owners.is_empty() {
        held = Some(hold_worktrees(link).await?);
        let (workspace, topic) = (workspaces::get(link, before.workspace).await?, Some(before.title().into()));
        let prepared =
            preparing::prepare(link, workspace, Shared::Present(before.checkouts), topic, owners, &environment).await?;
        own = prepared.own;
        notes.extend(prepared.notes);
    }
    let kept = environment.clone();
    let added = link.with(move |daemon| {
        let short = daemon.memory_short_of(roster.memory_bytes);
        let members = roster.into_members(daemon, own);
        let stored = daemon.update_session(id, |session| session.members.extend(members.clone()))?;
        for member in &members {
            daemon.sessions.environments.insert(member.pane, kept.clone());
            daemon.seat_member(id, member.pane, None)?;
        }
        Ok((members, short, stored))
    });
    let (members, short, stored) = added.await?;
    notes.extend(short.map(|bytes| format!("Memory is short: {} MB were left for it.", bytes / 1_000_000)));
    stored.await?;
    drop(held);
    let renamed = members.iter().filter(|member| !member.seat.role.is_empty() && member.name != member.seat.role);
    let renamed: Vec<_> = renamed.map(|member| member.name.as_str()).collect();
    notes.extend((!renamed.is_empty()).then(|| format!("Added {}.", renamed.join(", "))));
    let eager: Vec<_> = members.iter().filter(|member| !member.seat.lazy).map(|member| member.pane).collect();
    if let Some(first) = eager.first() {
        waking::check_folders(link, id, *first).await?;
    }
    waking::start_together(link, eager, environment).await?;
    Ok(naming::each_once(notes))
}

fn keep_native(session: &Session, choice: &AgentChoice) -> Result<()> {
    let Some(Member { choice: AgentChoice { agent, .. }, .. }) = session.native_lead() else { return Ok(()) };
    ensure!(agent.eq_ignore_ascii_case(choice.agent.trim()), "all members of this native team run {agent}");
    Ok(())
}

async fn stop(link: &Link, pane: PaneId) -> Result<()> {
    link.with(move |daemon| Ok(daemon.stop_programs(&[pane]))).await?.await
}

async fn change_member(
    link: &Link,
    id: SessionId,
    pane: PaneId,
    edit: impl FnOnce(&mut Member) + Send + 'static,
) -> Result<()> {
    change(link, id, move |session| session.member_mut(pane).map(edit).unwrap_or_default()).await
}

async fn restart(
    link: &Link,
    id: SessionId,
    member: &Member,
    afresh: bool,
    environment: Environment,
) -> Result<Vec<String>> {
    let pane = member.pane;
    // An agent that could not start again had better go on.
    let own = link.with(move |daemon| Ok(daemon.sessions.environments.get(&pane).cloned())).await?;
    agents::check(link, member.choice.clone(), None, own.unwrap_or(environment.clone())).await?;
    waking::check_folders(link, id, pane).await?;
    stop(link, pane).await?;
    change_member(link, id, pane, move |member| drop(member.conversation.take_if(|_| afresh))).await?;
    waking::wake_in_turn(link, id, pane, environment).await.map(|()| Vec::new())
}

async fn swap(
    link: &Link,
    session: &Session,
    member: &Member,
    mut choice: AgentChoice,
    environment: Environment,
) -> Result<Vec<String>> {
    let (id, pane, old) = (session.id, member.pane, member.choice.clone());
    if choice.agent.trim().is_empty() {
        choice.agent.clone_from(&old.agent);
    }
    keep_native(session, &choice)?;
    choice.instructions = choice.instructions.or(old.instructions);
    choice.servers = if choice.servers.is_empty() { old.servers } else { choice.servers };
    let agents::Checked { choice, mut notes, .. } =
        agents::check(link, choice, Membership::of(session, pane), environment.clone()).await?;
    waking::check_folders(link, id, pane).await?;
    let is_other = choice.agent != old.agent;
    if is_other && member.conversation.is_some() {
        notes.push(format!("{} starts a new conversation; {} still has the old one.", member.name, old.agent));
    }
    // First, since a CLI may report its conversation until it ends.
    stop(link, pane).await?;
    let (program, kept) = (choice.agent.clone(), environment.clone());
    change_member(link, id, pane, move |member| {
        member.conversation.take_if(|_| is_other);
        member.choice = choice;
    })
    .await?;
    link.with(move |daemon| {
        // The new CLI was found with this one.
        daemon.sessions.environments.insert(pane, kept);
        daemon.update_pane(pane, |pane| pane.info.program = program);
        Ok(())
    })
    .await?;
    if !member.seat.lazy {
        waking::wake_in_turn(link, id, pane, environment).await?;
    }
    Ok(notes)
}

async fn remove(link: &Link, session: &Session, member: &Member) -> Result<Vec<String>> {
    let (id, pane, name) = (session.id, member.pane, &member.name);
    ensure!(session.members.len() > 1, "{name} is the last member of session {id}; archive or remove the session");
    let leads = session.team.as_ref().is_some_and(|team| team.lead == pane);
    ensure!(!leads, "{name} is the lead; make another member the lead first");
    stop(link, pane).await?;
    let withdrawn = mail::withdraw_all(link, pane).await?;
    let removed = link.with(move |daemon| {
        // The layout records the highest id, which no later member may get: mail and tasks still bear it.
        daemon.save_layouts();
        let stored = daemon.update_session(id, |session| session.members.retain(|member| member.pane != pane))?;
        daemon.sessions.forget_pane(pane);
        if daemon.panes.get(pane).is_ok() {
            daemon.close_panes(&[pane], true)?;
        }
        Ok((stored, daemon.delete_mail(vec![pane])))
    });
    let (stored, images) = removed.await?;
    stored.await.and(images.await)?;
    let own = member.seat.checkouts.iter().filter(|checkout| checkout.worktree.is_some() && !checkout.missing);
    let own = own.filter(|checkout| session.checkouts.iter().all(|shared| shared.root() != checkout.root()));
    let notes = own.map(|checkout| {
        let branch = checkout.branch.as_ref().map(|branch| format!(", on the branch {branch}")).unwrap_or_default();
        format!("The worktree of {name} stays with all its work, at {:?}{branch}.", checkout.root())
    });
    let withdrawn =
        (withdrawn > 0).then(|| format!("Your messages that waited for {name} are withdrawn ({withdrawn})."));
    Ok(naming::each_once(notes.chain(withdrawn).collect()))
}

async fn make_lead(link: &Link, session: &Session, member: &Member, environment: Environment) -> Result<Vec<String>> {
    let (id, pane) = (session.id, member.pane);
    let team = session.team.as_ref().with_context(|| format!("session {id} is no team, so it has no lead"))?;
    let old = team.lead;
    if old == pane {
        return Ok(Vec::new());
    }
    ensure!(!team.rules.native, "a native team keeps its lead");
    if team.rules.delegate_only {
        agents::check(link, member.choice.clone(), Some(Membership::planned(team.rules, true)), environment).await?;
    }
    change(link, id, move |session| {
        session.team.iter_mut().for_each(|team| team.lead = pane);
        // What is sent to the session goes to its first member.
        session.members.sort_by_key(|member| member.pane != pane);
    })
    .await?;
    // An agent is told its place as it starts.
    link.with(move |daemon| {
        let mut notes = Vec::new();
        for pane in [old, pane] {
            let running = daemon.panes.get(pane).ok().filter(|pane| pane.is_running());
            let Some((running, (_, member))) = running.zip(daemon.sessions.with_member(pane)) else { continue };
            let name = &member.name;
            if member.conversation.is_none() {
                notes.push(format!(
                    "{name} has no conversation to resume, so it keeps its old instructions until you restart it."
                ));
                continue;
            }
            if !daemon.rests(running) {
                notes.push(format!("{name} starts again, with its new instructions, when it is next at rest."));
            }
            daemon.sessions.moving.insert(pane);
            daemon.move_if_rested(pane);
        }
        Ok(notes)
    })
    .await
}
