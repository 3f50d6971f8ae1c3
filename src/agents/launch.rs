//! Turns a choice into a CLI's arguments, variables and private files. It only ever adds to what the user has set.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::definition::{Addition, Definition, Mode};
use super::membership::{Membership, SERVER};
use super::template::{Json, Values, fill};
use crate::model::agent::AgentChoice;
use crate::model::mail::NOTICE_MARK;
use crate::model::pane::Environment;
use crate::model::team::BUS_ADDRESS_VARIABLE;

/// Linux takes 128 KiB in one argument.
const LONGEST_INSTRUCTIONS: usize = 100_000;
const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
const INSTRUCTIONS_FILE: &str = "instructions.md";
const ONLY_READ: &str = "These are your instructions for this whole conversation. For now, answer only \"Ready\".";

/// How the conversation begins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opening {
    /// With this id, where the CLI takes one.
    New(String),
    Resume(String),
    /// From a transcript that belongs to another folder.
    Elsewhere(PathBuf),
    /// One prompt and no terminal.
    Headless(String),
}

pub struct Wish<'a> {
    pub choice: &'a AgentChoice,
    pub opening: Opening,
    pub folders: &'a [PathBuf],
    /// The user has trusted this repository in the CLI.
    pub trusted: bool,
    /// Where `Recipe::files` will be.
    pub files: &'a Path,
    /// For a port that the CLI may open.
    pub secret: String,
    pub team: Option<&'a Membership>,
    /// For a member of a team, it has the bus's address and secret.
    pub environment: Environment,
}

#[derive(Debug, Default)]
pub struct Recipe {
    pub arguments: Vec<OsString>,
    pub environment: Environment,
    pub files: BTreeMap<PathBuf, String>,
    /// Where the launch settles it.
    pub conversation: Option<String>,
    /// Those that the hook at the start has to add.
    pub late_instructions: Option<String>,
    /// It begins with a turn of its own.
    pub has_prompt: bool,
    /// What cannot be done, a sentence each.
    pub notes: Vec<String>,
}

struct Cook<'a> {
    definition: &'a Definition,
    own: Vec<String>,
    common: Vec<(&'static str, String)>,
    config: Option<Json>,
    recipe: Recipe,
}

/// Checks the choice, and spells it as the definition does.
pub fn settle(definition: &Definition, mut choice: AgentChoice) -> Result<AgentChoice> {
    let label = definition.label();
    for field in [&mut choice.model, &mut choice.effort, &mut choice.mode, &mut choice.instructions] {
        *field = field.take().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    }
    let one_of = |kind: &str, wanted: Option<String>, names: Vec<&String>| -> Result<Option<String>> {
        let Some(wanted) = wanted else { return Ok(None) };
        ensure!(!names.is_empty(), "{label} has no choice of {kind}");
        match names.iter().find(|name| name.eq_ignore_ascii_case(&wanted)) {
            Some(name) => Ok(Some(name.to_string())),
            None => bail!("{label} has no {kind} {wanted:?}; it has {names:?}"),
        }
    };
    let modes = definition.modes.iter().filter(|mode| !mode.arguments.is_empty());
    choice.mode = one_of("permission mode", choice.mode, modes.map(|mode| &mode.name).collect())?;
    choice.effort = one_of("effort", choice.effort, definition.efforts.iter().collect())?;
    if let Some(model) = &choice.model {
        ensure!(definition.model.is_some(), "{label} has no choice of model");
        ensure!(!model.starts_with('-') && !model.contains(char::is_control), "{model:?} is no model's name");
    }
    let length = choice.instructions.as_ref().map_or(0, String::len);
    ensure!(length <= LONGEST_INSTRUCTIONS, "instructions may have at most {LONGEST_INSTRUCTIONS} bytes");
    for (name, address) in &choice.servers {
        ensure!(is_plain_word(name), "an MCP server's name has only letters, digits, - and _, unlike {name:?}");
        let is_http = ["http://", "https://"].iter().any(|scheme| address.starts_with(scheme));
        ensure!(is_http, "the address of the MCP server {name} must start with http:// or https://");
    }
    if let (Some(chosen), Some(own)) = (&choice.mode, mode_in(definition, &choice.arguments)) {
        ensure!(*chosen == own.name, "the mode is {chosen}, but the agent's arguments choose {}", own.name);
    }
    Ok(AgentChoice { agent: definition.name.clone(), ..choice })
}

