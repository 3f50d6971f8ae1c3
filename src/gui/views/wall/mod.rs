//! The wall: every agent as a live tile. This is its state: the order of the tiles, and which one is chosen.
//!
//! The order is a copy, which catches up with the agents' states only while nobody has a hand on the wall.

mod bar;
pub mod layout;
mod paint;
pub mod roster;

use std::time::{Duration, Instant};

use foldhash::HashSet;
use strum::IntoEnumIterator;

use self::layout::{Cells, Layout, SMALLEST_TILES};
use self::roster::{Agent, Group};
use super::inbox::Inbox;
use super::state;
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::widgets::list;
use crate::gui::widgets::painter::scaled;
use crate::gui::widgets::scrollbar::Extent;
use crate::gui::widgets::text_field::TextField;
use crate::model::pane::{PaneInfo, State};
use crate::model::screen::{Excerpt, Interest};

/// How long after a key the order stays as it is.
pub const HOLD: Duration = Duration::from_secs(4);
/// Between two sortings that nobody asked for, so that a busy wall can still be read.
pub const CALM: Duration = Duration::from_secs(2);
const BAR_HEIGHT: f32 = 34.0;
/// Beyond this many tiles, those that sleep do not make the others smaller: they are further down.
const MOST_FOR_SLEEPERS: usize = 36;

/// The things on the wall that a pointer can be over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Tile(PaneId),
    Zoom(PaneId),
    GoTo(PaneId),
    Gap,
    Scrollbar,
    /// `None` is all agents.
    Chip(Option<Group>),
    Sort,
    Resize {
        larger: bool,
    },
    StopTyping,
    ClearFilters,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Measures {
    /// With the bar of filters.
    pub area: Rect,
    pub scale: f32,
    pub cells: Cells,
}

#[derive(Default)]
pub struct Wall {
    pub chosen: Option<PaneId>,
    /// Keys go to the chosen agent's program.
    pub typing: bool,
    /// The chosen agent's pane shows whole, in place of the tiles.
    pub zoomed: bool,
    pub group: Option<Group>,
    pub filter: TextField,
    /// Keys go to `filter`.
    pub filtering: bool,
    pub layout: Layout,
    /// Guards the answer to the chosen agent's prompt.
    pub asking: Inbox,
    /// The person has put that prompt away.
    pub dismissed: bool,
    /// Lines of the wheel that make no whole row of tiles yet.
    pub wheel: isize,
    measures: Measures,
    order: Vec<Agent>,
    /// The number of tiles that the layout is for.
    sized_for: usize,
    /// Steps from the usual smallest tile.
    larger: isize,
    first_row: usize,
    /// Of the agents that pass the text filter, in each group.
    counts: Vec<(Group, usize)>,
    is_vacant: bool,
    /// A sorting would change the wall.
    stale: bool,
    /// The earliest time of one that nobody asked for.
    still_until: Option<Instant>,
}

impl Wall {
    /// Returns whether they are new.
    pub fn measure(&mut self, measures: Measures) -> bool {
        let changed = std::mem::replace(&mut self.measures, measures) != measures;
        changed.then(|| self.lay_out()).is_some()
    }

    fn lay_out(&mut self) {
        let Measures { mut area, scale, cells } = self.measures;
        area.cut(Direction::Up, scaled(BAR_HEIGHT, scale));
        let smallest = (1 + self.larger) as usize;
        let layout = Layout::new(area, self.sized_for, smallest, scale, &cells);
        let was_on_view = self.chosen_frame().is_some();
        if std::mem::replace(&mut self.layout, layout) != layout && was_on_view {
            self.reveal();
        }
        self.scroll_by(0);
    }

    /// Brings the order up to date, unless it is `held` or has just changed. Newcomers join the end meanwhile, and one
    /// that is gone leaves its tile empty.
    pub fn follow(&mut self, mirror: &Mirror, now: Instant, held: bool) {
        let wanted = self.wanted(mirror);
        let is_held = held || self.typing || self.zoomed || self.still_until.is_some_and(|until| until > now);
        // Someone may be reading what the chosen one asks.
        let stays = wanted.iter().position(|(_, agent)| Some(agent.pane) == self.chosen) == self.place();
        if self.order.is_empty() || (!is_held && (stays || self.question(mirror).is_none())) {
            return self.adopt(wanted, now);
        }
        let known: HashSet<_> = self.order.iter().map(|agent| agent.pane).collect();
        self.order.extend(wanted.iter().map(|(_, agent)| *agent).filter(|agent| !known.contains(&agent.pane)));
        self.stale = self.sized_for != size_for(&wanted) || !wanted.iter().map(|(_, agent)| agent).eq(&self.order);
    }

