//! Keeps up with which conversation an agent is in, and where the CLI records it.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::agents::records;
use crate::base::PaneId;
use crate::daemon::Daemon;
use crate::daemon::tasks::blocking;
use crate::model::agent::Conversation;

#[derive(Clone)]
pub struct Records {
    /// Of the CLI's own files.
    pub home: PathBuf,
    pub folder: PathBuf,
    pub launched: SystemTime,
    pub conversation: Option<Conversation>,
}

impl Daemon {
    /// A transcript that is known stays known, until the conversation is another.
    pub(super) fn note_conversation(&mut self, pane: PaneId, mut conversation: Conversation) {
        let Some(records) = self.agents.get(pane).ok().and_then(|agent| agent.records.as_mut()) else { return };
        let same = records.conversation.as_ref().filter(|known| known.id == conversation.id);
        conversation.transcript = conversation.transcript.or(same.and_then(|known| known.transcript.clone()));
        if same != Some(&conversation) {
            records.conversation = Some(conversation.clone());
            self.conversation_changed(pane, conversation);
        }
    }

    /// Called at each change of state, since a CLI writes its transcript only once there is something in it.
    pub(super) fn look_for_transcript(&mut self, pane: PaneId) {
        let Some(agent) = self.agents.running.get(&pane) else { return };
        let (definition, job, link) = (agent.definition.clone(), agent.job, self.link());
        let can_be_found = |records: &&Records| match &records.conversation {
            Some(known) => known.transcript.is_none() && definition.conversation.transcript.is_some(),
            None => definition.conversation.id_field.is_some(),
        };
        let Some(Records { home, folder, launched, conversation }) =
            agent.records.as_ref().filter(can_be_found).cloned()
        else {
            return;
        };
        self.in_background(async move {
            let (rules, known) = (definition.clone(), conversation.clone());
            let found = blocking(move || {
                Ok(match known {
                    Some(Conversation { id, .. }) => records::transcript(&rules.conversation, &home, &id)
                        .map(|transcript| Conversation { id, transcript: Some(transcript) }),
                    None => records::discover(&rules.conversation, &home, &folder, launched),
                })
            });
            let Some(found) = found.await? else { return Ok(()) };
            link.with(move |daemon| {
                let records = daemon.agents.running.get(&pane).filter(|agent| agent.job == job);
                if records.and_then(|agent| agent.records.as_ref()).is_some_and(|now| now.conversation == conversation)
                {
                    daemon.note_conversation(pane, found);
                }
                Ok(())
            })
            .await
        });
    }
}
