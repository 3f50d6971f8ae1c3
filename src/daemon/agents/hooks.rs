//! Serves the calls of an agent's hooks. An approval goes only to the hook that asked, and is never typed, so a call
//! that the agent makes up approves nothing.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use tokio::sync::oneshot;

use super::delegation;
use crate::agents::attention::{Event, Signal};
use crate::agents::calls;
use crate::agents::definition::{Definition, Moment};
use crate::agents::policy::Stage;
use crate::agents::signals::Hook;
use crate::agents::template::fill;
use crate::base::PaneId;
use crate::daemon::Daemon;
use crate::daemon::clients::ClientId;
use crate::daemon::outbox::Responder;
use crate::daemon::permission::Caller;
use crate::daemon::tasks::{Link, blocking};
use crate::model::approval::{Decision, Verdict};
use crate::model::mail::NOTICE_MARK;
use crate::model::pane::State;
use crate::protocol::Notice;
use crate::protocol::{AgentReply, Reply};

const WAIT_INSTEAD: &str = "Your team is still at work. Call bus_wait, and act on what it gives.";

impl Daemon {
    pub(super) fn serve_hook(&mut self, client: ClientId, payload: String, responder: Responder) {
        let agent = match self.caller(client) {
            Caller::Agent(pane) => self.definition_of(pane).map(|definition| (pane, definition.clone())),
            Caller::User => None,
        };
        let Some((pane, definition)) = agent else {
            return responder.send(Err(anyhow!("this command is for the hooks of an agent that Muster has started")));
        };
        let link = self.link();
        // It may wait for the user, which must not keep the daemon from stopping.
        tokio::spawn(async move {
            let answer = answer(&link, client, pane, definition, payload).await;
            responder.send(answer.map(|text| Reply::Agent(AgentReply::HookAnswer(text.unwrap_or_default()))));
        });
    }

    /// Gives the instructions that the hook has to add.
    fn note_hook(&mut self, pane: PaneId, definition: &Definition, hook: &Hook) -> Result<Option<String>> {
        self.agents.get(pane)?.owes_hook = false;
        if let Some(conversation) = hook.conversation() {
            self.note_conversation(pane, conversation);
        }
        if let Some(mode) = hook.mode(definition) {
            self.tell_attention(pane, Event::Mode(mode));
        }
        let prompt = hook.payload.prompt.as_deref().unwrap_or_default();
        match hook.moment {
            Moment::Prompted if !hook.is_from_subagent() => self.prompt_submitted(pane, prompt),
            Moment::Woken => self.agents.get(pane)?.route.woken(prompt),
            _ => {}
        }
        Ok(self.agents.get(pane)?.late_instructions.clone().filter(|_| hook.moment == Moment::Started))
    }

    /// A CLI's own settings can turn hooks off, which shows only when a whole turn has passed without one.
    pub(super) fn warn_of_missing_hooks(&mut self, pane: PaneId) {
        let Some(agent) = self.agents.running.get_mut(&pane) else { return };
        if agent.attention.verdict().record.state == State::Done && std::mem::take(&mut agent.owes_hook) {
            let label = agent.definition.label();
            let text =
                format!("{label} runs without Muster's hooks, so its team's instructions or rules do not reach it.");
            tracing::warn!("pane {pane}: {text}");
            self.send_notice(pane, Notice::Team(text), 0);
        }
    }

    /// A turn that has failed or was cut short is left to end.
    fn keeps_going(&mut self, pane: PaneId) -> Result<bool> {
        let is_asked = self.sessions.with_member(pane).and_then(|(its, _)| its.bus_team());
        let is_asked = is_asked.is_some_and(|team| team.rules.wait_before_stop);
        let is_working = self.agents.get(pane)?.attention.verdict().record.state == State::Working;
        Ok(is_asked && is_working && self.holds_back_stop(pane))
    }

    /// Gives the user's answer to wait for, if the hook takes it.
    fn signal(&mut self, pane: PaneId, signal: Signal) -> Result<Option<oneshot::Receiver<bool>>> {
        let mut outcome = None;
        let agent = self.agents.get(pane)?;
        if let Signal::Asked(ask) = &signal
            && let Some(request) = ask.id.clone().filter(|id| ask.waits && !agent.waiting.contains_key(id))
        {
            let (sender, receiver) = oneshot::channel();
            agent.waiting.insert(request, sender);
            outcome = Some(receiver);
        }
        self.tell_attention(pane, Event::Hook(signal));
        Ok(outcome)
    }
}

async fn answer(
    link: &Link,
    client: ClientId,
    pane: PaneId,
    definition: Arc<Definition>,
    payload: String,
) -> Result<Option<String>> {
    let Some(answers) = definition.hooks.as_ref().map(|hooks| &hooks.answers) else { return Ok(None) };
    let rules = definition.clone();
    let read = blocking(move || Ok(Hook::read(&rules, &payload)?.map(|hook| (hook.signal(&rules), Arc::new(hook)))));
    let Some((signal, hook)) = read.await? else { return Ok(None) };
    if hook.moment == Moment::Listening {
        return Ok(link.with(move |daemon| daemon.listen(client, pane)).await?.await.ok());
    }
    let (rules, noted) = (definition.clone(), hook.clone());
    let instructions = link.with(move |daemon| daemon.note_hook(pane, &rules, &noted)).await?;
    let say = |template: &Option<String>, name, value: &str| template.as_ref().map(|text| fill(text, &[(name, value)]));

    if matches!(signal, Signal::Finished(_))
        && answers.go_on.is_some()
        && link.with(move |daemon| daemon.keeps_going(pane)).await?
    {
        return Ok(say(&answers.go_on, "reason", &format!("{NOTICE_MARK} {WAIT_INSTEAD}")));
    }
    if let Some((call, stage)) = calls::to_judge(&definition, &hook) {
        if stage == Stage::BeforeUse && delegation::refuses(link, pane, &definition, &hook, &call).await? {
            return Ok(say(&answers.refuse, "reason", delegation::REFUSAL));
        }
        let Verdict { decision, reason, insists } =
            link.with(move |daemon| Ok(daemon.judge(pane, &call, stage))).await?.await;
        let template = match (decision, stage) {
            (Decision::Deny, Stage::BeforeUse) => &answers.refuse,
            (Decision::Ask, Stage::BeforeUse) if insists => &answers.ask,
            (Decision::Deny, Stage::AtPrompt) => &answers.deny,
            (Decision::Allow, Stage::AtPrompt) => &answers.allow,
            _ => &None,
        };
        let verb = if decision == Decision::Ask { "Held" } else { "Refused" };
        if let Some(answer) = say(template, "reason", &format!("{verb} by the user's rules in Muster: {reason}")) {
            return Ok(Some(answer));
        }
    }
    let Some(outcome) = link.with(move |daemon| daemon.signal(pane, signal)).await? else {
        return Ok(instructions.and_then(|instructions| say(&answers.instructions, "instructions", &instructions)));
    };
    let answer = |allows| if allows { &answers.allow } else { &answers.deny };
    Ok(outcome.await.ok().and_then(|allows| say(answer(allows), "reason", "The user has denied it.")))
}
