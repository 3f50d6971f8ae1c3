//! Carries out layout commands.

use super::frames::{across, extent};
use super::placing::Room;
use super::{Desk, LayoutCommand, Node, Tab, Viewport, presets};
use crate::base::PaneId;
use crate::base::geometry::Direction;

/// In characters: several times what a tab can show.
const LONGEST_NAME: usize = 200;

impl Desk {
    /// A command that names an unknown pane, tab or divider does nothing, and so does a move with no room to land.
    pub fn apply(&mut self, command: LayoutCommand, viewport: &Viewport) {
        if command == LayoutCommand::ToggleSidebar {
            self.sidebar = !self.sidebar;
        }
        let room = self.room(viewport);
        let Some(tab) = self.tabs.get_mut(self.active) else { return };
        let focus = tab.focus;
        match command {
            LayoutCommand::ToggleSidebar => {}
            LayoutCommand::Focus(pane) => self.focus(pane),
            LayoutCommand::FocusToward(direction) => self.focus(self.neighbour(direction, &room).unwrap_or(focus)),
            LayoutCommand::FocusBy(steps) => {
                let panes = tab.panes();
                let position = panes.iter().position(|pane| *pane == focus).unwrap_or(0);
                self.focus(panes[stepped(position, steps, panes.len())]);
            }
            LayoutCommand::Swap(first, second) => self.swap(first, second),
            LayoutCommand::SwapToward(direction) => self.swap(focus, self.neighbour(direction, &room).unwrap_or(focus)),
            LayoutCommand::MoveToward(side) => match self.neighbour(side, &room) {
                Some(target) => self.move_beside(focus, target, side, &room),
                None => move_to_edge(&mut self.tabs[self.active], side, &room),
            },
            LayoutCommand::MoveBeside { pane, target, side } => self.move_beside(pane, target, side, &room),
            LayoutCommand::MoveToTab { pane, tab } => self.move_to_tab(pane, tab, &room),
            LayoutCommand::Resize(_) | LayoutCommand::DragDivider { .. } if tab.zoomed => {}
            LayoutCommand::Resize(direction) => room.resize(&mut tab.root, focus, direction),
            LayoutCommand::DragDivider { divider, position } => room.drag(&mut tab.root, divider, position),
            LayoutCommand::ToggleZoom => tab.zoomed = !tab.zoomed && matches!(tab.root, Node::Split { .. }),
            LayoutCommand::Preset(preset) => tab.rearrange(presets::arrange(preset, &tab.panes(), focus, &room)),
            LayoutCommand::SelectTab(index) => self.select_tab(index),
            LayoutCommand::SelectTabBy(steps) => self.select_tab(stepped(self.active, steps, self.tabs.len())),
            LayoutCommand::RenameTab { tab, name } => {
                if let Some(tab) = self.tabs.get_mut(tab) {
                    tab.name = name.as_deref().and_then(tidy_name);
                }
            }
        }
    }

    fn neighbour(&self, direction: Direction, room: &Room) -> Option<PaneId> {
        let tab = self.tab()?;
        room.frames(&tab.root).neighbour(tab.focus, direction, &self.recent)
    }

    /// Within a tab the focus travels with its pane. Between tabs it stays with the tile.
    fn swap(&mut self, first: PaneId, second: PaneId) {
        if first == second || !self.contains(first) || !self.contains(second) {
            return;
        }
        let other =
            |pane| [(first, second), (second, first)].iter().find(|pair| pair.0 == pane).map_or(pane, |pair| pair.1);
        for tab in self.tabs.iter_mut().filter(|tab| tab.contains(first) || tab.contains(second)) {
            tab.root.rename(&other);
            tab.zoomed = false;
            if !tab.contains(tab.focus) {
                tab.focus = other(tab.focus);
            }
        }
        self.select_tab(self.active);
    }

    fn move_beside(&mut self, pane: PaneId, target: PaneId, side: Direction, room: &Room) {
        let Some(index) = self.tab_of(target).filter(|_| pane != target && self.contains(pane)) else { return };
        let rest = self.tabs[index].root.clone().without(pane);
        if let Some(root) = rest.and_then(|rest| room.beside(&rest, pane, target, side)) {
            self.transplant(pane, target, root);
            self.focus(pane);
        }
    }

    /// The focus follows the pane if it had it.
    fn move_to_tab(&mut self, pane: PaneId, index: usize, room: &Room) {
        let Some(source) = self.tab_of(pane).filter(|source| *source != index) else { return };
        let had_focus = self.focused() == Some(pane);
        if let Some(tab) = self.tabs.get(index) {
            self.transplant(pane, tab.focus, room.anywhere(&tab.root, pane));
        } else if self.tabs[source].root != Node::Pane(pane) {
            self.remove(pane);
            self.tabs.push(Tab::new(pane));
        }
        if had_focus {
            self.focus(pane);
        }
    }

    /// Takes `pane` from where it is, and gives the tab of `resident` a tree that holds both.
    fn transplant(&mut self, pane: PaneId, resident: PaneId, root: Node) {
        self.remove(pane);
        if let Some(index) = self.tab_of(resident) {
            self.tabs[index].rearrange(root);
        }
    }
}

impl Tab {
    /// Ends a zoom, which would hide the change.
    fn rearrange(&mut self, root: Node) {
        (self.root, self.zoomed) = (root, false);
    }
}

fn move_to_edge(tab: &mut Tab, side: Direction, room: &Room) {
    let length = |frame| extent(frame, across(side.axis()));
    if room.frames(&tab.root).of(tab.focus).map(length) == Some(length(room.area)) {
        return;
    }
    if let Some(root) = tab.root.clone().without(tab.focus).and_then(|rest| room.along_edge(&rest, tab.focus, side)) {
        tab.rearrange(root);
    }
}

fn stepped(position: usize, steps: i32, count: usize) -> usize {
    (position as i64 + i64::from(steps)).rem_euclid(count as i64) as usize
}

fn tidy_name(name: &str) -> Option<String> {
    let name: String = name.trim().chars().filter(|character| !character.is_control()).take(LONGEST_NAME).collect();
    (!name.is_empty()).then_some(name)
}
