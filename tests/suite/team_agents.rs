//! What a member's CLI is given in a team, with a shell script for that CLI.

use serde_json::json;

use crate::support::muster::Muster;
use crate::support::teams::Team;

const HOOKED: &str = "
program = 'mate'
instructions = { arguments = ['{instructions}'] }
team.join.arguments = ['--{name}={url}']
hooks = { install = {}, events = { Listening = 'listening', Woken = 'woken', Asks = 'permission' }, answers.allow = 'yes' }
mcp_tools = '^(?<server>.+)/(?<tool>.+)$'
";
const PROFILE: &str = "
[[member]]
name = 'boss'
agent = 'busy'

[[member]]
name = 'coder'
agent = 'hooked'
capabilities = ['rust', 'sql']
worktree = 'own'
prompt = 'Write little.'
";

fn start(settings: &str) -> Team {
    let muster = Muster::for_teams();
    muster.write_config(settings);
    for name in ["hooked", "other"] {
        muster.write(muster.paths.config_directory.join(format!("agents/{name}.toml")), HOOKED);
    }
    Team::start(muster, PROFILE)
}

fn hook(payload: serde_json::Value) -> String {
    format!("echo '{payload}' | \"$MUSTER_HOOK\" agent hook")
}

/// Lets the coder run a command once it has the notice. Of two calls that listen, the later ends the earlier.
fn listen(team: &Team, then: &str) {
    let listen = hook(json!({"hook_event_name": "Listening"}));
    let call = format!("(notice=$({listen}); if [ \"$notice\" ]; then {then}; else echo >~/listens; fi) &");
    team.access("coder");
    team.muster.enter(team.pane("coder"), &format!("!{call} {call}"));
    team.muster.wait_for_file("listens");
    team.bus("boss").call("bus_send", json!({"to": "coder", "content": "Hello"})).unwrap();
}

#[test]
fn a_member_is_told_its_place_and_role_also_after_a_swap() {
    let team = start("");
    let first = team.access("coder");
    team.muster.run(&["member", "swap", &format!("{}/coder", team.id), "--agent", "other"]);
    let second = team.access_after("coder", &first);
    let told = team.muster.starts().join("\n");
    let roster = "- boss: the lead; in the shared folder\n- coder: capabilities rust, sql; in its own worktree";
    let role = format!("# Your role\n\nWrite little. --teambus={}", first.address);
    for text in ["You are coder,", roster, "You are a worker.", &role] {
        assert_eq!(told.matches(text).count(), 2, "{text}: {told}");
    }
    assert!(!told.contains(&first.secret) && !told.contains(&second.secret));
}

#[test]
fn a_lead_that_cannot_be_held_to_delegating_is_refused_before_the_launch() {
    let muster = Muster::for_teams();
    let profile = "delegate_only = true\n[[member]]\nname = 'boss'\nagent = 'mate'\n";
    muster.write(muster.paths.config_directory.join("profiles/strict.toml"), profile);
    muster.fails(&["session", "new", "--repo", "shop", "--profile", "strict"], "cannot be a lead that only delegates");
    assert_eq!(muster.sessions(), []);
}

#[test]
fn the_user_is_told_of_a_delegating_lead_whose_hooks_do_not_run() {
    let muster = Muster::for_teams();
    let deaf = "program = 'mate'\nhooks = { install = {}, events.Uses = 'before_tool', answers.refuse = 'no' }";
    muster.write(muster.paths.config_directory.join("agents/deaf.toml"), deaf);
    let team = Team::start(muster, "delegate_only = true\n[[member]]\nname = 'boss'\nagent = 'deaf'\n");
    team.muster.run(&["send", &team.id.to_string(), "Hello"]);
    team.muster.wait_for("the warning", || team.muster.log().contains("deaf runs without Muster's hooks"));
}

#[test]
fn a_notice_that_the_cli_takes_is_not_typed() {
    let team = start("");
    let woken = r#"printf '{"hook_event_name": "Woken", "prompt": "%s"}' "$notice" | "$MUSTER_HOOK" agent hook"#;
    listen(&team, woken);
    let mail = || team.muster.run(&["mail", &format!("{}/coder", team.id), "--json"]);
    team.muster.wait_for("the receipt", || mail().contains(r#""status":"delivered""#));
    assert_eq!(team.typed("coder").len(), 1, "only the test's own line");
}

#[test]
fn a_notice_that_the_cli_loses_is_typed() {
    let team = start("");
    listen(&team, r#"echo "$notice" >~/lost"#);
    let notice = team.muster.wait_for_file("lost");
    team.muster.wait_for("the typed notice", || team.typed("coder").contains(&notice));
}

#[test]
fn the_bus_is_approved_unless_the_user_denies_it() {
    let team = start("[approvals]\ndeny = ['mcp(teambus/artifact_*)']\n");
    team.access("coder");
    let ask = |tool| format!("{}; echo ,", hook(json!({"hook_event_name": "Asks", "tool_name": tool})));
    let asks = ["teambus/bus_send", "teambus/artifact_fetch", "teambus/other_tool", "mine/bus_send"].map(ask);
    team.muster.enter(team.pane("coder"), &format!("!echo $({}) >~/answers", asks.join("; ")));
    assert_eq!(team.muster.wait_for_file("answers"), "yes, , , ,");
}
