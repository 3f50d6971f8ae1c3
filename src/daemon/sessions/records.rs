//! The sessions' SQL.

use std::collections::BTreeMap;
use std::future::Future;
use std::path::{Path, PathBuf};
use std::pin::Pin;

use anyhow::{Context, Result};
use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;

use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::model::layout::Desk;
use crate::model::session::{Session, Workspace};
use crate::store::Database;

pub type Stored = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

pub struct Scrollback {
    pub directory: PathBuf,
    pub text: String,
}

/// With the highest id that a stored pane has.
pub fn all(database: &Database) -> Result<(Vec<Workspace>, Vec<Session>, PaneId)> {
    let last_pane = database.query_row("SELECT coalesce(max(last_pane), 0) FROM layouts", [], |row| row.get(0))?;
    Ok((records(database, "workspaces")?, records(database, "sessions")?, PaneId(last_pane)))
}

fn records<Record: DeserializeOwned>(database: &Database, table: &'static str) -> Result<Vec<Record>> {
    let mut query = database.prepare(&format!("SELECT id, record FROM {table}"))?;
    let read = |row: &rusqlite::Row<'_>| {
        let id: u32 = row.get(0)?;
        serde_json::from_str(row.get_ref(1)?.as_str()?)
            .with_context(|| format!("number {id} of the {table} is damaged"))
    };
    query.query_and_then([], read)?.collect()
}

/// The database numbers it, so that no id comes back after a purge.
pub fn add_workspace(database: &Database, workspace: Workspace) -> Result<Workspace> {
    let id = database.query_row("INSERT INTO workspaces (record) VALUES ('') RETURNING id", [], |row| row.get(0))?;
    let workspace = Workspace { id: WorkspaceId(id), ..workspace };
    put_workspace(database, &workspace)?;
    Ok(workspace)
}

pub fn put_workspace(database: &Database, workspace: &Workspace) -> Result<()> {
    let record = serde_json::to_string(workspace)?;
    database.execute("UPDATE workspaces SET record = ?2 WHERE id = ?1", params![workspace.id.0, record])?;
    Ok(())
}

pub fn delete_workspace(database: &Database, id: WorkspaceId) -> Result<()> {
    database.execute("DELETE FROM workspaces WHERE id = ?1", [id.0])?;
    Ok(())
}

pub fn add_session(database: &Database, session: Session) -> Result<Session> {
    let id = database.query_row("INSERT INTO sessions (record) VALUES ('') RETURNING id", [], |row| row.get(0))?;
    let session = Session { id: SessionId(id), ..session };
    put_session(database, &session)?;
    Ok(session)
}

pub fn put_session(database: &Database, session: &Session) -> Result<()> {
    let mut update = database.prepare_cached("UPDATE sessions SET record = ?2 WHERE id = ?1")?;
    update.execute(params![session.id.0, serde_json::to_string(session)?])?;
    Ok(())
}

pub fn delete_session(database: &Database, id: SessionId) -> Result<()> {
    database.execute("DELETE FROM sessions WHERE id = ?1", [id.0])?;
    Ok(())
}

/// Also drops the scrollback of panes that are neither on the desk nor a member's.
pub fn put_layout(database: &Database, session: SessionId, desk: &Desk, members: Vec<PaneId>) -> Result<()> {
    let panes = [desk.panes(), members].concat();
    database.execute(
        "INSERT INTO layouts (session, last_pane, record) VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET last_pane = max(last_pane, ?2), record = ?3",
        params![session.0, panes.iter().max().map_or(0, |pane| pane.0), serde_json::to_string(desk)?],
    )?;
    database.execute(
        "DELETE FROM scrollback WHERE session = ?1 AND pane NOT IN (SELECT value FROM json_each(?2))",
        params![session.0, serde_json::to_string(&panes)?],
    )?;
    Ok(())
}

pub fn layout(database: &Database, session: SessionId) -> Result<Option<Desk>> {
    let record: Option<String> = database
        .query_row("SELECT record FROM layouts WHERE session = ?1", [session.0], |row| row.get(0))
        .optional()?;
    record.map(|record| serde_json::from_str(&record).context("its layout is damaged")).transpose()
}

/// With no folder, the earlier one stays.
pub fn put_scrollback(
    database: &Database,
    session: SessionId,
    pane: PaneId,
    directory: Option<&Path>,
    packed: &[u8],
) -> Result<()> {
    let mut put = database.prepare_cached(
        "INSERT INTO scrollback (pane, session, directory, text) VALUES (?1, ?2, coalesce(?3, ''), ?4)
         ON CONFLICT DO UPDATE SET session = ?2, directory = coalesce(?3, directory), text = ?4",
    )?;
    put.execute(params![pane.0, session.0, directory.and_then(Path::to_str), packed])?;
    Ok(())
}

pub fn pack(text: &str) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(text.as_bytes())
}

pub fn scrollback(database: &Database, session: SessionId) -> Result<BTreeMap<PaneId, Scrollback>> {
    let mut query = database.prepare_cached("SELECT pane, directory, text FROM scrollback WHERE session = ?1")?;
    let read = |row: &rusqlite::Row<'_>| {
        let text = String::from_utf8(lz4_flex::block::decompress_size_prepended(row.get_ref(2)?.as_blob()?)?)?;
        Ok((PaneId(row.get(0)?), Scrollback { directory: row.get::<_, String>(1)?.into(), text }))
    };
    query.query_and_then([session.0], read)?.collect()
}
