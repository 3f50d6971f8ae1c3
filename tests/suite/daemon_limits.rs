//! Programs and clients that misbehave cost bounded memory, and hold up nobody else.

use muster::model::input::Input;
use muster::model::pane::State;
use muster::model::query::Query;
use muster::protocol::{ClientMessage, Event, Notice, Request};

use crate::support::muster::Muster;
use crate::support::stand_in::StandIn;

#[cfg(target_os = "linux")]
fn peak_megabytes(muster: &Muster) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", muster.daemon_pid().unwrap())).unwrap();
    status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap() >> 10
}

#[test]
#[cfg(target_os = "linux")]
fn hostile_output_costs_bounded_memory() {
    let muster = Muster::new();
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(2 << 20).collect();
    muster.write("noise", noise);
    muster.write("pushes", "\x1b[>1u\x1b[22t".repeat(10_000));
    // The answers come to 90 MB, and the program reads none.
    muster.write("queries", "\x1b]7501;?\x07".repeat(1_100_000));
    let (mut window, _) = StandIn::on_script(&muster, "cat");
    let before = peak_megabytes(&muster);
    let endless_string = r"printf '\033]2;'; head -c 100000000 /dev/zero | tr '\0' x";
    let panes = ["cat noise", "cat pushes", "cat queries", endless_string]
        .map(|script| muster.script(&format!("stty raw -echo; {script}")));
    window.call(Request::Watch(panes.into()));
    for pane in panes {
        assert_eq!(muster.wait_for_state(pane, State::Exited).exit_code, Some(0), "{}", muster.log());
    }
    let growth = peak_megabytes(&muster) - before;
    assert!(growth < 50, "the daemon grew by {growth} MB");
}

#[test]
fn typing_goes_on_beside_floods_and_a_client_that_reads_nothing() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, "cat");
    let floods = ["exec yes", r#"exec yes "$(printf '\a\033]2;a\007\033]2;b\007\033]9;c\007')""#];
    let floods = floods.map(|flood| muster.script(flood));
    let mut stalled = StandIn::observer(&muster);
    stalled.call(Request::Watch(floods.into()));
    window.call(Request::Watch([&[pane], &floods[..]].concat()));
    for count in 1..=20 {
        window.type_text("x");
        window.draw_until("the echo", |window| window.text(pane) == "x".repeat(count));
    }
    muster.run(&["pane", "close", &floods[0].to_string(), &floods[1].to_string()]);
}

#[test]
fn a_flood_of_titles_and_bells_is_thinned_and_the_last_word_counts() {
    let muster = Muster::new();
    let flood: String = (0..20_000).map(|count| format!("\x1b]2;{count}\x07\x1b[m\x07")).collect();
    muster.write("flood", flood + "\x1b]9;important\x07\x1b]7501;state=blocked\x07");
    let mut client = StandIn::observer(&muster);
    let pane = muster.script("cat flood; cat");
    client.listen_until("the state", |client| client.panes.get(&pane).is_some_and(|it| it.state() == State::Blocked));
    assert_eq!(client.panes[&pane].title, "19999");
    assert!(client.events.len() < 2000, "{} events", client.events.len());
    let notices = client.events.iter().filter_map(|event| match event {
        Event::Notice { number, notice, .. } => Some((*number, notice)),
        _ => None,
    });
    let notices: Vec<_> = notices.collect();
    let (number, last) = notices[notices.len() - 1];
    assert!(matches!(last, Notice::Notification { body, .. } if body == "important"));
    assert!(number > notices.len() as u64, "the gap shows");
}

#[test]
fn a_client_that_asks_and_never_reads_is_dropped() {
    let muster = Muster::new();
    muster.write("text", format!("{}\n", "x".repeat(1999)).repeat(500));
    let pane = muster.new_pane(&["--size", "2000x10", "cat", "text"]);
    muster.wait_for_state(pane, State::Exited);
    let (sender, _unread) = muster.connect().split();
    let request = Request::Query { pane, query: Query::Read { history: true } };
    (0..80).for_each(|_| sender.send(ClientMessage { ticket: Some(1), request: request.clone() }).unwrap());
    muster.wait_for("the client to be dropped", || muster.log().contains("it has stopped reading"));
    assert!(muster.read(pane).starts_with("xxx"));
}

#[test]
fn a_large_paste_arrives_whole_while_the_program_answers_it() {
    let muster = Muster::new();
    let text: String = (0..500_000).map(|number| format!("{number} é\n")).collect();
    muster.write("paste", &text);
    let expected = format!("\x1b[200~{text}\x1b[201~");
    let pane =
        muster.script(&format!(r"stty raw -echo; printf '\033[?2004hready'; head -c {} | tee got", expected.len()));
    muster.wait_for_text(pane, "ready");
    muster.send(pane, &["--paste", "paste"]);
    muster.wait_for_state(pane, State::Exited);
    assert!(std::fs::read_to_string(muster.root().join("got")).unwrap() == expected);
}

#[test]
fn input_for_a_program_that_never_reads_is_capped_and_can_be_interrupted() {
    let muster = Muster::new();
    let pane = muster.script("stty -icanon -echo; echo ready; exec sleep 1000");
    muster.wait_for_text(pane, "ready");
    let mut client = muster.connect();
    let mut send = |mebibytes: usize| {
        client.call(Request::Input { pane: Some(pane), input: Input::Text("x".repeat(mebibytes << 20)) })
    };
    for _ in 0..8 {
        send(32).unwrap();
    }
    assert!(send(1).unwrap_err().to_string().contains("not reading its input"));
    assert!(format!("{:#}", send(257).unwrap_err()).contains("limit of 256 MiB"));
    muster.send(pane, &["--key", "ctrl+c"]);
    assert_eq!(muster.wait_for_state(pane, State::Exited).exit_signal, Some(libc::SIGINT));
}

#[test]
fn a_cancelled_paste_still_gets_its_closing_bracket() {
    let muster = Muster::new();
    let reader = r"stty raw -echo; printf '\033[?2004h'; echo ready; until [ -e go ]; do sleep 0.01; done; exec cat -v";
    let pane = muster.script(reader);
    muster.wait_for_text(pane, "ready");
    muster.write("paste", "x".repeat(1 << 20));
    muster.send(pane, &["--paste", "paste"]);
    muster.send(pane, &["--key", "ctrl+c"]);
    muster.write("go", "");
    assert!(muster.wait_for_text(pane, "^C").split_whitespace().eq(["ready", "^[[201~^C"]));
}

#[test]
#[cfg(target_os = "linux")]
fn at_rest_no_thread_wakes() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, r"printf '\033]2;title\007\033[?2026h'; seq 1000; cat");
    window.draw_until("the output", |window| window.text(pane).ends_with("1000"));
    let threads = format!("/proc/{}/task", muster.daemon_pid().unwrap());
    let switches = || -> Vec<String> {
        let statuses = std::fs::read_dir(&threads).unwrap().map(|thread| thread.unwrap().path().join("status"));
        let all: String = statuses.map(|status| std::fs::read_to_string(status).unwrap()).collect();
        all.lines().filter(|line| line.contains("ctxt_switches")).map(String::from).collect()
    };
    muster.wait_for("two seconds with no wake-up", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_secs(2));
        switches() == before
    });
}
