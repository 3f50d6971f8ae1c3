//! Claude Code's own agent team, with the real CLI in each pane.

use std::fs;
use std::path::PathBuf;

use muster::base::SessionId;
use muster::model::pane::State;
use serde_json::{Value, json};

use super::status::{answer, wait_for_prompt};
use crate::support::agent_clis::{Cli, isolated};
use crate::support::model_server::{ModelServer, Reply, Script};
use crate::support::muster::Muster;

const PROFILE: &str = "native = true\nlead = 'boss'\n[[member]]\nname = 'boss'\n\
    [[member]]\nname = 'dev'\nworktree = 'own'\n";

fn send(to: &str, message: &str) -> Reply {
    Reply::say("Sending.").then_call("SendMessage", json!({"to": to, "summary": "A word", "message": message}))
}

fn scripts() -> Vec<Script> {
    let script = |cue, replies| Script { cue, title: "Team", replies };
    let call = |tool, arguments| Reply::say("On it.").then_call(tool, arguments);
    let options = json!([{"label": "Ship", "description": "now"}, {"label": "Hold", "description": "later"}]);
    let question = json!({"question": "What next?", "header": "Next", "multiSelect": false, "options": options});
    vec![
        script(
            "Get the flag raised.",
            vec![
                call("TaskCreate", json!({"subject": "Hoist it", "description": "In your worktree."})),
                send("dev", "Please take task 1."),
                Reply::say("Handed out."),
            ],
        ),
        script(
            "Please take task 1.",
            vec![
                call("TaskList", json!({})),
                call("Bash", json!({"command": "mkdir forbidden"})),
                call("Bash", json!({"command": "touch flag"})),
                call("TaskUpdate", json!({"taskId": "1", "status": "completed"})),
                send("team-lead", "The flag is up."),
                Reply::say("Reported."),
            ],
        ),
        script(
            "The flag is up.",
            vec![
                call("TaskList", json!({})),
                call("Bash", json!({"command": "touch receipt"})),
                call("AskUserQuestion", json!({"questions": [question]})),
                Reply::say("All is done."),
            ],
        ),
        script(
            "Call the roll.",
            vec![send("dev", "Who is there?"), send("late", "Welcome aboard."), Reply::say("Called.")],
        ),
        script("Who is there?", vec![send("team-lead", "Present again."), Reply::say("Answered.")]),
        script("Welcome aboard.", vec![Reply::say("Glad to be here.")]),
        script("Present again.", vec![Reply::say("Roll is complete.")]),
    ]
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn a_native_team_shares_mail_and_tasks_across_panes() {
    isolated(|| {
        let mut muster = Muster::new();
        let (project, model) = (muster.repository("shop"), ModelServer::start(scripts()));
        Cli::Claude.install(&mut muster, &model, &project);
        muster.write_config("[approvals]\ndeny = ['mkdir']\n");
        let settings = fs::read(muster.root().join(Cli::Claude.config_file())).unwrap();
        muster.write(muster.paths.config_directory.join("profiles/own.toml"), PROFILE);
        let new = ["session", "new", "--repo", "shop", "--profile", "own", "--agent", "claude", "--mode", "manual"];
        let id: SessionId =
            muster.run(&[&new[..], &["--prompt", "Get the flag raised."]].concat()).trim().parse().unwrap();
        let (session, members) = (id.to_string(), muster.session(id).members);
        let (lead, dev) = (members[0].pane, members[1].pane);

        answer(&muster, lead, &wait_for_prompt(&muster, lead, "touch flag"), "approve");
        answer(&muster, lead, &wait_for_prompt(&muster, lead, "touch receipt"), "approve");
        answer(&muster, lead, &wait_for_prompt(&muster, lead, "What next?"), "1");
        muster.wait_for_text(lead, "All is done.");
        muster.wait_for_text(dev, "Reported.");
        let heard = |cue| model.heard(cue).unwrap();
        assert!(heard("Please take task 1.").tool_results[0].contains("[pending] Hoist it"));
        assert!(heard("Please take task 1.").tool_results[1].contains("Refused by the user's rules"));
        assert!(heard("The flag is up.").tool_results[0].contains("[completed] Hoist it"));
        assert!(heard("The flag is up.").request.contains("the lead of this agent team"));
        assert!(!heard("The flag is up.").request.contains("teambus"));
        let [team] = <[_; 1]>::try_from(entries(muster.root().join(".claude/teams"))).unwrap();
        let roster = || serde_json::from_slice::<Value>(&fs::read(team.join("config.json")).unwrap()).unwrap();
        let folder = PathBuf::from(roster()["members"][1]["cwd"].as_str().unwrap());
        assert!(folder.join("flag").exists() && !project.join("flag").exists());

        muster.run(&["member", "restart", &format!("{session}/dev")]);
        muster.run(&["member", "restart", &format!("{session}/boss")]);
        muster.run(&["member", "add", &session, "late"]);
        muster.run(&["send", &session, "Call the roll."]);
        muster.wait_for_text(muster.session(id).members[2].pane, "Glad to be here.");
        muster.wait_for_text(lead, "Roll is complete.");
        muster.wait_for_state(lead, State::Done);
        let own_report = r#"teammate_id=\"team-lead\""#;
        assert!(!heard("Present again.").request.contains(own_report), "the lead does not report its turns to itself");

        muster.run(&["member", "remove", &format!("{session}/late")]);
        muster.wait_for("the roster to shrink", || {
            roster()["members"].as_array().unwrap().len() == 2 && !team.join("inboxes/late.json").exists()
        });
        muster.run(&["session", "remove", &session]);
        assert!(team.exists());
        muster.run(&["session", "purge", &session]);
        assert!(["teams", "tasks"].iter().all(|name| entries(muster.root().join(".claude").join(name)).is_empty()));
        assert_eq!(fs::read(muster.root().join(Cli::Claude.config_file())).unwrap(), settings);
    });
}

#[test]
fn a_native_team_that_cannot_work_is_refused_before_anything_is_made() {
    let muster = Muster::for_sessions();
    muster.write(muster.paths.config_directory.join("agents/twin.toml"), "like = 'claude'\nprogram = 'pretend'\n");
    let profile = muster.write(muster.paths.config_directory.join("profiles/own.toml"), PROFILE);
    let new = |agent| ["session", "new", "--repo", "shop", "--profile", "own", "--agent", agent];
    muster.fails(&new("pretend"), "pretend has no team feature");
    muster.write(profile, PROFILE.replace("'dev'", "'Main'"));
    muster.fails(&new("twin"), "for the lead of a native team");
    assert!(
        muster.sessions().is_empty() && !muster.paths.worktrees().exists() && !muster.root().join(".claude").exists()
    );
}
