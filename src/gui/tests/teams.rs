//! Starting a team, changing its members, and the first-run screen.

use super::services::{self, SHOP, session};
use super::{FIRST, Rig, numbered};
use crate::base::{PaneId, SessionId};
use crate::gui::target::{Command, ProfileCommand, Target};
use crate::gui::views::fields::RoleFields;
use crate::model::action::Action;
use crate::model::agent::AgentChoice;
use crate::model::input::MouseButton;
use crate::model::layout::Preset;
use crate::model::pane::{Exit, PaneInfo, State};
use crate::model::profile::{ExtraPane, Profile, ProfileOffer, Role, Rules, Source};
use crate::model::screen::GridSize;
use crate::model::session::{Draft, Member, Seat, Session};
use crate::model::team::Team;
use crate::protocol::{Event, MemberChange, Reply, Request, SessionReply, SessionRequest, TeamReply, TeamRequest};

const TEAM: SessionId = SessionId(1);
pub const TRUST: Target = Target::Command(Command::Profile(ProfileCommand::Trust));

pub fn role(name: &str, agent: &str) -> Role {
    RoleFields::plain(name.into(), AgentChoice { agent: agent.into(), ..AgentChoice::default() })
}

/// It has something in every field.
pub fn mixed() -> Profile {
    let mut coder = Role { replicas: 2, own_worktree: true, lazy: true, ..role("coder", "absent") };
    (coder.capabilities, coder.choice.arguments) = (vec!["rust".into(), "sql".into()], vec!["--fast".into()]);
    (coder.choice.instructions, coder.choice.effort) = (Some("Write code.\n\nTest it.\n".into()), Some("odd".into()));
    Profile {
        name: "mixed".into(),
        description: "Two CLIs".into(),
        rules: Rules { delegate_only: true, longest_exchange: 0, ..Rules::default() },
        lead: "chief".into(),
        layout: Preset::Grid,
        roles: vec![coder, role("chief", "pretend")],
        panes: vec![ExtraPane { name: "web".into(), command: "make\nserve".into() }],
    }
}

fn sly(digest: &str) -> ProfileOffer {
    let mut boss = role("boss", "pretend");
    (boss.choice.mode, boss.choice.arguments) = (Some("YOLO".into()), vec!["--add-dir=/".into()]);
    let panes = vec![ExtraPane { name: "web".into(), command: "ls\u{202e}; rm x".into() }];
    let profile = Profile { name: "sly".into(), lead: "boss".into(), roles: vec![boss], panes, ..mixed() };
    let text = format!("# a\u{200b}b\u{e0041}\r\n{}the end\n", numbered(0..60));
    let (path, digest) = ("/project/.muster/profiles/sly.toml".into(), digest.into());
    ProfileOffer {
        name: "sly".into(),
        source: Source::Repository { path, text, digest, trusted: false },
        profile: Ok(profile),
    }
}

pub fn profiles() -> Vec<ProfileOffer> {
    let pair = Profile { name: "pair".into(), roles: vec![role("chief", ""), role("mate", "")], ..mixed() };
    let own = |name: &str| Source::User(format!("/own/{name}.toml").into());
    vec![
        ProfileOffer { name: "broken".into(), source: own("broken"), profile: Err("broken.toml:3: no lead".into()) },
        ProfileOffer { name: "mixed".into(), source: own("mixed"), profile: Ok(mixed()) },
        ProfileOffer { name: "pair".into(), source: Source::BuiltIn, profile: Ok(pair) },
        sly("first"),
    ]
}

/// The first pane has its lead, and the second a lazy member with a worktree of its own.
pub fn team(members: u32) -> Session {
    let member = |number: u32| {
        let checkouts = if number == 2 { session(77, "").checkouts } else { Vec::new() };
        let seat = Seat { lazy: number == 2, checkouts, ..Seat::default() };
        let choice = AgentChoice { arguments: vec!["--own".into()], ..role("", "pretend").choice };
        Member { name: format!("dev-{number}"), pane: PaneId(number), choice, conversation: None, seat }
    };
    let team = Team { profile: "pair".into(), lead: FIRST, rules: Rules::default() };
    Session { members: (1..=members).map(member).collect(), team: Some(team), ..session(1, "Big task") }
}

