use std::collections::BTreeSet;

use Direction::{Down, Left, Right, Up};
use LayoutCommand as Command;

use super::frames::extent;
use super::placing::DEEPEST;
use super::*;
use crate::model::screen::GridSize;

fn window(width: i32, height: i32) -> Viewport {
    Viewport { area: Rect::new(6, 40, width, height), sidebar_width: 240, ..Viewport::default() }
}

/// Pane 1, then one more at each place, each taking the focus.
fn desk(places: &[Place]) -> Desk {
    let mut desk = Desk::new(DeskId(1));
    for (pane, place) in (1..).zip([Place::Anywhere].iter().chain(places)) {
        desk.insert(PaneId(pane), *place, true, &Viewport::default());
    }
    desk
}

/// 1 on the left, and 2 above 3 on the right.
fn three() -> Desk {
    desk(&[Place::Beside(Right), Place::Beside(Down)])
}

/// `|` is side by side, `/` is stacked, `*` is a tab's focus, and the active tab is in brackets.
fn picture(desk: &Desk) -> String {
    fn draw(node: &Node, focus: PaneId, nested: bool) -> String {
        let (axis, children) = match node {
            Node::Pane(pane) => return format!("{pane}{}", if *pane == focus { "*" } else { "" }),
            Node::Split { axis, children } => (axis, children),
        };
        let parts: Vec<_> = children.iter().map(|(_, child)| draw(child, focus, true)).collect();
        let text = parts.join(if *axis == Axis::Horizontal { "|" } else { "/" });
        if nested { format!("({text})") } else { text }
    }
    let tabs = desk.tabs.iter().map(|tab| draw(&tab.root, tab.focus, false)).enumerate();
    tabs.map(|(index, text)| if index == desk.active { format!("[{text}]") } else { text })
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
fn check(desk: &mut Desk, command: Command, expected: &str) {
    desk.apply(command, &Viewport::default());
    assert_eq!(picture(desk), expected);
}

fn columns(desk: &Desk) -> Vec<u16> {
    desk.sizes(&Viewport::default()).iter().map(|(_, size)| size.columns).collect()
}

#[test]
fn a_lone_tile_with_no_window_is_120_by_40() {
    assert_eq!(desk(&[]).sizes(&Viewport::default()), [(PaneId(1), GridSize { columns: 120, rows: 40 })]);
}

#[test]
fn the_sidebar_takes_its_width_off_the_left() {
    let (mut desk, viewport) = (desk(&[]), window(1000, 600));
    assert_eq!(desk.tiles(&viewport)[0].frame, Rect::new(246, 40, 760, 600));
    desk.apply(Command::ToggleSidebar, &viewport);
    assert_eq!(desk.tiles(&viewport)[0].frame, viewport.area);
}

#[test]
fn equal_siblings_stay_equal_and_others_keep_their_size() {
    let mut desk = desk(&[Place::Beside(Right), Place::Beside(Left)]);
    assert_eq!((picture(&desk).as_str(), columns(&desk)), ("[1|3*|2]", vec![38, 38, 38]));
    desk.remove(PaneId(3));
    assert_eq!(columns(&desk), [58, 58]);
    desk.apply(Command::Resize(Left), &Viewport::default());
    desk.insert(PaneId(3), Place::Beside(Right), true, &Viewport::default());
    assert_eq!(columns(&desk), [54, 30, 30]);
    desk.remove(PaneId(3));
    assert_eq!(columns(&desk), [54, 62]);
}

#[test]
fn a_scripts_pane_halves_the_largest_tile_and_leaves_the_focus() {
    let mut desk = three();
    desk.insert(PaneId(4), Place::Anywhere, false, &Viewport::default());
    desk.insert(PaneId(5), Place::NewTab, false, &Viewport::default());
    assert_eq!(picture(&desk), "[(1/4)|(2/3*)] 5*");
}

#[test]
fn focus_goes_there_and_back() {
    let mut desk = three();
    check(&mut desk, Command::FocusToward(Left), "[1*|(2/3)]");
    check(&mut desk, Command::FocusToward(Left), "[1*|(2/3)]");
    check(&mut desk, Command::FocusToward(Right), "[1|(2/3*)]");
    check(&mut desk, Command::FocusToward(Up), "[1|(2*/3)]");
    check(&mut desk, Command::FocusBy(-2), "[1|(2/3*)]");
}

#[test]
fn closing_returns_to_the_last_used_pane_and_tab() {
    let mut desk = desk(&[Place::Beside(Right), Place::Beside(Right), Place::NewTab, Place::NewTab]);
    for pane in [1, 3, 5] {
        desk.apply(Command::Focus(PaneId(pane)), &Viewport::default());
    }
    for (pane, expected) in [(5, "[1|2|3*] 4*"), (3, "[1*|2] 4*"), (4, "[1*|2]"), (1, "[2*]"), (2, "")] {
        assert!(desk.remove(PaneId(pane)));
        assert_eq!(picture(&desk), expected);
    }
    assert!(!desk.remove(PaneId(2)));
}

#[test]
fn panes_swap_and_move() {
    let mut desk = three();
    check(&mut desk, Command::SwapToward(Left), "[3*|(2/1)]");
    check(&mut desk, Command::MoveToward(Right), "[(2|3*)/1]");
    check(&mut desk, Command::MoveToward(Right), "[(2/1)|3*]");
    check(&mut desk, Command::MoveToward(Right), "[(2/1)|3*]");
    check(&mut desk, Command::MoveToward(Up), "[3*/2/1]");
    check(&mut desk, Command::MoveToTab { pane: PaneId(3), tab: 9 }, "2*/1 [3*]");
    check(&mut desk, Command::Swap(PaneId(3), PaneId(1)), "2*/3 [1*]");
    check(&mut desk, Command::MoveBeside { pane: PaneId(1), target: PaneId(2), side: Left }, "[(1*|2)/3]");
    check(&mut desk, Command::MoveToTab { pane: PaneId(3), tab: 1 }, "[1*|2] 3*");
    check(&mut desk, Command::MoveToTab { pane: PaneId(1), tab: 1 }, "2* [3|1*]");
    check(&mut desk, Command::SelectTabBy(1), "[2*] 3|1*");
}

#[test]
fn zoom_resizes_one_pane_and_ends_when_the_focus_leaves_it() {
    let (mut desk, viewport) = (three(), Viewport::default());
    desk.apply(Command::ToggleZoom, &viewport);
    assert_eq!(columns(&desk), [58, 58, 120]);
    assert_eq!(desk.tiles(&viewport), [Tile { pane: PaneId(3), frame: viewport.area }]);
    assert_eq!(desk.dividers(&viewport), []);
    desk.apply(Command::FocusToward(Up), &viewport);
    assert_eq!(columns(&desk), [58, 58, 58]);
}

#[test]
fn a_divider_lands_on_the_pixel_and_stops_at_the_smallest_tile() {
    let (mut desk, viewport) = (three(), Viewport::default());
    for position in 200..600 {
        desk.apply(Command::DragDivider { divider: DividerId(1), position }, &viewport);
        assert_eq!(desk.dividers(&viewport)[1].gap.centre().y, position);
    }
    desk.apply(Command::DragDivider { divider: DividerId(0), position: i32::MIN }, &viewport);
    assert_eq!(columns(&desk), [8, 109, 109]);
    desk.apply(Command::Resize(Right), &viewport);
    assert_eq!(columns(&desk), [12, 105, 105]);
}

#[test]
fn presets_arrange_the_tab() {
    let mut desk = desk(&[Place::Beside(Down); 4]);
    check(&mut desk, Command::Preset(Preset::Grid), "[(1|2|3)/(4|5*)]");
    check(&mut desk, Command::Preset(Preset::Columns), "[1|2|3|4|5*]");
    check(&mut desk, Command::Preset(Preset::Rows), "[1/2/3/4/5*]");
    check(&mut desk, Command::Preset(Preset::Main), "[5*|(1/2/3/4)]");
}

#[test]
fn square_numbers_give_square_grids() {
    for side in [4, 8] {
        let mut desk = desk(&vec![Place::Anywhere; side * side - 1]);
        desk.apply(Command::Preset(Preset::Grid), &Viewport::default());
        let tiles = desk.tiles(&window(1907, 1013));
        let distinct = |edge: fn(&Tile) -> i32| tiles.iter().map(edge).collect::<BTreeSet<_>>().len();
        assert_eq!([distinct(|tile| tile.frame.x), distinct(|tile| tile.frame.y)], [side, side]);
        assert!(distinct(|tile| tile.frame.width) <= 2 && distinct(|tile| tile.frame.height) <= 2);
    }
}

#[test]
fn splitting_one_corner_again_and_again_keeps_tiles_usable() {
    let places: Vec<_> = [Right, Down].into_iter().cycle().take(63).map(Place::Beside).collect();
    let sizes = desk(&places).sizes(&Viewport::default());
    assert!(sizes.len() == 64 && sizes.iter().all(|(_, size)| size.columns >= 8 && size.rows >= 2), "{sizes:?}");
}

#[test]
fn a_tabs_name_is_one_short_line() {
    let mut desk = desk(&[]);
    for (typed, kept) in
        [(" a\x1b\nb ".into(), Some("ab".into())), ("x".repeat(999), Some("x".repeat(200))), (" ".into(), None)]
    {
        desk.apply(Command::RenameTab { tab: 0, name: Some(typed) }, &Viewport::default());
        assert_eq!(desk.tabs[0].name, kept);
    }
}

fn random_command(random: &mut fastrand::Rng) -> Command {
    let (pane, target) = (PaneId(random.u32(..24)), PaneId(random.u32(..24)));
    let side = random.choice([Left, Right, Up, Down]).unwrap();
    match random.u8(..20) {
        0 => Command::Focus(pane),
        1 => Command::FocusToward(side),
        2 => Command::FocusBy(random.i32(..)),
        3 => Command::Swap(pane, target),
        4 => Command::SwapToward(side),
        5 | 6 => Command::MoveToward(side),
        7 | 8 => Command::MoveBeside { pane, target, side },
        9 => Command::MoveToTab { pane, tab: random.usize(..3) },
        10 => Command::ToggleZoom,
        11 => Command::Preset(random.choice([Preset::Grid, Preset::Columns, Preset::Rows, Preset::Main]).unwrap()),
        12 => Command::SelectTab(random.usize(..4)),
        13 => Command::SelectTabBy(random.i32(..)),
        14 => Command::ToggleSidebar,
        15 | 16 => Command::Resize(side),
        _ => Command::DragDivider { divider: DividerId(random.u32(..12)), position: random.i32(-100..2100) },
    }
}

fn assert_normal(node: &Node, outer: Option<Axis>) {
    if let Node::Split { axis, children } = node {
        assert!(
            children.len() >= 2 && Some(*axis) != outer && children.iter().all(|(share, _)| *share > 0.0),
            "{node:?}"
        );
        assert!((children.iter().map(|(share, _)| share).sum::<f32>() - 1.0).abs() < 0.001, "{node:?}");
        children.iter().for_each(|(_, child)| assert_normal(child, Some(*axis)));
    }
}

/// Tiles and gaps cover the room exactly once.
fn assert_tiled(desk: &Desk, viewport: &Viewport) {
    let room = desk.room(viewport).area;
    let frames = desk.tiles(viewport).into_iter().map(|tile| tile.frame);
    let pieces: Vec<_> = frames.chain(desk.dividers(viewport).into_iter().map(|divider| divider.gap)).collect();
    for (index, piece) in pieces.iter().enumerate() {
        assert!(
            room.union(*piece) == room && !pieces[..index].iter().any(|other| other.intersects(*piece)),
            "{pieces:?}"
        );
    }
    let area = |piece: &Rect| i64::from(piece.width) * i64::from(piece.height);
    assert!(desk.tabs.is_empty() || pieces.iter().map(area).sum::<i64>() == area(&room), "{pieces:?}");
}

#[test]
fn any_sequence_of_commands_keeps_the_desk_whole() {
    let absurd = Viewport { area: Rect::new(i32::MAX, i32::MIN, i32::MAX, i32::MAX), gap: -1, ..Viewport::default() };
    let viewports = [window(1907, 1013), window(900, 600), window(3840, 2160), window(260, 30), window(0, 0), absurd];
    for (seed, viewport) in (0..60).zip(viewports.iter().cycle()) {
        let (mut random, mut desk, mut panes) = (fastrand::Rng::with_seed(seed), Desk::new(DeskId(1)), BTreeSet::new());
        for _ in 0..300 {
            let pane = PaneId(random.u32(..24));
            match random.u8(..10) {
                0 => assert_eq!(desk.remove(pane), panes.remove(&pane)),
                1 | 2 => {
                    let places = [Left, Right, Up, Down].map(Place::Beside).into_iter();
                    let places: Vec<_> = places.chain([Place::Anywhere, Place::NewTab]).collect();
                    desk.insert(pane, random.choice(places).unwrap(), random.bool(), viewport);
                    panes.insert(pane);
                }
                _ => {
                    let (before, command) = (desk.tiles(viewport), random_command(&mut random));
                    desk.apply(command.clone(), viewport);
                    if matches!(command, Command::Resize(_) | Command::DragDivider { .. }) {
                        assert_not_squeezed(&before, &desk.tiles(viewport), viewport);
                    }
                }
            }
            let mut held = desk.panes();
            held.sort();
            assert!(held.iter().eq(&panes) && desk.recent.iter().all(|pane| panes.contains(pane)), "seed {seed}");
            assert_eq!((desk.focused(), desk.tab().is_none()), (desk.recent.last().copied(), panes.is_empty()));
            for tab in &desk.tabs {
                assert!(tab.contains(tab.focus) && tab.root.depth() <= DEEPEST, "seed {seed}");
                assert!(!tab.zoomed || tab.panes().len() > 1, "seed {seed}");
                assert_normal(&tab.root, None);
            }
            assert_tiled(&desk, viewport);
            let is_roomy = desk.tiles(viewport).iter().all(|tile| tile.frame.width.min(tile.frame.height) > 1);
            let is_exact = |divider: &Divider| extent(divider.gap, divider.axis) == viewport.gap.max(0);
            assert!(!is_roomy || desk.dividers(viewport).iter().all(is_exact), "seed {seed}");
        }
    }
}

fn assert_not_squeezed(before: &[Tile], after: &[Tile], viewport: &Viewport) {
    for ((before, after), axis) in
        before.iter().zip(after).flat_map(|pair| [(pair, Axis::Horizontal), (pair, Axis::Vertical)])
    {
        let (was, smallest) = (extent(before.frame, axis), viewport.smallest_tile(axis));
        // A tile that was too small already can lose a pixel to rounding.
        let least = if was >= smallest { smallest } else { was - 1 };
        assert!(extent(after.frame, axis) >= least, "{before:?} became {after:?}");
    }
}
