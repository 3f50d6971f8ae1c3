//! The palette as a program sees and changes it: OSC 4, 10 to 12, 104 and 110 to 112.

use super::Emulator;
use crate::model::color::{Palette, PaletteSlot, Rgb};

/// From OSC 10 on.
const NAMED_SLOTS: [PaletteSlot; 3] = [PaletteSlot::Foreground, PaletteSlot::Background, PaletteSlot::Cursor];

impl Emulator {
    pub fn set_palette(&mut self, palette: Palette) {
        if palette != self.palette {
            self.palette = palette;
            if self.state.modes.reports_color_scheme {
                self.report_color_scheme();
            }
        }
    }

    pub(super) fn color_command(&mut self, command: u16, arguments: &str, terminator: &str) {
        let mut parts = arguments.split(';');
        match command {
            4 => {
                while let (Some(Ok(index)), Some(value)) = (parts.next().map(str::parse), parts.next()) {
                    self.set_or_report(PaletteSlot::Indexed(index), value, &format!("4;{index}"), terminator);
                }
            }
            // Each further value goes to the next slot.
            10..=12 => (command..=12).zip(parts).for_each(|(command, value)| {
                self.set_or_report(NAMED_SLOTS[usize::from(command - 10)], value, &command.to_string(), terminator);
            }),
            104 if arguments.is_empty() => self.state.colors.retain(|(slot, _)| NAMED_SLOTS.contains(slot)),
            104 => parts.flat_map(str::parse).for_each(|index| self.reset_color(PaletteSlot::Indexed(index))),
            110..=112 => self.reset_color(NAMED_SLOTS[usize::from(command - 110)]),
            _ => {}
        }
    }

    fn set_or_report(&mut self, slot: PaletteSlot, value: &str, name: &str, terminator: &str) {
        self.surface.work += self.state.colors.len();
        if value == "?" {
            let own = self.state.colors.iter().find(|(set, _)| *set == slot);
            let Rgb { red, green, blue } = own.map_or(self.palette.get(slot), |(_, color)| *color);
            let [red, green, blue] = [red, green, blue].map(|channel| u16::from(channel) * 0x101);
            self.reply(format!("\x1b]{name};rgb:{red:04x}/{green:04x}/{blue:04x}{terminator}"));
        } else if let Some(color) = parse(value) {
            self.reset_color(slot);
            self.state.colors.push((slot, color));
        }
    }

    fn reset_color(&mut self, slot: PaletteSlot) {
        self.state.colors.retain(|(set, _)| *set != slot);
    }
}

/// X11's `rgb:R/G/B` and `#RGB`, with one to four digits a channel. The former scales them; the latter takes them as
/// the top bits.
fn parse(text: &str) -> Option<Rgb> {
    let (channels, scales): (Vec<&str>, _) = match text.strip_prefix('#') {
        Some(digits) => {
            let (red, rest) = digits.split_at_checked(digits.len() / 3).filter(|_| digits.len() % 3 == 0)?;
            let (green, blue) = rest.split_at_checked(red.len())?;
            (vec![red, green, blue], false)
        }
        None => (text.strip_prefix("rgb:")?.split('/').collect(), true),
    };
    let channel = |digits: &str| {
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 4)?;
        let bits = 4 * digits.len();
        Some(if scales { value * 255 / ((1 << bits) - 1) } else { (value << 8) >> bits } as u8)
    };
    let [red, green, blue] = channels[..] else { return None };
    Some(Rgb { red: channel(red)?, green: channel(green)?, blue: channel(blue)? })
}
