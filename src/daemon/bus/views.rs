//! Answers `BusRequest::Look`. A client asks for more when it is ready, so a slow one skips states and holds up nothing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::future::Future;

use anyhow::{Context, Result};

use super::with_bus;
use crate::base::{MessageId, PaneId, SessionId, TaskId};
use crate::daemon::clients::ClientId;
use crate::daemon::outbox::Responder;
use crate::daemon::tasks::Link;
use crate::daemon::{Daemon, mail};
use crate::model::mail::{Hold, Message};
use crate::model::team::{Presence, TeamView};
use crate::protocol::{BusReply, Reply};
use crate::store::{Database, Durability};
use crate::team::{Write, records};

/// A client that is further behind gets everything anew.
const CHANGES_KEPT: usize = 4096;
/// In one view.
const MOST_MESSAGES: usize = 500;
const MOST_TEXT: usize = 4 << 20;

#[derive(Clone, Copy)]
pub enum Change {
    /// To the member's messages after this one.
    Mail(PaneId, MessageId),
    Task(TaskId),
    /// Something is gone, which only a whole view shows.
    Loss,
}

impl Change {
    pub fn of(write: &Write) -> Self {
        match write {
            Write::Message(message, _) => Self::message(message.to, message.id),
            Write::Standing(pane, _, after) => Self::Mail(*pane, *after),
            Write::Task(task) => Self::Task(task.id),
            Write::DropTask(_) => Self::Loss,
        }
    }

    fn message(pane: PaneId, id: MessageId) -> Self {
        Self::Mail(pane, MessageId(id.0.saturating_sub(1)))
    }
}

struct Log {
    /// It has every change after this revision.
    first: u64,
    last: u64,
    changes: VecDeque<(u64, Change)>,
}

#[derive(Default)]
pub struct Views {
    revision: u64,
    logs: BTreeMap<SessionId, Log>,
    /// Each client's look that has nothing to tell yet, with its revision.
    waiting: BTreeMap<ClientId, (SessionId, u64, Responder)>,
}

impl Views {
    pub fn is_followed(&self, session: SessionId) -> bool {
        self.logs.contains_key(&session)
    }

    pub fn forget_team(&mut self, session: SessionId) {
        self.logs.remove(&session);
        for (_, (.., responder)) in self.waiting.extract_if(.., |_, (id, ..)| *id == session) {
            responder.send(Err(anyhow::anyhow!("the team of session {session} is gone, or cannot be stored")));
        }
    }
}

/// Newest first, as far as they fit. Also says whether all did.
fn newest(
    database: &Database,
    session: SessionId,
    after: Option<&BTreeMap<PaneId, MessageId>>,
) -> Result<(Vec<Message>, bool)> {
    let is_wanted = |pane, id| after.is_none_or(|after| after.get(&pane).is_some_and(|after| id > *after));
    let oldest = after.and_then(|after| after.values().min().copied()).unwrap_or_default();
    let (mut messages, mut oldest_known) = (Vec::new(), None);
    for visit in [records::visit, mail::visit] {
        let (mut count, mut bytes) = (0, 0);
        visit(database, session, oldest, &is_wanted, &mut |message| {
            (count, bytes) = (count + 1, bytes + message.text.len());
            let fits = count <= MOST_MESSAGES && bytes <= MOST_TEXT;
            if fits {
                messages.push(message);
            } else {
                oldest_known = oldest_known.max(Some(message.id));
            }
            fits
        })?;
    }
    messages.retain(|message| Some(message.id) > oldest_known);
    messages.sort_by_key(|message| message.id);
    Ok((messages, oldest_known.is_none()))
}

impl Daemon {
    pub(super) fn look_at_team(&mut self, client: ClientId, id: SessionId, since: Option<u64>, responder: Responder) {
        self.end_look(client);
        let views = &mut self.buses.views;
        match since.filter(|since| views.logs.get(&id).is_some_and(|log| log.last == *since)) {
            Some(since) => drop(views.waiting.insert(client, (id, since, responder))),
            None => self.answer_look(id, since, responder),
        }
    }

    /// For a client that looks again, or has left.
    pub(in crate::daemon) fn end_look(&mut self, client: ClientId) {
        if let Some((id, since, responder)) = self.buses.views.waiting.remove(&client) {
            self.answer_look(id, Some(since), responder);
        }
    }

    fn answer_look(&mut self, id: SessionId, since: Option<u64>, responder: Responder) {
        let link = self.link();
        self.answer_later(responder, async move {
            let view = with_bus(&link, move |_| Ok(id), move |daemon, id| daemon.view(id, since)).await?;
            let view = match view.await? {
                Some(view) => view,
                None => link.with(move |daemon| daemon.view(id, None)).await?.await?.context("the view is lost")?,
            };
            Ok(Reply::Bus(BusReply::View(view)))
        });
    }

