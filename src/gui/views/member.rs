//! The form that adds a member to a running team, or gives one another CLI.

use super::choice::{Candidate, DETAIL};
use super::fields::{self, AgentFields, Fields, GAP, Mistake, Offers, RoleFields, Setting, Slot};
use super::{Context, profiles};
use crate::base::geometry::Direction;
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Document, Tone};
use crate::gui::widgets::painter::{Label, Painter, ROW};
use crate::gui::widgets::sheet;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::agent::AgentChoice;
use crate::model::profile::{Profile, ProfileOffer, Role};
use crate::model::session::{Member, Session};
use crate::protocol::MemberChange;

const PROMPT_HEIGHT: f32 = 136.0;

pub struct MemberForm {
    pub session: SessionId,
    pub workspace: WorkspaceId,
    pub swaps: Option<PaneId>,
    /// The member as the form began, whose agent is also that of a role that names none.
    plain: Role,
    /// The team's own comes first.
    profiles: Vec<Profile>,
    template: Option<(String, String)>,
    pub role: RoleFields,
    focus: Slot,
    pub problem: Option<String>,
    notes: Document,
}

fn role_fields(role: &Role, offers: &Offers) -> RoleFields {
    let mut fields = RoleFields::new(role, offers);
    fields.agent.optional = false;
    fields
}

impl MemberForm {
    pub fn new(session: &Session, swaps: Option<&Member>, offers: &Offers) -> Self {
        let plain =
            swaps.map(|member| RoleFields::plain(member.name.clone(), member.choice.clone())).unwrap_or_else(|| {
                let agent = super::sessions::first_member(session).map(|lead| lead.choice.agent.clone());
                let choice = AgentChoice { agent: agent.unwrap_or_default(), ..AgentChoice::default() };
                RoleFields::plain(message!("role-worker"), choice)
            });
        Self {
            session: session.id,
            workspace: session.workspace,
            swaps: swaps.map(|member| member.pane),
            role: role_fields(&plain, offers),
            plain,
            profiles: Vec::new(),
            template: None,
            focus: if swaps.is_some() { Slot::Agent } else { Slot::Name },
            problem: None,
            notes: Document::default(),
        }
    }

    /// A role of a profile that is not trusted must not run by this way either.
    pub fn set_profiles(&mut self, offers: &[ProfileOffer], own: &str) {
        let trusted = offers.iter().filter(|offer| !profiles::is_untrusted(offer));
        self.profiles = trusted.filter_map(|offer| offer.profile.clone().ok()).collect();
        self.profiles.sort_by_key(|profile| profile.name != own);
    }

    /// One CLI's arguments mean nothing to another.
    fn choice(&self) -> AgentChoice {
        let choice = self.role.agent.choice.clone();
        let same = self.template_role().unwrap_or_else(|| self.plain.clone()).choice.agent == choice.agent;
        AgentChoice { arguments: if same { choice.arguments.clone() } else { Vec::new() }, ..choice }
    }

    /// With a mistake in the form, it turns to that instead.
    pub fn change(&mut self) -> Option<MemberChange> {
        self.problem = None;
        match (self.swaps, self.role.read()) {
            (Some(pane), _) => Some(MemberChange::Swap(pane, Box::new(self.choice()))),
            (None, Ok(mut role)) => {
                role.choice.arguments = self.choice().arguments;
                Some(MemberChange::Add(Box::new(role)))
            }
            (None, Err(Mistake(slot, problem))) => {
                (self.focus, self.problem) = (slot, Some(problem));
                None
            }
        }
    }

