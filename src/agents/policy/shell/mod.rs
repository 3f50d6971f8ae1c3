//! Takes a shell line apart into deeds, without running any of it.
//!
//! The line may go to bash or to zsh. What the two read differently counts as not understood.

mod command;
mod expand;
mod parse;
mod walk;
mod word;
mod world;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::world::World;
use super::budget::Budget;
use super::deed::{Access, Deed, Touch, Word};
use super::programs;

/// In bytes. A line that is too long to parse is still scanned for denied commands, up to this length.
pub const LONGEST_SCANNED: usize = 1 << 20;
/// Of one text that is scanned. Each costs some calls to the kernel.
const MOST_ROUGH_PATHS: usize = 4000;

pub fn deeds(line: &str, directory: Option<PathBuf>, home: Option<&Path>) -> Vec<Deed> {
    let start = World::new(directory.clone(), home);
    let deeds = vec![Deed::Pass(Touch { path: directory, access: Access::Look })];
    let mut walker = Walker { deeds, budget: Budget::new(), depth: 0, has_written: false, needs_scan: false };
    walker.script(line, &start);
    if walker.budget.is_spent() {
        walker.unreadable("the line does too much to follow");
    }
    if walker.needs_scan && line.len() <= LONGEST_SCANNED {
        walker.scan(line, &start);
    }
    walker.deeds
}

struct Walker {
    deeds: Vec<Deed>,
    budget: Budget,
    /// Of scripts and commands within others.
    depth: usize,
    /// The disk is no longer as it is now, so globs may match more.
    has_written: bool,
    /// Some of the line runs as commands that the parser has not seen.
    needs_scan: bool,
}

impl Walker {
    fn unclear(&mut self, cause: impl Into<String>) {
        self.deeds.push(Deed::Unclear(cause.into()));
    }

    fn unreadable(&mut self, cause: impl Into<String>) {
        self.needs_scan = true;
        self.deeds.push(Deed::Unreadable(cause.into()));
    }

    /// Shows the deny rules text that cannot be parsed, as if nothing in it were quoted.
    fn scan(&mut self, text: &str, world: &World) {
        let text = text.replace("\\\n", "").replace(['\'', '"', '\\'], "");
        let mut seen = HashSet::new();
        for command in text.split([';', '&', '|', '(', ')', '`', '\n']) {
            let words = command.split([' ', '\t', '<', '>', ',', '[', ']', '{', '}']).filter(|word| !word.is_empty());
            for word in words.clone() {
                if seen.len() < MOST_ROUGH_PATHS && seen.insert(word) {
                    let at_home =
                        word.strip_prefix("~/").and_then(|rest| Some(format!("{}/{rest}", world.variable("HOME")?)));
                    let word = Word::written(at_home.unwrap_or_else(|| word.into()));
                    self.deeds.extend(programs::mentions(&word, world.directory.as_deref()).map(Deed::Touch));
                }
            }
            self.deeds.push(Deed::Rough(words.map(Word::written).collect()));
        }
    }
}
