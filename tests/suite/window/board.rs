use muster::base::TaskId;
use muster::base::geometry::Point;
use muster::model::pane::State;
use muster::model::team::{TaskStatus, TeamView};
use muster::protocol::{BusReply, BusRequest, Reply, Request};
use serde_json::json;

use super::{MAGENTA, PATCH, SIZE};
use crate::support::display::{Button, Display, Window};
use crate::support::muster::Muster;
use crate::support::teams::{Team, roster};

/// The default theme's colour for what needs a person.
const AMBER: [u8; 3] = [0xff, 0xbf, 0x5c];
const NAMES: [&str; 3] = ["lead", "ann", "bob"];

fn look(team: &Team) -> TeamView {
    match team.muster.connect().call(Request::Bus(team.id, BusRequest::Look { since: None })).unwrap() {
        Reply::Bus(BusReply::View(view)) => view,
        other => panic!("{other:?} is no view"),
    }
}

fn open<'a>(display: &'a Display<'a>, team: &Team) -> Window<'a> {
    NAMES.into_iter().for_each(|name| drop(team.access(name)));
    let window = display.open(&[], SIZE);
    team.muster.connect().call(Request::Show(team.pane("lead"))).unwrap();
    team.muster.wait_for("the team's session", || window.title().starts_with(&team.muster.session(team.id).title));
    window
}

/// Until a card shows in this one of the five columns, at the top.
fn wait_for_card(muster: &Muster, window: &Window<'_>, column: i32) {
    let at = |y| Point { x: 6 + column * 178 + 20, y };
    muster.wait_for(&format!("a card in column {column}"), || {
        let picture = window.picture();
        picture.at(at(110)) != picture.at(at(500)) && picture.at(at(110)) == picture.at(at(195))
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn tasks_are_added_ended_and_followed_to_their_agent_on_the_board() {
    let team = Team::busy(&NAMES);
    let (muster, display) = (&team.muster, Display::start(&team.muster));
    let window = open(&display, &team);
    display.press("ctrl+shift+semicolon n");
    display.type_text("Bound the queue\tAt most 64\n");
    wait_for_card(muster, &window, 1);
    display.press("n");
    display.type_text("Review\t\t1\n");
    wait_for_card(muster, &window, 0);
    let plans: Vec<_> = look(&team).tasks.into_iter().map(|task| task.plan).collect();
    assert_eq!((&*plans[0].brief, &*plans[1].title, &*plans[1].depends_on), ("At most 64", "Review", &[TaskId(1)][..]));

    team.bus("ann").call("board_claim", json!({"task_id": 1})).unwrap();
    wait_for_card(muster, &window, 2);
    display.press("bracketleft g");
    display.type_text("hello\n");
    muster.wait_for("ann to be typed to", || team.typed("ann") == ["hello"]);

    display.press("ctrl+shift+semicolon");
    wait_for_card(muster, &window, 2);
    let in_column = |column: i32| Point { x: 6 + column * 178 + 90, y: 120 };
    display.drag(in_column(2), in_column(3));
    display.type_text("It holds\n");
    wait_for_card(muster, &window, 3);
    wait_for_card(muster, &window, 1);
    let ended = look(&team).tasks.remove(0);
    assert_eq!((ended.status, ended.result.as_deref()), (TaskStatus::Done, Some("It holds")));
}

#[test]
#[ignore = "needs Xvfb"]
fn the_mailbox_shows_a_pause_ends_it_and_writes_to_everyone() {
    let team = Team::start(Muster::for_teams(), &format!("longest-exchange = 4\n{}", roster("mate", &NAMES)));
    let (muster, display) = (&team.muster, Display::start(&team.muster));
    let window = open(&display, &team);
    display.press("ctrl+shift+apostrophe ctrl+t Return");
    display.type_text("Stop and rebase\n");
    for name in NAMES {
        muster.wait_for("the user's words", || team.typed(name) == ["Stop and rebase"]);
    }

    let is_paused = || look(&team).members.iter().any(|member| member.paused);
    for (from, to) in [("ann", "bob"), ("bob", "ann")].into_iter().cycle().take(20).take_while(|_| !is_paused()) {
        team.bus(from).call("bus_read", json!({})).unwrap();
        team.bus(from).call("bus_send", json!({"to": to, "content": "No, thank you"})).unwrap();
    }
    let resume = Point { x: SIZE.width - 18, y: 94 };
    muster.wait_for("the banner", || window.picture().at(resume) == AMBER);
    display.click(resume, Button::Left, 1);
    muster.wait_for("the pause to end", || !is_paused());
}

#[test]
#[ignore = "needs Xvfb"]
fn a_broadcast_reaches_every_pane_but_one_that_asks() {
    let team = Team::idle(&NAMES);
    let (muster, display) = (&team.muster, Display::start(&team.muster));
    let window = open(&display, &team);
    let ask = format!(r"!printf '{PATCH}\n'; state blocked:kind=permission; read -r answer; echo $answer >~/answer");
    muster.enter(team.pane("bob"), &ask);
    muster.wait_for_state(team.pane("bob"), State::Blocked);
    window.wait_for_color(MAGENTA);
    display.press("ctrl+shift+backslash");
    display.type_text("yes\n");
    muster.wait_for("the others to get it", || team.typed("lead") == ["yes"] && team.typed("ann") == ["yes"]);
    muster.enter(team.pane("bob"), "no");
    assert_eq!(muster.wait_for_file("answer"), "no");
    muster.wait_for_state(team.pane("bob"), State::Done);
    display.type_text("next\n");
    muster.wait_for("bob to join again", || team.typed("bob").last().is_some_and(|line| line == "next"));
}
