//! Bytes to screen, history included, beside stock alacritty_terminal; then the cost of diffs and of history.
//!
//! `cargo bench --bench parser --no-default-features [-- WORKLOAD...]`
//!
//! Times are this thread's CPU time, and the best of interleaved rounds, so that a busy machine changes little.

#[path = "../src/term/tests/casts.rs"]
mod casts;
mod support;

use std::hint::black_box;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::Processor;
use fastrand::Rng;
use muster::model::color::{Palette, Rgb};
use muster::model::query::Query;
use muster::model::screen::GridSize;
use muster::term::{Terminal, Viewer};
use support::{agent, coloured, feed, seconds, words};

/// A 1920x1080 window.
const SIZE: GridSize = GridSize { columns: 240, rows: 63 };
const SCROLLBACK: usize = 10_000;
const ROUNDS: usize = 5;
/// With a seed each. A PTY gives the first; the daemon's buffer holds the last.
const CHUNKS: [usize; 3] = [4 * 1024, 16 * 1024, 64 * 1024];
/// More than fills the history, and far more than a branch predictor learns.
const INPUT_BYTES: usize = 4 * 1024 * 1024;
/// Muster also pays for a diff this often: 60 a second in a flood of 60 MB/s.
const BYTES_A_FRAME: usize = 1024 * 1024;

type Generator = fn(&mut Rng) -> String;

fn log(rng: &mut Rng) -> String {
    let width = rng.usize(30..=130);
    words(rng, width) + "\r\n"
}

fn code(rng: &mut Rng) -> String {
    let width = rng.usize(20..=110);
    coloured(rng, width) + "\r\n"
}

fn unicode(rng: &mut Rng) -> String {
    let wide: Vec<char> = "漢字仮名交じり文한국어中文测试".chars().collect();
    let text: String = (0..rng.usize(5..=30)).map(|_| wide[rng.usize(..wide.len())]).collect();
    format!("│ {text} café ✓ {} ──┤\r\n", words(rng, 20))
}

/// A full-screen program that draws every row of every frame.
fn repaint(rng: &mut Rng) -> String {
    let mut row = |row| format!("\x1b[{row};1H{}\x1b[K", coloured(rng, usize::from(SIZE.columns) - 2));
    let frame = |_| format!("\x1b[?2026h{}\x1b[?2026l", (1..=SIZE.rows).map(&mut row).collect::<String>());
    format!("\x1b[?1049h{}\x1b[?1049l", (0..40).map(frame).collect::<String>())
}

fn fill(mut piece: impl FnMut() -> Vec<u8>) -> Vec<u8> {
    let mut input = Vec::new();
    while input.len() < INPUT_BYTES {
        input.extend(piece());
    }
    input
}

fn terminal(size: GridSize) -> Terminal {
    let black = Rgb::default();
    Terminal::new(size, SCROLLBACK, Palette::new(black, black, black, [black; 16]))
}

/// Megabytes a second: stock, then Muster. Both keep their history from round to round.
fn race(size: GridSize, input: &[u8], chunk: usize) -> [f64; 2] {
    let config = Config { scrolling_history: SCROLLBACK, kitty_keyboard: true, ..Config::default() };
    let mut stock = Term::new(config, &TermSize::new(size.columns.into(), size.rows.into()), VoidListener);
    let (mut processor, mut ours, mut viewer) = (<Processor>::new(), terminal(size), Viewer::default());
    let mut best = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        let stock_time = seconds(|| input.chunks(chunk).for_each(|bytes| processor.advance(&mut stock, bytes)));
        let our_time = seconds(|| {
            for frame in input.chunks(BYTES_A_FRAME) {
                frame.chunks(chunk).for_each(|bytes| feed(&mut ours, bytes));
                black_box(ours.diff(&mut viewer));
            }
        });
        best = [best[0].min(stock_time), best[1].min(our_time)];
    }
    black_box(stock.grid());
    best.map(|time| input.len() as f64 / 1e6 / time)
}

fn report(name: &str, size: GridSize, input: impl Fn(&mut Rng) -> Vec<u8>) {
    let results = CHUNKS.map(|chunk| race(size, &input(&mut Rng::with_seed(chunk as u64)), chunk));
    let mean = |side: usize| results.iter().map(|speeds| speeds[side]).sum::<f64>() / results.len() as f64;
    let ratios = results.map(|[stock, ours]| format!("{:.1}", ours / stock)).join(", ");
    println!(
        "{name:14} stock {:5.0} MB/s   Muster {:5.0} MB/s   times stock at 4, 16, 64 KB: {ratios}",
        mean(0),
        mean(1)
    );
}

