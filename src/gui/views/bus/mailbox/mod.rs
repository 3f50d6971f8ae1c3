//! A team's messages as a timeline, who is there, and what the user writes to them.

mod letter;
pub mod letters;
mod paint;
mod scroll;

use self::letters::{Letter, Letters};
pub use self::scroll::Scroll;
use super::Filter;
use crate::base::{MessageId, PaneId};
use crate::gui::widgets::list::List;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::session::{Member, Session};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Draft,
    Timeline,
    Filter,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Recipients {
    #[default]
    Lead,
    Everyone,
    These(Vec<PaneId>),
}

/// Each team has its own, which lasts as long as the window.
pub struct Draft {
    pub field: TextField,
    pub to: Recipients,
    pub problem: Option<String>,
}

#[derive(Default)]
pub struct Mailbox {
    pub letters: Letters,
    pub filter: Filter,
    /// Only what this member sends or gets is shown.
    pub member: Option<PaneId>,
    pub members: List,
    pub focus: Focus,
    pub chosen: Option<MessageId>,
    pub scroll: Scroll,
}

impl Default for Draft {
    fn default() -> Self {
        Self { field: TextField::many_lines(), to: Recipients::default(), problem: None }
    }
}

impl Recipients {
    pub fn among<'team>(&self, session: &'team Session) -> Vec<&'team Member> {
        let is_meant = |member: &&Member| match self {
            Self::Lead => session.team.as_ref().is_some_and(|team| team.lead == member.pane),
            Self::Everyone => true,
            Self::These(panes) => panes.contains(&member.pane),
        };
        session.members.iter().filter(is_meant).collect()
    }

    pub fn name(&self, session: &Session) -> String {
        match (self, &self.among(session)[..]) {
            (Self::Everyone, _) => message!("mailbox-everyone"),
            (_, []) => message!("mailbox-nobody"),
            (_, members) => names(members.iter().map(|member| member.name.as_str())),
        }
    }
}

/// The first few, and how many more.
fn names<'name>(all: impl ExactSizeIterator<Item = &'name str>) -> String {
    let (others, first) = (all.len().saturating_sub(3), all.take(3).collect::<Vec<_>>().join(", "));
    if others > 0 { format!("{first} +{others}") } else { first }
}

impl Mailbox {
    /// The letters that the filters let through, oldest first.
    fn shown(&mut self, session: &Session) -> Vec<MessageId> {
        if self.filter.update() {
            self.letters.all.values_mut().for_each(|letter| letter.passes = None);
            self.scroll.follow();
        }
        self.member.take_if(|pane| session.member(*pane).is_none());
        let (member, filter) = (self.member.and_then(|pane| session.member(pane)), &self.filter);
        let passes = |letter: &mut Letter| {
            let Letter { from, text, receipts, passes, .. } = letter;
            member.is_none_or(|it| it.name == *from || receipts.iter().any(|receipt| receipt.pane == it.pane))
                && *passes.get_or_insert_with(|| filter.accepts([from.as_str(), text.as_str()].into_iter()))
        };
        self.letters.all.iter_mut().filter_map(|(id, letter)| passes(letter).then_some(*id)).collect()
    }

    /// With none chosen, it starts at the last one on view.
    pub fn step(&mut self, by: isize, session: &Session) {
        let shown = self.shown(session);
        let place = match self.chosen.and_then(|chosen| shown.binary_search(&chosen).ok()) {
            Some(place) => place.saturating_add_signed(by),
            None => self.scroll.last.and_then(|last| shown.binary_search(&last).ok()).unwrap_or(usize::MAX),
        };
        self.chosen = shown.get(place).or(shown.last()).copied();
        self.scroll.reveal = self.chosen;
    }

    pub fn toggle_fold(&mut self, id: MessageId) {
        if let Some(letter) = self.letters.all.get_mut(&id) {
            (letter.unfolded, letter.wrapped) = (!letter.unfolded, None);
            (self.chosen, self.scroll.reveal) = (Some(id), Some(id));
        }
    }

    pub fn show_member(&mut self, member: Option<PaneId>) {
        (self.member, self.chosen) = (member, None);
        self.scroll.follow();
    }
}
