//! The first line of JSON that each side sends.
//!
//! It is frozen, so that any version can ask any other for its status or stop it. A later version may add a field
//! with a default, or an intent; it never changes or removes one.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::DaemonStatus;

/// Rises whenever a message, or a type inside one, changes its encoding.
pub const PROTOCOL: u32 = 3;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    pub version: String,
    pub intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    /// Frames follow, if both sides have the same protocol.
    Talk,
    Status,
    /// The daemon closes the connection as its last act.
    Stop,
    ForceStop,
    /// One that a later version added.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    pub protocol: u32,
    #[serde(flatten)]
    pub status: DaemonStatus,
    /// Why the daemon does not do what the hello asked.
    pub refusal: Option<String>,
}

impl Hello {
    pub fn new(intent: Intent) -> Self {
        Self { protocol: PROTOCOL, version: VERSION.into(), intent }
    }

    /// Whether this version of the daemon can serve the client.
    pub fn check(&self) -> Result<()> {
        if self.intent == Intent::Unknown || (self.intent == Intent::Talk && self.protocol != PROTOCOL) {
            bail!(
                "the running daemon is Muster {VERSION} (protocol {PROTOCOL}), but this is Muster {} (protocol {}); \
                 use the daemon's version until its programs are done, or end them with `muster daemon stop --force`",
                self.version,
                self.protocol
            );
        }
        Ok(())
    }
}

pub fn encode(greeting: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(greeting)?;
    line.push(b'\n');
    Ok(line)
}
