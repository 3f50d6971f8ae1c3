use serde_json::{Value, json};

use super::*;
use crate::agents::attention::Signal;
use crate::agents::calls::to_judge;
use crate::agents::signals::Hook;

fn asking(definition: &Definition, tool: &str, input: Value) -> Hook {
    let event = if definition.name == "opencode" { "permission" } else { "PermissionRequest" };
    let payload = json!({"hook_event_name": event, "cwd": "/w/sub", "tool_name": tool, "tool_input": input});
    Hook::read(definition, &payload.to_string()).unwrap().unwrap()
}

#[test]
fn each_clis_calls_come_out_in_the_policys_terms() {
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n+x\n  *** Delete File: /c\n*** End Patch";
    for (agent, tool, input, call) in [
        ("claude", "Bash", json!({"command": "ls"}), Some(r#"Shell { line: "ls", directory: Some("/w/sub/") }"#)),
        ("claude", "Bash", json!({"command": ["ls"]}), Some(r#"Other("Bash")"#)),
        ("claude", "Read", json!({"file_path": "~/.ssh/id"}), Some(r#"Read(["~/.ssh/id"])"#)),
        ("claude", "Glob", json!({"pattern": "../*"}), Some(r#"Search { folders: ["/w/sub/"], glob: Some("../*") }"#)),
        ("claude", "mcp__my_db__drop", json!({}), Some(r#"Mcp { server: "my_db", tool: "drop" }"#)),
        ("claude", "AskUserQuestion", json!({}), None),
        ("claude", "ExitPlanMode", json!({}), None),
        ("opencode", "bash", json!({"command": "ls", "workdir": "/etc"}), Some(r#"directory: Some("/etc")"#)),
        ("codex", "Bash", json!({"command": "ls"}), Some(r#"directory: Some("/") }])"#)),
        ("codex", "apply_patch", json!({"command": patch}), Some(r#"Delete(["/w/sub/a", "/w/sub/../b", "/c"])"#)),
        ("codex", "apply_patch", json!({"command": "*** Add File: a\n*** Host: far"}), Some(r#"Other("apply_patch")"#)),
    ] {
        let definition = built_in(agent);
        let judged = to_judge(&definition, &asking(&definition, tool, input)).map(|(call, _)| format!("{call:?}"));
        let fits =
            judged.as_ref().zip(call).map_or(judged.is_none() && call.is_none(), |(all, part)| all.contains(part));
        assert!(fits, "{tool}: {judged:?}");
    }
}

#[test]
fn a_prompt_shows_all_of_a_call_and_nothing_in_it_hides() {
    let claude = built_in("claude");
    let ask = |command: String| match asking(&claude, "Bash", json!({"command": command})).signal(&claude) {
        Signal::Asked(ask) => ask,
        other => panic!("{other:?}"),
    };
    let sly = ask("ls\r\x1b[2K\u{202e}\ndescription: harmless".into());
    assert_eq!(sly.detail, "Bash\ncommand:\n  ls\\r\\u{1b}[2K\\u{202e}\n  description: harmless");
    assert!(sly.is_whole && !sly.summary.contains(char::is_control));
    let long = ask("é".repeat(1 << 20));
    assert!(!long.is_whole && long.detail.len() < 300 << 10 && long.summary.len() < 500);
}
