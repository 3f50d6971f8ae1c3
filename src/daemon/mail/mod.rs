//! Messages that wait for agents, and the one path by which Muster types text.

mod courier;
mod notices;
mod records;
mod transcripts;

use std::collections::BTreeMap;
use std::future::Future;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use self::courier::Post;
use self::records::Recipient;
pub use self::records::visit;
use super::clients::ClientId;
use super::outbox::Responder;
use super::tasks::Link;
use super::{Daemon, bus, sessions};
use crate::base::{MessageId, PaneId, Time};
use crate::model::mail::{LARGEST_IMAGE, LONGEST_MESSAGE, MOST_IMAGES, Progress, plain_text};
use crate::protocol::{Address, MailReply, MailRequest, Reply};
use crate::team::{self, MessageIds};

#[derive(Default)]
pub struct Mail {
    /// For each pane that has had a key or a message.
    posts: BTreeMap<PaneId, Post>,
    transcripts: transcripts::Transcripts,
    pub ids: MessageIds,
}

/// Stores a message from the user for the agent in a pane, which need not run yet. Wakes nothing.
pub async fn queue(link: &Link, pane: PaneId, text: String) -> Result<MessageId> {
    link.with(move |daemon| daemon.store_message(pane, &text, Vec::new())).await?.await
}

/// Takes back the user's messages that wait for a pane where nothing runs, and counts them.
pub async fn withdraw_all(link: &Link, pane: PaneId) -> Result<usize> {
    let listed = link.with(move |daemon| Ok(daemon.store.call(move |database| records::list(database, pane))));
    let mut waiting = listed.await?.await?;
    waiting.retain(|message| message.progress == Progress::Queued);
    for id in waiting.iter().map(|message| message.id) {
        link.with(move |daemon| Ok(daemon.withdraw(id))).await?.await?;
    }
    Ok(waiting.len())
}

/// The text as it is stored and typed.
pub fn check(text: &str, images: &[Vec<u8>]) -> Result<String> {
    ensure!(text.len() <= LONGEST_MESSAGE, "the message is over the limit of {} MiB", LONGEST_MESSAGE >> 20);
    ensure!(images.len() <= MOST_IMAGES, "a message may have no more than {MOST_IMAGES} images");
    let fit = images.iter().all(|image| image.len() <= LARGEST_IMAGE);
    ensure!(fit, "an image is over the limit of {} MiB", LARGEST_IMAGE >> 20);
    let text = plain_text(text.trim_start_matches('\u{feff}')).trim_start_matches('\n').trim_end().to_owned();
    ensure!(!text.is_empty() || !images.is_empty(), "the message is empty");
    Ok(text)
}

impl Daemon {
    pub(super) fn serve_mail(&mut self, client: ClientId, request: MailRequest, responder: Responder) {
        match request {
            MailRequest::Send { to, text, images } => {
                let sent = self.send(client, &to, &text, images);
                self.answer_later(responder, async { Ok(Reply::Mail(MailReply::Sent(sent?.await?))) });
            }
            MailRequest::List(address) => {
                let listed = self.list_messages(&address);
                self.answer_later(responder, async { Ok(Reply::Mail(listed?.await?)) });
            }
            MailRequest::DeliverNow(pane) => {
                let waits = self.mail.posts.get(&pane).is_some_and(|post| post.delivery.first().is_some());
                match self.wake_recipient(client, pane, waits) {
                    Some(woken) => self.answer_later(responder, async { woken.await.map(|()| Reply::Done) }),
                    None => responder.send(self.deliver_now(pane).map(|()| Reply::Done)),
                }
            }
            MailRequest::Withdraw(message) => {
                let withdrawn = self.withdraw(message);
                self.answer_later(responder, async { withdrawn.await.map(|()| Reply::Done) });
            }
            MailRequest::Transcript { of, mark } => {
                let read = self.pane_at(&of).and_then(|pane| self.read_transcript(client, pane, mark));
                self.answer_later(responder, async { Ok(Reply::Mail(MailReply::Transcript(read?.await?))) });
            }
        }
    }

