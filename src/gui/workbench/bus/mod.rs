//! The board and mailbox pages: which team they show, and keeping up with it while one of them is on view.

mod board;
mod mailbox;
mod tasks;

use foldhash::HashMap;

use self::mailbox::Sending;
use super::modal::Modal;
use super::replies::Wanted;
use super::sessions::Subject;
use super::sheets::{Sheet, plain_letter};
use super::{Workbench, context};
use crate::base::geometry::Rect;
use crate::base::{PaneId, SessionId, TaskId};
use crate::gui::target::Target;
use crate::gui::views::bars::Hint;
use crate::gui::views::bus::board::form::{FormKey, TaskForm};
use crate::gui::views::bus::board::{Column, TaskBoard};
use crate::gui::views::bus::mailbox::{Draft, Focus, Mailbox};
use crate::gui::views::bus::{Known, Part, TeamContext, frame, teams};
use crate::gui::views::choice::{Candidate, Choice, DETAIL};
use crate::gui::views::pages::Page;
use crate::gui::views::palette::{Kind, Palette};
use crate::gui::views::sessions;
use crate::gui::widgets::painter::Painter;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Key, KeyEvent, KeyPhase, MouseButton};
use crate::model::session::Session;
use crate::protocol::{BusReply, BusRequest, Event, Reply, Request};

/// What an answer is for.
pub enum Asked {
    /// With the number of the look.
    Look(u64),
    Form(FormKey),
    Status(TaskId),
    /// With the number of the sending.
    Copy(u64, PaneId),
}

#[derive(Default)]
pub struct Bus {
    /// The team that the next four are about.
    team: Option<SessionId>,
    pub known: Known,
    pub board: TaskBoard,
    pub mailbox: Mailbox,
    /// As last painted.
    columns: Vec<(Column, Rect)>,
    /// A team that was picked, and the session that the window was in then.
    picked: Option<(SessionId, Option<SessionId>)>,
    /// The look that is not answered yet.
    look: Option<u64>,
    numbers: u64,
    /// These outlast a change of team, so that nothing typed is lost.
    pub forms: HashMap<FormKey, TaskForm>,
    drafts: HashMap<SessionId, Draft>,
    sendings: HashMap<u64, Sending>,
}

impl Workbench {
    /// The picked team, or else the current session's.
    fn team(&self) -> Option<&Session> {
        let current = sessions::current(&self.mirror);
        let picked = self.bus.picked.filter(|(_, from)| *from == current.map(|session| session.id));
        let picked = picked.and_then(|(team, _)| self.mirror.sessions.get(&team));
        picked.into_iter().chain(current).find(|session| session.bus_team().is_some())
    }

    /// Forgets what belongs to another team.
    fn follow_team(&mut self) {
        let team = self.team().map(|session| session.id);
        let Bus { team: shown, known, board, mailbox, columns, look, .. } = &mut self.bus;
        if std::mem::replace(shown, team) != team {
            (*known, *board, *mailbox, *columns, *look) = Default::default();
            self.sheets.stack.retain(|sheet| !matches!(sheet, Sheet::Task(_)));
            self.chrome_changed = true;
        }
    }

    /// Called for each frame, so that a busy team is asked no more often than it is drawn.
    pub(super) fn look_at_team(&mut self) {
        if !matches!(self.page, Page::Board | Page::Mailbox) {
            return;
        }
        self.follow_team();
        if let Some(team) = self.bus.team.filter(|_| self.bus.look.is_none() && self.bus.known.problem.is_none()) {
            self.bus.numbers += 1;
            self.bus.look = Some(self.bus.numbers);
            self.ask_bus(team, BusRequest::Look { since: self.bus.known.revision }, Asked::Look(self.bus.numbers));
        }
    }

    fn ask_bus(&mut self, team: SessionId, request: BusRequest, asked: Asked) {
        self.want(Request::Bus(team, request), Wanted::Bus(asked));
    }

