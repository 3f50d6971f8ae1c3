//! Sessions through the command line: where they work, and what becomes of them.

use muster::host::process;
use muster::model::pane::State;

use crate::support::muster::Muster;
use crate::support::sessions::git;

#[test]
fn each_session_gets_a_branch_a_worktree_and_ports_of_its_own() {
    let muster = Muster::for_sessions();
    let first =
        muster.new_session(&["--repo", "shop", "--worktree", "--title", "Fix the cart!", "--", "--fast", "a b"]);
    let second = muster.new_session(&["--repo", "shop/src", "--worktree", "--title", "Fix the cart?"]);
    assert_eq!([first.branch.as_deref(), second.branch.as_deref()], [Some("fix-the-cart"), Some("fix-the-cart-2")]);
    assert!(first.path.join("src/cart.txt").is_file() && second.path.join("cart.txt").is_file());
    assert_eq!(muster.starts(), [format!("{} --fast a b", first.path.display()), second.path.display().to_string()]);
    let ([low, high], [next, _]) = (first.ports.unwrap(), second.ports.unwrap());
    assert!(high == low + 19 && next > high);
    muster.wait_for_text(second.pane(), &format!("ready on port {next}"));
    assert_eq!(git(&muster.root().join("shop"), &["status", "--short", "--branch", "--ignored"]), "## main\n");
}

#[test]
fn a_plain_folder_needs_no_repository_and_bad_requests_leave_nothing() {
    let muster = Muster::for_sessions();
    muster.write("notes/a", "");
    let session = muster.new_session(&["--repo", "notes"]);
    assert_eq!((&session.path, &session.branch, &*session.title), (&muster.root().join("notes"), &None, "pretend"));
    let new = |arguments: &[&str], cause| {
        muster.fails(&[&["session", "new", "--agent", "pretend"], arguments].concat(), cause)
    };
    new(&["--repo", "absent"], "absent");
    new(&["--repo", "notes", "--worktree", "fix"], "not in a git repository");
    new(&["--repo", "shop", "--worktree", "fix", "--base", "nowhere"], "nowhere");
    new(&["--repo", "shop", "--worktree", "a..b"], "a..b");
    new(&["--repo", "shop", "--adopt", "notes"], "is not a worktree of");
    muster.fails(&["session", "archive", "7"], "there is no session 7");
    muster
        .fails(&["session", "wait", "1", "--state", "blocked", "--timeout", "0.05"], "the state of session 1 is idle");
    assert_eq!((muster.sessions().len(), git(&muster.root().join("shop"), &["branch"]).as_str()), (1, "* main\n"));
}

#[test]
fn worktrees_made_elsewhere_are_adopted_and_shared_ones_are_never_taken() {
    let muster = Muster::for_sessions();
    let (shop, outside) = (muster.root().join("shop"), muster.root().join("outside"));
    git(&shop, &["worktree", "add", "-b", "theirs", "../outside"]);
    let by_branch = muster.new_session(&["--repo", "shop", "--worktree", "theirs"]);
    let by_folder = muster.new_session(&["--repo", "outside"]);
    let in_main = muster.new_session(&["--repo", "shop", "--worktree", "main"]);
    assert_eq!([&by_branch.path, &by_folder.path, &in_main.path], [&outside, &outside, &shop]);
    assert_eq!(muster.run(&["workspace", "list"]).lines().count(), 2, "a heading, and one workspace");

    git(&shop, &["remote", "add", "origin", "."]);
    git(&shop, &["fetch", "origin"]);
    assert_eq!(muster.new_session(&["--repo", "shop", "--worktree", "origin/main"]).path, shop);

    muster.write("outside/draft", "work");
    muster.run(&["session", "remove", "1", "3"]);
    assert!(outside.join("draft").exists() && shop.join("src/cart.txt").exists());
    assert!(muster.change_session("remove", by_folder.id, &[]).kept_bytes > 0 && !outside.exists());
    muster.fails(&["session", "restore", "1"], "restore that first");
    muster.change_session("restore", by_folder.id, &[]);
    assert_eq!(muster.change_session("restore", by_branch.id, &[]).phase, "open");
    assert!(outside.join("draft").exists());
}

