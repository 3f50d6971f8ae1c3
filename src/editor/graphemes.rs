//! Grapheme boundaries in a rope, found from the text nearby whatever the length of the line.

use ropey::Rope;
use unicode_segmentation::{GraphemeCursor, GraphemeIncomplete};

/// The next boundary, or the end.
pub(super) fn after(text: &Rope, offset: usize) -> usize {
    search(text, offset, GraphemeCursor::next_boundary).unwrap_or(text.len_bytes())
}

/// The previous boundary, or the start.
pub(super) fn before(text: &Rope, offset: usize) -> usize {
    search(text, offset, GraphemeCursor::prev_boundary).unwrap_or(0)
}

/// The nearest boundary at or before any offset.
pub(super) fn floor(text: &Rope, offset: usize) -> usize {
    let offset = text.char_to_byte(text.byte_to_char(offset.min(text.len_bytes())));
    if is_boundary(text, offset) { offset } else { before(text, offset) }
}

/// The nearest boundary at or after the start of a character.
pub(super) fn ceiling(text: &Rope, offset: usize) -> usize {
    if is_boundary(text, offset) { offset } else { after(text, offset) }
}

fn is_boundary(text: &Rope, offset: usize) -> bool {
    search(text, offset, GraphemeCursor::is_boundary)
}

/// Hands the cursor the pieces of the rope that it asks for, until it has an answer.
fn search<T>(
    text: &Rope,
    offset: usize,
    ask: impl Fn(&mut GraphemeCursor, &str, usize) -> Result<T, GraphemeIncomplete>,
) -> T {
    let mut cursor = GraphemeCursor::new(offset, text.len_bytes(), true);
    let (mut chunk, mut start, ..) = text.chunk_at_byte(offset);
    loop {
        match ask(&mut cursor, chunk, start) {
            Ok(answer) => return answer,
            Err(GraphemeIncomplete::NextChunk) => (chunk, start, ..) = text.chunk_at_byte(start + chunk.len()),
            Err(GraphemeIncomplete::PrevChunk) => (chunk, start, ..) = text.chunk_at_byte(start - 1),
            Err(GraphemeIncomplete::PreContext(end)) => {
                let (context, context_start, ..) = text.chunk_at_byte(end - 1);
                cursor.provide_context(&context[..end - context_start], context_start);
            }
            Err(GraphemeIncomplete::InvalidOffset) => unreachable!("the chunk holds the cursor"),
        }
    }
}
