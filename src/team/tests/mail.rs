use super::*;
use crate::base::MessageId;
use crate::team::calls::LONGEST_TEXT;

#[test]
fn a_wrong_recipient_is_told_the_right_ones() {
    let mut team = Team::new(Rules::default());
    for to in ["carl", "anna", "user", ""] {
        team.refused(ANNA, "send", json!({ "to": to, "content": "hello" }), "lead, bert, \"*\" for all");
    }
    assert_eq!(team.send(ANNA, " @Bert ", "hello")["to"], "bert");
    let receipts = team.call(ANNA, "send", json!({ "to": "*", "content": "all" }));
    assert_eq!(receipts["receipts"].as_array().unwrap().len(), 2);
    assert_eq!([LEAD, ANNA, BERT].map(|pane| team.read(pane).join(" ")), ["all", "", "hello all"]);
}

#[test]
fn too_much_is_refused_and_nothing_of_it_is_sent() {
    let mut team = Team::new(Rules::default());
    let longest = "x".repeat(LONGEST_TEXT);
    team.refused(LEAD, "send", json!({ "to": "anna", "content": longest.clone() + "x" }), "over the limit of 64 KiB");
    (0..256).for_each(|_| drop(team.send(LEAD, "bert", &longest)));
    team.refused(LEAD, "send", json!({ "to": "*", "content": "more" }), "bert has too much unread mail");
    assert_eq!(team.read(ANNA), [""; 0]);
    let page = team.call(BERT, "read", json!({}));
    assert_eq!((contents(&page), &page["has_more"]), (vec![longest], &json!(true)));
}

#[test]
fn a_receipt_says_how_far_a_message_is_and_why() {
    let mut team = Team::new(Rules::default());
    let holds = [(Activity::Working, "working"), (Activity::Blocked, "dialog"), (Activity::Unknown, "unknown")];
    for (activity, hold) in holds.into_iter().chain([(Activity::Stopped, "starting")]) {
        team.see(ANNA, activity);
        let receipt = team.send(LEAD, "anna", hold);
        assert_eq!([&receipt["status"], &receipt["held"]], ["queued", hold]);
    }
    let keyed = json!({ "to": "anna", "content": "once", "key": "k" });
    let status = |team: &mut Team| team.call(LEAD, "send", keyed.clone())["receipts"][0]["status"].take();
    assert_eq!(status(&mut team), "queued");
    team.see(ANNA, Activity::Idle);
    team.step(|bus| bus.heard(ANNA));
    assert_eq!(status(&mut team), "delivered");
    assert_eq!(team.read(ANNA), ["working", "dialog", "unknown", "starting", "once"]);
    team.crash();
    assert_eq!(status(&mut team), "read");
    team.call(LEAD, "send", json!({ "to": "anna", "content": "another", "key": "k" }));
    assert_eq!(team.read(ANNA), ["another"]);
}

#[test]
fn a_dead_wait_loses_no_mail() {
    let mut team = Team::new(Rules::default());
    let [older, newer] = [(); 2].map(|()| team.begin(ANNA, "wait", json!({})));
    assert_eq!(contents(&team.end(ANNA, older).unwrap()), [""; 0]);
    assert_eq!(team.send(LEAD, "anna", "first")["status"], "delivered");
    assert!(team.answers.remove(&newer).is_some());
    team.send(LEAD, "anna", "second");

    // A read must not overtake an answer that may yet prove lost.
    let read = team.begin(ANNA, "read", json!({}));
    assert!(team.answers.is_empty());
    team.step(|bus| bus.abandon(ANNA, newer));
    let answer = team.end(ANNA, read).unwrap();
    assert_eq!(contents(&answer), ["first", "second"]);
    assert_eq!([0, 1].map(|index| answer["messages"][index]["repeated"] == true), [true, false]);
}

