//! The time from a teammate's send until an idle real CLI shows its turn, and until it asks its (scripted) model.
//!
//! `MUSTER_TEST_AGENTS=~/.cache/muster-tests/agents/bin cargo bench --bench wake`, once `tests/run` has installed the
//! CLIs there.
#![allow(clippy::unwrap_used)]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/support"]
mod support {
    pub mod agent_clis;
    pub mod model_server;
    pub mod muster;
    pub mod pair;
    pub mod sessions;
    pub mod teams;
}

use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use muster::model::pane::State;
use muster::protocol::{Event, Request};
use serde_json::json;

use self::support::agent_clis::{Cli, own_sandbox};
use self::support::model_server::{Reply, Script};
use self::support::muster::PATIENCE;
use self::support::pair::{MAIL, Pair};

const ROUNDS: usize = 20;
const TARGET: Duration = Duration::from_millis(300);
/// So that the CLI is idle, and not still drawing the end of its last turn.
const REST: Duration = Duration::from_secs(1);

/// The first is that of a CLI that has had no turn yet.
fn delays(cli: Cli) -> Vec<[Duration; 2]> {
    let (asked, requests) = mpsc::channel();
    let reply = Reply::decided(move |heard| {
        if !heard.tool_results.is_empty() {
            return Reply::say("Noted.");
        }
        asked.send(Instant::now()).unwrap();
        cli.bus("bus_read", json!({}))
    });
    let pair = Pair::start(cli, "lead = 'played'\nlongest_exchange = 0", vec![Script::new(MAIL, vec![reply])]);
    let round = |round| {
        let mut observer = pair.team.muster.connect();
        observer.call(Request::Observe).unwrap();
        std::thread::sleep(REST);
        let (text, sent) = (format!("Round {round}."), Instant::now());
        pair.mail(&text);
        let is_at_work =
            |event| matches!(event, Event::Pane(pane) if pane.id == pair.pane && pane.state() == State::Working);
        while !is_at_work(observer.next_event().unwrap()) {}
        let shown = sent.elapsed();
        let delay = requests.recv_timeout(PATIENCE).unwrap() - sent;
        pair.wait_for_result(MAIL, &text);
        pair.team.muster.wait_for_state(pair.pane, State::Done);
        [shown, delay]
    };
    (0..=ROUNDS).map(round).collect()
}

fn main() -> ExitCode {
    if let Some(mut again) = own_sandbox() {
        return if again.status().unwrap().success() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    println!(
        "{:26}{:>8}{:>8}{:>8}  (ms; {ROUNDS} sends after the first; target {TARGET:?})",
        "", "first", "median", "worst"
    );
    for cli in [Cli::Claude, Cli::Codex, Cli::Opencode, Cli::Gemini] {
        let both = delays(cli);
        for (index, moment) in ["shows its turn", "asks its model"].into_iter().enumerate() {
            let mut delays: Vec<_> = both.iter().map(|each| each[index]).collect();
            delays[1..].sort();
            let [first, median, worst] = [0, ROUNDS / 2, ROUNDS].map(|index| delays[index].as_millis());
            println!("{:10}{moment:16}{first:8}{median:8}{worst:8}", cli.name());
        }
    }
    ExitCode::SUCCESS
}
