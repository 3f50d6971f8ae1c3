//! Desks, and the windows that show them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Daemon;
use super::clients::ClientId;
use super::pane::Command;
use super::sizes::Pace;
use crate::base::{DeskId, PaneId, SessionId};
use crate::host::pty::PtySize;
use crate::model::layout::{Desk, LayoutCommand, Place, Preset, Viewport};
use crate::model::pane::Launch;
use crate::model::screen::GridSize;
use crate::protocol::{Cover, Event, Opening, Placement};

/// A desk and its window.
#[derive(Clone)]
pub struct Seat {
    pub desk: Desk,
    /// The last window's, once that has closed.
    pub viewport: Viewport,
    pub window: Option<ClientId>,
    /// The window has the keyboard.
    focused: bool,
    /// Rises across all seats each time that one is opened or focused. Zero for a session that no window has shown.
    used: u64,
    /// What the window was last sent.
    shown: Option<Desk>,
}

impl Seat {
    pub fn size_of(&self, pane: PaneId) -> Result<PtySize> {
        let sizes = self.desk.sizes(&self.viewport);
        let (_, grid) = sizes.into_iter().find(|(each, _)| *each == pane).context("the new pane has no tile")?;
        Ok(PtySize { grid, cell: self.viewport.cell })
    }
}

#[derive(Default)]
pub struct Desks {
    seats: BTreeMap<DeskId, Seat>,
    /// The panes whose programs were last told that they have the focus.
    focused_panes: BTreeSet<PaneId>,
    /// Of the windows that show another page than their desk.
    covers: BTreeMap<ClientId, Cover>,
    last_id: u32,
    last_use: u64,
}

impl Desks {
    pub fn iter(&self) -> impl Iterator<Item = &Seat> {
        self.seats.values()
    }

    pub fn windows(&self) -> impl Iterator<Item = ClientId> {
        self.iter().filter_map(|seat| seat.window)
    }

    pub fn last_focused_window(&self) -> Option<ClientId> {
        self.foremost()?.window
    }

    fn foremost(&self) -> Option<&Seat> {
        let known = self.iter().filter(|seat| seat.used > 0);
        known.max_by_key(|seat| (seat.window.is_some(), seat.used))
    }

    /// Only a loaded session has one.
    pub fn of_session(&self, session: SessionId) -> Option<&Seat> {
        self.iter().find(|seat| seat.desk.session == Some(session))
    }

    /// Makes it the one that the next window opens on.
    pub fn put_next(&mut self, session: SessionId) {
        let now = self.next_use();
        self.seats.values_mut().filter(|seat| seat.desk.session == Some(session)).for_each(|seat| seat.used = now);
    }

    /// The latest of those that have no window.
    fn free(&self, suits: impl Fn(&Desk) -> bool) -> Option<Seat> {
        let free = self.iter().filter(|seat| seat.window.is_none() && suits(&seat.desk));
        free.max_by_key(|seat| (seat.used, seat.desk.id)).cloned()
    }

    /// Not yet among the seats. It has the measures that it will have when a window turns to it.
    pub fn seat_for(&mut self, session: SessionId, stored: Option<Desk>) -> Seat {
        let seat = self.new_seat();
        let (viewport, sidebar) =
            self.foremost().map_or((seat.viewport, true), |seat| (seat.viewport, seat.desk.sidebar));
        let desk = Desk { id: seat.desk.id, session: Some(session), sidebar, ..stored.unwrap_or(seat.desk) };
        Seat { desk, viewport, used: 0, ..seat }
    }

    /// Hidden desks follow the window, so that turning to one resizes nothing.
    fn follow_window(&mut self) {
        let Some(front) = self.foremost().filter(|seat| seat.window.is_some() && !seat.desk.closes_with_last_pane)
        else {
            return;
        };
        let (viewport, sidebar, in_session) = (front.viewport, front.desk.sidebar, front.desk.session.is_some());
        let hidden = self.seats.values_mut().filter(|seat| seat.window.is_none());
        for seat in hidden.filter(|seat| in_session || seat.desk.session.is_some()) {
            (seat.viewport, seat.desk.sidebar) = (viewport, sidebar);
        }
    }

    pub fn of_window(&self, client: ClientId) -> Option<&Seat> {
        self.iter().find(|seat| seat.window == Some(client))
    }

