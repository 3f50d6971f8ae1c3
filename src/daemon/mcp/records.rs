//! The stored port, and the digests of the members' secrets.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::callers::Digest;
use crate::base::{PaneId, SessionId};
use crate::store::Database;

pub fn port(database: &Database) -> Result<Option<u16>> {
    Ok(database.query_row("SELECT port FROM bus_port", (), |row| row.get(0)).optional()?)
}

pub fn put_port(database: &Database, port: u16) -> Result<()> {
    database.execute("INSERT OR REPLACE INTO bus_port VALUES (1, ?)", [port])?;
    Ok(())
}

pub fn secrets(database: &Database) -> Result<Vec<(Digest, SessionId, PaneId)>> {
    let mut query = database.prepare("SELECT digest, session, pane FROM bus_secrets")?;
    let rows = query.query_map((), |row| Ok((row.get(0)?, SessionId(row.get(1)?), PaneId(row.get(2)?))))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn put_secret(database: &Database, session: SessionId, pane: PaneId, digest: Digest) -> Result<()> {
    database.execute("INSERT OR REPLACE INTO bus_secrets VALUES (?, ?, ?)", (pane.0, session.0, digest))?;
    Ok(())
}

pub fn delete_secrets(database: &Database, panes: &[PaneId]) -> Result<()> {
    let mut delete = database.prepare("DELETE FROM bus_secrets WHERE pane = ?")?;
    panes.iter().try_for_each(|pane| Ok(delete.execute([pane.0]).map(drop)?))
}
