//! The workbench and the renderer against real emulators, with no window and no daemon.

mod answering;
mod broadcast;
mod bus;
mod drawing;
mod input;
mod launching;
mod order;
mod pages;
mod profiles;
mod random;
mod reading;
mod services;
mod sessions;
mod teams;
mod wall;
mod writing;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use super::glyphs::font_system;
use super::stage::Stage;
use super::workbench::{Effect, Workbench};
use crate::base::geometry::{Point, Size};
use crate::base::{DeskId, PaneId};
use crate::client::Mirror;
use crate::config::{Change, Settings};
use crate::model::input::{Input, KeyEvent, MouseButton};
use crate::model::layout::{Desk, Place};
use crate::model::pane::{Environment, PaneInfo, Status};
use crate::model::screen::GridSize;
use crate::protocol::{ClientMessage, Event, Placement, Reply, Request, ServerMessage};
use crate::term::input::encode;
use crate::term::{Excerpter, Terminal, Viewer};

const FIRST: PaneId = PaneId(1);

/// Answers a workbench's requests as the daemon would, but at once.
struct Rig {
    stage: Stage,
    desk: Desk,
    terminals: BTreeMap<PaneId, (Terminal, Viewer)>,
    /// How many panes there have been.
    started: u32,
    watched: Vec<PaneId>,
    excerpts: BTreeMap<PaneId, Excerpter>,
    /// The bytes that programs were sent.
    typed: Vec<u8>,
    /// The same, for each pane.
    typed_in: BTreeMap<PaneId, String>,
    /// Those that a broadcast skips.
    asking: Vec<PaneId>,
    /// `None` leaves a paste unanswered.
    clipboard: Option<String>,
    /// Effects that the rig does not carry out itself.
    effects: Vec<Effect>,
    /// Requests about sessions, agents and mail, which wait for the test to answer them.
    unanswered: Vec<(u32, Request)>,
}

impl Rig {
    fn new(panes: u32) -> Self {
        Self::with_settings(panes, Settings::default())
    }

    fn with_keymap(panes: u32, name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        crate::config::save_changes(folder.path(), &[Change::Keymap(name.into())]).unwrap();
        Self::with_settings(panes, crate::config::load(folder.path()).unwrap())
    }

    fn with_settings(panes: u32, settings: Settings) -> Self {
        let palette = settings.theme.palette.clone();
        let mirror = Mirror::new(vec![Event::Settings(Arc::new(settings))]).unwrap();
        let mut stage = Stage::new(Workbench::new(mirror, Environment::default(), Instant::now()), font_system());
        stage.measure(Size { width: 900, height: 600 }, 1.0);
        let (mut desk, viewport) = (Desk::new(DeskId(1)), stage.workbench.viewport());
        (1..=panes).for_each(|pane| desk.insert(PaneId(pane), Place::Anywhere, pane == 1, &viewport));
        let terminal = |(pane, size)| (pane, (Terminal::new(size, 1000, palette.clone()), Viewer::default()));
        let terminals = desk.sizes(&viewport).into_iter().map(terminal).collect();
        let mut rig = Self {
            stage,
            desk,
            terminals,
            started: panes,
            watched: Vec::new(),
            excerpts: BTreeMap::new(),
            typed: Vec::new(),
            typed_in: BTreeMap::new(),
            asking: Vec::new(),
            clipboard: None,
            effects: Vec::new(),
            unanswered: Vec::new(),
        };
        (1..=panes).for_each(|pane| rig.describe(PaneId(pane), "", Status::default()));
        rig.publish_desk();
        rig.settle();
        rig
    }

    fn event(&mut self, event: Event) {
        self.stage.workbench.receive(ServerMessage::Event(event));
    }

    fn describe(&mut self, id: PaneId, title: &str, status: Status) {
        let (size, title, directory) = (self.terminals[&id].0.size(), title.to_owned(), "/project".into());
        let state_order = id.0.into();
        self.event(Event::Pane(PaneInfo {
            program: "sh".into(),
            title,
            directory,
            status,
            state_order,
            ..PaneInfo::new(id, size)
        }));
    }

    fn publish_desk(&mut self) {
        for (pane, size) in self.desk.sizes(&self.stage.workbench.viewport()) {
            self.terminals.get_mut(&pane).unwrap().0.resize(size);
        }
        self.event(Event::Desk(self.desk.clone()));
    }

    fn print(&mut self, pane: PaneId, text: &str) {
        self.feed(pane, text);
        self.settle();
    }

    fn feed(&mut self, pane: PaneId, text: &str) {
        let mut bytes = text.as_bytes();
        while !bytes.is_empty() {
            bytes = &bytes[self.terminals.get_mut(&pane).unwrap().0.feed(bytes, false)..];
        }
    }

    /// Passes messages both ways until neither side has more to say.
    fn settle(&mut self) {
        for _ in 0..200 {
            let watched = self.terminals.iter_mut().filter(|(pane, _)| self.watched.contains(pane));
            let mut diffs: Vec<_> =
                watched.filter_map(|(pane, (terminal, viewer))| Some((*pane, terminal.diff(viewer)?))).collect();
            for (pane, excerpter) in &mut self.excerpts {
                diffs.extend(self.terminals.get_mut(pane).and_then(|(it, _)| Some((*pane, excerpter.diff(it)?))));
            }
            if !diffs.is_empty() {
                self.event(Event::Screens { diffs, echo: false });
            }
            self.stage.prepare();
            let effects = self.stage.workbench.take_effects();
            if effects.is_empty() {
                return;
            }
            effects.into_iter().for_each(|effect| self.perform(effect));
        }
        panic!("the workbench keeps asking");
    }

