//! Reads the recordings of real agents in `tests/data/casts`, which are gzipped asciicast v2.

use std::io::{BufRead, BufReader};

/// The size at which all were recorded.
pub const COLUMNS: u16 = 120;
pub const ROWS: u16 = 40;

/// What the program wrote, in the pieces in which it arrived.
pub fn output(name: &str) -> Vec<Vec<u8>> {
    let path = format!("{}/tests/data/casts/{name}.cast.gz", env!("CARGO_MANIFEST_DIR"));
    let file = std::fs::File::open(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let lines = BufReader::new(flate2::read::GzDecoder::new(file)).lines().skip(1);
    let events = lines.map(|line| serde_json::from_str(&line.expect("a line of text")).expect("an event"));
    events.filter_map(|(_, kind, text): (f64, String, String)| (kind == "o").then(|| text.into_bytes())).collect()
}
