//! What programs are given, how they end, and what they may ask of the daemon.

use std::collections::BTreeSet;

use muster::base::PaneId;
use muster::host::process;
use muster::model::pane::State;
use muster::model::screen::MouseTracking;
use muster::protocol::{Event, Reply, Request};
use rustix::process::Signal;

use crate::support::muster::{Muster, process_exists, signal};
use crate::support::stand_in::StandIn;

const WORKING: &str = r"printf '\033]7501;state=working\007'";

/// Sets every kind of mode, and then runs whatever it is given.
const FULL_SCREEN: &str = r#"printf '\033[?1049h\033[?1003h\033[?1h\033[>1u\033]7501;state=working\007drawn'
echo $$ >pid; eval "$1""#;

fn bash(muster: &Muster) -> PaneId {
    muster.write("program", FULL_SCREEN);
    let pane = muster.new_pane(&["--", "bash", "--norc"]);
    muster.enter(pane, "PS1='<$((++n))>'; bind 'set enable-bracketed-paste on'");
    muster.wait_for_text(pane, "<1>");
    pane
}

/// Starts the full-screen program from the shell, and gives its pid.
fn start_full_screen(muster: &Muster, pane: PaneId, then: &str) -> u32 {
    muster.enter(pane, &format!("sh program '{then}'"));
    muster.wait_for_text(pane, "drawn");
    muster.wait_for_file("pid").parse().unwrap()
}

fn mouse_tracking(muster: &Muster, pane: PaneId) -> MouseTracking {
    let mut client = StandIn::observer(muster);
    client.call(Request::Watch(vec![pane]));
    client.draw_until("the screen", |client| client.screens.contains_key(&pane));
    client.screens[&pane].header.mouse
}

#[test]
fn a_program_gets_its_own_clients_environment() {
    let mut muster = Muster::new();
    let usual = muster.environment.clone();
    muster.set_variable("FIRST_SECRET", "1");
    muster.script("cat");
    muster.environment = usual;
    muster.environment.remove(std::ffi::OsStr::new("SHELL"));
    for name in ["SECOND", "TMUX", "KITTY_WINDOW_ID", "COLUMNS", "TERM"] {
        muster.set_variable(name, "outer");
    }
    let pane = muster.new_pane(&["--size", "1000x40", "env"]);
    muster.wait_for_state(pane, State::Exited);
    let screen = muster.run(&["pane", "read", &pane.to_string()]);
    let names: BTreeSet<_> = screen.lines().filter_map(|line| Some(line.split_once('=')?.0)).collect();
    let expected = "COLORTERM HOME LANG MUSTER_HOME MUSTER_PANE PATH SECOND TERM TERM_PROGRAM TERM_PROGRAM_VERSION";
    assert_eq!(names, expected.split(' ').collect());
    assert!(screen.contains("TERM=xterm-256color\n") && screen.contains("MUSTER_PANE=2\n"), "{screen}");
}

#[test]
fn queries_are_answered_once_with_nobody_watching() {
    let muster = Muster::new();
    let pane = muster.script(r"stty raw -echo; printf 'ab\033[6n'; head -c 7 >got");
    muster.wait_for_text(pane, "ab");
    muster.send(pane, &["\n"]);
    assert_eq!(muster.wait_for_file("got"), "\x1b[1;3R");
}

#[test]
fn all_output_is_read_before_an_exit_even_if_a_grandchild_stays() {
    let muster = Muster::new();
    let pane = muster.script("trap '' HUP; sleep 1000 & echo $! >pid; seq 30000; kill -9 $$");
    let ended = muster.wait_for_state(pane, State::Exited);
    assert!(muster.read(pane).trim_end().ends_with("29999\n30000"));
    assert_eq!((ended.exit_signal, process_exists(ended.pid)), (Some(9), false));
    muster.fails(&["pane", "send", &pane.to_string(), "text"], "has ended");

    let grandchild = muster.wait_for_file("pid").parse().unwrap();
    assert!(process::describe(grandchild).is_some());
    muster.run(&["pane", "close", &pane.to_string()]);
    muster.wait_for("the grandchild to end", || process::describe(grandchild).is_none());
}

#[test]
fn a_program_that_lets_go_of_the_terminal_can_come_back_to_it() {
    let muster = Muster::new();
    let pane =
        muster.script("exec <&- >&- 2>&-; echo >gone; until [ -e go ]; do sleep 0.01; done; echo back >/dev/tty");
    muster.wait_for_file("gone");
    assert_eq!(muster.read(pane).trim(), "");
    muster.write("go", "");
    muster.wait_for_text(pane, "back");
}

