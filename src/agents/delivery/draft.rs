//! What the user's keys say of the text in an agent's input box. In doubt, there is some.

use unicode_segmentation::UnicodeSegmentation;

use crate::model::input::{Input, Key, KeyEvent, KeyPhase, Modifiers, MouseAction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// This many characters, all on one line.
    Write(usize),
    NewLine,
    /// Takes at least one character from before the cursor.
    Erase,
    EraseLine,
    /// Ctrl+C.
    Discard,
    Submit,
    Move,
    /// May bring in any text, as Up and Tab do.
    Recall,
    /// Leaves the text alone, but may open a menu.
    Other,
}

pub fn strokes(input: &Input) -> Vec<Stroke> {
    match input {
        Input::Key(event) => of_key(event).into_iter().collect(),
        Input::Paste(text) if text.contains(['\r', '\n']) => vec![Stroke::NewLine],
        Input::Paste(text) => vec![Stroke::Write(text.graphemes(true).take(MANY).count())],
        Input::Text(text) => of_text(text),
        Input::Mouse(event) if matches!(event.action, MouseAction::Press(_)) => vec![Stroke::Move],
        Input::Mouse(_) => Vec::new(),
    }
}

fn of_key(event: &KeyEvent) -> Option<Stroke> {
    let modifiers = event.chord.modifiers;
    Some(match event.chord.key {
        _ if event.phase == KeyPhase::Release => return None,
        Key::Modifier { .. } => return None,
        Key::Character(letter) if modifiers == Modifiers::CONTROL => {
            with_control(if letter.is_ascii() { letter } else { event.base.unwrap_or(letter) })
        }
        Key::Character(_) if modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT) => Stroke::Recall,
        Key::Character(_) => Stroke::Write(1),
        Key::Enter if modifiers.is_empty() => Stroke::Submit,
        Key::Enter => Stroke::NewLine,
        Key::Backspace => Stroke::Erase,
        Key::Left | Key::Home => Stroke::Move,
        Key::Up | Key::Down => Stroke::Recall,
        Key::Tab if modifiers.is_empty() => Stroke::Recall,
        _ => Stroke::Other,
    })
}

fn with_control(letter: char) -> Stroke {
    match letter {
        'a' | 'b' => Stroke::Move,
        'c' => Stroke::Discard,
        'h' | 'w' => Stroke::Erase,
        'j' => Stroke::NewLine,
        'm' => Stroke::Submit,
        'u' => Stroke::EraseLine,
        'd' | 'e' | 'f' | 'k' | 'l' | 'z' | '{' => Stroke::Other,
        _ => Stroke::Recall,
    }
}

/// A script's text may hold the bytes of any key. Only its end matters, once that is longer than any draft is counted.
fn of_text(text: &str) -> Vec<Stroke> {
    let (before, end) = text.split_at(text.floor_char_boundary(text.len().saturating_sub(MANY)));
    let mut strokes = if before.is_empty() { Vec::new() } else { vec![Stroke::NewLine] };
    let mut escaped = false;
    for grapheme in end.graphemes(true) {
        strokes.push(match grapheme.as_bytes()[0] {
            b'\r' if escaped => Stroke::NewLine,
            _ if escaped => Stroke::Recall,
            0x7f => Stroke::Erase,
            byte @ ..0x20 => with_control((byte | 0x60).into()),
            _ => Stroke::Write(1),
        });
        escaped = grapheme == "\x1b";
    }
    strokes
}

/// Stands for a length that is not known.
const MANY: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Draft {
    /// There are no more than this.
    characters: usize,
    /// Some of it may be on another line or behind the cursor, where erasing does not reach.
    scattered: bool,
}

impl Draft {
    pub const UNCOUNTED: Self = Self { characters: MANY, scattered: true };

    pub fn is_empty(self) -> bool {
        self.characters == 0
    }

    pub fn take(&mut self, stroke: Stroke) {
        match stroke {
            Stroke::Write(count) => self.characters = (self.characters + count).min(MANY),
            Stroke::Recall => self.characters = MANY,
            Stroke::NewLine => *self = Self::UNCOUNTED,
            Stroke::Move => self.scattered = !self.is_empty(),
            Stroke::Erase if !self.scattered && self.characters < MANY => {
                self.characters = self.characters.saturating_sub(1);
            }
            Stroke::EraseLine if !self.scattered => *self = Self::default(),
            Stroke::Discard | Stroke::Submit => *self = Self::default(),
            Stroke::Erase | Stroke::EraseLine | Stroke::Other => {}
        }
    }
}
