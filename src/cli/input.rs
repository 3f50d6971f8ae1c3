//! Files that a command is given, or standard input for `-`, and answers to questions.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub fn read_bytes(file: &Path, limit: usize) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = if file == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, "it is over the limit of {} MiB", limit >> 20);
    Ok(bytes)
}

pub fn read_text(file: &Path, limit: usize) -> Result<String> {
    let mut text = String::from_utf8(read_bytes(file, limit)?).context("it is not UTF-8 text")?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// A script has nobody to ask, and goes on.
pub fn agrees(question: &str) -> Result<bool> {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return Ok(true);
    }
    eprint!("{question} [y/N] ");
    let answer = std::io::stdin().lines().next().transpose().context("cannot read the answer")?;
    Ok(answer.is_some_and(|answer| answer.trim_start().starts_with(['y', 'Y'])))
}
