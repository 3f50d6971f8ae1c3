//! Tells each pane's `Delivery` what happens there, and does what it decides.

use std::collections::BTreeMap;
use std::future::Future;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::sync::oneshot;

use super::notices::NOTICE;
use super::records;
use crate::agents::delivery::{Delivery, Effect, Event, InputBox, Letter, Readiness, Stroke, strokes};
use crate::base::{MessageId, PaneId};
use crate::daemon::Daemon;
use crate::daemon::pane::{Command, Glance, Press};
use crate::daemon::panes::Pane;
use crate::model::input::{Chord, Input, Key, KeyEvent, Modifiers};
use crate::model::mail::Progress;
use crate::model::pane::{PaneInfo, State};

/// Where the definition names none.
const PASTE_GAP: Duration = Duration::from_millis(120);
const LONGEST_GAP: Duration = Duration::from_secs(10);
/// A CLI reads and scales an image after its path is pasted.
const IMAGE_GAP: Duration = Duration::from_millis(300);
/// How long after a hook has named a prompt its turn may take to show.
const TURN_GAP: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Post {
    pub delivery: Delivery,
    /// It has had messages that belong to no session.
    pub has_loose_messages: bool,
    letters: BTreeMap<MessageId, Letter>,
    /// The last look that has found the agent. It is good for one paste or Enter.
    glance: Option<Glance>,
    /// The user's input, while a paste waits for its Enter.
    held: Vec<Command>,
    /// A hook has confirmed a message, and the state has until then to follow.
    announced: Option<Instant>,
}

impl Post {
    pub fn deadline(&self) -> Option<Instant> {
        self.delivery.deadline().into_iter().chain(self.announced).min()
    }

    /// The first of the user's own, which the delivery's hold speaks of.
    pub fn first_message(&self) -> Option<MessageId> {
        self.delivery.first().into_iter().chain(self.delivery.unsent()).find(|message| *message != NOTICE)
    }
}

fn readiness(pane: &Pane) -> Readiness {
    match pane.info.state() {
        _ if pane.is_stopping() || !pane.runs_agent() => Readiness::Absent,
        State::Exited => Readiness::Absent,
        State::Unknown => Readiness::Unknown,
        State::Blocked => Readiness::Dialog,
        State::Working => Readiness::Working,
        State::Idle | State::Done | State::Error => Readiness::Ready,
    }
}

impl Daemon {
    pub(super) fn post(&mut self, pane: PaneId) -> &mut Post {
        self.mail.posts.entry(pane).or_insert_with(|| {
            let mut post = Post::default();
            post.delivery.step(Event::Agent(self.panes.get(pane).map(readiness).unwrap_or_default()), Instant::now());
            post
        })
    }

    pub(super) fn enqueue(&mut self, pane: PaneId, message: MessageId, letter: Letter) {
        self.post(pane).letters.insert(message, letter);
        self.tell_delivery(pane, Event::Queued(message));
    }

    pub(super) fn deliver_now(&mut self, pane: PaneId) -> Result<()> {
        let post = self.mail.posts.get_mut(&pane).context("no message waits")?;
        post.delivery.deliver_now(Instant::now())?;
        self.attend(pane);
        Ok(())
    }

    /// With what was known of the pane before its change.
    pub(in crate::daemon) fn follow_pane(&mut self, id: PaneId, before: Option<&PaneInfo>) {
        let pane = self.panes.get(id).ok().filter(|_| self.mail.posts.contains_key(&id));
        let now = pane.map(readiness).unwrap_or_default();
        let change =
            before.zip(pane).map(|(before, pane)| (before.pid != pane.info.pid, before.state(), pane.info.state()));
        if change.is_some_and(|(_, before, after)| before != after) {
            self.post(id).announced = None;
        }
        match change {
            Some((true, ..)) => self.step_delivery(id, Event::Agent(Readiness::Absent)),
            // A turn so short that its start was never seen.
            Some((_, State::Idle, State::Done | State::Error)) => self.step_delivery(id, Event::Prompted),
            _ => {}
        }
        self.tell_delivery(id, Event::Agent(now));
    }

    /// The agent has said that it has taken a prompt.
    pub(in crate::daemon) fn confirm_delivery(&mut self, pane: PaneId) {
        if let Some(post) = self.mail.posts.get_mut(&pane).filter(|post| post.delivery.first().is_some()) {
            post.announced = Some(Instant::now() + TURN_GAP);
        }
        self.tell_delivery(pane, Event::Prompted);
    }

    /// The pane's output has come to rest.
    pub(in crate::daemon) fn screen_rested(&mut self, pane: PaneId) {
        self.tell_delivery(pane, Event::Rested);
    }

    /// Takes a `Command::Input` from the user.
    pub(in crate::daemon) fn pass_input(&mut self, pane: PaneId, command: Command) {
        self.post(pane).held.push(command);
        self.attend(pane);
    }

    pub(super) fn attend(&mut self, pane: PaneId) {
        self.tell_delivery(pane, Event::Tick);
    }

    fn tell_delivery(&mut self, pane: PaneId, event: Event) {
        self.step_delivery(pane, event);
        let Some(post) = self.mail.posts.get_mut(&pane) else { return };
        let released = if post.delivery.holds_keys() { Vec::new() } else { std::mem::take(&mut post.held) };
        for command in released {
            let strokes = if let Command::Input { input, .. } = &command { strokes(input) } else { Vec::new() };
            self.panes.ask(pane, command);
            for stroke in strokes {
                if stroke == Stroke::Submit && self.post(pane).delivery.has_prompt_to_submit() {
                    self.user_has_spoken(pane);
                }
                self.step_delivery(pane, Event::Typed(stroke));
            }
        }
        self.show_delivery(pane, matches!(event, Event::Saw { .. }));
    }

