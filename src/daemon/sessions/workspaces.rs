//! Workspaces: their folders, what those hold, and the user's trust in them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Sessions, hold_worktrees, naming, records};
use crate::base::text::is_unprintable;
use crate::base::{PaneId, WorkspaceId};
use crate::daemon::tasks::{Link, blocking};
use crate::model::pane::Environment;
use crate::model::session::{Setup, Survey, Workspace};
use crate::{config, git};

const MOST_FOLDERS: usize = 32;
const MOST_SUGGESTIONS: usize = 50;
/// More than the Linux kernel or Chromium's `src` has.
const MOST_FILES: usize = 500_000;

impl Sessions {
    pub fn workspace(&self, id: WorkspaceId) -> Result<&Workspace> {
        self.workspaces.get(&id).with_context(|| format!("there is no workspace {id}"))
    }
}

pub async fn get(link: &Link, id: WorkspaceId) -> Result<Workspace> {
    link.with(move |daemon| daemon.sessions.workspace(id).cloned()).await
}

fn at_home(path: &Path, environment: &Environment) -> PathBuf {
    let home = environment.get("HOME").map(PathBuf::from).or_else(std::env::home_dir);
    path.strip_prefix("~").ok().zip(home).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// A folder in a linked worktree stands for its twin in the main checkout.
fn settle(folder: &Path) -> Result<PathBuf> {
    ensure!(folder.is_absolute(), "{folder:?} must start with / or ~");
    let real = folder.canonicalize().with_context(|| format!("cannot open {folder:?}"))?;
    ensure!(real.is_dir(), "{folder:?} is not a folder");
    let real = match git::locate(&real)? {
        Some(found) => {
            let twin: PathBuf = found.repository.join(real.strip_prefix(&found.top)?).components().collect();
            if twin.is_dir() { twin } else { found.repository }
        }
        None => real,
    };
    ensure!(real.to_str().is_some(), "the name of {real:?} is not UTF-8");
    Ok(real)
}

/// As a workspace has them.
pub async fn settle_all(folders: Vec<PathBuf>, environment: Environment) -> Result<Vec<PathBuf>> {
    ensure!((1..=MOST_FOLDERS).contains(&folders.len()), "a workspace has from 1 to {MOST_FOLDERS} folders");
    blocking(move || {
        let mut settled = Vec::new();
        for folder in folders {
            let folder = settle(&at_home(&folder, &environment))?;
            settled.extend((!settled.contains(&folder)).then_some(folder));
        }
        Ok(settled)
    })
    .await
}

pub async fn with_folders(link: &Link, folders: Vec<PathBuf>) -> Result<Option<WorkspaceId>> {
    link.with(move |daemon| {
        let known = daemon.sessions.workspaces.values().find(|workspace| workspace.folders == folders);
        Ok(known.map(|workspace| workspace.id))
    })
    .await
}

pub async fn add(link: &Link, folders: Vec<PathBuf>, environment: Environment) -> Result<WorkspaceId> {
    let folders = settle_all(folders, environment).await?;
    if let Some(id) = with_folders(link, folders.clone()).await? {
        return Ok(id);
    }
    // Two clients that open one folder together get one workspace.
    let _held = hold_worktrees(link).await?;
    if let Some(id) = with_folders(link, folders.clone()).await? {
        return Ok(id);
    }
    let store = link.with(|daemon| Ok(daemon.store.clone())).await?;
    let names: Vec<_> =
        folders.iter().map(|folder| folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy()).collect();
    let name = names.join(" + ").replace(is_unprintable, " ");
    let workspace =
        Workspace { id: WorkspaceId(0), name, folders, trusted: Vec::new(), trusted_profiles: Default::default() };
    let workspace = store.call(|database| records::add_workspace(database, workspace)).await?;
    link.with(move |daemon| {
        let id = workspace.id;
        daemon.sessions.workspaces.insert(id, workspace);
        daemon.clients.tell_observers(&daemon.sessions.workspaces_event());
        Ok(id)
    })
    .await
}

pub async fn change(link: &Link, id: WorkspaceId, change: impl FnOnce(&mut Workspace) + Send + 'static) -> Result<()> {
    let stored = link.with(move |daemon| {
        let mut workspace = daemon.sessions.workspace(id)?.clone();
        change(&mut workspace);
        daemon.sessions.workspaces.insert(id, workspace.clone());
        daemon.clients.tell_observers(&daemon.sessions.workspaces_event());
        Ok(daemon.store.call(move |database| records::put_workspace(database, &workspace)))
    });
    stored.await?.await
}

pub async fn rename(link: &Link, id: WorkspaceId, name: &str) -> Result<()> {
    let name = naming::name(name)?.context("a workspace needs a name")?;
    change(link, id, |workspace| workspace.name = name).await
}

/// A folder's earlier command is no longer trusted.
pub async fn trust(link: &Link, id: WorkspaceId, mut setups: Vec<Setup>) -> Result<()> {
    change(link, id, move |workspace| {
        setups.retain(|setup| workspace.folders.contains(&setup.folder));
        workspace.trusted.retain(|old| setups.iter().all(|setup| setup.folder != old.folder));
        workspace.trusted.extend(setups);
    })
    .await
}

pub async fn forget(link: &Link, id: WorkspaceId) -> Result<()> {
    let _held = hold_worktrees(link).await?;
    let stored = link.with(move |daemon| {
        let name = &daemon.sessions.workspace(id)?.name;
        let count = daemon.sessions.iter().filter(|session| session.workspace == id).count();
        ensure!(count == 0, "{name} still has sessions ({count}); remove and purge them first");
        daemon.sessions.workspaces.remove(&id);
        daemon.clients.tell_observers(&daemon.sessions.workspaces_event());
        Ok(daemon.store.call(move |database| records::delete_workspace(database, id)))
    });
    stored.await?.await
}

/// Read from the main checkout, so that no agent's branch can change it.
pub fn setup(folder: &Path) -> Result<Option<Setup>> {
    Ok(config::setup_command(folder)?.map(|command| Setup { folder: folder.into(), command }))
}

pub async fn survey(link: &Link, id: WorkspaceId) -> Result<Survey> {
    let Workspace { folders, trusted, .. } = get(link, id).await?;
    blocking(move || {
        let setups = folders.iter().map(|folder| setup(folder)).collect::<Result<Vec<_>>>()?;
        let found = folders.first().map(|folder| git::locate(folder)).transpose()?.flatten();
        Ok(Survey {
            repository: found.map(|found| git::survey(&found.repository)).transpose()?,
            untrusted: setups.into_iter().flatten().filter(|setup| !trusted.contains(setup)).collect(),
        })
    })
    .await
}

/// Each is spelled as the text began, and ends in a slash. Hidden ones come only after a dot.
pub async fn folders(text: String, environment: Environment) -> Result<Vec<String>> {
    blocking(move || {
        let (parent, start) = text.rsplit_once('/').unwrap_or(("~", text.trim_start_matches('~')));
        // Half a path is usual while someone types.
        let entries =
            std::fs::read_dir(at_home(Path::new(&format!("{parent}/")), &environment)).into_iter().flatten().flatten();
        let fits = |name: &str| {
            name.to_lowercase().starts_with(&start.to_lowercase()) && name.starts_with('.') == start.starts_with('.')
        };
        let fitting = entries.filter(|entry| entry.file_name().to_str().is_some_and(fits) && entry.path().is_dir());
        let mut found: Vec<_> = fitting.map(|entry| format!("{parent}/{}/", entry.file_name().display())).collect();
        found.sort();
        found.truncate(MOST_SUGGESTIONS);
        Ok(found)
    })
    .await
}

pub async fn files(link: &Link, pane: PaneId, text: String) -> Result<Vec<String>> {
    use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
    let folder = link.with(move |daemon| Ok(daemon.panes.get(pane)?.directory())).await?;
    blocking(move || {
        let mut matcher = nucleo_matcher::Matcher::new(nucleo_matcher::Config::DEFAULT.match_paths());
        let pattern = Pattern::new(&text, CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy);
        let mut found = pattern.match_list(git::files(&folder, MOST_FILES)?, &mut matcher);
        found.sort_by_key(|(path, score)| (std::cmp::Reverse(*score), path.len()));
        Ok(found.into_iter().take(MOST_SUGGESTIONS).map(|(path, _)| path).collect())
    })
    .await
}
