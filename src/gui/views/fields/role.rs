//! The slots of one role, for a profile's roster and for a member that joins a running team.

use super::{AgentFields, Mistake, Offers, Setting, Slot, area_with};
use crate::gui::views::choice::Candidate;
use crate::gui::views::profiles;
use crate::gui::widgets::document::Block;
use crate::gui::widgets::text_field::TextField;
use crate::model::agent::AgentChoice;
use crate::model::profile::Role;

pub struct RoleFields {
    pub name: TextField,
    /// Its choice keeps what no slot shows.
    pub agent: AgentFields,
    replicas: TextField,
    capabilities: TextField,
    instructions: TextField,
    own_worktree: bool,
    lazy: bool,
}

impl RoleFields {
    pub fn new(role: &Role, offers: &Offers) -> Self {
        Self {
            name: TextField::new(&role.name),
            agent: AgentFields { offers: offers.clone(), choice: role.choice.clone(), optional: true },
            replicas: TextField::new(&role.replicas.to_string()),
            capabilities: TextField::continuing(&role.capabilities.join(", ")),
            instructions: area_with(role.choice.instructions.as_deref().unwrap_or_default()),
            own_worktree: role.own_worktree,
            lazy: role.lazy,
        }
    }

    /// One member, who starts at once in the shared worktree.
    pub fn plain(name: String, choice: AgentChoice) -> Role {
        Role { name, choice, replicas: 1, capabilities: Vec::new(), own_worktree: false, lazy: false }
    }

    pub fn read(&self) -> Result<Role, Mistake> {
        let instructions = Some(self.instructions.text()).filter(|text| !text.trim().is_empty());
        let listed = self.capabilities.text().to_lowercase();
        Ok(Role {
            name: self.name.text().trim().to_owned(),
            choice: AgentChoice { instructions, ..self.agent.choice.clone() },
            replicas: Slot::Replicas.number(&self.replicas, 1)?,
            capabilities: listed.split(',').map(str::trim).filter(|word| !word.is_empty()).map(String::from).collect(),
            own_worktree: self.own_worktree,
            lazy: self.lazy,
        })
    }

    pub fn slots(&self) -> Vec<Slot> {
        let rest = [Slot::OwnWorktree, Slot::Lazy, Slot::Capabilities, Slot::Instructions];
        [&[Slot::Name, Slot::Replicas][..], &self.agent.slots(), &rest].concat()
    }

    pub fn text(&mut self, slot: Slot) -> Option<&mut TextField> {
        Some(match slot {
            Slot::Name => &mut self.name,
            Slot::Replicas => &mut self.replicas,
            Slot::Capabilities => &mut self.capabilities,
            Slot::Instructions => &mut self.instructions,
            _ => return None,
        })
    }

    pub fn value(&self, slot: Slot) -> Option<Setting> {
        match slot {
            Slot::OwnWorktree => Some(Setting::Switch(slot, self.own_worktree)),
            Slot::Lazy => Some(Setting::Switch(slot, self.lazy)),
            _ => self.agent.value(slot),
        }
    }

    pub fn options(&self, slot: Slot) -> Vec<Candidate> {
        if matches!(slot, Slot::OwnWorktree | Slot::Lazy) { slot.switch() } else { self.agent.options(slot) }
    }

    pub fn set(&mut self, setting: Setting) {
        match setting {
            Setting::Switch(Slot::OwnWorktree, on) => self.own_worktree = on,
            Setting::Switch(Slot::Lazy, on) => self.lazy = on,
            setting => self.agent.set(setting),
        }
    }

    /// Its warnings, and what it has that no slot shows.
    pub fn remarks(&self) -> Vec<Block> {
        let mut blocks = self.agent.warnings();
        blocks.extend(profiles::extras(&self.name.text(), &self.agent.choice));
        blocks
    }
}
