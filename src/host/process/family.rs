//! Finds the processes that descend from a program, wherever they are now.

use std::collections::HashMap;

use super::{Mark, Process, describe, platform, session_of};

#[derive(Clone)]
pub struct Relative {
    pub process: Process,
    /// The system's.
    pub session: u32,
    pub mark: Option<Mark>,
}

/// Every process but this one.
pub fn census() -> Vec<Relative> {
    let look = |pid| {
        // The start time is read first, so that a pid which is reused meanwhile names nothing.
        let process = describe(pid)?;
        Some(Relative { process, session: session_of(pid)?, mark: Mark::of(pid) })
    };
    platform::all_pids().into_iter().filter(|pid| *pid != std::process::id()).filter_map(look).collect()
}

/// Those that `claim` gives a key. One with no mark also gets the key of its parent, or of its session's leader.
pub fn gather<Key: Copy>(all: &[Relative], claim: impl Fn(&Relative) -> Option<Key>) -> Vec<(Key, &Relative)> {
    let (mut found, mut dependents) = (Vec::new(), HashMap::<u32, Vec<usize>>::new());
    for (index, each) in all.iter().enumerate() {
        match claim(each) {
            Some(key) => found.push((key, each)),
            None if each.mark.is_some() => {}
            None => [each.process.parent, each.session]
                .into_iter()
                .for_each(|pid| dependents.entry(pid).or_default().push(index)),
        }
    }
    let (mut taken, mut next) = (vec![false; all.len()], 0);
    while let Some(&(key, elder)) = found.get(next) {
        for index in dependents.remove(&elder.process.pid).unwrap_or_default() {
            if all[index].process.started >= elder.process.started && !std::mem::replace(&mut taken[index], true) {
                found.push((key, &all[index]));
            }
        }
        next += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::Owner;
    use super::*;

    #[test]
    fn those_with_no_mark_follow_a_parent_or_leader_that_is_older() {
        let [ours, theirs] = [b"a", b"b"].map(|name| Some(Owner::named(name).new_mark()));
        let all = [
            (10, 1, 10, 5, ours),
            (12, 11, 12, 7, None),
            (11, 10, 10, 6, None),
            (13, 1, 12, 8, None),
            (20, 10, 20, 6, theirs),
            (21, 20, 20, 7, None),
            // Its parent had pid 10 before.
            (30, 10, 30, 2, None),
            // A session is not ours for having one of ours in it.
            (40, 1, 40, 1, None),
            (41, 40, 40, 9, ours),
        ];
        let all = all.map(|(pid, parent, session, started, mark)| Relative {
            process: Process { pid, parent, group: pid, name: String::new(), started },
            session,
            mark,
        });
        let found = gather(&all, |each| (each.mark == ours).then_some(()));
        assert_eq!(found.iter().map(|(_, each)| each.process.pid).collect::<Vec<_>>(), [10, 41, 11, 12, 13]);
    }
}
