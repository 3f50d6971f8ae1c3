//! Every session in one table, archived and removed ones too, to filter, mark and change many at once.

use std::collections::BTreeSet;

use accesskit::Role;
use foldhash::HashMap;

use super::{Context, action_keys, action_verb, sessions, words};
use crate::base::SessionId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::{Command, Target};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Document, Tone};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::list::{self, List};
use crate::gui::widgets::painter::{BODY, Label, Painter, SMALL};
use crate::gui::widgets::sheet;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::action::Action;
use crate::model::session::{Phase, Session, Usage};

const ROW_HEIGHT: f32 = 28.0;
/// The other actions are in the menu.
const BUTTONS: std::ops::RangeInclusive<Action> = Action::InterruptSession..=Action::PurgeSession;

pub struct Overview {
    pub field: TextField,
    /// By its id, so that a change of the list never moves the choice to another session.
    pub chosen: Option<SessionId>,
    pub marked: BTreeSet<SessionId>,
    pub usage: HashMap<SessionId, Usage>,
    pub list: List,
    pub details: Document,
    /// The filter, and what matched it. Rows stay while their states change.
    filtered: Option<(String, Vec<SessionId>)>,
}

/// The actions that make sense for some of these sessions, the harmless ones first.
pub fn actions(mirror: &Mirror, ids: &[SessionId]) -> Vec<Action> {
    let any = |test: fn(&Session) -> bool| ids.iter().filter_map(|id| mirror.sessions.get(id)).any(test);
    let (open, present) = (any(|it| it.phase == Phase::Open), any(|it| !matches!(it.phase, Phase::Removed { .. })));
    let (removed, one) = (any(|it| matches!(it.phase, Phase::Removed { .. })), ids.len() == 1);
    let all = [
        (Action::Transcript, one),
        (Action::Compose, one && open),
        (Action::PinSession, open),
        (Action::RenameSession, one),
        (Action::SetApprovals, present),
        (Action::AddAgent, one && open && !any(|it| it.team.is_some())),
        (Action::AddMember, one && open && any(|it| it.team.is_some())),
        (Action::SwitchWorktree, one && open),
        (Action::InterruptSession, open),
        (Action::SleepSession, open),
        (Action::ResumeSession, present),
        (Action::ArchiveSession, open),
        (Action::RemoveSession, present),
        (Action::RestoreSession, removed || any(sessions::is_missing)),
        (Action::PurgeSession, removed),
    ];
    all.into_iter().filter_map(|(action, applies)| applies.then_some(action)).collect()
}

impl Overview {
    pub fn new(filter: &str, chosen: Option<SessionId>) -> Self {
        let (marked, usage, list, details, filtered) = Default::default();
        Self { field: TextField::new(filter), chosen, marked, usage, list, details, filtered }
    }

    /// The open ones come first. Every word of the filter must be in a session's row.
    pub fn shown(&mut self, mirror: &Mirror) -> Vec<SessionId> {
        let filter = self.field.text().to_lowercase();
        let kept = self.filtered.take().filter(|(text, _)| *text == filter);
        let refiltered = kept.is_none();
        let mut shown = kept.map(|(_, shown)| shown).unwrap_or_else(|| {
            let closed = mirror.sessions.values().rev().filter(|session| session.phase != Phase::Open);
            let mut all = sessions::in_order(mirror);
            all.extend(closed.map(|session| session.id));
            all.retain(|id| filter.is_empty() || matches(mirror, &mirror.sessions[id], &filter));
            all
        });
        shown.retain(|id| mirror.sessions.contains_key(id));
        // What is out of sight is not acted on.
        self.marked = shown.iter().copied().filter(|id| self.marked.contains(id)).collect();
        let first = shown.first().copied().filter(|_| refiltered);
        self.chosen = self.chosen.filter(|id| shown.contains(id)).or(first);
        self.filtered = Some((filter, shown.clone()));
        shown
    }

    /// For when a session is new.
    pub fn refresh(&mut self) {
        self.filtered = None;
    }

    pub fn step(&mut self, by: isize, mirror: &Mirror) {
        let shown = self.shown(mirror);
        let place = shown.iter().position(|id| Some(*id) == self.chosen);
        self.chosen = shown.get(place.map_or(0, |place| list::step(place, by, shown.len()))).copied();
    }

    pub fn toggle(&mut self, session: SessionId) {
        if !self.marked.remove(&session) {
            self.marked.insert(session);
        }
    }

