//! The wall: who is on it, that it holds still, and where its keys go.

use std::time::Duration;

use super::services::{permission, session, workspaces};
use super::{FIRST, Rig, numbered};
use crate::base::geometry::{Point, Size};
use crate::base::{PaneId, SessionId};
use crate::gui::target::Target;
use crate::gui::views::inbox::GLANCE;
use crate::gui::views::pages::Page;
use crate::gui::views::wall::roster::Group;
use crate::gui::views::wall::{CALM, HOLD, Part};
use crate::model::agent::Response;
use crate::model::input::{KeyEvent, KeyPhase};
use crate::model::pane::{Exit, State, Status};
use crate::model::screen::GridSize;
use crate::model::session::{Member, Phase};
use crate::protocol::{AgentRequest, Cover, Event, Reply, Request};
use crate::term::{Terminal, Viewer};

const AGENT_SIZE: GridSize = GridSize { columns: 80, rows: 24 };

impl Rig {
    /// The first pane is a shell on the desk. From pane 2 on, each is the agent of a hidden session.
    pub(super) fn on_wall(states: &[State]) -> Self {
        let mut rig = Self::new(1);
        rig.event(workspaces());
        (2..).zip(states).for_each(|(id, state)| rig.add_agent(id, *state));
        rig.press("ctrl+shift+m");
        rig
    }

    fn add_agent(&mut self, id: u32, state: State) {
        let (pane, palette) = (PaneId(id), self.stage.workbench.mirror.settings.theme.palette.clone());
        self.event(Event::Sessions(vec![session(id, &format!("Task {id}"))]));
        self.terminals.insert(pane, (Terminal::new(AGENT_SIZE, 1000, palette), Viewer::default()));
        self.describe(pane, "", Status::default());
        self.change_pane(pane, |pane| pane.session = Some(SessionId(id)));
        self.agent(pane, state, |_| {});
    }

    pub(super) fn turn(&mut self, id: u32, state: State) {
        self.agent(PaneId(id), state, |_| {});
        self.settle();
    }

    pub(super) fn ask_on_wall(&mut self, id: u32, prompt: u64) {
        self.agent(PaneId(id), State::Blocked, |agent| agent.prompt = Some(permission(prompt, "rm -rf build")));
        self.settle();
    }

    /// The panes of the tiles on view.
    fn order(&self) -> Vec<u32> {
        let tile = |target| if let Target::Wall(Part::Tile(pane)) = target { Some(pane.0) } else { None };
        self.stage.scene.regions.iter().filter_map(|region| tile(region.target)).collect()
    }

    fn wall_answers(&self) -> Vec<(u32, u64, Response)> {
        let response = |request: &Request| match request {
            Request::Agent(AgentRequest::Respond { pane, prompt, response }) => {
                Some((pane.0, *prompt, response.clone()))
            }
            _ => None,
        };
        self.requests().into_iter().filter_map(response).collect()
    }
}

fn tile(id: u32) -> Target {
    Target::Wall(Part::Tile(PaneId(id)))
}

#[test]
fn every_agent_has_a_tile_in_the_order_of_its_state() {
    let mut rig = Rig::on_wall(&[]);
    assert!(rig.shows("Every agent, on one wall"));
    rig.press("ctrl+shift+m");
    for (id, state) in [(2, State::Idle), (3, State::Done), (4, State::Working), (5, State::Error), (6, State::Blocked)]
    {
        rig.add_agent(id, state);
    }
    let (mut team, mut archived) = (session(7, "Checkout"), session(9, "Old"));
    team.members.push(Member { name: "reviewer".into(), pane: PaneId(8), ..team.members[0].clone() });
    archived.phase = Phase::Archived;
    rig.event(Event::Sessions(vec![team, archived]));
    rig.agent(FIRST, State::Working, |_| {});
    rig.press("ctrl+shift+m");

    assert_eq!(rig.order(), [6, 5, 1, 4, 3, 2, 7, 8]);
    let label = |target| &rig.stage.scene.regions.iter().find(|region| region.target == target).unwrap().label;
    assert_eq!(label(tile(8)), "reviewer · Checkout · Asleep");
    assert_eq!(label(Target::Wall(Part::Chip(Some(Group::Working)))), "Working: 2");

    rig.press("end enter");
    rig.answer("Session(Wake(PaneId(8)))", Ok(Reply::Done));
    rig.press("shift+enter");
    rig.answer("Session(Show(Some(SessionId(7))))", Ok(Reply::Done));
    assert_eq!(rig.stage.workbench.page(), Page::Workbench);
}

