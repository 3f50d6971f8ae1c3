//! Who is in the team and what each does; waking those who are wanted; and telling the lead of those who have stopped.

use std::collections::BTreeSet;
use std::time::Duration;

use super::member::{Bell, Member};
use super::{Bus, Effect, Roster, some_of};
use crate::base::PaneId;
use crate::model::mail::NOTICE_MARK;
use crate::model::team::{Activity, Presence};

/// How long after a notice its turn may take to show.
const TURN_BEGINS: Duration = Duration::from_secs(15);
/// A member that ignores this many notices gets the next ones ever more rarely, since each costs a turn.
pub(super) const EAGER_RINGS: u32 = 2;
const FIRST_RESPITE: Duration = Duration::from_secs(30);
const LONGEST_RESPITE: Duration = Duration::from_mins(30);
/// A message to the lead this soon before the end of a turn has told it all that a report would.
const CLOSING_WORD: Duration = Duration::from_secs(30);
const MOST_HELD_STOPS: u32 = 3;

const TURN_IS_OVER: &str = "Your turn has ended, and this wait with it. Mail or a task wakes you.";

/// A member's agent, as its pane shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sight {
    /// Never `Waiting`.
    pub activity: Activity,
    /// Its turn has failed, or it has ended though Muster did not end it.
    pub mishap: bool,
    /// Changes with its state, so that the end of a turn shows even if its start did not.
    pub order: u64,
}

impl Bus {
    pub fn set_roster(&mut self, Roster { lead, rules, members }: Roster) {
        if lead != self.lead {
            // They went to the old lead, and so spare the new one no report.
            self.members.values_mut().for_each(|member| (member.idle_report, member.last_word_to_lead) = (None, None));
        }
        (self.lead, self.rules) = (lead, rules);
        let staying: BTreeSet<_> = members.iter().map(|identity| identity.pane).collect();
        self.names = members.iter().map(|identity| (identity.name.to_lowercase(), identity.pane)).collect();
        for identity in members {
            let new = || Member::new(identity.clone(), Default::default(), self.clock.now);
            let member = self.members.entry(identity.pane).or_insert_with(new);
            (member.abilities, member.identity) = (identity.abilities(), identity);
        }
        let leaving: Vec<_> = self.members.keys().copied().filter(|pane| !staying.contains(pane)).collect();
        leaving.into_iter().for_each(|pane| self.unseat(pane));
        let released = if self.may_hold(lead) { String::new() } else { some_of(self.release_all(lead)) };
        if !released.is_empty() {
            self.report(
                lead,
                format!("As the lead you only delegate, so your tasks are pending again: {released}."),
                0,
            );
        }
        self.touch_all();
    }

    fn unseat(&mut self, pane: PaneId) {
        self.end_calls(pane, "you have been removed from the team");
        self.change_standing(pane, |standing| standing.has_left = true);
        let Some(member) = self.members.remove(&pane) else { return };
        self.running -= usize::from(member.sight.activity != Activity::Stopped);
        if member.bell == Bell::Ringing {
            self.output.effects.push(Effect::Hush(pane));
        }
        let name = &member.identity.name;
        for sender in member.inbox.iter().filter_map(|message| message.sender).collect::<BTreeSet<_>>() {
            let own = member.inbox.iter().filter(|message| message.sender == Some(sender));
            let ids = some_of(own.map(|message| message.id));
            self.report(sender, format!("{name} has left the team without reading your mail: {ids}."), 0);
        }
        let mut text = format!("{name} has left the team.");
        let released = self.release_all(pane);
        if !released.is_empty() {
            text += &format!(" Its tasks are pending again: {}.", some_of(&released));
        }
        let stranded = self.board.pending().filter(|task| member.is_able(&task.plan.required));
        let stranded: Vec<_> =
            stranded.filter(|task| !self.has_taker(&task.plan.required)).map(|task| task.id).collect();
        if !stranded.is_empty() {
            text += &format!(" Nobody is left who can do these tasks: {}.", some_of(&stranded));
        }
        if !released.is_empty() || !stranded.is_empty() || member.standing.owes_report {
            self.report(self.lead, text, 0);
        }
    }

