//! Short ways to say how long, how much and where.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::{Captures, Regex};

use crate::base::Time;
use crate::message;
use crate::model::approval::Level;
use crate::model::mail::Hold;
use crate::model::session::{Checkout, branch_of};

/// No finer than a minute, so that nothing counts at rest.
pub fn age(age: Duration) -> String {
    match age.as_secs() / 60 {
        0 => message!("age-now"),
        minutes @ ..60 => message!("age-minutes", count = minutes),
        minutes @ ..2880 => message!("age-hours", count = minutes / 60),
        minutes => message!("age-days", count = minutes / 1440),
    }
}

/// On the local clock. With `now`, it is short: the time of day for today, and else the day.
pub fn moment(time: Time, now: Option<Time>) -> String {
    let local = |time: Time| {
        let stamp = jiff::Timestamp::from_millisecond(time.0 as i64).unwrap_or_default();
        stamp.to_zoned_datetime(jiff::tz::TimeZone::system())
    };
    let form = match now.map(local) {
        None => "%Y-%m-%d %H:%M",
        Some(now) if now.date() == local(time).date() => "%H:%M:%S",
        Some(_) => "%m-%d %H:%M",
    };
    local(time).strftime(form).to_string()
}

/// When a rate limit ends, and whether the agent then goes on.
pub fn reset(resets: Option<Time>, goes_on: bool, now: Time) -> String {
    let wait = |resets: Time| age(resets.since(now).max(Duration::from_secs(60)));
    match resets {
        None => message!("reset-unknown"),
        Some(resets) if goes_on => message!("reset-goes-on", wait = wait(resets)),
        Some(resets) if resets <= now => message!("reset-past"),
        Some(resets) => message!("reset-in", wait = wait(resets)),
    }
}

pub fn bytes(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => message!("size-kibibytes", count = bytes.div_ceil(1 << 10)),
        0x10_0000..0x4000_0000 => message!("size-mebibytes", count = bytes >> 20),
        _ => message!("size-gibibytes", count = format!("{:.1}", bytes as f64 / f64::from(1 << 30))),
    }
}

pub fn path(path: &Path, home: Option<&Path>) -> String {
    let in_home = home.and_then(|home| path.strip_prefix(home).ok());
    in_home.map_or_else(|| path.to_owned(), |rest| Path::new("~").iter().chain(rest).collect()).display().to_string()
}

pub fn folder_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The branch, or else the folder.
pub fn site(checkouts: &[Checkout]) -> String {
    let folder = || checkouts.first().map(Checkout::root).map(folder_name).unwrap_or_default();
    branch_of(checkouts).map_or_else(folder, str::to_owned)
}

pub fn hold(hold: Hold) -> String {
    match hold {
        Hold::Starting => message!("hold-starting"),
        Hold::Dialog => message!("hold-dialog"),
        Hold::Working => message!("hold-working"),
        Hold::Unknown => message!("hold-unknown"),
        Hold::Draft => message!("hold-draft"),
        Hold::Unconfirmed => message!("hold-unconfirmed"),
        Hold::Paused => message!("hold-paused"),
    }
}

pub fn level(level: Level) -> String {
    match level {
        Level::Off => message!("level-off"),
        Level::Safe => message!("level-safe"),
        Level::Full => message!("level-full"),
    }
}

/// Each choice of a session's approvals: its name, and what it means.
pub fn approvals(configured: Level) -> [(Option<Level>, String, String); 4] {
    [
        (None, message!("level-configured", level = level(configured)), String::new()),
        (Some(Level::Off), level(Level::Off), message!("level-off-means")),
        (Some(Level::Safe), level(Level::Safe), message!("level-safe-means")),
        (Some(Level::Full), level(Level::Full), message!("level-full-means")),
    ]
}

/// What cannot be seen, looks like a blank without being one, or reorders the text around it.
static HIDING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Other}\p{Separator}\p{Default_Ignorable_Code_Point}\u2800--[ \n\t]]").expect("it is a pattern")
});

pub fn hides_something(text: &str) -> bool {
    HIDING.is_match(&text.replace("\r\n", "\n"))
}

/// With the number of each such character in its place.
pub fn spelled_out(text: &str) -> String {
    let number = |found: &Captures<'_>| format!("‹U+{:04X}›", found[0].chars().next().map_or(0, u32::from));
    HIDING.replace_all(&text.replace("\r\n", "\n"), number).into_owned()
}

/// `name`, or else that with the first number that makes it none of the taken ones.
pub fn free_name(name: &str, taken: &[String]) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}{number}")));
    names.find(|name| !taken.iter().any(|taken| taken.eq_ignore_ascii_case(name))).unwrap_or_default()
}

/// The start of a text, as one line.
pub fn opening(text: &str) -> String {
    text[..text.floor_char_boundary(400)].split_whitespace().collect::<Vec<_>>().join(" ")
}
