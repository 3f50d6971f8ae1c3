//! What a frame costs: our own CPU time to build it, and the whole time until the GPU has drawn it.

mod support;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use fastrand::Rng;
use muster::base::geometry::Size;
use muster::base::{DeskId, PaneId};
use muster::client::Mirror;
use muster::config::Settings;
use muster::gui::stage::Stage;
use muster::gui::workbench::{Effect, Workbench};
use muster::gui::{glyphs, offscreen};
use muster::model::action::Action;
use muster::model::input::KeyEvent;
use muster::model::layout::{Desk, LayoutCommand, Place, Preset};
use muster::model::pane::{Environment, PaneInfo, State, Status, StatusRecord};
use muster::model::screen::{Excerpt, GridSize};
use muster::protocol::{ClientMessage, Event, Request, ServerMessage};
use muster::term::{Excerpter, Terminal, Viewer};
use support::{agent, coloured, feed, seconds};

const FULL_HD: Size = Size { width: 1920, height: 1080 };
const FOUR_K: Size = Size { width: 3840, height: 2160 };
/// These fill the screens and the atlas, and are not counted.
const WARMING_FRAMES: usize = 100;
const FRAMES: usize = 200;
const AGENT_SIZE: GridSize = GridSize { columns: 120, rows: 40 };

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

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    /// Every pane changes in every frame.
    Tiled,
    /// Each agent has a pane of `AGENT_SIZE`, and its tile changes as often as the daemon would let it at 60 Hz.
    OnWall,
    /// As that, and in every frame an agent changes its state, so that the chrome is built again.
    OnChangingWall,
}

fn measure(name: &str, size: Size, panes: u32, shown: Shown, output: Output) -> Result<()> {
    let settings = Arc::new(Settings::default());
    let mirror = Mirror::new(vec![Event::Settings(Arc::clone(&settings))])?;
    let mut stage = Stage::new(Workbench::new(mirror, Environment::default(), Instant::now()), glyphs::font_system());
    stage.measure(size, 1.0);
    let (mut desk, viewport) = (Desk { sidebar: false, ..Desk::new(DeskId(1)) }, stage.workbench.viewport());
    (1..=panes).for_each(|pane| desk.insert(PaneId(pane), Place::Anywhere, false, &viewport));
    desk.apply(LayoutCommand::Preset(Preset::Grid), &viewport);
    let mut terminals = Vec::new();
    for (id, size) in desk.sizes(&viewport) {
        let size = if shown == Shown::Tiled { size } else { AGENT_SIZE };
        stage.workbench.receive(report(id, size, State::Working));
        terminals.push((id, Terminal::new(size, 10_000, settings.theme.palette.clone()), Viewer::default()));
    }
    stage.workbench.receive(ServerMessage::Event(Event::Desk(desk)));
    let mut excerpts = if shown == Shown::Tiled { BTreeMap::new() } else { open_wall(&mut stage.workbench)? };

    let (mut renderer, mut rng) = (offscreen::renderer()?, Rng::with_seed(1));
    let target = stage.photograph(&mut renderer)?;
    let (mut built, mut whole, mut cells) = (Vec::new(), Vec::new(), 0);
    for tick in 0..WARMING_FRAMES + FRAMES {
        let diffs = terminals.iter_mut().filter_map(|(id, terminal, viewer)| {
            feed(terminal, output(&mut rng, terminal.size(), tick).as_bytes());
            let diff = match excerpts.get_mut(id) {
                Some((excerpter, frames)) => {
                    (tick + id.0 as usize).is_multiple_of(*frames).then(|| excerpter.diff(terminal))?
                }
                None => terminal.diff(viewer),
            };
            Some((*id, diff?))
        });
        let message = ServerMessage::Event(Event::Screens { diffs: diffs.collect(), echo: false });
        let (started, mut drawn) = (Instant::now(), Ok(0));
        let own = seconds(|| {
            stage.workbench.receive(message);
            if shown == Shown::OnChangingWall {
                let state = [State::Done, State::Working][tick % 2];
                stage.workbench.receive(report(PaneId(tick as u32 / 2 % panes + 1), AGENT_SIZE, state));
            }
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

fn report(id: PaneId, size: GridSize, state: State) -> ServerMessage {
    let status = Status { summary: StatusRecord { state, ..StatusRecord::default() }, children: Vec::new() };
    ServerMessage::Event(Event::Pane(PaneInfo { program: "agent".into(), status, ..PaneInfo::new(id, size) }))
}

/// With its smallest tiles. Gives what it watches, each with the frames between two of its diffs.
fn open_wall(workbench: &mut Workbench) -> Result<BTreeMap<PaneId, (Excerpter, usize)>> {
    workbench.run(Action::Wall);
    workbench.key(KeyEvent::press("minus".parse()?));
    let watched = workbench.take_effects().into_iter().rev().find_map(|effect| match effect {
        Effect::Send(ClientMessage { request: Request::WatchExcerpts(panes), .. }) => Some(panes),
        _ => None,
    });
    let paced = |it: Excerpt| (Excerpter::new(it), (it.pause.as_secs_f32() * 60.0).round().max(1.0) as usize);
    Ok(watched.context("the wall watches nothing")?.into_iter().map(|(pane, it)| (pane, paced(it))).collect())
}

fn main() -> Result<()> {
    println!("medians of {FRAMES} frames on {}", offscreen::renderer()?.gpu().adapter.get_info().name);
    measure("one key", FULL_HD, 1, Shown::Tiled, typing)?;
    measure("64 agents", FULL_HD, 64, Shown::Tiled, working)?;
    measure("64 agents", FOUR_K, 64, Shown::Tiled, working)?;
    measure("wall of 64", FULL_HD, 64, Shown::OnWall, working)?;
    measure("wall of 256", FULL_HD, 256, Shown::OnWall, working)?;
    measure("wall of 256, new state", FULL_HD, 256, Shown::OnChangingWall, working)?;
    measure("every cell of one pane", FULL_HD, 1, Shown::Tiled, repainting)?;
    measure("every cell of 64 panes", FOUR_K, 64, Shown::Tiled, repainting)
}
