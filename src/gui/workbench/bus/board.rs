//! The board's keys and pointer.

use crate::base::TaskId;
use crate::gui::views::bus::Part;
use crate::gui::views::bus::board::{self, Column};
use crate::gui::views::pages::Page;
use crate::gui::widgets::list::List;
use crate::gui::widgets::menu::{Item, Menu};
use crate::gui::workbench::Workbench;
use crate::gui::workbench::modal::Modal;
use crate::gui::workbench::sheets::{command_letter, plain_letter, typed_letter};
use crate::model::action::Action;
use crate::model::input::{Key, KeyEvent, KeyPhase, MouseButton};

impl Workbench {
    pub(super) fn board_key(&mut self, event: &KeyEvent) -> bool {
        let (board, known) = (&mut self.bus.board, &self.bus.known);
        let (key, pressed) = (event.chord.key, event.phase == KeyPhase::Press);
        match (key, plain_letter(event).filter(|_| !board.filtering)) {
            (Key::Up, _) | (_, Some('k')) => board.step_down(-1),
            (Key::Down, _) | (_, Some('j')) => board.step_down(1),
            (Key::PageUp, _) => board.step_down(-board.page()),
            (Key::PageDown, _) => board.step_down(board.page()),
            (Key::Enter | Key::Tab, _) if board.filtering => board.filtering = false,
            (Key::Escape, _) if self.pointer.dragged_card().is_some() => self.pointer.let_go(),
            (Key::Escape, _) if !pressed => {}
            (Key::Escape, _) if board.filtering || !board.filter.is_empty() => {
                board.filtering = false;
                board.filter.field.take();
                board.arrange(known, std::iter::empty());
            }
            _ if board.filtering => return false,
            (Key::Left, _) | (_, Some('h')) => board.step_across(false),
            (Key::Right, _) | (_, Some('l')) => board.step_across(true),
            (Key::Home, _) => board.step_down(isize::MIN),
            (Key::End, _) => board.step_down(isize::MAX),
            (_, Some(step @ ('[' | ']'))) => board.step_along(step == ']', known),
            _ if !pressed => {}
            (_, Some('/')) => board.filtering = true,
            _ if command_letter(event) == Some('f') => board.filtering = true,
            (Key::Escape, _) => self.turn_to(Page::Workbench),
            (Key::Enter, _) => self.run(Action::ReadTask),
            (_, Some('n')) => self.run(Action::NewTask),
            (_, Some('t')) => self.run(Action::ChooseTeam),
            _ => drop(self.card_key(event)),
        }
        true
    }

    /// On the board, and in a task that is open. Returns whether it is the key of an action on a card.
    pub(in crate::gui::workbench) fn card_key(&mut self, event: &KeyEvent) -> bool {
        let found = board::ACTIONS.into_iter().find(|(_, key)| typed_letter(event) == Some(*key));
        found.map(|(action, _)| self.run(action)).is_some()
    }

    pub(super) fn press_on_board(&mut self, part: Part, button: MouseButton, clicks: u8) {
        let (board, known) = (&mut self.bus.board, &self.bus.known);
        board.filtering = part == Part::Filter;
        match (part, button) {
            (Part::Dependency(_, needed), MouseButton::Left) => board.reveal(needed, known),
            // The first click may have brought another card under the pointer.
            (Part::Card(task), MouseButton::Left) if clicks == 2 && board.chosen == Some(task) => {
                self.run(Action::ReadTask)
            }
            (Part::Card(task), MouseButton::Left) => {
                (board.chosen, board.scrolled) = (Some(task), true);
                self.pointer.take_card(task);
            }
            (Part::Card(task) | Part::Dependency(task, _), MouseButton::Right) => {
                (board.chosen, board.scrolled) = (Some(task), true);
                let offers = known.tasks.get(&task).into_iter().flat_map(board::offers);
                let items = offers.map(|(action, label, key)| Item { action, label, key: Some(key) }).collect();
                self.open(Modal::Menu(
                    Menu { at: self.pointer.position, items, chosen: 0, list: List::default() },
                    None,
                ));
            }
            (Part::Column(Column::Waiting | Column::Ready), MouseButton::Left) if clicks == 2 => {
                self.run(Action::NewTask)
            }
            _ => {}
        }
    }

    fn column_pointed_at(&self) -> Option<Column> {
        self.bus.columns.iter().find(|(_, rect)| rect.contains(self.pointer.position)).map(|(column, _)| *column)
    }

    pub(in crate::gui::workbench) fn drop_card(&mut self, task: TaskId) {
        self.chrome_changed = true;
        let action = || self.column_pointed_at()?.action_for(self.bus.known.tasks.get(&task)?);
        if let Some(action) = action() {
            (self.bus.board.chosen, self.bus.board.scrolled) = (Some(task), false);
            self.run(action);
        }
    }

    /// A card is several lines high, so a notch of the wheel is one card.
    pub(in crate::gui::workbench) fn wheel_on_board(&mut self, lines: isize) {
        let Some(column) = self.column_pointed_at() else { return };
        let (board, notch) = (&mut self.bus.board, Self::LINES_A_NOTCH as isize);
        board.lines += lines;
        board.lists[column as usize].scroll_by(board.lines / notch);
        (board.lines, board.scrolled) = (board.lines % notch, true);
    }
}
