//! Changes to a team that runs.

use muster::model::pane::State;

use crate::support::muster::{Muster, process_exists};
use crate::support::sessions::Session;

const TEAM: &str = "[[member]]\nname = 'lead'\n\
                    [[member]]\nname = 'coder'\nreplicas = 2\nworktree = 'own'\nprompt = 'Code'\ncapabilities = ['rust']";
const ALL: [&str; 3] = ["lead", "coder-1", "coder-2"];

/// `pretend` takes instructions and a model and resumes conversations here, and `other` is its like.
fn team() -> (Muster, Session) {
    let muster = Muster::for_sessions();
    for name in ["pretend", "other"] {
        let definition = format!(
            "program = 'pretend'\nmodel = {{ arguments = ['model={{model}}'] }}\n\
             [instructions]\narguments = ['{name}={{instructions}}']\n\
             [conversation]\nnew = {{ arguments = ['new={{id}}'] }}\nresume = {{ arguments = ['resume={{id}}'] }}\n"
        );
        muster.write(muster.paths.config_directory.join(format!("agents/{name}.toml")), definition);
    }
    let team = muster.wait_for_members(&muster.new_team(TEAM, &[]), &ALL);
    (muster, team)
}

/// The folder and arguments of the start that the command brings about, and the member afterwards.
#[track_caller]
fn start_after(muster: &Muster, team: &Session, command: &[&str]) -> (String, Session) {
    muster.write("starts", "");
    muster.run(&[&["member"], command].concat());
    (muster.wait_for_file("starts"), muster.wait_for_members(team, &ALL))
}

#[test]
fn added_members_get_free_names_and_their_own_worktrees() {
    let (muster, team) = team();
    assert!(muster.notes(&["member", "add", "1", "--like", "coder-1"]).contains("Added coder-3."));
    muster.run(&["member", "add", "1", "Lead", "--agent", "other", "--lazy", "--capability", "CSS,css"]);
    muster.run(&["session", "add", "1", "--agent", "other"]);
    let team = muster.wait_for_members(&team, &["lead", "coder-1", "coder-2", "coder-3", "other"]);
    let added = team.member("coder-3");
    assert!(added.path != team.path && added.path != team.member("coder-1").path && added.capabilities == ["rust"]);
    assert!(team.member("Lead-2").asleep && team.member("Lead-2").capabilities == ["css"]);
    assert!(muster.panes().iter().all(|pane| pane.columns >= 40 && pane.rows >= 10));

    muster.fails(&["member", "add", "1", "all", "--agent", "other"], "no member may be called all");
    muster.fails(&["member", "add", "1", "extra", "--agent", "nowhere", "--own-worktree"], "nowhere");
    muster.change_session("archive", team.id, &[]);
    muster.fails(&["member", "add", "1", "extra", "--agent", "other"], "is archived");
    assert_eq!(muster.session(team.id).members.len(), 6);
}

#[test]
fn a_restart_or_swap_keeps_the_pane_the_worktree_and_the_role() {
    let (muster, team) = team();
    let before = team.member("coder-2");
    let (resume, pid) = (format!("resume={}", before.conversation.as_ref().unwrap()), muster.pane(before.pane).pid);
    assert!(start_after(&muster, &team, &["restart", "1/Coder-2"]).0.contains(&resume) && !process_exists(pid));
    let (start, _) = start_after(&muster, &team, &["swap", "1/coder-2", "--model", "big"]);
    assert!(start.contains(&resume) && start.contains("model=big"), "{start}");
    let (start, _) = start_after(&muster, &team, &["restart", "1/coder-2", "--afresh"]);
    assert!(start.contains("new=") && start.contains("model=big"), "{start}");

    let (start, after) = start_after(&muster, &team, &["swap", "1/coder-2", "--agent", "other"]);
    assert!(start.starts_with(before.path.to_str().unwrap()) && start.contains("new="), "{start}");
    assert!(start.contains("other=") && start.contains("Code") && !start.contains("model="), "{start}");
    assert_eq!(after.member("coder-2").pane, before.pane);

    let pid = muster.pane(before.pane).pid;
    muster.fails(&["member", "swap", "1/coder-2", "--agent", "nowhere"], "nowhere");
    muster.fails(&["member", "restart", "1/coder"], "it has lead, coder-1, coder-2");
    muster.fails(&["member", "restart", "1"], "say which member");
    assert!(process_exists(pid), "a refusal ends nothing");
}

#[test]
fn a_removed_member_leaves_its_work_and_its_pane_is_never_another_s() {
    let (muster, team) = team();
    let gone = team.member("coder-2");
    let (pid, draft) = (muster.pane(gone.pane).pid, muster.write(gone.path.join("draft"), "half"));
    muster.fails(&["member", "remove", "1/lead"], "make another member the lead first");
    muster.enter(gone.pane, "sleep 1000");
    muster.wait_for_state(gone.pane, State::Working);
    muster.run(&["send", "1/coder-2", "too late"]);
    let notes = muster.notes(&["member", "remove", "1/coder-2"]);
    assert!(notes.contains(gone.branch.as_ref().unwrap()) && notes.contains("are withdrawn (1)"), "{notes}");
    assert!(draft.exists() && !process_exists(pid) && muster.panes().len() == 2);
    muster.fails(&["send", "1/coder-2", "hello"], "it has lead, coder-1");

    muster.run(&["daemon", "stop", "--force"]);
    muster.run(&["member", "add", "1", "--like", "coder-1"]);
    let new = muster.session(team.id).members.pop().unwrap();
    assert!(new.pane > gone.pane && new.path != gone.path && new.branch != gone.branch);
}

#[test]
fn a_new_lead_gets_the_session_s_messages_and_both_start_again() {
    let (muster, team) = team();
    let pids = || ALL.map(|name| muster.pane(team.member(name).pane).pid);
    let before = pids();
    muster.run(&["member", "lead", "1/coder-2"]);
    muster.wait_for("both starts", || muster.wait_for_file("starts").matches("resume=").count() == 2);
    let after = muster.wait_for_members(&team, &["coder-2", "lead", "coder-1"]);
    assert!(after.members.iter().map(|member| member.lead).eq([true, false, false]) && pids()[1] == before[1]);
    muster.run(&["send", "1", "echo $MUSTER_PANE >~/told"]);
    assert_eq!(muster.wait_for_file("told"), team.member("coder-2").pane.to_string());
    muster.run(&["member", "remove", "1/lead"]);
}

#[test]
fn a_session_that_is_no_team_has_no_lead_and_keeps_its_last_agent() {
    let muster = Muster::for_sessions();
    let session = muster.new_session(&["--repo", "shop"]);
    muster.fails(&["member", "remove", "1"], "is the last member");
    muster.run(&["member", "add", "1", "helper", "--agent", "pretend", "--own-worktree"]);
    muster.fails(&["member", "lead", "1/helper"], "is no team");
    muster.run(&["member", "remove", "1/pretend"]);
    assert_ne!(muster.wait_for_members(&session, &["helper"]).members[0].path, session.path);
}
