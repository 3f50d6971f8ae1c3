//! Brings sessions back from the database and onto the screen, and saves their layouts and scrollback.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tokio::sync::oneshot;

use super::records::{self, Scrollback};
use super::{Sessions, sites};
use crate::base::{PaneId, SessionId, Time};
use crate::daemon::Daemon;
use crate::daemon::clients::ClientId;
use crate::daemon::outbox::Responder;
use crate::daemon::pane::{Command, Keeper};
use crate::daemon::sizes::Pace;
use crate::daemon::tasks::{Link, blocking};
use crate::host::pty::PtySize;
use crate::model::layout::{Desk, Place, Preset, Viewport};
use crate::model::pane::Exit;
use crate::model::query::Query;
use crate::model::session::{Checkout, Phase, Session};
use crate::protocol::{Opening, Reply, SessionReply};

/// A drag changes a layout many times a second.
const LAYOUT_DELAY: Duration = Duration::from_millis(300);

impl Sessions {
    pub fn layouts_changed(&mut self) {
        if !self.saved_layouts.is_empty() {
            self.layouts_due.get_or_insert_with(|| Instant::now() + LAYOUT_DELAY);
        }
    }

    pub fn open(&self, id: SessionId) -> Result<&Session> {
        let session = self.get(id)?;
        match session.phase {
            Phase::Open => Ok(session),
            Phase::Archived => bail!("session {id} is archived; resume it first"),
            Phase::Removed { .. } => bail!("session {id} is removed; restore it first"),
        }
    }
}

/// Gives an open session its desk and panes, with their scrollback. They are all asleep.
pub async fn load(link: &Link, id: SessionId) -> Result<()> {
    let stored = link.with(move |daemon| {
        daemon.sessions.open(id)?;
        let read = move |database: &_| Ok((records::layout(database, id)?, records::scrollback(database, id)?));
        Ok(daemon.desks.of_session(id).is_none().then(|| daemon.store.call(read)))
    });
    let Some(stored) = stored.await? else { return Ok(()) };
    let (desk, scrollback) = stored.await.with_context(|| format!("cannot read session {id}"))?;
    link.with(move |daemon| daemon.seat_session(id, desk, Preset::Main, scrollback)).await
}

pub async fn show(link: &Link, client: ClientId, id: Option<SessionId>) -> Result<()> {
    if let Some(id) = id {
        load(link, id).await?;
    }
    link.with(move |daemon| {
        let window = daemon.desks.of_client(client).and_then(|seat| seat.window).context("no window is open")?;
        daemon.turn_to(window, id);
        Ok(())
    })
    .await
}

/// Notes branches that were switched, and worktrees that were deleted or came back: those of all sessions or of one,
/// and of that only the pane's, if one is given.
pub async fn look_at_checkouts(link: &Link, only: Option<SessionId>, pane: Option<PaneId>) -> Result<()> {
    let known = link.with(move |daemon| {
        let present = daemon.sessions.iter().filter(|session| !matches!(session.phase, Phase::Removed { .. }));
        let chosen = present.filter(|session| only.is_none_or(|id| session.id == id)).map(|session| {
            let checkouts: Vec<_> = match pane {
                Some(pane) => session.checkouts_at(pane).into(),
                None => session.all_checkouts().cloned().collect(),
            };
            (session.id, daemon.desks.of_session(session.id).is_some(), checkouts)
        });
        Ok(chosen.collect::<Vec<_>>())
    });
    let known = known.await?;
    let changed = blocking(move || {
        let look = |old: &Checkout, is_loaded: bool| {
            let missing = !old.path.is_dir();
            // In the middle of a rebase the head is detached, and the branch is still the session's.
            let branch = (is_loaded && !missing).then(|| sites::checkout_at(&old.path).ok()?.branch).flatten();
            Checkout { missing, branch: branch.or_else(|| old.branch.clone()), ..old.clone() }
        };
        let looked = known.into_iter().map(|(id, is_loaded, old)| {
            let pairs = old.into_iter().map(|old| (look(&old, is_loaded), old));
            (id, pairs.filter(|(new, old)| new != old).collect::<Vec<_>>())
        });
        Ok(looked.filter(|(_, changes)| !changes.is_empty()).collect::<Vec<_>>())
    });
    for (id, changes) in changed.await? {
        super::change(link, id, move |session| {
            let is_present = !matches!(session.phase, Phase::Removed { .. });
            for checkout in session.all_checkouts_mut().filter(|_| is_present) {
                if let Some((new, _)) = changes.iter().find(|(_, old)| old == checkout) {
                    checkout.clone_from(new);
                }
            }
        })
        .await?;
    }
    Ok(())
}

