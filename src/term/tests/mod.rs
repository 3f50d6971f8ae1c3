//! The terminal's tests, all through its public interface.

mod casts;
mod differential;
mod export;
mod generate;
mod limits;
mod mirror;
mod protocol;
mod stock;
mod text;

use fastrand::Rng;

use super::{Terminal, Viewer};
use crate::model::color::{Palette, Rgb};
use crate::model::query::{Answer, Query};
use crate::model::row::Row;
use crate::model::screen::{GridSize, Header};

fn palette(background: u32) -> Palette {
    let [foreground, cursor, ansi] = [0xddeeff, 0x00ff00, 0x123456].map(Rgb::from_hex);
    Palette::new(foreground, Rgb::from_hex(background), cursor, [ansi; 16])
}

/// A longer search for faults sets `MUSTER_TEST_SEEDS`.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("MUSTER_TEST_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn terminal(columns: u16, rows: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(GridSize { columns, rows }, 10_000, palette(0x101010));
    terminal.write(output);
    terminal
}

impl Terminal {
    fn write(&mut self, output: impl AsRef<[u8]>) {
        let mut rest = output.as_ref();
        while !rest.is_empty() {
            let taken = self.feed(rest, true);
            assert!(taken > 0);
            rest = &rest[taken..];
        }
    }

    fn write_in_pieces(&mut self, mut output: &[u8], rng: &mut Rng) {
        let longest = [1, 3, 20, 5000][rng.usize(..4)];
        while !output.is_empty() {
            self.write(output.split_off(..rng.usize(1..=longest).min(output.len())).unwrap());
        }
    }

    fn header(&mut self) -> Header {
        self.diff(&mut Viewer::default()).unwrap().header
    }

    /// Row, then column.
    fn cursor(&mut self) -> (u16, u16) {
        let cursor = self.header().cursor;
        (cursor.row, cursor.column)
    }

    /// History, then the screen.
    fn rows(&mut self) -> Vec<Row> {
        let epoch = self.header().epoch;
        match self.answer(&Query::Rows { epoch, first: 0, count: u16::MAX }) {
            Answer::Rows { rows, .. } => rows,
            other => panic!("{other:?}"),
        }
    }

    fn text_of(&mut self, query: Query) -> String {
        match self.answer(&query) {
            Answer::Text(text) => text,
            other => panic!("{other:?}"),
        }
    }

    fn screen_text(&mut self) -> String {
        without_blank_end(self.text_of(Query::Read { history: false }))
    }

    fn all_text(&mut self) -> String {
        without_blank_end(self.text_of(Query::Read { history: true }))
    }

    fn ask(&mut self, output: &str) -> String {
        self.write(output);
        String::from_utf8(self.take_replies()).unwrap()
    }
}

/// Spares each test the blank rows below its text.
fn without_blank_end(text: String) -> String {
    text.trim_end_matches('\n')
        .split_inclusive('\n')
        .map(|line| line.trim_end_matches('\n').to_owned() + "\n")
        .collect()
}