#[test]
fn a_session_spans_repositories_under_one_branch_or_is_not_made() {
    let muster = Muster::for_sessions();
    let web = muster.repository("web");
    let both = ["--repo", "shop", "--repo", "web", "--worktree", "checkout"];
    git(&muster.root().join("shop"), &["tag", "only-here"]);
    muster.fails(&[&["session", "new", "--agent", "pretend", "--base", "only-here"], &both[..]].concat(), "only-here");
    assert_eq!(git(&muster.root().join("shop"), &["branch"]), "* main\n");

    let session = muster.new_session(&both);
    assert!(session.paths.iter().map(|path| git(path, &["branch", "--show-current"])).eq(["checkout\n"; 2]));
    muster.write(session.paths[1].join("page"), "new");
    muster.change_session("remove", session.id, &[]);
    assert_eq!(git(&web, &["worktree", "list"]).lines().count(), 1);
    assert!(muster.change_session("restore", session.id, &[]).paths[1].join("page").exists());
}

#[test]
fn a_worktree_that_was_deleted_elsewhere_is_shown_and_made_again() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop", "--worktree", "fix"]);
    git(&session.path, &["commit", "--allow-empty", "-m", "Kept"]);
    muster.change_session("sleep", session.id, &[]);
    std::fs::remove_dir_all(&session.path).unwrap();
    assert!(muster.session(session.id).missing);
    muster.fails(&["session", "resume", "1"], "is gone");
    assert!(!muster.change_session("restore", session.id, &[]).missing);
    assert_eq!(git(&session.path, &["log", "-1", "--format=%s"]), "Kept\n");
    muster.wait_for_session(session.id, "idle");
}

#[test]
fn the_set_up_command_runs_first_and_only_as_it_was_trusted() {
    let muster = Muster::for_sessions();
    let setup = |command: &str| {
        muster.write("shop/.muster/config.toml", format!("\u{feff}[Worktree]\r\n\r\nsetup = '{command}'\r\n"))
    };
    let made = |name: &str, more: &[&str]| {
        let session = muster.new_session(&[&["--repo", "shop", "--worktree", name], more].concat());
        std::fs::read_to_string(session.path.join("made")).ok()
    };
    setup(r#"test -d "$MUSTER_MAIN_CHECKOUT/.git" && echo once >>made"#);
    assert_eq!(made("untrusted", &[]), None);
    assert_eq!(made("trusted", &["--trust"]).as_deref(), Some("once\n"));
    assert_eq!(made("trusted", &[]).as_deref(), Some("once\n"), "a worktree that exists is set up already");
    assert_eq!(made("later", &[]).as_deref(), Some("once\n"));
    setup("echo broken >made; cat made; exit 3");
    assert_eq!(made("changed", &[]), None);

    muster.run(&["workspace", "trust", "shop"]);
    let id =
        muster.run(&["session", "new", "--agent", "pretend", "--repo", "shop", "--worktree"]).trim().parse().unwrap();
    let failed = muster.wait_for_session(id, "exited");
    assert_eq!(muster.pane(failed.pane()).exit_code, Some(3));
    muster.change_session("resume", id, &[]);
    assert!(muster.wait_for_text(failed.pane(), "ready").starts_with("broken\n┄┄┄┄\nready"));

    muster.write("shop/.muster/config.toml", "[worktree]\nsetpu = 'make'");
    muster.fails(&["session", "new", "--agent", "pretend", "--repo", "shop", "--worktree"], "config.toml:2");
}

#[test]
fn an_agent_follows_a_switch_once_its_turn_is_over() {
    let muster = Muster::for_sessions();
    muster.write("shop/.muster/config.toml", "[worktree]\nsetup = 'wc -l <~/starts >starts-before'");
    let before = muster.new_session(&["--repo", "shop", "--trust", "--", "--flag"]);
    muster.enter(before.pane(), "until [ -e ~/go ]; do sleep 0.01; done");
    muster.wait_for_session(before.id, "working");
    let after = muster.change_session("switch", before.id, &["--worktree", "other"]);
    assert_eq!((after.branch.as_deref(), after.state, muster.starts().len()), (Some("other"), State::Working, 1));
    muster.write("go", "");
    muster.wait_for("the second start", || muster.starts().len() == 2);
    assert_eq!(muster.starts()[1], format!("{} --flag", after.path.display()));
    assert_eq!(std::fs::read_to_string(after.path.join("starts-before")).unwrap().trim(), "1");
    assert_eq!(muster.wait_for_session(after.id, "idle").pane(), before.pane());
}

#[test]
fn only_an_agent_at_rest_sleeps_and_archiving_ends_any() {
    let muster = Muster::for_sessions();
    let [idle, busy] = [(); 2].map(|()| muster.new_session(&["--repo", "shop"]));
    let [idle_pid, busy_pid] = [&idle, &busy].map(|session| muster.pane(session.pane()).pid);
    muster.enter(busy.pane(), "sleep 1000");
    muster.wait_for_session(busy.id, "working");
    muster.run(&["session", "sleep", "1", "2"]);
    assert!(muster.sessions().iter().map(|session| session.members[0].asleep).eq([true, false]));
    assert!(process::describe(idle_pid).is_none() && muster.read(idle.pane()).contains("ready"));

    muster.run(&["session", "archive", "1", "2"]);
    assert!(process::describe(busy_pid).is_none() && muster.panes().is_empty());
    muster.fails(&["session", "purge", "1"], "is not removed");
    muster.run(&["session", "reopen", "1", "2"]);
    for session in [idle, busy] {
        muster.wait_for_session(session.id, "idle");
        assert_eq!(muster.read(session.pane()).matches("ready").count(), 2);
    }
}

#[test]
fn a_purge_leaves_nothing_but_the_branch() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop", "--worktree", "fix", "--title", "Zebra plans"]);
    muster.enter(session.pane(), "echo okapi >secret");
    muster.wait_for_session(session.id, "done");
    muster.change_session("remove", session.id, &[]);
    muster.fails(&["workspace", "forget", "1"], "still has sessions");
    muster.run(&["session", "purge", "1"]);
    muster.run(&["workspace", "forget", "1"]);
    let search =
        std::process::Command::new("grep").args(["-rlE", "Zebra|okapi"]).arg(&muster.paths.state_directory).output();
    assert_eq!(String::from_utf8_lossy(&search.unwrap().stdout), "");
    assert_eq!(git(&muster.root().join("shop"), &["for-each-ref", "--format=%(refname:short)"]), "fix\nmain\n");
    assert_eq!(muster.new_session(&["--repo", "shop"]).id.0, 2, "no id comes back");
}