#[test]
fn a_wait_ends_in_time() {
    let mut team = Team::new(Rules::default());
    let ticket = team.begin(ANNA, "wait", json!({ "seconds": u64::MAX }));
    team.pass(PATIENCE - Duration::from_millis(1));
    assert!(team.answers.is_empty());
    team.pass(Duration::from_millis(1));
    assert!(team.end(ANNA, ticket).unwrap()["note"].as_str().unwrap().contains("end your turn"));
    assert_eq!(team.bus.deadline(), None);
}

#[test]
fn agents_that_answer_one_another_without_end_are_paused_until_the_user_speaks() {
    for ring in [&[(ANNA, "bert"), (BERT, "anna")][..], &[(LEAD, "anna"), (ANNA, "bert"), (BERT, "lead")]] {
        let mut team = Team::new(Rules { longest_exchange: 10, ..Rules::default() });
        let mut turns = ring.iter().cycle().take(100).enumerate();
        let (count, (sender, _)) = turns
            .find(|(_, (from, to))| {
                team.read(*from);
                team.send(*from, to, "thanks")["held"] == "paused"
            })
            .unwrap();
        let (_, (recipient, _)) = turns.next().unwrap();
        assert_eq!((count, team.effects().len()), (10, 1));
        team.crash();
        assert!(team.call(*recipient, "wait", json!({}))["note"].as_str().unwrap().contains("paused"));
        team.step(|bus| bus.resume(Some(*sender)));
        assert_eq!(team.read(*recipient), ["thanks"]);
    }
}

#[test]
fn a_long_exchange_that_gets_tasks_done_is_not_paused() {
    let mut team = Team::new(Rules { longest_exchange: 4, ..Rules::default() });
    for id in 1..20 {
        team.call(LEAD, "add", json!([{ "title": "work" }]));
        team.send(LEAD, "anna", "a hint");
        team.read(ANNA);
        team.call(ANNA, "claim", json!({}));
        team.send(ANNA, "lead", "a remark");
        team.finish(ANNA, id, "done");
        assert_eq!(team.read(LEAD).len(), 2);
    }
    assert_eq!(team.effects(), [""; 0]);
}

#[test]
fn only_read_mail_is_pruned() {
    let mut team = Team::new(Rules { longest_exchange: 0, ..Rules::default() });
    team.send(LEAD, "bert", "unread");
    for _ in 0..101 {
        (0..100).for_each(|_| drop(team.send(LEAD, "anna", "chatter")));
        team.read(ANNA);
    }
    let kept = |team: &Team, pane| records::recall(&team.database, (SESSION, pane), MessageId(0), usize::MAX).unwrap();
    records::prune(&team.database, SESSION).unwrap();
    assert_eq!([kept(&team, ANNA).0[0].id, kept(&team, BERT).0[0].id], [MessageId(102), MessageId(1)]);
    records::expire(&team.database, Time::now()).unwrap();
    assert_eq!([kept(&team, ANNA).0.len(), kept(&team, BERT).0.len()], [0, 1]);
    team.crash();
    assert_eq!(team.send(LEAD, "anna", "new")["id"], 10_102);
}

#[test]
fn a_sender_learns_that_its_recipient_has_left() {
    let mut team = Team::new(Rules::default());
    team.send(ANNA, "bert", "hello");
    team.roster.members.pop();
    team.crash();
    team.has_heard(ANNA, &["has left the team without reading your mail: 1"]);
    team.crash();
    assert_eq!(team.read(ANNA), [""; 0]);
}

#[test]
fn a_lead_that_keeps_writing_to_a_member_that_crashes_is_paused() {
    let mut team = Team::new(Rules { longest_exchange: 5, ..Rules::default() });
    let attempts = (1..100).find(|_| {
        let receipt = team.send(LEAD, "anna", "try again");
        team.see(ANNA, Activity::Unknown);
        team.see_with(ANNA, Activity::Stopped, true);
        team.read(LEAD);
        receipt["held"] == "paused"
    });
    assert_eq!(attempts, Some(6));
}
