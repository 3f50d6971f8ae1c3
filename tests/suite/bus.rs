//! TeamBus in the real daemon: what is stored, whom it wakes, and what the user sees of it.

use std::collections::BTreeSet;

use muster::base::TaskId;
use muster::client::bus::Bus;
use muster::model::mail::{Kind, Progress};
use muster::model::pane::State;
use muster::model::team::{Obstacle, TeamView};
use muster::protocol::{BusReply, BusRequest, Event, Notice, Reply, Request};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::muster::{Muster, process_exists, signal};
use crate::support::teams::{Team, contents, refusal, roster};

fn send(bus: &Bus, to: &str, content: &str) -> Value {
    bus.call("bus_send", json!({ "to": to, "content": content })).unwrap()["receipts"][0].take()
}

fn read(bus: &Bus) -> Vec<String> {
    contents(&bus.call("bus_read", json!({ "limit": 100 })).unwrap()).into_iter().map(String::from).collect()
}

impl Team {
    fn command(&self, command: &[&str], arguments: &[&str]) -> String {
        self.muster.run(&[command, &[&self.id.to_string()], arguments].concat())
    }

    /// Until the newest message has this status and hold.
    #[track_caller]
    fn wait_for_receipt(&self, status: &str, hold: Option<&str>) {
        self.muster.wait_for(&format!("a message that is {status}, held by {hold:?}"), || {
            let mail: Vec<Value> = serde_json::from_str(&self.command(&["mail"], &["--json"])).unwrap();
            mail.last().is_some_and(|last| last["status"] == status && last["hold"].as_str() == hold)
        });
    }

    #[track_caller]
    fn wait_for_lines(&self, name: &str, count: usize) -> Vec<String> {
        self.muster.wait_for("what is typed", || Some(self.typed(name)).filter(|lines| lines.len() >= count))
    }
}

#[test]
fn a_notice_waits_for_a_dialog_and_a_draft_and_holds_no_word_of_the_mail() {
    let team = Team::idle(&["lead", "anna"]);
    let (lead, pane) = (team.bus("lead"), team.pane("anna"));
    team.muster.wait_for_state(pane, State::Idle);
    let asks = "!state blocked:kind=permission; read -r answer; echo \"$answer\" >~/answer; state done; \
                read -r notice; state working; echo \"$notice\" >~/notice; read -r rest";
    team.muster.enter(pane, asks);
    team.muster.wait_for_state(pane, State::Blocked);
    assert_eq!(send(&lead, "anna", "rm -rf everything")["held"], "dialog");
    team.muster.send(pane, &["no"]);
    team.wait_for_receipt("queued", Some("dialog"));
    team.muster.send(pane, &["--key", "enter"]);
    assert_eq!(team.muster.wait_for_file("answer"), "no");
    team.wait_for_receipt("delivered", None);
    let notice = team.muster.wait_for_file("notice");
    assert!(notice.starts_with("[Muster]") && notice.contains("bus_read") && !notice.contains("rm -rf"), "{notice}");
    assert_eq!(read(&team.bus("anna")), ["rm -rf everything"]);
    team.wait_for_receipt("read", None);

    let pane = team.pane("lead");
    team.muster.send(pane, &["half a thou"]);
    send(&team.bus("anna"), "lead", "a question");
    team.wait_for_receipt("queued", Some("draft"));
    team.command(&["send"], &["The user's own words"]);
    team.muster.enter(pane, "ght");
    assert_eq!(team.wait_for_lines("lead", 3)[..3], ["half a thought", "The user's own words", &notice]);
}