/// Safe as an argument, as a key and in a path.
pub fn is_plain_word(text: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    (1..=128).contains(&text.len()) && !text.starts_with('-') && text.chars().all(is_plain)
}

/// The mode that these arguments choose; of several, one that bypasses.
pub fn mode_in<'a>(definition: &'a Definition, arguments: &[String]) -> Option<&'a Mode> {
    let words = |arguments: &[String]| -> Vec<String> {
        let flags = arguments.iter().take_while(|argument| *argument != "--");
        flags.flat_map(|argument| argument.splitn(2, '=').map(String::from)).collect()
    };
    let own = words(arguments);
    let is_used = |spelling: &Vec<String>| {
        let spelling = words(spelling);
        !spelling.is_empty() && own.windows(spelling.len()).any(|window| window == spelling)
    };
    let used = definition.modes.iter().filter(|mode| is_used(&mode.arguments) || mode.spellings.iter().any(is_used));
    used.max_by_key(|mode| mode.bypasses)
}

/// The choice must be settled.
pub fn recipe(definition: &Definition, wish: Wish) -> Result<Recipe> {
    let Wish { choice, opening, folders, trusted, files, secret, team, environment } = wish;
    let text = |path: &Path| path.to_str().map(String::from).with_context(|| format!("{path:?} is not UTF-8"));
    let url = format!("file://{}", percent_encode(files.as_os_str().as_encoded_bytes(), ESCAPED_IN_URL));
    let first = folders.first().map(|folder| text(folder)).transpose()?.unwrap_or_default();
    let common = vec![("files", text(files)?), ("files_url", url), ("folder", first), ("secret", secret)];
    let recipe = Recipe { environment, ..Recipe::default() };
    let mut cook = Cook { definition, own: choice.arguments.clone(), common, config: None, recipe };

    cook.open(&opening)?;
    let has_hooks = !matches!(opening, Opening::Headless(_)) && cook.add_hooks()?;
    for (name, addition, value) in
        [("model", &definition.model, &choice.model), ("effort", &definition.effort, &choice.effort)]
    {
        if let (Some(addition), Some(value)) = (addition, value)
            && !cook.add(addition, &[(name, value)])?
        {
            cook.recipe.notes.push(format!("The agent's own arguments choose its {name}, so {value} is not used."));
        }
    }
    let mode = definition.modes.iter().find(|mode| Some(&mode.name) == choice.mode.as_ref());
    if let Some(mode) = mode.filter(|_| mode_in(definition, &choice.arguments).is_none()) {
        cook.push(&mode.arguments, &[]);
    }
    cook.recipe.notes.extend(team.map(|team| team.check(definition, has_hooks)).transpose()?.unwrap_or_default());
    let team = team.filter(|team| team.is_on_bus());
    let role = choice.instructions.as_deref();
    if let Some(instructions) = team.map(|team| team.instructions(definition, role)).as_deref().or(role) {
        let is_told = cook.add_instructions(instructions, &text(&files.join(INSTRUCTIONS_FILE))?, has_hooks)?
            || (team.is_some() && cook.add_first_prompt(instructions, &opening)?);
        if !is_told {
            let note = format!("{} cannot be given instructions without losing its own.", definition.label());
            cook.recipe.notes.push(note);
        }
    }
    if team.is_some() {
        ensure!(
            choice.servers.iter().all(|(name, _)| name != SERVER),
            "in a team, the MCP server {SERVER} is Muster's"
        );
        cook.join_bus()?;
    }
    for folder in folders.iter().skip(1) {
        let folder = text(folder)?;
        if !cook.try_add(&definition.extra_folder, &[("extra_folder", &folder)])? {
            cook.recipe.notes.push(format!("{} is not told that it may work in {folder}.", definition.label()));
        }
    }
    for (name, address) in &choice.servers {
        if !cook.try_add(&definition.mcp, &[("name", name), ("url", address)])? {
            cook.recipe.notes.push(format!("{} cannot be given the MCP server {name} at launch.", definition.label()));
        }
    }
    if let Some(trust) = definition.trust.as_ref().filter(|_| trusted) {
        cook.push(&trust.arguments, &[]);
    }
    cook.finish(&opening)
}

