//! The scripted agent: its turns, and the steps that the lead and the workers share.

use std::collections::hash_map::DefaultHasher;
use std::hash::{Hash, Hasher};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::console::{Console, Stop};
use super::repository::Checkout;
use super::view::Tone;
use crate::client::bus::Bus;
use crate::model::mail::NOTICE_MARK;
use crate::model::team::MUSTER;

/// Starts the mail by which a worker passes the user's words on.
const RELAYED: &str = "The user says: ";
const MOST_SHOWN: usize = 6;

#[derive(Deserialize)]
pub struct Team {
    pub you: String,
    pub lead: String,
    pub members: Vec<Teammate>,
}

#[derive(Deserialize)]
pub struct Teammate {
    pub name: String,
    pub branch: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Card {
    pub id: u32,
    pub key: String,
    pub title: String,
    pub brief: String,
    pub holder: Option<String>,
    pub depends_on: Vec<u32>,
    pub builds_on: Vec<Groundwork>,
}

#[derive(Deserialize)]
pub struct Groundwork {
    pub id: u32,
    pub branch: Option<String>,
}

#[derive(Deserialize)]
struct Mail {
    messages: Vec<Letter>,
    has_more: bool,
}

#[derive(Deserialize)]
struct Letter {
    from: String,
    content: String,
}

/// It remembers nothing of the work: the board and the repository tell it what is next, also after a restart.
pub struct Agent<'a> {
    pub console: &'a mut Console,
    pub bus: Bus,
    pub team: Team,
    pub checkout: Checkout,
}

pub fn run() -> Result<()> {
    let bus = Bus::from_environment().context("the scripted agent runs only in the team of `muster demo`")?;
    let team: Team = serde_json::from_value(bus.call("bus_teammates", json!({}))?)?;
    let checkout = Checkout::open(std::env::current_dir()?, &team.you)?;
    let mut console = Console::open()?;
    let Err(end) = Agent { console: &mut console, bus, team, checkout }.live();
    console.close()?;
    if end.is::<Stop>() { Ok(()) } else { Err(end) }
}

