//! The list of profiles. It lives as long as the window, and keeps every edit that is not saved.

use accesskit::Role;

use super::editor::Editor;
use super::{describe, is_untrusted, standing, summary};
use crate::base::WorkspaceId;
use crate::base::geometry::Direction;
use crate::gui::target::{Command, ProfileCommand, Target};
use crate::gui::views::{Context, sessions, words};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Document, Kind, Tone};
use crate::gui::widgets::list::{self, Entry, List};
use crate::gui::widgets::painter::{BODY, Label, Painter};
use crate::gui::widgets::sheet;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::agent::AgentOffer;
use crate::model::profile::{ProfileOffer, Source};

const ROW_HEIGHT: f32 = 28.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    /// By its editor's number.
    Unsaved(u32),
    /// By its name. A repository's that is not trusted may have that of another.
    Saved(String),
    Untrusted(String),
}

impl Row {
    fn of(offer: &ProfileOffer) -> Self {
        if is_untrusted(offer) { Self::Untrusted(offer.name.clone()) } else { Self::Saved(offer.name.clone()) }
    }
}

pub struct Shelf {
    pub workspace: Option<WorkspaceId>,
    /// The focused pane's folder is being made its workspace.
    pub awaits_workspace: bool,
    pub profiles: Vec<ProfileOffer>,
    pub editors: Vec<Editor>,
    pub field: TextField,
    /// While it is not in the list, the first row stands in for it.
    pub wanted: Option<Row>,
    pub problem: Option<String>,
    pub list: List,
    pub details: Document,
}

impl Default for Shelf {
    fn default() -> Self {
        let (workspace, awaits_workspace, profiles, editors, wanted, problem, list, details) = Default::default();
        Self {
            workspace,
            awaits_workspace,
            profiles,
            editors,
            field: TextField::new(""),
            wanted,
            problem,
            list,
            details,
        }
    }
}

impl Shelf {
    pub fn editor(&mut self, number: u32) -> Option<&mut Editor> {
        self.editors.iter_mut().find(|editor| editor.number == number)
    }

    /// Every word of the filter must be in a profile's name or description.
    pub fn rows(&self) -> Vec<Row> {
        let filter = self.field.text().to_lowercase();
        let matches = |text: String| filter.split_whitespace().all(|word| text.to_lowercase().contains(word));
        let unsaved = self.editors.iter().filter(|editor| matches(editor.title()));
        let saved = self.profiles.iter().filter(|offer| {
            matches(format!("{} {}", offer.name, offer.profile.as_ref().map_or("", |profile| &profile.description)))
        });
        unsaved.map(|editor| Row::Unsaved(editor.number)).chain(saved.map(Row::of)).collect()
    }

    pub fn chosen(&self) -> Option<Row> {
        let rows = self.rows();
        self.wanted.clone().filter(|wanted| rows.contains(wanted)).or(rows.into_iter().next())
    }

    fn offer(&self, row: &Row) -> Option<&ProfileOffer> {
        self.profiles.iter().find(|offer| Row::of(offer) == *row)
    }

    fn unsaved(&self, row: &Row) -> Option<&Editor> {
        self.editors.iter().find(|editor| *row == Row::Unsaved(editor.number))
    }

    pub fn chosen_offer(&self) -> Option<&ProfileOffer> {
        self.offer(&self.chosen()?)
    }

    pub fn step(&mut self, by: isize) {
        let (rows, chosen) = (self.rows(), self.chosen());
        let place = rows.iter().position(|row| Some(row) == chosen.as_ref()).unwrap_or(0);
        self.choose(list::step(place, by, rows.len()));
    }

    pub fn choose(&mut self, place: usize) {
        (self.wanted, self.problem) = (self.rows().into_iter().nth(place), None);
    }

    /// `name`, or else that with the first number that no profile has.
    pub fn free_name(&self, name: &str) -> String {
        let saved = self.profiles.iter().map(|offer| offer.name.clone());
        words::free_name(name, &saved.chain(self.editors.iter().map(Editor::title)).collect::<Vec<_>>())
    }

