//! The form for one profile: the team as a whole, each role and each extra pane, one part at a time.

use crate::base::WorkspaceId;
use crate::gui::views::choice::Candidate;
use crate::gui::views::fields::{AgentFields, Fields, Mistake, Offers, RoleFields, Setting, Slot, area_with};
use crate::gui::views::{Context, sessions, words};
use crate::gui::widgets::document::Document;
use crate::gui::widgets::list::{self, List};
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::agent::AgentChoice;
use crate::model::layout::Preset;
use crate::model::profile::{ExtraPane, Profile, Rules};
use crate::protocol::TeamRequest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Team,
    Role(usize),
    Pane(usize),
}

pub struct PaneFields {
    pub name: TextField,
    command: TextField,
}

/// With the place that it had.
enum Removed {
    Role { place: usize, role: Box<RoleFields>, led: bool },
    Pane(usize, Box<PaneFields>),
}

/// Where the profile in the form came from, and where it goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The profile that is being changed. A new one, or a duplicate, has none.
    pub name: Option<String>,
    /// That profile has a file, which a built-in one has not.
    pub has_file: bool,
    pub repository: Option<WorkspaceId>,
}

pub struct Editor {
    /// No other editor of the window has had it.
    pub number: u32,
    pub origin: Origin,
    /// The one whose repository may be chosen to hold it.
    pub workspace: Option<WorkspaceId>,
    place: Option<WorkspaceId>,
    /// As the form first read it.
    opened: Option<Profile>,
    offers: Offers,
    name: TextField,
    description: TextField,
    longest_exchange: TextField,
    rules: Rules,
    layout: Preset,
    /// By its place, so that it follows a new name.
    pub lead: usize,
    pub roles: Vec<RoleFields>,
    pub panes: Vec<PaneFields>,
    removed: Vec<Removed>,
    pub part: Part,
    pub focus: Slot,
    pub problem: Option<String>,
    pub list: List,
    pub notes: Document,
}

impl PaneFields {
    fn new(pane: &ExtraPane) -> Self {
        Self { name: TextField::new(&pane.name), command: area_with(&pane.command) }
    }
}

/// What a new profile starts as.
pub fn starter(name: String) -> Profile {
    let [lead, worker] =
        [message!("role-lead"), message!("role-worker")].map(|name| RoleFields::plain(name, AgentChoice::default()));
    let (description, rules, panes) = Default::default();
    Profile {
        name,
        description,
        rules,
        lead: lead.name.clone(),
        layout: Preset::Main,
        roles: vec![lead, worker],
        panes,
    }
}

impl Editor {
    pub fn new(
        number: u32,
        profile: &Profile,
        origin: Origin,
        workspace: Option<WorkspaceId>,
        offers: &Offers,
    ) -> Self {
        let limit = Some(profile.rules.longest_exchange).filter(|limit| *limit > 0);
        let editor = Self {
            number,
            place: origin.repository,
            origin,
            workspace,
            opened: None,
            offers: offers.clone(),
            name: TextField::new(&profile.name),
            description: TextField::continuing(&profile.description),
            longest_exchange: TextField::new(&limit.map(|limit| limit.to_string()).unwrap_or_default()),
            rules: profile.rules,
            layout: profile.layout,
            lead: profile.roles.iter().position(|role| role.name.eq_ignore_ascii_case(&profile.lead)).unwrap_or(0),
            roles: profile.roles.iter().map(|role| RoleFields::new(role, offers)).collect(),
            panes: profile.panes.iter().map(PaneFields::new).collect(),
            removed: Vec::new(),
            part: Part::Team,
            focus: Slot::Name,
            problem: None,
            list: List::default(),
            notes: Document::default(),
        };
        Self { opened: editor.read().ok(), ..editor }
    }

    pub fn set_offers(&mut self, offers: &Offers) {
        self.offers = offers.clone();
        self.roles.iter_mut().for_each(|role| role.agent.offers = offers.clone());
    }

    pub fn title(&self) -> String {
        self.name.text().trim().to_owned()
    }

    pub fn read(&self) -> Result<Profile, (Part, Mistake)> {
        let longest_exchange =
            Slot::LongestExchange.number(&self.longest_exchange, 0).map_err(|mistake| (Part::Team, mistake))?;
        let roles = self.roles.iter().enumerate();
        let roles = roles.map(|(place, role)| role.read().map_err(|mistake| (Part::Role(place), mistake)));
        let roles = roles.collect::<Result<Vec<_>, _>>()?;
        let pane = |pane: &PaneFields| ExtraPane { name: pane.name.text().trim().into(), command: pane.command.text() };
        Ok(Profile {
            name: self.title(),
            description: self.description.text(),
            rules: Rules { longest_exchange, ..self.rules },
            lead: roles.get(self.lead).map(|role| role.name.clone()).unwrap_or_default(),
            layout: self.layout,
            roles,
            panes: self.panes.iter().map(pane).collect(),
        })
    }

