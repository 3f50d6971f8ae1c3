//! Reads the keys that a terminal sends, however its bytes are cut up.

const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Character(char),
    /// It is text, and never an answer or a command.
    Pasted(char),
    Enter,
    Backspace,
    ClearLine,
    Arrow,
    Escape,
    Interrupt,
    End,
}

#[derive(Default)]
pub struct Reader {
    unread: Vec<u8>,
    is_pasting: bool,
}

impl Reader {
    pub fn take(&mut self, bytes: &[u8]) -> Vec<Key> {
        self.unread.extend(bytes);
        let (mut keys, mut start) = (Vec::new(), 0);
        while let Some((length, key)) = first(&self.unread[start..], &mut self.is_pasting) {
            keys.extend(key);
            start += length;
        }
        self.unread.drain(..start);
        keys
    }
}

/// How many bytes the first key takes. `None` until it is whole.
fn first(bytes: &[u8], is_pasting: &mut bool) -> Option<(usize, Option<Key>)> {
    let key = match *bytes {
        [] => return None,
        [0x1b] if *is_pasting => return None,
        [0x1b, b'[', ref rest @ ..] => {
            let length = 3 + rest.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            let sequence = &bytes[..length];
            *is_pasting = sequence == PASTE_START || (*is_pasting && sequence != PASTE_END);
            return Some((length, (!*is_pasting && matches!(sequence, [_, _, b'A'..=b'D'])).then_some(Key::Arrow)));
        }
        [..0x20 | 0x7f, ..] if *is_pasting => Key::Pasted(' '),
        [0x1b, ..] => Key::Escape,
        [b'\r' | b'\n', ..] => Key::Enter,
        [0x08 | 0x7f, ..] => Key::Backspace,
        [0x03, ..] => Key::Interrupt,
        [0x04, ..] => Key::End,
        [0x15, ..] => Key::ClearLine,
        [..0x20, ..] => return Some((1, None)),
        [lead, ..] => {
            let length = if (0xc2..0xf5).contains(&lead) { lead.leading_ones() as usize } else { 1 };
            let character = str::from_utf8(bytes.get(..length)?).ok().and_then(|text| text.chars().next());
            let key = character.map(if *is_pasting { Key::Pasted } else { Key::Character });
            return Some((if key.is_some() { length } else { 1 }, key));
        }
    };
    Some((1, Some(key)))
}

#[cfg(test)]
mod tests {
    use super::Key::*;
    use super::*;

    #[test]
    fn a_paste_is_only_text_wherever_it_is_cut() {
        let bytes = "\x1b[200~1é\r\x03界\x1b[201~\ré".as_bytes();
        for cut in 2..bytes.len() {
            let mut reader = Reader::default();
            let keys = [reader.take(&bytes[..cut]), reader.take(&bytes[cut..])].concat();
            let pasted = "1é  界".chars().map(Pasted);
            assert_eq!(keys, pasted.chain([Enter, Character('é')]).collect::<Vec<_>>(), "cut at {cut}");
        }
    }

    #[test]
    fn no_noise_keeps_later_keys_from_being_read() {
        for seed in 0..500 {
            let (mut random, mut reader) = (fastrand::Rng::with_seed(seed), Reader::default());
            reader.take(&(0..40).map(|_| [0x1b, b'[', random.u8(..)][random.usize(..3)]).collect::<Vec<_>>());
            reader.take(b"aaaa");
            assert_eq!(reader.take(b"\x1b[B\x1b[3~x\x1b"), [Arrow, Character('x'), Escape], "seed {seed}");
        }
    }
}
