//! A team under crashes, lost connections and late events. Then all is calm, and the members act only when woken.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;

use super::*;
use crate::base::{MessageId, TaskId};
use crate::model::team::{Plan, Task, TaskStatus};
use crate::team::Write;
use crate::team::calls::{Answer, Card, Letter};

const MEMBERS: u32 = 5;

#[derive(Default)]
struct Agent {
    /// It reads by `after_id`, so it gets each message once even if an answer is lost unnoticed.
    has_cursor: bool,
    got: Vec<u32>,
    /// It is sent again until it has a receipt.
    unacknowledged: Option<Value>,
}

enum Late {
    Confirm(PaneId, Ticket),
    Abandon(PaneId, Ticket),
    Heard(PaneId),
    Started(PaneId),
}

struct World {
    random: Rng,
    team: Team,
    agents: BTreeMap<PaneId, Agent>,
    /// Not stored yet, each with the effects that wait for it.
    ledger: VecDeque<Output>,
    callers: BTreeMap<Ticket, (PaneId, Option<Value>)>,
    late: Vec<Late>,
    acknowledged: BTreeSet<u32>,
    /// As they are stored.
    tasks: BTreeMap<TaskId, Task>,
    /// Who has been given each task, and has neither ended it nor been written to that it is lost.
    believers: BTreeMap<u32, PaneId>,
    woken: BTreeSet<PaneId>,
    is_calm: bool,
}

impl World {
    fn step<T>(&mut self, change: impl FnOnce(&mut Bus) -> T) -> T {
        let (result, output) = self.team.bus.step(self.team.clock, change);
        self.ledger.push_back(output);
        result
    }

    fn ticket(&mut self, pane: PaneId, sent: Option<Value>) -> Ticket {
        self.team.count += 1;
        self.callers.insert(Ticket(self.team.count), (pane, sent));
        Ticket(self.team.count)
    }

    fn call(&mut self, pane: PaneId, tool: &str, arguments: Value) {
        let ticket = self.ticket(pane, (tool == "send").then(|| arguments.clone()));
        self.step(|bus| bus.call(pane, ticket, parse(tool, arguments), PATIENCE));
    }

    fn see(&mut self, pane: PaneId, activity: Activity, mishap: bool) {
        self.team.count += 1;
        let sight = Sight { activity, mishap, order: self.team.count };
        self.step(|bus| bus.see(pane, sight));
    }

    fn read(&mut self, pane: PaneId) {
        let (agent, limit) = (&self.agents[&pane], self.random.usize(1..5));
        if !agent.has_cursor {
            let waits = !self.is_calm && self.random.bool();
            return self.call(
                pane,
                if waits { "wait" } else { "read" },
                if waits { json!({}) } else { json!({ "limit": limit }) },
            );
        }
        // Such a reader needs its last answer before it can ask again.
        self.flush();
        let cursor = MessageId(self.agents[&pane].got.last().copied().unwrap_or(0));
        let Ok(after) = self.step(|bus| bus.recall_after(pane, cursor)) else { return };
        self.flush();
        let found = records::recall(&self.team.database, (SESSION, pane), after, limit).unwrap();
        let ticket = self.ticket(pane, None);
        self.step(|bus| bus.recalled(pane, ticket, after, found, true));
    }

    fn flush(&mut self) {
        while self.commit(true) {}
    }

    fn commit(&mut self, performs: bool) -> bool {
        let Some(Output { writes, effects }) = self.ledger.pop_front() else { return false };
        self.check_holders(&writes);
        records::write(&self.team.database, &writes.into_iter().map(|write| (SESSION, write)).collect::<Vec<_>>())
            .unwrap();
        for effect in effects.into_iter().filter(|_| performs) {
            match effect {
                Effect::Answer(ticket, answer, _) => self.deliver(ticket, answer),
                Effect::Ring(pane, _) => self.late.push(Late::Heard(pane)),
                Effect::Start(pane) => self.late.push(Late::Started(pane)),
                Effect::Hush(_) | Effect::Alert(..) => {}
            }
        }
        true
    }

    fn check_holders(&mut self, writes: &[Write]) {
        let is_told = |pane, id| {
            let says_so = |text: &str| text.contains("no longer yours") && text.contains(&format!(" {id}"));
            writes
                .iter()
                .any(|write| matches!(write, Write::Message(mail, _) if mail.to == pane && says_so(&mail.text)))
        };
        for task in writes.iter().filter_map(|write| if let Write::Task(task) = write { Some(task) } else { None }) {
            let before = self.tasks.insert(task.id, Task::clone(task));
            if let Some(before) = before.filter(|_| task.status == TaskStatus::Claimed) {
                let is_new = before.status == TaskStatus::Pending;
                assert!(is_new || before.holder == task.holder, "{before:?} became {task:?}");
                assert!(!is_new || task.plan.depends_on.iter().all(|id| self.tasks[id].status == TaskStatus::Done));
                let parity = format!("parity-{}", task.holder.as_ref().unwrap().pane.0 % 2);
                assert!(task.plan.required.iter().all(|required| *required == parity));
            }
            let is_own_word = |pane| task.result == Some(format!("by {pane}")) && task.status != TaskStatus::Claimed;
            let is_let_go = |pane| is_told(pane, task.id) || is_own_word(pane) || !self.agents.contains_key(&pane);
            if self.believers.get(&task.id.0).is_some_and(|pane| is_let_go(*pane)) {
                self.believers.remove(&task.id.0);
            }
        }
    }

