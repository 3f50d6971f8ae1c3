//! Claiming tasks, ending them, and taking them back.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::calls::{Answer, Card, ClaimTask, UpdateTask};
use super::sending::check_length;
use super::{Bus, Ticket, some_of};
use crate::base::{PaneId, TaskId};
use crate::model::team::{Activity, Holder, Task, TaskStatus};

/// A lease runs only while its holder shows no sign of work.
const LEASE_STOPPED: Duration = Duration::from_mins(5);
const LEASE_IDLE: Duration = Duration::from_mins(30);

impl Bus {
    pub(super) fn claim_task(&mut self, pane: PaneId, ticket: Ticket, claim: ClaimTask) -> Result<Answer> {
        ensure!(self.may_hold(pane), "you lead a team in which the lead only delegates");
        ensure!(!self.member(pane)?.standing.paused, "you are paused until the user lets you go on");
        let id = match (claim.task_id, self.board.held_by(pane).next()) {
            (Some(reference), _) => self.board.find(&reference)?.id,
            // Its first answer may have been lost.
            (None, Some(held)) => held,
            (None, None) => {
                self.best_task_for(pane).context("no task is ready for you; end your turn, and one wakes you")?
            }
        };
        if self.board.held_by(pane).all(|held| held != id) {
            let task = self.board.get(id)?;
            match (task.status, &task.holder) {
                (TaskStatus::Pending, _) => {}
                (TaskStatus::Claimed, Some(holder)) => bail!("task {id} is held by {}", holder.name),
                (status, _) => bail!("task {id} is {}", <&str>::from(status)),
            }
            if let Some(obstacle) = self.obstacle_for(pane, task, None) {
                bail!("task {id} {obstacle}");
            }
        }
        Ok(Answer::Task { task: self.give(pane, ticket, id)? })
    }

    pub(super) fn give(&mut self, pane: PaneId, ticket: Ticket, id: TaskId) -> Result<Box<Card>> {
        if self.board.get(id)?.status == TaskStatus::Pending {
            let holder = Holder { pane, name: self.name(pane).to_string() };
            self.set_status(id, TaskStatus::Claimed, Some(holder), None)?;
        }
        let member = self.member(pane)?;
        (member.offer, member.last_word_to_lead) = (None, None);
        let is_worker = pane != self.lead;
        self.change_standing(pane, |standing| standing.owes_report |= is_worker);
        self.note_handout(pane, ticket, None, Some(id));
        Ok(Box::new(self.full_card(self.board.get(id)?)))
    }

    /// With no result the old one stays, so that the next holder learns why an attempt failed.
    fn set_status(
        &mut self,
        id: TaskId,
        status: TaskStatus,
        holder: Option<Holder>,
        result: Option<String>,
    ) -> Result<()> {
        let task = self.board.get(id)?.clone();
        let result = result.or(task.result.clone().filter(|_| status.is_open()));
        self.board.put(Task { status, holder, result, changed: self.clock.time, ..task }, self.clock.now);
        self.needs_dispatch = true;
        Ok(())
    }

    pub(super) fn update_task(&mut self, pane: PaneId, update: UpdateTask) -> Result<Answer> {
        let id = self.board.find(&update.task_id)?.id;
        self.change_status(Some(pane), id, update.status, update.result)?;
        Ok(Answer::Task { task: Box::new(self.card(self.board.get(id)?, None)) })
    }

    /// With no member, it is the user's doing.
    pub fn change_status(
        &mut self,
        by: Option<PaneId>,
        id: TaskId,
        status: TaskStatus,
        result: Option<String>,
    ) -> Result<()> {
        let result = result.filter(|result| !result.trim().is_empty());
        check_length("the result", result.as_deref().unwrap_or_default())?;
        ensure!(status != TaskStatus::Claimed, "a task becomes claimed only when a member claims it");
        let task = self.board.get(id)?.clone();
        let holder = task.holder.as_ref().map(|holder| holder.pane);
        let (is_claimed, is_own) = (task.status == TaskStatus::Claimed, by.is_some() && by == holder);
        let is_in_charge = by.is_none_or(|pane| pane == self.lead);
        if is_in_charge {
            self.forget_declines(id);
            self.roused |= by.is_none();
        }
        // A call that is made again, since its answer was lost.
        if status == task.status && (is_own || is_in_charge) && (result.is_none() || result == task.result) {
            return Ok(());
        }
        match &task.holder {
            _ if is_in_charge => {}
            _ if is_own && is_claimed => {
                ensure!(status != TaskStatus::Cancelled, "only the lead cancels a task; set it to failed, and say why")
            }
            Some(holder) if is_claimed => bail!("task {id} is held by {}, not by you", holder.name),
            _ => bail!("task {id} is {}, and you do not hold it", <&str>::from(task.status)),
        }
        self.board.make_room(0, result.as_ref().map_or(0, String::len), &[id].into())?;
        self.set_status(id, status, task.holder.clone().filter(|_| status != TaskStatus::Pending), result.clone())?;

        let actor = by.map_or("The user".into(), |pane| self.name(pane));
        let deed = match status {
            TaskStatus::Done => "has finished",
            TaskStatus::Failed => "has given up",
            TaskStatus::Cancelled => "has cancelled",
            TaskStatus::Pending if is_own => "has given back",
            TaskStatus::Pending | TaskStatus::Claimed => "has put back",
        };
        let news = format!("{actor} {deed} task {id}, {:?}.", task.plan.title);
        if matches!(status, TaskStatus::Done | TaskStatus::Cancelled) {
            self.forget_declines(id);
            self.setbacks.remove(&id);
        } else if let Some(holder) = holder.filter(|_| is_own && is_claimed) {
            self.count_setback(holder, id);
        }
        if let Some(holder) = holder.filter(|_| is_claimed) {
            self.let_go(holder, id, status);
            if !is_own {
                self.report(holder, format!("{news} It is no longer yours: stop working on it."), 0);
            }
        }
        self.tell_lead_of_change(by, id, news, result);
        Ok(())
    }