    /// Gives `None` where the messages that have changed are too many.
    fn view(
        &mut self,
        id: SessionId,
        since: Option<u64>,
    ) -> Result<impl Future<Output = Result<Option<TeamView>>> + use<>> {
        let views = &mut self.buses.views;
        views.revision += 1;
        let revision = views.revision;
        let log = views.logs.entry(id).or_insert(Log { first: revision, last: revision, changes: VecDeque::new() });
        let since = since.filter(|since| (log.first..=log.last).contains(since));
        let (mut whole, mut tasks, mut mail) = (since.is_none(), BTreeSet::new(), BTreeMap::new());
        for (_, change) in log.changes.iter().rev().take_while(|(revision, _)| Some(*revision) > since) {
            match *change {
                Change::Mail(pane, after) => {
                    _ = mail.entry(pane).and_modify(|old| *old = after.min(*old)).or_insert(after)
                }
                Change::Task(task) => drop(tasks.insert(task)),
                Change::Loss => whole = true,
            }
        }
        let revision = log.last;
        let bus = &self.buses.teams.get(&id).context("the team's mail cannot be stored just now")?.bus;
        let tasks = bus.tasks().filter(|task| whole || tasks.contains(&task.id)).cloned().collect();
        let (members, obstacles) = (self.presences(id), bus.obstacles());
        let view = TeamView { revision, whole, members, tasks, obstacles, messages: Vec::new(), has_older: false };
        let (stored, store) = (self.once_stored(Durability::Process), self.store.clone());
        Ok(async move {
            stored.await?;
            if !whole && mail.is_empty() {
                return Ok(Some(view));
            }
            let (messages, are_all) =
                store.call(move |database| newest(database, id, (!whole).then_some(&mail))).await?;
            Ok((whole || are_all).then_some(TeamView { messages, has_older: !are_all, ..view }))
        })
    }

    /// Empty for a bus that is not in memory.
    pub(in crate::daemon) fn presences(&self, id: SessionId) -> Vec<Presence> {
        let presences = self.buses.teams.get(&id).into_iter().flat_map(|team| team.bus.presences());
        let complete = |presence: Presence| {
            let notice_hold = self.notice_hold(presence.pane);
            Presence {
                hold: presence.hold.or(notice_hold),
                typing_hold: self.typing_hold(presence.pane),
                turn_is_due: presence.turn_is_due && matches!(notice_hold, None | Some(Hold::Starting)),
                ..presence
            }
        };
        presences.map(complete).collect()
    }

    /// One of the user's messages is new or has a new receipt, or with `None` is gone.
    pub(in crate::daemon) fn typed_mail_changed(&mut self, pane: PaneId, message: Option<MessageId>) {
        if let Some(session) = self.team_of(pane) {
            self.show_changes(session, vec![message.map_or(Change::Loss, |id| Change::message(pane, id))]);
        }
    }

    pub(super) fn show_changes(&mut self, session: SessionId, changes: Vec<Change>) {
        let views = &mut self.buses.views;
        let Some(log) = views.logs.get_mut(&session) else { return };
        views.revision += 1;
        log.last = views.revision;
        log.changes.extend(changes.into_iter().map(|change| (views.revision, change)));
        let excess = log.changes.len().saturating_sub(CHANGES_KEPT);
        log.first = log.changes.drain(..excess).next_back().map_or(log.first, |(revision, _)| revision);
        let woken: Vec<_> = views.waiting.extract_if(.., |_, (id, ..)| *id == session).collect();
        for (_, (id, since, responder)) in woken {
            self.answer_look(id, Some(since), responder);
        }
    }
}

/// A team's mail on the bus, for all of its members or one, with the holds of what is queued. Oldest first.
pub async fn mail_of(link: &Link, id: SessionId, only: Option<PaneId>) -> Result<Vec<Message>> {
    let look = |daemon: &mut Daemon, id| {
        Ok((daemon.presences(id), daemon.once_stored(Durability::Process), daemon.store.clone()))
    };
    let (presences, stored, store) = with_bus(link, move |_| Ok(id), look).await?;
    stored.await?;
    let presences: BTreeMap<_, _> = presences.into_iter().map(|presence| (presence.pane, presence)).collect();
    let listed = store.call(move |database| {
        let (mut messages, is_wanted) = (Vec::new(), |pane, _| only.is_none_or(|only| only == pane));
        records::visit(database, id, MessageId(0), &is_wanted, &mut |message| {
            let hold = presences.get(&message.pane).and_then(|presence| presence.hold_of(&message));
            messages.push(Message { hold, ..message });
            true
        })?;
        messages.reverse();
        Ok(messages)
    });
    listed.await
}
