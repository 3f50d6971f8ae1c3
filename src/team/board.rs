//! The tasks, with the indexes that make a change cost only what it touches. Knows nothing of members.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Write;
use super::calls::Reference;
use crate::base::{PaneId, TaskId};
use crate::model::team::{Plan, Task, TaskStatus};

const MOST_TASKS: usize = 10_000;
const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Board {
    tasks: BTreeMap<TaskId, Arc<Task>>,
    /// Each key's newest task.
    keys: BTreeMap<String, TaskId>,
    /// Pending, with all dependencies done; each since when.
    ready: BTreeMap<TaskId, Instant>,
    /// Each task, with one that depends on it.
    dependants: BTreeSet<(TaskId, TaskId)>,
    held: BTreeSet<(PaneId, TaskId)>,
    bytes: usize,
    writes: Vec<Write>,
}

const ALL: [TaskId; 2] = [TaskId(0), TaskId(u32::MAX)];

pub fn size(plan: &Plan) -> usize {
    let words = plan.required.iter().chain(&plan.preferred).chain([&plan.title, &plan.brief]);
    words.map(String::len).sum::<usize>() + size_of_val(plan.depends_on.as_slice())
}

fn size_with_result(task: &Task) -> usize {
    size(&task.plan) + task.result.as_ref().map_or(0, String::len)
}

