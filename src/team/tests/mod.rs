//! The bus against a real database in memory, with a clock of the test's own.

mod board;
mod mail;
mod simulation;
mod waking;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, from_value, json};

use super::calls::Call;
use super::{Bus, Clock, Effect, Identity, MessageIds, Output, Roster, Sight, Ticket, records};
use crate::base::{PaneId, SessionId, Time};
use crate::model::profile::Rules;
use crate::model::team::Activity;
use crate::store::Database;

const SESSION: SessionId = SessionId(1);
const LEAD: PaneId = PaneId(1);
const ANNA: PaneId = PaneId(2);
const BERT: PaneId = PaneId(3);
const PATIENCE: Duration = Duration::from_secs(25);

fn identity(pane: PaneId, name: &str, capabilities: &[&str]) -> Identity {
    let capabilities = capabilities.iter().map(|each| each.to_string()).collect();
    Identity { name: name.into(), capabilities, branch: Some(format!("work-{name}")), ..Identity::lost(pane) }
}

fn roster(rules: Rules) -> Roster {
    let members =
        vec![identity(LEAD, "lead", &[]), identity(ANNA, "anna", &["rust"]), identity(BERT, "bert", &["docs"])];
    Roster { lead: LEAD, rules, members }
}

fn database() -> Database {
    let database = Database::open_in_memory().unwrap();
    database.execute_batch(include_str!("../../store/migrations/001-sessions.sql")).unwrap();
    database.execute_batch(include_str!("../../store/migrations/004-bus.sql")).unwrap();
    database.execute("INSERT INTO sessions VALUES (1, '')", []).unwrap();
    database
}

fn restore(database: &Database, roster: &Roster, clock: Clock) -> (Bus, Output) {
    let ids = MessageIds::after(records::last_message_id(database).unwrap());
    Bus::restore(roster.clone(), records::load(database, SESSION).unwrap(), ids, clock)
}

fn parse(tool: &str, arguments: Value) -> Call {
    let call = match tool {
        "teammates" => Ok(Call::Teammates),
        "send" => from_value(arguments).map(Call::Send),
        "read" => from_value(arguments).map(Call::Read),
        "wait" => from_value(arguments).map(Call::Wait),
        "add" => from_value(json!({ "tasks": arguments })).map(Call::AddTasks),
        "list" => from_value(arguments).map(Call::ListTasks),
        "claim" => from_value(arguments).map(Call::ClaimTask),
        _ => from_value(arguments).map(Call::UpdateTask),
    };
    call.unwrap()
}

/// Every write is stored at once.
struct Team {
    bus: Bus,
    roster: Roster,
    database: Database,
    clock: Clock,
    count: u64,
    answers: BTreeMap<Ticket, Result<Value, String>>,
    /// The other effects, as `ring anna`.
    effects: Vec<String>,
}

impl Team {
    /// With every member at work, so that nobody is woken.
    fn new(rules: Rules) -> Self {
        let (database, roster, clock) = (database(), roster(rules), Clock { now: Instant::now(), time: Time(1) });
        let (bus, _) = restore(&database, &roster, clock);
        let mut team = Self { bus, roster, database, clock, count: 0, answers: BTreeMap::new(), effects: Vec::new() };
        [LEAD, ANNA, BERT].into_iter().for_each(|pane| team.see(pane, Activity::Working));
        team
    }

    fn crash(&mut self) {
        let (bus, output) = restore(&self.database, &self.roster, self.clock);
        self.bus = bus;
        self.take(output);
    }

    fn step<T>(&mut self, change: impl FnOnce(&mut Bus) -> T) -> T {
        let (result, output) = self.bus.step(self.clock, change);
        self.take(output);
        result
    }

