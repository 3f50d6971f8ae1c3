//! What the daemon says to a window: events, and the replies to its requests.

use std::sync::Arc;
use std::time::Duration;

use super::modal::Modal;
use super::replies::Wanted;
use super::sheets::Sheet;
use super::{Board, Effect, Workbench};
use crate::base::PaneId;
use crate::gui::views::pages::Page;
use crate::gui::views::state;
use crate::gui::views::wall::roster;
use crate::gui::widgets::toast::Toast;
use crate::message;
use crate::model::pane::{PaneInfo, State};
use crate::model::query::{Answer, Query};
use crate::protocol::{ClientMessage, Errand, Event, Notice, Reply, Request, ServerMessage};

/// How long an open search may lag behind a pane's output. Each search reads all of the history.
const SEARCH_LAG: Duration = Duration::from_millis(300);

/// What a reply is for.
pub enum Pending {
    /// The desk's change comes before the reply.
    Desk,
    Close(Vec<PaneId>),
    /// The clipboard answers this one. With no pane, the text is for a field.
    Paste(Option<PaneId>),
    Wanted(Wanted),
    Settings,
    Broadcast {
        pane: PaneId,
        line: u64,
    },
    Query {
        pane: PaneId,
        epoch: u32,
        purpose: Purpose,
    },
}

pub enum Purpose {
    Page,
    Copy(Board),
    Search(String),
    Prompt { backward: bool },
}

impl Workbench {
    pub(super) fn ticket_for(&mut self, pending: Pending) -> u32 {
        self.tickets = self.tickets.wrapping_add(1);
        self.pending.insert(self.tickets, pending);
        self.tickets
    }

    pub(super) fn ask(&mut self, request: Request, pending: Pending) {
        let ticket = Some(self.ticket_for(pending));
        self.effects.push(Effect::Send(ClientMessage { ticket, request }));
    }

    /// For every request that can move the focus.
    pub(super) fn change_desk(&mut self, request: Request) {
        self.ask(request, Pending::Desk);
    }

    /// `query` is given the epoch of the pane's screen.
    pub(super) fn query(&mut self, pane: PaneId, purpose: Purpose, query: impl FnOnce(u32) -> Query) {
        if let Some(epoch) = self.mirror.screens.get(&pane).map(|screen| screen.header.epoch) {
            self.ask(Request::Query { pane, query: query(epoch) }, Pending::Query { pane, epoch, purpose });
        }
    }

    pub fn receive(&mut self, message: ServerMessage) {
        match message {
            ServerMessage::Event(event) => self.event(event),
            ServerMessage::Reply { ticket, result } => {
                if let Some(pending) = self.pending.remove(&ticket) {
                    self.reply(pending, result);
                }
            }
        }
        self.take_gestures();
    }

    fn reply(&mut self, pending: Pending, result: Result<Reply, String>) {
        self.chrome_changed |= !matches!(pending, Pending::Broadcast { .. });
        match (pending, result) {
            (Pending::Broadcast { pane, line }, result) => self.relayed(pane, line, result),
            (Pending::Close(panes), Ok(Reply::Busy(programs))) => self.confirm_closing(panes, &programs),
            (Pending::Wanted(wanted), result) => self.came(wanted, result),
            (Pending::Settings, result) => self.settings_saved(result.err()),
            (Pending::Query { pane, epoch, purpose }, Ok(Reply::Answer(answer))) => {
                self.answered(pane, epoch, purpose, answer)
            }
            (Pending::Query { pane, epoch, purpose }, Err(cause)) => {
                if matches!(purpose, Purpose::Copy(_)) {
                    self.fail(message!("copy-failed"), cause);
                } else {
                    tracing::debug!("a query of pane {pane} failed: {cause}");
                    self.answered(pane, epoch, purpose, Answer::Stale);
                }
            }
            (Pending::Close(_) | Pending::Desk | Pending::Paste(_), Err(cause)) => {
                self.fail(message!("request-failed"), cause)
            }
            (_, Ok(_)) => {}
        }
    }

    fn event(&mut self, event: Event) {
        let (rearranges, resets) = (matches!(event, Event::Desk(_)), matches!(event, Event::Settings(_)));
        if matches!(&event, Event::Desk(desk) if self.declines(desk)) {
            return;
        }
        if !matches!(event, Event::Screens { .. }) {
            self.page_event(&event);
        }
        self.notice_change(&event);
        match self.mirror.apply(event) {
            None if rearranges => self.arrange(),
            None if resets => self.palette = Arc::new(self.mirror.settings.theme.palette.clone()),
            Some(Event::DeskClosed) => self.effects.push(Effect::Close),
            Some(Event::Raise) => {
                self.turn_to(Page::Workbench);
                self.effects.push(Effect::Raise);
            }
            Some(Event::Clipboard(text)) => self.effects.push(Effect::Copy(Board::Clipboard, text)),
            Some(Event::Failed(cause)) => self.fail(message!("request-failed"), cause),
            Some(Event::Notice { pane, notice, .. }) => self.notice(pane, notice),
            Some(Event::Asked { token, errand: Errand::Screenshot }) => self.effects.push(Effect::Screenshot { token }),
            Some(Event::Asked { token, errand: Errand::Action(action) }) => {
                let start = self.effects.len();
                self.run(action);
                // The answer follows the action's requests, but must not wait behind the window's own end.
                let closes = self.effects[start..].contains(&Effect::Close);
                self.send(Request::Answered { token, result: Ok(None) });
                if closes {
                    self.effects[start..].rotate_right(1);
                }
            }
            _ => {}
        }
    }

