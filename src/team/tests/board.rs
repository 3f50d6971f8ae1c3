use super::*;
use crate::base::TaskId;
use crate::model::team::{Obstacle, Plan, TaskStatus};

fn statuses(team: &Team) -> Vec<&'static str> {
    team.bus.tasks().map(|task| task.status.into()).collect()
}

#[test]
fn a_batch_may_depend_on_itself_and_finishing_wakes_a_worker_for_each_task_that_it_frees() {
    let mut team = Team::new(Rules::default());
    let batch = json!([
        { "title": "left", "key": "left", "depends_on": ["Base"] },
        { "title": "right", "key": "right", "depends_on": ["base"] },
        { "title": "base", "key": "base", "brief": "how" },
    ]);
    assert_eq!(team.call(LEAD, "add", batch.clone()), team.call(LEAD, "add", batch));
    team.refused(ANNA, "claim", json!({ "task_id": "#1" }), "task 1 waits for these tasks: 3");
    assert_eq!(team.call(ANNA, "claim", json!({}))["task"]["brief"], "how");
    team.refused(BERT, "claim", json!({ "task_id": "base" }), "task 3 is held by anna");

    let waits = [ANNA, BERT].map(|pane| (pane, team.begin(pane, "wait", json!({}))));
    team.finish(ANNA, 3, "done");
    let tasks = waits.map(|(pane, ticket)| team.end(pane, ticket).unwrap()["task"].take());
    assert_eq!([&tasks[0]["title"], &tasks[1]["title"]], ["left", "right"]);
    let groundwork =
        json!([{ "id": 3, "title": "base", "by": "anna", "branch": "work-anna", "result": "result of 3" }]);
    assert_eq!(tasks[1]["builds_on"], groundwork);
}

