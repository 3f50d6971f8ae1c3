//! Keys, clicks and actions on the wall.

mod paint;

use crate::base::PaneId;
use crate::gui::target::Target;
use crate::gui::views::wall::Part;
use crate::gui::views::{inbox, state};
use crate::gui::workbench::Workbench;
use crate::gui::workbench::sessions::Subject;
use crate::gui::workbench::sheets::typed_letter;
use crate::model::action::Action;
use crate::model::agent::Response;
use crate::model::input::{Key, KeyEvent, KeyPhase, Modifiers, MouseButton};

impl Workbench {
    /// It opens on the longest wait, or else on the agent that had the focus.
    pub(super) fn enter_wall(&mut self) {
        let wall = &mut self.wall;
        (wall.typing, wall.zoomed, wall.filtering) = (false, false, false);
        wall.choose(self.mirror.blocked().first().map(|pane| pane.id).or(self.mirror.focused()));
        wall.sort(&self.mirror, self.now);
        wall.reveal();
    }

    /// Before each new scene.
    pub(in crate::gui::workbench) fn follow_wall(&mut self) {
        let pointed_at = self.pointer.hovered.is_some() && self.wall.layout.area.contains(self.pointer.position);
        self.wall.follow(&self.mirror, self.now, pointed_at);
        // A zoomed pane that is gone would leave nothing on view.
        self.wall.zoomed &= self.wall.chosen.is_some_and(|pane| self.mirror.panes.contains_key(&pane));
        self.arrange();
    }

    pub(super) fn wall_subject(&self) -> Subject {
        let agent = self.wall.agent();
        let sessions = agent.and_then(|agent| agent.session).into_iter().collect();
        Subject { pane: agent.map(|agent| agent.pane), sessions, workspace: None }
    }

    /// No letter leads to a program, so words that are typed here by mistake reach none.
    pub(super) fn wall_key(&mut self, event: &KeyEvent) -> bool {
        let (chord, pressed, wall) = (event.chord, event.phase == KeyPhase::Press, &mut self.wall);
        let (shifted, page) = (chord.modifiers == Modifiers::SHIFT, wall.layout.rows as isize);
        wall.hold(self.now);
        if wall.filtering {
            wall.filtering = !matches!(chord.key, Key::Escape | Key::Enter | Key::Down | Key::Up | Key::Tab);
            if wall.filtering || chord.key == Key::Enter {
                return !wall.filtering;
            }
        }
        let (asks, letter) = (wall.question(&self.mirror).is_some(), typed_letter(event));
        if let Some(letter @ ('y' | 'n' | '1'..='9')) = letter {
            self.answer_on_wall(None, |_, response| inbox::key_of(response) == Some(letter));
            return true;
        }
        // A key that is held answers once, and its repeats do not put off the next answer.
        if pressed {
            wall.asking.armed = None;
        }
        match (chord.key, letter) {
            (Key::Left, _) => wall.step(-1, 0),
            (Key::Right, _) => wall.step(1, 0),
            (Key::Up, _) => wall.step(0, -1),
            (Key::Down, _) => wall.step(0, 1),
            (Key::PageUp | Key::PageDown, _) if asks => drop(wall.asking.document.scroll_key(chord.key)),
            (Key::PageUp, _) => wall.step(0, -page),
            (Key::PageDown, _) => wall.step(0, page),
            (Key::Home, _) => wall.step(isize::MIN, 0),
            (Key::End, _) => wall.step(isize::MAX, 0),
            _ if !pressed => {}
            (Key::Enter, _) if shifted => self.run(Action::GoToAgent),
            (Key::Enter, _) => self.start_typing(),
            (Key::Escape, _) if asks => wall.dismissed = true,
            (Key::Escape, _) if wall.zoomed => wall.zoomed = false,
            (Key::Escape, _) if wall.group.is_some() || !wall.filter.text().is_empty() => {
                self.use_wall(Part::ClearFilters)
            }
            (_, Some('z')) => self.toggle_wall_zoom(),
            (_, Some(' ')) => {
                wall.choose(wall.chosen);
                wall.reveal();
            }
            _ if wall.zoomed => {}
            (Key::Tab, _) => {
                wall.step_group(if shifted { -1 } else { 1 });
                wall.sort(&self.mirror, self.now);
            }
            (_, Some('/')) => wall.filtering = true,
            (_, Some('r')) => self.use_wall(Part::Sort),
            (_, Some(sign @ ('+' | '=' | '-'))) => wall.resize(sign != '-'),
            _ => {}
        }
        self.arrange();
        true
    }

