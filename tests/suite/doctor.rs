//! `muster doctor`.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use muster::model::finding::{Finding, Health};

use crate::support::muster::Muster;
use crate::support::session_bus::SessionBus;

/// By name. The command must fail exactly when one of them is a fault.
fn findings(muster: &Muster) -> BTreeMap<String, Finding> {
    let output = muster.command().args(["doctor", "--json"]).output().unwrap();
    let all: Vec<Finding> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.success(), all.iter().all(|each| each.status != Health::Fault), "{output:?}");
    assert!(all.iter().all(|each| each.advice.is_some() == (each.status != Health::Ok)), "{all:?}");
    all.into_iter().map(|each| (each.check.clone(), each)).collect()
}

fn faults(muster: &Muster) -> Vec<String> {
    findings(muster).into_values().filter(|each| each.status == Health::Fault).map(|each| each.check).collect()
}

#[test]
fn a_machine_with_no_display_bus_or_agent_passes() {
    let mut muster = Muster::new();
    let git = which::which("git").unwrap();
    std::os::unix::fs::symlink(git, muster.root().join("git")).unwrap();
    muster.environment.insert("PATH".into(), muster.root().into());
    muster.set_variable("TERM", "xterm");
    let all = findings(&muster);
    for check in ["configuration", "state folder", "daemon", "database", "git", "login shell", "sessions"] {
        assert_eq!(all[check].status, Health::Ok, "{all:?}");
    }
    assert_eq!([all["notifications"].status, all["agent claude"].status], [Health::Warning; 2]);
    assert!(muster.run(&["doctor"]).contains(all["agent claude"].advice.as_ref().unwrap()));

    fs::remove_file(muster.root().join("git")).unwrap();
    assert_eq!(faults(&muster), ["git"]);
}

#[test]
fn each_fault_is_named_and_the_other_checks_go_on() {
    let mut muster = Muster::new();
    muster.write_config("[font]\nsize = \"large\"\n");
    muster.write(muster.paths.database(), "not a database, and long enough to be read as one".repeat(50));
    fs::set_permissions(&muster.paths.state_directory, Permissions::from_mode(0o755)).unwrap();
    muster.set_variable("SHELL", "/no/shell");
    assert_eq!(faults(&muster), ["configuration", "database", "sessions", "state folder"]);
    let all = findings(&muster);
    assert!(all["configuration"].detail.contains("config.toml:2"), "{all:?}");
    assert!(all["login shell"].status == Health::Warning && all["login shell"].detail.contains("/no/shell"));

    let blocked = Muster::new();
    blocked.write(&blocked.paths.state_directory, "");
    assert_eq!(faults(&blocked), ["daemon", "state folder"]);
}

#[test]
fn a_missing_folder_is_found_with_its_session() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop", "--worktree", "lost"]);
    fs::remove_dir_all(&session.path).unwrap();
    let all = findings(&muster);
    let advice = all[&format!("session {}", session.id)].advice.as_ref().unwrap();
    assert!(advice.contains(&format!("muster session restore {}", session.id)), "{advice}");
    assert_eq!(all["sessions"].detail, "1 open, 0 archived, 0 removed");
}

#[test]
#[ignore = "needs dbus-daemon"]
fn the_notification_service_is_asked_for_its_name() {
    let mut muster = Muster::new();
    let mut bus = SessionBus::start(&mut muster);
    assert_eq!(findings(&muster)["notifications"].status, Health::Warning);
    bus.serve();
    assert_eq!(findings(&muster)["notifications"].detail, "recorder 1.0");
}
