//! Desktop notifications, on a real bus.

use base64::prelude::{BASE64_STANDARD, Engine};
use muster::base::PaneId;
use muster::model::layout::Place;
use muster::model::pane::State;
use muster::protocol::{Cover, Event, Opening, Request};

use crate::support::muster::Muster;
use crate::support::session_bus::SessionBus;
use crate::support::stand_in::StandIn;

fn with_service(mut muster: Muster) -> (SessionBus, Muster) {
    let mut bus = SessionBus::start(&mut muster);
    bus.serve();
    (bus, muster)
}

/// A focused window with a tab for each name, the last in front. Each pane prints the escapes in what it is sent.
fn window_with<const COUNT: usize>(muster: &Muster, names: [&str; COUNT]) -> (StandIn, [PaneId; COUNT]) {
    let mut window = StandIn::window(muster, Opening::Resume(muster.launch(&["cat"])));
    window.call(Request::WindowFocus(true));
    let panes = names.map(|name| {
        let script = format!(r#"printf '\033]0;{name}\007'; while read -r line; do printf "\033]$line\007"; done"#);
        window.new_pane(muster.launch(&["sh", "-c", &script]), Place::NewTab)
    });
    (window, panes)
}

fn report(muster: &Muster, pane: PaneId, state: State, message: &str) {
    muster.enter(pane, &format!("7501;state={}:msg={}", <&str>::from(state), BASE64_STANDARD.encode(message)));
    muster.wait_for_state(pane, state);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn only_what_is_out_of_sight_is_shown_until_it_is_answered_or_seen() {
    let (bus, muster) = with_service(Muster::new());
    let (mut window, [hidden, shown]) = window_with(&muster, ["hidden", "shown"]);
    report(&muster, shown, State::Blocked, "");
    report(&muster, hidden, State::Blocked, "<b>rm</b> a && b");
    let need = bus.wait_for(&muster, &["hidden needs you"]).remove(0);
    assert_eq!((&*need.body, need.expiry), ("&lt;b&gt;rm&lt;/b&gt; a &amp;&amp; b", 0));
    report(&muster, hidden, State::Working, "");
    bus.wait_for(&muster, &[]);

    window.call(Request::WindowFocus(false));
    muster.enter(hidden, "777;notify;Build;is green");
    assert_eq!(bus.wait_for(&muster, &["hidden"])[0].body, "Build\nis green");
    report(&muster, shown, State::Error, "");
    bus.wait_for(&muster, &["hidden", "shown failed"]);
    window.call(Request::WindowFocus(true));
    bus.wait_for(&muster, &["hidden"]);
    muster.run(&["daemon", "stop", "--force"]);
    assert!(bus.all().len() == 3 && bus.all().iter().all(|each| !each.is_up), "{:?}", bus.all());
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_desk_under_another_page_is_out_of_sight() {
    let (bus, muster) = with_service(Muster::new());
    let (mut window, [tiled, covered]) = window_with(&muster, ["tiled", "covered"]);
    window.call(Request::CoverDesk(Some(Cover { focus: None, in_sight: vec![tiled] })));
    report(&muster, tiled, State::Blocked, "");
    report(&muster, covered, State::Blocked, "");
    bus.wait_for(&muster, &["covered needs you"]);
    window.call(Request::CoverDesk(None));
    bus.wait_for(&muster, &[]);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_burst_is_merged_and_a_click_goes_to_its_oldest_need() {
    let (bus, muster) = with_service(Muster::new());
    let (mut window, [panes @ .., _]) = window_with(&muster, ["a", "b", "c", "d", "front"]);
    for pane in panes {
        muster.enter(pane, "7501;state=blocked");
    }
    // However the machine's pace splits them, each is named.
    let named = |name| {
        bus.all()
            .into_iter()
            .find(|each| format!("{}{}", each.summary, each.body).contains(&format!("{name} needs you")))
    };
    muster.wait_for("every need", || ["a", "b", "c", "d"].into_iter().all(|name| named(name).is_some()));
    assert!(bus.all().len() < panes.len(), "{:?}", bus.all());

    muster.run(&["pane", "close", &panes[0].to_string()]);
    muster.wait_for("the first to go", || named("a").is_none_or(|each| !each.is_up));
    bus.click(named("b").unwrap().id);
    window.listen_until("the window to be raised", |window| window.events.contains(&Event::Raise));
    assert_eq!(window.focused(), panes[1]);
}

#[test]
#[ignore = "needs dbus-daemon"]
fn a_missing_service_is_logged_once_and_the_setting_turns_them_off() {
    let mut muster = Muster::new();
    let mut bus = SessionBus::start(&mut muster);
    let (mut window, [first, second, _]) = window_with(&muster, ["first", "second", "front"]);
    let complaints = || muster.log().matches("cannot show notifications").count();
    report(&muster, first, State::Done, "");
    muster.wait_for("the complaint", || complaints() == 1);

    bus.serve();
    report(&muster, second, State::Done, "");
    bus.wait_for(&muster, &["second is done"]);
    muster.write_config("[sessions]\nnotifications = false\n");
    bus.wait_for(&muster, &[]);
    report(&muster, first, State::Blocked, "");
    muster.write_config("");
    window.listen_until("the setting", |window| {
        window.events.iter().filter(|event| matches!(event, Event::Settings(_))).count() == 3
    });
    report(&muster, second, State::Error, "");
    bus.wait_for(&muster, &["second failed"]);
    assert_eq!((bus.all().len(), complaints()), (2, 1));
    assert!(!window.events.iter().any(|event| matches!(event, Event::Failed(_))));
}

#[test]
#[cfg(feature = "gui")]
#[ignore = "needs dbus-daemon and Xvfb"]
fn with_no_window_left_a_click_opens_one_on_the_session() {
    let (bus, muster) = with_service(Muster::for_sessions());
    let display = crate::support::display::Display::start(&muster);
    let mut launch = muster.launch(&["cat"]);
    launch.environment.set("DISPLAY", display.name());
    drop(StandIn::window(&muster, Opening::Resume(launch)));
    let windows = || muster::client::daemon_status(&muster.paths).unwrap().unwrap().windows;
    muster.wait_for("the window to close", || windows() == 0);

    let session = muster.new_session(&["--repo", "shop", "--title", "Fix the cart"]);
    muster.enter(session.pane(), "exit 3");
    let failure = bus.wait_for(&muster, &["Fix the cart failed"]).remove(0);
    assert_eq!(failure.body, "It exited with status 3.");
    bus.click(failure.id);
    muster.wait_for("a window", || windows() == 1);
    let Ok(muster::protocol::Reply::Desk(desk)) = muster.connect().call(Request::PeekDesk) else { panic!("no desk") };
    assert_eq!((desk.session, desk.focused()), (Some(session.id), Some(session.pane())));
}
