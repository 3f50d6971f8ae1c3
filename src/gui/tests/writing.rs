//! The composer and the transcript.

use std::time::Duration;

use super::services::{self, conversation, tail};
use super::{FIRST, Rig};
use crate::base::MessageId;
use crate::gui::target::Target;
use crate::gui::workbench::Effect;
use crate::model::transcript::Entry;
use crate::protocol::{Address, MailRequest, Reply, Request};

fn after(keys: &str) -> Rig {
    let mut rig = Rig::new(1);
    rig.enter_session();
    rig.press(keys);
    rig
}

fn sent(text: &str, images: Vec<Vec<u8>>) -> Request {
    Request::Mail(MailRequest::Send { to: Address::Pane(FIRST), text: text.into(), images })
}

#[test]
fn a_draft_with_a_file_and_an_image_outlasts_escape_and_a_refusal() {
    let mut rig = after("ctrl+shift+k");
    rig.stage.workbench.commit("see\r\n@ca".into());
    rig.press("enter");
    rig.answer("Session(Files", Ok(services::paths(&["src/my cart.rs", "cat"])));
    rig.press("ctrl+v");
    let Some(Effect::PasteTextOrImage(ticket)) = rig.effects.pop() else { panic!("{:?}", rig.effects) };
    rig.stage.workbench.paste_image(ticket, vec![7]);
    rig.press("escape ctrl+shift+k enter");
    let expected = sent("see\n@\"src/my cart.rs\" ", vec![vec![7]]);
    assert_eq!(rig.answer("Mail(Send", Err("too many wait".into())), expected);
    assert!(rig.shows("too many wait"));
    rig.press("ctrl+shift+k enter");
    assert_eq!(rig.answer("Mail(Send", Ok(Reply::Done)), expected);
    assert_eq!(rig.typed, b"");
}

#[test]
fn a_long_prompt_is_whole_and_one_over_the_limit_is_refused_whole() {
    let (mut rig, long) = (after("ctrl+shift+k"), "many words in a row\n".repeat(20_000));
    for text in [long.clone(), "x".repeat(1 << 20)] {
        rig.clipboard = Some(text);
        rig.press("ctrl+v");
    }
    assert!(rig.shows("at most 1 MiB") && rig.texts().len() < 50);
    rig.press("ctrl+home down down right x enter");
    assert_eq!(rig.answer("Mail(Send", Ok(Reply::Done)), sent(&format!("{}x{}", &long[..41], &long[41..]), Vec::new()));
}

#[test]
fn held_messages_say_why_and_can_be_delivered_or_taken_back() {
    let mut rig = after("ctrl+shift+k");
    rig.answer("Mail(List", Ok(services::queue(&["first", "second"])));
    assert!(rig.shows("the agent is working") && rig.shows("second"));
    rig.press("ctrl+d");
    assert_eq!(rig.answer("Mail(DeliverNow", Ok(Reply::Done)), Request::Mail(MailRequest::DeliverNow(FIRST)));
    rig.click_on(Target::Withdraw(MessageId(2)));
    rig.answer("Mail(Withdraw(MessageId(2", Ok(Reply::Done));
    rig.press("enter");
    assert_eq!(rig.answer("Mail(Send", Ok(Reply::Done)), sent("second", Vec::new()));
}

#[test]
fn a_long_transcript_opens_at_its_end_grows_and_lays_out_only_what_is_on_view() {
    let mut rig = after("ctrl+shift+.");
    rig.answer("Mail(Transcript", Ok(tail(0, conversation(3400), 5)));
    assert!(rig.shows("answer 3399") && rig.shows("make 3399") && !rig.shows("output 3399") && rig.texts().len() < 70);
    rig.pass(Duration::from_secs(1));
    let asked = rig.answer("Mail(Transcript", Ok(tail(10_199, vec![Entry::Agent("rewritten".into())], 6)));
    assert_eq!(asked, Request::Mail(MailRequest::Transcript { of: Address::Pane(FIRST), mark: 5 }));
    assert!(rig.shows("rewritten") && !rig.shows("answer 3399"));
    rig.press("ctrl+c home");
    assert_eq!(rig.last_copied(), Some("rewritten"));
    rig.pass(Duration::from_secs(1));
    rig.answer("Mail(Transcript", Ok(tail(10_200, conversation(1), 7)));
    assert!(rig.shows("question 1"), "new entries do not move a reader");
    rig.click_on(Target::Item { item: 1, folds: true });
    assert!(rig.shows("output 0."));
    rig.press("escape");
    rig.pass(Duration::from_secs(60));
    assert_eq!((rig.unanswered.len(), rig.stage.workbench.deadline()), (0, None));
}

#[test]
fn a_search_steps_through_matches_and_unfolds_the_call_that_holds_one() {
    let mut rig = after("ctrl+shift+.");
    rig.answer("Mail(Transcript", Ok(tail(0, conversation(200), 1)));
    rig.write("output 17");
    assert!(rig.shows("11 of 11") && rig.shows("output 179."));
    rig.press("shift+enter");
    assert!(rig.shows("1 of 11") && rig.shows("output 17.") && !rig.shows("output 179."));
    rig.press("ctrl+c");
    assert_eq!(rig.last_copied(), Some("input 17\noutput 17."));
}
