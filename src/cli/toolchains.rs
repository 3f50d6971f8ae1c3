//! Finds a repository's languages and commands, by the rules in `templates/toolchains.json`. Runs none of them.
//!
//! A rule is a list: its values, then conditions of which one must hold, if there are any. The first rule that holds
//! wins. A condition is a path, `*.EXTENSION`, `PATH has TEXT`, `script NAME` (in `package.json`) or `target NAME`
//! (in `Makefile`).

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

const RULES: &str = include_str!("../../templates/toolchains.json");
const MOST_BYTES: u64 = 4 << 20;
const DEEPEST: usize = 2;
const MOST_PROJECTS: usize = 20;
/// What these hold is not the repository's own product.
const PASSED: [&str; 12] = [
    "build",
    "dist",
    "docs",
    "examples",
    "fixtures",
    "node_modules",
    "target",
    "test",
    "tests",
    "third_party",
    "vendor",
    "venv",
];

type Rule = Vec<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Toolchain {
    name: String,
    /// Names that fit better.
    #[serde(default)]
    names: Vec<Rule>,
    when: Vec<String>,
    /// What `{runner}` stands for in a command.
    #[serde(default)]
    runners: Vec<Rule>,
    /// Each has two values: its job, and the command.
    commands: Vec<Rule>,
    advice: String,
}

pub struct Project {
    pub language: String,
    /// Empty for the top.
    pub folder: String,
    pub commands: Vec<(String, String)>,
    pub advice: String,
}

/// A project covers those of the same toolchain below it, as a workspace does its members.
pub fn find(top: &Path) -> Result<Vec<Project>> {
    let toolchains: Vec<Toolchain> = serde_json::from_str(RULES)?;
    let mut projects = Vec::new();
    let mut folders = VecDeque::from([(Vec::<String>::new(), toolchains.iter().collect::<Vec<_>>())]);
    while let Some((way, mut wanted)) = folders.pop_front().filter(|_| projects.len() < MOST_PROJECTS) {
        let path = top.join(way.join("/"));
        let Ok(names) = names_in(&path) else { continue };
        let folder = Folder { path: &path, names: &names };
        for toolchain in wanted.extract_if(.., |toolchain| folder.has_any(&toolchain.when)) {
            projects.extend(folder.project(toolchain, way.join("/")));
        }
        // Only the top's Makefile is meant to be run by hand.
        wanted.retain(|toolchain| toolchain.when != ["Makefile"]);
        // The name goes into text that agents obey, so only a plain one will do.
        let is_plain = |name: &str| name.chars().all(|each| each.is_alphanumeric() || "-_.".contains(each));
        for name in names.iter().filter(|name| way.len() < DEEPEST && is_plain(name) && !name.starts_with('.')) {
            let inner = path.join(name);
            if !PASSED.contains(&name.as_str()) && inner.is_dir() && !inner.is_symlink() && !inner.join(".git").exists()
            {
                folders.push_back(([&way[..], std::slice::from_ref(name)].concat(), wanted.clone()));
            }
        }
    }
    Ok(projects)
}

pub fn names_in(folder: &Path) -> std::io::Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// Empty for what is no readable, plain file.
pub fn read(path: &Path) -> String {
    let mut bytes = Vec::new();
    if path.is_file() && File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)).is_ok() {
        return String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into();
    }
    String::new()
}

struct Folder<'own> {
    path: &'own Path,
    names: &'own [String],
}

impl Folder<'_> {
    fn project(&self, toolchain: &Toolchain, folder: String) -> Option<Project> {
        let choose = |rules: &[Rule]| rules.iter().find(|rule| self.has_any(&rule[1..])).map(|rule| rule[0].clone());
        let runner = choose(&toolchain.runners).unwrap_or_default();
        let mut commands: Vec<(String, String)> = Vec::new();
        for rule in &toolchain.commands {
            if commands.iter().all(|(job, _)| *job != rule[0]) && self.has_any(&rule[2..]) {
                commands.push((rule[0].clone(), rule[1].replace("{runner}", &runner).trim().into()));
            }
        }
        let language = choose(&toolchain.names).unwrap_or_else(|| toolchain.name.clone());
        (!commands.is_empty()).then(|| Project { language, folder, commands, advice: toolchain.advice.clone() })
    }

    fn has_any(&self, conditions: &[String]) -> bool {
        conditions.is_empty() || conditions.iter().any(|condition| self.has(condition))
    }

    fn has(&self, condition: &str) -> bool {
        let text = |name: &str| read(&self.path.join(name));
        if let Some((file, wanted)) = condition.split_once(" has ") {
            text(file).contains(wanted)
        } else if let Some(name) = condition.strip_prefix("script ") {
            let package: serde_json::Value = serde_json::from_str(&text("package.json")).unwrap_or_default();
            // `npm init` leaves a test script that only complains.
            package["scripts"][name].as_str().is_some_and(|script| !script.contains("no test specified"))
        } else if let Some(name) = condition.strip_prefix("target ") {
            let makefile = text("Makefile");
            let mut rules =
                makefile.lines().filter(|line| !line.starts_with(['\t', '#'])).filter_map(|line| line.split_once(':'));
            rules.any(|(targets, rest)| {
                let is_variable = targets.contains('=') || rest.trim_start_matches(':').starts_with('=');
                !is_variable && targets.split_whitespace().any(|target| target == name)
            })
        } else if let Some(extension) = condition.strip_prefix('*') {
            self.names.iter().any(|name| name.ends_with(extension))
        } else {
            self.path.join(condition).exists()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_has_its_values_and_each_runner_a_last_resort() {
        for toolchain in serde_json::from_str::<Vec<Toolchain>>(RULES).unwrap() {
            let Toolchain { name, names, when, runners, commands, .. } = &toolchain;
            assert!(!when.is_empty() && names.iter().chain(commands).all(|rule| rule.len() >= 2), "{name}");
            let needs_runner = commands.iter().any(|rule| rule[1].contains("{runner}"));
            assert_eq!(runners.last().map(Vec::len), needs_runner.then_some(1), "{name}");
        }
    }
}
