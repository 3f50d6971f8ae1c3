//! Cards: choosing, reading, editing and moving them.

use super::{Rig, TEAM, task};
use crate::base::{PaneId, TaskId};
use crate::gui::target::Target;
use crate::gui::views::bus::Part;
use crate::gui::views::bus::board::Column;
use crate::model::action::Action;
use crate::model::team::TaskStatus::{self, Cancelled, Claimed, Done, Failed, Pending};
use crate::model::team::{Obstacle, Plan, Task, TeamView};
use crate::protocol::{BusReply, BusRequest, Reply, Request};

const EDIT: &str = "Bus(SessionId(1), EditTask";
const ADD: &str = "Bus(SessionId(1), AddTask";
const STATUS: &str = "Bus(SessionId(1), SetStatus";

fn card(task: u32) -> Target {
    Target::Bus(Part::Card(TaskId(task)))
}

fn obstacles() -> Vec<(TaskId, Obstacle)> {
    vec![(TaskId(3), Obstacle::Waits(vec![TaskId(2)])), (TaskId(6), Obstacle::Broken(TaskId(5)))]
}

fn board() -> Rig {
    let mut rig = Rig::new(3).on_team_page(Action::Board);
    let tasks = vec![
        Task { result: Some("It holds 64.".into()), ..task(1, "Bound the queue", Done, &[]) },
        task(2, "Count drops", Claimed, &[1]),
        task(3, "Review", Pending, &[1, 2]),
        task(4, "Write docs", Pending, &[]),
        task(5, "Bump tokio", Failed, &[]),
        task(6, "Release", Pending, &[5]),
    ];
    rig.team_changes(TeamView { tasks, obstacles: obstacles(), ..TeamView::default() });
    rig
}

impl Rig {
    fn column_of(&self, task: u32) -> Column {
        let at = self.place_of(card(task));
        let found = self.stage.scene.regions.iter().find_map(|region| match region.target {
            Target::Bus(Part::Column(column)) if region.rect.contains(at) => Some(column),
            _ => None,
        });
        found.unwrap()
    }

    /// The foot names it just before its buttons.
    fn chosen_card(&self) -> String {
        self.texts().windows(2).find(|pair| pair[1] == "Read").unwrap()[0].clone()
    }

    fn status_asked(&mut self, result: Result<Reply, String>) -> (u32, TaskStatus, Option<String>) {
        let Request::Bus(_, BusRequest::SetStatus(task, status, text)) = self.answer(STATUS, result) else { panic!() };
        (task.0, status, text)
    }
}

#[test]
fn cards_stand_in_their_columns_and_show_what_they_need() {
    let mut rig = board();
    use Column::*;
    assert_eq!([1, 2, 3, 4, 5, 6].map(|it| rig.column_of(it)), [Done, InProgress, Waiting, Ready, Stopped, Waiting]);
    assert!(rig.shows("#5 has failed") && rig.shows("1 task cannot start"));
    assert_eq!(rig.chosen_card(), "#6");
    rig.press("down [");
    assert_eq!(rig.chosen_card(), "#2");
    assert!(rig.shows("before #2") && rig.shows("after #2"));
    rig.click_on(Target::Bus(Part::Dependency(TaskId(2), TaskId(1))));
    rig.press("enter");
    assert!(rig.shows("It holds 64.") && rig.shows("#3  Review  (Waiting)"));
    rig.press("escape left g");
    assert!(rig.requests().contains(&&Request::Show(PaneId(2))));
    assert_eq!(rig.typed, b"");
}

#[test]
fn the_choice_stays_on_its_card_through_live_changes() {
    let mut rig = board();
    rig.click_on(card(4));
    rig.press("enter");
    let tasks = vec![
        Task { result: Some("Written.".into()), ..task(4, "Write docs", Done, &[]) },
        task(7, "New", Pending, &[]),
    ];
    rig.team_changes(TeamView { tasks, obstacles: obstacles(), ..TeamView::default() });
    assert!(rig.shows("Written."));
    rig.press("escape");
    assert_eq!((rig.chosen_card(), rig.column_of(4)), ("#4".into(), Column::Done));
}

#[test]
fn the_filter_takes_letters_that_are_otherwise_commands() {
    let mut rig = board();
    rig.press("/");
    rig.write("DEV-1 drop");
    assert!(rig.shows("1 of 6 match") && rig.chosen_card() == "#2");
    let tasks = vec![task(2, "Count drops", Pending, &[1])];
    rig.team_changes(TeamView { tasks, obstacles: obstacles(), ..TeamView::default() });
    assert_eq!((rig.chosen_card(), rig.column_of(2)), ("#2".into(), Column::Ready));
    rig.press("enter escape");
    assert!(rig.shows("Release") && rig.chosen_card() == "#2");
    assert_eq!(rig.unanswered.len(), 1);
}

