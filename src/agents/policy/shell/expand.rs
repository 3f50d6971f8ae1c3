//! Turns one written word into arguments: braces, `~`, then globs against the disk.

use std::path::Path;

use super::Walker;
use super::word::Letter::{self, Bare, Quoted};
use super::word::is_name_character;
use super::world::World;
use crate::agents::policy::budget::STEP;
use crate::agents::policy::deed::{Access, Deed, Origin, Touch, Word, quote};
use crate::agents::policy::paths::entries;
use crate::agents::policy::rules::has_parts;

/// From the braces of one word.
const MOST_CHOICES: usize = 256;

impl Walker {
    pub(super) fn words(&mut self, written: &str, world: &World) -> Vec<Word> {
        // Before a redirection, `{name}` and `{name[index]}` assign to a variable.
        let name = written.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        if name.is_some_and(|name| name.ends_with(']') || !name.is_empty() && name.chars().all(is_name_character)) {
            self.unclear(format!("{} may assign to a variable", quote(written)));
        }
        let Some(letters) = self.budget.spend(STEP + written.len()).and_then(|()| self.letters(written, world, true))
        else {
            return vec![Word::unknown(written)];
        };
        let expand = |choice: Vec<Letter>| {
            self.budget.spend(STEP + choice.len())?;
            self.glob(&at_home(choice, world)?, world)
        };
        let words: Option<Vec<_>> = braces(&letters).and_then(|choices| choices.into_iter().map(expand).collect());
        words.map(|words| words.concat()).unwrap_or_else(|| {
            self.unclear(format!("what {} expands to is not known", quote(written)));
            vec![Word::unknown(written)]
        })
    }

    /// For a place where the shell neither splits nor globs.
    pub(super) fn text(&mut self, written: &str, world: &World) -> Option<String> {
        self.budget.spend(written.len())?;
        let letters = self.letters(written, world, false)?;
        at_home(letters, world).map(|letters| text(&letters))
    }

    /// Matches no less than any shell would: `?` and brackets count as `*`, and `**` as any depth.
    fn glob(&mut self, letters: &[Letter], world: &World) -> Option<Vec<Word>> {
        let whole = Word::written(text(letters));
        let names: Vec<_> = letters.split(|letter| letter.character() == Some('/')).collect();
        if names.iter().all(|name| parts(name).len() == 1) {
            return Some(vec![whole]);
        }
        if self.has_written {
            self.unclear("a glob follows a change to the files");
        }
        let directory = if whole.text.starts_with('/') { Path::new("/") } else { world.directory.as_deref()? };
        let mut found = vec![String::new()];
        for (index, name) in names.iter().enumerate() {
            let slash = if index + 1 < names.len() { "/" } else { "" };
            let (parts, name) = (parts(name), text(name));
            if parts.len() == 1 {
                self.budget.spend(found.len() * (name.len() + 1))?;
                found.iter_mut().for_each(|path| *path += &format!("{name}{slash}"));
                continue;
            }
            found = self.matches(directory, found, &name, &parts, slash)?;
        }
        found.retain(|path| !path.is_empty() && directory.join(path).symlink_metadata().is_ok());
        found.sort();
        self.budget.spend(found.len() * STEP)?;
        // A file's name could become an option.
        (!found.iter().any(|path| path.starts_with('-'))).then_some(())?;
        let may_stay = found.is_empty() || letters.iter().any(|letter| matches!(letter, Bare('?' | '[')));
        let whole = may_stay.then_some(whole.text);
        Some(found.into_iter().chain(whole).map(|text| Word { text, origin: Origin::Matched }).collect())
    }