    fn deliver(&mut self, ticket: Ticket, answer: Result<Answer>) {
        let (pane, sent) = self.callers.remove(&ticket).expect("a call is answered once");
        let (Ok(answer), Some(agent)) = (answer, self.agents.get_mut(&pane)) else { return };
        let (arrives, is_confirmed) = match self.random.u8(..10) {
            _ if self.is_calm => (true, true),
            0 => (false, false),
            1 => (true, false),
            2 => (false, agent.has_cursor),
            _ => (true, true),
        };
        if answer.needs_receipt() {
            self.late.push(if is_confirmed { Late::Confirm(pane, ticket) } else { Late::Abandon(pane, ticket) });
        }
        let (letters, task): (Vec<Letter>, Option<Box<Card>>) = match answer {
            _ if !arrives => return,
            Answer::Sent { receipts } => {
                agent.unacknowledged.take_if(|mail| Some(&*mail) == sent.as_ref());
                return self.acknowledged.extend(receipts.iter().map(|receipt| receipt.id));
            }
            Answer::Mail { messages, task, .. } => (messages, task),
            Answer::Task { task } => (Vec::new(), Some(task)),
            Answer::Teammates { .. } | Answer::Tasks { .. } => return,
        };
        for letter in letters {
            let is_new = agent.got.last() < Some(&letter.id);
            assert!(is_new || (letter.repeated && !agent.has_cursor), "{letter:?} has come twice, or out of order");
            agent.got.extend(is_new.then_some(letter.id));
        }
        if let Some(task) = task.filter(|task| task.status == TaskStatus::Claimed) {
            let earlier = self.believers.insert(task.id, pane).filter(|earlier| self.agents.contains_key(earlier));
            assert!(earlier.is_none_or(|earlier| earlier == pane), "task {} has two holders", task.id);
        }
    }

    fn take_late(&mut self) {
        let index = self.random.usize(..self.late.len());
        match self.late.swap_remove(index) {
            Late::Confirm(pane, ticket) => self.step(|bus| bus.confirm(pane, ticket)),
            Late::Abandon(pane, ticket) => self.step(|bus| bus.abandon(pane, ticket)),
            Late::Started(pane) => self.see(pane, Activity::Idle, false),
            Late::Heard(pane) => {
                self.step(|bus| bus.heard(pane));
                self.woken.insert(pane);
            }
        }
    }

    fn crash(&mut self) {
        (0..self.random.usize(..3)).for_each(|_| _ = self.commit(false));
        let (bus, output) = restore(&self.team.database, &self.team.roster, self.team.clock);
        (self.team.bus, self.ledger) = (bus, [output].into());
        self.late.clear();
        self.woken.clear();
    }

    fn seat(&mut self, pane: PaneId) {
        self.team.roster.members.push(identity(pane, &format!("m{pane}"), &[&format!("parity-{}", pane.0 % 2)]));
        self.agents.insert(pane, Agent { has_cursor: self.random.bool(), ..Agent::default() });
    }

    fn anyone(&mut self) -> PaneId {
        *self.random.choice(self.agents.keys()).unwrap()
    }

    fn update(&mut self, pane: PaneId, id: u32, status: &str) {
        self.call(pane, "update", json!({ "task_id": id, "status": status, "result": format!("by {pane}") }));
    }

