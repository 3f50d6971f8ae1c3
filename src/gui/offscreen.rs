//! The picture that a window would show, for when none is open.

use std::time::Instant;

use anyhow::{Result, bail};

use super::glyphs::font_system;
use super::render::gpu::{self, Gpu};
use super::render::{Picture, Renderer};
use super::stage::Stage;
use super::workbench::{Effect, Workbench};
use crate::base::geometry::Size;
use crate::client::{Connection, Mirror};
use crate::model::pane::Environment;
use crate::protocol::{Event, Reply, Request, ServerMessage};

const SMALLEST: Size = Size { width: 1280, height: 800 };
const LARGEST: Size = Size { width: 7680, height: 4320 };

pub fn renderer() -> Result<Renderer> {
    let fallback = || gpu::instance(wgpu::Backends::SECONDARY, wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter =
        gpu::find_adapter(&gpu::primary_instance(), None).or_else(|_| gpu::find_adapter(&fallback(), None))?;
    Ok(Renderer::new(Gpu::open(adapter)?, wgpu::TextureFormat::Rgba8Unorm))
}

/// Gives a PNG file. No pane is resized for it: the picture grows until each one fits its tile.
pub fn screenshot(mut connection: Connection) -> Result<Vec<u8>> {
    let mut renderer = renderer()?;
    connection.call(Request::Observe)?;
    let Reply::Desk(desk) = connection.call(Request::PeekDesk)? else { bail!("the daemon did not give a layout") };
    let mirror = Mirror::new(connection.take_events())?;
    let mut stage = Stage::new(Workbench::new(mirror, Environment::default(), Instant::now()), font_system());
    let mut size = SMALLEST;
    loop {
        stage.measure(size, 1.0);
        let (viewport, mut grown) = (stage.workbench.viewport(), size);
        for tile in desk.tiles(&viewport) {
            let Some(pane) = stage.workbench.mirror.panes.get(&tile.pane) else { continue };
            let room = viewport.grid_size(tile.frame);
            if room.columns < pane.size.columns {
                grown.width = LARGEST.width.min(size.width + viewport.cell.width);
            }
            if room.rows < pane.size.rows {
                grown.height = LARGEST.height.min(size.height + viewport.cell.height);
            }
        }
        if std::mem::replace(&mut size, grown) == grown {
            break;
        }
    }
    stage.workbench.receive(ServerMessage::Event(Event::Desk(desk)));
    for effect in stage.workbench.take_effects() {
        if let Effect::Send(message) = effect {
            connection.call(message.request)?;
        }
    }
    while !stage.workbench.mirror.has_every_screen() {
        connection.call(Request::Pull)?;
        stage.workbench.receive(ServerMessage::Event(connection.next_event()?));
    }
    let texture = stage.photograph(&mut renderer)?;
    Picture::read(renderer.gpu(), &texture)?.to_png()
}
