use muster::base::geometry::Point;

use super::{MAGENTA, PATCH, SIZE, recorder, wait_for_panes};
use crate::support::display::{Button, Display};
use crate::support::muster::Muster;

#[test]
#[ignore = "needs Xvfb"]
fn keys_reach_the_program_in_the_encoding_that_it_asked_for() {
    for (modes, expected) in [
        ("", "^C^[x^[[Z^[[1;3D^[[15~A^[\n"),
        (r"\033[>4;2m", "^[[27;5;99~^[[27;3;120~"),
        (r"\033[>1u", "^[[99;5u^[[120;3u^[[9;2u^[[1;3D^[[15~A^[[27u^[[13;2u"),
    ] {
        let muster = Muster::new();
        let display = Display::start(&muster);
        let _window = display.open(&["-e", "sh", "-c", &recorder(modes)], SIZE);
        let pane = wait_for_panes(&muster, 1)[0];
        muster.wait_for_text(pane, "ready");
        display.press("ctrl+c alt+x shift+Tab alt+Left F5 shift+a Escape shift+Return");
        muster.wait_for_text(pane, expected);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn dead_keys_compose_and_control_works_in_a_cyrillic_layout() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let set_layout = |layout: &[&str]| {
        assert!(
            std::process::Command::new("setxkbmap")
                .args(["-display", display.name()])
                .args(layout)
                .status()
                .unwrap()
                .success()
        );
    };
    // Xvfb gives its test keyboard a layout of its own at the first key, so that comes first.
    display.press("shift");
    set_layout(&["us", "-variant", "intl"]);
    let _window = display.open(&["-e", "sh", "-c", "echo ready; exec cat"], SIZE);
    let pane = wait_for_panes(&muster, 1)[0];
    muster.wait_for_text(pane, "ready");
    // By key code: the apostrophe is a dead acute here, and then E.
    display.press("48 26 Return");
    muster.wait_for_text(pane, "é\né\n");
    set_layout(&["ru"]);
    display.press("54 Return");
    muster.wait_for_text(pane, "с\nс\n");
    display.press("37+54");
    wait_for_panes(&muster, 0);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_paste_cannot_break_out_and_focus_and_the_mouse_are_reported() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let window = display.open(&["-e", "sh", "-c", &recorder(&format!(r"\033[?2004;1004;1000;1006h{PATCH}"))], SIZE);
    let (pane, patch) = (wait_for_panes(&muster, 1)[0], window.wait_for_color(MAGENTA));
    display.set_selection("clipboard", "one\x1b[201~two\nthree");
    display.press("ctrl+shift+v");
    let screen = muster.wait_for_text(pane, "three^[[201~");
    assert!(screen.contains("^[[200~one") && screen.matches("^[[201~").count() == 1, "{screen}");

    display.click(Point { x: patch.right() - 2, y: patch.y + 2 }, Button::Left, 1);
    display.click(Point { x: patch.x + 2, y: patch.y + 2 }, Button::WheelUp, 1);
    muster.wait_for_text(pane, "^[[<0;6;1M^[[<0;6;1m^[[<64;1;1M");
    display.press("ctrl+shift+b ctrl+shift+Up");
    muster.wait_for_text(pane, "^[[O^[[I");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_selection_and_osc_52_reach_the_clipboard() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let script =
        r"printf '\033[48;2;255;0;255mchosen\033[0m not\n'; read line; printf '\033]52;c;d3JpdHRlbg==\007'; exec cat";
    let window = display.open(&["-e", "sh", "-c", script], SIZE);
    let (pane, patch) = (wait_for_panes(&muster, 1)[0], window.wait_for_color(MAGENTA));
    let holds = |which: &str, text: &str| muster.wait_for(text, || display.selection(which).as_deref() == Some(text));
    display.drag(Point { x: patch.x + 1, y: patch.y + 2 }, Point { x: patch.right() - 2, y: patch.y + 2 });
    holds("primary", "chosen");
    display.press("ctrl+shift+c");
    holds("clipboard", "chosen");
    display.press("Return");
    holds("clipboard", "written");
    display.click(patch.centre(), Button::Middle, 1);
    muster.wait_for_text(pane, "\nchosen");
}

#[test]
#[ignore = "needs Xvfb"]
fn switching_tabs_sends_no_resize_and_a_drag_sends_few() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let window = display.open(&[], SIZE);
    wait_for_panes(&muster, 1);
    muster.wait_for("the window's size to arrive", || muster.panes()[0].columns < 100);
    let pane = muster.script(&format!(
        r"trap 'echo resized' WINCH; printf '{PATCH}ready\n'; while :; do read line && echo got $line; done"
    ));
    let patch = window.wait_for_color(MAGENTA);
    display.press("ctrl+shift+space ctrl+Prior ctrl+Next ctrl+Prior");
    wait_for_panes(&muster, 3);
    window.wait_for_color(MAGENTA);
    muster.send(pane, &["one\n"]);
    assert!(!muster.wait_for_text(pane, "got one").contains("resized"));

    // The divider is the gap left of the second tile's padding.
    let (start, before) = (patch.x - 11, muster.pane(pane).columns);
    let moves: Vec<_> = (0..=100).map(|step| format!("mousemove {} 300", start - 2 * step)).collect();
    let script = format!("{} mousedown 1 {} mouseup 1", moves[0], moves.join(" "));
    display.xdotool(&script.split(' ').collect::<Vec<_>>());
    muster.wait_for("the final size", || muster.pane(pane).columns == before + 25);
    muster.send(pane, &["two\n"]);
    let resizes = muster.wait_for_text(pane, "got two").matches("resized").count();
    assert!((1..10).contains(&resizes), "{resizes} resizes for 25 sizes");
}
