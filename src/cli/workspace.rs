//! `muster workspace`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;

use super::output::{print, print_json, print_notes, print_table};
use super::session::ask;
use super::{connect, unexpected_reply};
use crate::base::WorkspaceId;
use crate::base::paths::Paths;
use crate::client::Connection;
use crate::model::session::{Survey, Workspace};
use crate::protocol::{SessionReply, SessionRequest};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum WorkspaceCommand {
    /// Put one or more folders in the sidebar as a workspace, and print its id
    Add {
        #[arg(required = true, value_name = "DIR")]
        folders: Vec<PathBuf>,
    },
    /// List the workspaces
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Give a workspace another name
    Rename { id: WorkspaceId, name: String },
    /// Agree to the set-up commands of these folders' workspace, as they are now
    Trust {
        #[arg(default_value = ".", value_name = "DIR")]
        folders: Vec<PathBuf>,
    },
    /// Take a workspace that has no sessions off the list; its folders stay
    Forget { id: WorkspaceId },
}

pub fn run(paths: &Paths, command: WorkspaceCommand) -> Result<()> {
    let connection = &mut connect(paths)?;
    match command {
        WorkspaceCommand::Add { folders } => print(&format!("{}\n", add(connection, &folders)?)),
        WorkspaceCommand::List { json } => match ask(connection, SessionRequest::List)? {
            Some(SessionReply::List { workspaces, .. }) if json => print_json(&workspaces),
            Some(SessionReply::List { workspaces, .. }) => print_table(
                std::iter::once(["ID", "NAME", "FOLDERS"].map(String::from)).chain(workspaces.into_iter().map(row)),
            ),
            _ => Err(unexpected_reply()),
        },
        WorkspaceCommand::Rename { id, name } => ask(connection, SessionRequest::RenameWorkspace(id, name)).map(drop),
        WorkspaceCommand::Trust { folders } => add(connection, &folders).and_then(|id| trust(connection, id)),
        WorkspaceCommand::Forget { id } => ask(connection, SessionRequest::ForgetWorkspace(id)).map(drop),
    }
}

fn row(Workspace { id, name, folders, .. }: Workspace) -> [String; 3] {
    [id.to_string(), name, folders.iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(", ")]
}

/// As the daemon takes them.
pub fn resolve(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let absolute = |folder: &PathBuf| {
        let path = std::path::absolute(folder).with_context(|| format!("cannot resolve {folder:?}"))?;
        Some(path)
            .filter(|path| path.to_str().is_some())
            .with_context(|| format!("the name of {folder:?} is not UTF-8"))
    };
    folders.iter().map(absolute).collect()
}

pub fn add(connection: &mut Connection, folders: &[PathBuf]) -> Result<WorkspaceId> {
    match ask(connection, SessionRequest::AddWorkspace(resolve(folders)?))? {
        Some(SessionReply::Workspace(id)) => Ok(id),
        _ => Err(unexpected_reply()),
    }
}

pub fn trust(connection: &mut Connection, id: WorkspaceId) -> Result<()> {
    let Some(SessionReply::Survey(Survey { untrusted, .. })) = ask(connection, SessionRequest::Survey(id))? else {
        return Err(unexpected_reply());
    };
    let notes: Vec<_> = untrusted
        .iter()
        .map(|setup| format!("New worktrees of {:?} now run: {}", setup.folder, setup.command))
        .collect();
    ask(connection, SessionRequest::Trust(id, untrusted))?;
    print_notes(&notes);
    Ok(())
}
