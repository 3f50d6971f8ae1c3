//! The things that a pointer can be over.

use super::views::bus::Part;
use super::views::pages::Page;
use super::views::wall;
use crate::base::geometry::Axis;
use crate::base::{MessageId, PaneId, SessionId, WorkspaceId};
use crate::model::action::Action;
use crate::model::layout::DividerId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Action(Action),
    /// In the status bar, where no hint may take its place.
    StatusAction(Action),
    /// Focuses the pane first.
    PaneAction(PaneId, Action),
    Page(Page),
    Wall(wall::Part),
    Tab(usize),
    /// The arrow that leads to this tab, which is out of view.
    TabPage(usize),
    Title(PaneId),
    Terminal(PaneId),
    Scrollbar(PaneId),
    Divider(DividerId, Axis),
    /// The scrollbar of any list that is on top.
    ListBar,
    Sidebar,
    SidebarPane(PaneId),
    /// The arrow that hides or shows a pane's child records.
    Fold(PaneId),
    Session(SessionId),
    /// The arrow that hides or shows a team's members.
    FoldTeam(SessionId),
    /// Closes the first-run screen.
    EndGreeting,
    Workspace(WorkspaceId),
    NewSessionIn(WorkspaceId),
    /// The panes that are in no session.
    LoosePanes,
    /// A row of the list of those that need a person.
    Need(PaneId),
    /// Takes the pane into the broadcast, or out of it.
    Broadcast(PaneId),
    /// On the board or the mailbox.
    Bus(Part),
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
    /// The rest belong to the open sheet.
    Command(Command),
    /// A session's row in the overview, and its box.
    Listed(SessionId),
    Mark(SessionId),
    /// A row of the list of profiles, or of one profile's parts.
    Part(usize),
    Item {
        item: usize,
        folds: bool,
    },
    DocumentBar,
    /// One of the responses to the prompt with this number.
    Respond {
        prompt: u64,
        index: usize,
    },
    Withdraw(MessageId),
    Image(usize),
}

/// What a sheet's buttons do that is no action, since it means nothing outside that sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Menu,
    MarkAll,
    CopyItem,
    CopyAll,
    FoldAll,
    Step { older: bool },
    ReadNext,
    Profile(ProfileCommand),
}

/// In the list of profiles, `New` and `Delete` are for a profile. In its form they are for a role or a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProfileCommand {
    New,
    Delete,
    Edit,
    Duplicate,
    Start,
    Trust,
    AddPane,
    PutBack,
    Move(isize),
}
