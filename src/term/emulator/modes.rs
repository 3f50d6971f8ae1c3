//! The modes that a program can set, and the kitty keyboard protocol's stacks.

use serde::{Deserialize, Serialize};

use super::Emulator;
use crate::model::screen::MouseTracking;
use crate::term::input::{InputModes, MouseEncoding};

/// Programs push once or twice; the protocol asks that the oldest entry go when the stack is full.
const DEEPEST_KEYBOARD_STACK: usize = 64;
const KNOWN_KEYBOARD_FLAGS: u16 = 0b1_1111;

/// DECRPM's values.
const UNKNOWN: u8 = 0;
const SET: u8 = 1;
const RESET: u8 = 2;
const ALWAYS_SET: u8 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keyboard {
    flags: u8,
    pushed: Vec<u8>,
}

impl Keyboard {
    pub fn push(&mut self, flags: u16) {
        if self.pushed.len() >= DEEPEST_KEYBOARD_STACK {
            self.pushed.remove(0);
        }
        self.pushed.push(self.flags);
        self.change(flags, 1);
    }

    pub fn pop(&mut self, count: usize) {
        let kept = self.pushed.len().checked_sub(count);
        self.flags = kept.and_then(|kept| self.pushed.get(kept).copied()).unwrap_or(0);
        self.pushed.truncate(kept.unwrap_or(0));
    }

    pub fn change(&mut self, flags: u16, how: u16) {
        let flags = (flags & KNOWN_KEYBOARD_FLAGS) as u8;
        self.flags = match how {
            2 => self.flags | flags,
            3 => self.flags & !flags,
            _ => flags,
        };
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    /// Its keyboard flags and its screen are filled in when it is asked for.
    pub input: InputModes,
    pub synchronizing: bool,
    pub reports_color_scheme: bool,
    pub cursor_hidden: bool,
    /// DECSCUSR's number.
    pub cursor_style: u8,
    /// Of the main and the alternate screen.
    keyboards: [Keyboard; 2],
}

impl Default for Modes {
    fn default() -> Self {
        Self {
            // So that the wheel scrolls pagers, which do not ask for the mouse.
            input: InputModes { alternate_scroll: true, ..InputModes::default() },
            synchronizing: false,
            reports_color_scheme: false,
            cursor_hidden: false,
            cursor_style: 0,
            keyboards: Default::default(),
        }
    }
}

impl Modes {
    /// A shell may have set these again before its child's end is noticed.
    pub fn kept_for_a_shell(&self) -> Self {
        let (InputModes { application_cursor, application_keypad, bracketed_paste, .. }, fresh) =
            (self.input, Self::default());
        Self { input: InputModes { application_cursor, application_keypad, bracketed_paste, ..fresh.input }, ..fresh }
    }

    pub fn suit_a_shell(&self) -> bool {
        let input = &self.input;
        let changes_input = input.focus_events || input.newline_mode || input.modify_other_keys != 0;
        !(changes_input || self.synchronizing || self.reports_color_scheme || self.cursor_hidden)
            && input.mouse == MouseTracking::Off
            && self.keyboards.iter().all(|keyboard| keyboard.flags == 0)
    }
}

fn tracking(mode: u16) -> Option<MouseTracking> {
    match mode {
        1000 => Some(MouseTracking::Clicks),
        1002 => Some(MouseTracking::Drags),
        1003 => Some(MouseTracking::Motion),
        _ => None,
    }
}

fn encoding(mode: u16) -> Option<MouseEncoding> {
    match mode {
        1005 => Some(MouseEncoding::Utf8),
        1006 => Some(MouseEncoding::Sgr),
        1016 => Some(MouseEncoding::SgrPixels),
        _ => None,
    }
}

impl Emulator {
    pub fn input_modes(&self) -> InputModes {
        let (modes, alternate_screen) = (&self.state.modes, self.surface.is_alternate());
        InputModes {
            alternate_screen,
            kitty_flags: modes.keyboards[usize::from(alternate_screen)].flags,
            ..modes.input
        }
    }