    pub fn is_edited(&self) -> bool {
        self.read().ok() != self.opened
    }

    /// With a mistake in the form, it turns to that instead.
    pub fn request(&mut self) -> Option<TeamRequest> {
        match self.read() {
            Ok(profile) => {
                self.problem = None;
                // A copy of a built-in one gets its comments, but must not replace a repository's file of that name.
                let replaces = self.origin.name.clone().filter(|_| self.origin.has_file || self.place.is_none());
                Some(TeamRequest::Save { repository_of: self.place, replaces, profile: Box::new(profile) })
            }
            Err((part, Mistake(slot, problem))) => {
                (self.part, self.focus, self.problem) = (part, slot, Some(problem));
                None
            }
        }
    }

    /// Returns whether the form has nothing more than was saved. Otherwise it goes on from that file.
    pub fn saved(&mut self, profile: Profile, repository: Option<WorkspaceId>) -> bool {
        self.origin = Origin { name: Some(profile.name.clone()), has_file: true, repository };
        (self.opened, self.place) = (Some(profile), repository);
        !self.is_edited()
    }

    pub fn parts(&self) -> Vec<Part> {
        let (roles, panes) = ((0..self.roles.len()).map(Part::Role), (0..self.panes.len()).map(Part::Pane));
        std::iter::once(Part::Team).chain(roles).chain(panes).collect()
    }

    pub fn turn_to(&mut self, part: Part) {
        self.part = part;
        self.settled_slots();
    }

    pub fn step_part(&mut self, by: isize) {
        let parts = self.parts();
        let place = parts.iter().position(|part| *part == self.part).unwrap_or(0);
        self.turn_to(parts[list::step(place, by, parts.len())]);
    }

    fn free_name(&self, name: &str) -> String {
        let names = self.roles.iter().map(|role| &role.name).chain(self.panes.iter().map(|pane| &pane.name));
        words::free_name(name, &names.map(TextField::text).collect::<Vec<_>>())
    }

    pub fn add_role(&mut self) {
        let role = RoleFields::plain(self.free_name(&message!("role-worker")), AgentChoice::default());
        self.roles.push(RoleFields::new(&role, &self.offers));
        (self.part, self.focus) = (Part::Role(self.roles.len() - 1), Slot::Name);
    }

    pub fn add_pane(&mut self) {
        let pane = ExtraPane { name: self.free_name(&message!("editor-pane-name")), command: String::new() };
        self.panes.push(PaneFields::new(&pane));
        (self.part, self.focus) = (Part::Pane(self.panes.len() - 1), Slot::Name);
    }

    /// A team keeps one role.
    pub fn can_remove(&self) -> bool {
        matches!(self.part, Part::Pane(_)) || (self.part != Part::Team && self.roles.len() > 1)
    }

    pub fn remove(&mut self) {
        let before = self.parts().into_iter().take_while(|part| *part != self.part).last().unwrap_or(Part::Team);
        let removed = match self.part {
            Part::Role(place) if self.can_remove() => {
                let led = self.lead == place;
                self.lead = if led { 0 } else { self.lead - usize::from(self.lead > place) };
                Removed::Role { place, role: Box::new(self.roles.remove(place)), led }
            }
            Part::Pane(place) => Removed::Pane(place, Box::new(self.panes.remove(place))),
            _ => return,
        };
        self.removed.push(removed);
        self.turn_to(before);
    }

    pub fn can_put_back(&self) -> bool {
        !self.removed.is_empty()
    }

    pub fn put_back(&mut self) {
        match self.removed.pop() {
            Some(Removed::Role { place, mut role, led }) => {
                let place = place.min(self.roles.len());
                self.lead = if led { place } else { self.lead + usize::from(self.lead >= place) };
                role.agent.offers = self.offers.clone();
                self.roles.insert(place, *role);
                self.turn_to(Part::Role(place));
            }
            Some(Removed::Pane(place, pane)) => {
                let place = place.min(self.panes.len());
                self.panes.insert(place, *pane);
                self.turn_to(Part::Pane(place));
            }
            None => {}
        }
    }