    fn perform(&mut self, effect: Effect) {
        if let (Effect::Paste(_, ticket) | Effect::PasteTextOrImage(ticket), Some(text)) = (&effect, &self.clipboard) {
            return self.stage.workbench.paste(*ticket, Some(text.clone()));
        }
        let Effect::Send(ClientMessage { ticket, request }) = effect.clone() else { return self.effects.push(effect) };
        let (mut result, viewport) = (Ok(Reply::Done), self.stage.workbench.viewport());
        match request {
            Request::Watch(panes) => {
                let hidden = self.terminals.iter_mut().filter(|(pane, _)| !panes.contains(pane));
                hidden.for_each(|(_, (_, viewer))| *viewer = Viewer::default());
                (self.watched, self.excerpts) = (panes, BTreeMap::new());
            }
            Request::WatchExcerpts(panes) => {
                self.perform(Effect::Send(ClientMessage { ticket: None, request: Request::Watch(Vec::new()) }));
                self.excerpts = panes.into_iter().map(|(pane, excerpt)| (pane, Excerpter::new(excerpt))).collect();
            }
            Request::Query { pane, query } => {
                let answer = self.terminals.get_mut(&pane).map(|(terminal, _)| terminal.answer(&query));
                result = answer.map(Reply::Answer).ok_or_else(|| "no such pane".into());
            }
            Request::Broadcast { pane, .. } if self.asking.contains(&pane) => result = Ok(Reply::Skipped),
            Request::Broadcast { pane, input } => self.type_in(Some(pane), &input),
            Request::Input { pane, input } => self.type_in(pane, &input),
            Request::Layout(command) => {
                self.desk.apply(command, &viewport);
                self.publish_desk();
            }
            Request::NewPane { placement: Placement::Desk(place), .. } => {
                self.started += 1;
                let (pane, palette) =
                    (PaneId(self.started), self.stage.workbench.mirror.settings.theme.palette.clone());
                self.terminals.insert(pane, (Terminal::new(GridSize::SMALLEST, 1000, palette), Viewer::default()));
                self.desk.insert(pane, place, true, &viewport);
                self.describe(pane, "", Status::default());
                self.publish_desk();
            }
            Request::ClosePanes { force: false, .. } => result = Ok(Reply::Busy(vec!["sh".into()])),
            Request::ClosePanes { panes, .. } => panes.into_iter().for_each(|pane| self.close(pane)),
            Request::Session(_) | Request::Agent(_) | Request::Mail(_) | Request::Bus(..) | Request::Team(_)
                if let Some(ticket) = ticket =>
            {
                self.effects.push(effect);
                return self.unanswered.push((ticket, request));
            }
            _ => self.effects.push(effect),
        }
        if let Some(ticket) = ticket {
            self.stage.workbench.receive(ServerMessage::Reply { ticket, result });
        }
    }

    fn type_in(&mut self, pane: Option<PaneId>, input: &Input) {
        if let Some((pane, (terminal, _))) =
            pane.or(self.desk.focused()).and_then(|it| self.terminals.get_key_value(&it))
        {
            let bytes = encode(input, &terminal.input_modes());
            self.typed_in.entry(*pane).or_default().push_str(&String::from_utf8_lossy(&bytes));
            self.typed.extend(bytes);
        }
    }

    fn close(&mut self, pane: PaneId) {
        self.desk.remove(pane);
        self.terminals.remove(&pane);
        self.publish_desk();
        self.event(Event::PaneClosed(pane));
    }

    /// As `press`, but faster than anything answers.
    fn press_at_once(&mut self, chords: &str) {
        for chord in chords.split(' ') {
            self.stage.workbench.key(KeyEvent::press(chord.parse().unwrap()));
        }
        self.settle();
    }

    /// Chords, with blanks between them.
    fn press(&mut self, chords: &str) {
        for chord in chords.split(' ') {
            self.stage.workbench.key(KeyEvent::press(chord.parse().unwrap()));
            self.settle();
        }
    }

    /// The middle of a cell of a pane.
    fn cell(&self, pane: PaneId, column: i32, row: i32) -> Point {
        let viewport = self.stage.workbench.viewport();
        let content = viewport.content(self.desk.tiles(&viewport).iter().find(|tile| tile.pane == pane).unwrap().frame);
        let Size { width, height } = viewport.cell;
        Point { x: content.x + column * width + width / 2, y: content.y + row * height + height / 2 }
    }

    fn point_at(&mut self, point: Point) {
        self.stage.workbench.pointer_moved(&self.stage.scene, point);
        self.settle();
    }

    fn drag(&mut self, from: Point, to: Point) {
        self.point_at(from);
        self.stage.workbench.press(&self.stage.scene, MouseButton::Left);
        self.point_at(to);
        self.stage.workbench.release(MouseButton::Left);
        self.settle();
    }

    fn click(&mut self, point: Point) {
        self.drag(point, point);
    }

    /// The rows on view in the focused pane.
    fn page(&self) -> Vec<String> {
        self.stage.workbench.grids()[0].rows.iter().map(|row| row.text.trim_end().to_owned()).collect()
    }

    fn last_copied(&self) -> Option<&str> {
        self.effects
            .iter()
            .rev()
            .find_map(|effect| if let Effect::Copy(_, text) = effect { Some(text.as_str()) } else { None })
    }

    fn requests(&self) -> Vec<&Request> {
        self.effects
            .iter()
            .filter_map(|effect| if let Effect::Send(message) = effect { Some(&message.request) } else { None })
            .collect()
    }
}

fn numbered(lines: std::ops::Range<u32>) -> String {
    lines.map(|line| format!("line {line}\r\n")).collect()
}
