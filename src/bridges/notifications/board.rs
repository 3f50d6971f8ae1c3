//! Decides which notifications are on the desktop. Pure: the time is passed in.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::base::PaneId;

/// News waits this long for more, and in case it is taken back, as a prompt is that a rule answers.
const GATHERING: Duration = Duration::from_millis(500);
/// Between two showings.
const PAUSE: Duration = Duration::from_secs(3);
const MOST_LINES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Need,
    Failed,
    Done,
    /// A program's own notification.
    Message,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct News {
    pub pane: PaneId,
    pub kind: Kind,
    /// What the user knows the pane by.
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CardId(u64);

/// One notification.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    pub summary: String,
    pub lines: Vec<String>,
    /// It does not expire.
    pub stays: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Show(CardId, Card),
    /// Only if it is still up.
    Amend(CardId, Card),
    Withdraw(CardId),
}

/// A pane has at most one piece of news that waits, and is on at most one card.
#[derive(Default)]
pub struct Board {
    /// Oldest first, as on each card.
    waiting: Vec<News>,
    due: Option<Instant>,
    last_showing: Option<Instant>,
    cards: BTreeMap<CardId, Vec<News>>,
    last_card: u64,
}

impl Board {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.cards.is_empty()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.due.filter(|_| !self.waiting.is_empty())
    }

    pub fn add(&mut self, news: News, now: Instant) {
        // Agents announce in their own words what their state has just said.
        let has_need = self.cards.values().flatten().any(|old| old.pane == news.pane && old.kind == Kind::Need);
        let has_state = self.waiting.iter().any(|old| old.pane == news.pane && old.kind != Kind::Message);
        if news.kind == Kind::Message && (has_need || has_state) {
            return;
        }
        if self.waiting.is_empty() {
            self.due = Some(now + GATHERING).max(self.last_showing.map(|last| last + PAUSE));
        }
        self.waiting.retain(|old| old.pane != news.pane);
        self.waiting.push(news);
    }

    /// Gives news that still waits its latest words.
    pub fn reword(&mut self, news: News) {
        if let Some(old) = self.waiting.iter_mut().find(|old| (old.pane, old.kind) == (news.pane, news.kind)) {
            *old = news;
        }
    }

    pub fn take_back(&mut self, is_over: impl Fn(&News) -> bool) -> Vec<Change> {
        self.waiting.retain(|news| !is_over(news));
        let mut changes = Vec::new();
        self.cards.retain(|id, all| {
            if all.extract_if(.., |news| is_over(news)).count() > 0 {
                changes.push(if all.is_empty() { Change::Withdraw(*id) } else { Change::Amend(*id, card(all)) });
            }
            !all.is_empty()
        });
        changes
    }

    /// Needs get a card apart from the rest, so that no amount of other news hides one.
    pub fn show_due(&mut self, now: Instant) -> Vec<Change> {
        if self.deadline().is_none_or(|due| now < due) {
            return Vec::new();
        }
        let waiting = std::mem::take(&mut self.waiting);
        let mut changes = self.take_back(|old| waiting.iter().any(|news| news.pane == old.pane));
        let (needs, mut rest): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|news| news.kind == Kind::Need);
        rest.sort_by_key(|news| news.kind != Kind::Failed);
        for all in [rest, needs].into_iter().filter(|all| !all.is_empty()) {
            self.last_card += 1;
            changes.push(Change::Show(CardId(self.last_card), card(&all)));
            self.cards.insert(CardId(self.last_card), all);
        }
        self.last_showing = Some(now);
        changes
    }

    /// The pane that a click leads to.
    pub fn pane_of(&self, card: CardId) -> Option<PaneId> {
        Some(self.cards.get(&card)?.first()?.pane)
    }
}

fn headline(News { kind, name, .. }: &News) -> String {
    match kind {
        Kind::Need => format!("{name} needs you"),
        Kind::Failed => format!("{name} failed"),
        Kind::Done => format!("{name} is done"),
        Kind::Message => name.clone(),
    }
}

