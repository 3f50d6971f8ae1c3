//! Teams of the script agent.

use muster::model::pane::State;

use super::muster::Muster;
use super::sessions::{Member, Session};

impl Session {
    #[track_caller]
    pub fn member(&self, name: &str) -> &Member {
        self.members.iter().find(|member| member.name == name).expect("the session has that member")
    }
}

impl Muster {
    /// Writes the user's profile `team`, and starts it in `shop`.
    #[track_caller]
    pub fn new_team(&self, profile: &str, arguments: &[&str]) -> Session {
        self.write(self.paths.config_directory.join("profiles/team.toml"), profile);
        let start = ["session", "new", "--repo", "shop", "--agent", "pretend", "--profile", "team"];
        self.session(self.run(&[&start, arguments].concat()).trim().parse().unwrap())
    }

    /// Until just these members run, and are at rest.
    #[track_caller]
    pub fn wait_for_members(&self, team: &Session, names: &[&str]) -> Session {
        self.wait_for(&format!("{names:?} to rest"), || {
            let now = self.session(team.id);
            let running: Vec<_> = now.members.iter().filter(|member| member.state != State::Exited).collect();
            let rest = running.iter().all(|member| matches!(member.state, State::Idle | State::Done));
            (rest && running.iter().map(|member| &member.name).eq(names)).then(|| now.clone())
        })
    }

    /// What a command that succeeds says on standard error.
    #[track_caller]
    pub fn notes(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().unwrap();
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{arguments:?}: {notes}");
        notes
    }
}
