//! What views hand to the renderer: plain descriptions of chrome and of cell grids.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::glyphs::Decoration;
use super::target::Target;
use super::text::Shaped;
use crate::base::geometry::{Point, Rect, Size};
use crate::model::color::{Palette, Rgb};
use crate::model::row::Row;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A `stroke` of zero fills it. `softness` is the width of its edge: one pixel, or more for a shadow.
    Box {
        rect: Rect,
        radius: f32,
        stroke: f32,
        softness: f32,
    },
    Diamond {
        rect: Rect,
    },
    Line {
        from: [f32; 2],
        to: [f32; 2],
        width: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub form: Form,
    pub color: Rgb,
    pub opacity: f32,
    /// Nothing is drawn outside this.
    pub bounds: Rect,
}

#[derive(Clone)]
pub struct Text {
    pub shaped: Rc<Shaped>,
    pub origin: Point,
    pub color: Rgb,
    pub bounds: Rect,
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shaped, &other.shaped)
            && (self.origin, self.color, self.bounds) == (other.origin, other.color, other.bounds)
    }
}

/// Shapes in order, then text above them all.
#[derive(Clone, Default, PartialEq)]
pub struct Layer {
    pub shapes: Vec<Shape>,
    pub texts: Vec<Text>,
}

/// A part of the window that means something to the pointer and to a screen reader.
#[derive(Clone, Debug)]
pub struct Region {
    pub rect: Rect,
    pub target: Target,
    pub role: accesskit::Role,
    pub label: String,
}

/// All of the chrome. It is built anew only when it changes, so terminal output causes no layout.
#[derive(Default)]
pub struct Scene {
    pub size: Size,
    pub background: Rgb,
    /// Below the grids.
    pub base: Layer,
    /// Above the grids, lowest first.
    pub overlays: Vec<Layer>,
    /// Lowest first.
    pub regions: Vec<Region>,
    /// Where the focused text field's caret is.
    pub caret: Option<Rect>,
}

impl Scene {
    pub fn region_at(&self, point: Point) -> Option<&Region> {
        self.regions.iter().rev().find(|region| region.rect.contains(point))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Highlight {
    Background(Rgb),
    Colors {
        foreground: Rgb,
        background: Rgb,
    },
    Underline,
    /// A cursor that leaves the cell's colours alone.
    Outline(Decoration, Rgb),
}

/// A change to how some cells of one row look: selection, a match, the cursor.
#[derive(Clone, PartialEq)]
pub struct Mark {
    pub row: u16,
    pub columns: Range<u16>,
    pub highlight: Highlight,
}

/// Cells to draw, over an area that the base layer has filled with the palette's background.
pub struct Grid<'frame> {
    pub area: Rect,
    pub rows: &'frame [Arc<Row>],
    pub palette: &'frame Arc<Palette>,
    /// Sorted by row. Later marks win.
    pub marks: Vec<Mark>,
}
