//! Recognises a style sequence by its bytes. They are most of what an agent or a highlighter writes, they come from a
//! theme of a few dozen, and reading their digits costs a mispredicted branch a number.

use super::Emulator;
use super::style::Restyle;
use crate::term::parser::Sequence;

/// Holds a true colour with several attributes. Longer sequences are parsed each time.
const KEY_BYTES: usize = 32;
/// Enough that a theme's styles seldom share a slot, in 7 KB.
const SLOTS: usize = 128;

/// A sequence after its `ESC [`, then zeros.
type Key = [u64; KEY_BYTES / 8];

pub struct StyleCache(Box<[(Key, Restyle); SLOTS]>);

impl Default for StyleCache {
    fn default() -> Self {
        Self(Box::new([(Key::default(), Restyle::NOTHING); SLOTS]))
    }
}

impl Emulator {
    /// Applies the style sequence that `bytes` continues after its `ESC [`, and returns its length. Gives `None` for
    /// all that the parser has to read itself.
    #[inline(always)]
    pub fn quick_style(&mut self, bytes: &[u8]) -> Option<usize> {
        let window = bytes.first_chunk::<KEY_BYTES>()?;
        let (mut key, (words, _)) = (Key::default(), window.as_chunks());
        for (index, word) in words.iter().enumerate() {
            key[index] = u64::from_le_bytes(*word);
            // Final bytes have this bit, and parameters lack it.
            let letters = key[index] & 0x4040_4040_4040_4040;
            if letters != 0 {
                let end = 8 * index + letters.trailing_zeros() as usize / 8;
                key[index] &= letters ^ (letters - 1);
                return (window[end] == b'm' && self.restyle(key, &window[..end])).then_some(end + 1);
            }
        }
        None
    }

    /// Returns false where `parameters` holds something else.
    #[inline(always)]
    fn restyle(&mut self, key: Key, parameters: &[u8]) -> bool {
        let mixed = key.iter().fold(0u64, |mixed, word| mixed.rotate_left(13) ^ word);
        let slot = &mut self.styles.0[(mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize];
        if slot.0.iter().zip(key).fold(0, |difference, (known, word)| difference | (known ^ word)) != 0 {
            let Some(restyle) = parse(parameters) else { return false };
            *slot = (key, restyle);
        }
        slot.1.apply(self.surface.pen());
        true
    }
}

#[inline(never)]
fn parse(parameters: &[u8]) -> Option<Restyle> {
    Sequence::of_parameters(parameters).map(|sequence| Restyle::of(&sequence))
}
