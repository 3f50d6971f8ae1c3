//! Closing sessions, putting their worktrees away, and bringing both back.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::{change, hold_worktrees, records, session, sites};
use crate::base::SessionId;
use crate::daemon::tasks::{Link, blocking};
use crate::git::{self, Git};
use crate::host::files;
use crate::model::pane::Environment;
use crate::model::session::{Checkout, LinkedWorktree, Member, Phase, Session};
use crate::protocol::Event;

/// Ends all of its processes, and keeps its layout and scrollback.
pub async fn archive(link: &Link, id: SessionId) -> Result<()> {
    // From here on nothing starts in it.
    change(link, id, |session| {
        if session.phase == Phase::Open {
            (session.phase, session.first_port) = (Phase::Archived, None);
        }
    })
    .await?;
    let panes = move |daemon: &crate::daemon::Daemon| {
        daemon.desks.of_session(id).map(|seat| seat.desk.panes()).unwrap_or_default()
    };
    // A shell's folder can be read only while it runs.
    wait_for_scrollback(link, id).await?;
    let stopping = link.with(move |daemon| {
        let own: Vec<_> = daemon.sessions.get(id)?.own_panes().collect();
        own.into_iter().for_each(|pane| daemon.sessions.forget_pane(pane));
        Ok((daemon.stop_programs(&panes(daemon)), daemon.end_stragglers(id)))
    });
    let (programs, stragglers) = stopping.await?;
    let (programs, stragglers) = (programs.await, stragglers.await);
    wait_for_scrollback(link, id).await?;
    link.with(move |daemon| {
        daemon.save_layouts();
        daemon.sessions.saved_layouts.remove(&id);
        let panes = panes(daemon);
        daemon.remove_desk(id);
        panes.into_iter().for_each(|pane| daemon.discard_pane(pane));
        programs.and(stragglers)
    })
    .await
}

async fn wait_for_scrollback(link: &Link, id: SessionId) -> Result<()> {
    for saved in link.with(move |daemon| Ok(daemon.save_scrollback(Some(id)))).await? {
        // The sender is only ever dropped.
        saved.await.unwrap_or_default();
    }
    Ok(())
}

pub async fn reopen(link: &Link, id: SessionId) -> Result<()> {
    match session(link, id).await?.phase {
        Phase::Open => return Ok(()),
        Phase::Removed { .. } => bail!("session {id} is removed; restore it first"),
        Phase::Archived => {}
    }
    let _held = hold_worktrees(link).await?;
    let taken = link.with(|daemon| Ok(daemon.ports_in_use())).await?;
    let first_port = blocking(move || Ok(sites::free_ports(&taken))).await?;
    change(link, id, move |session| (session.phase, session.first_port) = (Phase::Open, first_port)).await
}

/// Each once, with the number of its shelf.
fn worktrees(session: &Session) -> BTreeMap<PathBuf, (usize, LinkedWorktree)> {
    let mut worktrees = BTreeMap::new();
    for (index, checkout) in session.all_checkouts().enumerate() {
        if let Some(worktree) = &checkout.worktree {
            worktrees.entry(worktree.top.clone()).or_insert((index, worktree.clone()));
        }
    }
    worktrees
}

/// What a removal would put away.
struct Plan {
    own: Vec<(usize, LinkedWorktree)>,
    notes: Vec<String>,
    shelves: PathBuf,
}

