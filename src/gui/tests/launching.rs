//! The new-session form.

use std::time::Duration;

use super::services::{self, SHOP, session};
use super::{FIRST, Rig};
use crate::base::{DeskId, SessionId, WorkspaceId};
use crate::model::action::Action;
use crate::model::layout::Desk;
use crate::model::session::{Draft, Session, Site, Workspace};
use crate::protocol::{Event, Reply, Request, SessionReply, SessionRequest};

const NEW: &str = "Session(New";

fn opened(untrusted: Option<&str>) -> Rig {
    let mut rig = Rig::new(1);
    rig.event(services::workspaces());
    rig.press("ctrl+shift+n");
    look(&mut rig, untrusted);
    rig
}

fn look(rig: &mut Rig, untrusted: Option<&str>) {
    rig.answer("Agent(Offers", Ok(services::offers()));
    rig.answer("Session(Survey", Ok(services::survey(untrusted)));
    rig.list_profiles(super::teams::profiles());
}

fn created(id: u32) -> Result<Reply, String> {
    Ok(Reply::Session(SessionReply::Created(SessionId(id), Vec::new())))
}

fn draft(request: Request) -> Draft {
    let Request::Session(SessionRequest::New(draft)) = request else { panic!("{request:?}") };
    *draft
}

#[test]
fn a_key_a_task_and_enter_start_a_session_even_before_anything_has_answered() {
    let mut rig = Rig::new(1);
    rig.press_at_once("ctrl+shift+n o n e shift+enter t w o enter ctrl+shift+n n e x t");
    let added = rig.answer("Session(AddWorkspace", Ok(Reply::Session(SessionReply::Workspace(SHOP))));
    assert_eq!(added, Request::Session(SessionRequest::AddWorkspace(vec!["/project".into()])));
    rig.event(services::workspaces());
    look(&mut rig, None);
    let first = draft(rig.answer(NEW, created(1)));
    assert_eq!((first.prompt.as_deref(), first.choice.agent.as_str()), (Some("one\ntwo"), "pretend"));
    assert_eq!((first.site, first.choice.mode, first.approvals), (Site::Branch { name: None, base: None }, None, None));

    assert!(rig.shows("It cannot resume."));
    look(&mut rig, None);
    rig.press("enter enter");
    assert!(rig.shows("Starting “next”"));
    assert_eq!(draft(rig.answer(NEW, created(2))).prompt.as_deref(), Some("next"));
    assert_eq!((rig.waiting(NEW), &rig.typed[..]), (None, &b""[..]));
    rig.press("x");
    assert_eq!(rig.typed, b"x", "the form closes once the session is there");
}

#[test]
fn the_task_outlasts_escape_an_error_and_a_lack_of_memory() {
    let mut rig = opened(None);
    rig.write("my task");
    rig.press("escape ctrl+shift+n");
    look(&mut rig, None);
    rig.press("enter");
    rig.answer(NEW, Err("the disk is full".into()));
    assert!(rig.shows("the disk is full") && rig.shows("my task"));
    rig.answer("Session(Survey", Ok(services::survey(None)));
    rig.press("enter");
    let short = SessionReply::ShortOfMemory { needed_bytes: 300 << 20, available_bytes: 100 << 20 };
    assert!(!draft(rig.answer(NEW, Ok(Reply::Session(short)))).despite_memory);
    assert!(rig.shows("300 MiB") && rig.shows("Start anyway"));
    rig.answer("Session(Survey", Ok(services::survey(None)));
    rig.press("enter");
    let last = draft(rig.answer(NEW, created(1)));
    assert_eq!((last.prompt.as_deref(), last.despite_memory), (Some("my task"), true));
}

#[test]
fn a_set_up_command_is_seen_before_the_launch_and_trusted_only_as_it_was_seen() {
    let mut rig = Rig::new(1);
    rig.event(services::workspaces());
    rig.press_at_once("ctrl+shift+n a enter");
    look(&mut rig, Some("make && rm -r x"));
    assert!(rig.shows("make && rm -r x") && rig.unanswered.is_empty());
    rig.press("shift+tab shift+tab shift+tab right escape ctrl+shift+n");
    look(&mut rig, Some("another"));
    assert!(rig.shows("Do not run it"));
    rig.press("shift+tab shift+tab shift+tab right enter");
    assert_eq!(rig.waiting(NEW), None, "the consent is recorded first");
    let trusted = rig.answer("Session(Trust", Ok(Reply::Done));
    assert_eq!(trusted, Request::Session(SessionRequest::Trust(SHOP, vec![services::setup("another")])));
    rig.answer(NEW, created(1));
}

