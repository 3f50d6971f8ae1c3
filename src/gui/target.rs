//! The things that a pointer can be over.

use crate::base::PaneId;
use crate::base::geometry::Axis;
use crate::model::action::Action;
use crate::model::layout::DividerId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Action(Action),
    /// Focuses the pane first.
    PaneAction(PaneId, Action),
    Tab(usize),
    /// The arrow that leads to this tab, which is out of view.
    TabPage(usize),
    Title(PaneId),
    Terminal(PaneId),
    Scrollbar(PaneId),
    Divider(DividerId, Axis),
    Sidebar,
    SidebarPane(PaneId),
    /// The arrow that hides or shows a pane's child records.
    Fold(PaneId),
    Toast(u64),
    FindField,
    FindStep {
        older: bool,
    },
    FindClose,
    /// All that is outside an open palette, menu or dialog.
    Backdrop,
    /// Takes a click and does nothing with it.
    Panel,
    /// The next three belong to the open palette, menu or dialog.
    Row(usize),
    Field(usize),
    Button {
        accept: bool,
    },
}