    /// Whether a mode is on that no shell sets before it turns bracketed paste on.
    pub fn is_taken_over(&self) -> bool {
        let input = self.input_modes();
        let changes_keys = input.kitty_flags != 0 || input.modify_other_keys != 0;
        changes_keys || input.alternate_screen || input.mouse != MouseTracking::Off || self.state.modes.cursor_hidden
    }

    pub(super) fn keyboard(&mut self) -> &mut Keyboard {
        &mut self.state.modes.keyboards[usize::from(self.surface.is_alternate())]
    }

    /// The modes that are just on or off.
    fn switch(&mut self, mode: u16, is_private: bool) -> Option<&mut bool> {
        let (modes, typing) = (&mut self.state.modes, &mut self.surface.typing);
        Some(match (is_private, mode) {
            (false, 4) => &mut typing.insert,
            (false, 20) => &mut modes.input.newline_mode,
            (true, 1) => &mut modes.input.application_cursor,
            (true, 6) => &mut typing.origin,
            (true, 7) => &mut typing.wrap,
            (true, 66) => &mut modes.input.application_keypad,
            (true, 1004) => &mut modes.input.focus_events,
            (true, 1007) => &mut modes.input.alternate_scroll,
            (true, 2004) => &mut modes.input.bracketed_paste,
            (true, 2026) => &mut modes.synchronizing,
            (true, 2031) => &mut modes.reports_color_scheme,
            _ => return None,
        })
    }

    pub(super) fn set_mode(&mut self, mode: u16, on: bool) {
        if let Some(switch) = self.switch(mode, false) {
            *switch = on;
        }
    }

    pub(super) fn set_private_mode(&mut self, mode: u16, on: bool) {
        let was_on = self.switch(mode, true).is_some_and(|switch| std::mem::replace(switch, on));
        let (modes, surface) = (&mut self.state.modes, &mut self.surface);
        if let Some(tracking) = tracking(mode) {
            modes.input.mouse = if on { tracking } else { MouseTracking::Off };
        } else if let Some(encoding) = encoding(mode).filter(|encoding| on || *encoding == modes.input.mouse_encoding) {
            modes.input.mouse_encoding = if on { encoding } else { MouseEncoding::Default };
        }
        match (mode, on) {
            // The width is the layout's to choose, so DECCOLM keeps only its side effects.
            (3, _) => {
                surface.set_region(0..usize::MAX);
                surface.erase_rows(surface.region());
            }
            (6, true) => surface.go_to(0, 0),
            (25, _) => modes.cursor_hidden = !on,
            (47 | 1047, true) => surface.enter_alternate(),
            (47 | 1047 | 1049, false) => surface.leave_alternate(mode == 1049),
            (1048, true) => surface.save_cursor(),
            (1048, false) => surface.restore_cursor(),
            (1049, true) if !surface.is_alternate() => {
                surface.save_cursor();
                surface.enter_alternate();
            }
            (2004, _) => self.prompt_found_modes = on && self.is_taken_over(),
            (2026, false) if was_on && self.stop_after_frame => self.end_turn(),
            _ => {}
        }
    }

    pub(super) fn report_mode(&mut self, mode: u16, is_private: bool) {
        let input = self.input_modes();
        let is_on = match mode {
            _ if !is_private => None,
            25 => Some(!self.state.modes.cursor_hidden),
            47 | 1047 | 1049 => Some(input.alternate_screen),
            1048 => Some(false),
            _ => (tracking(mode).map(|tracking| tracking == input.mouse))
                .or(encoding(mode).map(|encoding| encoding == input.mouse_encoding)),
        };
        let value = match is_on.or(self.switch(mode, is_private).copied()) {
            Some(true) => SET,
            Some(false) => RESET,
            None if is_private && mode == 2027 => ALWAYS_SET,
            None => UNKNOWN,
        };
        self.reply(format!("\x1b[{}{mode};{value}$y", if is_private { "?" } else { "" }));
    }

    /// DECSTR.
    pub(super) fn soft_reset(&mut self) {
        self.surface.reset_typing();
        let modes = &mut self.state.modes;
        (modes.cursor_hidden, modes.input.application_cursor, modes.input.application_keypad) = (false, false, false);
    }
}
