//! The timeline, and writing to members.

use super::{Rig, TEAM, mail, presence};
use crate::base::{MessageId, PaneId};
use crate::gui::target::Target;
use crate::gui::views::bus::Part;
use crate::model::action::Action;
use crate::model::mail::{Hold, Message, Progress};
use crate::model::team::{Presence, TeamView};
use crate::protocol::{Address, BusRequest, MailRequest, Reply, Request};

fn mailbox(messages: Vec<Message>) -> Rig {
    let mut rig = Rig::new(3).on_team_page(Action::Mailbox);
    rig.team_changes(TeamView { messages, ..TeamView::default() });
    rig
}

fn notes(ids: std::ops::Range<u32>) -> Vec<Message> {
    ids.map(|id| mail(id, "dev-1", 1, &format!("note {id}."))).collect()
}

fn sent(name: &str, text: &str) -> Request {
    let to = Address::Member(TEAM, Some(name.into()));
    Request::Mail(MailRequest::Send { to, text: text.into(), images: Vec::new() })
}

#[test]
fn a_broadcast_shows_once_with_each_receipt_and_a_repeated_message_twice() {
    let queued = Message { progress: Progress::Queued, ..mail(3, "lead", 3, "Rebase now") };
    let mut rig =
        mailbox(vec![mail(1, "lead", 2, "Rebase now"), mail(2, "dev-1", 1, "ok"), queued, mail(4, "dev-1", 1, "ok")]);
    let count = |rig: &Rig, text: &str| rig.texts().iter().filter(|each| *each == text).count();
    assert_eq!((count(&rig, "Rebase now"), count(&rig, "ok"), count(&rig, "everyone")), (1, 2, 1));
    let members = vec![Presence { hold: Some(Hold::Dialog), unread: 1, ..presence(3) }];
    rig.team_changes(TeamView { members, ..TeamView::default() });
    assert!(rig.shows("1 read · 1 queued: the agent is asking") && rig.shows("1 unread"));
    rig.team_changes(TeamView { messages: vec![mail(3, "lead", 3, "Rebase now")], ..TeamView::default() });
    assert!(rig.shows("2 read") && !rig.shows("queued"));
}

#[test]
fn it_follows_the_end_until_the_reader_scrolls() {
    let mut rig = mailbox(notes(1..100));
    assert!(rig.shows("note 99.") && !rig.shows("note 1."));
    rig.team_changes(TeamView { messages: notes(100..101), ..TeamView::default() });
    assert!(rig.shows("note 100."));
    rig.press("pageup");
    let on_view = |rig: &Rig| rig.texts().into_iter().filter(|text| text.starts_with("note")).collect::<Vec<_>>();
    let before = on_view(&rig);
    // The oldest are dropped meanwhile.
    rig.team_changes(TeamView { messages: notes(101..5050), ..TeamView::default() });
    assert_eq!(on_view(&rig), before);
    rig.click_on(Target::Bus(Part::Follow));
    rig.team_changes(TeamView { messages: notes(5050..5051), ..TeamView::default() });
    assert!(rig.shows("note 5050.") && rig.shows("5000 messages") && !rig.shows("newer"));
}

#[test]
fn a_long_message_folds_and_is_copied_whole_with_no_control_character() {
    let text = format!("\x1b]52;c;eA==\x07\u{202e}{}", super::super::numbered(0..30));
    let mut rig = mailbox(vec![mail(1, "dev-1", 1, &text)]);
    assert!(rig.shows("line 3") && !rig.shows("line 5"));
    rig.press("up enter");
    assert!(rig.shows("line 5"));
    rig.press("c");
    let copied = rig.last_copied().unwrap();
    assert!(copied.ends_with("line 28\nline 29") && !copied.contains(['\x1b', '\x07', '\r', '\u{202e}']));
}

#[test]
fn a_member_and_words_filter_it() {
    let mut rig = mailbox(vec![mail(1, "dev-1", 1, "Alpha"), mail(2, "lead", 3, "Beta"), mail(3, "dev-2", 1, "Gamma")]);
    let on_view = |rig: &Rig| ["Alpha", "Beta", "Gamma"].map(|text| rig.shows(text));
    rig.click_on(Target::Bus(Part::Member(Some(PaneId(3)))));
    assert_eq!(on_view(&rig), [false, true, true]);
    assert!(rig.shows("To dev-2"));
    rig.press("ctrl+f");
    rig.write("gam");
    assert_eq!(on_view(&rig), [false, false, true]);
    rig.press("escape");
    assert_eq!(on_view(&rig), [true; 3]);
}

#[test]
fn a_message_to_all_that_fails_for_one_goes_again_to_that_one_alone() {
    let mut rig = mailbox(vec![mail(1, "dev-2", 1, "Stuck")]);
    rig.write("Stop");
    rig.press("ctrl+t enter enter");
    assert_eq!(rig.answer("Mail", Ok(Reply::Done)), sent("lead", "Stop"));
    assert_eq!(rig.answer("Mail", Err("too many wait".into())), sent("dev-1", "Stop"));
    assert_eq!(rig.answer("Mail", Ok(Reply::Done)), sent("dev-2", "Stop"));
    assert!(rig.shows("too many wait"));
    rig.press("enter");
    assert_eq!(rig.answer("Mail", Ok(Reply::Done)), sent("dev-1", "Stop"));

    // The toast goes.
    rig.pass(std::time::Duration::from_secs(60));
    rig.click_on(Target::Bus(Part::Letter(MessageId(1))));
    rig.press("r");
    rig.write("Why");
    rig.press("enter enter");
    assert_eq!(rig.answer("Mail", Ok(Reply::Done)), sent("dev-2", "Why"));
    assert_eq!((rig.waiting("Mail"), &rig.typed[..]), (None, &b""[..]));
}

#[test]
fn an_action_on_an_agent_is_for_that_of_the_chosen_message() {
    let mut rig = mailbox(vec![Message { progress: Progress::Queued, ..mail(1, "user", 3, "Stop") }]);
    rig.press("up");
    rig.stage.workbench.run(Action::DeliverNow);
    rig.settle();
    assert_eq!(rig.answer("Mail", Ok(Reply::Done)), Request::Mail(MailRequest::DeliverNow(PaneId(3))));
}

#[test]
fn paused_members_are_named_beside_a_button_that_resumes_them() {
    let mut rig = mailbox(Vec::new());
    let members = [2, 3].map(|pane| Presence { paused: true, ..presence(pane) }).into();
    rig.team_changes(TeamView { members, ..TeamView::default() });
    assert!(rig.shows("Paused: dev-1, dev-2"));
    rig.click_on(Target::Action(Action::ResumeTeam));
    assert_eq!(rig.answer("Bus(SessionId(1), Resume", Ok(Reply::Done)), Request::Bus(TEAM, BusRequest::Resume));
}

#[test]
fn it_says_when_there_are_older_messages() {
    assert!(!mailbox(notes(1..3)).shows("Older messages"));
    let mut rig = Rig::new(3).on_team_page(Action::Mailbox);
    rig.team_changes(TeamView { messages: notes(7..9), has_older: true, ..TeamView::default() });
    rig.team_changes(TeamView { messages: notes(9..10), ..TeamView::default() });
    assert!(rig.shows("Older messages") && rig.shows("muster mail 1"));
}
