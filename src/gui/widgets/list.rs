//! A scrolling list of one-line rows. With depths and fold arrows it is a tree.

use accesskit::Role;

use super::icon::{self, Icon};
use super::painter::{CONTROL_RADIUS, Label, Painter, SMALL};
use super::scrollbar::{self, Extent};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::model::color::Rgb;

pub struct Entry {
    pub label: Label,
    pub icon: Option<(Icon, Rgb)>,
    /// Follows the label, and gives way first.
    pub detail: Option<Label>,
    /// At the right edge.
    pub trailing: Option<Label>,
    pub depth: u8,
    /// Whether its children are shown, and the arrow's target.
    pub fold: Option<(bool, Target)>,
    /// A heading has none.
    pub target: Option<Target>,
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
            fold: None,
            target: Some(target),
            chosen: false,
        }
    }

    pub fn heading(text: &str, color: Rgb) -> Self {
        Self { target: None, ..Self::new(Label::new(text.to_uppercase(), color).size(10.5).strong(), Target::Panel) }
    }
}

#[derive(Default)]
pub struct List {
    /// The first visible row.
    first: usize,
    /// The row that was last scrolled into view, so that the wheel can then leave it.
    revealed: Option<usize>,
}

impl List {
    pub fn scroll_by(&mut self, rows: isize) {
        self.first = self.first.saturating_add_signed(rows);
    }

    /// Only visible rows are laid out.
    pub fn paint(&mut self, painter: &mut Painter<'_>, area: Rect, row_height: f32, role: Role, entries: &[Entry]) {
        let visible = (area.height / painter.pixels(row_height)).max(1) as usize;
        let chosen = entries.iter().rposition(|entry| entry.chosen);
        if let Some(index) = chosen.filter(|_| chosen != self.revealed) {
            let with_heading = index - usize::from(index > 0 && entries[index - 1].target.is_none());
            self.first = self.first.min(with_heading).max((index + 1).saturating_sub(visible));
        }
        self.revealed = chosen;
        self.first = self.first.min(entries.len().saturating_sub(visible));
        let mut room = area;
        let track = painter.cut(&mut room, Direction::Right, 8.0);
        painter.cut(&mut room, Direction::Left, 8.0);
        for entry in entries.iter().skip(self.first).take(visible) {
            let row = painter.cut(&mut room, Direction::Up, row_height);
            paint_entry(painter, row, role, entry);
        }
        let extent = Extent { total: entries.len() as u64, visible: visible as u64, offset: self.first as u64 };
        scrollbar::paint(painter, track, extent, false);
    }
}

fn paint_entry(painter: &mut Painter<'_>, row: Rect, role: Role, entry: &Entry) {
    let mut room = painter.inset(row, 8.0, 0.0);
    match entry.target {
        Some(target) => {
            let hovered = painter.region(row, target, role, entry.label.text().to_owned());
            if entry.chosen || hovered {
                painter.wash(row, CONTROL_RADIUS, painter.theme.highlight, if entry.chosen { 1.0 } else { 0.55 });
            }
        }
        // A heading sits nearer to the rows below it than to those above.
        None => drop(painter.cut(&mut room, Direction::Up, 7.0)),
    }
    painter.cut(&mut room, Direction::Left, 16.0 * f32::from(entry.depth));
    if let Some((icon, color)) = entry.icon {
        let slot = painter.cut(&mut room, Direction::Left, 12.0);
        icon::paint(painter, slot, icon, color);
        painter.cut(&mut room, Direction::Left, 8.0);
    }
    if let Some((open, target)) = entry.fold {
        let slot = painter.cut(&mut room, Direction::Right, 16.0);
        let hovered = painter.region(slot, target, Role::DisclosureTriangle, entry.label.text().to_owned());
        let arrow = Icon::Chevron(if open { Direction::Down } else { Direction::Right });
        icon::paint(painter, slot, arrow, if hovered { painter.theme.text } else { painter.theme.dim });
    }
    if let Some(trailing) = &entry.trailing {
        let mut half = room;
        let reserved = half.cut(Direction::Left, room.width / 2);
        painter.label(&mut half, Direction::Right, &trailing.clone().size(SMALL), 8.0);
        room.width = reserved.width + half.width;
    }
    painter.label(&mut room, Direction::Left, &entry.label, 7.0);
    if let Some(detail) = &entry.detail {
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
