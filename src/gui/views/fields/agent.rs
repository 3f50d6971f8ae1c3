//! The slots that choose an agent CLI, and its model, effort and permission mode.

use std::rc::Rc;

use super::{Setting, Slot};
use crate::gui::views::choice::Candidate;
use crate::gui::widgets::document::{Block, Tone};
use crate::message;
use crate::model::agent::{AgentChoice, AgentOffer};

/// Empty until the daemon has answered.
pub type Offers = Rc<[AgentOffer]>;

#[derive(Default)]
pub struct AgentFields {
    pub offers: Offers,
    pub choice: AgentChoice,
    /// The agent may be left to the launch.
    pub optional: bool,
}

pub fn find_offer<'offers>(offers: &'offers [AgentOffer], agent: &str) -> Option<&'offers AgentOffer> {
    offers.iter().find(|offer| offer.name.eq_ignore_ascii_case(agent))
}

/// Why it cannot run, and what to do.
pub fn absence(offer: &AgentOffer) -> Option<String> {
    let hint = || message!("launch-install", agent = &offer.label, hint = &offer.install_hint);
    offer.program.is_none().then(|| offer.fault.clone().unwrap_or_else(hint))
}

/// A choice with no agent may meet any.
pub fn bypasses(offers: &[AgentOffer], choice: &AgentChoice) -> bool {
    let possible =
        offers.iter().filter(|offer| choice.agent.is_empty() || offer.name.eq_ignore_ascii_case(&choice.agent));
    let is_chosen = |name: &str| choice.mode.as_ref().is_some_and(|mode| mode.eq_ignore_ascii_case(name));
    possible.flat_map(|offer| &offer.modes).any(|mode| mode.bypasses && is_chosen(&mode.name))
}

impl AgentFields {
    pub fn offer(&self) -> Option<&AgentOffer> {
        find_offer(&self.offers, &self.choice.agent)
    }

    pub fn is_installed(&self) -> bool {
        self.offer().is_some_and(|offer| offer.program.is_some())
    }

    pub fn bypasses(&self) -> bool {
        bypasses(&self.offers, &self.choice)
    }

    pub fn slots(&self) -> Vec<Slot> {
        let effort = self.choice.effort.is_some() || self.offer().is_none_or(|offer| !offer.efforts.is_empty());
        [Slot::Agent, Slot::Model, Slot::Effort, Slot::Mode]
            .into_iter()
            .filter(|slot| effort || *slot != Slot::Effort)
            .collect()
    }

    pub fn value(&self, slot: Slot) -> Option<Setting> {
        Some(match slot {
            Slot::Agent => Setting::Agent(self.choice.agent.clone()),
            Slot::Model => Setting::Model(self.choice.model.clone()),
            Slot::Effort => Setting::Effort(self.choice.effort.clone()),
            Slot::Mode => Setting::Mode(self.choice.mode.clone()),
            _ => return None,
        })
    }

    pub fn options(&self, slot: Slot) -> Vec<Candidate> {
        let (offer, own) = (self.offer().cloned().unwrap_or_default(), message!("launch-own-default"));
        match slot {
            Slot::Agent => {
                let open = self.optional.then(|| Setting::Agent(String::new()).option(message!("field-agent-open")));
                let agents = self.offers.iter().map(|offer| {
                    let note = match (&offer.fault, &offer.program) {
                        (Some(_), _) => message!("launch-broken"),
                        (_, None) => message!("launch-absent"),
                        _ => String::new(),
                    };
                    Setting::Agent(offer.name.clone()).option(&offer.label).note(note)
                });
                open.into_iter().chain(agents).collect()
            }
            Slot::Model => Setting::named(Setting::Model, own, &offer.models),
            Slot::Effort => Setting::named(Setting::Effort, own, &offer.efforts),
            Slot::Mode => {
                let modes = offer.modes.iter().map(|mode| {
                    let note = if mode.bypasses { message!("launch-bypass-note") } else { String::new() };
                    Setting::Mode(Some(mode.name.clone())).option(&mode.name).note(note)
                });
                std::iter::once(Setting::Mode(None).option(own)).chain(modes).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn set(&mut self, setting: Setting) {
        let choice = &mut self.choice;
        match setting {
            Setting::Agent(agent) if agent != choice.agent => {
                (choice.agent, choice.model, choice.effort, choice.mode) = (agent, None, None, None);
            }
            Setting::Model(model) => choice.model = model,
            Setting::Effort(effort) => choice.effort = effort,
            Setting::Mode(mode) => choice.mode = mode,
            _ => {}
        }
    }

    /// That it is missing, or will ask for nothing.
    pub fn warnings(&self) -> Vec<Block> {
        let missing = self.offer().and_then(absence).map(|text| Block::prose(Tone::Warning, text));
        let bypass = self.bypasses().then(|| Block::prose(Tone::Failed, message!("launch-bypass")));
        missing.into_iter().chain(bypass).collect()
    }

    pub fn gaps(&self) -> impl Iterator<Item = Block> {
        self.offer().into_iter().flat_map(|offer| &offer.gaps).map(|gap| Block::prose(Tone::Dim, gap))
    }
}
