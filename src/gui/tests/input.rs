use super::{FIRST, Rig};
use crate::base::PaneId;
use crate::base::geometry::Point;
use crate::config::Change;
use crate::model::input::{Key, KeyEvent, KeyPhase, Modifiers};
use crate::model::pane::{State, Status, StatusRecord};
use crate::protocol::Request;

const SECOND: PaneId = PaneId(2);

#[test]
fn the_palette_runs_the_best_match_and_keeps_its_keys_from_the_program() {
    let mut rig = Rig::new(2);
    rig.press("ctrl+shift+p z o o m enter");
    assert!(rig.desk.tab().unwrap().zoomed);
    assert_eq!(rig.typed, b"");
    rig.describe(SECOND, "reviewer", Status::default());
    rig.press("ctrl+shift+s r e v enter");
    assert_eq!(rig.requests(), [&Request::Show(SECOND)]);
}

#[test]
fn a_program_gets_the_release_of_only_those_keys_whose_press_it_got() {
    let mut rig = Rig::new(2);
    rig.print(FIRST, "\x1b[>11u");
    for chord in ["a", "ctrl+shift+h"] {
        rig.press(chord);
        rig.stage.workbench.key(KeyEvent { phase: KeyPhase::Release, ..KeyEvent::press(chord.parse().unwrap()) });
        rig.settle();
    }
    assert_eq!(String::from_utf8_lossy(&rig.typed), "\x1b[97u\x1b[97;1:3u");
}

#[test]
fn bindings_work_in_a_layout_without_latin_letters() {
    let mut rig = Rig::new(2);
    let mut event = KeyEvent { base: Some('z'), ..KeyEvent::press("ctrl+shift+z".parse().unwrap()) };
    event.chord.key = Key::Character('я');
    rig.stage.workbench.key(event);
    rig.settle();
    assert!(rig.desk.tab().unwrap().zoomed);
}

#[test]
fn an_input_method_sends_only_what_it_commits() {
    let mut rig = Rig::new(1);
    rig.stage.workbench.set_preedit("ni".into());
    rig.press("h ctrl+shift+w");
    assert_eq!(rig.stage.scene.overlays.len(), 1, "the composed text is on view");
    rig.stage.workbench.set_preedit(String::new());
    rig.stage.workbench.commit("你".into());
    rig.settle();
    assert_eq!((&rig.typed[..], rig.effects.len()), ("你".as_bytes(), 0));
}

#[test]
fn the_prefix_takes_one_key_and_pressed_twice_reaches_the_program() {
    let mut rig = Rig::with_keymap(2, "prefix");
    let prefix = rig.stage.workbench.mirror.settings.keymap.prefix.unwrap();
    rig.print(FIRST, "\x1b[>1u");
    rig.press(&format!("{prefix} z z {prefix} {prefix}"));
    assert!(rig.desk.tab().unwrap().zoomed);
    assert_eq!(String::from_utf8_lossy(&rig.typed), "z\x1b[59;5u");
}

#[test]
fn the_attention_key_goes_through_blocked_panes_from_the_longest_wait() {
    let mut rig = Rig::new(3);
    let blocked =
        Status { summary: StatusRecord { state: State::Blocked, ..Default::default() }, children: Vec::new() };
    rig.describe(PaneId(3), "", blocked.clone());
    rig.describe(SECOND, "", blocked);
    rig.press("ctrl+shift+j");
    rig.click(rig.cell(SECOND, 0, 0));
    rig.press("ctrl+shift+j");
    assert_eq!(rig.requests(), [&Request::Show(SECOND), &Request::Show(PaneId(3))]);
}

