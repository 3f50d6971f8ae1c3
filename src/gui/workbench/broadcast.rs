//! Typing into several panes at once. Whether a pane asks something is for the daemon to say, at each key.

use super::Workbench;
use super::daemon::Pending;
use super::modal::Modal;
use crate::base::PaneId;
use crate::gui::views::choice::{self, Candidate, Choice};
use crate::gui::views::pages::Page;
use crate::gui::views::palette::{Kind, Palette};
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Chord, Input, Key, KeyEvent, KeyPhase, Modifiers};
use crate::model::pane::State;
use crate::protocol::{Reply, Request};

impl Workbench {
    /// Those that can be chosen: the panes of the tab on view.
    fn tab_panes(&self) -> Vec<PaneId> {
        let tab = self.mirror.desk.as_ref().and_then(|desk| desk.tab()).filter(|_| self.page == Page::Workbench);
        tab.map(|tab| tab.panes()).unwrap_or_default()
    }

    pub(super) fn act_on_broadcast(&mut self, pane: Option<PaneId>, action: Action) {
        if action == Action::StopBroadcast || (action == Action::BroadcastTab && !self.broadcast.panes.is_empty()) {
            return self.broadcast.panes.clear();
        }
        match (action, self.tab_panes()) {
            (_, panes) if panes.len() < 2 => self.inform(message!("broadcast-alone"), message!("broadcast-alone-why")),
            (Action::BroadcastTab, panes) => self.broadcast.panes = panes.into_iter().map(|it| (it, None)).collect(),
            (Action::BroadcastChoose, _) => self.pick_for_broadcast("", pane),
            _ => pane.into_iter().for_each(|pane| self.toggle_broadcast(pane)),
        }
    }

    pub(super) fn toggle_broadcast(&mut self, pane: PaneId) {
        if self.broadcast.panes.remove(&pane).is_none() && self.tab_panes().contains(&pane) {
            self.broadcast.panes.insert(pane, None);
        }
    }

    /// The list opens again after each choice, until it is closed.
    pub(super) fn pick_for_broadcast(&mut self, typed: &str, at: Option<PaneId>) {
        let choice = |pane| Choice::Broadcast(pane, self.broadcast.panes.contains_key(&pane));
        let panes = self.tab_panes().into_iter().filter_map(|pane| self.mirror.panes.get(&pane));
        let rows = panes.map(|pane| Candidate { choice: choice(pane.id), ..choice::pane(&self.mirror, pane) });
        let picker = Palette::new(Kind::Picker, message!("broadcast-pick"), typed, rows.collect());
        let picker = if let Some(pane) = at { picker.starting_at(&choice(pane)) } else { picker };
        self.open(Modal::Palette(Box::new(picker)));
    }

    /// Nothing is typed into a pane of another tab, session or page.
    pub(super) fn confine_broadcast(&mut self) {
        if !self.broadcast.panes.is_empty() {
            let here = self.tab_panes();
            self.broadcast.panes.retain(|pane, _| here.contains(pane));
            if self.broadcast.panes.is_empty() {
                self.inform(message!("broadcast-ended"), message!("broadcast-ended-why"));
            }
        }
    }

    /// Passes on to the other chosen panes what `source` was sent. An answer to its own question stays there.
    pub(super) fn relay(&mut self, source: PaneId, input: &Input) {
        let is_asking = self.mirror.panes.get(&source).is_some_and(|pane| pane.state() == State::Blocked);
        if !self.broadcast.panes.contains_key(&source) || is_asking {
            return;
        }
        let pressed = match input {
            Input::Key(KeyEvent { phase: KeyPhase::Release, .. }) => None,
            Input::Key(KeyEvent { chord: Chord { key: Key::Modifier { .. }, .. }, .. }) => None,
            Input::Key(event) => Some(Some((event.chord.key, event.chord.modifiers))),
            Input::Text(_) | Input::Paste(_) => Some(None),
            Input::Mouse(_) => return,
        };
        let (key, line) = (pressed.flatten(), self.broadcast.line);
        let interrupts = key == Some((Key::Character('c'), Modifiers::CONTROL));
        // The end of a line whose start was missed could mean something else.
        let gets = |missed: Option<u64>| missed != Some(line) || interrupts;
        let others = self.broadcast.panes.iter().filter(|(pane, missed)| **pane != source && gets(**missed));
        for pane in others.map(|(pane, _)| *pane).filter(|pane| self.is_running(*pane)).collect::<Vec<_>>() {
            let request = Request::Broadcast { pane, input: input.clone() };
            if pressed.is_some() {
                self.return_to_live_end(pane);
                self.ask(request, Pending::Broadcast { pane, line });
            } else {
                self.send(request);
            }
        }
        if let Some(missed) = self.broadcast.panes.get_mut(&source).filter(|_| pressed.is_some()) {
            self.chrome_changed |= missed.take().is_some();
        }
        self.broadcast.line += u64::from(interrupts || key == Some((Key::Enter, Modifiers::empty())));
    }

    pub(super) fn relayed(&mut self, pane: PaneId, line: u64, result: Result<Reply, String>) {
        let Some(missed) = self.broadcast.panes.get_mut(&pane) else { return };
        let before = *missed;
        match result {
            Ok(Reply::Done) => drop(missed.take_if(|missed| *missed < line)),
            _ => *missed = Some(line),
        }
        let changed = before != *missed;
        self.chrome_changed |= changed;
        if let Some(cause) = result.err().filter(|_| changed && self.is_running(pane)) {
            self.fail(message!("broadcast-failed", name = self.who(pane)), cause);
        }
    }
}
