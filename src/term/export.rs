//! Scrollback as text with escape sequences. Any later version can replay that, at any width.

use super::Terminal;
use super::emulator::style::describe;
use super::line::Line;
use super::surface::Surface;
use crate::model::row::Style;

impl Terminal {
    /// History and the main screen, and then the alternate screen if that is on.
    pub fn export(&mut self) -> String {
        let (surface, mut text) = (&mut self.emulator.surface, String::new());
        if surface.is_alternate() {
            let mut main = Surface::restore(surface.save(), usize::MAX);
            main.leave_alternate(true);
            write_lines(&mut main, &mut text);
            text += if text.is_empty() { "" } else { "\r\n" };
        }
        write_lines(surface, &mut text);
        text
    }
}

/// Leaves out the blank rows at the end.
fn write_lines(surface: &mut Surface, text: &mut String) {
    let (mut end, mut continues, columns) = (text.len(), false, usize::from(surface.size().columns));
    surface.read(surface.lines(), |_, line| {
        write_line(line, text);
        // Only a character carries a line over to the next row.
        if std::mem::replace(&mut continues, line.row.wrapped) && line.columns == 0 && !line.row.wrapped {
            text.push(' ');
        }
        if !line.text().is_empty() {
            end = text.len();
        }
        if line.row.wrapped {
            text.extend(std::iter::repeat_n(' ', columns.saturating_sub(line.columns)));
        } else {
            // A row that a coloured character has wrapped onto starts out in that colour.
            *text += "\x1b[K\r\n";
        }
    });
    text.truncate(end);
}

fn write_line(line: &Line, text: &mut String) {
    *text += if line.prompt { "\x1b]133;A\x07" } else { "" };
    let (mut pen, mut left) = (Style::default(), line.text().len());
    let mut restyle = |text: &mut String, style: Style| {
        if style.link != pen.link {
            text.extend(["\x1b]8;;", line.row.link(&style).unwrap_or_default(), "\x07"]);
        }
        if (Style { link: pen.link, ..style }) != pen {
            text.extend(["\x1b[", &describe(&style), "m"]);
        }
        pen = style;
    };
    for (run, piece) in line.row.spans() {
        let piece = &piece[..piece.len().min(left)];
        left -= piece.len();
        restyle(text, run.style);
        *text += &piece.replace('\t', " ");
    }
    restyle(text, Style::default());
}
