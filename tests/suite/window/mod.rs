//! The real window on a private X screen, driven by real key presses and judged by its pixels.

mod board;
mod drawing;
mod input;
mod lifetime;
mod real_session;
mod sessions;
mod teams;
mod wall;

use muster::base::PaneId;
use muster::base::geometry::Size;

use crate::support::muster::Muster;

const SIZE: Size = Size { width: 900, height: 600 };
const MAGENTA: [u8; 3] = [255, 0, 255];
const GREEN: [u8; 3] = [0, 255, 0];
/// Six magenta cells, for `printf`.
const PATCH: &str = r"\033[48;2;255;0;255m      \033[0m";

/// A script that sets modes, says `ready`, and then shows every byte that it is sent.
fn recorder(modes: &str) -> String {
    format!(r"stty raw -echo; printf '{modes}ready\r\n'; exec cat -v")
}

fn wait_for_panes(muster: &Muster, count: usize) -> Vec<PaneId> {
    let panes =
        muster.wait_for(&format!("{count} panes"), || Some(muster.panes()).filter(|panes| panes.len() == count));
    panes.iter().map(|pane| pane.id).collect()
}
