use super::{FIRST, Rig, numbered};
use crate::base::geometry::Size;
use crate::gui::workbench::Effect;
use crate::model::action::Action;
use crate::model::input::Modifiers;

#[test]
fn a_reader_who_scrolled_back_is_not_moved_by_output_even_past_the_history_limit() {
    let mut rig = Rig::new(1);
    rig.print(FIRST, &numbered(0..300));
    rig.press("shift+pageup shift+pageup");
    let page = rig.page();
    assert_eq!(page[0], format!("line {}", 300 - 3 * (page.len() - 1)));
    for lines in [300..303, 303..700, 700..5000] {
        rig.print(FIRST, &numbered(lines));
        assert_eq!(rig.page(), page);
    }
    rig.press("x");
    assert!(rig.page().contains(&"line 4999".to_owned()), "typing returns to the end");
}

#[test]
fn a_reader_keeps_the_same_text_through_a_reflow() {
    let mut rig = Rig::new(1);
    rig.print(FIRST, &(0..200).map(|line| format!("line {line} {}\r\n", "x".repeat(60))).collect::<String>());
    rig.press("shift+pageup shift+pageup");
    let first = rig.page()[0].clone();
    rig.stage.measure(Size { width: 600, height: 600 }, 1.0);
    rig.publish_desk();
    rig.settle();
    assert!(rig.page()[0].len() < first.len() && first.starts_with(&rig.page()[0]), "{first} became {:?}", rig.page());
}

#[test]
fn the_mouse_selects_cells_words_and_lines_and_copy_joins_wrapped_rows() {
    let mut rig = Rig::new(1);
    let long = "w".repeat(usize::from(rig.terminals[&FIRST].0.size().columns) + 5);
    rig.print(FIRST, &format!("see (src/main.rs:12) 漢字\r\n{long} end\r\n"));
    rig.drag(rig.cell(FIRST, 22, 0), rig.cell(FIRST, 23, 0));
    assert_eq!(rig.last_copied(), Some("漢字"), "half of a wide character takes all of it");
    rig.click(rig.cell(FIRST, 8, 0));
    rig.click(rig.cell(FIRST, 8, 0));
    assert_eq!(rig.last_copied(), Some("src/main.rs:12"));
    (0..3).for_each(|_| rig.click(rig.cell(FIRST, 2, 2)));
    rig.press("ctrl+shift+c");
    assert_eq!(rig.last_copied().map(str::trim_end), Some(format!("{long} end").as_str()));
    rig.stage.workbench.set_modifiers(Modifiers::ALT);
    rig.drag(rig.cell(FIRST, 2, 0), rig.cell(FIRST, 1, 1));
    assert_eq!(rig.last_copied(), Some("ee\nww"));
}

#[test]
fn the_keyboard_selects_in_history_and_no_key_reaches_the_program() {
    let mut rig = Rig::new(1);
    rig.print(FIRST, &numbered(0..200));
    rig.press("ctrl+shift+x g w v j shift+4 y");
    assert_eq!(rig.last_copied(), Some("0\nline 1"));
    assert_eq!(rig.typed, b"");
    assert!(rig.page().contains(&"line 199".to_owned()));
}

#[test]
fn find_steps_from_the_newest_match_into_history() {
    let mut rig = Rig::new(1);
    rig.print(FIRST, &format!("old Needle\r\n{}new needle\r\n{}", numbered(0..200), numbered(200..400)));
    rig.press("ctrl+shift+f n e e d l e");
    assert!(rig.page().contains(&"new needle".to_owned()));
    rig.press("enter");
    assert!(rig.page().contains(&"old Needle".to_owned()));
    rig.press("escape ctrl+shift+c");
    assert_eq!((rig.last_copied(), &rig.typed[..]), (Some("Needle"), &b""[..]));
}

#[test]
fn prompts_can_be_jumped_between() {
    let mut rig = Rig::new(1);
    for command in ["one", "two", "three"] {
        rig.print(FIRST, &format!("\x1b]133;A\x07$ {command}\r\n{}", numbered(0..100)));
    }
    let mut first_row_after = |chord| {
        rig.press(chord);
        rig.page()[0].clone()
    };
    assert_eq!(first_row_after("ctrl+shift+["), "$ three");
    assert_eq!(first_row_after("ctrl+shift+["), "$ two");
    assert_eq!(first_row_after("ctrl+shift+]"), "$ three");
}

#[test]
fn web_links_open_and_other_links_are_only_copied() {
    let mut rig = Rig::new(1);
    let address = format!("https://example.com/{}", "a".repeat(100));
    rig.print(FIRST, &format!("\x1b]8;;file:///tmp/run.desktop\x1b\\click\x1b]8;;\x1b\\\r\n({address}).\r\n"));
    rig.click(rig.cell(FIRST, 3, 2));
    assert_eq!(rig.effects, []);
    rig.stage.workbench.set_modifiers(Modifiers::CONTROL);
    rig.click(rig.cell(FIRST, 3, 2));
    assert_eq!(std::mem::take(&mut rig.effects), [Effect::OpenLink(address.clone())]);
    rig.click(rig.cell(FIRST, 1, 0));
    assert_eq!((rig.effects.len(), rig.last_copied()), (1, Some("file:///tmp/run.desktop")));
    rig.stage.workbench.run(Action::OpenLink);
    rig.press("enter");
    assert_eq!(rig.effects.last(), Some(&Effect::OpenLink(address)));
}