impl Board {
    pub fn new(tasks: Vec<Task>, now: Instant) -> Self {
        let mut board = Self::default();
        tasks.into_iter().for_each(|task| board.enter(Arc::new(task)));
        board.tasks.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| board.refresh(id, now));
        board
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        std::mem::take(&mut self.writes)
    }

    /// The newest task is never dropped, so no id is given twice.
    pub fn next_id(&self) -> TaskId {
        TaskId(self.tasks.last_key_value().map_or(1, |(id, _)| id.0 + 1))
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Task> {
        self.tasks.values().map(|task| &**task)
    }

    pub fn pending(&self) -> impl Iterator<Item = &Task> {
        self.all().filter(|task| task.status == TaskStatus::Pending)
    }

    pub fn ready(&self) -> impl Iterator<Item = (&Task, Instant)> {
        self.ready.iter().filter_map(|(id, since)| Some((&**self.tasks.get(id)?, *since)))
    }

    pub fn ready_since(&self, id: TaskId) -> Option<Instant> {
        self.ready.get(&id).copied()
    }

    pub fn get(&self, id: TaskId) -> Result<&Task> {
        self.tasks.get(&id).map(|task| &**task).with_context(|| format!("there is no task {id}"))
    }

    pub fn with_key(&self, key: &str) -> Option<&Task> {
        self.get(*self.keys.get(key)?).ok()
    }

    pub fn find(&self, reference: &Reference) -> Result<&Task> {
        match (reference.key().and_then(|key| self.with_key(&key)), reference.id()) {
            (Some(task), _) => Ok(task),
            (None, id) => self.get(id?),
        }
    }

    pub fn holders(&self) -> impl Iterator<Item = PaneId> {
        self.held.iter().map(|(pane, _)| *pane)
    }

    pub fn held_by(&self, pane: PaneId) -> impl Iterator<Item = TaskId> {
        self.held.range((pane, ALL[0])..=(pane, ALL[1])).map(|(_, id)| *id)
    }

    fn dependants(&self, id: TaskId) -> impl Iterator<Item = &Task> {
        self.dependants.range((id, ALL[0])..=(id, ALL[1])).filter_map(|(_, dependant)| self.get(*dependant).ok())
    }

    /// A dependency that has been dropped was needed by no open task then.
    pub fn unfinished<'own>(&'own self, plan: &'own Plan) -> impl Iterator<Item = &'own Task> {
        plan.depends_on.iter().filter_map(|id| self.get(*id).ok()).filter(|task| task.status != TaskStatus::Done)
    }

    /// The pending tasks that can never be ready because of these, each with the one that is to blame.
    pub fn broken_by(&self, ended: impl IntoIterator<Item = TaskId>) -> BTreeMap<TaskId, TaskId> {
        let (mut broken, mut frontier) = (BTreeMap::new(), ended.into_iter().map(|id| (id, id)).collect::<Vec<_>>());
        while let Some((id, cause)) = frontier.pop() {
            for dependant in self.dependants(id).filter(|task| task.status == TaskStatus::Pending) {
                broken.entry(dependant.id).or_insert_with(|| {
                    frontier.push((dependant.id, cause));
                    cause
                });
            }
        }
        broken
    }

    pub fn broken(&self) -> BTreeMap<TaskId, TaskId> {
        self.broken_by(self.all().filter(|task| task.status.is_dead_end()).map(|task| task.id))
    }

    /// Drops the oldest ended tasks that nothing open depends on, apart from those to keep.
    pub fn make_room(&mut self, count: usize, bytes: usize, keep: &BTreeSet<TaskId>) -> Result<()> {
        let (mut count, mut bytes) = (self.tasks.len() + count, self.bytes + bytes);
        let is_spent = |task: &&Task| {
            let is_needed = keep.contains(&task.id) || self.dependants(task.id).any(|other| other.status.is_open());
            !task.status.is_open() && !is_needed && task.id.0 + 1 < self.next_id().0
        };
        let (mut spent, mut dropped) = (self.all().filter(is_spent), Vec::new());
        while count > MOST_TASKS || bytes > MOST_BYTES {
            let task = spent.next().with_context(|| {
                format!(
                    "the board is full: it holds {MOST_TASKS} open tasks, or {} MiB of their text",
                    MOST_BYTES >> 20
                )
            })?;
            (count, bytes) = (count - 1, bytes - size_with_result(task));
            dropped.push(task.id);
        }
        drop(spent);
        for id in dropped {
            self.strike(id);
            self.writes.push(Write::DropTask(id));
        }
        Ok(())
    }

    /// Adds a task, or replaces it.
    pub fn put(&mut self, task: Task, now: Instant) {
        let (id, task) = (task.id, Arc::new(task));
        let was_done = self.strike(id).map(|before| before.status == TaskStatus::Done);
        self.enter(task.clone());
        self.refresh(id, now);
        if was_done != Some(task.status == TaskStatus::Done) {
            self.dependants(id)
                .map(|task| task.id)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| self.refresh(id, now));
        }
        self.writes.push(Write::Task(task));
    }

    fn enter(&mut self, task: Arc<Task>) {
        self.bytes += size_with_result(&task);
        self.dependants.extend(task.plan.depends_on.iter().map(|dependency| (*dependency, task.id)));
        self.held
            .extend(task.holder.iter().filter(|_| task.status == TaskStatus::Claimed).map(|by| (by.pane, task.id)));
        if let Some(key) = &task.key {
            let newest = self.keys.entry(key.clone()).or_insert(task.id);
            *newest = task.id.max(*newest);
        }
        self.tasks.insert(task.id, task);
    }

    fn strike(&mut self, id: TaskId) -> Option<Arc<Task>> {
        let task = self.tasks.remove(&id)?;
        self.bytes -= size_with_result(&task);
        for dependency in &task.plan.depends_on {
            self.dependants.remove(&(*dependency, id));
        }
        if let Some(holder) = &task.holder {
            self.held.remove(&(holder.pane, id));
        }
        if let Some(key) = task.key.as_ref().filter(|key| self.keys.get(*key) == Some(&id)) {
            self.keys.remove(key);
        }
        Some(task)
    }

    fn refresh(&mut self, id: TaskId, now: Instant) {
        let is_ready = |task: &Task| task.status == TaskStatus::Pending && self.unfinished(&task.plan).next().is_none();
        if self.get(id).is_ok_and(is_ready) {
            self.ready.entry(id).or_insert(now);
        } else {
            self.ready.remove(&id);
        }
    }

    /// Refuses plans that would make tasks wait for one another, or for one that is not there.
    pub fn check_dependencies(&self, plans: &BTreeMap<TaskId, &Plan>) -> Result<()> {
        let plan_of = |id: TaskId| plans.get(&id).copied().or_else(|| Some(&self.get(id).ok()?.plan));
        for dependency in plans.values().flat_map(|plan| &plan.depends_on) {
            ensure!(plan_of(*dependency).is_some(), "there is no task {dependency} to depend on");
        }
        let edges = |id| plan_of(id).map_or(&[][..], |plan| &plan.depends_on).iter().copied();
        // False while it is on the path. There is no recursion, since a chain may be as long as the board.
        let mut is_cleared = BTreeMap::new();
        for start in plans.keys().copied() {
            let mut path = Vec::new();
            if !*is_cleared.entry(start).or_insert(false) {
                path.push((start, edges(start)));
            }
            while let Some((id, rest)) = path.last_mut() {
                match rest.next().map(|next| (next, is_cleared.get(&next).copied())) {
                    None => {
                        is_cleared.insert(*id, true);
                        path.pop();
                    }
                    Some((_, Some(true))) => {}
                    Some((next, None)) => {
                        is_cleared.insert(next, false);
                        path.push((next, edges(next)));
                    }
                    Some((next, Some(false))) => {
                        let cycle = path.iter().map(|(id, _)| *id).skip_while(|id| *id != next).take(20).chain([next]);
                        let titles: Vec<_> =
                            cycle.filter_map(plan_of).map(|plan| format!("{:?}", plan.title)).collect();
                        anyhow::bail!("these tasks would wait for one another: {}", titles.join(" needs "));
                    }
                }
            }
        }
        Ok(())
    }
}
