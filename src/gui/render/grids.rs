//! Remembers what each cell on the canvas shows, and lists the cells that have to be drawn again. No GPU.

use std::sync::Arc;

use foldhash::HashMap;
use glyphon::FontSystem;

use super::atlas::Atlas;
use super::look::{Composer, Look, NO_LINES, Stamp};
use crate::base::geometry::{Point, Rect};
use crate::gui::scene::{Grid, Mark};
use crate::model::color::Palette;
use crate::model::row::Row;

/// Drawing this many unchanged cells is cheaper than starting another quad.
const BRIDGED_GAP: usize = 3;
/// This many blank cells are worth a quad of their own, which costs a third as much a pixel on a software driver.
const SHORTEST_FILL: usize = 6;

/// Neighbouring cells of one row.
#[derive(Clone, Copy, Debug)]
pub struct CellRun {
    pub origin: Point,
    /// Indexes into `Changes::stamps`.
    pub first: u32,
    pub count: u32,
}

#[derive(Default)]
pub struct Changes {
    pub stamps: Vec<Stamp>,
    pub glyphs: Vec<CellRun>,
    pub lines: Vec<CellRun>,
    /// Blank cells of one colour, which stands in place of `first`.
    pub fills: Vec<CellRun>,
    /// Some glyphs were left for the next frame.
    pub unfinished: bool,
}

#[derive(Clone, Default)]
struct DrawnRow {
    /// Holding the row keeps its address from being used again.
    row: Option<Arc<Row>>,
    marks: Vec<Mark>,
    /// Whether the cells show all of `row` and `marks`.
    settled: bool,
}

/// Belongs to a place on the canvas and not to a pane, so a hidden pane costs nothing here.
struct DrawnGrid {
    palette: Arc<Palette>,
    rows: Vec<DrawnRow>,
    looks: Vec<Look>,
}

#[derive(Default)]
pub struct Grids {
    drawn: HashMap<Rect, DrawnGrid>,
    scratch: Vec<Look>,
    pub changes: Changes,
}

impl Grids {
    /// Forgets the grids that `keep` refuses, and returns their areas, which the base layer must paint over.
    pub fn forget(&mut self, keep: impl Fn(Rect) -> bool) -> Vec<Rect> {
        self.drawn.extract_if(|area, _| !keep(*area)).map(|(area, _)| area).collect()
    }

    /// Compares the grids with the canvas. Earlier grids get new glyphs first.
    pub fn update(&mut self, grids: &[Grid<'_>], atlas: &mut Atlas, fonts: &mut FontSystem) {
        let changes = &mut self.changes;
        changes.stamps.clear();
        changes.glyphs.clear();
        changes.lines.clear();
        changes.fills.clear();
        changes.unfinished = false;
        if atlas.start_frame() {
            self.drawn.values_mut().for_each(|drawn| drawn.looks.fill(Look::UNKNOWN));
        }
        let cell = atlas.cell();
        let mut composer = Composer { atlas, fonts, complete: true };
        for grid in grids {
            let (columns, rows) = ((grid.area.width / cell.width) as usize, (grid.area.height / cell.height) as usize);
            let drawn = self.drawn.entry(grid.area).or_insert_with(|| DrawnGrid {
                palette: Arc::clone(grid.palette),
                rows: vec![DrawnRow::default(); rows],
                looks: vec![Look::blank(grid.palette.background); columns * rows],
            });
            let recoloured = !Arc::ptr_eq(&drawn.palette, grid.palette);
            drawn.palette = Arc::clone(grid.palette);
            self.scratch.resize(columns, Look::UNKNOWN);
            let mut later_marks = &grid.marks[..];
            for (number, (old, looks)) in drawn.rows.iter_mut().zip(drawn.looks.chunks_mut(columns.max(1))).enumerate()
            {
                let marks;
                (marks, later_marks) =
                    later_marks.split_at(later_marks.partition_point(|mark| usize::from(mark.row) <= number));
                let row = grid.rows.get(number);
                let same_row = row.map(Arc::as_ptr) == old.row.as_ref().map(Arc::as_ptr);
                if old.settled && same_row && !recoloured && old.marks == marks {
                    continue;
                }
                composer.complete = true;
                composer.compose(row.map(Arc::as_ref), grid.palette, marks, &mut self.scratch);
                *old = DrawnRow { row: row.cloned(), marks: marks.to_vec(), settled: composer.complete };
                changes.unfinished |= !composer.complete;
                let origin = Point { x: grid.area.x, y: grid.area.y + number as i32 * cell.height };
                changes.add_row(origin, cell.width, looks, &self.scratch);
            }
        }
    }
}

impl Changes {
    fn add_row(&mut self, origin: Point, cell_width: i32, old: &mut [Look], new: &[Look]) {
        let at = |column: usize| Point { x: origin.x + column as i32 * cell_width, y: origin.y };
        let mut column = 0;
        while let Some(start) = (column..new.len()).find(|&column| old[column] != new[column]) {
            let mut end = start + 1;
            while let Some(next) =
                (end..new.len().min(end + BRIDGED_GAP + 1)).find(|&column| old[column] != new[column])
            {
                end = next + 1;
            }
            old[start..end].copy_from_slice(&new[start..end]);
            let (mut listed, mut reached) = (start, start);
            for alike in new[start..end].chunk_by(|left, right| left == right) {
                reached += alike.len();
                if let Some(color) = (alike.len() >= SHORTEST_FILL).then(|| alike[0].plain_color()).flatten() {
                    let first = reached - alike.len();
                    self.add_run(at(listed), cell_width, &new[listed..first]);
                    self.fills.push(CellRun { origin: at(first), first: color, count: alike.len() as u32 });
                    listed = reached;
                }
            }
            self.add_run(at(listed), cell_width, &new[listed..end]);
            column = end;
        }
    }

    fn add_run(&mut self, origin: Point, cell_width: i32, looks: &[Look]) {
        let mut run = |first: usize, count: usize, stamp: &dyn Fn(&Look) -> Stamp| {
            let origin = Point { x: origin.x + first as i32 * cell_width, ..origin };
            let run = CellRun { origin, first: self.stamps.len() as u32, count: count as u32 };
            self.stamps.extend(looks[first..first + count].iter().map(stamp));
            run
        };
        if !looks.is_empty() {
            self.glyphs.push(run(0, looks.len(), &|look| look.glyph));
        }
        if looks.iter().any(|look| look.lines != NO_LINES) {
            for layer in 0..NO_LINES.len() {
                let drawn = |look: &Look| look.lines[layer] != Stamp::default();
                if let (Some(first), Some(last)) = (looks.iter().position(drawn), looks.iter().rposition(drawn)) {
                    self.lines.push(run(first, last + 1 - first, &|look| look.lines[layer]));
                }
            }
        }
    }

    pub fn cells(&self) -> usize {
        self.glyphs.iter().chain(&self.fills).map(|run| run.count as usize).sum()
    }
}
