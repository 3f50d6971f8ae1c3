//! A desk's panes: adding, removing, focusing and measuring them.

use super::placing::Room;
use super::{Desk, Divider, Node, Place, Tab, Tile, Viewport};
use crate::base::{DeskId, PaneId};
use crate::model::screen::GridSize;

impl Tab {
    pub(super) fn new(pane: PaneId) -> Self {
        Self { name: None, root: Node::Pane(pane), focus: pane, zoomed: false }
    }

    /// In reading order, one split after the other.
    pub fn panes(&self) -> Vec<PaneId> {
        self.root.panes()
    }

    pub fn contains(&self, pane: PaneId) -> bool {
        self.root.contains(pane)
    }

    /// Every pane's tile. A zoomed pane covers the others, which keep their frames.
    fn tiles(&self, room: &Room) -> Vec<Tile> {
        let mut tiles = room.frames(&self.root).tiles;
        for tile in tiles.iter_mut().filter(|tile| self.zoomed && tile.pane == self.focus) {
            tile.frame = room.area;
        }
        tiles
    }
}

impl Desk {
    pub fn new(id: DeskId) -> Self {
        Self {
            id,
            session: None,
            tabs: Vec::new(),
            active: 0,
            sidebar: true,
            closes_with_last_pane: false,
            recent: Vec::new(),
        }
    }

    /// The active tab. An empty desk has none.
    pub fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.active)
    }

    pub fn focused(&self) -> Option<PaneId> {
        self.tab().map(|tab| tab.focus)
    }

    pub fn contains(&self, pane: PaneId) -> bool {
        self.tab_of(pane).is_some()
    }

    /// The index of the tab that holds a pane.
    pub fn tab_of(&self, pane: PaneId) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.contains(pane))
    }

    /// Tab by tab, in reading order.
    pub fn panes(&self) -> Vec<PaneId> {
        self.tabs.iter().flat_map(Tab::panes).collect()
    }

    /// A pane with no room at its place goes where there is some. One that is here already stays where it is.
    pub fn insert(&mut self, pane: PaneId, place: Place, focus: bool, viewport: &Viewport) {
        if !self.contains(pane) {
            let room = self.room(viewport);
            match (self.tabs.get_mut(self.active), place) {
                (None, _) | (_, Place::NewTab) => self.tabs.push(Tab::new(pane)),
                (Some(tab), Place::Anywhere) => tab.root = room.anywhere(&tab.root, pane),
                (Some(tab), Place::Beside(side)) => {
                    let beside = room.beside(&tab.root, pane, tab.focus, side);
                    tab.root = beside.unwrap_or_else(|| room.anywhere(&tab.root, pane));
                }
            }
        }
        if focus || self.recent.is_empty() {
            self.focus(if focus { pane } else { self.focused().unwrap_or(pane) });
        }
    }

    /// Says whether the pane was here. Its focus goes to the tab's last used pane, or else to the one before it.
    pub fn remove(&mut self, pane: PaneId) -> bool {
        let Some(index) = self.tab_of(pane) else { return false };
        self.recent.retain(|used| *used != pane);
        let tab = &mut self.tabs[index];
        let position = tab.panes().iter().position(|each| *each == pane).unwrap_or(0);
        match tab.root.clone().without(pane) {
            Some(root) => {
                tab.zoomed &= tab.focus != pane && matches!(root, Node::Split { .. });
                tab.root = root;
                if tab.focus == pane {
                    let last_used = self.recent.iter().rev().copied().find(|used| tab.contains(*used));
                    tab.focus = last_used.unwrap_or_else(|| tab.panes()[position.saturating_sub(1)]);
                }
            }
            None => {
                self.tabs.remove(index);
                if index == self.active {
                    let last_used = self.recent.last().and_then(|used| self.tab_of(*used));
                    self.active = last_used.unwrap_or(index.saturating_sub(1));
                } else if index < self.active {
                    self.active -= 1;
                }
            }
        }
        self.select_tab(self.active);
        true
    }

    /// What the active tab shows.
    pub fn tiles(&self, viewport: &Viewport) -> Vec<Tile> {
        let Some(tab) = self.tab() else { return Vec::new() };
        let mut tiles = tab.tiles(&self.room(viewport));
        tiles.retain(|tile| !tab.zoomed || tile.pane == tab.focus);
        tiles
    }

    pub fn dividers(&self, viewport: &Viewport) -> Vec<Divider> {
        let tiled = self.tab().filter(|tab| !tab.zoomed);
        tiled.map(|tab| self.room(viewport).frames(&tab.root).dividers).unwrap_or_default()
    }

    /// The size of every pane, shown or not, so that a change of tab resizes nothing.
    pub fn sizes(&self, viewport: &Viewport) -> Vec<(PaneId, GridSize)> {
        let room = self.room(viewport);
        let tiles = self.tabs.iter().flat_map(|tab| tab.tiles(&room));
        tiles.map(|tile| (tile.pane, room.viewport.grid_size(tile.frame))).collect()
    }

    pub(super) fn room(&self, viewport: &Viewport) -> Room {
        Room::new(viewport, self.sidebar)
    }

    /// Leaving a zoomed pane for one that it covers ends the zoom.
    pub(super) fn focus(&mut self, pane: PaneId) {
        let Some(index) = self.tab_of(pane) else { return };
        let tab = &mut self.tabs[index];
        tab.zoomed &= tab.focus == pane;
        (tab.focus, self.active) = (pane, index);
        self.recent.retain(|used| *used != pane);
        self.recent.push(pane);
    }

    pub(super) fn select_tab(&mut self, index: usize) {
        if let Some(tab) = self.tabs.get(index) {
            self.focus(tab.focus);
        }
    }
}
