use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use super::{GREEN, MAGENTA, PATCH, SIZE, wait_for_panes};
use crate::support::display::{Display, SCREEN};
use crate::support::muster::Muster;

/// Shows the magenta patch, and a green one after a line is typed.
fn two_patches() -> String {
    format!(r"printf '{PATCH}'; read line; printf '\033[48;2;0;255;0m \033[0m'; exec cat")
}

fn screenshot(muster: &Muster) -> (u32, Vec<[u8; 3]>) {
    muster.run(&["screenshot", "picture.png"]);
    let file = std::io::BufReader::new(std::fs::File::open(muster.root().join("picture.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut bytes).unwrap().width, bytes.as_chunks().0.to_vec())
}

#[test]
#[ignore = "needs Xvfb"]
fn the_window_draws_again_after_its_device_is_lost_on_vulkan_and_on_opengl() {
    for without_vulkan in [false, true] {
        let mut muster = Muster::new();
        if without_vulkan {
            muster.set_variable("VK_ICD_FILENAMES", "/none");
        }
        let display = Display::start(&muster);
        let window = display.open(&["-e", "sh", "-c", &two_patches()], SIZE);
        let patch = window.wait_for_color(MAGENTA);
        muster.run(&["action", "restart-renderer"]);
        display.press("Return");
        window.wait_for_color(GREEN);
        assert_eq!(window.wait_for_color(MAGENTA), patch);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn everything_grows_with_the_display_s_scale() {
    let patch_at = |scale: &str| {
        let mut muster = Muster::new();
        muster.set_variable("WINIT_X11_SCALE_FACTOR", scale);
        let display = Display::start(&muster);
        display.open(&["-e", "sh", "-c", &two_patches()], SIZE).wait_for_color(MAGENTA)
    };
    let [plain, fractional, double] = ["1", "1.5", "2"].map(patch_at);
    assert_eq!([plain.width, fractional.width, double.width], [48, 72, 96]);
    assert_eq!([plain.y, fractional.y, double.y], [70, 105, 140]);
}

#[test]
#[ignore = "needs Xvfb"]
fn saved_settings_apply_at_once_and_a_bad_file_leaves_the_last_good_ones() {
    const PAPER: [u8; 3] = [0xfe, 0xfd, 0xf0];
    let muster = Muster::new();
    let display = Display::start(&muster);
    let window = display.open(&["-e", "sh", "-c", &two_patches()], SIZE);
    let small = window.wait_for_color(MAGENTA);
    muster.write(
        muster.paths.config_directory.join("themes/mine.toml"),
        "[colors.primary]\nbackground = '#fefdf0'\nforeground = '0x101010'\n",
    );
    muster.write_config("theme = 'mine'\n[font]\nsize = 20\n");
    window.wait_for_color(PAPER);
    let large = muster.wait_for("the larger font", || {
        window.picture().bounds_of(MAGENTA).filter(|patch| patch.width == 2 * small.width)
    });
    let status_bar = |picture: crate::support::display::Picture| {
        picture.pixels[(SIZE.width * (SIZE.height - 25)) as usize..][..]
            .chunks(SIZE.width as usize)
            .flat_map(|row| row[..400].to_vec())
            .collect::<Vec<_>>()
    };
    let calm = status_bar(window.picture());
    muster.write_config("theme = 'mine'\n[font]\nsize = big\n");
    muster.wait_for("the problem in the status bar", || status_bar(window.picture()) != calm);
    assert_eq!(window.wait_for_color(MAGENTA), large);
    window.wait_for_color(PAPER);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_screenshot_is_what_the_window_shows_and_is_drawn_off_screen_without_one() {
    let muster = Muster::new();
    let display = Display::start(&muster);
    muster.script(&two_patches());
    let mut window = display.open(&[], SIZE);
    display.press("ctrl+shift+f");
    window.wait_for_color(MAGENTA);
    muster.wait_for("the same picture", || screenshot(&muster) == (SIZE.width as u32, window.picture().pixels));

    muster.run(&["action", "close-window"]);
    assert!(muster.wait_for("the window to close", || window.exit_status()).success());
    let before = muster.panes();
    assert_eq!(screenshot(&muster).1.iter().filter(|pixel| **pixel == MAGENTA).count(), 6 * 8 * 18);
    assert_eq!(muster.panes(), before, "no pane is resized for a picture");
}

#[test]
#[ignore = "needs Xvfb and weston"]
fn the_window_draws_types_and_copies_on_wayland() {
    let mut muster = Muster::new();
    let runtime = tempfile::tempdir().unwrap();
    std::fs::set_permissions(runtime.path(), std::fs::Permissions::from_mode(0o700)).unwrap();
    muster.set_variable("XDG_RUNTIME_DIR", runtime.path());
    muster.set_variable("WAYLAND_DISPLAY", "test");
    let display = Display::start(&muster);
    // The compositor is itself a window on the X screen, which gives it a keyboard. It ends with that screen.
    let mut weston = Command::new("weston")
        .args(["--backend=x11-backend.so", "--shell=kiosk-shell.so", "--use-pixman", "--socket=test", "--no-config"])
        .args(["--width=900", "--height=600"])
        .env("DISPLAY", display.name())
        .env("XDG_RUNTIME_DIR", runtime.path())
        .stderr(Stdio::null())
        .spawn()
        .expect("weston, which tests/run installs");
    muster.wait_for("the compositor", || runtime.path().join("test").exists());
    let script = format!("echo copied; {}", two_patches());
    let mut window = muster.command().args(["-e", "sh", "-c", &script]).spawn().unwrap();
    let whole = muster::base::geometry::Rect::new(0, 0, SCREEN.width, SCREEN.height);
    let wait_for_color =
        |color| muster.wait_for("a colour on the compositor", || display.picture(whole).bounds_of(color));
    display.click(wait_for_color(MAGENTA).centre(), crate::support::display::Button::Left, 1);
    display.press("Return");
    wait_for_color(GREEN);
    let pane = wait_for_panes(&muster, 1)[0];
    display.press("ctrl+shift+x g v e y");
    muster.wait_for("the copied word to be pasted", || {
        display.press("ctrl+shift+v");
        muster.read(pane).matches("copied").count() > 1
    });
    muster.run(&["pane", "close", &pane.to_string()]);
    assert!(window.wait().unwrap().success());
    weston.kill().unwrap();
    weston.wait().unwrap();
}
