//! The requests: which we offer, and which function answers each.

mod calls;
mod comments;
mod completion;
mod fixes;
mod folding;
mod hints;
mod hover;
mod navigation;
mod rename;
mod steps;
mod symbols;
mod test_list;
mod tokens;
mod unassembled;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use super::client::Client;
use super::message::{Code, Failure};
use super::workspace::Workspace;

pub fn capabilities(client: &Client) -> Value {
    let fixes = json!({ "codeActionKinds": [fixes::KIND] });
    json!({
        "callHierarchyProvider": true,
        "codeActionProvider": if client.takes_edits_as_actions() { fixes } else { false.into() },
        "completionProvider": {},
        "definitionProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "foldingRangeProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
        "referencesProvider": true,
        "renameProvider": if client.prepares_renames() { json!({ "prepareProvider": true }) } else { true.into() },
        "semanticTokensProvider": { "legend": tokens::Legend::of(client), "full": true, "range": true },
        "workspaceSymbolProvider": true,
    })
}

pub type Answerer = fn(&Workspace, &str, Value) -> Result<Value, Failure>;

pub fn answer(workspace: &Workspace, method: &str, params: Value) -> Result<Value, Failure> {
    let request = Request { workspace, params };
    match method {
        "callHierarchy/incomingCalls" => request.answer_with(calls::incoming),
        "callHierarchy/outgoingCalls" => request.answer_with(calls::outgoing),
        "textDocument/codeAction" => request.answer_with(fixes::actions),
        "textDocument/completion" => request.answer_with(completion::complete),
        "textDocument/definition" => request.answer_with(navigation::definition),
        "textDocument/documentHighlight" => request.answer_with(navigation::highlights),
        "textDocument/documentSymbol" => request.answer_with(symbols::in_document),
        "textDocument/foldingRange" => request.answer_with(folding::ranges),
        "textDocument/hover" => request.answer_with(hover::hover),
        "textDocument/inlayHint" => request.answer_with(hints::hints),
        "textDocument/prepareCallHierarchy" => request.answer_with(calls::prepare),
        "textDocument/prepareRename" => request.answer_with(rename::prepare),
        "textDocument/references" => request.answer_with(navigation::references),
        "textDocument/rename" => request.call(rename::rename)?.map_err(|reason| Code::RequestFailed.because(reason)),
        "textDocument/semanticTokens/full" => request.answer_with(tokens::in_document),
        "textDocument/semanticTokens/range" => request.answer_with(tokens::in_range),
        "workspace/symbol" => request.answer_with(symbols::in_workspace),
        _ => Err(Code::MethodNotFound.because(format!("unknown method `{method}`"))),
    }
}

/// A browser then has to download no code for the others.
#[cfg(feature = "playground")]
pub fn answer_playground(workspace: &Workspace, method: &str, params: Value) -> Result<Value, Failure> {
    let request = Request { workspace, params };
    match method {
        "polyasm/listing" => request.answer_with(hints::listing),
        "textDocument/hover" => request.answer_with(hover::hover),
        "textDocument/semanticTokens/full" => request.answer_with(tokens::in_document),
        _ => Err(Code::MethodNotFound.because(method)),
    }
}

struct Request<'w> {
    workspace: &'w Workspace,
    params: Value,
}

impl Request<'_> {
    fn call<P: DeserializeOwned, R>(self, handle: fn(&Workspace, P) -> R) -> Result<R, Failure> {
        let params = from_value(self.params).map_err(|error| Code::InvalidParams.because(error))?;
        Ok(handle(self.workspace, params))
    }

    fn answer_with<P: DeserializeOwned, R: Serialize>(self, handle: fn(&Workspace, P) -> R) -> Result<Value, Failure> {
        self.call(handle).map(|result| json!(result))
    }
}
