//! Describes the window for the renderer.

use std::time::Duration;

use accesskit::Role;

use super::daemon::Purpose;
use super::modal::Modal;
use super::sheets::Sheet;
use super::{Mode, Workbench, context};
use crate::base::PaneId;
use crate::base::geometry::{Axis, Direction, Rect};
use crate::config::KeyContext;
use crate::gui::scene::{Grid, Scene};
use crate::gui::target::Target;
use crate::gui::terminal::marks::{Emphasis, marks};
use crate::gui::text::Typesetter;
use crate::gui::views::bars::{self, Hint};
use crate::gui::views::pages::Page;
use crate::gui::views::tile::{self, TileView};
use crate::gui::views::{action_keys, action_label, inbox, state};
use crate::gui::widgets::painter::{Label, Painter};
use crate::message;
use crate::model::action::Action;
use crate::model::pane::State;
use crate::model::query::Position;

/// Ages are in minutes, and may be half of one behind.
const AGE_PERIOD: Duration = Duration::from_secs(30);

impl Workbench {
    /// Brings each pane's page up to date, and builds the chrome if it has changed.
    pub fn prepare_frame(&mut self, typesetter: &mut Typesetter) -> Option<Scene> {
        self.cells_changed = false;
        self.look_at_team();
        if self.page == Page::Wall && self.chrome_changed {
            self.follow_wall();
        }
        for (pane, excerpt) in &self.mirror.excerpts {
            self.readers.entry(*pane).or_default().update_palette(&self.palette, &excerpt.header);
        }
        for index in 0..self.tiles.len() {
            let pane = self.tiles[index].pane;
            let Some(screen) = self.mirror.screens.get(&pane) else { continue };
            let reader = self.readers.entry(pane).or_default();
            reader.update_palette(&self.palette, &screen.header);
            if let Some(query) = reader.refresh(screen) {
                self.query(pane, Purpose::Page, |_| query);
            }
        }
        self.follow_greeting();
        // Output may have moved the text under the pointer.
        self.update_link();
        std::mem::take(&mut self.chrome_changed).then(|| self.paint(typesetter))
    }