    /// What a person asks for happens at once, and starts at the top.
    pub fn sort(&mut self, mirror: &Mirror, now: Instant) {
        let wanted = self.wanted(mirror);
        if !wanted.iter().any(|(_, agent)| Some(agent.pane) == self.chosen) {
            self.choose(None);
        }
        self.adopt(wanted, now);
        self.first_row = 0;
    }

    fn wanted(&mut self, mirror: &Mirror) -> Vec<(Group, Agent)> {
        let (mut agents, text) = (roster::everyone(mirror), self.filter.text().to_lowercase());
        let words: Vec<_> = text.split_whitespace().collect();
        self.is_vacant = agents.is_empty();
        agents.retain(|(_, agent)| agent.matches(mirror, &words));
        let count = |group| (group, agents.iter().filter(|(each, _)| *each == group).count());
        self.counts = Group::iter().map(count).collect();
        agents.retain(|(group, _)| self.group.is_none_or(|wanted| wanted == *group));
        agents
    }

    fn adopt(&mut self, wanted: Vec<(Group, Agent)>, now: Instant) {
        let (place, frame, sized_for) = (self.place(), self.chosen_frame(), size_for(&wanted));
        let order: Vec<_> = wanted.into_iter().map(|(_, agent)| agent).collect();
        if (&order, sized_for) != (&self.order, self.sized_for) {
            self.still_until = self.still_until.max(Some(now + CALM));
            (self.order, self.sized_for) = (order, sized_for);
            self.lay_out();
        }
        self.stale = false;
        if self.place().is_none() {
            self.choose(self.order.get(place.unwrap_or(0)).or(self.order.last()).map(|agent| agent.pane));
        }
        if self.chosen_frame() != frame {
            self.asking.armed = None;
        }
    }

    /// A person's hand is on the keys or the wheel.
    pub fn hold(&mut self, now: Instant) {
        self.still_until = Some(now + HOLD);
    }

