//! Operating system commands (OSC): titles, the directory, links, the clipboard, prompts and status.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;

use super::Emulator;
use crate::base::text::is_unprintable;
use crate::term::TerminalEvent;
use crate::term::status::{Outcome, QUERY_REPLY, Records};

/// In characters; more than a title bar shows.
const LONGEST_TITLE: usize = 512;
const MOST_SAVED_TITLES: usize = 16;

impl Emulator {
    /// A reply ends with the same `terminator` as its request.
    pub fn operating_system_command(&mut self, string: &[u8], terminator: &str) {
        let string = String::from_utf8_lossy(string);
        let (command, arguments) = first_and_rest(&string);
        match command.parse() {
            Ok(0 | 2) => self.set_title(printable(arguments, LONGEST_TITLE)),
            Ok(command @ (4 | 10..=12 | 104 | 110..=112)) => self.color_command(command, arguments, terminator),
            Ok(7) => self.set_directory(arguments),
            Ok(8) => {
                let (_, target) = first_and_rest(arguments);
                self.surface.set_link(if target.contains(is_unprintable) { "" } else { target });
            }
            Ok(9) => self.notify_plainly(arguments),
            Ok(52) => self.set_clipboard(first_and_rest(arguments).1),
            Ok(99) => self.notify_in_parts(arguments, terminator),
            Ok(133) => self.shell_mark(arguments),
            Ok(777) => self.notify_with_title(arguments),
            Ok(7501) => match self.state.records.apply(arguments.as_bytes()) {
                Outcome::Query => self.reply(QUERY_REPLY),
                outcome => self.change_records(|_| outcome == Outcome::Changed),
            },
            _ => {}
        }
    }

    pub(super) fn set_title(&mut self, title: String) {
        if title != self.state.title {
            self.state.title.clone_from(&title);
            self.announce(TerminalEvent::Title(title));
        }
    }

    pub(super) fn save_title(&mut self) {
        let saved = &mut self.state.saved_titles;
        if saved.len() >= MOST_SAVED_TITLES {
            saved.remove(0);
        }
        saved.push(self.state.title.clone());
    }

    pub(super) fn restore_title(&mut self) {
        if let Some(title) = self.state.saved_titles.pop() {
            self.set_title(title);
        }
    }

    /// From `file://host/path`.
    fn set_directory(&mut self, url: &str) {
        if let Some((host, path)) = url.strip_prefix("file://").and_then(|rest| rest.split_at_checked(rest.find('/')?))
            && let Ok(path) = percent_encoding::percent_decode_str(path).decode_utf8()
            && !path.contains(char::is_control)
        {
            self.announce(TerminalEvent::Directory {
                host: printable(host, LONGEST_TITLE),
                path: path.into_owned().into(),
            });
        }
    }

    /// A request to read the clipboard is `?`, which is not base64 and so does nothing.
    fn set_clipboard(&mut self, encoded: &str) {
        if let Some(Ok(text)) = decode(encoded).map(String::from_utf8)
            && !text.is_empty()
        {
            self.announce(TerminalEvent::Clipboard(text));
        }
    }

    fn shell_mark(&mut self, arguments: &str) {
        let (mark, options) = first_and_rest(arguments);
        // Right-hand and continuation prompts belong to the prompt before them.
        let is_first = !options.split(';').any(|option| matches!(option, "k=r" | "k=c" | "k=s"));
        if matches!(mark, "A" | "N" | "P") && is_first {
            self.surface.mark_prompt();
            self.change_records(Records::drop_live);
        }
    }
}

pub fn first_and_rest(arguments: &str) -> (&str, &str) {
    arguments.split_once(';').unwrap_or((arguments, ""))
}

pub fn decode(base64: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(base64).ok()
}

/// Line breaks and tabs become spaces, and the rest of what cannot be printed goes.
pub fn printable(text: &str, most_characters: usize) -> String {
    let spaced = text.chars().map(|character| if character.is_ascii_whitespace() { ' ' } else { character });
    spaced.filter(|character| !is_unprintable(*character)).take(most_characters).collect()
}
