//! Clusters, editing, history and the queries over them.

use super::{Terminal, palette, terminal};
use crate::model::query::{Answer, MOST_MATCHES, Position, Query, Span};
use crate::model::row::Attributes;
use crate::model::screen::GridSize;

fn cells(terminal: &mut Terminal, row: usize) -> Vec<(String, u16)> {
    terminal.rows()[row].cells().map(|cell| (cell.text.to_owned(), cell.width)).collect()
}

fn span((first_line, first_column): (u64, u16), (line, column): (u64, u16)) -> Span {
    Span { start: Position { line: first_line, column: first_column }, end: Position { line, column } }
}

fn numbered(lines: std::ops::Range<usize>) -> String {
    lines.map(|number| format!("line {number}\r\n")).collect()
}

#[test]
fn a_cluster_takes_one_cell_wherever_it_is_cut_and_wherever_it_starts() {
    let wide = [
        "👨‍👩‍👧‍👦",
        "🇩🇪",
        "👍🏽",
        "❤️",
        "1️⃣",
        "🏳️‍⚧️",
        "🤷🏿‍♂️",
        "☝🏽",
        "👩🏻‍❤️‍💋‍👨🏿",
        "🏴󠁧󠁢󠁳󠁣󠁴󠁿",
        "कि",
        "🧑🏻\u{200d}❤\u{200d}🧑🏼",
        "\u{1112}\u{1161}\u{11ab}",
    ];
    let narrow = ["e\u{301}\u{323}", "⌚\u{fe0e}", "❤", "a\u{fe0f}"];
    for (cluster, width) in wide.map(|text| (text, 2)).into_iter().chain(narrow.map(|text| (text, 1))) {
        for cut in 0..cluster.len() {
            let mut terminal = terminal(6, 2, "a");
            terminal.write(&cluster.as_bytes()[..cut]);
            terminal.write(&cluster.as_bytes()[cut..]);
            assert_eq!(terminal.ask("\x1b[6nb"), format!("\x1b[1;{}R", 2 + width), "{cluster}");
            assert_eq!(cells(&mut terminal, 0), [("a".into(), 1), (cluster.into(), width), ("b".into(), 1)]);
        }
    }
    for cluster in wide {
        let mut terminal = terminal(4, 2, &format!("abc{cluster}d"));
        assert_eq!((terminal.screen_text(), terminal.cursor()), (format!("abc\n{cluster}d\n"), (1, 3)));
    }
}

#[test]
fn what_does_not_fit_one_cell_keeps_its_own() {
    let texts = |output| cells(&mut terminal(20, 1, output), 0).into_iter().map(|(text, _)| text).collect::<Vec<_>>();
    assert_eq!(texts("🇩🇪🇫🇷🇮"), ["🇩🇪", "🇫🇷", "🇮"]);
    assert_eq!(texts("a🏽"), ["a", "🏽"]);
    assert_eq!(texts("a\u{200d}🙂"), ["a\u{200d}", "🙂"]);
    assert_eq!(texts("👨‍👩‍👧\x1b[2Gx"), [" ", "x"]);
    assert_eq!(texts("ab\x1b[H\x1b[4h❤️"), ["❤️", "a", "b"]);
}

#[test]
fn bad_utf8_shows_as_replacement_characters() {
    let mut terminal = terminal(20, 1, "");
    terminal.write(b"a\xffb\xe2\x94c\xe2\x1b[mz\x9b1md\xed\xa0");
    assert_eq!(terminal.screen_text(), "a\u{fffd}b\u{fffd}c\u{fffd}z1md\u{fffd}\u{fffd}\n");
}

