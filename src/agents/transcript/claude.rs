//! Claude Code's record: a line for each block of a message, among many lines of other kinds.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::entries::Entries;
use super::text::{inside, joined, list, pieces, string};

pub fn take(record: &Value, entries: &mut Entries) {
    // A subagent's lines, context that the CLI has added, and the summary that follows a compaction.
    if ["isSidechain", "isMeta", "isCompactSummary"].iter().any(|flag| record[flag] == true) {
        return;
    }
    let content = &record["message"]["content"];
    match string(&record["type"]) {
        "user" => {
            for block in list(content).iter().filter(|block| block["type"] == "tool_result") {
                entries.result(string(&block["tool_use_id"]), &joined(&block["content"]), block["is_error"] == true);
            }
            prompt(content, entries);
        }
        "assistant" if record["isApiErrorMessage"] == true => entries.note(&joined(content)),
        // What the CLI puts in the model's mouth when it resumes an unfinished turn.
        "assistant" if record["message"]["model"] == "<synthetic>" => {}
        "assistant" => {
            entries.agent(&joined(content));
            for block in list(content).iter().filter(|block| block["type"] == "tool_use") {
                entries.call(string(&block["id"]), string(&block["name"]), &block["input"]);
            }
        }
        "system" if record["subtype"] == "compact_boundary" => entries.note(super::COMPACTED),
        "system" if record["subtype"] == "local_command" => prompt(&record["content"], entries),
        // What the user has said in the middle of a turn.
        "attachment" if record["attachment"]["type"] == "queued_command" => {
            prompt(&record["attachment"]["prompt"], entries);
        }
        _ => {}
    }
}

fn prompt(content: &Value, entries: &mut Entries) {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| {
        let reminder = r"(?ms)^<system-reminder>.*?</system-reminder>\n*";
        Regex::new(&format!(r#"{reminder}|\n{{0,2}}<pasted_content id="\w+">\n|\n</pasted_content id="\w+">"#))
            .expect("a pattern")
    });
    let text = pieces(content).map(|piece| ADDED.replace_all(piece, "")).collect::<Vec<_>>().join("\n");
    let of = |tag| inside(&text, tag).unwrap_or_default();
    match text.trim_start().strip_prefix('<').and_then(|rest| rest.split_once('>')).map(|(tag, _)| tag) {
        Some("command-name" | "command-message") => {
            entries.user(&format!("{} {}", of("command-name"), of("command-args")));
        }
        Some("bash-input") => entries.user(&format!("!{}", of("bash-input"))),
        Some("bash-stdout") => entries.note(&format!("{}\n{}", of("bash-stdout"), of("bash-stderr"))),
        Some(tag @ ("local-command-stdout" | "local-command-stderr")) => entries.note(of(tag)),
        Some("task-notification") => entries.note(of("summary")),
        _ if text.starts_with("[Request interrupted by user") => entries.note(super::INTERRUPTED),
        _ => entries.user(&text),
    }
}
