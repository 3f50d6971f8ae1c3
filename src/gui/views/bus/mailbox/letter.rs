//! Draws one letter: who wrote to whom and when, its receipt, and its text.

use std::ops::Range;

use accesskit::Role;

use super::letters::{Letter, Receipt};
use super::names;
use crate::base::MessageId;
use crate::base::geometry::{Direction, Point, Rect};
use crate::config::Theme;
use crate::gui::target::Target;
use crate::gui::text::Face;
use crate::gui::views::bus::{Filter, Part, TeamContext};
use crate::gui::views::words;
use crate::gui::widgets::chip::Chip;
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{BODY, CONTROL_RADIUS, Label, Painter, ROW, SMALL};
use crate::message;
use crate::model::color::Rgb;
use crate::model::mail::{Kind, Progress};

/// A folded letter shows this many rows, which are among its first bytes.
const FOLDED_ROWS: usize = 4;
const FOLDED_BYTES: usize = 4 << 10;
/// Text starts right of the times, so that it can never pass for a head.
const INDENT: f32 = 74.0;
const MARGIN: f32 = 8.0;

/// Its rows of text, and whether one follows that folds or unfolds.
fn body<'text>(painter: &mut Painter<'_>, letter: &'text mut Letter, width: i32) -> (&'text [Range<usize>], bool) {
    let width = width - painter.pixels(INDENT + 2.0 * MARGIN);
    let end = letter.text.floor_char_boundary(if letter.unfolded { usize::MAX } else { FOLDED_BYTES });
    letter.wrapped.take_if(|(measure, _)| *measure != width);
    let wrap = || (width, painter.wrap(&letter.text[..end], (Face::Plain, BODY), width));
    let (_, rows) = letter.wrapped.get_or_insert_with(wrap);
    let folds = rows.len() > FOLDED_ROWS + 1 || end < letter.text.len();
    (&rows[..if folds && !letter.unfolded { FOLDED_ROWS.min(rows.len()) } else { rows.len() }], folds)
}

/// With its head, and the blank row that parts it from its neighbours.
pub fn height(painter: &mut Painter<'_>, letter: &mut Letter, width: i32) -> usize {
    let (rows, folds) = body(painter, letter, width);
    rows.len() + usize::from(folds) + 2
}

pub struct LetterView<'frame> {
    pub team: TeamContext<'frame>,
    pub filter: &'frame Filter,
    pub id: MessageId,
    pub chosen: bool,
}

