//! The log of decisions, in the database.

use anyhow::Result;
use rusqlite::params;

use crate::base::SessionId;
use crate::model::approval::{Logged, shortened};
use crate::store::Database;

/// For each session, and for all panes outside sessions together.
pub const MOST_KEPT: u32 = 2000;
/// In characters.
const LONGEST_CALL: usize = 2000;

pub fn append(database: &Database, entry: Logged) -> Result<()> {
    let session = entry.session.map(|session| session.0);
    let record = serde_json::to_string(&Logged { call: shortened(&entry.call, LONGEST_CALL), ..entry })?;
    database.execute("INSERT INTO decisions (session, record) VALUES (?1, ?2)", params![session, record])?;
    database.execute(
        "DELETE FROM decisions WHERE session IS ?1
         AND id <= (SELECT id FROM decisions WHERE session IS ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
        params![session, MOST_KEPT],
    )?;
    Ok(())
}

/// The oldest first.
pub fn latest(database: &Database, session: Option<SessionId>, limit: u32) -> Result<Vec<Logged>> {
    let mut query = database.prepare(
        "SELECT record FROM (SELECT * FROM decisions WHERE ?1 IS NULL OR session = ?1 ORDER BY id DESC LIMIT ?2) ORDER BY id",
    )?;
    let records = query
        .query_map(params![session.map(|session| session.0), limit.min(MOST_KEPT)], |row| row.get::<_, String>(0))?;
    records.map(|record| Ok(serde_json::from_str(&record?)?)).collect()
}