#[test]
fn sessions_that_start_together_get_different_branches() {
    let muster = Muster::for_sessions();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| muster.new_session(&["--repo", "shop", "--worktree"]));
        }
    });
    let sessions = muster.sessions();
    let distinct = |key: fn(&crate::support::sessions::Session) -> String| {
        sessions.iter().map(key).collect::<std::collections::BTreeSet<_>>().len()
    };
    assert_eq!([distinct(|each| format!("{:?}", each.branch)), distinct(|each| format!("{:?}", each.ports))], [8, 8]);
    assert_eq!(muster.run(&["workspace", "list"]).lines().count(), 2);
}

#[test]
fn a_launch_that_memory_cannot_hold_warns_a_script_and_asks_a_person() {
    let muster = Muster::for_sessions();
    muster.write(
        muster.paths.config_directory.join("agents/huge.toml"),
        "program = 'pretend'\nmemory_megabytes = 1000000",
    );
    let pane = muster.script("muster session new --agent huge; muster session new --agent huge </dev/null");
    muster.wait_for_text(pane, "Start it anyway?");
    muster.enter(pane, "n");
    muster.wait_for_state(pane, State::Exited);
    assert_eq!((muster.read(pane).matches("1000.0 GB").count(), muster.sessions().len()), (2, 1));
}

#[test]
fn an_agent_may_list_sessions_but_not_start_or_change_them() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    muster.enter(
        session.pane(),
        "for words in list 'approvals 1 full' 'remove 1' new; do muster session $words; done >~/said 2>&1",
    );
    muster.wait_for_session(session.id, "done");
    let said = muster.wait_for_file("said");
    assert!(said.contains("working") && said.matches("agents may not").count() == 3, "{said}");
}