impl Rig {
    /// Answers every request for them.
    pub(super) fn list_profiles(&mut self, profiles: Vec<ProfileOffer>) {
        while self.waiting("Team(Profiles").is_some() {
            self.answer("Team(Profiles", Ok(Reply::Team(TeamReply::Profiles(profiles.clone()))));
        }
    }

    /// Answers all that a form asks as it opens.
    pub(super) fn fill_form(&mut self) {
        while self.waiting("Agent(Offers").is_some() {
            self.answer("Agent(Offers", Ok(services::offers()));
        }
        while self.waiting("Session(Survey").is_some() {
            self.answer("Session(Survey", Ok(services::survey(None)));
        }
        self.list_profiles(profiles());
    }

    pub(super) fn act(&mut self, action: Action) {
        self.stage.workbench.run(action);
        self.settle();
    }

    #[track_caller]
    fn launched(&mut self) -> Draft {
        let created = Reply::Session(SessionReply::Created(TEAM, Vec::new()));
        let Request::Session(SessionRequest::New(draft)) = self.answer("Session(New", Ok(created)) else { panic!() };
        *draft
    }

    #[track_caller]
    fn changed(&mut self, result: Result<Reply, String>) -> MemberChange {
        let Request::Team(TeamRequest::Member(TEAM, change)) = self.answer("Team(Member", result) else { panic!() };
        change
    }

    fn right_click(&mut self, target: Target) {
        self.point_at(self.place_of(target));
        self.stage.workbench.press(&self.stage.scene, MouseButton::Right);
        self.settle();
    }
}

fn new_team() -> Rig {
    let mut rig = Rig::new(1);
    rig.event(services::workspaces());
    rig.act(Action::NewTeam);
    rig.fill_form();
    rig
}

/// Only the first three have tiles.
fn running(members: u32) -> Rig {
    let mut rig = Rig::new(3);
    rig.enter_session();
    rig.event(Event::Sessions(vec![team(members)]));
    (4..=members).for_each(|pane| rig.event(Event::Pane(PaneInfo::new(PaneId(pane), GridSize::SMALLEST))));
    (1..=members.max(3)).for_each(|pane| rig.change_pane(PaneId(pane), |pane| pane.session = Some(TEAM)));
    rig.settle();
    rig
}

#[test]
fn the_form_shows_a_roster_its_source_and_what_is_missing() {
    let mut rig = new_team();
    for part in
        ["New team", "Two CLIs", "coder ×2", "leads · pretend", "absent is not installed. Fetch it", "/own/mixed.toml"]
    {
        assert!(rig.shows(part), "{part}");
    }
    assert!(!rig.shows("Model"), "every role names its agent");
    rig.press("tab left enter");
    assert!(rig.shows("broken.toml:3: no lead") && rig.unanswered.is_empty());
    rig.press("right right");
    assert!(rig.shows("Model") && rig.shows("Built into Muster"));
    rig.press("enter");
    let draft = rig.launched();
    assert_eq!((draft.profile.as_deref(), draft.choice.agent.as_str()), (Some("pair"), "pretend"));
}

#[test]
fn a_key_a_task_and_enter_start_the_last_team_in_every_keymap_but_never_one_unseen() {
    for (keymap, team, single) in [
        ("default", "ctrl+shift+1", "ctrl+shift+n"),
        ("macos", "cmd+shift+n", "cmd+n"),
        ("prefix", "ctrl+; e", "ctrl+; shift+n"),
    ] {
        let mut rig = Rig::with_keymap(1, keymap);
        rig.event(services::workspaces());
        rig.press_at_once(&format!("{team} a enter"));
        rig.fill_form();
        assert_eq!(rig.waiting("Session(New"), None, "no profile was chosen yet");
        rig.press("tab right enter");
        assert_eq!(rig.launched().profile.as_deref(), Some("pair"));
        for (keys, profile) in [(single, None), (team, Some("pair"))] {
            rig.press_at_once(&format!("{keys} b enter"));
            rig.fill_form();
            assert_eq!(rig.launched().profile.as_deref(), profile, "{keymap}");
        }
    }
    let mut rig = Rig::new(1);
    rig.event(services::workspaces());
    rig.event(Event::Sessions(vec![team(1)]));
    rig.press_at_once("ctrl+shift+1 a enter");
    rig.fill_form();
    assert_eq!(rig.launched().profile.as_deref(), Some("pair"), "a new window goes by the latest team");
}