#[test]
fn the_click_that_focuses_a_pane_does_not_reach_its_program_and_shift_keeps_the_mouse() {
    let mut rig = Rig::new(2);
    rig.print(SECOND, "\x1b[?1002;1006hallow");
    rig.click(rig.cell(SECOND, 2, 0));
    assert_eq!((rig.desk.focused(), &rig.typed[..]), (Some(SECOND), &b""[..]));
    rig.drag(rig.cell(SECOND, 4, 1), rig.cell(SECOND, 6, 1));
    assert_eq!(String::from_utf8_lossy(&std::mem::take(&mut rig.typed)), "\x1b[<0;5;2M\x1b[<32;7;2M\x1b[<0;7;2m");
    rig.stage.workbench.set_modifiers(Modifiers::SHIFT);
    rig.drag(rig.cell(SECOND, 0, 0), rig.cell(SECOND, 4, 0));
    assert_eq!((rig.last_copied(), &rig.typed[..]), (Some("allow"), &b""[..]));
}

#[test]
fn tiles_are_resized_swapped_and_moved_by_dragging() {
    let mut rig = Rig::new(2);
    let viewport = rig.stage.workbench.viewport();
    let frames = |rig: &Rig| rig.desk.tiles(&viewport).iter().map(|tile| tile.frame).collect::<Vec<_>>();
    let (before, divider) = (frames(&rig), rig.desk.dividers(&viewport)[0].gap.centre());
    rig.drag(divider, Point { x: divider.x - 100, ..divider });
    assert!((frames(&rig)[0].width - (before[0].width - 100)).abs() <= 1);

    let [left, right] = frames(&rig)[..] else { panic!("two tiles") };
    rig.drag(Point { x: left.x + 40, y: left.y + 10 }, right.centre());
    assert_eq!(rig.desk.panes(), [SECOND, FIRST]);
    rig.drag(Point { x: right.x + 40, y: right.y + 10 }, Point { x: left.centre().x, y: left.y + 40 });
    assert_eq!(rig.desk.panes(), [FIRST, SECOND]);
    assert_eq!(frames(&rig)[0].x, frames(&rig)[1].x, "one is above the other");
}

#[test]
fn the_settings_form_sends_only_what_changed_and_refuses_what_is_no_number() {
    let mut rig = Rig::new(1);
    rig.press("ctrl+, tab tab tab b i g enter");
    assert_eq!(rig.effects, []);
    rig.press("ctrl+a 1 4 enter");
    assert_eq!(rig.requests(), [&Request::ChangeSettings(vec![Change::FontSize(14.0)])]);
}

#[test]
fn every_control_has_a_name_and_lies_in_the_window() {
    use accesskit::Role;
    let mut rig = Rig::new(4);
    rig.describe(FIRST, &"a very long title ".repeat(40), Status::default());
    for chords in ["ctrl+shift+f", "ctrl+shift+p", "escape ctrl+,"] {
        rig.press(chords);
        let scene = &rig.stage.scene;
        for region in
            scene.regions.iter().filter(|region| !matches!(region.role, Role::GenericContainer | Role::Status))
        {
            assert!(!region.label.is_empty() && !region.rect.is_empty(), "{region:?}");
        }
        for layer in scene.overlays.iter().chain([&scene.base]) {
            for (index, text) in layer.texts.iter().enumerate() {
                assert!(text.bounds.width >= text.shaped.size.width, "text is cut off at {:?}", text.bounds);
                let overlapped =
                    layer.texts[..index].iter().find(|other| other.bounds.inset(1, 0).intersects(text.bounds));
                assert!(overlapped.is_none(), "text overlaps at {:?}", text.bounds);
            }
        }
    }
}

#[test]
fn a_spinner_in_the_title_of_a_pane_that_reports_its_state_moves_nothing() {
    let mut rig = Rig::new(1);
    let working =
        Status { summary: StatusRecord { state: State::Working, ..Default::default() }, children: Vec::new() };
    let [first, second] = ["⠋ Review", "⠙ Review"].map(|title| {
        rig.describe(FIRST, title, working.clone());
        rig.settle();
        rig.stage.scene.base.clone()
    });
    assert!(first == second);
    assert_eq!(rig.stage.workbench.title(), Some("Review"));
}
