//! Draws the board. Only the cards on view cost anything.

use accesskit::Role;

use super::card::{self, Relation};
use super::{Column, TaskBoard, is_stuck, number, offers};
use crate::base::TaskId;
use crate::base::geometry::{Direction, Point, Rect};
use crate::gui::target::Target;
use crate::gui::views::bus::frame::{self, GAP};
use crate::gui::views::bus::{Part, TeamContext};
use crate::gui::views::tile;
use crate::gui::widgets::button::Button;
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::gui::widgets::{icon, sheet};
use crate::message;
use crate::model::action::Action;

impl TaskBoard {
    /// Gives the room of each column, where a card can be dropped.
    pub fn paint(
        &mut self,
        painter: &mut Painter<'_>,
        mut room: Rect,
        team: TeamContext<'_>,
        has_keys: bool,
    ) -> Vec<(Column, Rect)> {
        let (theme, known) = (painter.theme, team.known);
        let add = || {
            let (key, target) = (Some(message!("task-new-key")), Target::Action(Action::NewTask));
            Button::filled(theme, theme.accent, message!("task-new"), key, target)
        };
        let (shown, all) = (self.columns.iter().map(Vec::len).sum::<usize>(), known.tasks.len());
        let summary = match known.obstacles.keys().filter(|task| is_stuck(**task, known)).count() {
            _ if shown < all => Label::new(message!("bus-filtered", shown = shown, all = all), theme.accent),
            0 => Label::new(message!("board-count", count = all), theme.dim),
            stuck => Label::new(message!("board-stuck", count = stuck), theme.failed),
        };
        let filter = (&mut self.filter, self.filtering && has_keys);
        frame::paint_head(painter, &mut room, team, filter, summary, Some(add()));
        if all == 0 {
            if known.revision.is_some() {
                let row = sheet::paint_empty(painter, room, message!("board-empty"), message!("board-purpose"));
                sheet::paint_centred(painter, row, &[add()]);
            }
            return Vec::new();
        }
        let foot = painter.cut(&mut room, Direction::Down, 34.0);
        let related = self.related(known);
        self.paint_foot(painter, foot, team, related.each_ref().map(|tasks| tasks.len()));
        let relation = |chosen, task| match chosen {
            Some(chosen) if chosen == task => Relation::Chosen,
            Some(chosen) if related[0].contains(&task) => Relation::Needed(chosen),
            Some(chosen) if related[1].contains(&task) => Relation::Freed(chosen),
            _ => Relation::None,
        };
        let (gap, place) = (painter.pixels(GAP), self.place().filter(|_| !self.scrolled));
        let mut rooms = Vec::new();
        for (index, column) in Column::ALL.into_iter().enumerate() {
            let left = (Column::ALL.len() - index) as i32;
            let mut rect = room.cut(Direction::Left, (room.width - gap * (left - 1)) / left);
            room.cut(Direction::Left, gap);
            rooms.push((column, rect));
            let tasks = &self.columns[index];
            frame::paint_ground(painter, rect, theme.border);
            painter.region(rect, Target::Bus(Part::Column(column)), Role::ListBox, column.name());
            let head = painter.cut(&mut rect, Direction::Up, 32.0);
            let (mut head, (icon, color)) = (painter.inset(head, 11.0, 0.0), column.icon(theme));
            icon::paint_in(painter, &mut head, icon, color, 7.0);
            let count = Label::new(tasks.len().to_string(), theme.dim).size(SMALL);
            painter.label(&mut head, Direction::Right, &count, 6.0);
            painter.label(&mut head, Direction::Left, &Label::new(column.name(), theme.text).strong(), 0.0);

            let chosen = place.filter(|(column, _)| *column == index).map(|(_, row)| row);
            let rows = self.lists[index].rows(painter, rect, card::HEIGHT + GAP, tasks.len(), chosen);
            self.page = (rect.height / painter.pixels(card::HEIGHT + GAP)) as usize;
            // The top of the next card shows that there are more.
            let next = rows.last().map(|(row, rect)| (row + 1, Rect { y: rect.bottom(), ..*rect }));
            painter.clipped(painter.inset(rect, 0.0, 1.0).union(Rect { height: gap, ..rect }), |painter| {
                for (row, rect) in rows.into_iter().chain(next) {
                    let Some(task) = tasks.get(row).and_then(|task| known.tasks.get(task)) else { continue };
                    let rect = Rect { height: painter.pixels(card::HEIGHT), ..rect };
                    card::paint(painter, rect, team, task, relation(self.chosen, task.id));
                }
            });
        }
        rooms
    }

    /// What can be done with the chosen card, and what its colours mean.
    fn paint_foot(&self, painter: &mut Painter<'_>, mut foot: Rect, team: TeamContext<'_>, counts: [usize; 2]) {
        let theme = painter.theme;
        painter.cut(&mut foot, Direction::Up, GAP);
        let Some(task) = self.chosen.and_then(|task| team.known.tasks.get(&task)) else {
            return painter.label_centred(foot, &Label::new(message!("board-none-match"), theme.dim));
        };
        painter.cut(&mut foot, Direction::Left, 10.0);
        painter.label(&mut foot, Direction::Left, &Label::new(number(task.id), theme.accent).strong(), 12.0);
        for (action, word, key) in offers(task) {
            let fill = theme.window.mix(theme.highlight, 0.6);
            let button = Button::colored((theme.text, fill), word, Some(key), Target::Action(action));
            if button.width(painter) <= foot.width {
                button.paint(painter, &mut foot, Direction::Left);
            }
        }
        painter.cut(&mut foot, Direction::Right, 10.0);
        let [needed, freed] = counts;
        for (count, text, relation) in [
            (freed, message!("board-frees", count = freed), Relation::Freed(task.id)),
            (needed, message!("board-needs", count = needed), Relation::Needed(task.id)),
        ] {
            if let Some(color) = relation.color(theme).filter(|_| count > 0) {
                painter.label(&mut foot, Direction::Right, &Label::new(text, color).size(SMALL), 12.0);
            }
        }
    }

    /// The card under the pointer, and the columns that would take it.
    pub fn paint_drag(
        painter: &mut Painter<'_>,
        team: TeamContext<'_>,
        columns: &[(Column, Rect)],
        (task, at): (TaskId, Point),
    ) {
        let (theme, Some(task)) = (painter.theme, team.known.tasks.get(&task)) else { return };
        painter.raise();
        for (column, rect) in columns {
            match column.action_for(task) {
                Some(_) if rect.contains(at) => {
                    painter.wash(*rect, tile::RADIUS, theme.accent, 0.15);
                    painter.outline(*rect, tile::RADIUS, theme.accent);
                }
                None if *column != Column::of(task, team.known) => painter.wash(*rect, tile::RADIUS, theme.window, 0.6),
                _ => {}
            }
        }
        let width = columns.first().map_or(0, |(_, rect)| rect.width - painter.pixels(16.0));
        let rect = Rect::new(at.x - width / 2, at.y - painter.pixels(16.0), width, painter.pixels(card::HEIGHT));
        painter.raise();
        card::paint(painter, rect, team, task, Relation::Chosen);
    }
}
