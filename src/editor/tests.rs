//! Selections are written in the text: `|` is a head, and `^` the anchor that belongs to it.

use Motion::*;
use unicode_segmentation::UnicodeSegmentation;

use super::*;

fn buffer(marked: &str) -> Buffer {
    let mut buffer = Buffer::new(&marked.replace(['^', '|'], ""));
    let marks = marked.match_indices(['^', '|']).enumerate().map(|(count, (index, mark))| (mark, index - count));
    let (heads, anchors): (Vec<_>, Vec<_>) = marks.partition(|(mark, _)| *mark == "|");
    for (index, head) in heads.iter().enumerate() {
        let selection = Selection { anchor: anchors.get(index).unwrap_or(head).1, head: head.1 };
        if index == 0 { buffer.select(selection) } else { buffer.add_selection(selection) }
    }
    buffer
}

fn marked(buffer: &Buffer) -> String {
    let mut text = buffer.text();
    for selection in buffer.selections().iter().rev() {
        let (first, last) = if selection.anchor < selection.head { ('^', '|') } else { ('|', '^') };
        if !selection.is_empty() {
            text.insert(selection.range().end, last);
        }
        text.insert(selection.range().start, first);
    }
    text
}

/// Does `step` again and again, and expects each text after the first in turn.
#[track_caller]
fn check(step: impl Fn(&mut Buffer), texts: &[&str]) {
    follow(&mut buffer(texts[0]), step, &texts[1..]);
}

#[track_caller]
fn follow(buffer: &mut Buffer, step: impl Fn(&mut Buffer), texts: &[&str]) {
    for expected in texts {
        step(buffer);
        assert_eq!(marked(buffer), *expected);
    }
}

fn go(motion: Motion) -> impl Fn(&mut Buffer) {
    move |buffer| buffer.move_by(motion, false)
}

#[test]
fn the_cursor_steps_over_whole_graphemes() {
    check(
        go(Right),
        &["|e\u{301}🇩🇪👩‍💻\r\n", "e\u{301}|🇩🇪👩‍💻\r\n", "e\u{301}🇩🇪|👩‍💻\r\n", "e\u{301}🇩🇪👩‍💻|\r\n", "e\u{301}🇩🇪👩‍💻\r\n|"],
    );
    check(|buffer| buffer.delete(Left), &["🇩🇪🇫🇷|", "🇩🇪|", "|", "|"]);
    check(|buffer| buffer.select(Selection { anchor: 2, head: 99 }), &["|a👩‍💻", "a^👩‍💻|"]);
    check(|buffer| buffer.insert("e"), &["|\u{301}", "e\u{301}|"]);
}

#[test]
fn words_end_at_blanks_and_marks() {
    check(
        go(WordRight),
        &["| naïve_x/b\n c", " naïve_x|/b\n c", " naïve_x/|b\n c", " naïve_x/b|\n c", " naïve_x/b\n c|"],
    );
    check(|buffer| buffer.delete(WordLeft), &["git --all  |", "git --|", "git |", "|", "|"]);
    for (offset, expected) in
        [(0, "^one| two\n"), (3, "^one| two\n"), (4, "one ^two|\n"), (7, "one ^two|\n"), (99, "one two\n|")]
    {
        check(|buffer| buffer.select_word_at(offset), &["|one two\n", expected]);
    }
}

#[test]
fn up_and_down_keep_their_column() {
    check(
        go(Down),
        &[
            "abcd|e\r\nx\r\n日本語\n\tz",
            "abcde\r\nx|\r\n日本語\n\tz",
            "abcde\r\nx\r\n日本|語\n\tz",
            "abcde\r\nx\r\n日本語\n\t|z",
        ],
    );
    check(go(Up), &["ab\nc|", "a|b\nc", "|ab\nc"]);
    check(go(LineEnd), &["|ab\r\nc", "ab|\r\nc", "ab|\r\nc"]);
    check(go(LineStart), &["a\nbc|", "a\n|bc"]);
}

#[test]
fn selections_extend_collapse_and_are_replaced() {
    check(|buffer| buffer.move_by(Left, true), &["a^b|c", "a|bc", "|a^bc"]);
    check(go(Left), &["a^bc|d", "a|bcd"]);
    check(go(Right), &["a|bc^d", "abc|d"]);
    check(|buffer| buffer.delete(WordLeft), &["a b|c^d", "a b|d"]);
    check(|buffer| buffer.insert("xy"), &["a^bc|d", "axy|d"]);
    check(Buffer::select_all, &["a|b|c", "^abc|"]);
    assert_eq!(buffer("^a|b|c^").selected_text(), "a\nc");
}

