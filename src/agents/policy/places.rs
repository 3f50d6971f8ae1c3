//! Whose a path is: the worktree's, its configuration's, Muster's, or nobody's that the agent works for.

use std::path::{Path, PathBuf};

use super::Policy;
use super::paths::{folded, resolve};
use crate::config::config_file;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Git,
    Agent,
    Muster,
    /// A hidden entry of the home folder, where that is inside the agent's folder.
    Home,
    /// Steers git, an agent or a shell, and holds no secret. It may be read.
    Steering,
}

/// These count at any depth and in any letter case.
const CONFIGURATION: [(Kind, &str); 4] = [
    (Kind::Git, ".git .gitconfig .git-credentials"),
    (
        Kind::Agent,
        ".claude .claude.json .mcp.json .codex .gemini .opencode opencode.json opencode.jsonc .cursor .flashskyai .envrc",
    ),
    (Kind::Muster, ".muster"),
    (
        Kind::Steering,
        ".gitattributes .gitmodules .githooks .husky .pre-commit-config.yaml lefthook.yml .lefthook.yml .worktreeinclude \
         .agents AGENTS.md AGENTS.override.md CLAUDE.md CLAUDE.local.md GEMINI.md .cursorrules .cursorignore .geminiignore",
    ),
];

fn names() -> impl Iterator<Item = (Kind, &'static str)> {
    CONFIGURATION.into_iter().flat_map(|(kind, names)| names.split_whitespace().map(move |name| (kind, name)))
}

/// The kind of configuration that one of the path's own names stands for.
pub fn named_configuration(path: &Path) -> Option<Kind> {
    path.iter().map(folded).find_map(|part| Some(names().find(|(_, name)| name.eq_ignore_ascii_case(&part))?.0))
}

/// Every path that is passed in is resolved, unless it says otherwise.
pub struct Places {
    pub roots: Vec<PathBuf>,
    home: Option<PathBuf>,
    /// Muster's folders, and where the files that decide approvals really are. Folded.
    own: [PathBuf; 4],
    worktrees: PathBuf,
    /// Where configuration that is a link really is. Folded.
    linked: Vec<(Kind, PathBuf)>,
    /// Text by which a script would name Muster's folders, and text that only looks like it.
    hints: Vec<String>,
    innocent: Vec<String>,
}

impl Places {
    pub fn new(policy: &Policy) -> Self {
        let real = |path: &Path| resolve(path).unwrap_or_else(|| path.to_owned());
        let (config, state) = (&policy.muster.config_directory, &policy.muster.state_directory);
        let roots: Vec<_> = policy.roots.iter().map(|root| real(root)).collect();
        let own = [config.clone(), state.clone(), config_file(config), config.join("agents")];
        let entries = roots.iter().flat_map(|root| names().map(move |(kind, name)| (kind, root.join(name))));
        let linked = entries.filter(|(_, path)| path.is_symlink()).map(|(kind, path)| (kind, fold(&real(&path))));
        let usual = [".config/muster", "state/muster", "muster/config.toml", "$muster_home", "${muster_home"];
        let inside = policy.roots.iter().filter(|root| [config, state].iter().any(|own| is_below(root, own)));
        Self {
            home: policy.home.as_deref().map(real),
            own: own.map(|path| fold(&real(&path))),
            worktrees: fold(&real(&policy.muster.worktrees())),
            linked: linked.collect(),
            hints: [config, state].into_iter().map(folded).chain(usual.map(String::from)).collect(),
            innocent: inside
                .map(folded)
                .chain([folded(policy.muster.worktrees()), "muster/worktrees".into()])
                .collect(),
            roots,
        }
    }

    /// From the innermost root that holds it.
    pub fn relative<'path>(&self, path: &'path Path) -> Option<&'path Path> {
        let relatives = self.roots.iter().filter_map(|root| path.strip_prefix(root).ok());
        relatives.min_by_key(|relative| relative.as_os_str().len())
    }

    pub fn is_inside(&self, path: &Path) -> bool {
        self.relative(path).is_some() && !self.is_musters(path)
    }

    pub fn is_musters(&self, path: &Path) -> bool {
        let folded = fold(path);
        let holds = |own: &PathBuf| {
            folded.starts_with(own) && !(folded.starts_with(&self.worktrees) && self.worktrees.starts_with(own))
        };
        let [config, rest @ ..] = &self.own;
        // `MUSTER_HOME` may be a folder that holds projects too.
        let in_project = || self.roots.iter().any(|root| path.starts_with(root) && is_below(&fold(root), config));
        rest.iter().any(holds) || (holds(config) && !in_project())
    }

    pub fn holds_musters(&self, folder: &Path) -> bool {
        let folder = fold(folder);
        self.own.iter().any(|own| own.starts_with(&folder))
    }

    /// For code in another language, and for paths that are put together while the line runs.
    pub fn hints_at_muster(&self, line: &str) -> bool {
        let line = folded(line).replace(['"', '\'', '\\'], "");
        let line = self.innocent.iter().fold(line, |line, innocent| line.replace(innocent, " "));
        self.hints.iter().any(|hint| line.contains(hint))
    }

    pub fn configuration(&self, path: &Path) -> Option<Kind> {
        let folded = fold(path);
        // A worktree may itself lie in such a folder, as in `.claude/worktrees`.
        let named = named_configuration(self.relative(path).unwrap_or(path));
        let linked = || self.linked.iter().find(|(_, target)| folded.starts_with(target)).map(|(kind, _)| *kind);
        let hidden_at_home = || {
            let from_home = path.strip_prefix(self.home.as_ref()?).ok()?;
            let is_hidden = from_home.as_os_str().as_encoded_bytes().starts_with(b".");
            (is_hidden && self.relative(path)?.ends_with(from_home)).then_some(Kind::Home)
        };
        named.or_else(linked).or_else(hidden_at_home)
    }
}

fn fold(path: &Path) -> PathBuf {
    folded(path).into()
}

fn is_below(path: &Path, folder: &Path) -> bool {
    path != folder && path.starts_with(folder)
}
