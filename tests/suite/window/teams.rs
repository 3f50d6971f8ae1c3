use muster::base::geometry::Point;

use super::{SIZE, answer, look, run_command, wait_for_panes};
use crate::support::display::Display;
use crate::support::muster::Muster;
use crate::support::teams::roster;

#[test]
#[ignore = "needs Xvfb"]
fn a_profile_from_the_form_starts_a_team_whose_members_then_change() {
    let muster = Muster::for_sessions();
    // So the forms choose no agent that the machine happens to have.
    muster.write_config("[sessions]\nagent = 'pretend'\n");
    let display = Display::start(&muster);
    let _window = display.open_command(muster.command().arg("shop"), SIZE);
    wait_for_panes(&muster, 1);
    let run = |command| run_command(&display, command);

    run("Team profiles");
    display.press("ctrl+n");
    display.type_text("duo\t\tMade \"here\"");
    display.press("ctrl+Down ctrl+Down");
    display.type_text("dev\t2\t\t\t\t\t");
    display.press("Right Tab Tab");
    display.type_text("Rust, SQL\tFirst line");
    display.press("shift+Return");
    display.type_text("Second line");
    display.press("ctrl+t");
    display.type_text("web\techo serving$((2 + 3)); exec cat\n");
    let path = muster.paths.config_directory.join("profiles/duo.toml");
    let text = muster.wait_for("the file", || std::fs::read_to_string(&path).ok());
    let file: toml_edit::DocumentMut = text.parse().unwrap();
    let dev = &file["member"][1];
    assert_eq!(file["description"].as_str(), Some("Made \"here\""), "{text}");
    assert_eq!((dev["name"].as_str(), dev["replicas"].as_integer()), (Some("dev"), Some(2)), "{text}");
    assert_eq!(dev["prompt"].as_str().map(str::trim), Some("First line\nSecond line"), "{text}");
    assert_eq!(dev["capabilities"][1].as_str(), Some("sql"), "{text}");

    display.press("Escape ctrl+shift+1");
    display.type_text("echo led$((1 + 1))\n");
    let session = muster.wait_for("the team", || muster.sessions().pop().filter(|team| team.members.len() == 3));
    let names = || Vec::from_iter(muster.session(session.id).members.into_iter().map(|member| member.name));
    assert_eq!(names(), ["lead", "dev-1", "dev-2"]);
    muster.wait_for_text(session.pane(), "led2");
    muster.wait_for("the extra pane", || muster.panes().iter().any(|pane| muster.read(pane.id).contains("serving5")));
    muster.wait_for("each in its own worktree", || {
        let starts = muster.starts();
        starts.iter().filter_map(|start| start.split(' ').next()).collect::<std::collections::BTreeSet<_>>().len() == 3
    });

    run("Go to pane");
    display.type_text("dev-2\n");
    run("Member: Remove");
    display.press("Return");
    muster.wait_for("the removal", || names() == ["lead", "dev-1"]);
    run("Team: Add a member");
    display.type_text("tester\n");
    muster.wait_for("the new member", || names() == ["lead", "dev-1", "tester"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_repositorys_profile_is_trusted_its_members_are_changed_and_the_users_own_is_deleted() {
    let muster = Muster::for_teams();
    muster.write("shop/.muster/profiles/ours.toml", roster("mate", &["ann", "bob"]));
    let own = muster.write(muster.paths.config_directory.join("profiles/zebra.toml"), roster("mate", &["zed"]));
    let display = Display::start(&muster);
    let window = display.open_command(muster.command().arg("shop"), SIZE);
    wait_for_panes(&muster, 1);
    let run = |command| run_command(&display, command);

    run("Team profiles");
    display.type_text("zebra\n");
    display.press("Escape ctrl+r");
    look(&window, "delete");
    assert!(own.exists());
    display.press("Return");
    muster.wait_for("the file to go", || !own.exists());

    display.press("Escape");
    run("Team profiles");
    display.type_text("ours\n");
    display.press("End Return");
    look(&window, "trust");
    let is_trusted = || {
        let all: Vec<serde_json::Value> =
            serde_json::from_str(&muster.run(&["profile", "list", "--repo", "shop", "--json"])).unwrap();
        all.iter().any(|profile| profile["name"] == "ours" && profile["trusted"] == true)
    };
    assert!(!is_trusted(), "Enter is no consent");
    answer(&muster, &display, "ctrl+y", is_trusted);
    display.press("Escape ctrl+t Return");
    let id = muster.wait_for("the team", || muster.sessions().pop()).id;
    muster.wait_for("the window to turn to it", || window.title().starts_with(&muster.session(id).title));
    let bob = || muster.session(id).members.into_iter().find(|member| member.name == "bob").unwrap();
    let starts = || muster.starts().iter().filter(|start| start.starts_with(bob().path.to_str().unwrap())).count();
    muster.wait_for("bob's start", || starts() == 1);

    run("Go to pane");
    display.type_text("bob\n");
    run("Member: Restart");
    muster.wait_for("the restart", || starts() == 2);
    run("Member: Make it the lead");
    muster.wait_for("the new lead", || bob().lead);
    run("Member: Swap");
    look(&window, "swap");
    display.type_text("pretend\n\n");
    muster.wait_for_text(bob().pane, "ready on port");
    look(&window, "changed");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_first_run_screen_leaves_the_keys_to_the_shell_and_starts_the_demo() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let window = display.open(&[], SIZE);
    let shell = wait_for_panes(&muster, 1)[0];
    let covered = || window.picture().at(Point { x: 830, y: 400 }) != window.picture().at(Point { x: 880, y: 540 });
    muster.wait_for("the screen", covered);
    display.type_text("echo first$((1 + 1))\n");
    muster.wait_for_text(shell, "first2");
    muster.wait_for("its end", || !covered());

    muster.run(&["action", "welcome"]);
    display.press("d");
    let demo = muster.wait_for("the demo", || muster.sessions().pop());
    muster.wait_for("the window to turn to it", || window.title().starts_with(&demo.title));
}
