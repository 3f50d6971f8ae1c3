//! What Muster approves on the user's behalf.

use serde::{Deserialize, Serialize};

use crate::base::{PaneId, SessionId, Time};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Level {
    #[default]
    Off,
    Safe,
    Full,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approvals {
    /// For a session that has not chosen its own.
    pub level: Level,
    pub allow: Vec<Rule>,
    pub deny: Vec<Rule>,
}

/// One of the user's rules, such as `git push` or `read(.env)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// As it was written.
    pub text: String,
    pub subject: Subject,
    /// For a command, its words with one blank between them.
    pub pattern: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Subject {
    Shell,
    Read,
    Edit,
    Fetch,
    Mcp,
    Tool,
}

/// The glob of a `read` or `edit` rule.
pub fn path_glob(pattern: &str, ignores_case: bool) -> Result<globset::Glob, String> {
    let glob = globset::GlobBuilder::new(pattern).literal_separator(true).case_insensitive(ignores_case).build();
    glob.map_err(|error| error.kind().to_string())
}

/// In order of strictness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Decision {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub decision: Decision,
    /// It quotes the call, so it may hold any character.
    pub reason: String,
    /// No level and no allow rule could approve it, so a CLI that would not ask should be made to.
    #[serde(skip)]
    pub insists: bool,
}

impl Verdict {
    pub fn allow(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Allow, reason: reason.into(), insists: false }
    }

    pub fn ask(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Ask, reason: reason.into(), insists: false }
    }

    pub fn deny(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Deny, reason: reason.into(), insists: false }
    }
}

/// An entry of the log of decisions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Logged {
    pub time: Time,
    pub session: Option<SessionId>,
    pub pane: PaneId,
    pub level: Level,
    pub call: String,
    pub decision: Decision,
    pub reason: String,
}

/// At most this many characters of the text, with a mark where there were more.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
