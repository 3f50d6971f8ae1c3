//! Cuts a program's output into runs of text, controls and escape sequences. It knows nothing of their meaning, holds
//! a bounded amount, and gives the same pieces wherever the input is cut.

use serde::{Deserialize, Serialize};

use super::emulator::Emulator;

const BELL: u8 = 0x07;
const CANCEL: u8 = 0x18;
const SUBSTITUTE: u8 = 0x1a;
const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;

const MOST_PARAMETERS: usize = 32;
/// The work limit is checked between runs, and on a narrow, tall screen every other character scrolls.
const LONGEST_RUN: usize = 1024;
/// Four times the largest status report.
const LONGEST_STRING: usize = 16 * 1024;
/// OSC 52 carries 3 MB of text in this much base64.
const LONGEST_CLIPBOARD_STRING: usize = 4 * 1024 * 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum State {
    #[default]
    Ground,
    /// Within a UTF-8 character.
    Character,
    Escape,
    Parameters,
    /// Past a control sequence's parameters.
    Intermediates,
    OperatingSystemCommand,
    DeviceControl,
    /// An APC, PM or SOS string, or a DCS that is too long.
    IgnoredString,
    /// An OSC that is too long. Unlike other strings it also ends at a bell.
    IgnoredCommand,
}

/// The parts of an escape or control sequence before its final byte.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sequence {
    values: [u16; MOST_PARAMETERS],
    /// How many separators have been read.
    last: usize,
    /// Bit n is set where a colon follows parameter n.
    pub colons: u32,
    /// One of `<=>?`, or zero.
    pub marker: u8,
    pub intermediate: u8,
    malformed: bool,
}

impl Sequence {
    /// Gives `None` unless these bytes are all parameters.
    pub fn of_parameters(bytes: &[u8]) -> Option<Self> {
        let mut sequence = Self::default();
        (sequence.read_parameters(bytes, 0) == bytes.len() && sequence.last < MOST_PARAMETERS).then_some(sequence)
    }

    /// Never empty: a parameter that is left out is zero.
    #[inline]
    pub fn parameters(&self) -> &[u16] {
        &self.values[..=self.last % MOST_PARAMETERS]
    }

    #[inline]
    pub fn get(&self, index: usize) -> u16 {
        self.parameters().get(index).copied().unwrap_or(0)
    }

    /// A count or a position, for which zero means one.
    #[inline]
    pub fn count(&self, index: usize) -> usize {
        self.get(index).max(1).into()
    }

    #[inline]
    fn clear(&mut self) {
        (self.values[0], self.last, self.colons) = (0, 0, 0);
        (self.marker, self.intermediate, self.malformed) = (0, 0, false);
    }

    /// Reads digits and separators, and returns the index of the first other byte.
    #[inline]
    fn read_parameters(&mut self, bytes: &[u8], mut at: usize) -> usize {
        let mut last = self.last;
        let mut value = u32::from(self.values[last % MOST_PARAMETERS]);
        while let Some(&byte) = bytes.get(at) {
            match byte.wrapping_sub(b'0') {
                digit @ 0..=9 => value = (value * 10 + u32::from(digit)).min(u16::MAX.into()),
                separator @ (10 | 11) => {
                    self.values[last % MOST_PARAMETERS] = value as u16;
                    self.colons |= u32::from(separator == 10) << (last % MOST_PARAMETERS);
                    (last, value) = (last.wrapping_add(1), 0);
                }
                _ => break,
            }
            at += 1;
        }
        self.values[last % MOST_PARAMETERS] = value as u16;
        self.last = last;
        at
    }