    fn show_delivery(&mut self, id: PaneId, has_looked: bool) {
        let Some(Post { delivery, letters, announced, .. }) = self.mail.posts.get_mut(&id) else { return };
        let queued = delivery.unsent().filter(|message| *message != NOTICE).count();
        announced.take_if(|until| *until <= Instant::now());
        let now = (queued, delivery.hold(), announced.is_some() || delivery.turn_is_due(Instant::now()));
        if letters.len() > queued {
            let unsent: std::collections::BTreeSet<_> = delivery.unsent().collect();
            letters.retain(|message, _| unsent.contains(message));
        }
        let shown = self.panes.get(id).ok().and_then(|pane| pane.info.agent.as_ref());
        if shown.is_some_and(|agent| (agent.queued, agent.hold, agent.turn_is_due) != now) {
            self.update_pane(id, |pane| {
                pane.info.agent.iter_mut().for_each(|agent| (agent.queued, agent.hold, agent.turn_is_due) = now);
            });
        } else if has_looked {
            // A draft may have gone, which no pane's info shows.
            self.move_if_rested(id);
        }
    }

    fn step_delivery(&mut self, pane: PaneId, event: Event) {
        let Some(post) = self.mail.posts.get_mut(&pane) else { return };
        for effect in post.delivery.step(event, Instant::now()) {
            match effect {
                Effect::Look(look) => self.look(pane, look),
                Effect::Paste { message, after_draft } => self.paste(pane, message, after_draft),
                Effect::Enter => {
                    let enter = KeyEvent::press(Chord { modifiers: Modifiers::empty(), key: Key::Enter });
                    self.type_in(pane, vec![Input::Key(enter)], Event::Entered);
                }
                Effect::Record(NOTICE) => {
                    // This takes a later step of the loop, since the delivery must not be stepped from within.
                    self.link().tell(move |daemon| {
                        daemon.notice_taken(pane);
                        daemon.tell_delivery(pane, Event::Recorded);
                    });
                }
                // The bus rings again if it still wants the agent.
                Effect::Note(NOTICE, Progress::Queued) => self.link().tell(move |daemon| daemon.withdraw_notice(pane)),
                Effect::Note(NOTICE, _) => {}
                Effect::Record(message) => {
                    let text = self.post(pane).letters.get(&message).map(|letter| letter.text.clone());
                    self.name_session_after(pane, &text.unwrap_or_default());
                    let stored = self.store.call(move |all| records::set_progress(all, message, Progress::Delivered));
                    self.typed_mail_changed(pane, Some(message));
                    self.report_later(pane, async move {
                        let failed =
                            |error| tracing::error!("cannot record that message {message} is typed: {error:#}");
                        stored.await.map_err(failed).map_or(Event::Refused, |()| Event::Recorded)
                    });
                }
                Effect::Note(message, progress) => {
                    self.store.write(move |database| records::set_progress(database, message, progress));
                    self.typed_mail_changed(pane, Some(message));
                }
            }
        }
    }

    fn look(&mut self, pane: PaneId, look: u64) {
        let ((answer, seen), link) = (oneshot::channel(), self.link());
        self.panes.tell(pane, Command::Glance(answer));
        self.in_background(async move {
            // A pane that has closed gives no answer.
            let Ok(glance) = seen.await else { return Ok(()) };
            link.with(move |daemon| {
                let is_agent = glance.job.is_some_and(|job| daemon.agents.job_in(pane).is_none_or(|own| own == job));
                let input_box = if is_agent { glance.input_box } else { InputBox::Missing };
                if let Some(post) = daemon.mail.posts.get_mut(&pane) {
                    post.glance = is_agent.then_some(glance);
                }
                daemon.tell_delivery(pane, Event::Saw { look, input_box });
                Ok(())
            })
            .await
        });
    }

    fn paste(&mut self, pane: PaneId, message: MessageId, after_draft: bool) {
        let own_gap = self.definition_of(pane).map(|definition| definition.input.paste_gap_milliseconds);
        let gap = own_gap.filter(|gap| *gap > 0).map_or(PASTE_GAP, Duration::from_millis).min(LONGEST_GAP);
        let Post { letters, glance, .. } = self.post(pane);
        let Some(letter) = letters.get(&message) else { return tracing::error!("message {message} has no text") };
        let pastes = letter.pastes(glance.as_ref().is_some_and(|glance| glance.takes_pastes), after_draft);
        let gap = gap + IMAGE_GAP * letter.images.len() as u32;
        self.type_in(pane, pastes.into_iter().map(Input::Paste).collect(), Event::Pasted(gap));
    }

    fn type_in(&mut self, pane: PaneId, inputs: Vec<Input>, success: Event) {
        let (done, typed) = oneshot::channel();
        match self.post(pane).glance.take() {
            Some(Glance { job: Some(job), sight, .. }) => {
                self.panes.tell(pane, Command::Press(Box::new(Press { inputs, job, sight: Some(sight), done })));
            }
            _ => drop(done),
        }
        self.report_later(pane, async move { typed.await.map_or(Event::Refused, |()| success) });
    }

    fn report_later(&mut self, pane: PaneId, outcome: impl Future<Output = Event> + Send + 'static) {
        let link = self.link();
        self.in_background(async move {
            let event = outcome.await;
            link.with(move |daemon| {
                daemon.tell_delivery(pane, event);
                Ok(())
            })
            .await
        });
    }
}
