//! `muster policy`. The comments on the arguments are the text of `--help`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::output::{print_json, print_table};
use super::{call, unexpected_reply};
use crate::base::SessionId;
use crate::base::paths::Paths;
use crate::model::approval::{Level, Logged, shortened};
use crate::protocol::{PolicyReply, PolicyRequest, Reply, Request};

/// In characters, in the table.
const LONGEST_CALL: usize = 60;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum PolicyCommand {
    /// Print allow, ask or deny for a shell line, then the reason; nothing is run
    Check {
        /// Instead of the level of the settings
        #[arg(long, ignore_case = true)]
        #[arg(value_parser = PossibleValuesParser::new(Level::VARIANTS).try_map(|name| name.parse::<Level>()))]
        level: Option<Level>,
        /// The worktree that the line would run in
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        cwd: PathBuf,
        /// Print the decision and the reason as JSON
        #[arg(long)]
        json: bool,
        /// The whole line, in quotes
        line: String,
    },
    /// Print the latest decisions on agents' tool calls
    Log {
        /// Only those of the session with this id
        #[arg(long, value_name = "ID")]
        session: Option<SessionId>,
        /// How many
        #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=2000))]
        limit: u32,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(paths: &Paths, command: PolicyCommand) -> Result<()> {
    let (request, json) = match command {
        PolicyCommand::Check { level, cwd, json, line } => {
            let directory = std::path::absolute(&cwd).with_context(|| format!("cannot resolve {cwd:?}"))?.into();
            (PolicyRequest::Check { line, directory, level }, json)
        }
        PolicyCommand::Log { session, limit, json } => (PolicyRequest::Log { session, limit }, json),
    };
    let Reply::Policy(reply) = call(paths, Request::Policy(request))? else { return Err(unexpected_reply()) };
    match reply {
        PolicyReply::Verdict(verdict) if json => print_json(&verdict),
        PolicyReply::Verdict(verdict) => print_table([[verdict.decision.to_string()], [verdict.reason]]),
        PolicyReply::Log(entries) if json => print_json(&entries),
        PolicyReply::Log(entries) => {
            let heading = ["TIME", "SESSION", "PANE", "DECISION", "CALL", "REASON"].map(String::from);
            print_table([Ok(heading)].into_iter().chain(entries.into_iter().map(row)).collect::<Result<Vec<_>>>()?)
        }
    }
}

fn row(entry: Logged) -> Result<[String; 6]> {
    let time =
        jiff::Timestamp::from_millisecond(entry.time.0.try_into()?)?.to_zoned_datetime(jiff::tz::TimeZone::system());
    Ok([
        time.strftime("%F %T").to_string(),
        entry.session.map_or("-".into(), |session| session.to_string()),
        entry.pane.to_string(),
        entry.decision.to_string(),
        shortened(&entry.call, LONGEST_CALL),
        entry.reason,
    ])
}
