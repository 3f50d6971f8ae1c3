//! Instanced quads: the pipeline set-up and the growing vertex buffer that cells and shapes share.

use super::gpu::Gpu;
use crate::base::geometry::{Rect, Size};

/// A rectangle's corners in clip space.
pub fn clip_bounds(rect: Rect, canvas: Size) -> [f32; 4] {
    let across = |x: i32| x as f32 * 2.0 / canvas.width as f32 - 1.0;
    let down = |y: i32| 1.0 - y as f32 * 2.0 / canvas.height as f32;
    [across(rect.x), down(rect.y), across(rect.right()), down(rect.bottom())]
}

pub struct QuadShader<'a> {
    pub module: wgpu::ShaderModule,
    pub layout: Option<wgpu::PipelineLayout>,
    pub attributes: &'a [wgpu::VertexAttribute],
    pub constants: &'a [(&'a str, f64)],
    pub format: wgpu::TextureFormat,
}

impl QuadShader<'_> {
    pub fn pipeline(&self, gpu: &Gpu, fragment: &str, blended: bool) -> wgpu::RenderPipeline {
        let compilation_options = wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: self.layout.as_ref(),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some("place"),
                compilation_options: compilation_options.clone(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: self.attributes.iter().map(|attribute| attribute.format.size()).sum(),
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: self.attributes,
                })],
            },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: wgpu::MultisampleState::default(),
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(fragment),
                compilation_options,
                targets: &[Some(wgpu::ColorTargetState {
                    format: self.format,
                    blend: blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

#[derive(Default)]
pub struct Instances {
    buffer: Option<wgpu::Buffer>,
}

impl Instances {
    pub fn upload<Instance: bytemuck::Pod>(&mut self, gpu: &Gpu, instances: &[Instance]) {
        let bytes: &[u8] = bytemuck::cast_slice(instances);
        if bytes.is_empty() {
            return;
        }
        let roomy = self.buffer.take().filter(|buffer| buffer.size() >= bytes.len() as u64);
        let buffer = self.buffer.insert(roomy.unwrap_or_else(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: bytes.len().next_power_of_two() as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        }));
        gpu.queue.write_buffer(buffer, 0, bytes);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline, range: std::ops::Range<u32>) {
        if let Some(buffer) = self.buffer.as_ref().filter(|_| !range.is_empty()) {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, range);
        }
    }
}
