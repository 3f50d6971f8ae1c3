//! Keeps the transcripts that are being read, so that asking again costs only what is new.

use std::future::Future;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use crate::agents::catalog::Catalog;
use crate::agents::records;
use crate::agents::transcript::{Reader, Source};
use crate::base::PaneId;
use crate::daemon::Daemon;
use crate::daemon::clients::ClientId;
use crate::daemon::tasks::blocking;
use crate::host::process;
use crate::model::agent::Conversation;
use crate::model::transcript::TranscriptTail;

const MOST_OPEN: usize = 8;
const KEPT_FOR: Duration = Duration::from_secs(60);

/// The one that was asked for last comes last.
#[derive(Default)]
pub struct Transcripts(Vec<Open>);

struct Open {
    pane: PaneId,
    conversation: Conversation,
    /// `None` until the record is found.
    reader: Arc<Mutex<Option<Reader>>>,
    until: Instant,
}

impl Transcripts {
    fn reader(&mut self, pane: PaneId, conversation: &Conversation) -> Arc<Mutex<Option<Reader>>> {
        let known = self.0.extract_if(.., |open| open.pane == pane).find(|open| open.conversation == *conversation);
        let reader = known.map(|open| open.reader).unwrap_or_default();
        let until = Instant::now() + KEPT_FOR;
        self.0.push(Open { pane, conversation: conversation.clone(), reader: reader.clone(), until });
        self.0.drain(..self.0.len().saturating_sub(MOST_OPEN));
        reader
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.0.first().map(|open| open.until)
    }

    pub fn expire(&mut self, now: Instant) {
        if self.0.extract_if(.., |open| open.until <= now).count() > 0 {
            crate::host::memory::release();
        }
    }
}

impl Daemon {
    pub(super) fn read_transcript(
        &mut self,
        client: ClientId,
        pane: PaneId,
        mark: u64,
    ) -> Result<impl Future<Output = Result<TranscriptTail>> + Send + use<>> {
        let member = self.sessions.with_member(pane).map(|(_, member)| member.clone());
        let (running, folder) = (self.definition_of(pane).cloned(), self.paths.config_directory.clone());
        let name = member.as_ref().map(|member| &member.choice.agent).or(running.as_ref().map(|running| &running.name));
        let name = name.with_context(|| format!("no agent runs in pane {pane}"))?.clone();
        let (environment, link) = (self.clients.environment(client), self.link());
        let program = self.panes.get(pane).ok().and_then(|pane| pane.program().cloned());
        let by_hand = running.clone().zip(program).map(|found| (found, environment.clone()));
        let find = move || match (member, by_hand) {
            (Some(member), _) => Ok(member.conversation),
            (None, by_hand) => {
                let found = by_hand.and_then(|((definition, program), environment)| {
                    let (rules, job) = (&definition.conversation, program.pty.foreground());
                    let own = process::in_session(program.pid).into_iter().filter(|each| Some(each.group) == job);
                    let pids: Vec<_> = own.map(|each| each.pid).collect();
                    records::of_processes(rules, &records::home(rules, &environment)?, &pids)
                });
                found.map(Some).context("Muster has not started this agent, and finds no record of its conversation")
            }
        };
        let read = move |conversation: Option<Conversation>, reader: Arc<Mutex<Option<Reader>>>| {
            let mut reader = reader.lock();
            if reader.is_none() {
                let definition = running.map_or_else(|| Catalog::load(&folder)?.get(&name), Ok)?;
                let rules = &definition.conversation;
                let format =
                    rules.format.as_ref().with_context(|| format!("Muster cannot read {name}'s conversations"))?;
                let format =
                    format.parse().ok().with_context(|| format!("there is no transcript format {format:?}"))?;
                *reader = conversation.and_then(|Conversation { id, transcript }| {
                    let found = || records::transcript(rules, &records::home(rules, &environment)?, &id);
                    let path = transcript.filter(|path| path.exists()).or_else(found)?;
                    Some(Reader::new(Source { format, path, conversation: id }))
                });
            }
            reader.as_mut().map_or(Ok(TranscriptTail::default()), |reader| reader.tail(mark))
        };
        Ok(async move {
            let conversation = blocking(find).await?;
            let known = conversation.clone();
            let reader = link.with(move |daemon| Ok(known.map(|known| daemon.mail.transcripts.reader(pane, &known))));
            let reader = reader.await?.unwrap_or_default();
            blocking(move || read(conversation, reader)).await
        })
    }
}
