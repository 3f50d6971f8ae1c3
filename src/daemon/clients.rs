//! Who is connected, and what each of them watches.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::Daemon;
use super::connection::Arrival;
use super::outbox::Outbox;
use super::pane::Command;
use super::permission::{self, Caller};
use crate::base::PaneId;
use crate::model::pane::Environment;
use crate::model::screen::Excerpt;
use crate::protocol::hello::{self, Hello, Intent, PROTOCOL, Welcome};
use crate::protocol::{Event, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(pub u64);

struct Client {
    outbox: Arc<Outbox>,
    /// The pane that the client's process runs in.
    inside: Option<PaneId>,
    observing: bool,
    environment: Environment,
}

#[derive(Default)]
pub struct Clients(BTreeMap<ClientId, Client>);

impl Clients {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn outbox(&self, client: ClientId) -> Option<&Arc<Outbox>> {
        self.0.get(&client).map(|client| &client.outbox)
    }

    pub fn introduce(&mut self, client: ClientId, environment: Environment) {
        self.0.entry(client).and_modify(|client| client.environment = environment);
    }

    pub fn environment(&self, client: ClientId) -> Environment {
        self.0.get(&client).map(|client| client.environment.clone()).unwrap_or_default()
    }

    pub fn send(&self, client: ClientId, event: Event) {
        if let Some(outbox) = self.outbox(client) {
            outbox.send_event(event);
        }
    }

    pub fn tell_observers(&self, event: &Event) {
        self.0.values().filter(|client| client.observing).for_each(|client| client.outbox.send_event(event.clone()));
    }

    /// No diff of a pane follows the news that it is closed.
    pub fn pane_closed(&self, pane: PaneId) {
        self.0.values().for_each(|client| client.outbox.unwatch(pane));
        self.tell_observers(&Event::PaneClosed(pane));
    }
}

impl Daemon {
    /// A client that is refused is not kept, so nothing more that it says is heard.
    pub(super) fn welcome(&mut self, client: ClientId, Arrival { hello, outbox, lineage, mark }: Arrival) {
        let inside = lineage.into_iter().find_map(|session| self.panes.with_session(session));
        let inside =
            inside.or_else(|| mark.and_then(|mark| Some(self.panes.iter().find(|pane| pane.bears(mark))?.info.id)));
        self.clients.0.insert(
            client,
            Client { outbox: outbox.clone(), inside, observing: false, environment: Environment::default() },
        );
        let refusal = self.follow_intent(client, &hello).err().map(|error| format!("{error:#}"));
        if refusal.is_some() {
            self.clients.0.remove(&client);
        }
        match hello::encode(&Welcome { protocol: PROTOCOL, status: self.status(), refusal }) {
            Ok(line) => outbox.send_bytes(line),
            Err(error) => tracing::error!("cannot greet a client: {error:#}"),
        }
    }

    fn follow_intent(&mut self, client: ClientId, hello: &Hello) -> Result<()> {
        hello.check()?;
        if let Intent::Stop | Intent::ForceStop = hello.intent {
            let force = hello.intent == Intent::ForceStop;
            permission::check(&Request::Stop { force }, self.caller(client))?;
            self.stop(force)?;
        }
        Ok(())
    }

    pub(super) fn caller(&self, client: ClientId) -> Caller {
        let inside = self.clients.0.get(&client).and_then(|client| self.panes.get(client.inside?).ok());
        inside.filter(|pane| pane.runs_agent()).map_or(Caller::User, |pane| Caller::Agent(pane.info.id))
    }

    pub(super) fn forget_client(&mut self, client: ClientId) {
        self.watch(client, BTreeMap::new());
        self.clients.0.remove(&client);
        self.login_shells.forget(client);
        self.end_look(client);
        self.errands.window_left(client);
        self.window_left(client);
    }

    pub(super) fn observe(&mut self, client: ClientId) {
        let Some(client) = self.clients.0.get_mut(&client) else { return };
        client.observing = true;
        let panes = self.panes.iter().map(|pane| Event::Pane(pane.info.clone()));
        self.settings
            .as_events()
            .chain(self.sessions.as_events())
            .chain(panes)
            .for_each(|event| client.outbox.send_event(event));
    }

    /// A pane that has just closed is skipped: the client could not know yet.
    pub(super) fn watch(&mut self, client: ClientId, mut panes: BTreeMap<PaneId, Option<Excerpt>>) {
        let Some(outbox) = self.clients.outbox(client) else { return };
        panes.retain(|pane, _| self.panes.get(*pane).is_ok());
        let (added, dropped) = outbox.watch(&panes);
        dropped.into_iter().for_each(|pane| self.panes.tell(pane, Command::Unwatch(client)));
        added.into_iter().for_each(|added| self.panes.tell(added.pane, Command::Watch(client, added)));
    }

    pub(super) fn pull(&mut self, client: ClientId) {
        for pane in self.clients.outbox(client).map(|outbox| outbox.pull()).unwrap_or_default() {
            self.panes.tell(pane, Command::Credit(client));
        }
    }
}
