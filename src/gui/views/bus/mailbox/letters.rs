//! A team's newest messages, with the copies of one broadcast as one letter.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use foldhash::HashMap;

use crate::base::{MessageId, PaneId, Time};
use crate::gui::views::bus::harmless;
use crate::model::mail::{Kind, Message, Progress};

const MOST_LETTERS: usize = 5000;
const MOST_COPIES: usize = 100_000;
const MOST_BYTES: usize = 16 << 20;
/// The copies of a broadcast are stored within this time, and among this many letters.
const TOGETHER: Duration = Duration::from_secs(2);
const NEIGHBOURS: usize = 64;

pub struct Receipt {
    id: MessageId,
    pub pane: PaneId,
    pub to: String,
    pub progress: Progress,
}

pub struct Letter {
    pub kind: Kind,
    pub from: String,
    pub text: String,
    pub images: usize,
    pub sent: Time,
    /// One for each recipient.
    pub receipts: Vec<Receipt>,
    pub unfolded: bool,
    /// Whether the filter's words occur, once that is known.
    pub passes: Option<bool>,
    /// The width that its rows are for, and their bytes.
    pub wrapped: Option<(i32, Vec<Range<usize>>)>,
}

#[derive(Default)]
pub struct Letters {
    /// By their first copies.
    pub all: BTreeMap<MessageId, Letter>,
    /// The team has messages from before these.
    pub has_older: bool,
    owners: HashMap<MessageId, MessageId>,
    bytes: usize,
    /// The newest letter that was dropped.
    dropped: Option<MessageId>,
}

impl Letters {
    pub fn take(&mut self, message: Message) {
        let Message { id, pane, kind, from, to, text, images, sent, progress, .. } = message;
        if let Some(letter) = self.owners.get(&id).and_then(|owner| self.all.get_mut(owner)) {
            return letter.receipts.iter_mut().filter(|it| it.id == id).for_each(|it| it.progress = progress);
        }
        if Some(id) <= self.dropped {
            return;
        }
        let (text, receipt) = (harmless(text.trim_end()), Receipt { id, pane, to, progress });
        let mut recent = self.all.range_mut(..id).rev().take(NEIGHBOURS);
        let same = recent.find(|(_, it)| (it.kind, &it.from, it.images, &it.text) == (kind, &from, images, &text));
        match same.filter(|(_, it)| sent.since(it.sent) <= TOGETHER && it.receipts.iter().all(|it| it.pane != pane)) {
            Some((owner, letter)) => {
                letter.receipts.push(receipt);
                self.owners.insert(id, *owner);
            }
            None => {
                self.bytes += text.len();
                let (receipts, (unfolded, passes, wrapped)) = (vec![receipt], Default::default());
                self.all.insert(id, Letter { kind, from, text, images, sent, receipts, unfolded, passes, wrapped });
                self.owners.insert(id, id);
            }
        }
        while (self.all.len() > MOST_LETTERS || self.bytes > MOST_BYTES || self.owners.len() > MOST_COPIES)
            && let Some((_, oldest)) = self.all.pop_first()
        {
            (self.bytes, self.has_older) = (self.bytes - oldest.text.len(), true);
            for receipt in &oldest.receipts {
                self.owners.remove(&receipt.id);
                self.dropped = self.dropped.max(Some(receipt.id));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_the_newest_within_its_limits() {
        let (mut letters, mut random) = (Letters::default(), fastrand::Rng::with_seed(1));
        let message = |id: u32, text: String| Message {
            id: MessageId(id),
            pane: PaneId(id % 7),
            kind: Kind::Mail,
            from: "lead".into(),
            to: "dev".into(),
            text,
            images: 0,
            sent: Time(id.into()),
            progress: Progress::Queued,
            hold: None,
        };
        for id in 1..=20_000 {
            let length = if random.u32(..400) == 0 { 1 << 19 } else { 1 };
            letters.take(message(id, format!("{} {}", id / 3, "x".repeat(length))));
            assert!(letters.all.len() <= MOST_LETTERS && letters.bytes <= MOST_BYTES);
        }
        // News of a message that was dropped does not bring it back.
        letters.take(message(1, "late".into()));
        assert!(letters.all.values().all(|letter| letter.text != "late"));
        assert_eq!(letters.bytes, letters.all.values().map(|letter| letter.text.len()).sum::<usize>());
        assert_eq!(letters.owners.len(), letters.all.values().map(|letter| letter.receipts.len()).sum::<usize>());
        assert!(letters.has_older && letters.owners.contains_key(&MessageId(20_000)));
    }
}
