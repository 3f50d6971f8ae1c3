//! The new-session form: what is chosen, and what can be. It lives as long as the window, so no task is lost.

mod paint;

use std::path::PathBuf;

use super::choice::{self, Candidate, Choice};
use super::{Context, words};
use crate::base::{SessionId, WorkspaceId};
use crate::client::Mirror;
use crate::gui::widgets::document::Document;
use crate::gui::widgets::list;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::agent::{AgentChoice, AgentOffer};
use crate::model::approval::Level;
use crate::model::session::{Draft, Repository, Setup, Site, Survey};

const NEW_BRANCH: Site = Site::Branch { name: None, base: None };

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
pub enum Slot {
    Prompt,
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
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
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
}

pub struct Launcher {
    pub prompt: TextField,
    branch: TextField,
    pub focus: Slot,
    /// Set where the form only adds an agent to this session.
    pub joins: Option<SessionId>,
    pub workspace: Option<WorkspaceId>,
    /// The folder that is being made its workspace.
    pub folder: Option<PathBuf>,
    pub survey: Option<Survey>,
    pub offers: Option<Vec<AgentOffer>>,
    pub choice: AgentChoice,
    approvals: Option<Level>,
    site: Site,
    base: Option<String>,
    /// The commands that the user has seen and agreed to.
    trusted: Vec<Setup>,
    pub problem: Option<String>,
    /// The problem is that memory is short, and the next try goes ahead.
    pub despite_memory: bool,
    /// Enter came before the survey or the offers.
    pub eager: bool,
    pub notes: Document,
}

impl Default for Launcher {
    fn default() -> Self {
        Self {
            prompt: TextField::many_lines(),
            branch: TextField::new(""),
            focus: Slot::Prompt,
            joins: None,
            workspace: None,
            folder: None,
            survey: None,
            offers: None,
            choice: AgentChoice::default(),
            approvals: None,
            site: NEW_BRANCH,
            base: None,
            trusted: Vec::new(),
            problem: None,
            despite_memory: false,
            eager: false,
            notes: Document::default(),
        }
    }
}

impl Launcher {
    pub fn offer(&self) -> Option<&AgentOffer> {
        self.offers.as_ref()?.iter().find(|offer| offer.name == self.choice.agent)
    }

    fn repository(&self) -> Option<&Repository> {
        self.survey.as_ref()?.repository.as_ref()
    }

    /// Outside a repository there is only the folder.
    fn site(&self) -> &Site {
        if self.survey.as_ref().is_some_and(|survey| survey.repository.is_none()) { &Site::Folder } else { &self.site }
    }

    /// Those that a new worktree would run, if they were trusted.
    pub fn untrusted(&self) -> &[Setup] {
        let applies = self.joins.is_none() && matches!(self.site(), Site::Branch { .. });
        self.survey.as_ref().filter(|_| applies).map_or(&[], |survey| &survey.untrusted)
    }

    /// A command that has changed since it was agreed to is not trusted.
    pub fn trusts(&self) -> bool {
        !self.trusted.is_empty() && self.trusted == self.untrusted()
    }

    fn bypasses(&self) -> bool {
        let modes = self.offer().map_or(&[][..], |offer| &offer.modes);
        modes.iter().any(|mode| mode.bypasses && Some(&mode.name) == self.choice.mode.as_ref())
    }

    /// Chooses the configured agent, or else that of the latest session, or else the first that is installed.
    pub fn set_offers(&mut self, offers: Vec<AgentOffer>, mirror: &Mirror) {
        self.offers = Some(offers);
        if self.offer().is_none_or(|offer| offer.program.is_none()) {
            let latest = mirror.sessions.values().rev().find_map(|session| session.members.first());
            let is_latest = |offer: &AgentOffer| latest.is_some_and(|member| member.choice.agent == offer.name);
            let configured = mirror.settings.sessions.agent.as_deref().unwrap_or_default();
            let rank = |offer: &&AgentOffer| {
                (!offer.name.eq_ignore_ascii_case(configured), offer.program.is_none(), !is_latest(offer))
            };
            let best = self.offers.iter().flatten().min_by_key(rank);
            self.choice =
                AgentChoice { agent: best.map(|it| it.name.clone()).unwrap_or_default(), ..Default::default() };
        }
    }

