//! The mailbox's keys and pointer, and sending the user's words to members.

use super::Asked;
use crate::base::{MessageId, PaneId, SessionId};
use crate::gui::target::Target;
use crate::gui::views::bus::Part;
use crate::gui::views::bus::mailbox::{Focus, Recipients};
use crate::gui::views::choice::{Candidate, Choice};
use crate::gui::views::pages::Page;
use crate::gui::views::palette::{Kind, Palette};
use crate::gui::widgets::list;
use crate::gui::workbench::Workbench;
use crate::gui::workbench::modal::Modal;
use crate::gui::workbench::replies::Wanted;
use crate::gui::workbench::sheets::{command_letter, plain_letter};
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Key, KeyEvent, KeyPhase, Modifiers};
use crate::model::mail::Kind as MessageKind;
use crate::protocol::{Address, MailRequest, Request};

/// A message whose copies are not all stored yet.
pub struct Sending {
    team: SessionId,
    text: String,
    due: usize,
    /// Those who did not get it, and why.
    failed: Vec<(PaneId, String)>,
}

impl Workbench {
    pub(super) fn mailbox_key(&mut self, team: SessionId, event: &KeyEvent) -> bool {
        let Some(session) = self.mirror.sessions.get(&team) else { return true };
        let (mailbox, draft) = (&mut self.bus.mailbox, self.bus.drafts.entry(team).or_default());
        let (key, modifiers, pressed) = (event.chord.key, event.chord.modifiers, event.phase == KeyPhase::Press);
        let order = [Focus::Draft, Focus::Timeline, Focus::Filter];
        match (mailbox.focus, key, command_letter(event)) {
            (_, Key::PageUp, _) => mailbox.scroll.by_pages(-1),
            (_, Key::PageDown, _) => mailbox.scroll.by_pages(1),
            (focus, Key::Tab, _) => {
                let by = if modifiers.contains(Modifiers::SHIFT) { -1 } else { 1 };
                mailbox.focus = order[list::step(focus as usize, by, order.len())];
            }
            (_, _, Some('f')) => mailbox.focus = Focus::Filter,
            (_, _, Some('t')) if pressed => self.pick_recipient(),
            (_, Key::Escape, _) if !pressed => {}
            (Focus::Filter | Focus::Timeline, Key::Escape, _) => {
                mailbox.filter.field.take();
                mailbox.focus = Focus::Draft;
                mailbox.show_member(None);
            }
            (Focus::Draft, Key::Escape, _) => self.turn_to(Page::Workbench),
            (Focus::Draft, Key::Enter, _) if modifiers.intersects(Modifiers::SHIFT | Modifiers::ALT) => return false,
            // The Enter that chose the recipient, if it is held, must not go on to send.
            (Focus::Draft, Key::Enter, _) if !pressed => {}
            (Focus::Draft, Key::Enter, _) => self.send_to_team(team),
            (Focus::Draft, Key::Up, _) if draft.field.caret() > 0 || !modifiers.is_empty() || !pressed => return false,
            (Focus::Draft | Focus::Filter, Key::Up, _) | (Focus::Filter, Key::Enter | Key::Down, _) => {
                (mailbox.focus, mailbox.chosen) = (Focus::Timeline, None);
                mailbox.step(0, session);
            }
            (Focus::Draft | Focus::Filter, ..) => return false,
            (Focus::Timeline, _, Some('c')) => self.copy_in_mailbox(),
            (Focus::Timeline, ..) => self.timeline_key(team, event),
        }
        true
    }

