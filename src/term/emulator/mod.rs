//! What controls and escape sequences mean, and all state but the cells.

mod colors;
mod commands;
mod modes;
mod notifications;
mod outbox;
mod reports;
mod sequences;
pub(super) mod style;
mod style_cache;

use serde::{Deserialize, Serialize};

use self::modes::Modes;
use self::notifications::Draft;
use self::outbox::Outbox;
use self::style_cache::StyleCache;
use super::TerminalEvent;
use super::status::Records;
use super::surface::Surface;
use crate::base::geometry::Size;
use crate::model::color::{Palette, PaletteSlot, Rgb};
use crate::model::screen::{Cursor, CursorShape, GridSize, Header};

/// In cells written, of which each takes about a nanosecond.
const WORK_A_TURN: usize = 1_000_000;
/// Each status event has a copy of every record.
const WORK_OF_A_RECORD: usize = 1000;

/// All that a snapshot holds beside the surface.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    pub modes: Modes,
    pub cell_size: Size,
    /// The palette entries that the program has set.
    colors: Vec<(PaletteSlot, Rgb)>,
    title: String,
    saved_titles: Vec<String>,
    records: Records,
    draft: Draft,
}

pub struct Emulator {
    pub surface: Surface,
    pub state: State,
    pub outbox: Outbox,
    palette: Palette,
    styles: StyleCache,
    stop_after_frame: bool,
    /// A line editor has started, by turning bracketed paste on, and found the terminal taken over.
    pub prompt_found_modes: bool,
}

impl Emulator {
    pub fn new(size: GridSize, scrollback: usize, palette: Palette) -> Self {
        Self::from_parts(Surface::new(size, scrollback), State::default(), palette)
    }

    pub fn from_parts(surface: Surface, state: State, palette: Palette) -> Self {
        Self {
            surface,
            state,
            outbox: Outbox::default(),
            palette,
            styles: StyleCache::default(),
            stop_after_frame: false,
            prompt_found_modes: false,
        }
    }

    pub fn begin_turn(&mut self, stop_after_frame: bool) {
        (self.surface.work, self.stop_after_frame) = (0, stop_after_frame);
    }

    #[inline]
    pub fn turn_is_over(&self) -> bool {
        self.surface.work >= WORK_A_TURN
    }

    fn end_turn(&mut self) {
        self.surface.work += WORK_A_TURN;
    }

    pub fn header(&mut self) -> Header {
        let (surface, modes) = (&mut self.surface, &self.state.modes);
        let shape = match modes.cursor_style {
            _ if modes.cursor_hidden => CursorShape::Hidden,
            3 | 4 => CursorShape::Underline,
            5 | 6 => CursorShape::Beam,
            _ => CursorShape::Block,
        };
        Header {
            epoch: surface.epochs.current(),
            size: surface.size(),
            top: surface.top(),
            oldest: surface.lines().start,
            cursor: Cursor { row: surface.row() as u16, column: surface.character_column() as u16, shape },
            alternate: surface.is_alternate(),
            mouse: modes.input.mouse,
            colors: self.state.colors.clone(),
        }
    }

    #[inline]
    pub fn control(&mut self, byte: u8) {
        let surface = &mut self.surface;
        match byte {
            b'\r' => surface.go_to_column(0),
            b'\n' | 0x0b | 0x0c => {
                surface.line_feed();
                if self.state.modes.input.newline_mode {
                    surface.go_to_column(0);
                }
            }
            b'\t' => surface.tab(),
            0x07 => self.announce(TerminalEvent::Bell),
            0x08 => surface.go_to_column(surface.column().saturating_sub(1)),
            0x0e | 0x0f => surface.typing.shifted = byte == 0x0e,
            _ => {}
        }
    }

    pub fn escape(&mut self, intermediate: u8, last_byte: u8) {
        let surface = &mut self.surface;
        match (intermediate, last_byte) {
            (0, b'7') => surface.save_cursor(),
            (0, b'8') => surface.restore_cursor(),
            (0, b'D') => surface.line_feed(),
            (0, b'E') => {
                surface.line_feed();
                surface.go_to_column(0);
            }
            (0, b'H') => surface.set_tab_stop(),
            (0, b'M') => surface.reverse_line_feed(),
            (0, b'Z') => self.report_identity(0),
            (0, b'c') => self.reset(),
            (0, b'=' | b'>') => self.state.modes.input.application_keypad = last_byte == b'=',
            (b'#', b'8') => surface.fill_with_test_pattern(),
            (b'('..=b'+', b'0' | b'B') => surface.set_charset((intermediate - b'(').into(), last_byte == b'0'),
            _ => {}
        }
    }

    fn reset(&mut self) {
        self.surface.reset();
        self.set_title(String::new());
        self.change_records(|records| std::mem::take(records) != Records::default());
        self.state = State { cell_size: self.state.cell_size, ..State::default() };
    }

    pub fn program_ended(&mut self) {
        self.prompt_found_modes = false;
        self.surface.leave_alternate(true);
        self.surface.reset_typing();
        self.state.modes = self.state.modes.kept_for_a_shell();
        self.state.colors.clear();
        self.state.draft = Draft::default();
        self.change_records(Records::drop_live);
    }

    pub fn suits_a_shell(&self) -> bool {
        let surface_suits = !self.surface.is_alternate() && self.surface.types_plainly();
        surface_suits && self.state.modes.suit_a_shell() && !self.state.records.has_live()
    }

    /// `change` says whether it has changed anything.
    pub fn change_records(&mut self, change: impl FnOnce(&mut Records) -> bool) {
        if change(&mut self.state.records) {
            let status = self.state.records.status();
            self.surface.work += WORK_OF_A_RECORD * status.children.len();
            self.announce(TerminalEvent::Status(status));
        }
    }
}
