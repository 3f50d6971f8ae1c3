//! Starts the scripted team of `muster demo` in a scratch repository.

mod clearing;

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::Mutex;

use self::clearing::clear;
pub use self::clearing::remove;
use crate::base::SessionId;
use crate::daemon::Daemon;
use crate::daemon::clients::ClientId;
use crate::daemon::sessions;
use crate::daemon::sizes::Pace;
use crate::daemon::tasks::{Link, blocking};
use crate::git::Git;
use crate::host::files::make_private_directory;
use crate::model::action::Action;
use crate::model::agent::AgentChoice;
use crate::model::demo::{BRANCH, BUILD, MARK, PATCHES, REVIEW, TESTS, conversions_for, without_git_settings};
use crate::model::layout::Preset;
use crate::model::pane::Environment;
use crate::model::profile::{MOST_MEMBERS, Profile, Role, Rules};
use crate::model::session::{Draft, Phase, Session, Site};
use crate::protocol::{MemberChange, SessionReply, SessionRequest};

const AGENT: &str = "muster-demo";
const PROJECT: &str = "units";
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

fn role(name: &str, replicas: u32, capabilities: &[&str]) -> Role {
    let capabilities = capabilities.iter().map(|each| each.to_string()).collect();
    let choice = AgentChoice { agent: AGENT.into(), ..AgentChoice::default() };
    Role { name: name.into(), choice, replicas, capabilities, own_worktree: name != LEAD, lazy: false }
}

fn is_scripted(session: &Session) -> bool {
    !session.members.is_empty() && session.members.iter().all(|member| member.choice.agent == AGENT)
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
    clear(link, client, &environment, false).await.context("cannot delete the earlier demo")?;

    let (home, git) = (link.with(|daemon| Ok(daemon.paths.demo())).await?, Git(environment.clone()));
    let folder = blocking(move || {
        make_private_directory(&home)?;
        let files = [
            ("README.md", include_str!("../../../../demo/project/README.md")),
            ("check.sh", include_str!("../../../../demo/project/check.sh")),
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
        clear(link, client, &environment, false).await?;
        bail!("memory is too short for a demo of {agents} agents")
    };
    link.with(move |daemon| {
        daemon.desks.put_next(id);
        daemon.in_background(grow(daemon.link(), id, later, environment));
        Ok(id)
    })
    .await
}

impl Daemon {
    /// Fits a demo that is shown for the first time to its window, which may have opened after it was made.
    pub(in crate::daemon) fn present_demo(&mut self, id: SessionId, window: ClientId) {
        let is_new_demo = |session: &Session| session.shown.is_none() && is_scripted(session);
        let seat = self.desks.of_session(id).filter(|_| self.sessions.get(id).is_ok_and(is_new_demo));
        let Some(mut seat) = seat.cloned() else { return };
        let panes = seat.desk.panes();
        seat.desk.tabs.clear();
        seat.desk.spread(&panes, layout(panes.len()), &seat.viewport);
        self.commit(seat, Pace::Single);
        if panes.len() > MOST_IN_TILES {
            // By itself, the wall's action would lead away from a wall that is on view.
            self.send_action(window, Action::Workbench);
            self.send_action(window, Action::Wall);
        }
    }
}
