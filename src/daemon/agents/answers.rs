//! The keys that Muster presses for the user: an answer to a prompt, or an interrupt.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use tokio::sync::oneshot;

use crate::agents::attention::{Answer, Event};
use crate::base::{PaneId, Time};
use crate::daemon::Daemon;
use crate::daemon::outbox::Responder;
use crate::daemon::pane::{Command, Press};
use crate::model::agent::Response;
use crate::model::input::{Chord, Input, Key, KeyEvent, KeyPhase, Modifiers, MouseAction};
use crate::model::pane::{Need, State};
use crate::protocol::Reply;

/// Two Escs in one read are taken for Alt+Esc.
const KEY_GAP: Duration = Duration::from_millis(150);

fn pressed_key(chord: Chord) -> Input {
    Input::Key(KeyEvent::press(chord))
}

impl Daemon {
    /// For all that a user or a script sends to a pane.
    pub(in crate::daemon) fn note_input(&mut self, pane: PaneId, input: &Input) {
        let cancels = match input {
            Input::Key(event) if event.phase == KeyPhase::Release => return,
            Input::Key(event) => match event.chord {
                Chord { key: Key::Modifier { .. }, .. } => return,
                Chord { key, modifiers } => {
                    key == Key::Escape || (key, modifiers) == (Key::Character('c'), Modifiers::CONTROL)
                }
            },
            Input::Text(text) => text == "\x1b" || text.contains('\x03'),
            Input::Paste(_) => false,
            Input::Mouse(event) if !matches!(event.action, MouseAction::Press(_)) => return,
            Input::Mouse(_) => false,
        };
        self.tell_attention(pane, Event::Typed { cancels });
    }

    pub(super) fn respond(&mut self, pane: PaneId, prompt: u64, response: &Response, responder: Responder) {
        let pressed = self.agents.get(pane).and_then(|agent| {
            let sight = agent.attention.sight().clone();
            match agent.attention.respond(prompt, response, Time::now())? {
                Answer::Hook { request, allows } => {
                    let sent = agent.waiting.remove(&request).map(|hook| hook.send(allows));
                    ensure!(sent == Some(Ok(())), "that prompt waits no longer");
                    Ok(None)
                }
                Answer::Keys(keys) => Ok(Some((keys, agent.job, sight))),
            }
        });
        self.show_agent(pane);
        let (keys, job, sight) = match pressed {
            Ok(Some(press)) => press,
            other => return responder.send(other.map(|_| Reply::Done)),
        };
        let ((done, outcome), link) = (oneshot::channel(), self.link());
        self.panes.tell(
            pane,
            Command::Press(Box::new(Press {
                inputs: keys.into_iter().map(pressed_key).collect(),
                job,
                sight: Some(sight),
                done,
            })),
        );
        self.answer_later(responder, async move {
            if outcome.await.is_ok() {
                return Ok(Reply::Done);
            }
            link.with(move |daemon| {
                daemon.agents.get(pane)?.attention.not_answered(prompt, Time::now());
                daemon.show_agent(pane);
                Err(anyhow!("the pane has changed since that prompt, so nothing was typed"))
            })
            .await
        });
    }

    /// Does nothing to an agent that is at rest, or at a dialog where the same keys would end it.
    pub(in crate::daemon) fn interrupt_agent(&mut self, pane: PaneId) -> Result<()> {
        let Some(agent) = self.agents.running.get(&pane) else { return Ok(()) };
        let record = &agent.attention.verdict().record;
        let is_starting = matches!(record.need, Some(Need::Trust | Need::Auth));
        if is_starting || matches!(record.state, State::Idle | State::Done | State::Error) {
            return Ok(());
        }
        let keys: Vec<_> = agent.definition.keys.interrupt.iter().map(|key| key.0).collect();
        ensure!(!keys.is_empty(), "the definition of {} names no key that interrupts it", agent.definition.label());
        let (job, mailbox) = (agent.job, self.panes.get(pane)?.mailbox.clone());
        self.tell_attention(pane, Event::Typed { cancels: true });
        self.in_background(async move {
            for (index, key) in keys.into_iter().enumerate() {
                if index > 0 {
                    tokio::time::sleep(KEY_GAP).await;
                }
                let (done, outcome) = oneshot::channel();
                mailbox.send(Command::Press(Box::new(Press {
                    inputs: vec![pressed_key(key)],
                    job,
                    sight: None,
                    done,
                })));
                if outcome.await.is_err() {
                    break;
                }
            }
            Ok(())
        });
        Ok(())
    }
}
