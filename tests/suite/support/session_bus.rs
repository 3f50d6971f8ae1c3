//! A private D-Bus, with a notification service that records what it is asked to show.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;
use zbus::{Connection, OwnedVariant};

use super::muster::Muster;

const SERVICE: &str = "org.freedesktop.Notifications";
const OBJECT: &str = "/org/freedesktop/Notifications";

#[derive(Clone, Debug, PartialEq)]
pub struct Notification {
    pub id: u32,
    pub summary: String,
    pub body: String,
    pub expiry: i32,
    pub is_up: bool,
}

struct Service(Arc<Mutex<Vec<Notification>>>);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Service {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body", "body-markup"]
    }

    fn get_server_information(&self) -> (&str, &str, &str, &str) {
        ("recorder", "tests", "1.0", "1.2")
    }

    #[allow(clippy::too_many_arguments)]
    fn notify(
        &self,
        _application: String,
        replaces: u32,
        _icon: String,
        summary: String,
        body: String,
        actions: Vec<String>,
        _hints: HashMap<String, OwnedVariant>,
        expiry: i32,
    ) -> u32 {
        assert_eq!(actions[0], "default");
        let mut all = self.0.lock();
        let id = if replaces == 0 { all.len() as u32 + 1 } else { replaces };
        all.retain(|each| each.id != id);
        all.push(Notification { id, summary, body, expiry, is_up: true });
        id
    }

    fn close_notification(&self, id: u32) {
        self.0.lock().iter_mut().filter(|each| each.id == id).for_each(|each| each.is_up = false);
    }
}

pub struct SessionBus {
    daemon: Child,
    address: String,
    all: Arc<Mutex<Vec<Notification>>>,
    /// The service's, with what keeps its thread running.
    connection: Option<(Connection, tokio::runtime::Handle, tokio::sync::oneshot::Sender<()>)>,
}

impl SessionBus {
    /// With no service yet, and none that it could start. The commands of `muster` get its address.
    pub fn start(muster: &mut Muster) -> Self {
        let policy = r#"<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>"#;
        let listen = format!("<listen>unix:path={}/bus</listen>", muster.root().display());
        let file = muster
            .write("bus.xml", format!(r#"<busconfig>{listen}<policy context="default">{policy}</policy></busconfig>"#));
        let mut command = Command::new("dbus-daemon");
        command
            .args(["--nofork", "--print-address", "--config-file"])
            .arg(file)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut daemon = command.spawn().unwrap();
        let address = BufReader::new(daemon.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        muster.set_variable("DBUS_SESSION_BUS_ADDRESS", &address);
        Self { daemon, address, all: Arc::default(), connection: None }
    }

    pub fn serve(&mut self) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let builder = zbus::connection::Builder::address(&*self.address).name(SERVICE);
        let connection = runtime.block_on(builder.serve_at(OBJECT, Service(self.all.clone())).build()).unwrap();
        let (running, stopped) = tokio::sync::oneshot::channel();
        self.connection = Some((connection, runtime.handle().clone(), running));
        std::thread::spawn(move || runtime.block_on(stopped));
    }

    /// Withdrawn ones too.
    pub fn all(&self) -> Vec<Notification> {
        self.all.lock().clone()
    }

    /// Waits until exactly these summaries are up.
    #[track_caller]
    pub fn wait_for(&self, muster: &Muster, summaries: &[&str]) -> Vec<Notification> {
        muster.wait_for(&format!("the notifications {summaries:?}"), || {
            let up: Vec<_> = self.all().into_iter().filter(|each| each.is_up).collect();
            up.iter().map(|each| &each.summary).eq(summaries).then_some(up)
        })
    }

    pub fn click(&self, id: u32) {
        let (connection, runtime, _) = self.connection.as_ref().unwrap();
        self.all.lock().iter_mut().filter(|each| each.id == id).for_each(|each| each.is_up = false);
        runtime.block_on(async {
            connection.emit_signal(None::<&str>, OBJECT, SERVICE, "ActionInvoked", &(id, "default")).await.unwrap();
            connection.emit_signal(None::<&str>, OBJECT, SERVICE, "NotificationClosed", &(id, 2u32)).await.unwrap();
        });
    }
}

impl Drop for SessionBus {
    fn drop(&mut self) {
        self.daemon.kill().unwrap();
        self.daemon.wait().unwrap();
    }
}