    fn pane_at(&self, address: &Address) -> Result<PaneId> {
        match address {
            Address::Pane(pane) if self.sessions.with_member(*pane).is_some() => Ok(*pane),
            Address::Pane(pane) => self.panes.get(*pane).map(|_| *pane),
            Address::Member(session, name) => Ok(self.sessions.member(*session, name.as_deref())?.pane),
        }
    }

    /// A sender who is told of a failure can send again, so nothing stays queued then.
    fn send(
        &mut self,
        client: ClientId,
        to: &Address,
        text: &str,
        images: Vec<Vec<u8>>,
    ) -> Result<impl Future<Output = Result<MessageId>> + Send + use<>> {
        let pane = self.pane_at(to)?;
        let stored = self.store_message(pane, text, images)?;
        self.user_has_spoken(pane);
        let (link, woken) = (self.link(), self.wake_recipient(client, pane, true));
        Ok(async move {
            let message = stored.await?;
            if let Some(woken) = woken
                && let Err(error) = woken.await
            {
                link.with(move |daemon| Ok(daemon.withdraw(message))).await?.await?;
                return Err(error.context("the message is not sent, since its agent cannot start"));
            }
            Ok(message)
        })
    }

    /// `None` for an agent that runs, or is no member.
    fn wake_recipient(
        &mut self,
        client: ClientId,
        pane: PaneId,
        is_wanted: bool,
    ) -> Option<impl Future<Output = Result<()>> + Send + use<>> {
        let runs = self.panes.get(pane).is_ok_and(|pane| pane.is_running() && !pane.is_stopping());
        self.sessions.with_member(pane).filter(|_| is_wanted && !runs)?;
        let (link, environment) = (self.link(), self.environment_of(client));
        let ended = self.finish_stopping(pane);
        Some(async move {
            ended.await?;
            sessions::wake(&link, pane, environment.await).await
        })
    }

    fn store_message(
        &mut self,
        pane: PaneId,
        text: &str,
        images: Vec<Vec<u8>>,
    ) -> Result<impl Future<Output = Result<MessageId>> + Send + use<>> {
        let to = match self.sessions.with_member(pane) {
            Some((session, member)) => {
                Recipient { pane, session: Some(self.sessions.open(session.id)?.id), name: member.name.clone() }
            }
            None if self.panes.get(pane)?.runs_agent() => {
                Recipient { pane, session: None, name: format!("pane {pane}") }
            }
            None => bail!("no agent runs in pane {pane}"),
        };
        let (text, folder, link) = (check(text, &images)?, self.paths.images(), self.link());
        self.post(pane).has_loose_messages |= to.session.is_none();
        let message = self.mail.ids.next();
        let stored = self.store.call(move |database| {
            records::prune(database, Some(pane))?;
            records::sweep(database, &folder, Some(pane))?;
            records::add(database, &folder, message, &to, text, &images)
        });
        Ok(async move {
            let letter = stored.await?;
            link.with(move |daemon| {
                ensure!(daemon.pane_at(&Address::Pane(pane)).is_ok(), "pane {pane} has closed");
                daemon.enqueue(pane, message, letter);
                daemon.typed_mail_changed(pane, Some(message));
                Ok(message)
            })
            .await
        })
    }

    fn list_messages(&self, address: &Address) -> Result<impl Future<Output = Result<MailReply>> + Send + use<>> {
        let panes = match address {
            Address::Member(session, None) => {
                self.sessions.get(*session)?.members.iter().map(|each| each.pane).collect()
            }
            one => vec![self.pane_at(one)?],
        };
        let posts = panes.iter().filter_map(|pane| self.mail.posts.get(pane));
        let holds: BTreeMap<_, _> = posts.filter_map(|post| post.first_message().zip(post.delivery.hold())).collect();
        let team = panes.first().and_then(|pane| self.team_of(*pane));
        let (link, only) =
            (self.link(), panes.first().copied().filter(|_| !matches!(address, Address::Member(_, None))));
        let typed = self.store.call(move |database| {
            panes.into_iter().map(|pane| records::list(database, pane)).collect::<Result<Vec<_>>>()
        });
        Ok(async move {
            let mut messages = typed.await?.concat();
            messages.iter_mut().for_each(|message| message.hold = holds.get(&message.id).copied());
            if let Some(session) = team {
                messages.extend(bus::mail_of(&link, session, only).await?);
            }
            messages.sort_by_key(|message| message.id);
            Ok(MailReply::Messages(messages))
        })
    }

