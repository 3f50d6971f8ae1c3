//! The `[approvals]` table.

use strum::VariantNames;

use super::error::{ConfigError, unknown};
use super::source::Field;
use crate::model::approval::{Approvals, Rule, Subject, path_glob};

pub(super) const KEYS: [&str; 3] = ["level", "allow", "deny"];
/// In each list. Every part of every call is compared with each.
const MOST_RULES: usize = 1000;
const LONGEST_RULE: usize = 1000;

pub(super) fn read(table: &Field) -> Result<Approvals, ConfigError> {
    let [level, allow, deny] = table.only(KEYS)?;
    let chosen = level.present(level.as_text().and_then(|name| name.parse().ok()), r#""off", "safe" or "full""#)?;
    Ok(Approvals { level: chosen.unwrap_or_default(), allow: rules(&allow)?, deny: rules(&deny)? })
}

fn rules(list: &Field) -> Result<Vec<Rule>, ConfigError> {
    let elements = list.elements()?;
    if elements.len() > MOST_RULES {
        return Err(list.error(format!("{} has more than {MOST_RULES} rules", list.key)));
    }
    let read = |element: &Field| {
        let text = element.as_text().ok_or_else(|| element.expected("a list of rules in quotes"))?;
        text.parse().map_err(|cause| element.error(format!("{cause}, in the rule {text:?}")))
    };
    elements.iter().map(read).collect()
}

/// A rule that could never match is refused, since the user would think that it holds.
impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (subject, pattern) =
            match text.split_once('(').filter(|(name, _)| name.trim().chars().all(char::is_alphabetic)) {
                Some((name, rest)) => (
                    name.trim().parse().map_err(|_| unknown("kind", name, Subject::VARIANTS))?,
                    rest.strip_suffix(')').ok_or("the closing parenthesis is missing")?.trim(),
                ),
                None => (Subject::Shell, text),
            };
        let fault = match subject {
            _ if pattern.is_empty() => "there is no pattern",
            _ if text.len() > LONGEST_RULE => "the pattern is too long",
            Subject::Shell if pattern.contains(|each| "|&;<>()$`'\"\\\n".contains(each)) => {
                "a command must be plain words, with no quotes or operators"
            }
            Subject::Shell if pattern.ends_with(":*") && !pattern.contains(" run ") => {
                "a rule matches the start of a command, so \":*\" must go"
            }
            Subject::Shell if pattern.split_whitespace().next().is_some_and(|program| program.contains('=')) => {
                "a command must start with its program"
            }
            Subject::Read | Subject::Edit
                if pattern.starts_with('$')
                    || (pattern.starts_with('~') && !format!("{pattern}/").starts_with("~/")) =>
            {
                "write the home folder as \"~/\"; variables are not expanded"
            }
            Subject::Fetch if !pattern.chars().all(|each| each.is_ascii_alphanumeric() || "-._*".contains(each)) => {
                "name only a host, such as docs.rs"
            }
            Subject::Read | Subject::Edit => path_glob(pattern, false).map(|_| "")?,
            _ => "",
        };
        if !fault.is_empty() {
            return Err(fault.into());
        }
        let pattern = match subject {
            // Further words always match, so a last star adds nothing.
            Subject::Shell => {
                pattern.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(" *").to_owned()
            }
            _ => pattern.to_owned(),
        };
        Ok(Self { text: text.to_owned(), subject, pattern })
    }
}
