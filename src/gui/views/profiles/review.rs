//! A repository's profile, shown whole, for the user to trust or not.

use super::{extras, pointed_out};
use crate::base::WorkspaceId;
use crate::base::geometry::Direction;
use crate::gui::target::{Command, ProfileCommand, Target};
use crate::gui::views::fields::bypasses;
use crate::gui::views::{Context, words};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Document, Kind, Tone};
use crate::gui::widgets::painter::{Label, Painter};
use crate::gui::widgets::sheet;
use crate::message;
use crate::model::agent::AgentOffer;
use crate::model::profile::{Profile, ProfileOffer, Source};
use crate::protocol::TeamRequest;

pub struct Review {
    workspace: WorkspaceId,
    /// As it was when the review began, whatever has come since.
    offer: ProfileOffer,
    /// What the user had asked for.
    pub then: ProfileCommand,
    pub document: Document,
    /// Its last line has been on view.
    read: bool,
}

/// All that runs without being asked, or lets an agent do so.
fn dangers(profile: &Profile, offers: &[AgentOffer]) -> Vec<Block> {
    let commands = profile.panes.iter().filter(|pane| !pane.command.is_empty());
    let mut blocks: Vec<_> =
        commands.flat_map(|pane| pointed_out(message!("review-command", pane = &pane.name), &pane.command)).collect();
    for role in &profile.roles {
        blocks.extend(
            role.choice
                .mode
                .iter()
                .map(|mode| match bypasses(offers, &role.choice) {
                    true => (Tone::Failed, message!("review-bypass", role = &role.name, mode = mode)),
                    false => (Tone::Warning, message!("review-mode", role = &role.name, mode = mode)),
                })
                .map(|(tone, text)| Block::prose(tone, words::spelled_out(&text))),
        );
        blocks.extend(extras(&role.name, &role.choice));
    }
    // An escape in the file can hide what its text does not.
    let prompts = profile.roles.iter().filter_map(|role| Some((&role.name, role.choice.instructions.as_ref()?)));
    let hiding = prompts.filter(|(_, prompt)| words::hides_something(prompt));
    blocks.extend(hiding.flat_map(|(role, prompt)| pointed_out(message!("review-hidden-prompt", role = role), prompt)));
    blocks
}

impl Review {
    pub fn new(workspace: WorkspaceId, offer: ProfileOffer, then: ProfileCommand) -> Self {
        Self { workspace, offer, then, document: Document::default(), read: false }
    }

    /// `None` until all of it has been on view.
    pub fn consent(&self) -> Option<TeamRequest> {
        let Source::Repository { digest, .. } = &self.offer.source else { return None };
        let (workspace, name, digest) = (self.workspace, self.offer.name.clone(), digest.clone());
        self.read.then_some(TeamRequest::Trust { workspace, name, digest })
    }

    fn blocks(&self, offers: &[AgentOffer], context: &Context<'_>) -> Vec<Block> {
        let (Source::Repository { path, text, .. }, Ok(profile)) = (&self.offer.source, &self.offer.profile) else {
            return Vec::new();
        };
        let mut blocks = vec![Block::prose(Tone::Plain, message!("review-text")), Block::default()];
        let dangers = dangers(profile, offers);
        blocks.extend(dangers.is_empty().then(|| Block::prose(Tone::Dim, message!("review-no-dangers"))));
        blocks.extend(dangers);
        let text = text.trim_start_matches('\u{feff}');
        blocks.extend(words::hides_something(text).then(|| Block::prose(Tone::Failed, message!("review-hidden"))));
        let path = words::spelled_out(&words::path(path, context.home));
        blocks.extend([Block::default(), Block::new(Kind::Heading, Tone::Plain, path)]);
        blocks.push(Block::new(Kind::Code, Tone::Plain, words::spelled_out(text.trim_end_matches('\n'))));
        blocks
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, offers: &[AgentOffer], context: &Context<'_>) {
        self.read &= !self.document.show(self.blocks(offers, context));
        let (theme, frame) = (painter.theme, sheet::place_around(painter, &mut self.document));
        let title = message!("review-title");
        let mut room = sheet::paint_head(painter, frame, &title, &words::spelled_out(&self.offer.name));
        let mut foot = painter.cut(&mut room, Direction::Down, sheet::FOOT);
        self.document.paint(painter, painter.inset(room, 4.0, 0.0), title);
        let below = self.document.rows_below();
        self.read |= below == 0;

        let mut buttons = vec![Button::cancel(theme, message!("cancel"))];
        let label =
            if self.then == ProfileCommand::Start { message!("review-start") } else { message!("review-trust") };
        let (key, target) = (Some(message!("review-key")), Target::Command(Command::Profile(ProfileCommand::Trust)));
        // Not at the right edge, where the button was that led here.
        buttons.extend(self.read.then(|| Button::filled(theme, theme.needs_you, label, key, target)));
        let keys = match self.read {
            true => Label::new(message!("text-keys"), theme.dim),
            false => Label::new(message!("review-more", count = below), theme.needs_you),
        };
        sheet::paint_foot(painter, &mut foot, &buttons, &keys);
    }
}
