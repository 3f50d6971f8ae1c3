//! How the new-session form looks.

use accesskit::Role;

use super::{Launcher, Setting, Slot};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::views::choice::Choice;
use crate::gui::views::{Context, words};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Kind, Tone};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{BODY, Label, Painter};
use crate::gui::widgets::sheet;
use crate::message;
use crate::model::approval::Level;
use crate::model::session::Site;

const WIDTH: f32 = 760.0;
const PROMPT_HEIGHT: f32 = 116.0;
const ROW_HEIGHT: f32 = 36.0;
const GAP: f32 = 10.0;

impl Slot {
    pub fn name(self) -> String {
        match self {
            Self::Prompt => message!("launch-prompt"),
            Self::Workspace => message!("launch-workspace"),
            Self::Agent => message!("launch-agent"),
            Self::Model => message!("launch-model"),
            Self::Effort => message!("launch-effort"),
            Self::Mode => message!("launch-mode"),
            Self::Approvals => message!("launch-approvals"),
            Self::Site => message!("launch-site"),
            Self::Branch => message!("launch-branch"),
            Self::Base => message!("launch-base"),
            Self::Setup => message!("launch-setup"),
        }
    }
}

impl Launcher {
    /// What to know before the launch, the gravest first.
    fn remarks(&self, context: &Context<'_>) -> Vec<Block> {
        let mut blocks = Vec::new();
        let tone = if self.despite_memory { Tone::Warning } else { Tone::Failed };
        blocks.extend(self.problem.iter().map(|problem| Block::prose(tone, problem)));
        let offer = self.offer();
        if let Some(offer) = offer.filter(|offer| offer.program.is_none()) {
            let hint = message!("launch-install", agent = &offer.label, hint = &offer.install_hint);
            blocks.push(Block::prose(Tone::Warning, offer.fault.clone().unwrap_or(hint)));
        }
        blocks.extend(self.bypasses().then(|| Block::prose(Tone::Failed, message!("launch-bypass"))));
        for setup in self.untrusted() {
            let folder = words::path(&setup.folder, context.home);
            blocks.push(Block::prose(Tone::Warning, message!("launch-untrusted", folder = folder)));
            blocks.push(Block::new(Kind::Code, Tone::Plain, &setup.command));
        }
        blocks.extend(offer.iter().flat_map(|offer| &offer.gaps).map(|gap| Block::prose(Tone::Dim, gap)));
        blocks
    }

    /// `making` has the tasks of the sessions that are being made.
    pub fn paint(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, making: &[String]) {
        let mut slots = self.slots();
        if !slots.contains(&self.focus) {
            self.focus = slots[0];
        }
        let prompt = if slots.contains(&Slot::Prompt) { PROMPT_HEIGHT + GAP } else { 0.0 };
        slots.retain(|slot| *slot != Slot::Prompt);
        let fields = ROW_HEIGHT * slots.len().div_ceil(2) as f32;
        let mut frame = sheet::place(painter, WIDTH, 700.0);
        self.notes.show(self.remarks(context));
        let notes = self.notes.height(painter, frame.width - painter.pixels(8.0));
        let fixed = painter.pixels(sheet::HEAD + prompt + fields + GAP + sheet::FOOT);
        frame.height = frame.height.min(fixed + notes + if notes > 0 { painter.pixels(GAP + 2.0) } else { 0 });

        let joined = self.joins.and_then(|session| context.mirror.sessions.get(&session));
        let (title, accept) = match joined {
            Some(_) => (message!("launch-add-title"), message!("launch-add")),
            None if self.despite_memory => (message!("launch-title"), message!("launch-anyway")),
            None => (message!("launch-title"), message!("launch-start")),
        };
        let mut room = sheet::paint_head(painter, frame, &title, joined.map_or("", |session| session.title()));
        let foot = painter.cut(&mut room, Direction::Down, sheet::FOOT);
        let mut body = painter.inset(room, sheet::MARGIN, 0.0);
        if prompt > 0.0 {
            // In a low window the task gives way, down to one row.
            let spare = body.height - painter.pixels(fields + 2.0 * GAP) - notes.min(painter.pixels(62.0));
            let area = body.cut(Direction::Up, spare.clamp(painter.pixels(36.0), painter.pixels(PROMPT_HEIGHT)));
            painter.cut(&mut body, Direction::Up, GAP);
            let invitation = if making.is_empty() { Slot::Prompt.name() } else { message!("launch-next-prompt") };
            let (target, focused) = (Target::Field(Slot::Prompt as usize), self.focus == Slot::Prompt);
            self.prompt.paint_area(painter, area, &invitation, target, focused);
        }
        for pair in slots.chunks(2) {
            let mut row = painter.cut(&mut body, Direction::Up, ROW_HEIGHT);
            let width = (row.width - painter.pixels(20.0)) / 2;
            for (slot, side) in pair.iter().zip([Direction::Left, Direction::Right]) {
                let cell = row.cut(side, width);
                painter
                    .clipped(cell, |painter| self.paint_slot(painter, painter.inset(cell, 0.0, 3.0), *slot, context));
            }
        }
        painter.cut(&mut body, Direction::Up, GAP);
        self.notes.paint(painter, painter.inset(body, -12.0, 0.0), title);
        self.paint_foot(painter, foot, accept, making);
    }

