//! Teammates and tasks as they are shown to a member, and to the user.

use std::collections::BTreeMap;

use anyhow::Result;

use super::calls::{Answer, Card, Groundwork, LONGEST_TEXT, ListTasks, Teammate};
use super::member::Identity;
use super::{Bus, listed, shortened, some_of};
use crate::base::{PaneId, TaskId};
use crate::model::team::{Obstacle, Task, TaskStatus};

/// In one answer, which a model has to read.
const MOST_LISTED: usize = 200;
const RESULT_IN_A_LIST: usize = 200;

impl Bus {
    pub(super) fn teammates(&self, caller: PaneId) -> Answer {
        let mut members: Vec<_> = self.members.values().collect();
        members.sort_by_key(|member| member.identity.pane != self.lead);
        let members = members.into_iter().map(|member| {
            let Identity { pane, name, role, cli, model, capabilities, folder, branch } = member.identity.clone();
            Teammate {
                name: name.to_string(),
                role,
                cli,
                model,
                capabilities,
                folder,
                branch,
                presence: member.activity(),
                paused: member.standing.paused,
                unread: member.inbox.len(),
                tasks: self.board.held_by(pane).map(|id| id.0).collect(),
            }
        });
        let [you, lead] = [caller, self.lead].map(|pane| self.name(pane).to_string());
        Answer::Teammates { you, lead, members: members.collect() }
    }

    /// Where not all fit, the oldest open tasks come before the newest ended ones.
    pub(super) fn list_tasks(&self, caller: PaneId, list: ListTasks) -> Result<Answer> {
        let broken = self.board.broken();
        let obstacle = |task| self.obstacle_for(caller, task, Some(&broken));
        if let Some(reference) = &list.task_id {
            let task = self.board.find(reference)?;
            let card = Card { obstacle: obstacle(task), ..self.full_card(task) };
            return Ok(Answer::Tasks { tasks: vec![card], left_out: 0 });
        }
        let wanted = || self.board.all().filter(|task| list.status.is_none_or(|status| status == task.status));
        let (open, ended) =
            (wanted().filter(|task| task.status.is_open()), wanted().rev().filter(|task| !task.status.is_open()));
        let mut tasks: Vec<_> =
            open.chain(ended).take(MOST_LISTED).map(|task| self.card(task, obstacle(task))).collect();
        tasks.sort_by_key(|card| card.id);
        Ok(Answer::Tasks { left_out: wanted().count() - tasks.len(), tasks })
    }

    pub(super) fn card(&self, task: &Task, obstacle: Option<String>) -> Card {
        Card {
            id: task.id.0,
            key: task.key.clone(),
            title: task.plan.title.clone(),
            status: task.status,
            brief: None,
            holder: task.holder.as_ref().map(|holder| holder.name.clone()),
            depends_on: task.plan.depends_on.iter().map(|id| id.0).collect(),
            required_capabilities: task.plan.required.clone(),
            obstacle,
            result: task.result.as_ref().map(|result| shortened(result, RESULT_IN_A_LIST)),
            builds_on: Vec::new(),
        }
    }

    pub(super) fn full_card(&self, task: &Task) -> Card {
        let share = (LONGEST_TEXT / 4 / task.plan.depends_on.len().max(1)).max(16);
        let dependencies = task.plan.depends_on.iter().filter_map(|id| self.board.get(*id).ok());
        let builds_on = dependencies.filter(|each| each.status == TaskStatus::Done).map(|done| Groundwork {
            id: done.id.0,
            title: done.plan.title.clone(),
            by: done.holder.as_ref().map(|holder| holder.name.clone()),
            branch: done.holder.as_ref().and_then(|holder| self.members.get(&holder.pane)?.identity.branch.clone()),
            result: done.result.as_ref().map(|result| shortened(result, share)),
        });
        let (brief, result) = (Some(task.plan.brief.clone()), task.result.clone());
        Card { brief, result, builds_on: builds_on.collect(), ..self.card(task, None) }
    }

    fn obstacle(&self, task: &Task, broken: &BTreeMap<TaskId, TaskId>) -> Option<Obstacle> {
        let unfinished: Vec<_> = self.board.unfinished(&task.plan).map(|task| task.id).collect();
        match broken.get(&task.id) {
            _ if task.status != TaskStatus::Pending => None,
            Some(cause) => Some(Obstacle::Broken(*cause)),
            None if !self.has_taker(&task.plan.required) => Some(Obstacle::NobodyAble),
            None => (!unfinished.is_empty()).then_some(Obstacle::Waits(unfinished)),
        }
    }

    /// Why this member cannot claim a pending task, as the rest of a sentence about the task.
    pub(super) fn obstacle_for(
        &self,
        pane: PaneId,
        task: &Task,
        broken: Option<&BTreeMap<TaskId, TaskId>>,
    ) -> Option<String> {
        let is_able = self.members.get(&pane).is_some_and(|member| member.is_able(&task.plan.required));
        let obstacle = match broken {
            Some(broken) => self.obstacle(task, broken),
            None if self.board.ready_since(task.id).is_some() => None,
            None => self.obstacle(task, &self.board.broken()),
        };
        let required = || listed(&task.plan.required);
        Some(match (obstacle, self.reservation(task)) {
            _ if task.status != TaskStatus::Pending => return None,
            (Some(Obstacle::Broken(cause)), _) => {
                format!("cannot begin, since task {cause} has failed or is cancelled")
            }
            (Some(Obstacle::NobodyAble), _) => format!("requires {}, which no member has", required()),
            (Some(Obstacle::Waits(ids)), _) => format!("waits for these tasks: {}", some_of(ids)),
            (None, _) if !is_able => format!("requires {}, which you do not have", required()),
            (None, Some((assignee, _))) if assignee != pane => format!("is kept for {}", self.name(assignee)),
            (None, _) => return None,
        })
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.board.all()
    }

    pub fn obstacles(&self) -> Vec<(TaskId, Obstacle)> {
        let broken = self.board.broken();
        self.board.pending().filter_map(|task| Some((task.id, self.obstacle(task, &broken)?))).collect()
    }
}
