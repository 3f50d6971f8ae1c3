//! Messages for a puppet: an agent that notes every byte it gets, and prints what the test gives it.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use muster::base::PaneId;
use muster::model::mail::LONGEST_MESSAGE;
use muster::model::pane::State;
use muster::protocol::{Address, MailRequest, Request};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::muster::{Muster, process_exists, signal};

const PUPPET: &str = r#"#!/bin/sh
echo "$@" >"$HOME/arguments"
stty raw -echo
rm -f "$HOME/strings"; mkfifo "$HOME/strings"
exec 3<>"$HOME/strings"
cat <&3 &
printf '\033[?2004h\033]7501;state=working\007'
# Raises a dialog as soon as a paste begins.
if [ -e "$HOME/jumpy" ]; then
    dd bs=1 count=1 >>"$HOME/heard" 2>/dev/null
    printf '\033]7501;state=blocked:kind=permission\007'
fi
exec cat >>"$HOME/heard"
"#;
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n and so on";

struct Puppet {
    muster: Muster,
    session: String,
    pane: PaneId,
}

fn entered(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~\r")
}

impl Puppet {
    fn home() -> Muster {
        let mut muster = Muster::new();
        muster.write_program("bin/claude", PUPPET);
        muster.set_variable("PATH", format!("{}/bin:/usr/bin:/bin", muster.root().display()));
        muster.write("project/notes.txt", "");
        muster
    }

    /// It begins at work.
    fn start(muster: Muster, arguments: &[&str]) -> Self {
        let new = ["session", "new", "--repo", "project", "--agent", "claude", "--force"];
        let session = muster.run(&[&new, arguments].concat()).trim().to_owned();
        let pane = muster.panes()[0].id;
        muster.wait_for_state(pane, State::Working);
        Self { muster, session, pane }
    }

    fn new() -> Self {
        Self::start(Self::home(), &[])
    }