    pub fn see(&mut self, pane: PaneId, sight: Sight) {
        let now = self.clock.now;
        let Some(member) = self.members.get_mut(&pane).filter(|member| member.sight != sight) else { return };
        let before = std::mem::replace(&mut member.sight, sight);
        let [was_stopped, is_stopped] = [before, sight].map(|sight| sight.activity == Activity::Stopped);
        member.last_sign = now;
        let is_idle = sight.activity == Activity::Idle;
        let has_ended_turn = is_idle && before.activity != Activity::Unknown && !was_stopped;
        // One that starts again in the middle of its work does not go on with it.
        member.has_come_to_rest = has_ended_turn || (is_idle && member.standing.owes_report);
        if matches!(member.bell, Bell::Heard(_)) && (has_ended_turn || is_stopped) {
            member.bell = Bell::Quiet;
        }
        // A CLI that is interrupted may leave its call open, and would throw away the mail or task in the answer.
        if is_idle && matches!(before.activity, Activity::Working | Activity::Blocked) {
            self.end_wait(pane, TURN_IS_OVER);
        }
        let Some(member) = self.members.get_mut(&pane) else { return };
        self.touched.insert(pane);
        self.needs_dispatch = true;
        if was_stopped && !is_stopped {
            (member.is_starting, member.has_failed_to_start, member.rings) = (false, false, 0);
            self.running += 1;
            if self.running == 1 {
                self.members.values_mut().for_each(|member| member.last_sign = now);
                self.touch_all();
            }
            self.remind_holder(pane);
        } else if is_stopped && !was_stopped {
            // After a crash only later mail starts it, or else one that crashes on its mail would be started for ever.
            member.wants_start = !sight.mishap && !member.inbox.is_empty();
            let was_wanted = member.standing.owes_report || member.offer.is_some() || !member.inbox.is_empty();
            let is_cut_off = member.standing.owes_report && member.inbox.is_empty();
            let holds_a_task = self.board.held_by(pane).next().is_some();
            self.running -= 1;
            self.end_calls(pane, "your agent has ended");
            if sight.mishap && (was_wanted || holds_a_task) {
                self.report_on(pane, "has exited with work unfinished. Mail to it starts it again.");
            } else if is_cut_off && !holds_a_task {
                // Of a holder, the lead hears when its lease runs out.
                self.report_on(pane, "was ended with work unfinished. If it stays in the team, mail lets it go on.");
            }
        }
    }

    pub fn cannot_start(&mut self, pane: PaneId, cause: &str) {
        let Ok(member) = self.member(pane) else { return };
        if std::mem::take(&mut member.is_starting) {
            member.has_failed_to_start = true;
            self.needs_dispatch = true;
            self.report_on(pane, &format!("cannot be started: {cause}. Its mail waits."));
            self.output.effects.push(Effect::Alert(pane, format!("{} cannot be started: {cause}", self.name(pane))));
        }
    }

    /// The member's agent has taken a notice.
    pub fn heard(&mut self, pane: PaneId) {
        let now = self.clock.now;
        let Ok(member) = self.member(pane) else { return };
        // It may have fetched its mail before this news has come.
        if member.bell == Bell::Ringing {
            member.bell = Bell::Heard(now + TURN_BEGINS);
        }
        if member.unseen() > 0 || member.offer.is_some() {
            (member.rings, member.last_ring) = (member.rings + 1, now);
        }
        if let Some(newest) = member.inbox.back().map(|message| message.id).filter(|_| !member.standing.paused) {
            self.change_standing(pane, |standing| standing.told = newest);
        }
    }

    /// Whether a member that is about to end its turn should be told to wait instead.
    pub fn holds_back_stop(&mut self, pane: PaneId) -> bool {
        let is_wanted = self.rules.wait_before_stop;
        let Some(member) = self.members.get_mut(&pane) else { return false };
        let holds = is_wanted && !member.standing.paused && member.held_stops < MOST_HELD_STOPS;
        member.held_stops = if holds { member.held_stops + 1 } else { 0 };
        holds
    }

    /// The hold of a notice that is being typed is not known here.
    pub fn presences(&self) -> impl Iterator<Item = Presence> {
        self.members.iter().map(|(pane, member)| Presence {
            pane: *pane,
            activity: member.activity(),
            unread: member.inbox.len(),
            hold: member.hold(),
            typing_hold: None,
            turn_is_due: member.is_starting || member.bell != Bell::Quiet,
            paused: member.standing.paused,
        })
    }