    fn timeline_key(&mut self, team: SessionId, event: &KeyEvent) {
        let (Some(session), mailbox) = (self.mirror.sessions.get(&team), &mut self.bus.mailbox) else { return };
        match (event.chord.key, plain_letter(event), mailbox.chosen) {
            (Key::Up, ..) | (_, Some('k'), _) => mailbox.step(-1, session),
            (Key::Down, ..) | (_, Some('j'), _) => mailbox.step(1, session),
            (Key::Home, ..) => mailbox.scroll.rewind(),
            (Key::End, ..) => mailbox.show_member(mailbox.member),
            (key @ (Key::Left | Key::Right), ..) => {
                let stops: Vec<_> = [None].into_iter().chain(session.members.iter().map(|it| Some(it.pane))).collect();
                let place = stops.iter().position(|stop| *stop == mailbox.member).unwrap_or(0);
                self.show_member(team, stops[list::step(place, if key == Key::Left { -1 } else { 1 }, stops.len())]);
            }
            _ if event.phase != KeyPhase::Press => {}
            (Key::Enter | Key::Character(' '), _, Some(id)) => mailbox.toggle_fold(id),
            (_, Some('/'), _) => mailbox.focus = Focus::Filter,
            (_, Some('w'), _) => mailbox.focus = Focus::Draft,
            (_, Some('t'), _) => self.run(Action::ChooseTeam),
            (_, Some('c'), _) => self.copy_in_mailbox(),
            (_, Some('r'), Some(id)) => self.reply_to(team, id),
            (_, Some('g'), _) => self.agent_in_mailbox().into_iter().for_each(|pane| self.go_to(pane)),
            _ => {}
        }
    }

    pub(super) fn click_in_mailbox(&mut self, team: SessionId, part: Part, clicks: u8) {
        let mailbox = &mut self.bus.mailbox;
        match part {
            Part::Filter => mailbox.focus = Focus::Filter,
            Part::Draft => mailbox.focus = Focus::Draft,
            Part::Timeline => mailbox.chosen = None,
            Part::Member(Some(pane)) if clicks == 2 => self.go_to(pane),
            Part::Member(member) => self.show_member(team, member),
            Part::Letter(id) if clicks == 2 && mailbox.chosen == Some(id) => mailbox.toggle_fold(id),
            Part::Letter(id) => (mailbox.chosen, mailbox.focus) = (Some(id), Focus::Timeline),
            Part::Fold(id) => mailbox.toggle_fold(id),
            Part::CopyLetter(id) => self.copy_letter(id),
            Part::Reply(id) => self.reply_to(team, id),
            Part::Follow => mailbox.show_member(mailbox.member),
            Part::Recipient => self.pick_recipient(),
            Part::Send => self.send_to_team(team),
            _ => {}
        }
    }

    pub(in crate::gui::workbench) fn wheel_in_mailbox(&mut self, target: Option<Target>, rows: isize) {
        match (target, self.bus.team) {
            (Some(Target::Bus(Part::Member(_)) | Target::ListBar), _) => self.bus.mailbox.members.scroll_by(rows),
            (Some(Target::Bus(Part::Draft)), Some(team)) => {
                self.bus.drafts.entry(team).or_default().field.scroll_by(rows)
            }
            _ => self.bus.mailbox.scroll.by(rows),
        }
    }

    /// A draft that has no text yet is addressed to that member too.
    fn show_member(&mut self, team: SessionId, member: Option<PaneId>) {
        self.bus.mailbox.show_member(member);
        let draft = self.bus.drafts.entry(team).or_default();
        if draft.field.text().is_empty() {
            draft.to = member.map_or(Recipients::Lead, |pane| Recipients::These(vec![pane]));
        }
    }

    /// The member who wrote it, or else those who got it.
    fn correspondents(&self, id: MessageId) -> Vec<PaneId> {
        let (Some(team), Some(letter)) = (self.team(), self.bus.mailbox.letters.all.get(&id)) else {
            return Vec::new();
        };
        match letter.kind {
            MessageKind::Mail => team.members.iter().filter(|it| it.name == letter.from).map(|it| it.pane).collect(),
            _ => letter.receipts.iter().map(|it| it.pane).filter(|pane| team.member(*pane).is_some()).collect(),
        }
    }

