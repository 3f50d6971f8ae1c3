//! Holds the import rules of `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// A module may import only from those before it.
const LAYERS: [&str; 18] = [
    "base",
    "model",
    "config",
    "protocol",
    "term",
    "editor",
    "host",
    "client",
    "store",
    "git",
    "agents",
    "library",
    "team",
    "bridges",
    "autopilot",
    "daemon",
    "gui",
    "cli",
];

/// What the window and the command line must ask for through `client`.
const BEHIND_THE_DAEMON: [&str; 8] = ["store", "git", "agents", "library", "team", "bridges", "autopilot", "daemon"];

/// A name, and the only modules that may use it.
const SOLE_USERS: [(&str, &[&str]); 12] = [
    ("alacritty_terminal", &["term"]),
    ("ropey", &["editor"]),
    ("tree_sitter", &["editor"]),
    ("portable_pty", &["host"]),
    ("russh", &["host"]),
    ("target_os", &["host", "gui"]),
    ("gix", &["git"]),
    ("wgpu", &["gui"]),
    ("glyphon", &["gui"]),
    ("swash", &["gui"]),
    ("winit", &["gui"]),
    ("clap", &["cli"]),
];

/// The modules that work on bytes alone, and the parts of the standard library that they must not use.
const WITHOUT_IO: [&str; 2] = ["term", "editor"];
const IO: [&str; 3] = ["fs", "net", "process"];

/// The first segment of each path that starts with `root`, looking inside `{...}` too.
fn imported<'a>(code: &'a str, root: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (start, _) in code.match_indices(root) {
        let rest = &code[start + root.len()..];
        let (mut depth, mut starts_path) = (0, true);
        for (index, character) in rest.char_indices() {
            match character {
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' => starts_path = depth == 1,
                _ if starts_path && !character.is_whitespace() => {
                    names.extend(rest[index..].split(|next: char| !next.is_alphanumeric() && next != '_').next());
                    starts_path = false;
                }
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    names
}

/// The rules that a file breaks. Its path starts inside `src`.
fn faults(path: &Path, source: &str) -> Vec<String> {
    let modules: Vec<_> = path.iter().filter_map(|part| part.to_str()?.split('.').next()).collect();
    let module = modules[0];
    let Some(layer) = LAYERS.iter().position(|name| *name == module) else {
        return if matches!(module, "lib" | "main") { Vec::new() } else { vec![format!("{module} has no layer")] };
    };
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");

    // `cfg!` only picks a value, such as the default keymap, and both of its branches compile everywhere.
    let code = code.replace("cfg!(target_os", "");

    // Enough steps of `super` reach the crate's root too.
    let depth = modules.iter().filter(|name| **name != "mod").count();
    let mut faults = Vec::new();
    for name in [imported(&code, "crate::"), imported(&code, &"super::".repeat(depth))].concat() {
        if LAYERS[layer + 1..].contains(&name) || matches!(module, "gui" | "cli") && BEHIND_THE_DAEMON.contains(&name) {
            faults.push(format!("{module} imports {name}"));
        }
    }
    for (name, _) in SOLE_USERS.iter().filter(|(name, users)| !users.contains(&module) && code.contains(name)) {
        if Regex::new(&format!(r"\b{name}(::|;| as | =)")).expect("a valid pattern").is_match(&code) {
            faults.push(format!("{module} uses {name}"));
        }
    }
    if WITHOUT_IO.contains(&module) && !modules.iter().any(|name| name.ends_with("tests")) {
        let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        let io = imported(product, "std::").into_iter().filter(|name| IO.contains(name));
        faults.extend(io.map(|name| format!("{module} uses std::{name}")));
    }
    faults
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).expect("a source folder").map(|entry| entry.expect("an entry").path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn every_module_keeps_to_its_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = rust_files(&root);
    assert!(files.contains(&root.join("base/mod.rs")));
    let mut report = Vec::new();
    for file in &files {
        let path = file.strip_prefix(&root).unwrap();
        let found = faults(path, &fs::read_to_string(file).unwrap());
        report.extend(found.iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn each_kind_of_breach_is_seen() {
    let check = |path: &str, source: &str| faults(Path::new(path), source).join(", ");
    assert_eq!(check("term/grid.rs", "use crate::model::{host, Row};\n// crate::gui::Window"), "");
    assert_eq!(check("term/grid.rs", "let pty = crate::host::open();"), "term imports host");
    assert_eq!(check("model/mod.rs", "use crate::{\n base::{a, gui},\n term::B,\n};"), "model imports term");
    assert_eq!(check("model/row.rs", "use super::super::config::Theme;"), "model imports config");
    assert_eq!(check("cli/mod.rs", "use crate::{client, daemon};"), "cli imports daemon");
    assert_eq!(check("daemon/pane.rs", "use portable_pty::PtySize;"), "daemon uses portable_pty");
    assert_eq!(check("base/paths.rs", "#[cfg(target_os = \"macos\")]"), "base uses target_os");
    assert_eq!(check("editor/mod.rs", "use std::{fmt, fs};"), "editor uses std::fs");
    assert_eq!(check("misc.rs", ""), "misc has no layer");
}
