//! The environment that a client's programs get: its own, completed by the login shell where it has no terminal.

mod window;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::future::Future;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::watch;

use super::Daemon;
use super::clients::ClientId;
use crate::base::paths::HOME_VARIABLE;
use crate::host::login;
use crate::host::process::MARK_VARIABLE;
use crate::model::pane::Environment;

/// Version managers take a second or two, and several times that on a machine that has just started.
const PATIENCE: Duration = Duration::from_secs(10);
/// Each command of a script is a client of its own, and should not run the start-up files again.
const SCRIPT_SPAN: Duration = Duration::from_secs(60);
const MOST_SCRIPTS: usize = 16;
/// These differ between the commands of one script, and the shell sets its own.
const PASSING: &[&str] = &["_", "OLDPWD", "PWD", "SHLVL"];

/// What the shell says, or why it does not.
#[derive(Clone)]
pub struct Answer(watch::Receiver<Option<Result<Environment, String>>>);

#[derive(Default)]
pub struct LoginShells {
    /// `None` for a window that has not needed it yet.
    windows: BTreeMap<ClientId, Option<Answer>>,
    /// By a hash of all that the shell was started with, so that no client gets what came of another's variables.
    scripts: Vec<(u64, Instant, Answer)>,
    hasher: RandomState,
    threads: Vec<JoinHandle<()>>,
    leaving: Arc<AtomicBool>,
}

impl Answer {
    pub async fn get(mut self) -> Result<Environment, String> {
        let answer = self.0.wait_for(Option::is_some).await.ok().and_then(|answer| answer.clone());
        answer.unwrap_or_else(|| Err("the login shell cannot be asked; the daemon's log has the cause".into()))
    }
}

impl LoginShells {
    pub fn ask(&mut self, own: &Environment) -> Answer {
        let (sender, answer) = watch::channel(None);
        let (start, leaving) = (lasting(own), self.leaving.clone());
        let ask = move || {
            let answer = login::ask(&start, PATIENCE, || !leaving.load(Ordering::Relaxed));
            let answer = answer.map_err(|error| format!("{error:#}")).inspect_err(|cause| tracing::warn!("{cause}"));
            sender.send_replace(Some(answer));
        };
        self.threads.retain(|thread| !thread.is_finished());
        match std::thread::Builder::new().name("login shell".into()).spawn(ask) {
            Ok(thread) => self.threads.push(thread),
            Err(error) => tracing::error!("cannot ask the login shell: {error}"),
        }
        Answer(answer)
    }

    /// Each window asks anew, so that opening one takes up a change to the start-up files.
    fn for_window(&mut self, window: ClientId, own: &Environment) -> Answer {
        let answer = self.windows.remove(&window).flatten().unwrap_or_else(|| self.ask(own));
        self.windows.insert(window, Some(answer.clone()));
        answer
    }

    fn for_script(&mut self, own: &Environment) -> Answer {
        let key = self.hasher.hash_one(BTreeMap::from_iter(lasting(own).0));
        self.scripts.retain(|(_, asked, _)| asked.elapsed() < SCRIPT_SPAN);
        if let Some((.., answer)) = self.scripts.iter().find(|(each, ..)| *each == key) {
            return answer.clone();
        }
        let answer = self.ask(own);
        self.scripts.insert(0, (key, Instant::now(), answer.clone()));
        self.scripts.truncate(MOST_SCRIPTS);
        answer
    }

    pub fn forget(&mut self, client: ClientId) {
        self.windows.remove(&client);
    }

    /// Blocks until the shells that have not answered are ended.
    pub fn give_up(&mut self) {
        self.leaving.store(true, Ordering::Relaxed);
        if self.threads.drain(..).filter_map(|thread| thread.join().err()).count() > 0 {
            tracing::error!("a login shell may still run");
        }
    }
}

impl Daemon {
    pub(super) fn environment_of(&mut self, client: ClientId) -> impl Future<Output = Environment> + Send + use<> {
        let mut own = self.clients.environment(client);
        // Git and the shell, which the daemon runs with this, are no part of the session that the client is in.
        own.0.retain(|(name, _)| name != MARK_VARIABLE);
        let shells = &mut self.login_shells;
        let is_window = shells.windows.contains_key(&client);
        let answer = lacks_login(&own)
            .then(|| if is_window { shells.for_window(client, &own) } else { shells.for_script(&own) });
        async move {
            let Some(answer) = answer else { return own };
            match answer.get().await {
                Ok(login) => merge(own, login, is_window),
                Err(_) => own,
            }
        }
    }
}

/// A desktop that was started from the console hands the console's `TERM` to all that it launches.
fn lacks_login(own: &Environment) -> bool {
    let has_terminal =
        own.get("TERM").is_some_and(|name| !["dumb", "linux", "unknown"].iter().any(|none| name == *none));
    !has_terminal && !own.0.is_empty()
}

fn lasting(own: &Environment) -> Environment {
    let lasts = |name: &OsStr| name != MARK_VARIABLE && !PASSING.iter().any(|passing| name == *passing);
    Environment(own.0.iter().filter(|(name, _)| lasts(name)).cloned().collect())
}

/// A launcher has the desktop's defaults, which the shell improves on. A script has what its author chose.
fn merge(own: Environment, login: Environment, shell_leads: bool) -> Environment {
    let folders = |environment: &Environment| -> Vec<_> {
        environment.get("PATH").into_iter().flat_map(std::env::split_paths).collect()
    };
    let (mut path, added) = (folders(&own), folders(&login));
    // A folder that the shell drops, as `/etc/profile` does, was put there for Muster, and stays in front.
    path.retain(|folder| !shell_leads || !added.contains(folder));
    for folder in added {
        if !path.contains(&folder) {
            path.push(folder);
        }
    }
    let login = login.0.into_iter().filter(|(name, _)| name != HOME_VARIABLE);
    let variables: BTreeMap<_, _> =
        if shell_leads { own.0.into_iter().chain(login).collect() } else { login.chain(own.0).collect() };
    let mut merged = Environment(variables.into_iter().collect());
    if let Some(path) = std::env::join_paths(path).ok().filter(|path| !path.is_empty()) {
        merged.set("PATH", path);
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(text: &str) -> Environment {
        let pairs = text.split(' ').filter_map(|entry| entry.split_once('='));
        Environment(pairs.map(|(name, value)| (name.into(), value.into())).collect())
    }

    #[test]
    fn the_shell_leads_a_launcher_and_follows_a_script() {
        let own = environment("EDITOR=nano MUSTER_HOME=/a OWN=1 PATH=/usr/bin:/opt/own");
        let login = environment("EDITOR=vi KEY=k MUSTER_HOME=/b PATH=/nvm:/usr/bin:/nvm");
        let merged = |shell_leads| merge(own.clone(), login.clone(), shell_leads).0;
        assert_eq!(merged(true), environment("EDITOR=vi KEY=k MUSTER_HOME=/a OWN=1 PATH=/opt/own:/nvm:/usr/bin").0);
        assert_eq!(merged(false), environment("EDITOR=nano KEY=k MUSTER_HOME=/a OWN=1 PATH=/usr/bin:/opt/own:/nvm").0);
    }
}
