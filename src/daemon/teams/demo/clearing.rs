//! Deletes the demo, but nothing of the user's that has come to lie in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::Mutex;
use uuid::Uuid;

use super::{CHANGING, PROJECT, is_scripted};
use crate::base::WorkspaceId;
use crate::base::paths::Paths;
use crate::daemon::clients::ClientId;
use crate::daemon::tasks::{Link, blocking};
use crate::daemon::{Daemon, sessions};
use crate::git::{self, Git};
use crate::host::files::unless_gone;
use crate::model::demo::{SCRIPTED_EMAIL, SCRIPTED_FILES, without_git_settings};
use crate::model::pane::Environment;
use crate::model::session::{Phase, Session};
use crate::protocol::{SessionChange, SessionRequest};

/// Starts the name of each folder that waits to be deleted.
const BIN: &str = "muster.demo-bin-";

static EMPTYING: Mutex<()> = Mutex::const_new(());

/// Gives a note.
pub async fn remove(link: &Link, client: ClientId, environment: Environment, force: bool) -> Result<Vec<String>> {
    let _changing = CHANGING.lock().await;
    let was_there = clear(link, client, &without_git_settings(environment), force).await?;
    empty_bins(link.clone()).await?;
    Ok(vec![if was_there { "The demo is deleted." } else { "There is no demo." }.into()])
}

/// Says whether there was a demo. Only `force` deletes what is not the script's.
pub async fn clear(link: &Link, client: ClientId, environment: &Environment, force: bool) -> Result<bool> {
    let paths = link.with(|daemon| Ok(daemon.paths.clone())).await?;
    // Workspaces and git name folders by their real paths.
    let paths = blocking(move || Ok(Paths { state_directory: paths.state_directory.canonicalize()?, ..paths })).await?;
    let home = paths.demo();
    let (workspaces, known) = link.with(move |daemon| daemon.demo_in(&home)).await?;
    if !force {
        let (repository, git, known) = (paths.demo().join(PROJECT), Git(environment.clone()), known.clone());
        if let Some(own) = blocking(move || find_users_own(&known, &git, &repository)).await? {
            bail!("{own} is not the demo's own; keep what you need of it, then run `muster demo --remove --force`");
        }
    }
    let ask = |request| sessions::serve(link, client, request, environment.clone());
    let all: Vec<_> = known.iter().map(|session| session.id).collect();
    let present = known.iter().filter(|session| !matches!(session.phase, Phase::Removed { .. }));
    let present: Vec<_> = present.map(|session| session.id).collect();

    ask(SessionRequest::Change(present.clone(), SessionChange::Archive)).await?;
    // Removing a session would first shelve each worktree, only for the purge to delete it.
    let had_files = blocking(move || throw_away(&paths)).await?;
    ask(SessionRequest::Change(present, SessionChange::Remove)).await?;
    ask(SessionRequest::Change(all, SessionChange::Purge)).await?;
    for workspace in &workspaces {
        ask(SessionRequest::ForgetWorkspace(*workspace)).await?;
    }
    link.with(|daemon| {
        daemon.in_background(empty_bins(daemon.link()));
        Ok(())
    })
    .await?;
    Ok(had_files || !workspaces.is_empty())
}

/// Those that are still there, the main one first.
fn checkouts(repository: &Path) -> Result<Vec<PathBuf>> {
    // Without its own `.git` the folder would be taken for part of a repository around it.
    let all = if repository.join(".git/HEAD").exists() { git::survey(repository)?.worktrees } else { Vec::new() };
    Ok(all.into_iter().filter(|worktree| !worktree.missing).map(|worktree| worktree.path).collect())
}

/// Names the first session, commit or file that the scripted agents cannot have made.
fn find_users_own(sessions: &[Session], git: &Git, repository: &Path) -> Result<Option<String>> {
    if let Some(session) = sessions.iter().find(|session| !is_scripted(session)) {
        let agent = session.members.iter().find(|member| member.choice.agent != super::AGENT);
        let agent = agent.map(|member| format!("the agent {} in ", member.name)).unwrap_or_default();
        return Ok(Some(format!("{agent}session {} ({})", session.id, session.title())));
    }
    let checkouts = checkouts(repository)?;
    if !checkouts.is_empty()
        && let Some(commit) = git.commit_of_another(repository, SCRIPTED_EMAIL)?
    {
        return Ok(Some(format!("the commit {commit} in {repository:?}")));
    }
    for folder in checkouts {
        if let Some(file) = git.change_outside(&folder, &SCRIPTED_FILES)? {
            return Ok(Some(format!("the change to {:?}", folder.join(file))));
        }
    }
    Ok(None)
}

/// Moves the repository, and the worktrees that Muster has made of it, to a bin. Says whether there was one.
fn throw_away(paths: &Paths) -> Result<bool> {
    let (home, repository) = (paths.demo(), paths.demo().join(PROJECT));
    if !home.exists() {
        return Ok(false);
    }
    // A repository of the user's may have the same name, and so share this folder.
    let shared = paths.worktrees().join(PROJECT);
    let own = checkouts(&repository)?.into_iter().filter(|path| path.parent() == Some(&shared));
    for folder in own {
        let moved = fs::rename(&folder, home.join(Uuid::new_v4().to_string()));
        unless_gone(moved).with_context(|| format!("cannot move {folder:?} away"))?;
    }
    // At one stroke, so that no bin is emptied while it is filled.
    let bin = paths.worktrees().join(format!("{BIN}{}", Uuid::new_v4()));
    fs::rename(&home, bin).with_context(|| format!("cannot move {home:?} away"))?;
    if fs::read_dir(&shared).is_ok_and(|mut entries| entries.next().is_none()) {
        fs::remove_dir(&shared).with_context(|| format!("cannot delete {shared:?}"))?;
    }
    Ok(true)
}

/// After a large demo this takes long, and the next one need not wait for it.
async fn empty_bins(link: Link) -> Result<()> {
    let home = link.with(|daemon| Ok(daemon.paths.worktrees())).await?;
    let _emptying = EMPTYING.lock().await;
    blocking(move || {
        if !home.exists() {
            return Ok(());
        }
        for entry in fs::read_dir(&home).with_context(|| format!("cannot read {home:?}"))? {
            let entry = entry?;
            if entry.file_name().as_encoded_bytes().starts_with(BIN.as_bytes()) {
                fs::remove_dir_all(entry.path()).with_context(|| format!("cannot delete {:?}", entry.path()))?;
            }
        }
        Ok(())
    })
    .await
}

impl Daemon {
    /// The demo's workspaces, and their sessions.
    fn demo_in(&self, home: &Path) -> Result<(Vec<WorkspaceId>, Vec<Session>)> {
        let mut workspaces = Vec::new();
        for workspace in self.sessions.workspaces() {
            let inside = workspace.folders.iter().filter(|folder| folder.starts_with(home)).count();
            let (name, is_whole) = (&workspace.name, inside == workspace.folders.len());
            ensure!(is_whole || inside == 0, "the workspace {name} has folders of yours beside it; forget that first");
            workspaces.extend(is_whole.then_some(workspace.id));
        }
        let sessions = self.sessions.iter().filter(|session| workspaces.contains(&session.workspace));
        let sessions = sessions.cloned().collect();
        Ok((workspaces, sessions))
    }
}
