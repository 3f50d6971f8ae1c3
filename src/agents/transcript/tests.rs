//! On records of real runs, in which only long strings and tool descriptions are cut.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::entries::{LEFT_OUT, MOST_BYTES};
use super::lines::LONGEST_LINE;
use super::*;
use crate::model::transcript::Entry;

const FILES: [(Format, &str); 3] = [(Format::Claude, "claude"), (Format::Codex, "codex"), (Format::Gemini, "gemini")];

fn recorded(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/transcripts/{name}.jsonl.gz"));
    let mut text = String::new();
    flate2::read::GzDecoder::new(File::open(path).unwrap()).read_to_string(&mut text).unwrap();
    text
}

/// Keeps its entries as a window does.
struct Follower {
    reader: Reader,
    entries: Vec<Entry>,
    mark: u64,
    path: PathBuf,
    _folder: TempDir,
}

impl Follower {
    fn new(format: Format) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("record");
        let reader = Reader::new(Source { format, path: path.clone(), conversation: "ours".into() });
        Self { reader, entries: Vec::new(), mark: 0, path, _folder: folder }
    }

    fn of(format: Format, bytes: impl AsRef<[u8]>) -> Self {
        let mut follower = Self::new(format);
        follower.append(bytes);
        follower
    }

    /// How many entries came.
    fn follow(&mut self) -> usize {
        let TranscriptTail { first, entries, mark } = self.reader.tail(self.mark).unwrap();
        assert!(first <= self.entries.len());
        self.entries.truncate(first);
        self.entries.extend(entries);
        self.mark = mark;
        self.entries.len() - first
    }

    fn append(&mut self, bytes: impl AsRef<[u8]>) -> usize {
        File::options().create(true).append(true).open(&self.path).unwrap().write_all(bytes.as_ref()).unwrap();
        self.follow()
    }

    /// The first line of each text.
    fn outline(&self) -> Vec<String> {
        let start = |text: &str| text.lines().next().unwrap_or_default().to_owned();
        let line = |entry: &Entry| match entry {
            Entry::User(text) => format!("> {}", start(text)),
            Entry::Agent(text) => start(text),
            Entry::Note(text) => format!("({})", start(text)),
            Entry::Tool { name, summary, output, failed, .. } => {
                format!(
                    "{name} {summary} {} {}",
                    if *failed { "!" } else { "=" },
                    start(output.as_deref().unwrap_or("?"))
                )
            }
        };
        self.entries.iter().map(line).collect()
    }

    /// Each line of the outline starts as expected. `|` parts them too.
    #[track_caller]
    fn reads(&self, expected: &str) {
        let (outline, expected) = (self.outline(), expected.split(['|', '\n']).map(str::trim).collect::<Vec<_>>());
        let fits = outline.iter().zip(&expected).all(|(line, start)| line.starts_with(start));
        assert!(fits && outline.len() == expected.len(), "{}", outline.join("\n"));
        let long = (1..=100).map(|number| format!("line {number} of TOOLBAD")).collect::<Vec<_>>().join("\n");
        assert!(self.entries.iter().any(|entry| matches!(entry, Entry::User(text) if text.ends_with(&long))));
    }
}

fn said(text: &str) -> String {
    json!({"type": "user", "message": {"content": text}}).to_string() + "\n"
}

