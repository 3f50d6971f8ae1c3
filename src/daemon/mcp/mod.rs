//! TeamBus as an MCP server.
#![allow(dead_code, reason = "UNBUILT")]

use anyhow::{Result, bail};

use super::tasks::Link;
use crate::base::PaneId;

/// What a member's launch needs to reach the bus.
pub struct Admission {
    pub address: String,
    pub secret: String,
}

/// Starts the server if it does not run. The member's earlier secret is void from now on.
pub async fn admit(_link: &Link, _pane: PaneId) -> Result<Admission> {
    bail!("UNBUILT (mcp)")
}
