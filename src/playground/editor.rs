//! Errors, colours and hovers. The language server gives them, as it would to any editor.

use std::path::Path;

use serde_json::{Value, json};

use super::project::Project;
use crate::host::{Host, MemoryFiles};
use crate::lsp::{Server, uri};

/// The folder of the project's files, since a URI cannot be relative.
const ROOT: &str = "/";

/// One text of the project, with one file open.
pub struct Editor {
    server: Server,
    document: Value,
    legend: Value,
}

impl Editor {
    /// `name` is that of the open file.
    pub fn new(project: &Project, name: &str) -> Self {
        let root = Path::new(ROOT);
        let files = project.files.iter().map(|(path, bytes)| (root.join(path), bytes.clone()));
        let server = Server::for_playground(Host::sealed(MemoryFiles::new(files)), project.flags.clone());
        let uri = uri::from_path(&root.join(name));
        let mut editor = Self { server, document: json!({ "uri": uri }), legend: Value::Null };
        let mut initialized = editor.request("initialize", json!({ "rootUri": uri::from_path(root) }));
        editor.legend = initialized["capabilities"]["semanticTokensProvider"]["legend"].take();
        let open = project.files.iter().find(|(path, _)| path == name);
        if let Some(text) = open.and_then(|(_, bytes)| str::from_utf8(bytes).ok()).filter(|text| !text.contains('\0')) {
            let params = json!({ "textDocument": { "uri": uri, "text": text } });
            editor.server.receive(json!({ "method": "textDocument/didOpen", "params": params }).to_string().as_bytes());
        }
        editor
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let messages =
            self.server.receive(json!({ "id": 1, "method": method, "params": params }).to_string().as_bytes());
        messages.last().map(|response| read(response)["result"].take()).unwrap_or_default()
    }

    /// Builds the project. Call it first, and once.
    pub fn problems(&mut self) -> String {
        let mut problems = Vec::new();
        for published in self.server.refresh().iter().map(|message| read(message)["params"].take()) {
            let path = published["uri"].as_str().and_then(uri::to_path).unwrap_or_default();
            let file = path.strip_prefix(ROOT).unwrap_or(&path).to_string_lossy();
            for diagnostic in published["diagnostics"].as_array().into_iter().flatten() {
                let severity = match diagnostic["severity"].as_u64() {
                    Some(1) => "error",
                    Some(2) => "warning",
                    _ => "info",
                };
                let place =
                    json!({ "file": file, "start": diagnostic["range"]["start"], "end": diagnostic["range"]["end"] });
                problems.push(json!({ "severity": severity, "message": diagnostic["message"], "place": place }));
            }
        }
        json!(problems).to_string()
    }

    /// The open file's tokens, and its lines' addresses, bytes and cycles.
    pub fn decorations(&mut self) -> String {
        let params = json!({ "textDocument": self.document });
        let tokens = self.request("textDocument/semanticTokens/full", params.clone())["data"].take();
        let lines = self.request("polyasm/listing", params);
        let list = |value: Value| if value.is_null() { json!([]) } else { value };
        json!({ "legend": self.legend, "tokens": list(tokens), "lines": list(lines) }).to_string()
    }

    /// As plain text.
    pub fn hover(&mut self, line: u32, character: u32) -> Option<String> {
        let params = json!({ "textDocument": self.document, "position": { "line": line, "character": character } });
        self.request("textDocument/hover", params)["contents"]["value"].as_str().map(str::to_owned)
    }
}

fn read(message: &str) -> Value {
    serde_json::from_str(message).expect("the server writes JSON")
}
