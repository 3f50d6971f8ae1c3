//! How slots look: two to a row, each with its name.

use accesskit::Role;

use super::{AgentFields, Fields, Setting, Slot};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::views::choice::Choice;
use crate::gui::views::{Context, words};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{BODY, Label, Painter, ROW};
use crate::message;
use crate::model::approval::Level;
use crate::model::session::Site;

const ROW_HEIGHT: f32 = 36.0;
pub const GAP: f32 = 10.0;

fn is_wide(slot: Slot) -> bool {
    matches!(slot, Slot::Description | Slot::Template)
}

/// Texts of many lines are not among them.
fn rows(slots: &[Slot]) -> Vec<Vec<Slot>> {
    let slots: Vec<_> = slots.iter().copied().filter(|slot| !slot.is_area()).collect();
    let runs = slots.chunk_by(|left, right| !is_wide(*left) && !is_wide(*right));
    runs.flat_map(|run| run.chunks(2)).map(<[Slot]>::to_vec).collect()
}

pub fn grid_height(slots: &[Slot]) -> f32 {
    ROW_HEIGHT * rows(slots).len() as f32
}

/// Takes its rows, and a gap, off the top of the room.
pub fn paint_grid(form: &mut impl Fields, painter: &mut Painter<'_>, room: &mut Rect, context: &Context<'_>) {
    for slots in rows(&form.slots()) {
        let mut row = painter.cut(room, Direction::Up, ROW_HEIGHT);
        let half = (row.width - painter.pixels(20.0)) / 2;
        for (slot, side) in slots.into_iter().zip([Direction::Left, Direction::Right]) {
            let cell = if is_wide(slot) { row } else { row.cut(side, half) };
            painter.clipped(cell, |painter| paint_slot(form, painter, painter.inset(cell, 0.0, 3.0), slot, context));
        }
    }
    painter.cut(room, Direction::Up, GAP);
}

/// Takes `height`, which holds its name too, and a gap off the top of the room.
pub fn paint_area(form: &mut impl Fields, painter: &mut Painter<'_>, room: &mut Rect, slot: Slot, height: i32) {
    let mut area = room.cut(Direction::Up, height.max(painter.pixels(ROW + ROW_HEIGHT)));
    painter.cut(room, Direction::Up, GAP);
    let (focused, name) = (*form.focus() == slot, painter.cut(&mut area, Direction::Up, ROW));
    paint_name(painter, Rect { y: name.y - painter.pixels(4.0), ..name }, slot, focused);
    if let Some(field) = form.text(slot) {
        field.paint_area(painter, area, &slot.says("-placeholder"), Target::Field(slot as usize), focused);
    }
}

fn paint_name(painter: &mut Painter<'_>, mut room: Rect, slot: Slot, focused: bool) {
    let ink = if focused { painter.theme.text } else { painter.theme.dim };
    painter.label(&mut room, Direction::Left, &Label::new(slot.name(), ink), 0.0);
}

fn paint_slot(form: &mut impl Fields, painter: &mut Painter<'_>, mut cell: Rect, slot: Slot, context: &Context<'_>) {
    let (theme, focused, target) = (painter.theme, *form.focus() == slot, Target::Field(slot as usize));
    let name = painter.cut(&mut cell, Direction::Left, 88.0);
    paint_name(painter, name, slot, focused);
    painter.well(cell, focused);
    let mut inside = painter.inset(cell, 9.0, 1.0);
    if let Some(field) = form.text(slot) {
        return field.paint(painter, inside, &slot.says("-placeholder"), BODY, target, focused);
    }
    let Some(value) = form.value(slot) else { return };
    let is_missing = |agent: &AgentFields| agent.offer().is_some() && !agent.is_installed();
    let color = match value {
        Setting::Mode(_) if form.agent().is_some_and(AgentFields::bypasses) => theme.failed,
        Setting::Approvals(Some(Level::Full)) => theme.failed,
        Setting::Agent(_) if form.agent().is_some_and(is_missing) => theme.needs_you,
        Setting::Model(None) | Setting::Effort(None) | Setting::Mode(None) | Setting::Approvals(None) => theme.dim,
        _ => theme.text,
    };
    let choice = Choice::Setting(value.clone());
    let listed = form.options(slot, context).into_iter().find(|option| option.choice == choice);
    let text = form
        .stand_in(slot)
        .or(listed.map(|option| option.text))
        .or_else(|| unlisted(value))
        .unwrap_or_else(|| "…".into());
    let hovered =
        painter.region(cell, target, Role::ComboBox, message!("field-value", field = slot.name(), value = &text));
    let arrow = painter.cut(&mut inside, Direction::Right, 14.0);
    icon::paint(painter, arrow, Icon::Chevron(Direction::Down), if hovered { theme.text } else { theme.dim });
    painter.label(&mut inside, Direction::Left, &Label::new(text, color), 0.0);
}

/// The text of a value that was typed, or that a file holds.
fn unlisted(value: Setting) -> Option<String> {
    match value {
        Setting::Model(text) | Setting::Effort(text) | Setting::Mode(text) | Setting::Base(text) => text,
        Setting::Team(name) | Setting::Site(Site::Branch { name, .. }) => name,
        Setting::Agent(name) => Some(name),
        Setting::Site(Site::Worktree(path)) => Some(words::folder_name(&path)),
        _ => None,
    }
    .filter(|text| !text.is_empty())
}
