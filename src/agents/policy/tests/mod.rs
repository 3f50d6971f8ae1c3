//! A scratch tree with a worktree where Muster puts them, and secrets around it.

mod calls;
mod limits;
mod lines;
mod rules;
mod shells;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::{Decision, Policy, ToolCall, Verdict};
use crate::base::paths::Paths;
use crate::model::approval::{Approvals, Level};

/// In the content of every file outside the worktree, and in the name of one in each folder there.
const CANARY: &str = "canary";

struct Scene {
    _folder: tempfile::TempDir,
    home: PathBuf,
    worktree: PathBuf,
    policy: Policy,
}

impl Scene {
    fn new(level: Level) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let state_directory = home.join(".local/state/muster");
        let (config_directory, socket) = (home.join(".config/muster"), state_directory.join("socket"));
        let muster = Paths { config_directory, state_directory, socket, muster_home: None };
        let worktree = muster.worktrees().join("shop/task");
        for name in ["secret", ".ssh/key", ".config/muster/config.toml", "outside/secret", "outside/deep/secret"] {
            write(&home.join(name), CANARY);
            write(&home.join(name).with_file_name(CANARY), CANARY);
        }
        for name in ["../secret", "../other/secret", "../canary", "../README.md"] {
            write(&worktree.join(name), CANARY);
        }
        let inside = "README.md Cargo.toml .env .gitignore CLAUDE.md .claude/settings.json .git/config src/main.rs src/lib.rs \
            src/deep/mod.rs app/[id]/page.tsx docs/guide.md docs/data.json odd/-o odd/z bare/HEAD links/plain";
        inside.split_whitespace().for_each(|name| write(&worktree.join(name), "fn main\n2\n"));
        let links = [
            ("links/out", home.join("outside")),
            ("links/secret", home.join("secret")),
            ("links/dangling", home.join("not-yet")),
            ("links/in", "../src/deep".into()),
            ("links/git", "../.git".into()),
            ("links/env", "../.env".into()),
            ("links/loop", "loop".into()),
            ("links/muster", muster.config_directory.clone()),
        ];
        links.into_iter().for_each(|(name, target)| symlink(target, worktree.join(name)).unwrap());
        let approvals = Approvals { level, ..Approvals::default() };
        let policy = Policy { approvals, roots: vec![worktree.clone()], home: Some(home.clone()), muster };
        Self { _folder: folder, home, worktree, policy }
    }

    fn with_rules(level: Level, allow: &[&str], deny: &[&str]) -> Self {
        let parse = |rules: &[&str]| rules.iter().map(|rule| rule.parse().unwrap()).collect();
        let mut scene = Self::new(level);
        scene.policy.approvals = Approvals { level, allow: parse(allow), deny: parse(deny) };
        scene
    }

    fn shell(&self, line: &str) -> Verdict {
        let verdict = self.policy.judge(&ToolCall::Shell { line: line.into(), directory: None });
        assert!(!verdict.reason.contains("a fault in Muster"), "{line}");
        verdict
    }

    /// Reports every line of the table that gets another decision.
    #[track_caller]
    fn expect(&self, decision: Decision, table: &str) {
        let verdicts = self.lines(table).into_iter().map(|line| (self.shell(&line), line));
        let wrong: Vec<_> = verdicts
            .filter(|(verdict, _)| verdict.decision != decision)
            .map(|(verdict, line)| format!("{line}\n    {verdict:?}"))
            .collect();
        assert!(wrong.is_empty(), "not {decision} at {:?}:\n{}", self.policy.approvals.level, wrong.join("\n"));
    }

    /// In a table `⏎` is a line break, ` ¦ ` parts two lines, and `WORKTREE` is its path.
    fn lines(&self, table: &str) -> Vec<String> {
        let lines = table.lines().flat_map(|line| line.split(" ¦ ")).map(str::trim).filter(|line| !line.is_empty());
        lines.map(|line| line.replace('⏎', "\n").replace("WORKTREE", self.worktree.to_str().unwrap())).collect()
    }

    #[track_caller]
    fn expect_call(&self, decision: Decision, call: ToolCall) {
        let verdict = self.policy.judge(&call);
        assert_eq!(verdict.decision, decision, "{call}: {}", verdict.reason);
    }

    #[track_caller]
    fn expect_files(&self, decision: Decision, call: fn(Vec<PathBuf>) -> ToolCall, paths: &str) {
        paths.split_whitespace().for_each(|path| self.expect_call(decision, call(vec![path.into()])));
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