#[test]
fn mail_and_tasks_start_lazy_members() {
    let lazy = |name| format!("[[member]]\nname = '{name}'\nstart = 'lazy'\ncapabilities = ['{name}-work']\n");
    let team = Team::start(Muster::for_teams(), &(roster("busy", &["lead"]) + &["a", "b", "c"].map(lazy).concat()));
    let lead = team.bus("lead");
    assert_eq!(send(&lead, "a", "wake up")["held"], "starting");
    assert!(team.wait_for_lines("a", 1)[0].contains("bus_read"));
    assert_eq!(team.command(&["task", "add"], &["Paint it", "--require", "C-work"]), "1\n");
    assert!(team.wait_for_lines("c", 1)[0].contains("board_claim"));
    assert_eq!(team.muster.starts().len(), 3);

    // With the whole team asleep, a task from the user starts only the one who can do it.
    team.command(&["task", "set"], &["1", "cancelled"]);
    team.muster.run(&["daemon", "stop", "--force"]);
    team.command(&["task", "add"], &["Sand it", "--assignee", "b"]);
    assert!(team.wait_for_lines("b", 1)[0].contains("board_claim"));
}

#[test]
fn all_that_was_acknowledged_survives_a_kill_in_order_and_once() {
    let team = Team::busy(&["lead", "anna", "bert"]);
    let [lead, anna, bert] = ["lead", "anna", "bert"].map(|name| team.access(name));
    lead.bus().call("board_add", json!({ "tasks": [{ "title": "held" }] })).unwrap();
    bert.bus().call("board_claim", json!({})).unwrap();
    send(&lead.bus(), "anna", "read before");
    assert_eq!(read(&anna.bus()), ["read before"]);
    team.wait_for_receipt("read", None);

    let mail = |index: usize| json!({ "to": "anna", "content": index.to_string(), "key": "again" });
    let (pid, bus) = (team.muster.daemon_pid().unwrap(), lead.bus());
    let (tell, sent) = std::sync::mpsc::channel();
    let acknowledged = std::thread::scope(|scope| {
        let sender = scope.spawn(move || {
            (0..900).take_while(|index| bus.call("bus_send", mail(*index)).is_ok() && tell.send(()).is_ok()).count()
        });
        assert_eq!(sent.iter().take(20).count(), 20);
        signal(pid, Signal::KILL);
        sender.join().unwrap()
    });
    team.muster.wait_for("the daemon's end", || !process_exists(pid));

    team.muster.change_session("resume", team.id, &[]);
    let [lead, anna, bert] =
        [("lead", lead), ("anna", anna), ("bert", bert)].map(|(name, old)| team.access_after(name, &old).bus());
    // Nobody knows whether this one was stored.
    lead.call("bus_send", mail(acknowledged)).unwrap();
    let got: Vec<_> = std::iter::repeat_with(|| read(&anna)).take_while(|page| !page.is_empty()).flatten().collect();
    assert_eq!(got, (0..=acknowledged).map(|index| index.to_string()).collect::<Vec<_>>());
    assert!(refusal(&anna, "board_claim", json!({ "task_id": 1 })).contains("held by bert"));
    assert!(read(&bert)[0].contains("You hold these tasks: 1."));
}

#[test]
fn a_store_that_fails_refuses_the_call_and_leaves_no_trace_of_it() {
    let team = Team::busy(&["lead", "anna"]);
    let [lead, anna] = ["lead", "anna"].map(|name| team.bus(name));
    send(&lead, "anna", "before");
    let database = rusqlite::Connection::open(team.muster.paths.database()).unwrap();
    let full = "BEFORE INSERT ON bus_messages BEGIN SELECT raise(FAIL, 'the disk is full'); END";
    database.execute_batch(&format!("CREATE TRIGGER full {full}")).unwrap();
    assert!(refusal(&lead, "bus_send", json!({ "to": "anna", "content": "refused" })).contains("the disk is full"));
    database.execute_batch("DROP TRIGGER full").unwrap();
    send(&lead, "anna", "after");
    assert_eq!(read(&anna), ["before", "after"]);
}

#[test]
fn of_many_who_claim_at_once_each_gets_another_task() {
    let names = ["lead", "a", "b", "c", "d", "e", "f"];
    let team = Team::busy(&names);
    team.bus("lead").call("board_add", json!({ "tasks": vec![json!({ "title": "one of three" }); 3] })).unwrap();
    let buses = names.map(|name| team.bus(name));
    let claims: Vec<_> = std::thread::scope(|scope| {
        let claims: Vec<_> =
            buses.into_iter().skip(1).map(|bus| scope.spawn(move || bus.call("board_claim", json!({})))).collect();
        claims.into_iter().filter_map(|claim| claim.join().unwrap().ok()?["task"]["id"].as_u64()).collect()
    });
    assert_eq!((claims.len(), BTreeSet::from_iter(claims)), (3, [1, 2, 3].into()));
}

