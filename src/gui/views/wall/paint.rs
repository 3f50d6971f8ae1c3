//! The frames of the wall's tiles, and the card with what the chosen agent asks.

use std::time::Instant;

use accesskit::Role;

use super::roster::{Agent, Group};
use super::{BAR_HEIGHT, Part, Wall};
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::views::{Context, action_keys, action_label, action_verb, state, words};
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{BODY, Label, Painter, SMALL};
use crate::gui::widgets::{scrollbar, sheet};
use crate::message;
use crate::model::action::Action;
use crate::model::color::Rgb;
use crate::model::pane::PaneInfo;

const CARD_WIDTH: f32 = 440.0;
/// A narrower tile leaves a common state to its shape.
const WORDY_WIDTH: f32 = 380.0;
/// A narrower one has room only for the name.
const DATED_WIDTH: f32 = 150.0;

impl Wall {
    /// `paper` gives the background of a pane's cells.
    pub fn paint(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, paper: impl Fn(PaneId) -> Rgb) {
        let (mut area, mirror) = (self.measures.area, context.mirror);
        if self.is_vacant && self.order.is_empty() {
            return paint_vacant(painter, area, mirror);
        }
        let mut bar = painter.cut(&mut area, Direction::Up, BAR_HEIGHT);
        painter.cut(&mut bar, Direction::Down, 8.0);
        self.paint_bar(painter, bar, mirror);
        if self.order.is_empty() {
            let row = sheet::paint_empty(painter, area, message!("wall-no-match"), message!("wall-no-match-text"));
            let (key, target) = (Some(message!("key-escape")), Target::Wall(Part::ClearFilters));
            return sheet::paint_centred(
                painter,
                row,
                &[Button::plain(painter.theme, message!("wall-clear"), key, target)],
            );
        }
        painter.region(area, Target::Wall(Part::Gap), Role::Grid, message!("page-wall"));
        for (agent, frame) in self.tiles() {
            self.paint_tile(painter, context, agent, frame, paper(agent.pane));
        }
        let hovered = painter.region(self.track(), Target::Wall(Part::Scrollbar), Role::ScrollBar, message!("scroll"));
        scrollbar::paint(painter, self.track(), self.extent(), hovered);
    }

    fn paint_tile(&self, painter: &mut Painter<'_>, context: &Context<'_>, agent: Agent, frame: Rect, paper: Rgb) {
        let (theme, radius, pane) = (painter.theme, self.layout.radius, context.mirror.panes.get(&agent.pane));
        let (chosen, target) = (self.chosen == Some(agent.pane), Target::Wall(Part::Tile(agent.pane)));
        let Some(names) = agent.names(context.mirror) else {
            painter.region(frame, target, Role::GridCell, message!("wall-gone"));
            painter.label_centred(frame, &Label::new(message!("wall-gone"), theme.dim).size(SMALL));
            return painter.outline(frame, radius, if chosen { theme.accent } else { theme.border });
        };
        let (typed, blocked) = (chosen && self.typing, Group::of(pane) == Group::NeedsYou);
        let word = pane.map_or_else(|| message!("exit-asleep"), state::pane_word);
        let spoken = [&names.0, &names.1, &word].map(String::as_str).into_iter().filter(|part| !part.is_empty());
        painter.region(frame, target, Role::GridCell, spoken.collect::<Vec<_>>().join(" · "));

        let mut body = frame;
        let mut title = body.cut(Direction::Up, self.layout.title_height);
        let title_fill = match (typed, blocked, chosen) {
            (true, ..) => theme.accent,
            (_, true, _) => theme.palette.background.mix(theme.needs_you, 0.18),
            (_, _, true) => theme.palette.background.mix(theme.accent, 0.14),
            _ => theme.palette.background,
        };
        painter.clipped(title, |painter| painter.fill(frame, radius, title_fill));
        painter.clipped(body, |painter| painter.fill(frame, radius, paper));
        painter.rule(&mut title, Direction::Down);
        painter.clipped(title, |painter| self.paint_title(painter, context, title, agent.pane, names, word));
        if pane.is_none() {
            let inside = self.layout.room(frame);
            painter.label_centred(inside, &Label::new(message!("exit-hint-wake"), theme.dim).size(SMALL));
        }
        let border = match (chosen, blocked) {
            (true, _) => theme.accent,
            (false, true) => theme.needs_you.mix(theme.window, 0.35),
            (false, false) => theme.border,
        };
        painter.outline(frame, radius, border);
        if chosen {
            // Among hundreds, a hairline is hard to find.
            painter.outline(frame.inset(-painter.hairline(), -painter.hairline()), radius + 1.0, border);
        }
    }

