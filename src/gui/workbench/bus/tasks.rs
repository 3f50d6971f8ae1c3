//! What the user does to tasks: reading, adding, editing, and changing their status.

use super::Asked;
use crate::base::{PaneId, SessionId, TaskId};
use crate::gui::views::bus::board::details::Details;
use crate::gui::views::bus::board::form::{FormKey, TaskForm};
use crate::gui::views::bus::board::{applies, number};
use crate::gui::views::bus::harmless;
use crate::gui::views::pages::Page;
use crate::gui::views::{action_label, words};
use crate::gui::widgets::form::{Field, Form};
use crate::gui::workbench::Workbench;
use crate::gui::workbench::modal::{Modal, Question};
use crate::gui::workbench::replies::Wanted;
use crate::gui::workbench::sheets::Sheet;
use crate::message;
use crate::model::action::Action;
use crate::model::team::{Task, TaskStatus};
use crate::protocol::{BusReply, BusRequest, Reply};

impl Workbench {
    /// The task that is open, or else the chosen one.
    fn card(&self) -> Option<&Task> {
        let open = self.sheets.stack.iter().find_map(|it| if let Sheet::Task(it) = it { Some(it.task) } else { None });
        self.bus.known.tasks.get(&open.or(self.bus.board.chosen)?).filter(|_| self.page == Page::Board)
    }

    /// Its holder, or else the member that it is kept for.
    pub(super) fn agent_of_card(&self) -> Option<PaneId> {
        let (task, team) = (self.card()?, self.team()?);
        let assignee = || team.members.iter().find(|member| Some(&member.name) == task.plan.assignee.as_ref());
        task.holder.as_ref().map_or_else(assignee, |holder| team.member(holder.pane)).map(|member| member.pane)
    }

    pub(super) fn act_on_task(&mut self, team: SessionId, action: Action) {
        if action == Action::NewTask {
            self.turn_to(Page::Board);
            return self.open_task_form((team, None));
        }
        let Some(task) = self.card() else {
            self.turn_to(Page::Board);
            return self.inform(message!("board-choose"), message!("board-choose-why"));
        };
        let (id, name) = (task.id, number(task.id));
        let (status, title, accept) = match action {
            Action::GoToTaskAgent => match self.agent_of_card() {
                Some(pane) => return self.go_to(pane),
                None => return self.inform(message!("task-no-agent", task = name), String::new()),
            },
            _ if !applies(action, task) => {
                return self.inform(action_label(action), message!("task-not-now", task = name));
            }
            Action::ReadTask => return self.open_sheet(Sheet::Task(Box::new(Details::new(id)))),
            Action::EditTask => return self.open_task_form((team, Some(id))),
            Action::ReopenTask if task.status == TaskStatus::Claimed => {
                (TaskStatus::Pending, message!("task-take-back-title", task = name), message!("task-take-back"))
            }
            Action::ReopenTask => {
                (TaskStatus::Pending, message!("task-reopen-title", task = name), message!("task-reopen"))
            }
            Action::FinishTask => {
                (TaskStatus::Done, message!("task-finish-title", task = name), message!("task-finish"))
            }
            Action::FailTask => (TaskStatus::Failed, message!("task-fail-title", task = name), message!("task-fail")),
            _ => (TaskStatus::Cancelled, message!("task-cancel-title", task = name), message!("task-cancel")),
        };
        // Agents act on it at once, so it cannot be undone. The dialog also catches letters that were meant for a pane.
        let result = || Field::text(message!("task-result"), "", message!("task-result-placeholder"));
        let fields = Vec::from_iter((status != TaskStatus::Pending).then(result));
        let message = harmless(&words::opening(&task.plan.title));
        let form = Form { title, message, fields, accept, dangerous: status != TaskStatus::Done, ..Form::default() };
        self.open(Modal::Dialog(form, Question::TaskStatus(team, id, status)));
    }

    pub(in crate::gui::workbench) fn set_status(
        &mut self,
        team: SessionId,
        task: TaskId,
        status: TaskStatus,
        result: Option<String>,
    ) {
        if !self.awaits(|wanted| matches!(wanted, Wanted::Bus(Asked::Status(asked)) if *asked == task)) {
            self.bus.board.scrolled = false;
            self.ask_bus(team, BusRequest::SetStatus(task, status, result), Asked::Status(task));
        }
    }

    /// Its dialog stays until the daemon has answered.
    pub(super) fn status_changed(&mut self, task: TaskId, refusal: Option<String>) {
        match (&mut self.modal, refusal) {
            (Some(Modal::Dialog(form, Question::TaskStatus(_, open, _))), refusal) if *open == task => match refusal {
                Some(cause) => form.problem = Some(cause),
                None => self.modal = None,
            },
            (_, Some(cause)) => self.fail(message!("task-unchanged", task = number(task)), cause),
            (_, None) => {}
        }
    }

    /// One that was left with changes comes back as it was.
    fn open_task_form(&mut self, key: FormKey) {
        let Some(session) = self.mirror.sessions.get(&key.0) else { return };
        let fresh = || TaskForm::new(session, key.1.and_then(|task| self.bus.known.tasks.get(&task)));
        self.bus.forms.retain(|_, form| form.is_changed());
        self.bus.forms.entry(key).and_modify(|kept| kept.form.message = message!("task-kept")).or_insert_with(fresh);
        self.open_sheet(Sheet::TaskForm(key));
    }

    pub(in crate::gui::workbench) fn task_form(&mut self) -> Option<&mut Form> {
        let Some(Sheet::TaskForm(key)) = self.sheets.stack.last() else { return None };
        self.bus.forms.get_mut(key).map(|form| &mut form.form)
    }

    pub(in crate::gui::workbench) fn save_task(&mut self, key: FormKey) {
        let due = self.awaits(|wanted| matches!(wanted, Wanted::Bus(Asked::Form(asked)) if *asked == key));
        let Some(form) = self.bus.forms.get_mut(&key).filter(|_| !due) else { return };
        match (form.plan(&self.bus.known), key.1) {
            (Err(problem), _) => form.form.problem = Some(problem),
            // Its holder would be told of a change.
            (_, Some(_)) if !form.is_changed() => self.dismiss(),
            (Ok(plan), Some(task)) => self.ask_bus(key.0, BusRequest::EditTask(task, plan), Asked::Form(key)),
            (Ok(plan), None) => self.ask_bus(key.0, BusRequest::AddTask(plan), Asked::Form(key)),
        }
    }

    pub(super) fn task_saved(&mut self, key: FormKey, result: Result<Reply, String>) {
        let is_it = |sheet: &Sheet| matches!(sheet, Sheet::TaskForm(open) if *open == key);
        let reply = match result {
            Ok(reply) => reply,
            Err(cause) => {
                if !self.sheets.stack.last().is_some_and(is_it) {
                    self.fail(message!("task-not-saved"), format!("{cause}\n{}", message!("task-not-saved-kept")));
                }
                return self.bus.forms.get_mut(&key).into_iter().for_each(|it| it.form.problem = Some(cause.clone()));
            }
        };
        self.bus.forms.remove(&key);
        self.sheets.stack.retain(|sheet| !is_it(sheet));
        if let (Reply::Bus(BusReply::Added(task)), true) = (reply, self.bus.team == Some(key.0)) {
            self.bus.board.expected = Some(task);
            self.bus.board.arrange(&self.bus.known, std::iter::empty());
        }
    }
}