#[test]
fn chips_and_text_filter_the_tiles() {
    let mut rig = Rig::on_wall(&[State::Working, State::Idle, State::Working]);
    rig.click_on(Target::Wall(Part::Chip(Some(Group::Working))));
    assert_eq!(rig.order(), [2, 4]);
    rig.press("tab tab");
    assert_eq!(rig.order(), [3]);
    rig.press("escape /");
    rig.write("SHOP branch-4");
    assert_eq!((rig.order(), rig.excerpts.len()), (vec![4], 1));
    rig.write("y");
    assert!(rig.shows("No agent matches"));
    rig.press("escape");
    assert_eq!((rig.order(), &rig.typed[..]), (vec![2, 4, 3], &[][..]));
}

#[test]
fn tiles_hold_still_under_keys_and_catch_up_after_them() {
    let mut rig = Rig::on_wall(&[State::Working; 4]);
    rig.pass(CALM);
    rig.press("right");
    rig.turn(5, State::Blocked);
    rig.pass(HOLD / 2);
    assert_eq!(rig.order(), [2, 3, 4, 5]);
    assert!(rig.shows("Sort now"));
    rig.pass(HOLD / 2);
    assert_eq!(rig.order(), [5, 2, 3, 4]);

    rig.press("enter");
    rig.turn(4, State::Error);
    rig.pass(10 * HOLD);
    rig.press("a");
    assert_eq!((rig.order(), rig.typed_in[&PaneId(3)].as_str()), (vec![5, 2, 3, 4], "a"));
    rig.press("ctrl+shift+m r");
    assert_eq!(rig.order(), [5, 4, 2, 3]);
}

#[test]
fn under_the_pointer_no_tile_moves_for_a_change_an_arrival_or_a_departure() {
    let mut rig = Rig::on_wall(&[State::Working; 5]);
    rig.click_on(Target::Wall(Part::Chip(Some(Group::Working))));
    rig.point_at(rig.place_of(tile(4)));
    let places = |rig: &Rig| [2, 3, 4, 5, 6].map(|id| rig.place_of(tile(id)));
    let before = places(&rig);
    rig.turn(2, State::Done);
    rig.event(Event::SessionGone(SessionId(3)));
    rig.close(PaneId(3));
    (7..20).for_each(|id| rig.add_agent(id, State::Working));
    rig.pass(10 * HOLD);
    assert_eq!(places(&rig), before);
    assert!(rig.shows("Closed") && rig.order().contains(&7));

    rig.stage.workbench.pointer_left();
    rig.settle();
    assert_eq!(rig.order(), (4..20).collect::<Vec<_>>());
}

#[test]
fn typing_sends_every_key_of_an_agents_to_the_chosen_tile_alone() {
    let mut rig = Rig::on_wall(&[State::Idle, State::Idle]);
    rig.clipboard = Some("pasted".into());
    rig.write("go on");
    rig.press("ctrl+shift+v right enter");
    rig.stage.workbench.key(KeyEvent { phase: KeyPhase::Repeat, ..KeyEvent::press("enter".parse().unwrap()) });
    assert!(rig.shows("Typing into Task 3"));
    let cover = Cover { focus: Some(PaneId(3)), in_sight: vec![PaneId(2), PaneId(3)] };
    assert_eq!(rig.requests().last(), Some(&&Request::CoverDesk(Some(cover))));
    rig.press("y z escape tab left ctrl+c enter ctrl+shift+v");
    rig.stage.workbench.commit("語".into());

    // The keys that follow an agent's end must not turn into the wall's own.
    rig.change_pane(PaneId(3), |pane| pane.exit = Some(Exit::Code(1)));
    rig.press("left a");
    assert!(rig.shows("Typing into Task 3"));
    rig.press("ctrl+shift+m a");
    assert_eq!(rig.stage.workbench.page(), Page::Wall);
    assert_eq!(rig.typed_in, [(PaneId(3), "yz\x1b\t\x1b[D\x03\rpasted語".into())].into());
}

