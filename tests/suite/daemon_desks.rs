//! Desks, sizes and focus, as windows see them.

use muster::base::PaneId;
use muster::base::geometry::Direction;
use muster::model::action::Action;
use muster::model::layout::{DividerId, LayoutCommand, Place, Viewport};
use muster::model::pane::{Launch, State};
use muster::model::screen::GridSize;
use muster::protocol::{Errand, Event, Opening, Reply, Request};

use crate::support::muster::Muster;
use crate::support::stand_in::StandIn;

const RIGHT: Place = Place::Beside(Direction::Right);
/// Prints its size at the start and after each line of input.
const SIZES: &str = "stty -echo; stty size; while read line; do stty size; done";

/// Every size that a window has heard of for a pane.
fn sizes_heard(window: &StandIn, pane: PaneId) -> Vec<GridSize> {
    let size =
        |event: &Event| if let Event::Pane(info) = event { (info.id == pane).then_some(info.size) } else { None };
    let mut sizes: Vec<_> = window.events.iter().filter_map(size).collect();
    sizes.dedup();
    sizes
}

fn resume(muster: &Muster) -> StandIn {
    StandIn::window(muster, Opening::Resume(muster.launch(&["cat"])))
}

fn close(muster: &Muster, window: StandIn) {
    let windows = || muster::client::daemon_status(&muster.paths).unwrap().unwrap().windows;
    let before = windows();
    drop(window);
    muster.wait_for("the window to be gone", || windows() < before);
}

#[test]
fn layout_screens_and_history_outlive_the_window() {
    let muster = Muster::new();
    let (mut window, first) = StandIn::on_script(&muster, "seq 100; cat");
    window.new_pane(muster.launch(&["cat"]), RIGHT);
    window.new_pane(muster.launch(&["cat"]), Place::NewTab);
    window.draw_until("the output", |window| window.text(first).ends_with("100"));
    let (desk, text, panes) = (window.desk.clone(), window.text(first), muster.panes());
    close(&muster, window);

    let mut window = resume(&muster);
    assert_eq!((&window.desk, muster.panes()), (&desk, panes));
    window.call(Request::Watch(vec![first]));
    window.draw_until("the same screen", |window| window.text(first) == text);
    assert!(muster.run(&["pane", "read", &first.to_string(), "--history"]).starts_with("1\n2\n"));
    assert_ne!(resume(&muster).focused(), window.focused(), "a second window gets a desk of its own");
}

#[test]
fn panes_made_with_no_window_are_shown_by_the_next() {
    let muster = Muster::new();
    let panes = [(); 3].map(|()| muster.script("cat"));
    let fixed = muster.new_pane(&["--size", "33x11", "cat"]);
    muster.run(&["layout", "rows"]);
    assert!(panes.iter().all(|pane| muster.pane(*pane).columns == 120));

    let mut window = resume(&muster);
    let mut shown = window.desk.as_ref().unwrap().panes();
    shown.sort();
    assert_eq!((shown, window.focused()), (panes.into(), panes[0]));
    window.call(Request::Show(fixed));
    assert_eq!((window.focused(), muster.pane(fixed).columns), (fixed, 33));
}

#[test]
fn with_no_desk_a_peek_shows_every_pane() {
    let muster = Muster::new();
    let panes = [(); 2].map(|()| muster.new_pane(&["--size", "33x11", "cat"]));
    let Reply::Desk(desk) = StandIn::observer(&muster).call(Request::PeekDesk) else { panic!("no desk") };
    assert_eq!(desk.panes(), panes);
}

#[test]
fn a_script_joins_the_last_focused_window_and_leaves_its_focus() {
    let muster = Muster::new();
    let (mut first, mut second) = (resume(&muster), resume(&muster));
    let focused = first.focused();
    first.call(Request::WindowFocus(true));
    first.call(Request::WindowFocus(false));
    let pane = muster.script("cat");
    first.listen_until("the new pane", |window| window.desk.as_ref().unwrap().contains(pane));
    assert_eq!(first.focused(), focused);
    second.call(Request::Status);
    assert!(!second.desk.unwrap().contains(pane));
}

