//! Editable text, on the editor's buffer.

mod area;

use accesskit::Role;

use self::area::Area;
use super::painter::{Label, Painter};
use crate::base::geometry::{Direction, Point, Rect};
use crate::editor::{Buffer, Motion, Selection};
use crate::gui::target::Target;
use crate::model::input::{Key, KeyEvent, Modifiers};

/// In bytes. A field holds a name or a query, so a longer paste is a mistake.
const LONGEST: usize = 1000;
/// The same for a field of many lines.
pub const LONGEST_AREA: usize = 1 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Edit {
    /// The key is not one of a text field's.
    Ignored,
    Handled,
    Copy(String),
    Paste,
}

pub struct TextField {
    buffer: Buffer,
    /// How far the text is shifted left to keep the caret in view.
    shift: i32,
    /// Where each offset was on the screen when last painted.
    stops: Vec<(usize, Point)>,
    area: Option<Area>,
}

impl Default for TextField {
    fn default() -> Self {
        Self::new("")
    }
}

impl TextField {
    /// The text starts selected, so that typing replaces it.
    pub fn new(text: &str) -> Self {
        let mut buffer = Buffer::new(text);
        buffer.select_all();
        Self { buffer, shift: 0, stops: Vec::new(), area: None }
    }

    /// The caret starts after the text.
    pub fn continuing(text: &str) -> Self {
        let mut field = Self::new(text);
        field.buffer.move_by(Motion::End, false);
        field
    }

    pub fn text(&self) -> String {
        self.buffer.text()
    }

    pub fn selected_text(&self) -> String {
        self.buffer.selected_text()
    }

    pub fn caret(&self) -> usize {
        self.buffer.primary().head
    }

    /// Keeps to no limit, since it is for text that was typed once already, or that completes a word.
    pub fn replace(&mut self, bytes: std::ops::Range<usize>, text: &str) {
        self.buffer.select(Selection { anchor: bytes.start, head: bytes.end });
        self.buffer.insert(text);
    }

    /// Empties it. Undo brings the text back.
    pub fn take(&mut self) -> String {
        let text = self.text();
        self.replace(0..text.len(), "");
        text
    }

    /// Puts text back before whatever was typed since it was taken.
    pub fn give_back(&mut self, text: &str) {
        let gap = if text.is_empty() || self.text().is_empty() { "" } else { "\n\n" };
        self.replace(0..0, &format!("{text}{gap}"));
        self.buffer.move_by(Motion::End, false);
    }

    /// One line keeps what fits. Many lines take all or nothing, and this returns which.
    pub fn insert(&mut self, text: &str) -> bool {
        let kept = self.buffer.text().len() - self.buffer.selected_text().len();
        if self.area.is_some() {
            let fits = kept + text.len() <= LONGEST_AREA;
            if fits {
                let lines = text.replace("\r\n", "\n").replace('\r', "\n");
                self.buffer.insert(&lines.replace(|each: char| each.is_control() && !"\n\t".contains(each), " "));
            }
            return fits;
        }
        let room = LONGEST.saturating_sub(kept);
        let line = text.trim_end_matches(['\r', '\n']);
        let line = line[..line.floor_char_boundary(room)].replace(char::is_control, " ");
        self.buffer.insert(&line);
        true
    }

    pub fn key(&mut self, event: &KeyEvent) -> Edit {
        let modifiers = event.chord.modifiers;
        let shift = modifiers.contains(Modifiers::SHIFT);
        let command = modifiers.intersects(Modifiers::CONTROL | Modifiers::SUPER);
        let by_word = modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT);
        let (left, right) = if by_word { (Motion::WordLeft, Motion::WordRight) } else { (Motion::Left, Motion::Right) };
        let many = self.area.is_some();
        match event.chord.key {
            Key::Enter if many && modifiers.intersects(Modifiers::SHIFT | Modifiers::ALT) => drop(self.insert("\n")),
            Key::Up if many => self.move_down(-1, shift),
            Key::Down if many => self.move_down(1, shift),
            Key::Home if many && !command => self.buffer.move_by(Motion::LineStart, shift),
            Key::End if many && !command => self.buffer.move_by(Motion::LineEnd, shift),
            Key::Left => self.buffer.move_by(left, shift),
            Key::Right => self.buffer.move_by(right, shift),
            Key::Home => self.buffer.move_by(Motion::Start, shift),
            Key::End => self.buffer.move_by(Motion::End, shift),
            Key::Backspace => self.buffer.delete(left),
            Key::Delete => self.buffer.delete(right),
            Key::Character(character) if command => {
                match event.base.filter(|_| !character.is_ascii()).unwrap_or(character) {
                    'a' => self.buffer.select_all(),
                    'z' if !shift => self.buffer.undo(),
                    'z' | 'y' => self.buffer.redo(),
                    'u' => self.buffer.delete(Motion::LineStart),
                    'w' => self.buffer.delete(Motion::WordLeft),
                    'v' => return Edit::Paste,
                    'c' => return Edit::Copy(self.selected_text()),
                    'x' => {
                        let cut = self.selected_text();
                        self.buffer.insert("");
                        return Edit::Copy(cut);
                    }
                    _ => return Edit::Ignored,
                }
            }
            Key::Character(_) => drop(self.insert(event.text.as_deref().unwrap_or_default())),
            _ => return Edit::Ignored,
        }
        Edit::Handled
    }

    /// One click places the caret, two take a word and three take all. `extend` keeps the selection's anchor.
    pub fn point_at(&mut self, point: Point, clicks: u8, extend: bool) {
        let distance = |at: &Point| ((at.y - point.y).abs(), at.y, (at.x - point.x).abs());
        let Some(&(head, _)) = self.stops.iter().min_by_key(|(_, at)| distance(at)) else { return };
        match clicks {
            1 => {
                self.buffer.select(Selection { anchor: if extend { self.buffer.primary().anchor } else { head }, head })
            }
            2 => self.buffer.select_word_at(head),
            _ => self.buffer.select_all(),
        }
    }

    /// The placeholder also gives the size of the text, and names the field.
    pub fn paint(
        &mut self,
        painter: &mut Painter<'_>,
        rect: Rect,
        placeholder: &str,
        size: f32,
        target: Target,
        focused: bool,
    ) {
        painter.region(rect, target, Role::TextInput, placeholder.to_owned());
        let text = self.text();
        if text.is_empty() {
            painter.label(&mut { rect }, Direction::Left, &Label::new(placeholder, painter.theme.dim).size(size), 0.0);
        }
        let shaped = painter.typeset(&Label::new(text, painter.theme.text).size(size), None);
        let Selection { anchor, head } = self.buffer.primary();
        let (anchor, head, caret_width) = (shaped.along(anchor), shaped.along(head), painter.pixels(1.5));
        let furthest = (shaped.size.width + caret_width - rect.width).max(0);
        self.shift = self.shift.min(furthest).min(head).max(head + caret_width - rect.width);
        let line = rect.centred(rect.width, shaped.size.height);
        let left = rect.x - self.shift;
        self.stops = shaped.stops().into_iter().map(|(offset, x)| (offset, Point { x: left + x, y: line.y })).collect();
        painter.clipped(rect, |painter| {
            if focused {
                let selected = Rect::new(left + anchor.min(head), line.y, (anchor - head).abs(), line.height);
                painter.fill(selected, 2.0, painter.theme.selection);
                let caret = Rect::new(left + head, line.y, caret_width, line.height);
                painter.fill(caret, 0.0, painter.theme.accent);
                painter.set_caret(caret);
            }
            painter.place(shaped, Point { x: left, y: line.y }, painter.theme.text);
        });
    }
}
