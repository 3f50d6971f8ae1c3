//! `muster profile`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, Subcommand};
use serde::Serialize;

use super::input::agrees;
use super::output::{print_json, print_lines, print_notes, print_table};
use super::{connect, unexpected_reply, workspace};
use crate::base::paths::Paths;
use crate::client::Connection;
use crate::config::profiles;
use crate::model::profile::{Profile, ProfileOffer, Source};
use crate::protocol::{Reply, Request, TeamReply, TeamRequest};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum ProfileCommand {
    /// List the profiles: the built-in ones, yours and the repository's
    List {
        #[command(flatten)]
        place: Place,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Print a profile's file
    Show {
        name: String,
        #[command(flatten)]
        place: Place,
        /// Print what the file means, as JSON
        #[arg(long)]
        json: bool,
    },
    /// Read one of the repository's profiles, and agree to it as it is now
    Trust {
        name: String,
        #[command(flatten)]
        place: Place,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
    /// Delete a profile of your own
    Delete { name: String },
}

#[derive(Debug, Args)]
pub struct Place {
    /// The folder whose profiles count; repeat it for a workspace that spans several
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: Vec<PathBuf>,
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Listed<'offer> {
    name: &'offer str,
    source: &'static str,
    path: Option<&'offer Path>,
    trusted: bool,
    error: Option<&'offer String>,
    description: Option<&'offer str>,
    lead: Option<&'offer str>,
    members: Vec<String>,
}

impl<'offer> Listed<'offer> {
    fn new(ProfileOffer { name, source, profile }: &'offer ProfileOffer) -> Self {
        let (source, path, trusted) = match source {
            Source::BuiltIn => ("built-in", None, true),
            Source::User(path) => ("user", Some(path.as_path()), true),
            Source::Repository { path, trusted, .. } => ("repository", Some(path.as_path()), *trusted),
        };
        let (error, profile) = (profile.as_ref().err(), profile.as_ref().ok());
        Self {
            name,
            source,
            path,
            trusted,
            error,
            description: profile.map(|profile| profile.description.as_str()),
            lead: profile.map(|profile| profile.lead.as_str()),
            members: profile.into_iter().flat_map(Profile::member_names).collect(),
        }
    }

    fn row(&self) -> [String; 4] {
        let source = if self.trusted { self.source } else { "repository, not trusted" };
        let about = self.error.map(String::as_str).or(self.description).unwrap_or_default();
        [self.name.into(), source.into(), self.members.len().to_string(), about.into()]
    }
}

pub fn ask(connection: &mut Connection, request: TeamRequest) -> Result<Option<TeamReply>> {
    match connection.call(Request::Team(request))? {
        Reply::Team(reply) => Ok(Some(reply)),
        Reply::Done => Ok(None),
        _ => Err(unexpected_reply()),
    }
}

pub fn run(paths: &Paths, command: ProfileCommand) -> Result<()> {
    let connection = &mut connect(paths)?;
    match command {
        ProfileCommand::List { place, json } => {
            let offers = place.offers(connection)?;
            let listed: Vec<_> = offers.iter().map(Listed::new).collect();
            if json {
                return print_json(&listed);
            }
            let heading = ["NAME", "FROM", "MEMBERS", "DESCRIPTION"].map(String::from);
            print_table(std::iter::once(heading).chain(listed.iter().map(Listed::row)))
        }
        ProfileCommand::Show { name, place, json } => {
            let offers = place.offers(connection)?;
            let offer = profiles::named(&offers, &name).map_err(|cause| anyhow!(cause))?[0];
            if json {
                return print_json(offer.profile.as_ref().map_err(|cause| anyhow!("{cause}"))?);
            }
            print_lines(&profiles::text_of(offer)?)
        }
        ProfileCommand::Trust { name, place, yes } => trust(connection, &place, name, yes),
        ProfileCommand::Delete { name } => ask(connection, TeamRequest::Delete(name)).map(drop),
    }
}

impl Place {
    fn offers(&self, connection: &mut Connection) -> Result<Vec<ProfileOffer>> {
        match ask(connection, TeamRequest::ProfilesAt(workspace::resolve(&self.repo)?))? {
            Some(TeamReply::Profiles(offers)) => Ok(offers),
            _ => Err(unexpected_reply()),
        }
    }
}

fn trust(connection: &mut Connection, place: &Place, name: String, yes: bool) -> Result<()> {
    let offers = place.offers(connection)?;
    let (path, text, digest) = profiles::foreign(&offers, &name).map_err(|cause| anyhow!(cause))?;
    print_lines(text)?;
    let question = "Its agents and commands will run as you. Trust it?";
    ensure!(yes || agrees(question)?, "the profile is not trusted");
    let workspace = workspace::add(connection, &place.repo)?;
    ask(connection, TeamRequest::Trust { workspace, name, digest: digest.into() })?;
    print_notes(&[format!("{path:?} is trusted until it changes.")]);
    Ok(())
}
