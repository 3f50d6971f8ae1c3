//! A few rows of wrapped text, for a panel that takes its height from them.

use std::rc::Rc;

use super::painter::{BODY, Label, Painter};
use crate::base::geometry::{Point, Rect};
use crate::gui::text::{Face, LONGEST_TEXT, Shaped};
use crate::model::color::Rgb;

pub struct Paragraph {
    rows: Vec<Rc<Shaped>>,
    color: Rgb,
}

impl Paragraph {
    /// Where the text needs more rows, the last ends in an ellipsis.
    pub fn new(painter: &mut Painter<'_>, text: &str, color: Rgb, width: i32, most_rows: usize) -> Self {
        let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
        let mut rows = painter.wrap(text, (Face::Plain, BODY), width);
        rows.retain(|row| !text[row.clone()].trim().is_empty());
        let cut = (rows.len() > most_rows).then_some(most_rows);
        let shape = |(number, row): (usize, std::ops::Range<usize>)| match cut == Some(number) {
            true => painter.typeset(&Label::new(text[row.start..].trim(), color), Some(width)),
            false => painter.typeset(&Label::new(text[row].trim(), color), None),
        };
        Self { rows: (1..=most_rows).zip(rows).map(shape).collect(), color }
    }

    pub fn height(&self) -> i32 {
        self.rows.iter().map(|row| row.size.height).sum()
    }

    /// At the top of the room.
    pub fn paint(self, painter: &mut Painter<'_>, room: Rect) {
        let mut origin = Point { x: room.x, y: room.y };
        for row in self.rows {
            let height = row.size.height;
            painter.place(row, origin, self.color);
            origin.y += height;
        }
    }
}