#[test]
fn follows_xterm_where_stock_does_not() {
    let screen = |output| terminal(6, 4, output).screen_text();
    assert_eq!(screen("one\r\ntwo\x1b[2G\x1b[1J"), "\n  o\n");
    assert_eq!(screen("abcdef\x1b[4G\x1b[5P"), "abc\n");
    assert_eq!(screen("漢字\x1b[H\x1b[Xab"), "ab字\n");
    assert_eq!(screen("\x1b[2;4r\x1b[?6ha\x1b[Bb\x1b[5Gc"), "\na\n b  c\n");
    assert_eq!(screen("\x1b[3gabc\x1b[Zx"), "xbc\n");
    assert_eq!(screen("\x1b[20ha\nb"), "a\nb\n");
    assert_eq!(screen("main\x1b[?47halt\x1b[2;2H\x1b[?47lx"), "main\n x\n");
    assert_eq!(screen("a\x1b[?1048h\x1b[?1047h\x1b[3;3H\x1b[?1047l\x1b[?1048lb"), "ab\n");
    assert_eq!(
        terminal(6, 1, "\x1b[1;21mx").rows()[0].runs[0].style.attributes,
        Attributes::BOLD | Attributes::DOUBLE_UNDERLINE
    );
}

#[test]
fn history_keeps_its_limit_and_its_numbers() {
    let mut terminal = terminal(20, 3, &numbered(0..10_100));
    let header = terminal.header();
    assert_eq!((header.oldest, header.top), (98, 10_098));
    terminal.rest();
    let Answer::Rows { first, rows } = terminal.answer(&Query::Rows { epoch: 0, first: 96, count: 4 }) else {
        panic!()
    };
    assert_eq!((first, rows.iter().map(|row| row.text.as_str()).collect()), (98, vec!["line 98", "line 99"]));
    terminal.set_scrollback(1);
    terminal.set_scrollback(100);
    assert_eq!(terminal.all_text(), "line 10097\nline 10098\nline 10099\n");
    terminal.write("\x1b[3J");
    assert_eq!((terminal.header().oldest, terminal.all_text().as_str()), (10_098, "line 10098\nline 10099\n"));
    terminal.write("more\r\n\x1bc");
    assert_eq!(terminal.all_text(), "");
    assert_eq!(terminal.answer(&Query::Rows { epoch: 0, first: 0, count: 1 }), Answer::Stale);
}

#[test]
fn erased_history_is_in_no_snapshot() {
    let holds_secret = |terminal: &mut Terminal| terminal.snapshot().windows(6).any(|bytes| bytes == b"secret");
    let mut terminal = terminal(20, 2, "secret\r\n\n\n");
    assert!(holds_secret(&mut terminal));
    terminal.write("\x1b[3J");
    assert!(!holds_secret(&mut terminal));
    let mut forgetful = Terminal::new(terminal.size(), 0, palette(0));
    forgetful.write("secret\r\n\n\n");
    assert!(!holds_secret(&mut forgetful));
}

#[test]
fn copy_joins_wrapped_rows_and_keeps_tabs() {
    let mut terminal = terminal(10, 2, "012345678漢字 end\r\n\x1b[44ma\tb\x1b[K\x1b[m\r\n\r\nlast");
    let mut copy = |span, block| terminal.text_of(Query::Copy { epoch: 0, span, block });
    assert_eq!(copy(span((0, 0), (4, 9)), false), "012345678漢字 end\na\tb\n\nlast");
    assert_eq!(copy(span((1, 2), (0, 7)), false), "78漢字");
    assert_eq!(copy(span((1, 1), (1, 4)), false), "漢字 ");
    assert_eq!(copy(span((0, 3), (4, 2)), true), "23\n字\n\n\nst");
}

