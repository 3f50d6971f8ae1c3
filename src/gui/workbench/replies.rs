//! What the window wants of the daemon's sessions, agents and mail, and where each answer goes.

use super::Workbench;
use super::bus::Asked;
use super::daemon::Pending;
use super::sheets::{Saving, Sheet};
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::gui::target::ProfileCommand;
use crate::gui::widgets::document::{Block, Kind, Tone};
use crate::message;
use crate::model::layout::Desk;
use crate::model::session::Draft;
use crate::protocol::{AgentReply, MailReply, Reply, Request, SessionReply, SessionRequest, TeamReply, TeamRequest};

pub enum Wanted {
    Offers,
    /// For the form, from the focused pane's folder. `known` are those that there were before.
    DefaultWorkspace {
        known: Vec<WorkspaceId>,
    },
    /// From these folders, which the person typed.
    Workspace(Vec<String>),
    Survey(WorkspaceId),
    /// The worktrees that this session could move to.
    Sites(SessionId),
    Folders,
    /// The session is asked for once the consent is recorded.
    Trust(Box<Draft>),
    /// Its id will be above `newest`.
    Session {
        draft: Box<Draft>,
        newest: Option<SessionId>,
    },
    Turn(Option<SessionId>),
    /// With the desk that the daemon has turned to.
    TurnBack(Desk),
    /// With the title under which its notes are shown, and whether that is worth showing without any.
    Change {
        title: String,
        always: bool,
    },
    Reopen(SessionId),
    Profiles(Option<WorkspaceId>),
    Saved(Box<Saving>),
    Deleted,
    /// The `Trust` that was sent, and what follows it.
    Consent(TeamRequest, ProfileCommand),
    /// For the member form, with the member that it swaps.
    Member(SessionId, Option<PaneId>),
    Demo,
    Usage,
    Bus(Asked),
    Response {
        pane: PaneId,
        prompt: u64,
    },
    Explanation(String),
    /// With the mark that it was asked for with.
    Transcript(PaneId, Option<u64>),
    Files(PaneId, String),
    /// With `withdraw`, the last message is then taken back.
    Queue {
        pane: PaneId,
        withdraw: bool,
    },
    Withdrawal(PaneId, String),
    Delivery {
        pane: PaneId,
        text: String,
        images: Vec<Vec<u8>>,
    },
}

/// The content of a reply that has the expected form.
macro_rules! content {
    ($result:expr, $form:pat => $content:expr) => {
        $result.and_then(|reply| if let $form = reply { Ok($content) } else { Err(message!("odd-reply")) })
    };
}

impl Workbench {
    pub(super) fn want(&mut self, request: Request, wanted: Wanted) {
        self.chrome_changed = true;
        self.ask(request, Pending::Wanted(wanted));
    }

    pub(super) fn want_of_sessions(&mut self, request: SessionRequest, wanted: Wanted) {
        self.want(Request::Session(request), wanted);
    }

    pub(super) fn wants(&self) -> impl Iterator<Item = &Wanted> {
        self.pending
            .values()
            .filter_map(|pending| if let Pending::Wanted(wanted) = pending { Some(wanted) } else { None })
    }

    pub(super) fn awaits(&self, which: impl Fn(&Wanted) -> bool) -> bool {
        self.wants().any(which)
    }

    pub(super) fn came(&mut self, wanted: Wanted, result: Result<Reply, String>) {
        if let Err(cause) = self.route(wanted, result) {
            self.fail(message!("request-failed"), cause);
        }
    }

