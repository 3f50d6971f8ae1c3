//! A model server on loopback that answers from scripts, in the four streaming dialects that agents speak.
//!
//! Agents also ask for titles and retry, so a reply is chosen from the request and never from a queue.

use std::sync::Arc;
use std::thread;

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

/// One turn of a conversation.
pub struct Script {
    /// The script plays when the user's message contains this.
    pub cue: &'static str,
    /// The answer to the agent's own request for a title.
    pub title: &'static str,
    /// The first answers the user, and each later one answers the result of the tool call before it.
    pub replies: Vec<Reply>,
}

impl Script {
    pub fn new(cue: &'static str, replies: Vec<Reply>) -> Self {
        Self { cue, title: "Teamwork", replies }
    }
}

type Decide = Arc<dyn Fn(&Heard) -> Reply + Send + Sync>;

#[derive(Clone)]
pub struct Reply {
    text: &'static str,
    /// A tool's name and arguments.
    call: Option<(String, Value)>,
    is_held: bool,
    /// An HTTP status in place of the reply.
    failure: Option<u16>,
    decide: Option<Decide>,
}

impl Reply {
    pub fn say(text: &'static str) -> Self {
        Self { text, call: None, is_held: false, failure: None, decide: None }
    }

    /// As a script's last reply, it also stands for all that follow.
    pub fn decided(decide: impl Fn(&Heard) -> Self + Send + Sync + 'static) -> Self {
        Self { decide: Some(Arc::new(decide)), ..Self::say("") }
    }

    /// With 429, the limit resets in an hour.
    pub fn fail(status: u16, message: &'static str) -> Self {
        Self { failure: Some(status), ..Self::say(message) }
    }

    pub fn then_call(self, tool: &str, arguments: Value) -> Self {
        Self { call: Some((tool.into(), arguments)), ..self }
    }

    /// The reply waits for `ModelServer::release`, which keeps its agent at work for as long as a test needs.
    pub fn held(self) -> Self {
        Self { is_held: true, ..self }
    }
}

/// What an agent has told the model in one script's turn.
#[derive(Clone, Debug, Default)]
pub struct Heard {
    pub prompt: String,
    pub tool_results: Vec<String>,
    /// All of the request, with the system prompt and the earlier turns.
    pub request: String,
}

struct Stage {
    scripts: Vec<Script>,
    /// For each script, the latest request and whether its held replies may go.
    progress: Mutex<Vec<(Option<Heard>, bool)>>,
    released: Condvar,
}

pub struct ModelServer {
    server: Arc<Server>,
    stage: Arc<Stage>,
}

impl ModelServer {
    pub fn start(scripts: Vec<Script>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a free port on loopback"));
        let progress = Mutex::new(vec![(None, false); scripts.len()]);
        let stage = Arc::new(Stage { scripts, progress, released: Condvar::new() });
        let this = Self { server: server.clone(), stage: stage.clone() };
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let stage = stage.clone();
                thread::spawn(move || stage.serve(request));
            }
        });
        this
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn heard(&self, cue: &str) -> Option<Heard> {
        self.stage.progress.lock()[self.index(cue)].0.clone()
    }

    pub fn release(&self, cue: &str) {
        self.stage.progress.lock()[self.index(cue)].1 = true;
        self.stage.released.notify_all();
    }

    fn index(&self, cue: &str) -> usize {
        self.stage.scripts.iter().position(|script| script.cue == cue).expect("a script with this cue")
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.stage.scripts.iter().for_each(|script| self.release(script.cue));
        self.server.unblock();
    }
}

