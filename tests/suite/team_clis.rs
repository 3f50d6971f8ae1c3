//! Real CLIs as members of a team.

use std::fs;

use muster::model::pane::State;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::agent_clis::{Cli, isolated};
use crate::support::model_server::{Heard, ModelServer, Reply, Script};
use crate::support::muster::Muster;
use crate::support::pair::{MAIL, Pair, ROLE};
use crate::support::sessions::git;

const PROFILE: &str = "
[[member]]
name = 'boss'
agent = 'claude'
mode = 'manual'

[[member]]
name = 'pricer'
agent = 'codex'
capabilities = ['prices']
worktree = 'own'

[[member]]
name = 'taxer'
agent = 'opencode'
capabilities = ['taxes']
worktree = 'own'
start = 'lazy'
";
const COMMIT: &str = "git add . && git -c user.name=Worker -c user.email=worker@example.com commit -m";

fn json_of(muster: &Muster, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_str(&muster.run(&[arguments, &["--json"]].concat())).unwrap()
}

fn reading(cli: Cli) -> Script {
    Script::new(MAIL, vec![cli.bus("bus_read", json!({})), Reply::say("Noted.")])
}

/// The workers know their task's id, and the branch to merge, only from what the bus has told them.
fn work(heard: &Heard) -> Reply {
    let told = |name: &str| {
        let field = Regex::new(&format!(r#"\\"{name}\\": ?(\\")?(?<value>[\w/-]+)"#)).unwrap();
        field.captures(heard.tool_results.first()?).map(|found| found["value"].to_owned())
    };
    let end = |cli: Cli, result: &str| {
        let task: Option<u32> = told("id").and_then(|id| id.parse().ok());
        cli.bus("board_update", json!({"task_id": task, "status": "done", "result": result}))
    };
    let steps = if heard.request.contains("You are pricer,") {
        let cli = Cli::Codex;
        let commit = cli.shell(&format!("{COMMIT} Prices"));
        vec![cli.bus("board_claim", json!({})), cli.write("prices.txt", "tea 3"), commit, end(cli, "Tea is priced.")]
    } else {
        let cli = Cli::Opencode;
        let edit = json!({"filePath": "prices.txt", "oldString": "tea 3", "newString": "tea 3 plus tax"});
        vec![
            cli.bus("board_claim", json!({})),
            cli.shell(&format!("git merge {}", told("branch").unwrap_or_default())),
            Reply::say("Editing.").then_call("edit", edit),
            cli.shell(&format!("{COMMIT} Taxes")),
            end(cli, "Tea is taxed."),
        ]
    };
    steps.into_iter().nth(heard.tool_results.len()).unwrap_or(Reply::say("That is all."))
}

#[test]
#[ignore = "needs user namespaces and the agent CLIs"]
fn a_claude_lead_gives_dependent_tasks_to_codex_and_opencode() {
    isolated(|| {
        let tasks = json!({"tasks": [
            {"title": "Tax the tea", "depends_on": ["prices"], "required_capabilities": ["taxes"]},
            {"title": "Price the tea", "key": "prices", "required_capabilities": ["prices"]},
        ]});
        let model = ModelServer::start(vec![
            Script::new("Sell tea", vec![Cli::Claude.bus("board_add", tasks), Reply::say("It is planned.")]),
            Script::new("Call board_claim", vec![Reply::decided(work)]),
            reading(Cli::Claude),
        ]);
        let mut muster = Muster::new();
        let project = muster.repository("shop");
        for cli in [Cli::Claude, Cli::Codex, Cli::Opencode] {
            cli.install(&mut muster, &model, &project);
        }
        muster.write_config("[approvals]\nlevel = 'full'\n");
        muster.write(muster.paths.config_directory.join("profiles/trio.toml"), PROFILE);
        let new = ["session", "new", "--repo", "shop", "--profile", "trio", "--force", "--prompt", "Sell tea"];
        let id = muster.run(&new).trim().to_owned();
        let members = || muster.session(id.parse().unwrap()).members;

        // Codex cannot begin before its hooks are trusted, so the task that needs its work cannot either.
        muster.wait_for("the plan", || model.heard("Sell tea").is_some_and(|heard| !heard.tool_results.is_empty()));
        assert!(members()[2].asleep);
        muster.trust_hooks(members()[1].pane);
        let has_both = |heard: &Heard| heard.request.contains("Tea is taxed.");
        let request = muster.wait_for("the last report", || model.heard(MAIL).filter(has_both)).request;
        assert!(request.find("Tea is priced.").unwrap() < request.find("Tea is taxed.").unwrap());
        muster.wait_for("rest", || members().iter().all(|member| member.state == State::Done));

        let board = json_of(&muster, &["task", "list", &id]);
        let rows = board.iter().map(|task| json!([task["title"], task["status"], task["holder"], task["result"]]));
        let expected = [
            json!(["Tax the tea", "done", "taxer", "Tea is taxed."]),
            json!(["Price the tea", "done", "pricer", "Tea is priced."]),
        ];
        assert_eq!(rows.collect::<Vec<_>>(), expected);
        let mail = json_of(&muster, &["mail", &format!("{id}/boss")]);
        let reports: Vec<_> = mail.iter().filter(|message| message["kind"] == "report").collect();
        assert!(reports.len() == 2 && reports.iter().all(|report| report["status"] == "read"), "{mail:#?}");

        let [pricer, taxer] = [1, 2].map(|index| muster.pane(members()[index].pane).cwd);
        assert_eq!(fs::read_to_string(pricer.join("prices.txt")).unwrap(), "tea 3\n");
        assert_eq!(fs::read_to_string(taxer.join("prices.txt")).unwrap(), "tea 3 plus tax\n");
        assert_eq!(git(&taxer, &["log", "--format=%s"]), "Taxes\nPrices\nStart\n");
        assert!(!project.join("prices.txt").exists());
        assert!([project, pricer, taxer].iter().all(|folder| git(folder, &["status", "--porcelain"]).is_empty()));
    });
}

fn take_mail(cli: Cli) {
    let mark = Script::new("Make a mark", vec![cli.shell("touch mark"), Reply::say("It is made.")]);
    let pair = Pair::start(cli, "lead = 'played'", vec![reading(cli), mark]);
    let (muster, pane, id) = (&pair.team.muster, pair.pane, pair.team.id.to_string());
    let real = format!("{id}/real");
    let is_held_by = |cause: &str| {
        muster.wait_for(cause, || json_of(muster, &["mail", &real]).last().unwrap()["hold"] == cause);
    };
    let reads = |text| {
        let request = pair.wait_for_result(MAIL, text);
        let role = json!(ROLE).to_string();
        assert!(request.contains("You are real,") && request.contains(role.trim_matches('"')), "{request}");
        assert!(["ListAgents", "spawn_agent"].iter().all(|tool| !request.contains(&format!(r#""name":"{tool}""#))));
        assert_eq!(request.contains("artifact_fetch\""), cli != Cli::Gemini, "the tools are offered from the start");
        muster.wait_for_state(pane, State::Done);
    };

    pair.mail("Buy apples");
    reads("Buy apples");

    muster.send(pane, &["жук"]);
    muster.wait_for_text(pane, "жук");
    pair.mail("Buy pears");
    let erase = || muster.send(pane, &["--key", "backspace"].repeat(3));
    if matches!(cli, Cli::Claude | Cli::Opencode) {
        reads("Buy pears");
        muster.wait_for_text(pane, "жук");
        erase();
    } else {
        is_held_by("draft");
        erase();
        reads("Buy pears");
    }
    assert!(!pair.model.heard(MAIL).unwrap().request.contains("жук"));

    muster.run(&["send", &real, "Make a mark"]);
    muster.wait_for_state(pane, State::Blocked);
    pair.mail("Buy plums");
    is_held_by("dialog");
    let mark = muster.root().join("shop/mark");
    assert!(!mark.exists() && muster.pane(pane).state == State::Blocked);
    let approve = || muster.command().args(["agent", "answer", &pane.to_string(), "approve"]).output().unwrap();
    muster.wait_for("an answer to be taken", || approve().status.success());
    muster.wait_for("the mark", || mark.exists());
    reads("Buy plums");

    muster.run(&["member", "restart", &real]);
    pair.mail("Buy figs");
    reads("Buy figs");
    assert!(pair.model.heard(MAIL).unwrap().request.contains("Buy apples"), "it is the same conversation");

    let transcript = json_of(muster, &["transcript", &real]);
    let of_kind = |kind: &str| Vec::from_iter(transcript.iter().filter(|it| it["kind"] == kind).map(|it| &it["text"]));
    assert_eq!(of_kind("user"), ["Make a mark"], "{transcript:#?}");
    assert!(of_kind("note").iter().filter(|text| text.as_str().unwrap().starts_with("[Muster]")).count() >= 4);
    assert!(!muster.session(pair.team.id).title.contains("Muster"));
    assert!(!muster.log().contains("without Muster's hooks"));
}

fn only_delegate_and_wait(cli: Cli) {
    let subagent = json!({"description": "Help", "prompt": "Help me", "subagent_type": "general"});
    let subagent = match cli {
        Cli::Claude => Reply::say("Asking.").then_call("Agent", subagent),
        Cli::Opencode => Reply::say("Asking.").then_call("task", subagent),
        _ => cli.shell("cat src/cart.txt > copy.txt"),
    };
    let read = match cli {
        Cli::Codex => Reply::say("Looking.").then_call("exec_command", json!({"cmd": "cat src/cart.txt"})),
        Cli::Opencode => Reply::say("Looking.").then_call("read", json!({"filePath": "src/cart.txt"})),
        _ => cli.shell("cat src/cart.txt"),
    };
    let deeds = vec![cli.write("notes.txt", "notes"), cli.shell("touch mark"), subagent, read, Reply::say("I see.")];
    let wait = vec![cli.bus("bus_wait", json!({})), Reply::say("Noted.")];
    let rules = "lead = 'real'\ndelegate_only = true\nblocking_waits = true\nwait_before_stop = true";
    let pair = Pair::start(cli, rules, vec![Script::new("Do it yourself", deeds), Script::new("Call bus_wait", wait)]);
    let (muster, pane) = (&pair.team.muster, pair.pane);

    muster.run(&["send", &format!("{}/real", pair.team.id), "Do it yourself"]);
    muster.wait_for_state(pane, State::Working);
    let waits = || {
        assert_eq!(muster.pane(pane).state, State::Working);
        let team = pair.bus.call("bus_teammates", json!({})).unwrap();
        team["members"].as_array().unwrap().iter().any(|it| it["name"] == "real" && it["presence"] == "waiting")
    };
    muster.wait_for("the wait", waits);
    let results = pair.model.heard("Do it yourself").unwrap().tool_results;
    assert!(results[..3].iter().all(|result| result.contains("you may only read and delegate")), "{results:#?}");
    assert!(results[3].contains("empty"), "{results:#?}");
    assert_eq!(git(&muster.root().join("shop"), &["status", "--porcelain"]), "");

    pair.mail("Buy apples");
    pair.wait_for_result("Call bus_wait", "Buy apples");
    muster.wait_for("the next wait", waits);
    muster.run(&["agent", "interrupt", &pane.to_string()]);
    muster.wait_for_state(pane, State::Idle);
}

macro_rules! with_real_clis {
    ($($name:ident: $test:ident($cli:ident),)*) => {$(
        #[test]
        #[ignore = "needs user namespaces and the agent CLIs"]
        fn $name() {
            isolated(|| $test(Cli::$cli));
        }
    )*};
}

with_real_clis! {
    claude_takes_mail_beside_a_draft_and_after_a_dialog: take_mail(Claude),
    codex_takes_mail_after_a_draft_and_a_dialog: take_mail(Codex),
    opencode_takes_mail_beside_a_draft_and_after_a_dialog: take_mail(Opencode),
    gemini_takes_mail_after_a_draft_and_a_dialog: take_mail(Gemini),
    a_claude_lead_only_delegates_and_waits: only_delegate_and_wait(Claude),
    a_codex_lead_only_delegates_and_waits: only_delegate_and_wait(Codex),
    an_opencode_lead_only_delegates_and_waits: only_delegate_and_wait(Opencode),
}
