//! Settings follow their files while the daemon runs.

use muster::config::Change;
use muster::protocol::{Event, Request};

use crate::support::muster::Muster;
use crate::support::stand_in::StandIn;

#[track_caller]
fn wait_for_font_size(client: &mut StandIn, size: f32) {
    let has_size = |event: &Event| matches!(event, Event::Settings(settings) if settings.font.size == size);
    client.listen_until(&format!("font size {size}"), |client| client.events.iter().any(has_size));
}

#[test]
fn a_broken_definition_of_an_agent_is_called_so() {
    let muster = Muster::new();
    muster.write(muster.paths.config_directory.join("agents/mine.toml"), "program = 'sh'\nlable = 'Mine'\n");
    muster.fails(&["config", "check"], "mine.toml:2: unknown key");
    assert_eq!(muster.daemon_pid(), None);
    let listed = muster.run(&["agent", "list"]);
    let line = listed.lines().find(|line| line.starts_with("mine")).unwrap();
    assert!(line.contains("its definition is broken") && line.contains("mine.toml:2"), "{line}");
}

#[test]
fn a_bad_file_is_reported_and_the_last_good_settings_stay() {
    let muster = Muster::new();
    let mut client = StandIn::observer(&muster);
    muster.write_config("[font]\nsize = 20\n");
    wait_for_font_size(&mut client, 20.0);
    assert!(muster.run(&["config", "check"]).lines().any(|line| line.split_whitespace().eq(["font.size", "20"])));

    let save_by_rename = |text| std::fs::rename(muster.write("draft", text), muster.root().join("muster/config.toml"));
    save_by_rename("[font]\nsize = big\n").unwrap();
    client.listen_until("the problem", |client| matches!(client.events.last(), Some(Event::SettingsProblem(_))));
    muster.fails(&["config", "check"], "config.toml:2");
    let late = StandIn::observer(&muster).events;
    let [Event::Settings(settings), Event::SettingsProblem(Some(problem))] = &late[..] else { panic!("{late:?}") };
    assert!(settings.font.size == 20.0 && problem.contains("config.toml:2"));

    save_by_rename("[font]\nsize = 21\n").unwrap();
    client.listen_until("the mending", |client| client.events.last() == Some(&Event::SettingsProblem(None)));
    wait_for_font_size(&mut client, 21.0);
}

#[test]
fn a_linked_file_is_followed() {
    let muster = Muster::new();
    let mut client = StandIn::observer(&muster);
    let target = muster.write("dotfiles/muster.toml", "font.size = 13");
    std::os::unix::fs::symlink(target, muster.root().join("muster/config.toml")).unwrap();
    wait_for_font_size(&mut client, 13.0);
    muster.write("dotfiles/muster.toml", "font.size = 14");
    wait_for_font_size(&mut client, 14.0);
}

#[test]
fn a_theme_in_a_new_folder_reaches_running_programs() {
    let muster = Muster::new();
    let mut client = StandIn::observer(&muster);
    let pane = muster.script(r"read go; stty raw -echo; printf '\033]11;?\007'; exec cat -v");
    for (colour, hex) in [("#010203", 0x010203), ("#112233", 0x112233)] {
        muster.write("muster/themes/mine.toml", format!("[colors.primary]\nbackground = '{colour}'\n"));
        if hex == 0x010203 {
            muster.write_config("theme = 'mine'");
        }
        let background = muster::model::color::Rgb::from_hex(hex);
        let applies =
            |event: &Event| matches!(event, Event::Settings(now) if now.theme.palette.background == background);
        client.listen_until(colour, |client| client.events.iter().any(applies));
    }
    muster.enter(pane, "");
    muster.wait_for_text(pane, "rgb:1111/2222/3333");
}

#[test]
fn a_change_from_a_window_is_saved_and_applied() {
    let muster = Muster::new();
    let pane = muster.new_pane(&["--size", "20x3", "--", "sh", "-c", "seq 100; cat"]);
    muster.wait_for_text(pane, "100");
    StandIn::observer(&muster).call(Request::ChangeSettings(vec![Change::Scrollback(2)]));
    assert_eq!(muster.run(&["pane", "read", &pane.to_string(), "--history"]).trim_end(), "97\n98\n99\n100");
    assert!(muster.wait_for_file("muster/config.toml").contains("scrollback = 2"));
}