#[test]
fn a_wait_that_follows_a_message_is_for_its_turn() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop", "--prompt", "sleep 0.2; echo first >>~/turns"]);
    let turns = || std::fs::read_to_string(muster.root().join("turns")).unwrap();
    assert_eq!((session.state, turns().as_str()), (State::Done, "first\n"));
    for word in ["second", "third"] {
        muster.run(&["send", "1", &format!("sleep 0.2; echo {word} >>~/turns")]);
    }
    muster.wait_for_session(session.id, "done");
    assert_eq!(turns(), "first\nsecond\nthird\n");

    muster.send(session.pane(), &["a draft"]);
    muster.run(&["send", "1", "held"]);
    muster.run(&["session", "wait", "1", "--state", "done"]);
}

#[test]
fn a_set_up_command_that_was_cut_short_runs_again() {
    let muster = Muster::for_sessions();
    let command = "echo begun >>~/runs; until [ -e ~/go ]; do sleep 0.01; done; touch built";
    muster.write("shop/.muster/config.toml", format!("[worktree]\nsetup = '{command}'"));
    muster.run(&["session", "new", "--agent", "pretend", "--repo", "shop", "--worktree", "--trust"]);
    let (id, runs) = (muster.sessions()[0].id, || muster.wait_for_file("runs").lines().count());
    assert_eq!(runs(), 1);
    muster.change_session("remove", id, &[]);
    muster.change_session("restore", id, &[]);
    muster.wait_for("the second run", || runs() == 2);
    muster.run(&["daemon", "stop", "--force"]);
    muster.fails(&["pane", "send", "1", "x"], "is asleep");
    muster.write("go", "");
    muster.change_session("resume", id, &[]);
    assert!(muster.wait_for_session(id, "idle").path.join("built").exists());
    muster.change_session("sleep", id, &[]);
    muster.change_session("resume", id, &[]);
    muster.wait_for_session(id, "idle");
    assert_eq!((runs(), muster.starts().len()), (3, 2));
}

#[test]
fn a_session_outlives_its_repository_and_can_still_be_purged() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop", "--worktree", "fix"]);
    let (shop, away) = (muster.root().join("shop"), muster.root().join("away"));
    let draft = muster.write(session.path.join("draft"), "work");
    std::fs::rename(&shop, &away).unwrap();
    muster.change_session("remove", session.id, &[]);
    muster.change_session("restore", session.id, &[]);
    std::fs::rename(&away, &shop).unwrap();
    assert!(muster.change_session("remove", session.id, &[]).kept_bytes > 0, "it is still known as a worktree");
    muster.change_session("restore", session.id, &[]);

    std::fs::remove_dir_all(&shop).unwrap();
    muster.run(&["session", "remove", "1"]);
    muster.run(&["session", "purge", "1"]);
    assert!(muster.sessions().is_empty() && draft.exists());
}

#[test]
fn a_wait_outlasts_the_gap_between_a_hook_and_the_state() {
    let muster = Muster::for_sessions();
    let program = r#"#!/bin/sh
while printf '\033]7501;state=done\007'; read -r line; do
    echo '{"hook_event_name": "go"}' | "$MUSTER_HOOK" agent hook
    sleep 0.1; printf '\033]7501;state=working\007'; sleep 0.1; touch ~/finished
done"#;
    muster.write_program("bin/pretend", program);
    let definition = "program = 'pretend'\n[hooks]\ninstall = {}\nevents = { go = 'prompted' }";
    muster.write(muster.paths.config_directory.join("agents/pretend.toml"), definition);
    muster.new_session(&["--repo", "shop", "--prompt", "Go"]);
    assert!(muster.root().join("finished").exists());
}

#[test]
fn a_worktree_stays_while_a_switched_sessions_agent_still_works_there() {
    let muster = Muster::for_sessions();
    let [busy, other] = [(); 2].map(|()| muster.new_session(&["--repo", "shop", "--worktree", "shared"]));
    muster.enter(busy.pane(), "sleep 1000");
    muster.wait_for_session(busy.id, "working");
    muster.change_session("switch", busy.id, &[]);
    muster.change_session("remove", other.id, &[]);
    assert!(busy.path.join("src/cart.txt").exists());
}
