//! Programs whose arguments are a small language of their own, and the part of each language that only reads.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::options::{is_number, known_value, literal};
use super::table::{FIND_FLAGS, FIND_VALUES};
use super::{lists, touch};
use crate::agents::policy::deed::{Access, Touch, Word, quote};

/// Addresses with `p`, `d`, `q`, `n`, `=` or `s`. Not `e`, `r` or `w`, as a command or as a flag.
static SED_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    // Versions of sed differ on a delimiter in brackets.
    let pattern = |end: char| {
        let member = |also| format!(r"(?:\[:[a-z]+:\]|[^\]\[{end}\n{also}])");
        format!(r"(?:[^{end}\\\[\n]|\\[^\nc]|\[\^?{}{}*\])*", member("^"), member(""))
    };
    let address = format!(r"(?:[0-9]+(?:~[0-9]+)?|\+[0-9]+|\$|/{}/I?)", pattern('/'));
    let substitution = |end| format!(r"s[{end}]{}[{end}](?:[^{end}\\\n]|\\[^\nc])*[{end}][gpiI0-9]*", pattern(end));
    let substitutions = ['/', '|', '#'].map(substitution).join("|");
    let place = format!(r" *(?:{address}(?:, *{address})?)? *!? *");
    let command = format!(r"(?:{place}\{{)*{place}(?:[pdqnN=]|{substitutions})? *(?:\}} *)*");
    Regex::new(&format!(r"\A{command}(?:[;\n]{command})*\z")).expect("the pattern is fixed")
});

pub fn is_plain_sed(script: &str) -> bool {
    SED_SCRIPT.is_match(script)
}

/// No commands, other files or environment. A `>` can redirect only after `print`.
pub fn is_plain_awk(program: &str) -> bool {
    let forbidden = "system getline extension ENVIRON ARGV ARGC SYMTAB PROCINFO @ | \\\n \\\r";
    let program = program.replace("||", " ");
    !forbidden.split(' ').any(|word| program.contains(word))
        && program.split_once("print").is_none_or(|(_, after)| !after.contains('>'))
}

/// No environment, and no other files.
pub fn is_plain_jq(filter: &str) -> bool {
    !["env", "ENV", "import", "include", "modulemeta"].iter().any(|word| filter.contains(word))
}

pub fn find(arguments: &[Word], directory: Option<&Path>) -> Result<Vec<Touch>, String> {
    let is_start = |word: &&Word| !word.text.starts_with('-') && !lists("( ) ! ,", &word.text);
    let (starts, expression) = arguments.split_at(arguments.iter().take_while(is_start).count());
    let here = [Word::written(".")];
    let starts = if starts.is_empty() { &here } else { starts };
    let mut touches: Vec<_> = starts.iter().filter_map(|word| touch(Access::Look, word, directory)).collect();
    let mut words = expression.iter();
    while let Some(word) = words.next() {
        match known_value(word)? {
            flag if lists(FIND_FLAGS, flag) => {}
            "-newer" => touches.extend(words.next().and_then(|word| touch(Access::Look, word, directory))),
            name if lists(FIND_VALUES, name) => drop(words.next().map(known_value).transpose()?),
            other => return Err(format!("{} is not known to be read-only in `find`", quote(other))),
        }
    }
    Ok(touches)
}

/// zsh evaluates what is compared as a number, and either shell the name after `-v`.
pub fn test(arguments: &[Word], directory: Option<&Path>) -> Result<Vec<Touch>, String> {
    let values = arguments.iter().map(literal).collect::<Result<Vec<_>, _>>()?;
    let values = values.strip_suffix(&["]"]).unwrap_or(&values);
    match values.strip_prefix(&["!"]).unwrap_or(values) {
        [only] if !only.starts_with('-') => Ok(Vec::new()),
        [] | ["-n" | "-z", _] | [_, "=" | "==" | "!=", _] => Ok(Vec::new()),
        [flag, path] if lists("-L -d -e -f -h -r -s -w -x", flag) => {
            Ok(vec![Touch::new(Access::Look, directory, Some(path))])
        }
        [left, flag, right] if lists("-eq -ge -gt -le -lt -ne", flag) && is_number(left) && is_number(right) => {
            Ok(Vec::new())
        }
        _ => Err("this form of `test` is not known to be read-only".into()),
    }
}

/// `-v` and `%n` assign, and zsh evaluates the argument of a number.
pub fn printf(arguments: &[Word]) -> Result<Vec<Touch>, String> {
    let arguments = arguments.strip_prefix(&[Word::written("--")]).unwrap_or(arguments);
    let Some((format, values)) = arguments.split_first() else { return Ok(Vec::new()) };
    let format = literal(format)?;
    let numbers = values.iter().all(|word| word.value().is_some_and(is_number));
    let is_plain = |conversion: &str| {
        let kind = conversion.trim_start_matches(|each: char| each.is_ascii_digit() || "-.".contains(each));
        kind.starts_with('s') || (numbers && kind.starts_with(['d', 'x', 'f']))
    };
    // zsh reads escapes first, so one could spell a `%`.
    let hides = ["\\x", "\\u", "\\U", "\\0", "\\4"].iter().any(|escape| format.contains(escape));
    if format.starts_with("-v") || hides || !format.split("%%").flat_map(|part| part.split('%').skip(1)).all(is_plain) {
        return Err("this form of `printf` is not known to be read-only".into());
    }
    Ok(Vec::new())
}
