//! Sessions in windows, and after the daemon has ended.

use std::os::unix::fs::PermissionsExt;

use muster::base::geometry::Direction;
use muster::base::{PaneId, SessionId};
use muster::model::layout::{LayoutCommand, Place};
use muster::model::pane::{Launch, State};
use muster::protocol::{Event, Opening, Request, SessionRequest};
use rustix::process::Signal;

use crate::support::muster::{Muster, process_exists, signal};
use crate::support::stand_in::StandIn;

fn window(muster: &Muster) -> StandIn {
    StandIn::window(muster, Opening::Resume(muster.launch(&[])))
}

fn show(window: &mut StandIn, session: Option<SessionId>) {
    window.call(Request::Session(SessionRequest::Show(session)));
    assert_eq!(window.desk.as_ref().unwrap().session, session);
}

fn split(muster: &Muster, window: &mut StandIn) -> PaneId {
    window.new_pane(Launch { directory: None, ..muster.launch(&[]) }, Place::Beside(Direction::Right))
}

#[test]
fn each_session_has_its_own_layout_and_switching_resizes_nothing() {
    let muster = Muster::for_sessions();
    let mut window = window(&muster);
    let loose = window.focused();
    let [first, second] = ["one", "two"].map(|branch| muster.new_session(&["--repo", "shop", "--worktree", branch]));
    assert_eq!(window.focused(), loose, "a script's session does not take the window");
    show(&mut window, Some(first.id));
    let shell = split(&muster, &mut window);
    muster.enter(shell, "echo $PWD $MUSTER_SESSION >~/where");
    assert_eq!(muster.wait_for_file("where"), format!("{} 1", first.path.display()));

    let sizes = |muster: &Muster| muster.panes().iter().map(|pane| (pane.columns, pane.rows)).collect::<Vec<_>>();
    let before = sizes(&muster);
    show(&mut window, Some(second.id));
    assert_eq!(window.desk.as_ref().unwrap().panes(), [second.pane()]);
    window.call(Request::Show(loose));
    assert_eq!(window.desk.as_ref().unwrap().panes(), [loose]);
    window.call(Request::Show(shell));
    assert_eq!((window.desk.as_ref().unwrap().panes(), sizes(&muster)), (vec![first.pane(), shell], before));

    let moved = muster.change_session("switch", first.id, &["--worktree", "three"]);
    let later = split(&muster, &mut window);
    assert_eq!(muster.pane(later).cwd, moved.path);
}

#[test]
fn a_window_gives_up_a_session_that_another_takes_or_that_is_archived() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    let mut first = window(&muster);
    assert_eq!(first.focused(), session.pane(), "with nothing else to show, a window opens on the session");
    let mut second = window(&muster);
    show(&mut second, Some(session.id));
    first.listen_until("another desk", |first| first.desk.as_ref().unwrap().session.is_none());
    muster.change_session("archive", session.id, &[]);
    second.listen_until("another desk", |second| second.desk.as_ref().unwrap().session.is_none());
}

#[test]
fn a_member_whose_pane_was_closed_comes_back_when_it_is_resumed() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    let both = muster.change_session("add", session.id, &["--agent", "pretend"]);
    assert_eq!(both.members[1].name, "pretend-2");
    muster.run(&["pane", "close", &session.pane().to_string()]);
    assert_eq!(muster.session(session.id).members[0].state, State::Exited);
    muster.change_session("resume", session.id, &[]);
    muster.wait_for_state(session.pane(), State::Idle);
}

