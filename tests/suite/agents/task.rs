//! A small repository, and what the model says about it to each agent.

use std::path::Path;

use serde_json::json;

use crate::support::model_server::{Reply, Script};
use crate::support::muster::Muster;
pub use crate::support::sessions::git;

pub const CLAUDE_CUE: &str = "Webhook retries hammer the receiver when it is down.";
pub const CODEX_CUE: &str = "Make a branch for the retry fix, then review deliver()";
pub const OPENCODE_CUE: &str = "Which status codes do we retry?";
pub const SOURCE: &str = "src/webhook.rs";

pub const OLD_DELAY: &str = "\
fn delay(_attempt: u32) -> Duration {
    Duration::from_millis(200)
}";
pub const NEW_DELAY: &str = "\
fn delay(attempt: u32) -> Duration {
    // Jitter keeps senders from retrying in step.
    let ceiling = (200 << attempt).min(30_000);
    Duration::from_millis(fastrand::u64(..=ceiling))
}";
const DELIVER: &str = "\
pub async fn deliver(hook: &Webhook) -> Result<()> {
    for attempt in 0..MAX_ATTEMPTS {
        match hook.post().await?.status() {
            200..=299 => return Ok(()),
            429 | 500..=599 => sleep(delay(attempt)).await,
            status => bail!(\"rejected with {status}\"),
        }
    }
    bail!(\"gave up\")
}";

pub fn create_repository(muster: &Muster, project: &Path) {
    let source = format!("use std::time::Duration;\n\nconst MAX_ATTEMPTS: u32 = 8;\n\n{OLD_DELAY}\n\n{DELIVER}\n");
    muster.write(project.join(SOURCE), source);
    git(project, &["init", "--initial-branch=main"]);
    git(project, &["add", "."]);
    git(project, &["commit", "-m", "Deliver webhooks"]);
}

pub fn scripts(project: &Path) -> Vec<Script> {
    let source = project.join(SOURCE);
    let claude = vec![
        Reply::say("I'll start with the retry loop.").then_call("Read", json!({"file_path": source})).held(),
        Reply::say(
            "The cause is `delay()`: it ignores the attempt number, so **all eight tries land within 1.4 s**.\n\n\
             | Attempt | Now | With backoff |\n|---|---|---|\n| 1 | 200 ms | up to 200 ms |\n\
             | 4 | 200 ms | up to 1.6 s |\n| 8 | 200 ms | up to 25.6 s |\n\n\
             I'll double the ceiling on each attempt and pick a random wait below it.",
        )
        .then_call("Edit", json!({"file_path": source, "old_string": OLD_DELAY, "new_string": NEW_DELAY})),
        Reply::say("Retries now back off exponentially. 完了 🚀"),
    ];
    let branch = json!({
        "cmd": "git switch -c retry-backoff",
        "sandbox_permissions": "require_escalated",
        "justification": "Create the branch retry-backoff?",
    });
    let codex = vec![
        Reply::say("I'll create the branch first.").then_call("exec_command", branch),
        Reply::say(
            "Two findings in `deliver()`:\n\n1. A timeout leaves through `?`, so it is **never retried**.\n\
             2. It sleeps once more after the last attempt.",
        )
        .held(),
    ];
    let opencode = vec![
        Reply::say("Let me check the source.").then_call("read", json!({"filePath": source})),
        Reply::say(
            "We retry on `429` and on every `5xx`:\n\n```rust\n429 | 500..=599 => sleep(delay(attempt)).await,\n```\n\n\
             Any other failure is final.",
        ),
    ];
    vec![
        Script { cue: CLAUDE_CUE, title: r#"{"title": "Back off webhook retries"}"#, replies: claude },
        Script { cue: CODEX_CUE, title: r#"{"title": "Review deliver()"}"#, replies: codex },
        Script { cue: OPENCODE_CUE, title: "Retried status codes", replies: opencode },
    ]
}
