//! The definitions that can be chosen, and which of their programs are installed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, ensure};

use super::definition::{Definition, Moment};
use crate::config::{self, AgentFiles, ConfigError};
use crate::model::agent::AgentOffer;
use crate::model::pane::Environment;

/// Of the installed agents, the first in this order is the default.
const ORDER: [&str; 6] = ["claude", "codex", "opencode", "gemini", "cursor", "flashskyai"];
/// A process with one of these names runs the script in its first argument.
const INTERPRETERS: [&str; 7] = ["node", "MainThread", "bun", "python", "python3", "sh", "bash"];

static BUILT_IN: LazyLock<AgentFiles<Arc<Definition>>> = LazyLock::new(|| named(config::built_in_agents()));

pub struct Catalog(AgentFiles<Arc<Definition>>);

fn named(files: AgentFiles<Definition>) -> AgentFiles<Arc<Definition>> {
    let name = |(name, read): (String, Result<Definition, ConfigError>)| {
        (name.clone(), read.map(|definition| Arc::new(Definition { name, ..definition })))
    };
    files.into_iter().map(name).collect()
}

impl Catalog {
    pub fn built_in() -> Self {
        Self::with(Vec::new())
    }

    /// A user's file replaces the built-in one of its name.
    pub fn load(config_directory: &Path) -> Result<Self> {
        Ok(Self::with(named(config::own_agents(config_directory)?)))
    }

    fn with(own: AgentFiles<Arc<Definition>>) -> Self {
        let mut all = BUILT_IN.clone();
        all.retain(|(name, _)| own.iter().all(|(replacement, _)| replacement != name));
        all.extend(own);
        all.sort_by_key(|(name, _)| ORDER.iter().position(|each| each == name).unwrap_or(ORDER.len()));
        Self(all)
    }

    fn listed(&self) -> impl Iterator<Item = &(String, Result<Arc<Definition>, ConfigError>)> {
        self.0.iter().filter(|(_, read)| !read.as_ref().is_ok_and(|definition| definition.hidden))
    }

    fn sound(&self) -> impl Iterator<Item = &Arc<Definition>> {
        self.listed().filter_map(|(_, read)| read.as_ref().ok())
    }

    /// By its name, or else by its program's.
    pub fn get(&self, wanted: &str) -> Result<Arc<Definition>> {
        let wanted = wanted.trim();
        if let Some((_, read)) = self.0.iter().find(|(name, _)| *name == wanted.to_lowercase()) {
            return Ok(read.clone()?);
        }
        self.sound().find(|definition| definition.program.eq_ignore_ascii_case(wanted)).cloned().ok_or_else(|| {
            let names: Vec<_> = self.listed().map(|(name, _)| name.as_str()).collect();
            anyhow!("there is no agent {wanted:?}; the agents are {}", names.join(", "))
        })
    }

    /// With no name, the first that is installed. Also gives its program.
    pub fn installed(&self, name: &str, environment: &Environment) -> Result<(Arc<Definition>, PathBuf)> {
        if name.trim().is_empty() {
            let first = self.sound().find_map(|each| Some((each.clone(), find_program(each, environment)?)));
            return first.context("no agent is installed; `muster agent list` shows how to get one");
        }
        let definition = self.get(name)?;
        let (program, Definition { install_hint, .. }) = (find_program(&definition, environment), &*definition);
        ensure!(program.is_some(), "{} is not on the PATH. {install_hint}", definition.program);
        Ok((definition, program.unwrap_or_default()))
    }

    /// A broken definition is offered with its fault, and no program.
    pub fn offers(&self, environment: &Environment) -> Vec<AgentOffer> {
        let offer = |(name, read): &(String, Result<Arc<Definition>, ConfigError>)| match read {
            Ok(definition) => AgentOffer {
                name: name.clone(),
                label: definition.label().into(),
                program: find_program(definition, environment),
                install_hint: definition.install_hint.clone(),
                fault: None,
                models: definition.models.clone(),
                efforts: definition.efforts.clone(),
                modes: definition.modes.iter().filter(|mode| !mode.arguments.is_empty()).map(Into::into).collect(),
                gaps: gaps(definition),
            },
            Err(fault) => AgentOffer {
                name: name.clone(),
                label: name.clone(),
                fault: Some(fault.to_string()),
                ..Default::default()
            },
        };
        self.listed().map(offer).collect()
    }

    /// The agent that a process is.
    pub fn recognise(&self, process: &str, arguments: &[OsString]) -> Option<Arc<Definition>> {
        let is_flag = |argument: &&OsString| argument.as_encoded_bytes().starts_with(b"-");
        let script = arguments.iter().find(|each| !is_flag(each)).filter(|_| INTERPRETERS.contains(&process));
        // `sh -c claude` is a shell until it has become the agent.
        let script = script.filter(|_| arguments.iter().take_while(is_flag).all(|flag| flag != "-c"));
        let name = script.map_or(Path::new(process), Path::new).file_name()?;
        self.sound().find(|definition| Path::new(&definition.program).file_name() == Some(name)).cloned()
    }
}

/// Fails with the first fault in the user's definitions.
pub fn check(config_directory: &Path) -> Result<()> {
    Ok(config::own_agents::<Definition>(config_directory)?.into_iter().try_for_each(|(_, read)| read.map(drop))?)
}

fn find_program(definition: &Definition, environment: &Environment) -> Option<PathBuf> {
    which::which_in(&definition.program, environment.get("PATH"), environment.get("HOME").unwrap_or("/".as_ref())).ok()
}

/// Those that the definition states, and those that follow from what it lacks.
pub fn gaps(definition: &Definition) -> Vec<String> {
    let answers = definition.hooks.as_ref().map(|hooks| &hooks.answers);
    let lacks = [
        (!definition.has_hook(Moment::BeforeTool), "Muster's deny rules do not reach its tool calls."),
        (answers.is_none_or(|answers| answers.allow.is_none()), "Muster's approval levels do not answer its prompts."),
        (definition.conversation.resume.is_none(), "It starts a new conversation after a restart."),
        (definition.team.is_none(), "In a team it gets no tools, and can reach the bus only by `muster bus`."),
    ];
    let lacks = lacks.into_iter().filter(|(holds, _)| *holds).map(|(_, gap)| gap.to_owned());
    lacks.chain(definition.gaps.iter().cloned()).collect()
}
