//! Gemini CLI's record, which writes a message again whenever it changes.
//!
//! Its `$patch` and `$rewindTo` lines take turns from the model's memory. They did happen, so they stay here.

use serde_json::Value;

use super::entries::Entries;
use super::text::{inside, joined, list, pieces, string};
use crate::model::transcript::Entry;

pub fn take(record: &Value, entries: &mut Entries) {
    let (id, content) = (record["id"].as_str(), &record["content"]);
    match string(&record["type"]) {
        "user" => {
            // Where files were mentioned, `content` has their text too.
            let text = joined(record.get("displayContent").unwrap_or(content));
            let is_added =
                |piece: &&str| ["<session_context>", "<hook_context>"].iter().any(|tag| piece.starts_with(tag));
            if pieces(content).any(|piece| !is_added(&piece)) {
                entries.say(id, Entry::User, text.split("\n<hook_context>").next().unwrap_or_default());
            }
        }
        "gemini" => {
            let spoken = list(content).iter().filter(|part| part["thought"] != true).map(|part| &part["text"]);
            entries.say(id, Entry::Agent, &spoken.chain([content]).map(string).collect::<String>());
            list(&record["toolCalls"]).iter().for_each(|each| call(each, entries));
        }
        "info" | "warning" | "error" => entries.say(id, Entry::Note, &joined(content)),
        _ => {}
    }
}

fn call(call: &Value, entries: &mut Entries) {
    let (id, status) = (string(&call["id"]), string(&call["status"]));
    entries.call(id, string(&call["name"]), &call["args"]);
    if matches!(status, "success" | "error" | "cancelled") {
        let response = &call["result"][0]["functionResponse"]["response"];
        let text = string(response.get("error").unwrap_or(&response["output"]));
        let text = inside(text, "untrusted_context").unwrap_or(text);
        // The shell tool succeeds whatever its command does, and names the exit code only where that is not zero.
        let is_shell = text.lines().next_back().is_some_and(|last| last.starts_with("Process Group PGID: "));
        let has_failed = is_shell && text.lines().rev().take(3).any(|line| line.starts_with("Exit Code: "));
        entries.result(id, text, status != "success" || has_failed);
    }
}
