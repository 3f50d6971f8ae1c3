//! One window's state: events come in, effects go out. Knows nothing of winit, wgpu or sockets, and is given the time.

mod actions;
mod broadcast;
mod bus;
mod daemon;
mod gestures;
mod keyboard;
mod modal;
mod pages;
mod paint;
mod places;
mod pointer;
mod reading;
mod replies;
mod sessions;
mod settings;
mod sheets;
mod welcome;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;

use self::bus::Bus;
use self::daemon::Pending;
use self::gestures::Gesture;
use self::keyboard::Held;
use self::modal::Modal;
use self::pointer::Pointer;
pub use self::pointer::PointerShape;
use self::replies::Wanted;
use self::sheets::Sheets;
use super::terminal::reader::Reader;
use super::views::broadcast::Broadcast;
use super::views::find::Find;
use super::views::pages::Page;
use super::views::sidebar::Sidebar;
use super::views::wall::layout::Cells;
use super::views::wall::{Measures, Wall};
use super::views::{Context, Plan, state};
use super::widgets::toast::{Toast, Toasts};
use crate::base::geometry::Size;
use crate::base::{PaneId, Time};
use crate::client::Mirror;
use crate::config::FONT_SIZES;
use crate::model::color::Palette;
use crate::model::input::{Key, Modifiers};
use crate::model::layout::{Tile, Viewport};
use crate::model::pane::Environment;
use crate::protocol::{ClientMessage, Cover, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Board {
    Clipboard,
    /// What was last selected, which the middle button pastes.
    Selection,
}

/// What the window must do for the workbench.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Send(ClientMessage),
    Copy(Board, String),
    /// `Workbench::paste` must be called with this ticket, whether or not there is any text.
    Paste(Board, u32),
    /// As `Paste`, but `Workbench::paste_image` answers where the clipboard has an image and no text.
    PasteTextOrImage(u32),
    Raise,
    OpenLink(String),
    AskForAttention,
    ToggleFullscreen,
    RestartRenderer,
    Screenshot {
        token: u32,
    },
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Normal,
    /// The keymap's prefix was just pressed.
    Prefix,
    Layout,
}

pub struct Workbench {
    pub mirror: Mirror,
    pub now: Instant,
    /// The same moment on the calendar.
    pub time: Time,
    /// Goes with each pane that this window starts.
    environment: Environment,
    pub own_program: std::ffi::OsString,
    size: Size,
    scale: f32,
    plan: Plan,
    /// Points added to the configured font size.
    font_zoom: f32,
    palette: Arc<Palette>,
    page: Page,
    /// What the daemon was last told of the page.
    cover: Option<Cover>,
    tiles: Vec<Tile>,
    readers: HashMap<PaneId, Reader>,
    sidebar: Sidebar,
    wall: Wall,
    modal: Option<Modal>,
    sheets: Sheets,
    bus: Bus,
    broadcast: Broadcast,
    /// Set while the first-run screen may show: how many rows the shell under it has written to.
    greeting: Option<i32>,
    /// When something on the screen is next out of date by time alone.
    repaint: Option<Instant>,
    find: Option<Find>,
    toasts: Toasts,
    mode: Mode,
    pointer: Pointer,
    modifiers: Modifiers,
    /// Keys whose press went to a program, which therefore gets their release too.
    held: HashMap<Key, Held>,
    /// Those that wait for an answer.
    gestures: VecDeque<Gesture>,
    /// When they have waited too long.
    patience: Option<Instant>,
    preedit: String,
    focused: bool,
    pending: HashMap<u32, Pending>,
    tickets: u32,
    effects: Vec<Effect>,
    chrome_changed: bool,
    cells_changed: bool,
}

fn context<'frame>(mirror: &'frame Mirror, time: Time, environment: &'frame Environment) -> Context<'frame> {
    Context { mirror, time, home: environment.get("HOME").map(AsRef::as_ref) }
}

impl Workbench {
    pub fn new(mirror: Mirror, environment: Environment, now: Instant) -> Self {
        Self {
            palette: Arc::new(mirror.settings.theme.palette.clone()),
            mirror,
            now,
            time: Time::now(),
            environment,
            own_program: "muster".into(),
            size: Size::default(),
            scale: 1.0,
            plan: Plan::new(Size::default(), 1.0, Size::default()),
            font_zoom: 0.0,
            page: Page::default(),
            cover: None,
            tiles: Vec::new(),
            readers: HashMap::default(),
            sidebar: Sidebar::default(),
            wall: Wall::default(),
            modal: None,
            sheets: Sheets::default(),
            bus: Bus::default(),
            broadcast: Broadcast::default(),
            greeting: None,
            repaint: None,
            find: None,
            toasts: Toasts::default(),
            mode: Mode::Normal,
            pointer: Pointer::default(),
            modifiers: Modifiers::empty(),
            held: HashMap::default(),
            gestures: VecDeque::new(),
            patience: None,
            preedit: String::new(),
            focused: true,
            pending: HashMap::default(),
            tickets: 0,
            effects: Vec::new(),
            chrome_changed: true,
            cells_changed: true,
        }
    }

