//! The freedesktop.org notification service on the session's D-Bus.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::pin::Pin;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use zbus::export::futures_core::Stream;
use zbus::{Connection, DynamicType, Message, MessageStream, Variant};

use super::{Card, CardId, Change};
use crate::base::text::is_unprintable;
use crate::model::pane::Environment;

/// The name of the interface too.
const SERVICE: &str = "org.freedesktop.Notifications";
const OBJECT: &str = "/org/freedesktop/Notifications";
/// The action that a click on the notification itself invokes.
const CLICK: &str = "default";
/// The bus may have to start the service first.
const PATIENCE: Duration = Duration::from_secs(10);
/// For a service that hangs. Each change then takes `PATIENCE`.
const MOST_WAITING: usize = 1024;
const LONGEST_LINE: usize = 200;

/// Where a client's desktop has its bus.
pub fn bus_address(environment: &Environment) -> Option<String> {
    if let Some(addresses) = environment.get("DBUS_SESSION_BUS_ADDRESS") {
        return addresses.to_str()?.split(';').next().map(String::from);
    }
    let folder = environment.get("XDG_RUNTIME_DIR")?.as_bytes();
    Some(format!("unix:path={}/bus", percent_encoding::percent_encode(folder, percent_encoding::NON_ALPHANUMERIC)))
}

/// What the service calls itself.
pub async fn service_name(address: &str) -> Result<String> {
    let reply = Bus::connect(address).await?.call(SERVICE, "GetServerInformation", &()).await?;
    let (name, _vendor, version, _specification): (String, String, String, String) = reply.body().deserialize()?;
    Ok(format!("{name} {version}"))
}

/// Connects when it first has something to show, and again after a failure.
pub struct Desktop {
    pub address: String,
    changes: mpsc::Sender<Change>,
    task: JoinHandle<()>,
}

impl Desktop {
    pub fn new(address: String, clicked: impl Fn(CardId) + Send + 'static) -> Self {
        let (changes, queue) = mpsc::channel(MOST_WAITING);
        Self { task: tokio::spawn(serve(address.clone(), queue, clicked)), address, changes }
    }

    pub fn apply(&self, change: Change) {
        if self.changes.try_send(change).is_err() {
            tracing::debug!("the notification service is too far behind");
        }
    }

    /// Resolves when the changes so far are made.
    pub async fn close(self) -> Result<()> {
        drop(self.changes);
        Ok(self.task.await?)
    }
}

async fn serve(address: String, mut changes: mpsc::Receiver<Change>, clicked: impl Fn(CardId)) {
    let (mut bus, mut has_complained) = (None::<Bus>, false);
    loop {
        tokio::select! {
            // A card that the user has dismissed must not come back by an amendment.
            biased;
            signal = next_signal(&mut bus) => match signal.zip(bus.as_mut()) {
                Some((signal, bus)) => bus.hear(&signal).into_iter().for_each(&clicked),
                None => bus = None,
            },
            change = changes.recv() => {
                let Some(change) = change else { return };
                if let Err(error) = apply(&mut bus, &address, change).await
                    && !std::mem::replace(&mut has_complained, true)
                {
                    tracing::warn!("cannot show notifications on the desktop: {error:#}");
                }
            }
        }
    }
}

/// `None` once the connection is lost.
async fn next_signal(bus: &mut Option<Bus>) -> Option<Message> {
    let Some(bus) = bus else { return std::future::pending().await };
    std::future::poll_fn(|context| Pin::new(&mut bus.signals).poll_next(context)).await?.ok()
}