/// Fails where git would refuse any of the worktrees.
async fn plan(link: &Link, id: SessionId) -> Result<Plan> {
    let planned = link.with(move |daemon| {
        let (session, mut notes) = (daemon.sessions.get(id)?, Vec::new());
        ensure!(!matches!(session.phase, Phase::Removed { .. }), "session {id} is removed already");
        let mut own = worktrees(session);
        own.retain(|top, _| {
            let mut others =
                daemon.sessions.iter().filter(|other| other.id != id && !matches!(other.phase, Phase::Removed { .. }));
            // After a switch, an agent ends its turn in the worktree that its session has left.
            let lingers = |member: &Member| {
                let pane = daemon.sessions.moving.get(&member.pane).and_then(|pane| daemon.panes.get(*pane).ok());
                pane.is_some_and(|pane| pane.is_running() && pane.directory().starts_with(top))
            };
            let user = others.find(|other| {
                other.all_checkouts().any(|checkout| checkout.path.starts_with(top))
                    || other.members.iter().any(lingers)
            });
            notes.extend(user.map(|other| format!("{top:?} stays, since session {} uses it.", other.id)));
            user.is_none()
        });
        let plain = session.checkouts.iter().filter(|checkout| checkout.worktree.is_none());
        notes.extend(plain.map(|checkout| format!("{:?} stays, since it is not a linked worktree.", checkout.path)));
        Ok((own, notes, daemon.paths.kept(id)))
    });
    let (own, mut notes, shelves) = planned.await?;
    // Else a session that has outlived its repository could never be removed.
    let is_cut_off = |(_, tree): &(_, LinkedWorktree)| tree.top.exists() && !tree.repository.exists();
    blocking(move || {
        let (cut_off, own): (Vec<_>, Vec<_>) = own.into_values().partition(is_cut_off);
        notes.extend(
            cut_off.iter().map(|(_, tree)| format!("{:?} stays, since {:?} is gone.", tree.top, tree.repository)),
        );
        for (index, LinkedWorktree { top, repository }) in &own {
            git::check_removal(repository, top, &shelves.join(index.to_string()))
                .with_context(|| format!("cannot put {top:?} away"))?;
        }
        Ok(Plan { own, notes, shelves })
    })
    .await
}

pub async fn remove(link: &Link, id: SessionId, environment: Environment) -> Result<Vec<String>> {
    // A refusal comes before anything is ended.
    plan(link, id).await?;
    archive(link, id).await?;
    let _held = hold_worktrees(link).await?;
    let Plan { own, mut notes, shelves } = plan(link, id).await?;
    // Recorded first, so that after a crash restoring looks on the shelves.
    change(link, id, |session| session.phase = Phase::Removed { kept_bytes: 0, dropped: Vec::new() }).await?;
    let shelved = blocking(move || {
        let (git, mut kept_bytes, mut dropped) = (Git(environment), 0, Vec::new());
        let put_away = |(index, LinkedWorktree { top, repository })| {
            files::make_private_directory(&shelves)?;
            let kept = git
                .put_away(&repository, &top, &shelves.join(format!("{index}")))
                .with_context(|| format!("cannot put {top:?} away"))?;
            kept_bytes += kept.bytes;
            dropped.extend(kept.dropped);
            anyhow::Ok(())
        };
        let result = own.into_iter().try_for_each(put_away);
        // A refusal that has moved nothing leaves the session archived.
        let is_untouched =
            result.is_err() && std::fs::read_dir(&shelves).is_ok_and(|mut entries| entries.next().is_none());
        Ok((result, if is_untouched { Phase::Archived } else { Phase::Removed { kept_bytes, dropped } }))
    });
    let (result, phase) = shelved.await?;
    if let Phase::Removed { dropped, .. } = &phase {
        notes.extend(dropped.iter().map(|cache| format!("The build cache {cache:?} was dropped.")));
    }
    change(link, id, |session| session.phase = phase).await?;
    result.map(|()| notes)
}

