//! Says in words why an agent has its state.

use std::fmt::Write;

use super::{Attention, Event, STALL, Signal, Source};
use crate::agents::definition::Rule;
use crate::agents::sight::Cue;
use crate::base::Time;
use crate::model::agent::Trouble;
use crate::model::pane::{State, StatusRecord};

fn name(state: State) -> &'static str {
    state.into()
}

fn status_text(record: &StatusRecord) -> String {
    let need = record.need.map(|need| format!(" ({need:?})").to_lowercase()).unwrap_or_default();
    let message = record.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
    format!("{}{need}{message}", name(record.state))
}

fn cue_text(rules: &[Rule], cue: &Option<Cue>) -> String {
    match cue.as_ref().and_then(|cue| rules.get(cue.rule)) {
        Some(rule) => format!("{}, by the rule {:?}", name(rule.state), rule.name),
        None if rules.is_empty() => "there are no rules".into(),
        None => "no rule matches".into(),
    }
}

impl Attention {
    /// Call it before the event is taken. `None` for one that is not worth a line.
    pub(super) fn describe(&self, event: &Event) -> Option<String> {
        match event {
            Event::Saw(sight) => {
                let changes = [
                    (sight.status != self.sight.status).then(|| format!("OSC 7501: {}", status_text(&sight.status))),
                    (sight.title != self.sight.title)
                        .then(|| format!("title: {}", cue_text(&self.definition.title, &sight.title))),
                    (sight.screen != self.sight.screen)
                        .then(|| format!("screen: {}", cue_text(&self.definition.screen, &sight.screen))),
                ];
                Some(changes.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|note| !note.is_empty())
            }
            Event::Hook(signal) => Some(format!(
                "hook: {}",
                match signal {
                    Signal::Started => "started".into(),
                    Signal::Working | Signal::Busy => "working".into(),
                    Signal::Alive => "a subagent works".into(),
                    Signal::Asked(ask) => format!("asks {}", ask.summary),
                    Signal::Answered(_) => "answered".into(),
                    Signal::ToolEnded(call) => format!("ended {call}"),
                    Signal::Retrying(cause, _) => format!("tries again after {cause}"),
                    Signal::Finished(_) => "finished".into(),
                    Signal::Interrupted => "interrupted".into(),
                    Signal::Failed(_) => "failed".into(),
                }
            )),
            Event::Typed { cancels } => Some(if *cancels { "input: Esc or Ctrl+C" } else { "input" }.into()),
            Event::Resumes
            | Event::HasPrompt
            | Event::Mode(_)
            | Event::Progress
            | Event::GoOnAtReset(_)
            | Event::Tick => None,
        }
    }

    pub fn explain(&self, now: Time) -> Result<String, std::fmt::Error> {
        let (definition, verdict, mut text) = (&self.definition, &self.verdict, String::new());
        writeln!(text, "{} is {}", definition.label(), status_text(&verdict.record))?;
        match &verdict.trouble {
            Some(Trouble::Stalled) => writeln!(text, "It has shown no progress for {} minutes.", STALL.as_secs() / 60)?,
            Some(Trouble::RateLimited { resets: Some(at), .. }) => {
                writeln!(text, "It is rate-limited for another {} minutes.", at.since(now).as_secs().div_ceil(60))?;
            }
            Some(Trouble::RateLimited { .. }) => writeln!(text, "It is rate-limited, and does not say until when.")?,
            None => {}
        }
        if self.start.deadline.is_some() {
            writeln!(text, "It looks idle, but has not shown yet that its start is over.")?;
        }
        let status = match self.sight.status.state {
            State::Unknown => "nothing is reported".into(),
            _ => status_text(&self.sight.status),
        };
        let hooks = match (self.prompts.first(), self.turn.state()) {
            _ if definition.hooks.is_none() => "there are none".into(),
            _ if self.turn.is_doubted => "in doubt, since no hook tells what the last key did".into(),
            (Some(ask), _) => format!("blocked: {}", ask.summary),
            (None, State::Unknown) => "nothing is reported".into(),
            (None, state) => name(state).into(),
        };
        writeln!(text, "\nSources, most trusted first; * marks the one that decides:")?;
        for (source, label, said) in [
            (Source::Status, "OSC 7501", status),
            (Source::Hooks, "hooks", hooks),
            (Source::Title, "title", cue_text(&definition.title, &self.sight.title)),
            (Source::Screen, "screen", cue_text(&definition.screen, &self.sight.screen)),
        ] {
            writeln!(text, "{} {label:9} {said}", if source == verdict.source { '*' } else { ' ' })?;
        }
        writeln!(text, "\nLatest events:")?;
        for (time, note) in &self.events {
            writeln!(text, "{:8.1} s ago  {note}", now.since(*time).as_secs_f32())?;
        }
        Ok(text)
    }
}