    /// Looks at an event while the mirror still holds the state before it.
    fn notice_change(&mut self, event: &Event) {
        match event {
            Event::Screens { diffs, .. } => {
                self.cells_changed = true;
                for (pane, diff) in diffs {
                    if diff.excerpt {
                        let old_colors = self.mirror.excerpts.get(pane).map_or(&[][..], |it| &it.header.colors);
                        self.chrome_changed |= old_colors != diff.header.colors || !self.preedit.is_empty();
                        continue;
                    }
                    let old_colors = self.mirror.screens.get(pane).map_or(&[][..], |screen| &screen.header.colors);
                    let scrolled = self.readers.get(pane).is_some_and(|reader| reader.is_scrolled());
                    self.chrome_changed |= scrolled || old_colors != diff.header.colors || !self.preedit.is_empty();
                    let renumbered =
                        self.mirror.screens.get(pane).is_some_and(|screen| screen.header.epoch != diff.header.epoch);
                    if renumbered {
                        self.pointer.end_selection_in(*pane);
                    }
                    if let Some(find) = self.find.as_mut().filter(|find| find.pane == *pane) {
                        if renumbered {
                            (find.matches, find.again, self.chrome_changed) = (Vec::new(), Some(self.now), true);
                        }
                        find.again.get_or_insert(self.now + SEARCH_LAG);
                    }
                }
                return;
            }
            Event::Pane(pane) => {
                let old = self.mirror.panes.get(&pane.id);
                let shows_tiles = self.page == Page::Wall && !self.wall.zoomed && !self.is_covered();
                if shows_tiles && old.is_some_and(|old| roster::looks_alike(&self.mirror, old, pane)) {
                    return;
                }
                let asks = |pane: &PaneInfo| (pane.state(), state::prompt(pane).map(|prompt| prompt.number));
                let holds = |pane: &PaneInfo| pane.agent.as_ref().map(|agent| (agent.queued, agent.hold));
                let queue_changed = old.map(holds) != Some(holds(pane));
                if pane.state() == State::Blocked && old.map(asks) != Some(asks(pane)) {
                    self.effects.extend((!self.focused).then_some(Effect::AskForAttention));
                    // A key that was already down must not answer a question that nobody has read.
                    self.held.values_mut().for_each(|held| held.repeats &= held.pane != pane.id);
                }
                if queue_changed && self.composing() == Some(pane.id) {
                    self.ask_for_queue(pane.id, false);
                }
            }
            Event::PaneClosed(pane) => {
                self.readers.remove(pane);
                self.sidebar.folded.remove(pane);
                if self.member(*pane).is_none() && self.composing() != Some(*pane) {
                    self.sheets.drafts.remove(pane);
                }
            }
            Event::SettingsProblem(Some(problem)) => self.fail(message!("settings-problem"), problem.clone()),
            Event::Desk(desk) => {
                // A menu acts on the focused pane, so it must not outlast a change of focus that it did not ask for.
                let is_move = |pending: &Pending| matches!(pending, Pending::Desk | Pending::Wanted(Wanted::Turn(_)));
                let asked = self.pending.values().any(is_move);
                let moved = !asked && desk.focused() != self.mirror.focused();
                self.modal.take_if(|modal| moved && matches!(modal, Modal::Menu(_, None)));
            }
            Event::Sessions(sessions) if sessions.iter().any(|it| !self.mirror.sessions.contains_key(&it.id)) => {
                for sheet in &mut self.sheets.stack {
                    if let Sheet::Overview(overview) = sheet {
                        overview.refresh();
                    }
                }
            }
            Event::Sessions(_) | Event::SessionGone(_) | Event::Workspaces(_) => {}
            Event::Settings(_) | Event::SettingsProblem(None) => {}
            _ => return,
        }
        self.chrome_changed = true;
    }

    fn notice(&mut self, pane: PaneId, notice: Notice) {
        if !self.focused {
            self.effects.push(Effect::AskForAttention);
        }
        let name = self.mirror.panes.get(&pane).map(|pane| state::who(&self.mirror, pane)).unwrap_or_default();
        match notice {
            Notice::Bell => {}
            // The person is looking at that pane already.
            Notice::Notification { .. } if self.focused && self.focus() == Some(pane) => {}
            Notice::Notification { title, body } => {
                // The pane's name comes first, so that a program cannot pass its text off as Muster's.
                let title =
                    if title.is_empty() { name } else { message!("notification-title", pane = name, title = title) };
                self.toast(Toast { title, body, failure: false, pane: Some(pane) });
            }
            Notice::Team(body) => self.toast(Toast { title: name, body, failure: true, pane: Some(pane) }),
            Notice::Crashed { log } => {
                self.fail(message!("pane-crashed", pane = name), message!("pane-crashed-log", log = log))
            }
        }
    }
}
