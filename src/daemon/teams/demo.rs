//! Starts the scripted team of `muster demo` in a scratch repository, and deletes both.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::Mutex;
use uuid::Uuid;

use crate::base::paths::Paths;
use crate::base::{SessionId, WorkspaceId};
use crate::daemon::Daemon;
use crate::daemon::clients::ClientId;
use crate::daemon::sessions;
use crate::daemon::sizes::Pace;
use crate::daemon::tasks::{Link, blocking};
use crate::git::{self, Git};
use crate::host::files::{make_private_directory, unless_gone};
use crate::model::action::Action;
use crate::model::agent::AgentChoice;
use crate::model::demo::{BRANCH, BUILD, MARK, PATCHES, REVIEW, TESTS, conversions_for, without_git_settings};
use crate::model::layout::Preset;
use crate::model::pane::Environment;
use crate::model::profile::{MOST_MEMBERS, Profile, Role, Rules};
use crate::model::session::{Draft, Phase, Session, Site};
use crate::protocol::{MemberChange, SessionChange, SessionReply, SessionRequest};

const AGENT: &str = "muster-demo";
const PROJECT: &str = "units";
/// Starts the name of each folder that waits to be deleted.
const BIN: &str = "muster.demo-bin-";
const LEAD: &str = "lead";
const BUILDER: &str = "builder";
/// Worktrees are made one after another, so a large team would keep the user waiting if it came all at once.
const BUILDERS_AT_A_TIME: u32 = 32;
const MOST_BESIDE_THE_LEAD: usize = 3;
const MEMBERS_A_REVIEWER: u32 = 16;
/// A larger team opens on the wall.
const MOST_IN_TILES: usize = 6;

