//! The real Claude Code, Codex and opencode, side by side in the real window.
//!
//! `MUSTER_TEST_PICTURE=/absolute/file.png tests/run agents` also saves the README's picture.

mod journey;
mod native;
mod scripted;
mod status;
mod task;

use std::path::Path;
use std::{env, fs};

use muster::base::PaneId;
use muster::base::geometry::Size;
use muster::model::pane::State;
use muster::protocol::{Reply, Request};

use self::task::{CLAUDE_CUE, CODEX_CUE, OPENCODE_CUE};
use crate::support::agent_clis::{AgentClis, isolated};
use crate::support::display::Display;
use crate::support::model_server::ModelServer;
use crate::support::muster::Muster;

const SECOND_LINE: &str = "Add exponential backoff with jitter.";

#[test]
#[ignore = "needs Xvfb, lavapipe, user namespaces and the agent CLIs"]
fn three_agents_work_side_by_side() {
    isolated(|| {
        let muster = Muster::new();
        let project = muster.root().join("shop");
        task::create_repository(&muster, &project);
        let model = ModelServer::start(task::scripts(&project));
        let clis = AgentClis { muster: &muster, model: &model, project: &project };
        let (claude, codex, opencode) = (clis.claude(), clis.codex(), clis.opencode());

        let display = Display::start(&muster);
        let window = display.open(&[], Size { width: 1680, height: 1000 });
        muster.run(&["layout", "main"]);
        assert_eq!(muster.panes().len(), 3, "the window takes over the panes and adds none");
        muster.wait_for_state(claude, State::Idle);
        muster.wait_for_state(codex, State::Idle);
        muster.wait_for_text(claude, "Claude Code");
        muster.wait_for_text(codex, "Ask Codex");
        muster.wait_for_text(opencode, "Ask anything");

        // Agents take fast typing for a paste, in which Enter is a new line. The echo and a cursor key end that.
        let type_into = |pane: PaneId, text: &str| {
            assert_eq!(focused(&muster), pane);
            display.type_text(text);
            muster.wait_for_text(pane, text);
            display.press("End");
        };
        let go_to = |keys: &str, pane: PaneId| {
            display.press(keys);
            muster.wait_for(&format!("{keys} to focus pane {pane}"), || focused(&muster) == pane);
        };

        type_into(claude, CLAUDE_CUE);
        display.press("shift+Return");
        type_into(claude, SECOND_LINE);
        display.press("Return");
        muster.wait_for_state(claude, State::Working);
        let prompt = muster.wait_for("Claude's request", || model.heard(CLAUDE_CUE)).prompt;
        assert_eq!(prompt.trim_end(), format!("{CLAUDE_CUE}\n{SECOND_LINE}"));

        go_to("ctrl+shift+Right ctrl+shift+Down", codex);
        type_into(codex, CODEX_CUE);
        display.press("Return");
        muster.wait_for_state(codex, State::Blocked);

        go_to("ctrl+shift+Up", opencode);
        type_into(opencode, OPENCODE_CUE);
        display.press("Return");
        muster.wait_for_text(opencode, "Any other failure is final.");
        muster.wait_for_text(opencode, "429 | 500..=599");
        assert!(model.heard(OPENCODE_CUE).unwrap().tool_results[0].contains("MAX_ATTEMPTS"));
        // It reports no state, but is known by its screen.
        muster.wait_for_state(opencode, State::Done);

        go_to("ctrl+shift+j", codex);
        muster.wait_for_text(codex, "Yes, proceed");
        assert_eq!(task::git(&project, &["branch", "--show-current"]), "main\n");
        display.press("y");
        muster.wait_for_state(codex, State::Working);
        muster.wait_for("the new branch", || task::git(&project, &["branch", "--show-current"]) == "retry-backoff\n");

        model.release(CLAUDE_CUE);
        muster.wait_for_state(claude, State::Blocked);
        go_to("ctrl+shift+j", claude);
        let screen = muster.wait_for_text(claude, "Do you want to make this edit");
        assert!(screen.contains("+fn delay(attempt: u32)"), "{screen}");
        let source = || fs::read_to_string(project.join(task::SOURCE)).unwrap();
        assert!(source().contains(task::OLD_DELAY));

        // The colours of "needs you" and "working" in the default theme.
        window.wait_for_color([0xff, 0xbf, 0x5c]);
        window.wait_for_color([0x6c, 0xb2, 0xff]);
        if let Some(path) = env::var_os("MUSTER_TEST_PICTURE") {
            window.picture().save(Path::new(&path));
        }

        display.press("1");
        muster.wait_for_state(claude, State::Done);
        muster.wait_for_text(claude, "Retries now back off exponentially. 完了 🚀");
        assert!(source().contains(task::NEW_DELAY));

        model.release(CODEX_CUE);
        muster.wait_for_state(codex, State::Done);
        muster.wait_for_text(codex, "It sleeps once more after the last attempt.");
        window.wait_for_color([0x6f, 0xd6, 0x99]);

        // They were started as if by hand, in one folder, and each still has its own transcript.
        for (pane, own, other) in [(claude, CLAUDE_CUE, CODEX_CUE), (codex, CODEX_CUE, CLAUDE_CUE)] {
            let transcript = muster.run(&["transcript", &format!("pane:{pane}")]);
            assert!(transcript.contains(own) && !transcript.contains(other), "{transcript}");
        }
    });
}

fn focused(muster: &Muster) -> PaneId {
    match muster.connect().call(Request::PeekDesk).expect("the desk") {
        Reply::Desk(desk) => desk.focused().expect("a focused pane"),
        other => panic!("{other:?} is no desk"),
    }
}