    fn add_intermediate(&mut self, byte: u8) {
        self.malformed |= self.intermediate != 0;
        self.intermediate = byte;
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parser {
    state: State,
    sequence: Sequence,
    /// The start of a character or of a string.
    unfinished: Vec<u8>,
}

impl Parser {
    pub fn is_in_string(&self) -> bool {
        use State::*;
        matches!(self.state, OperatingSystemCommand | DeviceControl | IgnoredString | IgnoredCommand)
    }

    /// Returns how many bytes it took before the emulator's turn was over.
    pub fn advance(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            at = match self.state {
                State::Ground => self.ground(emulator, bytes, at),
                State::Character => at + usize::from(self.character(emulator, byte)),
                State::Parameters => self.parameters(emulator, bytes, at),
                State::Escape | State::Intermediates => {
                    self.sequence_byte(emulator, byte);
                    at + 1
                }
                _ => at + self.string(emulator, &bytes[at..]),
            };
            if at > 0 && emulator.turn_is_over() {
                break;
            }
        }
        at
    }

    fn ground(&mut self, emulator: &mut Emulator, bytes: &[u8], mut at: usize) -> usize {
        while let Some(&byte) = bytes.get(at) {
            if byte == ESCAPE {
                let Some(rest) = bytes[at + 1..].strip_prefix(b"[") else {
                    self.sequence.clear();
                    self.state = State::Escape;
                    return at + 1;
                };
                if let Some(length) = emulator.quick_style(rest) {
                    at += 2 + length;
                    continue;
                }
                self.sequence.clear();
                self.state = State::Parameters;
                at = self.parameters(emulator, bytes, at + 2);
            } else if byte < b' ' || byte == DELETE {
                emulator.control(byte);
                at += 1;
            } else {
                at += self.text(emulator, &bytes[at..bytes.len().min(at + LONGEST_RUN)]);
            }
            if self.state != State::Ground || emulator.turn_is_over() {
                break;
            }
        }
        at
    }

    /// Prints up to the next control, and returns how many bytes that took.
    #[inline]
    fn text(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let length = text_length::<true>(bytes);
        if bytes.get(length).is_some_and(|byte| !byte.is_ascii()) {
            return self.unicode_text(emulator, bytes);
        }
        // SAFETY: `text_length` has found these bytes to be ASCII.
        emulator.surface.print_ascii(unsafe { str::from_utf8_unchecked(&bytes[..length]) });
        length
    }

    #[inline(never)]
    fn unicode_text(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let run = &bytes[..text_length::<false>(bytes)];
        if let Ok(text) = simdutf8::basic::from_utf8(run) {
            emulator.surface.print(text);
            return run.len();
        }
        let mut chunks = run.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            emulator.surface.print(chunk.valid());
            match chunk.invalid() {
                // A lone byte in this range is an eight-bit control, which UTF-8 terminals do not obey.
                [] | [0x80..=0x9f] => {}
                start @ [0xc2..=0xf4, ..] if chunks.peek().is_none() => {
                    self.unfinished.extend_from_slice(start);
                    self.state = State::Character;
                }
                _ => emulator.surface.print("\u{fffd}"),
            }
        }
        run.len()
    }

    /// Returns whether the byte belongs to the unfinished character.
    fn character(&mut self, emulator: &mut Emulator, byte: u8) -> bool {
        self.unfinished.push(byte);
        let text = match str::from_utf8(&self.unfinished) {
            Err(error) if error.error_len().is_none() => return true,
            result => result.ok(),
        };
        let belongs = text.is_some();
        emulator.surface.print(text.unwrap_or("\u{fffd}"));
        self.unfinished.clear();
        self.state = State::Ground;
        belongs
    }

    #[inline(always)]
    fn parameters(&mut self, emulator: &mut Emulator, bytes: &[u8], at: usize) -> usize {
        let at = self.sequence.read_parameters(bytes, at);
        let Some(&byte) = bytes.get(at) else { return at };
        if (b'@'..=b'~').contains(&byte) {
            self.end_control_sequence(emulator, byte);
        } else {
            self.sequence_byte(emulator, byte);
        }
        at + 1
    }

    #[inline(always)]
    fn end_control_sequence(&mut self, emulator: &mut Emulator, last_byte: u8) {
        self.state = State::Ground;
        if !self.sequence.malformed && self.sequence.last < MOST_PARAMETERS {
            emulator.control_sequence(&self.sequence, last_byte);
        }
    }