#[test]
fn a_shells_pane_closes_when_it_ends() {
    let muster = Muster::new();
    muster.enter(muster.new_pane(&[]), "exit 1");
    muster.wait_for("the pane to close", || muster.panes().is_empty());
}

#[test]
fn closing_hangs_up_every_job_and_kills_those_that_stay() {
    let muster = Muster::new();
    let pane = bash(&muster);
    muster.enter(pane, r#"sh -c 'trap "echo >hung-up; exit" HUP; echo $$ >polite; while :; do sleep 1; done' &"#);
    muster.enter(pane, r#"sh -c 'trap "" HUP; echo $$ >stubborn; exec sleep 1000'"#);
    let jobs = ["polite", "stubborn"].map(|name| muster.wait_for_file(name).parse().unwrap());
    let shell = muster.pane(pane).pid;
    let _keeps_the_daemon = muster.connect();
    muster.run(&["pane", "close", &pane.to_string()]);
    muster.wait_for("the jobs to end", || jobs.iter().all(|job| process::describe(*job).is_none()));
    muster.wait_for("the shell to be reaped", || !process_exists(shell));
    muster.wait_for_file("hung-up");
}

#[test]
fn only_an_idle_shell_or_an_ended_program_closes_without_force() {
    let muster = Muster::new();
    let mut client = StandIn::observer(&muster);
    let mut close = |panes: &[PaneId]| client.call(Request::ClosePanes { panes: panes.into(), force: false });
    let (idle, working, replaced) = (bash(&muster), bash(&muster), bash(&muster));
    let (script, ended) = (muster.script("read line"), muster.script("true"));
    muster.enter(working, "cat & echo started$((1+1))");
    muster.enter(replaced, "exec sh -c 'exec sleep 1000'");
    muster.wait_for_state(ended, State::Exited);
    let busy = Reply::Busy(["cat", "sleep", "sh"].map(String::from).into());
    muster.wait_for("all to be busy", || close(&[idle, working, replaced, script, ended]) == busy);
    assert_eq!(muster.panes().len(), 5);
    assert_eq!(close(&[idle, ended]), Reply::Done);
    assert_eq!(muster.panes().len(), 3);
}

#[test]
fn the_folder_is_the_reported_one_or_else_the_foreground_jobs() {
    let muster = Muster::new();
    let pane = bash(&muster);
    muster.enter(pane, "mkdir inner; (cd inner; echo $((6*7)); cat)");
    muster.wait_for_text(pane, "42");
    assert_eq!(muster.pane(pane).cwd, muster.root().join("inner"));
    let reporting = muster.script(r"printf '\033]7;file:///a%%20b\007'; cat");
    muster.wait_for("the report", || muster.pane(reporting).cwd.as_os_str() == "/a b");
}

#[test]
fn a_killed_programs_modes_go_and_the_shells_own_stay() {
    let muster = Muster::new();
    let pane = bash(&muster);
    // Its child stays in the process group, as an agent's servers do.
    let program = start_full_screen(&muster, pane, "sleep 1000 & wait");
    muster.wait_for_state(pane, State::Working);
    signal(program, Signal::KILL);
    let screen = muster.wait_for_text(pane, "<2>");
    assert!(screen.contains("<1>") && screen.contains("Killed") && !screen.contains("drawn"), "{screen}");
    assert_eq!(mouse_tracking(&muster, pane), MouseTracking::Off);
    muster.wait_for_state(pane, State::Unknown);

    // Only inside brackets do pasted lines wait for Enter, and only a legacy Ctrl+U takes the last one back.
    muster.write("paste", "echo $((6*7))\n");
    muster.send(pane, &["--paste", "paste"]);
    muster.send(pane, &["--key", "ctrl+u"]);
    muster.enter(pane, "echo $((7*7))");
    assert!(!muster.wait_for_text(pane, "\n49\n").contains("\n42\n"));
}

#[test]
fn a_shell_with_no_modes_of_its_own_gets_no_paste_brackets_either() {
    let muster = Muster::new();
    let pane = bash(&muster);
    muster.enter(pane, "set +o emacs");
    muster.wait_for_text(pane, "<2>");
    let program = start_full_screen(&muster, pane, r#"printf "\033[?2004h+"; read line"#);
    muster.wait_for_text(pane, "drawn+");
    signal(program, Signal::KILL);
    muster.wait_for_text(pane, "<3>");
    muster.write("paste", "echo $((6*7))\n");
    muster.send(pane, &["--paste", "paste"]);
    muster.wait_for_text(pane, "\n42\n");
}

#[test]
fn a_stopped_program_keeps_its_modes() {
    let muster = Muster::new();
    let pane = bash(&muster);
    signal(start_full_screen(&muster, pane, "read line"), Signal::STOP);
    assert!(muster.wait_for_text(pane, "<2>").contains("drawn"));
    assert_eq!(mouse_tracking(&muster, pane), MouseTracking::Motion);
}

#[test]
fn a_program_that_lends_the_terminal_keeps_its_modes() {
    let muster = Muster::new();
    let pane = bash(&muster);
    start_full_screen(&muster, pane, r#"set -m; sh -c "echo child; read line"; echo back; read line"#);
    muster.wait_for_text(pane, "child");
    muster.enter(pane, "");
    assert!(muster.wait_for_text(pane, "back").contains("drawn"));
    assert_eq!(mouse_tracking(&muster, pane), MouseTracking::Motion);

    StandIn::observer(&muster).call(Request::ResetModes(pane));
    assert_eq!(mouse_tracking(&muster, pane), MouseTracking::Off);
}

/// Runs a command while the daemon is stopped, so that all of its output is read once it has made the file `done`.
fn run_unseen(muster: &Muster, pane: PaneId, command: &str) {
    muster.enter(pane, &format!("echo >ready; until [ -e go ]; do :; done; {command}"));
    muster.wait_for_file("ready");
    let daemon = muster.daemon_pid().unwrap();
    signal(daemon, Signal::STOP);
    muster.write("go", "");
    muster.wait_for_file("done");
    signal(daemon, Signal::CONT);
}

#[test]
fn modes_that_are_read_after_the_terminal_is_lent_stay_until_the_lender_ends() {
    let muster = Muster::new();
    let pane = bash(&muster);
    muster.write("lend", r#"set -m; sh -c "echo child; echo >done; read line"; echo back; read line"#);
    run_unseen(&muster, pane, "sh program '. ./lend'");
    muster.wait_for_text(pane, "drawnchild");
    muster.enter(pane, "");
    assert!(muster.wait_for_text(pane, "\nback").contains("drawn"));
    assert_eq!(mouse_tracking(&muster, pane), MouseTracking::Motion);
    muster.enter(pane, "");
    assert!(!muster.wait_for_text(pane, "<2>").contains("drawn"));
}

#[test]
fn modes_go_even_if_their_job_was_gone_before_they_were_read() {
    for shell in [&["bash", "--norc"][..], &["sh"]] {
        let muster = Muster::new();
        muster.write("program", FULL_SCREEN);
        let pane = muster.new_pane(&[&["--"], shell].concat());
        muster.enter(pane, "PS1=first$((0+1)):");
        muster.wait_for_text(pane, "first1:");
        run_unseen(&muster, pane, "sh program 'echo; kill -9 $$'; PS1=next$((1+1)):; echo >done");
        muster.wait_for("the prompt on the main screen", || {
            let screen = muster.read(pane);
            screen.contains("first1:") && screen.trim_end().ends_with("\nnext2:") && !screen.contains("drawn")
        });
        assert_eq!(mouse_tracking(&muster, pane), MouseTracking::Off);
        muster.wait_for_state(pane, State::Unknown);
        muster.send(pane, &["never"]);
        muster.send(pane, &["--key", "ctrl+u"]);
        muster.enter(pane, "echo $((7*7))");
        muster.wait_for_text(pane, "\n49\n");
    }
}

#[test]
fn modes_of_the_shell_itself_and_of_its_widgets_stay() {
    let muster = Muster::new();
    let pane = bash(&muster);
    let stay = |text: &str| {
        muster.wait_for_text(pane, text);
        assert_eq!(mouse_tracking(&muster, pane), MouseTracking::Motion, "{text}");
        StandIn::observer(&muster).call(Request::ResetModes(pane));
    };
    muster.enter(pane, r"printf '\033[?1003h'");
    stay("<2>");
    // As fish does, which sets its modes after bracketed paste.
    muster.enter(pane, r"PS1='\[\033[?1003h\]own$((1+2))'; sh -c :");
    stay("own3");
    muster.enter(pane, r#"PS1='<$((++n))>'; bind -x '"w": x=$(sh program "read line" >/dev/tty)'; sh -c :"#);
    muster.wait_for_text(pane, "<3>");
    muster.send(pane, &["w"]);
    stay("drawn");
}

#[test]
fn output_that_is_slow_to_parse_does_not_hold_up_input() {
    let muster = Muster::new();
    // Each fills two million cells, so one read holds many seconds of work.
    muster.write("slow", format!("\x1b]2;started\x07{}\x1b]2;finished\x07", "\x1b#8".repeat(1300)));
    let pane = muster.new_pane(&["--size", "2000x1000", "--", "sh", "-c", "cat slow; read line; echo $line >got; cat"]);
    muster.wait_for("the work to start", || muster.pane(pane).title != "sh");
    muster.enter(pane, "heard");
    assert_eq!(muster.wait_for_file("got"), "heard");
    assert_ne!(muster.pane(pane).title, "finished");
}

#[test]
fn a_reported_folder_counts_only_on_this_machine_and_while_its_job_lives() {
    let muster = Muster::new();
    let pane = bash(&muster);
    let report =
        |host: &str, title: &str| format!(r#"printf "\033]7;file://{host}/usr\007\033]2;{title}\007"; read line"#);
    let folder_at =
        |title: &str| muster.wait_for(title, || Some(muster.pane(pane)).filter(|pane| pane.title == title)).cwd;
    let steps = [report("$(uname -n)", "near"), report("far.example", "far"), report("localhost", "back")];
    muster.enter(pane, &format!("sh -c '{}'", steps.join("; ")));
    for (title, folder) in [("near", "/usr".as_ref()), ("far", muster.root()), ("back", "/usr".as_ref())] {
        assert_eq!(folder_at(title), folder, "{title}");
        muster.enter(pane, "");
    }
    muster.wait_for_text(pane, "<2>");
    assert_eq!(muster.pane(pane).cwd, muster.root());
}

#[test]
fn last_words_that_are_read_late_stay_on_the_alternate_screen() {
    let muster = Muster::new();
    let pane = bash(&muster);
    let farewell = r#"until [ -e go ]; do sleep 0.01; done; printf "last %s\033[?1049l" words"#;
    let (program, daemon) = (start_full_screen(&muster, pane, farewell), muster.daemon_pid().unwrap());
    signal(daemon, Signal::STOP);
    muster.write("go", "");
    muster.wait_for("the program to end", || !process_exists(program));
    signal(daemon, Signal::CONT);
    let screen = muster.wait_for_text(pane, "<2>");
    assert!(screen.contains("<1>") && !screen.contains("last words"), "{screen}");
}

#[test]
fn an_agent_may_read_but_not_act() {
    let muster = Muster::new();
    let other = muster.script("echo visible; cat");
    muster.wait_for_text(other, "visible");
    let attempts = "'pane read 1' 'pane send 1 x' 'pane new' 'pane close 1' 'action zoom' 'layout grid' \
                    'daemon stop --force'";
    // Neither finishing its turn nor hiding its variable makes it the user.
    let agent = muster.script(&format!(
        r"{WORKING}; printf '\033]7501;state=done\007'; read go; unset MUSTER_PANE
        for attempt in {attempts}; do muster $attempt; done"
    ));
    muster.wait_for_state(agent, State::Done);
    muster.enter(agent, "");
    muster.wait_for_state(agent, State::Exited);
    let screen = muster.run(&["pane", "read", &agent.to_string(), "--history"]).replace('\n', "");
    assert!(screen.contains("visible"), "{screen}");
    assert_eq!(screen.matches("from the agent in pane 2, and agents may not").count(), 6, "{screen}");
    assert_eq!((muster.panes().len(), muster.read(other).trim()), (2, "visible"));
}

#[test]
fn a_shell_is_the_users_again_once_its_agent_has_ended() {
    let muster = Muster::new();
    let pane = bash(&muster);
    muster.write("agent", format!("{WORKING}; read go; muster pane new cat"));
    muster.enter(pane, "sh agent");
    muster.wait_for_state(pane, State::Working);
    muster.enter(pane, "");
    assert!(muster.wait_for_text(pane, "<2>").contains("agents may not start panes"));
    muster.enter(pane, "muster pane new cat");
    muster.wait_for("the new pane", || muster.panes().len() == 2);
}

#[test]
fn a_shell_s_pane_is_named_after_its_foreground_job() {
    let muster = Muster::new();
    let pane = bash(&muster);
    let mut observer = muster.connect();
    observer.call(Request::Observe).unwrap();
    let mut wait_for_name = |name: &str| {
        while !matches!(observer.next_event().unwrap(), Event::Pane(pane) if pane.program == name) {}
    };
    muster.enter(pane, "yes");
    wait_for_name("yes");
    muster.send(pane, &["--key", "ctrl+c"]);
    wait_for_name("bash");
}
