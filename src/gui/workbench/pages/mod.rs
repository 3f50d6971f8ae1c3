//! Which page a window shows. Each thing that a page does has one function here, with an arm for each page.
//!
//! The workbench page is the rest of this module's parent. While another is on view, the desk's panes get no key, are
//! not watched, and do not count as seen.

mod wall;

use super::sessions::Subject;
use super::{Mode, Workbench};
use crate::base::PaneId;
use crate::base::geometry::Rect;
use crate::gui::target::Target;
use crate::gui::views::bars::Hint;
use crate::gui::views::pages::Page;
use crate::gui::widgets::painter::Painter;
use crate::gui::widgets::text_field::TextField;
use crate::model::action::Action;
use crate::model::input::{KeyEvent, MouseButton};
use crate::model::layout::Tile;
use crate::model::screen::Excerpt;
use crate::protocol::{Cover, Event};

impl Workbench {
    pub fn page(&self) -> Page {
        self.page
    }

    pub(super) fn turn_to(&mut self, page: Page) {
        if std::mem::replace(&mut self.page, page) == page {
            return;
        }
        self.mode = Mode::Normal;
        self.pointer.let_go();
        match page {
            Page::Workbench => {}
            Page::Wall => self.enter_wall(),
            Page::Board | Page::Mailbox => self.enter_bus_page(),
        }
        self.arrange();
    }

    /// The pane that has the keyboard.
    pub(super) fn focus(&self) -> Option<PaneId> {
        match self.page {
            Page::Workbench => self.mirror.focused(),
            Page::Wall => self.wall.chosen.filter(|_| self.wall.typing || self.wall.zoomed),
            Page::Board | Page::Mailbox => None,
        }
    }

    /// Whether keys are for the page itself, and not for a program on it.
    pub(super) fn page_has_keys(&self) -> bool {
        match self.page {
            Page::Workbench => false,
            Page::Wall => !self.wall.typing,
            Page::Board | Page::Mailbox => true,
        }
    }

    /// The panes that it shows whole. They are watched, drawn, scrolled and selected in as on the workbench.
    pub(super) fn page_tiles(&self) -> Vec<Tile> {
        match self.page {
            Page::Workbench => self.mirror.desk.iter().flat_map(|desk| desk.tiles(&self.plan.viewport)).collect(),
            Page::Wall => self.wall_tile().into_iter().collect(),
            Page::Board | Page::Mailbox => Vec::new(),
        }
    }

    /// The panes that it shows in part, which it does only while it shows none whole.
    pub(super) fn page_excerpts(&self) -> Vec<(PaneId, Excerpt)> {
        if self.page == Page::Wall { self.wall.excerpts(&self.mirror) } else { Vec::new() }
    }

    /// What the daemon must know of a page that hides the desk.
    pub(super) fn page_cover(&self, in_sight: Vec<PaneId>) -> Option<Cover> {
        (self.page != Page::Workbench).then(|| Cover { focus: self.focus(), in_sight })
    }

    /// `area` is all that lies between the two bars.
    pub(super) fn paint_page(&mut self, painter: &mut Painter<'_>, area: Rect) {
        match self.page {
            Page::Workbench => self.paint_desk(painter, area),
            Page::Wall => self.paint_wall(painter),
            Page::Board | Page::Mailbox => self.paint_bus_page(painter, area),
        }
    }

    /// What the status bar says, where no mode and no hovered button has more to say.
    pub(super) fn page_hint(&self) -> Option<Hint> {
        match self.page {
            Page::Workbench => None,
            Page::Wall => self.wall_hint(),
            Page::Board | Page::Mailbox => self.bus_hint(),
        }
    }

    /// A press or a repeat that the keymap has not taken. Returns false to leave it to the page's text field.
    pub(super) fn page_key(&mut self, event: &KeyEvent) -> bool {
        match self.page {
            Page::Workbench => false,
            Page::Wall => self.wall_key(event),
            Page::Board | Page::Mailbox => self.bus_key(event),
        }
    }

    /// The field that gets typed text, an input method's, pastes and dropped files.
    pub(super) fn page_field(&mut self) -> Option<&mut TextField> {
        match self.page {
            Page::Workbench => None,
            Page::Wall => Some(&mut self.wall.filter).filter(|_| self.wall.filtering),
            Page::Board | Page::Mailbox => self.bus_field(),
        }
    }

    pub(super) fn page_field_changed(&mut self) {
        match self.page {
            Page::Workbench => {}
            Page::Wall => self.wall.sort(&self.mirror, self.now),
            Page::Board | Page::Mailbox => self.bus_field_changed(),
        }
    }

    /// Returns whether the page took it. A press on a `Target::Field` that it leaves goes to its text field.
    pub(super) fn page_press(&mut self, target: Target, button: MouseButton, clicks: u8) -> bool {
        match self.page {
            Page::Workbench => false,
            Page::Wall => self.wall_press(target, button, clicks),
            Page::Board | Page::Mailbox => self.bus_press(target, button, clicks),
        }
    }

    /// The pointer has moved, or its button is let go, after `Pointer::grab`.
    pub(super) fn page_drag(&mut self) {
        match self.page {
            Page::Wall => self.drag_wall(),
            Page::Workbench | Page::Board | Page::Mailbox => {}
        }
    }

    /// Positive `rows` are downward.
    pub(super) fn page_wheel(&mut self, target: Option<Target>, rows: isize) {
        match self.page {
            Page::Workbench if self.plan.sidebar.contains(self.pointer.position) => self.sidebar.list.scroll_by(rows),
            Page::Workbench => {}
            Page::Wall => self.wall_wheel(target, rows),
            Page::Board => self.wheel_on_board(rows),
            Page::Mailbox => self.wheel_in_mailbox(target, rows),
        }
    }

    /// Sees each event but screens, before the mirror takes it.
    pub(super) fn page_event(&mut self, event: &Event) {
        match self.page {
            Page::Workbench => {}
            Page::Wall => {}
            Page::Board | Page::Mailbox => self.bus_event(event),
        }
    }

    /// What an action acts on.
    pub(super) fn page_subject(&self) -> Subject {
        match self.page {
            Page::Workbench => self.subject_here(self.focus()),
            Page::Wall => self.wall_subject(),
            Page::Board | Page::Mailbox => self.bus_subject(),
        }
    }

    /// Returns whether the page gives the action a meaning of its own, or none.
    pub(super) fn page_action(&mut self, pane: Option<PaneId>, action: Action) -> bool {
        match self.page {
            Page::Workbench => false,
            Page::Wall => self.wall_action(pane, action),
            Page::Board | Page::Mailbox => changes_tiles(action) || self.bus_action(action),
        }
    }
}

/// These would change a desk that nobody sees. Those that start a pane or go to one turn to the workbench instead.
fn changes_tiles(action: Action) -> bool {
    use Action::*;
    matches!(action, FocusLeft | FocusRight | FocusUp | FocusDown | FocusNext | FocusPrevious | Zoom | LayoutMode)
        || matches!(action, SwapLeft | SwapRight | SwapUp | SwapDown | MoveLeft | MoveRight | MoveUp | MoveDown)
        || matches!(action, ResizeLeft | ResizeRight | ResizeUp | ResizeDown | MoveToNewTab | MoveToNextTab)
        || matches!(action, LayoutGrid | LayoutColumns | LayoutRows | LayoutMain | ToggleSidebar)
        || matches!(action, NextTab | PreviousTab | RenameTab | CloseTab | ClosePane)
}
