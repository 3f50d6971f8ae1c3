//! What the daemon's sessions, agents and mail would say, and ways to look at the window.

use std::time::Duration;

use super::{FIRST, Rig};
use crate::base::{MessageId, PaneId, SessionId, Time, WorkspaceId};
use crate::gui::target::Target;
use crate::model::agent::{AgentChoice, AgentInfo, AgentOffer, PermissionMode, Prompt, Response};
use crate::model::input::KeyEvent;
use crate::model::mail::{Hold, Message, Progress};
use crate::model::pane::{Need, PaneInfo, State};
use crate::model::session::{
    Checkout, LinkedWorktree, Member, Phase, Repository, Session, Setup, Survey, Workspace, Worktree,
};
use crate::model::transcript::{Entry, TranscriptTail};
use crate::protocol::{AgentReply, Event, MailReply, Reply, Request, ServerMessage, SessionReply};

pub const SHOP: WorkspaceId = WorkspaceId(1);

/// It holds the rig's panes' folder.
pub fn workspaces() -> Event {
    let folders = vec!["/project".into()];
    Event::Workspaces(vec![Workspace {
        id: SHOP,
        name: "shop".into(),
        folders,
        trusted: Vec::new(),
        trusted_profiles: Default::default(),
    }])
}

/// In a worktree of its own. Its agent's pane has its number.
pub fn session(id: u32, title: &str) -> Session {
    let worktree = LinkedWorktree { top: format!("/trees/{id}").into(), repository: "/project".into() };
    let (path, branch) = (worktree.top.clone(), Some(format!("branch-{id}")));
    let choice = AgentChoice { agent: "pretend".into(), ..AgentChoice::default() };
    Session {
        id: SessionId(id),
        workspace: SHOP,
        name: Some(title.into()),
        topic: None,
        pinned: false,
        phase: Phase::Open,
        checkouts: vec![Checkout { path, branch, worktree: Some(worktree), missing: false, setup: None }],
        members: vec![Member {
            name: "pretend".into(),
            pane: PaneId(id),
            choice,
            conversation: None,
            seat: Default::default(),
        }],
        approvals: None,
        first_port: None,
        created: Time::default(),
        shown: None,
        team: None,
        extras: Vec::new(),
    }
}

pub fn offers() -> Reply {
    let named = |name: &str| AgentOffer { name: name.into(), label: name.into(), ..AgentOffer::default() };
    let modes =
        [("plan", false), ("yolo", true)].map(|(name, bypasses)| PermissionMode { name: name.into(), bypasses });
    Reply::Agent(AgentReply::Offers(vec![
        AgentOffer { install_hint: "Fetch it".into(), ..named("absent") },
        AgentOffer {
            program: Some("/bin/pretend".into()),
            modes: modes.into(),
            gaps: vec!["It cannot resume.".into()],
            ..named("pretend")
        },
    ]))
}

pub fn setup(command: &str) -> Setup {
    Setup { folder: "/project".into(), command: command.into() }
}

pub fn survey(untrusted: Option<&str>) -> Reply {
    let worktree = |path: &str, branch: &str| Worktree {
        path: path.into(),
        branch: Some(branch.into()),
        main: branch == "main",
        missing: false,
    };
    let repository = Repository {
        head: Some("main".into()),
        branches: ["main", "old", "branch-2"].map(String::from).into(),
        worktrees: vec![worktree("/project", "main"), worktree("/trees/2", "branch-2")],
    };
    let untrusted = untrusted.map(setup).into_iter().collect();
    Reply::Session(SessionReply::Survey(Survey { repository: Some(repository), untrusted }))
}

pub fn paths(paths: &[&str]) -> Reply {
    Reply::Session(SessionReply::Paths(paths.iter().copied().map(String::from).collect()))
}

pub fn permission(number: u64, detail: &str) -> Prompt {
    let responses = vec![Response::Approve, Response::Deny];
    Prompt { number, need: Need::Permission, summary: format!("Run {number}"), detail: detail.into(), responses }
}

pub fn queue(texts: &[&str]) -> Reply {
    let message = |(id, text): (u32, &&str)| Message {
        id: MessageId(id),
        pane: FIRST,
        kind: crate::model::mail::Kind::Typed,
        from: "user".into(),
        to: "pretend".into(),
        text: (*text).into(),
        images: 0,
        sent: Time::default(),
        progress: Progress::Queued,
        hold: (id == 1).then_some(Hold::Working),
    };
    Reply::Mail(MailReply::Messages((1..).zip(texts).map(message).collect()))
}

