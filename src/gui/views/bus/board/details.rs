//! A task in full. It follows the task while it is open.

use super::{Column, freed_by, number, offers, trouble};
use crate::base::TaskId;
use crate::gui::target::{Command, Target};
use crate::gui::views::bus::{Known, harmless};
use crate::gui::views::words;
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Document, Kind, Tone};
use crate::gui::widgets::painter::{Label, Painter};
use crate::gui::widgets::sheet;
use crate::message;
use crate::model::action::Action;
use crate::model::team::{Task, TaskStatus};

pub struct Details {
    pub task: TaskId,
    pub document: Document,
    /// The revision that the document is for.
    shown: Option<u64>,
}

impl Details {
    pub fn new(task: TaskId) -> Self {
        Self { task, document: Document::default(), shown: None }
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, known: &Known) {
        let (theme, task) = (painter.theme, known.tasks.get(&self.task));
        if std::mem::replace(&mut self.shown, known.revision) != known.revision {
            // Unlike `show`, this keeps the reader's place.
            let gone = || vec![Block::prose(Tone::Dim, message!("task-gone"))];
            self.document.items = vec![task.map_or_else(gone, |task| describe(task, known))];
        }
        let mut frame = sheet::place(painter, 820.0, 900.0);
        let around = painter.pixels(sheet::HEAD + sheet::FOOT + 14.0);
        frame.height = frame.height.min(around + self.document.height(painter, frame.width - painter.pixels(8.0)));
        let title = message!("task-title", task = number(self.task));
        let mut room = sheet::paint_head(painter, frame, &title, &task.map(|it| status(it, known)).unwrap_or_default());
        let offered = task.into_iter().flat_map(offers).filter(|(action, ..)| *action != Action::ReadTask);
        let mut buttons: Vec<_> =
            offered.map(|(action, word, key)| Button::plain(theme, word, Some(key), Target::Action(action))).collect();
        buttons.reverse();
        let (key, target) = (Some(message!("transcript-copy-key")), Target::Command(Command::CopyAll));
        buttons.push(Button::plain(theme, message!("action-copy"), key, target));
        sheet::paint_foot(painter, &mut room, &buttons, &Label::new("", theme.dim));
        self.document.paint(painter, painter.inset(room, 4.0, 0.0), title);
    }
}

fn status(task: &Task, known: &Known) -> String {
    let word = match task.status {
        TaskStatus::Failed => message!("task-failed"),
        TaskStatus::Cancelled => message!("task-cancelled"),
        _ => Column::of(task, known).name(),
    };
    task.holder.iter().fold(word, |word, holder| format!("{word} · {}", holder.name))
}

fn describe(task: &Task, known: &Known) -> Vec<Block> {
    let plan = &task.plan;
    let mut blocks = vec![Block::new(Kind::Heading, Tone::Plain, harmless(&plan.title))];
    blocks.extend(trouble(task.id, known).map(|why| Block::prose(Tone::Failed, why)));
    let mut facts = vec![message!("task-added", name = &task.author, time = words::moment(task.created, None))];
    facts.extend(task.key.as_ref().map(|key| message!("task-key", key = key)));
    facts.extend(plan.assignee.as_ref().map(|name| message!("task-kept-for", name = name)));
    facts.extend((!plan.required.is_empty()).then(|| message!("task-requires", names = plan.required.join(", "))));
    facts.extend((!plan.preferred.is_empty()).then(|| message!("task-prefers", names = plan.preferred.join(", "))));
    blocks.push(Block::prose(Tone::Dim, harmless(&facts.join("\n"))));

    let line = |other: &Task| {
        format!("{}  {}  ({})\n", number(other.id), words::opening(&other.plan.title), status(other, known))
    };
    for (heading, text) in [
        (message!("task-result"), task.result.clone().unwrap_or_default()),
        (message!("task-brief"), plan.brief.clone()),
        (message!("task-needs"), plan.depends_on.iter().filter_map(|id| known.tasks.get(id)).map(line).collect()),
        (message!("task-frees"), freed_by(task.id, known).map(line).collect()),
    ] {
        if !text.trim().is_empty() {
            let text = Block::prose(Tone::Plain, harmless(text.trim_end()));
            blocks.extend([Block::default(), Block::new(Kind::Heading, Tone::Accent, heading), text]);
        }
    }
    blocks
}
