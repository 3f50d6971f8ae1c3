//! Control sequences (CSI), by their final byte.

use super::Emulator;
use super::style::Restyle;
use crate::term::parser::Sequence;
use crate::term::surface::Erase;

const PARTS: [Erase; 3] = [Erase::After, Erase::Before, Erase::All];

impl Emulator {
    #[inline(always)]
    pub fn control_sequence(&mut self, sequence: &Sequence, last_byte: u8) {
        match (sequence.marker, sequence.intermediate, last_byte) {
            (0, 0, b'm') => Restyle::of(sequence).apply(self.surface.pen()),
            (0, 0, _) => self.plain_sequence(sequence, last_byte),
            _ => self.marked_sequence(sequence, last_byte),
        }
    }

    fn plain_sequence(&mut self, sequence: &Sequence, last_byte: u8) {
        let surface = &mut self.surface;
        let (count, row, column) = (sequence.count(0), surface.row(), surface.column());
        match last_byte {
            b'@' => surface.insert_blanks(count),
            b'A' => surface.go_to(row.saturating_sub(count), column),
            b'B' | b'e' => surface.go_to(row + count, column),
            b'C' | b'a' => surface.go_to_column(column + count),
            b'D' => surface.go_to_column(column.saturating_sub(count)),
            b'E' => surface.go_to(row + count, 0),
            b'F' => surface.go_to(row.saturating_sub(count), 0),
            b'G' | b'`' => surface.go_to_column(count - 1),
            b'H' | b'f' => surface.go_to(surface.reach().start + count - 1, sequence.count(1) - 1),
            b'I' | b'Z' => surface.move_by_tabs(count, last_byte == b'I'),
            b'J' | b'K' => self.erase(sequence.get(0), last_byte == b'J'),
            b'L' => surface.scroll_down(row, count),
            b'M' => surface.scroll_up(row, count),
            b'P' => surface.delete_characters(count),
            b'S' => surface.scroll_up(surface.region().start, count),
            b'T' => surface.scroll_down(surface.region().start, count),
            b'X' => surface.erase_characters(count),
            b'b' => surface.repeat_last(count),
            b'c' if sequence.get(0) == 0 => self.report_identity(0),
            b'd' => surface.go_to(surface.reach().start + count - 1, column),
            b'g' if matches!(sequence.get(0), 0 | 3) => surface.clear_tab_stops(sequence.get(0) == 3),
            b'h' | b'l' => sequence.parameters().iter().for_each(|mode| self.set_mode(*mode, last_byte == b'h')),
            b'n' => self.report_status(sequence.get(0), false),
            b'r' => surface.set_region(count - 1..if sequence.get(1) == 0 { usize::MAX } else { sequence.count(1) }),
            b's' => surface.save_cursor(),
            b't' => self.window_operation(sequence.get(0), sequence.get(1)),
            b'u' => surface.restore_cursor(),
            _ => {}
        }
    }

    fn marked_sequence(&mut self, sequence: &Sequence, last_byte: u8) {
        let (first, second) = (sequence.get(0), sequence.get(1));
        match (sequence.marker, sequence.intermediate, last_byte) {
            (b'?', 0, b'h' | b'l') => {
                sequence.parameters().iter().for_each(|mode| self.set_private_mode(*mode, last_byte == b'h'));
            }
            (b'?', 0, b'n') => self.report_status(first, true),
            (b'>' | b'=', 0, b'c') if first == 0 => self.report_identity(sequence.marker),
            (b'>', 0, b'q') if first == 0 => self.report_version(),
            (0 | b'?', b'$', b'p') => self.report_mode(first, sequence.marker == b'?'),
            (0, b'!', b'p') => self.soft_reset(),
            (0, b' ', b'q') if first <= 6 => self.state.modes.cursor_style = first as u8,
            (b'?', 0, b'm') if first == 4 => {
                self.reply(format!("\x1b[>4;{}m", self.state.modes.input.modify_other_keys));
            }
            (b'>', 0, b'm') if first == 4 => self.state.modes.input.modify_other_keys = second.min(2) as u8,
            (b'>', 0, b'm') if sequence.parameters() == [0] => self.state.modes.input.modify_other_keys = 0,
            (b'>', 0, b'n') if first == 4 => self.state.modes.input.modify_other_keys = 0,
            (b'?', 0, b'u') => self.reply(format!("\x1b[?{}u", self.input_modes().kitty_flags)),
            (b'>', 0, b'u') => self.keyboard().push(first),
            (b'<', 0, b'u') => self.keyboard().pop(sequence.count(0)),
            (b'=', 0, b'u') => self.keyboard().change(first, second),
            _ => {}
        }
    }

    #[inline]
    fn erase(&mut self, selector: u16, in_screen: bool) {
        match (PARTS.get(usize::from(selector)), in_screen) {
            (Some(part), false) => self.surface.erase_in_row(*part),
            (Some(part), true) => self.surface.erase_in_screen(*part),
            (None, true) if selector == 3 => self.surface.erase_history(),
            (None, _) => {}
        }
    }
}
