//! Judges each deed of a call by the rules and the level.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::budget::{Budget, STEP};
use super::deed::{Access, Deed, Touch, Word, quote, quote_command};
use super::path_rules::PathRule;
use super::paths::{Below, find_below, resolve, tidy};
use super::places::{Kind, Places};
use super::rules::{self, Match};
use super::{Decision, Policy, ToolCall, Verdict, shell};
use crate::model::approval::{Level, Rule, Subject};

/// How far past its program a command is looked at in text that could not be parsed.
const ROUGH_WORDS: usize = 32;

pub fn decide(policy: &Policy, call: &ToolCall) -> Verdict {
    let (places, approvals) = (Places::new(policy), &policy.approvals);
    let compile = |rules, denies| PathRule::all(rules, denies, &places, policy.home.as_deref());
    match (compile(&approvals.allow, false), compile(&approvals.deny, true)) {
        (Ok(allowed), Ok(denied)) => {
            Judge { policy, places: &places, allowed, denied, budget: Budget::new() }.call(call)
        }
        (Err(cause), _) | (_, Err(cause)) => Verdict::ask(format!("a rule cannot be used: {cause}")),
    }
}

/// The first of the strictest.
fn strictest(verdicts: impl IntoIterator<Item = Verdict>) -> Option<Verdict> {
    verdicts.into_iter().min_by_key(|verdict| std::cmp::Reverse(verdict.decision))
}

struct Judge<'a> {
    policy: &'a Policy,
    places: &'a Places,
    allowed: Vec<PathRule<'a>>,
    denied: Vec<PathRule<'a>>,
    budget: Budget,
}

