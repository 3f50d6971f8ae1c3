//! `muster bus`: TeamBus over standard input and output, or one call of it from a shell.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use hyper::HeaderMap;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use super::output;
use crate::client::bus::{Bus, Endpoint};
use crate::model::team::{LARGEST_REQUEST, too_large};

/// Of JSON-RPC.
const PARSE_ERROR: i32 = -32700;
const INTERNAL_ERROR: i32 = -32603;
/// A longer line is not even read for its id.
const LONGEST_LINE: usize = 4 * LARGEST_REQUEST;

#[derive(Args, Debug)]
pub struct BusArguments {
    /// With none, it is an MCP server on standard input and output
    #[command(subcommand)]
    command: Option<BusCommand>,
}

#[derive(Subcommand, Debug)]
enum BusCommand {
    /// Call one tool, and print its answer as JSON
    Call {
        tool: String,
        /// A JSON object, or - to read it from standard input
        #[arg(default_value = "{}")]
        arguments: String,
    },
    /// Print each tool's description and arguments as JSON
    Tools,
}

pub fn run(arguments: BusArguments) -> Result<()> {
    match arguments.command {
        None => {
            let endpoint = Endpoint::from_environment()?;
            tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(relay(endpoint))
        }
        Some(BusCommand::Tools) => {
            output::print_json(&Bus::from_environment()?.request("tools/list", json!({}))?["tools"])
        }
        Some(BusCommand::Call { tool, mut arguments }) => {
            let bus = Bus::from_environment()?;
            if arguments == "-" {
                arguments = io::read_to_string(io::stdin().take(LARGEST_REQUEST as u64 + 1))?;
                ensure!(arguments.len() <= LARGEST_REQUEST, too_large());
            }
            let arguments = parse(arguments.as_bytes()).context("the arguments are not a JSON object")?;
            output::print_json(&bus.call(&tool, arguments)?)
        }
    }
}

fn parse(text: &[u8]) -> Result<Value> {
    Ok(Value::Object(serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))?))
}

/// Each message becomes an HTTP request of its own, so that a wait holds up nothing else.
async fn relay(endpoint: Endpoint) -> Result<()> {
    let (sender, mut lines) = mpsc::channel(16);
    std::thread::Builder::new().name("input".into()).spawn(move || read_lines(&sender))?;
    let relay = Arc::new(Relay { endpoint, version: Mutex::default() });
    let (mut calls, mut waits) = (JoinSet::new(), Vec::new());
    let mut by_id = HashMap::<Value, AbortHandle>::new();
    while let Some(line) = lines.recv().await {
        while let Some(ended) = calls.try_join_next() {
            ended.unwrap_or(Ok(()))?;
        }
        by_id.retain(|_, call| !call.is_finished());
        waits.retain(|wait: &AbortHandle| !wait.is_finished());
        let line = line.context("cannot read standard input")?;
        match if line.len() > LONGEST_LINE { Err(anyhow::anyhow!(too_large())) } else { parse(&line) } {
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(error) => output::print_json(&failure(&Value::Null, PARSE_ERROR, &error))?,
            Ok(message) if message["method"] == "notifications/cancelled" => {
                by_id.remove(&message["params"]["requestId"]).iter().for_each(AbortHandle::abort);
            }
            // The bus asks nothing of a client, and no other notification means anything to it.
            Ok(message) if message.get("id").and(message.get("method")).is_none() => {}
            Ok(request) => {
                let (id, is_wait) = (request["id"].clone(), request["params"]["name"] == "bus_wait");
                let call = calls.spawn(relay.clone().forward(request));
                waits.extend(is_wait.then(|| call.clone()));
                by_id.insert(id, call);
            }
        }
    }
    // A wait would take mail that nobody may be left to read. What else was asked is still carried out.
    waits.iter().for_each(AbortHandle::abort);
    while let Some(ended) = calls.join_next().await {
        ended.unwrap_or(Ok(()))?;
    }
    Ok(())
}

fn read_lines(lines: &mpsc::Sender<io::Result<Vec<u8>>>) {
    let mut input = io::stdin().lock();
    let mut next = || {
        let mut line = Vec::new();
        input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)?;
        if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    };
    while let Some(line) = next().transpose() {
        if lines.blocking_send(line).is_err() {
            return;
        }
    }
}

struct Relay {
    endpoint: Endpoint,
    /// What `initialize` agreed on.
    version: Mutex<Option<String>>,
}

impl Relay {
    /// Fails only where standard output does.
    async fn forward(self: Arc<Self>, request: Value) -> Result<()> {
        let (id, mut printed) = (&request["id"], Ok(()));
        let mut pass_on = |mut message: Value| {
            if let Some(version) = message["result"]["protocolVersion"].as_str() {
                *self.version.lock() = Some(version.into());
            }
            // A refusal by HTTP does not say which request it means.
            if message.get("error").is_some() {
                message["id"] = id.clone();
            }
            if printed.is_ok() {
                printed = output::print_json(&message);
            }
        };
        if let Err(error) = self.endpoint.post(request.to_string().into(), self.headers(&request), &mut pass_on).await {
            pass_on(failure(id, INTERNAL_ERROR, &error));
        }
        printed
    }

    /// What MCP over HTTP wants said outside the body too. The bus refuses a request for which one is left out here.
    fn headers(&self, request: &Value) -> HeaderMap {
        let (params, agreed) = (&request["params"], self.version.lock());
        let agreed = agreed.as_deref().filter(|_| request["method"] != "initialize");
        let headers = [
            ("mcp-protocol-version", params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str().or(agreed)),
            ("mcp-method", request["method"].as_str()),
            ("mcp-name", params["name"].as_str()),
        ];
        headers.into_iter().filter_map(|(name, value)| Some((name.parse().ok()?, value?.parse().ok()?))).collect()
    }
}

fn failure(id: &Value, code: i32, error: &anyhow::Error) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": format!("{error:#}")}})
}