    pub fn toggle_all(&mut self, mirror: &Mirror) {
        let shown = self.shown(mirror);
        self.marked = if self.marked.len() == shown.len() { BTreeSet::new() } else { shown.into_iter().collect() };
    }

    /// The marked ones, or else the chosen one.
    pub fn subjects(&mut self, mirror: &Mirror) -> Vec<SessionId> {
        self.shown(mirror);
        if self.marked.is_empty() { self.chosen.into_iter().collect() } else { self.marked.iter().copied().collect() }
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, busy: bool) {
        let (theme, mirror) = (painter.theme, context.mirror);
        let (shown, subjects) = (self.shown(mirror), self.subjects(mirror));
        let frame = sheet::place(painter, 1080.0, 760.0);
        let mut room = sheet::paint_head(painter, frame, &message!("sessions-title"), &self.totals(mirror));
        if mirror.sessions.is_empty() {
            let row = sheet::paint_empty(painter, room, message!("sessions-none"), message!("sessions-none-text"));
            let (key, target) =
                (action_keys(&mirror.settings.keymap, Action::NewSession), Target::Action(Action::NewSession));
            let button = Button::filled(theme, theme.accent, message!("launch-title"), key, target);
            return sheet::paint_centred(painter, row, &[button]);
        }
        let usual = actions(mirror, &subjects).into_iter().filter(|action| BUTTONS.contains(action));
        let mut buttons: Vec<_> =
            usual.map(|action| Button::plain(theme, action_verb(action), None, Target::Action(action))).collect();
        let key = Some(message!("sessions-menu-key"));
        buttons.push(Button::plain(theme, message!("sessions-menu"), key, Target::Command(Command::Menu)));
        buttons.reverse();
        let keys = match self.marked.len() {
            _ if busy => Label::new(message!("sessions-busy"), theme.working),
            0 => Label::new(message!("sessions-keys"), theme.dim),
            count => Label::new(message!("sessions-marked", count = count), theme.accent),
        };
        sheet::paint_foot(painter, &mut room, &buttons, &keys);

        let chosen = self.chosen.and_then(|id| mirror.sessions.get(&id));
        self.details.show(chosen.map(|session| details(session, context)).unwrap_or_default());
        let mut details = room.cut(Direction::Down, painter.pixels(74.0).min(room.height / 4));
        painter.rule(&mut details, Direction::Up);
        self.details.paint(painter, painter.inset(details, 4.0, 6.0), message!("sessions-title"));

        let field = painter.cut(&mut room, Direction::Up, 32.0);
        let field = painter.inset(field, sheet::MARGIN, 0.0);
        painter.well(field, true);
        let invitation = message!("sessions-filter");
        self.field.paint(painter, painter.inset(field, 9.0, 1.0), &invitation, BODY, Target::Field(0), true);
        let head = painter.cut(&mut room, Direction::Up, 34.0);
        let names = ["session", "workspace", "branch", "state", "cpu", "memory"];
        let names =
            names.map(|name| Label::new(message!(&format!("column-{name}")).to_uppercase(), theme.dim).size(10.5));
        let all = (Target::Command(Command::MarkAll), !shown.is_empty() && self.marked.len() == shown.len());
        let head = Rect { y: head.y + painter.pixels(3.0), ..painter.inset(head, 8.0, 0.0) };
        paint_row(painter, head, all, None, names.map(Label::strong));
        if shown.is_empty() {
            painter.label_centred(room, &Label::new(message!("palette-nothing"), theme.dim));
        }
        let place = shown.iter().position(|id| Some(*id) == self.chosen);
        for (index, row) in self.list.rows(painter, room, ROW_HEIGHT, shown.len(), place) {
            let (id, session) = (shown[index], &mirror.sessions[&shown[index]]);
            list::paint_ground(painter, row, Target::Listed(id), Role::Row, session.title(), place == Some(index));
            let small = |text: String| Label::new(text, theme.dim).size(SMALL);
            let usage = self.usage.get(&id).filter(|usage| usage.processes > 0);
            let cells = [
                Label::new(session.title(), if session.phase == Phase::Open { theme.text } else { theme.dim }),
                small(sessions::workspace_name(mirror, session.workspace).into()),
                small(words::site(&session.checkouts)),
                sessions::word(mirror, session, theme).size(SMALL),
                small(usage.map(|usage| format!("{:.0}%", usage.cpu)).unwrap_or_default()),
                small(usage.map(|usage| words::bytes(usage.memory_bytes)).unwrap_or_default()),
            ];
            paint_row(painter, row, (Target::Mark(id), self.marked.contains(&id)), Some((mirror, session)), cells);
        }
    }

