//! The background process that owns the panes and desks, and serves the protocol.
//!
//! One loop owns all shared state and takes one `Message` at a time. It never waits for a pane or a client: each pane
//! has a thread, and each client an outbox. Each feature's part of `Daemon` is in a file of its own.

mod agents;
mod approvals;
mod bus;
mod checkup;
mod clients;
mod connection;
mod desks;
mod endings;
mod environment;
mod errands;
mod launch;
mod lifetime;
mod log;
mod mail;
mod mcp;
mod notifications;
mod outbox;
mod pane;
mod panes;
mod permission;
mod programs;
mod requests;
mod sessions;
mod settings;
mod sizes;
mod tasks;
mod teams;
mod usage;

use std::mem::ManuallyDrop;
use std::os::unix::net::UnixListener;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use self::clients::{ClientId, Clients};
use self::connection::Arrival;
use crate::base::PaneId;
use crate::base::paths::Paths;
use crate::protocol::ClientMessage;
use crate::store::Store;

/// Senders wait when the loop is this far behind, so nothing piles up in front of it.
const INBOX_CAPACITY: usize = 64;

enum Message {
    Arrived(ClientId, Arrival),
    Request(ClientId, ClientMessage),
    Left(ClientId),
    Report(PaneId, pane::Report),
    Step(tasks::Step),
}

type Inbox = mpsc::Sender<Message>;

struct Daemon {
    paths: Paths,
    inbox: Inbox,
    clients: Clients,
    panes: panes::Panes,
    endings: endings::Endings,
    login_shells: environment::LoginShells,
    resources: usage::Resources,
    notifications: notifications::Notifications,
    desks: desks::Desks,
    sizes: sizes::Settling,
    store: Store,
    sessions: sessions::Sessions,
    agents: agents::Agents,
    mail: mail::Mail,
    buses: bus::Buses,
    mcp: mcp::Mcp,
    errands: errands::Errands,
    settings: settings::LiveSettings,
    lifetime: lifetime::Lifetime,
}

/// Serves until it is stopped, or has had no client and no pane for a while.
pub fn run(paths: Paths, listener: UnixListener) -> Result<()> {
    crate::host::memory::tune_for_many_threads();
    log::start(&paths);
    listener.set_nonblocking(true)?;
    // Never dropped, so that connections close only as the process ends, which is what `daemon stop` waits for.
    let runtime = ManuallyDrop::new(tokio::runtime::Builder::new_current_thread().enable_all().build()?);
    runtime.block_on(serve(paths, listener))
}

async fn serve(paths: Paths, listener: UnixListener) -> Result<()> {
    let (inbox, mut messages) = mpsc::channel(INBOX_CAPACITY);
    let mut child_ended = signal(SignalKind::child())?;
    let mut terminated = signal(SignalKind::terminate())?;
    let accepting = tokio::spawn(connection::accept(tokio::net::UnixListener::from_std(listener)?, inbox.clone()));
    let (store, store_thread) = Store::start(paths.database())?;
    let mut daemon = Daemon {
        settings: settings::LiveSettings::load(&paths),
        endings: endings::Endings::new(&paths),
        agents: agents::Agents::new(&paths),
        paths,
        inbox,
        clients: Clients::default(),
        panes: panes::Panes::default(),
        login_shells: environment::LoginShells::default(),
        resources: usage::Resources::default(),
        notifications: notifications::Notifications::new(),
        store,
        sessions: sessions::Sessions::default(),
        mail: mail::Mail::default(),
        buses: bus::Buses::default(),
        mcp: mcp::Mcp::default(),
        desks: desks::Desks::default(),
        sizes: sizes::Settling::default(),
        errands: errands::Errands::default(),
        lifetime: lifetime::Lifetime::default(),
    };
    daemon.load_sessions().await;
    daemon.load_bus_access().await;
    daemon.load_mail().await;

    // Finding the next deadline looks at every agent, so it is done once for all the messages that have come.
    let mut batch = Vec::new();
    while daemon.should_stay() {
        tokio::select! {
            _ = messages.recv_many(&mut batch, INBOX_CAPACITY) => {
                batch.drain(..).for_each(|message| daemon.guarded(|daemon| daemon.take(message)));
            }
            _ = child_ended.recv() => daemon.guarded(Daemon::reap_programs),
            _ = terminated.recv() => daemon.lifetime.stop(true),
            () = daemon.settings.files_changed() => daemon.settings.reload_soon(),
            () = sleep_until(daemon.next_deadline()) => daemon.guarded(Daemon::meet_deadlines),
        }
    }

    // With the socket closed, a client that comes now starts a new daemon, and one that was on its way tries again.
    accepting.abort();
    drop(messages);
    tokio::task::spawn_blocking(move || daemon.leave(store_thread)).await?;
    Ok(())
}

async fn sleep_until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
        None => std::future::pending().await,
    }
}

impl Daemon {
    /// A panic costs one request, which is told so, and not everyone's programs.
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            tracing::error!("the daemon goes on after that panic");
        }
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Arrived(client, arrival) => self.welcome(client, arrival),
            Message::Request(client, message) => self.serve_request(client, message),
            Message::Left(client) => self.forget_client(client),
            Message::Report(pane, report) => self.take_report(pane, report),
            Message::Step(step) => step(self),
        }
    }

    fn next_deadline(&self) -> Option<Instant> {
        let deadlines = [
            self.sizes.deadline(),
            self.settings.deadline(),
            self.errands.deadline(),
            self.notifications.deadline(),
            self.lifetime.deadline(),
            self.sessions_deadline(),
            self.agents.deadline(),
            self.mail_deadline(),
            self.bus_deadline(),
        ];
        deadlines.into_iter().flatten().min()
    }

    fn meet_deadlines(&mut self) {
        let now = Instant::now();
        self.errands.expire(now);
        self.notifications.show_due(now);
        self.meet_sessions_deadlines(now);
        self.meet_agents_deadlines();
        self.meet_mail_deadlines(now);
        self.meet_bus_deadlines(now);
        if self.sizes.deadline().is_some_and(|deadline| deadline <= now) {
            self.apply_sizes();
        }
        if self.settings.deadline().is_some_and(|deadline| deadline <= now) {
            self.reload_settings();
        }
    }
}
