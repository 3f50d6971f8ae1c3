//! Notices an agent that the user has started by hand, and its end.

use jiff::tz::TimeZone;

use super::Running;
use crate::agents::attention::Event;
use crate::agents::catalog::Catalog;
use crate::agents::launch::mode_in;
use crate::agents::sight::Sight;
use crate::base::{PaneId, Time};
use crate::daemon::Daemon;
use crate::daemon::tasks::blocking;
use crate::host::process;

impl Daemon {
    fn foreground_of(&self, pane: PaneId) -> Option<u32> {
        self.panes.get(pane).ok()?.program()?.pty.foreground()
    }

    /// Call it when another job may have the pane's terminal.
    pub(in crate::daemon) fn look_for_agent(&mut self, pane: PaneId) {
        let known = self.agents.running.get(&pane).map(|agent| (agent.job, agent.records.is_some()));
        if known.is_some_and(|(_, is_launched)| is_launched) {
            return;
        }
        let Some(job) = self.foreground_of(pane).filter(|job| known.is_none_or(|(known, _)| known != *job)) else {
            return;
        };
        // One that is only suspended is found again when it comes back.
        if let Some(agent) = self.agents.running.get(&pane) {
            let status = agent.attention.sight().status.clone();
            self.forget_agent(pane);
            self.update_pane(pane, |pane| (pane.info.agent, pane.info.status.summary) = (None, status));
        }
        // A launcher keeps its process when it becomes the agent.
        let Some(name) = process::describe(job).map(|leader| leader.name) else { return };
        let seen = (job, name.clone());
        let is_shell = || self.panes.get(pane).ok().and_then(|pane| pane.program()).is_some_and(|it| it.prompts(job));
        if self.agents.examined.insert(pane, seen.clone()) == Some(seen) || is_shell() {
            return;
        }
        let (directory, link) = (self.paths.config_directory.clone(), self.link());
        self.in_background(async move {
            let agent = blocking(move || {
                let arguments = process::arguments(job).unwrap_or_default();
                // `muster agent list` tells of a folder that cannot be read.
                let catalog = Catalog::load(&directory).unwrap_or_else(|_| Catalog::built_in());
                Ok(catalog.recognise(&name, &arguments).map(|definition| {
                    let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
                    let mode = mode_in(&definition, &words);
                    let mode = definition.modes.iter().position(|each| mode.is_some_and(|mode| mode.name == each.name));
                    Running::new(definition, job, mode, TimeZone::system())
                }))
            });
            let Some(mut agent) = agent.await? else { return Ok(()) };
            link.with(move |daemon| {
                if daemon.foreground_of(pane) == Some(job) && !daemon.agents.runs_in(pane) {
                    // Until the pane has looked, the state that the program has reported stands.
                    let status = daemon.panes.get(pane)?.info.status.summary.clone();
                    agent.attention.take(Event::Saw(Sight::of(&agent.definition, status, "", "")), Time::now());
                    daemon.adopt(pane, agent);
                }
                Ok(())
            })
            .await
        });
    }
}