/// Three entries a turn.
pub fn conversation(turns: usize) -> Vec<Entry> {
    let turn = |turn| {
        let (summary, input, output) =
            (format!("make {turn}"), format!("input {turn}"), Some(format!("output {turn}.")));
        let tool = Entry::Tool { name: "Bash".into(), summary, input, output, failed: false };
        [Entry::User(format!("question {turn}")), tool, Entry::Agent(format!("answer {turn}\n```\ncode\n```"))]
    };
    (0..turns).flat_map(turn).collect()
}

pub fn tail(first: usize, entries: Vec<Entry>, mark: u64) -> Reply {
    Reply::Mail(MailReply::Transcript(TranscriptTail { first, entries, mark }))
}

impl Rig {
    /// Answers the oldest request whose description starts so, and gives that request.
    #[track_caller]
    pub(super) fn answer(&mut self, start: &str, result: Result<Reply, String>) -> Request {
        let Some(place) = self.waiting(start) else { panic!("no {start} among {:#?}", self.unanswered) };
        let (ticket, request) = self.unanswered.remove(place);
        self.stage.workbench.receive(ServerMessage::Reply { ticket, result });
        self.settle();
        request
    }

    pub(super) fn waiting(&self, start: &str) -> Option<usize> {
        self.unanswered.iter().position(|(_, request)| format!("{request:?}").starts_with(start))
    }

    pub(super) fn change_pane(&mut self, pane: PaneId, change: impl FnOnce(&mut PaneInfo)) {
        let mut info = self.stage.workbench.mirror.panes[&pane].clone();
        change(&mut info);
        self.event(Event::Pane(info));
    }

    pub(super) fn agent(&mut self, pane: PaneId, state: State, change: impl FnOnce(&mut AgentInfo)) {
        let (mut agent, now) =
            (AgentInfo { name: "pretend".into(), ..AgentInfo::default() }, self.stage.workbench.time);
        change(&mut agent);
        self.change_pane(pane, |pane| {
            (pane.status.summary.state, pane.agent, pane.since) = (state, Some(agent.into()), now)
        });
    }

    /// Makes the desk that of a session whose agent is the first pane.
    pub(super) fn enter_session(&mut self) {
        self.event(workspaces());
        self.event(Event::Sessions(vec![session(1, "First task")]));
        self.change_pane(FIRST, |pane| pane.session = Some(SessionId(1)));
        self.agent(FIRST, State::Idle, |_| {});
        self.desk.session = Some(SessionId(1));
        self.publish_desk();
        self.settle();
    }

    pub(super) fn write(&mut self, text: &str) {
        for character in text.chars() {
            let chord = if character == ' ' { "space".into() } else { character.to_string() };
            self.stage
                .workbench
                .key(KeyEvent { text: Some(character.into()), ..KeyEvent::press(chord.parse().unwrap()) });
        }
        self.settle();
    }

    pub(super) fn pass(&mut self, time: Duration) {
        let workbench = &mut self.stage.workbench;
        workbench.set_clocks(workbench.now + time, Time(workbench.time.0 + time.as_millis() as u64));
        workbench.tick();
        self.settle();
    }

    /// Every text of the chrome, in the order of drawing.
    pub(super) fn texts(&self) -> Vec<String> {
        let layers = std::iter::once(&self.stage.scene.base).chain(&self.stage.scene.overlays);
        let lines = layers.flat_map(|layer| &layer.texts).flat_map(|text| &text.shaped.buffer.lines);
        lines.map(|line| line.text().to_owned()).collect()
    }

    pub(super) fn shows(&self, part: &str) -> bool {
        self.texts().iter().any(|text| text.contains(part))
    }

    /// The middle of the topmost region with this target.
    #[track_caller]
    pub(super) fn place_of(&self, target: Target) -> crate::base::geometry::Point {
        let found = self.stage.scene.regions.iter().rfind(|region| region.target == target);
        found.unwrap_or_else(|| panic!("{target:?} is not on view")).rect.centre()
    }

    /// Late enough not to be a double click.
    #[track_caller]
    pub(super) fn click_on(&mut self, target: Target) {
        self.pass(Duration::from_millis(450));
        self.click(self.place_of(target));
    }
}
