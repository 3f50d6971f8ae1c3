//! Checks a choice of agent, and launches it.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use uuid::Uuid;

use super::{Records, Running};
use crate::agents::attention::Event;
use crate::agents::catalog::{Catalog, gaps};
use crate::agents::definition::Definition;
use crate::agents::launch::{self, Opening, Recipe, Wish};
use crate::agents::membership::Membership;
use crate::agents::records;
use crate::base::paths::{HOOK_SOCKET_VARIABLE, HOOK_VARIABLE, Paths, own_program};
use crate::base::{PaneId, Time};
use crate::daemon::mcp;
use crate::daemon::pane::Command;
use crate::daemon::tasks::{Link, blocking};
use crate::host::files::make_private_directory;
use crate::model::agent::{AgentChoice, Conversation};
use crate::model::pane::{Environment, Launch};
use crate::protocol::{AgentReply, Reply};

pub struct AgentStart {
    pub pane: PaneId,
    pub choice: AgentChoice,
    /// To resume. One that the CLI has no record of starts afresh.
    pub conversation: Option<Conversation>,
    /// It starts in the first, and may work in all.
    pub folders: Vec<PathBuf>,
    /// The main checkout, where the first folder is in a linked worktree.
    pub repository: Option<PathBuf>,
    pub environment: Environment,
}

/// A choice that can be launched.
pub struct Checked {
    /// With the agent's name filled in and spelled as its definition does.
    pub choice: AgentChoice,
    /// What one such agent usually takes.
    pub memory_bytes: u64,
    /// What Muster cannot do for this launch.
    pub notes: Vec<String>,
}

struct Found {
    paths: Paths,
    definition: Arc<Definition>,
    program: PathBuf,
    choice: AgentChoice,
    team: Option<Membership>,
    environment: Environment,
}

async fn find(link: &Link, mut choice: AgentChoice, environment: Environment) -> Result<Found> {
    let settings = link.with(|daemon| Ok((daemon.paths.clone(), daemon.settings.current.sessions.agent.clone())));
    let (paths, usual) = settings.await?;
    blocking(move || {
        if choice.agent.trim().is_empty() {
            choice.agent = usual.unwrap_or_default();
        }
        let (definition, program) = Catalog::load(&paths.config_directory)?.installed(&choice.agent, &environment)?;
        let choice = launch::settle(&definition, choice)?;
        Ok(Found { paths, definition, program, choice, team: None, environment })
    })
    .await
}

impl Found {
    fn recipe(&self, opening: Opening, folders: &[PathBuf], trusted: bool, files: &Path) -> Result<Recipe> {
        let (choice, environment, secret) = (&self.choice, self.environment.clone(), Uuid::new_v4().to_string());
        let team = self.team.as_ref();
        launch::recipe(&self.definition, Wish { choice, opening, folders, trusted, files, secret, team, environment })
    }

    fn launch(&self, recipe: Recipe, folder: &Path) -> Launch {
        let command = std::iter::once(self.program.clone().into()).chain(recipe.arguments).collect();
        Launch { command, directory: Some(folder.into()), environment: recipe.environment }
    }
}

/// Fails with the cause, such as the install hint. An empty name is the settings' agent, or the first installed.
/// In a team, it also fails where the CLI cannot keep to the team's rules.
pub async fn check(
    link: &Link,
    choice: AgentChoice,
    team: Option<Membership>,
    environment: Environment,
) -> Result<Checked> {
    let found = Found { team, ..find(link, choice, environment).await? };
    let notes = found.recipe(Opening::New(String::new()), &[], false, &found.paths.launches())?.notes;
    let Found { definition, choice, .. } = found;
    let memory_bytes = definition.memory_megabytes * 1_000_000;
    Ok(Checked { choice, memory_bytes, notes: [notes, gaps(&definition)].concat() })
}