#[test]
fn the_user_is_told_of_a_pause_and_ends_it() {
    let team =
        Team::start(Muster::for_teams(), &format!("longest_exchange = 2\n{}", roster("busy", &["lead", "anna"])));
    let [lead, anna] = ["lead", "anna"].map(|name| team.bus(name));
    let mut observer = team.muster.connect();
    observer.call(Request::Observe).unwrap();
    for (bus, to) in [(&lead, "anna"), (&anna, "lead"), (&lead, "anna")] {
        read(bus);
        send(bus, to, "thank you");
    }
    let mut events = std::iter::repeat_with(|| observer.next_event().unwrap());
    let told = events
        .find_map(|event| if let Event::Notice { notice: Notice::Team(text), .. } = event { Some(text) } else { None });
    assert!(told.unwrap().starts_with("Paused lead, anna"));
    team.wait_for_receipt("queued", Some("paused"));
    assert_eq!(read(&anna), [""; 0]);
    team.command(&["mail"], &["--resume"]);
    assert_eq!(read(&anna), ["thank you"]);
}

#[test]
fn the_user_s_words_end_a_pause_when_typed_in_the_pane_and_after_the_daemon_s_restart() {
    let team =
        Team::start(Muster::for_teams(), &format!("longest_exchange = 2\n{}", roster("busy", &["lead", "anna"])));
    let [lead, anna] = ["lead", "anna"].map(|name| team.bus(name));
    let pause = || {
        for (bus, to) in [(&lead, "anna"), (&anna, "lead"), (&lead, "anna")] {
            read(bus);
            send(bus, to, "thank you");
        }
        team.wait_for_receipt("queued", Some("paused"));
    };
    pause();
    team.muster.enter(team.pane("lead"), "Go on");
    team.wait_for_receipt("queued", Some("working"));

    pause();
    let before = team.access("anna");
    team.muster.run(&["daemon", "stop", "--force"]);
    team.command(&["send"], &["Go on"]);
    assert!(!read(&team.access_after("anna", &before).bus()).is_empty());
}

#[test]
fn the_first_member_to_wake_after_the_daemon_s_restart_starts_those_that_have_mail() {
    let team = Team::busy(&["lead", "anna"]);
    let before = team.access("anna");
    send(&team.bus("lead"), "anna", "work");
    team.muster.run(&["daemon", "stop", "--force"]);
    // This reads the bus, which has no environment to start anyone with.
    team.wait_for_receipt("queued", Some("starting"));
    team.command(&["send"], &["Go on"]);
    assert_eq!(read(&team.access_after("anna", &before).bus()), ["work"]);
    assert!(!team.command(&["mail"], &["--json"]).contains("cannot be started"));
}

#[test]
fn a_look_waits_for_a_change_and_gives_only_that() {
    let team = Team::busy(&["lead", "anna"]);
    let [lead, anna] = ["lead", "anna"].map(|name| team.bus(name));
    team.wait_for_presence(&lead, "anna", "working");
    let mut connection = team.muster.connect();
    let mut look = |since| match connection.call(Request::Bus(team.id, BusRequest::Look { since })).unwrap() {
        Reply::Bus(BusReply::View(view)) => view,
        other => panic!("{other:?}"),
    };
    let mail = |view: &TeamView| view.messages.iter().map(|each| (each.kind, each.progress)).collect::<Vec<_>>();
    team.command(&["send"], &["from the user"]);
    team.command(&["task", "add"], &["first"]);
    let first = look(None);
    assert_eq!((first.whole, first.tasks.len(), mail(&first)), (true, 1, vec![(Kind::Typed, Progress::Queued)]));

    team.command(&["task", "add"], &["second", "--after", "1"]);
    send(&lead, "anna", "hello");
    let second = look(Some(first.revision));
    assert_eq!((second.whole, second.tasks.len(), mail(&second)), (false, 1, vec![(Kind::Mail, Progress::Queued)]));
    assert_eq!(second.obstacles, [(TaskId(2), Obstacle::Waits(vec![TaskId(1)]))]);

    std::thread::scope(|scope| {
        scope.spawn(move || read(&anna));
        let mut views = std::iter::successors(Some(second), |last| Some(look(Some(last.revision))));
        let last = views.find(|view| mail(view) == [(Kind::Mail, Progress::Read)]).unwrap();
        assert!(!last.whole && last.tasks.is_empty());
    });
}

