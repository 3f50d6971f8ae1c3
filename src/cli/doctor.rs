//! `muster doctor`: whether Muster has what it needs, and what to do where it has not.

use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};

use super::output::{print_json, print_table};
use super::session_list::size;
use super::unexpected_reply;
use crate::base::paths::Paths;
use crate::client::{self, Connection};
use crate::config;
use crate::host::memory;
use crate::model::agent::AgentOffer;
use crate::model::finding::{Finding, Health};
use crate::model::pane::Environment;
use crate::model::session::{Phase, Session};
use crate::protocol::hello::VERSION;
use crate::protocol::{AgentReply, AgentRequest, Reply, Request, SessionReply, SessionRequest};

/// Room for two or three agents.
const LITTLE_MEMORY: u64 = 1_000_000_000;

pub fn run(paths: &Paths, json: bool) -> Result<()> {
    let environment = Environment::of_this_process();
    // The folder comes before the daemon, since starting that mends its mode.
    let mut findings = vec![configuration(paths), state_folder(paths), display(&environment), memory()];
    if let Err(error) = ask_daemon(paths, environment, &mut findings) {
        let advice =
            "The checks that need it are left out. `muster daemon stop` lets the next command start a new one.";
        findings.push(Finding::fault("daemon", format!("{error:#}"), advice));
    }
    if json { print_json(&findings) } else { print_table(findings.iter().flat_map(rows)) }?;
    let faults: Vec<_> = findings.iter().filter(|each| each.status == Health::Fault).map(|each| &*each.check).collect();
    ensure!(faults.is_empty(), "these checks failed: {}", faults.join(", "));
    Ok(())
}

fn rows(finding: &Finding) -> Vec<[String; 3]> {
    let texts = std::iter::once(&finding.detail).chain(&finding.advice).chain(&finding.notes);
    let mut head = [<&str>::from(finding.status).into(), finding.check.clone()];
    let row = |line: &str| {
        let [status, check] = std::mem::take(&mut head);
        [status, check, line.into()]
    };
    texts.flat_map(|text| text.lines()).map(row).collect()
}

fn configuration(paths: &Paths) -> Finding {
    match config::load(&paths.config_directory) {
        Ok(_) => Finding::ok("configuration", paths.config_directory.display().to_string()),
        Err(error) => {
            let advice = "Correct the file. Until then Muster uses the last good settings, or its defaults.";
            Finding::fault("configuration", error.to_string(), advice)
        }
    }
}

fn state_folder(paths: &Paths) -> Finding {
    const CHECK: &str = "state folder";
    let (folder, elsewhere) = (paths.state_directory.display(), "Move it away, or set MUSTER_HOME to another folder.");
    match paths.state_directory.metadata().map(|found| (found.is_dir(), found.permissions().mode() & 0o777)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Finding::ok(CHECK, format!("{folder} (new)")),
        Err(error) => Finding::fault(CHECK, format!("cannot read {folder}: {error}"), elsewhere),
        Ok((false, _)) => Finding::fault(CHECK, format!("{folder} is not a folder"), elsewhere),
        Ok((true, 0o700)) => Finding::ok(CHECK, format!("{folder} (mode 700)")),
        Ok((true, mode)) => Finding::fault(
            CHECK,
            format!("{folder} has mode {mode:o}"),
            "Give it mode 700 with chmod: it holds your scrollback and prompts.",
        ),
    }
}

pub fn find_display(environment: &Environment) -> Option<String> {
    let named = |name| Some(format!("{name}={}", environment.get(name)?.display()));
    let found = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"].into_iter().find_map(named);
    found.or(cfg!(target_os = "macos").then(|| "macOS".into()))
}

fn display(environment: &Environment) -> Finding {
    match find_display(environment) {
        _ if !cfg!(feature = "gui") => Finding::ok("display", "this build has no window"),
        Some(found) => Finding::ok("display", found),
        None => Finding::warning(
            "display",
            "there is none",
            "Set WAYLAND_DISPLAY or DISPLAY to open the window. The commands need neither.",
        ),
    }
}

