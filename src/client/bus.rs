//! A member's side of TeamBus: MCP over HTTP, with connections that are kept for the next call.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HOST, HeaderValue};
use hyper::{HeaderMap, Request, Uri};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;

use crate::model::pane::Environment;
use crate::model::team::{BUS_ADDRESS_VARIABLE, BUS_SECRET_VARIABLE};

/// A tool's own answer, unlike a failure to reach it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

/// Calls tools, and blocks for their answers. Any number of threads may call at once.
#[derive(Clone)]
pub struct Bus {
    endpoint: Arc<Endpoint>,
    runtime: Arc<Runtime>,
}

impl Bus {
    pub fn new(address: &str, secret: &str) -> Result<Self> {
        Self::at(Endpoint::new(address, secret)?)
    }

    /// As the member that this process, or the agent that ran it, was launched as.
    pub fn from_environment() -> Result<Self> {
        Self::at(Endpoint::from_environment()?)
    }

    fn at(endpoint: Endpoint) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        Ok(Self { endpoint: Arc::new(endpoint), runtime: Arc::new(runtime) })
    }

    /// The JSON that the tool answers. Its refusal is an error with the same words.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().context("the bus's answer has no text")?;
        ensure!(result["isError"] != true, Refusal(text.into()));
        Ok(serde_json::from_str(text)?)
    }

    /// The result of any MCP request.
    pub fn request(&self, method: &str, params: Value) -> Result<Value> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        // The member's CLI counts its own calls, and cancels them by their numbers.
        let id = format!("muster-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let mut last = Value::Null;
        self.runtime.block_on(self.endpoint.post(request.to_string().into(), HeaderMap::new(), |each| last = each))?;
        if let Some(cause) = last["error"]["message"].as_str() {
            bail!("{cause}");
        }
        last.get_mut("result").map(Value::take).context("the bus gave no answer")
    }
}

pub struct Endpoint {
    address: SocketAddr,
    path: Uri,
    headers: HeaderMap,
    idle: Mutex<Vec<SendRequest<Full<Bytes>>>>,
}

impl Endpoint {
    fn new(url: &str, secret: &str) -> Result<Self> {
        let parts = url.trim().strip_prefix("http://").and_then(|rest| rest.split_at_checked(rest.find('/')?));
        let parsed = parts.and_then(|(host, path)| Some((host.parse::<SocketAddr>().ok()?, path.parse().ok()?)));
        // The secret goes out as plain text, so it must stay on this machine.
        let (address, path) = parsed
            .filter(|(address, _)| address.ip().is_loopback())
            .with_context(|| format!("the bus's address {url:?} is not of the form http://127.0.0.1:PORT/mcp"))?;
        let mut bearer = HeaderValue::try_from(format!("Bearer {}", secret.trim())).context("the secret is garbled")?;
        bearer.set_sensitive(true);
        let headers = HeaderMap::from_iter([
            (HOST, address.to_string().try_into()?),
            (AUTHORIZATION, bearer),
            (CONTENT_TYPE, HeaderValue::from_static("application/json")),
            (ACCEPT, HeaderValue::from_static("application/json, text/event-stream")),
        ]);
        Ok(Self { address, path, headers, idle: Mutex::default() })
    }

    pub fn from_environment() -> Result<Self> {
        let environment = Environment::of_this_process();
        let variable = |name| {
            let value = environment.get(name).and_then(|value| value.to_str());
            value.with_context(|| format!("{name} is not set: only a member of a team can use the bus"))
        };
        Self::new(variable(BUS_ADDRESS_VARIABLE)?, variable(BUS_SECRET_VARIABLE)?)
    }

    /// Sends one JSON-RPC message, and passes on each that comes back. Dropping it closes the connection, which ends
    /// the call.
    pub async fn post(&self, message: Bytes, mut headers: HeaderMap, mut take: impl FnMut(Value)) -> Result<()> {
        headers.extend(self.headers.clone());
        let mut request = Request::post(self.path.clone()).body(Full::new(message))?;
        *request.headers_mut() = headers;
        let mut connection = self.connection().await?;
        let broke = "the connection to the bus broke";
        let (head, mut body) = connection.send_request(request).await.context(broke)?.into_parts();
        let kind = head.headers.get(CONTENT_TYPE).map_or(&b""[..], HeaderValue::as_bytes);
        let mut text = Vec::new();
        while let Some(frame) = body.frame().await {
            text.extend_from_slice(&frame.context(broke)?.into_data().unwrap_or_default());
            // The bus writes each event's data as one line.
            while kind == b"text/event-stream"
                && let Some(end) = memchr::memchr(b'\n', &text)
            {
                if let Some(data) = text[..end].strip_prefix(b"data:") {
                    take(serde_json::from_slice(data)?);
                }
                text.drain(..=end);
            }
        }
        if head.status.is_success() {
            self.idle.lock().push(connection);
        }
        if kind == b"application/json" {
            take(serde_json::from_slice(&text)?);
        } else {
            ensure!(
                head.status.is_success(),
                "the bus answers {}: {}",
                head.status,
                String::from_utf8_lossy(&text).trim()
            );
        }
        Ok(())
    }

    async fn connection(&self) -> Result<SendRequest<Full<Bytes>>> {
        // The first turn of the runtime hears of connections that were closed while nothing ran; the second acts on it.
        tokio::task::yield_now().await;
        tokio::task::yield_now().await;
        loop {
            let Some(mut kept) = self.idle.lock().pop() else { break };
            if kept.ready().await.is_ok() {
                return Ok(kept);
            }
        }
        let stream = TcpStream::connect(self.address).await;
        let stream = stream.with_context(|| format!("cannot reach the bus at {}", self.address))?;
        stream.set_nodelay(true)?;
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        // Its failure reaches the request that it concerns.
        tokio::spawn(connection);
        Ok(sender)
    }
}