    /// As one member.
    fn template_role(&self) -> Option<Role> {
        let (profile, role) = self.template.as_ref()?;
        let profile = self.profiles.iter().find(|each| each.name == *profile)?;
        let mut role = Role { replicas: 1, ..profile.roles.iter().find(|each| each.name == *role)?.clone() };
        if role.choice.agent.is_empty() {
            role.choice.agent.clone_from(&self.plain.choice.agent);
        }
        Some(role)
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, busy: bool) {
        let (theme, slots) = (painter.theme, self.settled_slots());
        let mut blocks: Vec<_> = self.problem.iter().map(|problem| Block::prose(Tone::Failed, problem)).collect();
        blocks.extend(self.role.agent.warnings());
        blocks.extend(profiles::extras(&self.role.name.text(), &self.choice()));
        blocks.extend(self.swaps.map(|_| Block::prose(Tone::Plain, message!("member-swap-text"))));
        blocks.extend(self.focus.help().into_iter().chain(self.role.agent.gaps()));
        self.notes.show(blocks);

        let mut frame = sheet::place(painter, 760.0, 700.0);
        let notes = self.notes.height(painter, frame.width - painter.pixels(8.0)).max(painter.pixels(ROW));
        let prompt = if self.swaps.is_some() { 0.0 } else { PROMPT_HEIGHT + GAP };
        let fixed = sheet::HEAD + fields::grid_height(&slots) + prompt + 2.0 * GAP + sheet::FOOT;
        frame.height = frame.height.min(painter.pixels(fixed) + notes);
        let (title, accept) = match self.swaps {
            Some(_) => (message!("member-swap-title", name = &self.plain.name), message!("member-swap")),
            None => (message!("member-add-title"), message!("launch-add")),
        };
        let session = context.mirror.sessions.get(&self.session).map_or("", Session::title);
        let mut room = sheet::paint_head(painter, frame, &title, session);
        let mut foot = painter.cut(&mut room, Direction::Down, sheet::FOOT);
        let mut body = painter.inset(room, sheet::MARGIN, 0.0);
        fields::paint_grid(self, painter, &mut body, context);
        if self.swaps.is_none() {
            let spare = body.height - notes.min(painter.pixels(3.0 * ROW)) - painter.pixels(GAP);
            fields::paint_area(self, painter, &mut body, Slot::Instructions, spare.min(painter.pixels(PROMPT_HEIGHT)));
        }
        self.notes.paint(painter, painter.inset(body, -12.0, 0.0), title);
        let keys = if busy { (message!("sessions-busy"), theme.working) } else { (self.keys(), theme.dim) };
        let buttons = [Button::accept(theme, accept), Button::cancel(theme, message!("cancel"))];
        sheet::paint_foot(painter, &mut foot, &buttons, &Label::new(keys.0, keys.1));
    }
}

impl Fields for MemberForm {
    fn slots(&self) -> Vec<Slot> {
        if self.swaps.is_some() { self.role.agent.slots() } else { [vec![Slot::Template], self.role.slots()].concat() }
    }

    fn focus(&mut self) -> &mut Slot {
        &mut self.focus
    }

    fn text(&mut self, slot: Slot) -> Option<&mut TextField> {
        self.role.text(slot)
    }

    fn value(&self, slot: Slot) -> Option<Setting> {
        if slot == Slot::Template { Some(Setting::Template(self.template.clone())) } else { self.role.value(slot) }
    }

    fn options(&self, slot: Slot, _: &Context<'_>) -> Vec<Candidate> {
        if slot != Slot::Template {
            return self.role.options(slot);
        }
        let roles = self.profiles.iter().flat_map(|profile| profile.roles.iter().map(move |role| (profile, role)));
        let roles = roles.map(|(profile, role)| {
            let template = Setting::Template(Some((profile.name.clone(), role.name.clone())));
            template.option([role.name.as_str(), &profile.name].join(DETAIL)).note(&role.choice.agent)
        });
        std::iter::once(Setting::Template(None).option(message!("field-template-none"))).chain(roles).collect()
    }

    fn set(&mut self, setting: Setting) {
        self.problem = None;
        match setting {
            Setting::Template(template) if template != self.template => {
                self.template = template;
                let role = self.template_role().unwrap_or_else(|| self.plain.clone());
                self.role = role_fields(&role, &self.role.agent.offers);
            }
            setting => self.role.set(setting),
        }
    }

    fn agent(&self) -> Option<&AgentFields> {
        Some(&self.role.agent)
    }

    fn notes(&mut self) -> &mut Document {
        &mut self.notes
    }
}
