//! What a frame costs: our own CPU time to build it, and the whole time until the GPU has drawn it.

mod support;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use muster::base::geometry::Size;
use muster::base::{DeskId, PaneId};
use muster::client::Mirror;
use muster::config::Settings;
use muster::gui::stage::Stage;
use muster::gui::workbench::Workbench;
use muster::gui::{glyphs, offscreen};
use muster::model::layout::{Desk, LayoutCommand, Place, Preset};
use muster::model::pane::{Environment, PaneInfo, Status};
use muster::model::screen::GridSize;
use muster::protocol::{Event, ServerMessage};
use muster::term::{Terminal, Viewer};
use support::{agent, coloured, feed, seconds};

const FULL_HD: Size = Size { width: 1920, height: 1080 };
const FOUR_K: Size = Size { width: 3840, height: 2160 };
/// These fill the screens and the atlas, and are not counted.
const WARMING_FRAMES: usize = 100;
const FRAMES: usize = 200;

type Output = fn(&mut Rng, GridSize, usize) -> String;

fn working(rng: &mut Rng, size: GridSize, tick: usize) -> String {
    agent(rng, size.columns.into(), tick)
}

fn repainting(rng: &mut Rng, size: GridSize, _: usize) -> String {
    (1..=size.rows).map(|row| format!("\x1b[{row};1H{}\x1b[K", coloured(rng, usize::from(size.columns) - 2))).collect()
}

fn typing(_: &mut Rng, _: GridSize, tick: usize) -> String {
    format!("\x1b[H{}", tick % 10)
}

/// Every pane changes in every frame.
fn measure(name: &str, size: Size, panes: u32, output: Output) -> Result<()> {
    let settings = Arc::new(Settings::default());
    let mirror = Mirror::new(vec![Event::Settings(Arc::clone(&settings))])?;
    let mut stage = Stage::new(Workbench::new(mirror, Environment::default(), Instant::now()), glyphs::font_system());
    stage.measure(size, 1.0);
    let (mut desk, viewport) = (Desk { sidebar: false, ..Desk::new(DeskId(1)) }, stage.workbench.viewport());
    (1..=panes).for_each(|pane| desk.insert(PaneId(pane), Place::Anywhere, false, &viewport));
    desk.apply(LayoutCommand::Preset(Preset::Grid), &viewport);
    let mut terminals = Vec::new();
    for (id, size) in desk.sizes(&viewport) {
        let (program, title, directory, status) = ("agent".into(), String::new(), "/".into(), Status::default());
        let pane = PaneInfo { program, title, directory, status, ..PaneInfo::new(id, size) };
        stage.workbench.receive(ServerMessage::Event(Event::Pane(pane)));
        terminals.push((id, Terminal::new(size, 10_000, settings.theme.palette.clone()), Viewer::default()));
    }
    stage.workbench.receive(ServerMessage::Event(Event::Desk(desk)));

    let (mut renderer, mut rng) = (offscreen::renderer()?, Rng::with_seed(1));
    let target = stage.photograph(&mut renderer)?;
    let (mut built, mut whole, mut cells) = (Vec::new(), Vec::new(), 0);
    for tick in 0..WARMING_FRAMES + FRAMES {
        let diffs = terminals.iter_mut().filter_map(|(id, terminal, viewer)| {
            feed(terminal, output(&mut rng, terminal.size(), tick).as_bytes());
            Some((*id, terminal.diff(viewer)?))
        });
        let message = ServerMessage::Event(Event::Screens { diffs: diffs.collect(), echo: false });
        let (started, mut drawn) = (Instant::now(), Ok(0));
        let own = seconds(|| {
            stage.workbench.receive(message);
            drawn = stage
                .update(&mut renderer)
                .and_then(|progress| renderer.compose(&target).map(|()| progress.cells_drawn));
        });
        renderer.gpu().device.poll(wgpu::PollType::wait_indefinitely())?;
        if tick >= WARMING_FRAMES {
            built.push(own * 1e3);
            whole.push(started.elapsed().as_secs_f64() * 1e3);
            cells += drawn?;
        }
    }
    let [built, whole] = [built, whole].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[FRAMES / 2]
    });
    let Size { width, height } = size;
    println!("{name:22} {width}x{height}: {:6} cells, built in {built:.2} ms, drawn in {whole:.2} ms", cells / FRAMES);
    Ok(())
}

fn main() -> Result<()> {
    println!("medians of {FRAMES} frames on {}", offscreen::renderer()?.gpu().adapter.get_info().name);
    measure("one key", FULL_HD, 1, typing)?;
    measure("64 agents", FULL_HD, 64, working)?;
    measure("64 agents", FOUR_K, 64, working)?;
    measure("every cell of one pane", FULL_HD, 1, repainting)?;
    measure("every cell of 64 panes", FOUR_K, 64, repainting)
}