    pub(super) fn bus_answered(&mut self, asked: Asked, result: Result<Reply, String>) {
        match (asked, result) {
            (Asked::Look(number), _) if self.bus.look.take_if(|look| *look == number).is_none() => {}
            (Asked::Look(_), Ok(Reply::Bus(BusReply::View(view)))) => {
                let Bus { known, board, mailbox, .. } = &mut self.bus;
                if view.whole {
                    (known.tasks, mailbox.letters) = Default::default();
                    mailbox.letters.has_older = view.has_older;
                }
                let changed: Vec<_> = view.tasks.iter().map(|task| task.id).collect();
                let obstacles = view.obstacles.into_iter().collect();
                let moved = view.whole || !changed.is_empty() || obstacles != known.obstacles;
                (known.revision, known.obstacles) = (Some(view.revision), obstacles);
                known.members = view.members.into_iter().map(|presence| (presence.pane, presence)).collect();
                known.tasks.extend(view.tasks.into_iter().map(|task| (task.id, task)));
                view.messages.into_iter().for_each(|message| mailbox.letters.take(message));
                if moved {
                    board.arrange(known, changed.into_iter());
                }
            }
            (Asked::Look(_), other) => self.bus.known.problem = other.err().or_else(|| Some(message!("odd-reply"))),
            (Asked::Form(key), result) => self.task_saved(key, result),
            (Asked::Status(task), result) => self.status_changed(task, result.err()),
            (Asked::Copy(sending, pane), result) => self.copy_sent(sending, pane, result.err()),
        }
    }

    pub(super) fn enter_bus_page(&mut self) {
        self.follow_team();
        self.bus.known.problem = None;
    }

    pub(super) fn bus_event(&mut self, event: &Event) {
        // What made a look fail may have passed.
        if matches!(event, Event::Sessions(sessions) if sessions.iter().any(|it| Some(it.id) == self.bus.team)) {
            self.bus.known.problem = None;
        }
    }

    pub(super) fn bus_subject(&self) -> Subject {
        let Some(team) = self.team() else { return self.subject_here(None) };
        let pane = if self.page == Page::Board { self.agent_of_card() } else { self.agent_in_mailbox() };
        Subject { pane, sessions: vec![team.id], workspace: None }
    }

    pub(super) fn act_on_team(&mut self, action: Action) {
        let Some(team) = self.team().map(|session| session.id).filter(|_| action != Action::ChooseTeam) else {
            return self.pick_team(action);
        };
        match action {
            Action::ResumeTeam => {
                let title = message!("bus-resumed", team = self.titles(&[team]));
                self.want(Request::Bus(team, BusRequest::Resume), Wanted::Change { title, always: true });
            }
            Action::WriteToTeam => {
                self.uncover();
                self.turn_to(Page::Mailbox);
                self.bus.mailbox.focus = Focus::Draft;
                self.pick_recipient();
            }
            _ => self.act_on_task(team, action),
        }
    }

    /// The action is run once there is a team for it.
    fn pick_team(&mut self, action: Action) {
        let row = |session: &Session| {
            let text = [session.title(), sessions::workspace_name(&self.mirror, session.workspace)].join(DETAIL);
            let note = message!("bus-members", count = session.members.len());
            Candidate::new(Choice::Team(session.id, action), text).note(note)
        };
        let rows: Vec<_> = teams(&self.mirror).map(row).collect();
        if rows.is_empty() {
            return self.inform(message!("bus-no-teams"), message!("bus-no-teams-why"));
        }
        let mut picker = Palette::new(Kind::Picker, message!("bus-pick"), "", rows);
        if let Some(team) = self.team() {
            picker = picker.starting_at(&Choice::Team(team.id, action));
        }
        self.open(Modal::Palette(Box::new(picker)));
    }

    pub(super) fn team_picked(&mut self, team: SessionId, action: Action) {
        self.bus.picked = Some((team, sessions::current(&self.mirror).map(|session| session.id)));
        self.follow_team();
        match action {
            Action::ChooseTeam if self.page != Page::Mailbox => self.turn_to(Page::Board),
            Action::ChooseTeam => {}
            _ => self.act_on_team(action),
        }
    }

