//! `serve`: the tool sets over MCP on stdio.
#![expect(deprecated, reason = "the newest protocol retires roots, but hosts still give their workspace that way")]

mod streams;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use rmcp::{
    ErrorData, Peer, RoleServer, ServerHandler, ServiceExt,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
        PaginatedRequestParams, ResourceContents, ServerCapabilities, ServerConfig, SubscriptionFilter,
        ToolAnnotations,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
    transport::async_rw::AsyncRwTransport,
};
use serde_json::{Value, json};
use tokio::sync::{Mutex, watch};

use crate::{
    cancel::Cancel,
    config::Options,
    disk,
    error::{Code, Error, Result},
    json,
    ops::{
        self, Call, Caller, Context, Effect, Event, Library, Lifetime, Operation,
        hot_tools::{self, HotTool},
        skill::{OPEN, PEEK, PeekParams},
        tool_sets::{self, McpSet},
        tools,
    },
};

const ROOTS_PATIENCE: Duration = Duration::from_secs(2);
const INSTRUCTIONS: &str = "This server holds the user's skills: instructions for specialised tasks. Search before such a task, then load the skill that fits and follow it.";

#[derive(Clone)]
struct Server {
    library: Arc<Library>,
    sets: Arc<[McpSet]>,
    /// The client's first root, once it has been asked for.
    workspace: Arc<Mutex<Option<Option<PathBuf>>>>,
    /// Ticks when the tools may have changed.
    changes: watch::Sender<()>,
}