    /// That of the chosen letter while the timeline has the keys, or else the member that the page or the draft is for.
    pub(super) fn agent_in_mailbox(&self) -> Option<PaneId> {
        let (team, mailbox) = (self.team()?, &self.bus.mailbox);
        let chosen = mailbox.chosen.filter(|_| mailbox.focus == Focus::Timeline);
        let addressed = || Some(self.bus.drafts.get(&team.id)?.to.among(team).first()?.pane);
        chosen.and_then(|id| self.correspondents(id).first().copied()).or(mailbox.member).or_else(addressed)
    }

    fn reply_to(&mut self, team: SessionId, id: MessageId) {
        self.address_draft(team, Recipients::These(self.correspondents(id)));
    }

    pub(in crate::gui::workbench) fn address_draft(&mut self, team: SessionId, to: Recipients) {
        let draft = self.bus.drafts.entry(team).or_default();
        (draft.to, draft.problem, self.bus.mailbox.focus) = (to, None, Focus::Draft);
    }

    pub(super) fn pick_recipient(&mut self) {
        let Some(team) = self.team() else { return };
        let row = |to: Recipients| Candidate::new(Choice::Recipients(team.id, to.clone()), to.name(team));
        let everyone = row(Recipients::Everyone).note(message!("bus-members", count = team.members.len()));
        let members = team.members.iter().map(|it| row(Recipients::These(vec![it.pane])).note(&it.seat.role));
        let rows = std::iter::once(everyone).chain(members).collect();
        self.open(Modal::Palette(Box::new(Palette::new(Kind::Picker, message!("mailbox-pick"), "", rows))));
    }

    /// What is selected in a field, or else the chosen letter.
    pub(super) fn copy_in_mailbox(&mut self) {
        match self.bus_field().map(|field| field.selected_text()).filter(|text| !text.is_empty()) {
            Some(text) => self.copy_text(text),
            None => self.bus.mailbox.chosen.into_iter().for_each(|id| self.copy_letter(id)),
        }
    }

    fn copy_letter(&mut self, id: MessageId) {
        self.copy_text(self.bus.mailbox.letters.all.get(&id).map(|letter| letter.text.clone()).unwrap_or_default());
    }

    fn send_to_team(&mut self, team: SessionId) {
        let (Some(session), draft) = (self.mirror.sessions.get(&team), self.bus.drafts.entry(team).or_default()) else {
            return;
        };
        let members: Vec<_> = draft.to.among(session).into_iter().map(|it| (it.pane, it.name.clone())).collect();
        if draft.field.text().trim().is_empty() {
            return;
        }
        draft.problem = members.is_empty().then(|| message!("mailbox-gone"));
        if members.is_empty() {
            return;
        }
        let (text, number) = (draft.field.take(), self.bus.numbers + 1);
        self.bus.numbers = number;
        self.bus.mailbox.scroll.follow();
        self.bus.sendings.insert(number, Sending { team, text: text.clone(), due: members.len(), failed: Vec::new() });
        for (pane, name) in members {
            let send =
                MailRequest::Send { to: Address::Member(team, Some(name)), text: text.clone(), images: Vec::new() };
            self.want(Request::Mail(send), Wanted::Bus(Asked::Copy(number, pane)));
        }
    }

    /// The text comes back addressed to those who did not get it, so that Enter doubles nothing.
    pub(super) fn copy_sent(&mut self, number: u64, pane: PaneId, refusal: Option<String>) {
        let Some(mut sending) = self.bus.sendings.remove(&number) else { return };
        sending.failed.extend(refusal.map(|cause| (pane, cause)));
        sending.due -= 1;
        if sending.due > 0 {
            self.bus.sendings.insert(number, sending);
        } else if let Some((_, cause)) = sending.failed.first() {
            let draft = self.bus.drafts.entry(sending.team).or_default();
            draft.field.give_back(&sending.text);
            draft.to = Recipients::These(sending.failed.iter().map(|(pane, _)| *pane).collect());
            draft.problem = Some(cause.clone());
            let names = self.mirror.sessions.get(&sending.team).map(|team| draft.to.name(team)).unwrap_or_default();
            self.fail(message!("mailbox-not-sent", names = names), format!("{cause}\n{}", message!("mailbox-kept")));
        }
    }
}