#[test]
fn options_are_chosen_by_keys_and_a_bypass_is_chosen_for_one_launch() {
    let mut rig = opened(None);
    rig.press("a tab tab tab left enter");
    assert!(rig.shows("Fetch it") && rig.unanswered.is_empty());
    rig.press("right tab b i g enter tab left");
    assert!(!rig.shows("yolo"), "no step leads round to the last mode");
    rig.press("right right tab tab o l d enter enter");
    let first = draft(rig.answer(NEW, created(1)));
    assert_eq!((first.choice.model.as_deref(), first.choice.mode.as_deref()), (Some("big"), Some("yolo")));
    assert_eq!(first.site, Site::Branch { name: Some("old".into()), base: None });
    rig.press("ctrl+shift+n");
    look(&mut rig, None);
    rig.press("b enter");
    let second = draft(rig.answer(NEW, created(2)));
    assert_eq!((second.choice.model.as_deref(), second.choice.mode), (Some("big"), None));
}

#[test]
fn someone_who_has_left_the_form_keeps_their_pane_however_long_git_takes() {
    let mut rig = opened(None);
    rig.press("a enter escape l");
    rig.pass(Duration::from_secs(60));
    rig.event(Event::Sessions(vec![session(7, "Slow")]));
    rig.event(Event::Desk(Desk { session: Some(SessionId(7)), ..Desk::new(DeskId(2)) }));
    rig.press("s");
    assert_eq!(rig.answer("Session(Show", Ok(Reply::Done)), Request::Session(SessionRequest::Show(None)));
    rig.answer(NEW, created(7));
    assert_eq!(rig.typed_in[&FIRST], "ls");
    assert!(rig.shows("Started: Slow"));
}

#[test]
fn the_demos_workspace_is_never_the_default() {
    let Event::Workspaces(mut all) = services::workspaces() else { panic!() };
    let folders = vec!["/state/worktrees/muster.demo/units".into()];
    all.push(Workspace { id: WorkspaceId(2), name: "units".into(), folders, ..all[0].clone() });
    for (known, action) in
        [(&all[..], Action::NewSession), (&all[..], Action::NewTeam), (&all[1..], Action::NewSession)]
    {
        let mut rig = Rig::new(1);
        rig.enter_session();
        rig.event(Event::Workspaces(known.to_vec()));
        rig.event(Event::Sessions(vec![Session { workspace: WorkspaceId(2), ..session(1, "Demo") }]));
        rig.act(action);
        rig.fill_form();
        assert_eq!(rig.shows("shop"), known.len() == 2);
        rig.press("a enter");
        match known.len() {
            2 => assert_eq!(draft(rig.answer(NEW, created(2))).workspace, SHOP),
            _ => assert!(rig.waiting(NEW).is_none() && rig.waiting("Session(Folders").is_some()),
        }
    }
}

#[test]
fn a_workspace_that_the_form_added_for_nothing_is_forgotten() {
    let mut rig = Rig::new(1);
    rig.press("ctrl+shift+n");
    rig.answer("Session(AddWorkspace", Ok(Reply::Session(SessionReply::Workspace(WorkspaceId(4)))));
    rig.press("escape");
    assert!(rig.waiting("Session(ForgetWorkspace(WorkspaceId(4").is_some());
}

#[test]
fn folders_are_completed_and_a_refused_path_can_be_mended() {
    let mut rig = Rig::new(1);
    rig.stage.workbench.run(Action::OpenWorkspace);
    rig.press_at_once("w tab");
    rig.answer("Session(Folders(\"~/\"", Ok(services::paths(&["~/api/", "~/web/"])));
    rig.answer("Session(Folders(\"~/w\"", Ok(services::paths(&["~/web/"])));
    rig.answer("Session(Folders(\"~/web/\"", Ok(services::paths(&[])));
    rig.press("down enter / x enter");
    while rig.waiting("Session(Folders").is_some() {
        rig.answer("Session(Folders", Ok(services::paths(&[])));
    }
    let asked = rig.answer("Session(AddWorkspace", Err("there is no /x".into()));
    assert_eq!(asked, Request::Session(SessionRequest::AddWorkspace(vec!["~/web/".into(), "/x".into()])));
    assert!(rig.shows("there is no /x") && rig.shows("Open ~/web/, /x"));
}
