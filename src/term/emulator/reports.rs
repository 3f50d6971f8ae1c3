//! Answers to a program's questions about the terminal. No answer repeats text that could be typed as a command.

use super::{Emulator, style};
use crate::model::color::PaletteSlot;

/// Terminfo capabilities for XTGETTCAP. An empty value is a flag.
const CAPABILITIES: [(&str, &str); 11] = [
    ("TN", "xterm-256color"),
    ("Co", "256"),
    ("colors", "256"),
    ("RGB", "8"),
    ("Tc", ""),
    ("Ms", "\x1b]52;%p1%s;%p2%s\x07"),
    ("Se", "\x1b[0 q"),
    ("Ss", "\x1b[%p1%d q"),
    ("Smulx", "\x1b[4:%p1%dm"),
    ("Setulc", "\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%dm"),
    ("Sync", "\x1b[?2026%?%p1%{1}%-%tl%eh%;"),
];

impl Emulator {
    /// DA1, DA2 or DA3, by the request's marker.
    pub(super) fn report_identity(&mut self, marker: u8) {
        self.reply(match marker {
            // A VT220 with colour and OSC 52.
            0 => "\x1b[?62;22;52c",
            b'>' => "\x1b[>1;10;0c",
            _ => "\x1bP!|00000000\x1b\\",
        });
    }

    pub(super) fn report_version(&mut self) {
        self.reply(concat!("\x1bP>|Muster ", env!("CARGO_PKG_VERSION"), "\x1b\\"));
    }

    pub(super) fn report_status(&mut self, request: u16, is_private: bool) {
        let row = self.surface.row().saturating_sub(self.surface.reach().start) + 1;
        let column = self.surface.column() + 1;
        match (is_private, request) {
            (false, 5) => self.reply("\x1b[0n"),
            (false, 6) => self.reply(format!("\x1b[{row};{column}R")),
            (true, 6) => self.reply(format!("\x1b[?{row};{column};1R")),
            (true, 996) => self.report_color_scheme(),
            _ => {}
        }
    }

    pub(super) fn report_color_scheme(&mut self) {
        self.reply(if self.palette.get(PaletteSlot::Background).is_dark() { "\x1b[?997;1n" } else { "\x1b[?997;2n" });
    }

    /// XTWINOPS. A program can neither change the window nor read the title.
    pub(super) fn window_operation(&mut self, operation: u16, target: u16) {
        const ICON_ONLY: u16 = 1;
        let size = self.surface.size();
        let (rows, columns) = (i64::from(size.rows), i64::from(size.columns));
        let (height, width) = (i64::from(self.state.cell_size.height), i64::from(self.state.cell_size.width));
        match operation {
            14 => self.reply(format!("\x1b[4;{};{}t", rows * height, columns * width)),
            16 => self.reply(format!("\x1b[6;{height};{width}t")),
            18 => self.reply(format!("\x1b[8;{rows};{columns}t")),
            22 if target != ICON_ONLY => self.save_title(),
            23 if target != ICON_ONLY => self.restore_title(),
            _ => {}
        }
    }

    pub fn device_control(&mut self, string: &[u8]) {
        if let Some(names) = string.strip_prefix(b"+q") {
            names.split(|byte| *byte == b';').for_each(|name| self.report_capability(name));
        } else if let Some(setting) = string.strip_prefix(b"$q") {
            self.report_setting(setting);
        }
    }

    /// XTGETTCAP, whose names and values are in hexadecimal.
    fn report_capability(&mut self, name: &[u8]) {
        let hex = |text: &str| text.bytes().map(|byte| format!("{byte:02X}")).collect::<String>();
        let name = str::from_utf8(name).ok().filter(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let name = name.unwrap_or_default();
        let is_asked = |known: &str| known.len() * 2 == name.len() && hex(known).eq_ignore_ascii_case(name);
        self.reply(match CAPABILITIES.iter().find(|(known, _)| is_asked(known)) {
            Some((_, "")) => format!("\x1bP1+r{name}\x1b\\"),
            Some((_, value)) => format!("\x1bP1+r{name}={}\x1b\\", hex(value)),
            None => format!("\x1bP0+r{name}\x1b\\"),
        });
    }

    /// DECRQSS.
    fn report_setting(&mut self, setting: &[u8]) {
        let region = self.surface.region();
        let value = match setting {
            b"m" => format!("{}m", style::describe(&crate::term::surface::style_of(self.surface.pen()))),
            b"r" => format!("{};{}r", region.start + 1, region.end),
            b" q" if self.state.modes.cursor_style == 0 => "2 q".to_owned(),
            b" q" => format!("{} q", self.state.modes.cursor_style),
            _ => return self.reply("\x1bP0$r\x1b\\"),
        };
        self.reply(format!("\x1bP1$r{value}\x1b\\"));
    }
}
