//! What the allow rules and the level make of a deed that nothing objects to.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::Judge;
use crate::agents::policy::deed::{Access, Deed, Touch, quote, quote_command};
use crate::agents::policy::paths::{Below, find_below, resolve, tidy};
use crate::agents::policy::places::Kind;
use crate::agents::policy::rules::{self, Match};
use crate::model::approval::{Level, Rule, Subject, Verdict};

impl Judge<'_> {
    /// `None` where it needs no approval.
    pub(super) fn approval(&self, deed: &Deed) -> Option<Verdict> {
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
    pub(super) fn by_level(&self, safety: Result<String, String>) -> Verdict {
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
}

fn allowed_by(rule: &Rule, what: &str) -> Verdict {
    Verdict::allow(format!("{what} matches the allow rule {}", quote(&rule.text)))
}
