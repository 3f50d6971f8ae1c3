//! The first-run screen: what Muster is for, the agent CLIs that it found, and three ways to begin.

use accesskit::Role;

use super::action_keys;
use crate::base::geometry::{Direction, Rect, Size};
use crate::config::Keymap;
use crate::gui::target::Target;
use crate::gui::text::Face;
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::list::{self, Entry};
use crate::gui::widgets::painter::{BODY, Label, Painter, ROW, SMALL};
use crate::message;
use crate::model::action::Action;
use crate::model::agent::AgentOffer;

const WIDTH: f32 = 640.0;
const MARGIN: f32 = 22.0;
const TITLE: f32 = 32.0;
const TEXT: f32 = 50.0;
const BUTTONS: f32 = 32.0;
const HEADING: f32 = 38.0;
const AGENT: f32 = 24.0;
const FOOT: f32 = 30.0;
/// With more, the last row counts the rest.
const MOST_AGENTS: usize = 8;

pub struct Welcome<'frame> {
    pub offers: &'frame [AgentOffer],
    pub keymap: &'frame Keymap,
    pub close: Target,
    pub foot: String,
}

impl Welcome<'_> {
    pub fn size(&self, painter: &Painter<'_>, room: Rect) -> Size {
        let agents = AGENT * self.offers.len().min(MOST_AGENTS) as f32;
        let height = painter.pixels(1.5 * MARGIN + TITLE + TEXT + BUTTONS + HEADING + agents + FOOT);
        Size { width: painter.pixels(WIDTH).min(room.width - painter.pixels(24.0)), height }
    }

    pub fn paint(&self, painter: &mut Painter<'_>, frame: Rect) {
        let (theme, title) = (painter.theme, message!("welcome-title"));
        painter.panel(frame, Role::Region, title.clone());
        let mut room = painter.inset(frame, MARGIN, 0.0);
        painter.cut(&mut room, Direction::Up, MARGIN - 4.0);
        let mut head = painter.cut(&mut room, Direction::Up, TITLE);
        icon_button(painter, &mut head, Direction::Right, Icon::Cross, self.close, message!("close"));
        icon::paint_in(painter, &mut head, Icon::Logo, theme.accent, 10.0);
        painter.label(&mut head, Direction::Left, &Label::new(title, theme.text).size(17.0).strong(), 0.0);
        let (mut area, text) = (painter.cut(&mut room, Direction::Up, TEXT + 4.0), message!("welcome-text"));
        for bytes in painter.wrap(&text, (Face::Plain, BODY), area.width).into_iter().take(2) {
            let mut line = painter.cut(&mut area, Direction::Up, ROW);
            painter.label(&mut line, Direction::Left, &Label::new(text[bytes].trim_end(), theme.dim), 0.0);
        }
        let row = painter.cut(&mut room, Direction::Up, BUTTONS);
        self.paint_buttons(painter, row);
        self.paint_agents(painter, &mut room);
        let mut foot = painter.cut(&mut room, Direction::Up, FOOT + 4.0);
        painter.label(&mut foot, Direction::Left, &Label::new(&self.foot, theme.dim).size(SMALL), 0.0);
    }

    fn paint_buttons(&self, painter: &mut Painter<'_>, mut row: Rect) {
        let (theme, any) = (painter.theme, self.offers.iter().any(|offer| offer.program.is_some()));
        // With no agent installed, only the demo can run.
        let first = if any { Action::NewSession } else { Action::Demo };
        let mut buttons = steps().map(|(action, _, label)| {
            let (key, target) = (action_keys(self.keymap, action), Target::Action(action));
            match action == first {
                true => Button::filled(theme, theme.accent, label, key, target),
                false => Button::plain(theme, label, key, target),
            }
        });
        if buttons.iter().map(|button| button.width(painter) + painter.pixels(6.0)).sum::<i32>() > row.width {
            buttons.iter_mut().for_each(|button| button.key = None);
        }
        painter.clipped(row, |painter| buttons.iter().for_each(|it| it.paint(painter, &mut row, Direction::Left)));
    }

    fn paint_agents(&self, painter: &mut Painter<'_>, room: &mut Rect) {
        let theme = painter.theme;
        painter.cut(room, Direction::Up, HEADING - 26.0);
        let heading = painter.cut(room, Direction::Up, 26.0);
        let entry = Entry::heading(&message!("welcome-agents"), theme.dim);
        list::paint_entry(painter, painter.inset(heading, -8.0, 0.0), Role::Heading, &entry);
        let mut offers: Vec<_> = self.offers.iter().collect();
        offers.sort_by_key(|offer| offer.program.is_none());
        let shown = if offers.len() > MOST_AGENTS { MOST_AGENTS - 1 } else { offers.len() };
        for offer in &offers[..shown] {
            let (icon, ink, about) = match &offer.program {
                Some(_) => ((Icon::Tick, theme.done), theme.text, message!("welcome-found")),
                None => {
                    ((Icon::Ring, theme.dim), theme.dim, offer.fault.as_ref().unwrap_or(&offer.install_hint).clone())
                }
            };
            let mut row = painter.cut(room, Direction::Up, AGENT);
            painter.region(
                row,
                Target::Panel,
                Role::ListItem,
                message!("field-value", field = &offer.label, value = &about),
            );
            icon::paint_in(painter, &mut row, icon.0, icon.1, 8.0);
            let mut name = painter.cut(&mut row, Direction::Left, 140.0);
            painter.label(&mut name, Direction::Left, &Label::new(&offer.label, ink), 0.0);
            painter.label(&mut row, Direction::Left, &Label::new(about, theme.dim).size(SMALL), 0.0);
        }
        if offers.len() > shown {
            let mut row = painter.cut(room, Direction::Up, AGENT);
            let more = message!("welcome-more", count = offers.len() - shown);
            painter.label(&mut row, Direction::Left, &Label::new(more, theme.dim).size(SMALL), 0.0);
        }
    }
}

/// The ways to begin, which the sidebar offers too.
pub fn steps() -> [(Action, Icon, String); 3] {
    [
        (Action::NewSession, Icon::Plus, message!("launch-title")),
        (Action::NewTeam, Icon::Plus, message!("launch-team-title")),
        (Action::Demo, Icon::Chevron(Direction::Right), message!("welcome-demo")),
    ]
}
