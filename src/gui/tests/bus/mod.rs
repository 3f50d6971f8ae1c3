//! The board and the mailbox, with the test in the part of a team's bus.

mod board;
mod mailbox;

use super::Rig;
use super::services::{self, session};
use crate::base::{MessageId, PaneId, SessionId, TaskId, Time};
use crate::gui::target::Target;
use crate::model::action::Action;
use crate::model::mail::{Kind, Message, Progress};
use crate::model::session::{Member, Session};
use crate::model::team::{Activity, Holder, Obstacle, Plan, Presence, Task, TaskStatus, Team, TeamView};
use crate::protocol::{BusReply, BusRequest, Event, Reply, Request};

const TEAM: SessionId = SessionId(1);
const NAMES: [&str; 3] = ["lead", "dev-1", "dev-2"];

/// Its members' panes are numbered from ten times its own number less nine.
pub fn team(id: u32, title: &str) -> Session {
    let (mut session, first) = (session(id, title), id * 10 - 9);
    let member =
        |(pane, name): (u32, &str)| Member { name: name.into(), pane: PaneId(pane), ..session.members[0].clone() };
    session.members = (first..).zip(NAMES).map(member).collect();
    session.team = Some(Team { profile: "trio".into(), lead: PaneId(first), rules: Default::default() });
    session
}

pub fn task(id: u32, title: &str, status: TaskStatus, needs: &[u32]) -> Task {
    let plan = Plan { title: title.into(), depends_on: needs.iter().copied().map(TaskId).collect(), ..Plan::default() };
    let holder = (status != TaskStatus::Pending).then(|| Holder { pane: PaneId(2), name: "dev-1".into() });
    let (author, now) = ("lead".into(), Time::now());
    Task { id: TaskId(id), plan, key: None, author, status, holder, result: None, created: now, changed: now }
}

pub fn mail(id: u32, from: &str, to: u32, text: &str) -> Message {
    Message {
        id: MessageId(id),
        pane: PaneId(to),
        kind: if from == "user" { Kind::Typed } else { Kind::Mail },
        from: from.into(),
        to: NAMES[to as usize - 1].into(),
        text: text.into(),
        images: 0,
        sent: Time::now(),
        progress: Progress::Read,
        hold: None,
    }
}

/// With tasks and messages that fit nothing that came before.
pub fn any_view(random: &mut fastrand::Rng) -> Reply {
    use TaskStatus::*;
    let mut view = TeamView { revision: random.u64(..), whole: random.u8(..9) == 0, ..TeamView::default() };
    for _ in 0..random.u8(..9) {
        let (id, text) = (random.u32(1..40), "漢 é\n👩‍🚀 words ".repeat(random.usize(..40)));
        let status = random.choice([Pending, Pending, Claimed, Done, Failed, Cancelled]).unwrap();
        view.tasks.push(task(id, &text, status, &[random.u32(1..40)]));
        view.obstacles.push((TaskId(random.u32(1..40)), Obstacle::Broken(TaskId(id))));
        view.messages.push(mail(id, "lead", random.u32(1..4), &text));
        view.members.push(Presence { paused: random.bool(), ..presence(id) });
    }
    Reply::Bus(BusReply::View(view))
}

fn presence(pane: u32) -> Presence {
    Presence {
        pane: PaneId(pane),
        activity: Activity::Idle,
        unread: 0,
        hold: None,
        typing_hold: None,
        turn_is_due: false,
        paused: false,
    }
}

impl Rig {
    /// On that page of a team of three, whose first look is not answered yet.
    fn on_team_page(self, page: Action) -> Self {
        let mut rig = self;
        rig.enter_session();
        rig.event(Event::Sessions(vec![team(1, "Retry queue")]));
        (1..=3).for_each(|pane| rig.change_pane(PaneId(pane), |pane| pane.session = Some(TEAM)));
        rig.stage.workbench.run(page);
        rig.settle();
        rig
    }

    /// Answers the look that waits with the next revision.
    #[track_caller]
    fn team_changes(&mut self, mut view: TeamView) {
        let look = self.unanswered.iter().rev().find_map(|(_, request)| match request {
            Request::Bus(_, BusRequest::Look { since }) => Some((*since, format!("{request:?}"))),
            _ => None,
        });
        let (since, request) = look.expect("a look that waits");
        (view.revision, view.whole) = (since.unwrap_or(0) + 1, since.is_none());
        self.answer(&request, Ok(Reply::Bus(BusReply::View(view))));
    }

    fn looks(&self) -> usize {
        self.unanswered.iter().filter(|(_, it)| matches!(it, Request::Bus(_, BusRequest::Look { .. }))).count()
    }
}

#[test]
fn a_team_is_looked_at_once_a_frame_and_only_while_its_pages_are_on_view() {
    let mut rig = Rig::new(3).on_team_page(Action::Board);
    rig.team_changes(TeamView::default());
    assert!(rig.shows("No tasks yet"));
    rig.press("ctrl+shift+'");
    assert!(rig.shows("No messages yet"));
    assert_eq!(rig.looks(), 1);

    let (ticket, _) = rig.unanswered.pop().unwrap();
    let result = Ok(Reply::Bus(BusReply::View(TeamView { revision: 7, ..TeamView::default() })));
    rig.stage.workbench.receive(crate::protocol::ServerMessage::Reply { ticket, result });
    assert_eq!(rig.stage.workbench.take_effects(), []);
    rig.settle();
    assert_eq!(rig.unanswered[0].1, Request::Bus(TEAM, BusRequest::Look { since: Some(7) }));

    rig.press("escape");
    rig.team_changes(TeamView::default());
    assert_eq!(rig.looks(), 0);
}

#[test]
fn a_failed_look_is_shown_and_not_repeated_until_asked() {
    let mut rig = Rig::new(3).on_team_page(Action::Board);
    rig.answer("Bus", Err("the disk is full".into()));
    assert!(rig.shows("the disk is full") && rig.looks() == 0);
    rig.click_on(Target::Bus(crate::gui::views::bus::Part::Retry));
    assert!(!rig.shows("the disk is full") && rig.looks() == 1);
}

#[test]
fn another_team_can_be_picked_and_a_late_answer_about_the_first_is_dropped() {
    let mut rig = Rig::new(3).on_team_page(Action::Board);
    rig.event(Event::Sessions(vec![team(2, "Dark mode")]));
    rig.press("t down enter");
    let stale =
        TeamView { whole: true, tasks: vec![task(1, "Stale", TaskStatus::Pending, &[])], ..TeamView::default() };
    rig.answer("Bus(SessionId(1)", Ok(Reply::Bus(BusReply::View(stale))));
    rig.team_changes(TeamView { tasks: vec![task(2, "Fresh", TaskStatus::Pending, &[])], ..TeamView::default() });
    assert!(rig.shows("Dark mode") && rig.shows("Fresh") && !rig.shows("Stale"));
}

#[test]
fn with_no_team_the_pages_offer_one_and_resume_asks_which() {
    let mut rig = Rig::new(1);
    rig.event(services::workspaces());
    rig.press("ctrl+shift+;");
    assert!(rig.shows("Start a team") && rig.looks() == 0);
    rig.press("x escape");
    rig.event(Event::Sessions(vec![team(2, "Dark mode")]));
    rig.stage.workbench.run(Action::ResumeTeam);
    rig.press("enter");
    assert_eq!(rig.answer("Bus", Ok(Reply::Done)), Request::Bus(SessionId(2), BusRequest::Resume));
    assert_eq!(rig.typed, b"");
}
