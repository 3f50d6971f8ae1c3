use super::launches::{cook_for, fresh, line, with};
use super::*;
use crate::agents::catalog::gaps;
use crate::agents::definition::Moment;
use crate::agents::launch::{Opening, Recipe};
use crate::agents::membership::Membership;
use crate::agents::signals::Hook;
use crate::model::agent::AgentChoice;
use crate::model::profile::Rules;
use crate::model::team::{BUS_ADDRESS_VARIABLE, BUS_SECRET_VARIABLE};

const ADDRESS: &str = "http://127.0.0.1:9/mcp";
const SECRET: &str = "open-sesame";

fn worker(agent: &str, choice: AgentChoice, opening: Opening, variables: &[(&str, &str)]) -> Recipe {
    let variables = [variables, &[(BUS_ADDRESS_VARIABLE, ADDRESS), (BUS_SECRET_VARIABLE, SECRET)]].concat();
    cook_for(Some(&Membership::planned(Rules::default(), false)), agent, choice, opening, &variables).unwrap()
}

#[test]
fn each_cli_is_told_the_address_and_only_the_name_of_the_secret() {
    for agent in ["claude", "codex", "opencode", "flashskyai"] {
        let recipe = worker(agent, with(&[]), fresh(), &[]);
        let config = recipe.environment.get("OPENCODE_CONFIG_CONTENT").unwrap_or_default().to_string_lossy();
        let all = format!("{} {config} {:?}", line(&recipe), recipe.files);
        assert!(all.contains(ADDRESS) && all.contains(BUS_SECRET_VARIABLE) && !all.contains(SECRET), "{all}");
        assert_eq!(recipe.notes, [""; 0], "{agent}");
    }
    let variables = [("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")];
    assert_eq!(worker("claude", with(&[]), fresh(), &variables).environment.get(variables[0].0), None);
}

#[test]
fn the_role_follows_the_teams_instructions_at_each_launch() {
    let choice = AgentChoice { instructions: Some("Mind the {name}.".into()), ..with(&[]) };
    for opening in [fresh(), Opening::Resume("old".into())] {
        let told = worker("codex", choice.clone(), opening, &[]).late_instructions.unwrap();
        assert!(told.contains("You are a worker") && told.ends_with("# Your role\n\nMind the {name}."), "{told}");
    }
    let first = line(&worker("gemini", choice.clone(), fresh(), &[]));
    assert!(first.contains("--prompt-interactive=[Muster] ") && first.contains("muster bus call"), "{first}");
    let resumed = worker("gemini", choice, Opening::Resume("old".into()), &[]);
    assert!(!line(&resumed).contains("--prompt-interactive") && resumed.notes.is_empty());
}

#[test]
fn the_bus_is_kept_from_a_proxy() {
    let spared = |variables: &[(&str, &str)]| {
        let environment = worker("codex", with(&[]), fresh(), variables).environment;
        ["no_proxy", "NO_PROXY"].map(|name| environment.get(name).unwrap_or_default().to_owned())
    };
    assert_eq!(spared(&[]), ["", ""]);
    assert_eq!(spared(&[("http_proxy", "p")]), ["127.0.0.1"; 2]);
    assert_eq!(spared(&[("HTTPS_PROXY", "p"), ("NO_PROXY", ".corp")]), [".corp,127.0.0.1"; 2]);
    assert_eq!(spared(&[("ALL_PROXY", "p"), ("no_proxy", "*"), ("NO_PROXY", "a")]), ["*", "a,127.0.0.1"]);
}

#[test]
fn what_a_cli_cannot_do_for_its_team_is_said_or_refused() {
    let rules = Rules { delegate_only: true, blocking_waits: true, wait_before_stop: true, ..Rules::default() };
    let launch = |agent, leads, choice| cook_for(Some(&Membership::planned(rules, leads)), agent, choice, fresh(), &[]);
    for (agent, arguments) in [("gemini", &[][..]), ("cursor", &[]), ("claude", &["--bare"])] {
        let error = launch(agent, true, with(arguments)).unwrap_err().to_string();
        assert!(error.contains("cannot be a lead that only delegates"), "{error}");
    }
    assert!(line(&launch("claude", true, with(&[])).unwrap()).contains("You may only delegate"));
    let notes = |agent| launch(agent, false, with(&[])).unwrap().notes;
    assert_eq!(notes("gemini"), ["Gemini CLI cannot be kept from ending its turn, so it is woken instead."]);
    assert!(notes("cursor")[1].contains("its waits stay short"));
    assert!(gaps(&built_in("cursor")).iter().any(|gap| gap.starts_with("In a team it gets no tools")));
    let clash = AgentChoice { servers: vec![("teambus".into(), ADDRESS.into())], ..with(&[]) };
    assert!(launch("claude", false, clash).unwrap_err().to_string().contains("teambus is Muster's"));
}

#[test]
fn a_prompt_that_the_cli_wrote_itself_is_not_the_users() {
    let moment = |prompt: &str| {
        let payload = serde_json::json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt});
        Hook::read(&built_in("claude"), &payload.to_string()).unwrap().unwrap().moment
    };
    assert_eq!(moment("<task-notification>\n<summary>News</summary>"), Moment::Woken);
    assert_eq!(moment("What is a\n<task-notification>?"), Moment::Prompted);
}
