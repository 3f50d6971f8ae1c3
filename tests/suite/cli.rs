//! The commands, as scripts use them.

use muster::model::pane::State;

use crate::support::muster::Muster;

#[test]
fn a_pane_is_started_typed_into_read_and_closed() {
    let muster = Muster::new();
    let pane = muster.new_pane(&["--size", "30x4", "--", "sh", "-c", "read line; echo \"<$line>  \"; exit 3"]);
    muster.send(pane, &["-héllo"]);
    muster.send(pane, &["--key", "enter"]);
    let ended = muster.wait_for_state(pane, State::Exited);
    assert_eq!((ended.columns, ended.rows, ended.exit_code), (30, 4, Some(3)));
    assert_eq!(muster.read(pane), "-héllo\n<-héllo>\n");
    muster.run(&["pane", "close", &pane.to_string()]);
    assert_eq!(muster.panes(), []);
}