    fn paint_foot(&self, painter: &mut Painter<'_>, mut foot: Rect, accept: String, making: &[String]) {
        let theme = painter.theme;
        let leave = if making.is_empty() { message!("cancel") } else { message!("launch-hide") };
        let buttons = [
            Button::filled(theme, theme.accent, accept, Some(message!("key-enter")), Target::Button { accept: true }),
            Button::plain(theme, leave, Some(message!("key-escape")), Target::Button { accept: false }),
        ];
        let keys = match making {
            [first, ..] => Label::new(message!("launch-making", count = making.len(), task = first), theme.working),
            [] if self.eager => Label::new(message!("launch-looking"), theme.working),
            // The end of a command to trust may be among them.
            [] if self.notes.rows_below() > 0 => {
                Label::new(message!("launch-more", count = self.notes.rows_below()), theme.needs_you)
            }
            [] if matches!(self.focus, Slot::Prompt | Slot::Branch) => Label::new(message!("launch-keys"), theme.dim),
            [] => Label::new(message!("launch-choice-keys"), theme.dim),
        };
        sheet::paint_foot(painter, &mut foot, &buttons, &keys);
    }

    fn paint_slot(&mut self, painter: &mut Painter<'_>, mut cell: Rect, slot: Slot, context: &Context<'_>) {
        let (theme, focused, target) = (painter.theme, self.focus == slot, Target::Field(slot as usize));
        let mut name = painter.cut(&mut cell, Direction::Left, 88.0);
        let ink = if focused { theme.text } else { theme.dim };
        painter.label(&mut name, Direction::Left, &Label::new(slot.name(), ink), 0.0);
        painter.well(cell, focused);
        let mut inside = painter.inset(cell, 9.0, 1.0);
        let Some(value) = self.value(slot) else {
            return self.branch.paint(painter, inside, &message!("launch-branch-placeholder"), BODY, target, focused);
        };
        let color = match value {
            Setting::Mode(_) if self.bypasses() => theme.failed,
            Setting::Approvals(Some(Level::Full)) => theme.failed,
            Setting::Agent(_) if self.offer().is_some_and(|offer| offer.program.is_none()) => theme.needs_you,
            Setting::Model(None) | Setting::Effort(None) | Setting::Mode(None) | Setting::Approvals(None) => theme.dim,
            _ => theme.text,
        };
        let choice = Choice::Launch(value.clone());
        let listed = self.options(slot, context).into_iter().find(|option| option.choice == choice);
        let text = match (&self.folder, listed, value) {
            (Some(folder), _, Setting::Workspace(_)) => words::folder_name(folder),
            (_, Some(option), _) => option.text,
            (.., Setting::Model(Some(typed)) | Setting::Base(Some(typed))) => typed,
            (.., Setting::Site(Site::Branch { name: Some(branch), .. })) => branch,
            (.., Setting::Site(Site::Worktree(path))) => words::folder_name(&path),
            _ => "…".into(),
        };
        let hovered = painter.region(cell, target, Role::ComboBox, format!("{}: {text}", slot.name()));
        let arrow = painter.cut(&mut inside, Direction::Right, 14.0);
        icon::paint(painter, arrow, Icon::Chevron(Direction::Down), if hovered { theme.text } else { theme.dim });
        painter.label(&mut inside, Direction::Left, &Label::new(text, color), 0.0);
    }
}
