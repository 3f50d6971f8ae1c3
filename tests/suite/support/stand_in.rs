//! A window with no pixels: a real protocol client that keeps what the daemon tells it.

use std::collections::BTreeMap;

use muster::base::PaneId;
use muster::client::Connection;
use muster::model::input::Input;
use muster::model::layout::{Desk, Place, Viewport};
use muster::model::pane::{Launch, PaneInfo};
use muster::model::screen::Screen;
use muster::protocol::{Event, Opening, Placement, Reply, Request};

use super::muster::Muster;

pub struct StandIn {
    pub connection: Connection,
    pub desk: Option<Desk>,
    pub panes: BTreeMap<PaneId, PaneInfo>,
    pub screens: BTreeMap<PaneId, Screen>,
    /// Every event so far.
    pub events: Vec<Event>,
    pulled: bool,
}

impl StandIn {
    /// A client that is no window.
    pub fn observer(muster: &Muster) -> Self {
        let (connection, panes, screens) = (muster.connect(), BTreeMap::new(), BTreeMap::new());
        let mut client = Self { connection, desk: None, panes, screens, events: Vec::new(), pulled: false };
        client.call(Request::Observe);
        client
    }

    /// A lone tile in it has 120 columns and 40 rows, of 8 by 18 pixels.
    pub fn window(muster: &Muster, opening: Opening) -> Self {
        let mut window = Self::observer(muster);
        window.call(Request::OpenWindow { opening, viewport: Viewport::default() });
        window
    }

    /// A window on a script of `sh`, whose pane it watches.
    pub fn on_script(muster: &Muster, script: &str) -> (Self, PaneId) {
        let mut window = Self::window(muster, Opening::Resume(muster.launch(&["sh", "-c", script])));
        let pane = window.focused();
        window.call(Request::Watch(vec![pane]));
        (window, pane)
    }

    #[track_caller]
    pub fn call(&mut self, request: Request) -> Reply {
        let reply = self.connection.call(request).unwrap();
        self.connection.take_events().into_iter().for_each(|event| self.take(event));
        reply
    }

    pub fn new_pane(&mut self, launch: Launch, place: Place) -> PaneId {
        match self.call(Request::NewPane { launch, placement: Placement::Desk(place) }) {
            Reply::Pane(pane) => pane,
            other => panic!("{other:?} is no pane"),
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.call(Request::Input { pane: None, input: Input::Text(text.into()) });
    }

    pub fn focused(&self) -> PaneId {
        self.desk.as_ref().and_then(Desk::focused).expect("a pane has the focus")
    }

    /// The mirrored screen, with no blank rows at its end.
    pub fn text(&self, pane: PaneId) -> String {
        let rows = self.screens.get(&pane).into_iter().flat_map(|screen| &screen.rows);
        rows.map(|row| row.text.trim_end()).collect::<Vec<_>>().join("\n").trim_end().into()
    }

    /// Takes events until the condition holds, and asks for no screens.
    #[track_caller]
    pub fn listen_until(&mut self, what: &str, condition: impl Fn(&Self) -> bool) {
        while !condition(self) {
            self.take_next(what);
        }
    }

    /// As `listen_until`, but pulls screens as fast as they come.
    #[track_caller]
    pub fn draw_until(&mut self, what: &str, condition: impl Fn(&Self) -> bool) {
        while !condition(self) {
            if std::mem::replace(&mut self.pulled, true) {
                self.take_next(what);
            } else {
                self.call(Request::Pull);
            }
        }
    }

    #[track_caller]
    fn take_next(&mut self, what: &str) {
        match self.connection.next_event() {
            Ok(event) => self.take(event),
            Err(error) => panic!("waited in vain for {what}: {error:#}\nlast: {:?}", self.events.last()),
        }
    }

    fn take(&mut self, event: Event) {
        self.events.push(event.clone());
        match event {
            Event::Pane(info) => drop(self.panes.insert(info.id, info)),
            Event::PaneClosed(pane) => drop(self.panes.remove(&pane)),
            Event::Desk(desk) => {
                assert!(desk.panes().iter().all(|pane| self.panes.contains_key(pane)), "a pane comes before its desk");
                self.desk = Some(desk);
            }
            Event::DeskClosed => self.desk = None,
            Event::Screens { diffs, echo } => {
                assert!(echo || std::mem::take(&mut self.pulled), "screens come only when pulled");
                diffs.into_iter().for_each(|(pane, diff)| self.screens.entry(pane).or_default().apply(diff));
            }
            _ => {}
        }
    }
}
