//! Matches the user's `read` and `edit` rules against paths.

use std::path::{Path, PathBuf};

use globset::GlobMatcher;

use super::paths::resolve;
use super::places::{Places, named_configuration};
use crate::model::approval::{Rule, Subject, path_glob};

pub struct PathRule<'rule> {
    pub rule: &'rule Rule,
    /// The folders that the glob starts in. With none it is one name, anywhere.
    bases: Option<Vec<PathBuf>>,
    glob: GlobMatcher,
    ignores_case: bool,
}

impl<'rule> PathRule<'rule> {
    /// A deny rule ignores letter case, and a bare name in it counts outside the worktree too.
    pub fn all(rules: &'rule [Rule], denies: bool, places: &Places, home: Option<&Path>) -> Result<Vec<Self>, String> {
        let compile = |rule: &'rule Rule| {
            let pattern = rule.pattern.trim_end_matches('/');
            let absolute = match pattern.strip_prefix('~') {
                Some(rest) => Some((home.ok_or("the home folder is not known")?, rest)),
                None => rule.pattern.starts_with('/').then_some((Path::new("/"), pattern)),
            };
            let (bases, glob) = match absolute {
                Some((start, rest)) => anchored(&[start.to_owned()], rest),
                None if denies && !pattern.contains('/') && pattern != "." => (None, pattern.to_owned()),
                None if !pattern.contains('/') && pattern != "." => {
                    (Some(places.roots.clone()), format!("**/{pattern}"))
                }
                None => anchored(&places.roots, pattern),
            };
            // What an allow rule names inside the worktree must not lead out of it.
            let stays = |base: &PathBuf| denies || absolute.is_some() || places.is_inside(base);
            let bases = bases.map(|bases| bases.into_iter().filter(stays).collect());
            Ok(Self { rule, bases, glob: path_glob(&glob, denies)?.compile_matcher(), ignores_case: denies })
        };
        rules.iter().filter(|rule| matches!(rule.subject, Subject::Read | Subject::Edit)).map(compile).collect()
    }

    /// A rule for a folder covers all that is in it.
    pub fn matches(&self, path: &Path, places: &Places) -> bool {
        match &self.bases {
            None => places.relative(path).unwrap_or(path).iter().any(|name| self.glob.is_match(name)),
            Some(bases) => {
                let mut relatives = bases.iter().filter_map(|base| self.below(path, base));
                relatives.any(|relative| relative.ancestors().any(|part| self.glob.is_match(part)))
            }
        }
    }

    fn below<'path>(&self, path: &'path Path, base: &Path) -> Option<&'path Path> {
        path.strip_prefix(base).ok().or_else(|| {
            let mut parts = path.iter();
            let alike = self.ignores_case
                && base.iter().all(|name| parts.next().is_some_and(|part| part.eq_ignore_ascii_case(name)));
            alike.then_some(parts.as_path())
        })
    }

    /// Whether anything below the folder could match, which saves looking through it.
    pub fn may_match_below(&self, folder: &Path) -> bool {
        let overlaps = |base: &PathBuf| self.below(base, folder).or(self.below(folder, base)).is_some();
        self.bases.as_ref().is_none_or(|bases| bases.iter().any(overlaps))
    }

    /// A wildcard alone does not reach configuration.
    pub fn names_configuration(&self) -> bool {
        named_configuration(Path::new(&self.rule.pattern)).is_some() || self.rule.pattern.starts_with("~/.")
    }
}

/// Moves the pattern's leading plain names into the bases, where links among them can be resolved.
fn anchored(starts: &[PathBuf], pattern: &str) -> (Option<Vec<PathBuf>>, String) {
    let names: Vec<_> = pattern.split('/').filter(|name| !name.is_empty()).collect();
    let (plain, rest) =
        names.split_at(names.iter().take_while(|name| !name.contains(['*', '?', '[', '{', '\\'])).count());
    let written = starts.iter().map(|start| start.join(plain.join("/")));
    let bases = written.flat_map(|base| resolve(&base).into_iter().chain([base])).collect();
    (Some(bases), if rest.is_empty() { "**".into() } else { rest.join("/") })
}
