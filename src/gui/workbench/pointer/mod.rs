//! What the mouse does on the chrome: hovering, clicks, drags and the wheel.

mod cells;
mod menus;

use std::time::{Duration, Instant};

use super::modal::Modal;
use super::sheets::Sheet;
use super::{Mode, Workbench};
use crate::base::geometry::{Axis, Direction, Point, Rect};
use crate::base::{PaneId, TaskId};
use crate::gui::scene::Scene;
use crate::gui::target::Target;
use crate::gui::terminal::line::Link;
use crate::gui::terminal::selection::Unit;
use crate::gui::views::bus::Part;
use crate::gui::views::pages::Page;
use crate::gui::views::{state, tile};
use crate::gui::widgets::painter::scaled;
use crate::gui::widgets::toast::Toast;
use crate::model::action::Action;
use crate::model::input::{Modifiers, MouseAction, MouseButton};
use crate::model::layout::{DividerId, LayoutCommand};
use crate::model::query::Position;
use crate::protocol::Request;

const MULTIPLE_CLICK: Duration = Duration::from_millis(400);
/// How far, in logical pixels, a press may wander and still be a click.
const CLICK_SLACK: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerShape {
    Arrow,
    Text,
    Hand,
    Grabbing,
    Resize(Axis),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Drag {
    Divider(DividerId, Axis),
    Tile(PaneId),
    Card(TaskId),
    Scrollbar(PaneId),
    Field,
    Document,
    List,
    /// Of something on a page, which knows what.
    Page,
    Select {
        pane: PaneId,
        from: Position,
        unit: Unit,
    },
    /// The program asked for the mouse.
    Forward(PaneId, MouseButton),
}

#[derive(Default)]
pub struct Pointer {
    pub position: Point,
    pub hovered: Option<Target>,
    pub link: Option<(PaneId, Link)>,
    pub next_scroll: Option<Instant>,
    drag: Option<Drag>,
    /// Whether the drag has left the place of its press.
    moved: bool,
    last_press: Option<(Instant, Point)>,
    clicks: u8,
    /// Parts of a wheel step that a touchpad has scrolled, across and down.
    scrolled: [f32; 2],
}

impl Pointer {
    pub fn take_card(&mut self, task: TaskId) {
        self.drag = Some(Drag::Card(task));
    }

    pub fn dragged_card(&self) -> Option<(TaskId, Point)> {
        if let (Some(Drag::Card(task)), true) = (self.drag, self.moved) { Some((task, self.position)) } else { None }
    }

    /// Ends a drag whose object has gone from view. A program that has a button down still gets its release.
    pub fn let_go(&mut self) {
        self.drag.take_if(|drag| !matches!(drag, Drag::Forward(..)));
        (self.next_scroll, self.hovered) = (None, None);
    }

    /// For a page that takes a press of the left button, and wants to hear of the drag that follows.
    pub fn grab(&mut self) {
        self.drag = Some(Drag::Page);
    }

    /// For a pane whose lines have new numbers, so that the place of the press is no longer known.
    pub fn end_selection_in(&mut self, renumbered: PaneId) {
        self.drag.take_if(|drag| matches!(drag, Drag::Select { pane, .. } if *pane == renumbered));
    }
}

impl Workbench {
    pub fn pointer_shape(&self) -> PointerShape {
        match (self.pointer.drag, self.pointer.hovered) {
            (Some(Drag::Divider(_, axis)), _) | (None, Some(Target::Divider(_, axis))) => PointerShape::Resize(axis),
            (Some(Drag::Tile(_) | Drag::Card(_)), _) if self.pointer.moved => PointerShape::Grabbing,
            _ if self.pointer.link.is_some() => PointerShape::Hand,
            (_, Some(Target::Terminal(pane))) if !self.program_has_mouse(pane) => PointerShape::Text,
            (_, Some(Target::FindField | Target::Bus(Part::Filter | Part::Draft))) => PointerShape::Text,
            _ => PointerShape::Arrow,
        }
    }

    fn hover(&mut self, target: Option<Target>) {
        self.chrome_changed |= self.pointer.hovered != target;
        self.pointer.hovered = target;
        self.update_link();
    }

    pub(super) fn on_leave(&mut self) {
        if self.pointer.drag.is_none() {
            self.hover(None);
        }
    }

    pub(super) fn on_move(&mut self, scene: &Scene, position: Point) {
        let before = std::mem::replace(&mut self.pointer.position, position);
        self.pointer.moved |= self.pointer.last_press.is_some_and(|(_, pressed)| !self.is_near(pressed));
        if matches!(self.pointer.drag, None | Some(Drag::Tile(_) | Drag::Page)) {
            self.hover(scene.region_at(position).map(|region| region.target));
        }
        match (self.pointer.drag, self.pointer.hovered) {
            (Some(Drag::Divider(divider, axis)), _) => {
                let position = if axis == Axis::Horizontal { position.x } else { position.y };
                self.send(Request::Layout(LayoutCommand::DragDivider { divider, position }));
            }
            (Some(Drag::Tile(_) | Drag::Card(_)), _) => self.chrome_changed = true,
            (Some(Drag::Scrollbar(pane)), _) => self.drag_scrollbar(pane),
            (Some(Drag::Page), _) => self.page_drag(),
            (Some(Drag::List), _) => self.drag_list(),
            (Some(Drag::Document), _) => self.drag_document(),
            (Some(Drag::Field), _) => self.point_in_field(1, true),
            (Some(Drag::Select { .. }), _) => self.drag_selection(),
            (Some(Drag::Forward(pane, button)), _) => self.report_motion(pane, before, Some(button)),
            (None, Some(Target::Terminal(pane))) => self.report_motion(pane, before, None),
            (None, _) => {}
        }
    }

    fn is_near(&self, point: Point) -> bool {
        let Point { x, y } = self.pointer.position;
        (point.x - x).abs().max((point.y - y).abs()) <= scaled(CLICK_SLACK, self.scale)
    }

    pub(super) fn on_press(&mut self, scene: &Scene, button: MouseButton) {
        if self.pointer.drag.is_some() {
            return;
        }
        let position = self.pointer.position;
        let repeated = self
            .pointer
            .last_press
            .is_some_and(|(when, place)| self.now - when < MULTIPLE_CLICK && self.is_near(place));
        let clicks = if repeated { self.pointer.clicks % 3 + 1 } else { 1 };
        (self.pointer.clicks, self.pointer.last_press, self.pointer.moved) =
            (clicks, Some((self.now, position)), false);
        self.chrome_changed = true;
        self.hover(scene.region_at(position).map(|region| region.target));
        let Some(target) = self.pointer.hovered else { return };
        if !self.is_covered() && self.page_press(target, button, clicks) {
            return;
        }
        if let (Page::Workbench, Target::Terminal(pane) | Target::Title(pane) | Target::PaneAction(pane, _)) =
            (self.page, target)
        {
            self.mode = Mode::Normal;
            if self.mirror.focused() != Some(pane) {
                self.lay_out(LayoutCommand::Focus(pane));
            }
        }
        match (target, button) {
            (Target::Backdrop, _) | (Target::Button { accept: false }, MouseButton::Left) => self.dismiss(),
            (Target::Terminal(pane), _) => self.press_in_cells(pane, button),
            (Target::Title(pane), MouseButton::Right) => self.open_pane_menu(pane),
            (Target::SidebarPane(pane), MouseButton::Right) if !self.member_actions(pane).is_empty() => {
                self.open_member_menu(pane)
            }
            (Target::SidebarPane(pane), _) => {
                self.go_to(pane);
                if button == MouseButton::Right {
                    self.open_pane_menu(pane);
                }
            }
            (Target::Session(session), MouseButton::Right) => self.open_session_menu(session),
            (Target::Listed(session) | Target::Mark(session), MouseButton::Right) => {
                self.open_overview_menu(Some((session, position)))
            }
            (Target::Workspace(workspace), _) => self.open_workspace_menu(Some(workspace)),
            (Target::Sidebar, MouseButton::Right) => self.open_workspace_menu(None),
            (Target::Tab(tab), MouseButton::Middle) => self.close_tab(tab),
            (Target::Tab(tab), _) => {
                self.lay_out(LayoutCommand::SelectTab(tab));
                if button == MouseButton::Right {
                    self.open_menu(position, &menus::TAB);
                } else if clicks == 2 {
                    self.rename_tab(tab);
                }
            }
            (_, MouseButton::Left) => self.click(target, scene),
            _ => {}
        }
    }

    fn click(&mut self, target: Target, scene: &Scene) {
        match target {
            Target::Action(action) | Target::StatusAction(action) => self.run(action),
            Target::Page(page) => self.turn_to(page),
            // The first click may have moved another session's row under the pointer.
            Target::Session(session) if self.pointer.clicks > 1 && self.subject().sessions != [session] => {}
            Target::Session(session) if self.pointer.clicks == 2 => {
                self.act_on_sessions(vec![session], Action::RenameSession)
            }
            Target::Session(session) => self.show_session(Some(session)),
            Target::Broadcast(pane) => self.toggle_broadcast(pane),
            Target::LoosePanes => self.show_session(None),
            Target::NewSessionIn(workspace) => self.begin_launch(Some(workspace), false),
            Target::FoldTeam(session) => self.fold_team(session),
            Target::EndGreeting => self.end_greeting(),
            Target::Need(pane) if !self.is_covered() => match self.mirror.panes.get(&pane).and_then(state::prompt) {
                Some(_) => self.open_inbox(Some(pane)),
                None => self.go_to(pane),
            },
            Target::ListBar => {
                self.pointer.drag = Some(Drag::List);
                self.drag_list();
            }
            Target::DocumentBar => {
                self.pointer.drag = Some(Drag::Document);
                self.drag_document();
            }
            Target::PaneAction(pane, action) => self.run_on(Some(pane), action),
            Target::Title(_) if self.pointer.clicks == 2 => self.lay_out(LayoutCommand::ToggleZoom),
            Target::Title(pane) => self.pointer.drag = Some(Drag::Tile(pane)),
            Target::Divider(divider, axis) => self.pointer.drag = Some(Drag::Divider(divider, axis)),
            Target::Scrollbar(pane) => {
                self.pointer.drag = Some(Drag::Scrollbar(pane));
                self.drag_scrollbar(pane);
            }
            Target::Fold(pane) if !self.sidebar.folded.remove(&pane) => drop(self.sidebar.folded.insert(pane)),
            Target::Toast(number) => match self.toasts.dismiss(number) {
                Some(Toast { pane: Some(pane), .. }) => self.go_to(pane),
                Some(toast) if toast.is_long() => self.show_notes(),
                _ => {}
            },
            Target::TabPage(tab) => self.lay_out(LayoutCommand::SelectTab(tab)),
            Target::FindStep { older } => self.step_find(older),
            Target::FindClose => self.close_find(),
            Target::Row(row) if self.modal.is_some() => self.accept(Some(row)),
            Target::Button { .. } if self.modal.is_some() => self.accept(None),
            // The second click of two was not aimed at the sheet that the first has laid bare.
            Target::Button { .. } if self.pointer.clicks == 1 => self.accept_sheet(),
            Target::Field(_) | Target::FindField => {
                let position = self.pointer.position;
                let rect = scene.region_at(position).map(|region| region.rect).unwrap_or_default();
                match (target, &mut self.modal, &self.find) {
                    (Target::Field(index), Some(Modal::Dialog(form, _)), _) => form.click(index, rect, position),
                    (Target::Field(index), None, _) if matches!(self.sheets.stack.last(), Some(Sheet::TaskForm(_))) => {
                        self.task_form().into_iter().for_each(|form| form.click(index, rect, position))
                    }
                    (Target::Field(index), None, _) => self.click_slot(index),
                    (Target::FindField, _, Some(find)) if self.page == Page::Workbench => {
                        self.lay_out(LayoutCommand::Focus(find.pane))
                    }
                    _ => {}
                }
                self.press_in_field();
            }
            _ if self.modal.is_none() => self.click_in_sheet(target, self.pointer.clicks),
            _ => {}
        }
    }

    pub(super) fn on_release(&mut self, button: MouseButton) {
        let held = if let Some(Drag::Forward(_, held)) = self.pointer.drag { held } else { MouseButton::Left };
        if button != held {
            return;
        }
        let landing = self.landing();
        self.pointer.next_scroll = None;
        match self.pointer.drag.take() {
            Some(Drag::Forward(pane, _)) => self.report(pane, MouseAction::Release(button)),
            Some(Drag::Select { pane, .. }) => self.copy(pane, super::Board::Selection),
            Some(Drag::Page) => self.page_drag(),
            Some(Drag::Card(task)) if self.pointer.moved => self.drop_card(task),
            Some(Drag::Tile(pane)) => {
                self.chrome_changed = true;
                match (landing, self.pointer.hovered) {
                    (Some((_, command)), _) => self.lay_out(command),
                    (None, Some(Target::Tab(tab))) => self.move_to_tab(Some(pane), tab),
                    (None, Some(Target::Action(Action::NewTab))) => self.run_on(Some(pane), Action::MoveToNewTab),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Where the dragged tile would go, and the command that puts it there: beside a tile near its edge, and in its
    /// place near its middle.
    pub(super) fn landing(&self) -> Option<(Rect, LayoutCommand)> {
        let (Some(Drag::Tile(pane)), Point { x, y }) = (self.pointer.drag, self.pointer.position) else { return None };
        let target = self.tiles.iter().find(|tile| tile.pane != pane && tile.frame.contains(self.pointer.position))?;
        let mut frame = target.frame;
        let (across, down) = (100 * (x - frame.x) / frame.width, 100 * (y - frame.y) / frame.height);
        let edges = [
            (across, Direction::Left),
            (100 - across, Direction::Right),
            (down, Direction::Up),
            (100 - down, Direction::Down),
        ];
        let (percent, side) = edges.into_iter().min_by_key(|(percent, _)| *percent)?;
        if percent > 25 {
            return Some((frame, LayoutCommand::Swap(pane, target.pane)));
        }
        let half = if side.axis() == Axis::Horizontal { frame.width } else { frame.height } / 2;
        Some((frame.cut(side, half), LayoutCommand::MoveBeside { pane, target: target.pane, side }))
    }

    pub(super) fn press_in_field(&mut self) {
        self.pointer.drag = Some(Drag::Field);
        self.point_in_field(self.pointer.clicks, self.modifiers.contains(Modifiers::SHIFT));
    }

    fn point_in_field(&mut self, clicks: u8, extend: bool) {
        let point = self.pointer.position;
        self.chrome_changed = true;
        if let Some(field) = self.field() {
            field.point_at(point, clicks, extend);
        }
        self.field_changed();
    }

    fn drag_list(&mut self) {
        let Some((_, from)) = self.pointer.last_press else { return };
        let lists = match &mut self.modal {
            Some(Modal::Palette(palette)) => vec![&mut palette.list],
            Some(Modal::Menu(menu, _)) => vec![&mut menu.list],
            _ if self.sheets.stack.is_empty() && self.page == Page::Board => {
                self.bus.board.scrolled = true;
                self.bus.board.lists.iter_mut().collect()
            }
            _ if self.sheets.stack.is_empty() && self.page == Page::Mailbox => vec![&mut self.bus.mailbox.members],
            _ if self.sheets.stack.is_empty() => vec![&mut self.sidebar.list],
            _ => self.sheets.lists(),
        };
        lists.into_iter().for_each(|list| list.drag(from, self.pointer.position.y));
        self.chrome_changed = true;
    }

    fn drag_document(&mut self) {
        self.chrome_changed = true;
        if !self.is_covered() && self.page == Page::Mailbox {
            self.bus.mailbox.scroll.drag_to(self.pointer.position.y);
        }
        self.sheets.document().into_iter().for_each(|document| document.drag_to(self.pointer.position.y));
    }

    fn drag_scrollbar(&mut self, pane: PaneId) {
        let Some(frame) = self.frame_of(pane) else { return };
        let (track, y) = (tile::scrollbar_track(&self.plan.viewport, frame), self.pointer.position.y);
        self.chrome_changed = true;
        if let Some((reader, screen)) = self.reading(pane) {
            let offset = tile::scroll_extent(reader, &screen.header).offset_at(track, y);
            reader.scroll_to(&screen.header, screen.header.oldest + offset);
        }
    }

    pub(super) fn on_wheel(&mut self, scene: &Scene, lines: [f32; 2]) {
        let target = scene.region_at(self.pointer.position).map(|region| region.target);
        let pane = if let Some(Target::Terminal(pane) | Target::Scrollbar(pane)) = target { Some(pane) } else { None };
        // A program takes one report for a notch of the wheel, and scrolls its own number of lines.
        let step = if pane.is_some_and(|pane| self.program_has_mouse(pane)) { Self::LINES_A_NOTCH } else { 1.0 };
        let steps = [0, 1].map(|axis| {
            let total = self.pointer.scrolled[axis] + lines[axis];
            self.pointer.scrolled[axis] = total % step;
            (total / step) as i32
        });
        let rows = -steps[1] as isize;
        match (pane, &mut self.modal) {
            (_, Some(Modal::Palette(palette))) => palette.list.scroll_by(rows),
            (_, Some(Modal::Menu(menu, _))) => menu.list.scroll_by(rows),
            (_, None) if matches!(self.sheets.stack.last(), Some(Sheet::TaskForm(_))) => {
                self.field().into_iter().for_each(|field| field.scroll_by(rows))
            }
            _ if !self.sheets.stack.is_empty() => self.sheets.scroll_by(target, rows),
            (Some(pane), _) => return self.wheel_in_cells(pane, steps),
            (None, None) => self.page_wheel(target, rows),
            _ => return,
        }
        self.chrome_changed = true;
    }

    pub const LINES_A_NOTCH: f32 = 3.0;
}