impl Stage {
    fn serve(&self, mut request: Request) {
        let dialect: Option<fn(&Reply, &str) -> String> = match request.url().split('?').next() {
            Some("/v1/messages") => Some(messages),
            Some("/v1/responses") => Some(responses),
            Some("/v1/chat/completions") => Some(chat_completions),
            Some(path) if path.ends_with(":streamGenerateContent") => Some(generated_content),
            _ => None,
        };
        // Agents report a 400 at once, but retry a 500 for a long time.
        let stream = dialect.ok_or((404, format!("no such endpoint: {}", request.url()))).and_then(|dialect| {
            let body = serde_json::from_reader(request.as_reader()).map_err(|error| (400, error.to_string()))?;
            let (reply, id) = self.choose(&body).ok_or((400, "no script has a reply to this".to_owned()))?;
            reply.failure.map_or_else(|| Ok(dialect(&reply, &id)), |status| Err((status, reply.text.to_owned())))
        });
        let (status, kind, body) = match stream {
            Ok(stream) => (200, "text/event-stream", stream),
            Err((status, message)) => (status, "application/json", error_body(status, &message)),
        };
        let kind = Header::from_bytes("Content-Type", kind).expect("an ASCII header");
        let mut response = Response::from_string(body).with_status_code(status).with_header(kind);
        for header in ["Retry-After: 3600", "X-Should-Retry: false"].into_iter().filter(|_| status == 429) {
            response.add_header(header.parse::<Header>().expect("an ASCII header"));
        }
        if let Err(error) = request.respond(response) {
            eprintln!("an agent left before its reply: {error}");
        }
    }

    /// An agent may join a prompt to the one before it, which had no answer.
    fn last_cued(&self, text: &str) -> Option<usize> {
        let places =
            self.scripts.iter().enumerate().filter_map(|(index, script)| Some((text.rfind(script.cue)?, index)));
        places.max().map(|(_, index)| index)
    }

    /// The reply, and an id that no other reply has.
    fn choose(&self, body: &Value) -> Option<(Reply, String)> {
        let items = ["messages", "input", "contents"].into_iter().find_map(|key| body[key].as_array())?;
        let mut turn = None;
        // The Messages dialect packs tool results into user messages; the others give each an item of its own.
        for item in items {
            let blocks = item["content"].as_array().or(item["parts"].as_array()).filter(|_| item["role"] == "user");
            for block in blocks.map_or(std::slice::from_ref(item), Vec::as_slice) {
                let text = block["text"].as_str().or(block["content"].as_str()).unwrap_or_default();
                let is_result = block["type"] == "tool_result" || block["type"] == "function_call_output";
                if is_result || block["role"] == "tool" || block["functionResponse"].is_object() {
                    if let Some((_, Heard { tool_results, .. })) = &mut turn {
                        tool_results.push(block.to_string());
                    }
                } else if item["role"] == "user"
                    && let Some(index) = self.last_cued(text)
                {
                    turn = Some((index, Heard { prompt: text.to_owned(), ..Heard::default() }));
                }
            }
        }
        let (index, heard) = turn?;
        let script = &self.scripts[index];
        let offers_tools = |holder: &Value| holder["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        // Codex lists its tools in an input item, and also when it asks for a title in a fixed format.
        if !(offers_tools(body) || items.iter().any(offers_tools)) || body["text"]["format"].is_object() {
            return Some((Reply::say(script.title), format!("{index}_title")));
        }
        let step = heard.tool_results.len();
        let heard = Heard { request: body.to_string(), ..heard };
        let reply = script.replies.get(step).or(script.replies.last().filter(|last| last.decide.is_some()))?;
        let reply = reply.decide.as_ref().map_or_else(|| reply.clone(), |decide| decide(&heard));
        let mut progress = self.progress.lock();
        progress[index].0 = Some(heard);
        self.released.wait_while(&mut progress, |progress| reply.is_held && !progress[index].1);
        Some((reply, format!("{index}_{step}_{}", items.len())))
    }
}

fn error_body(status: u16, message: &str) -> String {
    let kind = if status == 429 { "usage_limit_reached" } else { "invalid_request_error" };
    let resets_at = muster::base::Time::now().0 / 1000 + 3600;
    json!({"error": {"type": kind, "message": message, "resets_at": resets_at}}).to_string()
}

/// Gemini.
fn generated_content(reply: &Reply, _id: &str) -> String {
    let call = reply.call.iter().map(|(name, arguments)| json!({"functionCall": {"name": name, "args": arguments}}));
    let parts: Vec<_> = std::iter::once(json!({"text": reply.text})).chain(call).collect();
    let usage = json!({"promptTokenCount": 1200, "candidatesTokenCount": 40, "totalTokenCount": 1240});
    let candidate = json!({"content": {"role": "model", "parts": parts}, "finishReason": "STOP"});
    format!("data: {}\n\n", json!({"candidates": [candidate], "usageMetadata": usage}))
}

/// Server-sent events, each named after its type.
fn named_events(events: Vec<Value>) -> String {
    let event = |data: &Value| format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap_or_default());
    events.iter().map(event).collect()
}