    /// A click names the prompt that its button was drawn for.
    fn answer_on_wall(&mut self, clicked: Option<u64>, is_meant: impl Fn(usize, &Response) -> bool) {
        let asks = self.wall.question(&self.mirror).is_some();
        if let Some(answer) = self.wall.asking.answer(&self.mirror, self.now, clicked, is_meant).filter(|_| asks) {
            self.wall.choose(self.wall.chosen);
            self.send_response(answer);
        }
    }

    /// An agent that does not run is woken instead.
    fn start_typing(&mut self) {
        let Some(id) = self.wall.chosen else { return };
        self.wall.reveal();
        match self.mirror.panes.get(&id) {
            Some(pane) if pane.exit.is_none() => (self.wall.typing, self.wall.filtering) = (true, false),
            Some(pane) if !state::wakes(&self.mirror, pane) => {}
            None if self.member(id).is_none() => {}
            _ => self.run(Action::WakeAgent),
        }
    }

    fn stop_typing(&mut self) {
        self.wall.typing = false;
        self.wall.choose(self.wall.chosen);
    }

    fn toggle_wall_zoom(&mut self) {
        let has_pane = self.wall.chosen.is_some_and(|pane| self.mirror.panes.contains_key(&pane));
        (self.wall.zoomed, self.wall.filtering) = (has_pane && !self.wall.zoomed, false);
        self.wall.reveal();
        self.disarm();
    }

    fn use_wall(&mut self, part: Part) {
        let wall = &mut self.wall;
        match part {
            Part::Tile(pane) if wall.chosen == Some(pane) && wall.question(&self.mirror).is_some() => {
                (wall.dismissed, wall.asking.armed) = (true, None)
            }
            Part::Tile(pane) => wall.choose(Some(pane)),
            Part::Zoom(pane) => {
                wall.choose(Some(pane));
                self.toggle_wall_zoom();
            }
            Part::GoTo(pane) => self.go_to(pane),
            Part::Gap | Part::StopTyping => self.stop_typing(),
            Part::Scrollbar => {
                self.pointer.grab();
                self.drag_wall();
            }
            Part::Resize { larger } => wall.resize(larger),
            Part::Chip(_) | Part::Sort | Part::ClearFilters => {
                match part {
                    Part::Chip(group) => wall.group = group.filter(|_| group != wall.group),
                    Part::ClearFilters => wall.clear_filters(),
                    _ => {}
                }
                wall.typing = false;
                wall.sort(&self.mirror, self.now);
            }
        }
    }

