//! What a path really names, and what lies below it.

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::budget::{Budget, ENTRY};

/// Linux refuses more of either.
const MOST_LINKS: usize = 40;
pub const LONGEST_PATH: usize = 4096;

/// Follows links and `..` as the kernel does. Parts that do not exist yet stay as they are.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    let (mut real, mut links) = (PathBuf::new(), 0);
    (path.as_os_str().len() <= LONGEST_PATH).then_some(())?;
    follow(&mut real, path, &mut links).map(|()| real)
}

fn follow(real: &mut PathBuf, path: &Path, links: &mut usize) -> Option<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::RootDir | Component::Prefix(_) => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                // These lead elsewhere for the agent than for this process.
                if real == Path::new("/proc/self") || real == Path::new("/proc/thread-self") {
                    return None;
                }
                // What cannot be read as a link here cannot be followed by the agent either.
                if let Ok(target) = fs::read_link(&real) {
                    *links += 1;
                    (*links <= MOST_LINKS).then(|| real.pop())?;
                    follow(real, &target, links)?;
                }
            }
        }
    }
    Some(())
}

/// Takes `..` out by the text alone, as `cd` and most editing tools do.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

/// The form in which a file system that ignores letter case compares names.
pub fn folded(name: impl AsRef<OsStr>) -> String {
    let ignored = |each: &char| matches!(each, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    name.as_ref().to_string_lossy().to_uppercase().to_lowercase().chars().filter(|each| !ignored(each)).collect()
}

/// Empty for what is no folder, or is closed to the user. `None` where it cannot be told.
pub fn entries(folder: &Path, budget: &Budget) -> Option<Vec<DirEntry>> {
    budget.spend(ENTRY)?;
    match fs::read_dir(folder) {
        Ok(entries) => entries.map(|entry| budget.spend(ENTRY).and(entry.ok())).collect(),
        Err(error) => {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied)
                .then(Vec::new)
        }
    }
}

pub enum Below {
    Nothing,
    Found(PathBuf),
    TooMuch,
}

/// The first path under a resolved folder that is `wanted`. With `links`, their targets are looked through too.
pub fn find_below(folder: &Path, links: bool, budget: &Budget, wanted: impl Fn(&Path) -> bool) -> Below {
    let (mut waiting, mut seen) = (vec![folder.to_owned()], std::collections::HashSet::new());
    while let Some(folder) = waiting.pop() {
        let Some(entries) = entries(&folder, budget) else { return Below::TooMuch };
        for entry in entries {
            let Ok(kind) = entry.file_type() else { return Below::TooMuch };
            let followed = links && kind.is_symlink();
            let Some(path) = (if followed { resolve(&entry.path()) } else { Some(entry.path()) }) else {
                return Below::Found(entry.path());
            };
            if wanted(&path) {
                return Below::Found(path);
            }
            if kind.is_dir() || (followed && seen.insert(path.clone())) {
                waiting.push(path);
            }
        }
    }
    Below::Nothing
}