/// Anthropic Messages.
fn messages(reply: &Reply, id: &str) -> String {
    let usage = json!({"input_tokens": 1200, "output_tokens": 40});
    let message = json!({"id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "scripted",
        "content": [], "stop_reason": null, "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    let mut block = |index: usize, start: Value, deltas: Vec<Value>| {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        events.push(json!({"type": "content_block_stop", "index": index}));
    };
    let words = reply.text.split_inclusive(' ').map(|word| json!({"type": "text_delta", "text": word}));
    block(0, json!({"type": "text", "text": ""}), words.collect());
    if let Some((name, arguments)) = &reply.call {
        let start = json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}});
        block(1, start, vec![json!({"type": "input_json_delta", "partial_json": arguments.to_string()})]);
    }
    let reason = if reply.call.is_some() { "tool_use" } else { "end_turn" };
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    named_events(events)
}

/// OpenAI Responses.
fn responses(reply: &Reply, id: &str) -> String {
    let (response_id, item_id) = (format!("resp_{id}"), format!("msg_{id}"));
    let message = |content: Value| json!({"type": "message", "id": item_id, "role": "assistant", "content": content});
    let mut events = vec![
        json!({"type": "response.created", "response": {"id": response_id}}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": message(json!([]))}),
    ];
    events.extend(reply.text.split_inclusive(' ').map(|word| {
        json!({"type": "response.output_text.delta", "item_id": item_id, "output_index": 0, "content_index": 0,
            "delta": word})
    }));
    let whole = message(json!([{"type": "output_text", "text": reply.text}]));
    events.push(json!({"type": "response.output_item.done", "output_index": 0, "item": whole}));
    if let Some((name, arguments)) = &reply.call {
        let (namespace, name) = name.rsplit_once("__").map_or((None, &**name), |(server, tool)| (Some(server), tool));
        let call = json!({"type": "function_call", "call_id": format!("call_{id}"), "name": name, "namespace": namespace,
            "arguments": arguments.to_string()});
        events.push(json!({"type": "response.output_item.done", "output_index": 1, "item": call}));
    }
    let usage = json!({"input_tokens": 1200, "output_tokens": 40, "total_tokens": 1240});
    events.push(json!({"type": "response.completed", "response": {"id": response_id, "usage": usage}}));
    named_events(events)
}

/// OpenAI Chat Completions.
fn chat_completions(reply: &Reply, id: &str) -> String {
    let chunk = |delta: Value, reason: Option<&str>| {
        let data = json!({"id": format!("chatcmpl-{id}"), "object": "chat.completion.chunk", "created": 0,
            "model": "scripted", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]});
        format!("data: {data}\n\n")
    };
    let words = reply.text.split_inclusive(' ');
    let mut stream: String = words.map(|word| chunk(json!({"role": "assistant", "content": word}), None)).collect();
    if let Some((name, arguments)) = &reply.call {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        let call = json!({"index": 0, "id": format!("call_{id}"), "type": "function", "function": function});
        stream += &chunk(json!({"tool_calls": [call]}), None);
    }
    stream += &chunk(json!({}), Some(if reply.call.is_some() { "tool_calls" } else { "stop" }));
    stream + "data: [DONE]\n\n"
}
