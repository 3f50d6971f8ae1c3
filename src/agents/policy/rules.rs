//! Matches the user's rules against commands, hosts and tools.
//!
//! An allow rule matches only what plainly is what it says. A deny rule matches every spelling that Muster knows.

use super::deed::Word;
use super::programs::{git, lists};
use crate::model::approval::Rule;

/// Programs, and options of theirs that are one to a deny rule.
const SYNONYMS: [(&str, &str); 3] =
    [("rm cp mv ln git", "-f --force"), ("rm cp", "-r -R --recursive"), ("chmod chown chgrp", "-R --recursive")];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// It depends on what is known only when the line runs.
    Maybe,
    Yes,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}

/// `*` stands for any text.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    has_parts(&pattern.split('*').collect::<Vec<_>>(), text)
}

/// Whether the text is these parts, with anything between them.
pub fn has_parts(parts: &[impl AsRef<str>], text: &str) -> bool {
    match parts {
        [] => text.is_empty(),
        [only] => only.as_ref() == text,
        [first, middle @ .., last] => {
            let rest = text.strip_prefix(first.as_ref()).and_then(|rest| rest.strip_suffix(last.as_ref()));
            let past = |rest: &'_ str| {
                middle.iter().try_fold(rest, |rest, part| Some(rest.split_once(part.as_ref())?.1)).is_some()
            };
            rest.is_some_and(past)
        }
    }
}

/// The command starts with the rule's words.
pub fn allows_command(rule: &Rule, words: &[Word]) -> bool {
    let mut words = words.iter();
    rule.pattern == "*"
        || rule
            .pattern
            .split(' ')
            .all(|wanted| words.next().and_then(Word::literal).is_some_and(|word| wildcard(wanted, word)))
}

/// The command runs the rule's program, and has its options anywhere and its other words in order.
pub fn denies_command(rule: &Rule, words: &[Word]) -> Match {
    let (mut wanted, Some((program, arguments))) = (rule.pattern.split(' '), words.split_first()) else {
        return Match::No;
    };
    let name = wanted.next().and_then(|name| name.rsplit('/').next()).unwrap_or_default();
    let Some(program) = program.program() else { return Match::Maybe };
    if let Some(subcommand) = program.strip_prefix("git-").filter(|_| name == "git") {
        return denies_command(rule, &[&[Word::written("git"), Word::written(subcommand)], arguments].concat());
    }
    if !wildcard(&name.to_lowercase(), &program) {
        return Match::No;
    }
    let wanted: Vec<_> = wanted.collect();
    let (globals, rest) = if program == "git" { git::split_globals(arguments) } else { (&[][..], arguments) };
    let unsure = if arguments.iter().any(|word| word.value().is_none()) { Match::Maybe } else { Match::No };
    let is_subcommand = |word: &&&str| word.starts_with(char::is_alphabetic) && !word.contains(['/', '.', '*', '=']);
    let start = wanted.first().filter(is_subcommand).map_or(Match::Yes, |first| starts_with(rest, first));
    let (options, operands): (Vec<&str>, Vec<&str>) = wanted.iter().partition(|word| word.starts_with('-'));
    let mut values = arguments.iter().filter_map(Word::value);
    let has_all = options.iter().all(|option| has_option(&program, arguments, option))
        && operands.iter().all(|operand| values.any(|value| is_operand(operand, value)));
    let aliased = globals.iter().any(|word| word.text.to_lowercase().contains("alias."));
    start.min(unsure.max(has_all.into())).max(if aliased { Match::Maybe } else { Match::No })
}

/// Whether `wanted` can be the first argument that is neither an option nor an option's value.
fn starts_with(arguments: &[Word], wanted: &str) -> Match {
    let mut may_be_value = false;
    for word in arguments {
        match word.literal() {
            _ if word.value() == Some(wanted) => return Match::Yes,
            None => return Match::Maybe,
            Some(word) if word.starts_with(['-', '+']) => may_be_value = word.starts_with('-') && !word.contains('='),
            Some(_) if may_be_value => may_be_value = false,
            Some(_) => break,
        }
    }
    Match::No
}

fn is_operand(wanted: &str, word: &str) -> bool {
    let tidy = |path| std::path::Path::new(path).components().filter(|part| part.as_os_str() != ".");
    wildcard(wanted, word) || tidy(wanted).eq(tidy(word))
}

/// Short options may be apart or together in any order. A long one may be cut short, or have a value.
fn has_option(program: &str, arguments: &[Word], wanted: &str) -> bool {
    let is_spelled = |spelling: &str, word: &Word| {
        let name = word.text.split('=').next().unwrap_or_default();
        let is_cut_short =
            name.len() > 2 && name.starts_with("--") && spelling.starts_with(name) && !spelling.contains('=');
        wildcard(spelling, &word.text)
            || is_cut_short
            || matches!(spelling.as_bytes(), [b'-', letter] if word.has_short_option(char::from(*letter)))
    };
    let is_given = |option: &str| {
        let synonyms =
            SYNONYMS.iter().find(|(programs, spellings)| lists(programs, program) && lists(spellings, option));
        let mut spellings = synonyms.map_or(option, |(_, spellings)| spellings).split(' ');
        spellings.any(|spelling| arguments.iter().any(|word| is_spelled(spelling, word)))
    };
    is_given(wanted) || (!wanted.starts_with("--") && wanted[1..].chars().all(|letter| is_given(&format!("-{letter}"))))
}

/// A rule for a host covers its subdomains.
pub fn matches_address(rule: &Rule, address: &str) -> Match {
    let pattern = rule.pattern.to_lowercase();
    match host(address) {
        _ if pattern == "*" => Match::Yes,
        Some(host) => (wildcard(&pattern, &host) || wildcard(&format!("*.{pattern}"), &host)).into(),
        None => Match::Maybe,
    }
}

/// `None` for anything that two readers of URLs might read differently.
fn host(address: &str) -> Option<String> {
    let (scheme, rest) = address.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let host = authority.rsplit('@').next()?.split(':').next()?.trim_end_matches('.');
    let plain = |each: char| each.is_ascii_alphanumeric() || "-._".contains(each);
    let clear = scheme.chars().all(plain) && host.chars().all(plain) && !host.is_empty();
    (clear && !authority.contains('\\') && !address.contains(char::is_whitespace)).then(|| host.to_lowercase())
}

pub fn matches_name(pattern: &str, name: &str) -> bool {
    wildcard(&pattern.to_lowercase(), &name.to_lowercase())
}

pub fn matches_mcp(rule: &Rule, server: &str, tool: &str) -> bool {
    let (servers, tools) = rule.pattern.split_once('/').unwrap_or((&rule.pattern, "*"));
    matches_name(servers, server) && matches_name(tools, tool)
}