    /// A window's own desk; for others that of the last focused window, or else the latest.
    pub fn of_client(&self, client: ClientId) -> Option<&Seat> {
        self.of_window(client).or_else(|| self.foremost())
    }

    /// The windows that have the keyboard, each with its focused pane.
    pub fn focus(&self) -> impl Iterator<Item = (ClientId, PaneId)> {
        let focus = |seat: &Seat| self.cover_of(seat).map_or_else(|| seat.desk.focused(), |cover| cover.focus);
        self.iter().filter(|seat| seat.focused).filter_map(move |seat| seat.window.zip(focus(seat)))
    }

    pub fn cover_of(&self, seat: &Seat) -> Option<&Cover> {
        self.covers.get(&seat.window?)
    }

    /// The panes that the windows with the keyboard show.
    pub fn in_sight(&self) -> impl Iterator<Item = PaneId> {
        self.iter().filter(|seat| seat.focused).flat_map(|seat| match self.cover_of(seat) {
            Some(cover) => cover.in_sight.clone(),
            None => seat.desk.tiles(&seat.viewport).iter().map(|tile| tile.pane).collect(),
        })
    }

    pub fn closes_ended(&self, pane: PaneId) -> bool {
        self.iter().any(|seat| seat.desk.closes_with_last_pane && seat.desk.contains(pane))
    }

    pub fn remove_pane(&mut self, pane: PaneId) {
        for seat in self.seats.values_mut() {
            seat.desk.remove(pane);
        }
    }

    fn window_mut(&mut self, client: ClientId) -> Result<&mut Seat> {
        self.seats.values_mut().find(|seat| seat.window == Some(client)).context("this client is not a window")
    }

    fn next_use(&mut self) -> u64 {
        self.last_use += 1;
        self.last_use
    }

    fn new_seat(&mut self) -> Seat {
        self.last_id += 1;
        let (desk, viewport) = (Desk::new(DeskId(self.last_id)), Viewport::default());
        Seat { desk, viewport, window: None, focused: false, used: self.next_use(), shown: None }
    }

    /// A copy to change and then commit, so that a request that fails leaves no trace.
    fn draft(&mut self, client: ClientId) -> Seat {
        self.of_client(client).cloned().unwrap_or_else(|| self.new_seat())
    }
}

impl Daemon {
    pub(super) fn commit(&mut self, seat: Seat, pace: Pace) {
        self.desks.seats.insert(seat.desk.id, seat);
        self.desks_changed(pace);
    }

    /// Brings windows, programs' focus and sizes in line with the desks.
    pub(super) fn desks_changed(&mut self, pace: Pace) {
        self.desks.follow_window();
        self.sessions.layouts_changed();
        self.desks.seats.retain(|_, seat| {
            let Some(window) = seat.window else { return !seat.desk.tabs.is_empty() || seat.desk.session.is_some() };
            if seat.desk.closes_with_last_pane && seat.desk.tabs.is_empty() {
                self.clients.send(window, Event::DeskClosed);
                return false;
            }
            if seat.shown.as_ref() != Some(&seat.desk) {
                self.clients.send(window, Event::Desk(seat.desk.clone()));
                seat.shown = Some(seat.desk.clone());
            }
            true
        });
        self.update_focus();
        if self.sizes.changed(pace, Instant::now()) {
            self.apply_sizes();
        }
    }

    fn update_focus(&mut self) {
        let focused: BTreeSet<_> = self.desks.focus().map(|(_, pane)| pane).collect();
        for pane in focused.symmetric_difference(&self.desks.focused_panes) {
            self.panes.tell(*pane, Command::Focus(focused.contains(pane)));
        }
        self.desks.focused_panes = focused;
        self.withdraw_seen();
    }

    pub(super) fn new_pane(&mut self, client: ClientId, launch: Launch, placement: Placement) -> Result<PaneId> {
        let mut seat = self.desks.draft(client);
        match placement {
            Placement::Desk(place) => {
                let focus = seat.window == Some(client);
                let pane = self.start_on(&mut seat, launch, place, focus)?;
                self.commit(seat, Pace::Single);
                Ok(pane)
            }
            Placement::Fixed(grid) => {
                let (least, most) = (GridSize::SMALLEST, GridSize::LARGEST);
                ensure!(
                    grid == GridSize::clamped(grid.columns.into(), grid.rows.into()),
                    "a pane's size must be from {}x{} to {}x{}",
                    least.columns,
                    least.rows,
                    most.columns,
                    most.rows
                );
                self.start_pane(launch, seat.desk.focused(), PtySize { grid, cell: seat.viewport.cell }, None)
            }
        }
    }

