//! `muster demo`, played to its end with the real bus, worktrees and git.

use std::fs;
use std::path::Path;

use muster::base::{PaneId, SessionId};
use muster::model::action::Action;
use muster::model::mail::Message;
use muster::model::team::{TaskStatus, TeamView};
use muster::protocol::{BusReply, BusRequest, Errand, Event, Opening, Reply, Request};
use serde_json::Value;

use crate::support::muster::Muster;
use crate::support::sessions::{Session, git};
use crate::support::stand_in::StandIn;

/// For a user with no name in git, whose every commit would fail, and whose home is a repository.
fn fussy_user() -> Muster {
    let mut muster = Muster::for_sessions();
    muster.set_variable("MUSTER_DEMO_SPEED", "100");
    let root = muster.root().to_owned();
    git(&root, &["init", "--initial-branch=own"]);
    for hook in ["pre-commit", "post-checkout"] {
        muster.write_program(format!("hooks/{hook}"), "#!/bin/sh\ntouch \"$HOME/hooked\"\nexit 1\n");
    }
    let settings =
        "[commit]\ngpgSign = true\n[merge]\nff = only\n[user]\nuseConfigOnly = true\n[core]\nhooksPath = ~/hooks\n";
    muster.write(".gitconfig", settings);
    muster.write(".config/git/ignore", "*.awk\n");
    muster.set_variable("GIT_DIR", root.join("shop/.git"));
    muster
}

fn start(muster: &Muster, agents: &str) -> Session {
    muster.session(muster.run(&["demo", "--agents", agents]).trim().parse().unwrap())
}

fn view(muster: &Muster, id: SessionId) -> TeamView {
    match muster.connect().call(Request::Bus(id, BusRequest::Look { since: None })).unwrap() {
        Reply::Bus(BusReply::View(view)) => view,
        other => panic!("{other:?} is no view"),
    }
}

fn wait_for_prompt(muster: &Muster) -> PaneId {
    muster.wait_for("a prompt that can be answered", || {
        let agents: Vec<Value> = serde_json::from_str(&muster.run(&["agent", "status", "--json"])).unwrap();
        let asking = agents.iter().find(|agent| agent["prompt"]["answers"][0] == "approve")?;
        assert!(asking["prompt"]["detail"].as_str().unwrap().contains("chmod +x"));
        serde_json::from_value(asking["pane"].clone()).ok()
    })
}

fn finish_round(muster: &Muster, session: &Session, answer: &str, tally: &str) {
    muster.run(&["agent", "answer", &wait_for_prompt(muster).to_string(), answer]);
    muster.wait_for("the lead to sum up", || {
        let screen = muster.run(&["pane", "read", "--history", &session.pane().to_string()]);
        screen.split_whitespace().collect::<Vec<_>>().join(" ").contains(&format!("Tests: {tally}, 0 failed"))
    });
    assert!(view(muster, session.id).tasks.iter().all(|task| task.status == TaskStatus::Done));
}

fn executables(repository: &Path) -> usize {
    git(repository, &["ls-files", "--stage"]).matches("100755").count()
}

#[test]
fn the_demo_plays_its_rounds_and_leaves_the_users_repositories_alone() {
    let muster = fussy_user();
    let session = start(&muster, "5");
    finish_round(&muster, &session, "approve", "6 passed");

    let (repository, tasks) = (&session.path, view(&muster, session.id).tasks);
    assert_eq!(tasks.iter().map(|task| task.plan.depends_on.len()).collect::<Vec<_>>(), [0, 0, 0, 0, 0, 0, 3, 3, 2]);
    assert_eq!(tasks[8].holder.as_ref().unwrap().name, "reviewer");
    assert_eq!(tasks[8].result.as_deref(), Some("Approved 8 commits: 6 passed, 0 failed."));
    assert_eq!(git(repository, &["worktree", "list"]).lines().count(), 5);
    assert_eq!(git(repository, &["branch", "--no-merged"]) + &git(repository, &["status", "--porcelain"]), "");
    let log = git(repository, &["log", "--format=%an: %s"]);
    assert!(
        log.contains("lead: Correct the test of feet to metres") && log.contains(": Convert feet to metres"),
        "{log}"
    );
    let guide = fs::read_to_string(repository.join("docs/length-1.md")).unwrap();
    assert!(guide.contains("12 miles are 19.3121 kilometres"), "{guide}");
    assert_eq!(executables(repository), 1);

    muster.run(&["send", &format!("{}/builder-2", session.id), "More, please"]);
    finish_round(&muster, &session, "deny", "12 passed");
    assert_eq!(executables(repository), 1, "a command that is denied does not run");

    assert!(!muster.root().join("hooked").exists());
    assert_eq!(git(&muster.root().join("shop"), &["rev-list", "--all", "--count"]), "1\n");
    assert_eq!(git(muster.root(), &["rev-list", "--all", "--count"]), "0\n");
}

