//! How the daemon starts, whom it talks to, and how it ends.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use muster::host::process;
use muster::model::pane::{Exit, State};
use muster::protocol::hello::PROTOCOL;
use muster::protocol::{Event, Notice, Request};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::muster::{Muster, PATIENCE, process_exists, signal};
use crate::support::stand_in::StandIn;

fn greet(muster: &Muster, hello: Value) -> (Value, BufReader<UnixStream>) {
    let mut stream = BufReader::new(UnixStream::connect(&muster.paths.socket).unwrap());
    stream.get_ref().set_read_timeout(Some(PATIENCE)).unwrap();
    stream.get_ref().write_all(format!("{hello}\n").as_bytes()).unwrap();
    let mut line = String::new();
    stream.read_line(&mut line).unwrap();
    (serde_json::from_str(&line).unwrap(), stream)
}

#[test]
fn clients_that_start_together_get_one_daemon() {
    let muster = Muster::new();
    let start = |_| muster.command().args(["pane", "new", "cat"]).stdout(Stdio::piped()).spawn().unwrap();
    let clients: Vec<_> = (0..12).map(start).collect();
    let ids: BTreeSet<_> = clients.into_iter().map(|client| client.wait_with_output().unwrap().stdout).collect();
    assert_eq!((ids.len(), muster.panes().len()), (12, 12));
    assert_eq!(muster.log().matches("Muster").count(), 1, "{}", muster.log());
}

#[test]
fn a_killed_daemon_is_replaced() {
    let muster = Muster::new();
    muster.script("cat");
    let first = muster.daemon_pid().unwrap();
    signal(first, Signal::KILL);
    muster.script("cat");
    assert_ne!(muster.daemon_pid().unwrap(), first);
}

#[test]
fn an_unused_daemon_leaves() {
    let muster = Muster::new();
    let client = muster.connect();
    let pid = muster.daemon_pid().unwrap();
    drop(client);
    muster.wait_for("the daemon to leave", || process::describe(pid).is_none());
    muster.fails(&["daemon", "status"], "not running");
    muster.run(&["daemon", "stop"]);
}

#[test]
fn a_client_that_meets_a_leaving_daemon_starts_another() {
    let muster = Muster::new();
    std::fs::create_dir_all(&muster.paths.state_directory).unwrap();
    let leaving = muster::host::socket::listen(&muster.paths.socket).unwrap();
    let client = muster.command().args(["pane", "new", "cat"]).stdout(Stdio::piped()).spawn().unwrap();
    let connection = leaving.accept().unwrap();
    // Another test's fork may hold a copy of the socket for a moment.
    std::fs::remove_file(&muster.paths.socket).unwrap();
    drop((leaving, connection));
    assert_eq!(client.wait_with_output().unwrap().stdout, b"1\n");
}

#[test]
fn stopping_needs_force_while_programs_run() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, "trap '' HUP; echo ready; exec sleep 1000");
    muster.wait_for_text(pane, "ready");
    muster.fails(&["daemon", "stop"], "sh in pane 1");
    let status: Value = serde_json::from_str(&muster.run(&["daemon", "status", "--json"])).unwrap();
    assert_eq!((&status["panes"], &status["windows"]), (&json!(1), &json!(1)));

    let program = muster.pane(pane).pid;
    muster.run(&["daemon", "stop", "--force"]);
    assert!(!process_exists(program));
    assert_eq!(muster.daemon_pid(), None);
    window.listen_until("the window to be closed", |window| window.desk.is_none());
}

#[test]
fn another_version_is_told_why_and_can_still_ask_and_stop() {
    let muster = Muster::new();
    muster.script("cat");
    let hello = |intent| json!({"protocol": 9999, "version": "99.0", "intent": intent, "added-later": true});
    for intent in ["talk", "added-later"] {
        let refusal = greet(&muster, hello(intent)).0["refusal"].to_string();
        assert!(refusal.contains("99.0") && refusal.contains("muster daemon stop"), "{refusal}");
    }
    let frozen = json!({
        "protocol": PROTOCOL, "version": env!("CARGO_PKG_VERSION"), "pid": muster.daemon_pid(), "panes": 1,
        "windows": 0, "refusal": null,
    });
    assert_eq!(greet(&muster, hello("status")).0, frozen);
    assert_eq!(greet(&muster, hello("force-stop")).1.read_to_end(&mut Vec::new()).unwrap(), 0);
    assert_eq!(muster.daemon_pid(), None);
}

