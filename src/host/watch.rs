//! Says when something changes in a set of folders.

use std::path::PathBuf;

use anyhow::Result;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

pub struct FolderWatcher {
    watcher: RecommendedWatcher,
    watched: Vec<PathBuf>,
}

impl FolderWatcher {
    /// `changed` runs on another thread, and must not block.
    pub fn new(changed: impl Fn() + Send + 'static) -> Result<Self> {
        let handler = move |event: notify::Result<Event>| match event {
            Ok(_) => changed(),
            Err(error) => tracing::warn!("cannot follow changes to files: {error}"),
        };
        // The mask leaves out reads, our own among them.
        let watcher = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE))?;
        Ok(Self { watcher, watched: Vec::new() })
    }

    /// Watches each folder anew, since it may have been replaced by another of the same name.
    pub fn watch(&mut self, folders: Vec<PathBuf>) {
        for folder in std::mem::replace(&mut self.watched, folders) {
            if let Err(error) = self.watcher.unwatch(&folder) {
                tracing::debug!("{} went with its watch: {error}", folder.display());
            }
        }
        for folder in &self.watched {
            if let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                tracing::warn!("cannot watch {}: {error}", folder.display());
            }
        }
    }
}
