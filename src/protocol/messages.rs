//! Requests, replies and events.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    AgentReply, AgentRequest, BusReply, BusRequest, MailReply, MailRequest, PolicyReply, PolicyRequest, SessionReply,
    SessionRequest, TeamReply, TeamRequest,
};
use crate::base::{PaneId, SessionId};
use crate::config::{Change, Settings};
use crate::model::action::Action;
use crate::model::finding::Finding;
use crate::model::input::Input;
use crate::model::layout::{Desk, LayoutCommand, Place, Viewport};
use crate::model::pane::{Environment, Launch, PaneInfo};
use crate::model::query::{Answer, Query};
use crate::model::screen::{Excerpt, GridSize, ScreenDiff};
use crate::model::session::{Session, Workspace};

/// A connection's requests take effect in the order they were sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientMessage {
    /// With no ticket there is no reply, and a failure comes as `Event::Failed`.
    pub ticket: Option<u32>,
    pub request: Request,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ServerMessage {
    Reply { ticket: u32, result: Result<Reply, String> },
    Event(Event),
}

/// "The desk" is a window's own. For any other client it is that of the last focused window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Gives `Pane`. A window's new pane takes the focus; a script's does not.
    NewPane {
        launch: Launch,
        placement: Placement,
    },
    /// Gives `Panes`.
    ListPanes,
    /// Ends the programs in these panes. Without `force`, closes nothing and gives `Busy` if any of them runs more
    /// than a shell at its prompt.
    ClosePanes {
        panes: Vec<PaneId>,
        force: bool,
    },
    /// `None` is the desk's focused pane, so that keys typed right after a split reach the new pane.
    Input {
        pane: Option<PaneId>,
        input: Input,
    },
    /// Input that was made in another pane. Gives `Skipped`, and types nothing, while this pane asks something.
    Broadcast {
        pane: PaneId,
        input: Input,
    },
    /// Turns off every mode that a program left on; the text stays.
    ResetModes(PaneId),
    /// Gives `Answer`.
    Query {
        pane: PaneId,
        query: Query,
    },
    Layout(LayoutCommand),
    /// Focuses a pane, and turns to its session. One that is in none and not on the desk gets a tab there, and leaves
    /// desks that have no window.
    Show(PaneId),
    /// Runs in the last focused window.
    RunAction(Action),
    /// Gives `Picture`, taken by the last focused window.
    Screenshot,
    ChangeSettings(Vec<Change>),
    /// Starts `Settings`, `SettingsProblem`, `Pane`, `PaneClosed`, `Notice` and the sessions' events. The present
    /// state arrives before the reply.
    Observe,
    /// Gives `Desk`: the desk if there is one, or else every pane in a grid.
    PeekDesk,
    /// Makes this client a window, and starts its `Desk` events. The first arrives before the reply.
    OpenWindow {
        opening: Opening,
        viewport: Viewport,
    },
    SetViewport(Viewport),
    WindowFocus(bool),
    /// The window shows another page in place of its desk, or with `None` the desk again.
    CoverDesk(Option<Cover>),
    /// The panes whose screens this client wants, in place of the earlier list. A newly watched one starts afresh.
    Watch(Vec<PaneId>),
    /// As `Watch`, and in place of its list too. A pane whose excerpt is another starts afresh.
    WatchExcerpts(Vec<(PaneId, Excerpt)>),
    /// Allows one `Screens` event, which comes as soon as there is something to say.
    Pull,
    /// A window's answer to `Event::Asked`: the picture, or nothing for an action.
    Answered {
        token: u32,
        result: Result<Option<Vec<u8>>, String>,
    },
    /// Gives `Status`.
    Status,
    Stop {
        force: bool,
    },
    /// The environment for what this client's later requests start. It is forgotten with the connection.
    Introduce(Environment),
    /// Gives `Findings`.
    CheckUp,
    Session(SessionRequest),
    Agent(AgentRequest),
    Mail(MailRequest),
    Policy(PolicyRequest),
    Team(TeamRequest),
    Bus(SessionId, BusRequest),
}

/// What a window shows of panes while its desk is hidden.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cover {
    pub focus: Option<PaneId>,
    pub in_sight: Vec<PaneId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placement {
    Desk(Place),
    /// On no desk, and at this size for good.
    Fixed(GridSize),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Opening {
    /// The latest desk that has no window, or a new one; this launch fills it if it has no pane.
    Resume(Launch),
    /// As `Resume`, but focuses a pane that is in the launch's directory, and starts one in a new tab if none is.
    Folder(Launch),
    /// A new desk with the sidebar folded, which closes when its last pane ends.
    Command(Launch),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Pane(PaneId),
    Panes(Vec<PaneInfo>),
    /// The names of the programs that would be ended.
    Busy(Vec<String>),
    Skipped,
    Answer(Answer),
    Desk(Desk),
    /// A PNG file, or `None` where no window is open.
    Picture(Option<Vec<u8>>),
    Status(DaemonStatus),
    Findings(Vec<Finding>),
    Session(SessionReply),
    Agent(AgentReply),
    Mail(MailReply),
    Policy(PolicyReply),
    Team(TeamReply),
    Bus(BusReply),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DaemonStatus {
    pub pid: u32,
    pub version: String,
    pub panes: usize,
    pub windows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Settings(Arc<Settings>),
    /// File, line and cause, while the last good settings stay in use. `None` once it is mended.
    SettingsProblem(Option<String>),
    /// A pane is new or has changed. It comes before any desk that holds the pane.
    Pane(PaneInfo),
    PaneClosed(PaneId),
    Desk(Desk),
    /// The window should close: its desk is gone, or the daemon is stopping.
    DeskClosed,
    /// Uses up the `Pull`. An `echo` is the first output of a pane after this client's input: it needs no `Pull`,
    /// uses none up, and should be drawn at once.
    Screens {
        diffs: Vec<(PaneId, ScreenDiff)>,
        echo: bool,
    },
    /// Unlike screens, notices are never merged. `number` counts them, so that a gap shows.
    Notice {
        number: u64,
        pane: PaneId,
        notice: Notice,
    },
    /// OSC 52, sent only to a focused window whose focused pane wrote it.
    Clipboard(String),
    /// Another client wants something of this window, and waits for `Request::Answered`.
    Asked {
        token: u32,
        errand: Errand,
    },
    /// Why a request with no ticket failed.
    Failed(String),
    /// All of them.
    Workspaces(Vec<Workspace>),
    /// These are new or have changed. A session comes before its panes and its desk.
    Sessions(Vec<Session>),
    SessionGone(SessionId),
    /// The window should come to the front.
    Raise,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notice {
    Bell,
    /// OSC 9, 99 or 777, with no control characters.
    Notification {
        title: String,
        body: String,
    },
    /// What the user must know of the member in this pane, in Muster's own words.
    Team(String),
    /// The pane ended through a fault of Muster's.
    Crashed {
        log: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Errand {
    Action(Action),
    Screenshot,
}
