//! The sidebar, switching, and the table of sessions.

use std::time::Duration;

use super::services::{self, session};
use super::{FIRST, Rig};
use crate::base::SessionId;
use crate::base::geometry::Point;
use crate::config::Settings;
use crate::gui::target::Target;
use crate::gui::workbench::Effect;
use crate::model::action::Action;
use crate::model::agent::PermissionMode;
use crate::model::approval::Level;
use crate::model::input::MouseButton;
use crate::model::mail::Hold;
use crate::model::pane::{Exit, State};
use crate::model::session::{Phase, Session, Site, Usage};
use crate::protocol::{Event, Reply, Request, SessionChange, SessionReply, SessionRequest};

fn with(sessions: Vec<Session>) -> Rig {
    let mut rig = Rig::new(1);
    rig.enter_session();
    rig.event(Event::Sessions(sessions));
    rig.settle();
    rig
}

fn notes(notes: &[&str]) -> Result<Reply, String> {
    Ok(Reply::Session(SessionReply::Notes(notes.iter().copied().map(String::from).collect())))
}

fn change(ids: &[u32], change: SessionChange) -> Request {
    Request::Session(SessionRequest::Change(ids.iter().copied().map(SessionId).collect(), change))
}

fn listed(rig: &Rig) -> Vec<u32> {
    let rows = rig.stage.scene.regions.iter().filter(|region| region.role == accesskit::Role::TreeItem);
    rows.filter_map(|row| if let Target::Session(id) = row.target { Some(id.0) } else { None }).collect()
}

#[test]
fn pinned_sessions_come_first_those_of_a_worktree_together_and_keys_follow_that_order() {
    let mut rig = with(vec![
        session(2, "Alone"),
        Session { checkouts: session(1, "").checkouts, ..session(3, "Shares") },
        Session { pinned: true, ..session(4, "Pinned") },
        Session { phase: Phase::Archived, ..session(5, "Old") },
    ]);
    assert_eq!(listed(&rig), [4, 1, 3, 2]);
    for (keys, id) in [("ctrl+shift+pagedown", 3), ("ctrl+shift+pageup", 4)] {
        rig.press(&format!("{keys} x"));
        assert!(rig.stage.workbench.is_between_screens() && rig.typed.is_empty(), "frames and keys wait for the turn");
        let asked = rig.answer("Session(Show", Ok(Reply::Done));
        assert_eq!(asked, Request::Session(SessionRequest::Show(Some(SessionId(id)))));
        assert_eq!(std::mem::take(&mut rig.typed), b"x");
    }
}

#[test]
fn five_thousand_sessions_cost_only_the_rows_on_view_and_no_wake_up() {
    let mut rig = with((2..5000).map(|id| session(id, &format!("Task {id}"))).collect());
    assert!(rig.texts().len() < 60 && rig.stage.workbench.deadline().is_none());
    let bar = rig.place_of(Target::ListBar);
    rig.drag(bar, Point { y: 600, ..bar });
    assert!(rig.shows("Task 4999"));
    rig.press("ctrl+shift+,");
    assert!(rig.texts().len() < 200);
    rig.write("task 4321");
    rig.press("enter");
    assert!(rig.waiting("Session(Show(Some(SessionId(4321").is_some());
}

#[test]
fn a_branch_s_name_finds_its_session_before_it_moves_this_one() {
    let mut rig = with(vec![session(2, "Other")]);
    for (keys, expected) in [("enter", "Session(Show(Some(SessionId(2"), ("up enter", "Session(Change")] {
        rig.press("ctrl+shift+s");
        rig.answer("Session(Survey", Ok(services::survey(None)));
        rig.write("branch-2");
        rig.press(keys);
        rig.answer(expected, Ok(Reply::Done));
    }
    assert!(rig.requests().contains(&&change(&[1], SessionChange::Switch(Site::Worktree("/trees/2".into())))));
}

#[test]
fn a_menu_acts_on_the_session_that_was_clicked() {
    let mut rig = with(vec![session(2, "Other")]);
    rig.point_at(rig.place_of(Target::Session(SessionId(2))));
    rig.stage.workbench.press(&rig.stage.scene, MouseButton::Right);
    rig.press("down down down enter n e w enter");
    assert_eq!(rig.answer("Session(Change", notes(&[])), change(&[2], SessionChange::Rename(Some("new".into()))));
}

