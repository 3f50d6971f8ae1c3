//! A dialog: a question or a form, with a button to accept and one to cancel.

use accesskit::Role;

use super::button::Button;
use super::icon::{self, Icon};
use super::list;
use super::painter::{BODY, Label, Painter};
use super::paragraph::Paragraph;
use super::text_field::TextField;
use crate::base::geometry::{Direction, Point, Rect};
use crate::gui::target::Target;
use crate::message;
use crate::model::color::Rgb;
use crate::model::input::{Chord, Key};

const WIDTH: f32 = 470.0;
const MARGIN: f32 = 20.0;
const TITLE_HEIGHT: f32 = 30.0;
const FIELD_HEIGHT: f32 = 38.0;
/// What a form with a field of many lines has more.
const AREA_WIDTH: f32 = 210.0;
const AREA_HEIGHT: f32 = 130.0;
const BUTTONS_HEIGHT: f32 = 46.0;

pub enum Control {
    Text { field: Box<TextField>, placeholder: String },
    Area { field: Box<TextField>, placeholder: String },
    Choice { options: Vec<String>, chosen: usize },
}

pub struct Field {
    pub label: String,
    pub control: Control,
}

impl Field {
    pub fn text(label: String, value: &str, placeholder: String) -> Self {
        Self { label, control: Control::Text { field: Box::new(TextField::new(value)), placeholder } }
    }

    pub fn area(label: String, value: &str, placeholder: String) -> Self {
        let mut field = Box::new(TextField::many_lines());
        field.give_back(value);
        Self { label, control: Control::Area { field, placeholder } }
    }

    fn is_area(&self) -> bool {
        matches!(self.control, Control::Area { .. })
    }

    pub fn choice(label: String, options: &[String], value: &str) -> Self {
        let chosen = options.iter().position(|option| option == value).unwrap_or(0);
        Self { label, control: Control::Choice { options: options.to_vec(), chosen } }
    }

    /// The place of a choice among its options.
    pub fn chosen(&self) -> usize {
        if let Control::Choice { chosen, .. } = self.control { chosen } else { 0 }
    }

    pub fn value(&self) -> String {
        match &self.control {
            Control::Text { field, .. } | Control::Area { field, .. } => field.text().trim().to_owned(),
            Control::Choice { options, chosen } => options.get(*chosen).cloned().unwrap_or_default(),
        }
    }
}

#[derive(Default)]
pub struct Form {
    pub title: String,
    pub message: String,
    pub fields: Vec<Field>,
    pub accept: String,
    /// Accepting cannot be undone.
    pub dangerous: bool,
    /// Why the last try was refused.
    pub problem: Option<String>,
    pub focus: usize,
}

impl Form {
    pub fn text_field(&mut self) -> Option<&mut TextField> {
        match &mut self.fields.get_mut(self.focus)?.control {
            Control::Text { field, .. } | Control::Area { field, .. } => Some(field),
            Control::Choice { .. } => None,
        }
    }

    pub fn step_choice(&mut self, by: isize) {
        if let Some(Field { control: Control::Choice { options, chosen }, .. }) = self.fields.get_mut(self.focus) {
            *chosen = list::step(*chosen, by, options.len());
        }
    }

    /// Keys that a text field has not taken.
    pub fn key(&mut self, chord: Chord) {
        match (list::step_of(chord), chord.key) {
            (Some(by), _) => self.focus = list::step(self.focus, by, self.fields.len()),
            (_, Key::Left) => self.step_choice(-1),
            (_, Key::Right | Key::Character(' ')) => self.step_choice(1),
            _ => {}
        }
    }

    /// As `key`, for a form that is asked before its text field. Returns whether the key was taken.
    pub fn takes(&mut self, chord: Chord) -> bool {
        let takes = match (self.fields.get(self.focus).map(|field| &field.control), chord.key) {
            (_, Key::Enter | Key::Escape) | (Some(Control::Area { .. }), Key::Up | Key::Down) => false,
            (Some(Control::Choice { .. }), _) => true,
            _ => list::step_of(chord).is_some(),
        };
        if takes {
            self.key(chord);
        }
        takes
    }

