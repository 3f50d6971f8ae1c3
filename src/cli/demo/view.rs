//! The scripted agent's screen: lines that scroll, and under them its input box or a dialog.

use std::collections::VecDeque;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::base::text::is_unprintable;

/// So many are written again after a change of size.
const MOST_LINES: usize = 200;
const SPINNER: [char; 6] = ['·', '✢', '✳', '✶', '✳', '✢'];
const HINT: &str = "Scripted: type for another round";
const DIM: &str = "2";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Heading,
    Aside,
    User,
    Speech,
    Task,
    Tool,
    Output,
    Added,
    Removed,
    Passed,
    Failed,
    Mail,
    Tip,
}

impl Tone {
    /// Whether a blank line comes first, the mark before the text, and the styles of both.
    fn look(self) -> (bool, &'static str, &'static str, &'static str) {
        match self {
            Self::Heading => (false, "▌ ", "35", "1"),
            Self::Aside => (false, "▌ ", "35", DIM),
            Self::User => (true, "> ", DIM, "1"),
            Self::Speech => (true, "● ", "", ""),
            Self::Task => (true, "◆ ", "35", "1;35"),
            Self::Tool => (false, "▸ ", "34", "34"),
            Self::Output => (false, "  │ ", DIM, DIM),
            Self::Added => (false, "  + ", "32", "32"),
            Self::Removed => (false, "  - ", "31", "31"),
            Self::Passed => (false, "  ✓ ", "32", "32"),
            Self::Failed => (false, "  ✗ ", "31", "31"),
            Self::Mail => (false, "» ", "36", "36"),
            Self::Tip => (true, "★ ", "33", "33"),
        }
    }
}

pub struct Dialog {
    pub command: String,
    pub is_on_yes: bool,
}

#[derive(Default)]
pub struct View {
    pub input: String,
    /// What it is busy with.
    pub activity: Option<String>,
    pub dialog: Option<Dialog>,
    pub tick: usize,
    lines: VecDeque<(Tone, String)>,
    /// How many of the newest lines are not on the screen yet.
    unwritten: usize,
    /// How far below the last line the cursor was left.
    cursor_row: usize,
}

impl View {
    pub fn add(&mut self, tone: Tone, text: &str) {
        self.lines.push_back((tone, text.replace(is_unprintable, " ")));
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
        self.unwritten = self.lines.len().min(self.unwritten + 1);
    }

    /// As `draw`, for a screen whose content is no longer known.
    pub fn draw_afresh(&mut self, width: usize) -> String {
        (self.unwritten, self.cursor_row) = (self.lines.len(), 0);
        "\x1b[H\x1b[2J\x1b[3J".to_owned() + &self.draw(width)
    }

    /// What brings the screen up to date.
    pub fn draw(&mut self, width: usize) -> String {
        let mut text = format!("\r{}\x1b[J", up(self.cursor_row));
        for (tone, line) in self.lines.range(self.lines.len() - std::mem::take(&mut self.unwritten)..) {
            let (stands_apart, mark, mark_style, style) = tone.look();
            text += if stands_apart { "\r\n" } else { "" };
            let repeats_mark = matches!(tone, Tone::Heading | Tone::Aside | Tone::Output);
            for (index, row) in wrap(line, width.saturating_sub(mark.width())).iter().enumerate() {
                let mark = if index == 0 || repeats_mark { styled(mark_style, mark) } else { " ".repeat(mark.width()) };
                text += &format!("{mark}{}\r\n", styled(style, row));
            }
        }
        let (rows, column) = self.foot(width);
        let below = usize::from(column.is_some());
        self.cursor_row = rows.len() - 1 - below;
        let cursor = column.map_or("\x1b[?25l".into(), |column| format!("\x1b[{}G\x1b[?25h", column + 1));
        text + &rows.join("\r\n") + &up(below) + &cursor
    }

    /// Its rows, and the cursor's column in the last but one.
    fn foot(&self, width: usize) -> (Vec<String>, Option<usize>) {
        let room = width.saturating_sub(3);
        if let Some(Dialog { command, is_on_yes }) = &self.dialog {
            let option =
                |is_on, label| if is_on { styled("1;33", &format!("❯ {label}")) } else { format!("  {label}") };
            let mut rows = vec![styled("33", &"─".repeat(width)), styled("1", clip("Run this command?", width))];
            rows.extend(wrap(command, room).iter().map(|row| format!("  {row}")));
            rows.push(format!("{}  {}", option(*is_on_yes, "1. Yes"), option(!is_on_yes, "2. No")));
            return (rows, None);
        }
        let spinner = SPINNER[self.tick % SPINNER.len()];
        let activity = self.activity.as_ref().map(|activity| format!("{spinner} {activity}…")).unwrap_or_default();
        let newest: String = self.input.chars().rev().take(room).collect();
        let typed: String = clip(&newest, room).chars().rev().collect();
        let hint = if typed.is_empty() && self.activity.is_none() { clip(HINT, room) } else { "" };
        let rows = vec![
            styled("33", clip(&activity, width)),
            styled(DIM, &"─".repeat(width)),
            format!("❯ {typed}{}", styled(DIM, hint)),
            styled(DIM, &"─".repeat(width)),
        ];
        (rows, Some(2 + typed.width()))
    }
}

fn up(rows: usize) -> String {
    if rows == 0 { String::new() } else { format!("\x1b[{rows}A") }
}

fn styled(style: &str, text: &str) -> String {
    format!("\x1b[{style}m{text}\x1b[m")
}

fn clip(text: &str, width: usize) -> &str {
    let mut used = 0;
    let overflows = |character: char| {
        used += character.width().unwrap_or(0);
        used > width
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

fn wrap(text: &str, width: usize) -> Vec<&str> {
    let (mut rows, mut rest) = (Vec::new(), text);
    loop {
        // Any character fits in two columns, so each row takes some of the text.
        let fitting = clip(rest, width.max(2));
        if fitting.len() == rest.len() {
            rows.push(rest);
            return rows;
        }
        let is_mid_word = !rest[fitting.len()..].starts_with(' ');
        let end = fitting.rfind(' ').filter(|space| is_mid_word && *space > 0).unwrap_or(fitting.len());
        rows.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_loses_nothing_and_fits() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String = (0..random.usize(..80)).map(|_| ['a', 'é', '界', ' '][random.usize(..4)]).collect();
            let width = random.usize(2..20);
            let rows = wrap(&text, width);
            assert!(rows.iter().all(|row| row.width() <= width), "seed {seed}");
            assert_eq!(rows.concat().replace(' ', ""), text.replace(' ', ""), "seed {seed}");
        }
    }

    #[test]
    fn mail_cannot_command_the_terminal() {
        let mut view = View::default();
        view.add(Tone::Mail, "hello\x1b]7501;state=blocked\x07");
        assert!((0..80).all(|width| !view.draw_afresh(width).contains("\x1b]")));
    }
}
