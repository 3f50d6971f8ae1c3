use super::{MAGENTA, PATCH, SIZE, wait_for_panes};
use crate::support::display::Display;
use crate::support::muster::Muster;

#[test]
#[ignore = "needs Xvfb"]
fn a_killed_window_comes_back_with_its_layout_screens_and_scrollback() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let window = display.open(&[], SIZE);
    wait_for_panes(&muster, 1);
    display.press("ctrl+shift+r ctrl+shift+b");
    display.type_text(&format!("printf '{PATCH}\\n'; seq 500\n"));
    let panes = wait_for_panes(&muster, 3);
    muster.wait_for_text(panes[2], "\n500\n");
    display.press("shift+Home");
    let (patch, before) = (window.wait_for_color(MAGENTA), muster.panes());
    drop(window);

    let window = display.open(&[], SIZE);
    muster.wait_for("the old line at its old place", || {
        display.press("shift+Home");
        window.picture().bounds_of(MAGENTA) == Some(patch)
    });
    assert_eq!(muster.panes(), before);
    display.type_text("echo still$((1 + 1))\n");
    muster.wait_for_text(panes[2], "still2");
}

#[test]
#[ignore = "needs Xvfb"]
fn two_windows_have_their_own_panes_and_one_can_show_the_other_s() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let _first =
        display.open(&["-e", "sh", "-c", &format!(r"printf '\033]0;marked\007{PATCH}'; exec sleep 600")], SIZE);
    let marked = wait_for_panes(&muster, 1)[0];
    muster.wait_for("the title", || muster.pane(marked).title == "marked");
    let second = display.open(&[], SIZE);
    wait_for_panes(&muster, 2);
    display.press("ctrl+shift+s");
    display.type_text("marked\n");
    muster.wait_for("the second window's title", || second.title() == "marked — Muster");
    second.wait_for_color(MAGENTA);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_command_s_window_closes_with_its_last_pane() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let mut window = display.open(&["-e", "sh", "-c", "echo ready; read line"], SIZE);
    muster.wait_for_text(wait_for_panes(&muster, 1)[0], "ready");
    display.press("Return");
    assert!(muster.wait_for("the window to close", || window.exit_status()).success());
    assert_eq!(muster.panes(), []);
}

#[test]
#[ignore = "needs Xvfb"]
fn closing_a_busy_pane_asks_first_and_an_idle_shell_just_closes() {
    const DANGER: [u8; 3] = [0xff, 0x7a, 0x85];
    let muster = Muster::new();
    let display = Display::start(&muster);
    let window = display.open(&[], SIZE);
    let first = wait_for_panes(&muster, 1)[0];
    display.type_text("sh -c 'echo busy$((1 + 1)); exec cat'\n");
    muster.wait_for_text(first, "busy2");
    display.press("ctrl+shift+w");
    window.wait_for_color(DANGER);
    display.press("Escape");
    display.type_text("alive\n");
    muster.wait_for_text(first, "alive\nalive");

    display.press("ctrl+shift+r");
    display.type_text("echo idle$((1 + 1))\n");
    muster.wait_for_text(wait_for_panes(&muster, 2)[1], "idle2");
    muster.run(&["action", "close-pane"]);
    assert_eq!(wait_for_panes(&muster, 1), [first]);
    display.press("ctrl+shift+w");
    window.wait_for_color(DANGER);
    display.press("Return");
    wait_for_panes(&muster, 0);
}

#[test]
fn with_no_display_the_message_says_so_and_no_program_starts() {
    let muster = Muster::new();
    muster.fails(&["-e", "sleep", "600"], "there is no display");
    assert_eq!(muster.panes(), []);
}

#[test]
#[ignore = "needs Xvfb"]
fn with_no_adapter_or_no_such_program_the_message_says_so() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    let errors_of = |program: &str, variables: &[(&str, &str)]| {
        let mut command = muster.command();
        let output = command
            .args(["-e", program])
            .env("DISPLAY", display.name())
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        assert!(!output.status.success());
        String::from_utf8_lossy(&output.stderr).into_owned()
    };
    let errors = errors_of("cat", &[("VK_ICD_FILENAMES", "/none"), ("__EGL_VENDOR_LIBRARY_FILENAMES", "/none")]);
    assert!(errors.contains("no graphics adapter was found"), "{errors}");
    let errors = errors_of("no-such-program", &[("TERM", "xterm")]);
    assert!(errors.contains("no-such-program"), "{errors}");
    assert_eq!(muster.panes(), []);
}
