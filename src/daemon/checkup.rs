//! The part of `muster doctor` that only the daemon can look at.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use super::tasks::blocking;
use crate::bridges::notifications::{bus_address, service_name};
use crate::host::login;
use crate::model::finding::Finding;
use crate::model::pane::Environment;
use crate::protocol::Reply;
use crate::store::Database;

/// The first whose `rev-parse` takes `--end-of-options`.
const OLDEST_GIT: (u32, u32) = (2, 30);

impl Daemon {
    pub(super) fn check_up(&mut self, client: ClientId, responder: Responder) {
        let (own, environment, began) = (self.clients.environment(client), self.environment_of(client), Instant::now());
        let (shell, answer) = (login::shell(&own), self.login_shells.ask(&own));
        let path = self.paths.database();
        let integrity = path.exists().then(|| self.store.call(check_integrity));
        let notifications = notifications(bus_address(&own), self.settings.current.sessions.notifications);
        self.answer_later(responder, async move {
            let shell = async {
                let advice = "Let its start-up files skip what waits, exits or is slow while MUSTER_ASKS_SHELL is set. \
                              Until then, a window from a launcher finds only what is on the desktop's PATH.";
                match answer.get().await {
                    Ok(_) => Finding::ok("login shell", format!("{} answers in {} ms", shell.display(), began.elapsed().as_millis())),
                    Err(cause) => Finding::warning("login shell", cause, advice),
                }
            };
            let (shell, notifications, environment) = tokio::join!(shell, notifications, environment);
            let database = match integrity {
                None => Finding::ok("database", "none yet; the first workspace makes it"),
                Some(integrity) => match integrity.await {
                    Ok(()) => Finding::ok("database", path.display().to_string()),
                    Err(error) => Finding::fault(
                        "database",
                        format!("{error:#}"),
                        format!("Stop the daemon, and put back a copy of {} or move it away. Worktrees and branches are not in it.", path.display()),
                    ),
                },
            };
            let git = blocking(move || Ok(git(&environment))).await?;
            Ok(Reply::Findings(vec![database, git, shell, notifications]))
        });
    }
}

fn check_integrity(database: &Database) -> Result<()> {
    let verdict: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(verdict == "ok", "it is damaged: {verdict}");
    Ok(())
}

async fn notifications(address: Option<String>, are_on: bool) -> Finding {
    const TOPIC: &str = "notifications";
    if !are_on {
        return Finding::ok(TOPIC, "turned off by sessions.notifications");
    }
    let Some(address) = address else {
        let advice = "To get them, open the window where DBUS_SESSION_BUS_ADDRESS or XDG_RUNTIME_DIR is set.";
        return Finding::warning(TOPIC, "there is no session bus", advice);
    };
    match service_name(&address).await {
        Ok(name) => Finding::ok(TOPIC, name),
        Err(error) => Finding::warning(
            TOPIC,
            format!("{error:#}"),
            "To get them, run a notification service such as mako or dunst.",
        ),
    }
}

fn git(environment: &Environment) -> Finding {
    let advice = format!("Install git {}.{} or later, which worktrees need.", OLDEST_GIT.0, OLDEST_GIT.1);
    match git_version(environment) {
        Ok((text, version)) if version >= OLDEST_GIT => Finding::ok("git", text),
        Ok((text, _)) => Finding::warning("git", text + " is old", advice),
        Err(error) => Finding::fault("git", format!("{error:#}"), advice),
    }
}

fn git_version(environment: &Environment) -> Result<(String, (u32, u32))> {
    let program = which::which_in("git", environment.get("PATH"), "/").ok().context("it is not on the PATH")?;
    let mut command = Command::new(&program);
    command.arg("--version").env_clear().envs(environment.0.iter().cloned()).stdin(Stdio::null());
    let output = command.output().with_context(|| format!("cannot run {}", program.display()))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let version = printed.trim().strip_prefix("git version ").unwrap_or_default();
    let mut numbers = version.split('.').map_while(|number| number.parse().ok());
    let numbers =
        numbers.next().zip(numbers.next()).with_context(|| format!("{} tells no version", program.display()))?;
    Ok((format!("{version} at {}", program.display()), numbers))
}
