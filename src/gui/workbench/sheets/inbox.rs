//! Keys and answers in "Needs you".

use super::{Sheet, command_letter};
use crate::base::PaneId;
use crate::gui::target::Command;
use crate::gui::views::inbox::{self, Inbox};
use crate::gui::workbench::Workbench;
use crate::gui::workbench::replies::Wanted;
use crate::message;
use crate::model::agent::Response;
use crate::model::input::{Key, KeyEvent, KeyPhase, Modifiers};
use crate::protocol::{AgentRequest, Request};

impl Workbench {
    fn inbox(&mut self) -> Option<&mut Inbox> {
        self.sheets
            .stack
            .iter_mut()
            .find_map(|sheet| if let Sheet::Inbox(inbox) = sheet { Some(&mut **inbox) } else { None })
    }

    pub(in crate::gui::workbench) fn open_inbox(&mut self, pane: Option<PaneId>) {
        let mut inbox = Box::<Inbox>::default();
        inbox.choose(pane, &self.mirror);
        self.open_sheet(Sheet::Inbox(inbox));
    }

    /// The prompt must be on the screen for a moment again before it takes an answer.
    pub(in crate::gui::workbench) fn disarm(&mut self) {
        if let Some(inbox) = self.inbox() {
            inbox.armed = None;
            self.chrome_changed = true;
        }
    }

    pub(super) fn inbox_key(&mut self, event: &KeyEvent) -> bool {
        let Some(Sheet::Inbox(inbox)) = self.sheets.stack.last_mut() else { return false };
        let (chord, pressed) = (event.chord, event.phase == KeyPhase::Press);
        match chord.key {
            Key::Up => inbox.step(-1, &self.mirror),
            Key::Down => inbox.step(1, &self.mirror),
            Key::Tab => inbox.step(if chord.modifiers.contains(Modifiers::SHIFT) { -1 } else { 1 }, &self.mirror),
            Key::Character(_) if command_letter(event) == Some('c') => self.command(Command::CopyAll),
            // A key that is held answers once, and no key of a chord that is being let go answers at all.
            Key::Character(_) if !pressed || !(chord.modifiers - Modifiers::SHIFT).is_empty() => {}
            Key::Character(' ') if inbox.current(&self.mirror).is_none() => self.command(Command::ReadNext),
            Key::Character(' ') => return inbox.document.scroll_key(Key::PageDown),
            Key::Character(character) => {
                let typed = event.text.as_deref().and_then(|text| text.parse().ok()).unwrap_or(character);
                let letter = event.base.filter(|_| !typed.is_ascii()).unwrap_or(typed).to_ascii_lowercase();
                let actions = inbox.current(&self.mirror).map(inbox::actions).unwrap_or_default();
                match actions.into_iter().find(|(key, ..)| *key == letter) {
                    Some((_, action, _)) => self.run(action),
                    None => self.respond(None, |_, response| inbox::key_of(response) == Some(letter)),
                }
            }
            key => return inbox.document.scroll_key(key),
        }
        true
    }

    /// A click names the prompt that its button was drawn for.
    pub(super) fn respond(&mut self, clicked: Option<u64>, is_meant: impl Fn(usize, &Response) -> bool) {
        let Some(Sheet::Inbox(inbox)) = self.sheets.stack.last_mut() else { return };
        let answerable = inbox.answerable(&self.mirror, self.now);
        let Some((pane, prompt)) = answerable.filter(|(_, prompt)| clicked.is_none_or(|it| it == prompt.number)) else {
            // Keys that come in a row were not meant for this prompt, however long the row is.
            return self.disarm();
        };
        let mut responses = prompt.responses.iter().enumerate();
        let Some((_, response)) = responses.find(|(index, response)| is_meant(*index, response)) else {
            // Someone who types words has not noticed where they go.
            return self.disarm();
        };
        let (prompt, response) = (prompt.number, response.clone());
        inbox.answered.push(prompt);
        inbox.choose(None, &self.mirror);
        self.want(Request::Agent(AgentRequest::Respond { pane, prompt, response }), Wanted::Response { pane, prompt });
    }

    pub(in crate::gui::workbench) fn response_refused(&mut self, pane: PaneId, prompt: u64, cause: String) {
        self.inbox().into_iter().for_each(|inbox| inbox.answered.retain(|answered| *answered != prompt));
        self.fail(message!("inbox-refused", who = self.who(pane)), cause);
    }
}
