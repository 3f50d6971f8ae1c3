//! `muster task`: a team's board, as the user.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use serde::Serialize;

use super::input::read_text;
use super::output::{print, print_json, print_lines, print_table};
use super::{connect, unexpected_reply};
use crate::base::paths::Paths;
use crate::base::{SessionId, TaskId, Time};
use crate::client::Connection;
use crate::model::mail::LONGEST_MESSAGE;
use crate::model::team::{Obstacle, Plan, Task, TaskStatus, TeamView};
use crate::protocol::{BusReply, BusRequest, Reply, Request};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum TaskCommand {
    /// List a team's tasks
    List {
        session: SessionId,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Print a task with its brief and result
    Show { session: SessionId, id: TaskId },
    /// Put a task on the board, and print its id
    Add {
        session: SessionId,
        title: String,
        #[command(flatten)]
        details: Details,
    },
    /// Change what a task says; an empty value clears an option
    Edit {
        session: SessionId,
        id: TaskId,
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        details: Details,
    },
    /// End a task, or with `pending` take it from its holder or open it again
    Set {
        session: SessionId,
        id: TaskId,
        #[arg(ignore_case = true)]
        #[arg(value_parser = PossibleValuesParser::new(["pending", "done", "failed", "cancelled"]).try_map(|name| name.parse::<TaskStatus>()))]
        status: TaskStatus,
        /// What came of it
        #[arg(long, allow_hyphen_values = true)]
        result: Option<String>,
    },
}

#[derive(Debug, Args)]
pub struct Details {
    /// All that a worker needs to know, or - to read it from standard input
    #[arg(long, allow_hyphen_values = true)]
    brief: Option<String>,
    /// The tasks that must be done first
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    after: Option<Vec<String>>,
    /// What its holder must have; a member's name and role count too
    #[arg(long, value_name = "CAPABILITY,...", value_delimiter = ',')]
    require: Option<Vec<String>>,
    /// What its holder had better have
    #[arg(long, value_name = "CAPABILITY,...", value_delimiter = ',')]
    prefer: Option<Vec<String>>,
    /// The member that it is kept for at first
    #[arg(long, value_name = "MEMBER")]
    assignee: Option<String>,
}

/// A task as scripts see it. They rely on these names.
#[derive(Serialize)]
struct Listed<'task> {
    id: TaskId,
    title: &'task str,
    status: TaskStatus,
    holder: Option<&'task str>,
    depends_on: &'task [TaskId],
    required: &'task [String],
    preferred: &'task [String],
    assignee: Option<&'task str>,
    obstacle: Option<String>,
    brief: &'task str,
    result: Option<&'task str>,
    author: &'task str,
    changed: Time,
}

impl Details {
    fn over(self, plan: Plan) -> Result<Plan> {
        let brief = match self.brief {
            Some(brief) if brief == "-" => read_text("-".as_ref(), LONGEST_MESSAGE).context("cannot read the brief")?,
            brief => brief.unwrap_or(plan.brief),
        };
        let id = |text: &str| text.parse().with_context(|| format!("{text:?} is not a task's id"));
        let ids =
            |texts: Vec<String>| texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).map(id).collect();
        Ok(Plan {
            title: plan.title,
            brief,
            depends_on: self.after.map_or(Ok(plan.depends_on), ids)?,
            required: self.require.unwrap_or(plan.required),
            preferred: self.prefer.unwrap_or(plan.preferred),
            assignee: self.assignee.or(plan.assignee),
        })
    }
}

pub fn run(paths: &Paths, command: TaskCommand) -> Result<()> {
    let connection = &mut connect(paths)?;
    let (session, request) = match command {
        TaskCommand::List { session, json } => return list(&look(connection, session, None)?, json),
        TaskCommand::Show { session, id } => return show(&look(connection, session, None)?, id),
        TaskCommand::Add { session, title, details } => {
            (session, BusRequest::AddTask(details.over(Plan { title, ..Plan::default() })?))
        }
        TaskCommand::Edit { session, id, title, details } => {
            let plan = find(&look(connection, session, None)?, id)?.plan.clone();
            (session, BusRequest::EditTask(id, details.over(Plan { title: title.unwrap_or(plan.title), ..plan })?))
        }
        TaskCommand::Set { session, id, status, result } => (session, BusRequest::SetStatus(id, status, result)),
    };
    match connection.call(Request::Bus(session, request))? {
        Reply::Bus(BusReply::Added(id)) => print(&format!("{id}\n")),
        _ => Ok(()),
    }
}

pub fn look(connection: &mut Connection, session: SessionId, since: Option<u64>) -> Result<TeamView> {
    match connection.call(Request::Bus(session, BusRequest::Look { since }))? {
        Reply::Bus(BusReply::View(view)) => Ok(view),
        _ => Err(unexpected_reply()),
    }
}

fn find(view: &TeamView, id: TaskId) -> Result<&Task> {
    view.tasks.iter().find(|task| task.id == id).with_context(|| format!("there is no task {id}"))
}

fn joined(ids: &[TaskId]) -> String {
    ids.iter().map(TaskId::to_string).collect::<Vec<_>>().join(",")
}

fn listed<'task>(view: &TeamView, task: &'task Task) -> Listed<'task> {
    let Plan { title, brief, depends_on, required, preferred, assignee } = &task.plan;
    let index = view.obstacles.binary_search_by_key(&task.id, |(id, _)| *id).ok();
    let obstacle = index.map(|index| match &view.obstacles[index].1 {
        Obstacle::Waits(ids) => format!("waits for {}", joined(ids)),
        Obstacle::Broken(id) => format!("{id} has failed or is cancelled"),
        Obstacle::NobodyAble => "nobody can do it".into(),
    });
    Listed {
        id: task.id,
        title,
        status: task.status,
        holder: task.holder.as_ref().map(|holder| holder.name.as_str()),
        depends_on,
        required,
        preferred,
        assignee: assignee.as_deref(),
        obstacle,
        brief,
        result: task.result.as_deref(),
        author: &task.author,
        changed: task.changed,
    }
}

fn print_rows<'task>(tasks: impl Iterator<Item = Listed<'task>>) -> Result<()> {
    let heading = ["ID", "STATUS", "HOLDER", "AFTER", "TITLE"].map(String::from);
    print_table(std::iter::once(heading).chain(tasks.map(|task| {
        let status = <&str>::from(task.status);
        let status = task.obstacle.map_or(status.into(), |obstacle| format!("{status}: {obstacle}"));
        [
            task.id.to_string(),
            status,
            task.holder.unwrap_or_default().into(),
            joined(task.depends_on),
            task.title.into(),
        ]
    })))
}

fn list(view: &TeamView, json: bool) -> Result<()> {
    let tasks = view.tasks.iter().map(|task| listed(view, task));
    if json { print_json(&tasks.collect::<Vec<_>>()) } else { print_rows(tasks) }
}

fn show(view: &TeamView, id: TaskId) -> Result<()> {
    let task = find(view, id)?;
    print_rows([listed(view, task)].into_iter())?;
    let Plan { brief, required, preferred, assignee, .. } = task.plan.clone();
    let parts = [
        ("Requires", required.join(", ")),
        ("Prefers", preferred.join(", ")),
        ("Assignee", assignee.unwrap_or_default()),
        ("Brief", brief),
        ("Result", task.result.clone().unwrap_or_default()),
    ];
    let mut filled = parts.iter().filter(|(_, text)| !text.is_empty());
    filled.try_for_each(|(heading, text)| print_lines(&format!("\n{heading}:\n{text}")))
}