    pub fn slots(&self) -> Vec<Slot> {
        let whole = self.joins.is_none();
        let applies = |slot: &Slot| match slot {
            Slot::Agent | Slot::Model | Slot::Mode => true,
            Slot::Effort => self.offer().is_none_or(|offer| !offer.efforts.is_empty()),
            Slot::Prompt | Slot::Workspace | Slot::Approvals | Slot::Site => whole,
            Slot::Branch | Slot::Base => whole && *self.site() == NEW_BRANCH,
            Slot::Setup => !self.untrusted().is_empty(),
        };
        (0..).map_while(Slot::from_repr).filter(applies).collect()
    }

    pub fn step_focus(&mut self, by: isize) {
        let slots = self.slots();
        let place = slots.iter().position(|slot| *slot == self.focus).unwrap_or(0);
        self.focus = slots[list::step(place, by, slots.len())];
    }

    pub fn field(&mut self) -> Option<&mut TextField> {
        match self.focus {
            Slot::Prompt => Some(&mut self.prompt),
            Slot::Branch => Some(&mut self.branch),
            _ => None,
        }
    }

    /// `None` for a text field.
    pub fn value(&self, slot: Slot) -> Option<Setting> {
        Some(match slot {
            Slot::Prompt | Slot::Branch => return None,
            Slot::Workspace => Setting::Workspace(self.workspace),
            Slot::Agent => Setting::Agent(self.choice.agent.clone()),
            Slot::Model => Setting::Model(self.choice.model.clone()),
            Slot::Effort => Setting::Effort(self.choice.effort.clone()),
            Slot::Mode => Setting::Mode(self.choice.mode.clone()),
            Slot::Approvals => Setting::Approvals(self.approvals),
            Slot::Site => Setting::Site(self.site().clone()),
            Slot::Base => Setting::Base(self.base.clone()),
            Slot::Setup => Setting::Trust(self.trusts()),
        })
    }

    pub fn options(&self, slot: Slot, context: &Context<'_>) -> Vec<Candidate> {
        let option = |setting, text: &str| Candidate::new(Choice::Launch(setting), text);
        let named = |setting: fn(Option<String>) -> Setting, unset: String, names: &[String]| {
            let named = names.iter().map(|name| option(setting(Some(name.clone())), name));
            std::iter::once(option(setting(None), &unset)).chain(named).collect::<Vec<_>>()
        };
        let (offer, own) = (self.offer().cloned().unwrap_or_default(), message!("launch-own-default"));
        match slot {
            Slot::Prompt | Slot::Branch => Vec::new(),
            Slot::Workspace => {
                let known = context.mirror.workspaces.iter().map(|workspace| {
                    let folders: Vec<_> = workspace.folders.iter().map(|it| words::path(it, context.home)).collect();
                    option(Setting::Workspace(Some(workspace.id)), &workspace.name).note(folders.join(", "))
                });
                known.chain([option(Setting::Workspace(None), &message!("launch-other-folder"))]).collect()
            }
            Slot::Agent => Vec::from_iter(self.offers.iter().flatten().map(|offer| {
                let note = match (&offer.fault, &offer.program) {
                    (Some(_), _) => message!("launch-broken"),
                    (_, None) => message!("launch-absent"),
                    _ => String::new(),
                };
                option(Setting::Agent(offer.name.clone()), &offer.label).note(note)
            })),
            Slot::Model => named(Setting::Model, own, &offer.models),
            Slot::Effort => named(Setting::Effort, own, &offer.efforts),
            Slot::Mode => {
                let modes = offer.modes.iter().map(|mode| {
                    let note = if mode.bypasses { message!("launch-bypass-note") } else { String::new() };
                    option(Setting::Mode(Some(mode.name.clone())), &mode.name).note(note)
                });
                named(Setting::Mode, own, &[]).into_iter().chain(modes).collect()
            }
            Slot::Approvals => words::approvals(context.mirror.settings.approvals.level)
                .map(|(level, name, meaning)| option(Setting::Approvals(level), &name).note(meaning))
                .into(),
            Slot::Site if self.survey.is_some() && self.repository().is_none() => {
                vec![option(Setting::Site(Site::Folder), &message!("site-folder")).note(message!("site-no-repository"))]
            }
            Slot::Site => {
                let new = option(Setting::Site(NEW_BRANCH), &message!("site-new")).note(message!("site-new-note"));
                let others = self.repository().map(|it| choice::sites(it, |site| Choice::Launch(Setting::Site(site))));
                std::iter::once(new).chain(others.unwrap_or_default()).collect()
            }
            Slot::Base => {
                let head = self.repository().and_then(|it| it.head.as_deref()).unwrap_or("HEAD");
                let branches = self.repository().map_or(&[][..], |repository| &repository.branches);
                named(Setting::Base, message!("launch-head", branch = head), branches)
            }
            Slot::Setup => vec![
                option(Setting::Trust(false), &message!("launch-skip-setup")),
                option(Setting::Trust(true), &message!("launch-trust-setup")),
            ],
        }
    }

