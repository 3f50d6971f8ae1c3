//! Seats a team: as many tiles to a tab as leave each large enough to work in.

use super::placing::Room;
use super::{Desk, Node, Preset, Tab, Viewport, presets};
use crate::base::PaneId;
use crate::model::screen::GridSize;

/// Below this an agent's input box and dialogs no longer fit.
const USABLE: GridSize = GridSize { columns: 40, rows: 10 };

impl Room {
    fn is_usable(&self, root: &Node) -> bool {
        let mut sizes = self.frames(root).tiles.into_iter().map(|tile| self.viewport.grid_size(tile.frame));
        sizes.all(|size| size.columns >= USABLE.columns && size.rows >= USABLE.rows)
    }
}

impl Desk {
    /// Adds tabs for panes that are not here yet. The first pane gets the focus, and is the large one of `Main`.
    pub fn spread(&mut self, panes: &[PaneId], mut preset: Preset, viewport: &Viewport) {
        let (room, mut rest) = (self.room(viewport), panes);
        while let Some(&first) = rest.first() {
            let arranged = |count: usize| presets::arrange(preset, &rest[..count], first, &room);
            let count = (2..=rest.len()).take_while(|count| room.is_usable(&arranged(*count))).last().unwrap_or(1);
            self.tabs.push(Tab { root: arranged(count), ..Tab::new(first) });
            rest = &rest[count..];
            // Only the first tab has a lead.
            preset = if preset == Preset::Main { Preset::Grid } else { preset };
        }
        panes.first().into_iter().for_each(|first| self.focus(*first));
    }

    /// Puts a new pane in the active tab or the last, if all tiles there stay usable, or else in a new tab.
    pub fn insert_with_room(&mut self, pane: PaneId, viewport: &Viewport) {
        let room = self.room(viewport);
        let grown = [self.active, self.tabs.len().saturating_sub(1)].into_iter().find_map(|index| {
            Some((index, room.anywhere(&self.tabs.get(index)?.root, pane))).filter(|(_, root)| room.is_usable(root))
        });
        match grown {
            Some((index, root)) => self.tabs[index].root = root,
            None => self.insert(pane, super::Place::NewTab, false, viewport),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::DeskId;

    #[test]
    fn a_team_of_any_size_has_usable_tiles_in_its_order() {
        let viewport = Viewport::default();
        for preset in [Preset::Main, Preset::Grid, Preset::Columns, Preset::Rows] {
            for count in [1, 2, 4, 5, 64, 256] {
                let (mut desk, panes) = (Desk::new(DeskId(1)), (1..=count).map(PaneId).collect::<Vec<_>>());
                desk.spread(&panes, preset, &viewport);
                assert_eq!(desk.panes(), panes);
                assert!(count > 2 || desk.tabs.len() == 1);
                (300..305).for_each(|pane| desk.insert_with_room(PaneId(pane), &viewport));
                let sizes = desk.sizes(&viewport);
                assert_eq!((sizes.len(), desk.focused()), (panes.len() + 5, Some(PaneId(1))));
                assert!(sizes.iter().all(|(_, size)| size.columns >= 40 && size.rows >= 10), "{preset:?}: {sizes:?}");
            }
        }
    }
}
