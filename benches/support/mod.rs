//! Seeded terminal output and a clock, for every benchmark.

use std::hint::black_box;

use fastrand::Rng;
use muster::term::Terminal;

pub fn words(rng: &mut Rng, width: usize) -> String {
    const LETTERS: &[u8] = b"eeeettaaooiinnsshrdlcumwfgypb_";
    let mut line = String::new();
    while line.len() < width {
        line.extend((0..rng.usize(2..=9)).map(|_| char::from(LETTERS[rng.usize(..LETTERS.len())])));
        line.push(' ');
    }
    line.truncate(width);
    line
}

/// A highlighted line of code: about one word in two has a true colour.
pub fn coloured(rng: &mut Rng, width: usize) -> String {
    const COLOURS: [&str; 4] = ["198;120;221", "97;175;239", "152;195;121", "229;192;123"];
    let line = words(rng, width);
    let paint = |word: &str| match rng.bool() {
        true => word.to_owned(),
        false => format!("\x1b[38;2;{}m{word}\x1b[0m", COLOURS[rng.usize(..COLOURS.len())]),
    };
    line.split_whitespace().map(paint).collect::<Vec<_>>().join(" ")
}

/// One update of an agent at work: a spinner and a prompt box, and at times a new line above.
pub fn agent(rng: &mut Rng, columns: usize, tick: usize) -> String {
    let width = rng.usize(columns / 3..=columns - 2);
    let new = if rng.f32() < 0.3 { coloured(rng, width) + "\r\n" } else { String::new() };
    let (spinner, rule) = (['·', '✢', '✳', '✶', '✻', '✽'][tick % 6], "─".repeat(columns - 1));
    let status = format!("\x1b[33m{spinner}\x1b[0m Working ({tick})");
    format!("\x1b[?2026h\x1b[3A\r\x1b[J{new}{status}\r\n\x1b[2m{rule}\x1b[0m\r\n> \r\n\x1b[?2026l")
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call only writes to `time`.
        assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let start = now();
    work();
    now() - start
}

pub fn feed(terminal: &mut Terminal, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        bytes = &bytes[terminal.feed(bytes, true)..];
        black_box((terminal.take_replies(), terminal.take_events()));
    }
}
