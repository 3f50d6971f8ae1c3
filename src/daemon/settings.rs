//! Keeps the settings in step with their files.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::Notify;

use super::Daemon;
use super::pane::Command;
use crate::base::paths::Paths;
use crate::config::{self, Change, Settings};
use crate::host::watch::FolderWatcher;
use crate::protocol::Event;

/// An editor's save is several steps, and between them the file is empty or missing.
const QUIET: Duration = Duration::from_millis(80);
/// A folder that never falls quiet is read anyway.
const LONGEST_DELAY: Duration = Duration::from_secs(1);

pub struct LiveSettings {
    /// The last good ones.
    pub current: Arc<Settings>,
    pub problem: Option<String>,
    watcher: Option<FolderWatcher>,
    changed: Arc<Notify>,
    /// The first and the latest change that are not read yet.
    unread: Option<(Instant, Instant)>,
}

impl LiveSettings {
    pub fn load(paths: &Paths) -> Self {
        let changed = Arc::new(Notify::new());
        let notify = changed.clone();
        let mut watcher = FolderWatcher::new(move || notify.notify_one())
            .inspect_err(|error| tracing::warn!("settings will not reload on save: {error:#}"))
            .ok();
        let (current, problem) = match read(paths, &mut watcher) {
            Ok(settings) => (settings, None),
            Err(problem) => (Settings::default(), Some(problem)),
        };
        Self { current: Arc::new(current), problem, watcher, changed, unread: None }
    }

    pub fn as_events(&self) -> impl Iterator<Item = Event> {
        let problem = self.problem.is_some().then(|| Event::SettingsProblem(self.problem.clone()));
        std::iter::once(Event::Settings(self.current.clone())).chain(problem)
    }

    pub async fn files_changed(&self) {
        self.changed.notified().await;
    }

    pub fn reload_soon(&mut self) {
        let now = Instant::now();
        self.unread = Some((self.unread.map_or(now, |(first, _)| first), now));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.unread.map(|(first, latest)| (latest + QUIET).min(first + LONGEST_DELAY))
    }
}

/// Watches first, so that no change falls between reading and watching.
fn read(paths: &Paths, watcher: &mut Option<FolderWatcher>) -> Result<Settings, String> {
    if let Some(watcher) = watcher {
        watcher.watch(config::watched_paths(&paths.config_directory));
    }
    config::load(&paths.config_directory).map_err(|error| error.to_string())
}

impl Daemon {
    pub(super) fn change_settings(&mut self, changes: &[Change]) -> Result<()> {
        config::save_changes(&self.paths.config_directory, changes)?;
        self.reload_settings();
        Ok(())
    }

    pub(super) fn reload_settings(&mut self) {
        self.settings.unread = None;
        let result = read(&self.paths, &mut self.settings.watcher);
        let problem = result.as_ref().err().cloned();
        if let Ok(settings) = result
            && settings != *self.settings.current
        {
            let settings = Arc::new(settings);
            self.panes.iter().for_each(|pane| self.panes.tell(pane.info.id, Command::Configure(settings.clone())));
            self.clients.tell_observers(&Event::Settings(settings.clone()));
            if !settings.sessions.notifications {
                self.notifications.withdraw_all();
            }
            self.settings.current = settings;
        }
        if problem != self.settings.problem {
            self.clients.tell_observers(&Event::SettingsProblem(problem.clone()));
            self.settings.problem = problem;
        }
    }
}
