//! A client with no terminal finds what the login shell finds, and no window waits for that.

use muster::host::process;
use muster::model::pane::Exit;
use muster::protocol::{Event, Opening};

use crate::support::muster::Muster;
use crate::support::stand_in::StandIn;

/// The start-up file logs each run to `~/asked`, and waits while `~/slow` exists. Only it finds `~/tools`.
fn with_profile(muster: Muster) -> Muster {
    let profile = "echo $$ >>~/asked; echo noise; read line; while [ -e ~/slow ]; do sleep 0.02; done\n\
                   export PATH=~/tools:$PATH SECRET=\"of $WHO\" WHO=profile";
    muster.write(".profile", profile);
    muster.write_program("tools/tool", "#!/bin/sh\necho \"tool has $SECRET\"; read line");
    muster
}

#[test]
fn the_window_opens_before_the_shell_has_found_its_command() {
    let mut muster = with_profile(Muster::new());
    muster.set_variable("WHO", "launcher");
    let slow = muster.write("slow", "");
    let [found, mut lost] =
        ["tool", "no-such-tool"].map(|name| StandIn::window(&muster, Opening::Command(muster.launch(&[name]))));
    assert_eq!(muster.pane(found.focused()).pid, 0);

    std::fs::remove_file(slow).unwrap();
    muster.wait_for_text(found.focused(), "tool has of launcher");
    lost.listen_until("the failure", |window| {
        window.events.iter().any(|event| matches!(event, Event::Failed(cause) if cause.contains("no-such-tool")))
    });
    assert_eq!(lost.panes[&lost.focused()].exit, Some(Exit::Code(127)));
}

#[test]
fn a_shell_that_hangs_holds_up_no_window_and_ends_with_the_daemon() {
    let muster = with_profile(Muster::new());
    muster.write("slow", "");
    let (_window, pane) = StandIn::on_script(&muster, "echo started; read line");
    muster.wait_for_text(pane, "started");
    let shell = muster.wait_for_file("asked").parse().unwrap();
    muster.run(&["daemon", "stop", "--force"]);
    assert_eq!(process::describe(shell), None);
}

#[test]
fn scripts_ask_once_each_and_a_terminal_never() {
    let mut muster = with_profile(Muster::for_sessions());
    let _keeps_the_daemon = muster.connect();
    let seen_by_agent = |muster: &Muster| {
        let session = muster.new_session(&["--repo", "shop"]);
        muster.enter(session.pane(), "echo \"$WHO, $SECRET, ${PATH%%:*}, $(command -v tool)\" >~/seen$MUSTER_SESSION");
        muster.wait_for_file(&format!("seen{}", session.id)).replace(muster.root().to_str().unwrap(), "~")
    };
    for who in ["first", "first", "second"] {
        muster.set_variable("WHO", who);
        assert_eq!(seen_by_agent(&muster), format!("{who}, of {who}, ~/bin, ~/tools/tool"));
    }
    muster.set_variable("TERM", "xterm");
    assert_eq!(seen_by_agent(&muster), "second, , ~/bin,");
    assert_eq!(muster.wait_for_file("asked").lines().count(), 2);

    muster.run(&["daemon", "stop", "--force"]);
    for file in [muster.paths.database(), muster.paths.log()] {
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("of first"));
    }
}
