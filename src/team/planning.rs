//! Adding tasks and changing what they say. Nothing is changed unless all of it is sound.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use super::board::size;
use super::calls::{Answer, NewTask, Reference, word};
use super::sending::check_length;
use super::{Bus, listed, quoted};
use crate::base::text::words;
use crate::base::{PaneId, TaskId};
use crate::model::team::{Plan, Task, TaskStatus, USER};

const LARGEST_BATCH: usize = 1000;
const MOST_DEPENDENCIES: usize = 1000;
const MOST_CAPABILITIES: usize = 32;
const LONGEST_TITLE: usize = 200;
const LONGEST_WORD: usize = 80;

impl Bus {
    pub(super) fn add_tasks(&mut self, author: PaneId, batch: Vec<NewTask>) -> Result<Answer> {
        ensure!(author == self.lead, "only the lead adds tasks; write to {} about it", self.name(self.lead));
        ensure!((1..=LARGEST_BATCH).contains(&batch.len()), "one call adds from 1 to {LARGEST_BATCH} tasks");
        // A batch that is sent again, since its answer was lost, finds its open tasks by their keys.
        let mut next = self.board.next_id();
        let (mut ids, mut keys) = (Vec::new(), BTreeMap::new());
        for new in &batch {
            let key = new.key.as_deref().and_then(word);
            ensure!(key.as_ref().is_none_or(|key| key.len() <= LONGEST_WORD), "a key has at most {LONGEST_WORD} bytes");
            let is_same = |task: &&Task| task.plan.title == title(&new.title) && task.plan.brief == new.brief;
            let known = key.as_ref().and_then(|key| self.board.with_key(key)).filter(is_same);
            let known = known.filter(|task| task.status.is_open()).map(|task| task.id);
            let id = known.unwrap_or(next);
            next.0 += u32::from(known.is_none());
            if let Some(key) = key.clone() {
                ensure!(keys.insert(key.clone(), id).is_none(), "two tasks have the key {key:?}");
            }
            ids.push((id, key));
        }
        let resolve = |reference: &Reference| {
            let key = reference.key();
            let by_key = key.and_then(|key| keys.get(&key).copied().or_else(|| Some(self.board.with_key(&key)?.id)));
            by_key.map_or_else(|| reference.id(), Ok)
        };
        let mut plans = Vec::new();
        for (new, (id, key)) in batch.into_iter().zip(&ids).filter(|(_, (id, _))| *id >= self.board.next_id()) {
            let NewTask { title, brief, depends_on, preferred_assignee: assignee, .. } = new;
            let (required, preferred) = (new.required_capabilities, new.preferred_capabilities);
            let name = format!("nothing is added, because of the task {}", quoted(&title));
            let depends_on = depends_on.iter().map(resolve).collect::<Result<_>>().context(name.clone())?;
            let plan = self.tidy(Plan { title, brief, depends_on, required, preferred, assignee }).context(name)?;
            plans.push((*id, key.clone(), plan));
        }
        self.enter_plans(&self.name(author), plans)?;
        let cards = ids.iter().map(|(id, _)| Ok(self.card(self.board.get(*id)?, None)));
        Ok(Answer::Tasks { tasks: cards.collect::<Result<_>>()?, left_out: 0 })
    }

    pub fn add_for_user(&mut self, plan: Plan) -> Result<TaskId> {
        let id = self.board.next_id();
        self.enter_plans(USER, vec![(id, None, self.tidy(plan)?)])?;
        self.roused = true;
        Ok(id)
    }

    fn enter_plans(&mut self, author: &str, plans: Vec<(TaskId, Option<String>, Plan)>) -> Result<()> {
        self.admit(&plans.iter().map(|(id, _, plan)| (*id, plan)).collect())?;
        for (id, key, plan) in plans {
            let (author, status, created) = (author.into(), TaskStatus::Pending, self.clock.time);
            let task = Task { id, plan, key, author, status, holder: None, result: None, created, changed: created };
            self.board.put(task, self.clock.now);
        }
        self.needs_dispatch = true;
        Ok(())
    }

