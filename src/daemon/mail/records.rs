//! The messages' SQL, and their images. Both are used from the database's thread, so they change in one order.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{OptionalExtension, Row, params};

use crate::agents::delivery::{Letter, image_extension};
use crate::base::{MessageId, PaneId, SessionId, Time};
use crate::host::files;
use crate::model::mail::{Kind, Message, Progress};
use crate::store::Database;

/// For one agent, of the messages that wait, and again of those that are delivered.
const MOST_MESSAGES: u32 = 1000;
const MOST_TEXT: u32 = 16 << 20;
/// Of the files of one agent's messages that are delivered.
const MOST_KEPT_IMAGES: u32 = 200;
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

pub struct Recipient {
    pub pane: PaneId,
    pub session: Option<SessionId>,
    pub name: String,
}

pub fn add(
    database: &Database,
    folder: &Path,
    id: MessageId,
    to: &Recipient,
    text: String,
    images: &[Vec<u8>],
) -> Result<Letter> {
    let load =
        "SELECT count(*), coalesce(sum(octet_length(text)), 0) FROM messages WHERE pane = ?1 AND progress = 'queued'";
    let (count, bytes): (u32, u32) = database.query_row(load, [to.pane.0], |row| row.try_into())?;
    ensure!(
        count < MOST_MESSAGES && bytes as usize + text.len() <= MOST_TEXT as usize,
        "no more than {MOST_MESSAGES} messages or {} MiB of text may wait for one agent",
        MOST_TEXT >> 20
    );
    let name = |image: &Vec<u8>| {
        let extension = image_extension(image).context("an image must be a PNG, JPEG, GIF or WebP file")?;
        Ok(format!("{}.{extension}", uuid::Uuid::new_v4().simple()))
    };
    let names = images.iter().map(name).collect::<Result<Vec<_>>>()?;
    let own_folder = folder_of(folder, to.pane);
    for (name, image) in names.iter().zip(images) {
        files::make_private_directory(&own_folder)?;
        let mut file = files::private_append().open(own_folder.join(name))?;
        file.write_all(image).and_then(|()| file.sync_all()).context("cannot store an image")?;
    }
    database.execute(
        "INSERT INTO messages (pane, session, progress, sent, sender, recipient, images, text, id)
         VALUES (?1, ?2, 'queued', ?3, 'user', ?4, ?5, ?6, ?7)",
        params![
            to.pane.0,
            to.session.map(|id| id.0),
            Time::now().0 as i64,
            to.name,
            serde_json::to_string(&names)?,
            text,
            id.0
        ],
    )?;
    Ok(Letter { text, images: names.iter().map(|name| own_folder.join(name)).collect() })
}

pub fn folder_of(folder: &Path, pane: PaneId) -> PathBuf {
    folder.join(pane.to_string())
}

pub fn set_progress(database: &Database, id: MessageId, progress: Progress) -> Result<()> {
    database.execute("UPDATE messages SET progress = ?2 WHERE id = ?1", params![id.0, <&str>::from(progress)])?;
    Ok(())
}

fn image_names(row: &Row<'_>) -> Result<Vec<String>> {
    Ok(serde_json::from_str(row.get_ref("images")?.as_str()?)?)
}

fn message(row: &Row<'_>) -> Result<Message> {
    Ok(Message {
        id: MessageId(row.get("id")?),
        pane: PaneId(row.get("pane")?),
        kind: Kind::Typed,
        from: row.get("sender")?,
        to: row.get("recipient")?,
        text: row.get("text")?,
        images: image_names(row)?.len(),
        sent: Time(row.get::<_, i64>("sent")? as u64),
        progress: row.get_ref("progress")?.as_str()?.parse()?,
        hold: None,
    })
}

pub fn list(database: &Database, pane: PaneId) -> Result<Vec<Message>> {
    database.prepare("SELECT * FROM messages WHERE pane = ?1")?.query_and_then([pane.0], message)?.collect()
}

/// As `team::records::visit`, for the user's messages.
pub fn visit(
    database: &Database,
    session: SessionId,
    after: MessageId,
    is_wanted: &dyn Fn(PaneId, MessageId) -> bool,
    goes_on: &mut dyn FnMut(Message) -> bool,
) -> Result<()> {
    let mut query =
        database.prepare_cached("SELECT * FROM messages WHERE session = ?1 AND id > ?2 ORDER BY id DESC")?;
    for message in query.query_and_then([session.0, after.0], message)? {
        let message = message?;
        if is_wanted(message.pane, message.id) && !goes_on(message) {
            break;
        }
    }
    Ok(())
}

pub fn waiting(database: &Database, folder: &Path) -> Result<Vec<(PaneId, MessageId, Letter)>> {
    let read = |row: &Row<'_>| {
        let pane = PaneId(row.get("pane")?);
        let images = image_names(row)?.iter().map(|name| folder_of(folder, pane).join(name)).collect();
        Ok((pane, MessageId(row.get("id")?), Letter { text: row.get("text")?, images }))
    };
    database.prepare("SELECT * FROM messages WHERE progress = 'queued'")?.query_and_then([], read)?.collect()
}

