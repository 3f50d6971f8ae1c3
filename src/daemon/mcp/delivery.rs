//! An answer's way onto its connection. What it hands over is confirmed only once its last byte is written.

use std::convert::Infallible;
use std::future::Future;
use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use hyper::body::{Body, Bytes, Frame};
use parking_lot::Mutex;
use rmcp::model::ProgressToken;
use rustix::net::RecvFlags;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Interval};

use crate::daemon::bus::Handover;

/// Claude Code and opencode give up on a call that stays silent.
const SIGN_OF_LIFE: Duration = Duration::from_secs(10);

/// What the requests of one connection share with it.
#[derive(Default)]
pub struct Line {
    /// A member's secret has come over it.
    pub is_known: AtomicBool,
    /// Of the answers that are in hyper's buffer. They are dropped with a connection that breaks.
    unwritten: Mutex<Vec<Handover>>,
}

impl Line {
    /// Call it as hyper takes the answer's last bytes, with no wait between.
    pub fn confirm_once_written(&self, handover: Option<Handover>) {
        self.unwritten.lock().extend(handover);
    }
}

pub struct Wire {
    pub stream: TcpStream,
    pub line: Arc<Line>,
}

impl AsyncRead for Wire {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(task, buffer)
    }
}

impl AsyncWrite for Wire {
    fn poll_write(self: Pin<&mut Self>, task: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(task, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(mut self: Pin<&mut Self>, task: &mut Context, parts: &[IoSlice]) -> Poll<io::Result<usize>> {
        // The first write to a peer that has left succeeds, and the runtime may not have heard of its leaving yet.
        let has_left = || {
            let peeked = rustix::net::recv(&self.stream, &mut [0_u8; 1], RecvFlags::PEEK | RecvFlags::DONTWAIT);
            matches!(peeked, Ok((0, _)))
        };
        if !self.line.unwritten.lock().is_empty() && has_left() {
            return Poll::Ready(Err(ErrorKind::BrokenPipe.into()));
        }
        Pin::new(&mut self.stream).poll_write_vectored(task, parts)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper calls it only when it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_flush(task))?;
        self.line.unwritten.lock().drain(..).for_each(Handover::confirm);
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(task)
    }
}

/// A JSON-RPC response, and what it hands over. `None` for a call that was cancelled, which gets no response.
pub type Awaited = Pin<Box<dyn Future<Output = Option<(Bytes, Option<Handover>)>> + Send>>;

/// The server-sent events of a wait: signs of life, and then its response. Dropping it ends the wait.
pub struct Events {
    answer: Option<Awaited>,
    line: Arc<Line>,
    token: Option<ProgressToken>,
    ticks: Interval,
    signs: u64,
}

impl Events {
    pub fn new(answer: Awaited, token: Option<ProgressToken>, line: Arc<Line>) -> Self {
        let mut ticks = tokio::time::interval_at(Instant::now() + SIGN_OF_LIFE, SIGN_OF_LIFE);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        Self { answer: Some(answer), line, token, ticks, signs: 0 }
    }

    /// The first is a comment that goes out with the headers, for clients that show those only with a body.
    fn sign_of_life(&mut self) -> Bytes {
        let seconds = self.signs * SIGN_OF_LIFE.as_secs();
        self.signs += 1;
        let Some(token) = self.token.as_ref().filter(|_| seconds > 0) else {
            return Bytes::from_static(b": waiting\n\n");
        };
        let params = json!({"progressToken": token, "progress": seconds, "message": "waiting"});
        event(json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}).to_string().as_bytes())
    }
}

fn event(message: &[u8]) -> Bytes {
    [b"event: message\ndata: ", message, b"\n\n"].concat().into()
}

impl Body for Events {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let Some(answer) = &mut self.answer else { return Poll::Ready(None) };
        if let Poll::Ready(answer) = answer.as_mut().poll(task) {
            self.answer = None;
            return Poll::Ready(answer.map(|(response, handover)| {
                self.line.confirm_once_written(handover);
                Ok(Frame::data(event(&response)))
            }));
        }
        if self.signs > 0 {
            ready!(self.ticks.poll_tick(task));
        }
        Poll::Ready(Some(Ok(Frame::data(self.sign_of_life()))))
    }

    fn is_end_stream(&self) -> bool {
        self.answer.is_none()
    }
}
