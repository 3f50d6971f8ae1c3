//! What sessions leave running: it is measured, and ends with them and nothing else does.

use std::process::Command;

use muster::base::{PaneId, SessionId};
use muster::host::process;
use muster::model::layout::Place;
use muster::model::session::Usage;
use muster::protocol::{Opening, Reply, Request, SessionReply, SessionRequest};
use rustix::process::Signal;

use crate::support::muster::{Muster, signal};
use crate::support::stand_in::StandIn;

/// `. ~/stray NAME` starts one process of each kind, and each writes its pid to `~/NAME-KIND`.
const STRAY: &str = r#"
stay='echo $$ >"$0"; exec sleep 600'
setsid sh -c "$stay" "$HOME/$name-detached" &
(setsid sh -c "$stay" "$HOME/$name-orphan" &)
(setsid env -i sh -c "$stay" "$HOME/$name-cleared" &)
(setsid sh -c "trap '' HUP TERM; $stay" "$HOME/$name-deaf" &)
setsid env -i prlimit --locks=unlimited sh -c "$stay" "$HOME/$name-unmarked" &
"#;
const KINDS: [&str; 5] = ["detached", "orphan", "cleared", "deaf", "unmarked"];

/// Kills what a failed test leaves.
struct Strays(Vec<process::Process>);

impl Strays {
    fn start(muster: &Muster, pane: PaneId, name: &str) -> Self {
        muster.write("stray", STRAY);
        muster.enter(pane, &format!("name={name}; . ~/stray"));
        let pids = KINDS.map(|kind| muster.wait_for_file(&format!("{name}-{kind}")).parse().unwrap());
        Self(pids.map(|pid| process::describe(pid).unwrap()).into())
    }

    fn living(&self) -> Vec<&'static str> {
        KINDS.into_iter().zip(&self.0).filter(|(_, stray)| lives(stray)).map(|(kind, _)| kind).collect()
    }
}

fn lives(stray: &process::Process) -> bool {
    process::describe(stray.pid).is_some_and(|now| now.started == stray.started)
}

impl Drop for Strays {
    fn drop(&mut self) {
        self.0.iter().filter(|stray| lives(stray)).for_each(|stray| signal(stray.pid, Signal::KILL));
    }
}

fn shell_in(muster: &Muster, session: SessionId) -> (StandIn, PaneId) {
    let mut window = StandIn::window(muster, Opening::Resume(muster.launch(&[])));
    window.call(Request::Session(SessionRequest::Show(Some(session))));
    let pane = window.new_pane(muster.launch(&[]), Place::Anywhere);
    (window, pane)
}

#[test]
fn archiving_ends_every_descendant_and_no_other_process() {
    let (muster, elsewhere) = (Muster::for_sessions(), Muster::for_sessions());
    let [ours, other, twin] = [&muster, &muster, &elsewhere].map(|muster| muster.new_session(&["--repo", "shop"]));
    assert_eq!(ours.id, twin.id);
    let strays = Strays::start(&muster, ours.pane(), "ours");
    let spared = [Strays::start(&muster, other.pane(), "other"), Strays::start(&elsewhere, twin.pane(), "twin")];

    // A client with the session's variables starts a pane of no session, and a process that is not Muster's.
    muster.enter(ours.pane(), "echo $MUSTER_MARK >~/mark");
    let inherited = [("MUSTER_MARK", muster.wait_for_file("mark")), ("MUSTER_SESSION", ours.id.to_string())];
    let plain =
        ["pane", "new", "--size", "80x24", "--", "sh", "-c", "echo [$MUSTER_MARK$MUSTER_SESSION] $$ >plain; read x"];
    assert!(muster.command().args(plain).envs(inherited.clone()).output().unwrap().status.success());
    let plain: u32 = muster.wait_for_file("plain").strip_prefix("[] ").unwrap().parse().unwrap();
    let mut stranger = Command::new("cat").envs(inherited).stdin(std::process::Stdio::piped()).spawn().unwrap();

    muster.change_session("archive", ours.id, &[]);
    assert_eq!(strays.living(), [""; 0]);
    assert!(spared.iter().all(|strays| strays.living() == KINDS) && process::describe(plain).is_some());
    assert!(stranger.wait().unwrap().success());

    muster.run(&["daemon", "stop", "--force"]);
    assert_eq!(spared.each_ref().map(|strays| strays.living().len()), [0, KINDS.len()]);
}

