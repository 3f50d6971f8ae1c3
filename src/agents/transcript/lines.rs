//! Follows a file of JSON lines as it grows.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};
use serde_json::Value;

use super::entries::Entries;

/// A prompt's line holds its images.
pub(super) const LONGEST_LINE: u64 = if cfg!(test) { 2 << 20 } else { 32 << 20 };
const SAMPLE: u64 = 256;

#[derive(Default)]
pub struct Place {
    /// The file's inode, length and time of change.
    version: Option<(u64, u64, SystemTime)>,
    offset: u64,
    /// The bytes before `offset`, which tell a file that has grown from one that was written anew.
    sample: Vec<u8>,
    /// The line at `offset` has begun earlier, and is too long.
    skipping: bool,
}

impl Place {
    pub fn advance(&mut self, path: &Path, entries: &mut Entries, take: fn(&Value, &mut Entries)) -> Result<()> {
        let facts = path.metadata()?;
        let version = (facts.ino(), facts.len(), facts.modified()?);
        if self.version == Some(version) {
            return Ok(());
        }
        // Opening a pipe would wait for ever.
        ensure!(facts.is_file(), "it is no file");
        let mut file = File::open(path)?;
        let has_grown = self.version.is_some_and(|(inode, length, _)| inode == facts.ino() && length < facts.len());
        if !has_grown || sample(&file, self.offset)? != self.sample {
            *self = Self::default();
            entries.cut(0);
        }
        file.seek(SeekFrom::Start(self.offset))?;
        let mut source = BufReader::with_capacity(64 << 10, (&file).take(facts.len() - self.offset));
        let mut line = Vec::new();
        while let length @ 1.. = (&mut source).take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64 {
            let has_ended = line.ends_with(b"\n");
            let is_too_long = !has_ended && length == LONGEST_LINE;
            match (self.skipping, parse(&line)) {
                (true, _) => {}
                (false, Some(record)) => take(&record, entries),
                (false, None) if is_too_long => entries.note("A record that is too long to read is left out."),
                // The CLI is still writing it.
                (false, None) if !has_ended => break,
                (false, None) => {}
            }
            self.skipping = !has_ended && (self.skipping || is_too_long);
            self.offset += length;
            line.clear();
        }
        (self.version, self.sample) = (Some(version), sample(&file, self.offset)?);
        Ok(())
    }
}

fn sample(file: &File, end: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; end.min(SAMPLE) as usize];
    file.read_exact_at(&mut bytes, end.saturating_sub(SAMPLE))?;
    Ok(bytes)
}

/// JavaScript cuts text in the middle of a surrogate pair and writes the half, which is no Unicode.
pub fn parse(line: &[u8]) -> Option<Value> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))").expect("a pattern")
    });
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let record = match serde_json::from_slice::<Value>(line) {
        Err(error) if error.is_syntax() => {
            let mend = |escape: &Captures| if escape.get(1).is_some() { "\u{fffd}" } else { &escape[0] }.to_owned();
            serde_json::from_str(&ESCAPE.replace_all(&String::from_utf8_lossy(line), mend))
        }
        record => record,
    };
    record.ok().filter(Value::is_object)
}