fn memory() -> Finding {
    match memory::available_bytes() {
        Some(bytes) if bytes >= LITTLE_MEMORY => Finding::ok("memory", format!("{} available", size(bytes))),
        Some(bytes) => Finding::warning(
            "memory",
            format!("{} available", size(bytes)),
            "Put idle agents to sleep or archive their sessions, or set sessions.sleep_after.",
        ),
        None => Finding::warning(
            "memory",
            "the system does not tell",
            "Watch it yourself: no launch will warn of a shortage.",
        ),
    }
}

fn ask_daemon(paths: &Paths, environment: Environment, findings: &mut Vec<Finding>) -> Result<()> {
    let mut connection = Connection::open(paths)?;
    findings.extend(client::daemon_status(paths)?.map(|status| {
        let detail = format!("version {}, process {}", status.version, status.pid);
        let advice = format!("This is Muster {VERSION}. Once its programs are done, run `muster daemon stop`.");
        if status.version == VERSION {
            Finding::ok("daemon", detail)
        } else {
            Finding::warning("daemon", detail, advice)
        }
    }));
    connection.call(Request::Introduce(environment))?;
    let Reply::Findings(more) = connection.call(Request::CheckUp)? else { return Err(unexpected_reply()) };
    findings.extend(more);

    let see_log = format!("Correct what this names; {} may say more.", paths.log().display());
    match connection.call(Request::Agent(AgentRequest::Offers)) {
        Ok(Reply::Agent(AgentReply::Offers(offers))) => findings.extend(offers.into_iter().map(agent)),
        Ok(_) => return Err(unexpected_reply()),
        Err(error) => findings.push(Finding::fault("agents", format!("{error:#}"), &see_log)),
    }
    match connection.call(Request::Session(SessionRequest::List)) {
        Ok(Reply::Session(SessionReply::List { sessions: all, .. })) => findings.extend(sessions(&all)),
        Ok(_) => return Err(unexpected_reply()),
        Err(error) => findings.push(Finding::fault("sessions", format!("{error:#}"), see_log)),
    }
    Ok(())
}

fn agent(offer: AgentOffer) -> Finding {
    let check = format!("agent {}", offer.name);
    match (offer.program, offer.fault) {
        (_, Some(fault)) => Finding::fault(&check, fault, "Mend that file, or delete it."),
        (Some(program), _) => Finding { notes: offer.gaps, ..Finding::ok(&check, program.display().to_string()) },
        (None, _) => Finding::warning(&check, "not installed", offer.install_hint),
    }
}

fn sessions(all: &[Session]) -> Vec<Finding> {
    let kept = |session: &Session| match session.phase {
        Phase::Removed { kept_bytes, .. } => Some(kept_bytes),
        _ => None,
    };
    let count = |phase| all.iter().filter(|session| session.phase == phase).count();
    let (removed, bytes) = (all.iter().filter_map(kept).count(), all.iter().filter_map(kept).sum());
    let (open, archived) = (count(Phase::Open), count(Phase::Archived));
    let mut summary = Finding::ok("sessions", format!("{open} open, {archived} archived, {removed} removed"));
    if removed > 0 {
        summary
            .notes
            .push(format!("Removed sessions keep {}; `muster session purge ID` deletes that for good.", size(bytes)));
    }
    let missing = all.iter().filter(|session| kept(session).is_none()).flat_map(|session| {
        let id = session.id;
        session.all_checkouts().filter(|checkout| checkout.missing).map(move |checkout| {
            let mend = match checkout.worktree {
                Some(_) => format!("`muster session restore {id}` makes it again"),
                None => "Put the folder back".into(),
            };
            let advice = format!("{mend}, or `muster session remove {id}` gives the session up.");
            Finding::warning(&format!("session {id}"), format!("{} is gone", checkout.path.display()), advice)
        })
    });
    std::iter::once(summary).chain(missing).collect()
}
