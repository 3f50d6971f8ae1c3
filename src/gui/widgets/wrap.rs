//! Breaks text into rows by the widths of its characters, so that only the rows on view need shaping.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

const JOINER: char = '\u{200d}';

/// At least one row for each line. Rows hold all of the text but its line feeds. A row ends after a blank where it
/// has one, and its blanks may reach past `width`.
pub fn wrap(text: &str, width: f32, mut advance: impl FnMut(char) -> f32) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let (mut start, mut used, mut previous) = (0, 0.0, '\n');
    // The start of the last word, and the width before it.
    let mut word = None;
    for (at, character) in text.char_indices() {
        let joined = !character.is_ascii() && (previous == JOINER || character.width() == Some(0));
        let after_blank = matches!(std::mem::replace(&mut previous, character), ' ' | '\t');
        if character == '\n' {
            rows.push(start..at);
            (start, used, word) = (at + 1, 0.0, None);
            continue;
        }
        let step = advance(character);
        if !joined && !matches!(character, ' ' | '\t') {
            if after_blank {
                word = Some((at, used));
            }
            while used + step > width && at > start {
                let (end, before) = word.take().unwrap_or((at, used));
                rows.push(start..end);
                (start, used) = (end, used - before);
            }
        }
        used += step;
    }
    rows.push(start..text.len());
    rows
}

/// The row in which a caret at this offset stands.
pub fn row_of(rows: &[Range<usize>], offset: usize) -> usize {
    rows.partition_point(|row| row.start <= offset).saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::wrap;

    fn rows(text: &str, width: f32) -> Vec<&str> {
        wrap(text, width, |_| 1.0).into_iter().map(|row| &text[row]).collect()
    }

    #[test]
    fn rows_end_after_words_and_a_long_word_is_cut() {
        assert_eq!(rows("one two three\n\nabcdefghij", 7.0), ["one two ", "three", "", "abcdefg", "hij"]);
        assert_eq!(rows("", 7.0), [""]);
        assert_eq!(rows("e\u{301}e\u{301}", 1.0), ["e\u{301}", "e\u{301}"]);
    }

    #[test]
    fn no_character_is_lost_or_out_of_sight() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..60))
                .map(|_| random.choice(['a', 'a', 'a', 'b', '漢', ' ', '\t', '\n']).unwrap())
                .collect();
            let width = random.usize(1..12);
            let rows = rows(&text, width as f32);
            assert_eq!(rows.concat(), text.replace('\n', ""));
            assert!(rows.iter().all(|row| row.trim_end().chars().count() <= width), "{text:?} at {width}: {rows:?}");
        }
    }
}
