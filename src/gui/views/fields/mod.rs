//! What the forms for sessions, profiles and members are made of: slots, each a text or one of a list of options.

mod agent;
mod paint;
mod role;

pub use self::agent::{AgentFields, Offers, absence, bypasses, find_offer};
pub use self::paint::{GAP, grid_height, paint_area, paint_grid};
pub use self::role::RoleFields;
use super::Context;
use super::choice::{Candidate, Choice};
use crate::base::WorkspaceId;
use crate::gui::widgets::document::{Block, Document, Tone};
use crate::gui::widgets::list;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::approval::Level;
use crate::model::layout::Preset;
use crate::model::session::Site;

/// Its label is the catalog's `field-NAME`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Slot {
    Prompt,
    Team,
    Workspace,
    Agent,
    Model,
    Effort,
    Mode,
    Approvals,
    Site,
    Setup,
    Branch,
    Base,
    Name,
    Place,
    Description,
    Lead,
    Layout,
    Native,
    DelegateOnly,
    BlockingWaits,
    WaitBeforeStop,
    LongestExchange,
    Template,
    Replicas,
    Capabilities,
    OwnWorktree,
    Lazy,
    Instructions,
    Command,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    /// A profile's name. `None` is one agent.
    Team(Option<String>),
    EditProfiles,
    /// `None` asks for a folder.
    Workspace(Option<WorkspaceId>),
    Agent(String),
    Model(Option<String>),
    Effort(Option<String>),
    Mode(Option<String>),
    Approvals(Option<Level>),
    Site(Site),
    Base(Option<String>),
    Trust(bool),
    /// Whose repository holds a profile. With none, it is the user's.
    Place(Option<WorkspaceId>),
    /// The place of a role in its roster.
    Lead(usize),
    Layout(Preset),
    /// A profile and one of its roles.
    Template(Option<(String, String)>),
    Switch(Slot, bool),
}

/// What keeps a form from being read, and where.
pub struct Mistake(pub Slot, pub String);

pub trait Fields {
    /// In the order of Tab. There is at least one.
    fn slots(&self) -> Vec<Slot>;
    fn focus(&mut self) -> &mut Slot;
    fn text(&mut self, slot: Slot) -> Option<&mut TextField>;
    /// `None` for a text.
    fn value(&self, slot: Slot) -> Option<Setting>;
    fn options(&self, slot: Slot, context: &Context<'_>) -> Vec<Candidate>;
    fn set(&mut self, setting: Setting);
    /// Those on view.
    fn agent(&self) -> Option<&AgentFields>;
    fn notes(&mut self) -> &mut Document;

    /// What a slot shows while its value is still on its way.
    fn stand_in(&self, _: Slot) -> Option<String> {
        None
    }

    /// The keys that work where the focus is.
    fn keys(&mut self) -> String {
        let focus = *self.focus();
        match focus {
            slot if self.value(slot).is_some() => message!("launch-choice-keys"),
            slot if slot.is_area() => message!("launch-keys"),
            _ => message!("field-keys"),
        }
    }

    fn step_focus(&mut self, by: isize) {
        let (slots, focus) = (self.slots(), self.focus());
        let place = slots.iter().position(|slot| slot == focus).unwrap_or(0);
        *focus = slots[list::step(place, by, slots.len())];
    }

    fn field(&mut self) -> Option<&mut TextField> {
        let focus = *self.focus();
        self.text(focus)
    }

    /// The slots, once the focus is on one of them.
    fn settled_slots(&mut self) -> Vec<Slot> {
        let slots = self.slots();
        if !slots.contains(self.focus()) {
            *self.focus() = slots[0];
        }
        slots
    }
}

impl Slot {
    /// The catalog's `field-NAME`, with this after it.
    pub fn says(self, suffix: &str) -> String {
        message!(&format!("field-{}{suffix}", <&str>::from(self)))
    }

    pub fn name(self) -> String {
        self.says("")
    }

    /// Whether its text has many lines.
    pub fn is_area(self) -> bool {
        matches!(self, Self::Prompt | Self::Instructions | Self::Command)
    }

    /// For the slots whose name does not say enough.
    pub fn help(self) -> Option<Block> {
        use Slot::*;
        let rule = matches!(self, Native | DelegateOnly | BlockingWaits | WaitBeforeStop | LongestExchange);
        (rule || matches!(self, Place | Lead | Replicas | Capabilities | OwnWorktree))
            .then(|| Block::prose(Tone::Dim, self.says("-help")))
    }

    /// The options of a slot that is off or on.
    pub fn switch(self) -> Vec<Candidate> {
        [(false, "-off"), (true, "-on")].map(|(on, suffix)| Setting::Switch(self, on).option(self.says(suffix))).into()
    }

    /// An empty field is `unset`.
    pub fn number(self, field: &TextField, unset: u32) -> Result<u32, Mistake> {
        let text = field.text();
        let mistake = |_| Mistake(self, message!("field-not-a-count", field = self.name(), value = text.trim()));
        if text.trim().is_empty() { Ok(unset) } else { text.trim().parse().map_err(mistake) }
    }
}

impl Setting {
    pub fn option(self, text: impl Into<String>) -> Candidate {
        Candidate::new(Choice::Setting(self), text)
    }

    /// The option that leaves it unset, and one for each name.
    pub fn named(setting: fn(Option<String>) -> Self, unset: String, names: &[String]) -> Vec<Candidate> {
        let named = names.iter().map(|name| setting(Some(name.clone())).option(name));
        std::iter::once(setting(None).option(unset)).chain(named).collect()
    }

    /// Whether it opens something instead of being a value.
    pub fn leads_away(&self) -> bool {
        matches!(self, Self::Workspace(None) | Self::EditProfiles)
    }
}

pub fn area_with(text: &str) -> TextField {
    TextField::continuing(text).with_many_lines()
}
