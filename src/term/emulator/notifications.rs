//! Desktop notifications: OSC 9, 777 and kitty's OSC 99.

use serde::{Deserialize, Serialize};

use super::Emulator;
use super::commands::{decode, first_and_rest, printable};
use crate::term::TerminalEvent;

/// In characters, for the title and for the body; more than a notification shows.
const LONGEST_TEXT: usize = 2048;
const LONGEST_ID: usize = 256;

/// An OSC 99 notification whose last part has not come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Draft {
    id: String,
    title: Vec<u8>,
    body: Vec<u8>,
}

impl Emulator {
    fn notify(&mut self, title: &str, body: &str) {
        let (title, body) = (printable(title, LONGEST_TEXT), printable(body, LONGEST_TEXT));
        if !title.is_empty() || !body.is_empty() {
            self.announce(TerminalEvent::Notification { title, body });
        }
    }

    /// OSC 9. With a number from 1 to 12 first, it is one of ConEmu's commands, such as 4 for progress.
    pub(super) fn notify_plainly(&mut self, text: &str) {
        if !matches!(first_and_rest(text).0.parse(), Ok(1..=12u8)) {
            self.notify("", text);
        }
    }

    /// OSC 777.
    pub(super) fn notify_with_title(&mut self, arguments: &str) {
        if let ("notify", text) = first_and_rest(arguments) {
            let (title, body) = first_and_rest(text);
            self.notify(title, body);
        }
    }

    /// OSC 99.
    pub(super) fn notify_in_parts(&mut self, arguments: &str, terminator: &str) {
        let (options, payload) = first_and_rest(arguments);
        let option = |key: &str| options.split(':').find_map(|option| option.strip_prefix(key));
        // The id is sent back to the program, so it keeps only the characters that the protocol allows.
        let is_allowed = |character: &char| character.is_ascii_alphanumeric() || "_-+.".contains(*character);
        let id: String = option("i=").unwrap_or("0").chars().filter(is_allowed).take(LONGEST_ID).collect();
        let kind = option("p=").unwrap_or("title");
        if kind == "?" {
            return self.reply(format!("\x1b]99;i={id}:p=?;o=always:p=title,body{terminator}"));
        }

        let draft = &mut self.state.draft;
        if draft.id != id {
            *draft = Draft { id, ..Draft::default() };
        }
        if let "title" | "body" = kind {
            let part = if kind == "title" { &mut draft.title } else { &mut draft.body };
            part.extend(if option("e=") == Some("1") { decode(payload).unwrap_or_default() } else { payload.into() });
            part.truncate(LONGEST_TEXT * char::MAX_LEN_UTF8);
        }
        if option("d=") != Some("0") {
            let Draft { title, body, .. } = std::mem::take(draft);
            self.notify(&String::from_utf8_lossy(&title), &String::from_utf8_lossy(&body));
        }
    }
}