    /// When the wall next changes by time alone.
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        [self.still_until.filter(|_| self.stale), self.asking.armed].into_iter().flatten().filter(|at| *at > now).min()
    }

    pub fn agent(&self) -> Option<Agent> {
        self.order.get(self.place()?).copied()
    }

    fn place(&self) -> Option<usize> {
        self.order.iter().position(|agent| Some(agent.pane) == self.chosen)
    }

    /// Choosing, also the same tile again, asks to see its prompt.
    pub fn choose(&mut self, pane: Option<PaneId>) {
        if self.chosen != pane {
            (self.typing, self.zoomed) = (false, self.zoomed && pane.is_some());
        }
        (self.chosen, self.asking.pane, self.asking.armed, self.dismissed) = (pane, None, None, false);
    }

    /// The chosen pane, while the prompt that is shown for it still waits.
    pub fn question(&self, mirror: &Mirror) -> Option<PaneId> {
        let shown = self.chosen.filter(|_| self.asking.pane == self.chosen && !self.typing && !self.dismissed);
        shown.filter(|_| self.asking.current(mirror).is_some())
    }

    /// Whether the chosen agent has a prompt that can be answered from here.
    pub fn is_asked(&self, mirror: &Mirror) -> bool {
        let prompt = self.chosen.and_then(|pane| state::prompt(mirror.panes.get(&pane)?));
        prompt.is_some_and(|prompt| !prompt.responses.is_empty() && !self.asking.answered.contains(&prompt.number))
    }

    /// Stops at the ends. A step down from above a short last row goes to its last tile.
    pub fn step(&mut self, across: isize, down: isize) {
        let (columns, last) = (self.layout.columns.max(1), self.order.len().saturating_sub(1));
        let Some(place) = self.place() else { return };
        let row = (place / columns).saturating_add_signed(down).min(last / columns);
        let to = (row * columns + place % columns).saturating_add_signed(across).min(last);
        self.choose(Some(self.order[to].pane));
        self.reveal();
    }

    pub fn step_group(&mut self, by: isize) {
        let chips: Vec<_> = self.chips().collect();
        let place = chips.iter().position(|(group, _)| *group == self.group).unwrap_or(0);
        self.group = chips[list::step(place, by, chips.len())].0;
    }

    /// Each with its count. They keep their places, except that the last comes only when someone sleeps.
    fn chips(&self) -> impl Iterator<Item = (Option<Group>, usize)> {
        let is_shown =
            |(group, count): &&(Group, usize)| *group != Group::Asleep || *count > 0 || self.group == Some(*group);
        let groups = self.counts.iter().filter(is_shown).map(|(group, count)| (Some(*group), *count));
        std::iter::once((None, self.counts.iter().map(|(_, count)| count).sum())).chain(groups)
    }

    pub fn clear_filters(&mut self) {
        (self.group, self.filter, self.filtering) = Default::default();
    }

    /// Goes on to the first size that makes a difference, if there is one.
    pub fn resize(&mut self, larger: bool) {
        let (before, layout) = (self.larger, self.layout);
        while self.layout == layout {
            let next = self.larger + if larger { 1 } else { -1 };
            if !(0..SMALLEST_TILES.len() as isize).contains(&(1 + next)) {
                self.larger = before;
                return;
            }
            self.larger = next;
            self.lay_out();
        }
    }

    /// Scrolls as little as it takes to show the chosen tile.
    pub fn reveal(&mut self) {
        if let Some(row) = self.place().map(|place| place / self.layout.columns.max(1)) {
            self.first_row = self.first_row.max((row + 1).saturating_sub(self.layout.rows)).min(row);
        }
    }

    pub fn scroll_by(&mut self, rows: isize) {
        let Extent { total, visible, .. } = self.extent();
        self.first_row = self.first_row.saturating_add_signed(rows).min(total.saturating_sub(visible) as usize);
        // No key goes to a tile that is out of view.
        self.typing &= self.zoomed || self.chosen_frame().is_some();
    }

    pub fn drag_to(&mut self, y: i32) {
        self.first_row = self.extent().offset_at(self.track(), y) as usize;
    }

    fn extent(&self) -> Extent {
        let total = self.order.len().div_ceil(self.layout.columns.max(1));
        Extent { total: total as u64, visible: self.layout.rows as u64, offset: self.first_row as u64 }
    }

    /// In the margin right of the tiles.
    fn track(&self) -> Rect {
        let area = self.layout.area;
        Rect::new(area.right() - 1, area.y, scaled(8.0, self.measures.scale), area.height)
    }

    /// The tiles on view, each with its frame.
    pub fn tiles(&self) -> impl Iterator<Item = (Agent, Rect)> {
        let places = if self.zoomed { 0 } else { self.layout.places() };
        let agents = self.order.iter().skip(self.first_row * self.layout.columns).take(places);
        agents.enumerate().map(|(place, agent)| (*agent, self.layout.frame(place)))
    }

    pub fn chosen_frame(&self) -> Option<Rect> {
        self.tiles().find(|(agent, _)| Some(agent.pane) == self.chosen).map(|(_, frame)| frame)
    }

    /// What the tiles on view need of their panes. The one that is typed into misses no frame.
    pub fn excerpts(&self, mirror: &Mirror) -> Vec<(PaneId, Excerpt)> {
        let excerpt = |pane: &PaneInfo| {
            let (interest, pause) = match pane.state() {
                _ if self.typing && self.chosen == Some(pane.id) => (Interest::Cursor, Duration::ZERO),
                State::Blocked | State::Unknown | State::Exited => (Interest::End, self.layout.pause()),
                _ => (Interest::Output, self.layout.pause()),
            };
            (pane.id, Excerpt { size: self.layout.grid, pause, interest })
        };
        self.tiles().filter_map(|(agent, _)| mirror.panes.get(&agent.pane)).map(excerpt).collect()
    }
}

fn size_for(agents: &[(Group, Agent)]) -> usize {
    let awake = agents.iter().filter(|(group, _)| *group != Group::Asleep).count();
    awake.max(agents.len().min(MOST_FOR_SLEEPERS))
}