    fn buttons(&self, painter: &Painter<'_>) -> Vec<Button> {
        let (theme, offer) = (painter.theme, self.chosen_offer());
        let unsaved = matches!(self.chosen(), Some(Row::Unsaved(_)));
        let (valid, own) =
            offer.map_or((false, false), |it| (it.profile.is_ok(), matches!(it.source, Source::User(_))));
        let edit = if offer.is_some_and(is_untrusted) { message!("shelf-review") } else { message!("shelf-edit") };
        let delete = if unsaved { message!("shelf-discard") } else { message!("shelf-delete") };
        let others = [
            (valid, message!("launch-start"), message!("shelf-start-key"), ProfileCommand::Start),
            (true, message!("shelf-new"), message!("shelf-new-key"), ProfileCommand::New),
            (valid, message!("shelf-duplicate"), message!("shelf-duplicate-key"), ProfileCommand::Duplicate),
            (own || unsaved, delete, message!("shelf-delete-key"), ProfileCommand::Delete),
        ];
        let others = others.into_iter().filter(|(applies, ..)| *applies).map(|(_, label, key, command)| {
            Button::plain(theme, label, Some(key), Target::Command(Command::Profile(command)))
        });
        (valid || unsaved).then(|| Button::accept(theme, edit)).into_iter().chain(others).collect()
    }

    fn blocks(&self, offers: &[AgentOffer], context: &Context<'_>) -> Vec<Block> {
        let mut blocks: Vec<_> = self.problem.iter().map(|problem| Block::prose(Tone::Failed, problem)).collect();
        let Some(row) = self.chosen() else { return blocks };
        blocks.extend(self.offer(&row).into_iter().flat_map(|offer| describe(offer, offers, None, context)));
        let roles = self.offer(&row).and_then(|offer| offer.profile.as_ref().ok()).map_or(&[][..], |it| &it.roles);
        for (name, prompt) in roles.iter().filter_map(|role| Some((&role.name, role.choice.instructions.as_ref()?))) {
            let prompt = Block::prose(Tone::Dim, words::spelled_out(prompt.trim()));
            blocks.extend([Block::default(), Block::new(Kind::Heading, Tone::Plain, name), prompt]);
        }
        if let Some(editor) = self.unsaved(&row) {
            blocks.push(Block::prose(Tone::Accent, message!("shelf-unsaved-text")));
            blocks.extend(editor.read().iter().flat_map(|profile| summary(profile, offers, None)));
        }
        blocks
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, offers: &[AgentOffer], context: &Context<'_>) {
        let (theme, frame, title) = (painter.theme, sheet::place(painter, 900.0, 568.0), message!("shelf-title"));
        let workspace = self.workspace.map_or("", |workspace| sessions::workspace_name(context.mirror, workspace));
        let mut room = sheet::paint_head(painter, frame, &title, workspace);
        let keys = Label::new(message!("shelf-keys"), theme.dim);
        sheet::paint_foot(painter, &mut room, &self.buttons(painter), &keys);
        let mut side = room.cut(Direction::Left, painter.pixels(270.0).min(room.width / 3));
        let field = painter.cut(&mut side, Direction::Up, 32.0);
        let field = painter.inset(field, sheet::MARGIN, 0.0);
        painter.well(field, true);
        let invitation = message!("shelf-filter");
        self.field.paint(painter, painter.inset(field, 9.0, 1.0), &invitation, BODY, Target::Field(0), true);

        let (rows, chosen) = (self.rows(), self.chosen());
        let place = rows.iter().position(|row| Some(row) == chosen.as_ref());
        for (index, rect) in self.list.rows(painter, painter.inset(side, 4.0, 8.0), ROW_HEIGHT, rows.len(), place) {
            let unsaved = self.unsaved(&rows[index]).map(|it| (it.title(), (message!("shelf-unsaved"), Tone::Accent)));
            let saved = || self.offer(&rows[index]).map(|offer| (words::spelled_out(&offer.name), standing(offer)));
            let (name, (word, tone)) = unsaved.or_else(saved).unwrap_or_default();
            let entry = Entry {
                trailing: Some(Label::new(word, tone.color(theme))),
                chosen: place == Some(index),
                ..Entry::new(Label::new(name, theme.text), Target::Part(index))
            };
            list::paint_entry(painter, rect, Role::ListBoxOption, &entry);
        }
        if rows.is_empty() && !self.profiles.is_empty() {
            painter.label_centred(side, &Label::new(message!("palette-nothing"), theme.dim));
        }
        self.details.show(self.blocks(offers, context));
        self.details.paint(painter, painter.inset(room, 4.0, 6.0), title);
    }
}
