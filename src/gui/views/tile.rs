//! The frame around a pane: border, title bar and scrollbar.

use accesskit::Role;

use super::{action_label, state};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::terminal::reader::Reader;
use crate::gui::widgets::button::icon_button;
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::gui::widgets::scrollbar::{self, Extent};
use crate::message;
use crate::model::action::Action;
use crate::model::layout::Viewport;
use crate::model::pane::{PaneInfo, State};
use crate::model::screen::Header;

pub const RADIUS: f32 = 8.0;

pub struct TileView<'frame> {
    pub frame: Rect,
    pub pane: &'frame PaneInfo,
    /// Missing until the first screen has come.
    pub reading: Option<(&'frame Reader, &'frame Header)>,
    pub focused: bool,
    pub zoomed: bool,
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

impl TileView<'_> {
    pub fn paint(&self, painter: &mut Painter<'_>, viewport: &Viewport) {
        let (theme, id, frame) = (painter.theme, self.pane.id, self.frame);
        let blocked = self.pane.state() == State::Blocked;
        let palette = self.reading.and_then(|(reader, _)| reader.palette()).map_or(&theme.palette, |palette| palette);
        let mut body = frame;
        let mut title = body.cut(Direction::Up, viewport.title_height);
        let title_fill = theme.palette.background.mix(theme.needs_you, if blocked { 0.14 } else { 0.0 });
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
    }

    fn paint_title(&self, painter: &mut Painter<'_>, title: Rect) {
        const BUTTONS: [(Icon, Action); 2] = [(Icon::Cross, Action::ClosePane), (Icon::Zoom, Action::Zoom)];
        let (theme, pane) = (painter.theme, self.pane);
        let mut room = painter.inset(title, 5.0, 0.0);
        let (icon, color) = state::pane_icon(pane, theme);
        let slot = painter.cut(&mut room, Direction::Left, 24.0);
        icon::paint(painter, slot, icon, color);
        painter.cut(&mut room, Direction::Left, 2.0);

        let targets = BUTTONS.map(|(_, action)| Target::PaneAction(pane.id, action));
        let pointed_at = targets.iter().chain([&Target::Title(pane.id)]).any(|target| painter.is_hovered(*target));
        if pointed_at || (self.focused && room.width > painter.pixels(300.0)) {
            for ((icon, action), target) in BUTTONS.into_iter().zip(targets) {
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

        // The state's word keeps its room, and a long name gives way.
        let word = Label::new(state::pane_word(pane), color);
        let kept = (painter.width(&word) + painter.pixels(10.0)).min(room.width * 3 / 5);
        room.width -= kept;
        let ink = if self.focused { theme.text } else { theme.text.mix(theme.dim, 0.4) };
        painter.label(&mut room, Direction::Left, &Label::new(state::name(pane), ink).strong(), 0.0);
        let program = Label::new(state::program(pane), theme.dim);
        if !program.text().is_empty() && painter.width(&program) + painter.pixels(8.0) <= room.width {
            painter.cut(&mut room, Direction::Left, 8.0);
            painter.label(&mut room, Direction::Left, &program, 0.0);
        }
        room.width += kept;
        painter.cut(&mut room, Direction::Left, 9.0);
        painter.label(&mut room, Direction::Left, &word, 9.0);
        let detail =
            if pane.exit.is_some() { Some(message!("exit-hint")) } else { pane.status.summary.message.clone() };
        painter.label(&mut room, Direction::Left, &Label::new(detail.unwrap_or_default(), theme.dim), 12.0);
        let folder = Label::new(state::folder_name(pane), theme.dim).size(SMALL);
        if painter.width(&folder) <= room.width {
            painter.label(&mut room, Direction::Right, &folder, 0.0);
        }
    }
}