    fn paint_title(
        &self,
        painter: &mut Painter<'_>,
        context: &Context<'_>,
        title: Rect,
        id: PaneId,
        (name, place): (String, String),
        word: String,
    ) {
        let (theme, slim, pane) = (painter.theme, self.layout.slim, context.mirror.panes.get(&id));
        let typed = self.typing && self.chosen == Some(id);
        let ink = |color| if typed { theme.window } else { color };
        let (large, small, gap) = if slim { (SMALL, 10.5, 5.0) } else { (BODY, SMALL, 8.0) };
        let mut room = painter.inset(title, gap, 0.0);
        let (icon, color) = pane.map_or(Group::Asleep.icon(theme), |pane| state::pane_icon(pane, theme));
        icon::paint_in(painter, &mut room, icon, ink(color), gap);

        let buttons = [(Icon::Chevron(Direction::Right), Part::GoTo(id)), (Icon::Zoom, Part::Zoom(id))];
        let parts = [Part::Tile(id), Part::GoTo(id), Part::Zoom(id)];
        if typed {
            let sign = Label::new(message!("wall-typing"), theme.window).size(small).strong();
            painter.label(&mut room, Direction::Right, &sign, gap);
        } else if parts.into_iter().any(|part| painter.is_hovered(Target::Wall(part))) {
            for ((icon, part), action) in buttons.into_iter().zip([Action::GoToAgent, Action::Zoom]) {
                icon_button(painter, &mut room, Direction::Right, icon, Target::Wall(part), action_label(action));
            }
        } else {
            if let Some(pane) = pane.filter(|pane| pane.exit.is_none() && title.width >= painter.pixels(DATED_WIDTH)) {
                let age = Label::new(words::age(context.time.since(pane.since)), theme.dim).size(small);
                painter.label(&mut room, Direction::Right, &age, gap);
            }
            let is_rare = pane.is_some_and(|pane| pane.exit.is_some() || state::trouble(pane).is_some());
            let word = Label::new(word, color).size(small);
            if title.width >= painter.pixels(WORDY_WIDTH) || (is_rare && painter.width(&word) < room.width / 2) {
                painter.label(&mut room, Direction::Right, &word, gap);
            }
        }
        if pane.is_some_and(bypasses) {
            let warning = Label::new(message!("mode-bypass"), ink(theme.failed)).size(small).strong();
            painter.label(&mut room, Direction::Right, &warning, gap);
        }
        painter.label(&mut room, Direction::Left, &Label::new(name, ink(theme.text)).size(large).strong(), gap);
        painter.label(&mut room, Direction::Left, &Label::new(place, ink(theme.dim)).size(small), 0.0);
    }

    /// A tile may show only a part of a prompt, so all of it lies beside the chosen one. Only this arms an answer.
    pub fn paint_card(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, now: Instant) {
        let mirror = context.mirror;
        if self.asking.pane.is_none() && self.is_asked(mirror) {
            self.asking.choose(self.chosen, mirror);
        }
        let area = self.measures.area;
        let corner = Rect::new(area.right(), area.y, 0, painter.pixels(30.0));
        let tile = if self.zoomed { Some(corner) } else { self.chosen_frame() };
        let asker = self.question(mirror).and_then(|pane| mirror.panes.get(&pane));
        let (Some(pane), Some(tile)) = (asker, tile) else {
            self.asking.armed = None;
            return;
        };
        let (gap, width) = (painter.pixels(6.0), painter.pixels(CARD_WIDTH).min(area.width));
        let height = self.asking.card_height(painter, pane, context, width).min(area.height * 3 / 5);
        let (below, above) = (tile.bottom() + gap, tile.y - gap - height);
        let (x, y) = match (below + height <= area.bottom(), above >= area.y) {
            // A large tile has room for it, beside the start of its rows.
            _ if tile.width >= 2 * width => (tile.right() - gap - width, tile.y + self.layout.title_height + gap),
            (true, _) => (tile.x, below),
            (_, true) => (tile.x, above),
            _ if tile.right() + gap + width <= area.right() => (tile.right() + gap, tile.y),
            _ => (tile.x - gap - width, tile.y),
        };
        let (x, y) = (x.min(area.right() - width).max(area.x), y.min(area.bottom() - height).max(area.y));
        self.asking.paint_card(painter, Rect::new(x, y, width, height), pane, context, now);
    }
}

fn bypasses(pane: &PaneInfo) -> bool {
    pane.exit.is_none() && pane.agent.as_ref().and_then(|agent| agent.mode.as_ref()).is_some_and(|mode| mode.bypasses)
}

fn paint_vacant(painter: &mut Painter<'_>, area: Rect, mirror: &Mirror) {
    let (theme, step) = (painter.theme, Action::NewSession);
    let row = sheet::paint_empty(painter, area, message!("wall-empty"), message!("wall-empty-text"));
    let keys = action_keys(&mirror.settings.keymap, step);
    let button = Button::filled(theme, theme.accent, action_verb(step), keys, Target::Action(step));
    let demo = Button::plain(theme, action_verb(Action::Demo), None, Target::Action(Action::Demo));
    sheet::paint_centred(painter, row, &[button, demo]);
}