#[test]
fn nonsense_on_the_socket_costs_that_connection_only() {
    let muster = Muster::new();
    let pane = muster.script("echo alive; cat");
    for nonsense in [&[0xff; 4][..], &[2, 0, 0, 0, 0x7f, 0x7f]] {
        let (_, mut stream) = greet(&muster, json!({"protocol": PROTOCOL, "version": "", "intent": "talk"}));
        stream.get_ref().write_all(nonsense).unwrap();
        assert_eq!(stream.read_to_end(&mut Vec::new()).unwrap(), 0);
    }
    let _silent = UnixStream::connect(&muster.paths.socket).unwrap();
    muster.wait_for_text(pane, "alive");
}

#[test]
fn state_is_private_even_in_a_folder_that_was_not() {
    let mut muster = Muster::new();
    muster.prefix = ["sh", "-c", "umask 0; mkdir -p muster/state; exec \"$@\"", "-"].map(Into::into).into();
    muster.script("cat");
    let paths = &muster.paths;
    let modes = [&paths.state_directory, &paths.socket, &paths.log(), &paths.start_lock()];
    assert_eq!(modes.map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600, 0o600, 0o600]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_relative_home_works_from_inside_a_pane_too() {
    let home = "a folder with a long name/".repeat(12);
    let mut muster = Muster::with_home(&home);
    muster.set_variable("MUSTER_HOME", &home);
    let pane = muster.new_pane(&["--cwd", "/", "--", "muster", "daemon", "status"]);
    muster.wait_for_text(pane, &muster.daemon_pid().unwrap().to_string());
}

#[test]
fn without_muster_home_the_usual_folders_are_used() {
    let mut muster = Muster::with_home(".local/state/muster");
    muster.environment.remove(std::ffi::OsStr::new("MUSTER_HOME"));
    muster.paths.socket = muster.root().join(".local/state/muster/socket");
    muster.write("elsewhere/muster/config.toml", "[terminal]\nshell = ['sh', '-c', 'echo configured; cat']");
    muster.set_variable("XDG_CONFIG_HOME", muster.root().join("elsewhere"));
    muster.wait_for_text(muster.new_pane(&[]), "configured");
    assert!(muster.daemon_pid().is_some());
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_of_the_first_client_stays_in_the_daemon_or_reaches_programs() {
    let mut muster = Muster::new();
    let odd = "trap '' HUP INT TSTP; ulimit -Sn 300; export SECRET=hunter2; exec 7>kept; exec \"$@\"";
    muster.prefix = ["sh", "-c", odd, "-"].map(Into::into).into();
    muster.script("cat");
    muster.prefix.clear();

    let daemon = muster.daemon_pid().unwrap();
    assert_ne!(process::session_of(daemon), process::session_of(std::process::id()));
    let variables = std::fs::read_to_string(format!("/proc/{daemon}/environ")).unwrap();
    let names: Vec<_> = variables.split_terminator('\0').filter_map(|pair| pair.split('=').next()).collect();
    assert_eq!(names, ["HOME", "MUSTER_HOME"]);

    let pane = muster.script("ls /proc/$$/fd; ulimit -Sn; echo \"<$SECRET>\"; exec grep 'Sig[BI]' /proc/self/status");
    muster.wait_for_state(pane, State::Exited);
    let screen = muster.read(pane);
    let words: Vec<_> = screen.split_whitespace().collect();
    assert_eq!(words[..6], ["0", "1", "2", "300", "<>", "SigBlk:"]);
    // The C library keeps signals 32 and 33 to itself.
    assert_eq!([words[6], words[8]].map(|mask| u64::from_str_radix(mask, 16).unwrap() & !(3 << 31)), [0, 0]);
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_costs_one_pane_and_is_logged() {
    let muster = Muster::new();
    let mut observer = StandIn::observer(&muster);
    let (sound, doomed) = (muster.script("cat"), muster.script("read a; printf '\\033]2;%s\\007' \"$a\"; sleep 1000"));
    let program = muster.pane(doomed).pid;
    muster.enter(doomed, "muster: panic for a test");
    let is_crash = |event: &Event| matches!(event, Event::Notice { notice: Notice::Crashed { .. }, .. });
    observer.listen_until("the crash", |observer| observer.events.iter().any(is_crash));

    assert_eq!(observer.panes[&doomed].exit, Some(Exit::Panic));
    assert!(muster.log().contains("a program asked for this panic"), "{}", muster.log());
    muster.fails(&["pane", "read", &doomed.to_string()], "log has the cause");
    muster.wait_for("its program to end", || !process_exists(program));
    observer.call(Request::ClosePanes { panes: vec![doomed], force: false });
    muster.enter(sound, "still here");
    muster.wait_for_text(sound, "still here\nstill here");
}

#[test]
fn a_full_log_is_rotated() {
    let muster = Muster::new();
    muster.write(muster.paths.log(), "old\n".repeat(300_000));
    muster.script("cat");
    assert!(muster.log().contains("starts") && !muster.log().contains("old\n"));
    assert_eq!(muster.paths.log().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(muster.paths.state_directory.join("daemon.log.1").exists());
}