    /// The tile comes first, so that the program starts at its final size.
    pub(super) fn start_on(&mut self, seat: &mut Seat, launch: Launch, place: Place, focus: bool) -> Result<PaneId> {
        let (pane, followed) = (self.panes.next_id(), seat.desk.focused());
        seat.desk.insert(pane, place, focus, &seat.viewport);
        self.start_pane(launch, followed, seat.size_of(pane)?, Some(&seat.desk))
    }

    pub(super) fn change_layout(&mut self, client: ClientId, command: LayoutCommand) -> Result<()> {
        let pace = match command {
            LayoutCommand::DragDivider { .. } => Pace::Continuous,
            LayoutCommand::Resize(_) => Pace::Repeatable,
            _ => Pace::Single,
        };
        let mut seat = self.desks.draft(client);
        seat.desk.apply(command, &seat.viewport);
        self.commit(seat, pace);
        Ok(())
    }

    pub(super) fn show(&mut self, client: ClientId, pane: PaneId) -> Result<()> {
        let session = self.panes.get(pane)?.info.session;
        if let Some(seat) = self.desks.of_client(client).filter(|seat| seat.desk.session != session)
            && let Some(window) = seat.window
        {
            self.turn(window, session, Some(pane));
        }
        let mut seat = self.desks.draft(client);
        ensure!(seat.desk.session == session, "no window is open");
        if !seat.desk.contains(pane) {
            for other in self.desks.seats.values_mut().filter(|other| other.window.is_none()) {
                other.desk.remove(pane);
            }
        }
        seat.desk.insert(pane, Place::NewTab, true, &seat.viewport);
        self.commit(seat, Pace::Single);
        Ok(())
    }

    /// Gives a window a loaded session's desk, or one that is no session's: that of `pane`, if it has one. Another
    /// window that shows the session gives it up. The caller then calls `desks_changed`.
    pub(super) fn turn(&mut self, window: ClientId, session: Option<SessionId>, pane: Option<PaneId>) {
        let Some(from) = self.desks.of_window(window).filter(|seat| seat.desk.session != session).cloned() else {
            return;
        };
        if let Some(other) = session.and_then(|session| self.desks.of_session(session)?.window) {
            self.turn(other, None, None);
        }
        let free = |pane: Option<PaneId>| {
            self.desks.free(|desk| desk.session == session && pane.is_none_or(|pane| desk.contains(pane)))
        };
        let mut to = free(pane).or_else(|| free(None)).unwrap_or_else(|| self.desks.new_seat());
        (to.window, to.focused, to.viewport, to.desk.sidebar) =
            (from.window, from.focused, from.viewport, from.desk.sidebar);
        (to.used, to.shown) = (self.desks.next_use(), None);
        from.desk.session.into_iter().for_each(|left| self.session_left(left));
        self.desks.seats.insert(from.desk.id, Seat { window: None, focused: false, ..from });
        self.desks.seats.insert(to.desk.id, to);
        session.into_iter().for_each(|session| self.session_shown(session, window));
    }

    /// Its window, if it has one, turns to its other panes.
    pub(super) fn remove_desk(&mut self, session: SessionId) {
        if let Some(window) = self.desks.of_session(session).and_then(|seat| seat.window) {
            self.turn(window, None, None);
        }
        self.desks.seats.retain(|_, seat| seat.desk.session != Some(session));
        self.desks_changed(Pace::Single);
    }

    pub(super) fn peek_desk(&mut self, client: ClientId) -> Desk {
        if let Some(desk) = self.desks.of_client(client).cloned().or_else(|| self.desks.free(|_| true)) {
            return desk.desk;
        }
        let Seat { mut desk, viewport, .. } = self.desks.new_seat();
        self.panes.iter().for_each(|pane| desk.insert(pane.info.id, Place::Anywhere, false, &viewport));
        desk.apply(LayoutCommand::Preset(Preset::Grid), &viewport);
        desk
    }