#[test]
fn every_selection_is_edited_and_those_that_meet_merge() {
    check(|buffer| buffer.insert("é"), &["^a|^b| ^c|", "é|é| é|", "éé|éé| éé|"]);
    check(|buffer| buffer.delete(Left), &["ab|c|d", "a|d"]);
    check(|buffer| buffer.delete(WordRight), &["|a|bc d", "| d"]);
    check(|buffer| buffer.move_by(Right, true), &["|a|bc", "^a|^b|c", "^abc|"]);
    let mut buffer = buffer("ab|");
    buffer.add_selection(Selection::cursor(0));
    buffer.insert("x");
    assert_eq!(buffer.primary(), Selection::cursor(1));
}

#[test]
fn undo_takes_back_a_word_an_erasure_or_a_paste() {
    let mut buffer = buffer("^old|");
    "one two".split_inclusive(|_| true).for_each(|letter| buffer.insert(letter));
    buffer.delete(Left);
    buffer.delete(Left);
    buffer.insert("pasted");
    buffer.insert("!");
    buffer.move_by(Start, false);
    buffer.insert("?");
    let steps = ["|one tpasted!", "one tpasted|", "one t|", "one two|", "one |", "^old|", "^old|"];
    follow(&mut buffer, Buffer::undo, &steps);
    follow(&mut buffer, Buffer::redo, &["one |", "one two|"]);
    buffer.insert("s");
    follow(&mut buffer, Buffer::redo, &["one twos|"]);
    follow(&mut buffer, Buffer::undo, &["one two|"]);
}

const PIECES: [&str; 12] = ["a", "word", " ", "\n", "\r", "\r\n", "é", "\u{301}", "🇩", "👩‍💻", "日本", "./"];

fn random_text(random: &mut fastrand::Rng, pieces: usize) -> String {
    (0..pieces).map(|_| random.choice(PIECES).unwrap()).collect()
}

fn boundaries(text: &str) -> Vec<usize> {
    text.grapheme_indices(true).map(|(index, _)| index).chain([text.len()]).collect()
}

#[test]
fn graphemes_are_found_across_the_ropes_chunks() {
    let mut random = fastrand::Rng::with_seed(5);
    for text in [random_text(&mut random, 6000), "🇩🇪".repeat(500), format!("a{}", "👩‍👩‍👧".repeat(900))]
    {
        let (rope, boundaries) = (ropey::Rope::from_str(&text), boundaries(&text));
        for pair in boundaries.windows(2) {
            assert_eq!([graphemes::before(&rope, pair[1]), graphemes::after(&rope, pair[0])], pair);
            assert!((pair[0]..pair[1]).all(|offset| graphemes::floor(&rope, offset) == pair[0]), "{pair:?}");
        }
    }
}

#[test]
fn undo_and_redo_retrace_any_edits() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut buffer = Buffer::new(&random_text(&mut random, 12));
        let mut texts = vec![buffer.text()];
        for _ in 0..50 {
            let motion =
                random.choice([Left, Right, WordLeft, WordRight, LineStart, LineEnd, Up, Down, Start, End]).unwrap();
            let offset = random.usize(..60);
            match random.u8(..9) {
                0 => buffer.add_selection(Selection::cursor(offset)),
                1 => buffer.add_selection(Selection { anchor: offset, head: random.usize(..60) }),
                2 => buffer.move_by(motion, random.bool()),
                3 => buffer.delete(motion),
                4 => buffer.select_word_at(offset),
                5 => buffer.undo(),
                _ => {
                    let (inserted, mut expected) = (random_text(&mut random, offset % 3), buffer.text());
                    buffer.selections().iter().rev().for_each(|each| expected.replace_range(each.range(), &inserted));
                    buffer.insert(&inserted);
                    assert_eq!(buffer.text(), expected, "seed {seed}");
                }
            }
            let (boundaries, selections) = (boundaries(&buffer.text()), buffer.selections());
            assert!(
                selections.iter().all(|each| boundaries.contains(&each.anchor) && boundaries.contains(&each.head)),
                "seed {seed}"
            );
            assert!(selections.windows(2).all(|pair| pair[0].range().end <= pair[1].range().start), "seed {seed}");
            texts.push(buffer.text());
        }
        (0..50).for_each(|_| buffer.redo());
        let mut trail = Vec::new();
        for _ in 0..50 {
            trail.push(buffer.text());
            assert!(texts.contains(&buffer.text()), "seed {seed}");
            buffer.undo();
        }
        assert_eq!(buffer.text(), texts[0], "seed {seed}");
        let mut retraced: Vec<_> = (0..50).map(|_| (buffer.text(), buffer.redo()).0).collect();
        retraced.dedup();
        trail.dedup();
        assert!(retraced.iter().eq(trail.iter().rev()), "seed {seed}");
    }
}
