//! Listens on loopback, and serves each connection within limits.

use std::convert::Infallible;
use std::net::{Ipv4Addr, Shutdown};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;

use super::callers::Callers;
use super::delivery::{Line, Wire};
use super::requests::Gate;
use crate::daemon::connection::ACCEPT_PAUSE;
use crate::daemon::tasks::Link;

const MOST_CONNECTIONS: usize = 2048;
const LARGEST_HEAD: usize = 16 << 10;
/// To show a secret. After that a connection may rest for any time, since closing it could cross a request.
const STRANGER_PATIENCE: Duration = Duration::from_secs(10);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-type: text/plain\r\n\r\n\
    the bus has too many connections\n";

/// Gives the port: the wanted one, unless something else has it now. The server ends with the process.
pub fn start(wanted: Option<u16>, link: Link, callers: Arc<Callers>) -> Result<u16> {
    let again = wanted.and_then(|port| {
        bind(port).inspect_err(|error| tracing::warn!("the bus cannot have port {port} again: {error}")).ok()
    });
    let listener = again.map_or_else(|| bind(0), Ok).context("the bus cannot listen on 127.0.0.1")?;
    let port = listener.local_addr()?.port();
    let serve = move || -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async { accept(TcpListener::from_std(listener)?, Gate::new(port, link, callers)).await })
    };
    let thread = std::thread::Builder::new().name("bus".into());
    let started = thread.spawn(|| serve().unwrap_or_else(|error| tracing::error!("the bus is not served: {error:#}")));
    started.context("cannot start the bus's thread")?;
    tracing::info!("the bus listens on port {port}");
    Ok(port)
}

fn bind(port: u16) -> std::io::Result<std::net::TcpListener> {
    let socket = TcpSocket::new_v4()?;
    // The connections of a daemon that was killed still hold the port for a minute.
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    socket.listen(MOST_CONNECTIONS as u32)?.into_std()
}

async fn accept(listener: TcpListener, gate: Gate) -> Result<()> {
    let (gate, room) = (Arc::new(gate), Arc::new(Semaphore::new(MOST_CONNECTIONS)));
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!("the bus cannot accept a connection: {error}");
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        let (gate, place) = (gate.clone(), room.clone().try_acquire_owned());
        tokio::spawn(async move {
            let served = if place.is_ok() { attend(stream, gate).await } else { turn_away(stream) };
            if let Err(error) = served {
                tracing::debug!("a connection to the bus broke: {error:#}");
            }
            drop(place);
        });
    }
}

fn turn_away(stream: TcpStream) -> Result<()> {
    let mut stream = stream.into_std()?;
    std::io::Write::write_all(&mut stream, FULL)?;
    Ok(stream.shutdown(Shutdown::Write)?)
}

async fn attend(stream: TcpStream, gate: Arc<Gate>) -> Result<()> {
    stream.set_nodelay(true)?;
    let line = Arc::new(Line::default());
    let service = service_fn(|request| {
        let (gate, line) = (gate.clone(), line.clone());
        async move { Ok::<_, Infallible>(gate.answer(request, line).await) }
    });
    let wire = TokioIo::new(Wire { stream, line: line.clone() });
    let mut serving = std::pin::pin!(
        http1::Builder::new().max_header_size(LARGEST_HEAD).auto_date_header(false).serve_connection(wire, service)
    );
    match tokio::time::timeout(STRANGER_PATIENCE, &mut serving).await {
        Ok(served) => Ok(served?),
        Err(_) if line.is_known.load(Ordering::Relaxed) => Ok(serving.await?),
        Err(late) => Err(late).context("it showed no secret"),
    }
}
