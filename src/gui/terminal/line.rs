//! Wrapped rows joined into one line, in which words and links can be found.

use std::ops::Range;

use super::reader::Reader;
use crate::model::query::{Position, Span};
use crate::model::screen::{LineNumber, Screen};

/// How many wrapped rows on each side are joined. This bounds the work of a click on an endless line.
const REACH: u64 = 64;
/// Paths, addresses and identifiers stay whole.
const SEPARATORS: &str = "\"'`()[]{}<>,;|│";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub address: String,
    pub span: Span,
}

struct Placed {
    bytes: Range<usize>,
    span: Span,
    /// An index into `Line::addresses`.
    link: Option<usize>,
}

pub struct Line {
    text: String,
    cells: Vec<Placed>,
    addresses: Vec<String>,
    pub rows: Range<LineNumber>,
}

impl Line {
    pub fn around(reader: &Reader, screen: &Screen, number: LineNumber) -> Self {
        let wraps = |line: &LineNumber| reader.row(screen, *line).is_some_and(|row| row.wrapped);
        let first = (number.saturating_sub(REACH)..number).rev().take_while(wraps).last().unwrap_or(number);
        let last = (number..number + REACH).take_while(wraps).last().map_or(number, |line| line + 1);
        let mut joined = Self { text: String::new(), cells: Vec::new(), addresses: Vec::new(), rows: first..last + 1 };
        for (line, row) in (first..=last).filter_map(|line| Some((line, reader.row(screen, line)?))) {
            for cell in row.cells() {
                let link = row.link(cell.style).map(|address| {
                    if joined.addresses.last().is_none_or(|last| last != address) {
                        joined.addresses.push(address.to_owned());
                    }
                    joined.addresses.len() - 1
                });
                let [start, end] = [cell.column, cell.column + cell.width - 1].map(|column| Position { line, column });
                let bytes = joined.text.len()..joined.text.len() + cell.text.len();
                joined.text.push_str(cell.text);
                joined.cells.push(Placed { bytes, span: Span { start, end }, link });
            }
        }
        joined
    }

    fn index_of(&self, position: Position) -> Option<usize> {
        let index = self.cells.partition_point(|cell| cell.span.end < position);
        self.cells.get(index).filter(|cell| cell.span.start <= position).map(|_| index)
    }

    /// Both halves of a wide character.
    pub fn cell_at(&self, position: Position) -> Span {
        self.index_of(position).map_or(Span { start: position, end: position }, |index| self.cells[index].span)
    }

    fn is_word(&self, cell: &Placed) -> bool {
        !self.text[cell.bytes.clone()].starts_with(|first: char| first.is_whitespace() || SEPARATORS.contains(first))
    }

    pub fn words(&self) -> impl DoubleEndedIterator<Item = Span> {
        self.cells.split(|cell| !self.is_word(cell)).filter_map(span_of)
    }

    pub fn word_at(&self, position: Position) -> Span {
        self.words().find(|word| (word.start..=word.end).contains(&position)).unwrap_or_else(|| self.cell_at(position))
    }

    /// OSC 8 links first, then addresses in the text.
    pub fn links(&self) -> Vec<Link> {
        let marked = self.cells.chunk_by(|left, right| left.link == right.link).filter_map(|cells| {
            Some(Link { address: self.addresses[cells.first()?.link?].clone(), span: span_of(cells)? })
        });
        let mut finder = linkify::LinkFinder::new();
        let written = finder.kinds(&[linkify::LinkKind::Url]).links(&self.text).filter_map(|found| {
            let index = |offset: usize| self.cells.partition_point(|cell| cell.bytes.start < offset);
            let cells = &self.cells[index(found.start())..index(found.end())];
            let span = span_of(cells).filter(|_| cells.iter().all(|cell| cell.link.is_none()))?;
            Some(Link { address: found.as_str().to_owned(), span })
        });
        marked.chain(written).collect()
    }

    pub fn link_at(&self, position: Position) -> Option<Link> {
        self.links().into_iter().find(|link| (link.span.start..=link.span.end).contains(&position))
    }
}

fn span_of(cells: &[Placed]) -> Option<Span> {
    Some(Span { start: cells.first()?.span.start, end: cells.last()?.span.end })
}

/// The addresses on the page, the lowest first, each once.
pub fn visible_links(reader: &Reader, screen: &Screen) -> Vec<String> {
    let (mut number, mut addresses) = (reader.page_first, Vec::new());
    while number < reader.page_first + reader.page.len() as u64 {
        let line = Line::around(reader, screen, number);
        for link in line.links() {
            addresses.retain(|address| *address != link.address);
            addresses.insert(0, link.address);
        }
        number = line.rows.end;
    }
    addresses
}

/// Any program can print a link, so only those that a browser or a mail program takes are opened. Others, such as
/// `file:`, could start a program.
pub fn is_safe_to_open(address: &str) -> bool {
    let starts_with =
        |scheme: &&str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    ["http://", "https://", "mailto:"].iter().any(starts_with) && !address.contains(char::is_control)
}
