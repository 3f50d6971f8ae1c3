//! Messages for agents: the user's, which are typed, and those of a team's bus, which are fetched.

use serde::{Deserialize, Serialize};

use crate::base::{MessageId, PaneId, Time};

pub const LONGEST_MESSAGE: usize = 1 << 20;
/// What each of Muster's own notices to an agent starts with.
pub const NOTICE_MARK: &str = "[Muster]";
pub const MOST_IMAGES: usize = 10;
pub const LARGEST_IMAGE: usize = 20 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    /// The recipient's.
    pub pane: PaneId,
    pub kind: Kind,
    pub from: String,
    pub to: String,
    pub text: String,
    /// How many it has.
    pub images: usize,
    pub sent: Time,
    pub progress: Progress,
    /// Set for the one that all others for its pane wait behind.
    pub hold: Option<Hold>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// From the user.
    Typed,
    /// From a teammate.
    Mail,
    /// From the bus itself, about a task or a worker.
    Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Progress {
    Queued,
    /// Pasted and submitted; or, on the bus, the agent has been told of it.
    Delivered,
    /// The agent has started on it.
    Read,
}

/// Why a message is not typed yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hold {
    /// The agent does not run, or is not ready yet.
    Starting,
    Dialog,
    Working,
    /// Its state is unknown.
    Unknown,
    /// The user has typed something there.
    Draft,
    /// It was pasted, but the agent gave no sign of taking it.
    Unconfirmed,
    /// It and a teammate answered each other without end.
    Paused,
}

/// Leaves line feeds and tabs as the only control characters. Colours go, and the others become their symbols.
pub fn plain_text(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((index, control)) = rest.char_indices().find(|(_, each)| each.is_control()) {
        plain += &rest[..index];
        rest = &rest[index + control.len_utf8()..];
        let parameters = rest
            .strip_prefix('[')
            .filter(|_| control == '\x1b')
            .map(|rest| rest.trim_start_matches(|each| matches!(each, '0'..=';')));
        match (control, parameters.and_then(|rest| rest.strip_prefix('m'))) {
            ('\x1b', Some(after_color)) => rest = after_color,
            ('\r', _) if rest.starts_with('\n') => {}
            ('\r' | '\n', _) => plain.push('\n'),
            ('\t', _) => plain.push('\t'),
            ('\0'..' ', _) => plain.extend(char::from_u32(u32::from('␀') + u32::from(control))),
            _ => plain.push('\u{fffd}'),
        }
    }
    plain + rest
}