/// Leaves a removed session archived.
pub async fn restore(link: &Link, id: SessionId, environment: Environment) -> Result<Vec<String>> {
    let _held = hold_worktrees(link).await?;
    let (before, mut notes) = (session(link, id).await?, Vec::new());
    let shelves = link.with(move |daemon| Ok(daemon.paths.kept(id))).await?;
    for (top, (index, worktree)) in worktrees(&before) {
        let (git, shelf) = (Git(environment.clone()), shelves.join(index.to_string()));
        let checkouts: Vec<_> = session(link, id).await?.all_checkouts().cloned().collect();
        let elsewhere = link.with(move |daemon| {
            let others = daemon.sessions.iter().filter(|other| other.id != id);
            let mut shelves = others.filter_map(|other| Some((other.id, worktrees(other).remove(&worktree.top)?.0)));
            Ok((
                shelves.find(|(other, index)| daemon.paths.kept(*other).join(index.to_string()).exists()),
                worktree.repository,
            ))
        });
        let (elsewhere, repository) = elsewhere.await?;
        let restored = blocking(move || {
            if !git::holds_worktree(&shelf) {
                // A crash can leave an empty one.
                git.purge(&shelf)?;
            }
            let (new_top, notes) = if shelf.exists() {
                git.bring_back(&shelf).map(|(git::Location { top, .. }, notes)| (top, notes))?
            } else if top.is_dir() {
                (top.clone(), Vec::new())
            } else if let Some((other, _)) = elsewhere {
                bail!("{top:?} was put away with session {other}; restore that first");
            } else {
                let branch = checkouts[index]
                    .branch
                    .as_deref()
                    .with_context(|| format!("{top:?} is gone, and had no branch"))?;
                let made = format!("{top:?} was deleted outside Muster, and is made again from the branch {branch}.");
                (top.clone(), [vec![made], git.add_worktree(&repository, &top, branch, None)?].concat())
            };
            let moved = |old: Checkout| match old.path.strip_prefix(&top) {
                Ok(inner) => sites::checkout_in(&new_top, inner).map(|new| Checkout {
                    branch: new.branch.or(old.branch),
                    // Git does not know it for a worktree while its repository is away.
                    worktree: new.worktree.or(old.worktree.filter(|_| new_top == top)),
                    setup: old.setup,
                    ..new
                }),
                Err(_) => Ok(old),
            };
            Ok((checkouts.into_iter().map(moved).collect::<Result<Vec<_>>>()?, notes))
        });
        let (checkouts, more) = restored.await?;
        notes.extend(more);
        change(link, id, |session| session.all_checkouts_mut().zip(checkouts).for_each(|(old, new)| *old = new))
            .await?;
    }
    blocking(move || clear(&shelves)).await?;
    if matches!(before.phase, Phase::Removed { .. }) {
        change(link, id, |session| session.phase = Phase::Archived).await?;
    }
    Ok(notes)
}

/// Fails, rather than deletes, where anything is still on the shelves.
fn clear(shelves: &std::path::Path) -> Result<()> {
    if shelves.exists() {
        std::fs::remove_dir(shelves).with_context(|| format!("cannot remove {shelves:?}"))
    } else {
        Ok(())
    }
}

pub async fn purge(link: &Link, id: SessionId, environment: Environment) -> Result<()> {
    let session = session(link, id).await?;
    ensure!(
        matches!(session.phase, Phase::Removed { .. }),
        "session {id} is not removed; only what a removal has kept can be purged"
    );
    crate::daemon::agents::native::forget(link, &session).await?;
    let members = session.members.iter().map(|member| member.pane).collect();
    let (shelves, store) = link.with(move |daemon| Ok((daemon.paths.kept(id), daemon.store.clone()))).await?;
    blocking(move || {
        let all = worktrees(&session).into_values().map(|(index, _)| shelves.join(index.to_string()));
        all.filter(|shelf| shelf.exists()).try_for_each(|shelf| Git(environment.clone()).purge(&shelf))?;
        clear(&shelves)
    })
    .await?;
    store.call(move |database| records::delete_session(database, id)).await?;
    store.erase_deleted();
    link.with(move |daemon| Ok(daemon.delete_artifacts(id))).await?.await?;
    link.with(|daemon| Ok(daemon.delete_mail(members))).await?.await?;
    link.with(move |daemon| {
        daemon.sessions.take(id);
        daemon.sessions.turns.remove(&id);
        daemon.bus_follows_session(id);
        daemon.clients.tell_observers(&Event::SessionGone(id));
        Ok(())
    })
    .await
}
