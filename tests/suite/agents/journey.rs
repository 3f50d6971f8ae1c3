//! Each real CLI, started by `muster session new`, through all the states that it can have.

use std::fs;
use std::path::PathBuf;

use muster::base::{PaneId, SessionId, Time};
use muster::model::pane::{Need, State};
use serde_json::json;

use super::status::{Agent, Prompt, answer, wait_for_agent, wait_for_prompt};
use crate::support::agent_clis::{Cli, isolated};
use crate::support::model_server::{ModelServer, Reply, Script};
use crate::support::muster::Muster;

const GREET: &str = "Say hello to the cart";
const APPROVE: &str = "Make the first mark";
const DENY: &str = "Make the second mark";
const ASK: &str = "Pick a database";
const DAWDLE: &str = "Think for a long time";
const FAIL: &str = "Meet a broken model";
const LIMIT: &str = "Use up the allowance";
const RESUME: &str = "Remember what we did";
const MOVE: &str = "Mark the new place";
const SAFE: &str = "Write the notes";
const FORBIDDEN: &str = "Make the forbidden mark";
const INSTRUCTIONS: &str = "Always answer in \"rhyme\" {folder}.";

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn claude_goes_through_every_state() {
    isolated(|| travel(Cli::Claude));
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn codex_goes_through_every_state() {
    isolated(|| travel(Cli::Codex));
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn opencode_goes_through_every_state() {
    isolated(|| travel(Cli::Opencode));
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn gemini_goes_through_every_state() {
    isolated(|| travel(Cli::Gemini));
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn a_question_of_trust_is_left_to_the_user() {
    isolated(|| {
        for cli in [Cli::Claude, Cli::Codex, Cli::Gemini] {
            let (mut muster, model) = (Muster::new(), ModelServer::start(scripts(cli)));
            let trusted = muster.repository("shop");
            cli.install(&mut muster, &model, &trusted);
            muster.repository("stranger");
            let new = ["session", "new", "--repo", "stranger", "--worktree", "marks", "--force", "--prompt", GREET];
            let session = muster.run(&[&new[..], &["--agent", cli.name()]].concat()).trim().parse().unwrap();
            let is_trust =
                |prompt: &Prompt| prompt.need == Need::Trust && prompt.detail.to_lowercase().contains("trust");
            let pane = muster.session(session).pane();
            wait_for_agent(&muster, pane, "the dialog", |agent| agent.prompt.as_ref().is_some_and(is_trust));
            muster.fails(&["agent", "answer", &pane.to_string(), "approve"], "only be answered in its pane");
            let mail = muster.run(&["mail", &session.to_string(), "--json"]);
            assert!(mail.contains(r#""status":"queued""#), "{cli:?}: {mail}");
        }
    });
}

fn question(cli: Cli) -> Reply {
    let (tool, key, value) = match cli {
        Cli::Claude => ("AskUserQuestion", "multiSelect", json!(false)),
        Cli::Codex => ("request_user_input", "id", json!("database")),
        Cli::Opencode => ("question", "multiple", json!(false)),
        Cli::Gemini => ("ask_user", "type", json!("choice")),
    };
    let options =
        json!([{"label": "Postgres", "description": "A server"}, {"label": "SQLite", "description": "A file"}]);
    let question = json!({"question": "Which one suits you?", "header": "Database", "options": options, key: value});
    Reply::say("I need to know.").then_call(tool, json!({"questions": [question]}))
}

fn scripts(cli: Cli) -> Vec<Script> {
    let done = Reply::say;
    let scripts = [
        (GREET, vec![done("Hello, cart.").held()]),
        (APPROVE, vec![cli.shell("touch approved"), done("It is marked.").held()]),
        (DENY, vec![cli.shell("touch denied"), done("As you wish.")]),
        (ASK, vec![question(cli), done("A good choice.")]),
        (DAWDLE, vec![done("Too late.").held()]),
        (FAIL, vec![Reply::fail(400, "the model is out of order")]),
        (LIMIT, vec![Reply::fail(429, "the allowance is used up")]),
        (RESUME, vec![done("I remember it well.")]),
        (MOVE, vec![cli.shell("touch moved"), done("The new place is marked.")]),
        (SAFE, vec![cli.write("notes.txt", "notes"), done("The notes are written.")]),
        (FORBIDDEN, vec![cli.shell("true && touch forbidden"), done("I may not.")]),
    ];
    scripts.into_iter().map(|(cue, replies)| Script { cue, title: r#"{"title": "Marks"}"#, replies }).collect()
}

struct Journey {
    cli: Cli,
    muster: Muster,
    model: ModelServer,
    session: SessionId,
    pane: PaneId,
}

fn travel(cli: Cli) {
    let (mut muster, model) = (Muster::new(), ModelServer::start(scripts(cli)));
    let project = muster.repository("shop");
    cli.install(&mut muster, &model, &project);
    muster.write_config("[approvals]\ndeny = ['touch forbidden']\n");
    let config = muster.root().join(cli.config_file());
    let mut own_config = fs::read_to_string(&config).unwrap();

    let new = ["session", "new", "--repo", "shop", "--worktree", "marks", "--force", "--agent", cli.name()];
    // In these modes they ask before they write a file.
    let mode: &[&str] = [&["--mode", "manual"][..], &["--mode", "read-only"], &[], &[]][cli as usize];
    let session = muster.run(&[&new[..], mode, &["--instructions", INSTRUCTIONS, "--prompt", GREET]].concat());
    let session = session.trim().parse().unwrap();
    let pane = muster.session(session).pane();
    if cli == Cli::Codex {
        let is_trust = |agent: &Agent| agent.prompt.as_ref().is_some_and(|prompt| prompt.need == Need::Trust);
        assert!(wait_for_agent(&muster, pane, "the hooks' review", is_trust).prompt.unwrap().answers.is_empty());
        assert_eq!(fs::read_to_string(&config).unwrap(), own_config);
        muster.trust_hooks(pane);
    }
    let journey = Journey { cli, muster, model, session, pane };
    journey.first_prompt();
    if cli == Cli::Codex {
        // Codex itself has recorded the user's consent there.
        own_config = fs::read_to_string(&config).unwrap();
    }
    journey.permissions();
    journey.question();
    journey.interrupt();
    journey.error();
    journey.resume();
    journey.change_worktree();
    if cli != Cli::Gemini {
        journey.rules();
        journey.rate_limit();
    }

    let Journey { muster, .. } = journey;
    let headless =
        muster.command().current_dir(&project).args(["agent", "run", "--agent", cli.name(), RESUME]).output().unwrap();
    assert!(String::from_utf8_lossy(&headless.stdout).contains("I remember it well."), "{headless:?}");
    muster.run(&["daemon", "stop", "--force"]);
    assert_eq!(fs::read_to_string(&config).unwrap(), own_config);
    assert_eq!(fs::read_dir(muster.paths.launches()).unwrap().count(), 0, "the launch's files are gone");
}

impl Journey {
    fn send(&self, text: &str) {
        self.muster.run(&["send", &self.session.to_string(), text]);
    }

    #[track_caller]
    fn expect(&self, state: State) -> Agent {
        wait_for_agent(&self.muster, self.pane, &format!("the agent to be {state:?}"), |agent| agent.state == state)
    }

    #[track_caller]
    fn finishes_with(&self, text: &str) {
        self.muster.wait_for_text(self.pane, text);
        self.expect(State::Done);
    }

    #[track_caller]
    fn remembers(&self, cue: &str) {
        assert!(self.model.heard(cue).unwrap().request.contains("Hello, cart."), "the conversation is lost");
    }

    fn file(&self, name: &str) -> PathBuf {
        self.muster.session(self.session).path.join(name)
    }

    /// The worktree inherits the trust in its repository, so the prompt goes in with no dialog.
    fn first_prompt(&self) {
        let heard = self.muster.wait_for("the first prompt", || self.model.heard(GREET));
        let instructions = json!(INSTRUCTIONS).to_string();
        assert_eq!(heard.request.contains(instructions.trim_matches('"')), self.cli != Cli::Gemini);
        assert_eq!(self.expect(State::Working).agent, self.cli.name());
        self.model.release(GREET);
        self.finishes_with("Hello, cart.");
        let mode = [Some("manual"), Some("read-only"), Some("build"), Some("default")][self.cli as usize];
        wait_for_agent(&self.muster, self.pane, "the mode", |agent| agent.mode.as_deref() == mode && !agent.bypasses);
    }

    fn permissions(&self) {
        let Self { muster, pane, .. } = self;
        self.send(APPROVE);
        let first = wait_for_prompt(muster, *pane, "touch approved");
        assert_eq!((first.need, &first.answers[..]), (Need::Permission, &["approve".to_owned(), "deny".into()][..]));
        assert!(!self.file("approved").exists());
        answer(muster, *pane, &first, "approve");
        muster.wait_for("the approved command", || self.file("approved").exists());
        self.expect(State::Working);
        self.model.release(APPROVE);
        self.finishes_with("It is marked.");

        self.send(DENY);
        let second = wait_for_prompt(muster, *pane, "touch denied");
        let stale = ["agent", "answer", &pane.to_string(), "approve", "--prompt", &first.number.to_string()];
        muster.fails(&stale, "waits no longer");
        answer(muster, *pane, &second, "deny");
        self.expect(State::Idle);
        assert!(!self.file("denied").exists());
    }

    fn question(&self) {
        let switch_to = |mode: Option<&str>| {
            if self.cli == Cli::Codex {
                self.muster.send(self.pane, &["--key", "shift+tab"]);
                wait_for_agent(&self.muster, self.pane, "the mode", |agent| agent.mode.as_deref() == mode);
            }
        };
        switch_to(Some("plan"));
        self.send(ASK);
        let prompt = wait_for_prompt(&self.muster, self.pane, "Which one suits you?");
        assert_eq!((prompt.need, &prompt.answers[..]), (Need::Question, &["1".to_owned(), "2".into()][..]));
        assert!(prompt.detail.contains("A file"), "{}", prompt.detail);
        answer(&self.muster, self.pane, &prompt, "2");
        self.finishes_with("A good choice.");
        assert!(self.model.heard(ASK).unwrap().tool_results[0].contains("SQLite"));
        switch_to(Some("read-only"));
    }

    fn interrupt(&self) {
        self.send(DAWDLE);
        self.muster.wait_for("the long turn", || self.model.heard(DAWDLE));
        self.expect(State::Working);
        self.muster.run(&["agent", "interrupt", &self.pane.to_string()]);
        self.expect(State::Idle);
        if self.cli == Cli::Claude {
            // It puts a prompt that had no answer back into its input.
            self.muster.wait_for_text(self.pane, &format!("─\n❯\u{a0}{DAWDLE}"));
            self.muster.send(self.pane, &["--key", "ctrl+u"]);
        }
    }

    fn error(&self) {
        self.send(FAIL);
        let agent = self.expect(State::Error);
        assert!(agent.trouble.is_none(), "{agent:?}");
        self.muster.wait_for_text(self.pane, "out of order");
        let explanation = self.muster.run(&["agent", "explain", &self.pane.to_string()]);
        let source = ["OSC 7501", "OSC 7501", "hooks", "screen"][self.cli as usize];
        assert!(explanation.contains(&format!("* {source:9} error")), "{explanation}");
    }

    fn resume(&self) {
        self.muster.run(&["daemon", "stop", "--force"]);
        self.muster.change_session("resume", self.session, &[]);
        self.expect(State::Idle);
        self.send(RESUME);
        self.finishes_with("I remember it well.");
        self.remembers(RESUME);
    }

    fn change_worktree(&self) {
        let (before, old) = (self.muster.pane(self.pane).pid, self.file("moved"));
        self.muster.change_session("switch", self.session, &["--worktree", "elsewhere"]);
        self.muster.wait_for("the new start", || self.muster.pane(self.pane).pid != before);
        self.send(MOVE);
        answer(&self.muster, self.pane, &wait_for_prompt(&self.muster, self.pane, "touch moved"), "approve");
        self.finishes_with("The new place is marked.");
        assert!(self.file("moved").exists() && !old.exists());
        self.remembers(MOVE);
    }

    fn rules(&self) {
        self.muster.change_session("approvals", self.session, &["safe"]);
        self.send(SAFE);
        self.finishes_with("The notes are written.");
        assert!(self.file("notes.txt").exists());

        self.send(FORBIDDEN);
        self.finishes_with("I may not.");
        assert!(!self.file("forbidden").exists());
        assert!(self.model.heard(FORBIDDEN).unwrap().tool_results[0].contains("Muster"));
    }

    fn rate_limit(&self) {
        self.send(LIMIT);
        let is_limited = |agent: &Agent| agent.trouble.as_deref() == Some("rate-limited");
        let agent = wait_for_agent(&self.muster, self.pane, "the rate limit", is_limited);
        let go_on = ["agent", "go-on", &self.pane.to_string()];
        // Claude Code names the reset only for a subscription.
        if self.cli == Cli::Claude {
            assert!(agent.message.unwrap().contains("the allowance is used up"));
            return self.muster.fails(&go_on, "whose end is known");
        }
        let minutes = Time(agent.resets.unwrap()).since(Time::now()).as_secs() / 60;
        assert!((50..=60).contains(&minutes), "{agent:?}");
        self.muster.run(&go_on);
        wait_for_agent(&self.muster, self.pane, "the promise to go on", |agent| agent.goes_on);
    }
}
