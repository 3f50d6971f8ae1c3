use std::time::Duration;

use super::{FIRST, Rig, numbered};
use crate::base::PaneId;
use crate::base::geometry::{Point, Size};
use crate::gui::offscreen;
use crate::gui::render::{Picture, Renderer};
use crate::model::pane::{State, Status, StatusRecord};

fn picture(rig: &mut Rig, renderer: &mut Renderer) -> Picture {
    let texture = rig.stage.photograph(renderer).unwrap();
    Picture::read(renderer.gpu(), &texture).unwrap()
}

fn assert_same_as_fresh(rig: &mut Rig, kept: &mut Renderer, context: &str) {
    let patched = picture(rig, kept);
    let whole = picture(rig, &mut Renderer::new(kept.gpu().clone(), wgpu::TextureFormat::Rgba8Unorm));
    let differs =
        |(left, right): (&[u8; 3], &[u8; 3])| left.iter().zip(right).any(|(left, right)| left.abs_diff(*right) > 1);
    let wrong = patched
        .pixels
        .iter()
        .zip(&whole.pixels)
        .position(differs)
        .map(|at| (at as u32 % whole.width, at as u32 / whole.width));
    assert_eq!(wrong, None, "{context}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn drawing_only_the_changes_gives_the_same_picture_as_drawing_everything() {
    const PIECES: [&str; 16] = [
        "word ",
        "漢字",
        "\r\n",
        "\x1b[31;1m",
        "\x1b[44m",
        "\x1b[0m",
        "\x1b[4:3m",
        "\x1b[9;7m",
        "│─┤",
        "\x1b[H",
        "\x1b[K",
        "👍🏽",
        "\x1b[6 q",
        "\x1b[2 q",
        "\x1b]11;#203040\x07",
        "\x1b]111\x07",
    ];
    const KEYS: [&str; 9] = [
        "ctrl+shift+z",
        "ctrl+shift+h",
        "ctrl+shift+left",
        "ctrl+shift+right",
        "shift+pageup",
        "ctrl+shift+p",
        "escape",
        "ctrl+shift+l shift+left escape",
        "ctrl+shift+l alt+right escape",
    ];
    let (mut rig, mut renderer, mut random) =
        (Rig::new(3), offscreen::renderer().unwrap(), fastrand::Rng::with_seed(11));
    for step in 0..60 {
        let pane = PaneId(random.u32(1..=3));
        match random.u8(..6) {
            0 => rig.press(random.choice(KEYS).unwrap()),
            1 => rig.point_at(Point { x: random.i32(0..900), y: random.i32(0..600) }),
            2 => {
                let state = random.choice([State::Working, State::Blocked, State::Done]).unwrap();
                let status = Status { summary: StatusRecord { state, ..Default::default() }, children: Vec::new() };
                rig.describe(pane, &"title ".repeat(random.usize(..9)), status);
            }
            _ => rig.print(pane, &(0..random.usize(..400)).map(|_| random.choice(PIECES).unwrap()).collect::<String>()),
        }
        assert_same_as_fresh(&mut rig, &mut renderer, &format!("step {step}"));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn only_changed_cells_of_visible_panes_are_drawn() {
    let (mut rig, mut renderer) = (Rig::new(2), offscreen::renderer().unwrap());
    let mut update = |rig: &mut Rig| {
        let progress = rig.stage.update(&mut renderer).unwrap();
        renderer.submit();
        (progress.changed, progress.cells_drawn)
    };
    rig.print(FIRST, &numbered(0..10));
    update(&mut rig);
    assert_eq!(update(&mut rig), (false, 0));
    rig.print(FIRST, "a");
    assert_eq!(update(&mut rig), (true, 2), "the letter and the cursor");
    rig.describe(FIRST, "a new title", Status::default());
    assert_eq!(update(&mut rig), (true, 0));
    rig.press("ctrl+shift+right");
    assert!(update(&mut rig).1 <= 3, "a change of focus redraws only the cursors");
    rig.press("ctrl+shift+z");
    update(&mut rig);
    rig.print(FIRST, &numbered(0..100));
    assert!(!rig.stage.workbench.mirror.screens.contains_key(&FIRST));
    assert_eq!(update(&mut rig), (false, 0));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_wall_that_is_drawn_by_its_changes_looks_as_one_drawn_whole() {
    const KEYS: [&str; 9] = ["right", "down", "z", "enter", "ctrl+shift+m", "r", "minus", "=", "tab"];
    let (mut rig, mut renderer, mut random) =
        (Rig::on_wall(&[State::Working; 30]), offscreen::renderer().unwrap(), fastrand::Rng::with_seed(3));
    for step in 0..50 {
        let pane = random.u32(2..12);
        match random.u8(..8) {
            0..3 => rig.press(random.choice(KEYS).unwrap()),
            3 => rig.point_at(Point { x: random.i32(0..900), y: random.i32(0..600) }),
            4 => rig.turn(pane, random.choice([State::Working, State::Error, State::Done]).unwrap()),
            5 => rig.ask_on_wall(pane, step),
            6 => rig.pass(Duration::from_secs(70)),
            _ => rig.print(PaneId(pane), &format!("\x1b]11;#2030{step:02}\x07{}", numbered(0..random.u32(..30)))),
        }
        assert_same_as_fresh(&mut rig, &mut renderer, &format!("step {step}"));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn new_states_and_ages_on_256_tiles_redraw_no_cell() {
    let (mut rig, mut renderer) = (Rig::on_wall(&[State::Working; 256]), offscreen::renderer().unwrap());
    rig.stage.measure(Size { width: 2560, height: 1600 }, 1.0);
    (2..258).for_each(|pane| rig.feed(PaneId(pane), &numbered(0..9)));
    rig.press("minus enter");
    assert_eq!(rig.stage.workbench.grids().len(), 256);
    picture(&mut rig, &mut renderer);
    (2..258).for_each(|pane| rig.agent(PaneId(pane), State::Done, |_| {}));
    rig.pass(Duration::from_secs(120));
    let progress = rig.stage.update(&mut renderer).unwrap();
    assert_eq!((progress.changed, progress.cells_drawn), (true, 0));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_full_atlas_evicts_and_the_picture_stays_right() {
    let (mut rig, mut renderer) = (Rig::new(1), offscreen::renderer().unwrap());
    // Each page has 1,000 wide glyphs, and the largest atlas has room for 8,192.
    for page in 0..20 {
        let text: String = (0..1000).filter_map(|index| char::from_u32(0x4e00 + page * 1000 + index)).collect();
        rig.print(FIRST, &format!("\x1b[Hpage {page}\r\n{text}"));
        picture(&mut rig, &mut renderer);
    }
    assert_same_as_fresh(&mut rig, &mut renderer, "after eviction");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn colours_are_exact_and_box_characters_join() {
    let (mut rig, mut renderer) = (Rig::new(1), offscreen::renderer().unwrap());
    rig.print(FIRST, "\x1b[48;2;1;2;254m  \x1b[0;38;2;250;3;4m██\r\n██████\r\n██████");
    let picture = picture(&mut rig, &mut renderer);
    let at = |Point { x, y }| picture.pixels[(y as u32 * picture.width + x as u32) as usize];
    assert_eq!(at(rig.cell(FIRST, 1, 0)), [1, 2, 254]);
    let (from, to) = (rig.cell(FIRST, 2, 0), rig.cell(FIRST, 3, 2));
    assert!((from.y..=to.y).all(|y| (from.x..=to.x).all(|x| at(Point { x, y }) == [250, 3, 4])));
}
