//! A team's tasks in columns, and the card that is chosen.

mod card;
pub mod details;
pub mod form;
mod paint;

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Filter, Known};
use crate::base::TaskId;
use crate::config::Theme;
use crate::gui::views::state;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::list::List;
use crate::message;
use crate::model::action::Action;
use crate::model::color::Rgb;
use crate::model::pane::State;
use crate::model::team::{Obstacle, Task, TaskStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Waiting,
    Ready,
    InProgress,
    Done,
    /// Failed or cancelled.
    Stopped,
}

impl Column {
    pub const ALL: [Self; 5] = [Self::Waiting, Self::Ready, Self::InProgress, Self::Done, Self::Stopped];

    pub fn of(task: &Task, known: &Known) -> Self {
        match task.status {
            TaskStatus::Pending if known.obstacles.contains_key(&task.id) => Self::Waiting,
            TaskStatus::Pending => Self::Ready,
            TaskStatus::Claimed => Self::InProgress,
            TaskStatus::Done => Self::Done,
            TaskStatus::Failed | TaskStatus::Cancelled => Self::Stopped,
        }
    }

    fn name(self) -> String {
        match self {
            Self::Waiting => message!("column-waiting"),
            Self::Ready => message!("column-ready"),
            Self::InProgress => message!("column-in-progress"),
            Self::Done => message!("column-done"),
            Self::Stopped => message!("column-stopped"),
        }
    }

    fn icon(self, theme: &Theme) -> (Icon, Rgb) {
        match self {
            Self::Waiting => (Icon::Pause, theme.dim),
            Self::Ready => state::icon(State::Idle, theme),
            Self::InProgress => state::icon(State::Working, theme),
            Self::Done => state::icon(State::Done, theme),
            Self::Stopped => state::icon(State::Error, theme),
        }
    }

    /// What dropping the task here does. Only a member can claim one.
    pub fn action_for(self, task: &Task) -> Option<Action> {
        let action = match self {
            Self::Waiting | Self::Ready => Action::ReopenTask,
            Self::InProgress => return None,
            Self::Done => Action::FinishTask,
            Self::Stopped => Action::CancelTask,
        };
        applies(action, task).then_some(action)
    }
}

/// What can be done with a card, each with its key on the board.
pub const ACTIONS: [(Action, char); 7] = [
    (Action::ReadTask, 'o'),
    (Action::GoToTaskAgent, 'g'),
    (Action::EditTask, 'e'),
    (Action::FinishTask, 'd'),
    (Action::ReopenTask, 'r'),
    (Action::CancelTask, 'c'),
    (Action::FailTask, 'f'),
];

pub fn applies(action: Action, task: &Task) -> bool {
    match action {
        Action::GoToTaskAgent => task.holder.is_some() || task.plan.assignee.is_some(),
        Action::EditTask | Action::FinishTask => task.status != TaskStatus::Done,
        Action::ReopenTask => task.status != TaskStatus::Pending,
        Action::CancelTask | Action::FailTask => task.status.is_open(),
        _ => true,
    }
}

/// The actions that mean something for this task, each with its word and its key.
pub fn offers(task: &Task) -> impl Iterator<Item = (Action, String, String)> {
    ACTIONS.into_iter().filter(|(action, _)| applies(*action, task)).map(|(action, key)| {
        let word = match action {
            Action::ReadTask => return (action, message!("task-read"), message!("key-enter")),
            Action::GoToTaskAgent => message!("task-go"),
            Action::EditTask => message!("task-edit"),
            Action::FinishTask => message!("task-finish"),
            Action::ReopenTask if task.status == TaskStatus::Claimed => message!("task-take-back"),
            Action::ReopenTask => message!("task-reopen"),
            Action::CancelTask => message!("task-cancel"),
            _ => message!("task-fail"),
        };
        (action, word, key.to_ascii_uppercase().into())
    })
}

/// Why a task will never start unless a person acts.
pub fn trouble(task: TaskId, known: &Known) -> Option<String> {
    match known.obstacles.get(&task)? {
        Obstacle::Waits(_) => None,
        Obstacle::Broken(cause) if known.tasks.get(cause).is_some_and(|it| it.status == TaskStatus::Cancelled) => {
            Some(message!("task-needs-cancelled", task = number(*cause)))
        }
        Obstacle::Broken(cause) => Some(message!("task-needs-failed", task = number(*cause))),
        Obstacle::NobodyAble => Some(message!("task-nobody-able")),
    }
}

fn is_stuck(task: TaskId, known: &Known) -> bool {
    matches!(known.obstacles.get(&task), Some(Obstacle::Broken(_) | Obstacle::NobodyAble))
}

pub fn number(task: TaskId) -> String {
    format!("#{task}")
}

/// Those that depend on it directly.
pub fn freed_by(task: TaskId, known: &Known) -> impl Iterator<Item = &Task> {
    known.tasks.values().filter(move |other| other.plan.depends_on.contains(&task))
}

