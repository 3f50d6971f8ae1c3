//! Opening a window. The driver, the fonts and the daemon all start at once, since each takes some milliseconds.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use glyphon::FontSystem;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::desktop::Desktop;
use super::open::{OpenWindow, Told, size_of};
use super::pacer::Pacer;
use super::presenter::{Output, Presenter};
use super::{Post, Wake};
use crate::base::paths::Paths;
use crate::client::{Connection, Mirror, Receiver};
use crate::gui::glyphs::font_system;
use crate::gui::render::gpu;
use crate::gui::stage::Stage;
use crate::gui::workbench::Workbench;
use crate::message;
use crate::model::input::Modifiers;
use crate::model::pane::Environment;
use crate::protocol::{Opening, Request, ServerMessage};

pub struct Starting {
    opening: Opening,
    instance: JoinHandle<wgpu::Instance>,
    rest: JoinHandle<Result<(Connection, FontSystem)>>,
}

fn finished<Value>(thread: JoinHandle<Value>) -> Result<Value> {
    thread.join().map_err(|_| anyhow!("the window failed while it was starting"))
}

impl Starting {
    pub fn begin(paths: Paths, opening: Opening) -> Self {
        let instance = std::thread::spawn(gpu::primary_instance);
        let rest = std::thread::spawn(move || {
            let mut connection = Connection::open(&paths)?;
            let fonts = font_system();
            connection.call(Request::Observe)?;
            Ok((connection, fonts))
        });
        Self { opening, instance, rest }
    }

    pub fn finish(self, event_loop: &ActiveEventLoop, post: Post) -> Result<OpenWindow> {
        let size = if matches!(self.opening, Opening::Command(_)) { (900, 600) } else { (1360, 860) };
        let attributes = Window::default_attributes()
            .with_title(message!("product"))
            .with_inner_size(LogicalSize::new(size.0, size.1))
            .with_min_inner_size(LogicalSize::new(420, 260));
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "muster", "muster");
        let window = Arc::new(event_loop.create_window(attributes).context("the window could not be opened")?);
        window.set_ime_allowed(true);
        let (size, scale) = (size_of(window.inner_size()), window.scale_factor() as f32);

        let (mut connection, fonts) = finished(self.rest)??;
        let mirror = Mirror::new(connection.take_events())?;
        let mut stage = Stage::new(Workbench::new(mirror, Environment::of_this_process(), Instant::now()), fonts);
        stage.workbench.own_program = crate::base::paths::own_program()?.into();
        stage.measure(size, scale);
        // No program is started until it is certain that something can show it.
        let output = Output::find(&finished(self.instance)?, &window, event_loop.owned_display_handle())?;
        let viewport = stage.workbench.viewport();
        let greets = matches!(self.opening, Opening::Resume(_));
        connection.call(Request::OpenWindow { opening: self.opening, viewport })?;
        for event in connection.take_events() {
            stage.workbench.receive(ServerMessage::Event(event));
        }
        greets.then(|| stage.workbench.greet());
        let (daemon, receiver) = connection.split();
        let desktop = Desktop::start(&window, post.clone())?;
        std::thread::Builder::new().name("daemon".into()).spawn(move || listen(receiver, &post))?;
        let mut open = OpenWindow {
            presenter: None,
            window,
            display: event_loop.owned_display_handle(),
            stage,
            daemon,
            desktop,
            pacer: Pacer::new(Instant::now()),
            size,
            scale,
            modifiers: Modifiers::empty(),
            told: Told::default(),
            repaint: true,
            redraw_asked: false,
            redraw_forced: false,
            occluded: false,
            failures: 0,
            retry_at: None,
            closing: false,
        };
        open.told.viewport = Some(viewport);
        open.presenter = Some(Presenter::new(output)?);
        open.follow_monitor();
        open.stage.workbench.set_focused(open.window.has_focus());
        Ok(open)
    }
}

fn listen(mut receiver: Receiver, post: &Post) {
    loop {
        match receiver.receive() {
            Ok(Some(message)) => post.send(Wake::Daemon(message)),
            ended => return post.send(Wake::Disconnected(ended.err())),
        }
    }
}