    fn totals(&self, mirror: &Mirror) -> String {
        let open = mirror.sessions.values().filter(|session| session.phase == Phase::Open).count();
        let kept = mirror.sessions.values().map(|session| match session.phase {
            Phase::Removed { kept_bytes, .. } => kept_bytes,
            _ => 0,
        });
        let (kept, memory) = (kept.sum(), self.usage.values().map(|usage| usage.memory_bytes).sum());
        let parts = [
            Some(message!("sessions-open", count = open)),
            (memory > 0).then(|| message!("sessions-memory", size = words::bytes(memory))),
            (kept > 0).then(|| message!("sessions-kept", size = words::bytes(kept))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

fn agents(session: &Session) -> String {
    let names = session.members.iter().map(|member| {
        let choice = &member.choice;
        let parts = [Some(&choice.agent), choice.model.as_ref(), choice.effort.as_ref(), choice.mode.as_ref()];
        parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" ")
    });
    // Replicas would say the same many times.
    let mut counts = std::collections::BTreeMap::<String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let counted = counts.into_iter().map(|(name, count)| if count == 1 { name } else { format!("{name} ×{count}") });
    let profile = session.team.as_ref().map(|team| message!("sessions-team", profile = &team.profile));
    profile.into_iter().chain(counted).collect::<Vec<_>>().join(", ")
}

fn matches(mirror: &Mirror, session: &Session, filter: &str) -> bool {
    let (workspace, state) =
        (sessions::workspace_name(mirror, session.workspace), sessions::word(mirror, session, &mirror.settings.theme));
    let row = [session.title(), workspace, &words::site(&session.checkouts), state.text(), &agents(session)]
        .join(" ")
        .to_lowercase();
    filter.split_whitespace().all(|word| row.contains(word))
}

fn details(session: &Session, context: &Context<'_>) -> Vec<Block> {
    let levels = words::approvals(context.mirror.settings.approvals.level);
    let level = levels.into_iter().find(|(level, ..)| *level == session.approvals).map(|(_, name, _)| name);
    let age = words::age(context.time.since(session.created));
    let about = message!("sessions-about", agents = agents(session), level = level.unwrap_or_default(), age = age);
    let paths = |paths: &mut dyn Iterator<Item = &std::path::PathBuf>| {
        paths.map(|path| words::path(path, context.home)).collect::<Vec<_>>().join(", ")
    };
    let folders = paths(&mut session.checkouts.iter().map(|checkout| &checkout.path));
    let mut blocks = vec![Block::prose(Tone::Plain, folders), Block::prose(Tone::Dim, about)];
    if let Phase::Removed { dropped, .. } = &session.phase
        && !dropped.is_empty()
    {
        blocks.push(Block::prose(Tone::Dim, message!("sessions-dropped", paths = paths(&mut dropped.iter()))));
    }
    blocks
}

fn paint_row(
    painter: &mut Painter<'_>,
    mut row: Rect,
    (target, marked): (Target, bool),
    session: Option<(&Mirror, &Session)>,
    [title, workspace, site, state, cpu, memory]: [Label; 6],
) {
    let theme = painter.theme;
    let slot = painter.cut(&mut row, Direction::Left, 32.0);
    let hovered = painter.region(slot, target, Role::CheckBox, title.text().to_owned());
    let color = if marked { theme.accent } else { theme.dim.mix(theme.surface, if hovered { 0.0 } else { 0.4 }) };
    icon::paint(painter, slot, Icon::Checkbox(marked), color);
    painter.cut(&mut row, Direction::Right, 8.0);
    let roomy = row.width > painter.pixels(640.0);
    let columns = [
        (memory, 66.0, Direction::Right, true),
        (cpu, 44.0, Direction::Right, true),
        (state, 150.0, Direction::Left, true),
        (site, 150.0, Direction::Left, roomy),
        (workspace, 110.0, Direction::Left, roomy),
    ];
    for (label, width, side, _) in columns.into_iter().filter(|(.., shown)| *shown) {
        let mut cell = painter.cut(&mut row, Direction::Right, width);
        painter.cut(&mut cell, Direction::Left, 10.0);
        painter.label(&mut cell, side, &label, 0.0);
    }
    if let Some((mirror, session)) = session {
        let (icon, color) = sessions::icon(mirror, session, theme);
        icon::paint_in(painter, &mut row, icon, color, 8.0);
        if session.pinned {
            icon::paint_in(painter, &mut row, Icon::Pin, theme.dim, 5.0);
        }
    }
    painter.label(&mut row, Direction::Left, &title, 0.0);
}
