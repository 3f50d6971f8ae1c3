//! Draws the mailbox: the members at the left, the timeline, and the draft below it.

use accesskit::Role;

use super::letter::{self, LetterView};
use super::{Draft, Focus, Mailbox};
use crate::base::MessageId;
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::views::bus::frame::{self, GAP};
use crate::gui::views::bus::{Part, TeamContext};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::list::Entry;
use crate::gui::widgets::painter::{Label, Painter, ROW, SMALL};
use crate::gui::widgets::{scrollbar, sheet};
use crate::message;

impl Mailbox {
    pub fn paint(
        &mut self,
        painter: &mut Painter<'_>,
        mut room: Rect,
        team: TeamContext<'_>,
        draft: &mut Draft,
        has_keys: bool,
    ) {
        let (theme, focus) = (painter.theme, Some(self.focus).filter(|_| has_keys));
        let (shown, all) = (self.shown(team.session), self.letters.all.len());
        let summary = match shown.len() {
            shown if shown < all => Label::new(message!("bus-filtered", shown = shown, all = all), theme.accent),
            _ => Label::new(message!("mailbox-count", count = all), theme.dim),
        };
        frame::paint_head(painter, &mut room, team, (&mut self.filter, focus == Some(Focus::Filter)), summary, None);
        let side = room.cut(Direction::Left, (room.width / 4).min(painter.pixels(280.0)));
        painter.cut(&mut room, Direction::Left, GAP);
        self.paint_members(painter, side, team);
        paint_draft(painter, &mut room, team, draft, focus == Some(Focus::Draft));

        if self.letters.has_older {
            let mut row = painter.cut(&mut room, Direction::Up, ROW);
            let note = message!("mailbox-older", session = team.session.id.to_string());
            painter.label(&mut row, Direction::Left, &Label::new(note, theme.dim).size(SMALL), 0.0);
        }
        frame::paint_ground(painter, room, if focus == Some(Focus::Timeline) { theme.accent } else { theme.border });
        painter.region(room, Target::Bus(Part::Timeline), Role::Log, message!("mailbox-timeline"));
        match (shown.len(), all) {
            _ if team.known.revision.is_none() => {}
            (_, 0) => {
                sheet::paint_empty(painter, room, message!("mailbox-empty"), message!("mailbox-first-step"));
            }
            (0, _) => painter.label_centred(room, &Label::new(message!("mailbox-none-match"), theme.dim)),
            _ => self.paint_timeline(painter, painter.inset(room, 1.0, 4.0), team, &shown),
        }
    }

    fn paint_members(&mut self, painter: &mut Painter<'_>, rect: Rect, team: TeamContext<'_>) {
        let theme = painter.theme;
        frame::paint_ground(painter, rect, theme.border);
        painter.region(rect, Target::Panel, Role::ListBox, message!("mailbox-members"));
        let everyone = Entry {
            chosen: self.member.is_none(),
            icon: Some((Icon::Lines, theme.dim)),
            ..Entry::new(Label::new(message!("mailbox-all"), theme.text), Target::Bus(Part::Member(None)))
        };
        let members = team.session.members.iter().map(|member| {
            let (icon, color, word) = team.mark(member.pane);
            let unread = team.known.members.get(&member.pane).map(|it| it.unread).filter(|unread| *unread > 0);
            Entry {
                chosen: self.member == Some(member.pane),
                icon: Some((icon, color)),
                detail: Some(Label::new(word, color).size(SMALL)),
                trailing: unread.map(|count| Label::new(message!("mailbox-unread", count = count), theme.accent)),
                ..Entry::new(Label::new(&member.name, theme.text), Target::Bus(Part::Member(Some(member.pane))))
            }
        });
        let entries: Vec<_> = std::iter::once(everyone).chain(members).collect();
        self.members.paint(painter, painter.inset(rect, 0.0, 8.0), 26.0, Role::ListBoxOption, &entries);
    }

    fn paint_timeline(
        &mut self,
        painter: &mut Painter<'_>,
        mut view: Rect,
        team: TeamContext<'_>,
        shown: &[MessageId],
    ) {
        let (theme, row_height) = (painter.theme, painter.pixels(ROW).max(1));
        let track = painter.cut(&mut view, Direction::Right, 8.0);
        painter.cut(&mut view, Direction::Left, 7.0);
        self.scroll.visible = (view.height / row_height).max(1) as usize;
        let letters = &mut self.letters.all;
        let mut height =
            |place: usize| letters.get_mut(&shown[place]).map_or(1, |it| letter::height(painter, it, view.width));
        let ((first, mut skipped), extent) = self.scroll.settle(shown, track, &mut height);
        let (mut y, mut below) = (view.y, shown.len() - first);
        painter.clipped(view, |painter| {
            for id in &shown[first..] {
                let Some(letter) = letters.get_mut(id).filter(|_| y + row_height < view.bottom()) else { break };
                let chosen = self.chosen == Some(*id);
                LetterView { team, filter: &self.filter, id: *id, chosen }.paint(painter, letter, view, y, skipped);
                y += (letter::height(painter, letter, view.width) - std::mem::take(&mut skipped)) as i32 * row_height;
                (self.scroll.last, below) = (Some(*id), below - 1);
            }
        });
        let hovered = painter.region(track, Target::DocumentBar, Role::ScrollBar, message!("mailbox-timeline"));
        scrollbar::paint(painter, track, extent, hovered);
        if below > 0 && !self.scroll.follows() {
            let (text, target) = (message!("mailbox-newer", count = below), Target::Bus(Part::Follow));
            let button = Button::filled(theme, theme.accent, text, None, target);
            let button = Button { icon: Some((Icon::Chevron(Direction::Down), theme.window)), ..button };
            painter.cut(&mut view, Direction::Down, 6.0);
            let row = painter.cut(&mut view, Direction::Down, 26.0);
            painter.raise();
            sheet::paint_centred(painter, row, &[button]);
        }
    }
}

/// Takes its room off the bottom. It grows with its lines.
fn paint_draft(painter: &mut Painter<'_>, room: &mut Rect, team: TeamContext<'_>, draft: &mut Draft, focused: bool) {
    let theme = painter.theme;
    let mut row = painter.cut(room, Direction::Down, 28.0);
    painter.cut(room, Direction::Down, GAP);
    let rows = draft.field.text().split('\n').take(6).count().max(2);
    let field =
        room.cut(Direction::Down, (painter.pixels(ROW) * rows as i32 + painter.pixels(17.0)).min(room.height / 2));
    painter.cut(room, Direction::Down, GAP);
    let name = draft.to.name(team.session);
    let placeholder = message!("mailbox-placeholder", name = &name);
    draft.field.paint_area(painter, field, &placeholder, Target::Bus(Part::Draft), focused);

    let (key, target) = (Some(message!("key-enter")), Target::Bus(Part::Send));
    Button::filled(theme, theme.accent, message!("composer-send"), key, target).paint(
        painter,
        &mut row,
        Direction::Right,
    );
    let (key, target) = (Some(message!("mailbox-to-key")), Target::Bus(Part::Recipient));
    let to = Button::plain(theme, message!("mailbox-to", name = name), key, target);
    Button { icon: Some((Icon::Chevron(Direction::Down), theme.dim)), ..to }.paint(painter, &mut row, Direction::Left);
    painter.cut(&mut row, Direction::Left, 6.0);
    let note = match &draft.problem {
        Some(problem) => Label::new(problem, theme.failed),
        None => Label::new(message!("mailbox-note"), theme.dim),
    };
    painter.label(&mut row, Direction::Left, &note.size(SMALL), 0.0);
}
