//! A whole terminal as bytes, so that another process can take over its program.

use serde::{Deserialize, Serialize};

use super::Terminal;
use super::emulator::{Emulator, State};
use super::parser::Parser;
use super::surface::{SavedSurface, Surface};
use crate::model::color::Palette;

/// Rises with any change to a type that a snapshot holds.
const VERSION: u32 = 1;
const MAGIC: &[u8] = b"muster terminal\n";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RestoreError {
    #[error("this is not a terminal snapshot")]
    Foreign,
    #[error("the terminal snapshot has version {0}, and this program reads version {VERSION}")]
    Version(u32),
    #[error("the terminal snapshot is damaged")]
    Damaged,
}

#[derive(Serialize, Deserialize)]
struct Snapshot {
    parser: Parser,
    state: State,
    surface: SavedSurface,
    /// Those not taken yet: the program waits for them.
    replies: Vec<u8>,
}

impl Terminal {
    /// Holds everything but the palette and the events that are not taken yet.
    pub fn snapshot(&mut self) -> Vec<u8> {
        let Emulator { state, surface, outbox, .. } = &mut self.emulator;
        let (parser, state, replies) = (self.parser.clone(), state.clone(), outbox.replies.clone());
        let body = postcard::to_stdvec(&Snapshot { parser, state, surface: surface.save(), replies })
            .expect("plain data can be written to memory");
        [MAGIC, &VERSION.to_le_bytes(), &checksum(&body), &body].concat()
    }

    pub fn restore(bytes: &[u8], scrollback: usize, palette: Palette) -> Result<Self, RestoreError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(RestoreError::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(RestoreError::Damaged)?;
        if *version != VERSION.to_le_bytes() {
            return Err(RestoreError::Version(u32::from_le_bytes(*version)));
        }
        let intact = rest.split_first_chunk().filter(|(sum, body)| **sum == checksum(body));
        let (_, body) = intact.ok_or(RestoreError::Damaged)?;
        let Snapshot { parser, state, surface, replies } =
            postcard::from_bytes(body).map_err(|_| RestoreError::Damaged)?;
        let mut emulator = Emulator::from_parts(Surface::restore(surface, scrollback), state, palette);
        emulator.outbox.replies = replies;
        Ok(Self { parser, emulator })
    }
}

/// FNV-1a. The hashers at hand do not promise the same value in another build.
fn checksum(bytes: &[u8]) -> [u8; 8] {
    let step = |sum: u64, byte: &u8| (sum ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step).to_le_bytes()
}
