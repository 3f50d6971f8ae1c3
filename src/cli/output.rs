//! Standard output, as text, JSON or a table.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::base::text::is_unprintable;

#[derive(Debug, thiserror::Error)]
#[error("nothing reads standard output any more")]
pub struct ReaderLeft;

/// Flushes, so that a script which follows the output sees each line at once.
pub fn print(text: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(ReaderLeft.into()),
        result => result.context("cannot write to standard output"),
    }
}

/// On standard error, so that a script still reads only the result.
pub fn print_notes(notes: &[String]) {
    notes.iter().for_each(|note| eprintln!("{}", harmless(note)));
}

/// Text from a file, which keeps its lines and tabs but cannot command the terminal.
pub fn print_lines(text: &str) -> Result<()> {
    let line = |line: &str| line.split('\t').map(harmless).collect::<Vec<_>>().join("\t") + "\n";
    print(&text.lines().map(line).collect::<String>())
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&(serde_json::to_string(value)? + "\n"))
}

pub fn print_table<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Result<()> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| harmless(&cell))).collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    print(&rows.iter().map(line).collect::<String>())
}

/// Spells out what would command the reader's terminal, break the line or reorder it.
fn harmless(text: &str) -> String {
    text.chars()
        .map(|each| if is_unprintable(each) { each.escape_default().to_string() } else { each.to_string() })
        .collect()
}