    /// A click near a choice's left end steps back.
    pub fn click(&mut self, index: usize, field: Rect, at: Point) {
        self.focus = index;
        self.step_choice(if at.x < field.x + field.width / 4 { -1 } else { 1 });
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>) {
        let theme = painter.theme;
        painter.backdrop(true);
        let areas = self.fields.iter().filter(|field| field.is_area()).count() as i32;
        let width = painter
            .pixels(if areas > 0 { WIDTH + AREA_WIDTH } else { WIDTH })
            .min(painter.window().width - painter.pixels(24.0));
        let inside = width - 2 * painter.pixels(MARGIN);
        let mut paragraph =
            |text: &str, color: Rgb| (!text.is_empty()).then(|| Paragraph::new(painter, text, color, inside, 6));
        let message = paragraph(&self.message, theme.dim);
        let problem = paragraph(self.problem.as_deref().unwrap_or_default(), theme.failed);
        let prose: i32 = message.iter().chain(&problem).map(|paragraph| paragraph.height() + painter.pixels(6.0)).sum();
        let (fixed, count) =
            (painter.pixels(2.0 * MARGIN + TITLE_HEIGHT + BUTTONS_HEIGHT) + prose, self.fields.len() as i32);
        // In a low window the rows close up.
        let row_height = ((painter.window().height - fixed) / count.max(1))
            .clamp(painter.pixels(26.0), painter.pixels(FIELD_HEIGHT));
        let spare = painter.window().height - fixed - row_height * count;
        let taller = (spare / areas.max(1)).clamp(0, painter.pixels(AREA_HEIGHT));
        let panel = painter.window().centred(width, fixed + row_height * count + taller * areas);
        painter.panel(panel, Role::Dialog, self.title.clone());

        let mut room = painter.inset(panel, MARGIN, MARGIN);
        let mut title = painter.cut(&mut room, Direction::Up, TITLE_HEIGHT);
        painter.cut(&mut title, Direction::Down, 10.0);
        painter.label(&mut title, Direction::Left, &Label::new(&self.title, theme.text).size(15.0).strong(), 0.0);
        let write = |painter: &mut Painter<'_>, room: &mut Rect, paragraph: Option<Paragraph>| {
            if let Some(paragraph) = paragraph {
                let slot = room.cut(Direction::Up, paragraph.height() + painter.pixels(6.0));
                paragraph.paint(painter, slot);
            }
        };
        write(painter, &mut room, message);
        let widest = self.fields.iter().map(|field| painter.width(&Label::new(&field.label, theme.text))).max();
        let names = (widest.unwrap_or(0) + painter.pixels(16.0)).min(room.width / 3);
        for (index, field) in self.fields.iter_mut().enumerate() {
            let row = room.cut(Direction::Up, row_height + if field.is_area() { taller } else { 0 });
            paint_field(painter, painter.inset(row, 0.0, 4.0), field, names, index, index == self.focus);
        }
        write(painter, &mut room, problem);

        let mut buttons = painter.cut(&mut room, Direction::Down, 30.0);
        let accept = if self.dangerous { theme.failed } else { theme.accent };
        for (text, key, fill, ink, accept) in [
            (self.accept.clone(), message!("key-enter"), accept, theme.window, true),
            (message!("cancel"), message!("key-escape"), theme.highlight, theme.text, false),
        ] {
            let button = Button::colored((ink, fill), text, Some(key), Target::Button { accept });
            button.paint(painter, &mut buttons, Direction::Right);
        }
    }
}

fn paint_field(painter: &mut Painter<'_>, mut row: Rect, field: &mut Field, names: i32, index: usize, focused: bool) {
    let theme = painter.theme;
    let mut name = row.cut(Direction::Left, names);
    name.height = name.height.min(painter.pixels(FIELD_HEIGHT));
    painter.label(
        &mut name,
        Direction::Left,
        &Label::new(&field.label, if focused { theme.text } else { theme.dim }),
        0.0,
    );
    painter.well(row, focused);
    let (mut inside, value) = (painter.inset(row, 9.0, 1.0), field.value());
    match &mut field.control {
        Control::Text { field, placeholder } => {
            field.paint(painter, inside, placeholder, BODY, Target::Field(index), focused)
        }
        Control::Area { field, placeholder } => {
            field.paint_area(painter, row, placeholder, Target::Field(index), focused)
        }
        Control::Choice { .. } => {
            painter.region(row, Target::Field(index), Role::ComboBox, field.label.clone());
            for side in [Direction::Left, Direction::Right] {
                let slot = painter.cut(&mut inside, side, 14.0);
                icon::paint(painter, slot, Icon::Chevron(side), theme.dim);
            }
            painter.label_centred(inside, &Label::new(value, theme.text));
        }
    }
}
