//! A team of one real CLI, and a stand-in whose part on the bus is played by the caller.

use muster::base::PaneId;
use muster::client::bus::Bus;
use muster::model::pane::State;
use serde_json::{Value, json};

use super::agent_clis::Cli;
use super::model_server::{ModelServer, Reply, Script};
use super::muster::Muster;
use super::teams::Team;

pub const ROLE: &str = "Mind the \"till\" at {name}.";
/// The cue of a notice about mail.
pub const MAIL: &str = "Call bus_read";

pub struct Pair {
    pub team: Team,
    pub model: ModelServer,
    /// That of the member `real`.
    pub pane: PaneId,
    /// As the member `played`.
    pub bus: Bus,
}

impl Pair {
    /// `rules` are the first lines of the profile, and name its lead. It returns once the CLI is at rest.
    pub fn start(cli: Cli, rules: &str, mut scripts: Vec<Script>) -> Self {
        let mut muster = Muster::for_teams();
        scripts.push(Script::new("These are your instructions", vec![Reply::say("Ready")]));
        let (project, model) = (muster.root().join("shop"), ModelServer::start(scripts));
        cli.install(&mut muster, &model, &project);
        // It serves no request that is meant for another server.
        muster.set_variable("http_proxy", model.url());
        let stand_in = format!("program = {:?}", muster.root().join("bin/busy"));
        muster.write(muster.paths.config_directory.join("agents/busy.toml"), stand_in);
        let mode = if cli == Cli::Claude { "mode = 'manual'" } else { "" };
        let profile = format!(
            "{rules}\nlayout = 'columns'\n[[member]]\nname = 'real'\nagent = '{}'\nprompt = '{ROLE}'\n{mode}\n\
             [[member]]\nname = 'played'\nagent = 'busy'\n",
            cli.name()
        );
        let team = Team::start(muster, &profile);
        let (pane, bus) = (team.pane("real"), team.bus("played"));
        if cli == Cli::Codex {
            team.muster.trust_hooks(pane);
        }
        team.muster.wait_for_state(pane, if cli == Cli::Gemini { State::Done } else { State::Idle });
        Self { team, model, pane, bus }
    }

    #[track_caller]
    pub fn mail(&self, text: &str) {
        self.bus.call("bus_send", json!({"to": "real", "content": text})).unwrap();
    }

    /// Gemini CLI asks before it.
    fn allow_bus_command(&self) {
        let agents: Vec<Value> = serde_json::from_str(&self.team.muster.run(&["agent", "status", "--json"])).unwrap();
        let asks =
            |prompt: &Value| prompt["detail"].to_string().contains("muster bus") && prompt["answers"][0] == "approve";
        if agents.iter().map(|agent| &agent["prompt"]).any(asks) {
            // It is refused while the CLI still draws the dialog, and the caller then tries again.
            let answer = ["agent", "answer", &self.pane.to_string(), "approve"];
            let output = self.team.muster.command().args(answer).output().unwrap();
            eprint!("{}", String::from_utf8_lossy(&output.stderr));
        }
    }

    /// Waits until a tool has given the model this text in a turn with this cue, and gives the whole request.
    #[track_caller]
    pub fn wait_for_result(&self, cue: &str, text: &str) -> String {
        let heard = || self.model.heard(cue).filter(|heard| heard.tool_results.iter().any(|each| each.contains(text)));
        let heard = self.team.muster.wait_for(&format!("the model to get {text:?}"), || {
            self.allow_bus_command();
            heard()
        });
        heard.request
    }
}