    pub(super) fn paint_bus_page(&mut self, painter: &mut Painter<'_>, area: Rect) {
        let (has_keys, dragged) = (!self.is_covered(), self.pointer.dragged_card());
        let Bus { team, known, board, mailbox, columns, drafts, .. } = &mut self.bus;
        let Some(session) = team.and_then(|team| self.mirror.sessions.get(&team)) else {
            let purpose =
                if self.page == Page::Board { message!("board-purpose") } else { message!("mailbox-purpose") };
            return frame::paint_no_team(painter, area, &self.mirror, purpose);
        };
        let team = TeamContext { window: &context(&self.mirror, self.time, &self.environment), session, known };
        if self.page == Page::Mailbox {
            return mailbox.paint(painter, area, team, drafts.entry(session.id).or_default(), has_keys);
        }
        *columns = board.paint(painter, area, team, has_keys);
        dragged.into_iter().for_each(|dragged| TaskBoard::paint_drag(painter, team, columns, dragged));
    }

    pub(super) fn bus_hint(&self) -> Option<Hint> {
        let text = match (self.page, self.bus.mailbox.focus) {
            (Page::Board, _) if self.bus.board.filtering => message!("bus-filter-keys"),
            (Page::Board, _) => message!("board-keys"),
            (_, Focus::Filter) => message!("bus-filter-keys"),
            (_, Focus::Draft) => message!("mailbox-draft-keys"),
            (_, Focus::Timeline) => message!("mailbox-keys"),
        };
        self.bus.team.map(|_| Hint { mode: self.page.name(), text })
    }

    pub(super) fn bus_key(&mut self, event: &KeyEvent) -> bool {
        self.follow_team();
        match (self.bus.team, self.page, event.chord.key) {
            (Some(_), Page::Board, _) => return self.board_key(event),
            (Some(team), ..) => return self.mailbox_key(team, event),
            _ if event.phase != KeyPhase::Press => {}
            (_, _, Key::Escape) => self.turn_to(Page::Workbench),
            _ if plain_letter(event) == Some('t') => self.run(Action::ChooseTeam),
            _ => {}
        }
        true
    }

    pub(super) fn bus_field(&mut self) -> Option<&mut TextField> {
        let Bus { team, board, mailbox, drafts, .. } = &mut self.bus;
        match (*team, self.page, mailbox.focus) {
            (Some(_), Page::Board, _) => board.filtering.then_some(&mut board.filter.field),
            (Some(_), _, Focus::Filter) => Some(&mut mailbox.filter.field),
            (Some(team), _, Focus::Draft) => Some(&mut drafts.entry(team).or_default().field),
            _ => None,
        }
    }

    pub(super) fn bus_field_changed(&mut self) {
        if self.page == Page::Board {
            self.bus.board.arrange(&self.bus.known, std::iter::empty());
        }
    }

    /// Returns whether the page gives the action a meaning of its own.
    pub(super) fn bus_action(&mut self, action: Action) -> bool {
        match (self.page, action) {
            (Page::Board, Action::Find) => self.bus.board.filtering = true,
            (_, Action::Find) => self.bus.mailbox.focus = Focus::Filter,
            (Page::Mailbox, Action::Copy) => self.copy_in_mailbox(),
            (Page::Mailbox, Action::ScrollPageUp) => self.bus.mailbox.scroll.by_pages(-1),
            (Page::Mailbox, Action::ScrollPageDown) => self.bus.mailbox.scroll.by_pages(1),
            _ => return false,
        }
        true
    }

    pub(super) fn bus_press(&mut self, target: Target, button: MouseButton, clicks: u8) -> bool {
        let (Target::Bus(part), Some(team)) = (target, self.bus.team) else { return false };
        match (part, self.page) {
            (Part::Retry, _) => self.bus.known.problem = None,
            (Part::Agent(pane), _) if button == MouseButton::Left => self.go_to(pane),
            (_, Page::Board) => self.press_on_board(part, button, clicks),
            _ if button == MouseButton::Left => self.click_in_mailbox(team, part, clicks),
            _ => {}
        }
        if matches!(part, Part::Filter | Part::Draft) && button == MouseButton::Left {
            self.press_in_field();
        }
        true
    }
}
