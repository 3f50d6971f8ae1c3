//! `muster config`. It reads the files itself, so it works whatever state the daemon is in.

use anyhow::{Result, ensure};

use super::output::{print_json, print_table};
use crate::base::paths::Paths;
use crate::config;
use crate::model::approval::Rule;

/// Agents' definitions are the daemon's to read, so their check is handed in.
pub fn check(paths: &Paths, json: bool, check_agents: fn(&std::path::Path) -> Result<()>) -> Result<()> {
    let settings = config::load(&paths.config_directory)?;
    let profiles = config::profiles::offers(&paths.config_directory, None)?;
    let faults: Vec<_> = profiles.iter().filter_map(|offer| offer.profile.as_ref().err().map(String::as_str)).collect();
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    check_agents(&paths.config_directory)?;
    if json {
        return print_json(&settings);
    }
    let shell = Some(settings.terminal.shell.join(" ")).filter(|shell| !shell.is_empty());
    let rules = |rules: Vec<Rule>| rules.into_iter().map(|rule| rule.text).collect::<Vec<_>>().join(", ");
    print_table([
        ["folder".into(), paths.config_directory.display().to_string()],
        ["theme".into(), settings.theme.name],
        ["keymap".into(), settings.keymap.name],
        ["font.family".into(), settings.font.family.unwrap_or_else(|| "(built in)".into())],
        ["font.size".into(), settings.font.size.to_string()],
        ["terminal.scrollback".into(), settings.terminal.scrollback.to_string()],
        ["terminal.shell".into(), shell.unwrap_or_else(|| "($SHELL)".into())],
        ["sessions.agent".into(), settings.sessions.agent.unwrap_or_else(|| "(the first installed)".into())],
        ["sessions.sleep_after".into(), settings.sessions.sleep_after.to_string()],
        ["sessions.resume_all".into(), settings.sessions.resume_all.to_string()],
        ["sessions.notifications".into(), settings.sessions.notifications.to_string()],
        ["approvals.level".into(), <&str>::from(settings.approvals.level).into()],
        ["approvals.allow".into(), rules(settings.approvals.allow)],
        ["approvals.deny".into(), rules(settings.approvals.deny)],
        ["profiles".into(), profiles.into_iter().map(|offer| offer.name).collect::<Vec<_>>().join(", ")],
    ])
}
