//! A client's copy of the daemon's state, kept true by events.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::{PaneId, SessionId};
use crate::config::Settings;
use crate::model::layout::Desk;
use crate::model::pane::{PaneInfo, State};
use crate::model::screen::{Excerpt, Screen};
use crate::model::session::{Session, Workspace};
use crate::protocol::Event;

pub struct Mirror {
    pub settings: Arc<Settings>,
    pub settings_problem: Option<String>,
    pub panes: BTreeMap<PaneId, PaneInfo>,
    pub workspaces: Vec<Workspace>,
    pub sessions: BTreeMap<SessionId, Session>,
    pub desk: Option<Desk>,
    /// Only of the watched panes, and only once their first diff has come.
    pub screens: HashMap<PaneId, Screen>,
    /// The same, of the panes that are watched in part. The rows of each lie in one slice.
    pub excerpts: HashMap<PaneId, Screen>,
    watched: Vec<PaneId>,
    excerpted: HashMap<PaneId, Excerpt>,
}

impl Mirror {
    /// From the events that answer `Request::Observe`.
    pub fn new(events: Vec<Event>) -> anyhow::Result<Self> {
        let settings = events.iter().find_map(|event| match event {
            Event::Settings(settings) => Some(Arc::clone(settings)),
            _ => None,
        });
        let mut mirror = Self {
            settings: settings.ok_or_else(|| anyhow::anyhow!("the daemon sent no settings"))?,
            settings_problem: None,
            panes: BTreeMap::new(),
            workspaces: Vec::new(),
            sessions: BTreeMap::new(),
            desk: None,
            screens: HashMap::default(),
            excerpts: HashMap::default(),
            watched: Vec::new(),
            excerpted: HashMap::default(),
        };
        for event in events {
            mirror.apply(event);
        }
        Ok(mirror)
    }

    /// Gives back an event that is not about state.
    pub fn apply(&mut self, event: Event) -> Option<Event> {
        match event {
            Event::Settings(settings) => self.settings = settings,
            Event::SettingsProblem(problem) => self.settings_problem = problem,
            Event::Pane(pane) => drop(self.panes.insert(pane.id, pane)),
            Event::PaneClosed(pane) => {
                drop((self.panes.remove(&pane), self.screens.remove(&pane), self.excerpts.remove(&pane)))
            }
            Event::Workspaces(workspaces) => self.workspaces = workspaces,
            Event::Sessions(sessions) => {
                self.sessions.extend(sessions.into_iter().map(|session| (session.id, session)))
            }
            Event::SessionGone(session) => drop(self.sessions.remove(&session)),
            Event::Desk(desk) => self.desk = Some(desk),
            Event::Screens { diffs, .. } => {
                for (pane, diff) in diffs {
                    if diff.excerpt && self.excerpted.contains_key(&pane) {
                        let excerpt = self.excerpts.entry(pane).or_default();
                        excerpt.apply(diff);
                        excerpt.rows.make_contiguous();
                    } else if !diff.excerpt && self.watched.contains(&pane) {
                        self.screens.entry(pane).or_default().apply(diff);
                    }
                }
            }
            other => return Some(other),
        }
        None
    }

    /// Returns whether the list differs from the last one, so that the daemon must hear of it.
    pub fn watch(&mut self, panes: &[PaneId]) -> bool {
        if panes.len() == self.watched.len() && panes.iter().all(|pane| self.watched.contains(pane)) {
            return false;
        }
        self.watched = panes.to_vec();
        self.screens.retain(|pane, _| panes.contains(pane));
        true
    }

    /// As `watch`.
    pub fn watch_excerpts(&mut self, panes: &[(PaneId, Excerpt)]) -> bool {
        let is_known = |(pane, excerpt): &(PaneId, Excerpt)| self.excerpted.get(pane) == Some(excerpt);
        if panes.len() == self.excerpted.len() && panes.iter().all(is_known) {
            return false;
        }
        self.excerpted = panes.iter().copied().collect();
        self.excerpts.retain(|pane, _| self.excerpted.contains_key(pane));
        true
    }

    pub fn has_every_screen(&self) -> bool {
        let has = |screens: &HashMap<_, _>, pane| screens.contains_key(pane) || !self.panes.contains_key(pane);
        self.watched.iter().all(|pane| has(&self.screens, pane))
            && self.excerpted.keys().all(|pane| has(&self.excerpts, pane))
    }

    pub fn focused(&self) -> Option<PaneId> {
        self.desk.as_ref()?.focused()
    }

    pub fn state_of(&self, session: &Session) -> State {
        session.state(|pane| self.panes.get(&pane).map(PaneInfo::state))
    }

    /// The panes that wait for a person, the longest wait first.
    pub fn blocked(&self) -> Vec<&PaneInfo> {
        let mut blocked: Vec<_> = self.panes.values().filter(|pane| pane.state() == State::Blocked).collect();
        blocked.sort_by_key(|pane| pane.state_order);
        blocked
    }
}
