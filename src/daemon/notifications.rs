//! Tells the desktop what happens in panes that are out of sight, and follows a click back to the pane.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::Daemon;
use super::clients::ClientId;
use crate::base::PaneId;
use crate::bridges::notifications::{Board, CardId, Change, Desktop, Kind, News, bus_address};
use crate::host::process::MARK_VARIABLE;
use crate::model::pane::{Environment, Exit, PaneInfo, State};
use crate::protocol::{Event, Notice};

/// How long a daemon that is leaving waits for its notifications to be withdrawn.
const LAST_CALLS: Duration = Duration::from_secs(1);
/// A window that opens later than this after a click is not the one that the click asked for.
const OPENING: Duration = Duration::from_secs(30);

pub struct Notifications {
    board: Board,
    desktop: Option<Desktop>,
    /// The latest window's, to open another with.
    environment: Environment,
    /// Found at the start, since the name is lost when an update replaces the file.
    /// The pane for the window that a click is opening.
    awaited: Option<(PaneId, Instant)>,
}

impl Notifications {
    pub fn new() -> Self {
        let (board, environment) = (Board::default(), Environment::default());
        Self { board, desktop: None, environment, awaited: None }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.board.deadline()
    }

    pub fn show_due(&mut self, now: Instant) {
        let changes = self.board.show_due(now);
        self.apply(changes);
    }

    pub fn forget(&mut self, pane: PaneId) {
        self.take_back(|news| news.pane == pane);
    }

    pub fn withdraw_all(&mut self) {
        self.take_back(|_| true);
    }

    /// Blocks, and must not be called on the runtime's own thread.
    pub fn close(&mut self) {
        self.withdraw_all();
        let Some(desktop) = self.desktop.take() else { return };
        let closing = async { tokio::time::timeout(LAST_CALLS, desktop.close()).await? };
        if let Err(error) = tokio::runtime::Handle::current().block_on(closing) {
            tracing::warn!("notifications may be left on the desktop: {error:#}");
        }
    }

    fn take_back(&mut self, is_over: impl Fn(&News) -> bool) {
        let changes = self.board.take_back(is_over);
        self.apply(changes);
    }

    fn apply(&self, changes: Vec<Change>) {
        if let Some(desktop) = &self.desktop {
            changes.into_iter().for_each(|change| desktop.apply(change));
        }
    }
}

impl Daemon {
    /// A window with no bus, as one over SSH, leaves the earlier desktop in use.
    pub(super) fn window_opened(&mut self, window: ClientId) {
        self.remind_of_pauses();
        let environment = self.clients.environment(window);
        if let Some(address) = bus_address(&environment) {
            self.notifications.environment = environment;
            if self.notifications.desktop.as_ref().is_none_or(|desktop| desktop.address != address) {
                self.notifications.withdraw_all();
                let link = self.link();
                let clicked = move |card| {
                    let link = link.clone();
                    tokio::spawn(async move {
                        if let Err(error) = link.with(move |daemon| daemon.follow_click(card)).await {
                            tracing::warn!("cannot follow a click on a notification: {error:#}");
                        }
                    });
                };
                self.notifications.desktop = Some(Desktop::new(address, clicked));
            }
        }
        if let Some((pane, _)) = self.notifications.awaited.take().filter(|(_, since)| since.elapsed() < OPENING)
            && let Err(error) = self.show(window, pane)
        {
            self.clients.send(window, Event::Failed(format!("{error:#}")));
        }
    }

    pub(super) fn announce_change(&mut self, before: &PaneInfo) {
        let Ok(pane) = self.panes.get(before.id).map(|pane| &pane.info) else { return };
        let number = |pane: &PaneInfo| Some(pane.agent.as_ref()?.prompt.as_ref()?.number);
        let asks_anew = number(before).zip(number(pane)).is_some_and(|(before, now)| before != now);
        let (id, state, news) = (pane.id, pane.state(), self.news_of(pane));
        if state == before.state() && !asks_anew {
            return news.into_iter().for_each(|news| self.notifications.board.reword(news));
        }
        // A result stands when its program exits.
        let is_over = |kind| kind == Kind::Need || (kind != Kind::Message && state != State::Exited);
        self.notifications.take_back(|old| old.pane == id && is_over(old.kind));
        news.into_iter().for_each(|news| self.announce(news));
    }