    pub fn edit_for_user(&mut self, id: TaskId, plan: Plan) -> Result<()> {
        let (task, plan) = (self.board.get(id)?.clone(), self.tidy(plan)?);
        ensure!(task.status != TaskStatus::Done, "task {id} is done; open it again to change it");
        if let Some(first) = self.board.unfinished(&plan).find(|each| !task.plan.depends_on.contains(&each.id)) {
            let first = first.id;
            ensure!(task.status != TaskStatus::Claimed, "task {id} has begun; put it back before it waits for {first}");
        }
        self.admit(&[(id, &plan)].into())?;
        if plan != task.plan {
            if let Some(holder) = task.holder.as_ref().filter(|_| task.status == TaskStatus::Claimed) {
                let text = format!("The user has changed your task {id}. Call board_list with its task_id to see it.");
                self.report(holder.pane, text, 0);
            }
            self.board.put(Task { plan, ..task }, self.clock.now);
            self.forget_declines(id);
            (self.needs_dispatch, self.roused) = (true, true);
        }
        Ok(())
    }

    /// Checks plans against the board, and makes room for them.
    fn admit(&mut self, plans: &BTreeMap<TaskId, &Plan>) -> Result<()> {
        self.board.check_dependencies(plans)?;
        let broken = self.board.broken();
        let mut needed: BTreeSet<_> = plans.keys().copied().collect();
        for (id, plan) in plans {
            let had = self.board.get(*id).map_or(&[][..], |task| &task.plan.depends_on);
            for dependency in plan.depends_on.iter().filter(|dependency| !had.contains(dependency)) {
                let is_dead_end = self.board.get(*dependency).is_ok_and(|task| task.status.is_dead_end());
                if let Some(cause) = broken.get(dependency).or(is_dead_end.then_some(dependency)) {
                    let title = &plan.title;
                    bail!(
                        "{title:?} would wait for ever, since task {cause} has failed or is cancelled; set that to pending first"
                    );
                }
            }
            needed.extend(&plan.depends_on);
        }
        let new = plans.keys().filter(|id| self.board.get(**id).is_err()).count();
        self.board.make_room(new, plans.values().map(|plan| size(plan)).sum(), &needed)
    }

    fn tidy(&self, mut plan: Plan) -> Result<Plan> {
        plan.title = title(&plan.title);
        ensure!(!plan.title.is_empty(), "a task needs a title");
        ensure!(plan.title.chars().count() <= LONGEST_TITLE, "a title has at most {LONGEST_TITLE} characters");
        check_length("the brief", &plan.brief)?;
        ensure!(plan.depends_on.len() <= MOST_DEPENDENCIES, "a task has at most {MOST_DEPENDENCIES} dependencies");
        plan.depends_on.sort();
        plan.depends_on.dedup();
        for list in [&mut plan.required, &mut plan.preferred] {
            let fits = list.len() <= MOST_CAPABILITIES && list.iter().all(|each| each.len() <= LONGEST_WORD);
            ensure!(fits, "a task names at most {MOST_CAPABILITIES} capabilities, of {LONGEST_WORD} bytes each");
            *list = list.iter().filter_map(|each| word(each)).collect::<BTreeSet<_>>().into_iter().collect();
        }
        let takers = || self.members.iter().filter(|(pane, _)| self.may_hold(**pane)).map(|(_, member)| member);
        if !self.has_taker(&plan.required) {
            ensure!(takers().next().is_some(), "the team has nobody who may hold a task");
            let known: BTreeSet<_> = takers().flat_map(|member| &member.abilities).collect();
            bail!("no member has all of {}; those who may hold a task have {}", listed(&plan.required), listed(known));
        }
        if let Some(name) = plan.assignee.take().filter(|name| !name.trim().is_empty()) {
            let able = || takers().filter(|member| member.is_able(&plan.required)).map(|member| &member.identity);
            let assignee = able().find(|identity| Some(identity.pane) == self.named(&name)).with_context(|| {
                format!(
                    "{} is no member who can hold it; these can: {}",
                    quoted(&name),
                    listed(able().map(|each| &each.name))
                )
            })?;
            plan.assignee = Some(assignee.name.to_string());
        }
        Ok(plan)
    }
}

fn title(text: &str) -> String {
    words(text).collect::<Vec<_>>().join(" ")
}