    fn print(&self, text: &str) {
        let mut strings = File::options().append(true).open(self.muster.root().join("strings")).unwrap();
        strings.write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    fn report(&self, state: State) {
        self.print(&format!("\x1b]7501;state={}\x07", <&str>::from(state)));
        self.muster.wait_for_state(self.pane, state);
    }

    fn send(&self, text: &str) -> String {
        self.muster.run(&["send", &self.session, text]).trim().to_owned()
    }

    fn mail(&self) -> Vec<Value> {
        serde_json::from_str(&self.muster.run(&["mail", &self.session, "--json"])).unwrap()
    }

    fn column(&self, name: &str) -> Value {
        self.mail().iter().map(|message| message[name].clone()).collect()
    }

    #[track_caller]
    fn wait_for_column(&self, name: &str, values: Value) {
        self.muster.wait_for(&format!("each {name} to be {values}"), || self.column(name) == values);
    }

    fn heard(&self) -> String {
        fs::read_to_string(self.muster.root().join("heard")).unwrap_or_default()
    }

    /// Waits for as many bytes as these, which must be all that has come since the last time.
    #[track_caller]
    fn hears(&self, text: &str) {
        self.muster.wait_for(&format!("the agent to hear {text:?}"), || self.heard().len() >= text.len());
        assert!(self.heard() == text, "{:.200?} is not {text:.200?}", self.heard());
        self.muster.write("heard", "");
    }

    #[track_caller]
    fn takes(&self, text: &str) {
        self.report(State::Done);
        self.hears(&entered(text));
        self.report(State::Working);
    }
}

#[test]
fn messages_wait_for_each_turn_and_go_in_order() {
    let puppet = Puppet::start(Puppet::home(), &["--prompt", "first\nof three"]);
    puppet.send("second");
    let mut piped = puppet.muster.command();
    let mut piped = piped
        .args(["send", &format!("{}/Claude", puppet.session), "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    piped.stdin.take().unwrap().write_all("\u{feff}third\r\nline\r\n".as_bytes()).unwrap();
    assert!(piped.wait().unwrap().success());
    assert_eq!(puppet.column("hold"), json!(["working", null, null]));
    assert_eq!(puppet.column("text"), json!(["first\nof three", "second", "third\nline"]));
    assert_eq!((&puppet.mail()[0]["from"], &puppet.mail()[0]["to"]), (&json!("user"), &json!("claude")));

    puppet.report(State::Blocked);
    assert_eq!(puppet.column("hold"), json!(["dialog", null, null]));
    puppet.muster.fails(&["mail", &puppet.session, "--deliver-now"], "a dialog is up");
    puppet.report(State::Idle);
    puppet.hears(&entered("first\nof three"));
    assert_eq!(puppet.column("status"), json!(["delivered", "queued", "queued"]));
    puppet.report(State::Working);
    puppet.takes("second");
    puppet.takes("third\nline");
    puppet.wait_for_column("status", json!(["read", "read", "read"]));
}

#[test]
fn a_draft_holds_a_message_until_it_is_erased_or_submitted() {
    let puppet = Puppet::new();
    puppet.muster.send(puppet.pane, &["ab"]);
    puppet.send("one");
    puppet.report(State::Idle);
    puppet.muster.send(puppet.pane, &["--key", "backspace"]);
    assert_eq!(puppet.column("hold"), json!(["draft"]));
    puppet.muster.send(puppet.pane, &["--key", "backspace"]);
    puppet.hears(&format!("ab\x7f\x7f{}", entered("one")));

    // The key that answers a dialog is no draft.
    puppet.report(State::Working);
    puppet.report(State::Blocked);
    puppet.muster.send(puppet.pane, &["1"]);
    puppet.hears("1");
    puppet.send("two");
    puppet.takes("two");

    puppet.muster.send(puppet.pane, &["mine"]);
    puppet.send("three");
    puppet.report(State::Done);
    assert_eq!(puppet.column("hold"), json!([null, null, "draft"]));
    puppet.muster.send(puppet.pane, &["--key", "enter"]);
    puppet.hears(&format!("mine\r{}", entered("three")));
}

#[test]
fn a_dialog_that_comes_after_the_paste_gets_no_enter() {
    let muster = Puppet::home();
    muster.write("jumpy", "");
    let puppet = Puppet::start(muster, &["--prompt", "hello"]);
    puppet.print("\x1b]7501;state=idle\x07");
    puppet.wait_for_column("status", json!(["delivered"]));
    puppet.wait_for_column("hold", json!(["dialog"]));
    puppet.muster.send(puppet.pane, &["n"]);
    puppet.hears("\x1b[200~hello\x1b[201~n");
    puppet.report(State::Idle);
    puppet.hears("\r");
}

#[test]
fn a_message_can_be_hurried_or_withdrawn() {
    let puppet = Puppet::new();
    let [first, second, third] = ["first", "second", "third"].map(|text| puppet.send(text));
    puppet.muster.run(&["mail", &puppet.session, "--withdraw", &first]);
    puppet.muster.run(&["mail", &puppet.session, "--deliver-now"]);
    puppet.hears(&entered("second"));
    puppet.muster.fails(&["mail", &puppet.session, "--withdraw", &second], "has been typed already");
    puppet.muster.fails(&["mail", &puppet.session, "--withdraw", &first], "there is no message");
    puppet.wait_for_column("hold", json!([null, "working"]));
    assert_eq!(puppet.column("status"), json!(["delivered", "queued"]));
    puppet.muster.run(&["mail", &puppet.session, "--withdraw", &third]);
    assert_eq!(puppet.column("text"), json!(["second"]));
}

#[test]
fn nothing_is_lost_or_repeated_when_the_daemon_is_killed() {
    let puppet = Puppet::new();
    puppet.send("before");
    puppet.send("waiting");
    puppet.report(State::Idle);
    puppet.hears(&entered("before"));
    let daemon = puppet.muster.daemon_pid().unwrap();
    signal(daemon, Signal::KILL);
    puppet
        .muster
        .wait_for("the daemon's end", || std::os::unix::net::UnixStream::connect(&puppet.muster.paths.socket).is_err());

    assert_eq!(puppet.column("status"), json!(["delivered", "queued"]));
    assert_eq!(puppet.column("hold"), json!([null, "starting"]));
    puppet.send("wakes it");
    puppet.muster.wait_for_state(puppet.pane, State::Working);
    puppet.takes("waiting");
    puppet.takes("wakes it");
}

#[test]
fn control_characters_stay_text_and_bad_messages_are_refused() {
    let puppet = Puppet::new();
    puppet.send("a\x1b[201~\rb\x03\u{9b}c \x1b[31mred\x1b[m\tend");
    puppet.takes("a␛[201~\nb␃\u{fffd}c red\tend");

    let (muster, session) = (&puppet.muster, puppet.session.as_str());
    muster.write("notes.png", "text");
    muster.fails(&["send", session, " \n"], "the message is empty");
    muster.fails(&["send", session, "look", "--image", "notes.png"], "must be a PNG");
    muster.fails(&["send", session, "look", "--image", "/dev/zero"], "over the limit of 20 MiB");
    muster.fails(&["send", &format!("{session}/nobody"), "hello"], "has no member \"nobody\"");
    muster.fails(&["send", "99", "hello"], "there is no session 99");
    muster.run(&["session", "archive", session]);
    muster.fails(&["send", session, "hello"], "is archived");
    assert_eq!(puppet.mail().len(), 1);
}

#[test]
fn images_are_private_files_that_go_with_their_session() {
    let puppet = Puppet::new();
    let (muster, session) = (&puppet.muster, puppet.session.as_str());
    muster.write("shot.png", PNG);
    let images =
        || fs::read_dir(muster.paths.images().join(puppet.pane.to_string())).unwrap().map(|each| each.unwrap().path());
    let unwanted = muster.run(&["send", session, "--image", "shot.png"]);
    muster.run(&["mail", session, "--withdraw", unwanted.trim()]);
    muster.run(&["send", session, "a secret plan", "--image", "shot.png"]);
    let [image] = &images().collect::<Vec<_>>()[..] else { panic!("one image is left") };
    assert_eq!((fs::read(image).unwrap(), image.metadata().unwrap().permissions().mode() & 0o777), (PNG.into(), 0o600));
    puppet.report(State::Idle);
    puppet.hears(&format!("\x1b[200~{image:?}\x1b[201~{}", entered("a secret plan")));

    muster.run(&["session", "remove", session]);
    muster.run(&["session", "purge", session]);
    for file in fs::read_dir(&muster.paths.state_directory).unwrap() {
        let bytes = fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("secret plan"));
    }
    assert!(!image.exists());
}

#[test]
fn a_shell_gets_nothing_that_was_meant_for_its_agent() {
    let muster = Puppet::home();
    let pane = muster.new_pane(&[]);
    let address = format!("pane:{pane}");
    muster.fails(&["send", &address, "touch early"], "no agent runs in pane");
    muster.enter(
        pane,
        r#"sh -c 'echo $$ >pid; printf "\033]7501;state=working\007"; read line; printf "\033]7501;state=done\007"'"#,
    );
    muster.wait_for_state(pane, State::Working);
    muster.run(&["send", &address, "touch late"]);
    let agent = muster.wait_for_file("pid").parse().unwrap();
    muster.enter(pane, "");
    muster.wait_for("the agent's end", || !process_exists(agent));
    muster.wait_for("the hold", || muster.run(&["mail", &address]).contains("queued: the agent is not ready"));
    muster.command().args(["mail", &address, "--deliver-now"]).output().unwrap();
    muster.enter(pane, "echo $((6 * 7))");
    assert!(!muster.wait_for_text(pane, "42").contains("touch"));
    assert!(muster.run(&["mail", &address]).contains("queued"));
}

/// A CLI that a user has described, with a box whose prompt is `> `.
fn described(gap: u32) -> Puppet {
    let muster = Puppet::home();
    let input = format!("paste_gap_milliseconds = {gap}, focused = '^> .*‸', empty = '^> ‸$'");
    muster.write(
        muster.paths.config_directory.join("agents/claude.toml"),
        format!("program = 'claude'\ninput = {{ {input} }}"),
    );
    let puppet = Puppet::start(muster, &[]);
    puppet.draw("> \x1b[2mAsk anything\x1b[m\x1b[3G");
    puppet
}

impl Puppet {
    fn draw(&self, screen: &str) {
        self.print(&format!("\x1b[?25l\x1b[H\x1b[J{screen}"));
    }
}

#[test]
fn the_screen_tells_of_a_draft_or_a_menu_that_no_key_has_made() {
    let puppet = described(1);
    puppet.draw("> a prompt that came back");
    puppet.report(State::Idle);
    puppet.send("hello");
    puppet.wait_for_column("hold", json!(["draft"]));
    puppet.draw("Pick a model");
    puppet.wait_for_column("hold", json!(["dialog"]));
    puppet.muster.fails(&["mail", &puppet.session, "--deliver-now"], "a dialog is up");
    puppet.draw("> \x1b[2mAsk anything\x1b[m\x1b[3G");
    puppet.hears("\x1b[200~hello\x1b[201~");
    puppet.draw("> hello");
    puppet.hears("\r");
}

#[test]
fn the_users_keys_wait_for_the_enter_of_a_message() {
    let puppet = described(1500);
    puppet.report(State::Idle);
    puppet.send("hello");
    puppet.hears("\x1b[200~hello\x1b[201~");
    puppet.draw("> hello");
    puppet.muster.send(puppet.pane, &["mine"]);
    puppet.hears("\rmine");
}

#[test]
fn the_largest_message_arrives_whole_and_the_queue_has_a_limit() {
    let puppet = Puppet::new();
    let mut connection = puppet.muster.connect();
    let mut send = |text: &str| {
        let request = MailRequest::Send { to: Address::Pane(puppet.pane), text: text.into(), images: Vec::new() };
        connection.call(Request::Mail(request)).map_err(|error| error.to_string())
    };
    let largest = "0123456789abcde\n".repeat(LONGEST_MESSAGE / 16 - 1) + "0123456789abcdef";
    assert!(send(&format!("{largest}!")).unwrap_err().contains("over the limit of 1 MiB"));
    (0..16).for_each(|_| drop(send(&largest).unwrap()));
    assert!(send("one more").unwrap_err().contains("may wait for one agent"));
    puppet.takes(&largest);
    send("one more").unwrap();
}

#[test]
fn a_transcript_is_printed_and_searched_also_once_its_session_is_archived() {
    let puppet = Puppet::new();
    let (muster, session) = (&puppet.muster, puppet.session.as_str());
    assert_eq!(muster.run(&["transcript", session, "--json"]), "[]\n");
    let arguments = muster.wait_for_file("arguments");
    let id = arguments.split([' ', '=']).skip_while(|word| *word != "--session-id").nth(1).unwrap();
    let call = json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "cargo test"}});
    let result = json!({"type": "tool_result", "tool_use_id": "1", "content": "ok\nTimeout", "is_error": true});
    let lines = [("user", json!("Fix the\ntimeout\u{1b}[2J")), ("assistant", json!([call])), ("user", json!([result]))];
    let lines = lines.map(|(kind, content)| format!("{}\n", json!({"type": kind, "message": {"content": content}})));
    muster.write(format!(".claude/projects/project/{id}.jsonl"), lines.concat());

    muster.run(&["session", "archive", session]);
    let (prompt, tool) = ("user   Fix the\n       timeout␛[2J\n", "tool   Bash: cargo test (failed)\n");
    assert_eq!(muster.run(&["transcript", session]), format!("{prompt}\n{tool}"));
    assert_eq!(muster.run(&["transcript", session, "--search", "Timeout"]), format!("{tool}       Timeout\n"));
    assert_eq!(muster.run(&["transcript", session, "--search", "fix THE"]), "");
    assert_eq!(muster.run(&["transcript", session, "--search", "fix the"]), prompt);
    assert!(
        muster.run(&["transcript", session, "--unfold"]).ends_with("command: cargo test\n       ok\n       Timeout\n")
    );
}
