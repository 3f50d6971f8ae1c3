//! TeamBus as an MCP server: who may call it, and where it listens.
//!
//! The server has a thread of its own, so that no request's JSON delays the daemon's loop. It keeps no MCP session:
//! each request stands alone, and only its secret says whose it is.

mod artifacts;
mod callers;
mod delivery;
mod handler;
mod records;
mod requests;
mod schemas;
mod server;
mod tools;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use self::callers::Callers;
use super::Daemon;
use super::tasks::Link;
use crate::base::PaneId;
use crate::model::pane::Environment;
use crate::model::session::{Phase, Session};
use crate::model::team::{BUS_ADDRESS_VARIABLE, BUS_SECRET_VARIABLE};

#[derive(Default)]
pub struct Mcp {
    callers: Arc<Callers>,
    /// That of an earlier daemon, until this one listens.
    port: Option<u16>,
    listens: bool,
}

/// What a member's launch needs to reach the bus.
pub struct Admission {
    pub address: String,
    pub secret: String,
}

impl Admission {
    pub fn add_to(&self, environment: &mut Environment) {
        environment.set(BUS_ADDRESS_VARIABLE, &self.address);
        environment.set(BUS_SECRET_VARIABLE, &self.secret);
    }
}

/// Starts the server if it does not run. The member's earlier secret is void from now on.
pub async fn admit(link: &Link, pane: PaneId) -> Result<Admission> {
    let admitted = link.with(move |daemon| {
        let (session, _) = daemon.sessions.with_member(pane).with_context(|| format!("pane {pane} is no member"))?;
        let id = daemon.sessions.open(session.id)?.id;
        ensure!(session.bus_team().is_some(), "session {id} has no team on the bus");
        let port = daemon.listen_for_bus()?;
        let secret = callers::new_secret()?;
        let digest = callers::digest(secret.as_bytes());
        daemon.mcp.callers.admit(digest, id, pane);
        let stored = daemon.store.call(move |database| records::put_secret(database, id, pane, digest));
        Ok((Admission { address: format!("http://127.0.0.1:{port}{}", requests::PATH), secret }, stored))
    });
    let (admission, stored) = admitted.await?;
    stored.await.context("cannot store the member's access to the bus")?;
    Ok(admission)
}

impl Mcp {
    /// A program that a member asks for comes with the member's variables, and must not speak in its name.
    pub fn strip_foreign_secret(&self, pane: PaneId, environment: &mut Environment) {
        let owner = environment.get(BUS_SECRET_VARIABLE).and_then(|text| self.callers.find(text.as_encoded_bytes()));
        if owner.is_none_or(|owner| owner.pane != pane) {
            environment.0.retain(|(name, _)| name != BUS_ADDRESS_VARIABLE && name != BUS_SECRET_VARIABLE);
        }
    }
}

impl Daemon {
    /// Takes over the port and the secrets of the daemon before. Nothing listens yet.
    pub(super) async fn load_bus_access(&mut self) {
        if self.sessions.iter().all(|session| session.bus_team().is_none()) {
            return;
        }
        match self.store.call(|database| Ok((records::port(database)?, records::secrets(database)?))).await {
            Ok((port, secrets)) => {
                self.mcp.port = port;
                let is_member = |pane| self.sessions.with_member(pane).is_some_and(|(its, _)| its.phase == Phase::Open);
                for (digest, session, pane) in secrets.into_iter().filter(|(_, _, pane)| is_member(*pane)) {
                    self.mcp.callers.admit(digest, session, pane);
                }
            }
            Err(error) => tracing::error!("members get new secrets, since the stored ones are unreadable: {error:#}"),
        }
    }

    /// For a session that is loaded: a program from the time of an earlier daemon may still hold a secret.
    pub(super) fn reopen_bus(&mut self, session: &Session) {
        if session.bus_team().is_some()
            && let Err(error) = self.listen_for_bus()
        {
            tracing::error!("{error:#}");
        }
    }

    /// For each change of a session. A secret ends with its member, and when the session is put away.
    pub(super) fn void_secrets(&self, session: &Session) {
        if session.team.is_none() {
            return;
        }
        let void = self.mcp.callers.void(|caller| {
            caller.session == session.id && (session.phase != Phase::Open || session.member(caller.pane).is_none())
        });
        if !void.is_empty() {
            self.store.write(move |database| records::delete_secrets(database, &void));
        }
    }

    fn listen_for_bus(&mut self) -> Result<u16> {
        if let Some(port) = self.mcp.port.filter(|_| self.mcp.listens) {
            return Ok(port);
        }
        let port = server::start(self.mcp.port, self.link(), self.mcp.callers.clone())?;
        self.mcp.listens = true;
        if self.mcp.port.replace(port) != Some(port) {
            self.store.write(move |database| records::put_port(database, port));
        }
        Ok(port)
    }
}
