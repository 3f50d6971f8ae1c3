//! Scenes to pixels. Knows nothing of panes, windows or the daemon.
//!
//! The base chrome and the cells live on a kept canvas, where only what changed is drawn again. A frame is a copy of
//! that canvas with the overlays on top, so a palette or a toast never disturbs the cells below it.

mod atlas;
mod capture;
mod cell_pass;
mod chrome_pass;
mod damage;
pub mod gpu;
mod grids;
mod look;
mod quads;

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use self::atlas::Atlas;
pub use self::capture::Picture;
use self::cell_pass::CellPass;
use self::chrome_pass::ChromePass;
use self::damage::Damage;
use self::gpu::Gpu;
use self::grids::Grids;
use super::glyphs::Rasterizer;
use super::scene::{Form, Grid, Scene, Shape};
use super::text::Typesetter;
use crate::base::geometry::Rect;

/// What bringing the canvas up to date took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The picture differs from the last one.
    pub changed: bool,
    /// Some glyphs wait for another update.
    pub unfinished: bool,
    pub cells_drawn: usize,
}

pub struct Renderer {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    canvas: Option<wgpu::TextureView>,
    scene: Rc<Scene>,
    atlas: Option<Atlas>,
    grids: Grids,
    cells: CellPass,
    chrome: ChromePass,
    /// For OpenGL, whose surfaces cannot be copied to.
    blitter: Option<wgpu::util::TextureBlitter>,
    /// Work that goes to the GPU with the next frame.
    encoder: Option<wgpu::CommandEncoder>,
}

impl Renderer {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            cells: CellPass::new(&gpu, format),
            chrome: ChromePass::new(&gpu, format),
            gpu,
            format,
            canvas: None,
            scene: Rc::default(),
            atlas: None,
            grids: Grids::default(),
            blitter: None,
            encoder: None,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn has_font(&self) -> bool {
        self.atlas.is_some()
    }

    pub fn set_font(&mut self, rasterizer: Rasterizer) {
        self.atlas = Some(Atlas::new(rasterizer));
        self.cells.forget_textures();
        self.canvas = None;
    }

    /// Records the drawing that makes the canvas show this scene and these grids.
    pub fn update(&mut self, typesetter: &mut Typesetter, scene: &Rc<Scene>, grids: &[Grid<'_>]) -> Result<Progress> {
        let old = std::mem::replace(&mut self.scene, Rc::clone(scene));
        let whole = Rect::new(0, 0, scene.size.width, scene.size.height);
        let kept = self.canvas.take().filter(|_| (old.size, old.background) == (scene.size, scene.background));
        let (fresh, rebuilt) = (kept.is_none(), !Rc::ptr_eq(&old, scene));
        let canvas = kept.unwrap_or_else(|| self.frame_texture().create_view(&Default::default()));
        let canvas = self.canvas.insert(canvas);

        let mut damage = Damage::default();
        if fresh {
            damage.add(whole);
        } else if rebuilt {
            damage.add_difference(&old.base, &scene.base);
        }
        // Painting over part of a grid loses all of it, and the larger damage can reach another grid.
        let shown: HashSet<_> = grids.iter().map(|grid| grid.area).collect();
        loop {
            let lost = self.grids.forget(|area| !damage.touches(area) && shown.contains(&area));
            if lost.is_empty() {
                break;
            }
            lost.into_iter().for_each(|area| damage.add(area.intersection(whole)));
        }
        let repaints = !damage.rects().is_empty();
        let overlays_changed = rebuilt && old.overlays != scene.overlays;
        if repaints || overlays_changed {
            let fonts = &mut typesetter.chrome.system;
            self.chrome.start(&self.gpu, scene.size);
            let form = Form::Box { rect: whole, radius: 0.0, stroke: 0.0, softness: 1.0 };
            let under = (!fresh).then_some(Shape { form, color: scene.background, opacity: 1.0, bounds: whole });
            self.chrome.prepare(&self.gpu, fonts, 0, under, &scene.base, damage.rects())?;
            for (index, layer) in scene.overlays.iter().enumerate() {
                self.chrome.prepare(&self.gpu, fonts, index + 1, None, layer, &[whole])?;
            }
        }
        if let Some(atlas) = &mut self.atlas {
            self.grids.update(grids, atlas, &mut typesetter.fonts);
            self.cells.prepare(&self.gpu, scene.size, atlas, &self.grids.changes);
        }

        let changes = &self.grids.changes;
        let cells_drawn = changes.cells();
        let draws = repaints || cells_drawn > 0;
        if draws {
            let encoder =
                self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()));
            let [r, g, b] = [scene.background.red, scene.background.green, scene.background.blue]
                .map(|value| f64::from(value) / 255.0);
            let load = if fresh { wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }) } else { wgpu::LoadOp::Load };
            let mut pass = begin_pass(encoder, canvas, load);
            if repaints {
                self.chrome.draw(&mut pass, 0)?;
            }
            self.cells.draw(&mut pass);
        }
        Ok(Progress { changed: draws || overlays_changed, unfinished: changes.unfinished, cells_drawn })
    }

    /// Sends what `update` recorded to the GPU. It must come between two updates, since they share their buffers.
    pub fn submit(&mut self) {
        if let Some(encoder) = self.encoder.take() {
            self.gpu.queue.submit([encoder.finish()]);
        }
    }

    /// Puts the canvas and the overlays on a texture of the scene's size, and submits.
    pub fn compose(&mut self, target: &wgpu::Texture) -> Result<()> {
        let Some(canvas) = &self.canvas else { return Ok(()) };
        let device = &self.gpu.device;
        let encoder = self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()));
        let view = || target.create_view(&Default::default());
        if target.usage().contains(wgpu::TextureUsages::COPY_DST) {
            encoder.copy_texture_to_texture(canvas.texture().as_image_copy(), target.as_image_copy(), target.size());
        } else {
            let blitter = self.blitter.get_or_insert_with(|| wgpu::util::TextureBlitter::new(device, self.format));
            blitter.copy(device, encoder, canvas, &view());
        }
        if !self.scene.overlays.is_empty() {
            let mut pass = begin_pass(encoder, &view(), wgpu::LoadOp::Load);
            (1..=self.scene.overlays.len()).try_for_each(|slot| self.chrome.draw(&mut pass, slot))?;
        }
        self.submit();
        Ok(())
    }

    /// A texture that can hold a frame of the last scene, and be read back.
    pub fn frame_texture(&self) -> wgpu::Texture {
        use wgpu::TextureUsages as Usages;
        let usage = Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
        self.gpu.texture(self.scene.size, self.format, usage)
    }
}

fn begin_pass<'encoder>(
    encoder: &'encoder mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'encoder> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}
