//! Finds a free member for each ready task. Waking and claiming ask the same question, so nobody is woken in vain.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::calls::Answer;
use super::member::{Member, Offer};
use super::presence::EAGER_RINGS;
use super::{Bus, some_of};
use crate::base::{PaneId, TaskId};
use crate::model::team::{Activity, Task};

/// How long a ready task is kept for its assignee, and how long a member that is woken for one has to claim it. A CLI
/// may have to start first.
const PATIENCE: Duration = Duration::from_mins(2);

fn overlap(member: &Member, task: &Task) -> usize {
    task.plan.preferred.iter().filter(|each| member.abilities.contains(*each)).count()
}

impl Bus {
    pub(super) fn may_hold(&self, pane: PaneId) -> bool {
        pane != self.lead || !self.rules.delegate_only
    }

    pub(super) fn has_taker(&self, required: &[String]) -> bool {
        self.members.iter().any(|(pane, member)| self.may_hold(*pane) && member.is_able(required))
    }

    /// Whom a ready task is kept for, and until when.
    pub(super) fn reservation(&self, task: &Task) -> Option<(PaneId, Instant)> {
        let pane = self.named(task.plan.assignee.as_ref()?)?;
        let until = self.board.ready_since(task.id)? + PATIENCE;
        let is_willing = self.may_hold(pane) && self.members.get(&pane).is_some_and(|member| is_open_to(member, task));
        (is_willing && self.clock.now < until).then_some((pane, until))
    }

    fn suits(&self, member: &Member, task: &Task) -> bool {
        match self.reservation(task) {
            Some((assignee, _)) => assignee == member.identity.pane,
            None => self.suits_unreserved(member, task),
        }
    }

    /// The lead gets only what no worker can do.
    fn suits_unreserved(&self, member: &Member, task: &Task) -> bool {
        let pane = member.identity.pane;
        let is_for_workers =
            || self.members.iter().any(|(other, each)| *other != pane && each.is_able(&task.plan.required));
        is_open_to(member, task) && (pane != self.lead || (self.may_hold(pane) && !is_for_workers()))
    }

    /// The ready tasks whose takers are all down, or have given them back or lost them.
    fn find_stranded(&self) -> BTreeSet<TaskId> {
        let declined: BTreeSet<_> = self.members.values().flat_map(|member| &member.declined).collect();
        let is_any_down = self.members.values().any(Member::is_down);
        if declined.is_empty() && !is_any_down {
            return BTreeSet::new();
        }
        let is_stranded = |task: &Task| {
            let is_willing = |member| self.suits_unreserved(member, task) && !member.is_down();
            !self.members.values().any(is_willing) && self.has_taker(&task.plan.required)
        };
        let mut kinds = BTreeMap::new();
        let open = self.board.ready().map(|(task, _)| task).filter(|task| self.reservation(task).is_none());
        let stranded = open.filter(|task| match declined.contains(&task.id) {
            true => is_stranded(task),
            false => is_any_down && *kinds.entry(&task.plan.required).or_insert_with(|| is_stranded(task)),
        });
        stranded.map(|task| task.id).collect()
    }

    pub(super) fn report_stranded(&mut self) {
        // A lead that crashes would be started for ever by news of its own tasks.
        if self.members.get(&self.lead).is_none_or(Member::is_down) {
            return;
        }
        let stranded = self.find_stranded();
        let ids = some_of(stranded.difference(&self.stranded));
        self.stranded = stranded;
        if !ids.is_empty() {
            let text = format!(
                "Nobody is woken for these ready tasks: {ids}. Whoever can do them has given them back, lost them or \
                 exited. Set a task to pending to offer it again, write to a member to start it, or cancel the task."
            );
            self.report(self.lead, text, 0);
        }
    }

    pub(super) fn best_task_for(&self, pane: PaneId) -> Option<TaskId> {
        let member = self.members.get(&pane)?;
        let offered = member.offer.map(|offer| offer.task);
        let suitable = self.board.ready().map(|(task, _)| task).filter(|task| self.suits(member, task));
        let rank = |task: &&Task| {
            (self.reservation(task).is_some(), offered == Some(task.id), overlap(member, task), Reverse(task.id))
        };
        suitable.max_by_key(rank).map(|task| task.id)
    }

