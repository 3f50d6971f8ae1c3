//! Keeps the files of a CLI's own team in step with its session, and deletes them with it.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::agents::catalog::Catalog;
use crate::agents::definition::Definition;
use crate::agents::native::{self, Roster};
use crate::agents::records;
use crate::base::paths::Paths;
use crate::base::{PaneId, SessionId};
use crate::daemon::Daemon;
use crate::daemon::tasks::{Link, blocking};
use crate::host::files::{make_private_directory, unless_gone};
use crate::model::agent::AgentChoice;
use crate::model::pane::Environment;
use crate::model::session::Session;

/// Held from the look at a session until its roster is written, so that an older one never replaces a newer.
static WRITING: Mutex<()> = Mutex::const_new(());

/// Where a team's files are. That follows from a launch's environment, which is not stored.
#[derive(Default, Serialize, Deserialize)]
struct Traces {
    home: PathBuf,
    folders: BTreeSet<PathBuf>,
}

impl Traces {
    fn file(paths: &Paths, session: &Session) -> PathBuf {
        paths.state_directory.join("native-teams").join(native::team_name(session))
    }

    fn read(file: &Path) -> Result<Option<Self>> {
        let read = match fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        read.with_context(|| format!("cannot read {file:?}"))
    }

    fn write(&self, file: &Path) -> Result<()> {
        let draft = file.with_extension("new");
        file.parent().map(make_private_directory).transpose()?;
        fs::write(&draft, serde_json::to_vec(self)?)
            .and_then(|()| fs::rename(&draft, file))
            .with_context(|| format!("cannot write {file:?}"))
    }
}

/// Refuses members that cannot be in one native team. Each is a name and a checked agent, and the lead comes first.
/// Gives notes.
pub async fn check(link: &Link, members: Vec<(String, String)>) -> Result<Vec<String>> {
    let directory = link.with(|daemon| Ok(daemon.paths.config_directory.clone())).await?;
    blocking(move || {
        let catalog = Catalog::load(&directory)?;
        for (index, (name, agent)) in members.iter().enumerate() {
            native::check(&*catalog.get(agent)?, name, index == 0)?;
            let (lead, leads) = &members[0];
            ensure!(agent == leads, "a native team has one CLI, but {lead} has {leads} and {name} has {agent}");
        }
        let (_, agent) = members.first().context("a team needs a lead")?;
        Ok(catalog.get(agent)?.native_team.gaps.clone())
    })
    .await
}

/// Writes the roster, and makes the launch that of a member. Does nothing for an agent that is in no native team.
pub(super) async fn enrol(
    link: &Link,
    pane: PaneId,
    definition: &Arc<Definition>,
    choice: &mut AgentChoice,
    environment: &mut Environment,
) -> Result<()> {
    let look = move |daemon: &mut Daemon| {
        let session = daemon.sessions.with_member(pane).map(|(session, _)| session);
        Ok(session
            .filter(|session| session.native_lead().is_some())
            .map(|session| (daemon.paths.clone(), session.clone())))
    };
    if link.with(look).await?.is_none() {
        return Ok(());
    }
    let _writing = WRITING.lock().await;
    let (paths, session) = link.with(look).await?.context("the member has left its team")?;
    let (lead, member) = session.native_lead().zip(session.member(pane)).context("the team has no lead")?;
    native::check(definition, &member.name, lead.pane == pane)?;
    Roster::new(definition, &session).enrol(member, choice, environment);

    let home = records::home(&definition.conversation, environment).filter(|home| home.is_absolute());
    let home =
        home.with_context(|| format!("a native team needs an absolute path to {}'s folder", definition.label()))?;
    let definition = definition.clone();
    blocking(move || {
        let (roster, file) = (Roster::new(&definition, &session), Traces::file(&paths, &session));
        let mut traces = Traces { home, ..Traces::read(&file)?.unwrap_or_default() };
        traces.folders.extend(roster.folders(&traces.home)?);
        // First, so that no crash leaves a folder that nothing knows of.
        traces.write(&file)?;
        roster.write(&traces.home, &[])
    })
    .await
}

async fn rewrite(link: &Link, id: SessionId, departed: Vec<String>) -> Result<()> {
    let _writing = WRITING.lock().await;
    let found = link.with(move |daemon| Ok((daemon.paths.clone(), daemon.sessions.get(id).ok().cloned())));
    let (paths, Some(session)) = found.await? else { return Ok(()) };
    blocking(move || {
        let traces = Traces::read(&Traces::file(&paths, &session))?;
        let Some((traces, lead)) = traces.zip(session.native_lead()) else { return Ok(()) };
        let definition = Catalog::load(&paths.config_directory)?.get(&lead.choice.agent)?;
        Roster::new(&definition, &session).write(&traces.home, &departed)
    })
    .await
}

/// Deletes the team's roster, mail and task list.
pub async fn forget(link: &Link, session: &Session) -> Result<()> {
    let file = Traces::file(&link.with(|daemon| Ok(daemon.paths.clone())).await?, session);
    let _writing = WRITING.lock().await;
    blocking(move || {
        let Some(traces) = Traces::read(&file)? else { return Ok(()) };
        for folder in traces.folders {
            unless_gone(fs::remove_dir_all(&folder)).with_context(|| format!("cannot delete {folder:?}"))?;
        }
        fs::remove_file(&file).with_context(|| format!("cannot delete {file:?}"))
    })
    .await
}

impl Daemon {
    /// Takes those who have left off a native team's roster. Whoever joins is put on it as it starts.
    pub(in crate::daemon) fn follow_native_team(&mut self, before: &Session, after: &Session) {
        let members = before.members.iter().filter(|_| before.native_lead().is_some());
        let departed: Vec<_> =
            members.filter(|member| after.member(member.pane).is_none()).map(|member| member.name.clone()).collect();
        if !departed.is_empty() {
            let (link, id) = (self.link(), after.id);
            self.in_background(
                async move { rewrite(&link, id, departed).await.context("cannot update a team's roster") },
            );
        }
    }
}