    /// The entries of these folders that match one name of a glob.
    fn matches(
        &mut self,
        directory: &Path,
        mut starts: Vec<String>,
        name: &str,
        parts: &[String],
        slash: &str,
    ) -> Option<Vec<String>> {
        // zsh follows links for three stars.
        (!name.contains("***")).then_some(())?;
        let (deep, mut found) = (name == "**" && !slash.is_empty(), Vec::new());
        let is_match = |entry: &str| has_parts(parts, entry) && (name.starts_with('.') || !entry.starts_with('.'));
        while let Some(start) = starts.pop() {
            let folder = directory.join(&start);
            self.budget.spend(start.len())?;
            // Before version 5.2, bash matches these two.
            found.extend(
                [".", ".."].into_iter().filter(|dots| is_match(dots)).map(|dots| format!("{start}{dots}{slash}")),
            );
            for entry in
                entries(&folder, &self.budget)?.iter().filter(|entry| is_match(&entry.file_name().to_string_lossy()))
            {
                let (path, kind) = (format!("{start}{}{slash}", entry.file_name().to_str()?), entry.file_type().ok()?);
                if deep && kind.is_dir() {
                    starts.push(path);
                } else if slash.is_empty() || !kind.is_file() {
                    found.push(path);
                }
            }
            self.deeds.push(Deed::Pass(Touch { path: Some(folder), access: Access::Look }));
            found.extend(deep.then_some(start));
        }
        Some(found)
    }
}

fn text(letters: &[Letter]) -> String {
    letters.iter().filter_map(|letter| letter.character()).collect()
}

/// The plain text between the wildcards of one name.
fn parts(name: &[Letter]) -> Vec<String> {
    let open = name.iter().position(|letter| *letter == Bare('['));
    let close = name.iter().rposition(|letter| *letter == Bare(']'));
    let name = match open.zip(close).filter(|(open, close)| open < close) {
        Some((open, close)) => [&name[..open], &[Bare('*')], &name[close + 1..]].concat(),
        None => name.to_vec(),
    };
    name.split(|letter| matches!(letter, Bare('*' | '?'))).map(text).collect()
}

/// Only lists that are not nested and ranges of plain numbers, since shells differ on the rest.
fn braces(letters: &[Letter]) -> Option<Vec<Vec<Letter>>> {
    let open = letters.iter().position(|letter| *letter == Bare('{'));
    let close = letters.iter().rposition(|letter| *letter == Bare('}'));
    let between = open.zip(close).and_then(|(open, close)| letters.get(open..close)).unwrap_or_default();
    if !between.contains(&Bare(',')) && !text(between).contains("..") {
        return Some(vec![letters.to_vec()]);
    }
    let mut groups = letters.split(|letter| *letter == Bare('{'));
    let mut words = vec![groups.next()?.to_vec()];
    for group in groups {
        let [inner, after] = group.split(|letter| *letter == Bare('}')).collect::<Vec<_>>()[..] else { return None };
        let choices: Vec<Vec<Letter>> = if inner.contains(&Bare(',')) {
            inner.split(|letter| *letter == Bare(',')).map(<[_]>::to_vec).collect()
        } else {
            let range = inner.iter().all(|letter| matches!(letter, Bare(_))).then(|| text(inner))?;
            let number = |text: &str| text.parse::<u8>().ok().filter(|number| number.to_string() == text);
            let (first, last) = range.split_once("..")?;
            (number(first)?..=number(last)?).map(|number| number.to_string().chars().map(Bare).collect()).collect()
        };
        (1..=MOST_CHOICES).contains(&(words.len() * choices.len())).then_some(())?;
        words =
            words.iter().flat_map(|word| choices.iter().map(move |choice| [word, choice, after].concat())).collect();
    }
    // bash drops an empty word, and zsh keeps it.
    words.iter().all(|word| !word.is_empty()).then_some(words)
}

fn at_home(letters: Vec<Letter>, world: &World) -> Option<Vec<Letter>> {
    // zsh looks past empty quotes.
    let first = letters.iter().position(|letter| *letter != Letter::Nothing).unwrap_or(0);
    match &letters[first..] {
        [Bare('~'), rest @ ..] if first == 0 && matches!(rest, [] | [Bare('/'), ..]) => {
            Some(world.variable("HOME")?.chars().map(Quoted).chain(rest.iter().copied()).collect())
        }
        [Bare('=')] | [Bare('='), Bare('=')] => Some(letters),
        // In zsh `=name` is the path of a program.
        [Bare('~' | '='), ..] => None,
        _ if letters.windows(2).any(|pair| matches!(pair, [Bare('=' | ':'), Bare('~')])) => None,
        _ => Some(letters),
    }
}