#[test]
fn after_a_power_cut_layout_and_scrollback_are_back_and_agents_wait_until_wanted() {
    let mut muster = Muster::for_sessions();
    muster.set_variable("API_KEY", "hunter2");
    let hidden = muster.new_session(&["--repo", "shop", "--worktree", "hidden"]);
    let shown = muster.new_session(&["--repo", "shop", "--worktree", "shown", "--", "--own-flag"]);
    muster.change_session("pin", shown.id, &[]);
    let mut before = window(&muster);
    show(&mut before, Some(shown.id));
    let shell = split(&muster, &mut before);
    before.call(Request::Layout(LayoutCommand::Resize(Direction::Left)));
    muster.enter(shell, r"cd src; seq 3000; printf '\033[31m%s\n' zebra$((1+1))");
    muster.enter(hidden.pane(), "echo okapi$((1+1))");
    let stored = || {
        ["muster.db", "muster.db-wal"]
            .map(|name| std::fs::read(muster.paths.state_directory.join(name)).unwrap())
            .concat()
    };
    let holds = |word: &str| memchr::memmem::find(&stored(), word.as_bytes()).is_some();
    let database = rusqlite::Connection::open(muster.paths.database()).unwrap();
    muster.wait_for("both to be stored", || {
        let mut query = database.prepare("SELECT text FROM scrollback").unwrap();
        let texts = query.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap();
        let all: Vec<u8> =
            texts.flat_map(|text| lz4_flex::block::decompress_size_prepended(&text.unwrap()).unwrap()).collect();
        ["zebra2", "okapi2"].iter().all(|word| String::from_utf8_lossy(&all).contains(word))
    });
    drop(database);
    assert!(!holds("hunter2"), "no environment is stored");
    assert_eq!(muster.paths.database().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let daemon = muster.daemon_pid().unwrap();
    signal(daemon, Signal::KILL);
    muster
        .wait_for("the daemon to end", || !process_exists(daemon) || muster::host::process::describe(daemon).is_none());

    assert!(
        muster
            .sessions()
            .iter()
            .map(|session| (session.pinned, session.state))
            .eq([(false, State::Exited), (true, State::Exited)])
    );
    assert!(muster.script("cat") > shell, "no stored pane's id is given out");
    muster.run(&["pane", "close", &(shell.0 + 1).to_string()]);
    let mut after = window(&muster);
    assert_eq!(after.desk.as_ref().unwrap().tabs, before.desk.as_ref().unwrap().tabs);
    let history = muster.run(&["pane", "read", &shell.to_string(), "--history"]);
    assert!(history.contains("\n1\n2\n3\n") && history.contains("\n3000\nzebra2\n"));
    after.listen_until("the shell", |after| after.panes[&shell].exit.is_none());
    assert_eq!(muster.pane(shell).cwd, shown.path.join("src"));
    muster.wait_for_session(shown.id, "idle");
    assert!(muster.read(hidden.pane()).contains("okapi2") && muster.session(hidden.id).members[0].asleep);
    assert_eq!(muster.starts()[2..], [format!("{} --own-flag", shown.path.display())]);
}

#[test]
fn a_shell_that_is_killed_keeps_its_place_and_one_that_exits_does_not() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    let mut window = window(&muster);
    let [killed, left] = [(); 2].map(|()| split(&muster, &mut window));
    signal(muster.pane(killed).pid, Signal::HUP);
    muster.enter(left, "exit 1");
    window
        .listen_until("both ends", |window| window.panes[&killed].exit.is_some() && !window.panes.contains_key(&left));
    window.call(Request::Session(SessionRequest::Wake(killed)));
    assert_eq!(
        (window.desk.as_ref().unwrap().panes(), &window.panes[&killed].exit),
        (vec![session.pane(), killed], &None)
    );
}

#[test]
fn the_first_window_can_resume_them_all() {
    let muster = Muster::for_sessions();
    let sessions = [(); 3].map(|()| muster.new_session(&["--repo", "shop"]));
    muster.change_session("archive", sessions[0].id, &[]);
    muster.run(&["daemon", "stop", "--force"]);
    muster.write_config("[sessions]\nresume_all = true");
    let _window = window(&muster);
    for session in &sessions[1..] {
        muster.wait_for_session(session.id, "idle");
        assert_eq!(muster.read(session.pane()).matches("ready").count(), 2, "stopping saves the scrollback");
    }
    assert_eq!(muster.starts().len(), 5);
}

