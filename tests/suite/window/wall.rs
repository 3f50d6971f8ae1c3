use muster::base::geometry::Size;
use muster::model::pane::State;
use muster::protocol::{Reply, Request};

use super::{GREEN, MAGENTA, PATCH};
use crate::support::display::Display;
use crate::support::muster::Muster;

#[test]
#[ignore = "needs Xvfb"]
fn the_wall_shows_hidden_agents_and_types_into_them_without_resizing_any() {
    let muster = Muster::for_sessions();
    let [first, second, _, front] = [(); 4].map(|()| muster.new_session(&["--repo", "shop"]).pane());
    let display = Display::start(&muster);
    let window = display.open_command(&mut muster.command(), Size { width: 1000, height: 700 });
    let sizes = || match muster.connect().call(Request::ListPanes).unwrap() {
        Reply::Panes(panes) => panes.iter().map(|pane| pane.size).collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    // The daemon has followed the window once its edge is where a full row of the shown pane ends.
    muster.enter(front, r"printf '\033[48;2;0;255;0m\033[K\033[0m\n'");
    muster.wait_for("the window's size", || {
        let fills = window.picture().bounds_of(GREEN).is_some_and(|row| row.right() > 970);
        (!fills).then(|| muster.enter(front, r"printf '\033[48;2;0;255;0m\033[K\033[0m\n'"));
        fills && sizes().iter().all(|size| *size == sizes()[0])
    });
    let before = sizes();
    // A size that changed and changed back would still leave its signal.
    for pane in [first, second, front] {
        muster.enter(pane, r#"clear; trap 'echo >>"$HOME/resized"' WINCH; echo trapped$((1 + 1))"#);
        muster.wait_for_text(pane, "trapped2");
        muster.wait_for_state(pane, State::Done);
    }

    display.press("ctrl+shift+m");
    muster.enter(first, &format!(r"printf '{PATCH}.\n'"));
    let in_tile = window.wait_for_color(MAGENTA);
    display.press("r Home z");
    muster.wait_for("the pane's own text size", || {
        window.picture().bounds_of(MAGENTA).is_some_and(|zoomed| zoomed.width > in_tile.width)
    });
    display.press("Right Return");
    display.type_text("echo zoomed$((1 + 2))\n");
    muster.wait_for_text(second, "zoomed3");
    display.press("ctrl+shift+z");
    display.type_text("printf '\\033[48;2;0;255;0m    \\033[0m.\\n'\n");
    assert!(window.wait_for_color(GREEN).x > 500, "the second tile is on the right");

    display.press("ctrl+shift+m ctrl+shift+m");
    display.type_text("echo back$((2 + 2))\n");
    assert!(!muster.wait_for_text(front, "back4").contains("zoomed"));
    assert_eq!(sizes(), before);
    assert!(!muster.root().join("resized").exists());
}
