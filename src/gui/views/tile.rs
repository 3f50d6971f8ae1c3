//! The frame around a pane: border, title bar and scrollbar.

use accesskit::Role;

use super::broadcast::Share;
use super::{Context, action_label, sessions, state, words};
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::terminal::reader::Reader;
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::gui::widgets::scrollbar::{self, Extent};
use crate::gui::widgets::sheet;
use crate::message;
use crate::model::action::Action;
use crate::model::agent::{AgentInfo, Trouble};
use crate::model::layout::{Tile, Viewport};
use crate::model::pane::{Exit, PaneInfo, State};
use crate::model::screen::Header;

pub const RADIUS: f32 = 8.0;

pub struct TileView<'frame> {
    pub context: &'frame Context<'frame>,
    pub frame: Rect,
    pub pane: &'frame PaneInfo,
    /// Missing until the first screen has come.
    pub reading: Option<(&'frame Reader, &'frame Header)>,
    pub focused: bool,
    pub zoomed: bool,
    pub broadcast: Option<Share>,
    /// It is shown away from its desk, so it names its session, and has no cross that could be taken for the way back.
    pub away: bool,
}

/// In the padding right of the cells.
pub fn scrollbar_track(viewport: &Viewport, frame: Rect) -> Rect {
    let content = viewport.content(frame);
    Rect::new(content.right() - 1, content.y, viewport.padding.width, content.height)
}

pub fn scroll_extent(reader: &Reader, header: &Header) -> Extent {
    let visible = u64::from(header.size.rows);
    Extent {
        total: header.top - header.oldest + visible,
        visible,
        offset: reader.first(header).saturating_sub(header.oldest),
    }
}

/// Whether it is a member on the bus whose agent does not run.
fn starts_for_mail(mirror: &Mirror, pane: &PaneInfo) -> bool {
    let on_bus = sessions::of_pane(mirror, pane).filter(|session| session.bus_team().is_some());
    pane.exit == Some(Exit::Asleep) && on_bus.is_some_and(|session| session.member(pane.id).is_some())
}

/// Says why a lazy member's tile is empty. It lies above the cells.
pub fn paint_waiting(painter: &mut Painter<'_>, tiles: &[Tile], viewport: &Viewport, mirror: &Mirror) {
    let (theme, mut raised) = (painter.theme, false);
    for tile in tiles {
        let Some(pane) = mirror.panes.get(&tile.pane).filter(|pane| starts_for_mail(mirror, pane)) else { continue };
        let member = sessions::of_pane(mirror, pane).and_then(|session| session.member(pane.id));
        let (content, height) = (viewport.content(tile.frame), painter.pixels(58.0));
        if member.is_none_or(|member| !member.seat.lazy || member.conversation.is_some()) || content.height < height {
            continue;
        }
        (!std::mem::replace(&mut raised, true)).then(|| painter.raise());
        painter.clipped(content, |painter| {
            let mut room = content.centred(content.width, height);
            let line = painter.cut(&mut room, Direction::Up, 22.0);
            painter.label_centred(line, &Label::new(message!("member-lazy"), theme.dim));
            let (key, target) = (message!("key-enter"), Target::PaneAction(pane.id, Action::WakeAgent));
            let key = (mirror.focused() == Some(pane.id)).then_some(key);
            let row = painter.cut(&mut room, Direction::Down, 28.0);
            sheet::paint_centred(painter, row, &[Button::plain(theme, message!("member-start"), key, target)]);
        });
    }
}