    pub fn set(&mut self, setting: Setting) {
        (self.problem, self.despite_memory, self.eager) = (None, false, false);
        match setting {
            Setting::Workspace(workspace) if workspace != self.workspace => {
                (self.workspace, self.survey, self.site, self.base) = (workspace, None, NEW_BRANCH, None);
            }
            Setting::Agent(agent) if agent != self.choice.agent => {
                self.choice = AgentChoice { agent, ..AgentChoice::default() }
            }
            Setting::Workspace(_) | Setting::Agent(_) => {}
            Setting::Model(model) => self.choice.model = model,
            Setting::Effort(effort) => self.choice.effort = effort,
            Setting::Mode(mode) => self.choice.mode = mode,
            Setting::Approvals(level) => self.approvals = level,
            Setting::Site(site) => self.site = site,
            Setting::Base(base) => self.base = base,
            Setting::Trust(trusts) => self.trusted = if trusts { self.untrusted().to_vec() } else { Vec::new() },
        }
    }

    /// The agent, its model and its effort stay for the next launch. What lifts a safeguard must be chosen again.
    pub fn take_choice(&mut self) -> AgentChoice {
        let choice = self.choice.clone();
        if self.bypasses() {
            self.choice.mode = None;
        }
        choice
    }

    /// Leaves the form ready for the next task.
    pub fn take_draft(&mut self, workspace: WorkspaceId) -> Draft {
        let filled = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let (name, base) = (filled(self.branch.take()), self.base.clone());
        let site = if *self.site() == NEW_BRANCH { Site::Branch { name, base } } else { self.site().clone() };
        (self.site, self.focus, self.problem) = (NEW_BRANCH, Slot::Prompt, None);
        Draft {
            workspace,
            name: None,
            prompt: filled(self.prompt.take()),
            choice: self.take_choice(),
            profile: None,
            site,
            approvals: self.approvals.take(),
            despite_memory: std::mem::take(&mut self.despite_memory),
        }
    }

    /// For a launch that did not happen.
    pub fn give_back(&mut self, draft: Draft, problem: String) {
        self.set(Setting::Workspace(Some(draft.workspace)));
        self.prompt.give_back(draft.prompt.as_deref().unwrap_or_default());
        (self.choice, self.approvals, self.problem) = (draft.choice, draft.approvals, Some(problem));
        let exists = |name: &String| self.repository().is_some_and(|repository| repository.branches.contains(name));
        match draft.site {
            Site::Branch { name, base } if !name.as_ref().is_some_and(exists) => {
                (self.site, self.base, self.branch) =
                    (NEW_BRANCH, base, TextField::continuing(&name.unwrap_or_default()));
            }
            site => self.site = site,
        }
    }
}