#[test]
fn a_damaged_or_newer_database_is_left_alone_and_panes_still_work() {
    let muster = Muster::for_sessions();
    muster.new_session(&["--repo", "shop"]);
    muster.run(&["daemon", "stop", "--force"]);
    rusqlite::Connection::open(muster.paths.database()).unwrap().pragma_update(None, "user_version", 999).unwrap();
    muster.fails(&["session", "list"], "a later version of Muster wrote it");
    muster.run(&["daemon", "stop"]);
    muster.write(muster.paths.database(), "not a database, but long enough to have a header".repeat(20));
    muster.fails(&["session", "new", "--repo", "shop"], "muster.db");
    muster.wait_for_text(muster.script("echo alive; cat"), "alive");
    assert!(
        matches!(StandIn::observer(&muster).events.iter().find(|event| matches!(event, Event::Failed(_))), Some(Event::Failed(cause)) if cause.contains("not a database"))
    );
    assert!(std::fs::read_to_string(muster.paths.database()).unwrap().starts_with("not a database"));
}

/// The files are in a stored form, so that a change to the types which strands users' data fails here.
fn with_database(rows: &str) -> Muster {
    let muster = Muster::for_sessions();
    std::fs::create_dir_all(&muster.paths.state_directory).unwrap();
    let rows = rows.replace("/shop", &muster.root().join("shop").display().to_string());
    rusqlite::Connection::open(muster.paths.database()).unwrap().execute_batch(&rows).unwrap();
    muster
}

fn listed(muster: &Muster, command: &[&str], field: &str) -> Vec<String> {
    let all: Vec<serde_json::Value> = serde_json::from_str(&muster.run(&[command, &["1", "--json"]].concat())).unwrap();
    all.iter().map(|each| format!("{} {}", each[field].as_str().unwrap(), each["status"].as_str().unwrap())).collect()
}

#[test]
fn stored_messages_open_and_their_ids_go_on() {
    let muster = with_database(concat!(include_str!("../data/sessions-1.sql"), include_str!("../data/messages-3.sql")));
    assert_eq!(listed(&muster, &["mail"], "text"), ["Add a test. queued"]);
    let session = muster.new_session(&[]).id.to_string();
    assert_eq!(muster.run(&["send", &session, "And another."]), "9\n");
}

#[test]
fn a_stored_team_opens() {
    let muster = with_database(include_str!("../data/teams-5.sql"));
    let mut mail = listed(&muster, &["mail"], "text");
    // It is kept for only 30 days.
    mail.retain(|each| each != "read read");
    assert_eq!(mail, ["Fix the cart queued", "unread queued"]);
    assert_eq!(listed(&muster, &["task", "list"], "title"), ["Parser claimed", "Docs pending"]);
    assert_eq!(muster.run(&["task", "add", "1", "More", "--require", "rust"]), "3\n");
}

#[test]
fn the_first_stored_form_opens() {
    let muster = with_database(include_str!("../data/sessions-1.sql"));
    let shop = muster.root().join("shop");
    let [open, removed] = <[_; 2]>::try_from(muster.sessions()).unwrap();
    assert_eq!(
        (&*open.title, open.pinned, open.ports, &open.path),
        ("Fix the cart", true, Some([20_000, 20_019]), &shop)
    );
    assert_eq!((&*removed.title, &*removed.phase, removed.kept_bytes), ("Old work", "removed", 4096));
    assert_eq!(muster.read(open.pane()).trim_end(), "earlier\nwords");
    let window = window(&muster);
    let tab = window.desk.as_ref().unwrap().tab().unwrap();
    assert_eq!((tab.name.as_deref(), tab.panes(), tab.focus), (Some("main"), vec![PaneId(4), PaneId(9)], PaneId(9)));
}