impl TileView<'_> {
    pub fn paint(&self, painter: &mut Painter<'_>, viewport: &Viewport) {
        let (theme, id, frame) = (painter.theme, self.pane.id, self.frame);
        let blocked = self.pane.state() == State::Blocked;
        let palette = self.reading.and_then(|(reader, _)| reader.palette()).map_or(&theme.palette, |palette| palette);
        let mut body = frame;
        let mut title = body.cut(Direction::Up, viewport.title_height);
        let title_fill = theme.palette.background.mix(theme.needs_you, if blocked { 0.14 } else { 0.0 });
        let is_shared = self.broadcast.is_some_and(|share| share != Share::Outside);
        let title_fill = title_fill.mix(theme.accent, if is_shared && !blocked { 0.16 } else { 0.0 });
        painter.clipped(title, |painter| painter.fill(frame, RADIUS, title_fill));
        painter.clipped(body, |painter| painter.fill(frame, RADIUS, palette.background));
        painter.region(title, Target::Title(id), Role::TitleBar, self.pane.name().to_owned());
        painter.region(body, Target::Terminal(id), Role::Terminal, self.pane.name().to_owned());
        painter.rule(&mut title, Direction::Down);
        painter.clipped(title, |painter| self.paint_title(painter, title));

        let track = scrollbar_track(viewport, frame);
        let hovered = painter.region(track, Target::Scrollbar(id), Role::ScrollBar, message!("scrollback"));
        // A bar that followed live output would rebuild the chrome with every line.
        if let Some((reader, header)) = self.reading.filter(|(reader, _)| hovered || reader.is_scrolled()) {
            scrollbar::paint(painter, track, scroll_extent(reader, header), hovered);
        }
        let border = match (self.focused, blocked) {
            (true, _) => theme.accent,
            (false, true) => theme.needs_you.mix(theme.window, 0.35),
            (false, false) => theme.border,
        };
        painter.outline(frame, RADIUS, border);
        self.broadcast.inspect(|share| share.paint_border(painter, frame, self.focused));
    }

    fn paint_title(&self, painter: &mut Painter<'_>, title: Rect) {
        const BUTTONS: [(Icon, Action); 4] = [
            (Icon::Cross, Action::ClosePane),
            (Icon::Zoom, Action::Zoom),
            (Icon::Lines, Action::Transcript),
            (Icon::Pencil, Action::Compose),
        ];
        let (theme, pane) = (painter.theme, self.pane);
        let mut room = painter.inset(title, 5.0, 0.0);
        let (icon, color) = state::pane_icon(pane, theme);
        let slot = painter.cut(&mut room, Direction::Left, 24.0);
        icon::paint(painter, slot, icon, color);
        painter.cut(&mut room, Direction::Left, 2.0);

        // At the edge, where the buttons that come with the pointer do not move it.
        self.broadcast.inspect(|share| share.paint_badge(painter, &mut room, pane.id));
        let targets = BUTTONS.map(|(_, action)| Target::PaneAction(pane.id, action));
        // A link counts too, or it would move away as the pointer came.
        let links = [Action::WakeAgent, Action::NeedsYou].map(|action| Target::PaneAction(pane.id, action));
        let parts = targets.into_iter().chain(links).chain([Target::Title(pane.id)]);
        let pointed_at = parts.into_iter().any(|target| painter.is_hovered(target));
        if pointed_at || (self.focused && room.width > painter.pixels(300.0)) {
            let count = if pane.agent.is_some() && room.width > painter.pixels(420.0) { 4 } else { 2 };
            for ((icon, action), target) in BUTTONS.into_iter().zip(targets).take(count).skip(self.away.into()) {
                icon_button(painter, &mut room, Direction::Right, icon, target, action_label(action));
            }
        }
        painter.cut(&mut room, Direction::Right, 5.0);
        if self.zoomed {
            painter.label(&mut room, Direction::Right, &Label::new(message!("zoomed"), theme.accent).size(SMALL), 10.0);
        }
        if let Some((reader, header)) = self.reading.filter(|(reader, _)| reader.is_scrolled()) {
            let behind = message!("lines-below", count = header.top.saturating_sub(reader.first(header)));
            painter.label(&mut room, Direction::Right, &Label::new(behind, theme.accent).size(SMALL), 10.0);
        }

        pane.agent.iter().for_each(|agent| self.paint_agent(painter, &mut room, agent));

        // The state's word keeps its room, and a long name gives way.
        let word = Label::new(state::pane_word(pane), color);
        let kept = (painter.width(&word) + painter.pixels(10.0)).min(room.width * 3 / 5);
        room.width -= kept;
        let ink = if self.focused { theme.text } else { theme.text.mix(theme.dim, 0.4) };
        let (name, program) = state::names(self.context.mirror, pane);
        let name = if self.away { state::who(self.context.mirror, pane) } else { name.into() };
        painter.label(&mut room, Direction::Left, &Label::new(name, ink).strong(), 0.0);
        let session = sessions::of_pane(self.context.mirror, pane);
        if session.is_some_and(|session| sessions::leads(session, pane.id)) {
            room.width += kept;
            let slot = painter.cut(&mut room, Direction::Left, 20.0);
            room.width -= kept;
            painter.region(slot, Target::Title(pane.id), Role::Image, message!("field-lead"));
            icon::paint(painter, Rect { x: slot.x + painter.pixels(2.0), ..slot }, Icon::Crown, theme.accent);
        }
        let program = Label::new(program, theme.dim);
        if !program.text().is_empty() && painter.width(&program) + painter.pixels(8.0) <= room.width {
            painter.cut(&mut room, Direction::Left, 8.0);
            painter.label(&mut room, Direction::Left, &program, 0.0);
        }
        room.width += kept;
        painter.cut(&mut room, Direction::Left, 9.0);
        painter.label(&mut room, Direction::Left, &word, 9.0);
        let own = session.and_then(|session| sessions::own_branch(session, pane.id));
        // What it asks comes first.
        let least = if pane.state() == State::Blocked { 420.0 } else { 70.0 };
        if let Some(branch) = own.filter(|_| room.width > painter.pixels(least)) {
            let branch = Label::new(branch, theme.dim).size(SMALL);
            let most = (room.width / 2).max(painter.pixels(150.0));
            let mut slot = room.cut(Direction::Right, most.min(painter.width(&branch) + painter.pixels(16.0)));
            icon::paint_in(painter, &mut slot, Icon::Branch, theme.dim, 4.0);
            painter.label(&mut slot, Direction::Left, &branch, 0.0);
            painter.cut(&mut room, Direction::Right, 8.0);
        }
        let (detail, action) = self.detail();
        self.paint_link(painter, &mut room, Direction::Left, Label::new(detail, theme.dim), action);
        let folder = Label::new(state::folder_name(pane), theme.dim).size(SMALL);
        if pane.session.is_none() && painter.width(&folder) <= room.width {
            painter.label(&mut room, Direction::Right, &folder, 0.0);
        }
    }

    /// What follows the state's word, and what a click on it does.
    fn detail(&self) -> (String, Option<Action>) {
        let pane = self.pane;
        match (state::trouble(pane), state::prompt(pane)) {
            _ if starts_for_mail(self.context.mirror, pane) => (message!("exit-hint-mail"), Some(Action::WakeAgent)),
            _ if pane.exit.is_some() && state::wakes(self.context.mirror, pane) => {
                (message!("exit-hint-wake"), Some(Action::WakeAgent))
            }
            _ if pane.exit.is_some() => (message!("exit-hint"), None),
            (Some(Trouble::RateLimited { resets, goes_on }), _) => {
                (words::reset(*resets, *goes_on, self.context.time), Some(Action::NeedsYou))
            }
            (_, Some(prompt)) => (prompt.summary.clone(), None),
            _ => (pane.status.summary.message.clone().unwrap_or_default(), None),
        }
    }

    /// The mode in force, and the messages that are held.
    fn paint_agent(&self, painter: &mut Painter<'_>, room: &mut Rect, agent: &AgentInfo) {
        let theme = painter.theme;
        match &agent.mode {
            // However narrow the tile is, this one shows.
            Some(mode) if mode.bypasses => {
                let roomy = room.width > painter.pixels(420.0);
                let label = Label::new(if roomy { mode.name.clone() } else { message!("mode-bypass") }, theme.failed);
                let label = label.size(SMALL).strong();
                let badge = room.cut(Direction::Right, painter.width(&label) + painter.pixels(14.0));
                painter.wash(painter.inset(badge, 0.0, 4.0), 5.0, theme.failed, 0.18);
                painter.label_centred(badge, &label);
                painter.cut(room, Direction::Right, 8.0);
            }
            Some(mode) if room.width > painter.pixels(260.0) => {
                painter.label(room, Direction::Right, &Label::new(&mode.name, theme.dim).size(SMALL), 10.0);
            }
            _ => {}
        }
        if agent.queued > 0 {
            let held = match agent.hold.filter(|_| room.width > painter.pixels(440.0)) {
                Some(hold) => message!("held-because", count = agent.queued, why = words::hold(hold)),
                None => message!("held-count", count = agent.queued),
            };
            let label = Label::new(held, theme.accent).size(SMALL);
            self.paint_link(painter, room, Direction::Right, label, Some(Action::Compose));
        }
    }

    fn paint_link(
        &self,
        painter: &mut Painter<'_>,
        room: &mut Rect,
        side: Direction,
        label: Label,
        does: Option<Action>,
    ) {
        if let Some(action) = does {
            let rect = { *room }.cut(side, painter.width(&label));
            if painter.region(rect, Target::PaneAction(self.pane.id, action), Role::Button, action_label(action)) {
                painter.fill(painter.inset(rect, -5.0, 4.0), 5.0, painter.theme.highlight);
            }
        }
        painter.label(room, side, &label, 12.0);
    }
}
