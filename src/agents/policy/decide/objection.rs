//! What no level and no allow rule overrides: the deny rules, and the files with which an agent could approve itself.

use std::path::Path;

use super::{Judge, strictest};
use crate::agents::policy::deed::{Access, Deed, Touch, Word, quote, quote_command};
use crate::agents::policy::path_rules::PathRule;
use crate::agents::policy::paths::{Below, find_below, resolve, tidy};
use crate::agents::policy::places::Kind;
use crate::agents::policy::rules::{self, Match};
use crate::model::approval::{Rule, Subject, Verdict};

/// How far past its program a command is looked at in text that could not be parsed.
const ROUGH_WORDS: usize = 32;

impl Judge<'_> {
    pub(super) fn objection(&self, deed: &Deed) -> Option<Verdict> {
        let command = |words: &[Word]| {
            self.denial(Subject::Shell, || quote_command(words), |rule| rules::denies_command(rule, words))
        };
        let fetch = |address: &str| {
            self.denial(Subject::Fetch, || quote(address), |rule| rules::matches_address(rule, address))
        };
        match deed {
            Deed::Run { words, doubt, touches } => {
                let addresses =
                    words.iter().filter_map(Word::value).filter(|word| doubt.is_some() && word.contains("://"));
                let files = touches.iter().filter_map(|touch| self.objection_to_touch(touch));
                strictest(command(words).into_iter().chain(files).chain(addresses.filter_map(fetch)))
            }
            Deed::Suspect(words) => command(words),
            Deed::Rough(words) => strictest(
                (0..words.len()).filter_map(|start| command(&words[start..words.len().min(start + ROUGH_WORDS)])),
            ),
            Deed::Touch(touch) | Deed::Pass(touch) => self.objection_to_touch(touch),
            Deed::Fetch(address) => fetch(address),
            Deed::Mcp(server, tool) => {
                let matches = |rule: &Rule| rules::matches_mcp(rule, server, tool).into();
                self.denial(Subject::Mcp, || quote(format_args!("{server}/{tool}")), matches)
            }
            Deed::Tool(name) => {
                self.denial(Subject::Tool, || quote(name), |rule| rules::matches_name(&rule.pattern, name).into())
            }
            Deed::Unreadable(cause) => Some(Verdict::ask(cause)),
            Deed::Unclear(_) => None,
        }
    }

    fn denial(&self, subject: Subject, what: impl Fn() -> String, matches: impl Fn(&Rule) -> Match) -> Option<Verdict> {
        let rules = self.policy.approvals.deny.iter().filter(|rule| rule.subject == subject);
        strictest(rules.filter_map(|rule| denied_by(rule, matches(rule), &what)))
    }

    fn objection_to_touch(&self, Touch { path, access }: &Touch) -> Option<Verdict> {
        // What may not be read may not be changed either.
        let certainty = |rule: &PathRule| match (rule.rule.subject, access) {
            (Subject::Read, _) => Match::Yes,
            (_, Access::Mention) => Match::Maybe,
            _ => access.changes().into(),
        };
        let rules = || self.denied.iter().filter(|rule| certainty(rule) != Match::No);
        let Some((written, real)) = path.as_deref().and_then(|path| Some((tidy(path), resolve(path)?))) else {
            let rule = rules().next()?;
            return denied_by(rule.rule, Match::Maybe, || "a path that is known only when the call runs".into());
        };
        let named = rules().filter(|rule| rule.matches(&real, self.places) || rule.matches(&written, self.places));
        let named = strictest(named.filter_map(|rule| denied_by(rule.rule, certainty(rule), || self.show(&real))));
        named.or_else(|| self.self_approval(*access, &written, &real)).or_else(|| {
            let links = *access == Access::SearchLinks;
            let near: Vec<_> = rules().filter(|rule| links || rule.may_match_below(&real)).collect();
            (matches!(access, Access::Search | Access::SearchLinks | Access::Remove) && !near.is_empty())
                .then_some(())?;
            match find_below(&real, links, &self.budget, |path| near.iter().any(|rule| rule.matches(path, self.places)))
            {
                Below::Nothing => None,
                Below::Found(path) if *access == Access::Remove => {
                    Some(Verdict::deny(format!("{} would go too, and a deny rule names it", self.show(&path))))
                }
                Below::Found(path) => {
                    Some(Verdict::ask(format!("the search may read {}, which a deny rule names", self.show(&path))))
                }
                Below::TooMuch => {
                    Some(Verdict::ask(format!("{} holds too much to check against the deny rules", self.show(&real))))
                }
            }
        })
    }

    /// With these files an agent could approve itself, or turn off the hooks that carry the deny rules.
    fn self_approval(&self, access: Access, written: &Path, real: &Path) -> Option<Verdict> {
        let guarded = |path| match self.places.configuration(path) {
            // Where Muster's home is `~/.muster`, every other worktree has that name in its path.
            Some(Kind::Muster) if !path.starts_with(self.policy.muster.worktrees()) || self.places.is_inside(path) => {
                Some("Muster's")
            }
            Some(Kind::Agent) if self.has_deny_rules() && access.changes() => Some("an agent's"),
            _ => self.places.is_musters(path).then_some("Muster's"),
        };
        (access.changes() || access == Access::Mention).then_some(())?;
        if access == Access::Remove && self.places.holds_musters(real) {
            return Some(Verdict::ask(format!("{} holds Muster's own files", self.show(real))));
        }
        let linked = || self.places.relative(written).and_then(|_| guarded(written));
        let whose = guarded(real).or_else(linked)?;
        Some(Verdict::ask(format!("{} is among {whose} own files, which only you may change", self.show(real))))
    }
}

fn denied_by(rule: &Rule, matched: Match, what: impl Fn() -> String) -> Option<Verdict> {
    match matched {
        Match::No => None,
        Match::Maybe => Some(Verdict::ask(format!("{} may match the deny rule {}", what(), quote(&rule.text)))),
        Match::Yes => Some(Verdict::deny(format!("{} matches the deny rule {}", what(), quote(&rule.text)))),
    }
}