#[test]
fn search_crosses_rows_and_minds_case_only_with_a_capital() {
    let mut terminal = terminal(6, 2, "Ärger ärger\r\nxxxxx漢字.*\r\n");
    let mut search = |text: &str| terminal.answer(&Query::Search { epoch: 0, text: text.into() });
    assert_eq!(search("ärger"), Answer::Matches(vec![span((0, 0), (0, 4)), span((1, 0), (1, 4))]));
    assert_eq!(search("Ärger"), Answer::Matches(vec![span((0, 0), (0, 4))]));
    assert_eq!(search("x漢字"), Answer::Matches(vec![span((2, 4), (3, 3))]));
    assert_eq!(search(".*"), Answer::Matches(vec![span((3, 4), (3, 5))]));
    assert_eq!([search(""), search("erxx")], [(); 2].map(|()| Answer::Matches(Vec::new())));

    let mut long = super::terminal(100, 2, &"k".repeat(MOST_MATCHES + 100));
    let Answer::Matches(found) = long.answer(&Query::Search { epoch: 0, text: "k".into() }) else { panic!() };
    assert_eq!((found.len(), found[0]), (MOST_MATCHES, span((1, 0), (1, 0))));
    let Answer::Matches(found) = long.answer(&Query::Search { epoch: 0, text: "k".repeat(4096) }) else { panic!() };
    assert_eq!(found.len(), 2);
}

#[test]
fn prompts_and_readers_survive_history_and_reflow() {
    let command = |name| format!("\x1b]133;A\x07$ \x1b]133;B\x07{name}\r\n\x1b]133;A;k=s\x07{}", numbered(1000..3000));
    let mut terminal = terminal(12, 4, &(command("one") + &command("two")));
    let prompts = |terminal: &mut Terminal, from| {
        let epoch = terminal.header().epoch;
        [true, false].map(|backward| terminal.answer(&Query::Prompt { epoch, from, backward }))
    };
    assert_eq!(prompts(&mut terminal, 1500), [Answer::Line(Some(0)), Answer::Line(Some(2001))]);
    assert_eq!(prompts(&mut terminal, 2001), [Answer::Line(Some(0)), Answer::Line(None)]);

    terminal.write("\x1b[?1049h");
    assert_eq!(terminal.answer(&Query::Relocate { epoch: 0, line: 1 }), Answer::Moved { epoch: 1, line: None });
    terminal.resize(GridSize { columns: 6, rows: 4 });
    terminal.write("\x1b[?1049l");
    assert_eq!(prompts(&mut terminal, 1), [Answer::Line(Some(0)), Answer::Line(Some(4001))]);
    let mut relocate = |epoch, line| terminal.answer(&Query::Relocate { epoch, line });
    assert_eq!(relocate(0, 2001), Answer::Moved { epoch: 3, line: Some(4001) });
    assert_eq!([relocate(1, 1), relocate(9, 1)], [(); 2].map(|()| Answer::Moved { epoch: 3, line: None }));
    terminal.resize(GridSize { columns: 30, rows: 9 });
    assert_eq!(terminal.answer(&Query::Relocate { epoch: 3, line: 4 }), Answer::Moved { epoch: 4, line: Some(2) });
    assert_eq!(terminal.answer(&Query::Relocate { epoch: 0, line: 77 }), Answer::Moved { epoch: 4, line: Some(77) });
}

#[test]
fn a_resize_uses_blank_rows_first_and_leaves_a_cleared_screen_clear() {
    let mut terminal = terminal(10, 5, "old\r\n\x1b[2J\x1b[H\x1b[44m0123456\x1b[K\x1b[m\r\n$ ");
    terminal.resize(GridSize { columns: 4, rows: 4 });
    assert_eq!((terminal.screen_text().as_str(), terminal.cursor()), ("0123\n456\n$\n", (2, 2)));
    terminal.resize(GridSize { columns: 10, rows: 9 });
    assert_eq!((terminal.screen_text().as_str(), terminal.cursor()), ("0123456\n$\n", (1, 2)));
    assert_eq!(terminal.all_text(), "old\n0123456\n$\n");
}

#[test]
fn a_change_of_height_keeps_all_history() {
    let mut terminal = terminal(20, 5, &numbered(0..9000));
    let text = terminal.all_text();
    for rows in [1000, 1, 30] {
        terminal.resize(GridSize { columns: 20, rows });
        assert_eq!((terminal.all_text(), terminal.cursor()), (text.clone(), (rows - 1, 0)));
    }
}
