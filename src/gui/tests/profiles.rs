//! The list of profiles, and their form.

use super::Rig;
use super::services::{self, SHOP};
use super::teams::{mixed, profiles, role};
use crate::base::WorkspaceId;
use crate::gui::target::{Command, ProfileCommand, Target};
use crate::gui::views::fields::Slot;
use crate::model::action::Action;
use crate::model::layout::Preset;
use crate::model::profile::{ExtraPane, Profile, Role, Rules};
use crate::protocol::{Reply, Request, SessionReply, TeamRequest};

fn listed() -> Rig {
    let mut rig = Rig::new(1);
    rig.event(services::workspaces());
    rig.act(Action::Profiles);
    rig.fill_form();
    rig
}

#[track_caller]
fn saved(rig: &mut Rig, result: Result<Reply, String>) -> (Option<WorkspaceId>, Option<String>, Profile) {
    let Request::Team(TeamRequest::Save { repository_of, replaces, profile }) = rig.answer("Team(Save", result) else {
        panic!()
    };
    rig.fill_form();
    (repository_of, replaces, *profile)
}

#[test]
fn every_field_of_a_new_profile_is_set_by_keys() {
    let mut rig = listed();
    rig.press("ctrl+n t r i o tab right tab d tab right tab right tab right tab right tab right tab right tab 7");
    rig.press("ctrl+n q a tab 3 tab right right tab b i g enter tab right tab right tab right tab shift+g");
    rig.write("o, , Sql");
    rig.press("tab a shift+enter b alt+up ctrl+t w tab m enter");
    let mut qa = Role { replicas: 3, own_worktree: true, lazy: true, ..role("qa", "pretend") };
    (qa.choice.model, qa.choice.mode, qa.choice.instructions) =
        (Some("big".into()), Some("plan".into()), Some("a\nb".into()));
    let (place, replaces, profile) = saved(&mut rig, Ok(Reply::Done));
    qa.capabilities = vec!["go".into(), "sql".into()];
    let wanted = Profile {
        name: "trio".into(),
        description: "d".into(),
        rules: Rules {
            native: true,
            delegate_only: true,
            blocking_waits: true,
            wait_before_stop: true,
            longest_exchange: 7,
        },
        lead: "worker".into(),
        layout: Preset::Grid,
        roles: vec![role("lead", ""), qa, role("worker", "")],
        panes: vec![ExtraPane { name: "w".into(), command: "m".into() }],
    };
    assert_eq!((place, replaces, profile), (Some(SHOP), None, wanted));
    assert!(rig.shows("Team profiles") && !rig.shows("not saved"));
}

#[test]
fn an_edit_changes_nothing_else_and_the_lead_follows_its_role() {
    let mut rig = listed();
    rig.press("m i x enter enter");
    assert_eq!(saved(&mut rig, Ok(Reply::Done)), (None, Some("mixed".into()), mixed()));
    rig.press("enter ctrl+down ctrl+r ctrl+b ctrl+down ctrl+r ctrl+b b o s s");
    rig.click_on(Target::Command(Command::Profile(ProfileCommand::Move(-1))));
    rig.click_on(Target::Part(2));
    assert!(rig.shows("--fast"));
    rig.click_on(Target::Field(Slot::Agent as usize));
    rig.press("p r e enter enter");
    let mut coder = mixed().roles[0].clone();
    (coder.choice.agent, coder.choice.effort) = ("pretend".into(), None);
    let wanted = Profile { lead: "boss".into(), roles: vec![role("boss", "pretend"), coder], ..mixed() };
    assert_eq!(saved(&mut rig, Ok(Reply::Done)).2, wanted);
}

#[test]
fn edits_outlast_a_mistake_a_refusal_closing_and_another_profiles_form() {
    let mut rig = listed();
    rig.press("m i x enter ctrl+down tab x ctrl+up enter");
    assert!(rig.shows("Replicas must be a whole number") && rig.unanswered.is_empty());
    rig.press("backspace 9 enter");
    saved(&mut rig, Err("the disk is full".into()));
    assert!(rig.shows("the disk is full") && rig.shows("Edit profile"));
    rig.press("escape ctrl+n escape escape x");
    assert_eq!(rig.typed, b"x");
    rig.act(Action::Profiles);
    rig.fill_form();
    assert_eq!(rig.texts().iter().filter(|text| *text == "not saved").count(), 1, "the untouched new one is gone");
    rig.press("down down enter enter");
    assert_eq!(saved(&mut rig, Err("still full".into())).2.roles[0].replicas, 9);
    rig.press("escape ctrl+r enter");
    assert!(!rig.shows("not saved") && rig.unanswered.is_empty());
}

#[test]
fn built_in_ones_are_copied_and_only_the_users_are_deleted_after_a_question() {
    let mut rig = listed();
    rig.press("p a i r ctrl+r");
    assert!(rig.shows("Only your own"));
    rig.press("enter enter");
    let (place, _, profile) = saved(&mut rig, Ok(Reply::Done));
    assert_eq!((place, profile.name.as_str()), (None, "pair"));
    rig.press("enter tab right enter");
    let (place, replaces, _) = saved(&mut rig, Ok(Reply::Done));
    assert_eq!((place, replaces), (Some(SHOP), None), "a repository's file of that name is not replaced");
    rig.press("up ctrl+d enter");
    assert_eq!(saved(&mut rig, Ok(Reply::Done)), (None, None, Profile { name: "mixed2".into(), ..mixed() }));
    rig.press("b r o k enter ctrl+r");
    assert!(rig.shows("/own/broken.toml") && rig.unanswered.is_empty());
    rig.press("enter");
    assert_eq!(rig.answer("Team(Delete", Ok(Reply::Done)), Request::Team(TeamRequest::Delete("broken".into())));
}

#[test]
fn editing_or_duplicating_is_no_way_round_the_review() {
    let mut rig = listed();
    rig.press("s l y");
    for key in ["ctrl+d", "ctrl+t", "enter"] {
        rig.press(&format!("{key} enter ctrl+s"));
        assert!(rig.shows("Trust this profile?") && rig.unanswered.is_empty(), "{key}");
        rig.press("escape");
    }
    rig.press("enter end ctrl+y");
    rig.answer("Team(Trust", Ok(Reply::Done));
    rig.press("enter");
    assert_eq!(
        saved(&mut rig, Ok(Reply::Done)),
        (Some(SHOP), Some("sly".into()), profiles()[3].profile.clone().unwrap())
    );
}

#[test]
fn a_folder_becomes_a_workspace_for_the_list_and_stays_one_only_for_a_file_or_an_edit() {
    for (keys, stays) in [("escape", false), ("ctrl+n x escape escape", true), ("ctrl+n tab right enter", true)] {
        let mut rig = Rig::new(1);
        rig.act(Action::Profiles);
        rig.answer("Session(AddWorkspace", Ok(Reply::Session(SessionReply::Workspace(SHOP))));
        rig.event(services::workspaces());
        assert!(rig.waiting("Team(Profiles(Some").is_some());
        rig.fill_form();
        rig.press(keys);
        if rig.waiting("Team(Save").is_some() {
            assert_eq!(saved(&mut rig, Ok(Reply::Done)).0, Some(SHOP));
            rig.press("escape");
        }
        assert_eq!(rig.waiting("Session(ForgetWorkspace").is_none(), stays, "{keys}");
    }
}
