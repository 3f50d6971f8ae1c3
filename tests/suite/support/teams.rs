//! Teams of shell scripts, for whose members a test calls the real bus.

use std::path::PathBuf;

use muster::base::{PaneId, SessionId};
use muster::client::bus::Bus;
use serde_json::{Value, json};

use super::muster::Muster;

/// It notes its access to the bus and each line that it is given, and runs a line that starts with `!`.
/// Under the name `busy` it works for ever, so that nothing is typed into it and nobody hears that it rests.
const MATE: &str = r#"#!/bin/sh
state() { printf '\033]7501;state=%s\007' "$1"; }
echo "$PWD $*" >>"$HOME/starts"
case $0 in */busy) state working ;; *) state idle ;; esac
echo "$MUSTER_BUS_URL $MUSTER_BUS_SECRET $PWD" >"$HOME/access-$MUSTER_PANE"
while read -r line; do
    state working
    printf '%s\n' "$line" >>"$HOME/typed-$MUSTER_PANE"
    case $line in '!'*) eval "${line#?}" ;; esac
    case $0 in */mate) state done ;; esac
done
"#;

/// What a member was launched with.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub address: String,
    pub secret: String,
    pub folder: PathBuf,
}

impl Access {
    pub fn bus(&self) -> Bus {
        Bus::new(&self.address, &self.secret).unwrap()
    }
}

pub struct Team {
    pub muster: Muster,
    pub id: SessionId,
}

impl Muster {
    /// As `for_sessions`, and with the agents `mate` and `busy`.
    pub fn for_teams() -> Self {
        let muster = Self::for_sessions();
        for name in ["mate", "busy"] {
            muster.write_program(format!("bin/{name}"), MATE);
            let definition = muster.paths.config_directory.join(format!("agents/{name}.toml"));
            muster.write(definition, format!("program = '{name}'\n"));
        }
        muster
    }
}

/// A profile's lines for these members, of which the first leads. The others have their own worktrees.
pub fn roster(agent: &str, names: &[&str]) -> String {
    let worktree = |name: &&str| if *name == names[0] { "shared" } else { "own" };
    let member = |name| format!("[[member]]\nname = '{name}'\nagent = '{agent}'\nworktree = '{}'\n", worktree(name));
    format!("lead = '{}'\n{}", names[0], names.iter().map(member).collect::<String>())
}

impl Team {
    /// Of members that rest, and take what is typed.
    pub fn idle(names: &[&str]) -> Self {
        Self::start(Muster::for_teams(), &roster("mate", names))
    }

    /// Of members that only the test's calls move.
    pub fn busy(names: &[&str]) -> Self {
        Self::start(Muster::for_teams(), &roster("busy", names))
    }

    /// From a profile's text, in the repository `shop`. A role that names no agent has `mate`.
    #[track_caller]
    pub fn start(muster: Muster, profile: &str) -> Self {
        muster.write(muster.paths.config_directory.join("profiles/tested.toml"), profile);
        let id = muster.run(&["session", "new", "--repo", "shop", "--agent", "mate", "--profile", "tested"]);
        Self { id: id.trim().parse().unwrap(), muster }
    }

    #[track_caller]
    pub fn pane(&self, name: &str) -> PaneId {
        let members = self.muster.session(self.id).members;
        members.iter().find(|member| member.name == name).expect("the member is listed").pane
    }

    /// Of the member's latest start, once it has had one.
    #[track_caller]
    pub fn access(&self, name: &str) -> Access {
        let line = self.muster.wait_for_file(&format!("access-{}", self.pane(name)));
        let [address, secret, folder] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line:?}") };
        Access { address: address.into(), secret: secret.into(), folder: folder.into() }
    }

    /// Once the member has started again.
    #[track_caller]
    pub fn access_after(&self, name: &str, earlier: &Access) -> Access {
        self.muster.wait_for("a new secret", || Some(self.access(name)).filter(|now| now != earlier))
    }

    #[track_caller]
    pub fn bus(&self, name: &str) -> Bus {
        self.access(name).bus()
    }

    /// The lines that the member has been given so far.
    pub fn typed(&self, name: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.muster.root().join(format!("typed-{}", self.pane(name))));
        text.unwrap_or_default().lines().map(String::from).collect()
    }

    /// Until `bus_teammates`, as this caller sees it, has the member at this presence.
    #[track_caller]
    pub fn wait_for_presence(&self, caller: &Bus, name: &str, presence: &str) {
        self.muster.wait_for(&format!("{name} to be {presence}"), || {
            let team = caller.call("bus_teammates", json!({})).unwrap();
            team["members"].as_array().unwrap().iter().any(|each| each["name"] == name && each["presence"] == presence)
        });
    }
}

/// The words with which the bus refuses a call.
#[track_caller]
pub fn refusal(bus: &Bus, tool: &str, arguments: Value) -> String {
    format!("{:#}", bus.call(tool, arguments).expect_err("the call is refused"))
}

/// Of the messages in the answer to a read or a wait.
pub fn contents(mail: &Value) -> Vec<&str> {
    mail["messages"].as_array().unwrap().iter().map(|message| message["content"].as_str().unwrap()).collect()
}
