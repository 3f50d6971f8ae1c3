//! Which files Muster itself reads or writes for an agent. No CLI asks the user about those.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Policy;
use super::paths::resolve;
use super::places::{Kind, Places};

/// A path with no link and no `..` in it.
pub struct Located {
    pub root: PathBuf,
    pub relative: PathBuf,
}

impl Located {
    pub fn path(&self) -> PathBuf {
        self.root.join(&self.relative)
    }
}

impl Policy {
    /// Fails for a file outside the roots, and for configuration, which no level lets an agent touch unasked.
    pub fn locate(&self, path: &Path, writes: bool) -> Result<Located> {
        let real = resolve(path).context("the path is too long, or its links lead nowhere")?;
        let places = Places::new(self);
        let relative = places.relative(&real).filter(|_| places.is_inside(&real));
        let relative = relative.with_context(|| format!("{real:?} is outside your folders {:?}", places.roots))?;
        let is_free = places.configuration(&real).is_none_or(|kind| kind == Kind::Steering && !writes);
        ensure!(is_free, "{real:?} is configuration of git, an agent or Muster");
        let root = real.ancestors().nth(relative.iter().count()).unwrap_or(&real).into();
        Ok(Located { root, relative: relative.into() })
    }
}