    fn take(&mut self, Output { writes, effects }: Output) {
        records::write(&self.database, &writes.into_iter().map(|write| (SESSION, write)).collect::<Vec<_>>()).unwrap();
        for effect in effects {
            let (verb, pane) = match effect {
                Effect::Answer(ticket, answer, _) => {
                    let answer = answer.map(|answer| json!(answer)).map_err(|error| format!("{error:#}"));
                    assert!(self.answers.insert(ticket, answer).is_none());
                    continue;
                }
                Effect::Ring(pane, _) => ("ring", pane),
                Effect::Hush(pane) => ("hush", pane),
                Effect::Start(pane) => ("start", pane),
                Effect::Alert(pane, _) => ("alert", pane),
            };
            self.effects.push(format!("{verb} {}", self.bus.name(pane)));
        }
    }

    fn effects(&mut self) -> Vec<String> {
        std::mem::take(&mut self.effects)
    }

    /// Steps only when the bus has asked for it.
    fn pass(&mut self, time: Duration) {
        let end = self.clock.now + time;
        while let Some(due) = self.bus.deadline().filter(|due| *due <= end) {
            self.clock.now = due;
            self.step(|_| {});
        }
        self.clock.now = end;
    }

    fn see(&mut self, pane: PaneId, activity: Activity) {
        self.see_with(pane, activity, false);
    }

    fn see_with(&mut self, pane: PaneId, activity: Activity, mishap: bool) {
        self.count += 1;
        let sight = Sight { activity, mishap, order: self.count };
        self.step(|bus| bus.see(pane, sight));
    }

    fn begin(&mut self, pane: PaneId, tool: &str, arguments: Value) -> Ticket {
        self.count += 1;
        let ticket = Ticket(self.count);
        self.step(|bus| bus.call(pane, ticket, parse(tool, arguments), PATIENCE));
        ticket
    }

    /// The answer, which is then confirmed.
    fn end(&mut self, pane: PaneId, ticket: Ticket) -> Result<Value, String> {
        let answer = self.answers.remove(&ticket).expect("the call has an answer");
        self.step(|bus| bus.confirm(pane, ticket));
        answer
    }

    fn attempt(&mut self, pane: PaneId, tool: &str, arguments: Value) -> Result<Value, String> {
        let ticket = self.begin(pane, tool, arguments);
        self.end(pane, ticket)
    }

    fn call(&mut self, pane: PaneId, tool: &str, arguments: Value) -> Value {
        self.attempt(pane, tool, arguments).unwrap()
    }

    #[track_caller]
    fn refused(&mut self, pane: PaneId, tool: &str, arguments: Value, cause: &str) {
        let error = self.attempt(pane, tool, arguments).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }

    /// Gives its receipt.
    fn send(&mut self, from: PaneId, to: &str, content: &str) -> Value {
        self.call(from, "send", json!({ "to": to, "content": content }))["receipts"][0].take()
    }

    fn read(&mut self, pane: PaneId) -> Vec<String> {
        contents(&self.call(pane, "read", json!({ "limit": 100 })))
    }

    /// That it has exactly one message, with all of these in it.
    #[track_caller]
    fn has_heard(&mut self, pane: PaneId, parts: &[&str]) {
        let mail = self.read(pane);
        assert!(matches!(&mail[..], [one] if parts.iter().all(|part| one.contains(part))), "{mail:?}");
    }

    /// That it has one message for each of these.
    #[track_caller]
    fn has_heard_all(&mut self, pane: PaneId, parts: &[&str]) {
        let mail = self.read(pane);
        assert!(mail.len() == parts.len() && mail.iter().zip(parts).all(|(one, part)| one.contains(part)), "{mail:?}");
    }

    fn finish(&mut self, pane: PaneId, id: u32, status: &str) {
        self.call(pane, "update", json!({ "task_id": id, "status": status, "result": format!("result of {id}") }));
    }
}

fn contents(answer: &Value) -> Vec<String> {
    answer["messages"].as_array().unwrap().iter().map(|each| each["content"].as_str().unwrap().into()).collect()
}
