//! Scrollback that is saved as text, and replayed.

use fastrand::Rng;

use super::{generate, seeds, terminal};
use crate::model::row::{Row, Style};

/// What a reader sees of each cell, with no blank ones at the end of a row or of the text.
fn cells(rows: Vec<Row>) -> Vec<Vec<(String, Style, Option<String>)>> {
    let blank = (" ".to_owned(), Style::default(), None);
    let of_row = |row: &Row| {
        let look = |style: &Style| (Style { link: 0, ..*style }, row.link(style).map(str::to_owned));
        let mut cells: Vec<_> =
            row.cells().map(|cell| (cell.text.replace('\t', " "), look(cell.style).0, look(cell.style).1)).collect();
        while cells.pop_if(|cell| *cell == blank).is_some() {}
        cells
    };
    let mut rows: Vec<_> = rows.iter().map(of_row).collect();
    while rows.pop_if(|row| row.is_empty()).is_some() {}
    rows
}

#[test]
fn a_replay_has_the_same_cells() {
    for seed in seeds(200) {
        let mut rng = Rng::with_seed(seed);
        let size = generate::size(&mut rng);
        let piece = |rng: &mut Rng| match rng.u8(..8) {
            0 => format!("\x1b]8;;https://example.com/{}\x07link\x1b]8;;\x07", rng.u8(..3)),
            1 | 2 => "\x1b[m\r\n".into(),
            3 | 4 => generate::style(rng) + "x\x1b[49m",
            _ => generate::word(rng).replace(['漢', '한', '글', '🙂'], "e\u{301}"),
        };
        let output: String = (0..60).map(|_| piece(&mut rng)).collect();
        let mut original = terminal(size.columns, size.rows, &output);
        let mut replay = terminal(size.columns, size.rows, &original.export());
        assert_eq!(cells(replay.rows()), cells(original.rows()), "seed {seed}");
    }
}

#[test]
fn wrapped_lines_reflow_and_the_alternate_screen_follows_the_history() {
    let mut original = terminal(5, 2, "one\r\nabcd漢字👩‍🚀\r\n$ \x1b[?1049h\x1b[Hvim");
    assert_eq!(terminal(40, 9, &original.export()).all_text(), "one\nabcd漢字👩‍🚀\n$\nvim\n");
    assert_eq!(original.screen_text(), "vim\n");
}