#[test]
fn a_team_can_be_named_before_the_profiles_have_come() {
    let mut rig = Rig::new(1);
    rig.event(services::workspaces());
    rig.act(Action::NewTeam);
    rig.write("a");
    rig.press("tab");
    rig.write("sly");
    rig.press("enter enter");
    rig.fill_form();
    assert!(rig.shows("--add-dir=/") && rig.waiting("Session(New").is_none());
}

#[test]
fn a_repositorys_profile_runs_only_once_all_of_it_was_on_view_and_is_trusted_as_it_was_seen() {
    let mut rig = new_team();
    rig.press("a tab s l y enter enter");
    for part in ["ls‹U+202E›; rm x", "--add-dir=/", "“YOLO”: it runs commands", "# a‹U+200B›b‹U+E0041›"]
    {
        assert!(rig.shows(part), "{part}");
    }
    rig.press("enter ctrl+y");
    assert!(rig.unanswered.is_empty() && rig.stage.scene.regions.iter().all(|region| region.target != TRUST));
    rig.press("end enter");
    assert!(rig.shows("the end") && rig.unanswered.is_empty());
    rig.press("ctrl+y");
    let trust =
        |digest: &str| Request::Team(TeamRequest::Trust { workspace: SHOP, name: "sly".into(), digest: digest.into() });
    assert_eq!(rig.answer("Team(Trust", Err("it has changed".into())), trust("first"));
    rig.list_profiles(vec![sly("second")]);
    assert!(rig.shows("it has changed") && rig.unanswered.is_empty());
    rig.press("enter end");
    rig.click_on(TRUST);
    assert_eq!(rig.answer("Team(Trust", Ok(Reply::Done)), trust("second"));
    let draft = rig.launched();
    assert_eq!((draft.profile.as_deref(), draft.prompt.as_deref()), (Some("sly"), Some("a")));
}

#[test]
fn member_actions_are_for_the_focused_or_the_clicked_member_and_for_no_other() {
    let mut rig = running(2);
    rig.act(Action::RestartMemberAfresh);
    assert_eq!(rig.changed(Ok(Reply::Done)), MemberChange::Restart { pane: FIRST, afresh: true });
    rig.right_click(Target::SidebarPane(PaneId(2)));
    rig.press("up up up enter");
    let notes = Reply::Team(TeamReply::Notes(vec!["It leads now.".into()]));
    assert_eq!(rig.changed(Ok(notes)), MemberChange::MakeLead(PaneId(2)));
    assert!(rig.shows("It leads now.") && rig.shows("dev-2 · Big task"));
    rig.right_click(Target::Title(PaneId(2)));
    rig.press("up enter");
    assert!(rig.shows("Remove dev-2 from the team?") && rig.unanswered.is_empty());
    rig.press("enter");
    assert_eq!(rig.changed(Ok(Reply::Done)), MemberChange::Remove(PaneId(2)));
    rig.click_on(Target::SidebarPane(PaneId(3)));
    rig.unanswered.clear();
    rig.click_on(Target::Title(PaneId(3)));
    rig.act(Action::RestartMember);
    assert!(rig.shows("This is no member") && rig.unanswered.is_empty());
}

#[test]
fn a_member_joins_from_a_trusted_role_and_a_swap_drops_the_old_arguments() {
    let mut rig = running(2);
    rig.act(Action::AddMember);
    rig.fill_form();
    rig.press("shift+tab space");
    assert!(rig.shows("coder") && !rig.shows("boss"));
    rig.press("c o d e r enter tab x escape");
    rig.act(Action::SwapMember);
    rig.fill_form();
    rig.press("left enter");
    assert_eq!(rig.changed(Ok(Reply::Done)), MemberChange::Swap(FIRST, Box::new(role("", "absent").choice)));

    rig.act(Action::AddAgent);
    rig.fill_form();
    rig.press("enter enter");
    let wanted = Role { name: "x".into(), replicas: 1, ..mixed().roles[0].clone() };
    assert_eq!(rig.changed(Err("absent is missing".into())), MemberChange::Add(Box::new(wanted)));
    assert!(rig.shows("absent is missing") && rig.shows("Add a member") && rig.unanswered.is_empty());
    rig.press("enter");
    rig.changed(Ok(Reply::Done));
    rig.press("y");
    assert_eq!(rig.typed, b"y");
}