#[test]
fn sleeping_and_closing_a_pane_end_only_what_that_pane_started() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    let (_window, shell) = shell_in(&muster, session.id);
    let (of_agent, of_shell) =
        (Strays::start(&muster, session.pane(), "agent"), Strays::start(&muster, shell, "shell"));
    muster.wait_for_session(session.id, "done,idle");
    muster.change_session("sleep", session.id, &[]);
    assert_eq!((of_agent.living(), of_shell.living()), (vec![], KINDS.into()));

    // A shell with job control makes `setsid` fork, so the last kind has neither mark nor parent there.
    muster.run(&["pane", "close", &shell.to_string()]);
    muster.wait_for("the shell's strays to end", || of_shell.living().iter().all(|kind| *kind == "unmarked"));
}

#[test]
fn what_an_ended_shell_or_a_killed_daemon_left_ends_with_the_session() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    let (mut window, shell) = shell_in(&muster, session.id);
    let strays = [Strays::start(&muster, shell, "shell"), Strays::start(&muster, session.pane(), "agent")];
    muster.enter(shell, "exit");
    window.listen_until("the shell to close", |window| !window.panes.contains_key(&shell));

    let daemon = muster.daemon_pid().unwrap();
    signal(daemon, Signal::KILL);
    muster.wait_for("the daemon to die", || process::describe(daemon).is_none());
    assert!(strays.iter().all(|strays| strays.living() == KINDS));
    muster.change_session("archive", session.id, &[]);
    assert!(strays.iter().flat_map(Strays::living).all(|kind| kind == "unmarked"));
}

#[test]
fn a_daemon_that_a_session_started_for_another_home_outlives_it() {
    let (muster, nested) = (Muster::for_sessions(), Muster::new());
    let session = muster.new_session(&["--repo", "shop"]);
    let home = nested.paths.config_directory.display();
    muster.enter(session.pane(), &format!("MUSTER_HOME={home} muster pane new -- cat >~/nested"));
    let pane = muster.wait_for_file("nested").parse().unwrap();
    muster.change_session("archive", session.id, &[]);
    assert!(process::describe(nested.pane(pane).pid).is_some());
}

#[test]
fn an_agents_detached_child_is_still_that_agent() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    let child = "until [ -e ~/go ]; do sleep 0.02; done; muster pane new -- cat >~/verdict 2>&1";
    muster.enter(session.pane(), &format!("(setsid sh -c '{child}' &); echo >~/detached"));
    muster.wait_for_file("detached");
    muster.write("go", "");
    let verdict = muster.wait_for_file("verdict");
    assert!(verdict.contains(&format!("comes from the agent in pane {}", session.pane())), "{verdict}");
}

#[test]
fn usage_counts_detached_work_and_shared_memory_once() {
    let muster = Muster::for_sessions();
    let [busy, idle] = [(); 2].map(|()| muster.new_session(&["--repo", "shop"]));
    // Five processes share 40 MB, and one of them spins.
    let work = "big=$(head -c 40000000 /dev/zero | tr '\\0' x)\n\
                for each in 1 2 3 4; do (read line <~/never) & done\necho >~/ready; while :; do :; done";
    muster.write("work", work);
    muster.enter(busy.pane(), "mkfifo ~/never; (setsid sh ~/work &)");
    muster.wait_for_file("ready");

    let mut connection = muster.connect();
    let (busy, idle) = muster.wait_for("the CPU to show", || {
        let Ok(Reply::Session(SessionReply::Usage(all))) = connection.call(Request::Session(SessionRequest::Usage))
        else {
            panic!("no usage")
        };
        let of = |id| -> Usage { all.iter().find(|(each, _)| *each == id).unwrap().1 };
        Some((of(busy.id), of(idle.id))).filter(|(busy, idle)| busy.cpu > 5.0 && idle.cpu == 0.0)
    });
    assert_eq!((busy.processes, idle.processes), (6, 1));
    assert!((40_000_000..180_000_000).contains(&busy.memory_bytes), "{busy:?}");
    assert!((1..20_000_000).contains(&idle.memory_bytes), "{idle:?}");
}