#[derive(Default)]
pub struct TaskBoard {
    pub filter: Filter,
    pub filtering: bool,
    pub chosen: Option<TaskId>,
    pub lists: [List; 5],
    /// The wheel has taken over, so the chosen card may be out of view.
    pub scrolled: bool,
    /// What the wheel has turned that is less than a card.
    pub lines: isize,
    /// A task that was just added, and is chosen once a look has brought it.
    pub expected: Option<TaskId>,
    columns: [Vec<TaskId>; 5],
    /// Whether the filter lets each task through, so that a live change searches only what has changed.
    passes: HashMap<TaskId, bool>,
    /// How many cards a column showed.
    page: usize,
}

impl TaskBoard {
    /// `changed` are the tasks that are not as they were.
    pub fn arrange(&mut self, known: &Known, changed: impl Iterator<Item = TaskId>) {
        for task in changed {
            self.passes.remove(&task);
        }
        if self.filter.update() {
            (self.passes, self.scrolled) = Default::default();
        } else if self.place().is_some() {
            // A live change must not take the chosen card from under the next key.
            self.passes.extend(self.chosen.map(|chosen| (chosen, true)));
        }
        let mut columns: [Vec<&Task>; 5] = Default::default();
        for task in known.tasks.values() {
            if self.filter.is_empty() || *self.passes.entry(task.id).or_insert_with(|| passes(&self.filter, task)) {
                columns[Column::of(task, known) as usize].push(task);
            }
        }
        columns[Column::Waiting as usize].sort_by_key(|task| !is_stuck(task.id, known));
        for ended in [Column::Done, Column::Stopped] {
            columns[ended as usize].sort_by_key(|task| Reverse((task.changed, task.id)));
        }
        self.columns = columns.map(|tasks| tasks.iter().map(|task| task.id).collect());
        if let Some(added) = self.expected.take_if(|added| known.tasks.contains_key(added)) {
            self.reveal(added, known);
        }
        if self.place().is_none() {
            self.chosen = self.columns.iter().flatten().next().copied();
        }
    }

    /// Chooses a card, and clears a filter that hides it.
    pub fn reveal(&mut self, task: TaskId, known: &Known) {
        (self.chosen, self.scrolled) = (Some(task), false);
        if self.place().is_none() {
            self.filter.field.take();
            self.arrange(known, std::iter::empty());
        }
    }

    /// The chosen card's column and row.
    fn place(&self) -> Option<(usize, usize)> {
        let row_in = |tasks: &Vec<TaskId>| tasks.iter().position(|task| Some(*task) == self.chosen);
        self.columns.iter().enumerate().find_map(|(column, tasks)| Some((column, row_in(tasks)?)))
    }

    pub fn step_down(&mut self, rows: isize) {
        let Some((column, row)) = self.place() else { return };
        let tasks = &self.columns[column];
        (self.chosen, self.scrolled) = (Some(tasks[row.saturating_add_signed(rows).min(tasks.len() - 1)]), false);
    }

    pub fn page(&self) -> isize {
        self.page.max(1) as isize
    }

    /// To the next column that has a card, at the same height on the screen.
    pub fn step_across(&mut self, forward: bool) {
        let Some((from, row)) = self.place() else { return };
        let mut filled = (0..self.columns.len()).filter(|column| !self.columns[*column].is_empty());
        let next = if forward { filled.find(|column| *column > from) } else { filled.rfind(|column| *column < from) };
        if let Some(column) = next {
            let height = row.saturating_sub(self.lists[from].first()).min(self.page.saturating_sub(1));
            let tasks = &self.columns[column];
            let row = (self.lists[column].first() + height).min(tasks.len() - 1);
            (self.chosen, self.scrolled) = (Some(tasks[row]), false);
        }
    }

    /// To a task that the chosen one frees or needs, one that is not done if there is such.
    pub fn step_along(&mut self, forward: bool, known: &Known) {
        let Some(task) = self.chosen.and_then(|task| known.tasks.get(&task)) else { return };
        let related: Vec<_> = match forward {
            true => freed_by(task.id, known).collect(),
            false => task.plan.depends_on.iter().filter_map(|needed| known.tasks.get(needed)).collect(),
        };
        if let Some(next) = related.iter().min_by_key(|task| task.status == TaskStatus::Done) {
            self.reveal(next.id, known);
        }
    }

    /// What the chosen task needs, and what it frees.
    fn related(&self, known: &Known) -> [HashSet<TaskId>; 2] {
        let Some(task) = self.chosen.and_then(|task| known.tasks.get(&task)) else { return Default::default() };
        [task.plan.depends_on.iter().copied().collect(), freed_by(task.id, known).map(|task| task.id).collect()]
    }
}

fn passes(filter: &Filter, task: &Task) -> bool {
    let (plan, number) = (&task.plan, number(task.id));
    let people = plan.assignee.iter().chain(task.holder.as_ref().map(|holder| &holder.name));
    let short = [&number, &plan.title].into_iter().chain(people).chain(&plan.required).chain(&plan.preferred);
    filter.accepts(short.chain(&task.key).chain([&plan.brief]).chain(&task.result).map(String::as_str))
}
