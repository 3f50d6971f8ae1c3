//! What a CLI's hook says. Every CLI's hooks use the field names of Claude Code's.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::attention::{Ask, Signal};
use super::definition::{Definition, Moment, Tool, ToolKind};
use super::launch::is_plain_word;
use crate::base::Time;
use crate::base::text::is_unprintable;
use crate::model::agent::Conversation;
use crate::model::pane::Need;

/// Of what a prompt shows. Past it, the prompt can only be answered in its pane.
const LONGEST_DETAIL: usize = 256 << 10;
const LONGEST_LINE: usize = 200;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    /// Set for a subagent.
    agent_id: Option<String>,
    permission_mode: Option<String>,
    pub cwd: Option<PathBuf>,
    pub prompt: Option<String>,
    pub tool_name: String,
    pub tool_input: Value,
    /// Ties an answer to what was asked.
    pub request_id: Option<String>,
    /// Why the CLI asks, where the call does not say it.
    reason: Option<String>,
    last_assistant_message: Option<String>,
    /// In milliseconds since 1970.
    retry_at: Option<f64>,
}

pub struct Hook {
    pub moment: Moment,
    pub payload: Payload,
}

impl Hook {
    /// `None` for an event that the definition does not name.
    pub fn read(definition: &Definition, text: &str) -> Result<Option<Self>> {
        let payload: Payload = serde_json::from_str(text).context("cannot read what the hook was given")?;
        let Some(hooks) = &definition.hooks else { return Ok(None) };
        let is_own = hooks.own_prompts.as_ref().zip(payload.prompt.as_ref()).is_some_and(|(own, it)| own.is_match(it));
        let moment = hooks.events.get(&payload.hook_event_name).copied();
        let moment = moment.map(|moment| if moment == Moment::Prompted && is_own { Moment::Woken } else { moment });
        Ok(moment.map(|moment| Self { moment, payload }))
    }

    pub fn is_from_subagent(&self) -> bool {
        self.payload.agent_id.is_some()
    }

    pub fn conversation(&self) -> Option<Conversation> {
        let id = self.payload.session_id.clone().filter(|id| is_plain_word(id) && !self.is_from_subagent())?;
        // At the start, Claude Code names a file in the new folder for a conversation that stays in its old one.
        let transcript = self.payload.transcript_path.clone().filter(|_| self.moment != Moment::Started);
        Some(Conversation { id, transcript: transcript.filter(|path| path.is_absolute()) })
    }

    /// An index into the definition's modes.
    pub fn mode(&self, definition: &Definition) -> Option<usize> {
        let reported = self.payload.permission_mode.as_ref().filter(|_| !self.is_from_subagent())?;
        definition.modes.iter().position(|mode| mode.reported.as_ref() == Some(reported))
    }

    pub fn signal(&self, definition: &Definition) -> Signal {
        let tool = definition.tool(&self.payload.tool_name);
        let is_question = tool.is_some_and(|tool| tool.kind == ToolKind::Question);
        let message = || self.payload.last_assistant_message.as_deref().map(one_line);
        match self.moment {
            Moment::BeforeTool | Moment::Permission if is_question => {
                Signal::Asked(self.ask(tool, Need::Question, false))
            }
            Moment::Permission => {
                let waits = definition.hooks.as_ref().is_some_and(|hooks| hooks.waits);
                Signal::Asked(self.ask(tool, Need::Permission, waits))
            }
            Moment::Answered => Signal::Answered(self.payload.request_id.clone().unwrap_or_default()),
            Moment::AfterTool => Signal::ToolEnded(self.summary(tool)),
            _ if self.is_from_subagent() => Signal::Alive,
            Moment::Started => Signal::Started,
            Moment::Listening => Signal::Alive,
            Moment::Prompted | Moment::Woken | Moment::BeforeTool => Signal::Working,
            Moment::Busy => Signal::Busy,
            Moment::Retrying => {
                Signal::Retrying(message().unwrap_or_default(), self.payload.retry_at.map(|at| Time(at as u64)))
            }
            Moment::Finished => Signal::Finished(message()),
            Moment::Interrupted => Signal::Interrupted,
            Moment::Failed => Signal::Failed(message()),
        }
    }

    /// The text at a place in the call's input.
    pub fn field(&self, pointer: &Option<String>) -> Option<&str> {
        self.payload.tool_input.pointer(pointer.as_ref()?)?.as_str()
    }

    fn subject(&self, tool: Option<&Tool>) -> &str {
        tool.and_then(|tool| self.field(&tool.subject)).unwrap_or_default()
    }

    fn summary(&self, tool: Option<&Tool>) -> String {
        match (tool.map(|tool| tool.kind), self.subject(tool)) {
            (Some(ToolKind::Question), question) => one_line(question),
            (_, "") | (Some(ToolKind::Patch), _) => one_line(&self.payload.tool_name),
            (_, subject) => one_line(&format!("{}: {subject}", self.payload.tool_name)),
        }
    }

    fn ask(&self, tool: Option<&Tool>, need: Need, waits: bool) -> Ask {
        let Payload { tool_name, tool_input, request_id, reason, .. } = &self.payload;
        let subject = self.subject(tool);
        let mark = match tool.map(|tool| tool.kind) {
            // A dialog shortens the folders of a path.
            Some(ToolKind::Read | ToolKind::Edit) => subject.rsplit('/').next().unwrap_or_default(),
            Some(ToolKind::Shell | ToolKind::Question) => subject,
            _ => "",
        };
        let mut detail = reason.iter().map(|reason| format!("{reason}\n")).collect::<String>();
        match tool_input["questions"].as_array().filter(|_| need == Need::Question) {
            Some(questions) => questions.iter().for_each(|question| detail += &question_text(question)),
            None => detail += &call_text(tool_name, tool_input),
        }
        let mut detail = visible(detail.trim_end());
        let is_whole = detail.len() <= LONGEST_DETAIL;
        if !is_whole {
            detail.truncate(detail.floor_char_boundary(LONGEST_DETAIL));
            detail += "\n…";
        }
        let id = request_id.clone();
        Ask { waits: waits && id.is_some(), id, need, summary: self.summary(tool), detail, mark: mark.into(), is_whole }
    }
}

fn call_text(name: &str, input: &Value) -> String {
    let field = |(key, value): (&String, &Value)| match value.as_str() {
        // Indented, so that no line of a value passes for another field.
        Some(text) if text.contains('\n') => format!("{key}:\n  {}\n", text.trim_end().replace('\n', "\n  ")),
        Some(text) => format!("{key}: {text}\n"),
        None => format!("{key}: {value}\n"),
    };
    let fields = input.as_object().map_or_else(|| input.to_string(), |fields| fields.iter().map(field).collect());
    format!("{name}\n{fields}")
}

fn question_text(question: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let option = |(index, option): (usize, &Value)| {
        let line = format!("{}. {}: {}", index + 1, text(&option["label"]), text(&option["description"]));
        line.trim_end_matches([':', ' ']).to_owned() + "\n"
    };
    let options: String = question["options"].as_array().into_iter().flatten().enumerate().map(option).collect();
    format!("{}\n{options}\n", text(&question["question"]))
}

/// Spells out what would hide or reorder part of a text. Line ends and tabs stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_unprintable(character) && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

pub fn one_line(text: &str) -> String {
    let start: String = text.trim().chars().take(LONGEST_LINE).collect();
    let ellipsis = if start.len() < text.trim().len() { "…" } else { "" };
    visible(&start).split_whitespace().collect::<Vec<_>>().join(" ") + ellipsis
}
