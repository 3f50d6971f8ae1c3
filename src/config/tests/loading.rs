use std::os::unix::fs::symlink;

use super::*;
use crate::config::watched_paths;

#[test]
fn no_file_gives_the_defaults() {
    let settings = load(&directory(&[]).path().join("absent")).unwrap();
    assert_eq!(settings, Settings::default());
    assert_eq!((settings.font.family, settings.font.size, settings.terminal.scrollback), (None, 10.0, 10_000));
}

#[test]
fn the_manuals_example_sets_what_it_says() {
    let Settings { font, terminal, theme, keymap, .. } = settings(example("config.toml"));
    assert_eq!((font.family.as_deref(), font.size), (Some("Iosevka"), 12.0));
    assert_eq!((terminal.scrollback, terminal.shell), (50_000, vec!["zsh".into(), "-l".into()]));
    assert_eq!((theme.name.as_str(), keymap.name.as_str()), ("ember", "default"));
}

#[test]
fn files_as_people_save_them_read_like_a_clean_one() {
    let clean = "theme = \"ember\"\n[font]\nsize = 12\n[terminal]\nshell = \"fish\"\n";
    assert_eq!(settings(clean).terminal.shell, ["fish"]);
    for text in [
        &format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n")),
        "Theme = ' Ember '\n[FONT]\n\tSize = 12.0 # points\n[Terminal]\nShell = ['fish']",
        "theme = 'ember.toml'\nfont = { size = 12, family = '' }\nterminal.shell = 'fish'",
    ] {
        assert_eq!(settings(text), settings(clean), "{text:?}");
    }
}

#[test]
fn a_mistake_gives_its_line_and_cause() {
    for (text, expected) in [
        ("\n[font]\nsze = 3", r#"3: unknown key "sze"; did you mean "size"?"#),
        (
            "[font]\n\n[colors.primary]",
            r#"3: unknown key "colors"; expected one of theme, keymap, prefix, font, terminal, keys, sessions, approvals"#,
        ),
        ("\u{feff}\r\ntheme = 'embr'", r#"2: unknown theme "embr"; did you mean "ember"?"#),
        ("keymap = '../config'", r#"1: unknown keymap "../config"; expected one of default, macos, prefix"#),
        ("theme = 3", "1: theme must be text in quotes, not 3"),
        ("font = 'Hack'", "1: font must be a table, not 'Hack'"),
        ("font.size = 0", "1: size must be a number from 4 to 96, not 0"),
        ("font.size = nan", "1: size must be a number from 4 to 96, not nan"),
        ("font.size = 9\nfont.Size = 9", "2: size is set twice"),
        ("terminal.scrollback = -1", "1: scrollback must be a whole number from 0 to 1000000, not -1"),
        ("terminal.shell = 'zsh -l'", r#"1: shell must be a program, or a list such as ["zsh", "-l"], not 'zsh -l'"#),
        ("terminal.shell = [1]", r#"1: shell must be a program, or a list such as ["zsh", "-l"], not [1]"#),
        ("[font]\ntheme = 'ember'", "2: theme belongs at the top of the file, above every [table]"),
        ("scrollback = 5", "1: scrollback belongs under [terminal]"),
        ("[keys]\n'ctrl+k' = 'zom'", r#"2: unknown action "zom"; did you mean "zoom"?"#),
        ("[keys]\n'ctl+k' = 'zoom'", r#"2: unknown modifier "ctl"; use ctrl, alt, shift or super"#),
        ("[keys]\nk = 'zoom'", r#"2: "k" could no longer be typed; add ctrl, alt or super"#),
        ("[keys]\n'ctrl+k' = 'zoom'\n'Control+K' = 'find'", "3: ctrl+k is bound twice in this table"),
        ("\n[keys.layuot]", r#"2: unknown table "layuot"; did you mean "layout"?"#),
    ] {
        assert_eq!(problem(&directory(&[("config.toml", text)])), format!("config.toml:{expected}"));
    }
    let syntax = problem(&directory(&[("config.toml", "[font]\n\nfamily = Hack\n")]));
    assert!(syntax.starts_with("config.toml:3: ") && syntax.contains("quoted"), "{syntax}");
    assert!(problem(&directory(&[("config.toml", "\ntheme\u{a0}= 'a'\r\n")])).ends_with(r#"in "theme\u{a0}= 'a'""#));
}

#[test]
fn a_file_that_is_no_small_text_is_refused() {
    let scratch = directory(&[("config.toml", &"#".repeat(300_000))]);
    assert_eq!(problem(&scratch), "config.toml: the file is larger than 256 KiB");
    fs::write(scratch.path().join("config.toml"), b"\n# caf\xe9").unwrap();
    assert_eq!(problem(&scratch), "config.toml:2: the text is not UTF-8; save the file as UTF-8");
    assert_eq!(problem(&directory(&[("config.toml/inside", "")])), "config.toml: this is not a regular file");
    for deep in [format!("theme = {}", "[".repeat(100_000)), format!("{}a = 1", "a.".repeat(100_000))] {
        assert!(problem(&directory(&[("config.toml", &deep)])).starts_with("config.toml:1: "));
    }
}

#[test]
fn damaged_files_load_or_give_one_clean_line() {
    let mut random = fastrand::Rng::with_seed(1);
    let scratch = directory(&[("themes/ember.toml", "")]);
    for _ in 0..300 {
        let damaged = random.usize(..2);
        for (index, (name, text)) in
            [("config.toml", "config.toml"), ("themes/ember.toml", "themes/harbour.toml")].iter().enumerate()
        {
            let mut bytes = example(text).as_bytes().to_vec();
            if index == damaged {
                let at = random.usize(..bytes.len());
                bytes[at] = *random.choice(b"\x1b\n\"[]=.#x9\xff").unwrap();
            }
            fs::write(scratch.path().join(name), bytes).unwrap();
        }
        if let Err(error) = load(scratch.path()) {
            assert!(error.line.is_some() && !error.cause.is_empty(), "{error:?}");
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
        }
    }
}

#[test]
fn watching_covers_link_targets_and_folders_yet_to_be_made() {
    let scratch = directory(&[("dotfiles/muster.toml", ""), ("shared/sea.toml", ""), ("config/themes/notes.txt", "")]);
    let root = scratch.path().canonicalize().unwrap();
    symlink("../dotfiles/muster.toml", root.join("config/config.toml")).unwrap();
    symlink(root.join("shared/sea.toml"), root.join("config/themes/sea.toml")).unwrap();
    let expected = ["config", "config/themes", "dotfiles", "shared"].map(|name| root.join(name));
    assert_eq!(watched_paths(&root.join("config")), expected);
    assert_eq!(watched_paths(&root.join("absent/muster")), [root]);
}
