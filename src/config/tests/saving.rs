use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::config::{Change, save_changes};

/// The file after the changes, and the cause where they were refused.
fn saved(before: &str, changes: &[Change]) -> (String, Option<String>) {
    let scratch = directory(&[("config.toml", before)]);
    let refusal = save_changes(scratch.path(), changes).err().map(|error| error.cause);
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    (fs::read_to_string(scratch.path().join("config.toml")).unwrap(), refusal)
}

#[test]
fn only_the_value_changes() {
    for (before, after) in [
        ("# Mine.\n[font]\n# Large.\nsize  =  14 # points\n", "# Mine.\n[font]\n# Large.\nsize  =  10.1 # points\n"),
        ("\u{feff}# Mine.\r\n[Font]\r\nSize = 9\r\n", "\u{feff}# Mine.\r\n[Font]\r\nSize = 10.1\r\n"),
        ("font = { size = 9 }\n", "font = { size = 10.1 }\n"),
        ("font.family = 'Hack'\n", "font.family = 'Hack'\nfont.size = 10.1\n"),
        ("theme = 'ember'\r\n", "theme = 'ember'\r\n\r\n[font]\r\nsize = 10.1\r\n"),
    ] {
        assert_eq!(saved(before, &[Change::FontSize(10.1)]), (after.into(), None));
    }
}

#[test]
fn every_change_loads_back_from_a_new_directory() {
    let scratch = directory(&[]);
    let path = scratch.path().join("new/muster");
    let family = "Odd \"Name\"\n[keys]";
    let changes = [
        Change::FontFamily(Some(family.into())),
        Change::FontSize(13.0),
        Change::Scrollback(5),
        Change::Theme("daylight".into()),
        Change::Keymap("prefix".into()),
    ];
    save_changes(&path, &changes).unwrap();
    let Settings { font, terminal, theme, keymap, .. } = load(&path).unwrap();
    assert_eq!((font.family.as_deref(), font.size, terminal.scrollback), (Some(family), 13.0, 5));
    assert_eq!((theme.name.as_str(), keymap.name.as_str()), ("daylight", "prefix"));
    save_changes(&path, &[Change::FontFamily(None)]).unwrap();
    assert_eq!(load(&path).unwrap().font.family, None);
}

#[test]
fn a_file_that_would_not_load_is_left_alone() {
    for (before, change, cause) in [
        ("[font\n", Change::FontSize(9.0), "]"),
        ("font = 3\n", Change::FontSize(9.0), "font must be a table"),
        ("# Mine.\n", Change::FontSize(f32::NAN), "from 4 to 96"),
        ("# Mine.\n", Change::Scrollback(usize::MAX), "from 0 to 1000000"),
        ("# Mine.\n", Change::Theme("absent".into()), "unknown theme"),
    ] {
        let (after, refusal) = saved(before, &[Change::Keymap("macos".into()), change]);
        assert_eq!(after, before);
        assert!(refusal.as_ref().unwrap().contains(cause), "{refusal:?}");
    }
}

#[test]
fn a_change_can_mend_the_file() {
    assert_eq!(saved("theme = 'gone'\n", &[Change::Theme("ember".into())]), ("theme = \"ember\"\n".into(), None));
}

#[test]
fn a_link_and_its_targets_permissions_stay() {
    let scratch = directory(&[("dotfiles/muster.toml", "")]);
    let (link, target) = (scratch.path().join("config.toml"), scratch.path().join("dotfiles/muster.toml"));
    symlink("dotfiles/muster.toml", &link).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    save_changes(scratch.path(), &[Change::Theme("ember".into())]).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&target, fs::Permissions::from_mode(0o440)).unwrap();
    let refusal = save_changes(scratch.path(), &[Change::Theme("dusk".into())]).unwrap_err();
    assert_eq!(refusal.cause, "cannot write the file: it is read-only");
    assert_eq!(fs::read_to_string(&target).unwrap(), "theme = \"ember\"\n");
}
