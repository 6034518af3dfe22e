//! The protocol: its stages, and which function answers which request.

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{
    CompletionOptions, InitializeResult, OneOf, RenameOptions, ServerCapabilities, ServerInfo, TextDocumentSyncKind,
};
use serde_json::{Value, from_value, json};

use super::text::Encoding;
use super::workspace::Workspace;
use super::{completion, hover, navigation, rename, uri};
use crate::host::Host;

pub enum Server {
    Uninitialized(Host),
    Running(Box<Workspace>),
    ShutDown,
}

type Answer = Result<Value, (ErrorCode, String)>;

impl Server {
    pub fn new(host: Host) -> Self {
        Self::Uninitialized(host)
    }

    pub fn is_shut_down(&self) -> bool {
        matches!(self, Self::ShutDown)
    }

    /// Builds what is out of date, and gives the diagnostics to publish.
    pub fn refresh(&mut self) -> impl Iterator<Item = Message> + use<> {
        let changed = if let Self::Running(workspace) = self { workspace.refresh() } else { Vec::new() };
        changed.into_iter().map(|news| Notification::new(notification::PublishDiagnostics::METHOD.into(), news).into())
    }

    pub fn take_notice(&mut self, Notification { method, params }: Notification) {
        let Self::Running(workspace) = self else { return };
        let documents = &mut workspace.documents;
        // The protocol has no way to say that a notification was malformed.
        _ = match method.as_str() {
            notification::DidOpenTextDocument::METHOD => from_value(params).map(|params| documents.open(params)),
            notification::DidChangeTextDocument::METHOD => from_value(params).map(|params| documents.change(params)),
            notification::DidCloseTextDocument::METHOD => from_value(params).map(|params| documents.close(params)),
            _ => Ok(()),
        };
    }

    pub fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = match (&*self, method.as_str()) {
            (Self::Uninitialized(host), request::Initialize::METHOD) => Ok(self.initialize(host.clone(), &params)),
            (Self::Uninitialized(_), _) => Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into())),
            (Self::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            (_, request::Initialize::METHOD) => Err((ErrorCode::InvalidRequest, "the server is running".into())),
            (_, request::Shutdown::METHOD) => {
                *self = Self::ShutDown;
                Ok(Value::Null)
            }
            (Self::Running(workspace), method) => dispatch(workspace, method, params),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    /// Reads only the few parameters that matter here, so that an editor's odd capabilities do no harm.
    fn initialize(&mut self, host: Host, params: &Value) -> Value {
        let roots = [&params["rootUri"], &params["workspaceFolders"][0]["uri"]];
        let root = roots.into_iter().find_map(|root| uri::to_path(root.as_str()?));
        let root = host.files.canonical(&root.unwrap_or_default());
        let offered = params["capabilities"]["general"]["positionEncodings"].as_array().into_iter().flatten();
        let encoding = offered.filter_map(Value::as_str).find_map(Encoding::named).unwrap_or_default();
        let target = params["initializationOptions"]["target"].as_str().map(str::to_owned);
        *self = Self::Running(Box::new(Workspace::new(host, root, target, encoding)));
        let about = ServerInfo { name: "polyasm".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        json!(InitializeResult { capabilities: capabilities(encoding), server_info: Some(about) })
    }
}

fn capabilities(encoding: Encoding) -> ServerCapabilities {
    let renaming = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    ServerCapabilities {
        position_encoding: Some(encoding.name().into()),
        text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions::default()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(renaming)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        ..ServerCapabilities::default()
    }
}

fn dispatch(workspace: &Workspace, method: &str, params: Value) -> Answer {
    use request::*;
    match method {
        HoverRequest::METHOD => call::<HoverRequest>(params, |params| Ok(hover::hover(workspace, params))),
        Completion::METHOD => call::<Completion>(params, |params| Ok(completion::complete(workspace, params))),
        GotoDefinition::METHOD => {
            call::<GotoDefinition>(params, |params| Ok(navigation::definition(workspace, params)))
        }
        References::METHOD => call::<References>(params, |params| Ok(Some(navigation::references(workspace, params)))),
        DocumentSymbolRequest::METHOD => call::<DocumentSymbolRequest>(params, |params| {
            Ok(Some(navigation::document_symbols(workspace, params).into()))
        }),
        WorkspaceSymbolRequest::METHOD => call::<WorkspaceSymbolRequest>(params, |params| {
            Ok(Some(lsp_types::WorkspaceSymbolResponse::Flat(navigation::workspace_symbols(workspace, params))))
        }),
        PrepareRenameRequest::METHOD => {
            call::<PrepareRenameRequest>(params, |params| Ok(rename::prepare(workspace, params)))
        }
        Rename::METHOD => call::<Rename>(params, |params| rename::rename(workspace, params).map(Some)),
        _ => Err((ErrorCode::MethodNotFound, format!("unknown method `{method}`"))),
    }
}

fn call<R: request::Request>(params: Value, handle: impl FnOnce(R::Params) -> Result<R::Result, String>) -> Answer {
    let params = from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    handle(params).map(|result| json!(result)).map_err(|reason| (ErrorCode::RequestFailed, reason))
}