impl Agent<'_> {
    fn live(&mut self) -> Result<std::convert::Infallible> {
        self.console.show(Tone::Heading, &format!("{} · scripted demo agent", self.team.you));
        self.console.show(Tone::Aside, "No model and no account. The mail, the tasks and git are real.");
        let mut ending = ("idle", String::new());
        loop {
            let words = self.console.rest(ending.0, &ending.1)?;
            ending = match self.turn(&words) {
                Ok(Some(news)) => ("done", news),
                Ok(None) => ("idle", String::new()),
                Err(error) if error.downcast_ref() == Some(&Stop::Ended) => return Err(error),
                Err(error) => {
                    self.console.show(Tone::Failed, &format!("{error:#}. Type anything to go on."));
                    if error.is::<Stop>() { ("idle", String::new()) } else { ("error", format!("{error:#}")) }
                }
            };
        }
    }

    /// Gives news only when the user should look, since each turn that ends as done is announced.
    fn turn(&mut self, words: &str) -> Result<Option<String>> {
        let is_notice = words.starts_with(NOTICE_MARK);
        if !is_notice {
            self.console.show(Tone::User, words);
            self.team = self.call("bus_teammates", json!({}))?;
        }
        let relayed = self.read_mail()?;
        if self.is_lead() {
            return self.lead(if is_notice { relayed } else { Some(words.into()) });
        }
        if !self.work()? && !is_notice {
            let lead = self.team.lead.clone();
            self.say(&format!("I only follow a script, so I will pass that on to {lead}."));
            self.send(&lead, &format!("{RELAYED}{words}"))?;
        }
        Ok(None)
    }

    fn is_lead(&self) -> bool {
        self.team.you == self.team.lead
    }

    /// Gives the user's words, if they are in it.
    pub fn read_mail(&mut self) -> Result<Option<String>> {
        let mut letters = Vec::new();
        loop {
            let Mail { messages, has_more } = self.call("bus_read", json!({"limit": 100}))?;
            letters.extend(messages);
            if !has_more {
                break;
            }
        }
        for Letter { from, content } in letters.iter().take(MOST_SHOWN) {
            let gist =
                content.split_inclusive("\". ").next().and_then(|start| start.lines().next()).unwrap_or_default();
            self.console.show(Tone::Mail, &if from == MUSTER { gist.into() } else { format!("{from}: {content}") });
        }
        if letters.len() > MOST_SHOWN {
            self.console.show(Tone::Mail, &format!("and {} more", letters.len() - MOST_SHOWN));
        }
        if !self.is_lead() && letters.iter().any(|letter| letter.from == self.team.lead) {
            self.think("Answering", 1.0)?;
            self.send(&self.team.lead.clone(), "Thanks, noted.")?;
        }
        Ok(letters.iter().find_map(|letter| letter.content.strip_prefix(RELAYED).map(String::from)))
    }

    pub fn call<Answer: DeserializeOwned>(&mut self, tool: &str, arguments: Value) -> Result<Answer> {
        serde_json::from_value(self.bus.call(tool, arguments)?).with_context(|| format!("cannot read what {tool} gave"))
    }

    /// A call that is shown, and whose answer does not matter.
    pub fn tell(&mut self, tool: &str, subject: &str, arguments: Value) -> Result<()> {
        self.console.show(Tone::Tool, &format!("{tool} {subject}"));
        self.bus.call(tool, arguments).map(drop)
    }

    pub fn send(&mut self, to: &str, content: &str) -> Result<()> {
        self.tell("bus_send", &format!("to {to}"), json!({"to": to, "content": content}))
    }

    pub fn say(&mut self, text: &str) {
        self.console.show(Tone::Speech, text);
    }

    /// Each agent has a pace of its own, so that a large team does not move in step.
    pub fn think(&mut self, activity: &str, seconds: f64) -> Result<()> {
        let mut hasher = DefaultHasher::new();
        (&self.team.you, activity).hash(&mut hasher);
        self.console.think(activity, seconds * (0.6 + (hasher.finish() % 100) as f64 / 125.0))
    }

    /// Shows the file's first lines as well.
    pub fn write(&mut self, file: &str, text: &str) -> Result<()> {
        self.console.show(Tone::Tool, &format!("Write {file}"));
        for line in text.lines().filter(|line| !line.is_empty()).take(MOST_SHOWN) {
            self.console.show(Tone::Added, line);
            self.think("Writing", 0.3)?;
        }
        self.checkout.write(file, text)
    }

    /// Says whether there was anything to commit.
    pub fn commit(&mut self, path: &str, subject: &str) -> Result<bool> {
        let Some(commit) = self.checkout.commit(path, subject)? else { return Ok(false) };
        self.console.show(Tone::Tool, "git commit");
        self.console.show(Tone::Output, &format!("{commit} {subject}"));
        Ok(true)
    }

    pub fn merge(&mut self, branch: &str) -> Result<()> {
        self.console.show(Tone::Tool, &format!("git merge {branch}"));
        self.checkout.merge(branch)
    }

    /// Runs the project's tests: those that are named, or else all. Gives their tally, or fails with the first fault.
    pub fn check(&mut self, name: Option<&str>) -> Result<String> {
        let arguments: Vec<_> = std::iter::once("check.sh").chain(name).collect();
        self.console.show(Tone::Tool, &format!("sh {}", arguments.join(" ")));
        self.think("Running the tests", 1.5)?;
        let ran = self.checkout.run("sh", &arguments)?;
        anyhow::ensure!(ran.succeeded, "The tests fail: {}", ran.output.lines().next().unwrap_or_default());
        self.console.show(Tone::Passed, &ran.output);
        Ok(ran.output)
    }
}
