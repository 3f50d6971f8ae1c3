use std::time::SystemTime;

use serde_json::json;

use super::*;
use crate::agents::launch::{Opening, Recipe, Wish, recipe, settle};
use crate::agents::membership::Membership;
use crate::agents::records;
use crate::model::agent::{AgentChoice, Conversation};
use crate::model::pane::Environment;

pub fn with(arguments: &[&str]) -> AgentChoice {
    AgentChoice { arguments: arguments.iter().map(|each| each.to_string()).collect(), ..AgentChoice::default() }
}

fn cook(agent: &str, choice: AgentChoice, opening: Opening, variables: &[(&str, &str)]) -> anyhow::Result<Recipe> {
    cook_for(None, agent, choice, opening, variables)
}

pub fn cook_for(
    team: Option<&Membership>,
    agent: &str,
    choice: AgentChoice,
    opening: Opening,
    variables: &[(&str, &str)],
) -> anyhow::Result<Recipe> {
    let (definition, folders) = (built_in(agent), ["/project/a".into()]);
    let environment = Environment(variables.iter().map(|(name, value)| (name.into(), value.into())).collect());
    let (choice, files, secret) = (&settle(&definition, choice)?, Path::new("/state/a b#"), "secret".into());
    recipe(&definition, Wish { choice, opening, folders: &folders, trusted: false, files, secret, team, environment })
}

pub fn line(recipe: &Recipe) -> String {
    recipe.arguments.join(" ".as_ref()).into_string().unwrap()
}

pub fn fresh() -> Opening {
    Opening::New("new-id".into())
}

#[test]
fn by_default_only_hooks_and_an_id_are_added() {
    let recipe = cook("claude", with(&[]), fresh(), &[]).unwrap();
    assert_eq!(line(&recipe), "--session-id new-id --plugin-dir=/state/a b#/muster");
    assert_eq!(recipe.conversation.unwrap(), "new-id");
    for text in recipe.files.values() {
        serde_json::from_str::<serde_json::Value>(text).unwrap();
    }
}

#[test]
fn the_users_own_arguments_are_never_replaced() {
    let own = with(&["--model", "opus", "--append-system-prompt=Mine", "--continue"]);
    let choice = AgentChoice { model: Some("haiku".into()), instructions: Some("Ours".into()), ..own };
    let first = cook("claude", choice.clone(), fresh(), &[]).unwrap();
    assert_eq!(line(&first), "--plugin-dir=/state/a b#/muster --model opus --append-system-prompt=Mine --continue");
    assert_eq!((first.conversation, first.late_instructions.as_deref()), (None, Some("Ours")));
    assert!(first.notes[0].contains("haiku is not used"));

    let again = line(&cook("claude", choice, Opening::Resume("old".into()), &[]).unwrap());
    assert!(again.starts_with("--resume old") && again.ends_with("=Mine"), "{again}");

    let hooked = cook("codex", with(&["--config=hooks.Stop=[]"]), fresh(), &[]).unwrap();
    assert_eq!(line(&hooked), "--no-daemon --config=hooks.Stop=[]");
    assert!(hooked.notes[0].contains("deny rules"));
}

#[test]
fn the_users_own_variables_keep_their_content_and_its_order() {
    let own = r#"{"permission":{"bash":{"z*":"allow","*":"ask"}},"plugin":["mine"]}"#;
    let choice = AgentChoice { servers: vec![("bus".into(), "http://h/{folder}\"".into())], ..with(&[]) };
    let variables = [("OPENCODE_CONFIG_CONTENT", own), ("OPENCODE_SERVER_PASSWORD", "mine")];
    let environment = cook("opencode", choice, fresh(), &variables).unwrap().environment;
    let merged = concat!(
        r#"{"permission":{"bash":{"z*":"allow","*":"ask"}},"plugin":["mine","file:///state/a%20b%23/muster.js"],"#,
        r#""mcp":{"bus":{"type":"remote","url":"http://h/{folder}\"","oauth":false}}}"#
    );
    assert_eq!(environment.get("OPENCODE_CONFIG_CONTENT").unwrap(), merged);
    assert_eq!(environment.get("OPENCODE_SERVER_PASSWORD").unwrap(), "mine");
    let plain = cook("opencode", with(&[]), fresh(), &[]).unwrap();
    assert_eq!(plain.environment.get("OPENCODE_SERVER_PASSWORD").unwrap(), "secret");
}

