//! Ends a set of processes: asks first, and then kills.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::io::Errno;
use rustix::process::{Signal, kill_process, kill_process_group};

use super::family::{Relative, census, gather};
use super::{Mark, Owner, in_session, to_pid};

/// How long killed processes get to go. One that waits for a dead disk or mount never does.
const AFTERMATH: Duration = Duration::from_secs(2);

pub enum Target {
    /// What is in a session of the system's. The caller must know that the id still names it.
    Session(u32),
    /// All that one program has started, and what is in its session.
    Program(Mark, Option<u32>),
    Owners(HashSet<Owner>),
}

pub struct Ending {
    target: Target,
    /// The terminal's session, until nothing is in it and its id is free for reuse.
    session: Option<u32>,
    found: Vec<Relative>,
}

impl Ending {
    /// Signals nothing yet: a child with no mark can be found only while its parent lives.
    pub fn of(target: Target) -> Self {
        let session = match target {
            Target::Session(session) => Some(session),
            Target::Program(_, session) => session,
            Target::Owners(_) => None,
        };
        let mut ending = Self { target, session, found: Vec::new() };
        ending.search();
        ending
    }

    /// Blocks until all are gone.
    pub fn finish(mut self, grace: Duration) -> Result<()> {
        let start = Instant::now();
        self.ask();
        while !self.found.is_empty() {
            let pids = || self.found.iter().map(|each| each.process.pid).collect::<Vec<_>>();
            ensure!(start.elapsed() < grace + AFTERMATH, "the processes {:?} cannot be ended", pids());
            // Most programs go at once. Only a parent can wait for a process, so the others are polled, ever more slowly.
            std::thread::sleep(start.elapsed().clamp(Duration::from_millis(2), Duration::from_millis(200)));
            self.found.retain(|each| each.process.still_runs());
            let is_over = start.elapsed() >= grace;
            // What they start on their way out has the rest of the grace.
            if is_over || self.found.is_empty() {
                self.search();
            }
            if is_over {
                self.signal(|_| &[Signal::KILL]);
            }
        }
        Ok(())
    }

    fn ask(&self) {
        // A server takes a hang-up as a call to read its settings again. A stopped job hears nothing until it runs.
        self.signal(
            |has_terminal| if has_terminal { &[Signal::HUP, Signal::CONT] } else { &[Signal::TERM, Signal::CONT] },
        );
    }

    fn search(&mut self) {
        self.found = self.look();
        // One that forks and exits can slip between the listing and the look.
        if self.found.is_empty() && !matches!(self.target, Target::Session(_)) {
            self.found = self.look();
        }
        self.session = self.session.filter(|session| self.found.iter().any(|each| each.session == *session));
    }

    fn look(&self) -> Vec<Relative> {
        let is_wanted: &dyn Fn(Mark) -> bool = match &self.target {
            &Target::Session(session) => {
                return in_session(session)
                    .into_iter()
                    .map(|process| Relative { process, session, mark: None })
                    .collect();
            }
            Target::Program(wanted, _) => &move |mark| mark == *wanted,
            Target::Owners(owners) => &move |mark| owners.contains(&mark.owner()),
        };
        let known: HashSet<_> = self.found.iter().map(|each| each.process.identity()).collect();
        let is_ours = |each: &Relative| {
            each.mark.is_some_and(is_wanted)
                || Some(each.session) == self.session
                || known.contains(&each.process.identity())
        };
        gather(&census(), |each| is_ours(each).then_some(())).into_iter().map(|(_, each)| each.clone()).collect()
    }

    /// A whole group is signalled where it is ours, since none of its members can fork out of that signal's way.
    fn signal(&self, signals: fn(bool) -> &'static [Signal]) {
        let living: Vec<_> = self.found.iter().filter(|each| each.process.still_runs()).collect();
        let pids: HashSet<_> = living.iter().map(|each| each.process.pid).collect();
        let aim = |Relative { process, session, .. }: &Relative| {
            let has_terminal = Some(*session) == self.session;
            // Group 1 stands for every process.
            let whole_group = process.group > 1 && (has_terminal || pids.contains(session));
            (if whole_group { process.group } else { process.pid }, whole_group, has_terminal)
        };
        for (id, whole_group, has_terminal) in living.into_iter().map(aim).collect::<BTreeSet<_>>() {
            let send = if whole_group { kill_process_group } else { kill_process };
            for signal in signals(has_terminal) {
                match to_pid(id).map(|id| send(id, *signal)) {
                    Some(Err(error)) if error != Errno::SRCH => tracing::warn!("cannot signal process {id}: {error}"),
                    _ => {}
                }
            }
        }
    }
}
