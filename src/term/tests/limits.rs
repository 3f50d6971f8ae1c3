//! Hostile output: nothing panics, and nothing grows or takes time without bound.

use fastrand::Rng;

use super::{Terminal, generate, palette, seeds, terminal};
use crate::model::query::{Position, Query, Span};
use crate::model::screen::GridSize;
use crate::term::TerminalEvent;

#[test]
fn noise_panics_at_no_size() {
    let extremes = [(0, 0), (2, 1000), (2000, 1), (3, 2)].map(|(columns, rows)| GridSize { columns, rows });
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let size = |rng: &mut Rng| extremes.get(rng.usize(..10)).copied().unwrap_or_else(|| generate::size(rng));
        let mut terminal = Terminal::new(size(rng), rng.usize(..100), palette(0));
        for _ in 0..6 {
            let mut noise = vec![0; 500];
            rng.fill(&mut noise);
            terminal.write(noise);
            (0..10).for_each(|_| terminal.write(generate::anything(rng, GridSize { columns: 2000, rows: 9 })));
            let header = terminal.header();
            let mut line = || [0, header.top, header.top + 1, u64::MAX][rng.usize(..4)];
            let (epoch, [start, end]) = (header.epoch, [0, u16::MAX].map(|column| Position { line: line(), column }));
            terminal.answer(&Query::Rows { epoch, first: start.line, count: end.column });
            terminal.answer(&Query::Copy { epoch, span: Span { start, end }, block: rng.bool() });
            terminal.answer(&Query::Prompt { epoch, from: start.line, backward: rng.bool() });
            terminal.answer(&Query::Search { epoch, text: generate::word(rng) });
            terminal.resize(size(rng));
            terminal.answer(&Query::Relocate { epoch, line: end.line });
        }
        terminal.write("\x1bcok");
        assert_eq!(terminal.all_text(), "ok\n", "seed {seed}");
    }
}

/// A snapshot holds all that a terminal keeps.
#[test]
fn endless_output_stops_growing() {
    let floods = [
        ("\x1b]0;", "title"),
        ("\x1bP+q", "4d73;"),
        ("\x1b_", "image"),
        ("\x1b[", "1;"),
        ("\x1b[", " !"),
        ("e", "\u{301}"),
        ("👨", "\u{200d}👨\r"),
        ("", "\x1b[>1u"),
        ("\x1b]2;a long title\x07", "\x1b[22t"),
        ("", "\x1b]99;d=0;more and more\x07"),
        ("", "\x1b]4;1;#123\x07"),
        ("", "\x1b[?1049h\x1b[?1049l"),
    ];
    for (start, piece) in floods {
        let mut terminal = terminal(10, 2, start);
        terminal.write(piece.repeat(10_000));
        assert!(terminal.snapshot().len() < 10_000, "{piece:?}");
        terminal.write("\x18\x1b[H\x1b[Jok");
        assert_eq!(terminal.screen_text(), "ok\n", "{piece:?}");
    }
}

#[test]
fn a_string_past_its_limit_is_dropped_whole() {
    let clipboard = |quads| format!("\x1b]52;c;{}\x07", "YWFh".repeat(quads));
    let mut terminal = terminal(10, 2, &clipboard(1_000_000));
    assert_eq!(terminal.take_events(), [TerminalEvent::Clipboard("a".repeat(3_000_000))]);
    terminal.write(format!("{}\x1b]0;{}\x07ok", clipboard(1_050_000), "x".repeat(17_000)));
    assert_eq!((terminal.take_events(), terminal.screen_text().as_str()), (Vec::new(), "ok\n"));
}

#[test]
fn costly_output_is_taken_in_turns() {
    let pieces =
        ["\x1b[2J", "\x1b#8", "\x1bc", "x\x1b[65535b", "\x1b[65535S", "\x1b[65535T", "\x1b[?1049h\x1b[?1049l", "\x1bM"];
    for piece in
        pieces.into_iter().chain(["\x1b[41m\n", "\x1b[K", "\x1b[@", "\x1b[65535I\r", "\x1b[c", "\x07\x1b]9;a\x07"])
    {
        let output = piece.repeat(10_000);
        let taken = terminal(500, 20, "").feed(output.as_bytes(), false);
        assert!((1..output.len() / 4).contains(&taken), "{piece:?}: {taken}");
    }
    assert_eq!(terminal(1000, 9, "x\x1b[65535b").cursor(), (2, 1));
}

#[test]
fn replies_and_events_that_nobody_takes_are_bounded() {
    let mut terminal = terminal(10, 2, "\x1b]7;file:///kept\x07");
    terminal.write("\x1b[c".repeat(100_000));
    (0..1000).for_each(|number| terminal.write(format!("\x1b]0;{number}\x07")));
    let (replies, events) = (terminal.take_replies(), terminal.take_events());
    assert!(replies.len() < 1_100_000 && replies.ends_with(b"c") && events.len() < 200);
    assert_eq!(events.first(), Some(&TerminalEvent::Directory { host: String::new(), path: "/kept".into() }));
    assert_eq!(events.last(), Some(&TerminalEvent::Title("999".into())));
}

#[test]
fn links_are_bounded_in_a_row_on_the_screen_and_in_history() {
    let link = |number: usize, length| format!("\x1b]8;;{number:0length$}\x07x");
    let link_bytes =
        |terminal: &mut Terminal| terminal.rows().iter().flat_map(|row| &row.links).map(String::len).sum::<usize>();
    assert_eq!(link_bytes(&mut terminal(10, 2, &link(0, 5000))), 0);
    assert_eq!(
        link_bytes(&mut terminal(100, 2, &(0..100).map(|number| link(number, 4000)).collect::<String>())),
        20_000
    );
    assert!(
        link_bytes(&mut terminal(2, 1000, &(0..1500).map(|number| link(number, 4000)).collect::<String>())) < 2_200_000
    );

    let mut terminal = terminal(10, 2, &(link(0, 4000) + &"x\r\n".repeat(9000)));
    assert!((9_000_000..10_500_000).contains(&link_bytes(&mut terminal)));
}

#[test]
fn ten_thousand_lines_of_highlighted_code_take_about_a_megabyte() {
    let rng = &mut Rng::with_seed(1);
    let mut terminal = terminal(120, 10, "");
    for _ in 0..10_000 {
        let mut word = |_| (0..6).map(|_| rng.lowercase()).collect::<String>();
        let words: Vec<_> = (0..10).map(&mut word).collect();
        let pairs = words.chunks(2).map(|pair| format!("\x1b[38;2;198;120;221m{}\x1b[m {} ", pair[0], pair[1]));
        terminal.write(pairs.collect::<String>() + "\r\n");
    }
    assert!(terminal.snapshot().len() < 1_000_000);
}
