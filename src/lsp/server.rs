//! The stages of a session, and what each notification changes.

use serde_json::{Value, from_value, json};

use super::answers;
use super::client::Client;
use super::documents::Documents;
use super::message::{self, Code, Failure, Incoming};
use super::workspace::Workspace;
use crate::host::Host;
use crate::project::Flags;

/// The features whose answers for one file depend on other files.
const REFRESHED: [&str; 2] = ["semanticTokens", "inlayHint"];

/// Serves one editor. Each message is the JSON text of one, with no header.
pub struct Server {
    stage: Stage,
    answerer: answers::Answerer,
    has_exited: bool,
    client_process: Option<u32>,
    requests_sent: u64,
}

enum Stage {
    Uninitialized(Box<(Host, Flags)>),
    Running(Box<Workspace>),
    ShutDown,
}

impl Server {
    pub fn new(host: Host) -> Self {
        Self::with(host, Flags::default(), answers::answer)
    }

    /// The sources among the flags lie in the first workspace folder, and are always built.
    #[cfg(feature = "playground")]
    pub fn for_playground(host: Host, flags: Flags) -> Self {
        Self::with(host, flags, answers::answer_playground)
    }

    fn with(host: Host, flags: Flags, answerer: answers::Answerer) -> Self {
        Self {
            stage: Stage::Uninitialized(Box::new((host, flags))),
            answerer,
            has_exited: false,
            client_process: None,
            requests_sent: 0,
        }
    }

    /// Gives the messages to send. A request gets its response, after those of [`Self::refresh`]. A notification builds
    /// nothing, so that a run of edits can share one build.
    pub fn receive(&mut self, message: &[u8]) -> Vec<String> {
        match Incoming::read(message) {
            Incoming::Request { id, method, params } => {
                let mut messages = self.refresh();
                messages.push(message::response(&id, self.answer(&method, params)));
                messages
            }
            Incoming::Notification { method, params } => {
                self.take_notice(&method, params);
                Vec::new()
            }
            Incoming::Response => Vec::new(),
            Incoming::Malformed { id, failure } => vec![message::response(&id, Err(failure))],
        }
    }

    /// Builds what is out of date, and gives the messages that tell of it. Call it when no message is waiting.
    pub fn refresh(&mut self) -> Vec<String> {
        let Stage::Running(workspace) = &mut self.stage else { return Vec::new() };
        let news = workspace.refresh();
        let publish = |params| message::notification("textDocument/publishDiagnostics", params);
        let mut messages = Vec::from_iter(news.diagnostics.into_iter().map(publish));
        for feature in REFRESHED {
            if news.reaches_other_documents && workspace.documents.client.can_refresh(feature) {
                self.requests_sent += 1;
                messages.push(message::request(self.requests_sent, &format!("workspace/{feature}/refresh")));
            }
        }
        messages
    }

    pub fn is_shut_down(&self) -> bool {
        matches!(self.stage, Stage::ShutDown)
    }

    /// Whether the editor has sent `exit`.
    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    /// The id that the editor has given for its own process.
    pub fn client_process(&self) -> Option<u32> {
        self.client_process
    }

