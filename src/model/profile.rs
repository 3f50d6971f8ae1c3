//! Launch profiles: which agents a team has, and how they work together.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::agent::AgentChoice;
use super::layout::Preset;
use super::team::{EVERYONE, MUSTER, USER};
use crate::base::text::is_unprintable;

/// With replicas counted.
pub const MOST_MEMBERS: usize = 256;
pub const MOST_PANES: usize = 16;
pub const MOST_CAPABILITIES: usize = 32;
/// In characters.
pub const LONGEST_NAME: usize = 32;
pub const LONGEST_CAPABILITY: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// Its file's name, without the ending.
    pub name: String,
    pub description: String,
    pub rules: Rules,
    /// The name of one of the roles, which has one replica.
    pub lead: String,
    /// In `Main`, the large pane is the lead's.
    pub layout: Preset,
    pub roles: Vec<Role>,
    pub panes: Vec<ExtraPane>,
}

/// How a team works together. They are stored with its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    /// The CLI's own team feature takes the place of TeamBus.
    pub native: bool,
    /// The lead may not edit, run commands or hold a task.
    pub delegate_only: bool,
    /// A wait lasts as long as the member's CLI allows, and not just a moment.
    pub blocking_waits: bool,
    /// A member that would end its turn is told to wait instead.
    pub wait_before_stop: bool,
    /// How many messages may answer one another, with no word from the user and no task finished. Zero has no limit.
    pub longest_exchange: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            native: false,
            delegate_only: false,
            blocking_waits: false,
            wait_before_stop: false,
            longest_exchange: 40,
        }
    }
}

/// One line of a roster. With several replicas, its members are `NAME-1`, `NAME-2` and so on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    /// Its `instructions` are the role's prompt. With no agent, it is the one that the launch chose.
    pub choice: AgentChoice,
    pub replicas: u32,
    /// In lower case.
    pub capabilities: Vec<String>,
    pub own_worktree: bool,
    /// It starts when there is first mail or a task for it.
    pub lazy: bool,
}

/// A pane beside the agents, such as a dev server.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExtraPane {
    pub name: String,
    /// A shell line. Empty for the user's shell.
    pub command: String,
}

/// A profile that can be chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProfileOffer {
    pub name: String,
    pub source: Source,
    /// The error has file, line and cause.
    pub profile: Result<Profile, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    BuiltIn,
    User(PathBuf),
    Repository {
        path: PathBuf,
        /// All of the file, for the user to read.
        text: String,
        /// What `TeamRequest::Trust` takes. It changes with what the file says.
        digest: String,
        trusted: bool,
    },
}

/// Why a profile cannot be launched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub part: Part,
    /// As the file spells it.
    pub key: &'static str,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Top,
    Role(usize),
    Pane(usize),
}

/// Whether the name means someone else in mail.
pub fn is_reserved(name: &str) -> bool {
    [USER, MUSTER, EVERYONE].iter().any(|reserved| reserved.eq_ignore_ascii_case(name))
}

/// A name becomes part of branches, arguments and typed notices.
fn check_name(kind: &str, name: &str) -> Result<(), String> {
    let fits = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.chars().all(fits);
    match name {
        "" => Err(format!("a {kind} needs a name")),
        _ if !is_plain => Err(format!("a name is a letter and then letters, digits, - and _, unlike {name:?}")),
        _ if name.len() > LONGEST_NAME => Err(format!("a name has at most {LONGEST_NAME} characters, unlike {name:?}")),
        _ => Ok(()),
    }
}

impl Default for Role {
    fn default() -> Self {
        let (name, choice, capabilities) = Default::default();
        Self { name, choice, replicas: 1, capabilities, own_worktree: false, lazy: false }
    }
}

impl Role {
    pub fn member_names(&self) -> impl Iterator<Item = String> {
        let name = |number| if self.replicas == 1 { self.name.clone() } else { format!("{}-{number}", self.name) };
        (1..=self.replicas).map(name)
    }

