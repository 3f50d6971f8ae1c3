//! Reads a finished frame back from the GPU.

use anyhow::{Context, Result};

use super::gpu::Gpu;

pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Red, green and blue, row by row.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// Waits for the GPU, so the window calls it off its frame thread.
    pub fn read(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Self> {
        let (width, height) = (texture.width(), texture.height());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            if sender.send(result).is_err() {
                tracing::debug!("a picture was ready after its reader had gone");
            }
        });
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()?.context("the picture could not be read from the GPU")?;
        let order = if texture.format() == wgpu::TextureFormat::Bgra8Unorm { [2, 1, 0] } else { [0, 1, 2] };
        let bytes = buffer.get_mapped_range(..)?;
        let rows = bytes.chunks(stride as usize).flat_map(|row| row.as_chunks::<4>().0.iter().take(width as usize));
        Ok(Self { width, height, pixels: rows.map(|pixel| order.map(|channel| pixel[channel])).collect() })
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(file)
    }
}
