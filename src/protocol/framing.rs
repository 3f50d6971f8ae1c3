//! Messages as frames: a little-endian `u32` length, then that many bytes of postcard.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Far above any real paste, history or picture.
pub const LARGEST_PAYLOAD: usize = 256 << 20;
const LARGEST_FRAME: usize = LARGEST_PAYLOAD + 1024;
const LONGEST_HELLO: usize = 4096;
const PREFIX: usize = size_of::<u32>();
/// Most messages are far smaller, and each connection keeps a buffer of this size.
const SMALLEST_READ: usize = 16 << 10;
/// More than a socket holds.
const LARGEST_READ: usize = 1 << 20;

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    let mut frame = Vec::with_capacity(256);
    frame.extend([0; PREFIX]);
    let mut frame = postcard::to_extend(message, frame).context("cannot encode a message")?;
    let length = checked(frame.len() - PREFIX)? as u32;
    frame[..PREFIX].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

fn checked(length: usize) -> Result<usize> {
    let limit = LARGEST_PAYLOAD >> 20;
    ensure!(length <= LARGEST_FRAME, "a message of {length} bytes is over the limit of {limit} MiB");
    Ok(length)
}

/// Collects bytes until they make a whole message. It grows with what arrives, not with what a length promises.
#[derive(Default)]
pub struct Decoder {
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

/// What one read gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filled {
    /// The source may hold more.
    Full,
    Drained,
    End,
}

impl Decoder {
    pub fn fill(&mut self, mut source: impl Read) -> io::Result<Filled> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        let wanted = self.end + self.end.clamp(SMALLEST_READ, LARGEST_READ);
        if self.buffer.len() < wanted {
            self.buffer.resize(wanted, 0);
        }
        let count = match source.read(&mut self.buffer[self.end..]) {
            // This is how a socket ends whose peer left something unread.
            Err(error) if error.kind() == ErrorKind::ConnectionReset => 0,
            result => result?,
        };
        self.end += count;
        Ok(match count {
            0 => Filled::End,
            _ if self.end == self.buffer.len() => Filled::Full,
            _ => Filled::Drained,
        })
    }

    /// The bytes that have arrived and are not yet taken.
    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The opening line of JSON, once it is whole.
    pub fn greeting<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let Some(length) = memchr::memchr(b'\n', self.pending()) else {
            ensure!(self.pending().len() <= LONGEST_HELLO, "the other side's hello has no end");
            return Ok(None);
        };
        let greeting = serde_json::from_slice(&self.pending()[..length]).context("the other side is not Muster")?;
        self.consume(length + 1);
        Ok(Some(greeting))
    }

    /// The size of the next frame, once it is whole.
    pub fn whole_frame(&self) -> Result<Option<usize>> {
        let Some((prefix, rest)) = self.pending().split_first_chunk() else { return Ok(None) };
        let length = checked(u32::from_le_bytes(*prefix) as usize)?;
        Ok((length <= rest.len()).then_some(PREFIX + length))
    }

    /// The next message, once it is whole.
    pub fn message<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let Some(size) = self.whole_frame()? else { return Ok(None) };
        let message = postcard::from_bytes(&self.pending()[PREFIX..size])
            .context("cannot decode a message; are the daemon and this program different builds?")?;
        self.consume(size);
        Ok(Some(message))
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
        if self.start > LARGEST_READ {
            // One large message does not keep its memory for the life of the connection.
            self.buffer = self.pending().to_vec();
            (self.start, self.end) = (0, self.buffer.len());
        }
    }
}

/// Bytes that wait, in order, for a destination that does not block.
#[derive(Default)]
pub struct Backlog {
    chunks: VecDeque<Vec<u8>>,
    /// How much of the first chunk is written.
    written: usize,
    bytes: usize,
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    pub fn push(&mut self, chunk: Vec<u8>) {
        self.bytes += chunk.len();
        match self.chunks.back_mut() {
            // Small chunks are joined, so that their count costs neither memory nor writes.
            Some(last) if last.len() + chunk.len() <= SMALLEST_READ => last.extend(chunk),
            _ if chunk.is_empty() => {}
            _ => self.chunks.push_back(chunk),
        }
    }

    /// Writes until nothing is left or the destination would block.
    pub fn flush(&mut self, mut destination: impl Write) -> io::Result<()> {
        while let Some(chunk) = self.chunks.front() {
            let count = match destination.write(&chunk[self.written..]) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => count,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            };
            self.bytes -= count;
            self.written += count;
            if self.written < chunk.len() {
                break;
            }
            self.chunks.pop_front();
            self.written = 0;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::hello::{self, Hello, Intent};

    /// Takes a few bytes at a time, and often none.
    struct Narrow<'a>(&'a mut Vec<u8>, &'a mut fastrand::Rng);

    impl Write for Narrow<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if self.1.bool() {
                return Err(ErrorKind::WouldBlock.into());
            }
            self.0.write(&bytes[..self.1.usize(1..=bytes.len())])
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn messages_survive_being_cut_anywhere() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let sent: Vec<String> = (0..20).map(|at| at.to_string().repeat((1 << random.u32(..17)) - 1)).collect();
            let (mut backlog, mut wire) = (Backlog::default(), Vec::new());
            backlog.push(hello::encode(&Hello::new(Intent::Talk)).unwrap());
            for message in &sent {
                backlog.push(encode(message).unwrap());
                backlog.flush(Narrow(&mut wire, &mut random)).unwrap();
            }
            while !backlog.is_empty() {
                backlog.flush(Narrow(&mut wire, &mut random)).unwrap();
            }

            let (mut decoder, mut source) = (Decoder::default(), wire.as_slice());
            let (mut greeting, mut received) = (None::<Hello>, Vec::<String>::new());
            while decoder.fill((&mut source).take(1 << random.u32(..18))).unwrap() != Filled::End {
                greeting = greeting.or_else(|| decoder.greeting().unwrap());
                received.extend(std::iter::from_fn(|| greeting.as_ref().and_then(|_| decoder.message().unwrap())));
            }
            assert_eq!(greeting, Some(Hello::new(Intent::Talk)), "seed {seed}");
            assert!(received == sent, "seed {seed}");
        }
    }

    #[test]
    fn a_length_over_the_limit_is_refused_before_its_bytes_arrive() {
        let mut decoder = Decoder::default();
        decoder.fill(&[0xff; 4][..]).unwrap();
        assert!(decoder.message::<String>().unwrap_err().to_string().contains("limit of 256 MiB"));
    }

    #[test]
    fn an_endless_hello_is_refused() {
        let mut decoder = Decoder::default();
        decoder.fill(io::repeat(b' ')).unwrap();
        assert!(decoder.greeting::<Hello>().is_err());
    }
}
