//! What the board and the mailbox share: the head with the team and the filter, banners, and having no team.

use accesskit::Role;

use super::{Filter, Part, TeamContext, teams};
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::views::{action_keys, action_verb, sessions, tile};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{BODY, Label, Painter};
use crate::gui::widgets::sheet;
use crate::message;
use crate::model::action::Action;
use crate::model::color::Rgb;

pub const GAP: f32 = 6.0;

/// A rounded ground, as a pane has.
pub fn paint_ground(painter: &mut Painter<'_>, rect: Rect, border: Rgb) {
    painter.fill(rect, tile::RADIUS, painter.theme.palette.background);
    painter.outline(rect, tile::RADIUS, border);
}

/// Takes the head and any banner off the top of the room.
pub fn paint_head(
    painter: &mut Painter<'_>,
    room: &mut Rect,
    team: TeamContext<'_>,
    (filter, filtering): (&mut Filter, bool),
    summary: Label,
    button: Option<Button>,
) {
    let (theme, mirror) = (painter.theme, team.window.mirror);
    let mut head = painter.cut(room, Direction::Up, 30.0);
    painter.cut(room, Direction::Up, GAP);
    button.inspect(|button| button.paint(painter, &mut head, Direction::Right));
    let well = head.cut(Direction::Right, painter.pixels(240.0).min(head.width / 3));
    painter.well(well, filtering);
    let (inside, target) = (painter.inset(well, 9.0, 1.0), Target::Bus(Part::Filter));
    filter.field.paint(painter, inside, &message!("bus-filter"), BODY, target, filtering);
    painter.cut(&mut head, Direction::Right, 12.0);

    let name = Button {
        label: Label::new(team.session.title(), theme.text).strong(),
        icon: Some((Icon::Chevron(Direction::Down), theme.dim)),
        key: None,
        fill: theme.window.mix(theme.highlight, 0.5),
        target: Target::Action(Action::ChooseTeam),
    };
    let mut slot = head.cut(Direction::Left, name.width(painter).min(head.width * 3 / 5));
    name.paint(painter, &mut slot, Direction::Left);
    painter.cut(&mut head, Direction::Left, 12.0);
    let workspace = sessions::workspace_name(mirror, team.session.workspace);
    painter.label(&mut head, Direction::Left, &Label::new(workspace, theme.dim), 16.0);
    painter.label(&mut head, Direction::Left, &summary, 0.0);

    if let Some(problem) = &team.known.problem {
        let retry = Button::plain(theme, message!("bus-retry"), None, Target::Bus(Part::Retry));
        paint_banner(painter, room, (Icon::Cross, theme.failed), message!("bus-unread"), problem.clone(), &retry);
    }
    let is_paused = |pane| team.known.members.get(&pane).is_some_and(|presence| presence.paused);
    let paused: Vec<_> = team.session.members.iter().filter(|it| is_paused(it.pane)).map(|it| &*it.name).collect();
    if !paused.is_empty() {
        let (keys, target) =
            (action_keys(&mirror.settings.keymap, Action::ResumeTeam), Target::Action(Action::ResumeTeam));
        let resume = Button::filled(theme, theme.needs_you, message!("bus-resume"), keys, target);
        let title = message!("bus-paused", names = paused.join(", "));
        paint_banner(painter, room, (Icon::Pause, theme.needs_you), title, message!("bus-paused-why"), &resume);
    }
}

fn paint_banner(
    painter: &mut Painter<'_>,
    room: &mut Rect,
    (icon, color): (Icon, Rgb),
    title: String,
    text: String,
    button: &Button,
) {
    let banner = painter.cut(room, Direction::Up, 40.0);
    painter.cut(room, Direction::Up, GAP);
    painter.wash(banner, tile::RADIUS, color, 0.14);
    painter.outline(banner, tile::RADIUS, color.mix(painter.theme.window, 0.35));
    painter.region(banner, Target::Panel, Role::Alert, format!("{title} {text}"));
    let mut inside = painter.inset(banner, 6.0, 6.0);
    button.paint(painter, &mut inside, Direction::Right);
    painter.cut(&mut inside, Direction::Left, 8.0);
    icon::paint_in(painter, &mut inside, icon, color, 8.0);
    painter.label(&mut inside, Direction::Left, &Label::new(title, color).strong(), 10.0);
    painter.label(&mut inside, Direction::Left, &Label::new(text, painter.theme.text), 0.0);
}

/// `purpose` says what the page is for.
pub fn paint_no_team(painter: &mut Painter<'_>, area: Rect, mirror: &Mirror, purpose: String) {
    let theme = painter.theme;
    let is_native = sessions::current(mirror).is_some_and(|it| it.team.is_some() && it.bus_team().is_none());
    let title = if is_native { message!("bus-native") } else { message!("bus-no-team") };
    let (keys, target) = (action_keys(&mirror.settings.keymap, Action::NewTeam), Target::Action(Action::NewTeam));
    let mut buttons = vec![Button::filled(theme, theme.accent, message!("bus-start-team"), keys, target)];
    if teams(mirror).next().is_some() {
        let (label, key) = (action_verb(Action::ChooseTeam), Some(message!("bus-team-key")));
        buttons.push(Button::plain(theme, label, key, Target::Action(Action::ChooseTeam)));
    } else {
        buttons.push(Button::plain(theme, action_verb(Action::Demo), None, Target::Action(Action::Demo)));
    }
    let row = sheet::paint_empty(painter, area, title, purpose);
    sheet::paint_centred(painter, row, &buttons);
}