    fn is_slow(&self, member: &Member) -> bool {
        let is_late = member.offer.is_some_and(|offer| offer.since + PATIENCE <= self.clock.now);
        member.wait.is_none() && (is_late || member.rings >= EAGER_RINGS)
    }

    /// How soon it could begin. `None` for one that is not free.
    fn readiness(&self, member: &Member) -> Option<u8> {
        let holds_a_task = self.board.held_by(member.identity.pane).next().is_some();
        match member.activity() {
            _ if holds_a_task || member.standing.paused || !self.may_hold(member.identity.pane) => None,
            Activity::Waiting => Some(5),
            _ if member.is_down() => None,
            Activity::Working | Activity::Blocked if self.is_slow(member) => None,
            _ if member.offer.is_some() => Some(4),
            Activity::Idle => Some(3),
            Activity::Unknown => Some(2),
            Activity::Stopped => Some(u8::from(member.is_starting)),
            Activity::Working | Activity::Blocked => None,
        }
    }

    /// Each free member's task, and when that may change by time alone.
    fn deal(&self) -> (BTreeMap<PaneId, TaskId>, Option<Instant>) {
        let (mut dealt, mut due) = (BTreeMap::new(), None::<Instant>);
        if self.board.ready().next().is_none() {
            return (dealt, due);
        }
        let free = self.members.iter().filter_map(|(pane, member)| Some((*pane, (member, self.readiness(member)?))));
        let mut free: BTreeMap<_, _> = free.collect();
        // Those that are kept for someone go first, so that their assignees are still free.
        let mut open = Vec::new();
        for (task, _) in self.board.ready() {
            match self.reservation(task) {
                Some((assignee, until)) => {
                    due = Some(due.map_or(until, |due| due.min(until)));
                    dealt.extend(free.remove(&assignee).map(|_| (assignee, task.id)));
                }
                None => open.push(task),
            }
        }
        // With this, a long board costs a search of the members once for each kind of task, not for each task.
        let mut unmet = BTreeSet::new();
        for task in open {
            if unmet.contains(&task.plan.required) {
                continue;
            }
            let rank = |(pane, (member, readiness)): &(&PaneId, &(&Member, u8))| {
                let is_offered = member.offer.is_some_and(|offer| offer.task == task.id);
                (!self.is_slow(member), overlap(member, task), *readiness, is_offered, Reverse(**pane))
            };
            let best = free.iter().filter(|(_, (member, _))| self.suits(member, task)).max_by_key(rank);
            if let Some(pane) = best.map(|(pane, _)| *pane) {
                free.remove(&pane);
                dealt.insert(pane, task.id);
            } else if free.values().all(|(member, _)| !member.declined.contains(&task.id)) {
                unmet.insert(&task.plan.required);
            }
        }
        (dealt, due)
    }

    pub(super) fn dispatch(&mut self) {
        let (dealt, due) = self.deal();
        due.into_iter().for_each(|due| _ = self.is_due(due));
        for pane in std::mem::take(&mut self.offered).into_iter().filter(|pane| !dealt.contains_key(pane)) {
            self.member(pane).into_iter().for_each(|member| member.offer = None);
        }
        for (pane, task) in dealt {
            let now = self.clock.now;
            let Some(member) = self.members.get_mut(&pane) else { continue };
            if let Some(wait) = member.wait.take_if(|_| member.handouts.is_empty()) {
                let card = self.give(pane, wait.ticket, task).map(Some);
                let answer = card.map(|task| Answer::Mail { messages: Vec::new(), task, has_more: false, note: None });
                self.answer(pane, wait.ticket, answer);
                continue;
            }
            if member.offer.is_none() {
                self.touched.insert(pane);
            }
            let since = member.offer.map_or(now, |offer| offer.since);
            member.offer = Some(Offer { task, since });
            self.offered.push(pane);
            self.is_due(since + PATIENCE);
        }
    }
}

fn is_open_to(member: &Member, task: &Task) -> bool {
    member.is_able(&task.plan.required) && !member.declined.contains(&task.id)
}
