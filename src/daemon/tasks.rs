//! Work that takes several steps or waits for a disk, and so runs beside the daemon's loop.

use std::future::Future;

use anyhow::{Context, Result};
use tokio::sync::oneshot;

use super::outbox::Responder;
use super::{Daemon, Inbox, Message};
use crate::protocol::Reply;

pub type Step = Box<dyn FnOnce(&mut Daemon) + Send>;

/// A task's way to the daemon's state.
#[derive(Clone)]
pub struct Link(Inbox);

impl Link {
    /// Runs on the loop. Anything may have changed since the task's last step.
    pub async fn with<T: Send + 'static>(
        &self,
        step: impl FnOnce(&mut Daemon) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (answer, result) = oneshot::channel();
        let step = move |daemon: &mut Daemon| {
            if let Err(Err(error)) = answer.send(step(daemon)) {
                tracing::warn!("a task that was given up failed: {error:#}");
            }
        };
        self.0.send(Message::Step(Box::new(step))).await.ok().context("the daemon is stopping")?;
        result.await.context("the work was lost through a fault in Muster; the daemon's log has the cause")?
    }

    /// As `with`, where nobody waits.
    pub fn tell(&self, step: impl FnOnce(&mut Daemon) + Send + 'static) {
        let inbox = self.0.clone();
        tokio::spawn(async move { tell(&inbox, step).await });
    }
}

/// For files, git and anything else that blocks.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

impl Daemon {
    pub(super) fn link(&self) -> Link {
        Link(self.inbox.clone())
    }

    /// Answers a request when the task ends. The daemon stays until then.
    pub(super) fn answer_later(
        &mut self,
        responder: Responder,
        task: impl Future<Output = Result<Reply>> + Send + 'static,
    ) {
        self.finish_later(async move { responder.send(task.await) });
    }

    /// For a task that no request waits for. Its failure is logged, and shown in every window.
    pub(super) fn in_background(&mut self, task: impl Future<Output = Result<()>> + Send + 'static) {
        let inbox = self.inbox.clone();
        self.finish_later(async move {
            if let Err(error) = task.await {
                tracing::error!("{error:#}");
                tell(&inbox, move |daemon| daemon.tell_windows_of(&error)).await;
            }
        });
    }

    fn finish_later(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        let (inbox, task) = (self.inbox.clone(), tokio::spawn(task));
        self.lifetime.tasks += 1;
        tokio::spawn(async move {
            if let Err(error) = task.await {
                tracing::error!("a task is lost: {error}");
            }
            tell(&inbox, |daemon| daemon.lifetime.tasks -= 1).await;
        });
    }

    fn tell_windows_of(&self, error: &anyhow::Error) {
        for window in self.desks.windows() {
            self.clients.send(window, crate::protocol::Event::Failed(format!("{error:#}")));
        }
    }
}

async fn tell(inbox: &Inbox, step: impl FnOnce(&mut Daemon) + Send + 'static) {
    if inbox.send(Message::Step(Box::new(step))).await.is_err() {
        tracing::debug!("the daemon has left before a task ended");
    }
}
