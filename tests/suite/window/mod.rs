//! The real window on a private X screen, driven by real key presses and judged by its pixels.
//!
//! With `MUSTER_TEST_VIEWS=/absolute/folder`, the views that a test looks at are saved there.

mod board;
mod drawing;
mod input;
mod lifetime;
mod real_session;
mod real_team;
mod sessions;
mod teams;
mod wall;

use std::path::Path;
use std::time::Duration;

use muster::base::PaneId;
use muster::base::geometry::Size;

use crate::support::display::{Display, Window};
use crate::support::muster::Muster;

const SIZE: Size = Size { width: 900, height: 600 };
const MAGENTA: [u8; 3] = [255, 0, 255];
const GREEN: [u8; 3] = [0, 255, 0];
/// Six magenta cells, for `printf`.
const PATCH: &str = r"\033[48;2;255;0;255m      \033[0m";

/// Longer than the window makes a reader look at a request.
const READING: Duration = Duration::from_millis(700);

fn look(window: &Window<'_>, name: &str) {
    if let Some(folder) = std::env::var_os("MUSTER_TEST_VIEWS") {
        std::thread::sleep(READING);
        window.picture().save(&Path::new(&folder).join(name).with_extension("png"));
    }
}

/// Presses a key that counts only once its request has been on view.
fn answer(muster: &Muster, display: &Display<'_>, key: &str, is_taken: impl Fn() -> bool) {
    muster.wait_for("the answer to be taken", || {
        std::thread::sleep(READING);
        is_taken() || (display.press(key), false).1
    });
}

fn run_command(display: &Display<'_>, command: &str) {
    display.press("ctrl+shift+p");
    display.type_text(&format!(">{command}\n"));
}

/// A script that sets modes, says `ready`, and then shows every byte that it is sent.
fn recorder(modes: &str) -> String {
    format!(r"stty raw -echo; printf '{modes}ready\r\n'; exec cat -v")
}

fn wait_for_panes(muster: &Muster, count: usize) -> Vec<PaneId> {
    let panes =
        muster.wait_for(&format!("{count} panes"), || Some(muster.panes()).filter(|panes| panes.len() == count));
    panes.iter().map(|pane| pane.id).collect()
}
