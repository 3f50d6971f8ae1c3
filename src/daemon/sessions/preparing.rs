//! Makes the worktrees of a session and of its members: all of them, or none.

use std::collections::BTreeSet;

use anyhow::Result;

use super::sites::{self, Made, Provided, Provider};
use super::{naming, workspaces};
use crate::daemon::Daemon;
use crate::daemon::tasks::{Link, blocking};
use crate::git::Git;
use crate::model::pane::Environment;
use crate::model::session::{Checkout, Session, Site, Workspace};

/// The folders of the members that have none of their own.
pub enum Shared {
    At(Site),
    Present(Vec<Checkout>),
}

/// Folders that are ready to work in.
pub struct Prepared {
    pub checkouts: Vec<Checkout>,
    /// Those of each owner.
    pub own: Vec<Vec<Checkout>>,
    pub first_port: Option<u16>,
    pub notes: Vec<String>,
    pub made: Vec<Made>,
}

/// `owners` are the members that get their own worktrees. The caller holds the worktrees.
pub async fn prepare(
    link: &Link,
    workspace: Workspace,
    shared: Shared,
    topic: Option<String>,
    owners: Vec<String>,
    environment: &Environment,
) -> Result<Prepared> {
    let git = Git(environment.clone());
    let (provider, ports) = link.with(|daemon| Ok((daemon.provider(git), daemon.ports_in_use()))).await?;
    blocking(move || {
        // A mistake in the file should leave no worktree behind.
        let may_make = !owners.is_empty() || !matches!(shared, Shared::At(Site::Folder));
        let setups = workspace.folders.iter().filter(|_| may_make).map(|folder| workspaces::setup(folder));
        let setups = setups.collect::<Result<Vec<_>>>()?;
        let mut provided = Provided::default();
        let provide = || {
            let checkouts = match shared {
                Shared::At(site) => provider.provide(&workspace.folders, &site, topic.as_deref(), &mut provided)?,
                Shared::Present(checkouts) => checkouts,
            };
            let branch = checkouts.iter().find_map(|checkout| checkout.worktree.as_ref().and(checkout.branch.clone()));
            let stem = naming::stem(branch.or(topic).as_deref());
            anyhow::Ok((provider.fork(&checkouts, &stem, &owners, &mut provided)?, checkouts))
        };
        let (mut own, mut checkouts) = provide().map_err(|error| sites::undo(&provider.git, &provided.made, error))?;
        let Provided { made, mut notes } = provided;
        let new: BTreeSet<_> = made.iter().map(|made| made.top.as_path()).collect();
        for (setup, checkout) in own.iter_mut().chain([&mut checkouts]).flat_map(|each| setups.iter().zip(each)) {
            match setup.as_ref().filter(|_| new.contains(checkout.root())) {
                Some(setup) if workspace.trusted.contains(setup) => checkout.setup = Some(setup.clone()),
                Some(setup) => notes.push(format!(
                    "The set-up command of {:?} was not run, since you have not trusted it: {}",
                    setup.folder, setup.command
                )),
                None => {}
            }
        }
        Ok(Prepared { checkouts, own, first_port: sites::free_ports(&ports), notes, made })
    })
    .await
}

impl Daemon {
    fn provider(&self, git: Git) -> Provider {
        let checkouts = self.sessions.iter().flat_map(Session::all_checkouts);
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
