//! Bytes to screen, and input to bytes. No IO and no clock; alacritty_terminal's types never leave this module.
//!
//! `parser` cuts output into text and sequences, `emulator` gives them their meaning, `surface` holds the cells, and
//! `history` holds what has scrolled away.

mod diff;
mod emulator;
mod excerpt;
mod export;
mod history;
pub mod input;
mod line;
mod parser;
mod query;
mod snapshot;
pub mod status;
mod surface;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use self::diff::Viewer;
use self::emulator::Emulator;
pub use self::excerpt::Excerpter;
use self::input::InputModes;
use self::parser::Parser;
pub use self::snapshot::RestoreError;
use crate::base::geometry::Size;
use crate::model::color::Palette;
use crate::model::pane::Status;
use crate::model::query::{Answer, Query};
use crate::model::screen::{GridSize, ScreenDiff};

/// Something that a program said beside its screen. Only clipboard text may hold control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TerminalEvent {
    Bell,
    Notification { title: String, body: String },
    Clipboard(String),
    Title(String),
    Directory { host: String, path: PathBuf },
    Status(Status),
}

pub struct Terminal {
    parser: Parser,
    emulator: Emulator,
}

impl Terminal {
    pub fn new(size: GridSize, scrollback: usize, palette: Palette) -> Self {
        Self { parser: Parser::default(), emulator: Emulator::new(allowed(size), scrollback, palette) }
    }

    /// Returns how many bytes it has parsed, at least one of any. It stops early after a few milliseconds of work, and
    /// with `stop_after_frame` where a synchronized update ends. Take the replies and events, then feed the rest.
    #[must_use = "the bytes after the returned count are not parsed yet"]
    pub fn feed(&mut self, bytes: &[u8], stop_after_frame: bool) -> usize {
        self.emulator.begin_turn(stop_after_frame);
        self.parser.advance(&mut self.emulator, bytes)
    }

    /// Whether the screen holds half a frame. The caller publishes nothing meanwhile, and owns the timeout.
    pub fn is_synchronizing(&self) -> bool {
        self.emulator.state.modes.synchronizing
    }

    pub fn end_synchronizing(&mut self) {
        self.emulator.state.modes.synchronizing = false;
    }

    /// The answers to the program's queries, in order.
    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.emulator.outbox.replies)
    }

    pub fn take_events(&mut self) -> Vec<TerminalEvent> {
        std::mem::take(&mut self.emulator.outbox.events)
    }

    /// What has changed since this viewer's last diff.
    pub fn diff(&mut self, viewer: &mut Viewer) -> Option<ScreenDiff> {
        viewer.update(self.emulator.header(), &mut self.emulator.surface)
    }

    pub fn answer(&mut self, query: &Query) -> Answer {
        query::answer(&mut self.emulator.surface, query)
    }

    pub fn resize(&mut self, size: GridSize) {
        self.emulator.surface.resize(allowed(size));
    }

    pub fn size(&self) -> GridSize {
        self.emulator.surface.size()
    }

    /// In pixels, for programs that ask.
    pub fn set_cell_size(&mut self, cell: Size) {
        self.emulator.state.cell_size = cell;
    }

    /// Leaves a reply for a program that follows the colour scheme (mode 2031).
    pub fn set_palette(&mut self, palette: Palette) {
        self.emulator.set_palette(palette);
    }

    pub fn set_scrollback(&mut self, lines: usize) {
        self.emulator.surface.history.set_limit(lines);
    }

    pub fn input_modes(&self) -> InputModes {
        self.emulator.input_modes()
    }

    /// False while something is on that would harm a shell, or a status record claims that its program runs.
    pub fn input_modes_are_default(&self) -> bool {
        self.emulator.suits_a_shell() && !self.parser.is_in_string()
    }

    /// Whether the alternate screen, the mouse, a keyboard protocol or a hidden cursor is on.
    pub fn is_taken_over(&self) -> bool {
        self.emulator.is_taken_over()
    }

    /// Whether it is taken over, and already was when a line editor turned bracketed paste on.
    pub fn prompted_while_taken_over(&self) -> bool {
        self.emulator.prompt_found_modes && self.is_taken_over()
    }

    /// Leaves the alternate screen, and takes along the cursor's row, where a shell has drawn its prompt.
    pub fn rescue_prompt(&mut self) {
        self.emulator.surface.leave_alternate_with_row();
    }

    /// Undoes what a dead program left on. The text stays, and so do the modes that shells set for themselves.
    pub fn program_ended(&mut self) {
        self.parser = Parser::default();
        self.emulator.program_ended();
    }

    /// As `program_ended`, and also turns off bracketed paste and the cursor key and keypad modes.
    pub fn reset_modes(&mut self) {
        self.program_ended();
        self.emulator.state.modes = Default::default();
    }

    /// Makes way for another program, below what the last one has left.
    pub fn start_afresh(&mut self) {
        self.reset_modes();
        self.dismiss_status();
        let fresh_line = if self.emulator.surface.column() > 0 { "\r\n" } else { "" };
        // Its colours and its title go too.
        self.feed_all(
            format!("\x1b[m{fresh_line}\x1b[J\x1b]104\x07\x1b]110\x07\x1b]111\x07\x1b]112\x07\x1b]2;\x07").as_bytes(),
        );
    }

    /// For text of Muster's own, which no frame or turn needs to end in.
    pub fn feed_all(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            bytes = &bytes[self.feed(bytes, false)..];
        }
    }

    /// For when the user types: results that outlived their program have been seen. May leave a `Status` event.
    pub fn dismiss_status(&mut self) {
        self.emulator.change_records(status::Records::dismiss);
    }

    /// Compresses history and frees spare memory. Meant for after a quiet second.
    pub fn rest(&mut self) {
        self.emulator.surface.rest();
    }
}

fn allowed(size: GridSize) -> GridSize {
    GridSize::clamped(size.columns.into(), size.rows.into())
}
