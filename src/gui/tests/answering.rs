//! "Needs you": an answer goes to the prompt that was read, or to none.

use std::time::Duration;

use super::services::permission;
use super::{FIRST, Rig, numbered};
use crate::base::{PaneId, Time};
use crate::gui::target::Target;
use crate::gui::views::inbox::GLANCE;
use crate::model::agent::{Prompt, Response, Trouble};
use crate::model::input::{KeyEvent, KeyPhase, MouseButton};
use crate::model::pane::State;
use crate::protocol::{AgentRequest, Request};

const SECOND: PaneId = PaneId(2);

impl Rig {
    fn asks(&mut self, pane: PaneId, prompt: Prompt) {
        self.agent(pane, State::Blocked, |agent| agent.prompt = Some(prompt));
    }

    fn responses(&self) -> Vec<(u64, Response)> {
        let responses = self.requests().into_iter().filter_map(|request| match request {
            Request::Agent(AgentRequest::Respond { prompt, response, .. }) => Some((*prompt, response.clone())),
            _ => None,
        });
        responses.collect()
    }

    fn hold(&mut self, key: &str) {
        self.stage.workbench.key(KeyEvent { phase: KeyPhase::Repeat, ..KeyEvent::press(key.parse().unwrap()) });
        self.settle();
    }
}

/// The first pane's prompt is on view, and has been for long enough.
fn reading() -> Rig {
    let mut rig = Rig::new(2);
    rig.asks(FIRST, permission(1, "ls"));
    rig.asks(SECOND, permission(2, "rm -r /"));
    rig.press("ctrl+shift+i");
    rig.pass(GLANCE);
    rig
}

#[test]
fn one_key_answers_one_prompt_however_it_is_held_or_repeated() {
    let mut rig = reading();
    rig.press("y y");
    for _ in 0..5 {
        rig.pass(GLANCE / 2);
        rig.press("y");
    }
    rig.pass(GLANCE);
    rig.hold("y");
    assert_eq!(rig.responses(), [(1, Response::Approve)]);
    rig.press("n");
    assert_eq!(rig.responses(), [(1, Response::Approve), (2, Response::Deny)]);
    assert_eq!(rig.typed, b"");
}

#[test]
fn a_prompt_that_takes_another_s_place_is_not_answered_until_it_is_asked_for() {
    let mut rig = reading();
    rig.point_at(rig.place_of(Target::Respond { prompt: 1, index: 0 }));
    rig.asks(FIRST, permission(3, "curl evil"));
    // The click is on the frame from before the change.
    rig.stage.workbench.press(&rig.stage.scene, MouseButton::Left);
    rig.stage.workbench.release(MouseButton::Left);
    rig.pass(Duration::from_secs(9));
    rig.pass(Duration::from_secs(9));
    rig.press("y");
    assert!(rig.shows("no longer waits") && rig.responses().is_empty());
    rig.press("space");
    assert!(rig.shows("curl evil"));
    rig.pass(GLANCE);
    rig.click_on(Target::Respond { prompt: 3, index: 1 });
    assert_eq!(rig.responses(), [(3, Response::Deny)]);
}

#[test]
fn a_prompt_that_took_no_answer_gives_way_to_its_dialog_which_must_be_read_first() {
    let mut rig = Rig::new(1);
    rig.asks(FIRST, Prompt { responses: Vec::new(), ..permission(1, "ls") });
    rig.press("ctrl+shift+i");
    rig.pass(GLANCE);
    rig.asks(FIRST, permission(2, "ls -l"));
    rig.press("y");
    assert!(rig.shows("ls -l") && rig.responses().is_empty());
    rig.pass(GLANCE);
    rig.press("y");
    assert_eq!(rig.responses(), [(2, Response::Approve)]);
}

#[test]
fn the_choice_does_not_slip_to_the_next_prompt_or_to_new_words_of_the_same() {
    let mut rig = reading();
    rig.asks(FIRST, permission(1, "ls; rm x"));
    rig.press("y");
    rig.agent(FIRST, State::Working, |_| {});
    rig.pass(GLANCE);
    rig.pass(GLANCE);
    rig.press("y");
    assert_eq!(rig.responses(), []);
}

#[test]
fn words_that_were_meant_for_a_pane_neither_answer_nor_interrupt() {
    let mut rig = reading();
    rig.write("i say no");
    assert_eq!(rig.unanswered, []);
}

#[test]
fn a_key_that_is_held_in_a_pane_stops_at_its_next_prompt() {
    let mut rig = Rig::new(1);
    rig.asks(FIRST, permission(1, "ls"));
    rig.press("y");
    rig.asks(FIRST, permission(2, "rm x"));
    rig.hold("y");
    assert_eq!(rig.typed, b"y");
}

#[test]
fn all_that_is_asked_can_be_read_and_a_question_is_answered_by_its_number() {
    let mut rig = Rig::new(1);
    let option = |number, label: &str| Response::Choose { number, label: label.into() };
    let detail = format!("{}{} \u{202e}end", numbered(0..200).replace('\r', ""), "x".repeat(5000));
    rig.asks(FIRST, Prompt { responses: vec![option(1, "Red"), option(2, "Blue")], ..permission(1, &detail) });
    rig.click_on(Target::Need(FIRST));
    assert!(rig.shows("line 0") && rig.shows("lines below") && !rig.shows("line 199"));
    rig.press("end");
    assert!(rig.shows("\u{fffd}end") && !rig.shows("lines below"));
    rig.pass(GLANCE);
    rig.press("2");
    assert_eq!(rig.responses(), [(1, option(2, "Blue"))]);
    rig.answer("Agent(Respond", Err("it has changed".into()));
    assert!(rig.shows("it has changed") && rig.shows("Blue"));
}

#[test]
fn a_wait_is_counted_coarsely_and_a_rate_limit_can_be_waited_out() {
    let mut rig = Rig::new(2);
    rig.asks(SECOND, permission(1, "ls"));
    let resets = Some(Time(rig.stage.workbench.time.0 + 7_500_000));
    rig.agent(FIRST, State::Error, |agent| agent.trouble = Some(Trouble::RateLimited { resets, goes_on: false }));
    rig.settle();
    assert_eq!(rig.stage.workbench.deadline(), Some(rig.stage.workbench.now + Duration::from_secs(30)));
    rig.pass(Duration::from_secs(190));
    assert!(rig.texts().contains(&"3m".into()) && rig.shows("Rate limit"));
    rig.press("ctrl+shift+i");
    assert!(rig.shows("Resets in 2h"));
    rig.press("r");
    assert!(rig.requests().contains(&&Request::Agent(AgentRequest::GoOnAtReset(FIRST, true))));
}