/// Serves until stdin closes.
pub fn serve(options: Options, sets: Vec<McpSet>) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| Error::new(Code::Io, format!("the MCP connection failed: {error}"));
    let changes = watch::Sender::new(());
    let ticks = changes.clone();
    let library = Arc::new(Library::new(options, Lifetime::Live, move |event| {
        if matches!(event, Event::Changed(_) | Event::ConfigChanged {}) {
            ticks.send_replace(());
        }
    }));
    library.home.settings()?;
    let server = Server { library: library.clone(), sets: sets.into(), workspace: Arc::default(), changes };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| failed(&error))?;
    let served = runtime.block_on(async {
        let (input, output) = (streams::input(), streams::Output);
        match server
            .serve(AsyncRwTransport::new_server(input, output).with_max_line_length(json::MAX_REQUEST_BYTES + 2))
            .await
        {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    runtime.shutdown_background();
    library.close();
    served
}

impl Server {
    /// Runs `work` as the model, in the client's workspace, off the thread that reads requests.
    async fn as_model<T: Send + 'static>(
        &self,
        peer: &Peer<RoleServer>,
        cancel: Cancel,
        work: impl FnOnce(&Call) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let context = Context { caller: Caller::Model, cwd: self.workspace(peer).await, read_only: false, cancel };
        let library = self.library.clone();
        let task = tokio::task::spawn_blocking(move || ops::guarded(|| work(&library.begin(context))));
        task.await.map_err(|error| Error::new(Code::Internal, error.to_string()))?
    }

    async fn workspace(&self, peer: &Peer<RoleServer>) -> Option<PathBuf> {
        let mut known = self.workspace.lock().await;
        if known.is_none() && peer.peer_info().is_some_and(|info| info.capabilities.roots.is_some()) {
            let listed = tokio::time::timeout(ROOTS_PATIENCE, peer.list_roots()).await;
            *known = Some(
                listed.ok().and_then(|roots| roots.ok()?.roots.iter().find_map(|root| disk::path_of_url(&root.uri))),
            );
        }
        known.clone().flatten()
    }

    async fn tools(&self, peer: &Peer<RoleServer>) -> Result<Vec<model::Tool>> {
        let sets = self.sets.clone();
        self.as_model(peer, Cancel::default(), move |call| {
            let fixed = tool_sets::for_mcp(&sets, &call.settings()?.config).into_iter().map(|tool| {
                let definition = tool.definition();
                model::Tool::new(definition.name, definition.description, definition.schema)
                    .annotate(annotations(tool.operation))
            });
            let no_arguments =
                || serde_json::Map::from_iter([("type".into(), json!("object")), ("properties".into(), json!({}))]);
            let hot = |tool: HotTool| {
                model::Tool::new(tool.name, tool.description, no_arguments()).annotate(annotations(&OPEN))
            };
            Ok(fixed.chain(hot_tools::list(call)?.into_iter().map(hot)).collect())
        })
        .await
    }

    /// Calls `announce` each time the tools have changed, until that fails. The first look also starts the scan.
    async fn follow_tools<Sent: Future<Output = bool>>(&self, peer: &Peer<RoleServer>, announce: impl Fn() -> Sent) {
        let mut changes = self.changes.subscribe();
        let mut known = self.tools(peer).await.ok();
        while changes.changed().await.is_ok() {
            let Ok(tools) = self.tools(peer).await else { continue };
            if known.replace(tools) != known && !announce().await {
                return;
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build())
            .with_server_info(Implementation::new("repertoire", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let (server, peer) = (self.clone(), context.peer);
        tokio::spawn(async move {
            server.follow_tools(&peer, || async { peer.notify_tool_list_changed().await.is_ok() }).await
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let announce = || async {
            context.accepted().tools_list_changed != Some(true)
                || context.sink().notify_tool_list_changed().await.is_ok()
        };
        tokio::select! {
            () = context.cancelled() => {}
            () = self.follow_tools(&context.request_context().peer, announce) => {}
        }
        Ok(())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        *self.workspace.lock().await = None;
        self.changes.send_replace(());
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.tools(&context.peer)
            .await
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (sets, cancel) = (self.sets.clone(), Cancel::default());
        let work = self.as_model(&context.peer, cancel.clone(), move |call| {
            call_tool(call, &sets, &request.name, request.arguments.map_or(Value::Null, Value::Object))
        });
        let Some(outcome) = context.ct.run_until_cancelled(work).await else {
            cancel.cancel();
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        Ok(match outcome {
            Ok(content) => CallToolResult::success(vec![content]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }
        .into())
    }
}

fn call_tool(call: &Call, sets: &[McpSet], name: &str, arguments: Value) -> Result<ContentBlock> {
    if name.starts_with(hot_tools::PREFIX) {
        return hot_tools::call(call, name).map(ContentBlock::text);
    }
    let offered = tool_sets::for_mcp(sets, &call.settings()?.config);
    let tool = tools::find(&offered, name)?;
    match tool.call(call, arguments.clone()) {
        Err(error) if error.code == Code::NotText && tool.operation.about().name == PEEK.about.name => {
            let params: PeekParams = json::typed(tool.params(arguments)?, Code::InvalidParams, name)?;
            let file = PEEK.call(call, PeekParams { binary: true, ..params })?;
            let encode = |text: &str| percent_encoding::utf8_percent_encode(text, URI_ESCAPES).to_string();
            let uri = format!("repertoire:///{}/{}", encode(&file.name), encode(&file.path));
            Ok(ContentBlock::resource(ResourceContents::blob(file.content, uri).with_mime_type(media_type(&file.path))))
        }
        outcome => outcome.map(ContentBlock::text),
    }
}

const URI_ESCAPES: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn annotations(operation: &dyn Operation) -> ToolAnnotations {
    match operation.about().effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        // Memory is in git, so nothing that a tool does to it is lost.
        _ => ToolAnnotations::new().read_only(false).destructive(false),
    }
    .open_world(false)
}

/// The kinds that hosts show; any other is plain bytes.
fn media_type(path: &str) -> String {
    match Path::new(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
        "jpg" | "jpeg" => "image/jpeg".into(),
        kind @ ("png" | "gif" | "webp") => format!("image/{kind}"),
        kind @ ("pdf" | "zip") => format!("application/{kind}"),
        _ => "application/octet-stream".into(),
    }
}
