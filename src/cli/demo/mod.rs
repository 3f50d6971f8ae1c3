//! `muster demo`, and the scripted agent that its team is made of.

mod agent;
mod console;
mod keys;
mod lead;
mod project;
mod repository;
mod view;
mod worker;

use anyhow::Result;
use clap::{Args, Subcommand, value_parser};

use super::output::{print, print_notes};
use super::{connect, doctor, unexpected_reply, window};
use crate::base::paths::Paths;
use crate::model::demo::USUAL_AGENTS;
use crate::model::pane::Environment;
use crate::model::profile::MOST_MEMBERS;
use crate::protocol::{Reply, Request, TeamReply, TeamRequest};

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Demo {
    /// How many agents the team has, from 1 to 256
    #[arg(long, value_name = "N", default_value_t = USUAL_AGENTS)]
    #[arg(value_parser = value_parser!(u32).range(1..=MOST_MEMBERS as i64))]
    agents: u32,
    /// Only start the team, and print its session's id
    #[arg(long)]
    no_window: bool,
    /// Delete the demo, with its repository and worktrees
    #[arg(long, conflicts_with_all = ["agents", "no_window"])]
    remove: bool,
    /// Also delete the sessions, commits and files of your own that are in it
    #[arg(long, requires = "remove")]
    force: bool,
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(Debug, Subcommand)]
enum Part {
    #[command(hide = true)]
    Agent,
}

pub fn run(paths: Paths, Demo { agents, no_window, remove, force, part }: Demo) -> Result<()> {
    if let Some(Part::Agent) = part {
        return agent::run();
    }
    let mut connection = connect(&paths)?;
    if remove {
        let request = Request::Team(TeamRequest::RemoveDemo { force });
        let Reply::Team(TeamReply::Notes(notes)) = connection.call(request)? else {
            return Err(unexpected_reply());
        };
        print_notes(&notes);
        return Ok(());
    }
    console::speed()?;
    let Reply::Team(TeamReply::Demo(session)) = connection.call(Request::Team(TeamRequest::Demo { agents }))? else {
        return Err(unexpected_reply());
    };
    print(&format!("{session}\n"))?;
    let Reply::Status(status) = connection.call(Request::Status)? else { return Err(unexpected_reply()) };
    if status.windows > 0 {
        return Ok(());
    }
    if no_window || !cfg!(feature = "gui") || doctor::find_display(&Environment::of_this_process()).is_none() {
        print_notes(&[format!(
            "The demo runs with no window. `muster task list {session}` shows its board, `muster agent status` who \
             needs you, and `muster demo --remove` deletes it."
        )]);
        return Ok(());
    }
    drop(connection);
    window::open(paths, None, Vec::new())
}
