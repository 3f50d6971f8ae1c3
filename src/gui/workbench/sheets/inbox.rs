//! Keys and answers in "Needs you".

use super::{Sheet, command_letter, typed_letter};
use crate::base::PaneId;
use crate::gui::target::Command;
use crate::gui::views::inbox::{self, Inbox};
use crate::gui::workbench::Workbench;
use crate::gui::workbench::replies::Wanted;
use crate::message;
use crate::model::agent::Response;
use crate::model::input::{Key, KeyEvent, Modifiers};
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
        self.chrome_changed |= self.wall.asking.armed.take().is_some();
        if let Some(inbox) = self.inbox() {
            inbox.armed = None;
            self.chrome_changed = true;
        }
    }

    pub(super) fn inbox_key(&mut self, event: &KeyEvent) -> bool {
        let Some(Sheet::Inbox(inbox)) = self.sheets.stack.last_mut() else { return false };
        let chord = event.chord;
        match chord.key {
            Key::Up => inbox.step(-1, &self.mirror),
            Key::Down => inbox.step(1, &self.mirror),
            Key::Tab => inbox.step(if chord.modifiers.contains(Modifiers::SHIFT) { -1 } else { 1 }, &self.mirror),
            Key::Character(_) if command_letter(event) == Some('c') => self.command(Command::CopyAll),
            Key::Character(_) if typed_letter(event).is_none() => {}
            Key::Character(' ') if inbox.current(&self.mirror).is_none() => self.command(Command::ReadNext),
            Key::Character(' ') => return inbox.document.scroll_key(Key::PageDown),
            _ if let Some(letter) = typed_letter(event) => {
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
        if let Some(answer) = inbox.answer(&self.mirror, self.now, clicked, is_meant) {
            inbox.choose(None, &self.mirror);
            self.send_response(answer);
        }
        self.chrome_changed = true;
    }

    pub(in crate::gui::workbench) fn send_response(&mut self, (pane, prompt, response): (PaneId, u64, Response)) {
        self.want(Request::Agent(AgentRequest::Respond { pane, prompt, response }), Wanted::Response { pane, prompt });
    }

    pub(in crate::gui::workbench) fn response_refused(&mut self, pane: PaneId, prompt: u64, cause: String) {
        self.wall.asking.answered.retain(|answered| *answered != prompt);
        self.inbox().into_iter().for_each(|inbox| inbox.answered.retain(|answered| *answered != prompt));
        self.fail(message!("inbox-refused", who = self.who(pane)), cause);
    }
}
