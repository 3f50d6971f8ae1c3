//! One result of `muster doctor`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Health {
    Ok,
    /// Something is not available, and the rest works.
    Warning,
    Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub check: String,
    pub status: Health,
    pub detail: String,
    /// What to do. Every warning and fault has it.
    pub advice: Option<String>,
    pub notes: Vec<String>,
}

impl Finding {
    pub fn ok(check: &str, detail: impl Into<String>) -> Self {
        Self { check: check.into(), status: Health::Ok, detail: detail.into(), advice: None, notes: Vec::new() }
    }

    pub fn warning(check: &str, detail: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { status: Health::Warning, advice: Some(advice.into()), ..Self::ok(check, detail) }
    }

    pub fn fault(check: &str, detail: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { status: Health::Fault, ..Self::warning(check, detail, advice) }
    }
}
