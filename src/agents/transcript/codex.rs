//! Codex's record. Its events hold what the user has really typed, and its response items the tool calls.

use serde_json::Value;

use super::entries::Entries;
use super::lines::parse;
use super::text::{joined, list, string};

pub fn take(record: &Value, entries: &mut Entries) {
    let payload = &record["payload"];
    let call = string(&payload["call_id"]);
    match (string(&record["type"]), string(&payload["type"])) {
        ("event_msg", "item_completed") => item(&payload["item"], entries),
        // Conversations that an older Codex has begun have these in place of items.
        ("event_msg", "user_message") => entries.user(string(&payload["message"])),
        ("event_msg", "agent_message") => entries.agent(string(&payload["message"])),
        ("event_msg", "task_complete") => entries.note(string(&payload["error"]["message"])),
        ("event_msg", "turn_aborted") => entries.note(super::INTERRUPTED),
        ("compacted", _) => entries.note(super::COMPACTED),
        ("response_item", "function_call") => {
            let arguments = parse(string(&payload["arguments"]).as_bytes());
            entries.call(call, string(&payload["name"]), arguments.as_ref().unwrap_or(&payload["arguments"]));
        }
        ("response_item", "custom_tool_call") => entries.call(call, string(&payload["name"]), &payload["input"]),
        ("response_item", "function_call_output" | "custom_tool_call_output") => {
            let text = joined(&payload["output"]);
            // A command's output follows lines of timings and counts, and a script's how it has ended.
            let headed = text.split_once("\nOutput:").filter(|(head, _)| head.contains("Wall time"));
            let has_failed = headed.is_some_and(|(head, _)| head.starts_with("Script failed"));
            entries.result(call, headed.map_or(&text, |(_, output)| output), has_failed);
        }
        _ => {}
    }
}

fn item(item: &Value, entries: &mut Entries) {
    let id = string(&item["id"]);
    let has_failed = matches!(string(&item["status"]), "failed" | "declined");
    match string(&item["type"]) {
        "UserMessage" => entries.user(&joined(&item["content"])),
        "AgentMessage" => entries.agent(&joined(&item["content"])),
        "Plan" => entries.agent(string(&item["text"])),
        "CommandExecution" => {
            // One that a script or the user has run has no call of its own.
            if !entries.has(id) {
                entries.call(id, "shell", list(&item["command"]).last().unwrap_or(&Value::Null));
            }
            entries.result(id, string(&item["aggregated_output"]), has_failed);
        }
        _ if has_failed => entries.result(id, "", true),
        _ => {}
    }
}
