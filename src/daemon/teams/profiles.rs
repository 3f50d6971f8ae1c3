//! The profiles that a workspace can launch, and the user's trust in its repository's.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use crate::base::WorkspaceId;
use crate::config::profiles::{self, Trust};
use crate::daemon::sessions::workspaces;
use crate::daemon::tasks::{Link, blocking};
use crate::model::pane::Environment;
use crate::model::profile::{Profile, ProfileOffer, Source};
use crate::model::session::Workspace;

async fn find(link: &Link, id: Option<WorkspaceId>) -> Result<(PathBuf, Option<Workspace>)> {
    link.with(move |daemon| {
        let workspace = id.map(|id| daemon.sessions.workspace(id).cloned()).transpose()?;
        Ok((daemon.paths.config_directory.clone(), workspace))
    })
    .await
}

/// Read from the main checkout, so that no agent's branch can change them.
pub async fn offers(link: &Link, id: Option<WorkspaceId>) -> Result<Vec<ProfileOffer>> {
    let (config_directory, workspace) = find(link, id).await?;
    blocking(move || {
        let trust = workspace.as_ref().map(|own| Trust { folder: &own.folders[0], digests: &own.trusted_profiles });
        Ok(profiles::offers(&config_directory, trust)?)
    })
    .await
}

/// Looking puts no workspace in the sidebar.
pub async fn offers_at(link: &Link, folders: Vec<PathBuf>, environment: Environment) -> Result<Vec<ProfileOffer>> {
    let folders = workspaces::settle_all(folders, environment).await?;
    if let Some(id) = workspaces::with_folders(link, folders.clone()).await? {
        return offers(link, Some(id)).await;
    }
    let (config_directory, _) = find(link, None).await?;
    let digests = Default::default();
    blocking(move || Ok(profiles::offers(&config_directory, Some(Trust { folder: &folders[0], digests: &digests }))?))
        .await
}

/// With notes. What is launched is the very text whose digest was compared.
pub async fn profile_to_launch(link: &Link, id: WorkspaceId, name: String) -> Result<(Profile, Vec<String>)> {
    let offers = offers(link, Some(id)).await?;
    let named = profiles::named(&offers, &name).map_err(|cause| anyhow!(cause))?;
    let ProfileOffer { name, source, profile } = named[0];
    let profile = profile.clone().map_err(|cause| anyhow!(cause))?;
    let remedy = format!("`muster profile trust {name}` shows it to you");
    if let Source::Repository { path, trusted: false, .. } = source {
        bail!("you have not trusted {path:?} as it is now; {remedy}");
    }
    let hidden = format!(
        "The repository's own profile {name} was not used, since you have not trusted it as it is now; {remedy}."
    );
    Ok((profile, (named.len() > 1).then_some(hidden).into_iter().collect()))
}

pub async fn trust(link: &Link, id: WorkspaceId, name: String, seen: String) -> Result<()> {
    let offers = offers(link, Some(id)).await?;
    let (path, _, digest) = profiles::foreign(&offers, &name).map_err(|cause| anyhow!(cause))?;
    ensure!(digest == seen, "{path:?} has changed since you read it");
    record_trust(link, id, None, &name, seen).await
}

async fn record_trust(link: &Link, id: WorkspaceId, old: Option<&str>, name: &str, digest: String) -> Result<()> {
    let (old, key) = (old.map(profiles::key), profiles::key(name));
    workspaces::change(link, id, move |workspace| {
        workspace.trusted_profiles.retain(|key, _| Some(key) != old.as_ref());
        workspace.trusted_profiles.insert(key, digest);
    })
    .await
}

pub async fn save(link: &Link, id: Option<WorkspaceId>, replaces: Option<String>, profile: Profile) -> Result<()> {
    let (config_directory, workspace) = find(link, id).await?;
    let folder = match workspace {
        Some(workspace) => profiles::repository_folder(&workspace.folders[0]),
        None => profiles::own_folder(&config_directory),
    };
    let (name, old) = (profile.name.clone(), replaces.clone());
    let digest = blocking(move || Ok(profiles::save(&folder, replaces.as_deref(), &profile)?)).await?;
    match id {
        Some(id) => record_trust(link, id, old.as_deref(), &name, digest).await,
        None => Ok(()),
    }
}

pub async fn delete(link: &Link, name: String) -> Result<()> {
    let (config_directory, _) = find(link, None).await?;
    blocking(move || Ok(profiles::delete(&config_directory, &name)?)).await
}
