//! The one frame loop. It never waits for a socket, a clipboard or a disk: other threads do, and wake it.

mod desktop;
mod frames;
mod keys;
mod open;
mod pacer;
mod presenter;
mod start;

use anyhow::{Result, anyhow};
use tracing_subscriber::prelude::*;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use self::open::OpenWindow;
use self::start::Starting;
use crate::base::paths::Paths;
use crate::protocol::{Opening, ServerMessage};

/// What other threads tell the frame loop.
#[expect(clippy::large_enum_variant, reason = "nearly every one is from the daemon")]
enum Wake {
    Daemon(ServerMessage),
    Disconnected(Option<anyhow::Error>),
    Pasted { ticket: u32, text: Option<String> },
    PastedImage { ticket: u32, image: Vec<u8> },
    Failed { title: String, cause: String },
}

#[derive(Clone)]
struct Post(EventLoopProxy<Wake>);

impl Post {
    fn send(&self, wake: Wake) {
        if self.0.send_event(wake).is_err() {
            tracing::debug!("a message came after the window had closed");
        }
    }
}

struct Application {
    post: Post,
    starting: Option<Starting>,
    open: Option<OpenWindow>,
    result: Result<()>,
}

/// Returns when the window closes. The process should then end.
pub fn run(paths: Paths, opening: Opening) -> Result<()> {
    // Only our own warnings: winit's are about its guesses, which are no business of a user's.
    let ours = tracing_subscriber::filter::Targets::new().with_target("muster", tracing::Level::WARN);
    tracing_subscriber::fmt().with_writer(std::io::stderr).finish().with(ours).init();
    let starting = Some(Starting::begin(paths, opening));
    let event_loop = EventLoop::with_user_event().build().map_err(|error| {
        // winit's message starts with a place in its own source.
        let error = error.to_string();
        let cause = error.split_once(": ").map_or(error.as_str(), |(_, cause)| cause);
        anyhow!(
            "there is no display to open a window on: {cause}\n`muster pane` and the other commands work without one"
        )
    })?;
    // Neither is dropped: the clipboard's thread uses the display to the last, and ending the process frees the GPU
    // faster than its driver does.
    let application = Box::leak(Box::new(Application {
        post: Post(event_loop.create_proxy()),
        starting,
        open: None,
        result: Ok(()),
    }));
    Box::leak(Box::new(event_loop)).run_app_on_demand(application)?;
    std::mem::replace(&mut application.result, Ok(()))
}

impl Application {
    fn with_window(&mut self, event_loop: &ActiveEventLoop, handle: impl FnOnce(&mut OpenWindow) -> Result<()>) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        self.result = handle(open);
        if open.closing || self.result.is_err() {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Wake> for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.starting.take().map(|starting| starting.finish(event_loop, self.post.clone())) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => {
                self.result = Err(error);
                event_loop.exit();
            }
            None => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_window(event_loop, |open| open.window_event(event));
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, wake: Wake) {
        self.with_window(event_loop, |open| open.wake(wake));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_window(event_loop, |open| {
            event_loop.set_control_flow(open.rest());
            Ok(())
        });
    }
}
