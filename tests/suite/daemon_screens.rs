//! How screens reach clients.

use std::time::Duration;

use muster::model::query::{Answer, Query};
use muster::model::screen::{Excerpt, GridSize, Interest};
use muster::protocol::{ClientMessage, Event, Reply, Request, ServerMessage};

use crate::support::muster::Muster;
use crate::support::stand_in::StandIn;

#[test]
fn a_client_that_does_not_pull_skips_ahead_and_slows_nothing() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, "seq 200000; cat");
    let screen = muster.wait_for_text(pane, "200000");
    window.draw_until("the last screen", |window| window.text(pane) == screen.trim_end());
    let count = window.events.iter().filter(|event| matches!(event, Event::Screens { .. })).count();
    assert!(count <= 2, "{count} diffs");
}

#[test]
fn an_echo_needs_no_pull_and_only_the_typist_gets_it() {
    let muster = Muster::new();
    let (mut typist, pane) = StandIn::on_script(&muster, "printf prompt:; cat");
    let mut other = StandIn::observer(&muster);
    other.call(Request::Watch(vec![pane]));
    muster.wait_for_text(pane, "prompt:");
    for (key, expected) in [("a", "prompt:a"), ("b", "prompt:ab")] {
        typist.type_text(key);
        typist.listen_until("the echo", |window| window.text(pane) == expected);
    }
    other.call(Request::Status);
    assert!(other.screens.is_empty());
    other.draw_until("the same screen", |client| client.text(pane) == "prompt:ab");
}

#[test]
fn a_pane_that_is_watched_again_starts_afresh() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, "echo first; cat");
    window.draw_until("the screen", |window| window.text(pane) == "first");
    window.call(Request::Watch(Vec::new()));
    window.screens.clear();
    window.call(Request::Watch(vec![pane]));
    window.draw_until("the screen again", |window| window.text(pane) == "first");
}

#[test]
fn an_excerpt_holds_only_its_cells_and_a_change_within_its_pause_still_comes() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, "seq 1000 1100; cat");
    let size = GridSize { columns: 3, rows: 3 };
    let excerpt = Excerpt { size, pause: Duration::from_millis(300), interest: Interest::End };
    window.call(Request::WatchExcerpts(vec![(pane, excerpt)]));
    window.draw_until("the last rows", |window| window.text(pane) == "109\n110");
    for word in ["first", "second"] {
        muster.enter(pane, word);
        window.draw_until(word, |window| window.text(pane) == format!("{0}\n{0}", &word[..3]));
    }
    window.call(Request::Watch(vec![pane]));
    window.draw_until("the whole screen", |window| window.text(pane).ends_with("first\nsecond\nsecond"));
}

#[test]
fn back_to_back_frames_are_shown_and_never_torn() {
    let muster = Muster::new();
    // Every write ends in the middle of a frame.
    let frames = r"i=0; printf '\033[?2026h'; while :; do
        printf '\033[2;1H%d\033[?2026l\033[?2026h\033[H%d' $i $((i+1)); i=$((i+1)); done";
    let (mut window, pane) = StandIn::on_script(&muster, frames);
    window.draw_until("a few frames", |window| window.text(pane).lines().next().is_some_and(|row| row.len() > 1));
    let is_whole = |text: &str| text.trim_end().split_once('\n').is_some_and(|(first, second)| first == second);
    for _ in 0..50 {
        let shown = window.text(pane);
        assert!(is_whole(&shown), "{shown:?}");
        let read = window.connection.call(Request::Query { pane, query: Query::Read { history: false } }).unwrap();
        assert!(matches!(&read, Reply::Answer(Answer::Text(text)) if is_whole(text)), "{read:?}");
        window.draw_until("the next frame", |window| window.text(pane) != shown);
    }
}

#[test]
fn a_frame_that_never_ends_is_shown_in_the_end() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, r"printf '\033[?2026hunfinished'; cat");
    window.draw_until("the text", |window| window.text(pane) == "unfinished");
}

#[test]
fn a_split_connection_keeps_order_and_reports_failures() {
    let muster = Muster::new();
    let pane = muster.script("stty raw -echo; echo ready; head -c 3000002 | tr -s x >got; echo >>got");
    muster.wait_for_text(pane, "ready");
    let (sender, mut receiver) = muster.connect().split();
    let send = |request| sender.send(ClientMessage { ticket: None, request });

    // A stopped daemon reads nothing, so sending must not wait for it.
    let daemon = muster.daemon_pid().unwrap();
    crate::support::muster::signal(daemon, rustix::process::Signal::STOP);
    let text = |text| Request::Input { pane: Some(pane), input: muster::model::input::Input::Text(text) };
    let sent = ["<".into(), "x".repeat(3_000_000), ">".into()].map(|part| send(text(part)));
    crate::support::muster::signal(daemon, rustix::process::Signal::CONT);
    assert!(sent.iter().all(Result::is_ok));
    assert_eq!(muster.wait_for_file("got"), "<x>");

    send(Request::Show(muster::base::PaneId(99))).unwrap();
    let failure = ServerMessage::Event(Event::Failed("there is no pane 99".into()));
    assert_eq!(receiver.receive().unwrap(), Some(failure));
    muster.run(&["daemon", "stop", "--force"]);
    assert_eq!(receiver.receive().unwrap(), None);
}
