//! The form that adds or edits a task.

use std::collections::BTreeSet;

use super::number;
use crate::base::{SessionId, TaskId};
use crate::gui::views::bus::Known;
use crate::gui::widgets::form::{Field, Form};
use crate::message;
use crate::model::session::Session;
use crate::model::team::{Plan, Task};

/// Whose form it is: a task's, or that of a team's next new one.
pub type FormKey = (SessionId, Option<TaskId>);

pub struct TaskForm {
    pub form: Form,
    /// What its fields held when it was made.
    start: Vec<String>,
}

impl TaskForm {
    pub fn new(session: &Session, task: Option<&Task>) -> Self {
        let plan = task.map(|task| task.plan.clone()).unwrap_or_default();
        let names = session.members.iter().map(|member| member.name.clone());
        // One who has left stays on offer, or an edit would drop them unseen.
        let left = plan.assignee.clone().filter(|name| session.members.iter().all(|member| member.name != *name));
        let assignees: Vec<_> = std::iter::once(message!("task-anyone")).chain(names).chain(left).collect();
        let able: BTreeSet<_> =
            session.members.iter().flat_map(|it| it.seat.capabilities.iter().chain([&it.seat.role])).collect();
        let able = able.into_iter().filter(|name| !name.is_empty()).cloned().collect::<Vec<_>>().join(", ");
        let needs: Vec<_> = plan.depends_on.iter().copied().map(number).collect();
        let fields = vec![
            Field::text(message!("task-field-title"), &plan.title, message!("task-title-placeholder")),
            Field::area(message!("task-brief"), &plan.brief, message!("task-brief-placeholder")),
            Field::text(message!("task-needs"), &needs.join(", "), message!("task-needs-placeholder")),
            Field::text(message!("task-field-required"), &plan.required.join(", "), able.clone()),
            Field::text(message!("task-field-preferred"), &plan.preferred.join(", "), able),
            Field::choice(message!("task-field-assignee"), &assignees, plan.assignee.as_deref().unwrap_or_default()),
        ];
        let (title, accept) = match task {
            Some(task) => (message!("task-edit-title", task = number(task.id)), message!("task-save")),
            None => (message!("task-new"), message!("task-add")),
        };
        Self {
            start: fields.iter().map(Field::value).collect(),
            form: Form { title, fields, accept, ..Form::default() },
        }
    }

    pub fn is_changed(&self) -> bool {
        !self.form.fields.iter().map(Field::value).eq(self.start.iter().cloned())
    }

    /// The daemon judges all that it can be told.
    pub fn plan(&self, known: &Known) -> Result<Plan, String> {
        let [title, brief, needs, required, preferred, assignee] = &self.form.fields[..] else {
            return Ok(Plan::default());
        };
        let items = |text: String, parts: fn(char) -> bool| -> Vec<String> {
            text.split(parts).map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
        };
        let task = |word: String| {
            let keyed = || known.tasks.values().rfind(|task| task.key.as_ref() == Some(&word)).map(|task| task.id);
            let found = word.trim_start_matches('#').parse().ok().or_else(keyed);
            found.ok_or_else(|| message!("task-no-such", word = &word))
        };
        let needs = items(needs.value(), |each| each == ',' || each.is_whitespace());
        Ok(Plan {
            title: title.value(),
            brief: brief.value(),
            depends_on: needs.into_iter().map(task).collect::<Result<_, _>>()?,
            required: items(required.value(), |each| each == ','),
            preferred: items(preferred.value(), |each| each == ','),
            assignee: (assignee.chosen() > 0).then(|| assignee.value()),
        })
    }
}
