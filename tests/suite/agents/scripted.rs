//! An agent that a user has defined, played by a shell script.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use muster::base::PaneId;
use muster::model::approval::Logged;
use muster::model::pane::State;

use super::status::{agent, answer, wait_for_agent, wait_for_prompt};
use crate::support::muster::Muster;

/// It runs each line that it is given, and has no state but its screen's.
const PROGRAM: &str = r#"#!/bin/sh
[ "$1" = --once ] && { echo "heard $2 and $3"; exit 7; }
ask() {
    echo "May I $1?"
    stty -icanon -echo; key=$(dd bs=1 count=1 2>/dev/null); stty icanon echo
    echo "$1: $key" >>"$HOME/answers"
}
hook() { echo "$1" | "$MUSTER_HOOK" agent hook; }
while printf '\nready>\n' && read -r line; do eval "$line"; done
"#;

const DEFINITION: &str = r#"
program = "helper"
model = { arguments = ["--model={model}"] }
headless = { first = ["--once"], last = ["{prompt}"] }
keys = { approve = ["y"], deny = ["n"] }
modes = [{ name = "wild", bypasses = true, arguments = ["--wild"] }]
tools = [{ names = ["sh"], kind = "shell", subject = "/command" }]
screen = [
    { name = "asks", pattern = '^May I .*\?\z', state = "blocked", need = "permission", answerable = true },
    { name = "prompt", pattern = '^ready>\z', state = "idle" },
]

[hooks]
install = {}
events = { ask = "permission", use = "before-tool", fail = "failed" }
answers = { allow = "allowed", refuse = "refused" }
"#;

fn with_helper() -> Muster {
    let muster = Muster::for_sessions();
    fs::set_permissions(muster.write("bin/helper", PROGRAM), fs::Permissions::from_mode(0o755)).unwrap();
    muster.write(muster.paths.config_directory.join("agents/helper.toml"), DEFINITION);
    muster
}

fn start(muster: &Muster) -> PaneId {
    let session = muster.run(&["session", "new", "--repo", "shop", "--agent", "helper", "--force"]);
    muster.wait_for_session(session.trim().parse().unwrap(), "idle").pane()
}

#[test]
fn one_typed_into_a_shell_is_known_until_it_ends() {
    let muster = with_helper();
    let pane = muster.new_pane(&[]);
    muster.enter(pane, "helper --wild");
    let found = wait_for_agent(&muster, pane, "the agent", |agent| agent.state == State::Idle);
    assert_eq!((&*found.agent, found.mode.as_deref(), found.bypasses), ("helper", Some("wild"), true));
    assert!(muster.run(&["agent", "explain", &pane.to_string()]).contains("* screen    idle, by the rule \"prompt\""));

    muster.enter(pane, "ask sweep");
    answer(&muster, pane, &wait_for_prompt(&muster, pane, "May I sweep?"), "Deny");
    assert_eq!(muster.wait_for_file("answers"), "sweep: n");

    muster.enter(pane, "exit");
    muster.wait_for("the agent to be forgotten", || agent(&muster, pane).is_none());
    assert_eq!(muster.pane(pane).state, State::Unknown);
}

#[test]
fn an_agent_cannot_approve_its_own_prompt() {
    let muster = with_helper();
    muster.write_config("[approvals]\nlevel = 'full'\n");
    let pane = start(&muster);
    let tries = format!(
        r#"until muster agent status | grep -q 'May I'; do sleep 0.05; done
        muster agent answer {pane} approve; muster pane send {pane} y; muster agent run --agent helper hello
        echo '{{"hook_event_name": "ask", "tool_name": "sh", "tool_input": {{"command": "ls"}}}}' | muster agent hook
        echo"#
    );
    muster.write("tries", tries);
    muster.enter(pane, "(sh ~/tries >~/tried 2>&1; mv ~/tried ~/outcome) & ask wipe");
    let outcome = muster.wait_for_file("outcome");
    assert_eq!(outcome.matches("agents may not").count(), 3, "{outcome}");
    assert!(outcome.ends_with("allowed"), "the made-up call is judged, and only its caller hears: {outcome}");

    answer(&muster, pane, &wait_for_prompt(&muster, pane, "May I wipe?"), "deny");
    assert_eq!(muster.wait_for_file("answers"), "wipe: n");
    muster.fails(&["agent", "hook"], "is for the hooks of an agent");
}

#[test]
fn decisions_reach_the_hook_and_the_log() {
    let muster = with_helper();
    muster.write_config("[approvals]\nlevel = 'safe'\ndeny = ['git push']\n");
    let pane = start(&muster);
    let calls = [("use", "ls"), ("use", "env git push"), ("ask", "ls"), ("ask", "make")].map(|(event, command)| {
        let payload =
            serde_json::json!({"hook_event_name": event, "tool_name": "sh", "tool_input": {"command": command}});
        format!("echo \"[$(hook '{payload}')]\"\n")
    });
    muster.write("calls", calls.concat());
    muster.enter(pane, ". ~/calls >~/heard; mv ~/heard ~/outcome");
    assert_eq!(muster.wait_for_file("outcome"), "[]\n[refused]\n[allowed]\n[]");

    let log: Vec<Logged> = serde_json::from_str(&muster.run(&["policy", "log", "--json"])).unwrap();
    let log: Vec<_> = log.iter().map(|entry| format!("{} {}", entry.decision, entry.call)).collect();
    assert_eq!(log, ["deny shell env git push", "allow shell ls", "ask shell make"]);
    assert!(muster.run(&["policy", "log", "--limit", "1"]).ends_with("`make` is not known to be read-only\n"));
}

#[test]
fn a_rate_limited_agent_is_told_to_go_on_at_the_reset() {
    let mut muster = with_helper();
    muster.set_variable("TZ", "UTC");
    let pane = start(&muster);
    let go_on = ["agent", "go-on", &pane.to_string()];
    muster.fails(&go_on, "waits for no rate limit");

    let reset = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(2);
    let message = format!("Usage limit reached; resets {}", reset.strftime("%H:%M"));
    muster.enter(pane, &format!(r#"hook '{{"hook_event_name": "fail", "last_assistant_message": "{message}"}}'"#));
    let limited = wait_for_agent(&muster, pane, "the limit", |agent| agent.state == State::Error);
    assert_eq!(limited.trouble.unwrap(), "rate-limited");
    muster.run(&go_on);
    muster.wait_for_text(pane, "Please go on");
}

#[test]
fn a_headless_run_has_the_clis_output_and_status() {
    let muster = with_helper();
    let arguments = ["agent", "run", "--agent", "HELPER", "--model", "small", "$(it) {model}"];
    let output = muster.command().args(arguments).output().unwrap();
    let heard = String::from_utf8_lossy(&output.stdout);
    assert_eq!((&*heard, output.status.code()), ("heard --model=small and $(it) {model}\n", Some(7)));
}

#[test]
fn what_is_missing_is_told_before_a_launch() {
    let muster = with_helper();
    let own = "like = 'codex'\nprogram = 'no-such-codex'\n";
    muster.write(muster.paths.config_directory.join("agents/codex.toml"), own);
    let list = muster.run(&["agent", "list"]);
    assert!(list.contains("not installed. Install it with") && list.contains("deny rules do not reach"), "{list}");
    let new = ["session", "new", "--repo", "shop", "--agent"];
    muster.fails(&[&new[..], &["codex"]].concat(), "npm install -g @openai/codex");
    muster.fails(&[&new[..], &["helpr"]].concat(), "there is no agent \"helpr\"");
    assert!(muster.sessions().is_empty());
}
