//! Input that is passed on from another pane never answers a question.

use muster::base::PaneId;
use muster::client::Connection;
use muster::model::input::{Input, KeyEvent};
use muster::model::pane::State;
use muster::protocol::{ClientMessage, Reply, Request, ServerMessage};

use crate::support::muster::Muster;

fn broadcast(connection: &mut Connection, pane: PaneId, input: Input) -> Reply {
    connection.call(Request::Broadcast { pane, input }).unwrap()
}

#[test]
fn it_is_encoded_for_its_pane_and_keeps_its_place_among_direct_input() {
    let muster = Muster::new();
    // A broadcast waits for the open frame to end.
    let pane = muster
        .script(r"stty raw -echo; printf '\033[?1hready\r\n'; head -c 1; printf '\033[?2026h'; : >open; exec cat -v");
    muster.wait_for_text(pane, "ready");
    let mut connection = muster.connect();
    assert_eq!(broadcast(&mut connection, pane, Input::Text("a".into())), Reply::Done);
    muster.wait_for("the frame", || muster.root().join("open").exists());
    let up = Input::Key(KeyEvent::press("up".parse().unwrap()));
    let (sender, _receiver) = connection.split();
    for request in
        [Request::Broadcast { pane, input: up }, Request::Input { pane: Some(pane), input: Input::Text("b".into()) }]
    {
        sender.send(ClientMessage { ticket: None, request }).unwrap();
    }
    muster.wait_for_text(pane, "a^[OAb");
}

#[test]
fn a_question_that_the_daemon_has_not_heard_of_yet_is_not_answered() {
    let muster = Muster::new();
    // Within one frame, the question is printed only after the broadcast has left the daemon's loop.
    let pane = muster.script(
        r"stty raw -echo; mkfifo go; printf '\033[?2026h'; : >open; read -r _ <go
          printf '\033]7501;state=blocked:kind=permission\007\033[?2026l'; exec cat -v",
    );
    muster.wait_for("the frame", || muster.root().join("open").exists());
    let (sender, mut receiver) = muster.connect().split();
    for (ticket, request) in [(1, Request::Broadcast { pane, input: Input::Text("y".into()) }), (2, Request::Status)] {
        sender.send(ClientMessage { ticket: Some(ticket), request }).unwrap();
    }
    assert!(matches!(receiver.receive().unwrap(), Some(ServerMessage::Reply { ticket: 2, .. })));
    muster.write("go", "\n");
    assert_eq!(receiver.receive().unwrap(), Some(ServerMessage::Reply { ticket: 1, result: Ok(Reply::Skipped) }));

    muster.wait_for_state(pane, State::Blocked);
    let mut connection = muster.connect();
    assert_eq!(broadcast(&mut connection, pane, Input::Paste("yes\n".into())), Reply::Skipped);
    connection.call(Request::Input { pane: Some(pane), input: Input::Text("n".into()) }).unwrap();
    assert_eq!(muster.wait_for_text(pane, "n").trim(), "n");
}

#[test]
fn a_dialog_on_an_agents_screen_is_not_answered_whatever_state_it_reports() {
    let muster = Muster::for_sessions();
    let script = "stty raw -echo; printf '\\033]7501;state=idle\\007Go on? [y/n]'; exec cat -v";
    muster.write_program("bin/asker", &format!("#!/bin/sh\n{script}\n"));
    let rules =
        "program = 'asker'\n[[screen]]\nname = 'asks'\npattern = 'y/n\\]\\z'\nstate = 'blocked'\nneed = 'question'\n";
    muster.write(muster.paths.config_directory.join("agents/asker.toml"), rules);
    muster.run(&["session", "new", "--repo", "shop", "--agent", "asker"]);
    let pane = muster.sessions()[0].pane();
    muster.wait_for_text(pane, "Go on?");
    let mut connection = muster.connect();
    assert_eq!(broadcast(&mut connection, pane, Input::Text("y".into())), Reply::Skipped);
    muster.send(pane, &["n"]);
    muster.wait_for_text(pane, "[y/n]n");
    assert_eq!(broadcast(&mut connection, pane, Input::Text("!".into())), Reply::Done);
    muster.wait_for_text(pane, "[y/n]n!");
}
