//! What waits for a program to read it.

use std::io;

use anyhow::{Result, ensure};

use crate::host::pty::{ProgramEnd, Pty};
use crate::model::input::{Input, Key, KeyPhase, Modifiers};
use crate::protocol::framing::{Backlog, LARGEST_PAYLOAD};
use crate::term::input::{InputModes, encode};

/// The largest paste, with room for its brackets and the keys that follow.
const MOST_INPUT: usize = LARGEST_PAYLOAD + (64 << 10);
/// A program that asks this much without reading an answer is not waiting for one.
const MOST_REPLIES: usize = 256 << 10;
/// Linux stops looking at input, Ctrl+C too, once 4 KiB are unread; macOS at 1 KiB.
const KERNEL_IS_FULL: u64 = 1000;
const PASTE_END: &[u8] = b"\x1b[201~";

#[derive(Default)]
pub struct InputQueue {
    backlog: Backlog,
    /// Bytes of replies since the backlog was last empty.
    replies: usize,
    /// The end of a bracketed paste may be among what the program has not read.
    pasting: bool,
}

impl InputQueue {
    pub fn is_empty(&self) -> bool {
        self.backlog.is_empty()
    }

    /// Says whether the program will hear anything of it. Ctrl+C cancels what a program has left unread, since it
    /// could not get past it.
    pub fn push(&mut self, input: &Input, modes: &InputModes, program_end: &ProgramEnd) -> Result<bool> {
        let bytes = encode(input, modes);
        if bytes.is_empty() {
            return Ok(false);
        }
        let interrupts = is_interrupt(input);
        if interrupts || self.pasting {
            let clogged = !self.is_empty() || program_end.unread_input()? >= KERNEL_IS_FULL;
            if clogged && interrupts {
                program_end.discard_input()?;
                let pasting = std::mem::take(self).pasting;
                self.backlog.push(if pasting && modes.bracketed_paste { PASTE_END.to_vec() } else { Vec::new() });
            }
            self.pasting &= clogged;
        }
        ensure!(
            self.backlog.len() + bytes.len() <= MOST_INPUT,
            "the program is not reading its input, and no more than {} MiB may wait; Ctrl+C discards it",
            MOST_INPUT >> 20
        );
        self.pasting |= modes.bracketed_paste && matches!(input, Input::Paste(_));
        self.backlog.push(bytes);
        Ok(true)
    }

    /// What the terminal says by itself is dropped whole past the limit, never cut.
    pub fn push_reply(&mut self, bytes: Vec<u8>) {
        if self.replies < MOST_REPLIES {
            self.replies += bytes.len();
            self.backlog.push(bytes);
        }
    }

    pub fn flush(&mut self, pty: &Pty) -> io::Result<()> {
        let result = self.backlog.flush(pty.writer());
        if result.is_err() || self.is_empty() {
            (self.backlog, self.replies) = (Backlog::default(), 0);
        }
        result
    }
}

pub fn has_enter(input: &Input) -> bool {
    match input {
        Input::Key(event) => event.chord.key == Key::Enter && event.phase != KeyPhase::Release,
        Input::Text(text) | Input::Paste(text) => text.contains(['\r', '\n']),
        Input::Mouse(_) => false,
    }
}

fn is_interrupt(input: &Input) -> bool {
    match input {
        Input::Key(event) => {
            let letter = match event.chord.key {
                Key::Character(letter) if letter.is_ascii() => Some(letter),
                _ => event.base,
            };
            letter == Some('c') && event.chord.modifiers == Modifiers::CONTROL && event.phase != KeyPhase::Release
        }
        Input::Text(text) => text == "\x03",
        Input::Paste(_) | Input::Mouse(_) => false,
    }
}