#[test]
fn a_folder_is_opened_once_and_splits_follow_it() {
    let muster = Muster::new();
    let folder = muster.write("project/file", "").parent().unwrap().to_owned();
    let launch = |directory: Option<&std::path::Path>| Launch {
        directory: directory.map(Into::into),
        ..muster.launch(&["cat"])
    };
    let home = muster.script("cat");

    let mut window = StandIn::window(&muster, Opening::Folder(launch(Some(&folder))));
    assert_eq!(window.desk.as_ref().unwrap().tabs.len(), 2);
    let split = window.new_pane(launch(None), RIGHT);
    assert_eq!((window.focused(), muster.pane(split).cwd), (split, folder.clone()));
    close(&muster, window);

    let window = StandIn::window(&muster, Opening::Folder(launch(Some(&folder.join("..")))));
    assert_eq!((window.focused(), muster.panes().len()), (home, 3));
}

#[test]
fn a_commands_window_closes_with_its_last_pane() {
    let muster = Muster::new();
    let bystander = muster.script("cat");
    let mut window = StandIn::window(&muster, Opening::Command(muster.launch(&["head", "-n1"])));
    assert!(!window.desk.as_ref().unwrap().sidebar);
    let second = window.new_pane(muster.launch(&["true"]), RIGHT);
    window.listen_until("the second pane to close", |window| !window.panes.contains_key(&second));
    window.type_text("\n");
    window.listen_until("the desk to close", |window| window.desk.is_none());
    assert_eq!(muster.panes().iter().map(|pane| pane.id).collect::<Vec<_>>(), [bystander]);
}

#[test]
fn a_launch_that_fails_leaves_no_trace() {
    let muster = Muster::new();
    let mut window = StandIn::observer(&muster);
    let opening = Opening::Command(muster.launch(&["no-such-program"]));
    let error = window.connection.call(Request::OpenWindow { opening, viewport: Viewport::default() }).unwrap_err();
    assert!(error.to_string().contains("no-such-program"));
    assert!(matches!(window.call(Request::Status), Reply::Status(status) if status.windows + status.panes == 0));
}

#[test]
fn a_program_starts_at_its_size_and_tabs_resize_nothing() {
    let muster = Muster::new();
    let (mut window, first) = StandIn::on_script(&muster, SIZES);
    muster.wait_for_text(first, "40 120");
    let second = window.new_pane(muster.launch(&["sh", "-c", SIZES]), RIGHT);
    window.new_pane(muster.launch(&["cat"]), Place::NewTab);
    for tab in [0, 1, 0] {
        window.call(Request::Layout(LayoutCommand::SelectTab(tab)));
    }
    assert_eq!((sizes_heard(&window, first).len(), sizes_heard(&window, second).len()), (2, 1));
    muster.enter(first, "");
    for pane in [first, second] {
        muster.wait_for_text(pane, &format!("40 {}\n", window.panes[&pane].size.columns));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_device_knows_its_size_in_pixels() {
    let muster = Muster::new();
    let _window = StandIn::on_script(&muster, "tty >name; cat");
    let flags = rustix::fs::OFlags::RDONLY | rustix::fs::OFlags::NOCTTY;
    let device = rustix::fs::open(muster.wait_for_file("name"), flags, rustix::fs::Mode::empty()).unwrap();
    let size = rustix::termios::tcgetwinsize(device).unwrap();
    assert_eq!((size.ws_xpixel, size.ws_ypixel), (120 * 8, 40 * 18));
}

#[test]
fn a_drag_resizes_few_times() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, "cat");
    window.new_pane(muster.launch(&["cat"]), RIGHT);
    for position in (200..800).step_by(10) {
        window.call(Request::Layout(LayoutCommand::DragDivider { divider: DividerId(0), position }));
    }
    let (_, settled) = window.desk.as_ref().unwrap().sizes(&Viewport::default())[0];
    window.listen_until("the size to settle", |window| window.panes[&pane].size == settled);
    assert!(sizes_heard(&window, pane).len() < 12, "{:?}", sizes_heard(&window, pane));
}

