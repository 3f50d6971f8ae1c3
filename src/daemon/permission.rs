//! What a caller may ask for. Agents run as the user, so this is a guard rail and not a sandbox.

use anyhow::{Result, bail};

use crate::base::PaneId;
use crate::protocol::{AgentRequest, BusRequest, MailRequest, PolicyRequest, Request, SessionRequest, TeamRequest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    User,
    /// A process inside a pane whose program is a live agent.
    Agent(PaneId),
}

pub fn check(request: &Request, caller: Caller) -> Result<()> {
    let Caller::Agent(pane) = caller else { return Ok(()) };
    // There is no catch-all, so that a new request cannot be forgotten.
    let deed = match request {
        Request::ListPanes
        | Request::Query { .. }
        | Request::Screenshot
        | Request::Observe
        | Request::PeekDesk
        | Request::Watch(_)
        | Request::WatchExcerpts(_)
        | Request::Pull
        | Request::Status
        | Request::CheckUp
        | Request::Introduce(_) => return Ok(()),
        Request::Session(request) => match request {
            SessionRequest::List
            | SessionRequest::Usage
            | SessionRequest::Survey(_)
            | SessionRequest::Folders(_)
            | SessionRequest::Files(..) => return Ok(()),
            SessionRequest::AddWorkspace(_) | SessionRequest::New(_) => "start sessions",
            SessionRequest::RenameWorkspace(..) | SessionRequest::ForgetWorkspace(_) => "change workspaces",
            SessionRequest::Trust(..) => "trust a repository",
            SessionRequest::Show(_) => "change the layout",
            SessionRequest::Change(..) | SessionRequest::Wake(_) => "change sessions",
        },
        Request::Agent(request) => match request {
            AgentRequest::Offers | AgentRequest::Explain(_) | AgentRequest::Hook(_) => return Ok(()),
            AgentRequest::Headless { .. } => "start agents",
            AgentRequest::Respond { .. } => "answer prompts",
            AgentRequest::Interrupt(_) | AgentRequest::GoOnAtReset(..) => "type into panes",
        },
        Request::Mail(request) => match request {
            MailRequest::List(_) | MailRequest::Transcript { .. } => return Ok(()),
            MailRequest::Send { .. } | MailRequest::DeliverNow(_) | MailRequest::Withdraw(_) => "type into panes",
        },
        Request::Team(request) => match request {
            TeamRequest::Profiles(_) | TeamRequest::ProfilesAt(_) => return Ok(()),
            TeamRequest::Save { .. } | TeamRequest::Delete(_) => "change profiles",
            TeamRequest::Trust { .. } => "trust a repository",
            TeamRequest::Member(..) => "change teams",
            TeamRequest::Demo { .. } => "start sessions",
            TeamRequest::RemoveDemo { .. } => "change sessions",
        },
        Request::Bus(_, request) => match request {
            BusRequest::Look { .. } => return Ok(()),
            BusRequest::AddTask(_) | BusRequest::EditTask(..) | BusRequest::SetStatus(..) => {
                "change the board in the user's name"
            }
            BusRequest::Resume => "end a pause",
        },
        Request::Policy(PolicyRequest::Check { .. }) => return Ok(()),
        // It holds the commands of other sessions, and any secret in them.
        Request::Policy(PolicyRequest::Log { .. }) => "read the log of decisions",
        // These concern only a window that the caller has opened already.
        Request::SetViewport(_) | Request::WindowFocus(_) | Request::CoverDesk(_) | Request::Answered { .. } => {
            return Ok(());
        }
        Request::Input { .. } | Request::Broadcast { .. } => "type into panes",
        Request::NewPane { .. } => "start panes",
        Request::ClosePanes { .. } => "close panes",
        Request::ResetModes(_) => "reset panes",
        // Moving the focus would send the user's next keys to a pane of the agent's choosing.
        Request::Layout(_) | Request::Show(_) => "change the layout",
        Request::OpenWindow { .. } => "open windows",
        Request::RunAction(_) => "run actions",
        Request::ChangeSettings(_) => "change settings",
        Request::Stop { .. } => "stop the daemon",
    };
    bail!("this command comes from the agent in pane {pane}, and agents may not {deed}")
}