    pub fn move_part(&mut self, by: isize) {
        let next = |place: usize, count: usize| place.checked_add_signed(by).filter(|next| *next < count);
        match self.part {
            Part::Role(place) if let Some(next) = next(place, self.roles.len()) => {
                self.roles.swap(place, next);
                if self.lead == place || self.lead == next {
                    self.lead = place + next - self.lead;
                }
                self.part = Part::Role(next);
            }
            Part::Pane(place) if let Some(next) = next(place, self.panes.len()) => {
                self.panes.swap(place, next);
                self.part = Part::Pane(next);
            }
            _ => {}
        }
    }

    pub fn role(&self) -> Option<&RoleFields> {
        if let Part::Role(place) = self.part { self.roles.get(place) } else { None }
    }
}

impl Fields for Editor {
    fn slots(&self) -> Vec<Slot> {
        use Slot::*;
        match self.part {
            Part::Team => {
                let rest =
                    [Description, Lead, Layout, Native, DelegateOnly, BlockingWaits, WaitBeforeStop, LongestExchange];
                let place = (!self.origin.has_file).then_some(Place);
                [Name].into_iter().chain(place).chain(rest).collect()
            }
            Part::Role(place) => self.roles[place].slots(),
            Part::Pane(_) => vec![Name, Command],
        }
    }

    fn focus(&mut self) -> &mut Slot {
        &mut self.focus
    }

    fn text(&mut self, slot: Slot) -> Option<&mut TextField> {
        match (self.part, slot) {
            (Part::Team, Slot::Name) => Some(&mut self.name),
            (Part::Team, Slot::Description) => Some(&mut self.description),
            (Part::Team, Slot::LongestExchange) => Some(&mut self.longest_exchange),
            (Part::Role(place), _) => self.roles[place].text(slot),
            (Part::Pane(place), Slot::Name) => Some(&mut self.panes[place].name),
            (Part::Pane(place), Slot::Command) => Some(&mut self.panes[place].command),
            _ => None,
        }
    }

    fn value(&self, slot: Slot) -> Option<Setting> {
        Some(match slot {
            Slot::Place => Setting::Place(self.place),
            Slot::Lead => Setting::Lead(self.lead),
            Slot::Layout => Setting::Layout(self.layout),
            Slot::Native => Setting::Switch(slot, self.rules.native),
            Slot::DelegateOnly => Setting::Switch(slot, self.rules.delegate_only),
            Slot::BlockingWaits => Setting::Switch(slot, self.rules.blocking_waits),
            Slot::WaitBeforeStop => Setting::Switch(slot, self.rules.wait_before_stop),
            _ => return self.role()?.value(slot),
        })
    }

    fn options(&self, slot: Slot, context: &Context<'_>) -> Vec<Candidate> {
        match slot {
            Slot::Place => {
                let repository = self.workspace.map(|workspace| {
                    let name = sessions::workspace_name(context.mirror, workspace);
                    Setting::Place(Some(workspace)).option(message!("field-place-repository", workspace = name))
                });
                std::iter::once(Setting::Place(None).option(message!("field-place-own"))).chain(repository).collect()
            }
            Slot::Lead => {
                (0..).zip(&self.roles).map(|(place, it)| Setting::Lead(place).option(it.name.text())).collect()
            }
            Slot::Layout => vec![
                Setting::Layout(Preset::Main).option(message!("field-layout-main")),
                Setting::Layout(Preset::Grid).option(message!("field-layout-grid")),
                Setting::Layout(Preset::Columns).option(message!("field-layout-columns")),
                Setting::Layout(Preset::Rows).option(message!("field-layout-rows")),
            ],
            Slot::Native | Slot::DelegateOnly | Slot::BlockingWaits | Slot::WaitBeforeStop => slot.switch(),
            _ => self.role().map(|role| role.options(slot)).unwrap_or_default(),
        }
    }

    fn set(&mut self, setting: Setting) {
        match (setting, self.part) {
            (Setting::Place(place), _) => self.place = place,
            (Setting::Lead(lead), _) => self.lead = lead,
            (Setting::Layout(layout), _) => self.layout = layout,
            (Setting::Switch(Slot::Native, on), _) => self.rules.native = on,
            (Setting::Switch(Slot::DelegateOnly, on), _) => self.rules.delegate_only = on,
            (Setting::Switch(Slot::BlockingWaits, on), _) => self.rules.blocking_waits = on,
            (Setting::Switch(Slot::WaitBeforeStop, on), _) => self.rules.wait_before_stop = on,
            (setting, Part::Role(place)) => self.roles[place].set(setting),
            _ => {}
        }
    }

    fn agent(&self) -> Option<&AgentFields> {
        self.role().map(|role| &role.agent)
    }

    fn notes(&mut self) -> &mut Document {
        &mut self.notes
    }
}
