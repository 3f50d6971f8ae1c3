//! What the window shows of the wall: its tiles' cells, the zoomed pane, and the hint in the status bar.

use crate::base::geometry::Rect;
use crate::gui::scene::Grid;
use crate::gui::terminal::marks::cursor_mark;
use crate::gui::views::action_keys;
use crate::gui::views::bars::Hint;
use crate::gui::views::pages::Page;
use crate::gui::views::tile::RADIUS;
use crate::gui::widgets::painter::{Painter, scaled};
use crate::gui::workbench::{Workbench, context};
use crate::message;
use crate::model::action::Action;
use crate::model::layout::Tile;

/// However small a zoomed pane is, its title needs this much.
const NARROWEST_ZOOM: f32 = 480.0;

impl Workbench {
    /// The zoomed pane, in a frame that fits the size that it has.
    pub(in crate::gui::workbench) fn wall_tile(&self) -> Option<Tile> {
        let (pane, viewport) =
            (self.mirror.panes.get(&self.wall.chosen.filter(|_| self.wall.zoomed)?)?, self.plan.viewport);
        let width = i32::from(pane.size.columns) * viewport.cell.width + 2 * viewport.padding.width;
        let height = i32::from(pane.size.rows) * viewport.cell.height + 2 * viewport.padding.height;
        let frame =
            viewport.area.centred(width.max(scaled(NARROWEST_ZOOM, self.scale)), height + viewport.title_height);
        Some(Tile { pane: pane.id, frame: frame.intersection(viewport.area) })
    }

    pub(in crate::gui::workbench) fn paint_wall(&mut self, painter: &mut Painter<'_>) {
        let (context, theme) = (context(&self.mirror, self.time, &self.environment), painter.theme);
        if self.wall.zoomed {
            for tile in self.tiles.iter().filter(|_| self.wall.typing) {
                painter.ring(painter.inset(tile.frame, -3.0, -3.0), RADIUS + 3.0, 4.0, theme.accent);
            }
            self.paint_tiles(painter, true);
        } else {
            let paper = |pane| {
                let own = self.readers.get(&pane).and_then(|reader| reader.palette());
                own.map_or(theme.palette.background, |palette| palette.background)
            };
            self.wall.paint(painter, &context, paper);
        }
    }

    /// Above the toasts, since none may hide a part of what an agent asks.
    pub(in crate::gui::workbench) fn paint_wall_card(&mut self, painter: &mut Painter<'_>) {
        if self.page == Page::Wall && !self.is_covered() {
            self.wall.paint_card(painter, &context(&self.mirror, self.time, &self.environment), self.now);
        }
    }

    /// The tile that is typed into comes first.
    pub(in crate::gui::workbench) fn wall_grids(&self) -> Vec<Grid<'_>> {
        let mut grids = Vec::with_capacity(self.wall.layout.places());
        for (agent, frame) in self.wall.tiles() {
            let (Some(reader), Some(screen)) = (self.readers.get(&agent.pane), self.mirror.excerpts.get(&agent.pane))
            else {
                continue;
            };
            let (Some(palette), (rows, _)) = (reader.palette(), screen.rows.as_slices()) else { continue };
            let typed = self.focus() == Some(agent.pane) && self.focused && self.program_has_keys();
            let marks = cursor_mark(&screen.header, rows, palette).filter(|_| typed).into_iter().collect();
            let grid = Grid { area: self.wall.layout.room(frame), rows, palette, marks };
            grids.insert(if typed { 0 } else { grids.len() }, grid);
        }
        grids
    }

    /// For an input method.
    pub(in crate::gui::workbench) fn wall_cursor(&self) -> Option<Rect> {
        let (cursor, cell) = (self.mirror.excerpts.get(&self.focus()?)?.header.cursor, self.wall.layout.cell);
        let room = self.wall.layout.room(self.wall.chosen_frame()?);
        let (x, y) = (room.x + i32::from(cursor.column) * cell.width, room.y + i32::from(cursor.row) * cell.height);
        Some(Rect::new(x, y, cell.width, cell.height))
    }

    pub(in crate::gui::workbench) fn wall_hint(&self) -> Option<Hint> {
        let (wall, mirror) = (&self.wall, &self.mirror);
        if wall.filtering {
            return Some(Hint { mode: message!("wall-filter-mode"), text: message!("wall-filter-keys") });
        }
        let who = self.who(wall.chosen?);
        if wall.typing {
            let keys = action_keys(&mirror.settings.keymap, Action::Wall).unwrap_or_default();
            return Some(Hint {
                mode: message!("wall-typing-into", who = who),
                text: message!("wall-typing-keys", keys = keys),
            });
        }
        let text = match (wall.question(mirror), wall.is_asked(mirror)) {
            (Some(_), _) => message!("wall-answer-keys"),
            (None, true) => message!("wall-asked-keys"),
            _ if wall.zoomed => message!("wall-zoom-keys"),
            _ => message!("wall-keys"),
        };
        Some(Hint { mode: who, text })
    }

    /// The size of the text in the window's cells, as an index into the wall's sizes.
    pub fn cell_font(&self) -> usize {
        if self.page == Page::Wall && !self.wall.zoomed { self.wall.layout.font } else { 0 }
    }
}
