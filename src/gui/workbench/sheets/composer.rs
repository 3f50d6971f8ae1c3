//! Writing to an agent: files, images, sending, and taking a message back.

use super::{Sheet, command_letter};
use crate::base::PaneId;
use crate::gui::target::Target;
use crate::gui::views::action_keys;
use crate::gui::widgets::list;
use crate::gui::workbench::Workbench;
use crate::gui::workbench::replies::Wanted;
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Key, KeyEvent, KeyPhase};
use crate::model::mail::{LARGEST_IMAGE, MOST_IMAGES, Message, Progress};
use crate::protocol::{Address, MailRequest, Request, SessionRequest};

impl Workbench {
    /// The daemon knows a member's pane only while its session is loaded.
    pub(super) fn address(&self, pane: PaneId) -> Address {
        let member = self.member(pane).filter(|_| !self.mirror.panes.contains_key(&pane));
        member.map_or(Address::Pane(pane), |(session, member)| Address::Member(session.id, Some(member.name.clone())))
    }

    pub(in crate::gui::workbench) fn composing(&self) -> Option<PaneId> {
        if let Some(Sheet::Composer(pane)) = self.sheets.stack.last() { Some(*pane) } else { None }
    }

    pub(in crate::gui::workbench) fn open_composer(&mut self, pane: PaneId) {
        self.open_sheet(Sheet::Composer(pane));
        self.ask_for_queue(pane, false);
    }

    pub(in crate::gui::workbench) fn ask_for_queue(&mut self, pane: PaneId, withdraw: bool) {
        self.want(Request::Mail(MailRequest::List(self.address(pane))), Wanted::Queue { pane, withdraw });
    }

    pub(in crate::gui::workbench) fn queue_came(&mut self, pane: PaneId, withdraw: bool, mut messages: Vec<Message>) {
        messages.retain(|message| message.progress == Progress::Queued);
        match messages.last() {
            Some(last) if withdraw => self.withdraw(pane, last.clone()),
            None if withdraw => self.inform(message!("composer-nothing-held"), String::new()),
            _ => {}
        }
        self.sheets.drafts.entry(pane).or_default().queue = messages;
    }

    fn withdraw(&mut self, pane: PaneId, message: Message) {
        self.want(Request::Mail(MailRequest::Withdraw(message.id)), Wanted::Withdrawal(pane, message.text));
    }

    /// Its text goes back to the draft.
    pub(in crate::gui::workbench) fn withdrawn(&mut self, pane: PaneId, text: &str) {
        self.sheets.drafts.entry(pane).or_default().field.give_back(text);
        self.ask_for_queue(pane, false);
        if self.composing() != Some(pane) {
            self.inform(message!("composer-withdrawn"), self.draft_is_kept());
        }
    }

    fn draft_is_kept(&self) -> String {
        message!("composer-kept", keys = action_keys(&self.mirror.settings.keymap, Action::Compose).unwrap_or_default())
    }

    /// Follows the word at the caret.
    pub(in crate::gui::workbench) fn ask_for_files(&mut self, pane: PaneId) {
        let due = self.awaits(|wanted| matches!(wanted, Wanted::Files(..)));
        let draft = self.sheets.drafts.entry(pane).or_default();
        match draft.mention().map(|(_, text)| text) {
            None => (draft.asked, draft.files) = (None, Vec::new()),
            Some(text) if !due && draft.asked.as_ref() != Some(&text) => {
                draft.asked = Some(text.clone());
                self.want_of_sessions(SessionRequest::Files(pane, text.clone()), Wanted::Files(pane, text));
            }
            Some(_) => {}
        }
    }

    pub(in crate::gui::workbench) fn files_came(
        &mut self,
        pane: PaneId,
        text: &str,
        result: Result<Vec<String>, String>,
    ) {
        let draft = self.sheets.drafts.entry(pane).or_default();
        if draft.asked.as_deref() == Some(text) {
            draft.problem = result.as_ref().err().cloned();
            (draft.files, draft.chosen, draft.list) = (result.unwrap_or_default(), 0, Default::default());
        }
        self.composing().into_iter().for_each(|pane| self.ask_for_files(pane));
    }

    pub(super) fn composer_key(&mut self, event: &KeyEvent) -> bool {
        let Some(pane) = self.composing() else { return false };
        let (draft, pressed) = (self.sheets.drafts.entry(pane).or_default(), event.phase == KeyPhase::Press);
        let completing = !draft.files.is_empty();
        match (event.chord.key, command_letter(event), list::step_of(event.chord)) {
            (Key::Tab | Key::Enter, ..) if completing && event.chord.modifiers.is_empty() => {
                draft.complete(draft.chosen)
            }
            (Key::Escape, ..) if completing => draft.files.clear(),
            (.., Some(by)) if completing => draft.chosen = list::step(draft.chosen, by, draft.files.len()),
            (_, Some('d'), _) if pressed => self.run(Action::DeliverNow),
            (_, Some('r'), _) if pressed => self.run(Action::WithdrawMessage),
            (Key::Backspace, ..) if pressed && draft.field.caret() == 0 && draft.field.selected_text().is_empty() => {
                draft.images.pop();
            }
            _ => return false,
        }
        true
    }

    pub(super) fn click_in_composer(&mut self, pane: PaneId, target: Target) {
        let draft = self.sheets.drafts.entry(pane).or_default();
        match target {
            Target::Row(row) => draft.complete(row),
            Target::Image(index) if index < draft.images.len() => drop(draft.images.remove(index)),
            Target::Withdraw(id) if let Some(message) = draft.queue.iter().find(|it| it.id == id).cloned() => {
                self.withdraw(pane, message)
            }
            _ => {}
        }
    }

    pub(in crate::gui::workbench) fn attach(&mut self, pane: PaneId, image: Vec<u8>) {
        let draft = self.sheets.drafts.entry(pane).or_default();
        let fits = draft.images.len() < MOST_IMAGES && image.len() <= LARGEST_IMAGE;
        draft.problem =
            (!fits).then(|| message!("composer-image-limit", count = MOST_IMAGES, size = LARGEST_IMAGE >> 20));
        draft.images.extend(fits.then_some(image));
        self.chrome_changed = true;
    }

    pub(super) fn send_draft(&mut self, pane: PaneId) {
        let draft = self.sheets.drafts.entry(pane).or_default();
        if draft.field.text().trim().is_empty() && draft.images.is_empty() {
            return;
        }
        let (text, images) = (draft.field.take(), std::mem::take(&mut draft.images));
        (draft.problem, draft.asked, draft.files) = Default::default();
        let request = MailRequest::Send { to: self.address(pane), text: text.clone(), images: images.clone() };
        self.want(Request::Mail(request), Wanted::Delivery { pane, text, images });
        self.dismiss();
    }

    pub(in crate::gui::workbench) fn not_sent(
        &mut self,
        pane: PaneId,
        text: &str,
        images: Vec<Vec<u8>>,
        cause: String,
    ) {
        let draft = self.sheets.drafts.entry(pane).or_default();
        draft.field.give_back(text);
        draft.images.splice(..0, images);
        draft.problem = Some(cause.clone());
        self.fail(message!("composer-not-sent"), format!("{cause}\n{}", self.draft_is_kept()));
    }
}
