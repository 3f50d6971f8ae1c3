//! `muster transcript`.

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::mail::{address, ask};
use super::output::{print, print_json};
use super::{connect, unexpected_reply};
use crate::base::paths::Paths;
use crate::model::transcript::Entry;
use crate::protocol::{Address, MailReply, MailRequest};

#[derive(Debug, Args)]
pub struct Transcript {
    /// A session's first agent, or the one of this name
    #[arg(value_name = "SESSION[/MEMBER]", value_parser = address)]
    of: Address,
    /// Print JSON, with the input and output of each tool call
    #[arg(long)]
    json: bool,
    /// Print only the entries that have this text; letter case counts only if it has a capital
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
    /// Print the input and output of each tool call
    #[arg(long)]
    unfold: bool,
}

pub fn run(paths: &Paths, Transcript { of, json, search, unfold }: Transcript) -> Result<()> {
    let MailReply::Transcript(tail) = ask(&mut connect(paths)?, MailRequest::Transcript { of, mark: 0 })? else {
        return Err(unexpected_reply());
    };
    let has_capital = search.as_ref().is_some_and(|text| text.contains(char::is_uppercase));
    let is_in = |text: &str| match &search {
        Some(wanted) if has_capital => text.contains(wanted),
        Some(wanted) => text.to_lowercase().contains(wanted),
        None => true,
    };
    let entries = tail.entries.iter().filter(|entry| entry.texts().any(is_in));
    if json {
        return print_json(&entries.map(listed).collect::<Vec<_>>());
    }
    let is_shown = |line: &&str| unfold || (search.is_some() && is_in(line));
    let shown = |entry: &Entry| match entry {
        Entry::User(text) => headed("user", text.lines()),
        Entry::Agent(text) => headed("agent", text.lines()),
        Entry::Note(text) => headed("note", text.lines()),
        Entry::Tool { name, summary, input, output, failed } => {
            let outcome = if *failed { " (failed)" } else { output.as_ref().map_or(" (no result)", |_| "") };
            let (folded, inner) =
                (format!("{name}: {summary}{outcome}"), input.lines().chain(output.iter().flat_map(|all| all.lines())));
            headed("tool", std::iter::once(folded.as_str()).chain(inner.filter(is_shown)))
        }
    };
    print(&entries.map(shown).collect::<Vec<_>>().join("\n"))
}

/// Every line but the first is indented, so no text can pass for another entry.
fn headed<'text>(heading: &str, lines: impl Iterator<Item = &'text str>) -> String {
    let headings = std::iter::once(heading).chain(std::iter::repeat(""));
    headings.zip(lines).map(|(heading, line)| format!("{heading:7}{line}").trim_end().to_owned() + "\n").collect()
}

/// An entry as scripts see it. They rely on these names.
fn listed(entry: &Entry) -> Value {
    match entry {
        Entry::User(text) => json!({"kind": "user", "text": text}),
        Entry::Agent(text) => json!({"kind": "agent", "text": text}),
        Entry::Note(text) => json!({"kind": "note", "text": text}),
        Entry::Tool { name, summary, input, output, failed } => {
            json!({"kind": "tool", "text": summary, "name": name, "input": input, "output": output, "failed": failed})
        }
    }
}
