//! Titles, branches and folders that are named after what the user wrote.

use anyhow::{Result, ensure};
use unicode_segmentation::UnicodeSegmentation;

use crate::base::text;

const LONGEST_TOPIC: usize = 60;
const LONGEST_NAME: usize = 200;
const LONGEST_SLUG: usize = 40;
const WORDS_IN_A_BRANCH: usize = 5;
const WORDS_IN_A_STEM: usize = 3;

/// The prompt's first line that has any text, cut at a word.
pub fn topic(prompt: &str) -> Option<String> {
    let line = prompt.trim_start_matches('\u{feff}').lines().find(|line| text::words(line).next().is_some())?;
    let line = text::words(line).take(LONGEST_TOPIC).collect::<Vec<_>>().join(" ");
    let limit = line.grapheme_indices(true).map(|(at, _)| at).nth(LONGEST_TOPIC).unwrap_or(line.len());
    // One grapheme may be any number of marks.
    let limit = limit.min(line.floor_char_boundary(LONGEST_TOPIC * 8));
    if limit == line.len() {
        return Some(line);
    }
    let end = line[..limit].rfind(' ').filter(|end| *end > limit / 2).unwrap_or(limit);
    Some(format!("{}…", &line[..end]))
}

/// `None` for a blank one.
pub fn name(typed: &str) -> Result<Option<String>> {
    let name = text::words(typed).collect::<Vec<_>>().join(" ");
    ensure!(name.chars().count() <= LONGEST_NAME, "a name may have at most {LONGEST_NAME} characters");
    Ok(Some(name).filter(|name| !name.is_empty()))
}

/// Safe as a branch, as a folder and as a word in a shell.
pub fn slug(text: &str, most_words: usize) -> Option<String> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.take(most_words).collect::<Vec<_>>().join("-");
    slug.truncate(LONGEST_SLUG);
    Some(slug.trim_end_matches('-').to_owned()).filter(|slug| !slug.is_empty())
}

pub fn branch(topic: Option<&str>) -> String {
    topic.and_then(|topic| slug(&topic.to_lowercase(), WORDS_IN_A_BRANCH)).unwrap_or_else(|| "session".into())
}

/// What the branches of a session's members start with.
pub fn stem(topic: Option<&str>) -> String {
    topic.and_then(|topic| slug(&topic.to_lowercase(), WORDS_IN_A_STEM)).unwrap_or_else(|| "team".into())
}

/// A team's members give the same notes.
pub fn each_once(mut notes: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    notes
}

/// The name, or else the first of `name-2`, `name-3` and so on that is free.
pub fn unused(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{name}-{number}");
    }
    candidate
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_one_short_line() {
        assert_eq!(topic("\u{feff}\r\n  Fix\tthe \x1b[1mbug\r\nand more").unwrap(), "Fix the [1mbug");
        assert_eq!(topic(&"word ".repeat(100)).unwrap(), format!("{}word…", "word ".repeat(11)));
        assert_eq!(topic(&"語".repeat(100)).unwrap(), format!("{}…", "語".repeat(60)));
        assert!(topic(&format!("e{}", "\u{301}".repeat(10_000))).unwrap().len() < 500);
        assert_eq!(topic(" \n\t"), None);
        assert_eq!(topic("left\u{202e}right").unwrap(), "left right");
    }

    #[test]
    fn a_branch_is_a_few_plain_words() {
        assert_eq!(branch(Some("--Fix `rm -rf ..` in the cleanup script")), "fix-rm-rf-in-the");
        assert_eq!(branch(Some("修复")), "session");
        assert_eq!(unused("fix", |name| ["fix", "fix-2"].contains(&name)), "fix-3");
    }
}