impl LetterView<'_> {
    /// Its first `skipped` rows lie above `y`.
    pub fn paint(&self, painter: &mut Painter<'_>, letter: &mut Letter, view: Rect, y: i32, skipped: usize) {
        let (theme, id, row_height) = (painter.theme, self.id, painter.pixels(ROW));
        let (rows, folds) = body(painter, letter, view.width);
        // The head is row 0. Only the rows on view are drawn.
        let (count, visible) = (rows.len(), (view.height / row_height) as usize + 2);
        let first = skipped.saturating_sub(2);
        let rows: Vec<_> = (1..).zip(rows).skip(first).take(visible).map(|(at, row)| (at, row.clone())).collect();
        let top = |row: usize| y + (row as i32 - skipped as i32) * row_height + row_height / 2;
        let row_at = |row: usize| Rect::new(view.x, top(row), view.width, row_height);
        let whole = row_at(0).union(row_at(count + usize::from(folds)));
        let ground = painter.inset(whole, 0.0, -6.0).intersection(painter.inset(view, 0.0, -20.0));

        let parts = [Part::Letter(id), Part::Fold(id), Part::CopyLetter(id), Part::Reply(id)].map(Target::Bus);
        let hovered = parts.into_iter().any(|part| painter.is_hovered(part));
        let label = format!("{}: {}", letter.from, words::opening(&letter.text));
        painter.region(ground, parts[0], Role::Article, label);
        if self.chosen || hovered {
            painter.wash(ground, CONTROL_RADIUS, theme.highlight, if self.chosen { 1.0 } else { 0.45 });
        }
        self.paint_head(painter, letter, painter.inset(row_at(0), MARGIN, 0.0), self.chosen || hovered);

        let indented = |painter: &Painter<'_>, row: usize| {
            let mut row = painter.inset(row_at(row), MARGIN, 0.0);
            painter.cut(&mut row, Direction::Left, INDENT);
            row
        };
        let ink = if letter.kind == Kind::Report { theme.text.mix(theme.dim, 0.6) } else { theme.text };
        for (at, bytes) in rows {
            let (row, text) = (indented(painter, at), &letter.text[bytes]);
            let shaped = painter.typeset(&Label::new(text, ink), None);
            for found in self.filter.words().iter().flat_map(|word| word.find_iter(text)) {
                let (from, to) = (shaped.along(found.start()), shaped.along(found.end()));
                painter.fill(Rect { x: row.x + from, width: to - from, ..row }, 2.0, theme.search_match);
            }
            let origin = Point { x: row.x, y: row.y + (row.height - shaped.size.height) / 2 };
            painter.place(shaped, origin, ink);
        }
        if folds {
            let (text, side) = match letter.unfolded {
                true => (message!("mailbox-fold"), Direction::Up),
                false => (message!("mailbox-unfold", size = words::bytes(letter.text.len() as u64)), Direction::Down),
            };
            let target = Some((parts[1], text.clone()));
            let chip = Chip { icon: Some(Icon::Chevron(side)), target, ..Chip::new(text, theme.accent) };
            chip.paint(painter, &mut indented(painter, count + 1), Direction::Left);
        }
    }

    fn paint_head(&self, painter: &mut Painter<'_>, letter: &Letter, mut row: Rect, has_buttons: bool) {
        let (theme, session) = (painter.theme, self.team.session);
        let small = |text: String, color| Label::new(text, color).size(SMALL);
        let mut time = painter.cut(&mut row, Direction::Left, INDENT);
        let moment = words::moment(letter.sent, Some(self.team.window.time));
        painter.label(&mut time, Direction::Left, &small(moment, theme.dim), 0.0);

        let (from, color) = match letter.kind {
            Kind::Typed => (message!("mailbox-you"), theme.accent),
            Kind::Mail => (letter.from.clone(), theme.text),
            Kind::Report => (message!("product"), theme.dim),
        };
        let name = |receipt: &'_ Receipt| session.member(receipt.pane).map_or(&receipt.to, |it| &it.name).clone();
        let others = session.members.len() - usize::from(letter.kind == Kind::Mail && !session.members.is_empty());
        let to = match letter.receipts.len() {
            count if count > 1 && count >= others => message!("mailbox-everyone"),
            _ => names(letter.receipts.iter().map(name).collect::<Vec<_>>().iter().map(String::as_str)),
        };
        painter.label(&mut row, Direction::Left, &Label::new(from, color).strong(), 6.0);
        icon::paint_in(painter, &mut row, Icon::Chevron(Direction::Right), theme.dim, 6.0);
        painter.label(&mut row, Direction::Left, &Label::new(to, theme.text.mix(theme.dim, 0.4)), 12.0);
        if letter.images > 0 {
            let images = message!("composer-images", count = letter.images);
            painter.label(&mut row, Direction::Left, &small(images, theme.dim), 12.0);
        }
        let (receipt, color) = self.receipt(letter, theme);
        painter.label(&mut row, Direction::Right, &small(receipt, color), 10.0);
        let buttons =
            [(message!("action-copy"), Part::CopyLetter(self.id)), (message!("mailbox-reply"), Part::Reply(self.id))];
        for (text, part) in buttons {
            if has_buttons && row.width > painter.pixels(60.0) {
                let target = Some((Target::Bus(part), text.clone()));
                Chip { target, ..Chip::new(text, theme.text) }.paint(painter, &mut row, Direction::Right);
            }
        }
    }

    /// With several recipients it counts each stage, and gives the first reason for a hold.
    fn receipt(&self, letter: &Letter, theme: &Theme) -> (String, Rgb) {
        let at = |stage| letter.receipts.iter().filter(move |receipt| receipt.progress == stage);
        let presence = |receipt: &Receipt| self.team.known.members.get(&receipt.pane);
        let hold = at(Progress::Queued).find_map(|receipt| presence(receipt)?.hold_for(letter.kind));
        let queued = match hold {
            Some(hold) => message!("receipt-held", why = words::hold(hold)),
            None => message!("receipt-queued"),
        };
        let stages = [
            (Progress::Read, message!("receipt-read"), theme.done),
            (Progress::Delivered, message!("receipt-delivered"), theme.dim),
            (Progress::Queued, queued, theme.needs_you),
        ];
        let (mut parts, mut ink) = (Vec::new(), theme.dim);
        for (stage, word, color) in stages {
            match at(stage).count() {
                0 => continue,
                _ if letter.receipts.len() == 1 => parts.push(word),
                count => parts.push(format!("{count} {word}")),
            }
            ink = color;
        }
        (parts.join(" · "), ink)
    }
}
