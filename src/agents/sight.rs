//! What a pane's title and screen say of its agent, by the rules of its definition.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::Regex;

use super::definition::{Definition, Rule};
use crate::model::pane::{State, StatusRecord};

/// The end of a screen that rules see. A dialog may be taller, but its options are at its foot.
const MOST_BYTES: usize = 32 << 10;

static OPTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[ ❯›●>]*([1-9])\. +([^ \n].*?)(?:  .*)?$").expect("a valid expression"));

/// All that the terminal shows of an agent's state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sight {
    /// By OSC 7501.
    pub status: StatusRecord,
    pub title: Option<Cue>,
    pub screen: Option<Cue>,
    /// An index into the definition's modes.
    pub mode: Option<usize>,
    /// Each is also set where the definition has no pattern for it.
    pub has_started: bool,
    pub has_resumed: bool,
}

/// A rule that matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    /// Its index.
    pub rule: usize,
    /// Of a dialog or an error, without its frame.
    pub text: String,
}

impl Sight {
    pub fn of(definition: &Definition, status: StatusRecord, title: &str, screen: &str) -> Self {
        let screen = screen.trim_end();
        let screen = &screen[screen.ceil_char_boundary(screen.len().saturating_sub(MOST_BYTES))..];
        Self {
            status,
            // A title's text holds a spinner or a blinking mark.
            title: cue(&definition.title, title).map(|cue| Cue { text: String::new(), ..cue }),
            screen: cue(&definition.screen, screen),
            has_started: definition.ready.started.as_ref().is_none_or(|sign| sign.is_match(screen)),
            has_resumed: definition.ready.resumed.as_ref().is_none_or(|sign| sign.is_match(screen)),
            mode: definition.modes.iter().position(|mode| mode.screen.as_ref().is_some_and(|it| it.is_match(screen))),
        }
    }
}

fn cue(rules: &[Rule], text: &str) -> Option<Cue> {
    let (index, rule) = rules.iter().enumerate().find(|(_, rule)| rule.pattern.is_match(text))?;
    let speaks = matches!(rule.state, State::Blocked | State::Error);
    let found = speaks.then(|| rule.pattern.captures(text)).flatten();
    let said = found.and_then(|found| found.name("text").or(found.get(0)));
    Some(Cue { rule: index, text: said.map(|said| unframed(said.as_str())).unwrap_or_default() })
}

fn unframed(text: &str) -> String {
    let is_frame = |character: char| character == ' ' || ('─'..='▟').contains(&character);
    let lines = text.lines().map(|line| line.trim_matches(is_frame)).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

/// The last run of options that is numbered from 1. A list in the question itself comes before it.
pub fn options(text: &str) -> Vec<(usize, String)> {
    let mut options = Vec::new();
    for (_, [digit, label]) in OPTION.captures_iter(text).map(|found| found.extract()) {
        if digit == "1" {
            options.clear();
        }
        if digit.parse() == Ok(options.len() + 1) {
            options.push((options.len() + 1, label.to_owned()));
        }
    }
    options
}

/// What stays of a text when it is wrapped anew or a highlight moves.
pub fn essence(text: &str) -> String {
    text.chars().filter(|each| each.is_alphanumeric() || each.is_ascii_punctuation()).collect()
}

/// Changes with the words on a screen, but not with its spinners and clocks.
pub fn fingerprint(screen: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    screen
        .split(|each: char| !each.is_alphabetic())
        .filter(|word| word.len() > 1)
        .for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}
