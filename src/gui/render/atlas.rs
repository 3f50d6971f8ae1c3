//! The glyph atlas: which cell-sized tile holds which glyph. Pixels wait here until the cell pass uploads them.
//!
//! The canvas keeps what was drawn, so a tile is needed only during the frame that draws it. A full atlas can
//! therefore evict everything between two frames.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use glyphon::FontSystem;

use crate::base::geometry::{Rect, Size};
use crate::gui::glyphs::{Bitmap, Decoration, Glyph, Rasterizer};

/// A tile's row has seven bits in a cell.
const MOST_TILES_A_SIDE: i32 = 128;
/// Keeps the texture within 64 MB for the largest fonts, whose screens hold few cells.
const MOST_PIXELS_A_SIDE: i32 = 4096;
/// Room for ASCII in all four styles and as much again.
const FIRST_ROWS: i32 = 8;
/// New glyphs past this wait for the next frame, so that a pane full of rare ones cannot hold up typing.
const RASTERIZING_BUDGET: Duration = Duration::from_millis(3);

/// The column in the low byte, then seven bits of row, then whether it has its own colours. The second half of a
/// wide glyph is the next tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile(pub u16);

impl Tile {
    pub const BLANK: Self = Self(0);
    const COLORED: u16 = 1 << 15;
}

/// A slot for each mix of bold, italic and wide.
type Variants = [Option<Tile>; 8];

pub struct Atlas {
    rasterizer: Rasterizer,
    cell: Size,
    /// In tiles.
    extent: Size,
    used: i32,
    ascii: Box<[Variants; 128]>,
    characters: HashMap<char, Variants>,
    clusters: HashMap<String, Variants>,
    decorations: HashMap<Decoration, Tile>,
    uploads: Vec<(Rect, Bitmap)>,
    spent: Duration,
    full: bool,
}

impl Atlas {
    pub fn new(rasterizer: Rasterizer) -> Self {
        let cell = rasterizer.cell();
        Self {
            rasterizer,
            cell,
            extent: Size { width: most_tiles(cell.width), height: most_tiles(cell.height).min(FIRST_ROWS) },
            // The first tile stays blank.
            used: 1,
            ascii: Box::new([Variants::default(); 128]),
            characters: HashMap::default(),
            clusters: HashMap::default(),
            decorations: HashMap::default(),
            uploads: Vec::new(),
            spent: Duration::ZERO,
            full: false,
        }
    }

    pub fn cell(&self) -> Size {
        self.cell
    }

    pub fn texture_size(&self) -> Size {
        Size { width: self.extent.width * self.cell.width, height: self.extent.height * self.cell.height }
    }

    /// Returns whether it evicted, after which tiles given out earlier mean other glyphs.
    pub fn start_frame(&mut self) -> bool {
        self.spent = Duration::ZERO;
        if !std::mem::take(&mut self.full) {
            return false;
        }
        self.extent.height = most_tiles(self.cell.height).min(self.extent.height * 2);
        self.used = 1;
        self.ascii.fill(Variants::default());
        self.characters.clear();
        self.clusters.clear();
        self.decorations.clear();
        true
    }

    pub fn take_uploads(&mut self) -> Vec<(Rect, Bitmap)> {
        std::mem::take(&mut self.uploads)
    }

    /// `None` where the glyph has to wait for a later frame.
    #[inline]
    pub fn glyph(&mut self, fonts: &mut FontSystem, glyph: &Glyph<'_>) -> Option<Tile> {
        let variant = usize::from(glyph.bold) | usize::from(glyph.italic) << 1 | usize::from(glyph.columns > 1) << 2;
        let mut characters = glyph.text.chars();
        let known = match (characters.next()?, characters.as_str().is_empty()) {
            (character, true) if character.is_ascii() => Some(&self.ascii[character as usize]),
            (character, true) => self.characters.get(&character),
            _ => self.clusters.get(glyph.text),
        };
        known.and_then(|variants| variants[variant]).or_else(|| self.add_glyph(fonts, glyph, variant))
    }

    #[cold]
    fn add_glyph(&mut self, fonts: &mut FontSystem, glyph: &Glyph<'_>, variant: usize) -> Option<Tile> {
        if self.full || (self.spent > RASTERIZING_BUDGET && !glyph.text.is_ascii()) {
            return None;
        }
        let started = Instant::now();
        let bitmap = self.rasterizer.rasterize(fonts, glyph);
        if !glyph.text.is_ascii() {
            self.spent += started.elapsed();
        }
        let tile = self.place(bitmap, glyph.columns.into())?;
        let variants = match glyph.text.parse::<char>() {
            Ok(character) if character.is_ascii() => &mut self.ascii[character as usize],
            Ok(character) => self.characters.entry(character).or_default(),
            Err(_) => self.clusters.entry(glyph.text.to_owned()).or_default(),
        };
        variants[variant] = Some(tile);
        Some(tile)
    }

    pub fn decoration(&mut self, kind: Decoration) -> Option<Tile> {
        if let Some(tile) = self.decorations.get(&kind) {
            return Some(*tile);
        }
        let tile = self.place(self.rasterizer.decoration(kind), 1)?;
        self.decorations.insert(kind, tile);
        Some(tile)
    }

    fn place(&mut self, bitmap: Bitmap, columns: i32) -> Option<Tile> {
        if self.used % self.extent.width + columns > self.extent.width {
            self.used += 1;
        }
        let (column, row) = (self.used % self.extent.width, self.used / self.extent.width);
        self.full |= row >= self.extent.height;
        if self.full {
            return None;
        }
        self.used += columns;
        let tile = Tile(column as u16 | (row as u16) << 8 | if bitmap.colored { Tile::COLORED } else { 0 });
        let Size { width, height } = self.cell;
        self.uploads.push((Rect::new(column * width, row * height, columns * width, height), bitmap));
        Some(tile)
    }
}

fn most_tiles(side: i32) -> i32 {
    (MOST_PIXELS_A_SIDE / side.max(1)).clamp(2, MOST_TILES_A_SIDE)
}