#[test]
fn a_refused_task_keeps_all_that_was_typed() {
    let mut rig = board();
    rig.press("n");
    rig.write("Fuzz");
    rig.press("tab");
    rig.write("one");
    rig.press("shift+enter");
    rig.write("two");
    rig.press("tab");
    rig.write("#2, x");
    rig.press("enter");
    assert!(rig.shows("“x” is neither") && rig.waiting(ADD).is_none());
    rig.press("backspace tab");
    rig.write("rust, review");
    rig.press("tab tab right right enter enter");
    let plan = Plan {
        title: "Fuzz".into(),
        brief: "one\ntwo".into(),
        depends_on: vec![TaskId(2)],
        required: vec!["rust".into(), "review".into()],
        preferred: Vec::new(),
        assignee: Some("dev-1".into()),
    };
    let expected = Request::Bus(TEAM, BusRequest::AddTask(plan));
    assert_eq!(rig.answer(ADD, Err("the board is full".into())), expected);
    assert!(rig.shows("the board is full") && rig.waiting(ADD).is_none());
    rig.press("escape n enter");
    assert_eq!(rig.answer(ADD, Ok(Reply::Bus(BusReply::Added(TaskId(7))))), expected);
    rig.team_changes(TeamView { tasks: vec![task(7, "Fuzz", Pending, &[])], ..TeamView::default() });
    assert_eq!(rig.chosen_card(), "#7");
    rig.press("n");
    assert!(rig.shows("What is to be done"));
}

#[test]
fn an_edit_sends_the_whole_plan_and_only_if_it_has_changed() {
    let mut rig = board();
    rig.press("down e enter");
    assert_eq!(rig.waiting(EDIT), None);
    rig.press("e end");
    rig.write(" all");
    rig.click_on(Target::Button { accept: true });
    let plan = task(3, "Review all", Pending, &[1, 2]).plan;
    assert_eq!(rig.answer(EDIT, Ok(Reply::Done)), Request::Bus(TEAM, BusRequest::EditTask(TaskId(3), plan)));
    assert!(!rig.shows("Edit task"));
}

#[test]
fn keys_and_drags_change_a_status() {
    let mut rig = board();
    rig.press("right d");
    rig.write("by hand");
    rig.press("enter");
    assert_eq!(rig.status_asked(Err("it has just ended".into())), (4, Done, Some("by hand".into())));
    assert!(rig.shows("it has just ended") && rig.shows("by hand"));
    rig.press("escape right r e d o");
    assert!(rig.shows("from its holder") && rig.waiting(STATUS).is_none(), "a stray word changes no task");
    rig.press("enter");
    assert_eq!(rig.status_asked(Ok(Reply::Done)), (2, Pending, None));

    let drag = |rig: &mut Rig, task, column| {
        rig.pass(std::time::Duration::from_secs(1));
        let from = rig.place_of(card(task));
        rig.drag(
            crate::base::geometry::Point { y: from.y - 20, ..from },
            rig.place_of(Target::Bus(Part::Column(column))),
        );
    };
    drag(&mut rig, 4, Column::InProgress);
    drag(&mut rig, 4, Column::Waiting);
    assert_eq!(rig.waiting(STATUS), None);
    drag(&mut rig, 5, Column::Ready);
    rig.press("enter");
    assert_eq!(rig.status_asked(Ok(Reply::Done)), (5, Pending, None));
    drag(&mut rig, 3, Column::Stopped);
    rig.press("enter");
    assert_eq!(rig.status_asked(Ok(Reply::Done)), (3, Cancelled, None));
    assert!(!rig.shows("Cancel task #3"));
}

#[test]
fn of_thousands_of_cards_only_those_on_view_are_drawn() {
    let mut rig = Rig::new(3).on_team_page(Action::Board);
    let tasks =
        (1..=5000).map(|id| task(id, "Migrate", [Pending, Claimed, Done][id as usize % 3], &[id / 2])).collect();
    rig.team_changes(TeamView { tasks, ..TeamView::default() });
    rig.press("end");
    assert_eq!((rig.chosen_card(), rig.column_of(4998)), ("#4998".into(), Column::Ready));
    assert!(rig.texts().len() < 150);
}