#[test]
fn of_two_windows_on_one_pane_the_last_to_type_decides_its_size() {
    let muster = Muster::new();
    let (mut wide, pane) = StandIn::on_script(&muster, SIZES);
    muster.wait_for_text(pane, "40 120");
    let (mut narrow, mut viewport) = (resume(&muster), Viewport::default());
    viewport.area.width -= 20 * viewport.cell.width;
    narrow.call(Request::SetViewport(viewport));
    narrow.call(Request::Show(pane));
    assert_eq!(muster.pane(pane).columns, 120);
    narrow.type_text("\n");
    muster.wait_for_text(pane, "40 120\n40 100");
    wide.type_text("\n");
    muster.wait_for_text(pane, "40 120\n40 100\n40 120");
}

#[test]
fn programs_hear_when_they_gain_and_lose_the_focus() {
    let muster = Muster::new();
    let (mut window, pane) = StandIn::on_script(&muster, r"stty raw -echo; printf '\033[?1004hready'; exec cat -v");
    muster.wait_for_text(pane, "ready");
    window.call(Request::WindowFocus(true));
    window.new_pane(muster.launch(&["cat"]), RIGHT);
    window.call(Request::Layout(LayoutCommand::Focus(pane)));
    window.call(Request::WindowFocus(true));
    close(&muster, window);
    muster.send(pane, &["."]);
    assert_eq!(muster.wait_for_text(pane, ".").trim(), "ready^[[I^[[O^[[I^[[O.");
}

#[test]
fn only_the_focused_pane_of_a_focused_window_writes_the_clipboard() {
    let muster = Muster::new();
    let copier = r"while read text; do printf '\033]52;c;%s\007\033]2;%s\007' $text $text; done";
    let (mut window, pane) = StandIn::on_script(&muster, copier);
    let copy = |window: &mut StandIn, encoded: &str| {
        muster.enter(pane, encoded);
        window.listen_until("the title", |window| window.panes[&pane].title == encoded);
    };
    copy(&mut window, "b25l");
    window.call(Request::WindowFocus(true));
    copy(&mut window, "dHdv");
    window.new_pane(muster.launch(&["cat"]), RIGHT);
    copy(&mut window, "c2l4");
    window.events.retain(|event| matches!(event, Event::Clipboard(_)));
    assert_eq!(window.events, [Event::Clipboard("two".into())]);
}

#[test]
fn a_window_runs_errands_for_the_command_line() {
    let muster = Muster::new();
    let mut window = resume(&muster);
    let serve = |window: &mut StandIn, wanted: Errand, result: Result<Option<Vec<u8>>, String>| {
        window.events.clear();
        window.listen_until("the errand", |window| matches!(window.events.last(), Some(Event::Asked { .. })));
        let Some(Event::Asked { token, errand }) = window.events.pop() else { unreachable!() };
        assert_eq!(errand, wanted);
        window.call(Request::Answered { token, result });
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            muster.run(&["action", "split-right"]);
            muster.fails(&["action", "copy"], "nothing is selected");
            muster.run(&["screenshot", "picture.png"]);
            muster.fails(&["action", "zoom"], "closed before it answered");
        });
        serve(&mut window, Errand::Action(Action::SplitRight), Ok(None));
        serve(&mut window, Errand::Action(Action::Copy), Err("nothing is selected".into()));
        serve(&mut window, Errand::Screenshot, Ok(Some(b"picture".into())));
        window
            .listen_until("the last", |window| window.events.iter().any(|event| matches!(event, Event::Asked { .. })));
        drop(window);
    });
    assert_eq!(std::fs::read(muster.root().join("picture.png")).unwrap(), b"picture");
}

#[test]
fn the_longest_wait_has_the_lowest_order() {
    let muster = Muster::new();
    let mut observer = StandIn::observer(&muster);
    let [late, early] = [(); 2].map(|()| muster.script(r"read go; printf '\033]7501;state=blocked\007'; cat"));
    for pane in [early, late] {
        muster.enter(pane, "");
        observer.listen_until("the state", |all| all.panes.get(&pane).is_some_and(|it| it.state() == State::Blocked));
    }
    assert!(observer.panes[&early].state_order < observer.panes[&late].state_order);
}
