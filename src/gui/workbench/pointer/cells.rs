//! What the mouse does over a terminal's cells: select, follow a link, or report to the program.

use std::time::Duration;

use super::super::{Board, Workbench};
use super::Drag;
use crate::base::PaneId;
use crate::base::geometry::{Direction, Point};
use crate::gui::target::Target;
use crate::gui::terminal::line::Line;
use crate::gui::terminal::selection::{Selection, Unit};
use crate::model::input::{Input, Modifiers, MouseAction, MouseButton, MouseEvent};
use crate::model::query::Position;
use crate::model::screen::MouseTracking;
use crate::protocol::Request;

/// The pace at which a selection dragged past an edge scrolls.
const SCROLL_PAUSE: Duration = Duration::from_millis(40);

impl Workbench {
    /// Shift keeps the mouse for selecting, and so does having scrolled back.
    fn tracking(&self, pane: PaneId) -> MouseTracking {
        let kept = self.modifiers.contains(Modifiers::SHIFT)
            || self.readers.get(&pane).is_some_and(|reader| reader.is_scrolled())
            || self.mirror.panes.get(&pane).is_none_or(|pane| pane.exit.is_some());
        self.mirror.screens.get(&pane).filter(|_| !kept).map_or(MouseTracking::Off, |screen| screen.header.mouse)
    }

    pub(in crate::gui::workbench) fn program_has_mouse(&self, pane: PaneId) -> bool {
        self.tracking(pane) != MouseTracking::Off
    }

    /// The event at the cell nearest to a point.
    fn mouse_event(&self, pane: PaneId, point: Point, action: MouseAction) -> Option<MouseEvent> {
        let (content, cell) = (self.plan.viewport.content(self.frame_of(pane)?), self.plan.viewport.cell);
        let size = self.mirror.screens.get(&pane)?.header.size;
        let pixel = Point {
            x: (point.x - content.x).min(i32::from(size.columns) * cell.width - 1).max(0),
            y: (point.y - content.y).min(i32::from(size.rows) * cell.height - 1).max(0),
        };
        let (column, row) = ((pixel.x / cell.width) as u16, (pixel.y / cell.height) as u16);
        Some(MouseEvent { action, modifiers: self.modifiers, column, row, pixel })
    }

    fn pointed_at(&self, pane: PaneId) -> Option<(Position, Line)> {
        let MouseEvent { column, row, .. } = self.mouse_event(pane, self.pointer.position, MouseAction::Move(None))?;
        let (reader, screen) = (self.readers.get(&pane)?, self.mirror.screens.get(&pane)?);
        let position = Position { line: reader.page_first + u64::from(row), column };
        Some((position, Line::around(reader, screen, position.line)))
    }

    pub(super) fn report(&mut self, pane: PaneId, action: MouseAction) {
        if let Some(event) = self.mouse_event(pane, self.pointer.position, action) {
            self.send(Request::Input { pane: Some(pane), input: Input::Mouse(event) });
        }
    }

    /// Motion is reported once for each cell entered.
    pub(super) fn report_motion(&mut self, pane: PaneId, before: Point, button: Option<MouseButton>) {
        let action = MouseAction::Move(button);
        let cell = |point| self.mouse_event(pane, point, action).map(|event| (event.column, event.row));
        let needed = if button.is_some() { MouseTracking::Drags } else { MouseTracking::Motion };
        if self.tracking(pane) >= needed && cell(before) != cell(self.pointer.position) {
            self.report(pane, action);
        }
    }

    /// A link lights up under the pointer while Ctrl or Cmd is held, also in a program that has the mouse.
    pub(in crate::gui::workbench) fn update_link(&mut self) {
        let link = match self.pointer.hovered {
            Some(Target::Terminal(pane)) if self.modifiers.intersects(Modifiers::CONTROL | Modifiers::SUPER) => {
                self.pointed_at(pane).and_then(|(position, line)| Some((pane, line.link_at(position)?)))
            }
            _ => None,
        };
        self.chrome_changed |= link != self.pointer.link;
        self.pointer.link = link;
    }