/// Runs the agent in a pane that has no program.
pub async fn start(link: &Link, start: AgentStart) -> Result<()> {
    let AgentStart { pane, choice, conversation, folders, repository, environment } = start;
    let mut found = find(link, choice, environment).await?;
    let team =
        link.with(move |daemon| Ok(daemon.sessions.with_member(pane).and_then(|(its, _)| Membership::of(its, pane))));
    found.team = team.await?;
    if found.team.as_ref().is_some_and(Membership::is_on_bus) {
        mcp::admit(link, pane).await?.add_to(&mut found.environment);
    }
    super::native::enrol(link, pane, &found.definition, &mut found.choice, &mut found.environment).await?;
    let (mut launch, mut agent) = blocking(move || prepare(found, conversation, folders, repository)).await?;
    link.with(move |daemon| {
        launch.environment.set(HOOK_VARIABLE, own_program()?);
        launch.environment.set(HOOK_SOCKET_VARIABLE, &daemon.paths.socket);
        if !daemon.panes.get(pane)?.is_running() {
            daemon.panes.tell(pane, Command::Divide);
        }
        daemon.run_in_pane(pane, launch, None)?;
        agent.job = daemon.panes.get(pane)?.info.pid.unwrap_or_default();
        if let Some(conversation) = agent.records.as_ref().and_then(|records| records.conversation.clone()) {
            daemon.conversation_changed(pane, conversation);
        }
        daemon.adopt(pane, agent);
        Ok(())
    })
    .await
}

fn prepare(
    found: Found,
    known: Option<Conversation>,
    folders: Vec<PathBuf>,
    repository: Option<PathBuf>,
) -> Result<(Launch, Running)> {
    let Found { paths, definition, choice, environment, .. } = &found;
    let folder = folders.first().context("an agent needs a folder")?;
    let home = records::home(&definition.conversation, environment).unwrap_or_default();
    let reopened = known.and_then(|known| records::reopen(&definition.conversation, &home, known, folder));
    let (opening, known) = reopened.unzip();
    let resumes = opening.is_some();
    let opening = opening.unwrap_or_else(|| Opening::New(Uuid::new_v4().to_string()));
    let trusted = repository.is_some_and(|repository| records::has_consent(definition, &home, folder, &repository));

    make_private_directory(&paths.launches())?;
    let mut files = tempfile::Builder::new();
    let files = files.prefix(&definition.name).permissions(PermissionsExt::from_mode(0o700));
    let files = files.tempdir_in(paths.launches()).context("cannot make a folder for the agent's launch")?;
    let mut recipe = found.recipe(opening, &folders, trusted, files.path())?;
    for (path, text) in &recipe.files {
        let path = files.path().join(path);
        let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, text));
        written.with_context(|| format!("cannot write {path:?}"))?;
    }

    if found.team.is_some() && definition.team.as_ref().is_none_or(|team| team.by_shell) {
        // So that it finds `muster`, however that was started.
        let path = std::env::split_paths(environment.get("PATH").unwrap_or_default());
        let path = std::env::join_paths(path.chain(own_program()?.parent().map(PathBuf::from)));
        recipe.environment.set("PATH", path.context("cannot put Muster's folder on the agent's PATH")?);
    }

    let transcript = known.and_then(|known| known.transcript);
    let conversation = recipe.conversation.take().map(|id| Conversation { id, transcript });
    let mode = launch::mode_in(definition, &choice.arguments).map(|mode| &mode.name).or(choice.mode.as_ref());
    let mode = definition.modes.iter().position(|each| Some(&each.name) == mode);
    let mut agent = Running {
        records: Some(Records { home, folder: folder.clone(), launched: SystemTime::now(), conversation }),
        owes_hook: found.team.as_ref().is_some_and(|team| team.only_delegates() || recipe.late_instructions.is_some()),
        late_instructions: recipe.late_instructions.take(),
        _files: Some(files),
        ..Running::new(definition.clone(), 0, mode, zone_of(environment))
    };
    if resumes {
        agent.attention.take(Event::Resumes, Time::now());
    }
    if recipe.has_prompt {
        agent.attention.take(Event::HasPrompt, Time::now());
    }
    Ok((found.launch(recipe, folder), agent))
}

/// The zone in which a CLI with this environment writes times.
fn zone_of(environment: &Environment) -> TimeZone {
    let named = environment.get("TZ").and_then(|name| name.to_str());
    named.and_then(|name| TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok()).unwrap_or_else(TimeZone::system)
}

/// The command that the client runs itself, so that it has the output and the status.
pub async fn headless(
    link: &Link,
    choice: AgentChoice,
    prompt: String,
    folder: PathBuf,
    environment: Environment,
) -> Result<Reply> {
    let found = find(link, choice, environment).await?;
    let folders = [folder];
    let mut recipe = found.recipe(Opening::Headless(prompt), &folders, false, Path::new(""))?;
    let notes = std::mem::take(&mut recipe.notes);
    Ok(Reply::Agent(AgentReply::Headless { launch: found.launch(recipe, &folders[0]), notes }))
}
