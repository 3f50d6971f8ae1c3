//! Judges agents' tool calls beside the loop, and logs the decisions.

use std::future::Future;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Daemon;
use super::outbox::Responder;
use super::tasks::blocking;
use crate::agents::membership::{SERVER, bus_rules};
use crate::agents::policy::{Policy, Stage, ToolCall, log};
use crate::base::paths::Paths;
use crate::base::{PaneId, Time};
use crate::config;
use crate::model::approval::{Approvals, Decision, Level, Logged, Verdict};
use crate::protocol::{PolicyReply, PolicyRequest, Reply};

impl Daemon {
    /// Await it off the loop. An `Allow` is in the log before it is given, and holds for this one call.
    pub(super) fn judge(
        &self,
        pane: PaneId,
        call: &ToolCall,
        stage: Stage,
    ) -> impl Future<Output = Verdict> + Send + use<> {
        let (scope, store, call) = (self.scope_of(pane), self.store.clone(), call.clone());
        let (session, level) = (scope.session, scope.level);
        let mut policy =
            policy(&self.paths, Approvals { level, ..self.settings.current.approvals.clone() }, scope.roots);
        let is_on_bus = self.sessions.with_member(pane).is_some_and(|(its, _)| its.bus_team().is_some());
        if is_on_bus && matches!(&call, ToolCall::Mcp { server, .. } if server == SERVER) {
            policy.approvals.allow.extend(bus_rules());
        }
        let has_fault = self.settings.problem.is_some();
        async move {
            if !policy.has_a_say(stage) {
                return Verdict::ask("no rule or level applies");
            }
            let text = call.to_string();
            let verdict = match blocking(move || Ok(policy.judge(&call))).await {
                Ok(verdict) if verdict.decision == Decision::Deny || verdict.insists => verdict,
                _ if stage == Stage::BeforeUse => return Verdict::ask("no deny rule matches"),
                // What could not be read may be a deny rule.
                _ if has_fault => Verdict::ask("the settings have an error, so nothing is approved"),
                Ok(verdict) => verdict,
                Err(error) => Verdict::ask(format!("{error:#}")),
            };
            let Verdict { decision, reason, .. } = verdict.clone();
            let entry = Logged { time: Time::now(), session, pane, level, call: text, decision, reason };
            let logged = store.call(move |database| log::append(database, entry)).await;
            match logged.inspect_err(|error| tracing::error!("a decision is not logged: {error:#}")) {
                Err(error) if decision == Decision::Allow => {
                    Verdict::ask(format!("the decision cannot be logged: {error:#}"))
                }
                _ => verdict,
            }
        }
    }

    pub(super) fn policy_within(&self, roots: Vec<PathBuf>) -> Policy {
        policy(&self.paths, self.settings.current.approvals.clone(), roots)
    }

    pub(super) fn serve_policy(&mut self, request: PolicyRequest, responder: Responder) {
        let (paths, store) = (self.paths.clone(), self.store.clone());
        self.answer_later(responder, async move {
            Ok(Reply::Policy(match request {
                PolicyRequest::Check { line, directory, level } => {
                    PolicyReply::Verdict(blocking(move || check(&paths, line, directory.into(), level)).await?)
                }
                PolicyRequest::Log { session, limit } => {
                    PolicyReply::Log(store.call(move |database| log::latest(database, session, limit)).await?)
                }
            }))
        });
    }
}

/// Reads the settings afresh, so that a rule that was just saved counts, and an error in one is told.
fn check(paths: &Paths, line: String, directory: PathBuf, level: Option<Level>) -> Result<Verdict> {
    ensure!(directory.is_dir(), "{} is not a folder", directory.display());
    let approvals = config::load(&paths.config_directory)?.approvals;
    let approvals = Approvals { level: level.unwrap_or(approvals.level), ..approvals };
    Ok(policy(paths, approvals, vec![directory]).judge(&ToolCall::Shell { line, directory: None }))
}

pub(super) fn policy(paths: &Paths, approvals: Approvals, roots: Vec<PathBuf>) -> Policy {
    Policy { approvals, roots, home: std::env::home_dir(), muster: paths.clone() }
}
