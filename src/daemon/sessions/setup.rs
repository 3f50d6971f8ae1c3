//! A new worktree's set-up command, and the programs that wait for it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Sessions, waking};
use crate::base::{PaneId, SessionId};
use crate::daemon::Daemon;
use crate::model::pane::{Environment, Exit, Launch};
use crate::model::session::{Checkout, Session};

/// The set-up of the folders that a session's members share.
pub struct SharedSetup {
    runner: PaneId,
    waiting: BTreeMap<PaneId, Environment>,
}

impl SharedSetup {
    pub fn forget(&mut self, pane: PaneId) {
        self.waiting.remove(&pane);
    }
}

impl Sessions {
    /// Where the pane that runs a set-up goes, the first of those that wait for it runs it again.
    pub(super) fn hand_setup_over(&mut self, pane: PaneId) {
        let left = self.setups.extract_if(.., |_, setup| setup.runner == pane).flat_map(|(_, setup)| setup.waiting);
        left.for_each(|(other, environment)| self.waves.add(other, &environment));
    }
}

pub fn shell_line(line: &str, folder: &Path, environment: Environment) -> Launch {
    Launch { command: ["/bin/sh", "-c", line].map(Into::into).into(), directory: Some(folder.into()), environment }
}

fn checkouts_mut(session: &mut Session, pane: PaneId) -> &mut [Checkout] {
    let owner = session.members.iter_mut().find(|member| member.pane == pane && !member.seat.checkouts.is_empty());
    owner.map_or(&mut session.checkouts, |member| &mut member.seat.checkouts)
}

impl Daemon {
    /// Whether the pane's program starts by itself after a set-up that runs in another pane.
    pub(in crate::daemon) fn waits_for_setup(&self, pane: PaneId) -> bool {
        let runs = |setup: &SharedSetup| self.panes.get(setup.runner).is_ok_and(|runner| runner.is_running());
        self.sessions.setups.values().any(|setup| setup.waiting.contains_key(&pane) && runs(setup))
    }

    /// Whether the pane's folders are ready. If not, the pane runs the command that is due or waits for the pane that
    /// does, and is woken afterwards.
    pub(super) fn set_up(&mut self, id: SessionId, pane: PaneId, environment: &Environment) -> Result<bool> {
        let session = self.sessions.get(id)?;
        let shares = session.member(pane).is_none_or(|member| member.seat.checkouts.is_empty());
        let due = session.checkouts_at(pane).iter().find_map(|each| Some((each.setup.clone()?, each.path.clone())));
        let Some((setup, folder)) = due else {
            let over = shares.then(|| self.sessions.setups.remove(&id)).flatten();
            for (other, environment) in over.into_iter().flat_map(|over| over.waiting) {
                if other != pane {
                    self.sessions.waves.add(other, &environment);
                }
            }
            return Ok(true);
        };
        if shares {
            let new = SharedSetup { runner: pane, waiting: BTreeMap::new() };
            let shared = self.sessions.setups.entry(id).or_insert(new);
            if self.panes.get(shared.runner).is_ok_and(|runner| runner.is_running() && runner.info.agent.is_none()) {
                shared.waiting.insert(pane, environment.clone());
                return Ok(false);
            }
            shared.runner = pane;
        }
        let mut launch = shell_line(&setup.command, &folder, environment.clone());
        launch.environment.set("MUSTER_MAIN_CHECKOUT", &setup.folder);
        self.run_setup(id, pane, launch, environment.clone()).map(|()| false)
    }

    /// Runs where the user sees it, and is followed by the next or by the pane's own program. After one that fails, the
    /// pane shows that, and waits to be woken. One that Muster ends stays due.
    fn run_setup(&mut self, id: SessionId, pane: PaneId, launch: Launch, environment: Environment) -> Result<()> {
        let folder = launch.directory.clone().context("a set-up command needs a folder")?;
        self.sessions.environments.insert(pane, environment.clone());
        let next = move |daemon: &mut Daemon, exit| {
            let has_failed = exit != Exit::Code(0);
            daemon.note_in_session(id, |session| {
                let is_over = |checkout: &&mut Checkout| has_failed || folder == checkout.path.as_os_str();
                checkouts_mut(session, pane).iter_mut().filter(is_over).for_each(|checkout| checkout.setup = None);
            });
            if has_failed {
                return daemon.set_exit(pane, exit);
            }
            let link = daemon.link();
            daemon.in_background(async move {
                let woken = waking::wake_now(&link, pane, environment).await;
                link.with(move |daemon| woken.inspect_err(|_| daemon.show_as_asleep(pane))).await
            });
        };
        self.run_in_pane(pane, launch, Some(Box::new(next)))
    }
}