    /// The focused pane comes first.
    pub fn grids(&self) -> Vec<Grid<'_>> {
        if self.page == Page::Wall && !self.wall.zoomed {
            return self.wall_grids();
        }
        let focus = self.focus();
        let mut grids = Vec::with_capacity(self.tiles.len());
        for tile in &self.tiles {
            let (Some(reader), Some(screen)) = (self.readers.get(&tile.pane), self.mirror.screens.get(&tile.pane))
            else {
                continue;
            };
            let Some(palette) = reader.palette() else { continue };
            let find = self.find.as_ref().filter(|find| find.pane == tile.pane);
            let emphasis = Emphasis {
                matches: find.map_or(&[], |find| &find.matches),
                current_match: find.and_then(|find| find.current_match()),
                link: self.pointer.link.as_ref().filter(|(pane, _)| *pane == tile.pane).map(|(_, link)| link.span),
                focused: focus == Some(tile.pane) && self.focused && self.program_has_keys(),
                ended: self.mirror.panes.get(&tile.pane).is_none_or(|pane| pane.exit.is_some()),
            };
            let marks = marks(reader, &screen.header, &self.mirror.settings.theme, palette, &emphasis);
            let grid = Grid { area: self.plan.viewport.content(tile.frame), rows: &reader.page, palette, marks };
            grids.insert(if focus == Some(tile.pane) { 0 } else { grids.len() }, grid);
        }
        grids
    }

    pub(super) fn frame_of(&self, pane: PaneId) -> Option<Rect> {
        self.tiles.iter().find(|tile| tile.pane == pane).map(|tile| tile.frame)
    }

    fn cell_rect(&self, pane: PaneId, position: Position) -> Option<Rect> {
        let (content, cell) = (self.plan.viewport.content(self.frame_of(pane)?), self.plan.viewport.cell);
        let row = u16::try_from(position.line.checked_sub(self.readers.get(&pane)?.page_first)?).ok()?;
        let (x, y) = (content.x + i32::from(position.column) * cell.width, content.y + i32::from(row) * cell.height);
        Some(Rect::new(x, y, cell.width, cell.height))
    }

    /// Where the focused program's cursor is, for an input method.
    pub fn cursor_rect(&self) -> Option<Rect> {
        let pane = self.focus()?;
        let Some(header) = self.mirror.screens.get(&pane).map(|screen| &screen.header) else {
            return self.wall_cursor();
        };
        self.cell_rect(pane, Position { line: header.top + u64::from(header.cursor.row), column: header.cursor.column })
    }

    fn paint(&mut self, typesetter: &mut Typesetter) -> Scene {
        let settings = std::sync::Arc::clone(&self.mirror.settings);
        let mut painter = Painter::new(&settings.theme, typesetter, self.size, self.scale, self.pointer.hovered);
        let (plan, mirror) = (&self.plan, &self.mirror);
        let Some(desk) = &mirror.desk else { return painter.finish() };
        bars::paint_top(&mut painter, plan, mirror, desk, self.page);
        let context = &context(mirror, self.time, &self.environment);
        bars::paint_status(&mut painter, plan, context, self.focus(), &self.broadcast, self.hint());
        let mut area = plan.viewport.area;
        if desk.sidebar && self.page == Page::Workbench {
            area.cut(Direction::Left, plan.viewport.sidebar_width);
        }
        self.paint_page(&mut painter, area);
        self.paint_overlays(&mut painter, area);
        self.plan_repaint();
        painter.finish()
    }

    pub(super) fn paint_tiles(&self, painter: &mut Painter<'_>, zoomed: bool) {
        let (mirror, context) = (&self.mirror, &context(&self.mirror, self.time, &self.environment));
        for tile in &self.tiles {
            let Some(pane) = mirror.panes.get(&tile.pane) else { continue };
            let view = TileView {
                context,
                frame: tile.frame,
                pane,
                reading: self.readers.get(&tile.pane).zip(mirror.screens.get(&tile.pane).map(|screen| &screen.header)),
                focused: self.focus() == Some(tile.pane),
                zoomed,
                broadcast: self.broadcast.share_of(tile.pane),
                away: self.page != Page::Workbench,
            };
            view.paint(painter, &self.plan.viewport);
        }
    }

    pub(super) fn paint_desk(&mut self, painter: &mut Painter<'_>, area: Rect) {
        let (plan, mirror) = (&self.plan, &self.mirror);
        let Some(desk) = &mirror.desk else { return };
        if desk.sidebar {
            self.sidebar.paint(painter, plan.sidebar, &context(mirror, self.time, &self.environment), desk);
        }
        if self.tiles.is_empty() {
            bars::paint_empty(painter, area, mirror);
        }
        self.paint_tiles(painter, desk.tab().is_some_and(|tab| tab.zoomed));
        for divider in desk.dividers(&plan.viewport) {
            if painter.region(
                divider.gap,
                Target::Divider(divider.id, divider.axis),
                Role::Splitter,
                message!("divider"),
            ) {
                let (across, down) = if divider.axis == Axis::Horizontal { (2.0, 8.0) } else { (8.0, 2.0) };
                painter.fill(painter.inset(divider.gap, across, down), 1.0, painter.theme.accent);
            }
        }
    }

    fn plan_repaint(&mut self) {
        let inbox = if let Some(Sheet::Inbox(inbox)) = self.sheets.stack.last() { Some(inbox) } else { None };
        let ages = self.mirror.panes.values().any(|pane| {
            pane.state() == State::Blocked
                || state::trouble(pane).is_some()
                || (inbox.is_some() && inbox::is_troubled(pane))
        });
        let ages = ages || (self.page == Page::Board && !self.bus.known.tasks.is_empty());
        let armed = inbox.and_then(|inbox| inbox.armed).filter(|armed| *armed > self.now);
        let on_wall = self.page == Page::Wall && self.wall.chosen.is_some();
        let wall = self.wall.deadline(self.now).filter(|_| on_wall);
        self.repaint = [armed, wall, (ages || on_wall).then(|| self.now + AGE_PERIOD)].into_iter().flatten().min();
    }

    fn paint_overlays(&mut self, painter: &mut Painter<'_>, area: Rect) {
        tile::paint_waiting(painter, &self.tiles, &self.plan.viewport, &self.mirror);
        self.paint_greeting(painter);
        if let Some((landing, _)) = self.landing() {
            painter.raise();
            painter.wash(landing, tile::RADIUS, painter.theme.accent, 0.18);
            painter.outline(landing, tile::RADIUS, painter.theme.accent);
        }
        if let Some((pane, found)) = self.find.as_ref().map(|find| (find.pane, find.current_match())) {
            let content = self.frame_of(pane).map(|frame| self.plan.viewport.content(frame)).unwrap_or_default();
            let covered = found.and_then(|found| self.cell_rect(pane, found.end));
            let focused = self.is_finding() && !self.is_covered();
            self.find.iter_mut().for_each(|find| find.paint(painter, content, covered, focused));
        }
        let covered = self.is_covered();
        self.toasts.paint(painter, area, |buried| buried || !covered);
        self.paint_wall_card(painter);
        self.paint_sheet(painter);
        match &mut self.modal {
            Some(Modal::Palette(palette)) => palette.paint(painter, &self.mirror),
            Some(Modal::Menu(menu, _)) => menu.paint(painter),
            Some(Modal::Dialog(form, _)) => form.paint(painter),
            None => {}
        }
        // No toast hides a part of what an agent asks.
        let asking = matches!(self.sheets.stack.last(), Some(Sheet::Inbox(_)));
        let beside = Rect::new(0, self.size.height / 3, self.size.width * 37 / 100, self.size.height * 2 / 3);
        self.toasts.paint(painter, if asking { beside } else { area }, |buried| covered && !buried);
        if let Some(caret) = painter.caret().or(self.cursor_rect()).filter(|_| !self.preedit.is_empty()) {
            // Text that an input method is still composing lies over the place where it will go.
            let label = Label::new(&self.preedit, painter.theme.text).size(self.font_points() * 4.0 / 3.0);
            let width = painter.width(&label) + 2;
            let mut rect = Rect { x: caret.x.min(self.size.width - width).max(0), width, ..caret };
            painter.raise();
            painter.fill(rect, 0.0, painter.theme.highlight);
            painter.fill({ rect }.cut(Direction::Down, painter.hairline()), 0.0, painter.theme.accent);
            painter.label(&mut rect, Direction::Left, &label, 0.0);
        }
    }

    fn hint(&self) -> Option<Hint> {
        let keymap = &self.mirror.settings.keymap;
        let keys = |context: KeyContext, actions: &[(Action, String)]| {
            let described = actions.iter().filter_map(|(action, text)| {
                let binding =
                    keymap.bindings.iter().find(|binding| binding.context == context && binding.action == *action)?;
                Some(format!("{} {text}", binding.chord.label()))
            });
            described.collect::<Vec<_>>().join("    ")
        };
        let (mode, text) = match (self.mode, self.pointer.hovered, &self.pointer.link) {
            (Mode::Layout, ..) => {
                let actions = [
                    (Action::FocusRight, message!("hint-focus")),
                    (Action::ResizeRight, message!("hint-resize")),
                    (Action::MoveRight, message!("hint-move")),
                    (Action::SwapRight, message!("hint-swap")),
                    (Action::LayoutGrid, message!("hint-grid")),
                    (Action::LayoutColumns, message!("hint-columns")),
                    (Action::LayoutRows, message!("hint-rows")),
                    (Action::LayoutMain, message!("hint-main")),
                    (Action::LeaveMode, message!("hint-done")),
                ];
                (message!("mode-layout"), keys(KeyContext::Layout, &actions))
            }
            (Mode::Prefix, ..) => {
                let actions = [
                    (Action::Palette, message!("hint-palette")),
                    (Action::SplitRight, message!("hint-split-right")),
                    (Action::SplitBelow, message!("hint-split-below")),
                    (Action::NewTab, message!("hint-new-tab")),
                    (Action::Zoom, message!("hint-zoom")),
                    (Action::ClosePane, message!("hint-close")),
                ];
                (message!("mode-prefix"), keys(KeyContext::Prefix, &actions))
            }
            (_, _, Some((_, link))) => (message!("mode-link"), link.address.clone()),
            _ if self.is_finding() => (message!("mode-find"), message!("hint-find")),
            _ if self.focus().is_some_and(|pane| self.is_selecting(pane)) => {
                (message!("mode-select"), message!("hint-select"))
            }
            (_, Some(Target::Action(action) | Target::PaneAction(_, action)), _) => {
                (action_label(action), action_keys(keymap, action).unwrap_or_default())
            }
            (_, Some(Target::Page(page)), _) => (page.name(), action_keys(keymap, page.action()).unwrap_or_default()),
            _ => match &self.making()[..] {
                [] if self.is_starting_demo() => (message!("mode-making"), message!("welcome-demo-starting")),
                [] if self.is_changing_sessions() => (message!("sessions-busy"), String::new()),
                [] => return self.page_hint(),
                tasks => (message!("mode-making"), tasks.join(", ")),
            },
        };
        Some(Hint { mode, text })
    }
}
