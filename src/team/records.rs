//! The bus's SQL.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Row, params};

use super::reading::page;
use super::{Envelope, Standing, Stored, Write};
use crate::base::{MessageId, PaneId, SessionId, Time};
use crate::model::mail::{Kind, Message};
use crate::store::Database;

/// Of one team's mail. What is unread is always kept.
const MOST_KEPT: usize = 10_000;
const MOST_KEPT_BYTES: usize = 64 << 20;
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
/// The condition for a message that nobody waits for.
const IS_SPENT: &str = "EXISTS (SELECT 1 FROM bus_members AS member
    WHERE member.pane = bus_messages.pane AND (member.read >= bus_messages.id OR member.has_left))";

/// The highest that the user's messages or the bus have ever had.
pub fn last_message_id(database: &Database) -> Result<MessageId> {
    let sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name IN ('messages', 'bus_messages')";
    Ok(MessageId(database.query_row(sql, [], |row| row.get(0))?))
}

pub fn write(database: &Database, writes: &[(SessionId, Write)]) -> Result<()> {
    let mut standings = BTreeMap::new();
    for (session, write) in writes {
        match write {
            Write::Message(Envelope { id, to, from, sender, key, text, sent, .. }, name) => {
                let sender = sender.map(|pane| pane.0);
                let sql = "INSERT INTO bus_messages VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
                let values = params![id.0, session.0, to.0, sent.0 as i64, sender, from, name, key, text];
                database.prepare_cached(sql)?.execute(values)?;
            }
            Write::Standing(pane, standing, _) => drop(standings.insert(*pane, (session, standing))),
            Write::Task(task) => {
                let values = params![session.0, task.id.0, serde_json::to_string(task)?];
                database.prepare_cached("INSERT OR REPLACE INTO tasks VALUES (?1, ?2, ?3)")?.execute(values)?;
            }
            Write::DropTask(id) => {
                database
                    .prepare_cached("DELETE FROM tasks WHERE session = ?1 AND id = ?2")?
                    .execute([session.0, id.0])?;
            }
        }
    }
    let mut put =
        database.prepare_cached("INSERT OR REPLACE INTO bus_members VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?;
    for (pane, (session, Standing { told, handed, read, paused, owes_report, has_left })) in standings {
        put.execute(params![pane.0, session.0, told.0, handed.0, read.0, paused, owes_report, has_left])?;
    }
    Ok(())
}

fn standings(database: &Database, session: SessionId) -> Result<BTreeMap<PaneId, Standing>> {
    let read = |row: &Row<'_>| {
        let (pane, told, handed, read, paused, owes_report, has_left) = row.try_into()?;
        let [told, handed, read] = [told, handed, read].map(MessageId);
        Ok((PaneId(pane), Standing { told, handed, read, paused, owes_report, has_left }))
    };
    let sql = "SELECT pane, told, handed, read, paused, owes_report, has_left FROM bus_members WHERE session = ?1";
    database.prepare_cached(sql)?.query_and_then([session.0], read)?.collect()
}

fn envelope(row: &Row<'_>) -> Result<Envelope> {
    Ok(Envelope {
        id: MessageId(row.get("id")?),
        to: PaneId(row.get("pane")?),
        from: row.get("sender")?,
        sender: row.get::<_, Option<u32>>("sender_pane")?.map(PaneId),
        key: row.get("key")?,
        text: row.get("text")?,
        sent: Time(row.get::<_, i64>("sent")? as u64),
        depth: 0,
    })
}

pub fn load(database: &Database, session: SessionId) -> Result<Stored> {
    let sql = format!(
        "SELECT id, pane, sent, sender_pane, sender, key, iif({IS_SPENT}, '', text) AS text FROM bus_messages
         WHERE session = ?1 AND (key IS NOT NULL OR NOT {IS_SPENT}) ORDER BY id"
    );
    let messages = database.prepare(&sql)?.query_and_then([session.0], envelope)?.collect::<Result<_>>()?;
    let task = |row: &Row<'_>| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?);
    let mut tasks = database.prepare("SELECT record FROM tasks WHERE session = ?1")?;
    let tasks = tasks.query_and_then([session.0], task)?.collect::<Result<_>>()?;
    Ok(Stored { standings: standings(database, session)?, messages, tasks })
}

/// As much of a member's mail after an id as fits into one answer, and whether there is more.
pub fn recall(
    database: &Database,
    (session, pane): (SessionId, PaneId),
    after: MessageId,
    limit: usize,
) -> Result<(Vec<Envelope>, bool)> {
    let sql = "SELECT * FROM bus_messages WHERE session = ?1 AND id > ?2 AND pane = ?3 ORDER BY id";
    page(database.prepare_cached(sql)?.query_and_then([session.0, after.0, pane.0], envelope)?, limit)
}

/// Visits the wanted messages after an id, newest first, until the visitor says that it has enough.
pub fn visit(
    database: &Database,
    session: SessionId,
    after: MessageId,
    is_wanted: &dyn Fn(PaneId, MessageId) -> bool,
    goes_on: &mut dyn FnMut(Message) -> bool,
) -> Result<()> {
    let standings = standings(database, session)?;
    let sql = "SELECT * FROM bus_messages WHERE session = ?1 AND id > ?2 ORDER BY id DESC";
    let mut query = database.prepare_cached(sql)?;
    let mut rows = query.query([session.0, after.0])?;
    while let Some(row) = rows.next()? {
        if !is_wanted(PaneId(row.get("pane")?), MessageId(row.get("id")?)) {
            continue;
        }
        let Envelope { id, to: pane, from, sender, text, sent, .. } = envelope(row)?;
        let kind = if sender.is_some() { Kind::Mail } else { Kind::Report };
        let progress = standings.get(&pane).copied().unwrap_or_default().progress(id);
        let (from, to, text) = (from.to_string(), row.get("recipient")?, text.to_string());
        if !goes_on(Message { id, pane, kind, from, to, text, images: 0, sent, progress, hold: None }) {
            break;
        }
    }
    Ok(())
}

/// Deletes a team's read mail that is past its limits.
pub fn prune(database: &Database, session: SessionId) -> Result<()> {
    let sql = "SELECT id, octet_length(text) FROM bus_messages WHERE session = ?1 ORDER BY id DESC";
    let mut query = database.prepare_cached(sql)?;
    let (mut rows, mut count, mut bytes) = (query.query([session.0])?, 0, 0);
    while let Some(row) = rows.next()? {
        (count, bytes) = (count + 1, bytes + row.get::<_, u32>(1)? as usize);
        if count > MOST_KEPT || bytes > MOST_KEPT_BYTES {
            let newest_to_go: u32 = row.get(0)?;
            drop(rows);
            let sql = format!("DELETE FROM bus_messages WHERE session = ?1 AND id <= ?2 AND {IS_SPENT}");
            database.prepare_cached(&sql)?.execute([session.0, newest_to_go])?;
            break;
        }
    }
    Ok(())
}

/// Deletes every team's read mail that is too old.
pub fn expire(database: &Database, now: Time) -> Result<()> {
    let oldest = now.0 as i64 - KEPT_FOR.as_millis() as i64;
    database.execute(&format!("DELETE FROM bus_messages WHERE sent < ?1 AND {IS_SPENT}"), [oldest])?;
    Ok(())
}
