//! A window's surface and the renderer that draws on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::base::geometry::Size;
use crate::gui::render::Renderer;
use crate::gui::render::gpu::{self, Gpu};

/// An adapter that can draw on a window.
pub struct Output {
    surface: wgpu::Surface<'static>,
    adapter: wgpu::Adapter,
}

impl Output {
    pub fn find(primary: &wgpu::Instance, window: &Arc<Window>, display: OwnedDisplayHandle) -> Result<Self> {
        let on = |instance: &wgpu::Instance| {
            // With no driver there is no surface either, and the missing adapter is the error that helps.
            let surface = instance.create_surface(Arc::clone(window));
            let adapter = gpu::find_adapter(instance, surface.as_ref().ok())?;
            anyhow::Ok(Self { surface: surface.context("the graphics driver cannot draw on this display")?, adapter })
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
}

impl Presenter {
    pub fn new(Output { surface, adapter }: Output) -> Result<Self> {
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
        Ok(Self { renderer: Renderer::new(Gpu::open(adapter)?, format), surface, configuration, configured: false })
    }

    /// An error means that the surface or the device is lost, and that this presenter must be replaced.
    pub fn present(&mut self, window: &Window, size: Size) -> Result<Presented> {
        let wanted = (size.width as u32, size.height as u32);
        if !self.configured || wanted != (self.configuration.width, self.configuration.height) {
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
