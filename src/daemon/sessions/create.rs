//! A new session: its worktrees, its record, its set-up command and its agent.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::sites::{self, Provided, Provider};
use super::{hold_worktrees, naming, records, take_turn, waking, workspaces};
use crate::base::{PaneId, SessionId, Time};
use crate::daemon::clients::ClientId;
use crate::daemon::tasks::{Link, blocking};
use crate::daemon::{Daemon, agents, mail};
use crate::git::Git;
use crate::model::agent::AgentChoice;
use crate::model::pane::{Environment, Exit, Launch};
use crate::model::session::{Checkout, Draft, Member, Phase, Session, Setup, Site, Workspace};
use crate::protocol::{Event, SessionReply};

/// Folders that are ready to work in.
pub struct Prepared {
    pub checkouts: Vec<Checkout>,
    pub first_port: Option<u16>,
    pub notes: Vec<String>,
}

pub async fn session(link: &Link, client: ClientId, draft: Draft, environment: Environment) -> Result<SessionReply> {
    let Draft { workspace, name, prompt, choice, profile: _, site, approvals, despite_memory } = draft;
    let name = name.as_deref().map(naming::name).transpose()?.flatten();
    let prompt = prompt.filter(|prompt| !prompt.trim().is_empty());
    let prompt = prompt.map(|prompt| mail::check(&prompt, &[])).transpose()?;
    let topic = prompt.as_deref().and_then(naming::topic);
    let agents::Checked { choice, memory_bytes, mut notes } = agents::check(link, choice, environment.clone()).await?;
    if !despite_memory
        && let Some(available_bytes) = link.with(move |daemon| Ok(daemon.memory_short_of(memory_bytes))).await?
    {
        return Ok(SessionReply::ShortOfMemory { needed_bytes: memory_bytes, available_bytes });
    }

    let held = hold_worktrees(link).await?;
    let folders = workspaces::get(link, workspace).await?;
    let prepared = prepare(link, folders, site, name.clone().or(topic.clone()), &environment).await?;
    let Prepared { checkouts, first_port, .. } = prepared;
    notes.extend(prepared.notes);
    let stored = link.with(move |daemon| {
        let members = vec![daemon.new_member(choice, &[])];
        let (phase, created) = (Phase::Open, Time::now());
        let session = Session {
            id: SessionId(0),
            workspace,
            name,
            topic,
            pinned: false,
            phase,
            checkouts,
            members,
            approvals,
            first_port,
            created,
            shown: None,
            team: None,
        };
        Ok(daemon.store.call(|database| records::add_session(database, session)))
    });
    let session = stored.await?.await.context("cannot store the session")?;
    let (id, pane) = (session.id, session.members[0].pane);
    link.with(move |daemon| {
        daemon.clients.tell_observers(&Event::Sessions(vec![session.clone()]));
        daemon.sessions.all.insert(id, session);
        daemon.seat_session(id, None, Default::default())?;
        daemon.seat_member(id, pane, None)?;
        daemon.turn_to(client, Some(id));
        Ok(())
    })
    .await?;
    drop(held);

    let _turn = take_turn(link, id).await?;
    let started = async {
        if let Some(prompt) = prompt {
            mail::queue(link, pane, prompt).await?;
        }
        waking::start_member(link, pane, environment).await
    };
    started.await.with_context(|| format!("session {id} is made, but its agent has not started"))?;
    Ok(SessionReply::Created(id, notes))
}

/// The caller holds the worktrees.
pub async fn prepare(
    link: &Link,
    workspace: Workspace,
    site: Site,
    topic: Option<String>,
    environment: &Environment,
) -> Result<Prepared> {
    let git = Git(environment.clone());
    let (provider, ports) = link.with(|daemon| Ok((daemon.provider(git), daemon.ports_in_use()))).await?;
    blocking(move || {
        // A mistake in the file should leave no worktree behind.
        let setups = workspace.folders.iter().filter(|_| site != Site::Folder).map(|folder| workspaces::setup(folder));
        let setups = setups.collect::<Result<Vec<_>>>()?;
        let Provided { mut checkouts, made, mut notes } =
            provider.provide(&workspace.folders, &site, topic.as_deref())?;
        for (setup, checkout) in setups.into_iter().zip(&mut checkouts) {
            let Some(setup) = setup.filter(|_| made.iter().any(|top| top == checkout.root())) else { continue };
            if !workspace.trusted.contains(&setup) {
                notes.push(format!(
                    "The set-up command of {:?} was not run, since you have not trusted it: {}",
                    setup.folder, setup.command
                ));
                continue;
            }
            checkout.setup = Some(setup);
        }
        Ok(Prepared { checkouts, first_port: sites::free_ports(&ports), notes })
    })
    .await
}

pub fn setup_launch(setup: &Setup, folder: &Path, mut environment: Environment) -> Launch {
    environment.set("MUSTER_MAIN_CHECKOUT", &setup.folder);
    let command = ["/bin/sh", "-c", &setup.command].map(Into::into).into();
    Launch { command, directory: Some(folder.into()), environment }
}

impl Daemon {
    /// Runs in the member's pane, where the user sees it, and is followed by the next or by the agent. After one that
    /// fails, the pane shows that, and the agent waits to be woken. One that Muster ends stays due.
    pub(super) fn run_setup(
        &mut self,
        id: SessionId,
        pane: PaneId,
        launch: Launch,
        environment: Environment,
    ) -> Result<()> {
        let folder = launch.directory.clone();
        self.sessions.environments.insert(pane, environment.clone());
        let next = move |daemon: &mut Daemon, exit| {
            let has_failed = exit != Exit::Code(0);
            daemon.note_in_session(id, |session| {
                let is_over =
                    |checkout: &&mut Checkout| has_failed || folder.as_deref() == Some(checkout.path.as_os_str());
                session.checkouts.iter_mut().filter(is_over).for_each(|checkout| checkout.setup = None);
            });
            if has_failed {
                return daemon.set_exit(pane, exit);
            }
            let link = daemon.link();
            daemon.in_background(async move {
                let woken = waking::wake(&link, pane, environment).await;
                link.with(move |daemon| woken.inspect_err(|_| daemon.show_as_asleep(pane))).await
            });
        };
        self.run_in_pane(pane, launch, Some(Box::new(next)))
    }

    pub(super) fn new_member(&mut self, choice: AgentChoice, others: &[Member]) -> Member {
        let pane = self.panes.next_id();
        self.panes.reserve(pane);
        let name = naming::unused(&choice.agent, |name| others.iter().any(|other| other.name == name));
        Member { name, pane, choice, conversation: None, seat: Default::default() }
    }

    fn provider(&self, git: Git) -> Provider {
        let checkouts = self.sessions.iter().flat_map(|session| &session.checkouts);
        Provider {
            git,
            home: self.paths.worktrees(),
            reserved: checkouts.map(|checkout| checkout.root().into()).collect(),
        }
    }

    pub(super) fn ports_in_use(&self) -> BTreeSet<u16> {
        self.sessions.iter().filter_map(|session| session.first_port).collect()
    }
}
