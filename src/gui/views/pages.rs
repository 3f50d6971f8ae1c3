//! The pages of a window, and their tabs in the top bar.

use accesskit::Role;
use strum::IntoEnumIterator;

use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{CONTROL_RADIUS, Label, Painter};
use crate::message;
use crate::model::action::Action;

/// The width of a tab that shows only its icon.
const ICON_TAB: f32 = 26.0;
/// All four of them, with their gaps.
pub const ICON_TABS: f32 = 4.0 * (ICON_TAB + 2.0);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumIter)]
pub enum Page {
    /// The desk's tiles, and the sidebar.
    #[default]
    Workbench,
    Wall,
    Board,
    Mailbox,
}

impl Page {
    pub fn action(self) -> Action {
        match self {
            Self::Workbench => Action::Workbench,
            Self::Wall => Action::Wall,
            Self::Board => Action::Board,
            Self::Mailbox => Action::Mailbox,
        }
    }

    pub fn name(self) -> String {
        message!(&format!("page-{}", self.action().name()))
    }

    fn icon(self) -> Icon {
        match self {
            Self::Workbench => Icon::Prompt,
            Self::Wall => Icon::Tiles,
            Self::Board => Icon::Columns,
            Self::Mailbox => Icon::Envelope,
        }
    }
}

/// Takes what it needs off the left of the room. Without `named`, each tab is an icon.
pub fn paint_tabs(painter: &mut Painter<'_>, room: &mut Rect, shown: Page, named: bool) {
    let theme = painter.theme;
    for page in Page::iter() {
        let ink = if page == shown { theme.text } else { theme.dim };
        let label = Label::new(page.name(), ink);
        let width = if named { painter.width(&label) + painter.pixels(24.0) } else { painter.pixels(ICON_TAB) };
        let rect = room.cut(Direction::Left, width);
        painter.cut(room, Direction::Left, 2.0);
        let hovered = painter.region(rect, Target::Page(page), Role::Tab, page.name());
        if page == shown || hovered {
            painter.wash(rect, CONTROL_RADIUS, theme.highlight, if page == shown { 1.0 } else { 0.55 });
        }
        if named {
            painter.label_centred(rect, &label);
        } else {
            icon::paint(painter, rect, page.icon(), ink);
        }
    }
}
