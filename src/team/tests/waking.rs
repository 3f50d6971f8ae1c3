use super::*;

const NONE: [&str; 0] = [];

#[test]
fn mail_rings_once_when_the_turn_is_over_and_starts_a_stopped_member() {
    let mut team = Team::new(Rules::default());
    team.see(BERT, Activity::Stopped);
    for _ in 0..3 {
        team.call(LEAD, "send", json!({ "to": "*", "content": "news" }));
    }
    assert_eq!(team.effects(), ["start bert"]);
    team.see(ANNA, Activity::Blocked);
    team.see(BERT, Activity::Unknown);
    assert_eq!(team.effects(), NONE);
    [ANNA, BERT].into_iter().for_each(|pane| team.see(pane, Activity::Idle));
    team.send(LEAD, "anna", "more");
    assert_eq!(team.effects(), ["ring anna", "ring bert"]);
    team.read(BERT);
    assert_eq!(team.effects(), ["hush bert"]);
}

#[test]
fn a_member_that_ignores_its_mail_is_rung_ever_more_rarely_and_the_lead_hears_once() {
    let mut team = Team::new(Rules::default());
    team.send(LEAD, "anna", "work");
    let mut times = Vec::new();
    team.see(ANNA, Activity::Idle);
    for second in 0..300 {
        if team.effects() == ["ring anna"] {
            times.push(second);
            team.step(|bus| bus.heard(ANNA));
            [Activity::Working, Activity::Idle, Activity::Idle].into_iter().for_each(|each| team.see(ANNA, each));
        }
        team.pass(Duration::from_secs(1));
    }
    assert_eq!(times, [0, 1, 31, 91, 211]);
    team.has_heard(LEAD, &["anna has ended two turns without fetching"]);
    assert_eq!(team.send(LEAD, "anna", "well?")["held"], "unconfirmed");
}

#[test]
fn the_lead_hears_once_of_a_worker_that_was_given_work() {
    let mut team = Team::new(Rules::default());
    let turn = |team: &mut Team| [Activity::Working, Activity::Idle].into_iter().for_each(|each| team.see(ANNA, each));
    turn(&mut team);
    assert_eq!(team.read(LEAD), NONE);

    team.send(LEAD, "anna", "work");
    team.read(ANNA);
    (0..2).for_each(|_| turn(&mut team));
    team.has_heard(LEAD, &["anna has stopped"]);

    team.send(LEAD, "anna", "a question");
    team.read(ANNA);
    team.send(ANNA, "lead", "the answer");
    turn(&mut team);
    team.has_heard(LEAD, &["the answer"]);

    team.call(LEAD, "add", json!([{ "title": "parser" }]));
    team.call(ANNA, "claim", json!({}));
    team.finish(ANNA, 1, "done");
    turn(&mut team);
    team.has_heard(LEAD, &["anna has finished task 1", "No task is open", "work-anna", "result of 1"]);

    team.send(LEAD, "anna", "work");
    team.read(ANNA);
    (0..2).for_each(|_| drop(team.call(ANNA, "wait", json!({ "seconds": 0 }))));
    team.has_heard(LEAD, &["anna has nothing more to do"]);

    team.send(LEAD, "anna", "work");
    team.read(ANNA);
    team.see_with(ANNA, Activity::Idle, true);
    team.has_heard(LEAD, &["anna has stopped with an error"]);
}

#[test]
fn a_member_that_crashes_or_cannot_start_is_reported_and_not_started_for_ever() {
    let mut team = Team::new(Rules::default());
    team.see(ANNA, Activity::Stopped);
    team.call(LEAD, "add", json!([{ "title": "parser", "required_capabilities": ["rust"] }]));
    assert_eq!(team.effects(), ["start anna"]);
    team.see(ANNA, Activity::Unknown);
    team.see_with(ANNA, Activity::Stopped, true);
    team.pass(Duration::from_hours(1));
    team.has_heard_all(LEAD, &["anna has exited", "Nobody is woken for these ready tasks: 1."]);
    assert_eq!(team.effects(), NONE);

    team.send(LEAD, "anna", "try again");
    team.step(|bus| bus.cannot_start(ANNA, "it is not installed"));
    // Its pane is asleep, as it was, and is seen again whenever another changes.
    team.see(ANNA, Activity::Stopped);
    team.pass(Duration::from_hours(1));
    assert!(team.read(LEAD)[0].contains("anna cannot be started: it is not installed"));
    assert_eq!(team.effects(), ["start anna", "alert anna"]);
}