pub async fn list(link: &Link) -> Result<SessionReply> {
    look_at_checkouts(link, None, None).await?;
    link.with(|daemon| {
        Ok(SessionReply::List {
            workspaces: daemon.sessions.workspaces.values().cloned().collect(),
            sessions: daemon.sessions.iter().cloned().collect(),
            panes: daemon
                .panes
                .iter()
                .filter(|pane| pane.info.session.is_some())
                .map(|pane| pane.info.clone())
                .collect(),
        })
    })
    .await
}

impl Daemon {
    pub(in crate::daemon) async fn load_sessions(&mut self) {
        if !self.paths.database().exists() {
            return;
        }
        match self.store.call(records::all).await {
            Ok((workspaces, sessions, last_pane)) => {
                self.panes.reserve(sessions.iter().flat_map(Session::own_panes).fold(last_pane, Ord::max));
                self.sessions.workspaces = workspaces.into_iter().map(|workspace| (workspace.id, workspace)).collect();
                sessions.into_iter().for_each(|session| self.sessions.put(session));
            }
            Err(error) => {
                let cause = format!("cannot read the stored sessions: {error:#}");
                tracing::error!("{cause}");
                self.sessions.unreadable = Some(cause);
            }
        }
    }

    /// With no stored desk, each member gets a tile, a team's as the preset has it.
    pub(super) fn seat_session(
        &mut self,
        id: SessionId,
        stored: Option<Desk>,
        preset: Preset,
        mut scrollback: BTreeMap<PaneId, Scrollback>,
    ) -> Result<()> {
        let session = self.sessions.open(id)?.clone();
        if self.desks.of_session(id).is_some() {
            return Ok(());
        }
        self.reopen_bus(&session);
        let mut seat = self.desks.seat_for(id, stored.clone());
        let new: Vec<_> = session.own_panes().filter(|_| stored.is_none()).collect();
        match session.team {
            Some(_) => seat.desk.spread(&new, preset, &seat.viewport),
            None => new.into_iter().for_each(|pane| seat.desk.insert(pane, Place::Anywhere, false, &seat.viewport)),
        }
        for (pane, grid) in seat.desk.sizes(&seat.viewport) {
            let size = PtySize { grid, cell: seat.viewport.cell };
            self.add_sleeping_pane(&session, &seat.desk, pane, size, scrollback.remove(&pane))?;
        }
        self.sessions.saved_layouts.insert(id, stored.unwrap_or_else(|| Desk::new(seat.desk.id)));
        self.commit(seat, Pace::Single);
        Ok(())
    }

    /// Gives a member of a loaded session a tile, if it has none.
    pub(super) fn seat_member(&mut self, id: SessionId, pane: PaneId, scrollback: Option<Scrollback>) -> Result<()> {
        let session = self.sessions.open(id)?.clone();
        let mut seat = self.desks.of_session(id).with_context(|| format!("session {id} is not loaded"))?.clone();
        if !seat.desk.contains(pane) {
            match session.team {
                Some(_) => seat.desk.insert_with_room(pane, &seat.viewport),
                None => seat.desk.insert(pane, Place::Anywhere, false, &seat.viewport),
            }
            self.add_sleeping_pane(&session, &seat.desk, pane, seat.size_of(pane)?, scrollback)?;
            self.commit(seat, Pace::Single);
        }
        Ok(())
    }

    fn add_sleeping_pane(
        &mut self,
        session: &Session,
        desk: &Desk,
        id: PaneId,
        size: PtySize,
        scrollback: Option<Scrollback>,
    ) -> Result<()> {
        let (directory, text) = scrollback.map(|saved| (saved.directory, saved.text)).unwrap_or_default();
        let mut pane = self.make_pane(id, size, Some(desk), text)?;
        let usual = session.checkouts_at(id).first().map_or(session.path(), |checkout| &checkout.path);
        pane.info.directory = if directory.is_absolute() { directory } else { usual.into() };
        let agent = session.member(id).map(|member| &member.choice.agent);
        pane.info.program = agent.or(session.extra(id).map(|extra| &extra.name)).map_or("shell", String::as_str).into();
        pane.info.exit = Some(Exit::Asleep);
        self.add_pane(pane);
        Ok(())
    }

    /// Does nothing for a client that is no window.
    pub(super) fn turn_to(&mut self, window: ClientId, session: Option<SessionId>) {
        self.turn(window, session, None);
        self.desks_changed(Pace::Single);
    }

    pub(in crate::daemon) fn session_shown(&mut self, id: SessionId, window: ClientId) {
        self.present_demo(id, window);
        self.note_in_session(id, |session| session.shown = Some(Time::now()));
        self.wake_for_window(id, window);
        self.look_at_session(id);
    }

    /// Just before the one that the window turns to, which so stays the latest.
    pub(in crate::daemon) fn session_left(&mut self, id: SessionId) {
        self.note_in_session(id, |session| session.shown = Some(Time(Time::now().0.saturating_sub(1))));
    }

