//! How the new-session form looks.

use super::Launcher;
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::views::fields::{self, Fields, GAP, Slot};
use crate::gui::views::{Context, profiles, words};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Kind, Tone};
use crate::gui::widgets::painter::{Label, Painter};
use crate::gui::widgets::sheet;
use crate::message;

const WIDTH: f32 = 760.0;
const PROMPT_HEIGHT: f32 = 116.0;

impl Launcher {
    /// What to know before the launch, the gravest first.
    fn remarks(&self, context: &Context<'_>) -> Vec<Block> {
        let mut blocks = Vec::new();
        let tone = if self.despite_memory { Tone::Warning } else { Tone::Failed };
        blocks.extend(self.problem.iter().map(|problem| Block::prose(tone, problem)));
        // A roster says itself which of its agents are missing.
        let said = usize::from(self.team().is_some() && self.agent.offer().is_some() && !self.agent.is_installed());
        blocks.extend(self.agent.warnings().into_iter().skip(said).filter(|_| self.needs_agent()));
        for setup in self.untrusted() {
            let folder = words::path(&setup.folder, context.home);
            blocks.push(Block::prose(Tone::Warning, message!("launch-untrusted", folder = folder)));
            blocks.push(Block::new(Kind::Code, Tone::Plain, &setup.command));
        }
        match self.team() {
            Some(team) => {
                let namesakes = self.profiles.iter().filter(|offer| offer.name.eq_ignore_ascii_case(&team.name));
                blocks
                    .extend(namesakes.skip(1).map(|_| Block::prose(Tone::Warning, message!("launch-hidden-profile"))));
                blocks.extend(profiles::describe(team, &self.agent.offers, Some(&self.agent.choice.agent), context))
            }
            None => blocks.extend(self.agent.gaps().filter(|_| !self.is_team)),
        }
        blocks
    }

    /// `making` has the tasks of the sessions that are being made.
    pub fn paint(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, making: &[String]) {
        let slots = self.settled_slots();
        let prompt = if slots.contains(&Slot::Prompt) { PROMPT_HEIGHT + GAP } else { 0.0 };
        let grid = fields::grid_height(&slots);
        let mut frame = sheet::place(painter, WIDTH, 700.0);
        self.notes.show(self.remarks(context));
        let notes = self.notes.height(painter, frame.width - painter.pixels(8.0));
        let fixed = painter.pixels(sheet::HEAD + prompt + grid + GAP + sheet::FOOT);
        frame.height = frame.height.min(fixed + notes + if notes > 0 { painter.pixels(GAP + 2.0) } else { 0 });

        let joined = self.joins.and_then(|session| context.mirror.sessions.get(&session));
        let title = if self.is_team { message!("launch-team-title") } else { message!("launch-title") };
        let (title, accept) = match joined {
            Some(_) => (message!("launch-add-title"), message!("launch-add")),
            None if self.despite_memory => (title, message!("launch-anyway")),
            None if self.team().is_some_and(profiles::is_untrusted) => (title, message!("shelf-review")),
            None => (title, message!("launch-start")),
        };
        let mut room = sheet::paint_head(painter, frame, &title, joined.map_or("", |session| session.title()));
        let foot = painter.cut(&mut room, Direction::Down, sheet::FOOT);
        let mut body = painter.inset(room, sheet::MARGIN, 0.0);
        if prompt > 0.0 {
            // In a low window the task gives way, down to one row.
            let kept = painter.pixels(if self.is_team { 182.0 } else { 62.0 });
            let spare = body.height - painter.pixels(grid + 2.0 * GAP) - notes.min(kept);
            let area = body.cut(Direction::Up, spare.clamp(painter.pixels(36.0), painter.pixels(PROMPT_HEIGHT)));
            painter.cut(&mut body, Direction::Up, GAP);
            let invitation = match making {
                [] if self.is_team => message!("launch-team-prompt"),
                [] => Slot::Prompt.name(),
                _ => message!("launch-next-prompt"),
            };
            let (target, focused) = (Target::Field(Slot::Prompt as usize), self.focus == Slot::Prompt);
            self.prompt.paint_area(painter, area, &invitation, target, focused);
        }
        fields::paint_grid(self, painter, &mut body, context);
        self.notes.paint(painter, painter.inset(body, -12.0, 0.0), title);
        self.paint_foot(painter, foot, accept, making);
    }

    fn paint_foot(&mut self, painter: &mut Painter<'_>, mut foot: Rect, accept: String, making: &[String]) {
        let theme = painter.theme;
        let leave = if making.is_empty() { message!("cancel") } else { message!("launch-hide") };
        let buttons = [Button::accept(theme, accept), Button::cancel(theme, leave)];
        let keys = match making {
            [first, ..] => Label::new(message!("launch-making", count = making.len(), task = first), theme.working),
            [] if self.eager => Label::new(message!("launch-looking"), theme.working),
            // The end of a command to trust may be among them.
            [] if self.notes.rows_below() > 0 => {
                Label::new(message!("launch-more", count = self.notes.rows_below()), theme.needs_you)
            }
            [] => Label::new(self.keys(), theme.dim),
        };
        sheet::paint_foot(painter, &mut foot, &buttons, &keys);
    }
}