    pub(super) fn open_window(&mut self, client: ClientId, opening: Opening, viewport: Viewport) -> Result<()> {
        ensure!(self.desks.of_window(client).is_none(), "this client is a window already");
        let free = match &opening {
            Opening::Resume(_) => self.desks.free(|_| true),
            Opening::Folder(_) => self.desks.free(|desk| desk.session.is_none()),
            Opening::Command(_) => None,
        };
        let seat = free.unwrap_or_else(|| self.desks.new_seat());
        let mut seat = Seat { viewport, window: Some(client), used: self.desks.next_use(), shown: None, ..seat };

        let launch = match opening {
            Opening::Resume(launch) => (seat.desk.tabs.is_empty() && seat.desk.session.is_none()).then_some(launch),
            Opening::Folder(launch) => match self.pane_in_folder(&seat.desk, &launch) {
                Some(pane) => {
                    seat.desk.apply(LayoutCommand::Focus(pane), &viewport);
                    None
                }
                None => Some(launch),
            },
            Opening::Command(launch) => {
                (seat.desk.sidebar, seat.desk.closes_with_last_pane) = (false, true);
                Some(launch)
            }
        };
        if let Some(launch) = launch {
            self.start_on(&mut seat, launch, Place::NewTab, true)?;
        }
        let session = seat.desk.session;
        self.commit(seat, Pace::Single);
        session.into_iter().for_each(|session| self.session_shown(session, client));
        self.window_opened(client);
        Ok(())
    }

    /// As for `Opening::Command`, but its pane has no program yet.
    pub(super) fn open_waiting_window(&mut self, client: ClientId, viewport: Viewport) -> Result<PaneId> {
        ensure!(self.desks.of_window(client).is_none(), "this client is a window already");
        let (mut seat, id) = (Seat { viewport, window: Some(client), ..self.desks.new_seat() }, self.panes.next_id());
        (seat.desk.sidebar, seat.desk.closes_with_last_pane) = (false, true);
        seat.desk.insert(id, Place::NewTab, true, &viewport);
        self.add_pane(self.make_pane(id, seat.size_of(id)?, Some(&seat.desk), String::new())?);
        self.commit(seat, Pace::Single);
        self.window_opened(client);
        Ok(id)
    }

    /// The focused pane if it is there, or else the first that is.
    fn pane_in_folder(&self, desk: &Desk, launch: &Launch) -> Option<PaneId> {
        let real = |folder: &Path| folder.canonicalize().ok();
        let folder: PathBuf = real(Path::new(launch.directory.as_ref()?))?;
        let panes = desk.focused().into_iter().chain(desk.panes()).filter_map(|pane| self.panes.get(pane).ok());
        let mut running = panes.filter(|pane| pane.info.exit.is_none());
        running.find(|pane| real(&pane.directory()).as_ref() == Some(&folder)).map(|pane| pane.info.id)
    }

    pub(super) fn set_viewport(&mut self, client: ClientId, viewport: Viewport) -> Result<()> {
        if std::mem::replace(&mut self.desks.window_mut(client)?.viewport, viewport) != viewport {
            self.desks_changed(Pace::Repeatable);
        }
        Ok(())
    }

    pub(super) fn set_window_focus(&mut self, client: ClientId, focused: bool) -> Result<()> {
        let now = self.desks.next_use();
        let seat = self.desks.window_mut(client)?;
        (seat.focused, seat.used) = (focused, if focused { now } else { seat.used });
        self.update_focus();
        Ok(())
    }

    pub(super) fn cover_desk(&mut self, client: ClientId, cover: Option<Cover>) -> Result<()> {
        self.desks.window_mut(client)?;
        self.desks.covers.remove(&client);
        self.desks.covers.extend(cover.map(|cover| (client, cover)));
        self.update_focus();
        Ok(())
    }

    pub(super) fn window_left(&mut self, client: ClientId) {
        self.desks.covers.remove(&client);
        let now = self.desks.next_use();
        if let Ok(seat) = self.desks.window_mut(client) {
            (seat.window, seat.focused, seat.used) = (None, false, now);
            self.desks_changed(Pace::Single);
        }
    }
}
