//! What rmcp asks of the server: its description, its tools, and each call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use hyper::http::request::Parts;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressToken, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Serialize;
use tokio::sync::oneshot;

use super::artifacts;
use super::callers::Caller;
use super::tools::{self, Order};
use crate::daemon::bus::{self, Answered, Handover};
use crate::daemon::tasks::Link;
use crate::protocol::hello::VERSION;
use crate::team::calls::Call;

pub const VOID_SECRET: &str =
    "this secret is not valid: a secret ends when its member is started again or removed, or its session is put away";

/// What one HTTP request and its call know of each other.
pub struct Exchange {
    pub caller: Arc<Caller>,
    /// Turns the answer into events, with the token that progress is to name.
    waits: Mutex<Option<oneshot::Sender<Option<ProgressToken>>>>,
    handover: Mutex<Option<Handover>>,
    cancelled: AtomicBool,
}

impl Exchange {
    pub fn new(caller: Arc<Caller>) -> (Arc<Self>, oneshot::Receiver<Option<ProgressToken>>) {
        let (sender, waits) = oneshot::channel();
        let exchange = Self { caller, waits: Some(sender).into(), handover: None.into(), cancelled: false.into() };
        (Arc::new(exchange), waits)
    }

    pub fn take_handover(&self) -> Option<Handover> {
        self.handover.lock().take()
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

pub struct Handler(pub Link);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("teambus", VERSION))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::described()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let exchange = context.extensions.get::<Parts>().and_then(|head| head.extensions.get::<Arc<Exchange>>());
        let exchange = exchange.ok_or_else(|| ErrorData::internal_error("the request has no caller", None))?;
        let order = tools::order(&request.name, request.arguments.unwrap_or_default())?;
        let result = match async { self.unless_ended(order?, exchange, &context).await }.await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}

impl Handler {
    async fn unless_ended(
        &self,
        order: Order,
        exchange: &Exchange,
        context: &RequestContext<RoleServer>,
    ) -> Result<String> {
        let under_way = exchange.caller.begin(context.id.clone())?;
        if matches!(order, Order::Bus(Call::Wait(_)))
            && let Some(waits) = exchange.waits.lock().take()
            && waits.send(context.meta.get_progress_token()).is_err()
        {
            bail!("the caller has left");
        }
        tokio::select! {
            biased;
            () = context.ct.cancelled() => bail!("the caller has left"),
            () = exchange.caller.void.cancelled() => bail!(VOID_SECRET),
            () = under_way.cancelled() => {
                exchange.cancelled.store(true, Ordering::Relaxed);
                bail!("the call was cancelled");
            }
            text = self.carry_out(order, exchange) => text,
        }
    }

    async fn carry_out(&self, order: Order, exchange: &Exchange) -> Result<String> {
        let (link, pane) = (&self.0, exchange.caller.pane);
        match order {
            Order::Bus(call) => {
                let Answered { answer, unread, handover } = bus::call(link, pane, call).await?;
                let text = as_text(answer, unread)?;
                *exchange.handover.lock() = Some(handover);
                Ok(text)
            }
            Order::Artifacts(call) => {
                // Asked first, so that a failure here cannot hide a file that was written.
                let unread = bus::call(link, pane, Call::Teammates).await?.unread;
                as_text(artifacts::call(link, pane, call).await?, unread)
            }
        }
    }
}

fn as_text(answer: impl Serialize, unread: usize) -> Result<String> {
    #[derive(Serialize)]
    struct Text<Answer> {
        #[serde(flatten)]
        answer: Answer,
        #[serde(skip_serializing_if = "Option::is_none")]
        unread_mail: Option<usize>,
    }
    Ok(serde_json::to_string(&Text { answer, unread_mail: (unread > 0).then_some(unread) })?)
}
