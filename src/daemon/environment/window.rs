//! Opens a window from a launcher without waiting for the login shell.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::lacks_login;
use crate::daemon::Daemon;
use crate::daemon::clients::ClientId;
use crate::daemon::outbox::Responder;
use crate::daemon::tasks::Link;
use crate::model::layout::Viewport;
use crate::model::pane::{Exit, Launch};
use crate::protocol::{Event, Opening, Reply};

/// A shell that answers within this lets a mistyped command fail with no window.
const MOMENT: Duration = Duration::from_millis(400);
/// As shells have it.
const NOT_FOUND: Exit = Exit::Code(127);

impl Daemon {
    pub(in crate::daemon) fn greet_window(
        &mut self,
        client: ClientId,
        opening: Opening,
        viewport: Viewport,
        responder: Responder,
    ) {
        let (Opening::Resume(launch) | Opening::Folder(launch) | Opening::Command(launch)) = &opening;
        let own = launch.environment.clone();
        self.login_shells.windows.entry(client).or_default();
        match opening {
            Opening::Command(launch) if lacks_login(&own) && is_off_path(&launch) => {
                self.clients.introduce(client, own);
                let (link, environment) = (self.link(), self.environment_of(client));
                let launch = async move { Launch { environment: environment.await, ..launch } };
                self.answer_later(responder, open_on_command(link, client, viewport, launch));
            }
            Opening::Command(_) => self.resume_window(client, opening, viewport, responder),
            _ => {
                self.resume_window(client, opening, viewport, responder);
                // The answer is there by the time that the user has typed a task.
                if lacks_login(&own) {
                    self.login_shells.for_window(client, &own);
                }
            }
        }
    }
}

fn is_off_path(launch: &Launch) -> bool {
    let bare = launch.command.first().filter(|program| !program.as_encoded_bytes().contains(&b'/'));
    bare.is_some_and(|program| which::which_in(program, launch.environment.get("PATH"), Path::new("/")).is_err())
}

async fn open_on_command(
    link: Link,
    client: ClientId,
    viewport: Viewport,
    launch: impl Future<Output = Launch> + Send + 'static,
) -> Result<Reply> {
    let mut launch = Box::pin(launch);
    let known = tokio::time::timeout(MOMENT, &mut launch).await;
    link.with(move |daemon| {
        anyhow::ensure!(daemon.clients.outbox(client).is_some(), "the window has closed");
        if let Ok(launch) = known {
            return daemon.open_window(client, Opening::Command(launch), viewport).map(|()| Reply::Done);
        }
        let (pane, link) = (daemon.open_waiting_window(client, viewport)?, daemon.link());
        daemon.in_background(async move {
            let launch = launch.await;
            link.with(move |daemon| {
                if let Err(error) = daemon.run_in_pane(pane, launch, None) {
                    daemon.set_exit(pane, NOT_FOUND);
                    daemon.clients.send(client, Event::Failed(format!("{error:#}")));
                }
                Ok(())
            })
            .await
        });
        Ok(Reply::Done)
    })
    .await
}