#[test]
fn a_demo_of_any_size_replaces_the_one_before_and_can_be_deleted_wholly() {
    let muster = fussy_user();
    for agents in ["2", "1"] {
        let session = start(&muster, agents);
        assert_eq!((muster.sessions().len(), session.members.len().to_string()), (1, agents.to_owned()));
        finish_round(&muster, &session, "approve", "6 passed");
    }

    let session = start(&muster, "40");
    let window = StandIn::window(&muster, Opening::Resume(muster.launch(&["sh"])));
    assert_eq!(window.desk.as_ref().unwrap().session, Some(session.id));
    let is_wall = |event: &Event| matches!(event, Event::Asked { errand: Errand::Action(Action::Wall), .. });
    assert!(window.events.iter().any(is_wall));
    drop(window);

    finish_round(&muster, &session, "approve", "60 passed");
    muster.wait_for("the whole team", || muster.session(session.id).members.len() == 40);
    let has_failed = |message: &Message| message.text.contains("cannot be started");
    assert!(!view(&muster, session.id).messages.iter().any(has_failed));
    muster.run(&["demo", "--remove"]);
    assert!(muster.sessions().is_empty() && muster.panes().is_empty() && !session.path.exists());
    assert_eq!(muster.run(&["workspace", "list", "--json"]).trim(), "[]");
    assert_eq!(fs::read_dir(muster.paths.worktrees()).unwrap().count(), 0);
    muster.run(&["demo", "--remove"]);
}

#[test]
fn no_session_commit_or_file_of_the_users_is_deleted_with_a_demo_unless_forced() {
    let muster = Muster::for_sessions();
    let demo = start(&muster, "2");
    let worktree = &muster.wait_for("its worktree", || muster.session(demo.id).members.pop()).path;
    let refuses = |cause: &str| {
        muster.fails(&["demo"], cause);
        muster.fails(&["demo", "--remove"], cause);
        assert_eq!(muster.session(demo.id).phase, demo.phase);
    };
    // It rests meanwhile, so that its git and the test's do not meet.
    muster.change_session("sleep", demo.id, &[]);
    muster.write(worktree.join("my ideas.txt"), "Furlongs\n");
    refuses("/my ideas.txt\" is not the demo's own");
    git(worktree, &["add", "my ideas.txt"]);
    git(worktree, &["commit", "-m", "Mine"]);
    refuses(&format!("the commit {}", git(worktree, &["rev-parse", "--short", "HEAD"]).trim()));
    let own = muster.new_session(&["--repo", demo.path.to_str().unwrap()]);
    refuses(&format!("the agent pretend in session {}", own.id));

    muster.run(&["demo", "--remove", "--force"]);
    assert!(muster.sessions().is_empty() && !worktree.exists());
}

#[test]
fn the_team_goes_on_after_the_daemon_is_stopped() {
    let muster = fussy_user();
    let session = start(&muster, "3");
    wait_for_prompt(&muster);
    muster.run(&["daemon", "stop", "--force"]);
    muster.change_session("resume", session.id, &[]);
    finish_round(&muster, &session, "approve", "6 passed");
}

#[test]
fn the_scripted_agent_is_not_offered_and_works_nowhere_else() {
    let mut muster = Muster::for_sessions();
    assert!(!muster.run(&["agent", "list"]).contains("demo"));
    muster.fails(&["demo", "--agents", "257"], "1..=256");
    muster.write(muster.paths.config_directory.join("profiles/own.toml"), "lead = 'a'\n[[member]]\nname = 'a'\n");
    let id = muster.run(&["session", "new", "--repo", "shop", "--profile", "own", "--agent", "muster-demo"]);
    muster.wait_for_text(muster.session(id.trim().parse().unwrap()).pane(), "works only in the scratch repository");
    muster.set_variable("MUSTER_DEMO_SPEED", "fast");
    muster.fails(&["demo"], "must be a number");
}