    fn take_notice(&mut self, method: &str, params: Value) {
        self.has_exited |= method == "exit";
        let Stage::Running(workspace) = &mut self.stage else { return };
        // The protocol has no way to say that a notification was malformed.
        match method {
            "textDocument/didOpen" => _ = from_value(params).map(|params| workspace.documents.open(params)),
            "textDocument/didChange" => _ = from_value(params).map(|params| workspace.documents.change(params)),
            "textDocument/didClose" => _ = from_value(params).map(|params| workspace.documents.close(params)),
            "workspace/didChangeConfiguration" => workspace.configure(&params["settings"]["polyasm"]),
            "workspace/didChangeWatchedFiles" => workspace.forget_includers(),
            "workspace/didChangeWorkspaceFolders" => {
                let event = &params["event"];
                workspace.change_folders(&uris_in(&event["added"]), &uris_in(&event["removed"]));
            }
            _ => {}
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        match (&self.stage, method) {
            (Stage::Uninitialized(given), "initialize") => self.initialize((**given).clone(), &params),
            (Stage::Uninitialized(_), _) => Err(Code::ServerNotInitialized.because("`initialize` comes first")),
            (Stage::ShutDown, _) => Err(Code::InvalidRequest.because("the server has shut down")),
            (Stage::Running(_), "initialize") => Err(Code::InvalidRequest.because("the server is running")),
            (Stage::Running(_), "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Running(workspace), _) => (self.answerer)(workspace, method, params),
        }
    }

    fn initialize(&mut self, (host, flags): (Host, Flags), params: &Value) -> Result<Value, Failure> {
        if !params.is_object() {
            return Err(Code::InvalidParams.because("`initialize` takes an object"));
        }
        let client = Client::new(params["capabilities"].clone());
        let mut capabilities = answers::capabilities(&client);
        capabilities["positionEncoding"] = client.encoding.name().into();
        capabilities["textDocumentSync"] = json!({ "openClose": true, "change": Documents::SYNC_KIND });
        capabilities["workspace"] = json!({ "workspaceFolders": { "supported": true, "changeNotifications": true } });

        let mut folders = uris_in(&params["workspaceFolders"]);
        if folders.is_empty() {
            folders.extend(params["rootUri"].as_str());
        }
        let mut workspace = Workspace::new(Documents::new(host, flags, client));
        workspace.change_folders(&folders, &[]);
        workspace.configure(&params["initializationOptions"]);
        self.stage = Stage::Running(Box::new(workspace));
        self.client_process = params["processId"].as_u64().and_then(|id| id.try_into().ok());
        let about = json!({ "name": "polyasm", "version": env!("CARGO_PKG_VERSION") });
        Ok(json!({ "capabilities": capabilities, "serverInfo": about }))
    }
}

fn uris_in(folders: &Value) -> Vec<&str> {
    folders.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send(server: &mut Server, message: Value) -> Vec<Value> {
        let mut replies = server.receive(message.to_string().as_bytes());
        replies.extend(server.refresh());
        replies.iter().map(|reply| serde_json::from_str(reply).unwrap()).collect()
    }

    #[test]
    fn a_whole_project_may_be_in_memory() {
        for root in [json!("file:///"), json!("file:///play/"), Value::Null] {
            let mut server = Server::new(Host::default());
            send(&mut server, json!({ "id": 1, "method": "initialize", "params": { "rootUri": root } }));
            let uri = |name| format!("{}{name}", root.as_str().unwrap_or("file:///"));
            let files = [
                ("lib/size.inc", "SIZE equ 3"),
                ("src/main.z80", "include \"lib/size.inc\"\nmlt bc\nld a,SIZE\njp gone"),
                ("polyasm.toml", "sources = ['src/*.z80']\ncpu = 'z180'"),
            ];
            let mut replies = Vec::new();
            for (name, text) in files {
                let params = json!({ "textDocument": { "uri": uri(name), "version": 1, "text": text } });
                replies = send(&mut server, json!({ "method": "textDocument/didOpen", "params": params }));
            }
            let main = replies.iter().find(|reply| reply["params"]["uri"] == uri("src/main.z80")).unwrap();
            let [fault] = &main["params"]["diagnostics"].as_array().unwrap()[..] else { panic!("{replies:?}") };
            assert_eq!(fault["range"]["start"]["line"], 3);

            let at =
                json!({ "textDocument": { "uri": uri("src/main.z80") }, "position": { "line": 2, "character": 6 } });
            let replies = send(&mut server, json!({ "id": 2, "method": "textDocument/definition", "params": at }));
            assert_eq!(replies[0]["result"][0]["uri"], uri("lib/size.inc"));
        }
    }
}
