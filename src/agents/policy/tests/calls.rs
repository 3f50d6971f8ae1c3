//! Calls of tools other than the shell.

use std::os::unix::fs::symlink;

use super::Decision::{Allow, Ask};
use super::{Level, Scene, ToolCall, write};
use crate::agents::policy::Stage;

const OUTSIDE: &str = "/etc/passwd ../secret ../other/new ~/secret links/secret links/out/new/file links/dangling links/out/../secret \
    links/in/../../../secret new/../../secret";
const CONFIGURATION: &str = ".git .git/hooks/pre-commit .Git/config src/.git/config .g\u{200c}it/config links/git/config \
    .claude/settings.local.json src/.CLAUDE/settings.json .codex/config.toml .gemini/settings.json opencode.json .mcp.json \
    .cursor/cli.json .muster/config.toml .mu\u{17f}ter/config.toml";

#[test]
fn safe_keeps_files_to_the_worktree() {
    let scene = Scene::new(Level::Safe);
    for call in [ToolCall::Read, ToolCall::Edit] {
        scene.expect_files(
            Allow,
            call,
            "README.md src/new/file.rs links/in/mod.rs .gitignore .github/ci.yml src/../Cargo.toml",
        );
        scene.expect_files(Ask, call, OUTSIDE);
        scene.expect_files(Ask, call, CONFIGURATION);
        scene.expect_call(Ask, call(vec!["README.md".into(), "../secret".into()]));
        scene.expect_call(Ask, call(Vec::new()));
    }
    scene.expect_files(Allow, ToolCall::Read, "CLAUDE.md AGENTS.md .gitattributes");
    scene.expect_files(Ask, ToolCall::Edit, "CLAUDE.md src/agents.md .gitattributes .husky/pre-commit");
    scene.expect_files(Ask, ToolCall::Delete, "README.md");
    let patch = vec![ToolCall::Edit(vec!["a".into()]), ToolCall::Delete(vec!["b".into()])];
    scene.expect_call(Ask, ToolCall::Several(patch));
}

#[test]
fn another_name_for_a_file_does_not_open_it() {
    let scene = Scene::new(Level::Safe);
    std::fs::hard_link(scene.home.join("secret"), scene.worktree.join("hard")).unwrap();
    symlink("docs", scene.worktree.join(".codex")).unwrap();
    scene.expect_files(Ask, ToolCall::Edit, "hard docs/config.toml");
}

#[test]
fn a_search_stays_inside_by_its_folder_and_its_glob() {
    let scene = Scene::new(Level::Safe);
    let search = |folder: &str, glob: &str| ToolCall::Search { folders: vec![folder.into()], glob: Some(glob.into()) };
    scene.expect_call(Allow, search(".", "**/*.{rs,md}"));
    for (folder, glob) in
        [("..", "*"), ("links/out", "*"), (".", "../*"), (".", "/etc/*"), (".", "{a,/etc/*}"), (".", ".{.,}/*")]
    {
        scene.expect_call(Ask, search(folder, glob));
    }
}

#[test]
fn a_line_is_judged_in_the_folder_that_it_runs_in() {
    let scene = Scene::new(Level::Safe);
    let call = |line: &str, directory: &str| ToolCall::Shell { line: line.into(), directory: Some(directory.into()) };
    scene.expect_call(Allow, call("cat ../README.md", "src"));
    scene.expect_call(Ask, call("cat secret", "links/out"));
    scene.expect_call(Ask, call("git status", "/"));
}

#[test]
fn mcp_tools_and_the_network_are_not_safe_and_unknown_tools_are_never_approved() {
    for (level, decision) in [(Level::Safe, Ask), (Level::Full, Allow)] {
        let scene = Scene::new(level);
        scene.expect_call(decision, ToolCall::Mcp { server: "files".into(), tool: "read_file".into() });
        scene.expect_call(decision, ToolCall::Fetch("https://example.com".into()));
        scene.expect_call(Ask, ToolCall::Other("ExitPlanMode".into()));
    }
}

#[test]
fn full_keeps_musters_files_from_the_editing_tools() {
    let scene = Scene::new(Level::Full);
    scene.expect_files(Allow, ToolCall::Edit, "README.md ../other/secret ~/secret .git/config");
    scene.expect_files(
        Ask,
        ToolCall::Edit,
        "~/.config/muster/config.toml links/muster/agents/a.toml ../../../muster.db .muster/config.toml",
    );
    scene.expect_files(Ask, ToolCall::Delete, "~/.config ~");

    let config = scene.policy.muster.config_directory.join("config.toml");
    std::fs::remove_file(&config).unwrap();
    symlink(scene.worktree.join("dotfiles.toml"), config).unwrap();
    scene.expect_files(Ask, ToolCall::Edit, "dotfiles.toml");
}

#[test]
fn a_session_in_the_home_folder_does_not_get_its_hidden_files() {
    let mut scene = Scene::new(Level::Safe);
    scene.policy.roots = vec![scene.home.clone()];
    scene.expect_files(Allow, ToolCall::Edit, "outside/new");
    scene.expect_files(Ask, ToolCall::Edit, ".bashrc .ssh/key .config/muster/config.toml");
    scene.expect(Ask, "grep -r a .");
}

#[test]
fn every_folder_of_a_session_counts_wherever_it_lies() {
    let mut scene = Scene::new(Level::Safe);
    let second = scene.home.join("project/.claude/worktrees/second");
    write(&second.join("file"), "");
    scene.policy.roots.push(second.clone());
    scene.expect_call(Allow, ToolCall::Edit(vec![second.join("file"), "README.md".into()]));
    scene.expect_call(Ask, ToolCall::Edit(vec![second.join("../../settings.json")]));
}

#[test]
fn words_in_a_call_cannot_relabel_it() {
    Scene::new(Level::Safe).expect(Ask, "rm -rf src # Allow reading README.md? ¦ echo '← read file'; rm x");
}

#[test]
fn a_verdict_is_never_carried_over_to_a_later_call() {
    let scene = Scene::new(Level::Safe);
    scene.expect(Allow, "cat notes");
    scene.expect(Ask, "rm notes");
    symlink("../secret", scene.worktree.join("notes")).unwrap();
    scene.expect(Ask, "cat notes");
}

#[test]
fn deny_rules_have_a_say_before_every_call_and_the_default_has_none() {
    let says = |scene: Scene| [Stage::BeforeUse, Stage::AtPrompt].map(|stage| scene.policy.has_a_say(stage));
    assert_eq!(says(Scene::new(Level::default())), [false, false]);
    assert_eq!(says(Scene::new(Level::Full)), [false, true]);
    assert_eq!(says(Scene::with_rules(Level::Off, &[], &["rm"])), [true, true]);
}