#[test]
fn an_unsound_batch_adds_nothing() {
    let mut team = Team::new(Rules::default());
    let task = |key: &str, needs: &str| json!({ "title": key, "key": key, "depends_on": [needs] });
    let cases = [
        (json!([task("a", "b"), task("b", "c"), task("c", "b")]), r#""b" needs "c" needs "b""#),
        (json!([task("a", "a")]), r#""a" needs "a""#),
        (json!([task("a", "typo")]), r#"no task has the key "typo""#),
        (json!([task("a", "7")]), "there is no task 7"),
        (json!([task("a", "b"), task("A", "b")]), r#"two tasks have the key "a""#),
        (json!([{ "title": " \n" }]), "needs a title"),
        (json!([{ "title": "a", "required_capabilities": ["rust", "docs"] }]), "no member has all of docs, rust"),
        (json!([{ "title": "a", "required_capabilities": ["Rust"], "preferred_assignee": "bert" }]), "these can: anna"),
    ];
    for (mut batch, cause) in cases {
        batch.as_array_mut().unwrap().push(json!({ "title": "sound" }));
        team.refused(LEAD, "add", batch, cause);
    }
    team.refused(ANNA, "add", json!([{ "title": "mine" }]), "only the lead adds tasks");
    assert_eq!(statuses(&team), [""; 0]);

    team.call(LEAD, "add", json!([{ "title": "a" }, task("b", "1")]));
    let looped = Plan { title: "a".into(), depends_on: vec![TaskId(2)], ..Plan::default() };
    assert!(team.step(|bus| bus.edit_for_user(TaskId(1), looped)).unwrap_err().to_string().contains("one another"));
    team.call(LEAD, "add", json!([{ "title": "c" }]));
    team.call(ANNA, "claim", json!({ "task_id": 3 }));
    let late = Plan { title: "c".into(), depends_on: vec![TaskId(1)], ..Plan::default() };
    assert!(team.step(|bus| bus.edit_for_user(TaskId(3), late)).unwrap_err().to_string().contains("has begun"));
}

#[test]
fn a_failed_dependency_is_reported_and_can_be_tried_again() {
    let mut team = Team::new(Rules::default());
    team.call(
        LEAD,
        "add",
        json!([{ "title": "a" }, { "title": "b", "depends_on": [1] }, { "title": "c", "depends_on": [2] }]),
    );
    team.call(ANNA, "claim", json!({}));
    team.finish(ANNA, 1, "failed");
    team.has_heard(LEAD, &["anna has given up task 1", "cancel them: 2, 3.", "result of 1"]);
    assert_eq!(team.bus.obstacles(), [2, 3].map(|id| (TaskId(id), Obstacle::Broken(TaskId(1)))));
    team.refused(LEAD, "add", json!([{ "title": "d", "depends_on": [3] }]), "task 1 has failed or is cancelled");
    team.refused(ANNA, "update", json!({ "task_id": 1, "status": "done" }), "task 1 is failed, and you do not hold it");

    team.call(LEAD, "update", json!({ "task_id": 1, "status": "pending" }));
    assert_eq!(team.call(BERT, "claim", json!({}))["task"]["result"], "result of 1");
    team.call(LEAD, "update", json!({ "task_id": 1, "status": "cancelled" }));
    team.has_heard(BERT, &["lead has cancelled task 1", "stop working on it"]);
    team.has_heard(LEAD, &["cancel them: 2, 3."]);
}

#[test]
fn only_its_holder_and_the_lead_end_a_task() {
    let mut team = Team::new(Rules { delegate_only: true, ..Rules::default() });
    team.call(LEAD, "add", json!([{ "title": "a" }]));
    team.refused(ANNA, "update", json!({ "task_id": 1, "status": "done" }), "you do not hold it");
    team.refused(LEAD, "claim", json!({ "task_id": 1 }), "only delegates");
    team.call(ANNA, "claim", json!({}));
    team.refused(BERT, "update", json!({ "task_id": 1, "status": "done" }), "held by anna");
    team.refused(ANNA, "update", json!({ "task_id": 1, "status": "cancelled" }), "only the lead");
    (0..2).for_each(|_| team.finish(ANNA, 1, "done"));
    team.refused(ANNA, "update", json!({ "task_id": 1, "status": "done", "result": "other" }), "task 1 is done");
    team.has_heard(LEAD, &["result of 1"]);
}

#[test]
fn one_able_worker_is_woken_for_a_task_and_another_if_it_does_not_come() {
    let mut team = Team::new(Rules::default());
    [LEAD, ANNA, BERT].into_iter().for_each(|pane| team.see(pane, Activity::Idle));
    team.call(
        LEAD,
        "add",
        json!([{ "title": "a", "preferred_capabilities": ["docs"] }, { "title": "b", "depends_on": [1] }]),
    );
    assert_eq!(team.effects(), ["ring bert"]);
    team.pass(Duration::from_mins(2));
    assert_eq!(team.effects(), ["ring anna", "hush bert"]);

    team.call(ANNA, "claim", json!({}));
    team.effects();
    team.finish(ANNA, 1, "pending");
    assert_eq!(team.effects(), ["ring lead", "ring bert"]);
    team.refused(ANNA, "claim", json!({}), "no task is ready for you");
}

#[test]
fn a_task_is_kept_for_its_assignee_for_a_while_and_its_requirements_for_good() {
    let mut team = Team::new(Rules::default());
    let batch =
        json!([{ "title": "a", "preferred_assignee": "Anna" }, { "title": "b", "required_capabilities": ["anna"] }]);
    team.call(LEAD, "add", batch);
    team.see(BERT, Activity::Idle);
    team.refused(BERT, "claim", json!({ "task_id": 1 }), "is kept for anna");
    assert_eq!(team.effects(), [""; 0]);
    team.pass(Duration::from_hours(1));
    assert_eq!(team.effects(), ["ring bert"]);
    team.refused(BERT, "claim", json!({ "task_id": 2 }), "requires anna, which you do not have");

    team.roster.members.remove(1);
    let roster = team.roster.clone();
    team.step(|bus| bus.set_roster(roster));
    team.has_heard(LEAD, &["Nobody is left who can do these tasks: 2."]);
    assert_eq!(team.bus.obstacles(), [(TaskId(2), Obstacle::NobodyAble)]);
}

#[test]
fn a_lease_runs_out_only_without_signs_of_work() {
    for (activity, minutes) in [(Activity::Stopped, 5), (Activity::Idle, 30)] {
        let mut team = Team::new(Rules::default());
        team.call(LEAD, "add", json!([{ "title": "a" }]));
        team.call(ANNA, "claim", json!({}));
        team.pass(Duration::from_hours(9));
        team.see(ANNA, activity);
        team.pass(Duration::from_mins(minutes) - Duration::from_secs(1));
        assert_eq!(statuses(&team), ["claimed"]);
        team.read(LEAD);
        team.pass(Duration::from_secs(1));
        team.has_heard(LEAD, &["its tasks are pending again: 1."]);
        team.call(BERT, "claim", json!({}));
        team.refused(ANNA, "update", json!({ "task_id": 1, "status": "done" }), "held by bert");
        team.has_heard(ANNA, &["no longer yours"]);
    }
}

#[test]
fn a_full_board_drops_old_ended_tasks_and_then_refuses() {
    let mut team = Team::new(Rules::default());
    for batch in 0..10 {
        let chain = (0..1000).map(|index| json!({ "title": "link", "depends_on": Vec::from_iter(Some(batch * 1000 + index).filter(|id| *id > 0)) }));
        team.call(LEAD, "add", chain.collect());
    }
    team.step(|bus| bus.change_status(None, TaskId(1), TaskStatus::Done, None)).unwrap();
    team.refused(LEAD, "add", json!([{ "title": "more" }]), "the board is full");
    team.step(|bus| bus.change_status(None, TaskId(2), TaskStatus::Done, None)).unwrap();
    assert_eq!(team.call(LEAD, "add", json!([{ "title": "more" }]))["tasks"][0]["id"], 10_001);
    team.read(LEAD);
    team.step(|bus| bus.change_status(None, TaskId(3), TaskStatus::Failed, None)).unwrap();
    team.has_heard(LEAD, &["52, 53 and 9947 more."]);
    team.step(|bus| bus.change_status(None, TaskId(3), TaskStatus::Pending, None)).unwrap();
    team.crash();
    let listed = team.call(ANNA, "list", json!({}));
    assert_eq!([&listed["tasks"][0]["id"], &listed["left_out"]], [3, 9_800]);
}

#[test]
fn the_lead_hears_of_a_task_that_nobody_will_come_for_and_can_offer_it_again() {
    let mut team = Team::new(Rules::default());
    team.call(LEAD, "add", json!([{ "title": "a", "required_capabilities": ["rust"] }]));
    team.call(ANNA, "claim", json!({}));
    team.finish(ANNA, 1, "pending");
    team.see(ANNA, Activity::Idle);
    team.has_heard_all(LEAD, &["anna has given back task 1", "Nobody is woken for these ready tasks: 1."]);
    team.call(LEAD, "update", json!({ "task_id": 1, "status": "pending" }));
    assert_eq!(team.effects(), ["ring anna"]);

    team.see_with(BERT, Activity::Stopped, true);
    team.call(LEAD, "add", json!([{ "title": "b", "required_capabilities": ["docs"] }]));
    team.pass(Duration::from_hours(1));
    team.has_heard(LEAD, &["Nobody is woken for these ready tasks: 2."]);
}

#[test]
fn a_task_that_fails_and_is_put_back_without_end_pauses_its_holder_and_the_lead() {
    let mut team = Team::new(Rules { longest_exchange: 6, ..Rules::default() });
    team.call(LEAD, "add", json!([{ "title": "a" }]));
    for _ in 0..4 {
        assert_eq!(team.effects(), [""; 0]);
        team.call(ANNA, "claim", json!({}));
        team.finish(ANNA, 1, "failed");
        team.call(LEAD, "update", json!({ "task_id": 1, "status": "pending" }));
    }
    assert_eq!(team.effects(), ["alert anna"]);
    team.refused(ANNA, "claim", json!({}), "you are paused");
}
