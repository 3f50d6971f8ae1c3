//! Reads the quotes, variables and substitutions of one word.
//!
//! The parser's own reader of words takes exponential time on some input. This one also checks the tokenizer:
//! where the two disagree about what is quoted, the line is not approved.

use brush_parser::ast;

use super::Walker;
use super::parse::{ambiguous, parse};
use super::world::World;
use crate::agents::policy::deed::quote;

/// What a byte costs in the search for a substitution's end, which parses the same text again and again.
const ATTEMPT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Letter {
    /// Braces, `~` and globs act on it.
    Bare(char),
    Quoted(char),
    /// An empty pair of quotes, which still makes a word, and keeps a `~` after it from acting.
    Nothing,
}

impl Letter {
    pub fn character(self) -> Option<char> {
        match self {
            Self::Bare(character) | Self::Quoted(character) => Some(character),
            Self::Nothing => None,
        }
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl Walker {
    /// Judges the commands inside it. `None` where its value is known only when the line runs.
    pub(super) fn letters(&mut self, word: &str, world: &World, splits: bool) -> Option<Vec<Letter>> {
        let (mut rest, mut letters, mut known, mut quoted) = (word, Vec::new(), true, false);
        while let Some(character) = take(&mut rest) {
            match character {
                '"' => {
                    quoted = !quoted;
                    letters.push(Letter::Nothing);
                }
                '\'' if !quoted => {
                    let Some((text, after)) = rest.split_once('\'') else { return self.disagree() };
                    letters.extend(text.chars().map(Letter::Quoted).chain([Letter::Nothing]));
                    rest = after;
                }
                '\\' if quoted && !rest.starts_with(['$', '`', '"', '\\']) => letters.push(Letter::Quoted('\\')),
                '\\' => letters.extend(take(&mut rest).map(Letter::Quoted)),
                '$' if !quoted && rest.starts_with('\'') => {
                    let Some(end) = closing(&rest[1..], '\'') else { return self.disagree() };
                    let text = unescape(&rest[1..=end]);
                    known &= text.is_some();
                    letters.extend(text.unwrap_or_default().chars().map(Letter::Quoted).chain([Letter::Nothing]));
                    rest = &rest[end + 2..];
                }
                '$' if is_plain_dollar(rest, quoted) => letters.push(Letter::Quoted('$')),
                '$' | '`' => {
                    let value = self.expansion(character, &mut rest, world)?;
                    // Braces act before variables do, so they can change which one is meant.
                    let is_stable = |value: &String| {
                        let is_split = value.is_empty() || value.contains([' ', '\t', '\n', '*', '?', '[', '\\', '(']);
                        quoted || !splits || !(is_split || rest.starts_with(['{', ',', '}']))
                    };
                    let value = value.filter(is_stable);
                    if value.is_none() && splits && !quoted {
                        self.unclear(format!("{} is split and globbed when the line runs", quote(word)));
                    }
                    known &= value.is_some();
                    self.budget.spend(value.as_ref().map_or(0, String::len))?;
                    letters.extend(value.unwrap_or_default().chars().map(Letter::Quoted).chain([Letter::Nothing]));
                }
                _ if quoted => letters.push(Letter::Quoted(character)),
                ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>' => return self.disagree(),
                _ => letters.push(Letter::Bare(character)),
            }
        }
        if quoted { self.disagree() } else { known.then_some(letters) }
    }

    fn disagree<T>(&mut self) -> Option<T> {
        self.unreadable(ambiguous());
        None
    }

    /// Reads what follows `$` or a backquote, and gives its value if that is known.
    /// The outer `None` says that the rest of the word has been dealt with.
    fn expansion(&mut self, opener: char, rest: &mut &str, world: &World) -> Option<Option<String>> {
        if opener == '`' || (rest.starts_with('(') && !rest.starts_with("((")) {
            return self.substitution(opener, rest, world);
        }
        let Some((name, after)) = variable(rest) else {
            if rest.starts_with("{}") {
                return self.disagree();
            }
            self.arithmetic(rest, world);
            return None;
        };
        *rest = after;
        let value = world.variable(name).map(str::to_owned);
        if value.is_none() && name != "?" {
            self.unclear(format!("the value of {} is not known", quote(format_args!("${name}"))));
        }
        Some(value)
    }

    fn substitution(&mut self, opener: char, rest: &mut &str, world: &World) -> Option<Option<String>> {
        let text = *rest;
        let found = if opener == '`' {
            let body = closing(text, '`').map(|end| &text[..end]).filter(|body| !body.contains('\\'));
            body.and_then(|body| Some((body.len(), self.budget.spend(body.len()).and_then(|()| parse(body).ok())?)))
        } else {
            // It ends at the first parenthesis that completes a command.
            let ends = text.match_indices(')').map_while(|(end, _)| self.budget.spend(end * ATTEMPT).map(|()| end));
            ends.into_iter().find_map(|end| Some((end, parse(&text[..=end]).ok()?)))
        };
        let Some((end, program)) = found else {
            self.unreadable("a substitution cannot be parsed");
            return None;
        };
        *rest = &text[end + 1..];
        let body = text[usize::from(opener == '$')..end].trim();
        if body == "pwd" {
            return Some(world.variable("PWD").map(str::to_owned));
        }
        if let Some(document) = quoted_document(&program).filter(|_| opener == '$') {
            self.check_document(document);
            return Some(Some(document.doc.value.trim_end_matches('\n').to_owned()));
        }
        self.program(&program, world);
        Some(None)
    }

    /// For arithmetic and for parameters with operators, either of which can assign and run commands.
    pub(super) fn arithmetic(&mut self, text: &str, world: &World) {
        self.unclear(format!("the expansion in {} is not understood", quote(text)));
        self.substitutions(text, world);
    }

    /// Judges the expansions in text where quotes may mean nothing, such as a here-document.
    pub(super) fn substitutions(&mut self, mut rest: &str, world: &World) {
        while let Some(character) = take(&mut rest) {
            match character {
                '\\' => drop(take(&mut rest)),
                '$' if is_plain_dollar(rest, true) => {}
                '$' if variable(rest).is_none() && (!rest.starts_with('(') || rest.starts_with("((")) => {
                    self.unclear("an expansion is not understood");
                }
                '$' | '`' if self.expansion(character, &mut rest, world).is_none() => return,
                _ => {}
            }
        }
    }
}

fn take(rest: &mut &str) -> Option<char> {
    let mut characters = rest.chars();
    let first = characters.next();
    *rest = characters.as_str();
    first
}

/// Whether a `$` before this text stands for itself, in zsh too.
fn is_plain_dollar(rest: &str, quoted: bool) -> bool {
    rest.chars().next().is_none_or(|next| " \t\n/.,:;|&)]%\\<>".contains(next) || (quoted && "\"'".contains(next)))
}

/// `name` or `{name}`, and what follows it.
fn variable(text: &str) -> Option<(&str, &str)> {
    let length = |text: &str| match text.find(|each| !is_name_character(each)).unwrap_or(text.len()) {
        0 => text.starts_with(['?', '@', '*', '$', '!']).then_some(1),
        length => Some(length),
    };
    if let Some(inner) = text.strip_prefix('{') {
        let (name, after) = inner.split_at(length(inner)?);
        return Some((name, after.strip_prefix('}')?));
    }
    let (name, after) = text.split_at(length(text)?);
    // In zsh these begin a subscript and a modifier.
    let modifies =
        after.strip_prefix(':').is_some_and(|next| next.starts_with(|each: char| each.is_alphabetic() || each == '&'));
    (!after.starts_with('[') && !modifies).then_some((name, after))
}

/// The offset of the first `closer` that no backslash escapes.
fn closing(text: &str, closer: char) -> Option<usize> {
    let mut escaped = false;
    text.find(|each| {
        let closes = each == closer && !escaped;
        escaped = each == '\\' && !escaped;
        closes
    })
}

/// The text of `$'...'`, where it has only the common escapes.
fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some(character) = take(&mut rest) {
        let (radix, most) = match rest.chars().next().filter(|_| character == '\\') {
            None => {
                text.push(character);
                continue;
            }
            Some('x') => take(&mut rest).map(|_| (16, 2))?,
            Some('0'..='7') => (8, 3),
            Some(_) => {
                text.push(char::from(b"\n\t\r\\'\""["ntr\\'\"".find(take(&mut rest)?)?]));
                continue;
            }
        };
        let (digits, after) = rest.split_at(rest.chars().take(most).take_while(|each| each.is_digit(radix)).count());
        text.push(u8::from_str_radix(digits, radix).ok().filter(|code| (1..128).contains(code))?.into());
        rest = after;
    }
    Some(text)
}

/// `$(cat <<'EOF' ...)`, which is how agents quote a commit message.
fn quoted_document(program: &ast::Program) -> Option<&ast::IoHereDocument> {
    fn only(list: &ast::CompoundList) -> Option<&ast::Command> {
        let [ast::CompoundListItem(chain, _)] = &list.0[..] else { return None };
        let [command] = &chain.first.seq[..] else { return None };
        chain.additional.is_empty().then_some(command)
    }
    let [list] = &program.complete_commands[..] else { return None };
    let ast::Command::Compound(ast::CompoundCommand::Subshell(subshell), None) = only(list)? else { return None };
    let ast::Command::Simple(command) = only(&subshell.list)? else { return None };
    let [ast::CommandPrefixOrSuffixItem::IoRedirect(ast::IoRedirect::HereDocument(None, document))] =
        &command.suffix.as_ref()?.0[..]
    else {
        return None;
    };
    (command.prefix.is_none() && command.word_or_name.as_ref()?.value == "cat" && !document.requires_expansion)
        .then_some(document)
}
