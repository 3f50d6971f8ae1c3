//! The single things that a tool call does.

use std::path::{Path, PathBuf};

/// In characters, for what a reason quotes.
const LONGEST_QUOTE: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Deed {
    /// One command. `doubt` says why it is not known to be read-only.
    Run {
        words: Vec<Word>,
        doubt: Option<String>,
        touches: Vec<Touch>,
    },
    /// A command that matters only to deny rules, such as the `timeout` around another.
    Suspect(Vec<Word>),
    /// Words of text that could not be parsed. A command may start at any of them.
    Rough(Vec<Word>),
    Touch(Touch),
    /// A touch that does nothing by itself, such as `cd`. Inside the worktree it needs no rule.
    Pass(Touch),
    Fetch(String),
    Mcp(String, String),
    Tool(String),
    /// Understood well enough for `full`, and not for `safe` or an allow rule.
    Unclear(String),
    /// Never approved.
    Unreadable(String),
}

/// An argument, after the shell's expansions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// As it was written, where the value is not known.
    pub text: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Written,
    /// By a glob. The shell may match fewer or order them differently, so such a word's place tells nothing.
    Matched,
    /// Only running the line would tell. It may become any number of words.
    Unknown,
}

impl Word {
    pub fn written(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: Origin::Written }
    }

    pub fn unknown(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: Origin::Unknown }
    }

    pub fn value(&self) -> Option<&str> {
        (self.origin != Origin::Unknown).then_some(&self.text)
    }

    /// For a place that gives a word its meaning, such as a program's or a subcommand's.
    pub fn literal(&self) -> Option<&str> {
        (self.origin == Origin::Written).then_some(&self.text)
    }

    pub fn has_short_option(&self, letter: char) -> bool {
        self.text.starts_with('-') && !self.text.starts_with("--") && self.text.contains(letter)
    }

    /// The program that it names, whatever its folder and letter case.
    pub fn program(&self) -> Option<String> {
        self.literal()?.rsplit('/').next().map(str::to_lowercase)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    /// Absolute, and not yet resolved. `None` where only running the line would tell.
    pub path: Option<PathBuf>,
    pub access: Access,
}

impl Touch {
    pub fn new(access: Access, directory: Option<&Path>, path: Option<impl AsRef<Path>>) -> Self {
        let path = path.and_then(|path| match path.as_ref() {
            path if path.is_absolute() => Some(path.to_owned()),
            path => Some(directory?.join(path)),
        });
        Self { path, access }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Names and sizes, but no content.
    Look,
    Read,
    /// Reads all that is below it.
    Search,
    /// As `Search`, and follows the symbolic links that it meets.
    SearchLinks,
    /// An argument of a program whose ways are not known. It may be no path at all.
    Mention,
    /// By the CLI's own editing tool.
    Edit,
    /// By a shell line.
    Write,
    /// Takes all that is below it too.
    Remove,
}

impl Access {
    pub fn changes(self) -> bool {
        matches!(self, Self::Edit | Self::Write | Self::Remove)
    }
}

/// For a reason: short, and in backquotes.
pub fn quote(text: impl std::fmt::Display) -> String {
    format!("`{}`", crate::model::approval::shortened(&text.to_string(), LONGEST_QUOTE))
}

pub fn quote_command(words: &[Word]) -> String {
    quote(words.iter().take(LONGEST_QUOTE).map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "))
}