#[test]
fn a_zoomed_pane_is_whole_at_its_own_size_and_can_be_read_back() {
    let mut rig = Rig::on_wall(&[State::Idle; 30]);
    rig.print(PaneId(2), &numbered(0..100));
    assert!(rig.page().len() < 10 && rig.page().contains(&"line 99".into()) && rig.stage.workbench.cell_font() > 0);

    rig.press("z");
    assert_eq!((&rig.watched[..], rig.excerpts.len(), rig.stage.workbench.cell_font()), (&[PaneId(2)][..], 0, 0));
    assert_eq!((rig.page().len(), rig.page()[0].as_str()), (24, "line 77"));
    rig.press("shift+pageup a");
    assert_eq!(rig.page()[0], "line 54");
    rig.press("enter b ctrl+shift+z c ctrl+shift+m z right");
    assert_eq!((&rig.watched[..], &rig.typed[..]), (&[PaneId(3)][..], &b"bc"[..]));
    rig.press("escape");
    assert!(rig.watched.is_empty() && rig.terminals.values().skip(1).all(|(it, _)| it.size() == AGENT_SIZE));
}

#[test]
fn an_answer_goes_only_to_a_prompt_that_has_been_on_view_for_a_moment() {
    let mut rig = Rig::on_wall(&[State::Working, State::Working]);
    rig.ask_on_wall(2, 10);
    rig.ask_on_wall(3, 11);
    assert!(rig.shows("rm -rf build"));
    rig.press("y");
    // Another prompt takes its place, and is never answered until it is asked for.
    rig.ask_on_wall(2, 12);
    rig.pass(GLANCE);
    rig.press("y");
    rig.pass(GLANCE);
    rig.press("y space");
    rig.pass(GLANCE);
    rig.write("any");
    rig.pass(GLANCE);
    rig.press("right y");
    rig.pass(GLANCE);
    rig.stage.workbench.set_focused(true);
    rig.press("y escape");
    rig.pass(GLANCE);
    rig.press("y");
    assert_eq!(rig.wall_answers(), []);

    rig.press("space");
    rig.pass(GLANCE);
    rig.press("n");
    rig.pass(GLANCE);
    rig.press("y ctrl+shift+j");
    rig.pass(GLANCE);
    rig.click_on(Target::Respond { prompt: 12, index: 0 });
    assert_eq!(rig.wall_answers(), [(3, 11, Response::Deny), (2, 12, Response::Approve)]);
    assert!(rig.typed.is_empty());
}

#[test]
fn a_large_wall_scrolls_and_watches_only_what_is_on_view() {
    let mut rig = Rig::on_wall(&[State::Working; 256]);
    let watched = |rig: &Rig| rig.excerpts.keys().map(|pane| pane.0).collect::<Vec<_>>();
    assert_eq!((rig.order(), watched(&rig)), ((2..27).collect(), (2..27).collect()));
    rig.point_at(rig.place_of(tile(2)));
    rig.stage.workbench.wheel(&rig.stage.scene, [0.0, -6.0]);
    rig.settle();
    assert_eq!(watched(&rig), (12..37).collect::<Vec<_>>());
    rig.press("end");
    assert_eq!(watched(&rig).last(), Some(&257));
    let bar = rig.place_of(Target::Wall(Part::Scrollbar));
    rig.drag(bar, Point { y: 0, ..bar });
    assert_eq!(watched(&rig)[0], 2);

    rig.stage.measure(Size { width: 1920, height: 1080 }, 1.0);
    rig.press("minus");
    assert_eq!((rig.order().len(), rig.stage.workbench.grids().len()), (256, 256));
}

#[test]
fn output_and_spinning_titles_leave_the_chrome_alone() {
    let mut rig = Rig::on_wall(&[State::Working; 4]);
    let scene = rig.stage.scene.clone();
    for spinner in ["⠋", "⠙"] {
        rig.change_pane(PaneId(2), |pane| pane.title = format!("{spinner} Fixing"));
        rig.print(PaneId(2), &numbered(0..40));
    }
    assert!(std::rc::Rc::ptr_eq(&scene, &rig.stage.scene));
    rig.pass(Duration::from_secs(180));
    assert!(rig.shows("3m"));
}