impl Judge<'_> {
    fn call(&self, call: &ToolCall) -> Verdict {
        let deeds = match call {
            ToolCall::Several(calls) => {
                return strictest(calls.iter().map(|call| self.call(call))).unwrap_or_else(idle);
            }
            ToolCall::Shell { line, .. } if line.len() > shell::LONGEST_SCANNED && self.has_deny_rules() => {
                return Verdict::deny("the line is too long to be checked against the deny rules");
            }
            ToolCall::Shell { line, directory } => {
                let directory = self.locate(Access::Look, directory.as_deref().unwrap_or(Path::new(""))).path;
                let mut deeds = shell::deeds(line, directory, self.policy.home.as_deref());
                if deeds.iter().any(may_change_anything) && self.places.hints_at_muster(line) {
                    deeds.insert(0, Deed::Unreadable("the line names Muster's own files".into()));
                }
                deeds
            }
            ToolCall::Read(paths) => self.touches(Access::Read, paths),
            ToolCall::Edit(paths) => self.touches(Access::Edit, paths),
            ToolCall::Delete(paths) => self.touches(Access::Remove, paths),
            ToolCall::Search { folders, glob } => {
                let first = [PathBuf::new()];
                let mut deeds = self.touches(Access::Search, if folders.is_empty() { &first } else { folders });
                if glob.as_deref().is_some_and(may_lead_out) {
                    deeds.push(Deed::Touch(Touch { path: None, access: Access::Search }));
                }
                deeds
            }
            ToolCall::Fetch(address) => vec![Deed::Fetch(address.clone())],
            ToolCall::Mcp { server, tool } => vec![Deed::Mcp(server.clone(), tool.clone())],
            ToolCall::Other(name) => vec![Deed::Tool(name.clone())],
        };
        let mut seen = HashSet::new();
        let deeds: Vec<_> = deeds.iter().filter(|deed| seen.insert(*deed)).collect();
        let objection = strictest(deeds.iter().filter_map(|deed| self.objection(deed)));
        let verdict = objection.or_else(|| {
            let verdicts: Vec<_> = deeds.iter().filter_map(|deed| self.approval(deed)).collect();
            let several = verdicts.len() > 1;
            let verdict = strictest(verdicts)?;
            let more =
                if several && verdict.decision == Decision::Allow { ", and the other parts pass too" } else { "" };
            Some(Verdict { reason: verdict.reason + more, ..verdict })
        });
        verdict
            .or_else(|| {
                matches!(call, ToolCall::Shell { .. }).then(|| self.by_level(Ok("the line changes no file".into())))
            })
            .unwrap_or_else(idle)
    }

    fn locate(&self, access: Access, path: &Path) -> Touch {
        match path.strip_prefix("~") {
            Ok(rest) => Touch::new(access, self.policy.home.as_deref(), Some(rest)),
            Err(_) => Touch::new(access, self.policy.roots.first().map(PathBuf::as_path), Some(path)),
        }
    }

    /// A tool may take `..` out of a path before the kernel sees it, so both readings count.
    fn touches(&self, access: Access, paths: &[PathBuf]) -> Vec<Deed> {
        let readings = |touch: Touch| [Touch { path: touch.path.as_deref().map(tidy), access }, touch];
        let deed = |touch| match self.budget.spend(STEP) {
            Some(()) => Deed::Touch(touch),
            None => Deed::Unreadable("the call names too many files".into()),
        };
        paths.iter().flat_map(|path| readings(self.locate(access, path))).map(deed).collect()
    }

    fn has_deny_rules(&self) -> bool {
        !self.policy.approvals.deny.is_empty()
    }

    /// What holds at every level, and against every allow rule.
    fn objection(&self, deed: &Deed) -> Option<Verdict> {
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
        Some(Verdict::ask(format!("{} is {whose} own, and only you approve a change to it", self.show(real))))
    }

    /// For a deed with no objection. `None` where it needs no approval.
    fn approval(&self, deed: &Deed) -> Option<Verdict> {
        let by_rule = |subject, what: String, matches: &dyn Fn(&Rule) -> bool| {
            let rule = self.policy.approvals.allow.iter().find(|rule| rule.subject == subject && matches(rule))?;
            Some(allowed_by(rule, &what))
        };
        Some(match deed {
            Deed::Run { words, doubt, touches } => {
                let what = quote_command(words);
                by_rule(Subject::Shell, what.clone(), &|rule| rules::allows_command(rule, words)).unwrap_or_else(|| {
                    let unruled = || touches.iter().filter(|touch| self.path_rule(touch).is_none());
                    let doubt = doubt.clone().or_else(|| unruled().find_map(|touch| self.safety(touch).err()));
                    self.by_level(doubt.map_or_else(|| Ok(format!("{what} is read-only")), Err))
                })
            }
            Deed::Touch(Touch { access: Access::Mention, .. }) | Deed::Suspect(_) | Deed::Rough(_) => return None,
            Deed::Touch(touch) => self.path_rule(touch).unwrap_or_else(|| self.by_level(self.safety(touch))),
            Deed::Pass(touch) => {
                self.by_level(Err(self.safety(touch).err().filter(|_| self.path_rule(touch).is_none())?))
            }
            Deed::Fetch(address) => {
                by_rule(Subject::Fetch, quote(address), &|rule| rules::matches_address(rule, address) == Match::Yes)
                    .unwrap_or_else(|| self.by_level(Err(format!("{} is on the network", quote(address)))))
            }
            Deed::Mcp(server, tool) => {
                let what = quote(format_args!("{server}/{tool}"));
                by_rule(Subject::Mcp, what.clone(), &|rule| rules::matches_mcp(rule, server, tool))
                    .unwrap_or_else(|| self.by_level(Err(format!("what the MCP tool {what} does is not known"))))
            }
            // It may be a question or a plan, which is the user's to answer at any level.
            Deed::Tool(name) => by_rule(Subject::Tool, quote(name), &|rule| rules::matches_name(&rule.pattern, name))
                .unwrap_or_else(|| Verdict::ask(format!("what the tool {} does is not known", quote(name)))),
            Deed::Unclear(cause) => self.by_level(Err(cause.clone())),
            Deed::Unreadable(cause) => Verdict::ask(cause),
        })
    }

    /// Takes why the deed is safe, or why it is not.
    fn by_level(&self, safety: Result<String, String>) -> Verdict {
        match (self.policy.approvals.level, safety) {
            (Level::Off, _) => Verdict::ask("approvals are off, and no allow rule covers all of the call"),
            (Level::Safe, Ok(reason)) => Verdict::allow(reason),
            (Level::Safe, Err(reason)) => Verdict::ask(reason),
            (Level::Full, _) => Verdict::allow("the level is full"),
        }
    }

    fn path_rule(&self, touch: &Touch) -> Option<Verdict> {
        let path = touch.path.as_deref()?;
        let real = resolve(path).filter(|_| !matches!(touch.access, Access::SearchLinks | Access::Remove))?;
        let rule = self.allowed.iter().find(|rule| {
            (rule.rule.subject == Subject::Edit || !touch.access.changes())
                && rule.matches(&real, self.places)
                && (rule.names_configuration() || !self.is_configuration(touch.access, path, &real))
        })?;
        Some(allowed_by(rule.rule, &self.show(&real)))
    }

    fn is_configuration(&self, access: Access, path: &Path, real: &Path) -> bool {
        let written = tidy(path);
        let linked = self.places.relative(&written).and_then(|_| self.places.configuration(&written));
        let mut kinds = self.places.configuration(real).into_iter().chain(linked);
        access != Access::Look && kinds.any(|kind| kind != Kind::Steering || access.changes())
    }

    fn safety(&self, Touch { path, access }: &Touch) -> Result<String, String> {
        let path = path.as_deref().ok_or("a path is known only when the call runs")?;
        let real = resolve(path).ok_or_else(|| format!("{} cannot be resolved", quote(path.display())))?;
        let refuse = |cause: &str| Err(format!("{} {cause}", self.show(&real)));
        let searches = matches!(access, Access::Search | Access::SearchLinks);
        match access {
            _ if !self.places.is_inside(&real) => return refuse("is outside the worktree"),
            _ if self.is_configuration(*access, path, &real) => return refuse("is git, agent or Muster configuration"),
            _ if searches && self.places.holds_musters(&real) => return refuse("holds Muster's own files"),
            Access::Write => return refuse("would be written by the shell"),
            Access::Remove => return refuse("would be deleted or moved"),
            Access::Edit if real.metadata().is_ok_and(|file| file.is_file() && file.nlink() > 1) => {
                return refuse("has another name, which may be outside the worktree");
            }
            Access::SearchLinks => match find_below(&real, true, &self.budget, |path| {
                self.places.relative(path).is_none() || path.is_symlink()
            }) {
                Below::Nothing => {}
                Below::Found(_) => return refuse("holds a link that leads out of the worktree"),
                Below::TooMuch => return refuse("holds too much to check where its links lead"),
            },
            _ => {}
        }
        Ok(format!("{} is inside the worktree", self.show(&real)))
    }

    fn show(&self, path: &Path) -> String {
        quote(self.places.relative(path).filter(|relative| relative.iter().next().is_some()).unwrap_or(path).display())
    }
}

fn idle() -> Verdict {
    Verdict::ask("the call names nothing")
}

fn allowed_by(rule: &Rule, what: &str) -> Verdict {
    Verdict::allow(format!("{what} matches the allow rule {}", quote(&rule.text)))
}

fn denied_by(rule: &Rule, matched: Match, what: impl Fn() -> String) -> Option<Verdict> {
    match matched {
        Match::No => None,
        Match::Maybe => Some(Verdict::ask(format!("{} may match the deny rule {}", what(), quote(&rule.text)))),
        Match::Yes => Some(Verdict::deny(format!("{} matches the deny rule {}", what(), quote(&rule.text)))),
    }
}

fn may_change_anything(deed: &Deed) -> bool {
    matches!(deed, Deed::Run { doubt: Some(_), .. } | Deed::Touch(Touch { path: None, access: Access::Write }))
}

/// For the glob of a search tool, which may hold a path of its own.
fn may_lead_out(glob: &str) -> bool {
    let plain = glob.replace(['\\', '[', ']'], "");
    plain.replace(['{', '}', ','], "").contains("..")
        || plain.split(['{', ',']).any(|part| part.starts_with(['/', '~']))
}