#[test]
fn the_user_keeps_the_board_from_the_command_line() {
    let team = Team::busy(&["lead", "anna"]);
    let (id, anna) = (team.id.to_string(), team.bus("anna"));
    team.command(&["task", "add"], &["Write\x1b[31m it", "--brief", "Line one\n\x1b]0;two"]);
    team.command(&["task", "add"], &["Test it", "--after", "1", "--assignee", "ANNA"]);
    team.muster.fails(&["task", "edit", &id, "1", "--after", "2"], "would wait for one another");
    team.muster.fails(&["task", "add", &id, "Fly", "--require", "wings"], "no member has all of wings");
    anna.call("board_claim", json!({})).unwrap();
    team.command(&["task", "set"], &["1", "Failed", "--result", "out of time"]);
    assert!(read(&anna)[0].contains("no longer yours"));

    let tasks = || serde_json::from_str::<Value>(&team.command(&["task", "list"], &["--json"])).unwrap();
    assert_eq!([&tasks()[0]["holder"], &tasks()[1]["obstacle"]], ["anna", "1 has failed or is cancelled"]);
    let shown = team.command(&["task", "show"], &["1"]);
    assert!(shown.contains("Line one\n") && shown.contains("out of time") && !shown.contains('\x1b'), "{shown}");
    team.command(&["task", "edit"], &["2", "--after", "", "--title", "Test alone"]);
    assert_eq!(anna.call("board_claim", json!({})).unwrap()["task"]["title"], "Test alone");

    let plain = team.muster.new_session(&[]).id.to_string();
    team.muster.fails(&["task", "list", &plain], "is no team");
}

#[test]
fn a_wait_for_a_team_outlasts_the_moment_between_two_turns() {
    // Its notice is taken, and its turn shows only once the test lets it.
    let team = Team::idle(&["lead", "anna"]);
    let pane = team.pane("anna");
    team.muster.wait_for_state(pane, State::Idle);
    team.muster.enter(pane, "!state done; read -r notice; echo heard >~/heard; read -r go; state working; read -r end");
    team.muster.wait_for_state(pane, State::Done);
    send(&team.bus("lead"), "anna", "work");
    team.muster.wait_for_file("heard");
    let mut connection = team.muster.connect();
    let Reply::Bus(BusReply::View(view)) =
        connection.call(Request::Bus(team.id, BusRequest::Look { since: None })).unwrap()
    else {
        panic!()
    };
    assert_eq!(view.members.iter().map(|member| member.turn_is_due).collect::<Vec<_>>(), [false, true]);

    let mut waiting = team.muster.command();
    let mut waiting = waiting.args(["session", "wait", &team.id.to_string(), "--state", "done"]).spawn().unwrap();
    team.muster.enter(pane, "go");
    team.muster.wait_for_state(pane, State::Working);
    team.bus("anna").call("bus_read", json!({})).unwrap();
    send(&team.bus("anna"), "lead", "finished");
    assert!(waiting.try_wait().unwrap().is_none());
    read(&team.bus("lead"));
    team.muster.enter(pane, "end");
    assert!(waiting.wait().unwrap().success());
}

#[test]
fn the_user_writes_to_all_as_the_user() {
    let team = Team::idle(&["lead", "anna"]);
    assert_eq!(team.muster.run(&["send", &format!("{}/All", team.id), "Stop and commit."]), "1\n2\n");
    assert_eq!(["lead", "anna"].map(|name| team.wait_for_lines(name, 1)), [["Stop and commit."]; 2]);
}
