//! Tells a rate limit from other errors, and reads when it ends.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};

use crate::base::Time;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// A CLI cuts the seconds off, so a time that has only just passed is not tomorrow's.
const JUST_PASSED: SignedDuration = SignedDuration::from_mins(5);

fn expression(text: &str) -> Regex {
    Regex::new(text).expect("a valid expression")
}

static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    expression(
        r"(?i-u)rate[ _-]?limit|(usage|hour|weekly|session) limit|hit your [a-z ]*limit|\b429\b|quota|too many requests",
    )
});
static AT: LazyLock<Regex> = LazyLock::new(|| {
    expression(
        r"(?ix-u) (?:resets?|again)\s+ (?:(?:at|on)\s+)?
        (?: (?<month>[a-z]{3})[a-z]*\s+ (?<day>\d\d?)(?:st|nd|rd|th)?,?\s+ (?:(?<year>\d{4}),?\s+)? (?:at\s+)? )?
        (?<hour>\d\d?) (?: :(?<minute>\d\d) )? (?u:\s)* (?<half>[ap]m)?
        (?: \s* \((?<zone>[\w/+-]+)\) | \s+ (?:GMT|UTC) (?<offset>[+-]\d\d?)? (?: :(?<rest>\d\d) )? (?<universal>) )?",
    )
});
static IN: LazyLock<Regex> = LazyLock::new(|| {
    expression(r"(?i-u)(?:resets?|again|retry)\s+(?:in|after)\s+((?:[\d.]+\s*[a-z]+[\s,]*(?:and\s+)?)+)")
});
static SPAN: LazyLock<Regex> = LazyLock::new(|| expression(r"(?i-u)([\d.]+)\s*(ms|milli|[dhms])"));

pub fn is_rate_limit(message: &str) -> bool {
    LIMIT.is_match(message)
}

/// `zone` is that of the CLI, for a message that names none.
pub fn reset_time(message: &str, now: Time, zone: &TimeZone) -> Option<Time> {
    if let Some(found) = IN.captures(message) {
        let milliseconds = |part: Captures| {
            let units = [("d", 864e5), ("h", 36e5), ("m", 6e4), ("s", 1e3)];
            let unit =
                units.iter().find(|(name, _)| name.eq_ignore_ascii_case(&part[2])).map_or(1.0, |(_, unit)| *unit);
            Some(part[1].parse::<f64>().ok()? * unit)
        };
        let wait: f64 = SPAN.captures_iter(&found[1]).map(milliseconds).sum::<Option<_>>()?;
        return now.0.checked_add(wait as u64).filter(|_| wait > 0.0).map(Time);
    }
    let found = AT.captures(message).filter(|found| found.name("minute").or(found.name("half")).is_some())?;
    let number = |name: &str| found.name(name).and_then(|digits| digits.as_str().parse::<i16>().ok());
    let zone = match (found.name("zone"), found.name("universal")) {
        (Some(name), _) => TimeZone::get(name.as_str()).ok()?,
        (None, Some(_)) => {
            let hours = i32::from(number("offset").unwrap_or(0));
            let minutes = i32::from(number("rest").unwrap_or(0)) * if hours < 0 { -1 } else { 1 };
            TimeZone::fixed(Offset::from_seconds(hours * 3600 + minutes * 60).ok()?)
        }
        (None, None) => zone.clone(),
    };
    let hour = match found.name("half") {
        Some(half) => number("hour")? % 12 + if half.as_str().eq_ignore_ascii_case("pm") { 12 } else { 0 },
        None => number("hour")?,
    };
    let time = jiff::civil::Time::new(hour as i8, number("minute").unwrap_or(0) as i8, 0, 0).ok()?;
    let now = Timestamp::from_millisecond(now.0.try_into().ok()?).ok()?;
    let today = zone.to_datetime(now).date();
    let dates = match found.name("month") {
        None => vec![today.yesterday().ok(), Some(today), today.tomorrow().ok()],
        Some(month) => {
            let month = MONTHS.iter().position(|name| name.eq_ignore_ascii_case(month.as_str()))? as i8 + 1;
            let years = number("year").map_or([today.year(), today.year() + 1], |year| [year; 2]);
            years.map(|year| Date::new(year, month, number("day")? as i8).ok()).into()
        }
    };
    let mut moments = dates.into_iter().flatten().filter_map(|date| zone.to_timestamp(date.to_datetime(time)).ok());
    moments.find(|moment| now.duration_since(*moment) < JUST_PASSED)?.as_millisecond().try_into().ok().map(Time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reset_is_read_as_each_cli_writes_it() {
        let time = |text: &str| Time(text.parse::<Timestamp>().unwrap().as_millisecond() as u64);
        let (now, zone) = (time("2026-12-30T14:56:30Z"), TimeZone::fixed(Offset::constant(-5)));
        for (message, reset) in [
            ("You’ve hit your usage limit. Try again at 3:56 PM.", Some("2026-12-30T20:56Z")),
            ("You’ve hit your usage limit. Try again at 9:56 AM.", Some("2026-12-30T14:56Z")),
            ("You’ve hit your usage limit. Try again at Jan 5th, 2027 12:10 AM.", Some("2027-01-05T05:10Z")),
            ("You've hit your session limit · resets 3pm (UTC)", Some("2026-12-30T15:00Z")),
            ("5-hour limit reached ∙ resets 2am", Some("2026-12-31T07:00Z")),
            ("You've hit your weekly limit · resets Jan 2 at 12:30pm (UTC)", Some("2027-01-02T12:30Z")),
            (
                "Usage limit reached for all models.\nAccess resets at 9:00\u{202f}PM GMT+5:30.",
                Some("2026-12-30T15:30Z"),
            ),
            ("Rate limit reached. Try again in 1 hour and 3 minutes 30 seconds.", Some("2026-12-30T16:00Z")),
            ("Your quota will reset after 2h3m30s.", Some("2026-12-30T17:00Z")),
            ("API Error: Request rejected (429) · try again 5 times", None),
            ("Rate limit; resets 25:61", None),
            ("Rate limit; resets 3pm (Nowhere/Land)", None),
        ] {
            assert!(is_rate_limit(message), "{message}");
            assert_eq!(reset_time(message, now, &zone), reset.map(time), "{message}");
        }
        assert!(!is_rate_limit("Context limit reached") && !is_rate_limit("API Error: 400 at byte 14290"));
    }
}
