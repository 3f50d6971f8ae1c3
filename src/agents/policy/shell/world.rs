//! What is known of the shell at one point of a line. After a branch there are several possibilities.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Beyond this, only what they have in common is kept.
const MOST_WORLDS: usize = 8;
const MOST_VARIABLES: usize = 64;

/// What it lacks is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct World {
    /// As `pwd` prints it, so with links not resolved.
    pub directory: Option<PathBuf>,
    variables: BTreeMap<Rc<str>, Rc<str>>,
}

impl World {
    pub fn new(directory: Option<PathBuf>, home: Option<&Path>) -> Self {
        Self { directory, ..Self::default() }.with("HOME", home.and_then(Path::to_str))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        if name == "PWD" { self.directory.as_deref()?.to_str() } else { self.variables.get(name).map(|value| &**value) }
    }

    pub fn with(&self, name: &str, value: Option<&str>) -> Self {
        let mut world = self.clone();
        match value.filter(|_| self.variables.len() < MOST_VARIABLES) {
            Some(value) => world.variables.insert(name.into(), value.into()),
            None => world.variables.remove(name),
        };
        world
    }

    pub fn moved(&self, directory: Option<PathBuf>) -> Self {
        Self { directory, variables: self.variables.clone() }
    }

    /// After a command that may have set any of them.
    pub fn without_variables(&self) -> Self {
        Self::new(self.directory.clone(), self.variable("HOME").map(Path::new))
    }

    pub fn in_common(mut self, other: &Self) -> Self {
        self.directory.take_if(|directory| other.directory.as_ref() != Some(directory));
        self.variables.retain(|name, value| other.variables.get(name) == Some(value));
        self
    }
}

pub fn merge(worlds: impl IntoIterator<Item = World>) -> Vec<World> {
    let mut merged: Vec<World> = Vec::new();
    for world in worlds {
        if merged.len() == MOST_WORLDS {
            merged = vec![merged.iter().fold(world, World::in_common)];
        } else if !merged.contains(&world) {
            merged.push(world);
        }
    }
    merged
}

/// The worlds after a command, by its exit status.
#[derive(Clone, Default)]
pub struct Ends {
    pub passed: Vec<World>,
    pub failed: Vec<World>,
}

impl Ends {
    pub fn either(worlds: Vec<World>) -> Self {
        Self { passed: worlds.clone(), failed: worlds }
    }

    pub fn all(self) -> Vec<World> {
        merge(self.passed.into_iter().chain(self.failed))
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            passed: merge(self.passed.into_iter().chain(other.passed)),
            failed: merge(self.failed.into_iter().chain(other.failed)),
        }
    }

    pub fn negated(self) -> Self {
        Self { passed: self.failed, failed: self.passed }
    }

    /// Where `&&` goes on. A branch that seems never to be taken is judged too.
    pub fn onward(&self) -> &[World] {
        if self.passed.is_empty() { &self.failed } else { &self.passed }
    }
}