    /// Any byte of a sequence but its parameters.
    fn sequence_byte(&mut self, emulator: &mut Emulator, byte: u8) {
        let sequence = &mut self.sequence;
        match (self.state, byte) {
            (_, CANCEL | SUBSTITUTE) => self.state = State::Ground,
            (_, ESCAPE) => {
                sequence.clear();
                self.state = State::Escape;
            }
            (_, ..b' ') => emulator.control(byte),
            (_, DELETE..) => {}
            (State::Escape, b' '..=b'/') => sequence.add_intermediate(byte),
            (State::Escape, _) => self.end_escape(emulator, byte),
            (_, b' '..=b'/') => {
                sequence.add_intermediate(byte);
                self.state = State::Intermediates;
            }
            (State::Parameters, b'<'..=b'?') if sequence.marker == 0 && sequence.parameters() == [0] => {
                sequence.marker = byte;
            }
            (_, b'0'..=b'?') => sequence.malformed = true,
            (_, b'@'..=b'~') => self.end_control_sequence(emulator, byte),
        }
    }

    fn end_escape(&mut self, emulator: &mut Emulator, byte: u8) {
        self.state = match (self.sequence.intermediate, byte) {
            (0, b'[') => State::Parameters,
            (0, b']') => State::OperatingSystemCommand,
            (0, b'P') => State::DeviceControl,
            (0, b'X' | b'^' | b'_') => State::IgnoredString,
            _ if self.sequence.malformed => State::Ground,
            (intermediate, _) => {
                emulator.escape(intermediate, byte);
                State::Ground
            }
        };
    }

    /// Takes a string up to and with its next control, and returns how many bytes that was.
    fn string(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let length = text_length::<false>(bytes);
        self.keep(&bytes[..length]);
        let is_command = matches!(self.state, State::OperatingSystemCommand | State::IgnoredCommand);
        let byte = match bytes.get(length) {
            Some(&byte @ (ESCAPE | CANCEL | SUBSTITUTE)) => byte,
            Some(&BELL) if is_command => BELL,
            Some(_) => return length + 1,
            None => return length,
        };
        let string = std::mem::take(&mut self.unfinished);
        match (self.state, byte) {
            (State::OperatingSystemCommand, BELL) => emulator.operating_system_command(&string, "\x07"),
            (State::OperatingSystemCommand, ESCAPE) => emulator.operating_system_command(&string, "\x1b\\"),
            (State::DeviceControl, ESCAPE) => emulator.device_control(&string),
            _ => {}
        }
        self.sequence.clear();
        self.state = if byte == ESCAPE { State::Escape } else { State::Ground };
        length + 1
    }

    fn keep(&mut self, bytes: &[u8]) {
        let is_clipboard = self.unfinished.iter().chain(bytes).take(3).eq(b"52;");
        let (limit, past_limit) = match self.state {
            State::OperatingSystemCommand if is_clipboard => (LONGEST_CLIPBOARD_STRING, State::IgnoredCommand),
            State::OperatingSystemCommand => (LONGEST_STRING, State::IgnoredCommand),
            State::DeviceControl => (LONGEST_STRING, State::IgnoredString),
            _ => return,
        };
        if self.unfinished.len() + bytes.len() <= limit {
            self.unfinished.extend_from_slice(bytes);
        } else {
            (self.state, self.unfinished) = (past_limit, Vec::new());
        }
    }
}

/// How many bytes come before the first control, or with `ASCII` before the first that is not printable ASCII.
#[inline]
fn text_length<const ASCII: bool>(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // The top bit of each byte says whether it is below a space or is DELETE, leaving its own top bit aside.
        let low = word & (ONES * 0x7f);
        let controls = !(low + ONES * 0x60) | (low + ONES);
        let stops = if ASCII { controls | word } else { controls & !word } & (ONES * 0x80);
        if stops != 0 {
            return index * 8 + stops.trailing_zeros() as usize / 8;
        }
    }
    let is_text = |byte: &&u8| (b' '..DELETE).contains(*byte) || (!ASCII && !byte.is_ascii());
    words.len() * 8 + tail.iter().take_while(is_text).count()
}