#[test]
fn claude_reads_without_what_it_has_added() {
    Follower::of(Format::Claude, recorded("claude")).reads(
        "> [Image #1] [Image #2] see TOOL @notes.txt | Looking. | Bash ls = AGENTS.md | Answer 5.
         > [Image #3] line 1 of | Looking. | Bash ls /nonexistent ! The user doesn't want | (Interrupted.)
         > BOOM | > SLOW | (API Error: 400 | > !echo hi | (hi) | (API Error: 400 | > /compact | (Error during compaction
         > TOOL one | Looking. | Bash ls = AGENTS.md | Answer 49. | > a | Answer 51.
         (The conversation was compacted.) | > /compact | (Compacted (ctrl+o to see full summary))
         > SLOW TOOL | Looking. | Bash ls = AGENTS.md | > meanwhile | Answer 56.",
    );
}

#[test]
fn codex_reads_without_what_it_has_added() {
    Follower::of(Format::Codex, recorded("codex")).reads(
        "> /home/user/im ages/a.png[Image #1] see TOOL | Looking. | exec_command ls = AGENTS.md | Answer 8.
         > [Image #1] line 1 of | Looking. | exec_command ls /nonexistent ! ls: cannot access | Answer 17.
         > BOOM | ({\"error\": | > SLOW | (Interrupted.)
         > TOOLJS | Looking. | exec text(await tools.exec_command( | shell ls = AGENTS.md | Answer 32.
         shell echo hi = hi | (The conversation was compacted.)",
    );
}

#[test]
fn gemini_reads_without_what_it_has_added() {
    Follower::of(Format::Gemini, recorded("gemini")).reads(
        "> @/home/user/im | Looking. | run_shell_command ls = Output: AGENTS.md | Answer 12.
         > @/home/user/im | Looking. | run_shell_command ls /nonexistent ! Output: ls: cannot access | Answer 19.
         > BOOM | ([API Error: | (This request failed. | > SLOW | (Request cancelled.)",
    );
}

#[test]
fn opencode_is_followed_as_its_rows_come_change_and_go() {
    let mut follower = Follower::new(Format::Opencode);
    assert_eq!((follower.follow(), follower.path.exists()), (0, false));
    let database = Connection::open(&follower.path).unwrap();
    let tables = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
        CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE part (id PRIMARY KEY, message_id, time_created, time_updated, data);
        INSERT INTO message VALUES ('other', 'theirs', 0, 0, '{\"error\": {\"name\": \"Foreign\"}}')";
    database.execute_batch(tables).unwrap();
    for row in recorded("opencode").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (table, owner) = row["message"].as_str().map_or(("message", "ours"), |message| ("part", message));
        let values = (row["id"].as_str(), owner, row["time"].as_i64(), row["data"].to_string());
        database.execute(&format!("INSERT INTO {table} VALUES (?1, ?2, ?3, ?3, ?4)"), values).unwrap();
        assert!(follower.follow() <= 2, "only the last message is sent again");
    }
    follower.reads(
        "> [Image 1] [Image 2] see TOOL @notes.txt | Looking. | bash ls = AGENTS.md | Answer 10.
         > [Image 1] line 1 of | Looking. | bash ls /nonexistent ! ls: cannot access | Answer 18.
         > BOOM | (scripted failure) | > SLOW | (Interrupted.)
         > !echo hi | Answer 33. | (The conversation was compacted.) | (scripted failure)",
    );
    assert_eq!(follower.follow(), 0);

    database.execute("UPDATE part SET data = replace(data, 'Answer 10.', 'Answer ten.')", []).unwrap();
    database.execute("DELETE FROM message WHERE rowid > 4", []).unwrap();
    follower.follow();
    assert_eq!(follower.outline()[3..], ["Answer ten."]);
}

#[test]
fn a_record_that_comes_in_any_pieces_reads_as_the_whole() {
    let mut random = fastrand::Rng::with_seed(3);
    for (format, name) in FILES {
        let whole = recorded(name);
        let expected = Follower::of(format, &whole).entries;
        let dressed = format!("\u{feff}{}", whole.replace('\n', "\r\n\r\n{\"broken\n[1]\n"));
        for text in [&whole, &dressed, whole.trim_end()] {
            let (mut follower, mut rest) = (Follower::new(format), text.as_bytes());
            while let Some(piece) = rest.split_off(..random.usize(1..900).min(rest.len().max(1))) {
                follower.append(piece);
            }
            assert_eq!(follower.entries, expected, "{name}");
            assert_eq!(follower.follow(), 0);
        }
    }
}

#[test]
fn records_of_any_shape_give_only_plain_text() {
    fn spoil(value: &mut Value, random: &mut fastrand::Rng) {
        match value {
            _ if random.u8(..20) == 0 => {
                let others =
                    [json!(null), json!(7), json!([[]]), json!({"text": 1}), json!("\u{1b}]0;x\u{7}\r\u{9b}é")];
                *value = random.choice(others).unwrap();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| spoil(item, random)),
            Value::Object(fields) => fields.values_mut().for_each(|field| spoil(field, random)),
            _ => {}
        }
    }
    for (format, name) in FILES {
        let records: Vec<Value> = recorded(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        for seed in 0..10 {
            let (mut random, mut records) = (fastrand::Rng::with_seed(seed), records.clone());
            records.iter_mut().for_each(|record| spoil(record, &mut random));
            let follower = Follower::of(format, records.iter().map(|each| format!("{each}\n")).collect::<String>());
            let mut characters = follower.entries.iter().flat_map(Entry::texts).flat_map(str::chars);
            assert!(!follower.entries.is_empty());
            assert!(characters.all(|each| !each.is_control() || matches!(each, '\n' | '\t')), "{name}, seed {seed}");
        }
    }
}

#[test]
fn half_a_surrogate_pair_or_a_bad_byte_costs_one_character() {
    let line = said(r"ALONE PAIR \ud83d BYTE").replace("ALONE", r"\ud83d").replace("PAIR", r"\ud83d\ude00");
    let (before, after) = line.split_once("BYTE").unwrap();
    let follower = Follower::of(Format::Claude, [before.as_bytes(), b"\xff", after.as_bytes()].concat());
    assert_eq!(follower.outline(), ["> \u{fffd} 😀 \\ud83d \u{fffd}"]);
}

#[test]
fn a_record_that_is_written_anew_is_read_anew() {
    let mut follower = Follower::of(Format::Claude, said("one") + &said("two"));
    for texts in [vec!["1"], vec!["three", "four", "five"], vec![]] {
        fs::write(&follower.path, texts.iter().copied().map(said).collect::<String>()).unwrap();
        follower.follow();
        assert_eq!(follower.entries, texts.iter().map(|text| Entry::User((*text).into())).collect::<Vec<_>>());
    }
}

#[test]
fn a_huge_record_keeps_its_end_and_says_what_is_left_out() {
    let mut follower = Follower::of(Format::Claude, said(&"x".repeat(LONGEST_LINE as usize * 2)) + &said("after"));
    assert_eq!(follower.outline(), ["(A record that is too long to read is left out.)", "> after"]);
    for number in 0..100 {
        follower.append(said(&format!("{number}\n{}", "x".repeat(MOST_BYTES / 40))));
    }
    assert_eq!(follower.append(said("last")), 1);
    let outline = follower.outline();
    assert_eq!((&outline[0], &outline[outline.len() - 2][..]), (&format!("({LEFT_OUT})"), "> 99"));
    assert!(follower.entries.iter().flat_map(Entry::texts).map(str::len).sum::<usize>() <= MOST_BYTES);
    assert_eq!(follower.reader.tail(0).unwrap().entries, follower.entries);
}
