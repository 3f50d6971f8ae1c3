//! Joins a workbench to fonts and a renderer. The window, off-screen pictures and benchmarks all draw through it.

use std::rc::Rc;

use anyhow::Result;
use glyphon::FontSystem;

use super::glyphs::Rasterizer;
use super::render::{Progress, Renderer};
use super::scene::Scene;
use super::text::Typesetter;
use super::views::wall::layout::{Cells, FONT_SHARES};
use super::workbench::Workbench;
use crate::base::geometry::Size;
use crate::message;

/// A point is a 72nd of an inch. Logical pixels are as large on macOS, and a 96th of an inch elsewhere.
const PIXELS_A_POINT: f32 = if cfg!(target_os = "macos") { 1.0 } else { 96.0 / 72.0 };

pub struct Stage {
    pub workbench: Workbench,
    pub scene: Rc<Scene>,
    typesetter: Typesetter,
    /// The family and pixel size that `cells` are for.
    font: (Option<String>, f32),
    cells: Cells,
    /// The pixel size that the renderer was last given. The wall has smaller ones than the desk.
    drawn_at: f32,
    /// A new font that the renderer has not taken yet.
    rasterizer: Option<Rasterizer>,
}

impl Stage {
    pub fn new(workbench: Workbench, fonts: FontSystem) -> Self {
        Self {
            workbench,
            scene: Rc::default(),
            typesetter: Typesetter::new(fonts),
            font: (None, 0.0),
            cells: Cells::default(),
            drawn_at: 0.0,
            rasterizer: None,
        }
    }

    /// Follows changes of the window's size, the display's scale and the font.
    pub fn measure(&mut self, size: Size, scale: f32) {
        let family = &self.workbench.mirror.settings.font.family;
        let pixels = self.workbench.font_points() * PIXELS_A_POINT * scale;
        if (family, pixels) != (&self.font.0, self.font.1) {
            let rasterizer = Rasterizer::new(&mut self.typesetter.fonts, family.as_deref(), pixels);
            let missing = family.clone().filter(|_| *family != self.font.0 && !rasterizer.found_family());
            self.cells = FONT_SHARES.map(|share| rasterizer.cell_at(&mut self.typesetter.fonts, pixels * share));
            self.font = (family.clone(), pixels);
            self.rasterizer = Some(rasterizer);
            if let Some(family) = missing {
                self.workbench.fail(message!("font-missing", family = family), message!("font-missing-why"));
            }
        }
        self.workbench.set_measures(size, scale, self.cells);
    }

    /// Brings the scene and the panes' pages up to date.
    pub fn prepare(&mut self) {
        if let Some(scene) = self.workbench.prepare_frame(&mut self.typesetter) {
            self.scene = Rc::new(scene);
        }
    }

    /// Records the drawing that brings the renderer's canvas up to date.
    pub fn update(&mut self, renderer: &mut Renderer) -> Result<Progress> {
        self.prepare();
        let (family, pixels) = (self.font.0.as_deref(), self.font.1 * FONT_SHARES[self.workbench.cell_font()]);
        if self.rasterizer.is_some() || !renderer.has_font() || self.drawn_at != pixels {
            let ready = self.rasterizer.take().filter(|_| pixels == self.font.1);
            renderer.set_font(ready.unwrap_or_else(|| Rasterizer::new(&mut self.typesetter.fonts, family, pixels)));
            self.drawn_at = pixels;
        }
        renderer.update(&mut self.typesetter, &self.scene, &self.workbench.grids())
    }

    /// Draws the whole picture, however many new glyphs it has, into a texture of its own.
    pub fn photograph(&mut self, renderer: &mut Renderer) -> Result<wgpu::Texture> {
        while self.update(renderer)?.unfinished {
            renderer.submit();
        }
        let texture = renderer.frame_texture();
        renderer.compose(&texture)?;
        Ok(texture)
    }
}
