//! opencode's database, whose messages have parts that change in place.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::entries::Entries;
use super::lines::{LONGEST_LINE, parse};
use super::text::string;

/// Each message with something that changes when it or a part does. No text is read for it.
const VERSIONS: &str = "
    SELECT id, time_updated + octet_length(data)
        + (SELECT coalesce(sum(time_updated + octet_length(data)), 0) FROM part WHERE message_id = message.id)
    FROM message WHERE session_id = ?1 ORDER BY time_created, id";

#[derive(Default)]
pub struct Place {
    database: Option<Connection>,
    /// Changes whenever another process has written.
    data_version: Option<i64>,
    /// The rows of `VERSIONS` that are read, each with the position of its first entry.
    messages: Vec<((String, i64), usize)>,
}

impl Place {
    pub fn advance(&mut self, path: &Path, conversation: &str, entries: &mut Entries) -> Result<()> {
        let database = match &mut self.database {
            Some(database) => database,
            none => none.insert(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?),
        };
        let snapshot = database.transaction()?;
        let data_version = Some(snapshot.pragma_query_value(None, "data_version", |row| row.get(0))?);
        if self.data_version == data_version {
            return Ok(());
        }
        let mut versions = snapshot.prepare_cached(VERSIONS)?;
        let versions: Vec<(String, i64)> =
            versions.query_map([conversation], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let same = self.messages.iter().zip(&versions).take_while(|((known, _), now)| known == *now).count();
        if let Some((_, position)) = self.messages.drain(same..).next() {
            entries.cut(position);
        }
        for version in versions.into_iter().skip(same) {
            let position = entries.end();
            read(&snapshot, &version.0, entries).inspect_err(|_| entries.cut(position))?;
            self.messages.push((version, position));
        }
        self.data_version = data_version;
        Ok(())
    }
}

fn read(database: &Connection, id: &str, entries: &mut Entries) -> Result<()> {
    let record = |row: &rusqlite::Row<'_>| Ok(row.get_ref(0)?.as_bytes().ok().and_then(parse).unwrap_or_default());
    let message = database.prepare_cached("SELECT data FROM message WHERE id = ?1")?.query_row([id], record)?;
    let parts = "SELECT data FROM part WHERE message_id = ?1 AND octet_length(data) <= ?2 ORDER BY id";
    for each in database.prepare_cached(parts)?.query_map((id, LONGEST_LINE as u32), record)? {
        part(&each?, &message, entries);
    }
    match &message["error"] {
        error if error["name"] == "MessageAbortedError" => entries.note(super::INTERRUPTED),
        error => entries.note(error["data"]["message"].as_str().unwrap_or(string(&error["name"]))),
    }
    Ok(())
}

fn part(part: &Value, message: &Value, entries: &mut Entries) {
    match string(&part["type"]) {
        // The text of mentioned files, reminders, and the summary that follows a compaction.
        "text" if part["synthetic"] == true || message["summary"] == true => {}
        "text" if message["role"] == "user" => entries.user(string(&part["text"])),
        "text" => entries.agent(string(&part["text"])),
        "compaction" => entries.note(super::COMPACTED),
        "tool" => {
            // Some providers number each reply's calls from zero.
            let (key, state) = (entries.end().to_string(), &part["state"]);
            entries.call(&key, string(&part["tool"]), &state["input"]);
            let has_failed = state["metadata"]["exit"].as_i64().is_some_and(|code| code != 0);
            match string(&state["status"]) {
                "completed" => entries.result(&key, string(&state["output"]), has_failed),
                "error" => entries.result(&key, string(&state["error"]), true),
                _ => {}
            }
        }
        _ => {}
    }
}
