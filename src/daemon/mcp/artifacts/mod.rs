//! Files that a team's members share. Each is a copy in Muster's own folder, named by its SHA-256.

mod files;
mod shelf;

use std::future::Future;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::shelf::{Artifact, Shelf};
use crate::agents::policy::{Decision, Located, Policy, Stage, ToolCall};
use crate::base::text::is_unprintable;
use crate::base::{PaneId, SessionId};
use crate::daemon::Daemon;
use crate::daemon::tasks::{Link, blocking};
use crate::store::Store;

const LONGEST_NAME: usize = 128;

pub enum Call {
    Publish(Publish),
    List,
    Fetch(Fetch),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Publish {
    /// A file of at most 64 MiB, inside your folder. A relative path starts there.
    path: PathBuf,
    /// What teammates fetch it by. The file's name by default.
    name: Option<String>,
    /// True replaces an artifact that has this name.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fetch {
    /// As artifact_list gives it.
    name: String,
    /// The file to write, inside your folder. A relative path starts there. Missing folders are made.
    path: PathBuf,
    /// True replaces a file that is there.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Published { artifact: Artifact },
    Listed { artifacts: Vec<Artifact> },
    Fetched { artifact: Artifact, path: PathBuf },
}

/// The caller, as it was when the call came.
struct Member {
    link: Link,
    pane: PaneId,
    name: String,
    only_delegates: bool,
    folder: PathBuf,
    policy: Policy,
    shelf: Shelf,
    store: Store,
}

pub async fn call(link: &Link, pane: PaneId, call: Call) -> Result<Answer> {
    let member = link.with(move |daemon| Member::of(daemon, pane)).await?;
    match call {
        Call::Publish(publish) => member.publish(publish).await,
        Call::List => {
            Ok(Answer::Listed { artifacts: member.store.call(move |database| member.shelf.list(database)).await? })
        }
        Call::Fetch(fetch) => member.fetch(fetch).await,
    }
}

impl Member {
    fn of(daemon: &Daemon, pane: PaneId) -> Result<Self> {
        let (session, member) = daemon.sessions.with_member(pane).context("you are no longer in a team")?;
        let checkouts = session.checkouts_of(member);
        Ok(Self {
            link: daemon.link(),
            pane,
            name: member.name.clone(),
            only_delegates: session.bus_team().is_some_and(|team| team.rules.delegate_only && team.lead == pane),
            folder: checkouts.first().context("you have no folder")?.path.clone(),
            policy: daemon.policy_within(checkouts.iter().map(|checkout| checkout.root().into()).collect()),
            shelf: Shelf { session: session.id, folder: daemon.paths.artifacts(session.id) },
            store: daemon.store.clone(),
        })
    }

    /// Where the path really leads, if the member may have it read or written.
    async fn locate(&self, path: PathBuf, writes: bool) -> Result<Located> {
        let (policy, pane, path) = (self.policy.clone(), self.pane, self.folder.join(path));
        let call = if writes { ToolCall::Edit } else { ToolCall::Read }(vec![path.clone()]);
        let located = blocking(move || policy.locate(&path, writes)).await?;
        let verdict = self.link.with(move |daemon| Ok(daemon.judge(pane, &call, Stage::BeforeUse))).await?.await;
        ensure!(
            verdict.decision != Decision::Deny && !verdict.insists,
            "the user's rules refuse it: {}",
            verdict.reason
        );
        Ok(located)
    }

    async fn publish(self, Publish { path, name, overwrite }: Publish) -> Result<Answer> {
        let name = name.or_else(|| Some(path.file_name()?.to_string_lossy().into())).unwrap_or_default();
        let name = checked_name(&name)?;
        let source = self.locate(path, false).await?;
        let Self { shelf, store, name: publisher, .. } = self;
        let folder = shelf.folder.clone();
        let (copy, content) = blocking(move || files::copy_in(&source, &folder)).await?;
        let artifact = Artifact { name, publisher, content };
        let same_shelf = shelf.clone();
        let put = store.call(move |database| same_shelf.put(database, artifact, copy, overwrite));
        // Apart from the change, so that no file goes before its row's going is on disk.
        store.write(move |database| shelf.sweep(database));
        Ok(Answer::Published { artifact: put.await? })
    }

    async fn fetch(self, Fetch { name, path, overwrite }: Fetch) -> Result<Answer> {
        ensure!(!self.only_delegates, "as this team's lead you only delegate, and write no file; ask a worker for it");
        let name = checked_name(&name)?;
        let target = self.locate(path, true).await?;
        let (artifact, file) = self.store.call(move |database| self.shelf.open(database, &name)).await?;
        blocking(move || {
            files::copy_out(file, &artifact.content, &target, overwrite)?;
            Ok(Answer::Fetched { artifact, path: target.path() })
        })
        .await
    }
}

fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    let is_fit = (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(is_unprintable);
    ensure!(is_fit, "an artifact's name is one line of 1 to {LONGEST_NAME} bytes");
    Ok(name.into())
}

impl Daemon {
    /// For a session whose rows are deleted.
    pub(in crate::daemon) fn delete_artifacts(&self, id: SessionId) -> impl Future<Output = Result<()>> + Send + use<> {
        let folder = self.paths.artifacts(id);
        self.store.call(move |_| {
            let deleted = if folder.exists() { std::fs::remove_dir_all(&folder) } else { Ok(()) };
            deleted.with_context(|| format!("cannot delete {folder:?}"))
        })
    }
}
