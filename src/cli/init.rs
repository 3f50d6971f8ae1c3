//! `muster init`: writes starter instructions for agents. It replaces nothing, and needs no daemon.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::output::{print_notes, print_table};
use super::toolchains::{self, Project};

const TEMPLATE: &str = include_str!("../../templates/instructions.md");
const INSTRUCTIONS: &str = "AGENTS.md";
/// Claude Code and Gemini CLI read files of their own, in which a line can import another. Each with how that starts.
const IMPORTERS: [(&str, &str); 2] = [("CLAUDE.md", "@"), ("GEMINI.md", "@./")];

#[derive(Debug, Args)]
pub struct Init {
    /// The top of the repository
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub fn run(Init { folder }: Init) -> Result<()> {
    let present = toolchains::names_in(&folder).with_context(|| format!("cannot read the folder {folder:?}"))?;
    let existing = |wanted: &str| {
        let exact = present.iter().find(|name| *name == wanted);
        exact.or_else(|| present.iter().find(|name| name.eq_ignore_ascii_case(wanted))).map(String::as_str)
    };
    let main = existing(INSTRUCTIONS).unwrap_or(INSTRUCTIONS);

    let mut text = TEMPLATE.replace("{projects}", &describe(&toolchains::find(&folder)?));
    // Some CLIs read another's file only while there is no AGENTS.md.
    for name in IMPORTERS.iter().filter_map(|(name, _)| existing(name)) {
        text += &format!("- Also follow `{name}`.\n");
    }
    let importers = IMPORTERS.map(|(name, start)| (name, format!("{start}{main}\n")));
    for (name, text) in [(INSTRUCTIONS, text)].into_iter().chain(importers) {
        let path = folder.join(existing(name).unwrap_or(name));
        let is_written = existing(name).is_none() && create(&path, &text)?;
        print_table([[if is_written { "wrote" } else { "kept" }.into(), path.display().to_string()]])?;
        let is_the_same_file = path.canonicalize().ok() == folder.join(main).canonicalize().ok();
        if !is_the_same_file && !toolchains::read(&path).contains(main) {
            print_notes(&[format!("For {name} to bring in {main}, add this line to it: {}", text.trim_end())]);
        }
    }
    Ok(())
}

/// `false` where anything has that name, even a link that leads nowhere.
fn create(path: &Path, text: &str) -> Result<bool> {
    let written = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        // Half of a file would count as the user's own at the next try.
        file => file.and_then(|mut file| {
            file.write_all(text.as_bytes()).or_else(|error| fs::remove_file(path).and(Err(error)))
        }),
    };
    written.map(|()| true).with_context(|| format!("cannot write {path:?}"))
}

fn describe(projects: &[Project]) -> String {
    let section = |project: &Project| {
        let place = if project.folder.is_empty() { String::new() } else { format!(", in `{}`", project.folder) };
        let commands: String =
            project.commands.iter().map(|(job, command)| format!("- {job}: `{command}`\n")).collect();
        format!("## {}{place}\n\n{commands}\n{}\n\n", project.language, project.advice)
    };
    if projects.is_empty() {
        return "## Commands\n\nLook in the README and the CI configuration for how to build and test.\n\n".into();
    }
    projects.iter().map(section).collect()
}
