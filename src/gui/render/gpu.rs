//! Opening the GPU, and the few helpers that every pass needs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use crate::base::geometry::{Rect, Size};

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    broken: Arc<AtomicBool>,
}

/// Vulkan and Metal. Loading their drivers is the slowest part of start-up, so OpenGL is only tried after them.
pub fn primary_instance() -> wgpu::Instance {
    instance(wgpu::Backends::PRIMARY, wgpu::InstanceDescriptor::new_without_display_handle())
}

pub fn instance(backends: wgpu::Backends, descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // No draw is indirect, and the default check of such draws compiles a shader at start-up.
    let flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..descriptor }.with_env())
}

pub fn find_adapter(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<wgpu::Adapter> {
    // A terminal has no need to wake a laptop's second GPU.
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::LowPower);
    let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
    pollster::block_on(instance.request_adapter(&options)).context(
        "no graphics adapter was found; install a Vulkan or OpenGL driver (on Debian and Ubuntu, mesa-vulkan-drivers)",
    )
}

impl Gpu {
    pub fn open(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .with_context(|| format!("the graphics adapter {} could not be opened", adapter.get_info().name))?;
        let broken = Arc::new(AtomicBool::new(false));
        let (lost, failed) = (Arc::clone(&broken), Arc::clone(&broken));
        device.set_device_lost_callback(move |_, _| lost.store(true, Ordering::Relaxed));
        device.on_uncaptured_error(Arc::new(move |error| {
            if !failed.swap(true, Ordering::Relaxed) {
                tracing::error!("the GPU reported an error: {error}");
            }
        }));
        Ok(Self { adapter, device, queue, broken })
    }

    /// Whether the device was lost or has failed, so that all on it must be made again.
    pub fn is_broken(&self) -> bool {
        self.broken.load(Ordering::Relaxed)
    }

    pub fn texture(&self, size: Size, format: wgpu::TextureFormat, usage: wgpu::TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(size),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    pub fn write_texture(&self, texture: &wgpu::Texture, area: Rect, bytes: &[u8]) {
        let origin = wgpu::Origin3d { x: area.x as u32, y: area.y as u32, z: 0 };
        let bytes_per_row = Some(bytes.len() as u32 / area.height.max(1) as u32);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            bytes,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
            extent(Size { width: area.width, height: area.height }),
        );
    }
}

fn extent(size: Size) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.width.max(1) as u32, height: size.height.max(1) as u32, depth_or_array_layers: 1 }
}
