//! The environment that a client's programs get.

use std::future::Future;

use super::Daemon;
use super::clients::ClientId;
use crate::model::pane::Environment;

impl Daemon {
    pub(super) fn environment_of(&mut self, client: ClientId) -> impl Future<Output = Environment> + Send + use<> {
        std::future::ready(self.clients.environment(client))
    }
}
