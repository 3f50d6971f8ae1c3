//! One HTTP request: its checks, and its answer as JSON or as events. rmcp does the protocol between them.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use http_body_util::{BodyExt, Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CACHE_CONTROL, CONNECTION, CONTENT_TYPE, HOST, HeaderValue, ORIGIN};
use hyper::http::request::Parts;
use hyper::{Request, Response, StatusCode};
use rmcp::model::{CancelledNotification, ErrorCode, ProgressToken};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use super::callers::{Caller, Callers};
use super::delivery::{Awaited, Events, Line};
use super::handler::{Exchange, Handler, VOID_SECRET};
use crate::daemon::tasks::Link;
use crate::model::team::LARGEST_REQUEST;

pub const PATH: &str = "/mcp";
const BODY_PATIENCE: Duration = Duration::from_secs(30);
/// A wait that ends this soon is answered as any call, which saves a write and a wake-up of the caller.
const QUICK_WAIT: Duration = Duration::from_millis(100);

type Answer = Response<Either<Full<Bytes>, Events>>;

struct Refusal(StatusCode, String);

pub struct Gate {
    hosts: [String; 2],
    callers: Arc<Callers>,
    protocol: StreamableHttpService<Handler, NeverSessionManager>,
}

impl Gate {
    pub fn new(port: u16, link: Link, callers: Arc<Callers>) -> Self {
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(LARGEST_REQUEST);
        let protocol = StreamableHttpService::new(move || Ok(Handler(link.clone())), Arc::default(), config);
        Self { hosts: ["127.0.0.1", "localhost"].map(|host| format!("{host}:{port}")), callers, protocol }
    }

    pub async fn answer(self: Arc<Self>, request: Request<Incoming>, line: Arc<Line>) -> Answer {
        let (head, body) = request.into_parts();
        let caller = self.identify(&head);
        line.is_known.fetch_or(caller.is_ok(), Ordering::Relaxed);
        let body = read(body, if caller.is_ok() { LARGEST_REQUEST } else { 0 }).await;
        match (caller, body) {
            (Ok(caller), Ok(body)) => self.serve(head, body, caller, line).await,
            (Err(refusal), _) | (_, Err(refusal)) => refusal.answer(),
        }
    }

    fn identify(&self, head: &Parts) -> Result<Arc<Caller>, Refusal> {
        let refuse = |status, cause: &str| Err(Refusal(status, cause.into()));
        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        // A browser names the page in each POST, and a page that gets here by its own DNS name has that as the host.
        // Some programs give the bus's own origin, which no page has, since the bus serves none.
        if head.headers.contains_key(ORIGIN) && header(ORIGIN).strip_prefix("http://") != Some(header(HOST)) {
            return refuse(
                StatusCode::FORBIDDEN,
                "the bus takes no request from another Origin: it is not for web pages",
            );
        }
        if !self.hosts.iter().any(|host| host.eq_ignore_ascii_case(header(HOST))) {
            return refuse(StatusCode::FORBIDDEN, &format!("the Host must be {}", self.hosts[0]));
        }
        if head.uri.path() != PATH {
            return refuse(StatusCode::NOT_FOUND, &format!("the bus is at {PATH}"));
        }
        match header(AUTHORIZATION).split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            Some((_, secret)) => match self.callers.find(secret.trim().as_bytes()) {
                Some(caller) => Ok(caller),
                None => refuse(StatusCode::UNAUTHORIZED, VOID_SECRET),
            },
            None => refuse(StatusCode::UNAUTHORIZED, "the header `Authorization: Bearer SECRET` is missing"),
        }
    }

    async fn serve(self: Arc<Self>, mut head: Parts, body: Bytes, caller: Arc<Caller>, line: Arc<Line>) -> Answer {
        let (exchange, mut waits) = Exchange::new(caller);
        head.extensions.insert(exchange.clone());
        let request = Request::from_parts(head, Full::new(body.clone()));
        let mut answering = Box::pin(async move {
            let (head, body) = self.protocol.handle(request).await.into_parts();
            let Ok(body) = body.collect().await;
            (head, body.to_bytes())
        });
        let (head, response) = tokio::select! {
            biased;
            Ok(token) = &mut waits => match tokio::time::timeout(QUICK_WAIT, &mut answering).await {
                Ok(answer) if !exchange.is_cancelled() => answer,
                Ok(_) => return events(Box::pin(async { None }), token, line),
                Err(_) => {
                    let answer = async move {
                        let (_, response) = answering.await;
                        (!exchange.is_cancelled()).then(|| (response, exchange.take_handover()))
                    };
                    return events(Box::pin(answer), token, line);
                }
            },
            answer = &mut answering => answer,
        };
        // With no session, rmcp accepts each notification and acts on none.
        if head.status == StatusCode::ACCEPTED
            && let Ok(cancelled) = serde_json::from_slice::<CancelledNotification>(&body)
            && let Some(id) = cancelled.params.request_id
        {
            exchange.caller.cancel(&id);
        }
        line.confirm_once_written(exchange.take_handover());
        Response::from_parts(head, Either::Left(Full::new(response)))
    }
}

fn events(answer: Awaited, token: Option<ProgressToken>, line: Arc<Line>) -> Answer {
    let mut answer = Response::new(Either::Right(Events::new(answer, token, line)));
    answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
    answer.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    answer
}

/// Reads on past the limit and keeps none of that: a client that is cut off while it sends sees a reset, not the cause.
async fn read(mut body: Incoming, limit: usize) -> Result<Bytes, Refusal> {
    let (mut kept, mut length) = (Vec::new(), 0_usize);
    let reading = async {
        while let Some(frame) = body.frame().await {
            let data = frame?.into_data().unwrap_or_default();
            length = length.saturating_add(data.len());
            if length <= limit {
                kept.extend_from_slice(&data);
            }
        }
        Ok::<_, hyper::Error>(())
    };
    match tokio::time::timeout(BODY_PATIENCE, reading).await {
        _ if length > limit => Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, crate::model::team::too_large())),
        Ok(Ok(())) => Ok(kept.into()),
        Ok(Err(error)) => Err(Refusal(StatusCode::BAD_REQUEST, format!("the request is cut short: {error}"))),
        Err(_) => Err(Refusal(StatusCode::REQUEST_TIMEOUT, format!("the request took over {BODY_PATIENCE:?}"))),
    }
}

impl Refusal {
    fn answer(self) -> Answer {
        let error = json!({"jsonrpc": "2.0", "error": {"code": ErrorCode::INVALID_REQUEST, "message": self.1}});
        let mut answer = Response::new(Either::Left(Full::from(error.to_string())));
        *answer.status_mut() = self.0;
        answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        answer.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        answer
    }
}
