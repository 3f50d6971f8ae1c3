//! A profile's file, read into a value that is valid.

use std::path::Path;

use strum::VariantNames;

use crate::config::error::{ConfigError, plain, unknown};
use crate::config::source::{Field, Source};
use crate::model::agent::AgentChoice;
use crate::model::layout::Preset;
use crate::model::profile::{ExtraPane, Fault, MOST_MEMBERS, Part, Profile, Role, Rules};

/// The words for false and for true.
pub const WORKTREES: [&str; 2] = ["shared", "own"];
pub const STARTS: [&str; 2] = ["now", "lazy"];
pub const LAYOUT: Preset = Preset::Main;

const TOP_KEYS: [&str; 10] = [
    "description",
    "lead",
    "layout",
    "native",
    "delegate_only",
    "blocking_waits",
    "wait_before_stop",
    "longest_exchange",
    "member",
    "pane",
];
const LONGEST_EXCHANGE: usize = 1_000_000;

pub fn profile(path: &Path, name: &str, text: &str) -> Result<Profile, ConfigError> {
    let source = Source::parse(path, text)?;
    let root = source.root();
    let [description, lead, layout, native, delegate_only, blocking_waits, wait_before_stop, longest, members, panes] =
        root.only(TOP_KEYS)?;
    let (members, panes, usual) = (members.tables()?, panes.tables()?, Rules::default());
    // TOML gives a key to the table above it, which surprises someone who adds a line at the end.
    for table in members.iter().chain(&panes) {
        if let Some(stray) = table.sort(TOP_KEYS)?.0.iter().find(|field| field.is_present() && !field.is_table()) {
            return Err(stray.error(format_args!("{} must come before the first [[member]] or [[pane]]", stray.key)));
        }
    }
    let roles = members.iter().map(role).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<_> = roles.iter().map(|role| role.name.as_str()).collect();
    let lead = if names.is_empty() { None } else { one_of(&lead, "member", &names)? };
    let layout = one_of(&layout, "layout", Preset::VARIANTS)?.and_then(|index| Preset::VARIANTS[index].parse().ok());
    let profile = Profile {
        name: name.into(),
        description: words(&description)?.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "),
        rules: Rules {
            native: native.flag()?.unwrap_or(usual.native),
            delegate_only: delegate_only.flag()?.unwrap_or(usual.delegate_only),
            blocking_waits: blocking_waits.flag()?.unwrap_or(usual.blocking_waits),
            wait_before_stop: wait_before_stop.flag()?.unwrap_or(usual.wait_before_stop),
            longest_exchange: longest.count(0..=LONGEST_EXCHANGE)?.map_or(usual.longest_exchange, |count| count as u32),
        },
        lead: names.get(lead.unwrap_or(0)).copied().unwrap_or_default().into(),
        layout: layout.unwrap_or(LAYOUT),
        roles,
        panes: panes.iter().map(pane).collect::<Result<_, _>>()?,
    };
    let Err(Fault { part, key, cause }) = profile.check() else { return Ok(profile) };
    let table = match part {
        Part::Top => &root,
        Part::Role(index) => &members[index],
        Part::Pane(index) => &panes[index],
    };
    let ([field], _) = table.sort([key])?;
    Err(field.error(cause))
}

fn role(table: &Field) -> Result<Role, ConfigError> {
    let [name, prompt, agent, model, effort, mode, arguments, replicas, capabilities, worktree, start] =
        table.only([
            "name",
            "prompt",
            "agent",
            "model",
            "effort",
            "mode",
            "arguments",
            "replicas",
            "capabilities",
            "worktree",
            "start",
        ])?;
    let role = Role {
        name: words(&name)?.unwrap_or_default(),
        choice: AgentChoice {
            agent: words(&agent)?.unwrap_or_default(),
            model: words(&model)?,
            effort: words(&effort)?,
            mode: words(&mode)?,
            instructions: words(&prompt)?,
            servers: Vec::new(),
            arguments: texts(&arguments)?,
        },
        replicas: replicas.count(1..=MOST_MEMBERS)?.unwrap_or(1) as u32,
        capabilities: texts(&capabilities)?,
        own_worktree: one_of(&worktree, "worktree", &WORKTREES)? == Some(1),
        lazy: one_of(&start, "start", &STARTS)? == Some(1),
    };
    Ok(role.tidied())
}

fn pane(table: &Field) -> Result<ExtraPane, ConfigError> {
    let [name, command] = table.only(["name", "command"])?;
    Ok(ExtraPane { name: words(&name)?.unwrap_or_default(), command: words(&command)?.unwrap_or_default() })
}

/// Blank text is as none.
fn words(field: &Field) -> Result<Option<String>, ConfigError> {
    Ok(field.text()?.filter(|text| !text.is_empty()).map(String::from))
}

fn texts(list: &Field) -> Result<Vec<String>, ConfigError> {
    let text = |each: &Field| each.as_exact_text().map(String::from).ok_or_else(|| each.expected("texts in quotes"));
    list.elements()?.iter().map(text).collect()
}

fn one_of(field: &Field, kind: &str, choices: &[&str]) -> Result<Option<usize>, ConfigError> {
    let Some(word) = words(field)? else { return Ok(None) };
    let same_letters = choices.iter().position(|choice| choice.eq_ignore_ascii_case(&word));
    let index = same_letters.or_else(|| choices.iter().position(|choice| plain(choice) == plain(&word)));
    index.map(Some).ok_or_else(|| field.error(unknown(kind, &word, choices)))
}
