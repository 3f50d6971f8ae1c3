//! Finds the files that a read-only program's arguments name.

use std::path::Path;

use self::Operands::*;
use super::options::{self, Arguments};
use super::{languages, touch};
use crate::agents::policy::deed::{Access, Origin, Touch, Word, quote};

pub struct Manual {
    pub names: &'static str,
    pub operands: Operands,
    pub options: &'static [&'static str],
}

pub const fn manual(names: &'static str, operands: Operands, options: &'static [&'static str]) -> Manual {
    Manual { names, operands, options }
}

/// What a read-only program makes of the arguments that are not options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    Nothing,
    Text,
    /// Names to look up in `PATH`.
    Programs,
    /// Any other operand sets the clock.
    DateFormat,
    /// Patterns after `--list`. Without that, one would be created.
    Listing,
    Names,
    Files,
    /// A second would be written.
    OneFile,
    /// Files or folders, with links followed.
    Compared,
    Grep,
    Ripgrep,
    GitGrep,
    Sed,
    Awk,
    Jq,
}

impl Manual {
    /// Fails with why these arguments are not known to be read-only.
    pub fn touches(&self, words: &[Word], directory: Option<&Path>) -> Result<Vec<Touch>, String> {
        let arguments = options::sort(self.options, words)?;
        if let Some(word) = self.refused(&arguments) {
            return Err(format!("the argument {} is not known to be read-only", quote(&word.text)));
        }
        let takes_script =
            matches!(self.operands, Grep | Ripgrep | GitGrep | Sed | Awk | Jq) && !self.has_script(&arguments);
        let (script, files) = arguments.operands.split_at(usize::from(takes_script).min(arguments.operands.len()));
        self.check_scripts(script.first().copied(), &arguments)?;

        let access = self.access(&arguments);
        let is_text = matches!(self.operands, Text | Programs | DateFormat | Listing);
        let is_matched = |word: &&&Word| word.origin == Origin::Matched;
        let named = files.iter().filter(|word| !is_text || is_matched(word)).chain(script.iter().filter(is_matched));
        // These take options anywhere on every system.
        let late = arguments.late.iter().filter(|_| !is_text && !matches!(self.operands, Grep | Ripgrep | GitGrep));
        let mut touches: Vec<_> = named.chain(late).filter_map(|word| touch(access, word, directory)).collect();
        touches.extend(arguments.files.iter().filter_map(|word| touch(Access::Read, word, directory)));
        let may_name_none = files.is_empty() || script.iter().any(|word| is_matched(&word));
        if may_name_none && access != Access::Read && !is_text {
            touches.push(Touch::new(access, directory, Some("")));
        }
        Ok(touches)
    }

    fn refused<'a>(&self, arguments: &Arguments<'a>) -> Option<&'a Word> {
        let mut operands = arguments.operands.iter();
        let refused = match self.operands {
            Nothing => operands.next(),
            Programs => operands.find(|word| word.text.contains('/')),
            DateFormat => operands.find(|word| !word.text.starts_with('+')).or(arguments.late.first()),
            Listing if !arguments.has("-l --list") => operands.next(),
            OneFile => operands.nth(1).or(arguments.late.first()),
            // Where `-e` comes too late, the first operand is the script.
            Sed if self.has_script(arguments) => arguments.late.first(),
            _ => None,
        };
        refused.copied()
    }

    /// Whether an option takes the place of the pattern or script.
    fn has_script(&self, arguments: &Arguments) -> bool {
        self.operands != Jq && arguments.has("-e --regexp --expression -f --file --files --type-list")
    }

    fn check_scripts(&self, operand: Option<&Word>, arguments: &Arguments) -> Result<(), String> {
        let is_plain = match self.operands {
            Sed => languages::is_plain_sed,
            Awk => languages::is_plain_awk,
            Jq => languages::is_plain_jq,
            _ => return Ok(()),
        };
        // Here only values from a glob are among the files.
        arguments.files.iter().try_for_each(|word| options::literal(word).map(drop))?;
        let mut scripts =
            arguments.values("-e --expression").into_iter().chain(operand.map(options::literal).transpose()?);
        match scripts.find(|script| !is_plain(script)) {
            Some(script) => Err(format!("the script {} is not known to be read-only", quote(script))),
            None => Ok(()),
        }
    }

    fn access(&self, arguments: &Arguments) -> Access {
        match self.operands {
            Nothing | Text | Programs | DateFormat | Listing | Names => Access::Look,
            Grep if arguments.has("-R --dereference-recursive") => Access::SearchLinks,
            Grep if arguments.has("-r --recursive") => Access::Search,
            Ripgrep if arguments.has("-L --follow") => Access::SearchLinks,
            Ripgrep | GitGrep => Access::Search,
            Compared => Access::SearchLinks,
            Files | OneFile | Grep | Sed | Awk | Jq => Access::Read,
        }
    }
}
