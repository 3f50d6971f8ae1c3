//! The built-in `mixed` team, with the real Claude Code, Codex and opencode, from the key to the wall.

use muster::base::geometry::{Rect, Size};
use muster::model::pane::State;
use serde_json::json;

use super::{READING, answer, look};
use crate::support::agent_clis::{Cli, isolated};
use crate::support::display::Display;
use crate::support::model_server::{Heard, ModelServer, Reply, Script};
use crate::support::muster::Muster;
use crate::support::pair::MAIL;

const TASK: &str = "Have the cart marked";
const TO_ALL: &str = "Say how far you are";
/// Within the cells of a wall's only tile.
const CELLS: Rect = Rect { x: 20, y: 130, width: 900, height: 800 };

fn read_mail(heard: &Heard) -> Reply {
    let steps = match heard.request.contains("You are opencode,") {
        true => vec![Cli::Opencode.bus("bus_read", json!({})), Cli::Opencode.shell("touch mark")],
        false => vec![Cli::Claude.bus("bus_read", json!({}))],
    };
    steps.into_iter().nth(heard.tool_results.len()).unwrap_or(Reply::say("That is done."))
}

#[test]
#[ignore = "needs Xvfb, lavapipe, user namespaces and the agent CLIs"]
fn a_mixed_team_is_started_broadcast_to_and_answered_on_the_wall() {
    isolated(|| {
        let order = Cli::Claude.bus("bus_send", json!({"to": "opencode", "content": "Mark the cart"}));
        let model = ModelServer::start(vec![
            Script::new(TASK, vec![order, Reply::say("I have asked for it.")]),
            Script::new(MAIL, vec![Reply::decided(read_mail)]),
            Script::new(TO_ALL, vec![Reply::say("Halfway there.")]),
            Script::new("And now?", vec![Reply::say("All the way.")]),
        ]);
        let mut muster = Muster::new();
        let project = muster.repository("shop");
        for cli in [Cli::Claude, Cli::Codex, Cli::Opencode] {
            cli.install(&mut muster, &model, &project);
        }
        let display = Display::start(&muster);
        let window = display.open(&["shop"], Size { width: 1600, height: 1000 });
        muster.wait_for("the shell", || muster.panes().len() == 1);

        display.press("ctrl+shift+1");
        display.type_text(&format!("{TASK}\tmixed\n"));
        look(&window, "team-form");
        display.press("Return");
        let team = muster.wait_for("the team", || muster.sessions().pop().filter(|team| team.members.len() == 3));
        let [lead, codex, opencode] = [0, 1, 2].map(|index| team.members[index].pane);
        let mark = team.members[2].path.join("mark");

        // Codex's first dialog is answered by typing into its tile.
        muster.wait_for_text(codex, "Trust all and continue");
        muster.wait_for_text(opencode, "touch mark");
        muster.wait_for_state(opencode, State::Blocked);
        display.press("ctrl+shift+m");
        look(&window, "team-wall");
        display.type_text("/codex\n\n");
        display.press("Down");
        muster.wait_for_text(codex, "› 2. Trust all");
        look(&window, "team-typing");
        display.press("Return");
        muster.wait_for_state(codex, State::Idle);
        display.press("ctrl+shift+m Escape ctrl+shift+m");

        // In opencode's dialog, the Enter would allow the command.
        muster.wait_for_state(lead, State::Done);
        display.press("ctrl+shift+backslash");
        display.type_text(TO_ALL);
        [lead, codex].into_iter().for_each(|pane| drop(muster.wait_for_text(pane, TO_ALL)));
        // Codex takes an Enter right after a burst of keys for a part of a paste.
        std::thread::sleep(READING);
        display.press("Return");
        [lead, codex].into_iter().for_each(|pane| drop(muster.wait_for_text(pane, "Halfway there.")));
        look(&window, "team-broadcast");
        assert!(!mark.exists() && muster.pane(opencode).state == State::Blocked);

        display.press("ctrl+shift+m");
        look(&window, "team-card");
        answer(&muster, &display, "y", || mark.exists());
        assert!(!muster.wait_for_text(opencode, "That is done.").contains(TO_ALL) && !project.join("mark").exists());

        display.type_text("/codex\n");
        look(&window, "team-filtered");
        let mut before = display.picture(CELLS);
        muster.wait_for("the tile to rest", || {
            std::thread::sleep(READING);
            std::mem::replace(&mut before, display.picture(CELLS)) == before
        });
        muster.run(&["send", &format!("{}/codex", team.id), "And now?"]);
        muster.wait_for_text(codex, "All the way.");
        muster.wait_for("the tile to follow", || display.picture(CELLS) != before);
    });
}
