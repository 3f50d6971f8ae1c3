//! A CLI's own team feature: what each member is launched with, and the roster that the CLI reads.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::definition::Definition;
use super::template::fill;
use crate::host::files::{make_private_directory, unless_gone};
use crate::model::agent::AgentChoice;
use crate::model::pane::Environment;
use crate::model::session::{Member, Session};

/// Claude Code, too, takes a lock of this age for that of a process that has died.
const STALE_LOCK: Duration = Duration::from_secs(10);
const LOCK_RETRY: Duration = Duration::from_millis(20);

/// A definition's `[native_team]`. Its paths are under the CLI's home. With no `lead`, the CLI has no such feature.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct NativeTeam {
    /// What the CLI calls the lead, whatever its name in Muster.
    lead: String,
    /// Names that mean something else to the CLI.
    reserved: Vec<String>,
    /// For the user to read at the launch.
    pub gaps: Vec<String>,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    lead_instructions: String,
    member_instructions: String,
    roster: String,
    roster_text: String,
    member_text: String,
    /// A folder that is made while the roster is changed.
    lock: String,
    inbox: String,
    /// All that the team leaves on disk.
    folders: Vec<String>,
}

/// One session's team, as one CLI sees it.
pub struct Roster<'a> {
    rules: &'a NativeTeam,
    session: &'a Session,
    team: String,
}

/// With the time in it, no other session has it, even under another `MUSTER_HOME`.
pub fn team_name(session: &Session) -> String {
    format!("muster-{}-{}", session.id, session.created.0)
}

/// Whether a member with this CLI and name can be in a native team.
pub fn check(definition: &Definition, name: &str, is_lead: bool) -> Result<()> {
    let (rules, label) = (&definition.native_team, definition.label());
    ensure!(
        !rules.lead.is_empty(),
        "{name} cannot be in a native team, since {label} has no team feature that Muster can run; choose Claude Code, \
         or let the team use TeamBus"
    );
    let is_taken = rules.reserved.iter().chain([&rules.lead]).any(|taken| taken.eq_ignore_ascii_case(name));
    ensure!(is_lead || !is_taken, "{label} keeps the name {name} for the lead of a native team; choose another");
    Ok(())
}

impl<'a> Roster<'a> {
    pub fn new(definition: &'a Definition, session: &'a Session) -> Self {
        Self { rules: &definition.native_team, session, team: team_name(session) }
    }

    fn is_lead(&self, member: &Member) -> bool {
        self.session.team.as_ref().is_some_and(|team| team.lead == member.pane)
    }

    fn name_of(&self, member: &'a Member) -> &'a str {
        if self.is_lead(member) { &self.rules.lead } else { &member.name }
    }

    fn fill(&self, template: &str, more: &[(&str, &str)]) -> String {
        let created = self.session.created.0.to_string();
        fill(template, &[&[("team", &*self.team), ("lead", &self.rules.lead), ("created", &created)], more].concat())
    }

    fn fill_for(&self, template: &str, member: &Member) -> String {
        let folder = self.session.checkouts_of(member).first().map(|first| first.path.to_string_lossy());
        let folder = folder.unwrap_or_default();
        self.fill(template, &[("name", self.name_of(member)), ("role", &member.seat.role), ("folder", &folder)])
    }

    /// Only a path with the team's name in it is the team's alone, and so safe to write and delete.
    fn path(&self, home: &Path, template: &str, name: &str) -> Result<PathBuf> {
        let path = PathBuf::from(self.fill(template, &[("name", name)]));
        let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside && template.contains("{team}"), "the path {template:?} must be relative, and hold {{team}}");
        Ok(home.join(path))
    }

    pub fn folders(&self, home: &Path) -> Result<Vec<PathBuf>> {
        self.rules.folders.iter().map(|folder| self.path(home, folder, "")).collect()
    }

    /// Makes a launch that of this member.
    pub fn enrol(&self, member: &Member, choice: &mut AgentChoice, environment: &mut Environment) {
        choice.arguments.splice(..0, self.rules.arguments.iter().map(|argument| self.fill_for(argument, member)));
        for (name, value) in &self.rules.environment {
            environment.set(name, self.fill_for(value, member));
        }
        let rules = self.rules;
        let added = if self.is_lead(member) { &rules.lead_instructions } else { &rules.member_instructions };
        let parts: Vec<_> = choice.instructions.take().into_iter().chain([self.fill_for(added, member)]).collect();
        choice.instructions = Some(parts.join("\n\n").trim().to_owned()).filter(|text| !text.is_empty());
    }

    fn text(&self) -> String {
        let members = self.session.members.iter().map(|member| self.fill_for(&self.rules.member_text, member));
        self.fill(&self.rules.roster_text, &[("members", &members.collect::<Vec<_>>().join(",\n"))])
    }

    /// Replaces the roster at one stroke, and drops the mail of those who have left. It blocks.
    pub fn write(&self, home: &Path, departed: &[String]) -> Result<()> {
        let roster = self.path(home, &self.rules.roster, "")?;
        let folder = roster.parent().context("a roster needs a folder")?;
        make_private_directory(folder)?;
        let lock = self.path(home, &self.rules.lock, "")?;
        take_lock(&lock).with_context(|| format!("cannot make {lock:?}"))?;
        let written = tempfile::NamedTempFile::new_in(folder).and_then(|draft| {
            fs::write(draft.path(), self.text())?;
            draft.persist(&roster).map_err(|failure| failure.error)
        });
        unless_gone(fs::remove_dir(&lock)).with_context(|| format!("cannot remove {lock:?}"))?;
        written.with_context(|| format!("cannot write {roster:?}"))?;
        for name in departed {
            let inbox = self.path(home, &self.rules.inbox, name)?;
            unless_gone(fs::remove_file(&inbox)).with_context(|| format!("cannot remove {inbox:?}"))?;
        }
        Ok(())
    }
}

/// A running member changes the roster too, and would otherwise put back the one that it had read.
fn take_lock(lock: &Path) -> std::io::Result<()> {
    loop {
        match fs::create_dir(lock) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            taken => return taken,
        }
        let made = fs::metadata(lock).and_then(|lock| lock.modified());
        if made.is_ok_and(|made| made.elapsed().unwrap_or_else(|ahead| ahead.duration()) > STALE_LOCK) {
            unless_gone(fs::remove_dir(lock))?;
        } else {
            std::thread::sleep(LOCK_RETRY);
        }
    }
}