    /// A task that goes to and fro is an exchange too, of two messages each time.
    fn count_setback(&mut self, holder: PaneId, id: TaskId) {
        let setbacks = self.setbacks.entry(id).or_default();
        *setbacks += 1;
        if (1..*setbacks * 2).contains(&self.rules.longest_exchange) {
            self.pause(holder, Some(self.lead).filter(|lead| *lead != holder));
        }
    }

    fn let_go(&mut self, holder: PaneId, id: TaskId, status: TaskStatus) {
        let holds_more = self.board.held_by(holder).next().is_some();
        self.change_standing(holder, |standing| standing.owes_report &= holds_more);
        let Ok(member) = self.member(holder) else { return };
        match status {
            TaskStatus::Done => member.depth.0 = 0,
            TaskStatus::Pending => drop(member.declined.insert(id)),
            _ => {}
        }
    }

    pub(super) fn forget_declines(&mut self, id: TaskId) {
        self.members.values_mut().for_each(|member| _ = member.declined.remove(&id));
        self.needs_dispatch = true;
    }

    fn tell_lead_of_change(&mut self, by: Option<PaneId>, id: TaskId, mut text: String, result: Option<String>) {
        let Ok(status) = self.board.get(id).map(|task| task.status) else { return };
        let broken = self.board.broken_by(status.is_dead_end().then_some(id));
        let is_news = by != Some(self.lead) && (by.is_some() || !status.is_open());
        if !is_news && broken.is_empty() {
            return;
        }
        if !broken.is_empty() {
            let ids = some_of(broken.keys());
            text += &format!(" These tasks depend on it, and wait until you set it to pending or cancel them: {ids}.");
        }
        if self.board.all().rev().all(|task| !task.status.is_open()) {
            text += " No task is open now.";
        }
        if let Some(member) = by.and_then(|pane| self.members.get(&pane)).filter(|_| is_news) {
            let shared = self.members.get(&self.lead).and_then(|lead| lead.identity.branch.as_ref());
            let own = member.identity.branch.as_ref().filter(|branch| Some(*branch) != shared);
            text.extend(own.map(|branch| format!(" It works on the branch {branch}.")));
        }
        text.extend(result.filter(|_| is_news).map(|result| format!("\nThe result, in its author's words:\n{result}")));
        let depth = by.filter(|_| status != TaskStatus::Done).map_or(0, |pane| self.depth_of_answer(pane));
        self.report(self.lead, text, depth);
    }

    pub(super) fn release_all(&mut self, pane: PaneId) -> Vec<TaskId> {
        let mut held: Vec<_> = self.board.held_by(pane).collect();
        held.retain(|id| self.set_status(*id, TaskStatus::Pending, None, None).is_ok());
        held
    }

    pub(super) fn expire_leases(&mut self, pane: PaneId) {
        let Some(member) = self.members.get(&pane).filter(|member| !member.standing.paused) else { return };
        let lease = match member.activity() {
            Activity::Stopped => LEASE_STOPPED,
            Activity::Idle => LEASE_IDLE,
            Activity::Unknown | Activity::Working | Activity::Blocked | Activity::Waiting => return,
        };
        let (until, is_stopped) = (member.last_sign + lease, lease == LEASE_STOPPED);
        if self.running == 0 || self.board.held_by(pane).next().is_none() || !self.is_due(until) {
            return;
        }
        let released = self.release_all(pane);
        released.iter().for_each(|id| self.let_go(pane, *id, TaskStatus::Pending));
        let (name, minutes, ids) = (self.name(pane), lease.as_secs() / 60, some_of(released));
        let text = format!("{name} has done nothing for {minutes} minutes, so its tasks are pending again: {ids}.");
        if pane != self.lead {
            self.report(self.lead, text, 0);
        }
        self.report(pane, format!("Your lease has run out, so these tasks are no longer yours: {ids}."), 0);
        // That is not worth starting a worker for.
        let is_wanted = !is_stopped || pane == self.lead;
        self.members.entry(pane).and_modify(|member| member.wants_start &= is_wanted);
    }

    /// For a holder that may not know of its tasks.
    pub(super) fn remind_holder(&mut self, pane: PaneId) {
        let held = some_of(self.board.held_by(pane));
        let text = format!("You hold these tasks: {held}. Call board_claim with a task_id for its brief, and go on.");
        let is_told =
            self.members.get(&pane).and_then(|member| member.inbox.back()).is_some_and(|last| *last.text == text);
        if !held.is_empty() && !is_told {
            self.report(pane, text, 0);
        }
    }
}
