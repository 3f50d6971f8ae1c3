//! Accepts clients, and passes what they say to the daemon's loop.

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::net::UnixListener;

use super::clients::ClientId;
use super::outbox::Outbox;
use super::{Inbox, Message};
use crate::host::process::{self, Mark};
use crate::host::socket;
use crate::protocol::framing::{Decoder, Filled};
use crate::protocol::hello::Hello;

/// A client sends its hello with no delay.
const HELLO_PATIENCE: Duration = Duration::from_secs(30);
/// Accepting fails when descriptors run out, and trying again at once would spin.
pub const ACCEPT_PAUSE: Duration = Duration::from_millis(200);
/// Decoding a larger frame takes over a millisecond, which typing in other panes would feel.
const LARGEST_INLINE_FRAME: usize = 1 << 20;

pub struct Arrival {
    pub hello: Hello,
    pub outbox: Arc<Outbox>,
    /// The sessions of the client and its ancestors, read while it is sure to be alive.
    pub lineage: Vec<u32>,
    /// The nearest of their marks, which a detached process keeps.
    pub mark: Option<Mark>,
}

pub async fn accept(listener: UnixListener, inbox: Inbox) {
    for client in (1..).map(ClientId) {
        match listener.accept().await.and_then(|(stream, _)| stream.into_std()) {
            Ok(stream) => drop(tokio::spawn(attend(client, stream, inbox.clone()))),
            Err(error) => {
                tracing::warn!("cannot accept a client: {error}");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn attend(client: ClientId, stream: UnixStream, inbox: Inbox) {
    let result = converse(client, stream, &inbox).await;
    // A daemon that is leaving takes no more messages, which is no fault of the client's.
    if let (Ok(()), Err(error)) = (inbox.send(Message::Left(client)).await, result) {
        tracing::warn!("dropped a client: {error:#}");
    }
}

async fn converse(client: ClientId, stream: UnixStream, inbox: &Inbox) -> Result<()> {
    let pids: Vec<_> = process::lineage(socket::own_peer(&stream)?).collect();
    let lineage = pids.iter().copied().filter_map(process::session_of).collect();
    let mark = pids.into_iter().find_map(Mark::of);
    let stream = Arc::new(stream);
    // Asking about writing too would wake the runtime each time that the client reads.
    // SAFETY: A stream keeps its one descriptor open for as long as it lives.
    let socket = unsafe { AsyncFd::register_with_interest(stream.clone(), Interest::READABLE) }?;
    let mut reader = Reader { socket, decoder: Decoder::default() };
    let hello = tokio::time::timeout(HELLO_PATIENCE, reader.until(Decoder::greeting::<Hello>));
    let Some(hello) = hello.await.context("it sent no hello")?? else { return Ok(()) };

    let outbox = Arc::new(Outbox::new(stream));
    inbox
        .send(Message::Arrived(client, Arrival { hello, outbox: outbox.clone(), lineage, mark }))
        .await
        .ok()
        .context("the daemon is stopping")?;
    tokio::select! {
        result = reader.forward(client, inbox) => result,
        result = outbox.write_backlog() => result,
    }
}

struct Reader {
    socket: AsyncFd<Arc<UnixStream>>,
    decoder: Decoder,
}

impl Reader {
    async fn forward(&mut self, client: ClientId, inbox: &Inbox) -> Result<()> {
        while let Some(size) = self.until(|decoder| decoder.whole_frame()).await? {
            let message = if size <= LARGEST_INLINE_FRAME {
                self.decoder.message()
            } else {
                let mut decoder = std::mem::take(&mut self.decoder);
                let (message, decoder) = tokio::task::spawn_blocking(|| (decoder.message(), decoder)).await?;
                self.decoder = decoder;
                message
            };
            inbox
                .send(Message::Request(client, message?.context("a whole frame held no message")?))
                .await
                .ok()
                .context("the daemon is stopping")?;
        }
        Ok(())
    }

    /// Reads until `decode` has something. `None` once the client has closed the connection.
    async fn until<T>(&mut self, decode: fn(&mut Decoder) -> Result<Option<T>>) -> Result<Option<T>> {
        loop {
            if let Some(decoded) = decode(&mut self.decoder)? {
                return Ok(Some(decoded));
            }
            let mut ready = self.socket.readable().await?;
            match self.decoder.fill(&**self.socket.get_ref()) {
                Ok(Filled::End) => return Ok(None),
                Ok(Filled::Full) => tokio::task::yield_now().await,
                Ok(Filled::Drained) => ready.clear_ready(),
                Err(error) if error.kind() == ErrorKind::WouldBlock => ready.clear_ready(),
                Err(error) => return Err(error.into()),
            }
        }
    }
}
