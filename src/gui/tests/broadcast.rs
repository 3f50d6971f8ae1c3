//! Typing into several panes at once.

use super::{FIRST, Rig};
use crate::base::PaneId;
use crate::gui::target::Target;
use crate::model::action::Action;
use crate::model::pane::State;

/// What each of three panes has got since the last call.
fn got(rig: &mut Rig) -> [String; 3] {
    [1, 2, 3].map(|pane| rig.typed_in.remove(&PaneId(pane)).unwrap_or_default())
}

#[test]
fn keys_text_and_pastes_reach_each_chosen_pane_in_its_own_encoding_and_the_mouse_does_not() {
    let mut rig = Rig::new(3);
    rig.print(FIRST, "\x1b[?1000;1006h");
    rig.print(PaneId(2), "\x1b[?1h\x1b[?2004h\x1b[?1000;1006h");
    rig.clipboard = Some("p".into());
    rig.press("ctrl+shift+/");
    rig.click_on(Target::Broadcast(PaneId(2)));
    assert!(rig.shows("Typing goes to 2 panes"));
    rig.stage.workbench.commit("é".into());
    rig.press("up ctrl+shift+v");
    assert_eq!(got(&mut rig), ["é\x1b[Ap", "é\x1bOA\x1b[200~p\x1b[201~", ""]);
    rig.click(rig.cell(FIRST, 0, 0));
    assert_eq!(got(&mut rig), ["\x1b[<0;1;1M\x1b[<0;1;1m", "", ""]);

    rig.click_on(Target::Terminal(PaneId(3)));
    rig.press("x");
    assert_eq!(got(&mut rig), ["", "", "x"]);
    rig.click_on(Target::StatusAction(Action::StopBroadcast));
    assert!(!rig.shows("Typing goes to"));
}

#[test]
fn a_pane_that_was_skipped_gets_none_of_the_rest_of_that_line() {
    let mut rig = Rig::new(3);
    rig.press("ctrl+shift+\\");
    rig.asking = vec![PaneId(3)];
    rig.write("no ");
    assert!(rig.shows("Skipped"));
    rig.asking.clear();
    rig.write("rm");
    rig.press("enter");
    assert_eq!(got(&mut rig), ["no rm\r", "no rm\r", ""]);
    rig.press("a");
    assert_eq!(got(&mut rig), ["a", "a", "a"]);
    assert!(!rig.shows("Skipped"));
}

#[test]
fn an_answer_in_the_focused_pane_stays_there() {
    let mut rig = Rig::new(3);
    rig.agent(FIRST, State::Blocked, |_| {});
    rig.press("ctrl+shift+\\ y");
    assert_eq!(got(&mut rig), ["y", "", ""]);
}

#[test]
fn the_list_takes_panes_in_and_out_and_leaving_the_tab_or_the_page_ends_it() {
    let mut rig = Rig::new(3);
    rig.stage.workbench.run(Action::BroadcastChoose);
    rig.press("enter down enter enter down enter escape a");
    assert_eq!(got(&mut rig).iter().filter(|text| *text == "a").count(), 2);
    rig.press("ctrl+shift+space ctrl+pageup b");
    assert_eq!(got(&mut rig), ["b", "", ""]);
    assert!(rig.shows("The broadcast has ended"));
    rig.press("ctrl+shift+\\ ctrl+shift+; escape c");
    assert_eq!(got(&mut rig), ["c", "", ""]);
}
