//! Takes a call apart into deeds, and gives the strictest of their verdicts.

mod approval;
mod objection;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::budget::{Budget, STEP};
use super::deed::{Access, Deed, Touch, quote};
use super::path_rules::PathRule;
use super::paths::tidy;
use super::places::Places;
use super::{Decision, Policy, ToolCall, Verdict, shell};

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
    verdicts.into_iter().min_by_key(|verdict| std::cmp::Reverse((verdict.decision, verdict.insists)))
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
                // A glob such as `.env` names its file.
                let named = glob.iter().map(|glob| folders.first().unwrap_or(&first[0]).join(glob));
                deeds.extend(self.touches(Access::Mention, &named.collect::<Vec<_>>()));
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
        let verdict = objection.map(|objection| Verdict { insists: true, ..objection }).or_else(|| {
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

    fn show(&self, path: &Path) -> String {
        quote(self.places.relative(path).filter(|relative| relative.iter().next().is_some()).unwrap_or(path).display())
    }
}

fn idle() -> Verdict {
    Verdict::ask("the call names nothing")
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