    pub(super) fn announce_notice(&mut self, pane: PaneId, notice: &Notice) {
        let text = match notice {
            Notice::Notification { title, body } => format!("{title}\n{body}").trim().into(),
            Notice::Team(text) => text.clone(),
            Notice::Bell | Notice::Crashed { .. } => return,
        };
        if let Ok(sender) = self.panes.get(pane) {
            // The summary is Muster's own, so that a program cannot pass for another.
            self.announce(News { pane, kind: Kind::Message, name: self.name_of(&sender.info), text });
        }
    }

    pub(super) fn withdraw_seen(&mut self) {
        if !self.notifications.board.is_empty() {
            let seen: BTreeSet<_> = self.desks.in_sight().collect();
            self.notifications.take_back(|news| seen.contains(&news.pane));
        }
    }

    fn announce(&mut self, news: News) {
        let is_wanted = self.settings.current.sessions.notifications && self.notifications.desktop.is_some();
        if is_wanted && self.desks.in_sight().all(|pane| pane != news.pane) {
            self.notifications.board.add(news, Instant::now());
        }
    }

    fn news_of(&self, pane: &PaneInfo) -> Option<News> {
        let message = || pane.status.summary.message.clone().unwrap_or_default();
        let prompt = pane.agent.as_ref().and_then(|agent| agent.prompt.as_ref());
        let is_agent = || pane.agent.is_some() || self.sessions.with_member(pane.id).is_some();
        let (kind, text) = match (pane.state(), &pane.exit) {
            (State::Blocked, _) => (Kind::Need, prompt.map_or_else(message, |prompt| prompt.summary.clone())),
            (State::Error, _) => (Kind::Failed, message()),
            (State::Done, _) => (Kind::Done, message()),
            (_, Some(Exit::Code(code @ 1..))) if is_agent() => (Kind::Failed, format!("It exited with status {code}.")),
            (_, Some(Exit::Signal(signal))) if is_agent() => (Kind::Failed, format!("Signal {signal} ended it.")),
            _ => return None,
        };
        Some(News { pane: pane.id, kind, name: self.name_of(pane), text })
    }

    fn name_of(&self, pane: &PaneInfo) -> String {
        let Some(session) = pane.session.and_then(|session| self.sessions.get(session).ok()) else {
            return pane.agent.as_ref().map_or(pane.name(), |agent| &agent.name).into();
        };
        match session.member(pane.id) {
            Some(_) if session.members.len() == 1 => session.title().into(),
            member => format!("{} ({})", session.title(), member.map_or(&pane.program, |member| &member.name)),
        }
    }

    fn follow_click(&mut self, card: CardId) -> Result<()> {
        let Some(pane) = self.notifications.board.pane_of(card) else { return Ok(()) };
        let holding = self.desks.iter().filter(|seat| seat.desk.contains(pane)).find_map(|seat| seat.window);
        if let Some(window) = holding.or(self.desks.last_focused_window()) {
            self.show(window, pane)?;
            self.clients.send(window, Event::Raise);
            return Ok(());
        }
        let earlier = self.notifications.awaited.replace((pane, Instant::now()));
        if earlier.is_some_and(|(_, since)| since.elapsed() < OPENING) {
            return Ok(());
        }
        let Notifications { environment, .. } = &self.notifications;
        let mut command = Command::new(crate::base::paths::own_program()?);
        command.env_clear().envs(environment.0.iter().cloned()).envs(self.paths.variables()).env_remove(MARK_VARIABLE);
        command.current_dir(std::env::home_dir().unwrap_or("/".into())).stdin(Stdio::null()).stdout(Stdio::null());
        self.endings.unreaped.push(command.spawn().context("cannot open a window")?.id());
        Ok(())
    }
}
