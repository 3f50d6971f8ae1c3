//! A message to an agent while it is written, and those that wait to be typed.

use std::ops::Range;

use accesskit::Role;

use super::{action_verb, words};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::widgets::button::Button;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::list::{Entry, List};
use crate::gui::widgets::painter::{Label, Painter};
use crate::gui::widgets::sheet;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::action::Action;
use crate::model::mail::Message;

const ROW_HEIGHT: f32 = 26.0;
const MOST_ROWS: usize = 6;
const AREA_HEIGHT: f32 = 196.0;
const IMAGES_HEIGHT: f32 = 34.0;

/// Each pane has its own, which lasts as long as the window.
pub struct Composer {
    pub field: TextField,
    /// PNG files.
    pub images: Vec<Vec<u8>>,
    pub problem: Option<String>,
    pub queue: Vec<Message>,
    /// The text after an `@` for which files were last asked, and those that were found.
    pub asked: Option<String>,
    pub files: Vec<String>,
    pub chosen: usize,
    pub list: List,
}

impl Default for Composer {
    fn default() -> Self {
        let (images, problem, queue, asked, files, chosen, list) = Default::default();
        Self { field: TextField::many_lines(), images, problem, queue, asked, files, chosen, list }
    }
}

impl Composer {
    /// The word before the caret where it starts with `@`: its bytes, and its text without the sign.
    pub fn mention(&self) -> Option<(Range<usize>, String)> {
        let (text, caret) = (self.field.text(), self.field.caret());
        let word = text[..caret].rsplit(char::is_whitespace).next()?;
        Some((caret - word.len()..caret, word.strip_prefix('@')?.to_owned()))
    }

    pub fn complete(&mut self, row: usize) {
        if let (Some((bytes, _)), Some(file)) = (self.mention(), self.files.get(row)) {
            let quote = if file.contains(char::is_whitespace) { "\"" } else { "" };
            self.field.replace(bytes, &format!("@{quote}{}{quote} ", file.replace(char::is_control, "\u{fffd}")));
        }
        self.files.clear();
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, who: &str) {
        let theme = painter.theme;
        let entries = if self.files.is_empty() { self.queue_entries(painter) } else { self.file_entries(painter) };
        let rows = if entries.is_empty() { 0.0 } else { ROW_HEIGHT * entries.len().min(MOST_ROWS) as f32 + 6.0 };
        let images = if self.images.is_empty() { 0.0 } else { IMAGES_HEIGHT };
        let mut frame = sheet::place(painter, 760.0, 700.0);
        frame.height = frame.height.min(painter.pixels(sheet::HEAD + AREA_HEIGHT + images + rows + 12.0 + sheet::FOOT));
        let mut room = sheet::paint_head(painter, frame, &message!("composer-title"), who);

        let (enter, send) = (Some(message!("key-enter")), Target::Button { accept: true });
        let mut buttons = vec![Button::filled(theme, theme.accent, message!("composer-send"), enter, send)];
        if !self.queue.is_empty() {
            let keys = [
                (Action::DeliverNow, message!("composer-deliver-key")),
                (Action::WithdrawMessage, message!("composer-withdraw-key")),
            ];
            let label =
                |action| if action == Action::DeliverNow { action_verb(action) } else { message!("composer-withdraw") };
            buttons.extend(
                keys.map(|(action, key)| Button::plain(theme, label(action), Some(key), Target::Action(action))),
            );
        }
        let keys = match &self.problem {
            Some(problem) => Label::new(problem, theme.failed),
            None if self.files.is_empty() => Label::new(message!("composer-keys"), theme.dim),
            None => Label::new(message!("composer-file-keys"), theme.dim),
        };
        sheet::paint_foot(painter, &mut room, &buttons, &keys);
        painter.cut(&mut room, Direction::Down, 12.0);
        let mut list = room.cut(Direction::Down, painter.pixels(rows).min(room.height / 2));
        if !entries.is_empty() {
            painter.cut(&mut list, Direction::Up, 5.0);
            self.list.paint(painter, list, ROW_HEIGHT, Role::ListBoxOption, &entries);
        }
        let mut room = painter.inset(room, sheet::MARGIN, 0.0);
        let strip = painter.cut(&mut room, Direction::Down, images);
        self.paint_images(painter, strip);
        self.field.paint_area(painter, room, &message!("composer-placeholder"), Target::Field(0), true);
    }

    fn paint_images(&self, painter: &mut Painter<'_>, mut strip: Rect) {
        painter.cut(&mut strip, Direction::Up, 8.0);
        for (index, image) in self.images.iter().enumerate() {
            let label = message!("composer-image", number = index + 1, size = words::bytes(image.len() as u64));
            let button = Button::plain(painter.theme, label, None, Target::Image(index));
            Button { icon: Some((Icon::Cross, painter.theme.dim)), ..button }.paint(
                painter,
                &mut strip,
                Direction::Left,
            );
        }
    }

    fn file_entries(&self, painter: &Painter<'_>) -> Vec<Entry> {
        let entry = |(row, file)| Entry {
            chosen: row == self.chosen,
            ..Entry::new(Label::new(file, painter.theme.text), Target::Row(row))
        };
        self.files.iter().enumerate().map(entry).collect()
    }

    fn queue_entries(&self, painter: &Painter<'_>) -> Vec<Entry> {
        let (theme, count) = (painter.theme, self.queue.len());
        let why = self
            .queue
            .iter()
            .find_map(|message| message.hold)
            .map(|hold| Label::new(words::hold(hold), theme.needs_you));
        let heading = Entry { trailing: why, ..Entry::heading(&message!("held-count", count = count), theme.dim) };
        let rows = self.queue.iter().map(|message| Entry {
            target: None,
            trailing: (message.images > 0)
                .then(|| Label::new(message!("composer-images", count = message.images), theme.dim)),
            button: Some((Icon::Cross, Target::Withdraw(message.id), message!("composer-withdraw"))),
            ..Entry::new(Label::new(words::opening(&message.text), theme.text), Target::Panel)
        });
        (count > 0).then_some(heading).into_iter().chain(rows).collect()
    }
}
