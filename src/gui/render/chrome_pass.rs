//! Draws layers of chrome: our own shapes, then glyphon's text.

use std::ops::Range;

use anyhow::Result;
use glyphon::{ColorMode, FontSystem, SwashCache, TextArea, TextAtlas, TextBounds, TextRenderer};

use super::damage::pieces;
use super::gpu::Gpu;
use super::quads::{Instances, QuadShader, clip_bounds};
use crate::base::geometry::{Rect, Size};
use crate::gui::scene::{Form, Layer, Shape};

/// A piece smaller than this is not worth a change of pipeline.
const SMALLEST_FLAT_AREA: i32 = 4096;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Instance {
    bounds: [f32; 4],
    points: [f32; 4],
    form: [f32; 4],
    color: [f32; 4],
}

#[derive(Clone, Copy, PartialEq)]
enum Pipeline {
    Opaque,
    Translucent,
    Edged,
}

struct Prepared {
    instances: Instances,
    batches: Vec<(Pipeline, Range<u32>)>,
    text: TextRenderer,
}

pub struct ChromePass {
    /// In the order of `Pipeline`.
    pipelines: [wgpu::RenderPipeline; 3],
    atlas: TextAtlas,
    viewport: glyphon::Viewport,
    glyph_images: SwashCache,
    layers: Vec<Prepared>,
}

impl ChromePass {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let shader = QuadShader {
            module: gpu.device.create_shader_module(wgpu::include_wgsl!("../../../shaders/shapes.wgsl")),
            layout: None,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4],
            constants: &[],
            format,
        };
        let cache = glyphon::Cache::new(&gpu.device);
        Self {
            pipelines: [("flat", false), ("flat", true), ("edged", true)]
                .map(|(name, blended)| shader.pipeline(gpu, name, blended)),
            atlas: TextAtlas::with_color_mode(&gpu.device, &gpu.queue, &cache, format, ColorMode::Web),
            viewport: glyphon::Viewport::new(&gpu.device, &cache),
            glyph_images: SwashCache::new(),
            layers: Vec::new(),
        }
    }

    /// Lets the text atlas evict. Every layer that is drawn after this must be prepared again.
    pub fn start(&mut self, gpu: &Gpu, canvas: Size) {
        self.atlas.trim();
        self.viewport
            .update(&gpu.queue, glyphon::Resolution { width: canvas.width as u32, height: canvas.height as u32 });
    }

    /// Prepares the parts of a layer that lie in `clips`, on top of `under`.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        fonts: &mut FontSystem,
        slot: usize,
        under: Option<Shape>,
        layer: &Layer,
        clips: &[Rect],
    ) -> Result<()> {
        while self.layers.len() <= slot {
            let text = TextRenderer::new(&mut self.atlas, &gpu.device, Default::default(), None);
            self.layers.push(Prepared { instances: Instances::default(), batches: Vec::new(), text });
        }
        let resolution = self.viewport.resolution();
        let canvas = Size { width: resolution.width as i32, height: resolution.height as i32 };
        let clipped =
            |rect: Rect| clips.iter().map(move |clip| clip.intersection(rect)).filter(|part| !part.is_empty());
        let prepared = &mut self.layers[slot];
        prepared.batches.clear();
        let mut instances = Vec::new();
        for shape in under.iter().chain(&layer.shapes).filter(|shape| clipped(shape.bounds).next().is_some()) {
            for (piece, flat) in pieces(shape) {
                for part in clipped(piece) {
                    let pipeline = match flat && part.width * part.height >= SMALLEST_FLAT_AREA {
                        true if shape.opacity == 1.0 => Pipeline::Opaque,
                        true => Pipeline::Translucent,
                        false => Pipeline::Edged,
                    };
                    let index = instances.len() as u32;
                    match prepared.batches.last_mut() {
                        Some((last, range)) if *last == pipeline => range.end += 1,
                        _ => prepared.batches.push((pipeline, index..index + 1)),
                    }
                    instances.push(instance(shape, clip_bounds(part, canvas)));
                }
            }
        }
        prepared.instances.upload(gpu, &instances);
        let areas = layer.texts.iter().flat_map(|text| {
            clipped(text.bounds).map(|part| TextArea {
                buffer: &text.shaped.buffer,
                left: text.origin.x as f32,
                top: text.origin.y as f32,
                scale: 1.0,
                bounds: TextBounds { left: part.x, top: part.y, right: part.right(), bottom: part.bottom() },
                default_color: glyphon::Color::rgb(text.color.red, text.color.green, text.color.blue),
                custom_glyphs: &[],
            })
        });
        let Self { atlas, viewport, glyph_images, .. } = self;
        Ok(prepared.text.prepare(&gpu.device, &gpu.queue, fonts, atlas, viewport, areas, glyph_images)?)
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, slot: usize) -> Result<()> {
        let prepared = &self.layers[slot];
        for (pipeline, range) in &prepared.batches {
            prepared.instances.draw(pass, &self.pipelines[*pipeline as usize], range.clone());
        }
        Ok(prepared.text.render(&self.atlas, &self.viewport, pass)?)
    }
}

fn instance(shape: &Shape, bounds: [f32; 4]) -> Instance {
    let corners = |rect: Rect| [rect.x, rect.y, rect.right(), rect.bottom()].map(|value| value as f32);
    let (points, form) = match shape.form {
        Form::Box { rect, radius, stroke, softness } => (corners(rect), [0.0, radius, stroke, softness]),
        Form::Diamond { rect } => (corners(rect), [1.0, rect.width as f32 / 12.0, 0.0, 1.0]),
        Form::Line { from, to, width } => ([from[0], from[1], to[0], to[1]], [2.0, width / 2.0, 0.0, 1.0]),
    };
    let [red, green, blue] =
        [shape.color.red, shape.color.green, shape.color.blue].map(|value| f32::from(value) / 255.0);
    Instance { bounds, points, form, color: [red, green, blue, shape.opacity] }
}