#[test]
fn a_team_that_sleeps_stays_asleep_and_keeps_its_tasks() {
    let mut team = Team::new(Rules::default());
    team.call(LEAD, "add", json!([{ "title": "held" }, { "title": "ready" }]));
    team.call(ANNA, "claim", json!({}));
    team.send(ANNA, "bert", "unread");
    team.step(|bus| [LEAD, ANNA, BERT].into_iter().for_each(|pane| bus.see(pane, Sight::default())));
    team.pass(Duration::from_hours(48));
    team.crash();
    assert_eq!((team.effects(), team.bus.deadline().is_some_and(|due| due <= team.clock.now)), (vec![], false));
    team.pass(Duration::from_hours(48));

    team.see(LEAD, Activity::Idle);
    assert_eq!(team.effects(), ["start anna", "start bert"]);
    team.see(ANNA, Activity::Idle);
    team.has_heard(ANNA, &["You hold these tasks: 1."]);
}

#[test]
fn a_stop_is_held_back_three_times_between_waits() {
    let mut team = Team::new(Rules { wait_before_stop: true, ..Rules::default() });
    assert!(team.bus.holds_back_stop(ANNA));
    team.call(ANNA, "wait", json!({ "seconds": 0 }));
    assert_eq!([(); 5].map(|()| team.bus.holds_back_stop(ANNA)), [true, true, true, false, true]);
    assert!(!Team::new(Rules::default()).bus.holds_back_stop(ANNA));
}

#[test]
fn a_wait_that_outlives_its_turn_takes_no_mail() {
    let mut team = Team::new(Rules::default());
    let wait = team.begin(ANNA, "wait", json!({}));
    team.see(ANNA, Activity::Idle);
    team.send(LEAD, "anna", "work");
    assert_eq!(contents(&team.end(ANNA, wait).unwrap()), NONE);
    assert_eq!(team.effects(), ["ring anna"]);
}

#[test]
fn the_lead_hears_of_a_worker_that_is_cut_off_in_its_work() {
    let mut team = Team::new(Rules::default());
    team.send(LEAD, "anna", "work");
    team.read(ANNA);
    [Activity::Stopped, Activity::Unknown, Activity::Idle].into_iter().for_each(|each| team.see(ANNA, each));
    team.has_heard(LEAD, &["anna was ended with work unfinished"]);

    team.send(LEAD, "bert", "work");
    team.read(BERT);
    team.crash();
    [Activity::Unknown, Activity::Idle].into_iter().for_each(|each| team.see(BERT, each));
    team.has_heard(LEAD, &["bert has stopped"]);
}

#[test]
fn a_new_lead_gets_its_reports_and_keeps_no_task_that_it_may_not_do() {
    let mut team = Team::new(Rules { delegate_only: true, ..Rules::default() });
    let errand = |team: &mut Team, from| {
        team.send(from, "anna", "work");
        team.read(ANNA);
        [Activity::Working, Activity::Idle].into_iter().for_each(|each| team.see(ANNA, each));
    };
    let change_lead = |team: &mut Team, lead| {
        let roster = Roster { lead, ..team.roster.clone() };
        team.step(|bus| bus.set_roster(roster));
    };
    errand(&mut team, LEAD);
    change_lead(&mut team, BERT);
    errand(&mut team, BERT);
    team.has_heard(BERT, &["anna has stopped"]);

    team.call(BERT, "add", json!([{ "title": "a" }]));
    team.call(ANNA, "claim", json!({}));
    change_lead(&mut team, ANNA);
    team.has_heard(ANNA, &["your tasks are pending again: 1."]);
    team.call(BERT, "claim", json!({}));
}
