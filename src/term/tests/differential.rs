//! The same output gives the same screen and history as in stock alacritty_terminal, wherever it is cut. Each
//! exception here is one of the differences that `docs/terminal.md` lists.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::Flags;
use fastrand::Rng;

use super::stock::{Picture, Stock};
use super::{Terminal, casts, generate, palette, seeds};
use crate::model::screen::GridSize;

struct Pair {
    ours: Terminal,
    stock: Stock,
    /// What only `stock` has had so far.
    unwritten: Vec<u8>,
    /// For the failure message.
    story: String,
}

impl Pair {
    fn new(size: GridSize, scrollback: usize, name: String) -> Self {
        let (ours, stock) = (Terminal::new(size, scrollback, palette(0)), Stock::new(size, scrollback));
        Self { ours, stock, unwritten: Vec::new(), story: format!("{name}, {size:?}: ") }
    }

    fn write(&mut self, piece: &str) {
        self.story.extend(piece.escape_debug());
        self.unwritten.extend(piece.bytes());
        self.stock.write(piece.as_bytes());
    }

    fn resize(&mut self, size: GridSize, rng: &mut Rng) {
        self.check(rng);
        self.story += &format!(" <{size:?}> ");
        self.ours.resize(size);
        self.stock.resize(size);
    }

    fn pictures(&mut self) -> [Vec<Picture>; 2] {
        [self.ours.rows().iter().map(Picture::of).collect(), self.stock.pictures()]
    }

    fn check(&mut self, rng: &mut Rng) {
        self.ours.write_in_pieces(&std::mem::take(&mut self.unwritten), rng);
        if rng.u8(..4) == 0 {
            self.ours.rest();
        }
        let [ours, stock] = self.pictures();
        for (number, (our_row, stock_row)) in ours.iter().zip(&stock).enumerate() {
            let glyphs = our_row.glyphs.iter().zip(&stock_row.glyphs).find(|(ours, stock)| ours != stock);
            assert_eq!(our_row, stock_row, "row {number}: {glyphs:?}\n{}", self.story);
        }
        assert_eq!((ours.len(), self.ours.cursor()), (stock.len(), self.stock.cursor()), "{}", self.story);
    }

    /// Whether this piece, now, would meet a listed difference.
    fn would_differ(&self, piece: &str) -> bool {
        let (grid, origin) = (self.stock.term.grid(), self.stock.has(TermMode::ORIGIN));
        let (point, wraps_next) = (grid.cursor.point, grid.cursor.input_needs_wrap);
        let lines = || (0..grid.screen_lines()).map(|line| &grid[Line(line as i32)]);
        let Some(body) = piece.strip_prefix("\x1b[") else {
            let has_wide = lines().flatten().any(|cell| cell.flags.contains(Flags::WIDE_CHAR));
            let inserts_near_wide = self.stock.has(TermMode::INSERT) && (has_wide || !piece.is_ascii());
            return inserts_near_wide || (piece == "\x08" && wraps_next && point.column == 0);
        };
        let (numbers, last) = body.split_at(body.len() - 1);
        let mut numbers = numbers.split(';').map(|number| number.parse::<usize>().ok().filter(|number| *number > 0));
        let (first, second) = (numbers.next().flatten(), numbers.next().flatten());
        match last {
            "A" | "B" | "E" | "F" | "G" | "`" | "e" => origin,
            "I" | "Z" => wraps_next,
            "P" => first.unwrap_or(1) > grid.columns() - point.column.0,
            "J" if first == Some(1) => point.line == 1,
            "J" if first == Some(2) => grid.history_size() == 0 && lines().all(|line| line.is_clear()),
            "r" => first.unwrap_or(1) >= second.unwrap_or(usize::MAX).min(grid.screen_lines()),
            "l" if body == "?3l" => grid.screen_lines() == 1,
            _ => false,
        }
    }

    fn write_unless_it_differs(&mut self, piece: &str) {
        if !self.would_differ(piece) {
            self.write(piece);
            self.stock.mend_cursor_row();
            match piece {
                "\x1b[?1049h" => self.write("\x1b7"),
                "\x1b[g" | "\x1b[3g" => self.write("\r\x1bH"),
                _ => {}
            }
        }
    }
}

#[test]
fn generated_output_matches_stock() {
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let size = generate::size(rng);
        let mut pair = Pair::new(size, [0, 5, 60][rng.usize(..3)], format!("seed {seed}"));
        for _ in 0..10 {
            if rng.u8(..4) == 0 {
                pair.write("\x1b[4l");
                generate::lines(rng, 5 * usize::from(size.rows))
                    .iter()
                    .for_each(|piece| pair.write_unless_it_differs(piece));
            }
            (0..rng.usize(..25)).for_each(|_| pair.write_unless_it_differs(&generate::piece(rng, size)));
            pair.check(rng);
        }
    }
}

/// With text down to the last row and the cursor at its end, as under a shell, both keep the text at the bottom.
#[test]
fn reflow_matches_stock() {
    let words = ["a", "word", "two words", "0123456789abcdef", "é", "e\u{301}", "漢字", "한", "\x1b[1;31mred\x1b[m"];
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let mut pair = Pair::new(generate::size(rng), 10_000, format!("seed {seed}"));
        pair.write(&"x\r\n".repeat(8));
        for _ in 0..5 {
            for _ in 0..rng.usize(..8) {
                pair.write("\r\n");
                (0..rng.usize(..6)).for_each(|_| pair.write(generate::pick(rng, &words)));
            }
            pair.write("\r\n$");
            let is_covered = rng.u8(..4) == 0;
            if is_covered {
                pair.write("\x1b[?1049h\x1b[H\x1b[42mfull\x1b[K\r\nscreen\x1b[m\x1b[H");
            }
            pair.resize(generate::size(rng), rng);
            if is_covered {
                pair.check(rng);
                pair.write("\x1b[?1049l");
            }
            pair.check(rng);
        }
    }
}

#[test]
fn long_history_matches_stock() {
    let rng = &mut Rng::with_seed(1);
    let mut pair = Pair::new(GridSize { columns: 300, rows: 5 }, 2500, "history".to_owned());
    for _ in 0..2 {
        generate::lines(rng, 3000).iter().for_each(|piece| pair.write(piece));
        pair.write(&format!("{}\r\n", "x".repeat(700)));
        pair.ours.rest();
        pair.story.clear();
        pair.check(rng);
    }
}

#[test]
fn recorded_agents_match_stock() {
    let long = ["claude-long", "codex-long", "opencode-long"];
    let short = ["claude", "claude-inline", "codex", "gemini", "opencode"].map(|agent| format!("{agent}-permission"));
    let size = GridSize { columns: casts::COLUMNS, rows: casts::ROWS };
    for name in long.into_iter().chain(short.iter().map(String::as_str)) {
        let (rng, mut pair) = (&mut Rng::with_seed(1), Pair::new(size, 10_000, name.to_owned()));
        let pieces = casts::output(name);
        for stretch in pieces.chunks(pieces.len().div_ceil(25)) {
            let output = String::from_utf8(stretch.concat()).unwrap();
            pair.write(&output);
            pair.story = name.to_owned();
            pair.check(rng);
        }
    }
}
