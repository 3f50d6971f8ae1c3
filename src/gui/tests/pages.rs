//! What a window's other pages do to the desk that they hide.

use super::{FIRST, Rig};
use crate::gui::target::Target;
use crate::gui::views::pages::Page;
use crate::model::action::Action;
use crate::protocol::{Cover, Request};

#[test]
fn a_hidden_desk_gets_no_input_and_is_neither_watched_nor_seen() {
    for page in [Page::Wall, Page::Board, Page::Mailbox] {
        let mut rig = Rig::new(2);
        let (desk, terminal) = (rig.desk.clone(), rig.cell(FIRST, 2, 12));
        rig.clipboard = Some("pasted".into());
        rig.click_on(Target::Page(page));
        assert_eq!(rig.watched, []);
        assert_eq!(rig.requests().last(), Some(&&Request::CoverDesk(Some(Cover { focus: None, in_sight: vec![] }))));

        rig.press("a ctrl+c ctrl+shift+v ctrl+shift+right ctrl+shift+z ctrl+shift+w");
        rig.stage.workbench.commit("語".into());
        rig.click(terminal);
        assert_eq!((&rig.typed[..], &rig.desk), (&[][..], &desk), "{page:?}");

        rig.click_on(Target::Page(Page::Workbench));
        assert_eq!(rig.requests().last(), Some(&&Request::CoverDesk(None)));
        rig.press("a");
        assert_eq!((rig.watched.len(), &rig.typed[..]), (2, &b"a"[..]));
    }
}

#[test]
fn a_pages_key_leads_there_and_back_and_a_new_pane_is_shown() {
    for (keymap, keys) in [("default", "ctrl+shift+m"), ("macos", "cmd+shift+m"), ("prefix", "ctrl+; m")] {
        let mut rig = Rig::with_keymap(1, keymap);
        for page in [Page::Wall, Page::Workbench, Page::Wall] {
            rig.press(keys);
            assert_eq!(rig.stage.workbench.page(), page, "{keymap}");
        }
        rig.stage.workbench.run(Action::NewPane);
        rig.settle();
        assert_eq!((rig.stage.workbench.page(), rig.watched.len()), (Page::Workbench, 2));
    }
}

#[test]
fn a_toast_keeps_its_lines_apart_and_starts_no_row_with_a_blank() {
    for padding in 0..40 {
        let mut rig = Rig::new(1);
        let body = format!("First.\n\n{} {}", "x".repeat(padding), "word  of text ".repeat(30));
        rig.stage.workbench.fail("Title".into(), body);
        rig.settle();
        let rows: Vec<_> = rig.texts().into_iter().skip_while(|text| text != "Title").skip(1).collect();
        assert!(rows.len() == 4 && rows[0] == "First." && rows.iter().all(|row| !row.starts_with(' ')), "{rows:?}");
    }
}
