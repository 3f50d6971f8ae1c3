//! The new-session form: what is chosen, and what can be. It lives as long as the window, so no task is lost.

mod paint;

use std::path::PathBuf;

use super::choice::{self, Candidate, Choice};
use super::fields::{AgentFields, Fields, Offers, Setting, Slot};
use super::{Context, profiles, words};
use crate::base::{SessionId, WorkspaceId};
use crate::client::Mirror;
use crate::gui::widgets::document::Document;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::agent::{AgentChoice, AgentOffer};
use crate::model::approval::Level;
use crate::model::profile::ProfileOffer;
use crate::model::session::{Draft, Repository, Setup, Site, Survey};

const NEW_BRANCH: Site = Site::Branch { name: None, base: None };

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
    pub agent: AgentFields,
    pub is_team: bool,
    /// The one chosen last, which a launch of one agent does not forget.
    pub profile: Option<String>,
    /// Those of the workspace.
    pub profiles: Vec<ProfileOffer>,
    approvals: Option<Level>,
    site: Site,
    base: Option<String>,
    /// The commands that the user has seen and agreed to.
    trusted: Vec<Setup>,
    pub problem: Option<String>,
    /// The problem is that memory is short, and the next try goes ahead.
    pub despite_memory: bool,
    /// Enter came before the survey, the offers or the profiles.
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
            agent: AgentFields::default(),
            is_team: false,
            profile: None,
            profiles: Vec::new(),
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
    pub fn team(&self) -> Option<&ProfileOffer> {
        self.profiles.iter().find(|offer| self.is_team && Some(&offer.name) == self.profile.as_ref())
    }

    /// In a team, it is for the roles that name none.
    pub fn needs_agent(&self) -> bool {
        !self.is_team || self.team().is_none_or(|team| team.profile.as_ref().is_ok_and(profiles::leaves_agent_open))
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
        let profile = self.team().and_then(|team| team.profile.as_ref().ok());
        let own_worktrees = profile.is_some_and(|profile| profile.roles.iter().any(|role| role.own_worktree));
        let applies = self.joins.is_none() && (own_worktrees || matches!(self.site(), Site::Branch { .. }));
        self.survey.as_ref().filter(|_| applies).map_or(&[], |survey| &survey.untrusted)
    }

    /// A command that has changed since it was agreed to is not trusted.
    pub fn trusts(&self) -> bool {
        !self.trusted.is_empty() && self.trusted == self.untrusted()
    }

    /// Chooses the configured agent, or else that of the latest session, or else the first that is installed.
    pub fn set_offers(&mut self, offers: &Offers, mirror: &Mirror) {
        self.agent.offers = offers.clone();
        if !self.agent.is_installed() {
            let mut used = mirror.sessions.values().rev().filter_map(|session| session.members.first());
            let latest = used.find(|member| offers.iter().any(|offer| offer.name == member.choice.agent));
            let is_latest = |offer: &AgentOffer| latest.is_some_and(|member| member.choice.agent == offer.name);
            let configured = mirror.settings.sessions.agent.as_deref().unwrap_or_default();
            let rank = |offer: &&AgentOffer| {
                (!offer.name.eq_ignore_ascii_case(configured), offer.program.is_none(), !is_latest(offer))
            };
            let agent = offers.iter().min_by_key(rank).map(|offer| offer.name.clone()).unwrap_or_default();
            self.agent.choice = AgentChoice { agent, ..AgentChoice::default() };
        }
    }

    /// Keeps the profile chosen last, or else chooses that of the latest team, or else the first that can run.
    pub fn set_profiles(&mut self, profiles: Vec<ProfileOffer>, mirror: &Mirror) {
        let latest = mirror.sessions.values().rev().filter_map(|session| Some(&session.team.as_ref()?.profile));
        let wanted = self.profile.iter().chain(latest).find(|name| profiles.iter().any(|offer| offer.name == **name));
        let first = profiles.iter().min_by_key(|offer| (offer.profile.is_err(), profiles::is_untrusted(offer)));
        let chosen = wanted.or(first.map(|offer| &offer.name)).cloned();
        if self.is_team && chosen != self.profile {
            // Nobody has decided on a team that is neither on the screen nor the one that they started last.
            self.eager &= wanted.is_some() && self.profile.is_none();
            self.profile = chosen;
        }
        self.profiles = profiles;
    }

    /// The agent, its model and its effort stay for the next launch. What lifts a safeguard must be chosen again.
    pub fn take_choice(&mut self) -> AgentChoice {
        let choice = self.agent.choice.clone();
        if self.agent.bypasses() {
            self.agent.choice.mode = None;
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
            // What the form does not show has no say.
            choice: if self.needs_agent() { self.take_choice() } else { AgentChoice::default() },
            profile: self.profile.clone().filter(|_| self.is_team),
            site,
            approvals: self.approvals.take(),
            despite_memory: std::mem::take(&mut self.despite_memory),
        }
    }

    /// For a launch that did not happen.
    pub fn give_back(&mut self, draft: Draft, problem: String) {
        self.set(Setting::Workspace(Some(draft.workspace)));
        self.prompt.give_back(draft.prompt.as_deref().unwrap_or_default());
        (self.is_team, self.approvals, self.problem) = (draft.profile.is_some(), draft.approvals, Some(problem));
        self.profile = draft.profile.or(self.profile.take());
        if !draft.choice.agent.is_empty() {
            self.agent.choice = draft.choice;
        }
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

impl Fields for Launcher {
    fn slots(&self) -> Vec<Slot> {
        if self.joins.is_some() {
            return self.agent.slots();
        }
        let mut slots = vec![Slot::Prompt, Slot::Team, Slot::Workspace];
        slots.extend(self.agent.slots().into_iter().filter(|_| self.needs_agent()));
        slots.extend([Slot::Approvals, Slot::Site]);
        slots.extend((!self.untrusted().is_empty()).then_some(Slot::Setup));
        slots.extend([Slot::Branch, Slot::Base].into_iter().filter(|_| *self.site() == NEW_BRANCH));
        slots
    }

    fn focus(&mut self) -> &mut Slot {
        &mut self.focus
    }

    fn text(&mut self, slot: Slot) -> Option<&mut TextField> {
        match slot {
            Slot::Prompt => Some(&mut self.prompt),
            Slot::Branch => Some(&mut self.branch),
            _ => None,
        }
    }

    fn value(&self, slot: Slot) -> Option<Setting> {
        Some(match slot {
            Slot::Team => Setting::Team(self.is_team.then(|| self.profile.clone().unwrap_or_default())),
            Slot::Workspace => Setting::Workspace(self.workspace),
            Slot::Approvals => Setting::Approvals(self.approvals),
            Slot::Site => Setting::Site(self.site().clone()),
            Slot::Base => Setting::Base(self.base.clone()),
            Slot::Setup => Setting::Trust(self.trusts()),
            _ => return self.agent.value(slot),
        })
    }

    fn stand_in(&self, slot: Slot) -> Option<String> {
        self.folder.as_deref().filter(|_| slot == Slot::Workspace).map(words::folder_name)
    }

    fn options(&self, slot: Slot, context: &Context<'_>) -> Vec<Candidate> {
        match slot {
            Slot::Team => {
                let mut seen = foldhash::HashSet::default();
                let counting = self.profiles.iter().filter(|offer| seen.insert(offer.name.to_lowercase()));
                let teams = counting.map(|offer| {
                    let team = Setting::Team(Some(offer.name.clone()));
                    team.option(words::spelled_out(&offer.name)).note(profiles::standing(offer).0)
                });
                let (none, edit) = (message!("field-team-none"), message!("field-team-edit"));
                [Setting::Team(None).option(none)]
                    .into_iter()
                    .chain(teams)
                    .chain([Setting::EditProfiles.option(edit)])
                    .collect()
            }
            Slot::Workspace => {
                let known = context.mirror.workspaces.iter().map(|workspace| {
                    let folders: Vec<_> = workspace.folders.iter().map(|it| words::path(it, context.home)).collect();
                    Setting::Workspace(Some(workspace.id)).option(&workspace.name).note(folders.join(", "))
                });
                known.chain([Setting::Workspace(None).option(message!("launch-other-folder"))]).collect()
            }
            Slot::Approvals => words::approvals(context.mirror.settings.approvals.level)
                .map(|(level, name, meaning)| Setting::Approvals(level).option(name).note(meaning))
                .into(),
            Slot::Site if self.survey.is_some() && self.repository().is_none() => {
                vec![Setting::Site(Site::Folder).option(message!("site-folder")).note(message!("site-no-repository"))]
            }
            Slot::Site => {
                let new = Setting::Site(NEW_BRANCH).option(message!("site-new")).note(message!("site-new-note"));
                let others = self.repository().map(|it| choice::sites(it, |site| Choice::Setting(Setting::Site(site))));
                std::iter::once(new).chain(others.unwrap_or_default()).collect()
            }
            Slot::Base => {
                let head = self.repository().and_then(|it| it.head.as_deref()).unwrap_or("HEAD");
                let branches = self.repository().map_or(&[][..], |repository| &repository.branches);
                Setting::named(Setting::Base, message!("launch-head", branch = head), branches)
            }
            Slot::Setup => vec![
                Setting::Trust(false).option(message!("launch-skip-setup")),
                Setting::Trust(true).option(message!("launch-trust-setup")),
            ],
            _ => self.agent.options(slot),
        }
    }

    fn set(&mut self, setting: Setting) {
        (self.problem, self.despite_memory, self.eager) = (None, false, false);
        match setting {
            Setting::Team(profile) => {
                (self.is_team, self.profile) = (profile.is_some(), profile.or(self.profile.take()))
            }
            Setting::Workspace(workspace) if workspace != self.workspace => {
                (self.workspace, self.survey, self.site, self.base) = (workspace, None, NEW_BRANCH, None);
                self.profiles.clear();
            }
            Setting::Approvals(level) => self.approvals = level,
            Setting::Site(site) => self.site = site,
            Setting::Base(base) => self.base = base,
            Setting::Trust(trusts) => self.trusted = if trusts { self.untrusted().to_vec() } else { Vec::new() },
            setting => self.agent.set(setting),
        }
    }

    fn agent(&self) -> Option<&AgentFields> {
        Some(&self.agent)
    }

    fn notes(&mut self) -> &mut Document {
        &mut self.notes
    }
}
