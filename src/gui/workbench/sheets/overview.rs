//! Keys and clicks in the table of sessions, and the figures that it polls.

use std::time::Duration;

use super::{Sheet, command_letter};
use crate::base::SessionId;
use crate::base::geometry::Point;
use crate::gui::views::overview::{self, Overview};
use crate::gui::views::sessions;
use crate::gui::widgets::list;
use crate::gui::workbench::Workbench;
use crate::gui::workbench::replies::Wanted;
use crate::message;
use crate::model::input::{Key, KeyEvent, Modifiers};
use crate::model::session::{Phase, Usage};
use crate::protocol::{SessionChange, SessionRequest};

const USAGE_PERIOD: Duration = Duration::from_secs(2);

impl Workbench {
    pub(in crate::gui::workbench) fn open_overview(&mut self, filter: &str) {
        let current = sessions::current(&self.mirror).map(|session| session.id);
        self.open_sheet(Sheet::Overview(Box::new(Overview::new(filter, current))));
    }

    pub(super) fn ask_for_usage(&mut self) {
        if !self.awaits(|wanted| matches!(wanted, Wanted::Usage)) {
            self.want_of_sessions(SessionRequest::Usage, Wanted::Usage);
        }
    }

    pub(in crate::gui::workbench) fn usage_came(&mut self, result: Result<Vec<(SessionId, Usage)>, String>) {
        match (self.sheets.stack.last_mut(), result) {
            (Some(Sheet::Overview(overview)), Ok(usage)) => {
                overview.usage = usage.into_iter().collect();
                self.sheets.poll = Some(self.now + USAGE_PERIOD);
            }
            (_, Err(cause)) => self.fail(message!("sessions-no-usage"), cause),
            _ => {}
        }
    }

    pub(super) fn overview_key(&mut self, event: &KeyEvent) -> bool {
        let Some(Sheet::Overview(overview)) = self.sheets.stack.last_mut() else { return false };
        match (event.chord.key, command_letter(event), list::step_of(event.chord)) {
            (_, Some('a'), _) => overview.toggle_all(&self.mirror),
            (_, Some('k'), _) => self.open_overview_menu(None),
            (Key::Tab, _, Some(by)) => {
                overview.shown(&self.mirror);
                overview.chosen.into_iter().for_each(|chosen| overview.toggle(chosen));
                overview.step(by, &self.mirror);
            }
            (.., Some(by)) => overview.step(by, &self.mirror),
            _ => return false,
        }
        true
    }

    /// Ctrl marks one, and Shift all from the chosen one.
    pub(in crate::gui::workbench) fn click_listed(&mut self, session: SessionId, clicks: u8) {
        let Some(Sheet::Overview(overview)) = self.sheets.stack.last_mut() else { return };
        let before = overview.chosen.replace(session);
        if self.modifiers.intersects(Modifiers::CONTROL | Modifiers::SUPER) {
            overview.toggle(session);
        } else if self.modifiers.contains(Modifiers::SHIFT) {
            let shown = overview.shown(&self.mirror);
            let is_end = |id: &SessionId| *id == session || Some(*id) == before;
            if let (Some(first), Some(last)) = (shown.iter().position(is_end), shown.iter().rposition(is_end)) {
                overview.marked.extend(&shown[first..=last]);
            }
        } else if clicks == 2 && before == Some(session) {
            self.open_chosen();
        }
    }

    /// For the session that was clicked, or for all that are marked if it is one of them.
    pub(in crate::gui::workbench) fn open_overview_menu(&mut self, clicked: Option<(SessionId, Point)>) {
        let Some(Sheet::Overview(overview)) = self.sheets.stack.last_mut() else { return };
        if let Some((session, _)) = clicked {
            overview.chosen = Some(session);
            if !overview.marked.contains(&session) {
                overview.marked.clear();
            }
        }
        let subject = self.subject();
        let actions = overview::actions(&self.mirror, &subject.sessions);
        if !actions.is_empty() {
            let at = clicked.map_or(Point { x: self.size.width / 2, y: self.size.height / 4 }, |(_, at)| at);
            self.open_menu_for(Some(subject), at, &actions);
        }
    }

    /// Reopens or restores it first, where that is needed.
    pub(super) fn open_chosen(&mut self) {
        let Some(Sheet::Overview(overview)) = self.sheets.stack.last_mut() else { return };
        overview.shown(&self.mirror);
        let Some(session) = overview.chosen.and_then(|chosen| self.mirror.sessions.get(&chosen)) else { return };
        let (id, change) = match session.phase {
            Phase::Open => return self.show_session(Some(session.id)),
            Phase::Archived => (session.id, SessionChange::Resume),
            Phase::Removed { .. } => (session.id, SessionChange::Restore),
        };
        self.want_of_sessions(SessionRequest::Change(vec![id], change), Wanted::Reopen(id));
    }

    /// Only someone who still has it chosen is taken there.
    pub(in crate::gui::workbench) fn reopened(&mut self, session: SessionId) {
        let waits =
            matches!(self.sheets.stack.last(), Some(Sheet::Overview(overview)) if overview.chosen == Some(session));
        let open = self.mirror.sessions.get(&session).is_some_and(|session| session.phase == Phase::Open);
        if waits && open && self.modal.is_none() {
            self.show_session(Some(session));
        }
    }
}
