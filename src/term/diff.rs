//! What one client knows of a screen, and so which rows it needs.

use std::collections::VecDeque;

use super::surface::Surface;
use crate::model::screen::{Header, ScreenDiff};

/// One for each client that watches a terminal. A new one gets the whole screen.
#[derive(Debug, Default)]
pub struct Viewer {
    header: Option<Header>,
    /// A fingerprint of each row that the client has, moved just as `Screen::apply` moves the rows.
    rows: VecDeque<u64>,
}

impl Viewer {
    pub(super) fn update(&mut self, header: Header, surface: &mut Surface) -> Option<ScreenDiff> {
        let same_epoch = self.header.as_ref().filter(|known| known.epoch == header.epoch);
        let scrolled = same_epoch.and_then(|known| header.top.checked_sub(known.top)).unwrap_or(u64::MAX);
        self.rows.drain(..scrolled.min(self.rows.len() as u64) as usize);
        // A new viewer's client may still hold rows from an earlier one, so it is sent the blank rows too.
        let blank = surface.blank_fingerprint();
        self.rows.resize(header.size.rows.into(), if self.header.is_some() { blank } else { !blank });

        let changed = |(row, known): (usize, &mut u64)| Some((row as u16, surface.changed_row(row, known)?));
        let rows: Vec<_> = self.rows.iter_mut().enumerate().filter_map(changed).collect();
        if rows.is_empty() && self.header.as_ref() == Some(&header) {
            return None;
        }
        self.header = Some(header.clone());
        Some(ScreenDiff { header, rows, excerpt: false })
    }
}
