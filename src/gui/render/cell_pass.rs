//! Uploads and draws a frame's changed cells.

use super::atlas::Atlas;
use super::gpu::Gpu;
use super::grids::{CellRun, Changes};
use super::look::Stamp;
use super::quads::{Instances, QuadShader, clip_bounds};
use crate::base::geometry::{Rect, Size};

const STAMPS_A_ROW: usize = 2048;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Instance {
    bounds: [f32; 4],
    origin_and_cell: [f32; 4],
    first: u32,
}

struct Textures {
    stamps: wgpu::Texture,
    atlas: wgpu::Texture,
    bindings: wgpu::BindGroup,
}

pub struct CellPass {
    layout: wgpu::BindGroupLayout,
    /// For fills, glyphs and lines, in the order of drawing.
    pipelines: [wgpu::RenderPipeline; 3],
    textures: Option<Textures>,
    instances: Instances,
    counts: [u32; 3],
}

impl CellPass {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let entry = |binding, sample_type| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty: wgpu::BindingType::Texture {
                sample_type,
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
            count: None,
        };
        let entries =
            [entry(0, wgpu::TextureSampleType::Uint), entry(1, wgpu::TextureSampleType::Float { filterable: false })];
        let layout =
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let shader = QuadShader {
            module: gpu.device.create_shader_module(wgpu::include_wgsl!("../../../shaders/cells.wgsl")),
            layout: Some(gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            })),
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Uint32],
            constants: &[("cells_per_row_log2", STAMPS_A_ROW.ilog2().into())],
            format,
        };
        let pipelines = [("fill", false), ("opaque", false), ("over", true)]
            .map(|(name, blended)| shader.pipeline(gpu, name, blended));
        Self { layout, pipelines, textures: None, instances: Instances::default(), counts: [0; 3] }
    }

    pub fn prepare(&mut self, gpu: &Gpu, canvas: Size, atlas: &mut Atlas, changes: &Changes) {
        let runs = [&changes.fills, &changes.glyphs, &changes.lines];
        self.counts = runs.map(|runs| runs.len() as u32);
        let textures = self.textures(gpu, changes.stamps.len().div_ceil(STAMPS_A_ROW), atlas.texture_size());
        for (area, bitmap) in atlas.take_uploads() {
            gpu.write_texture(&textures.atlas, area, bitmap.pixels.as_flattened());
        }
        let (whole, rest): (&[[Stamp; STAMPS_A_ROW]], _) = changes.stamps.as_chunks();
        for (area, stamps) in [
            (Rect::new(0, 0, STAMPS_A_ROW as i32, whole.len() as i32), whole.as_flattened()),
            (Rect::new(0, whole.len() as i32, rest.len() as i32, 1), rest),
        ] {
            if !stamps.is_empty() {
                gpu.write_texture(&textures.stamps, area, bytemuck::cast_slice(stamps));
            }
        }
        let cell = atlas.cell();
        let instance = |&CellRun { origin, first, count }: &CellRun| Instance {
            bounds: clip_bounds(Rect::new(origin.x, origin.y, count as i32 * cell.width, cell.height), canvas),
            origin_and_cell: [origin.x, origin.y, cell.width, cell.height].map(|value| value as f32),
            first,
        };
        let instances: Vec<_> = runs.into_iter().flatten().map(instance).collect();
        self.instances.upload(gpu, &instances);
    }

    /// Drops the atlas's pixels, for when its tiles are of another font.
    pub fn forget_textures(&mut self) {
        self.textures = None;
    }

    fn textures(&mut self, gpu: &Gpu, stamp_rows: usize, atlas_size: Size) -> &Textures {
        let stamps_fit = |old: &Textures| old.stamps.height() as usize >= stamp_rows;
        let atlas_fits = |old: &Textures| old.atlas.height() as i32 == atlas_size.height;
        let textures = match self.textures.take() {
            Some(old) if stamps_fit(&old) && atlas_fits(&old) => old,
            old => {
                let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
                let stamps_size = Size { width: STAMPS_A_ROW as i32, height: stamp_rows.next_power_of_two() as i32 };
                let stamps = gpu.texture(stamps_size, wgpu::TextureFormat::Rg32Uint, usage);
                let kept = old.filter(atlas_fits).map(|old| old.atlas);
                let atlas = kept.unwrap_or_else(|| gpu.texture(atlas_size, wgpu::TextureFormat::Rgba8Unorm, usage));
                let views = [&stamps, &atlas].map(|texture| texture.create_view(&Default::default()));
                let entries = [0, 1].map(|binding| wgpu::BindGroupEntry {
                    binding,
                    resource: wgpu::BindingResource::TextureView(&views[binding as usize]),
                });
                let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
                Textures { stamps, atlas, bindings: gpu.device.create_bind_group(&descriptor) }
            }
        };
        self.textures.insert(textures)
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some(textures) = &self.textures else { return };
        pass.set_bind_group(0, &textures.bindings, &[]);
        let mut first = 0;
        for (pipeline, count) in self.pipelines.iter().zip(self.counts) {
            self.instances.draw(pass, pipeline, first..first + count);
            first += count;
        }
    }
}