    pub(super) fn press_in_cells(&mut self, pane: PaneId, button: MouseButton) {
        if let Some((_, link)) = self.pointer.link.take().filter(|_| button == MouseButton::Left) {
            return self.open_link(link.address);
        }
        if self.program_has_mouse(pane) {
            self.readers.get_mut(&pane).into_iter().for_each(|reader| reader.selection = None);
            // The click that focuses a pane must not also press a button in it, such as an agent's "allow".
            if self.focus().filter(|_| !self.page_has_keys()) == Some(pane) {
                self.pointer.drag = Some(Drag::Forward(pane, button));
                self.report(pane, MouseAction::Press(button));
            }
            return;
        }
        match button {
            MouseButton::Left => self.start_selection(pane),
            MouseButton::Middle => self.ask_to_paste(Board::Selection, Some(pane)),
            MouseButton::Right => self.open_pane_menu(pane),
        }
    }

    fn start_selection(&mut self, pane: PaneId) {
        let Some((from, line)) = self.pointed_at(pane) else { return };
        let unit = match self.pointer.clicks {
            2 => Unit::Word,
            3 => Unit::Line,
            _ if self.modifiers.contains(Modifiers::ALT) => Unit::Block,
            _ => Unit::Cell,
        };
        let (clicks, shift) = (self.pointer.clicks, self.modifiers.contains(Modifiers::SHIFT));
        self.pointer.drag = Some(Drag::Select { pane, from, unit });
        let Some((reader, screen)) = self.reading(pane) else { return };
        reader.caret = None;
        match &mut reader.selection {
            Some(selection) if shift && clicks == 1 && screen.header.mouse == MouseTracking::Off => {
                selection.extend(&line, from)
            }
            selection => *selection = (clicks > 1).then(|| Selection::new(unit, &line, from)),
        }
    }

    pub(super) fn drag_selection(&mut self) {
        let Some(Drag::Select { pane, from, unit }) = self.pointer.drag.filter(|_| self.pointer.moved) else { return };
        let Some((to, line)) = self.pointed_at(pane) else { return };
        if self.lines_past_edge(pane) != 0 {
            self.pointer.next_scroll.get_or_insert(self.now);
        }
        self.cells_changed = true;
        if let Some((reader, screen)) = self.reading(pane) {
            let started = reader
                .selection
                .unwrap_or_else(|| Selection::new(unit, &Line::around(reader, screen, from.line), from));
            reader.selection.insert(started).extend(&line, to);
        }
    }

    fn lines_past_edge(&self, pane: PaneId) -> i64 {
        let Some(content) = self.frame_of(pane).map(|frame| self.plan.viewport.content(frame)) else { return 0 };
        let y = self.pointer.position.y;
        let past = y - y.clamp(content.y, content.bottom());
        (past / self.plan.viewport.cell.height + past.signum()).into()
    }

    pub(in crate::gui::workbench) fn scroll_while_selecting(&mut self) {
        let due = self.pointer.next_scroll.take_if(|due| *due <= self.now);
        let (Some(_), Some(Drag::Select { pane, .. })) = (due, self.pointer.drag) else { return };
        let lines = self.lines_past_edge(pane);
        if let Some((reader, screen)) = self.reading(pane).filter(|_| lines != 0) {
            reader.scroll_by(&screen.header, lines);
            (self.pointer.next_scroll, self.chrome_changed) = (Some(self.now + SCROLL_PAUSE), true);
            self.drag_selection();
        }
    }

    /// Positive steps are towards the left and the top.
    pub(super) fn wheel_in_cells(&mut self, pane: PaneId, [across, down]: [i32; 2]) {
        let tracked = self.program_has_mouse(pane);
        let Some((reader, screen)) = self.reading(pane) else { return };
        if !tracked && !screen.header.alternate {
            reader.scroll_by(&screen.header, (-down).into());
            self.chrome_changed |= down != 0;
            return;
        }
        for (steps, positive, negative) in
            [(across, Direction::Left, Direction::Right), (down, Direction::Up, Direction::Down)]
        {
            for _ in 0..steps.abs() {
                self.report(pane, MouseAction::Wheel(if steps > 0 { positive } else { negative }));
            }
        }
    }
}
