//! A number that a program passes on to all that it starts, so that they are found when no parent links them.
//!
//! It is in the environment. Servers overwrite theirs to show a title, scripts clear it, and some programs hand it to
//! a process that is not theirs, so where the system has a better place for it, only that one is believed.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::platform;

pub const MARK_VARIABLE: &str = "MUSTER_MARK";

/// A mark is these two bits, which no real limit has, then its owner's and then its own.
const TAG: u64 = 0b01;
const OWNER_BITS: u32 = 40;
const OWN_BITS: u32 = 22;

/// What several marks have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(u64);

impl Owner {
    /// The hash is FNV-1a, since a later version must find the processes of this one.
    pub fn named(name: &[u8]) -> Self {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        let hash = name.iter().fold(0xcbf2_9ce4_8422_2325, mix);
        Self((hash ^ hash >> OWNER_BITS) % (1 << OWNER_BITS))
    }

    pub fn new_mark(self) -> Mark {
        let own = uuid::Uuid::new_v4().as_u64_pair().1 % (1 << OWN_BITS);
        Mark((TAG << OWNER_BITS | self.0) << OWN_BITS | own)
    }
}

impl Mark {
    pub fn of(pid: u32) -> Option<Self> {
        let number = if platform::carries_numbers() { platform::carried(pid) } else { in_variables(pid) };
        number.filter(|number| number >> (OWNER_BITS + OWN_BITS) == TAG).map(Self)
    }

    pub fn owner(self) -> Owner {
        Owner((self.0 >> OWN_BITS) % (1 << OWNER_BITS))
    }

    pub fn put_on(self, command: &mut Command) {
        command.env(MARK_VARIABLE, self.0.to_string());
        if platform::carries_numbers() {
            // SAFETY: The closure makes one system call.
            unsafe { command.pre_exec(move || platform::carry(Some(self.0))) };
        }
    }

    /// For a daemon, which outlives the pane that it was started from.
    pub fn shed() -> io::Result<()> {
        if platform::carries_numbers() && Self::of(std::process::id()).is_some() {
            platform::carry(None)
        } else {
            Ok(())
        }
    }
}

fn in_variables(pid: u32) -> Option<u64> {
    platform::variables(pid)?.split(|byte| *byte == 0).find_map(|entry| {
        str::from_utf8(entry.strip_prefix(MARK_VARIABLE.as_bytes())?.strip_prefix(b"=")?).ok()?.parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::Stdio;

    use super::*;

    #[test]
    fn a_mark_is_read_back_from_both_places() {
        let owner = Owner::named(b"foobar");
        assert_eq!(owner, Owner((0x8594_4171_f739_67e8 ^ 0x85_9441) & 0xff_ffff_ffff));
        let (mark, mut command) = (owner.new_mark(), Command::new("sh"));
        mark.put_on(command.args(["-c", "echo; read line"]).stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut child = command.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        assert_eq!((Mark::of(child.id()), in_variables(child.id())), (Some(mark), Some(mark.0)));
        assert_eq!(mark.owner(), owner);
        child.wait().unwrap();
    }
}
