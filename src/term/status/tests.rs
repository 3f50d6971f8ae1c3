use super::*;

fn records(reports: &[&str]) -> Records {
    let mut records = Records::default();
    for report in reports {
        assert_eq!(records.apply(report.as_bytes()), Outcome::Changed, "{report}");
    }
    records
}

fn summary(reports: &[&str]) -> StatusRecord {
    records(reports).status().summary
}

fn children(records: &Records) -> Vec<String> {
    records.status().children.into_iter().map(|record| record.id).collect()
}

fn message(text: &str) -> String {
    format!("state=done:msg={}", STANDARD_PAD_INDIFFERENT.encode(text))
}

#[test]
fn a_report_replaces_its_whole_record() {
    let full = "state=blocked:kind=permission:app=claude-code:progress=40:title=QmFzaA:msg=UnVuIGxzPw==";
    let expected = StatusRecord {
        id: String::new(),
        state: State::Blocked,
        need: Some(Need::Permission),
        app: Some("claude-code".into()),
        title: Some("Bash".into()),
        message: Some("Run ls?".into()),
        progress: Some(40),
    };
    assert_eq!(summary(&[full]), expected);
    assert_eq!(summary(&[full, "state=idle"]), StatusRecord { state: State::Idle, ..StatusRecord::default() });
    assert_eq!(records(&[full]).apply(full.as_bytes()), Outcome::Ignored);
    assert_eq!(Records::default().apply(b"?"), Outcome::Query);
}

#[test]
fn odd_pairs_are_skipped() {
    let working = StatusRecord { state: State::Working, ..StatusRecord::default() };
    for report in [
        " state = working :future=1:bare::=x",
        "state=idle:state=working:kind=auth:progress=101",
        "state=working:app=a,b:msg=!",
    ] {
        assert_eq!(summary(&[report]), working, "{report}");
    }
    assert_eq!(summary(&[&message("a\u{202e}b")]).message.as_deref(), Some("ab"));
    assert_eq!(summary(&[&message(&"x".repeat(2048))]).state, State::Done);
}

#[test]
fn a_bad_report_changes_nothing() {
    let mut records = records(&["state=working"]);
    let before = records.clone();
    let long = |start: &str, piece: &str, count| format!("state=done:{start}{}", piece.repeat(count));
    let fixed = [
        "",
        "app=x",
        "state=paused",
        "state=done:id=a b",
        "state=clear:id=",
        "state=done:id=a//b",
        "state=done:msg=/w",
    ];
    let built = [
        message("a\x1b[2J"),
        message("\u{9b}"),
        message(&"x".repeat(2049)),
        long("title=", "eHh4", 65),
        long("app=", "a", 33),
        long("id=", "a", 33),
        long("id=a", "/a", 8),
        long("", "k", 17) + "=1",
        long("", "x=1:", 1100),
    ];
    for report in fixed.into_iter().chain(built.iter().map(String::as_str)) {
        assert_eq!((records.apply(report.as_bytes()), &records), (Outcome::Ignored, &before), "{report}");
    }
}

#[test]
fn ids_are_paths() {
    let reports = ["state=idle:app=top", "state=idle:id=a/b", "state=idle:id=ab", "state=idle:id=a:app=inner"];
    let mut records = records(&reports);
    let apps: Vec<_> =
        records.status().children.into_iter().map(|child| format!("{} {}", child.id, child.app.unwrap())).collect();
    assert_eq!(apps, ["a inner", "a/b inner", "ab top"]);
    records.apply(b"state=clear:id=a");
    assert_eq!(children(&records), ["ab"]);
    records.apply(b"state=clear");
    assert_eq!(records.status(), Status::default());
}

#[test]
fn the_root_speaks_unless_a_child_is_blocked() {
    assert_eq!(summary(&["state=idle", "state=working:id=hooks"]).state, State::Idle);
    assert_eq!(summary(&["state=blocked:id=task", "state=working"]).id, "task");
    assert_eq!(summary(&["state=blocked", "state=blocked:id=task"]).id, "");
    assert_eq!(summary(&["state=working:id=a", "state=done:id=b"]).id, "a");
}

#[test]
fn results_outlive_their_program_until_seen_or_replaced() {
    let mut records = records(&["state=error", "state=blocked:id=a", "state=idle:id=b", "state=done:id=c"]);
    assert!(!records.dismiss() && records.has_live());
    assert!(records.drop_live() && !records.has_live() && !records.drop_live());
    assert_eq!((records.status().summary.state, children(&records)), (State::Error, vec!["c".into()]));

    let mut next_program = records.clone();
    next_program.apply(b"state=working:id=d");
    assert_eq!(next_program.status().summary.state, State::Working);
    assert!(records.dismiss());
    assert_eq!(records.status(), Status::default());
}

#[test]
fn the_stalest_child_makes_room() {
    let mut records = records(&["state=working"]);
    for id in (0..255).chain([0, 255]) {
        records.apply(format!("state=idle:id={id}").as_bytes());
    }
    let ids = children(&records);
    assert!(ids.len() == 255 && ids.contains(&"0".into()) && !ids.contains(&"1".into()));
    assert_eq!(records.status().summary.state, State::Working);
}

#[test]
fn the_outcome_tells_of_every_change_whatever_the_bytes() {
    let pieces: [&[u8]; 12] = [
        b":state=done",
        b":state=blocked",
        b":state=clear",
        b":id=a",
        b"/b",
        b":app=x",
        b":msg=",
        b"eA",
        b"Gw",
        b"=",
        b"\xff",
        b" ",
    ];
    let (mut random, mut records) = (fastrand::Rng::with_seed(4), Records::default());
    for _ in 0..5000 {
        let body: Vec<_> = (0..random.usize(..6)).flat_map(|_| random.choice(pieces).unwrap().to_vec()).collect();
        let before = records.clone();
        let outcome = records.apply(&body);
        let same = records.entries.len() == before.entries.len()
            && records.entries.iter().all(|entry| before.entries.contains(entry));
        assert_eq!(outcome == Outcome::Ignored, same, "{body:?}");
        assert!(outcome == Outcome::Changed || records.status() == before.status(), "{body:?}");
    }
}
