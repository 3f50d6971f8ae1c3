//! The rows that have left the screen, packed into blocks that are compressed when the pane is quiet.

mod pack;
pub mod reflow;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::line::Line;
use crate::model::screen::LineNumber;

/// Large enough for LZ4 to find its repeats, and small enough to unpack for one row.
const BLOCK_BYTES: usize = 32 * 1024;
/// A block ends while it still has room for any ordinary row, so that it is allocated once.
const FULL_BLOCK_BYTES: usize = BLOCK_BYTES - 1024;
/// The packed size that rows may have on average. A row of highlighted code takes about 100 bytes.
const MOST_BYTES_A_ROW: usize = 1024;
/// So that a short history can still hold the largest row.
const SMALLEST_BYTE_LIMIT: usize = 1024 * 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Block {
    first: LineNumber,
    bytes: Vec<u8>,
    /// The size before compression, if `bytes` is compressed.
    plain_size: Option<usize>,
}

impl Block {
    fn size(&self) -> usize {
        self.plain_size.unwrap_or(self.bytes.len())
    }

    fn plain(&self) -> Option<Cow<'_, [u8]>> {
        let Some(size) = self.plain_size else { return Some(Cow::Borrowed(&self.bytes)) };
        let plain = lz4_flex::block::decompress(&self.bytes, size);
        plain.inspect_err(|error| tracing::error!(%error, "a block of history is damaged")).ok().map(Cow::Owned)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    full: VecDeque<Block>,
    open: Block,
    /// The size of the full blocks before compression.
    full_bytes: usize,
    /// No row before this one is held.
    floor: LineNumber,
    end: LineNumber,
    limit: usize,
}

impl History {
    pub fn new(first: LineNumber, limit: usize) -> Self {
        Self { open: Block { first, ..Block::default() }, floor: first, end: first, limit, ..Self::default() }
    }

    pub fn lines(&self) -> Range<LineNumber> {
        self.floor.max(self.end.saturating_sub(self.limit as u64))..self.end
    }

    /// Returns the packed size.
    #[inline]
    pub fn push(&mut self, line: &Line) -> usize {
        if self.open.bytes.len() >= FULL_BLOCK_BYTES {
            self.close_block();
        }
        let before = self.open.bytes.len();
        pack::pack(line, &mut self.open.bytes);
        self.end += 1;
        self.open.bytes.len() - before
    }

    fn close_block(&mut self) {
        self.full_bytes += self.open.size();
        self.full.push_back(std::mem::replace(&mut self.open, Block { first: self.end, ..Block::default() }));
        self.drop_old_blocks();
        self.open.bytes.reserve_exact(BLOCK_BYTES);
    }

    fn drop_old_blocks(&mut self) {
        self.floor = self.lines().start;
        let most_bytes = self.limit.saturating_mul(MOST_BYTES_A_ROW).max(SMALLEST_BYTE_LIMIT);
        while let Some(oldest) = self.full.front() {
            let next = self.full.get(1).unwrap_or(&self.open).first;
            if next > self.floor && self.full_bytes <= most_bytes {
                break;
            }
            self.full_bytes -= oldest.size();
            self.floor = self.floor.max(next);
            self.full.pop_front();
        }
        if self.floor == self.end {
            self.clear();
        }
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.floor = self.lines().start;
        self.limit = limit;
        self.drop_old_blocks();
    }

    /// Line numbers go on counting.
    pub fn clear(&mut self) {
        *self = Self::new(self.end, self.limit);
    }

    /// Moves the rows from `line` on, and the others of its block, to a history of their own.
    pub fn split_off(&mut self, line: LineNumber) -> Self {
        self.close_block();
        let tail = self.full.split_off(self.block_of(line));
        let first = tail.front().map_or(self.end, |block| block.first);
        let moved_bytes = tail.iter().map(Block::size).sum();
        let floor = self.floor.max(first);
        let moved = Self { full: tail, full_bytes: moved_bytes, floor, ..Self::new(self.end, self.limit) };
        self.full_bytes -= moved_bytes;
        (self.end, self.open.first) = (floor, floor);
        moved
    }

    fn block_of(&self, line: LineNumber) -> usize {
        self.full.partition_point(|block| block.first <= line).saturating_sub(1)
    }

    /// Calls `visit` for each of these rows that is held, in order.
    pub fn read(&self, lines: Range<LineNumber>, mut visit: impl FnMut(LineNumber, &mut Line)) {
        let wanted = lines.start.max(self.lines().start)..lines.end.min(self.end);
        if wanted.is_empty() {
            return;
        }
        let mut line = Line::default();
        let blocks = self.full.range(self.block_of(wanted.start)..).chain([&self.open]);
        for block in blocks.take_while(|block| block.first < wanted.end) {
            let Some(bytes) = block.plain() else { continue };
            let (mut rest, mut number) = (&*bytes, block.first);
            while number < wanted.end && pack::unpack(&mut rest, &mut line).is_some() {
                if number >= wanted.start {
                    visit(number, &mut line);
                }
                number += 1;
            }
        }
    }

    pub fn compress(&mut self) {
        self.drop_old_blocks();
        for block in self.full.iter_mut().filter(|block| block.plain_size.is_none()) {
            block.plain_size = Some(block.bytes.len());
            // The copy is of the exact size, and fits the room that an earlier block has left.
            block.bytes = lz4_flex::block::compress(&block.bytes).as_slice().to_vec();
        }
        self.open.bytes.shrink_to_fit();
    }
}