impl Cook<'_> {
    fn open(&mut self, opening: &Opening) -> Result<()> {
        let (definition, rules) = (self.definition, &self.definition.conversation);
        // The user's own flags choose the first conversation. After that they would choose a stale one.
        let others = without_flags(&self.own, &rules.flags, &rules.switches);
        match opening {
            Opening::Headless(_) => {
                let headless = definition.headless.as_ref();
                self.push(
                    &headless.with_context(|| format!("{} has no headless mode", definition.label()))?.first,
                    &[],
                );
                return Ok(());
            }
            Opening::New(id) => {
                let is_ours = others == self.own && self.try_add(&rules.new, &[("id", id)])?;
                self.recipe.conversation = is_ours.then(|| id.clone());
            }
            Opening::Resume(id) => {
                ensure!(is_plain_word(id), "{id:?} is no conversation's id");
                self.own = others;
                self.recipe.conversation = self.try_add(&rules.resume, &[("id", id)])?.then(|| id.clone());
            }
            Opening::Elsewhere(transcript) => {
                self.own = others;
                self.try_add(&rules.resume_elsewhere, &[("transcript", &transcript.to_string_lossy())])?;
            }
        }
        self.add(&definition.launch, &[]).map(drop)
    }

    fn add_hooks(&mut self) -> Result<bool> {
        let Some(hooks) = &self.definition.hooks else { return Ok(false) };
        let added = self.add(&hooks.install, &[])?;
        if !added {
            let note =
                "The agent's own arguments keep Muster's hooks out, so deny rules and approvals do not reach it.";
            self.recipe.notes.push(note.into());
        }
        Ok(added)
    }

    fn add_instructions(&mut self, instructions: &str, file: &str, has_hooks: bool) -> Result<bool> {
        let definition = self.definition;
        if self.try_add(&definition.instructions, &[("instructions", instructions), ("instructions_file", file)])? {
            self.recipe.files.insert(INSTRUCTIONS_FILE.into(), instructions.into());
        } else if has_hooks && definition.hooks.as_ref().is_some_and(|hooks| hooks.answers.instructions.is_some()) {
            self.recipe.late_instructions = Some(instructions.into());
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn add_first_prompt(&mut self, instructions: &str, opening: &Opening) -> Result<bool> {
        let Some(addition) = self.definition.team.as_ref().and_then(|team| team.first_prompt.as_ref()) else {
            return Ok(false);
        };
        // A conversation that goes on has them already.
        if !matches!(opening, Opening::New(_)) {
            return Ok(true);
        }
        self.recipe.has_prompt =
            self.add(addition, &[("prompt", &format!("{NOTICE_MARK} {ONLY_READ}\n\n{instructions}"))])?;
        Ok(self.recipe.has_prompt)
    }

    fn join_bus(&mut self) -> Result<()> {
        let environment = &mut self.recipe.environment;
        spare_loopback(environment);
        let Some(team) = &self.definition.team else { return Ok(()) };
        environment.0.retain(|(name, _)| !team.unset.iter().any(|unwanted| name == &**unwanted));
        let address = environment.get(BUS_ADDRESS_VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
        if !self.add(&team.join, &[("name", SERVER), ("url", &address)])? {
            self.recipe.notes.push("The agent's own arguments keep TeamBus out.".into());
        }
        Ok(())
    }

    fn try_add(&mut self, addition: &Option<Addition>, values: &Values) -> Result<bool> {
        addition.as_ref().map_or(Ok(false), |addition| self.add(addition, values))
    }

    /// Says whether it is added.
    fn add(&mut self, addition: &Addition, values: &Values) -> Result<bool> {
        if addition.yields_to.iter().any(|flag| self.own.iter().any(|argument| is_flag(argument, flag))) {
            return Ok(false);
        }
        self.push(&addition.arguments, values);
        let values: Vec<_> = self.common.iter().map(|(name, value)| (*name, &**value)).chain(values.to_vec()).collect();
        for (name, value) in &addition.environment {
            if self.recipe.environment.get(name).is_none() {
                self.recipe.environment.set(name, fill(value, &values));
            }
        }
        if let Some(template) = &addition.config {
            let variable = self.definition.config_variable.as_ref().context("`config` needs a `config_variable`")?;
            let mut config = match (self.config.take(), self.recipe.environment.get(variable)) {
                (Some(config), _) => config,
                (None, Some(own)) => serde_json::from_slice(own.as_encoded_bytes())
                    .with_context(|| format!("cannot add to {variable}, which is not plain JSON"))?,
                (None, None) => Json::NULL,
            };
            config.merge(template, &values);
            self.config = Some(config);
        }
        for (path, file) in &addition.files {
            let stays_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(stays_inside, "the file {path:?} would lie outside the launch's folder");
            let built_in = file.built_in.as_ref().map(|name| {
                crate::config::built_in_agent_file(name).with_context(|| format!("Muster has no file {name:?}"))
            });
            self.recipe.files.insert(path.into(), built_in.transpose()?.unwrap_or(&file.text).into());
        }
        Ok(true)
    }

    fn push(&mut self, arguments: &[String], values: &Values) {
        let values: Vec<_> = self.common.iter().map(|(name, value)| (*name, &**value)).chain(values.to_vec()).collect();
        self.recipe.arguments.extend(arguments.iter().map(|argument| fill(argument, &values).into()));
    }

    fn finish(mut self, opening: &Opening) -> Result<Recipe> {
        self.recipe.arguments.extend(self.own.iter().map(Into::into));
        if let (Opening::Headless(prompt), Some(headless)) = (opening, &self.definition.headless) {
            self.push(&headless.last, &[("prompt", prompt)]);
        }
        if let (Some(variable), Some(config)) = (&self.definition.config_variable, self.config) {
            self.recipe.environment.set(variable, serde_json::to_string(&config)?);
        }
        Ok(self.recipe)
    }
}

/// A proxy cannot reach the bus, and must not see its secret. Programs differ in which spelling they prefer.
fn spare_loopback(environment: &mut Environment) {
    let proxies = ["http_proxy", "https_proxy", "all_proxy"];
    if proxies.iter().all(|name| environment.get(name).or(environment.get(&name.to_uppercase())).is_none()) {
        return;
    }
    let [lower, upper] = ["no_proxy", "NO_PROXY"].map(|name| environment.get(name).map(OsString::from));
    for (name, spared) in [("no_proxy", lower.clone().or(upper.clone())), ("NO_PROXY", upper.or(lower))] {
        let mut spared = spared.unwrap_or_default();
        // The wildcard counts only where it stands alone.
        if spared != "*" {
            spared.push(if spared.is_empty() { "127.0.0.1" } else { ",127.0.0.1" });
        }
        environment.set(name, spared);
    }
}

/// `--flag` also stands for `--flag=value`, and `key` for `key.part=value` and `--config=key=value`.
fn is_flag(argument: &str, flag: &str) -> bool {
    let starts =
        |text: &str| text.strip_prefix(flag).is_some_and(|rest| rest.is_empty() || rest.starts_with(['=', '.']));
    starts(argument) || (!flag.starts_with('-') && argument.split_once('=').is_some_and(|(_, value)| starts(value)))
}

fn without_flags(arguments: &[String], flags: &[String], switches: &[String]) -> Vec<String> {
    let (mut kept, mut rest) = (Vec::new(), arguments.iter().peekable());
    while let Some(argument) = rest.next() {
        if flags.contains(argument) {
            rest.next_if(|value| !value.starts_with('-'));
        } else if !flags.iter().chain(switches).any(|flag| argument.split('=').next() == Some(flag)) {
            kept.push(argument.clone());
        }
    }
    kept
}