fn report_diffs() {
    const UPDATES: usize = 20_000;
    let (mut rng, small) = (Rng::with_seed(1), GridSize { columns: 60, rows: 15 });
    for size in [small, SIZE] {
        let updates = (0..UPDATES).map(|tick| agent(&mut rng, size.columns.into(), tick)).collect::<Vec<_>>();
        let (mut pane, mut viewer, mut rows) = (terminal(size), Viewer::default(), 0);
        let time = seconds(|| {
            for update in &updates {
                feed(&mut pane, update.as_bytes());
                rows += pane.diff(&mut viewer).map_or(0, |diff| diff.rows.len());
            }
        });
        let (micros, rows) = (time * 1e6 / UPDATES as f64, rows as f64 / UPDATES as f64);
        println!("an agent's update and its diff at {}x{}: {micros:.1} µs, {rows:.1} rows", size.columns, size.rows);
    }
    let (mut pane, mut viewer) = (terminal(SIZE), Viewer::default());
    let frames = (0..200).map(|_| {
        feed(&mut pane, (0..200).map(|_| code(&mut rng)).collect::<String>().as_bytes());
        seconds(|| drop(black_box(pane.diff(&mut viewer))))
    });
    println!("the diff of a flood of code: {:.0} µs", frames.sum::<f64>() * 1e6 / 200.0);
}

fn report_history() {
    let (mut rng, mut pane) = (Rng::with_seed(1), terminal(SIZE));
    (0..2 * SCROLLBACK).for_each(|_| feed(&mut pane, code(&mut rng).as_bytes()));
    let rest = seconds(|| pane.rest());
    let megabytes = pane.snapshot().len() as f64 / 1e6;
    let search = seconds(|| drop(black_box(pane.answer(&Query::Search { epoch: 0, text: "eat".into() }))));
    let reflow = seconds(|| pane.resize(GridSize { columns: 60, ..SIZE }));
    let [rest, search, reflow] = [rest, search, reflow].map(|time| time * 1e3);
    println!("10,000 lines of code: {megabytes:.2} MB; compress {rest:.1} ms, search {search:.1}, reflow {reflow:.1}");
}

/// The longest that one call of `feed` keeps a pane's thread from its other work.
fn report_hostile_output() {
    let cells = usize::from(SIZE.columns) * usize::from(SIZE.rows);
    let clusters = format!("e{}", "\u{301}".repeat(15)).repeat(cells);
    let links: String = (0..cells).map(|number| format!("\x1b]8;;{number}\x07x")).collect();
    let long_link = format!("\x1b]8;;{}\x07", "x".repeat(4000));
    let record = |id| format!("\x1b]7501;state=idle:id={id}:msg={}\x07", "YWFh".repeat(600));
    let records: String = (0..256).map(record).collect();
    let mut noise = vec![0; 64 * 1024];
    Rng::with_seed(1).fill(&mut noise);
    let attacks: [(&str, &[u8]); 13] = [
        ("", &noise),
        ("", b"\x1bc"),
        ("", b"\x1b#8\x1b[2J"),
        ("", b"x\x1b[65535b"),
        ("", b"\x1b[41m\x1b[65535S"),
        ("", b"\x1b[41m\n"),
        ("", b"\x1b]4;1;?\x07"),
        ("\x1b[4h", b"x\r"),
        ("", "👨\u{200d}".as_bytes()),
        (&clusters, b"\x1b[?47h\x1b[?47l"),
        (&links, b"\x1b[?47h\x1b[?47l"),
        (&long_link, b"x\n"),
        (&records, b"\x1b]7501;state=done\x07\x1b]7501;state=idle\x07"),
    ];
    let longest_turn = |(start, piece): (&str, &[u8])| {
        let (mut pane, input) = (terminal(SIZE), piece.repeat(64 * 1024 / piece.len()));
        feed(&mut pane, start.as_bytes());
        let turns = (0..10).map(|_| seconds(|| drop(black_box((pane.feed(&input, true), pane.take_events())))));
        format!("{:.1}", turns.fold(0.0, f64::max) * 1e3)
    };
    println!("the longest turn under each kind of hostile output: {} ms", attacks.map(longest_turn).join(", "));
}

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|choice| choice == name);
    let floods: [(_, Generator); 4] = [("log", log), ("code", code), ("unicode", unicode), ("repaint", repaint)];
    for (name, generate) in floods.into_iter().filter(|(name, _)| is_chosen(name)) {
        report(name, SIZE, |rng| fill(|| generate(rng).into_bytes()));
    }
    for name in ["claude-long", "codex-long", "opencode-long"].into_iter().filter(|name| is_chosen(name)) {
        let recording = casts::output(name).concat();
        report(name, GridSize { columns: casts::COLUMNS, rows: casts::ROWS }, |_| fill(|| recording.clone()));
    }
    if is_chosen("diffs") {
        report_diffs();
    }
    if is_chosen("history") {
        report_history();
    }
    if is_chosen("hostile") {
        report_hostile_output();
    }
}