#[test]
fn marked_sessions_change_together_and_usage_is_polled_only_while_the_table_is_open() {
    let mut rig = with(vec![session(2, "Fix cart"), session(3, "Fix tax"), session(4, "Docs")]);
    rig.press("ctrl+shift+, ctrl+a");
    let usage = Usage { cpu: 42.0, memory_bytes: 3 << 30, processes: 2 };
    rig.answer("Session(Usage", Ok(Reply::Session(SessionReply::Usage(vec![(SessionId(2), usage)]))));
    assert!(rig.shows("42%") && rig.shows("3.0 GiB") && rig.shows("4 marked"));
    rig.write("fix");
    rig.click_on(Target::Action(Action::RemoveSession));
    let asked = rig.answer("Session(Change", notes(&["Dropped node_modules"]));
    assert_eq!(asked, change(&[2, 3], SessionChange::Remove), "what the filter hides is left alone");
    assert!(rig.shows("Dropped node_modules"));
    rig.pass(Duration::from_secs(2));
    rig.press("escape");
    rig.answer("Session(Usage", Ok(Reply::Session(SessionReply::Usage(Vec::new()))));
    rig.pass(Duration::from_secs(60));
    assert_eq!((rig.unanswered.len(), rig.stage.workbench.deadline()), (0, None));
}

#[test]
fn a_purge_asks_first_and_takes_only_removed_sessions() {
    let phase = Phase::Removed { kept_bytes: 5 << 20, dropped: vec!["/trees/2/target".into()] };
    let mut rig = with(vec![Session { phase, ..session(2, "Gone") }]);
    rig.press("ctrl+shift+, down ctrl+a");
    assert!(rig.shows("5 MiB kept") && rig.shows("/trees/2/target"));
    rig.click_on(Target::Action(Action::PurgeSession));
    assert!(rig.shows("Purge Gone?") && rig.waiting("Session(Change").is_none());
    rig.press("enter");
    assert_eq!(rig.answer("Session(Change", notes(&[])), change(&[2], SessionChange::Purge));
}

#[test]
fn the_bars_tell_of_the_agent_and_the_worktree_and_enter_wakes_a_member() {
    let mut missing = Session { first_port: Some(20_000), ..session(1, "First task") };
    missing.checkouts[0].missing = true;
    let mut rig = with(vec![missing]);
    rig.agent(FIRST, State::Unknown, |agent| {
        agent.mode = Some(PermissionMode { name: "yolo".into(), bypasses: true });
        (agent.queued, agent.hold) = (2, Some(Hold::Draft));
    });
    rig.settle();
    for text in ["yolo", "2 held: you have typed there", "Unknown", "branch-1", "20000–20019"] {
        assert!(rig.shows(text), "{text} in {:?}", rig.texts());
    }
    rig.click_on(Target::StatusAction(Action::RestoreSession));
    assert_eq!(rig.answer("Session(Change", notes(&[])), change(&[1], SessionChange::Restore));
    for exit in [Exit::Asleep, Exit::Code(1)] {
        rig.change_pane(FIRST, |pane| pane.exit = Some(exit));
        rig.press("enter");
        assert_eq!(rig.answer("Session(Wake", notes(&[])), Request::Session(SessionRequest::Wake(FIRST)));
    }
    rig.event(Event::Raise);
    assert!(rig.stage.workbench.take_effects().contains(&Effect::Raise));
}

#[test]
fn the_settings_form_writes_the_sessions_settings_that_were_changed() {
    let mut rig = Rig::new(1);
    rig.press("ctrl+, up right up right up 1 5 up right enter");
    let Some(Request::ChangeSettings(changes)) = rig.requests().pop() else { panic!("{:?}", rig.effects) };
    let folder = tempfile::tempdir().unwrap();
    crate::config::save_changes(folder.path(), changes).unwrap();
    let Settings { sessions, approvals, .. } = crate::config::load(folder.path()).unwrap();
    assert_eq!((changes.len(), approvals.level), (4, Level::Safe));
    assert_eq!((sessions.sleep_after, sessions.resume_all, sessions.notifications), (15, true, false));
}

#[test]
fn the_rules_form_changes_only_the_rules_that_were_edited() {
    let folder = tempfile::tempdir().unwrap();
    let file = crate::config::config_file(folder.path());
    let before = "[approvals]\nallow = ['make'] # quick\ndeny = [\n  # never\n  'git push',\n  'rm',\n]\n";
    std::fs::write(&file, before).unwrap();
    let mut rig = Rig::with_settings(1, crate::config::load(folder.path()).unwrap());
    rig.stage.workbench.run(crate::model::action::Action::ApprovalRules);
    rig.press("tab end backspace backspace d d ; enter");
    let Some(Request::ChangeSettings(changes)) = rig.requests().pop() else { panic!("{:?}", rig.effects) };
    crate::config::save_changes(folder.path(), changes).unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), before.replace("\n  'rm'", " \"dd\""));
}