/// These also hold for the user's own git there, and for the daemon's after a restart.
const SETTINGS: [(&str, &str); 9] = [
    (MARK, "true"),
    ("user.name", "Muster demo"),
    ("user.email", "demo@muster.invalid"),
    ("commit.gpgSign", "false"),
    ("core.hooksPath", "/dev/null"),
    // Git reads the user's files of these two kinds even where no configuration names them.
    ("core.excludesFile", "/dev/null"),
    ("core.attributesFile", "/dev/null"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
];

/// Held while a demo is made or deleted.
static CHANGING: Mutex<()> = Mutex::const_new(());
static EMPTYING: Mutex<()> = Mutex::const_new(());

fn role(name: &str, replicas: u32, capabilities: &[&str]) -> Role {
    let capabilities = capabilities.iter().map(|each| each.to_string()).collect();
    let choice = AgentChoice { agent: AGENT.into(), ..AgentChoice::default() };
    Role { name: name.into(), choice, replicas, capabilities, own_worktree: name != LEAD, lazy: false }
}

fn layout(agents: usize) -> Preset {
    if agents <= MOST_BESIDE_THE_LEAD + 1 { Preset::Main } else { Preset::Grid }
}

/// The team that starts, and how many builders join it later.
fn profile(agents: u32) -> (Profile, u32) {
    let reviewers = if agents < 3 { 0 } else { agents.div_ceil(MEMBERS_A_REVIEWER) };
    let builders = agents - 1 - reviewers;
    let roles = [
        role(LEAD, 1, if builders == 0 { &[BUILD, REVIEW] } else { &[] }),
        role(BUILDER, builders.min(BUILDERS_AT_A_TIME), if reviewers == 0 { &[BUILD, REVIEW] } else { &[BUILD] }),
        role("reviewer", reviewers, &[REVIEW]),
    ];
    let profile = Profile {
        name: "demo".into(),
        description: "Scripted agents".into(),
        rules: Rules::default(),
        lead: LEAD.into(),
        layout: layout(agents as usize),
        roles: roles.into_iter().filter(|role| role.replicas > 0).collect(),
        panes: Vec::new(),
    };
    (profile, builders.saturating_sub(BUILDERS_AT_A_TIME))
}

/// Stops once the demo is closed or replaced.
async fn grow(link: Link, id: SessionId, mut builders: u32, environment: Environment) -> Result<()> {
    while builders > 0 {
        let _changing = CHANGING.lock().await;
        let is_open = move |daemon: &mut Daemon| Ok(daemon.sessions.get(id).is_ok_and(|its| its.phase == Phase::Open));
        if !link.with(is_open).await? {
            break;
        }
        let joining = role(BUILDER, builders.min(BUILDERS_AT_A_TIME), &[BUILD]);
        builders -= joining.replicas;
        let added = sessions::change_members(&link, id, MemberChange::Add(Box::new(joining)), environment.clone());
        added.await.context("cannot add to the demo's team")?;
    }
    Ok(())
}

/// It takes the place of an earlier demo.
pub async fn start(link: &Link, client: ClientId, agents: u32, environment: Environment) -> Result<SessionId> {
    ensure!((1..=MOST_MEMBERS).contains(&(agents as usize)), "a demo has from 1 to {MOST_MEMBERS} agents");
    for program in ["git", "awk"] {
        let found = which::which_in(program, environment.get("PATH"), "/");
        ensure!(found.is_ok(), "the demo needs the program {program}, which is not on the PATH");
    }
    let environment = without_git_settings(environment);
    let _changing = CHANGING.lock().await;
    clear(link, client, &environment).await.context("cannot delete the earlier demo")?;

    let (home, git) = (link.with(|daemon| Ok(daemon.paths.demo())).await?, Git(environment.clone()));
    let folder = blocking(move || {
        make_private_directory(&home)?;
        let files = [
            ("README.md", include_str!("../../../demo/project/README.md")),
            ("check.sh", include_str!("../../../demo/project/check.sh")),
            (TESTS, ""),
            (".gitignore", &format!("/{PATCHES}/\n")),
        ];
        git.start_repository(&home.join(PROJECT), BRANCH, &SETTINGS, &files).map(|()| home.join(PROJECT))
    });
    let ask = |request| sessions::serve(link, client, request, environment.clone());
    let Some(SessionReply::Workspace(workspace)) = ask(SessionRequest::AddWorkspace(vec![folder.await?])).await? else {
        bail!("the demo got no workspace")
    };
    let conversions = conversions_for(agents as usize);
    let draft = Draft {
        workspace,
        name: Some("Demo (scripted)".into()),
        prompt: Some(format!("Add the {conversions} conversions that people ask for most, with tests and a guide.")),
        choice: AgentChoice::default(),
        profile: None,
        site: Site::Folder,
        approvals: None,
        despite_memory: false,
    };
    let window = link.with(move |daemon| Ok(daemon.desks.of_client(client).and_then(|seat| seat.window))).await?;
    let (profile, later) = profile(agents);
    let created = sessions::create(link, window.unwrap_or(client), draft, Some(profile), environment.clone()).await?;
    let SessionReply::Created(id, _) = created else {
        clear(link, client, &environment).await?;
        bail!("memory is too short for a demo of {agents} agents")
    };
    link.with(move |daemon| {
        daemon.desks.put_next(id);
        daemon.in_background(grow(daemon.link(), id, later, environment));
        Ok(id)
    })
    .await
}

/// Gives a note.
pub async fn remove(link: &Link, client: ClientId, environment: Environment) -> Result<Vec<String>> {
    let _changing = CHANGING.lock().await;
    let was_there = clear(link, client, &without_git_settings(environment)).await?;
    empty_bins(link.clone()).await?;
    Ok(vec![if was_there { "The demo is deleted." } else { "There is no demo." }.into()])
}

/// Says whether there was a demo.
async fn clear(link: &Link, client: ClientId, environment: &Environment) -> Result<bool> {
    let paths = link.with(|daemon| Ok(daemon.paths.clone())).await?;
    // Workspaces and git name folders by their real paths.
    let paths = blocking(move || Ok(Paths { state_directory: paths.state_directory.canonicalize()?, ..paths })).await?;
    let home = paths.demo();
    let (workspaces, known) = link.with(move |daemon| daemon.demo_in(&home)).await?;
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

/// Moves the repository, and the worktrees that Muster has made of it, to a bin. Says whether there was one.
fn throw_away(paths: &Paths) -> Result<bool> {
    let (home, repository) = (paths.demo(), paths.demo().join(PROJECT));
    if !home.exists() {
        return Ok(false);
    }
    // Without its own `.git` the folder would be taken for part of a repository around it.
    let worktrees =
        if repository.join(".git/HEAD").exists() { git::survey(&repository)?.worktrees } else { Vec::new() };
    // A repository of the user's may have the same name, and so share this folder.
    let shared = paths.worktrees().join(PROJECT);
    let own = worktrees.into_iter().map(|worktree| worktree.path).filter(|path| path.parent() == Some(&shared));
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

    /// Fits a demo that is shown for the first time to its window, which may have opened after it was made.
    pub(in crate::daemon) fn present_demo(&mut self, id: SessionId, window: ClientId) {
        let is_new_demo = |session: &Session| {
            session.shown.is_none() && session.members.iter().all(|member| member.choice.agent == AGENT)
        };
        let seat = self.desks.of_session(id).filter(|_| self.sessions.get(id).is_ok_and(is_new_demo));
        let Some(mut seat) = seat.cloned() else { return };
        let panes = seat.desk.panes();
        seat.desk.tabs.clear();
        seat.desk.spread(&panes, layout(panes.len()), &seat.viewport);
        self.commit(seat, Pace::Single);
        if panes.len() > MOST_IN_TILES {
            self.send_action(window, Action::Wall);
        }
    }
}
