//! Ends what no pane has any more, and what sessions have left behind.

use std::collections::HashSet;
use std::future::Future;
use std::os::unix::ffi::OsStrExt;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Result;

use super::Daemon;
use super::tasks::blocking;
use crate::base::SessionId;
use crate::base::paths::Paths;
use crate::host::process::{self, Ending, Owner, Target};
use crate::model::pane::Exit;
use crate::model::session::Session;

/// How long a program has between the hang-up and being killed: enough for an editor or agent to save its state.
pub const GRACE: Duration = Duration::from_secs(2);

pub struct Endings {
    /// The state folder, spelled alike by every daemon that uses it.
    home: Vec<u8>,
    threads: Vec<JoinHandle<()>>,
    /// Children of the daemon's that no pane waits for.
    pub unreaped: Vec<u32>,
}

impl Endings {
    pub fn new(paths: &Paths) -> Self {
        let home = paths.state_directory.canonicalize().unwrap_or_else(|_| paths.state_directory.clone());
        Self { home: home.as_os_str().as_bytes().into(), threads: Vec::new(), unreaped: Vec::new() }
    }

    /// `terminal` is kept until the processes are found, since closing it ends the parents that they are found by.
    pub fn begin(&mut self, target: Target, terminal: impl Send + 'static) {
        let end = move || {
            let ending = Ending::of(target);
            drop(terminal);
            if let Err(error) = ending.finish(GRACE) {
                tracing::warn!("{error:#}");
            }
        };
        self.threads.retain(|ending| !ending.is_finished());
        match std::thread::Builder::new().name("ending".into()).spawn(end) {
            Ok(ending) => self.threads.push(ending),
            Err(error) => tracing::error!("cannot end a pane's programs: {error}"),
        }
    }

    pub fn wait(&mut self) {
        if self.threads.drain(..).filter_map(|ending| ending.join().err()).count() > 0 {
            tracing::error!("some programs may still run");
        }
        self.reap();
    }

    pub fn reap(&mut self) {
        self.unreaped.retain(|pid| reap(*pid).is_none());
    }
}

pub fn reap(pid: u32) -> Option<Exit> {
    process::reap(pid).unwrap_or_else(|error| {
        tracing::error!("cannot learn how process {pid} ended: {error}");
        Some(Exit::Panic)
    })
}

pub async fn end(target: Target) -> Result<()> {
    blocking(move || Ending::of(target).finish(GRACE)).await
}

impl Daemon {
    /// The same for every daemon that has the session, and for no session of another or an earlier state folder.
    pub(super) fn owner(&self, session: &Session) -> Owner {
        Owner::named(&[format!("{} {} ", session.id, session.created.0).as_bytes(), &self.endings.home].concat())
    }

    /// Ends what the session's programs have started and left behind, wherever it is in the process tree. It begins
    /// when awaited, which is best after `stop_programs`: a second signal would cut an agent's last save short.
    pub(super) fn end_stragglers(&mut self, session: SessionId) -> impl Future<Output = Result<()>> + Send + use<> {
        let owner = self.sessions.get(session).map(|session| self.owner(session));
        async { end(Target::Owners(HashSet::from([owner?]))).await }
    }

    /// Blocks until they are gone.
    pub(super) fn end_all_stragglers(&mut self) {
        let owners: HashSet<_> = self.sessions.iter().map(|session| self.owner(session)).collect();
        if !owners.is_empty() {
            self.endings.begin(Target::Owners(owners), ());
            self.endings.wait();
        }
    }
}
