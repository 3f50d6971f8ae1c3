//! A scrolling list of one-line rows. With depths and fold arrows it is a tree.

use accesskit::Role;

use super::icon::{self, Icon};
use super::painter::{CONTROL_RADIUS, Label, Painter, SMALL};
use super::scrollbar::{self, Extent};
use crate::base::geometry::{Direction, Point, Rect};
use crate::gui::target::Target;
use crate::message;
use crate::model::color::Rgb;

pub struct Entry {
    pub label: Label,
    pub icon: Option<(Icon, Rgb)>,
    /// Follows the label, and gives way first.
    pub detail: Option<Label>,
    /// The detail matters as much as the label, and keeps up to half of a row that is not narrow.
    pub shares: bool,
    /// At the right edge.
    pub trailing: Option<Label>,
    pub depth: u8,
    /// At the right edge, with its name.
    pub button: Option<(Icon, Target, String)>,
    pub target: Option<Target>,
    pub heading: bool,
    pub chosen: bool,
}

impl Entry {
    pub fn new(label: Label, target: Target) -> Self {
        Self {
            label,
            icon: None,
            detail: None,
            trailing: None,
            depth: 0,
            shares: false,
            button: None,
            heading: false,
            target: Some(target),
            chosen: false,
        }
    }

    pub fn heading(text: &str, color: Rgb) -> Self {
        Self {
            target: None,
            heading: true,
            ..Self::new(Label::new(text.to_uppercase(), color).size(10.5).strong(), Target::Panel)
        }
    }
}

#[derive(Default)]
pub struct List {
    /// The first visible row.
    first: usize,
    /// The row that was last scrolled into view, so that the wheel can then leave it.
    revealed: Option<usize>,
    /// As last painted.
    bar: Option<(Rect, Extent)>,
}

impl List {
    pub fn first(&self) -> usize {
        self.first
    }

    pub fn scroll_by(&mut self, rows: isize) {
        self.first = self.first.saturating_add_signed(rows);
    }

    /// Follows a drag to `y`, if that began on its own scrollbar.
    pub fn drag(&mut self, from: Point, y: i32) {
        if let Some((track, extent)) = self.bar.filter(|(track, _)| track.contains(from)) {
            self.first = extent.offset_at(track, y) as usize;
        }
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, area: Rect, row_height: f32, role: Role, entries: &[Entry]) {
        let chosen = entries.iter().rposition(|entry| entry.chosen);
        for (index, row) in self.rows(painter, area, row_height, entries.len(), chosen) {
            paint_entry(painter, row, role, &entries[index]);
        }
    }

    /// Draws the scrollbar, and gives the rows that are on view.
    pub fn rows(
        &mut self,
        painter: &mut Painter<'_>,
        area: Rect,
        row_height: f32,
        count: usize,
        chosen: Option<usize>,
    ) -> Vec<(usize, Rect)> {
        let visible = (area.height / painter.pixels(row_height)).max(1) as usize;
        if let Some(index) = chosen.filter(|_| chosen != self.revealed) {
            // The row above may be its heading.
            self.first = self.first.min(index.saturating_sub(1)).max((index + 1).saturating_sub(visible));
        }
        self.revealed = chosen;
        self.first = self.first.min(count.saturating_sub(visible));
        let mut room = area;
        let track = painter.cut(&mut room, Direction::Right, 8.0);
        painter.cut(&mut room, Direction::Left, 8.0);
        let extent = Extent { total: count as u64, visible: visible as u64, offset: self.first as u64 };
        let hovered = count > visible && painter.region(track, Target::ListBar, Role::ScrollBar, message!("scroll"));
        scrollbar::paint(painter, track, extent, hovered);
        self.bar = Some((track, extent));
        (self.first..count)
            .take(visible)
            .map(|index| (index, painter.cut(&mut room, Direction::Up, row_height)))
            .collect()
    }
}

/// What shows that a row is chosen or pointed at.
pub fn paint_ground(painter: &mut Painter<'_>, row: Rect, target: Target, role: Role, label: &str, chosen: bool) {
    if painter.region(row, target, role, label.to_owned()) || chosen {
        painter.wash(row, CONTROL_RADIUS, painter.theme.highlight, if chosen { 1.0 } else { 0.55 });
    }
}

pub fn paint_entry(painter: &mut Painter<'_>, mut row: Rect, role: Role, entry: &Entry) {
    if entry.heading {
        // A heading sits nearer to the rows below it than to those above.
        painter.cut(&mut row, Direction::Up, 7.0);
    }
    if let Some(target) = entry.target {
        paint_ground(painter, row, target, role, entry.label.text(), entry.chosen);
    }
    let mut room = painter.inset(row, 8.0, 0.0);
    painter.cut(&mut room, Direction::Left, 16.0 * f32::from(entry.depth));
    if let Some((icon, color)) = entry.icon {
        icon::paint_in(painter, &mut room, icon, color, 8.0);
    }
    if let Some((icon, target, name)) = &entry.button {
        room.width += painter.pixels(6.0);
        let slot = painter.cut(&mut room, Direction::Right, 22.0);
        let hovered = painter.region(slot, *target, Role::Button, name.clone());
        icon::paint(painter, slot, *icon, if hovered { painter.theme.text } else { painter.theme.dim });
    }
    if let Some(trailing) = &entry.trailing {
        let mut half = room;
        let reserved = half.cut(Direction::Left, room.width / 2);
        painter.label(&mut half, Direction::Right, &trailing.clone().size(SMALL), 8.0);
        room.width = reserved.width + half.width;
    }
    let shared = entry.detail.as_ref().filter(|_| entry.shares && room.width > painter.pixels(150.0));
    let kept = shared.map_or(0, |detail| (painter.width(detail) + painter.pixels(7.0)).min(room.width / 2));
    room.width -= kept;
    painter.label(&mut room, Direction::Left, &entry.label, 0.0);
    room.width += kept;
    painter.cut(&mut room, Direction::Left, 7.0);
    // The first two letters of a word say nothing.
    let is_legible = |detail: &&Label| room.width >= painter.width(detail).min(painter.pixels(56.0));
    if let Some(detail) = entry.detail.as_ref().filter(is_legible) {
        painter.label(&mut room, Direction::Left, detail, 0.0);
    }
}

/// The choice after a step through `count` rows. A single step wraps around; a page stops at the end.
pub fn step(chosen: usize, by: isize, count: usize) -> usize {
    let (moved, count) = (chosen as isize + by, count.max(1) as isize);
    (if by.abs() == 1 { moved.rem_euclid(count) } else { moved.clamp(0, count - 1) }) as usize
}

/// How far a key moves a list's choice.
pub fn step_of(chord: crate::model::input::Chord) -> Option<isize> {
    use crate::model::input::{Key, Modifiers};
    Some(match (chord.key, chord.modifiers) {
        (Key::Up, _) | (Key::Tab, Modifiers::SHIFT) | (Key::Character('p'), Modifiers::CONTROL) => -1,
        (Key::Down | Key::Tab, _) | (Key::Character('n'), Modifiers::CONTROL) => 1,
        (Key::PageUp, _) => -10,
        (Key::PageDown, _) => 10,
        _ => return None,
    })
}