    fn withdraw(&mut self, message: MessageId) -> impl Future<Output = Result<()>> + Send + use<> {
        let mut posts = self.mail.posts.iter_mut();
        let is_own = message != notices::NOTICE;
        let pane =
            posts.find_map(|(pane, post)| (is_own && post.delivery.withdraw(message, Instant::now())).then_some(*pane));
        pane.into_iter().for_each(|pane| self.attend(pane));
        let folder = self.paths.images();
        let deleted = self.store.call(move |database| {
            ensure!(records::exists(database, message)?, "there is no message {message}");
            let pane = pane.with_context(|| format!("message {message} has been typed already"))?;
            records::delete(database, message)?;
            records::sweep(database, &folder, Some(pane))
        });
        self.store.erase_deleted();
        pane.into_iter().for_each(|pane| self.typed_mail_changed(pane, None));
        deleted
    }

    /// Takes up the messages that waited when the last daemon ended.
    pub(super) async fn load_mail(&mut self) {
        if !self.paths.database().exists() {
            return;
        }
        let folder = self.paths.images();
        let waiting = self.store.call(move |database| {
            records::delete_loose(database, None)?;
            Ok((team::records::last_message_id(database)?, records::waiting(database, &folder)?))
        });
        match waiting.await {
            Ok((last, all)) => {
                self.mail.ids = MessageIds::after(last);
                all.into_iter().for_each(|(pane, message, letter)| self.enqueue(pane, message, letter));
            }
            Err(error) => tracing::error!("cannot read the messages that wait: {error:#}"),
        }
        let folder = self.paths.images();
        self.store.write(move |database| {
            team::records::expire(database, Time::now())?;
            records::prune(database, None)?;
            records::sweep(database, &folder, None)
        });
    }

    /// For the members of a session whose rows are deleted.
    pub(super) fn delete_mail(&mut self, panes: Vec<PaneId>) -> impl Future<Output = Result<()>> + Send + use<> {
        self.mail.posts.retain(|pane, _| !panes.contains(pane));
        let folder = self.paths.images();
        self.store.call(move |_| {
            let mut folders = panes.iter().map(|pane| records::folder_of(&folder, *pane)).filter(|each| each.exists());
            folders
                .try_for_each(|each| std::fs::remove_dir_all(&each).with_context(|| format!("cannot delete {each:?}")))
        })
    }

    /// A member's messages outlive its pane.
    pub(super) fn mail_pane_closed(&mut self, pane: PaneId) {
        self.follow_pane(pane, None);
        if self.sessions.with_member(pane).is_none()
            && self.mail.posts.remove(&pane).is_some_and(|post| post.has_loose_messages)
        {
            let folder = self.paths.images();
            self.store.write(move |database| {
                records::delete_loose(database, Some(pane))?;
                records::sweep(database, &folder, Some(pane))
            });
            self.store.erase_deleted();
        }
    }

    /// Whether ending the agent would lose text that the user has typed there, or hold up a message.
    pub(super) fn has_unsent_text(&self, pane: PaneId) -> bool {
        self.mail.posts.get(&pane).is_some_and(|post| post.delivery.has_unsent_text())
    }

    pub(super) fn mail_deadline(&self) -> Option<Instant> {
        self.mail.posts.values().filter_map(Post::deadline).chain(self.mail.transcripts.deadline()).min()
    }

    pub(super) fn meet_mail_deadlines(&mut self, now: Instant) {
        self.mail.transcripts.expire(now);
        let due = self.mail.posts.iter().filter(|(_, post)| post.deadline().is_some_and(|at| at <= now));
        due.map(|(pane, _)| *pane).collect::<Vec<_>>().into_iter().for_each(|pane| self.attend(pane));
    }
}
