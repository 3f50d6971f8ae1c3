//! A window's surface and the renderer that draws on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use winit::event_loop::OwnedDisplayHandle;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

use crate::base::geometry::Size;
use crate::gui::render::Renderer;
use crate::gui::render::gpu::{self, Gpu};

/// An adapter that can draw on a window.
pub struct Output {
    surface: wgpu::Surface<'static>,
    adapter: wgpu::Adapter,
    on_x11: bool,
}

impl Output {
    pub fn find(primary: &wgpu::Instance, window: &Arc<Window>, display: OwnedDisplayHandle) -> Result<Self> {
        let on_x11 = matches!(display.display_handle()?.as_raw(), RawDisplayHandle::Xlib(_));
        let on = |instance: &wgpu::Instance| {
            // With no driver there is no surface either, and the missing adapter is the error that helps.
            let surface = instance.create_surface(Arc::clone(window));
            let adapter = gpu::find_adapter(instance, surface.as_ref().ok())?;
            anyhow::Ok(Self {
                surface: surface.context("the graphics driver cannot draw on this display")?,
                adapter,
                on_x11,
            })
        };
        on(primary).or_else(|_| {
            on(&gpu::instance(
                wgpu::Backends::SECONDARY,
                wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display)),
            ))
        })
    }
}

pub enum Presented {
    /// With the time spent waiting for the display, which is no cost of the frame.
    Shown(Duration),
    TryAgain,
}

pub struct Presenter {
    pub renderer: Renderer,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
    /// A software driver on X11, which sends each whole frame down the display's socket.
    over_socket: bool,
}

impl Presenter {
    pub fn new(Output { surface, adapter, on_x11 }: Output) -> Result<Self> {
        let offered = surface.get_capabilities(&adapter);
        // Text is blended in gamma space, as fonts are designed to be, so the format must not convert.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = plain
            .into_iter()
            .find(|format| offered.formats.contains(format))
            .context("the display offers no 8-bit format")?;
        let mailbox = offered.present_modes.contains(&wgpu::PresentMode::Mailbox);
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | (offered.usages & wgpu::TextureUsages::COPY_DST),
            format,
            color_space: wgpu::SurfaceColorSpace::Auto,
            width: 0,
            height: 0,
            present_mode: if mailbox { wgpu::PresentMode::Mailbox } else { wgpu::PresentMode::Fifo },
            desired_maximum_frame_latency: if mailbox { 2 } else { 1 },
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::new(),
        };
        let over_socket = on_x11 && adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Ok(Self {
            over_socket,
            renderer: Renderer::new(Gpu::open(adapter)?, format),
            surface,
            configuration,
            configured: false,
        })
    }

    /// An error means that the surface or the device is lost, and that this presenter must be replaced.
    pub fn present(&mut self, window: &Window, size: Size) -> Result<Presented> {
        let wanted = (size.width as u32, size.height as u32);
        let resized = wanted != (self.configuration.width, self.configuration.height);
        if resized || !self.configured {
            (self.configuration.width, self.configuration.height) = wanted;
            self.surface.configure(&self.renderer.gpu().device, &self.configuration);
            self.configured = true;
        }
        self.check()?;
        let asked = Instant::now();
        let frame = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) => frame,
            wgpu::CurrentSurfaceTexture::Suboptimal(frame) => {
                self.configured = false;
                frame
            }
            wgpu::CurrentSurfaceTexture::Lost | wgpu::CurrentSurfaceTexture::Validation => {
                bail!("the window's surface was lost")
            }
            other => {
                self.configured &= !matches!(other, wgpu::CurrentSurfaceTexture::Outdated);
                self.renderer.submit();
                return Ok(Presented::TryAgain);
            }
        };
        let waited = asked.elapsed();
        self.renderer.compose(&frame.texture)?;
        window.pre_present_notify();
        self.renderer.gpu().queue.present(frame);
        if resized && self.over_socket {
            free_server_buffer();
        }
        self.check()?;
        Ok(Presented::Shown(waited))
    }

    pub fn check(&self) -> Result<()> {
        if self.renderer.gpu().is_broken() {
            bail!("the graphics device was lost");
        }
        Ok(())
    }
}

/// An X server grows its input buffer for a frame and shrinks it for the same client's next request, so it takes a
/// page fault for every 4 KiB of every frame: 5 ms at 1920x1080. When another client speaks next, it frees the buffer
/// instead, and from then on its allocator keeps that much memory at hand. Connecting once is enough.
fn free_server_buffer() {
    if let Err(error) = x11rb::connect(None) {
        tracing::debug!("a second connection to the X server failed: {error}");
    }
}
