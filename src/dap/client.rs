//! The other end: how it counts lines and spells paths, and the messages that are due to it.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::run::debug::Refusal;
use crate::run::debug::view::Location;

/// A machine has one CPU.
pub const THREAD: i64 = 1;

/// The body of a response, or why there is none.
pub type Answer = Result<Value, Refusal>;

#[derive(Clone, Debug, Default)]
pub struct Request {
    seq: i64,
    pub command: String,
    arguments: Value,
}

/// The part of `initialize` that matters here.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Abilities {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<String>,
    supports_invalidated_event: Option<bool>,
}

#[derive(Default)]
pub struct Client {
    pub abilities: Abilities,
    /// The client's own names for canonical paths. An editor would open a file twice if it got another.
    pub spellings: HashMap<PathBuf, PathBuf>,
    pub outbox: Vec<Value>,
    sent: i64,
}

impl Request {
    /// With an error comes as much of the request as could be read, so that it can be answered.
    pub fn read(body: &[u8]) -> Result<Self, (Self, Refusal)> {
        let mut message: Value =
            serde_json::from_slice(body).map_err(|error| (Self::default(), format!("this is no JSON: {error}")))?;
        let seq = message["seq"].as_i64();
        let command = message["command"].as_str().map(str::to_owned);
        let is_whole = message["type"] == "request" && seq.is_some() && command.is_some();
        let arguments = message.get_mut("arguments").map(Value::take).filter(|arguments| !arguments.is_null());
        let request = Self {
            seq: seq.unwrap_or(0),
            command: command.unwrap_or_default(),
            arguments: arguments.unwrap_or(json!({})),
        };
        if is_whole {
            Ok(request)
        } else {
            Err((request, "a request has the type `request`, a `seq` and a `command`".into()))
        }
    }

    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        T::deserialize(&self.arguments).map_err(|error| format!("bad arguments for `{}`: {error}", self.command))
    }

    pub fn check_thread(&self) -> Result<(), Refusal> {
        let is_known = self.arguments["threadId"] == THREAD;
        if is_known { Ok(()) } else { Err(format!("`{}` needs the `threadId` {THREAD}", self.command)) }
    }
}

impl Client {
    fn send(&mut self, mut message: Value) {
        self.sent += 1;
        message["seq"] = self.sent.into();
        self.outbox.push(message);
    }

    pub fn respond(&mut self, request: &Request, answer: Answer) {
        let Request { seq, command, .. } = request;
        let mut response =
            json!({ "type": "response", "request_seq": seq, "command": command, "success": answer.is_ok() });
        let body = match answer {
            Ok(body) => body,
            Err(text) => {
                response["message"] = text.as_str().into();
                // Braces in a format are read as variables, so the text is one.
                let error = json!({ "id": 1, "format": "{text}", "variables": { "text": text }, "showUser": command == "launch" });
                json!({ "error": error })
            }
        };
        // Helix refuses even an empty body where it expects none.
        if body != json!({}) {
            response["body"] = body;
        }
        self.send(response);
    }

    pub fn event(&mut self, name: &str, body: Value) {
        self.send(json!({ "type": "event", "event": name, "body": body }));
    }

    /// One change may show in many places, as that of a register does in its halves.
    pub fn invalidate(&mut self) {
        if self.abilities.supports_invalidated_event == Some(true) {
            self.event("invalidated", json!({ "areas": ["stacks", "variables"] }));
        }
    }

    /// What has to be added to the client's numbers of lines to make them count from 1.
    pub fn line_offset(&self) -> u32 {
        (self.abilities.lines_start_at1 == Some(false)).into()
    }

    pub fn path_from(&self, text: &str) -> PathBuf {
        let from_uri = self.uses_uris().then(|| crate::lsp::uri::to_path(text)).flatten();
        from_uri.unwrap_or_else(|| text.into())
    }

    fn uses_uris(&self) -> bool {
        self.abilities.path_format.as_deref() == Some("uri")
    }

    pub fn source(&self, path: &Path) -> Value {
        let path = self.spellings.get(path).map_or(path, PathBuf::as_path);
        let text = if self.uses_uris() { crate::lsp::uri::from_path(path) } else { path.display().to_string() };
        json!({ "name": path.file_name().unwrap_or_default().to_string_lossy(), "path": text })
    }

    /// Adds the line and the column to `object`, and the source under the key `source`.
    pub fn place(&self, object: &mut Value, source: &str, location: Location) {
        object[source] = self.source(location.path);
        object["line"] = location.line.saturating_sub(self.line_offset()).into();
        object["column"] = (location.column - u32::from(self.abilities.columns_start_at1 == Some(false))).into();
    }
}
