//! A user's first session, from the key to the answer, with the real Claude Code.

use muster::base::geometry::Size;
use serde_json::json;

use super::{answer, look};
use crate::support::agent_clis::{Cli, isolated};
use crate::support::display::Display;
use crate::support::model_server::{ModelServer, Reply, Script};
use crate::support::muster::Muster;

const TASK: &str = "Mark the cart as checked";
const FOLLOW_UP: &str = "Which colour should the button have?";

fn scripts() -> Vec<Script> {
    let mark = json!({"command": "touch src/checked && git $(echo add) src", "description": "Mark the cart"});
    let options = ["Amber", "Green"].map(|label| json!({"label": label, "description": format!("Make it {label}")}));
    let question = json!({"question": "Which one?", "header": "Colour", "multiSelect": false, "options": options});
    let turns = [
        (TASK, vec![Reply::say("I'll add the mark.").then_call("Bash", mark), Reply::say("It is **marked**.")]),
        (
            FOLLOW_UP,
            vec![Reply::say("").then_call("AskUserQuestion", json!({"questions": [question]})), Reply::say("Fine.")],
        ),
    ];
    turns.into_iter().map(|(cue, replies)| Script { cue, title: r#"{"title": "Mark the cart"}"#, replies }).collect()
}

#[test]
#[ignore = "needs Xvfb, lavapipe, user namespaces and the agent CLIs"]
fn a_task_is_typed_approved_followed_up_and_read() {
    isolated(|| {
        let (mut muster, model) = (Muster::new(), ModelServer::start(scripts()));
        let project = muster.repository("shop");
        Cli::Claude.install(&mut muster, &model, &project);
        // Claude Code itself would run the command unasked. Muster cannot tell that it is no push.
        muster.write(Cli::Claude.config_file(), json!({"permissions": {"allow": ["Bash"]}}).to_string());
        muster.write_config("[approvals]\ndeny = ['git push']");
        let display = Display::start(&muster);
        let window = display.open(&["shop"], Size { width: 1360, height: 860 });
        muster.wait_for("the shell", || muster.panes().len() == 1);

        display.press("ctrl+shift+n");
        display.type_text(TASK);
        look(&window, "form");
        display.press("Return");
        let session = muster.wait_for("the session", || muster.sessions().pop());
        assert_eq!((&*session.title, session.branch.as_deref()), (TASK, Some("mark-the-cart-as-checked")));
        muster.wait_for_session(session.id, "blocked");

        display.press("ctrl+shift+k");
        display.type_text(&format!("{FOLLOW_UP}\n"));
        muster.wait_for("the hold", || muster.run(&["mail", "1", "--json"]).contains(r#""hold":"dialog""#));
        look(&window, "held");
        display.press("ctrl+shift+i");
        look(&window, "permission");
        answer(&muster, &display, "y", || session.path.join("src/checked").exists());
        assert!(!project.join("src/checked").exists());

        muster.wait_for_text(session.pane(), "Make it Green");
        muster.wait_for_session(session.id, "blocked");
        look(&window, "question");
        answer(&muster, &display, "2", || model.heard(FOLLOW_UP).is_some_and(|heard| !heard.tool_results.is_empty()));
        assert!(model.heard(FOLLOW_UP).unwrap().tool_results[0].contains("Green"));
        muster.wait_for_session(session.id, "done");

        display.press("Escape ctrl+shift+period");
        look(&window, "transcript");
        muster.wait_for("the last answer to be copied", || {
            display.press("ctrl+c");
            display.selection("clipboard").as_deref() == Some("Fine.")
        });
        display.press("Escape ctrl+shift+comma");
        look(&window, "sessions");
    });
}
