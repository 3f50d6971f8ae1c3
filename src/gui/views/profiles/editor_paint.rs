//! How the profile form looks: its parts on the left, and the chosen one's slots on the right.

use accesskit::Role;

use super::editor::{Editor, Part};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::{Command, ProfileCommand, Target};
use crate::gui::views::Context;
use crate::gui::views::fields::{self, Fields, GAP, Slot};
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::document::{Block, Tone};
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::list::{self, Entry};
use crate::gui::widgets::painter::{Label, Painter, ROW, SMALL};
use crate::gui::widgets::sheet;
use crate::message;

const ROW_HEIGHT: f32 = 28.0;

fn target(command: ProfileCommand) -> Target {
    Target::Command(Command::Profile(command))
}

impl Editor {
    fn remarks(&self) -> Vec<Block> {
        let mut blocks: Vec<_> = self.problem.iter().map(|problem| Block::prose(Tone::Failed, problem)).collect();
        blocks.extend(self.role().into_iter().flat_map(|role| role.remarks()));
        blocks.extend(self.focus.help());
        let copies = self.part == Part::Team && self.origin.name.is_some() && !self.origin.has_file;
        blocks.extend(copies.then(|| Block::prose(Tone::Dim, message!("editor-built-in"))));
        blocks
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, saving: bool) {
        let (theme, slots, frame) = (painter.theme, self.settled_slots(), sheet::place(painter, 900.0, 568.0));
        let title = if self.origin.name.is_some() { message!("editor-title") } else { message!("editor-new-title") };
        let mut room = sheet::paint_head(painter, frame, &title, &self.title());
        let mut buttons =
            vec![Button::accept(theme, message!("settings-accept")), Button::cancel(theme, message!("close"))];
        let others = [
            (self.can_remove(), message!("editor-remove"), message!("shelf-delete-key"), ProfileCommand::Delete),
            (
                self.can_put_back(),
                message!("editor-put-back"),
                message!("editor-put-back-key"),
                ProfileCommand::PutBack,
            ),
        ];
        let others = others.into_iter().filter(|(applies, ..)| *applies);
        buttons.extend(others.map(|(_, label, key, command)| Button::plain(theme, label, Some(key), target(command))));
        let keys = match saving {
            true => Label::new(message!("editor-saving"), theme.working),
            false => Label::new(self.keys(), theme.dim),
        };
        sheet::paint_foot(painter, &mut room, &buttons, &keys);

        let mut side = room.cut(Direction::Left, painter.pixels(200.0).min(room.width / 4));
        painter.rule(&mut side, Direction::Right);
        self.paint_parts(painter, side);
        let mut body = painter.inset(room, sheet::MARGIN, 0.0);
        fields::paint_grid(self, painter, &mut body, context);
        self.notes.show(self.remarks());
        if let Some(area) = slots.into_iter().find(|slot| slot.is_area()) {
            // Two rows stay free, so that the text keeps its size as the focus moves.
            let notes = self.notes.height(painter, body.width + painter.pixels(24.0)).max(painter.pixels(2.0 * ROW));
            let height = body.height - notes.min(body.height / 2) - painter.pixels(GAP + 4.0);
            let height = if area == Slot::Command { height.min(painter.pixels(116.0)) } else { height };
            fields::paint_area(self, painter, &mut body, area, height);
        }
        self.notes.paint(painter, painter.inset(body, -12.0, 0.0), title);
    }

    fn paint_parts(&mut self, painter: &mut Painter<'_>, mut side: Rect) {
        let theme = painter.theme;
        for keys in [message!("editor-move-keys"), message!("editor-part-keys")] {
            let line = painter.cut(&mut side, Direction::Down, 22.0);
            let mut line = Rect { y: line.y - painter.pixels(6.0), ..painter.inset(line, sheet::MARGIN, 0.0) };
            painter.label(&mut line, Direction::Left, &Label::new(keys, theme.dim).size(SMALL), 0.0);
        }
        let heading = |title: String, key: String, command, name| Entry {
            trailing: Some(Label::new(key, theme.dim)),
            button: Some((Icon::Plus, target(command), name)),
            ..Entry::heading(&title, theme.dim)
        };
        let part = |(index, part): (usize, Part)| {
            let (name, icon) = match part {
                Part::Team => (message!("editor-team"), Icon::Lines),
                Part::Role(place) => {
                    (self.roles[place].name.text(), if place == self.lead { Icon::Crown } else { Icon::Ring })
                }
                Part::Pane(place) => (self.panes[place].name.text(), Icon::Prompt),
            };
            let (icon, chosen) = (Some((icon, theme.dim)), part == self.part);
            Entry { icon, chosen, ..Entry::new(Label::new(name, theme.text), Target::Part(index)) }
        };
        let mut entries: Vec<_> = self.parts().into_iter().enumerate().map(part).collect();
        let (title, key) = (message!("editor-panes"), message!("shelf-start-key"));
        entries.insert(1 + self.roles.len(), heading(title, key, ProfileCommand::AddPane, message!("editor-add-pane")));
        let (title, key) = (message!("editor-roles"), message!("shelf-new-key"));
        entries.insert(1, heading(title, key, ProfileCommand::New, message!("editor-add-role")));

        let chosen = entries.iter().position(|entry| entry.chosen);
        for (index, row) in self.list.rows(painter, painter.inset(side, 0.0, 4.0), ROW_HEIGHT, entries.len(), chosen) {
            list::paint_entry(painter, row, Role::Tab, &entries[index]);
            if chosen == Some(index) && self.part != Part::Team {
                let mut room = painter.inset(row, 2.0, 0.0);
                for (side, by, name) in
                    [(Direction::Down, 1, message!("editor-down")), (Direction::Up, -1, message!("editor-up"))]
                {
                    icon_button(
                        painter,
                        &mut room,
                        Direction::Right,
                        Icon::Chevron(side),
                        target(ProfileCommand::Move(by)),
                        name,
                    );
                }
            }
        }
    }
}