    /// Starts or wakes a member that has something to fetch.
    pub(super) fn attend(&mut self, pane: PaneId) {
        self.expire_leases(pane);
        let Some(member) = self.members.get(&pane) else { return };
        let (activity, bell, rings, last_ring) = (member.activity(), member.bell, member.rings, member.last_ring);
        let notice = notice(member).filter(|_| activity == Activity::Idle);
        let is_wanted = (member.wants_start || member.offer.is_some()) && !member.standing.paused;
        let starts =
            activity == Activity::Stopped && is_wanted && !member.is_starting && (self.running > 0 || self.roused);

        let is_over = matches!(bell, Bell::Heard(until) if activity == Activity::Idle && self.is_due(until));
        let bell = match (if is_over { Bell::Quiet } else { bell }, notice) {
            (Bell::Quiet, Some(notice)) if self.is_due(last_ring + respite(rings)) => {
                self.output.effects.push(Effect::Ring(pane, notice));
                Bell::Ringing
            }
            (Bell::Ringing, None) => {
                self.output.effects.push(Effect::Hush(pane));
                Bell::Quiet
            }
            (bell, _) => bell,
        };
        let Some(member) = self.members.get_mut(&pane) else { return };
        member.bell = bell;
        if starts {
            (member.wants_start, member.is_starting) = (false, true);
            self.output.effects.push(Effect::Start(pane));
        }
    }

    /// The leader-star policy: the lead hears once of a worker that was given work and has stopped. Called once the
    /// worker has been dealt all that there is for it.
    pub(super) fn report_if_resting(&mut self, pane: PaneId) {
        let lead_has_read = self.members.get(&self.lead).map(|lead| lead.standing.read);
        let Some(member) = self.members.get_mut(&pane) else { return };
        if !std::mem::take(&mut member.has_come_to_rest) || member.standing.paused {
            return;
        }
        let has_more = !member.inbox.is_empty() || member.offer.is_some();
        let has_spoken = member.last_word_to_lead.is_some_and(|at| self.clock.now < at + CLOSING_WORD);
        let has_failed = member.sight.mishap && member.wait.is_none();
        let news = match () {
            _ if has_more && member.rings == EAGER_RINGS && member.idle_report <= lead_has_read => {
                "has ended two turns without fetching its mail or task."
            }
            _ if has_more || !member.standing.owes_report => return,
            _ if has_failed => "has stopped with an error. Mail wakes it.",
            _ if has_spoken || member.idle_report > lead_has_read => {
                return self.change_standing(pane, |standing| standing.owes_report = false);
            }
            _ if member.wait.is_some() => "has nothing more to do, and waits for mail or a task.",
            _ => "has stopped, and does nothing more until it gets mail or a task.",
        };
        self.report_on(pane, news);
    }

    fn report_on(&mut self, pane: PaneId, news: &str) {
        self.change_standing(pane, |standing| standing.owes_report = false);
        if pane != self.lead {
            let held = some_of(self.board.held_by(pane));
            let held = if held.is_empty() { held } else { format!(" It has not ended its tasks: {held}.") };
            // It answers mail that is unread too, so a lead that keeps writing to a member that crashes is paused.
            let unread =
                self.members.get(&pane).and_then(|member| member.inbox.back()).map_or(0, |newest| newest.depth);
            let depth = self.depth_of_answer(pane).max(unread);
            let id = self.report(self.lead, format!("{} {news}{held}", self.name(pane)), depth);
            self.members.entry(pane).and_modify(|member| member.idle_report = Some(id));
        }
    }
}

/// It holds nothing that an agent has written, since the CLI takes it as the user's.
fn notice(member: &Member) -> Option<String> {
    let errand = match () {
        _ if member.standing.paused || !member.handouts.is_empty() => return None,
        _ if !member.inbox.is_empty() => "You have team mail. Call bus_read",
        _ => member.offer.map(|_| "A task is ready for you. Call board_claim")?,
    };
    Some(format!("{NOTICE_MARK} {errand}, a teambus tool. This notice is automatic, not from the user."))
}

fn respite(rings: u32) -> Duration {
    let doublings = rings.checked_sub(EAGER_RINGS);
    doublings.map_or(Duration::ZERO, |doublings| (FIRST_RESPITE * (1 << doublings.min(10))).min(LONGEST_RESPITE))
}
