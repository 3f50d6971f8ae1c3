//! The commands, as scripts use them.

use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use muster::model::pane::State;
use serde_json::{Value, json};

use crate::support::muster::Muster;

#[test]
fn a_pane_is_started_typed_into_read_and_closed() {
    let muster = Muster::new();
    let pane = muster.new_pane(&["--size", "30x4", "--", "sh", "-c", "read line; echo \"<$line>  \"; exit 3"]);
    muster.send(pane, &["-héllo"]);
    muster.send(pane, &["--key", "enter"]);
    let ended = muster.wait_for_state(pane, State::Exited);
    assert_eq!((ended.columns, ended.rows, ended.exit_code), (30, 4, Some(3)));
    assert_eq!(muster.read(pane), "-héllo\n<-héllo>\n\n\n", "a line for each row");
    muster.run(&["pane", "close", &pane.to_string()]);
    assert_eq!(muster.panes(), []);
}

#[test]
fn history_comes_before_the_screen() {
    let muster = Muster::new();
    let pane = muster.new_pane(&["--size", "20x3", "--", "sh", "-c", "printf '1\\n2\\n3\\n4\\n5'"]);
    muster.wait_for_state(pane, State::Exited);
    assert_eq!(muster.read(pane), "3\n4\n5\n");
    assert_eq!(muster.run(&["pane", "read", &pane.to_string(), "--history"]), "1\n2\n3\n4\n5\n");
}

#[test]
fn keys_and_pastes_follow_the_programs_modes() {
    let muster = Muster::new();
    let expected = "\x1b[13;2u\x1b[200~one\n[201~two\x1b[201~\n";
    let count = expected.len();
    let pane = muster.script(&format!("stty raw -echo; printf '\\033[>1u\\033[?2004hready'; head -c {count} >got"));
    muster.wait_for_text(pane, "ready");
    muster.write("paste", "\u{feff}one\r\n\x1b[201~two");
    muster.send(pane, &["--key", "Shift+Enter"]);
    muster.send(pane, &["--paste", "paste"]);
    muster.send(pane, &["\n"]);
    assert_eq!(muster.wait_for_file("got"), expected.trim_end());
}

#[test]
fn mistakes_name_their_cause_and_start_nothing() {
    let muster = Muster::new();
    muster.write("binary", b"\xff\xfe");
    muster.write_program("script", "#!/no/such/interpreter\n");
    for (arguments, cause) in [
        ("pane new -- no-such-program", "cannot start \"no-such-program\": No such file"),
        ("pane new -- ./binary", "Permission denied"),
        ("pane new -- ./script", "cannot start \"./script\""),
        ("pane new --cwd nowhere", "nowhere\": No such file"),
        ("pane new --cwd binary", "it is not a folder"),
        ("pane new --size 0x0", "from 2x1 to 2000x1000"),
        ("pane new --size 120", "as in 120x40"),
        ("pane read 7", "there is no pane 7"),
        ("pane send 7 text", "there is no pane 7"),
        ("pane send 7 --key ctrl+nonsense", "nonsense"),
        ("pane send 7 --paste binary", "not UTF-8"),
        ("pane send 7 --paste /dev/zero", "limit of 256 MiB"),
        ("pane close 7", "there is no pane 7"),
        ("layout spiral", "grid, columns, rows, main"),
        ("action nonsense", "muster action --list"),
        ("action zoom", "no window is open"),
        ("binary", "is a file"),
        ("pnae", "neither a command nor a folder"),
    ] {
        muster.fails(&arguments.split(' ').collect::<Vec<_>>(), cause);
    }
    assert_eq!(muster.panes(), []);
}

#[test]
fn a_folders_name_stays_text_in_a_table() {
    let muster = Muster::new();
    let name: &[u8] = if cfg!(target_os = "linux") { b"a\x1b[2J\nb\xff" } else { b"a\x1b[2J\nb" };
    let folder = muster.root().join(std::ffi::OsStr::from_bytes(name));
    std::fs::create_dir(&folder).unwrap();
    assert!(muster.command().args(["pane", "new", "--cwd"]).arg(folder).output().unwrap().status.success());
    let table = muster.run(&["pane", "list"]);
    assert!(table.contains("/a\\u{1b}[2J\\nb") && table.lines().count() == 2, "{table}");
}

#[test]
fn actions_are_listed_without_a_daemon() {
    let muster = Muster::new();
    assert!(muster.run(&["action", "--list"]).lines().any(|name| name == "split-right"));
    assert!(muster.run(&["action", "--list", "--json"]).starts_with("[\"palette\","));
    assert_eq!(muster.daemon_pid(), None);
}

#[test]
fn events_come_as_json_lines_until_the_reader_leaves() {
    let muster = Muster::new();
    let mut events = muster.command().arg("events").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(events.stdout.take().unwrap()).lines();
    let mut lines = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert_eq!(lines.next().unwrap()["event"], "settings");

    let reports = r"\033]7501;state=working\007\a\033]777;notify;Hi;there\007\033]7501;state=blocked:kind=question\007";
    let pane = muster.script(&format!("printf '{reports}'"));
    let seen: Vec<_> = lines.by_ref().take_while(|line| line["state"] != "exited").collect();
    let states: Vec<_> = seen.iter().filter_map(|line| line["state"].as_str()).collect();
    assert_eq!(states, ["unknown", "working", "blocked"]);
    assert!(seen.contains(&json!({"event": "bell", "id": pane, "number": 1})));
    assert!(seen.contains(&json!({"event": "notification", "id": pane, "number": 2, "title": "Hi", "body": "there"})));
    muster.run(&["pane", "close", &pane.to_string()]);
    assert_eq!(lines.next(), Some(json!({"event": "pane-closed", "id": pane})));

    drop(lines);
    muster.wait_for("the command to end", || {
        muster.script("true");
        events.try_wait().unwrap()
    });
    let output = events.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