pub fn exists(database: &Database, id: MessageId) -> Result<bool> {
    Ok(database.query_row("SELECT 1 FROM messages WHERE id = ?1", [id.0], |_| Ok(())).optional()?.is_some())
}

pub fn delete(database: &Database, id: MessageId) -> Result<()> {
    database.execute("DELETE FROM messages WHERE id = ?1", [id.0])?;
    Ok(())
}

/// Of the agents that are no session's members: one, or all.
pub fn delete_loose(database: &Database, pane: Option<PaneId>) -> Result<()> {
    let sql = "DELETE FROM messages WHERE session IS NULL AND pane = coalesce(?1, pane)";
    database.execute(sql, [pane.map(|pane| pane.0)])?;
    Ok(())
}

/// Deletes the delivered messages that are too old, and those of this pane that are past its limits.
pub fn prune(database: &Database, pane: Option<PaneId>) -> Result<()> {
    let oldest = Time::now().0 as i64 - KEPT_FOR.as_millis() as i64;
    database.execute("DELETE FROM messages WHERE progress IN ('delivered', 'read') AND sent < ?1", [oldest])?;
    database.execute(
        "DELETE FROM messages WHERE id IN (SELECT id FROM (
             SELECT id, count(*) OVER newer AS count, sum(octet_length(text)) OVER newer AS bytes,
                 sum(json_array_length(images)) OVER newer AS files
             FROM messages WHERE pane = ?1 AND progress != 'queued' WINDOW newer AS (ORDER BY id DESC)
         ) WHERE count > ?2 OR bytes > ?3 OR files > ?4)",
        params![pane.map(|pane| pane.0), MOST_MESSAGES, MOST_TEXT, MOST_KEPT_IMAGES],
    )?;
    Ok(())
}

/// Deletes the images that no message has, of one pane or of all. A pane's folder stays, since its agent may watch it.
pub fn sweep(database: &Database, folder: &Path, pane: Option<PaneId>) -> Result<()> {
    let names = |folder: &Path| -> Result<Vec<String>> {
        let listed = if folder.try_exists()? { Some(fs::read_dir(folder)?) } else { None };
        listed.into_iter().flatten().map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    };
    let panes = match pane {
        Some(pane) => vec![pane],
        None => names(folder)?.iter().filter_map(|name| name.parse().ok()).collect(),
    };
    let mut query = database.prepare("SELECT value FROM messages, json_each(images) WHERE pane = ?1")?;
    for pane in panes {
        let own_folder = folder_of(folder, pane);
        let found = names(&own_folder)?;
        if !found.is_empty() {
            let used: BTreeSet<String> = query.query_map([pane.0], |row| row.get(0))?.collect::<Result<_, _>>()?;
            for path in found.iter().filter(|name| !used.contains(*name)).map(|name| own_folder.join(name)) {
                fs::remove_file(&path).with_context(|| format!("cannot delete {path:?}"))?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delivered_messages_go_when_old_or_many_and_their_images_with_them() {
        let (database, folder) = (Database::open_in_memory().unwrap(), tempfile::tempdir().unwrap());
        database.execute_batch(include_str!("../../store/migrations/001-sessions.sql")).unwrap();
        database.execute_batch(include_str!("../../store/migrations/002-messages.sql")).unwrap();
        let to = Recipient { pane: PaneId(1), session: None, name: "agent".into() };
        let ids = crate::team::MessageIds::default();
        let send = |images: &[Vec<u8>]| {
            let id = ids.next();
            (id, add(&database, folder.path(), id, &to, "text".into(), images).unwrap())
        };
        let kept = || {
            prune(&database, Some(to.pane)).unwrap();
            sweep(&database, folder.path(), None).unwrap();
            list(&database, to.pane).unwrap().iter().map(|message| message.id).collect::<BTreeSet<_>>()
        };

        let [waits, old, recent] = [(); 3].map(|()| send(&[b"GIF89a".to_vec()]));
        database.execute("UPDATE messages SET sent = 0 WHERE id <= ?1", [old.0.0]).unwrap();
        [old.0, recent.0].into_iter().for_each(|id| set_progress(&database, id, Progress::Read).unwrap());
        assert_eq!(kept(), [waits.0, recent.0].into());
        assert_eq!([&waits, &old, &recent].map(|(_, letter)| letter.images[0].exists()), [true, false, true]);

        (0..MOST_MESSAGES).for_each(|_| set_progress(&database, send(&[]).0, Progress::Delivered).unwrap());
        let kept = kept();
        assert!(kept.len() == MOST_MESSAGES as usize + 1 && kept.contains(&waits.0) && !kept.contains(&recent.0));
    }
}