fn card(all: &[News]) -> Card {
    let count = |kind| all.iter().filter(|news| news.kind == kind).count();
    let stays = count(Kind::Need) > 0;
    if let [news] = all {
        return Card {
            summary: headline(news),
            lines: news.text.lines().take(MOST_LINES).map(String::from).collect(),
            stays,
        };
    }
    let words = [
        (Kind::Need, "needs you", "need you"),
        (Kind::Failed, "failed", "failed"),
        (Kind::Done, "is done", "are done"),
        (Kind::Message, "has a message", "have messages"),
    ];
    let counts = words.into_iter().filter_map(|(kind, one, many)| match count(kind) {
        0 => None,
        1 => Some(format!("1 {one}")),
        count => Some(format!("{count} {many}")),
    });
    let line = |news: &News| match news.text.lines().next() {
        Some(text) => format!("{}: {text}", headline(news)),
        None => headline(news),
    };
    let more = (all.len() > MOST_LINES).then(|| format!("and {} more", all.len() - MOST_LINES));
    let lines = all.iter().take(MOST_LINES).map(line).chain(more).collect();
    Card { summary: counts.collect::<Vec<_>>().join(", "), lines, stays }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn news(pane: u32, kind: Kind) -> News {
        News { pane: PaneId(pane), kind, name: format!("p{pane}"), text: "why".into() }
    }

    #[test]
    fn a_burst_is_one_card_for_needs_and_one_for_the_rest() {
        let (mut board, start) = (Board::default(), Instant::now());
        (1..=7).for_each(|pane| board.add(news(pane, Kind::Done), start));
        for (pane, kind) in [(8, Kind::Need), (9, Kind::Failed), (10, Kind::Need), (8, Kind::Message)] {
            board.add(news(pane, kind), start + GATHERING / 2);
        }
        assert_eq!(board.show_due(start + GATHERING / 2), []);
        let [Change::Show(_, rest), Change::Show(id, needs)] = &board.show_due(start + GATHERING)[..] else { panic!() };
        assert_eq!(
            (&*rest.summary, &*rest.lines[0], &*rest.lines[5]),
            ("1 failed, 7 are done", "p9 failed: why", "and 3 more")
        );
        assert_eq!((&*needs.summary, needs.stays, rest.stays), ("2 need you", true, false));
        assert_eq!(board.pane_of(*id), Some(PaneId(8)));

        let left = Card { summary: "p10 needs you".into(), lines: vec!["why".into()], stays: true };
        assert_eq!(board.take_back(|news| news.pane.0 == 8), [Change::Amend(*id, left)]);
        assert_eq!(board.take_back(|news| news.pane.0 == 10), [Change::Withdraw(*id)]);
        assert_eq!(board.deadline(), None);
    }

    #[test]
    fn no_need_is_lost_or_late_and_showings_keep_apart() {
        for seed in 0..200 {
            let (mut random, mut board, mut now) = (fastrand::Rng::with_seed(seed), Board::default(), Instant::now());
            let (mut needs, mut up, mut last) = (BTreeMap::new(), BTreeSet::new(), None);
            for _ in 0..200 {
                now += Duration::from_millis(random.u64(0..700));
                let mut changes = board.show_due(now);
                if changes.iter().any(|change| matches!(change, Change::Show(..))) {
                    assert!(last.replace(now).is_none_or(|last| now - last >= PAUSE), "seed {seed}");
                }
                let (pane, step) = (random.u32(0..6), random.usize(0..5));
                let kind = [Kind::Message, Kind::Need, Kind::Done, Kind::Failed].get(step).copied();
                if kind != Some(Kind::Message) {
                    changes.extend(board.take_back(|news| news.pane.0 == pane));
                    needs.remove(&pane);
                }
                kind.into_iter().for_each(|kind| board.add(news(pane, kind), now));
                needs.extend((kind == Some(Kind::Need)).then_some((pane, now)));
                for change in changes {
                    assert!(match change {
                        Change::Show(id, _) => up.insert(id),
                        Change::Amend(id, _) => up.contains(&id),
                        Change::Withdraw(id) => up.remove(&id),
                    });
                }
                assert!(up.iter().eq(board.cards.keys()) && up.len() <= 6, "seed {seed}");
                for (pane, since) in &needs {
                    let is_up = board.cards.values().flatten().any(|each| *each == news(*pane, Kind::Need));
                    assert!(is_up || now - *since < PAUSE, "seed {seed}");
                }
            }
        }
    }
}
