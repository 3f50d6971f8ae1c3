//! Sorts a command's arguments by a list of the options that are known to be harmless.
//!
//! The list is words such as `-a --all -n# --color?`. The last character says what value an option takes:
//!
//! | Mark | Value |
//! |---|---|
//! | none | none |
//! | `=` | text, attached or in the next word |
//! | `:` | text, in the next word only |
//! | `#` | a number, attached or in the next word |
//! | `<` | a file to read, attached or in the next word |
//! | `?` | text that is attached, or none |
//!
//! `-#` stands for a number as an option, as in `head -5`.

use crate::agents::policy::deed::{Origin, Word, quote};

#[derive(Default)]
pub struct Arguments<'a> {
    /// With their values.
    pub options: Vec<(&'a str, Option<&'a str>)>,
    pub operands: Vec<&'a Word>,
    /// Values that name a file, or that come from a glob and so may be operands after all.
    pub files: Vec<Word>,
    /// Options and values after the first operand. Programs of BSD and macOS take these for operands too.
    pub late: Vec<&'a Word>,
}

impl Arguments<'_> {
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| super::lists(names, name))
    }

    pub fn values(&self, names: &str) -> Vec<&str> {
        self.options.iter().filter(|(name, _)| super::lists(names, name)).filter_map(|(_, value)| *value).collect()
    }
}

pub fn sort<'a>(known: &[&'a str], mut rest: &'a [Word]) -> Result<Arguments<'a>, String> {
    let mut arguments = Arguments::default();
    loop {
        let before = rest;
        let ended = take_options(known, &mut rest, &mut arguments)?;
        if !arguments.operands.is_empty() {
            arguments.late.extend(&before[..before.len() - rest.len()]);
        }
        let (operands, after) = rest.split_at(if ended { rest.len() } else { rest.len().min(1) });
        for operand in operands {
            known_value(operand)?;
            arguments.operands.push(operand);
        }
        rest = after;
        if rest.is_empty() {
            return Ok(arguments);
        }
    }
}

/// Up to the first operand. Says whether `--` ended them.
pub fn take_options<'a>(
    known: &[&'a str],
    rest: &mut &'a [Word],
    arguments: &mut Arguments<'a>,
) -> Result<bool, String> {
    while let Some((word, after)) = rest.split_first() {
        let Some(text) = word.value().filter(|text| text.starts_with('-') && *text != "-") else { break };
        *rest = after;
        if text == "--" {
            return Ok(true);
        }
        let refuse = || format!("the option {} is not known to be read-only", quote(text));
        if is_number(&text[1..]) && entries(known).any(|entry| entry == "-#") {
            continue;
        }
        let mut letters = &text[1..];
        while !letters.is_empty() {
            let (wanted, attached) = match text.split_once('=') {
                Some((name, value)) if text.starts_with("--") => (name.to_owned(), Some(value)),
                _ if text.starts_with("--") => (text.to_owned(), None),
                _ => {
                    let (letter, after) = letters.split_at_checked(1).ok_or_else(refuse)?;
                    (format!("-{letter}"), Some(after).filter(|after| !after.is_empty()))
                }
            };
            let (name, mark) = entries(known).map(split_mark).find(|(name, _)| *name == wanted).ok_or_else(refuse)?;
            letters = "";
            let value = match (mark, attached) {
                ("", Some(after)) if !text.starts_with("--") => {
                    letters = after;
                    None
                }
                ("" | ":", Some(_)) => return Err(refuse()),
                ("" | "?", _) | (_, Some(_)) => attached,
                (_, None) => {
                    let (next, after) = rest.split_first().ok_or_else(refuse)?;
                    *rest = after;
                    let value = known_value(next)?;
                    // Another version of the program may take no value here, and so take this for an option.
                    if (value.starts_with('-') && value.len() > 1 && !is_number(value))
                        || next.origin == Origin::Matched && mark != "="
                    {
                        return Err(refuse());
                    }
                    if next.origin == Origin::Matched {
                        arguments.files.push(next.clone());
                    }
                    Some(value)
                }
            };
            match (mark, value) {
                ("#", Some(value)) if !is_number(value) => return Err(refuse()),
                ("<", Some(value)) => arguments.files.push(Word::written(value)),
                _ => {}
            }
            arguments.options.push((name, value));
        }
    }
    Ok(false)
}

pub fn entries<'a>(known: &[&'a str]) -> impl Iterator<Item = &'a str> {
    known.iter().flat_map(|list| list.split_whitespace())
}

pub fn split_mark(entry: &str) -> (&str, &str) {
    entry.split_at(entry.trim_end_matches(['=', ':', '#', '<', '?']).len())
}

pub fn known_value(word: &Word) -> Result<&str, String> {
    word.value().ok_or_else(|| not_known(word))
}

pub fn literal(word: &Word) -> Result<&str, String> {
    word.literal().ok_or_else(|| not_known(word))
}

fn not_known(word: &Word) -> String {
    format!("the argument {} is known only when the line runs", quote(&word.text))
}

pub fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}