    fn act(&mut self) {
        let (pane, other, task) = (self.anyone(), self.anyone(), self.random.u32(1..self.tasks.len() as u32 + 2));
        match self.random.u8(..100) {
            0..15 => {
                let (to, text) = (if pane == other { "*".into() } else { format!("m{other}") }, self.team.count);
                let new = json!({ "to": to, "content": format!("{pane} says {text}"), "key": text.to_string() });
                let mail = self.agents.get_mut(&pane).unwrap().unacknowledged.get_or_insert(new).clone();
                self.call(pane, "send", mail);
            }
            15..30 => self.read(pane),
            30..33 => {
                let required = Vec::from_iter(self.random.bool().then(|| format!("parity-{}", task % 2)));
                let first = json!({ "title": "a", "key": task.to_string() + "a", "required_capabilities": required });
                let second = json!({ "title": "b", "depends_on": [task, first["key"]], "preferred_assignee": format!("m{other}") });
                self.call(LEAD, "add", json!([first, second]));
            }
            33..41 => self.call(pane, "claim", if task % 2 == 0 { json!({}) } else { json!({ "task_id": task }) }),
            41..48 => {
                let own = self.believers.iter().find(|(_, believer)| **believer == pane).map_or(task, |(id, _)| *id);
                let status = self.random.choice(["done", "done", "failed", "pending", "cancelled"]).unwrap();
                self.update(pane, own, status);
            }
            48..56 => {
                use Activity::{Blocked, Idle, Stopped, Unknown, Working};
                let (activity, mishap) =
                    (self.random.choice([Blocked, Idle, Idle, Stopped, Unknown, Working]), task % 3 == 0);
                self.see(pane, activity.unwrap(), mishap);
            }
            56..59 => {
                self.team.clock.now += Duration::from_secs(1 << self.random.u8(..12));
                self.step(|_| {});
            }
            59 if task % 2 == 0 => self.crash(),
            60 if pane != LEAD && task % 4 == 0 => {
                self.agents.remove(&pane);
                self.team.roster.members.retain(|member| member.pane != pane);
                // Of the same parity, so that every task still has someone who can do it.
                self.seat(PaneId(self.team.count as u32 * 2 + 100 + pane.0 % 2));
                let roster = self.team.roster.clone();
                self.team.count += 1;
                self.step(|bus| bus.set_roster(roster));
            }
            61 => self.step(|bus| bus.resume(None)),
            62..78 if !self.late.is_empty() => self.take_late(),
            _ => (0..3).for_each(|_| _ = self.commit(true)),
        }
    }

    /// Nobody polls, so what is left at the end is what the bus has failed to wake someone for.
    fn calm_down(&mut self) {
        self.is_calm = true;
        self.team.roster.rules.longest_exchange = 0;
        self.crash();
        self.step(|bus| bus.resume(None));
        for task in self.team.bus.tasks().cloned().collect::<Vec<_>>() {
            let status = if task.status.is_dead_end() { TaskStatus::Pending } else { continue };
            self.step(|bus| bus.change_status(None, task.id, status, None)).unwrap();
        }
        self.step(|bus| bus.add_for_user(Plan { title: "last".into(), ..Plan::default() })).unwrap();
        for _ in 0..100_000 {
            self.flush();
            if !self.late.is_empty() {
                self.take_late();
            } else if let Some(pane) = self.woken.pop_first() {
                self.see(pane, Activity::Working, false);
                self.read(pane);
                self.call(pane, "claim", json!({}));
                self.flush();
                let own = self.believers.iter().find(|(_, believer)| **believer == pane).map(|(id, _)| *id);
                own.into_iter().for_each(|id| self.update(pane, id, "done"));
                self.see(pane, Activity::Idle, false);
            } else if let Some(due) = self.team.bus.deadline() {
                self.team.clock.now = due;
                self.step(|_| {});
            } else {
                return;
            }
        }
        panic!("the team never comes to rest");
    }

    fn check_mail(&self) {
        let (mut stored, mut texts) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        let mut note = |message: crate::model::mail::Message| {
            assert!(
                message.from == "muster" || texts.insert((message.pane, message.text.clone())),
                "{message:?} is doubled"
            );
            stored.entry(message.pane).or_default().insert(0, message.id.0);
            true
        };
        records::visit(&self.team.database, SESSION, MessageId(0), &|_, _| true, &mut note).unwrap();
        assert!(self.acknowledged.is_subset(&stored.values().flatten().copied().collect()));
        for (pane, agent) in &self.agents {
            assert_eq!(agent.got, stored.remove(pane).unwrap_or_default(), "the mail of {pane}");
        }
    }
}

#[test]
fn no_message_is_lost_or_doubled_and_no_task_has_two_holders() {
    let seeds = std::env::var("MUSTER_TEST_SEEDS").map_or(30, |count| count.parse().unwrap());
    let (mut messages, mut tasks) = (0, 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut team = Team::new(Rules { longest_exchange: 8, delegate_only: seed % 2 == 0, ..Rules::default() });
        team.roster.members.clear();
        let (agents, ledger, callers, late, acknowledged, believers, woken) = Default::default();
        let (random, is_calm) = (Rng::with_seed(seed), false);
        let mut world = World {
            random,
            team,
            agents,
            ledger,
            callers,
            late,
            acknowledged,
            tasks: BTreeMap::new(),
            believers,
            woken,
            is_calm,
        };
        (1..=MEMBERS).for_each(|pane| world.seat(PaneId(pane)));
        world.crash();
        (0..1500).for_each(|_| world.act());
        world.calm_down();
        world.check_mail();
        let open: Vec<_> = world.tasks.values().filter(|task| task.status != TaskStatus::Done).collect();
        assert!(open.is_empty(), "nobody was woken for {open:?}");
        (messages, tasks) = (messages + world.acknowledged.len() as u64, tasks + world.tasks.len() as u64);
    }
    assert!(messages > 100 * seeds && tasks > 10 * seeds, "only {messages} messages and {tasks} tasks were tried");
}