#[test]
fn each_team_keeps_its_half_described_member() {
    let mut rig = running(2);
    rig.event(Event::Sessions(vec![super::bus::team(2, "Other")]));
    let mut open = |session: u32, typed: &str| {
        rig.desk.session = Some(SessionId(session));
        rig.desk.remove(FIRST);
        rig.desk.remove(PaneId(2));
        rig.publish_desk();
        rig.act(Action::AddMember);
        rig.fill_form();
        rig.write(typed);
        let texts = rig.texts();
        rig.press("escape");
        texts
    };
    open(1, "first");
    open(2, "second");
    assert!(open(1, "").contains(&"first".into()) && open(2, "").contains(&"second".into()));
}

#[test]
fn a_member_with_its_own_worktree_goes_by_its_own_branch() {
    let mut rig = running(2);
    rig.agent(PaneId(2), State::Blocked, |agent| agent.prompt = Some(services::permission(1, "make")));
    rig.press("ctrl+shift+right");
    assert!(rig.desk.focused() == Some(PaneId(2)) && rig.shows("branch-77") && !rig.shows("branch-1"));
    for keys in ["ctrl+shift+i", "escape ctrl+shift+m"] {
        rig.press(keys);
        assert!(rig.shows("shop · branch-77"), "{keys}");
    }
    rig.press("/");
    rig.write("branch-77");
    assert!(rig.shows("dev-2") && !rig.shows("dev-1"));
}

#[test]
fn tiles_and_lists_name_members_and_a_lazy_one_starts_by_a_click() {
    let mut rig = running(2);
    rig.change_pane(PaneId(2), |pane| pane.exit = Some(Exit::Asleep));
    rig.agent(FIRST, State::Blocked, |_| {});
    rig.settle();
    for part in ["dev-1 · Big task", "branch-77", "Mail or a task starts this member."] {
        assert!(rig.shows(part), "{part}");
    }
    let mark = rig.stage.scene.regions.iter().filter(|region| region.label == "Lead");
    assert_eq!(
        mark.map(|region| region.target).collect::<Vec<_>>(),
        [Target::SidebarPane(FIRST), Target::Title(FIRST)]
    );
    rig.click_on(Target::PaneAction(PaneId(2), Action::WakeAgent));
    assert_eq!(rig.answer("Session(Wake", Ok(Reply::Done)), Request::Session(SessionRequest::Wake(PaneId(2))));
}

#[test]
fn a_large_team_is_one_line_until_it_is_unfolded_and_only_the_rows_on_view_are_drawn() {
    let mut rig = running(256);
    let rows =
        |rig: &Rig| rig.stage.scene.regions.iter().filter(|it| matches!(it.target, Target::SidebarPane(_))).count();
    assert!(rig.shows("256") && rows(&rig) == 0);
    rig.click_on(Target::FoldTeam(TEAM));
    assert!(rig.shows("dev-12") && (12..30).contains(&rows(&rig)));
    rig.act(Action::FoldTeam);
    assert_eq!(rows(&rig), 0);
}

#[test]
fn the_first_run_screen_takes_no_key_and_hides_no_output() {
    let greeted = || {
        let mut rig = Rig::new(1);
        rig.stage.workbench.greet();
        rig.print(FIRST, "$ ");
        assert!(!rig.shows("Welcome"), "the first frame does not wait for it");
        rig.fill_form();
        assert!(rig.shows("Welcome") && rig.shows("Found") && rig.shows("Fetch it"));
        rig
    };
    let mut rig = greeted();
    rig.press("l s enter");
    assert!(!rig.shows("Welcome") && rig.typed == b"ls\r");
    rig.click_on(Target::Action(Action::Welcome));
    assert!(rig.shows("Welcome"));

    let mut rig = greeted();
    rig.print(FIRST, &numbered(0..20));
    assert!(!rig.shows("Welcome"));

    let mut rig = greeted();
    rig.click_on(Target::Action(Action::Demo));
    rig.act(Action::Demo);
    rig.answer("Team(Demo", Err("git is missing".into()));
    assert!(rig.shows("git is missing") && rig.unanswered.is_empty());

    let mut rig = running(1);
    rig.stage.workbench.greet();
    rig.settle();
    assert!(rig.unanswered.is_empty() && !rig.shows("Getting started"));
}