async fn apply(bus: &mut Option<Bus>, address: &str, change: Change) -> Result<()> {
    match (bus.as_mut(), change) {
        (None, Change::Show(id, card)) => bus.insert(Bus::connect(address).await?).show(id, &card).await,
        (Some(bus), Change::Show(id, card)) => bus.show(id, &card).await,
        (Some(bus), Change::Amend(id, card)) if bus.shown.contains_key(&id) => bus.show(id, &card).await,
        (Some(bus), Change::Withdraw(id)) => {
            // The service answers with an error where the notification has just expired.
            if let Some((giver, number)) = bus.shown.remove(&id)
                && let Err(error) = bus.call(&giver, "CloseNotification", &number).await
            {
                tracing::debug!("a notification is gone already: {error:#}");
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

struct Bus {
    connection: Connection,
    signals: MessageStream,
    /// Each number with the connection that gave it, since a service that starts again gives the same ones to others.
    shown: BTreeMap<CardId, (String, u32)>,
}

impl Bus {
    async fn connect(address: &str) -> Result<Self> {
        let building = zbus::connection::Builder::address(address).method_timeout(PATIENCE).build();
        let connection = tokio::time::timeout(PATIENCE, building).await.context("the bus does not answer")?;
        let connection = connection.context("cannot reach the session's bus")?;
        let rule = format!("type='signal',interface='{SERVICE}',path='{OBJECT}'");
        let signals = MessageStream::for_match_rule(&*rule, &connection, NonZeroUsize::new(MOST_WAITING)).await?;
        Ok(Self { connection, signals, shown: BTreeMap::new() })
    }

    async fn call(&self, service: &str, method: &str, body: &(impl Serialize + DynamicType)) -> Result<Message> {
        Ok(self.connection.call_method(Some(service), OBJECT, Some(SERVICE), method, body).await?)
    }

    async fn show(&mut self, id: CardId, card: &Card) -> Result<()> {
        let reply = self.call(SERVICE, "GetCapabilities", &()).await?;
        let giver = reply.header().sender().context("the service has no name")?.to_string();
        let reads_markup = reply.body().deserialize::<Vec<String>>()?.iter().any(|each| each == "body-markup");
        let replaces = self.shown.get(&id).filter(|(earlier, _)| *earlier == giver).map_or(0, |(_, number)| *number);

        let body = card.lines.iter().map(|line| plain(line)).collect::<Vec<_>>().join("\n");
        let body =
            if reads_markup { body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;") } else { body };
        // Normal urgency, since a critical one would break through "do not disturb".
        let hints = HashMap::from([("desktop-entry", Variant::from("muster")), ("urgency", Variant::from(1u8))]);
        // Zero is never, and -1 is the service's choice.
        let expiry = if card.stays { 0 } else { -1i32 };
        let arguments = ("Muster", replaces, "", plain(&card.summary), body, vec![CLICK, "Show"], hints, expiry);
        let number = self.call(&giver, "Notify", &arguments).await?.body().deserialize()?;
        self.shown.insert(id, (giver, number));
        Ok(())
    }

    /// The card that was clicked. The signals for other programs' notifications come here too.
    fn hear(&mut self, signal: &Message) -> Option<CardId> {
        let (header, body) = (signal.header(), signal.body());
        let (number, is_click) = match header.member()?.as_str() {
            "ActionInvoked" => (body.deserialize::<(u32, &str)>().ok().filter(|(_, action)| *action == CLICK)?.0, true),
            "NotificationClosed" => (body.deserialize::<(u32, u32)>().ok()?.0, false),
            _ => return None,
        };
        let given = (header.sender()?.to_string(), number);
        let id = *self.shown.iter().find(|(_, each)| **each == given)?.0;
        if !is_click {
            self.shown.remove(&id);
        }
        is_click.then_some(id)
    }
}

/// One short line that reads as it is written. The bus drops a client that sends a zero.
fn plain(text: &str) -> String {
    let mut characters = text.chars().map(|each| if is_unprintable(each) { ' ' } else { each });
    let start: String = characters.by_ref().take(LONGEST_LINE).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bus_is_where_the_client_says_or_in_its_runtime_folder() {
        let mut environment = Environment::default();
        assert_eq!(bus_address(&environment), None);
        environment.set("XDG_RUNTIME_DIR", "/run/a,b");
        let address: zbus::Address = bus_address(&environment).unwrap().parse().unwrap();
        assert_eq!(address.to_string(), "unix:path=/run/a%2cb/bus");
        environment.set("DBUS_SESSION_BUS_ADDRESS", "unix:path=/a;unix:path=/b");
        assert_eq!(bus_address(&environment).unwrap(), "unix:path=/a");
    }

    #[test]
    fn text_is_cut_and_commands_nothing() {
        assert_eq!(plain("a\0b\u{202e}c\nd"), "a b c d");
        assert_eq!(plain(&"é".repeat(500)), "é".repeat(LONGEST_LINE) + "…");
    }
}
