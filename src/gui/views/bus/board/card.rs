//! One task's card.

use accesskit::Role;

use super::{Column, number, trouble};
use crate::base::TaskId;
use crate::base::geometry::{Direction, Rect};
use crate::config::Theme;
use crate::gui::target::Target;
use crate::gui::text::Face;
use crate::gui::views::bus::{Known, Part, TeamContext, harmless};
use crate::gui::views::words;
use crate::gui::widgets::chip::{self, Chip};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{BODY, CONTROL_RADIUS, Label, Painter, SMALL};
use crate::message;
use crate::model::color::Rgb;
use crate::model::team::{Task, TaskStatus};

pub const HEIGHT: f32 = 94.0;

/// How a card stands to the chosen one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    None,
    Chosen,
    Needed(TaskId),
    Freed(TaskId),
}

impl Relation {
    pub fn color(self, theme: &Theme) -> Option<Rgb> {
        match self {
            Self::None => None,
            Self::Chosen => Some(theme.accent),
            Self::Needed(_) => Some(theme.working),
            Self::Freed(_) => Some(theme.done),
        }
    }
}

pub fn paint(painter: &mut Painter<'_>, rect: Rect, team: TeamContext<'_>, task: &Task, relation: Relation) {
    let (theme, plan, stuck) = (painter.theme, &task.plan, trouble(task.id, team.known));
    let (number, title) = (number(task.id), harmless(&words::opening(&plan.title)));
    let title = format!("{number}  {title}");
    let hovered = painter.region(rect, Target::Bus(Part::Card(task.id)), Role::ListBoxOption, title.clone());
    let raised = if relation == Relation::Chosen {
        1.0
    } else if hovered {
        0.7
    } else {
        0.4
    };
    let fill = theme.palette.background.mix(theme.highlight, raised);
    painter.fill(rect, CONTROL_RADIUS, fill.mix(theme.failed, if stuck.is_some() { 0.1 } else { 0.0 }));
    let plain = if stuck.is_some() { theme.failed.mix(fill, 0.45) } else { theme.border };
    painter.outline(rect, CONTROL_RADIUS, relation.color(theme).unwrap_or(plain));

    let mut room = painter.inset(rect, 8.0, 6.0);
    let mut foot = painter.cut(&mut room, Direction::Down, 20.0);
    let count = plan.depends_on.len() + plan.required.len() + plan.preferred.len();
    let mut chips = painter.cut(&mut room, Direction::Down, if count > 0 { 22.0 } else { 0.0 });
    let ink = if task.status.is_open() { theme.text } else { theme.text.mix(theme.dim, 0.5) };
    let accent = (0..number.len(), relation.color(theme).unwrap_or(theme.dim));
    let (head, rest) = title.split_at(painter.wrap(&title, (Face::Plain, BODY), room.width - 2)[0].end);
    // What room the title leaves is for the start of the result, or else of the brief.
    let gist = harmless(&words::opening(task.result.as_ref().unwrap_or(&plan.brief)));
    let lines = [
        Label::new(head.trim_end(), ink).accents(vec![accent]),
        Label::new(rest, ink),
        Label::new(gist, theme.dim).size(SMALL),
    ];
    for line in lines.iter().filter(|line| !line.text().is_empty()).take(if count > 0 { 2 } else { 3 }) {
        let mut row = painter.cut(&mut room, Direction::Up, 19.0);
        painter.label(&mut row, Direction::Left, line, 0.0);
    }

    let needs = plan.depends_on.iter().map(|needed| dependency(theme, team.known, task.id, *needed));
    let required = plan.required.iter().map(|name| Chip::new(harmless(name), theme.text.mix(theme.dim, 0.4)));
    let preferred = plan.preferred.iter().map(|name| Chip::new(format!("{}?", harmless(name)), theme.dim));
    chip::paint_row(painter, &mut chips, needs.chain(required).chain(preferred), count);

    let small = |text: String, color| Label::new(text, color).size(SMALL);
    if let Some(why) = stuck {
        icon::paint_in(painter, &mut foot, Icon::Cross, theme.failed, 4.0);
        return painter.label(&mut foot, Direction::Left, &small(why, theme.failed), 0.0);
    }
    let note = match (relation, task.status) {
        (Relation::Needed(by), _) => small(message!("task-before", task = super::number(by)), theme.working),
        (Relation::Freed(by), _) => small(message!("task-after", task = super::number(by)), theme.done),
        (_, TaskStatus::Failed) => small(message!("task-failed"), theme.failed),
        (_, TaskStatus::Cancelled) => small(message!("task-cancelled"), theme.dim),
        _ => small(words::age(team.window.time.since(task.changed)), theme.dim),
    };
    painter.label(&mut foot, Direction::Right, &note, 6.0);
    match (&task.holder, &plan.assignee) {
        (Some(holder), _) => {
            let name = small(holder.name.clone(), ink);
            let mut link = { foot }.cut(Direction::Left, painter.width(&name) + painter.pixels(18.0));
            let (target, label) = (Target::Bus(Part::Agent(holder.pane)), message!("task-go-to", name = &holder.name));
            if painter.region(link, target, Role::Link, label) {
                painter.wash(painter.inset(link, -3.0, 0.0), 5.0, theme.accent, 0.2);
            }
            let (icon, color, _) = team.mark(holder.pane);
            match task.status {
                TaskStatus::Claimed => icon::paint_in(painter, &mut link, icon, color, 5.0),
                _ => icon::paint_in(painter, &mut link, Icon::Prompt, theme.dim, 5.0),
            }
            painter.label(&mut link, Direction::Left, &name, 0.0);
        }
        (None, Some(name)) => {
            painter.label(&mut foot, Direction::Left, &small(message!("task-for", name = name), theme.dim), 0.0)
        }
        (None, None) => {}
    }
}

/// It has the shape and the colour of the column that the needed task is in.
fn dependency(theme: &Theme, known: &Known, task: TaskId, needed: TaskId) -> Chip {
    let column = known.tasks.get(&needed).map_or(Column::Done, |needed| Column::of(needed, known));
    let (icon, color) = column.icon(theme);
    let target = (Target::Bus(Part::Dependency(task, needed)), message!("task-needs-one", task = number(needed)));
    Chip { icon: Some(icon), target: Some(target), ..Chip::new(number(needed), color) }
}
