//! Input that is huge, deep or random ends in a verdict, and the log stays within its bounds.

use super::Decision::{Allow, Ask, Deny};
use super::{Level, Scene};
use crate::agents::policy::log;
use crate::base::{PaneId, SessionId, Time};
use crate::model::approval::Logged;
use crate::store::Store;

#[test]
fn deep_nesting_is_asked_and_hides_no_denied_command() {
    let scene = Scene::with_rules(Level::Safe, &[], &["git push"]);
    let pairs = [
        ("(", ")"),
        ("( ", ""),
        ("{ ", "; }"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("${a[", "]}"),
        ("${a:-", "}"),
        ("$((", ""),
        ("$[", "]"),
        ("a[$(", ")"),
        ("cat <(", ""),
        ("case a in a) ", " ;; esac"),
        ("case a in esac) ", ""),
        ("if a; then ", "; fi"),
        ("[[ ! ", ""),
        ("[[ a =~ (", ""),
        ("coproc ", ""),
        ("env ", ""),
        ("eval ", ""),
        ("{a,", "}"),
        ("for a in 1 2 3 4 5 6 7 8 9; do ", "; done"),
    ];
    for (open, close) in pairs {
        for depth in [7, 40, 900, 20_000] {
            let line = format!("{}make{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(scene.shell(&line).decision, Ask, "{open} {depth}");
            assert_eq!(scene.shell(&format!("{line}\ngit push")).decision, Deny, "{open} {depth}");
        }
    }
}

#[test]
fn long_lines_are_judged_up_to_the_limit() {
    let scene = Scene::with_rules(Level::Safe, &[], &["git push"]);
    assert_eq!(scene.shell(&"cat README.md; ".repeat(4000)).decision, Allow);
    assert_eq!(scene.shell(&format!("[[ a {}]]", "&& a ".repeat(12_000))).decision, Allow);
    assert_eq!(scene.shell(&"cat README.md; ".repeat(5000)).reason, "the line is longer than 64 KiB");
    assert_eq!(scene.shell(&"ls; ".repeat(300_000)).decision, Deny);
    assert_eq!(scene.shell(&format!("a=aaaaaaaa; {} echo $a", "a=$a$a$a$a; ".repeat(40))).decision, Ask);
    assert_eq!(scene.shell(&format!("echo {}", "{a,b}".repeat(40))).decision, Ask);
    assert_eq!(scene.shell(&format!("ls {}", "*/../".repeat(40))).decision, Ask);
}

#[test]
fn random_text_gets_a_verdict_and_never_hides_a_command_before_it() {
    let scene = Scene::with_rules(Level::Full, &[], &["git push"]);
    let pieces: Vec<_> =
        "ls¦a¦ ¦ ¦\n¦;¦&¦|¦(¦)¦{¦}¦[¦]¦<¦>¦<<¦<<-¦$¦$(¦${¦$((¦`¦'¦\"¦''¦\\¦#¦*¦~¦=¦,¦..¦é¦1¦-¦if¦case¦in¦[[¦EOF¦\t"
            .split('¦')
            .collect();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let text: String = (0..random.usize(1..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert_eq!(scene.shell(&format!("git push\n{text}")).decision, Deny, "{text:?}");
    }
}

#[tokio::test]
async fn the_log_keeps_the_latest_of_each_session_and_goes_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let (store, _thread) = Store::start(folder.path().join("muster.db")).unwrap();
    let entry = |session: Option<u32>, call: String| {
        let (session, pane, reason) = (session.map(SessionId), PaneId(1), String::new());
        Logged { time: Time(0), session, pane, level: Level::Safe, call, decision: Allow, reason }
    };
    let work = store.call(move |database| {
        database.execute("INSERT INTO sessions (id, record) VALUES (1, '')", [])?;
        log::append(database, entry(None, "x".repeat(100_000)))?;
        (0..log::MOST_KEPT + 5).try_for_each(|number| log::append(database, entry(Some(1), number.to_string())))?;
        let count: u32 = database.query_row("SELECT count(*) FROM decisions", [], |row| row.get(0))?;
        assert_eq!(count, log::MOST_KEPT + 1);
        assert_eq!(log::latest(database, Some(SessionId(1)), u32::MAX)?[0].call, "5");
        database.execute("DELETE FROM sessions", [])?;
        log::latest(database, None, 10)
    });
    assert_eq!(work.await.unwrap(), [entry(None, "x".repeat(2000) + "…")]);
}
