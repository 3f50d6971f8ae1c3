//! `muster send`, `muster mail` and `muster transcript`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde::Serialize;

use super::input::{read_bytes, read_text};
use super::output::{print, print_json, print_table};
use super::{connect, session, unexpected_reply};
use crate::base::paths::Paths;
use crate::base::{MessageId, PaneId, Time};
use crate::client::Connection;
use crate::model::mail::{Hold, Kind, LARGEST_IMAGE, LONGEST_MESSAGE, MOST_IMAGES, Message, Progress};
use crate::model::team::EVERYONE;
use crate::protocol::{Address, BusRequest, MailReply, MailRequest, Reply, Request};

const PREVIEW: usize = 60;

#[derive(Debug, Args)]
pub struct Send {
    /// A session's first agent, the one of this name, all of them as SESSION/all, or pane:ID
    #[arg(value_name = "SESSION[/MEMBER]", value_parser = address)]
    to: Address,
    /// The message, or - to read it from standard input
    #[arg(allow_hyphen_values = true, required_unless_present = "image")]
    text: Option<String>,
    /// Attach a PNG, JPEG, GIF or WebP file; repeat the option for several
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Mail {
    /// All of a session's agents, the one of this name, or pane:ID
    #[arg(value_name = "SESSION[/MEMBER]", value_parser = address)]
    of: Address,
    /// Print JSON instead of a table
    #[arg(long, group = "deed")]
    json: bool,
    /// Type the first message that waits, although the agent works, has a draft or has no known state
    #[arg(long, group = "deed")]
    deliver_now: bool,
    /// Take back a message that still waits
    #[arg(long, value_name = "MESSAGE", group = "deed")]
    withdraw: Option<MessageId>,
    /// Let a team's members go on after they were paused for answering each other without end
    #[arg(long, group = "deed")]
    resume: bool,
}

/// A message as scripts see it. They rely on these names.
#[derive(Serialize)]
struct Listed<'message> {
    id: MessageId,
    from: &'message str,
    to: &'message str,
    text: &'message str,
    status: Progress,
    hold: Option<Hold>,
    kind: Kind,
    pane: PaneId,
    images: usize,
    sent: Time,
}

pub fn address(text: &str) -> Result<Address> {
    if let Some(pane) = text.strip_prefix("pane:") {
        return Ok(Address::Pane(pane.parse().with_context(|| format!("{pane:?} is not a pane's id"))?));
    }
    let (session, member) = text.split_once('/').map_or((text, None), |(session, name)| (session, Some(name.into())));
    Ok(Address::Member(session.parse().with_context(|| format!("{session:?} is not a session's id"))?, member))
}

pub fn ask(connection: &mut Connection, request: MailRequest) -> Result<MailReply> {
    match connection.call(Request::Mail(request))? {
        Reply::Mail(reply) => Ok(reply),
        _ => Err(unexpected_reply()),
    }
}

pub fn send(paths: &Paths, Send { to, text, image }: Send) -> Result<()> {
    let text = match text.unwrap_or_default() {
        text if text == "-" => read_text("-".as_ref(), LONGEST_MESSAGE).context("cannot read the message")?,
        text => text,
    };
    ensure!(image.len() <= MOST_IMAGES, "a message may have no more than {MOST_IMAGES} images");
    let read = |file: &PathBuf| read_bytes(file, LARGEST_IMAGE).with_context(|| format!("cannot attach {file:?}"));
    let images = image.iter().map(read).collect::<Result<Vec<_>>>()?;
    let connection = &mut connect(paths)?;
    // One member's failure keeps it from no other.
    let (mut ids, mut failures) = (String::new(), Vec::new());
    for (to, label) in recipients(connection, to)? {
        match ask(connection, MailRequest::Send { to, text: text.clone(), images: images.clone() }) {
            Ok(MailReply::Sent(id)) => ids += &format!("{id}\n"),
            Ok(_) => return Err(unexpected_reply()),
            Err(error) => failures.push(format!("{label}{error:#}")),
        }
    }
    print(&ids)?;
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}

/// Each with what goes before its error.
fn recipients(connection: &mut Connection, to: Address) -> Result<Vec<(Address, String)>> {
    let id = match &to {
        Address::Member(id, Some(name)) if name.eq_ignore_ascii_case(EVERYONE) => *id,
        _ => return Ok(vec![(to, String::new())]),
    };
    let (sessions, _) = session::all(connection)?;
    let session =
        sessions.iter().find(|session| session.id == id).with_context(|| format!("there is no session {id}"))?;
    Ok(session.members.iter().map(|member| (Address::Pane(member.pane), format!("{}: ", member.name))).collect())
}

pub fn run(paths: &Paths, Mail { of, json, deliver_now, withdraw, resume }: Mail) -> Result<()> {
    let connection = &mut connect(paths)?;
    if resume {
        let Address::Member(session, _) = of else { bail!("name the team's session, not a pane") };
        return connection.call(Request::Bus(session, BusRequest::Resume)).map(drop);
    }
    let MailReply::Messages(messages) = ask(connection, MailRequest::List(of))? else { return Err(unexpected_reply()) };
    let request = match withdraw {
        Some(id) => {
            let message = messages.iter().find(|message| message.id == id);
            let message = message.with_context(|| format!("there is no message {id} for that agent"))?;
            ensure!(
                message.kind == Kind::Typed,
                "message {id} is from {}; only your own can be taken back",
                message.from
            );
            MailRequest::Withdraw(id)
        }
        None if deliver_now => {
            let waiting =
                messages.iter().filter(|message| message.hold.is_some() || message.progress == Progress::Queued);
            let first = waiting.min_by_key(|message| message.kind != Kind::Typed);
            MailRequest::DeliverNow(first.context("no message waits")?.pane)
        }
        None => return list(&messages, json),
    };
    connection.call(Request::Mail(request)).map(drop)
}

fn list(messages: &[Message], json: bool) -> Result<()> {
    if json {
        let listed =
            messages.iter().map(|Message { id, pane, kind, from, to, text, images, sent, progress, hold }| Listed {
                id: *id,
                from,
                to,
                text,
                status: *progress,
                hold: *hold,
                kind: *kind,
                pane: *pane,
                images: *images,
                sent: *sent,
            });
        return print_json(&listed.collect::<Vec<_>>());
    }
    let heading = ["ID", "FROM", "TO", "STATUS", "TEXT"].map(String::from);
    print_table(std::iter::once(heading).chain(messages.iter().map(|message| {
        let status = <&str>::from(message.progress);
        let status = message.hold.map_or(status.into(), |hold| format!("{status}: {}", reason(hold)));
        let mut text: String = message.text.chars().take_while(|each| *each != '\n').take(PREVIEW).collect();
        text.extend((text.len() < message.text.len()).then_some('…'));
        let text = "[image] ".repeat(message.images) + &text;
        [message.id.to_string(), message.from.clone(), message.to.clone(), status, text]
    })))
}

fn reason(hold: Hold) -> &'static str {
    match hold {
        Hold::Starting => "the agent is not ready",
        Hold::Dialog => "a dialog is up",
        Hold::Working => "a turn runs",
        Hold::Unknown => "the state is unknown",
        Hold::Draft => "you have a draft there",
        Hold::Unconfirmed => "the agent has not taken it",
        Hold::Paused => "the agent is paused",
    }
}