    pub(super) fn look_at_session(&mut self, id: SessionId) {
        let link = self.link();
        self.in_background(async move { look_at_checkouts(&link, Some(id), None).await });
    }

    /// A window with nothing else to show gets the session that was used last.
    pub(in crate::daemon) fn resume_window(
        &mut self,
        client: ClientId,
        opening: Opening,
        viewport: Viewport,
        responder: Responder,
    ) {
        let (Opening::Resume(launch) | Opening::Folder(launch) | Opening::Command(launch)) = &opening;
        self.clients.introduce(client, launch.environment.clone());
        let (resumes, is_bare) = (!matches!(opening, Opening::Command(_)), matches!(opening, Opening::Resume(_)));
        let open = move |daemon: &mut Daemon| {
            daemon.open_window(client, opening.clone(), viewport)?;
            if resumes {
                daemon.resume_all_once(client);
            }
            Ok(Reply::Done)
        };
        self.with_latest_session(is_bare, responder, open);
    }

    /// Loads the session that was used last, if no desk is free, before it answers.
    pub(in crate::daemon) fn with_latest_session(
        &mut self,
        wanted: bool,
        responder: Responder,
        answer: impl FnOnce(&mut Self) -> Result<Reply> + Send + 'static,
    ) {
        let stored = self
            .sessions
            .iter()
            .filter(|session| session.phase == Phase::Open && self.desks.of_session(session.id).is_none());
        let wanted = wanted && self.desks.iter().all(|seat| seat.window.is_some());
        let Some(id) = wanted
            .then(|| stored.max_by_key(|session| session.shown.unwrap_or(session.created)))
            .flatten()
            .map(|session| session.id)
        else {
            return responder.send(answer(self));
        };
        let link = self.link();
        self.answer_later(responder, async move {
            // The window must open all the same.
            let loaded = load(&link, id).await;
            link.with(|daemon| {
                let reply = answer(daemon);
                daemon.in_background(std::future::ready(loaded));
                reply
            })
            .await
        });
    }

    /// A member's pane can be read before anything has loaded its session.
    pub(in crate::daemon) fn query(&mut self, pane: PaneId, query: Query, responder: Responder) {
        let Some((session, _)) = self.panes.get(pane).is_err().then(|| self.sessions.with_member(pane)).flatten()
        else {
            return self.panes.ask(pane, Command::Query(query, responder));
        };
        let (link, id) = (self.link(), session.id);
        self.in_background(async move {
            let command = Command::Query(query, responder);
            let loaded = load(&link, id).await;
            link.with(move |daemon| {
                match loaded {
                    Ok(()) => daemon.panes.ask(pane, command),
                    Err(error) => command.refuse(error),
                }
                Ok(())
            })
            .await
        });
    }

    pub(in crate::daemon) fn keeper(&self, session: SessionId, pane: PaneId) -> Keeper {
        let store = self.store.clone();
        Keeper::new(move |text, directory| {
            let packed = records::pack(&text);
            store
                .write(move |database| records::put_scrollback(database, session, pane, directory.as_deref(), &packed));
        })
    }

    pub(super) fn save_layouts(&mut self) {
        let mut changed = Vec::new();
        for seat in self.desks.iter() {
            let Some(session) = seat.desk.session.and_then(|id| self.sessions.all.get(&id)) else { continue };
            if self.sessions.saved_layouts.insert(session.id, seat.desk.clone()).as_ref() != Some(&seat.desk) {
                changed.push((
                    session.id,
                    seat.desk.clone(),
                    session.members.iter().map(|member| member.pane).collect(),
                ));
            }
        }
        if !changed.is_empty() {
            self.store.write(|database| {
                changed
                    .into_iter()
                    .try_for_each(|(id, desk, members)| records::put_layout(database, id, &desk, members))
            });
        }
    }

    /// Each receiver wakes once its pane's scrollback is on its way to the database.
    pub(super) fn save_scrollback(&self, session: Option<SessionId>) -> Vec<oneshot::Receiver<()>> {
        let panes = self
            .panes
            .iter()
            .filter(|pane| pane.info.session.is_some_and(|id| session.is_none_or(|wanted| wanted == id)));
        let ask = |pane: &crate::daemon::panes::Pane| {
            let (sender, saved) = oneshot::channel();
            pane.mailbox.send(Command::Save(sender));
            saved
        };
        panes.map(ask).collect()
    }

    /// Blocks.
    pub(in crate::daemon) fn save_sessions(&mut self) {
        self.publish_notes();
        self.save_layouts();
        // The sender is only ever dropped.
        self.save_scrollback(None).into_iter().for_each(|saved| saved.blocking_recv().unwrap_or_default());
    }
}
