//! Whether a tool call is approved, refused, or left to the user.
//!
//! A call is taken apart into deeds, each deed is judged alone, and the strictest verdict holds.
//! Nothing is remembered between calls, so one approval never widens into another.

mod budget;
mod call;
mod decide;
mod deed;
pub mod log;
mod path_rules;
mod paths;
mod places;
mod programs;
mod rules;
mod shell;
#[cfg(test)]
mod tests;
mod transfer;

use std::path::PathBuf;

pub use self::call::{Stage, ToolCall};
pub use self::transfer::Located;
use crate::base::paths::Paths;
use crate::model::approval::{Approvals, Level};
pub use crate::model::approval::{Decision, Verdict};

/// Holds the deepest nesting that `shell::parse` lets through. Only what is used takes memory.
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct Policy {
    /// With the level that is in force for the agent.
    pub approvals: Approvals,
    /// The agent's worktrees or plain folders. Relative paths start in the first.
    pub roots: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    pub muster: Paths,
}

impl Policy {
    /// Otherwise every call is left to the CLI and the user, unjudged and unlogged.
    pub fn has_a_say(&self, stage: Stage) -> bool {
        let Approvals { level, allow, deny } = &self.approvals;
        !deny.is_empty() || (stage == Stage::AtPrompt && (*level != Level::Off || !allow.is_empty()))
    }

    /// Reads the disk, so it must not run on the daemon's loop.
    pub fn judge(&self, call: &ToolCall) -> Verdict {
        let judged = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().name("policy".into()).stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, || decide::decide(self, call)).map(|thread| thread.join())
        });
        match judged {
            Ok(Ok(verdict)) => verdict,
            Ok(Err(_)) => Verdict::ask("a fault in Muster kept this call from being judged"),
            Err(error) => Verdict::ask(format!("this call cannot be judged: {error}")),
        }
    }
}
