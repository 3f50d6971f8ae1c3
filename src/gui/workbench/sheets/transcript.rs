//! Keys in a transcript, and keeping it up to date while it is open.

use std::time::Duration;

use super::{Sheet, command_letter};
use crate::base::PaneId;
use crate::gui::target::Command;
use crate::gui::workbench::Workbench;
use crate::gui::workbench::replies::Wanted;
use crate::model::input::{Key, KeyEvent, Modifiers};
use crate::model::transcript::TranscriptTail;
use crate::protocol::{MailRequest, Request};

const PERIOD: Duration = Duration::from_secs(1);

impl Workbench {
    pub(super) fn ask_for_transcript(&mut self, pane: PaneId, mark: Option<u64>) {
        if !self.awaits(|wanted| matches!(wanted, Wanted::Transcript(of, after) if (*of, *after) == (pane, mark))) {
            let request = MailRequest::Transcript { of: self.address(pane), mark: mark.unwrap_or(0) };
            self.want(Request::Mail(request), Wanted::Transcript(pane, mark));
        }
    }

    /// A tail fits only the entries that it was asked for with.
    pub(in crate::gui::workbench) fn transcript_came(
        &mut self,
        asked: (PaneId, Option<u64>),
        result: Result<TranscriptTail, String>,
    ) {
        let Some(Sheet::Transcript(transcript)) = self.sheets.stack.last_mut() else { return };
        if (transcript.pane, transcript.mark) == asked {
            match result {
                Ok(tail) => transcript.update(tail),
                Err(cause) => transcript.problem = Some(cause),
            }
            self.sheets.poll = Some(self.now + PERIOD);
        }
    }

    pub(super) fn transcript_key(&mut self, event: &KeyEvent) -> bool {
        let Some(Sheet::Transcript(transcript)) = self.sheets.stack.last_mut() else { return false };
        let (shift, searching) =
            (event.chord.modifiers.contains(Modifiers::SHIFT), !transcript.field.text().is_empty());
        match (event.chord.key, command_letter(event)) {
            (_, Some('c')) if transcript.field.selected_text().is_empty() => self.command(Command::CopyItem),
            (_, Some('s')) => self.command(Command::CopyAll),
            (_, Some('o')) => transcript.toggle_all(),
            (Key::Tab, _) => transcript.step_entry(if shift { -1 } else { 1 }),
            (Key::Enter, _) if searching => transcript.step_match(!shift),
            (Key::Enter, _) => transcript.document.chosen.into_iter().for_each(|chosen| transcript.toggle(chosen)),
            (Key::Home | Key::End, _) if searching && !event.chord.modifiers.contains(Modifiers::CONTROL) => {
                return false;
            }
            (key, _) => return transcript.document.scroll_key(key),
        }
        true
    }
}