    /// With its capabilities in lower case, and each once.
    pub fn tidied(mut self) -> Self {
        let mut seen = BTreeSet::new();
        let capabilities = self.capabilities.iter().map(|capability| capability.trim().to_lowercase());
        self.capabilities = capabilities.filter(|each| !each.is_empty() && seen.insert(each.clone())).collect();
        Self { name: self.name.trim().into(), ..self }
    }

    /// The error has the key that is at fault, and the cause.
    pub fn check(&self, rules: &Rules) -> Result<(), (&'static str, String)> {
        let Self { name, choice, capabilities, .. } = self;
        check_name("member", name).map_err(|cause| ("name", cause))?;
        let is_odd = |word: &&String| word.chars().count() > LONGEST_CAPABILITY || word.contains(is_unprintable);
        Err(if is_reserved(name) {
            ("name", format!("no member may be called {name}, which has its own meaning in mail"))
        } else if !(1..=MOST_MEMBERS).contains(&(self.replicas as usize)) {
            ("replicas", format!("{name} must have from 1 to {MOST_MEMBERS} replicas"))
        } else if capabilities.len() > MOST_CAPABILITIES {
            ("capabilities", format!("{name} has more than {MOST_CAPABILITIES} capabilities"))
        } else if let Some(odd) = capabilities.iter().find(is_odd) {
            (
                "capabilities",
                format!("a capability is one line of up to {LONGEST_CAPABILITY} characters, unlike {odd:?}"),
            )
        } else if choice.arguments.iter().any(|argument| argument.contains('\0')) {
            ("arguments", format!("an argument of {name} has a null character"))
        } else if choice.instructions.as_ref().is_some_and(|prompt| prompt.contains('\0')) {
            ("prompt", format!("the prompt of {name} has a null character"))
        } else if self.lazy && rules.native {
            ("start", format!("{name} cannot be lazy, since a native team's mail starts nobody"))
        } else {
            return Ok(());
        })
    }
}

impl Profile {
    pub fn member_names(&self) -> impl Iterator<Item = String> {
        self.roles.iter().flat_map(Role::member_names)
    }

    /// Whether its agents exist and take its choices is known only at a launch.
    pub fn check(&self) -> Result<(), Fault> {
        let fault = |part, key, cause| Err(Fault { part, key, cause });
        if self.roles.is_empty() {
            return fault(Part::Top, "member", "a profile needs at least one [[member]]".into());
        }
        let (mut names, mut count) = (BTreeSet::new(), 0);
        for (index, role) in self.roles.iter().enumerate() {
            role.check(&self.rules).or_else(|(key, cause)| fault(Part::Role(index), key, cause))?;
            count += role.replicas as usize;
            if count > MOST_MEMBERS {
                return fault(Part::Role(index), "replicas", format!("a team has at most {MOST_MEMBERS} members"));
            }
            // A task can be kept for a role, so the name of one with replicas is taken too.
            let mut own = role.member_names().chain((role.replicas > 1).then(|| role.name.clone()));
            if let Some(name) = own.find(|name| !names.insert(name.to_lowercase())) {
                return fault(Part::Role(index), "name", format!("two members would be called {name}"));
            }
        }
        match self.roles.iter().find(|role| role.name.eq_ignore_ascii_case(&self.lead)) {
            None => return fault(Part::Top, "lead", format!("the lead {:?} is not one of the members", self.lead)),
            Some(Role { name, replicas: 2.., .. }) => {
                return fault(Part::Top, "lead", format!("{name} has several replicas, so it cannot be the lead"));
            }
            Some(_) => {}
        }
        let mut names = BTreeSet::new();
        for (index, ExtraPane { name, command }) in self.panes.iter().enumerate() {
            let part = Part::Pane(index);
            check_name("pane", name).or_else(|cause| fault(part, "name", cause))?;
            if index == MOST_PANES {
                return fault(part, "name", format!("a team has at most {MOST_PANES} extra panes"));
            } else if !names.insert(name.to_lowercase()) {
                return fault(part, "name", format!("two panes are called {name}"));
            } else if command.contains('\0') {
                return fault(part, "command", format!("the command of {name} has a null character"));
            }
        }
        Ok(())
    }
}