    pub(super) fn wall_press(&mut self, target: Target, button: MouseButton, clicks: u8) -> bool {
        self.wall.filtering = matches!(target, Target::Field(_));
        match (target, button) {
            (Target::Field(_), _) => {
                self.stop_typing();
                self.arrange();
                return false;
            }
            (Target::Respond { prompt, index }, MouseButton::Left) => {
                self.answer_on_wall(Some(prompt), |place, _| place == index)
            }
            (Target::Wall(Part::Tile(pane)), MouseButton::Right) => {
                self.wall.choose(Some(pane));
                self.open_wall_menu();
            }
            // The second click of two may have been aimed at a card that has gone since.
            (Target::Wall(Part::Tile(pane)), MouseButton::Left) if clicks == 2 && self.wall.chosen == Some(pane) => {
                self.start_typing()
            }
            (Target::Wall(part), MouseButton::Left) => self.use_wall(part),
            (Target::Title(_), MouseButton::Right) => self.open_wall_menu(),
            (Target::Title(_), _) if clicks == 2 => self.toggle_wall_zoom(),
            (Target::Title(_), _) => {}
            (Target::Terminal(pane), MouseButton::Left) if !self.wall.typing && self.is_running(pane) => {
                self.start_typing();
                self.arrange();
                // It may start a selection too, but presses no button of the program's.
                return self.program_has_mouse(pane);
            }
            (Target::DocumentBar, MouseButton::Left) => self.wall.asking.document.drag_to(self.pointer.position.y),
            _ => return false,
        }
        self.wall.hold(self.now);
        self.arrange();
        true
    }

    fn open_wall_menu(&mut self) {
        use Action::{Compose, ExplainState, GoToAgent, InterruptAgent, Transcript, WakeAgent, Zoom};
        let runs = self.wall.chosen.is_some_and(|pane| self.is_running(pane));
        let running = [GoToAgent, Zoom, Compose, Transcript, InterruptAgent, ExplainState];
        let actions = if runs { &running[..] } else { &[GoToAgent, WakeAgent, Compose, Transcript] };
        self.open_menu_for(Some(self.wall_subject()), self.pointer.position, actions);
    }

    pub(super) fn drag_wall(&mut self) {
        self.wall.drag_to(self.pointer.position.y);
        self.scroll_wall(0);
    }

    /// A notch of the wheel is a row of tiles.
    pub(super) fn wall_wheel(&mut self, target: Option<Target>, lines: isize) {
        match target {
            Some(Target::Wall(_)) => {
                let (total, notch) = (self.wall.wheel + lines, Self::LINES_A_NOTCH as isize);
                self.wall.wheel = total % notch;
                self.scroll_wall(total / notch);
            }
            Some(Target::Respond { .. }) => self.wall.asking.options.scroll_by(lines),
            _ => self.wall.asking.document.scroll_by(lines),
        }
    }

    fn scroll_wall(&mut self, rows: isize) {
        self.wall.scroll_by(rows);
        self.wall.hold(self.now);
        self.disarm();
        self.arrange();
    }

    pub(super) fn wall_action(&mut self, pane: Option<PaneId>, action: Action) -> bool {
        use Action::*;
        let is_covered = self.is_covered();
        let wall = &mut self.wall;
        match action {
            Wall if wall.typing && !is_covered => self.stop_typing(),
            Wall if wall.zoomed && !is_covered => wall.zoomed = false,
            Zoom => self.toggle_wall_zoom(),
            FocusLeft | FocusPrevious => wall.step(-1, 0),
            FocusRight | FocusNext => wall.step(1, 0),
            FocusUp => wall.step(0, -1),
            FocusDown => wall.step(0, 1),
            NextAttention if !is_covered => self.choose_next_blocked(),
            Find if !wall.typing && !wall.zoomed => wall.filtering = true,
            // These read the whole pane, which a tile does not hold.
            Find | SelectMode | SelectAll | OpenLink | ScrollPageUp | ScrollToTop | PreviousPrompt if !wall.zoomed => {
                self.toggle_wall_zoom();
                self.arrange();
                return false;
            }
            ClosePane => return pane.is_none_or(|pane| !self.mirror.panes.contains_key(&pane)),
            _ => return super::changes_tiles(action),
        }
        self.wall.hold(self.now);
        self.arrange();
        true
    }

    /// A filter that hides it is cleared.
    fn choose_next_blocked(&mut self) {
        let Some(pane) = self.next_blocked(self.wall.chosen) else { return };
        self.wall.choose(Some(pane));
        if self.wall.agent().is_none() {
            self.wall.clear_filters();
            self.wall.sort(&self.mirror, self.now);
        }
        self.wall.filtering = false;
        self.wall.reveal();
    }
}