#[test]
fn what_cannot_be_launched_says_why() {
    let text = |text: &str| Some(text.to_owned());
    for (agent, choice, opening, cause) in [
        ("claude", AgentChoice { mode: text("yolo"), ..with(&[]) }, fresh(), "no permission mode \"yolo\""),
        ("gemini", AgentChoice { effort: text("high"), ..with(&[]) }, fresh(), "no choice of effort"),
        ("gemini", AgentChoice { mode: text("PLAN"), ..with(&["-y"]) }, fresh(), "arguments choose yolo"),
        ("codex", AgentChoice { model: text("--yolo"), ..with(&[]) }, fresh(), "no model's name"),
        ("codex", AgentChoice { servers: vec![("a.b".into(), "http://h".into())], ..with(&[]) }, fresh(), "\"a.b\""),
        ("claude", with(&[]), Opening::Resume("--dangerously-skip-permissions".into()), "no conversation's id"),
    ] {
        let error = cook(agent, choice, opening, &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_conversation_is_resumed_only_where_the_cli_has_a_record() {
    let (home, gemini) = (tempfile::tempdir().unwrap(), built_in("gemini"));
    let known = Conversation { id: "12345678-90".into(), transcript: Some("/gone".into()) };
    let reopen = |folder: &str| records::reopen(&gemini.conversation, home.path(), known.clone(), folder.as_ref());
    assert_eq!(reopen("/project/a"), None);

    let file = write(home.path(), ".gemini/tmp/a/chats/session-today-12345678.jsonl", r#"{"sessionId":"12345678-90"}"#);
    write(home.path(), ".gemini/tmp/a/.project_root", "/project/a");
    assert_eq!(reopen("/project/a").unwrap().0, Opening::Resume(known.id.clone()));
    assert_eq!(reopen("/project/b").unwrap().0, Opening::Elsewhere(file));

    let discover =
        || records::discover(&gemini.conversation, home.path(), "/project/a".as_ref(), SystemTime::UNIX_EPOCH);
    assert_eq!(discover().unwrap().id, known.id);
    write(home.path(), ".gemini/tmp/a/chats/session-today-abcdefgh.jsonl", r#"{"sessionId":"abcdefgh"}"#);
    assert_eq!(discover(), None, "of two, either may be another agent's");
}

#[test]
fn only_consent_for_the_same_repository_is_passed_on() {
    let folder = tempfile::tempdir().unwrap();
    let [main, first, second, other] = ["code/main", "first", "second", "other"].map(|name| folder.path().join(name));
    write(&main, ".git/worktrees/first/gitdir", &format!("{}/.git\n", first.display()));
    let consents = |entries: &[(&Path, &str)]| {
        let entries: std::collections::BTreeMap<_, _> = entries.iter().copied().collect();
        write(folder.path(), ".gemini/trustedFolders.json", &json!(entries).to_string());
        records::has_consent(&built_in("gemini"), folder.path(), &second, &main)
    };
    assert!(consents(&[(&main, "TRUST_FOLDER")]) && consents(&[(&first, "TRUST_FOLDER")]));
    assert!(consents(&[(&folder.path().join("code/beside"), "TRUST_PARENT")]));
    assert!(!consents(&[]) && !consents(&[(&other, "TRUST_FOLDER")]));
    assert!(!consents(&[(&first, "TRUST_FOLDER"), (&main, "DO_NOT_TRUST")]));
    assert!(!consents(&[(&main, "TRUST_FOLDER"), (&second, "DO_NOT_TRUST")]));
}
