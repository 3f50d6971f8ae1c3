//! What can be typed after `muster`. The comments here are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use strum::VariantNames;

use crate::base::PaneId;
use crate::model::action::Action;
use crate::model::input::Chord;
use crate::model::layout::Preset;
use crate::model::screen::GridSize;

#[derive(Debug, Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    /// Open the window on this folder; with none, it shows the panes as they were left
    pub path: Option<PathBuf>,
    /// Run a command in a window of its own, which closes when its last pane ends
    #[arg(short, long, value_name = "COMMAND", num_args = 1.., allow_hyphen_values = true)]
    pub execute: Vec<OsString>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

// Building the arguments of every command, to run one, would be a tenth of a command's time.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Start, list, wait for, put away and bring back agents' sessions
    #[command(subcommand)]
    Session(super::session::SessionCommand),
    /// List, read and trust the launch profiles that teams are made from
    #[command(subcommand)]
    Profile(super::profile::ProfileCommand),
    /// List, add, restart, swap and remove a session's members, and choose a team's lead
    #[command(subcommand)]
    Member(super::member::MemberCommand),
    /// Queue a message for an agent, and print its id
    Send(super::mail::Send),
    /// List a session's messages and why they wait, deliver one now, or take one back
    Mail(super::mail::Mail),
    /// List, add, change and end the tasks on a team's board
    #[command(subcommand)]
    Task(super::task::TaskCommand),
    /// Use TeamBus as the member that runs this: as an MCP server on stdio, or for one call
    Bus(super::bus::BusArguments),
    /// Print or search an agent's conversation, from its CLI's own records
    Transcript(super::transcript::Transcript),
    /// Add, list and trust the folders that sessions work on
    #[command(subcommand)]
    Workspace(super::workspace::WorkspaceCommand),
    /// Start, list, read, type into and close panes
    #[command(subcommand)]
    Pane(PaneCommand),
    /// List agents, see and answer what they ask, and run one with no pane
    #[command(subcommand)]
    Agent(super::agent::AgentCommand),
    /// Arrange the panes of the active tab
    Layout {
        #[arg(ignore_case = true)]
        #[arg(value_parser = PossibleValuesParser::new(Preset::VARIANTS).try_map(|name| name.parse::<Preset>()))]
        preset: Preset,
    },
    /// Run any action of the palette in the last focused window
    Action {
        #[arg(value_parser = action, required_unless_present = "list", conflicts_with_all = ["list", "json"])]
        name: Option<Action>,
        /// Print the name of every action
        #[arg(long)]
        list: bool,
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Save the window's picture as PNG; with no window, it is drawn off screen
    Screenshot { file: PathBuf },
    /// Write starter instructions for agents, for the languages of a repository; nothing is overwritten
    Init(super::init::Init),
    /// Watch a team of scripted agents at work in a scratch repository; it needs no account
    Demo(super::demo::Demo),
    /// Print what happens, as JSON lines
    Events,
    /// Check that Muster has what it needs, and say what to do where it has not
    Doctor {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Try the approval rules, and see what they decided
    #[command(subcommand)]
    Policy(super::policy::PolicyCommand),
    /// Look at the configuration
    #[command(subcommand)]
    Config(ConfigCommand),
    /// Look at or stop the background process that keeps panes running
    #[command(subcommand)]
    Daemon(DaemonCommand),
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum PaneCommand {
    /// Start a program in a new pane, and print the pane's id
    New {
        /// Keep this size, such as 120x40, and join no layout
        #[arg(long, value_name = "COLUMNSxROWS", value_parser = size)]
        size: Option<GridSize>,
        /// Start in this folder instead of the current one
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
        /// The program and its arguments; with none, your shell
        #[arg(trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// List every pane
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Print a pane's screen as plain text
    Read {
        id: PaneId,
        /// Put the scrollback first
        #[arg(long)]
        history: bool,
    },
    /// Type into a pane
    #[command(override_usage = "muster pane send <ID> <TEXT|--key <KEY>|--paste <FILE>>")]
    Send {
        id: PaneId,
        #[command(flatten)]
        what: Sent,
    },
    /// End the programs in panes, and remove them
    Close {
        #[arg(required = true)]
        id: Vec<PaneId>,
    },
}

#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
pub struct Sent {
    /// Text to send as it is, with no Enter after it
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    /// A key such as enter, ctrl+c or shift+enter; repeat the option for several
    #[arg(long)]
    pub key: Vec<Chord>,
    /// Paste a text file, or standard input for -
    #[arg(long, value_name = "FILE")]
    pub paste: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
pub enum ConfigCommand {
    /// Print the settings that the files give, or what is wrong with them
    Check {
        /// Print every value as JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum DaemonCommand {
    /// Describe the daemon; fails when none runs
    Status {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Stop the daemon, and wait until it is gone
    Stop {
        /// End the programs that still run in its panes
        #[arg(long)]
        force: bool,
    },
}

fn action(name: &str) -> Result<Action> {
    name.parse().ok().context("there is no such action; `muster action --list` names them all")
}

fn size(text: &str) -> Result<GridSize> {
    let (columns, rows) = text.split_once(['x', 'X']).context("write columns and rows as in 120x40")?;
    let number = |digits: &str| digits.trim().parse().with_context(|| format!("{digits:?} is not a count of cells"));
    Ok(GridSize { columns: number(columns)?, rows: number(rows)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_words_after_e_belong_to_the_command() {
        let command = ["git", "-e", "--help", "log", "--", "pane", "-V"];
        let arguments = Arguments::try_parse_from(["muster", "-e"].iter().chain(&command)).unwrap();
        assert_eq!(arguments.execute, command);
        assert_eq!(Arguments::try_parse_from(["muster", "-e", "events"]).unwrap().execute, ["events"]);
    }
}