    pub fn set_clocks(&mut self, now: Instant, time: Time) {
        (self.now, self.time) = (now, time);
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn needs_frame(&self) -> bool {
        self.chrome_changed || self.cells_changed
    }

    /// Whether a frame would show a pane blank, or a session that is being left.
    pub fn is_between_screens(&self) -> bool {
        !self.mirror.has_every_screen() || self.awaits(|wanted| matches!(wanted, Wanted::Turn(_)))
    }

    pub fn viewport(&self) -> Viewport {
        self.plan.viewport
    }

    pub fn font_points(&self) -> f32 {
        (self.mirror.settings.font.size + self.font_zoom).clamp(*FONT_SIZES.start(), *FONT_SIZES.end())
    }

    pub fn set_measures(&mut self, size: Size, scale: f32, cells: Cells) {
        let plan = Plan::new(size, scale, cells[0]);
        self.chrome_changed |= self.wall.measure(Measures { area: plan.viewport.area, scale, cells });
        if (size, scale, plan) != (self.size, self.scale, self.plan) {
            (self.size, self.scale, self.plan) = (size, scale, plan);
            self.arrange();
        }
    }

    pub fn set_focused(&mut self, focused: bool) {
        self.focused = focused;
        self.cells_changed = true;
        self.held.clear();
        // A key or a click that was meant for another window must not answer.
        self.disarm();
        if !focused {
            self.set_preedit(String::new());
        }
        self.send(Request::WindowFocus(focused));
    }

    pub fn title(&self) -> Option<&str> {
        let session = super::views::sessions::current(&self.mirror).map(|session| session.title());
        session.or_else(|| self.mirror.panes.get(&self.mirror.focused()?).map(state::name))
    }

    /// When `tick` next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        let search = self.find.as_ref().filter(|find| !find.asking).and_then(|find| find.again);
        let timers = [self.pointer.next_scroll, self.patience, self.repaint, self.sheets.poll];
        [self.toasts.deadline(), search].into_iter().chain(timers).flatten().min()
    }

    pub fn tick(&mut self) {
        self.chrome_changed |= self.toasts.expire(self.now);
        self.chrome_changed |= self.repaint.take_if(|due| *due <= self.now).is_some();
        if self.sheets.poll.is_some_and(|due| due <= self.now) {
            self.poll();
        }
        self.search();
        self.scroll_while_selecting();
        self.stop_waiting();
    }

    pub fn fail(&mut self, title: String, cause: String) {
        self.toast(Toast { title, body: cause, failure: true, pane: None });
    }

    fn inform(&mut self, title: String, body: String) {
        self.toast(Toast { title, body, failure: false, pane: None });
    }

    fn toast(&mut self, toast: Toast) {
        self.toasts.show(toast, self.now);
        self.chrome_changed = true;
    }

    fn send(&mut self, request: Request) {
        self.effects.push(Effect::Send(ClientMessage { ticket: None, request }));
    }

    /// Lays the tiles out again, and watches exactly the panes that are on view.
    fn arrange(&mut self) {
        self.chrome_changed = true;
        self.confine_broadcast();
        self.tiles = self.page_tiles();
        let visible: Vec<_> = self.tiles.iter().map(|tile| tile.pane).collect();
        let excerpts = self.page_excerpts();
        let cover = self.page_cover(visible.iter().copied().chain(excerpts.iter().map(|(pane, _)| *pane)).collect());
        if self.mirror.watch(&visible) | self.mirror.watch_excerpts(&excerpts) {
            self.readers.iter_mut().filter(|(pane, _)| !visible.contains(pane)).for_each(|(_, reader)| reader.hide());
            self.find.take_if(|find| !visible.contains(&find.pane));
            self.send(if excerpts.is_empty() { Request::Watch(visible) } else { Request::WatchExcerpts(excerpts) });
        }
        if self.cover != cover {
            self.cover.clone_from(&cover);
            self.send(Request::CoverDesk(cover));
        }
    }
}