    /// Gives back a failure that has no better place than a toast.
    fn route(&mut self, wanted: Wanted, result: Result<Reply, String>) -> Result<(), String> {
        let workspace = |result: Result<_, _>| content!(result, Reply::Session(SessionReply::Workspace(id)) => id);
        let survey = |result: Result<_, _>| content!(result, Reply::Session(SessionReply::Survey(survey)) => survey);
        let paths = |result: Result<_, _>| content!(result, Reply::Session(SessionReply::Paths(paths)) => paths);
        let notes = |reply| match reply {
            Reply::Session(SessionReply::Notes(notes)) | Reply::Team(TeamReply::Notes(notes)) => notes,
            _ => Vec::new(),
        };
        match wanted {
            Wanted::Offers => match content!(result, Reply::Agent(AgentReply::Offers(offers)) => offers) {
                Ok(offers) => self.offers_came(offers),
                Err(cause) if !self.sheets.is_launching() => return Err(cause),
                Err(cause) => self.refuse_launch(cause),
            },
            Wanted::DefaultWorkspace { known } => self.default_workspace_came(&known, workspace(result)),
            Wanted::Workspace(folders) => self.workspace_came(folders, workspace(result)),
            Wanted::Survey(workspace) => self.survey_came(workspace, survey(result)),
            Wanted::Sites(session) => self.sites_came(session, survey(result))?,
            Wanted::Folders => self.folders_came(paths(result)?),
            Wanted::Trust(draft) => match result {
                Ok(_) => self.ask_for_session(draft),
                Err(cause) => self.session_came(*draft, Err(cause)),
            },
            Wanted::Session { draft, .. } => {
                self.session_came(*draft, content!(result, Reply::Session(reply) => reply))
            }
            Wanted::Turn(_) => drop(result?),
            Wanted::TurnBack(desk) => {
                if result.is_err() {
                    self.mirror.desk = Some(desk);
                    self.arrange();
                }
                result?;
            }
            Wanted::Change { title, always } => self.tell(title, always, &notes(result?)),
            Wanted::Reopen(session) => {
                self.tell(self.titles(&[session]), false, &notes(result?));
                self.reopened(session);
            }
            Wanted::Bus(asked) => self.bus_answered(asked, result),
            Wanted::Profiles(workspace) => {
                self.profiles_came(workspace, content!(result, Reply::Team(TeamReply::Profiles(all)) => all))
            }
            Wanted::Saved(saving) => self.profile_saved(*saving, result.err()),
            Wanted::Deleted => self.profile_deleted(result.map(drop))?,
            Wanted::Consent(request, then) => self.consent_came(&request, then, result.map(drop))?,
            Wanted::Member(session, swaps) => self.member_changed((session, swaps), result.map(notes))?,
            Wanted::Demo => drop(result?),
            Wanted::Usage => self.usage_came(content!(result, Reply::Session(SessionReply::Usage(usage)) => usage)),
            Wanted::Response { pane, prompt } => {
                result.err().into_iter().for_each(|cause| self.response_refused(pane, prompt, cause))
            }
            Wanted::Explanation(asked) => {
                let block = match content!(result, Reply::Agent(AgentReply::Explanation(text)) => text) {
                    Ok(text) => Block::new(Kind::Code, Tone::Plain, text.trim_end()),
                    Err(cause) => Block::prose(Tone::Failed, cause),
                };
                if let Some(Sheet::Text(title, document)) = self.sheets.stack.last_mut()
                    && *title == asked
                {
                    document.show(vec![block]);
                }
            }
            Wanted::Transcript(pane, mark) => {
                self.transcript_came((pane, mark), content!(result, Reply::Mail(MailReply::Transcript(tail)) => tail))
            }
            Wanted::Files(pane, text) => self.files_came(pane, &text, paths(result)),
            Wanted::Queue { pane, withdraw } => {
                self.queue_came(pane, withdraw, content!(result, Reply::Mail(MailReply::Messages(all)) => all)?)
            }
            Wanted::Withdrawal(pane, text) => result.map(|_| self.withdrawn(pane, &text))?,
            Wanted::Delivery { pane, text, images } => {
                if let Err(cause) = result {
                    self.not_sent(pane, &text, images, cause);
                }
            }
        }
        Ok(())
    }

    pub(super) fn tell(&mut self, title: String, always: bool, notes: &[String]) {
        if always || !notes.is_empty() {
            self.inform(title, notes.join("\n"));
        }
    }
}
