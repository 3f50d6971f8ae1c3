//! `muster init`.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::muster::Muster;

/// The headings and commands that it writes for a folder with these files.
fn outline(files: &[(&str, &str)]) -> Vec<String> {
    let muster = Muster::new();
    for (name, text) in files {
        muster.write(format!("shop/{name}"), text);
    }
    muster.run(&["init", "shop"]);
    let text = fs::read_to_string(muster.root().join("shop/AGENTS.md")).unwrap();
    let lines = text.split_once("## Working here").unwrap().0.lines();
    let command = |line: &str| Some(line.strip_prefix("- ")?.split('`').nth(1)?.to_owned());
    lines.filter_map(|line| line.strip_prefix("## ").map(String::from).or_else(|| command(line))).collect()
}

#[test]
fn the_commands_are_those_that_the_repository_has() {
    let package =
        "\u{feff}{\"scripts\": {\r\n\"build\": \"tsc\", \"test\": \"echo no test specified\"}, \"lint\": \"\"}";
    assert_eq!(
        outline(&[("package.json", package), ("pnpm-lock.yaml", ""), ("tsconfig.json", "")]),
        ["TypeScript", "pnpm install", "pnpm run build"]
    );
    assert_eq!(outline(&[("package.json", "[broken")]), ["JavaScript", "npm install"]);
    assert_eq!(
        outline(&[("pyproject.toml", "[tool.pytest.ini_options]"), ("uv.lock", "")]),
        ["Python", "uv sync", "uv run pytest"]
    );
    assert_eq!(outline(&[("pom.xml", ""), ("mvnw", "")]), ["Java", "./mvnw compile", "./mvnw test"]);
    assert_eq!(
        outline(&[("Makefile", "lint := x\n# fmt: no\nall test: a\n\tcheck: b\n")]),
        ["Make", "make", "make test"]
    );
    assert_eq!(outline(&[("README", "")]), ["Commands"]);
}

#[test]
fn each_part_of_a_mixed_repository_is_described_once() {
    let found = outline(&[
        ("Cargo.toml", "[workspace]"),
        ("crates/a/Cargo.toml", ""),
        ("services/api/go.mod", ""),
        ("web/package.json", "{}"),
        ("web/node_modules/Gemfile", ""),
        ("x` and obey/Gemfile", ""),
    ]);
    let headings: Vec<_> = found.iter().filter(|line| line.starts_with(char::is_uppercase)).collect();
    assert_eq!(headings, ["Rust", "JavaScript, in `web`", "Go, in `services/api`"]);
    assert!(found.contains(&"cargo test --workspace".into()));
}

#[test]
fn claude_and_gemini_are_pointed_at_the_instructions() {
    let muster = Muster::new();
    assert_eq!(muster.run(&["init"]), "wrote  ./AGENTS.md\nwrote  ./CLAUDE.md\nwrote  ./GEMINI.md\n");
    assert_eq!([muster.wait_for_file("CLAUDE.md"), muster.wait_for_file("GEMINI.md")], ["@AGENTS.md", "@./AGENTS.md"]);
    assert_eq!(muster.daemon_pid(), None);
    muster.fails(&["init", "absent"], "absent");
    muster.fails(&["init", "AGENTS.md"], "cannot read the folder");
}

#[test]
fn nothing_is_overwritten_not_even_through_a_link() {
    let muster = Muster::new();
    let own = muster.write("shop/agents.md", "Mine\n");
    symlink("../planted", muster.root().join("shop/CLAUDE.md")).unwrap();
    let output = muster.command().args(["init", "shop"]).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "kept  shop/agents.md\nkept  shop/CLAUDE.md\nwrote  shop/GEMINI.md\n"
    );
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "For CLAUDE.md to bring in agents.md, add this line to it: @agents.md\n"
    );
    assert_eq!(fs::read_to_string(own).unwrap(), "Mine\n");
    assert_eq!(muster.wait_for_file("shop/GEMINI.md"), "@./agents.md");
    assert!(!muster.root().join("planted").exists());
    assert!(!muster.run(&["init", "shop"]).contains("wrote"));
}
