//! Arguments and commands. Reaches the daemon only as any other client does.

mod agent;
mod arguments;
mod bus;
mod config;
mod daemon;
mod demo;
mod doctor;
mod events;
mod init;
mod input;
mod mail;
mod member;
mod output;
mod pane;
mod policy;
mod profile;
mod session;
mod session_list;
mod task;
mod toolchains;
mod transcript;
mod window;
mod workspace;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Parser;

use self::arguments::{Arguments, Command, ConfigCommand};
use crate::base::paths::Paths;
use crate::client::Connection;
use crate::model::layout::LayoutCommand;
use crate::model::pane::{Environment, Launch};
use crate::protocol::{Reply, Request};

pub fn run(check_agents: fn(&std::path::Path) -> Result<()>) -> Result<()> {
    let arguments = Arguments::parse();
    let paths = Paths::discover()?;
    let result = match arguments.command {
        None => window::open(paths, arguments.path, arguments.execute),
        Some(Command::Pane(command)) => pane::run(&paths, command),
        Some(Command::Session(command)) => session::run(&paths, command),
        Some(Command::Profile(command)) => profile::run(&paths, command),
        Some(Command::Member(command)) => member::run(&paths, command),
        Some(Command::Send(message)) => mail::send(&paths, message),
        Some(Command::Mail(command)) => mail::run(&paths, command),
        Some(Command::Task(command)) => task::run(&paths, command),
        Some(Command::Bus(arguments)) => bus::run(arguments),
        Some(Command::Agent(command)) => agent::run(&paths, command),
        Some(Command::Transcript(command)) => transcript::run(&paths, command),
        Some(Command::Workspace(command)) => workspace::run(&paths, command),
        Some(Command::Layout { preset }) => call(&paths, Request::Layout(LayoutCommand::Preset(preset))).map(drop),
        Some(Command::Action { name: Some(action), .. }) => call(&paths, Request::RunAction(action)).map(drop),
        Some(Command::Action { name: None, json, .. }) => window::list_actions(json),
        Some(Command::Screenshot { file }) => window::screenshot(&paths, &file),
        Some(Command::Demo(demo)) => demo::run(paths, demo),
        Some(Command::Doctor { json }) => doctor::run(&paths, json),
        Some(Command::Init(arguments)) => init::run(arguments),
        Some(Command::Policy(command)) => policy::run(&paths, command),
        Some(Command::Events) => events::follow(&paths),
        Some(Command::Config(ConfigCommand::Check { json })) => config::check(&paths, json, check_agents),
        Some(Command::Daemon(command)) => daemon::run(&paths, command),
    };
    // A reader such as `head` has what it wanted.
    result.or_else(|error| if error.is::<output::ReaderLeft>() { Ok(()) } else { Err(error) })
}

fn call(paths: &Paths, request: Request) -> Result<Reply> {
    Connection::open(paths)?.call(request)
}

/// For requests that may start a program, which gets this process's environment.
fn connect(paths: &Paths) -> Result<Connection> {
    let mut connection = Connection::open(paths)?;
    connection.call(Request::Introduce(Environment::of_this_process()))?;
    Ok(connection)
}

fn unexpected_reply() -> anyhow::Error {
    anyhow::anyhow!("the daemon's reply does not fit the request")
}

/// With no folder, the program starts in this process's.
fn launch(command: Vec<OsString>, directory: Option<&Path>) -> Result<Launch> {
    let directory = match directory {
        Some(directory) => std::path::absolute(directory).with_context(|| format!("cannot resolve {directory:?}"))?,
        None => std::env::current_dir().context("cannot tell the current folder")?,
    };
    Ok(Launch { command, directory: Some(directory.into()), environment: Environment::of_this_process() })
}
