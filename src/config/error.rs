//! What is wrong with a file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// In characters. A cause quotes the file, and must still fit a toast.
const LONGEST_CAUSE: usize = 300;
/// The share of characters that two words have in common where one is a slip for the other.
const LIKENESS: f64 = 0.6;
/// More choices than this would bury the cause.
const MOST_CHOICES_LISTED: usize = 12;

/// Reads `path:line: cause`, or `path: cause` for a fault of the whole file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ConfigError {
    pub path: PathBuf,
    /// Counted from one.
    pub line: Option<usize>,
    /// One line with no control characters.
    pub cause: String,
}

impl ConfigError {
    pub(super) fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: one_line(&cause.to_string()).take(LONGEST_CAUSE).collect() }
    }

    pub(super) fn at(self, text: &[u8], offset: usize) -> Self {
        Self { line: Some(1 + text.iter().take(offset).filter(|byte| **byte == b'\n').count()), ..self }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path: String = one_line(&self.path.to_string_lossy()).collect();
        match self.line {
            Some(line) => write!(formatter, "{path}:{line}: {}", self.cause),
            None => write!(formatter, "{path}: {}", self.cause),
        }
    }
}

fn one_line(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|character| if character.is_control() { ' ' } else { character })
}

/// The form in which names are compared: `Tokyo_Night` is `tokyo-night`.
pub(super) fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-")
}

/// The choice that `word` is most likely a slip for.
pub(super) fn closest<'a>(word: &str, choices: &'a [impl AsRef<str>]) -> Option<&'a str> {
    // The comparison takes time by the product of the lengths.
    let word: String = plain(word).chars().take(LONGEST_CAUSE).collect();
    let likeness = |choice: &str| strsim::normalized_damerau_levenshtein(&word, &plain(choice));
    let scored = choices.iter().map(|choice| (likeness(choice.as_ref()), choice.as_ref()));
    let best = scored.max_by(|first, second| first.0.total_cmp(&second.0));
    best.filter(|(likeness, _)| *likeness >= LIKENESS).map(|(_, choice)| choice)
}

pub(super) fn unknown(kind: &str, word: &str, choices: &[impl AsRef<str>]) -> String {
    let advice = match closest(word, choices) {
        Some(choice) => format!("; did you mean {choice:?}?"),
        None if choices.len() > MOST_CHOICES_LISTED => String::new(),
        None => format!("; expected one of {}", choices.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ")),
    };
    format!("unknown {kind} {word:?}{advice}")
}
