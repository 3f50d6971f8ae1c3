//! The database: one SQLite file, used from one thread in the order of the calls. Each feature owns its SQL.

mod schema;

use std::ffi::OsStr;
use std::fs::File;
use std::future::Future;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use anyhow::{Context, Result};
pub use rusqlite::Connection as Database;
use tokio::sync::oneshot;

type Job = Box<dyn FnOnce(Result<&mut Database>) + Send>;

/// What a transaction outlives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// The daemon's death. Until `Store::sync`, a power cut may undo it.
    Process,
    /// A power cut.
    Machine,
}

/// The file is made by the first call, so a daemon that only runs panes has none.
#[derive(Clone)]
pub struct Store {
    jobs: mpsc::Sender<Option<Job>>,
    log: Arc<Path>,
}

impl Store {
    /// The thread ends after `close`.
    pub fn start(path: PathBuf) -> Result<(Self, JoinHandle<()>)> {
        let (jobs, queue) = mpsc::channel::<Option<Job>>();
        let log = [path.as_os_str(), "-wal".as_ref()].join(OsStr::new(""));
        let serve = move || {
            let mut open = None;
            for job in queue.into_iter().map_while(|job| job) {
                let job = std::panic::AssertUnwindSafe(|| job(opened(&mut open, &path)));
                if std::panic::catch_unwind(job).is_err() {
                    tracing::error!("the database goes on after that panic");
                }
            }
        };
        let thread = std::thread::Builder::new().name("store".into()).spawn(serve);
        Ok((Self { jobs, log: Path::new(&log).into() }, thread.context("cannot start the database's thread")?))
    }

    /// Runs in a transaction, which is on disk when the result comes. It is queued at once, not when awaited.
    pub fn call<T, Work>(&self, work: Work) -> impl Future<Output = Result<T>> + Send + use<T, Work>
    where
        T: Send + 'static,
        Work: FnOnce(&Database) -> Result<T> + Send + 'static,
    {
        self.call_for(Durability::Machine, work)
    }

    pub fn call_for<T, Work>(
        &self,
        durability: Durability,
        work: Work,
    ) -> impl Future<Output = Result<T>> + Send + use<T, Work>
    where
        T: Send + 'static,
        Work: FnOnce(&Database) -> Result<T> + Send + 'static,
    {
        let (answer, result) = oneshot::channel();
        self.queue(Some(Box::new(move |database| {
            let outcome = database.and_then(|database| {
                database.pragma_update(
                    None,
                    "synchronous",
                    if durability == Durability::Machine { "FULL" } else { "NORMAL" },
                )?;
                let transaction = database.transaction()?;
                let value = work(&transaction)?;
                transaction.commit()?;
                Ok(value)
            });
            if let Err(Err(error)) = answer.send(outcome) {
                tracing::error!("the database failed: {error:#}");
            }
        })));
        async { result.await.context("the database is closed")? }
    }

    /// Makes the transactions that have ended outlive a power cut. It blocks, but holds up no other call.
    ///
    /// SQLite keeps no lock on its log, and syncs the database before it uses the log's room again.
    pub fn sync(&self) -> Result<()> {
        File::open(&self.log).and_then(|log| log.sync_data()).with_context(|| format!("cannot sync {:?}", self.log))
    }

    /// As `call`, where nobody waits. A failure is logged.
    pub fn write(&self, work: impl FnOnce(&Database) -> Result<()> + Send + 'static) {
        drop(self.call(work));
    }

    /// Empties the write-ahead log, which still holds the text of rows that were deleted.
    pub fn erase_deleted(&self) {
        self.queue(Some(Box::new(|database| {
            let emptied = database.and_then(|database| Ok(database.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?));
            if let Err(error) = emptied {
                tracing::error!("deleted text may still be in the database's log: {error:#}");
            }
        })));
    }

    /// Earlier calls are still carried out.
    pub fn close(&self) {
        self.queue(None);
    }

    fn queue(&self, job: Option<Job>) {
        if self.jobs.send(job).is_err() {
            tracing::error!("the database is closed");
        }
    }
}

fn opened<'open>(open: &'open mut Option<Database>, path: &Path) -> Result<&'open mut Database> {
    match open {
        Some(database) => Ok(database),
        None => Ok(open.insert(schema::open(path).with_context(|| format!("cannot open {}", path.display()))?)),
    }
}
