//! Keys that come faster than answers, keys that are held down, and keys of other layouts.

use std::path::Path;

use super::{FIRST, Rig, numbered};
use crate::base::PaneId;
use crate::gui::target::Target;
use crate::gui::workbench::Effect;
use crate::model::input::{KeyEvent, KeyPhase};
use crate::model::layout::LayoutCommand;
use crate::model::pane::{State, Status, StatusRecord};

const SECOND: PaneId = PaneId(2);

impl Rig {
    fn key_in_phase(&mut self, chord: &str, phase: KeyPhase) {
        self.stage.workbench.key(KeyEvent { phase, ..KeyEvent::press(chord.parse().unwrap()) });
        self.settle();
    }

    fn all_typed(&self) -> Vec<(u32, &str)> {
        self.typed_in.iter().filter(|(_, text)| !text.is_empty()).map(|(pane, text)| (pane.0, text.as_str())).collect()
    }
}

#[test]
fn keys_after_a_change_of_focus_go_by_the_new_pane() {
    let mut rig = Rig::new(1);
    rig.print(FIRST, &format!("a needle\r\n{}", numbered(0..100)));
    rig.press_at_once("ctrl+shift+x ctrl+shift+space l s ctrl+pageup q");
    assert_eq!(rig.all_typed(), [(2, "ls")]);
    rig.press("ctrl+pagedown");
    rig.press_at_once("ctrl+pageup ctrl+shift+f n e e d l e escape ctrl+shift+c");
    assert_eq!((rig.last_copied(), rig.all_typed()), (Some("needle"), vec![(2, "ls")]));
    rig.press_at_once("ctrl+shift+r ctrl+shift+w enter");
    assert_eq!(rig.desk.panes(), [FIRST, SECOND], "the pane that closes is the new one");
}

#[test]
fn a_paste_keeps_its_place_among_keys_and_its_pane() {
    let mut rig = Rig::new(2);
    rig.clipboard = Some("make".into());
    rig.press_at_once("ctrl+shift+v enter ctrl+shift+right x");
    assert_eq!(rig.all_typed(), [(1, "make\r"), (2, "x")]);

    rig.clipboard = None;
    rig.press("ctrl+shift+v");
    rig.desk.apply(LayoutCommand::Focus(FIRST), &rig.stage.workbench.viewport());
    rig.publish_desk();
    let Some(Effect::Paste(_, ticket)) = rig.effects.pop() else { panic!("no paste was asked for") };
    rig.stage.workbench.paste(ticket, Some("late".into()));
    rig.settle();
    assert_eq!(rig.all_typed(), [(1, "make\r"), (2, "xlate")]);
}

#[test]
fn a_clipboard_that_never_answers_does_not_keep_the_keyboard() {
    let mut rig = Rig::new(1);
    rig.press("ctrl+shift+v enter");
    rig.stage.workbench.now = rig.stage.workbench.deadline().unwrap();
    rig.stage.workbench.tick();
    rig.press("x");
    assert_eq!(rig.all_typed(), [(1, "x")]);
    assert!(rig.stage.scene.regions.iter().any(|region| region.label == "Your last keys were not sent"));
}

#[test]
fn a_held_key_answers_no_question_and_toggles_nothing() {
    let mut rig = Rig::new(2);
    rig.press("ctrl+shift+p c l o s e space p a n e enter");
    rig.key_in_phase("enter", KeyPhase::Repeat);
    assert_eq!(rig.desk.panes(), [FIRST, SECOND]);
    rig.press("enter");
    rig.key_in_phase("enter", KeyPhase::Repeat);
    assert_eq!((rig.desk.panes(), rig.all_typed()), (vec![SECOND], vec![]));

    rig.press("y");
    rig.key_in_phase("y", KeyPhase::Repeat);
    let summary = StatusRecord { state: State::Blocked, ..Default::default() };
    rig.describe(SECOND, "", Status { summary, children: Vec::new() });
    rig.key_in_phase("y", KeyPhase::Repeat);
    rig.press("n ctrl+shift+h");
    rig.key_in_phase("ctrl+shift+h", KeyPhase::Repeat);
    assert_eq!((rig.all_typed(), rig.desk.sidebar), (vec![(2, "yyn")], false));
}

#[test]
fn a_release_goes_to_the_pane_that_got_the_press() {
    let mut rig = Rig::new(2);
    [FIRST, SECOND].into_iter().for_each(|pane| rig.print(pane, "\x1b[>11u"));
    rig.press("a ctrl+shift+right");
    rig.key_in_phase("a", KeyPhase::Release);
    assert_eq!(rig.all_typed(), [(1, "\x1b[97u\x1b[97;1:3u")]);
}

#[test]
fn after_the_prefix_a_symbol_means_itself_in_any_layout() {
    let mut rig = Rig::with_keymap(1, "prefix");
    // A German keyboard types a slash with the chord that is a US keyboard's ampersand, which closes the tab.
    rig.press("ctrl+;");
    rig.stage.workbench.key(KeyEvent { text: Some("/".into()), ..KeyEvent::press("shift+7".parse().unwrap()) });
    rig.settle();
    assert!(rig.stage.scene.regions.iter().any(|region| region.target == Target::FindField));
}

#[test]
fn a_dropped_file_is_pasted_as_one_word() {
    let mut rig = Rig::new(1);
    for path in ["/tmp/it's $(a) \\é.png", "/tmp/two\nlines", "/tmp/b"] {
        rig.stage.workbench.drop_file(Path::new(path));
    }
    rig.settle();
    assert_eq!(rig.all_typed(), [(1, r"/tmp/it\'s\ \$\(a\)\ \\é.png /tmp/b ")]);
}

#[test]
fn thirty_tabs_can_all_be_clicked_and_stay_where_they_were_clicked() {
    let mut rig = Rig::new(1);
    (1..30).for_each(|_| rig.press("ctrl+shift+space"));
    let place =
        |rig: &Rig, target| rig.stage.scene.regions.iter().find(|each| each.target == target).map(|each| each.rect);
    for tab in (0..30).rev() {
        let before = place(&rig, Target::Tab(tab));
        rig.stage.workbench.now += std::time::Duration::from_secs(1);
        rig.click(before.or(place(&rig, Target::TabPage(tab))).unwrap().centre());
        assert_eq!(rig.desk.active, tab);
        assert!(before.is_none() || before == place(&rig, Target::Tab(tab)));
    }
}

#[test]
fn a_menu_goes_with_its_pane() {
    let mut rig = Rig::new(2);
    rig.point_at(rig.cell(SECOND, 1, 1));
    rig.stage.workbench.press(&rig.stage.scene, crate::model::input::MouseButton::Right);
    rig.settle();
    assert_eq!(rig.stage.scene.overlays.len(), 1);
    rig.close(SECOND);
    rig.settle();
    assert_eq!(rig.stage.scene.overlays.len(), 0);
}
