use super::{SIZE, wait_for_panes};
use crate::support::display::Display;
use crate::support::muster::Muster;

#[test]
#[ignore = "needs Xvfb"]
fn a_key_and_a_task_start_an_agent_on_its_own_branch() {
    let muster = Muster::for_sessions();
    // The form offers the agent of the latest session, and so none that the machine happens to have.
    let first = muster.new_session(&["--repo", "shop"]);
    let display = Display::start(&muster);
    let window = display.open_command(muster.command().arg("shop"), SIZE);
    wait_for_panes(&muster, 2);
    display.press("ctrl+shift+n");
    display.type_text("echo made$((1 + 1))\n");
    let session = muster.wait_for("the session", || muster.sessions().into_iter().find(|each| each.id != first.id));
    muster.wait_for_text(session.pane(), "made2");
    assert!(session.branch.as_ref().is_some_and(|branch| branch.starts_with("echo-made")));
    muster.wait_for("its title", || window.title() == format!("{} — Muster", session.title));

    display.press("ctrl+shift+k");
    display.type_text("echo later$((1 + 2))\n");
    muster.wait_for_text(session.pane(), "later3");
    display.press("ctrl+shift+Prior");
    display.type_text("echo back$((2 + 2))\n");
    muster.wait_for_text(first.pane(), "back4");

    muster.run(&["action", "starter-instructions"]);
    muster.wait_for("the instructions", || first.path.join("AGENTS.md").exists());
}
