//! An editor's end of the server's pipes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::shapes;
use crate::support::{POLYASM, Sandbox};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor<'a> {
    sandbox: &'a Sandbox,
    server: Child,
    inbox: Receiver<Value>,
    texts: BTreeMap<String, String>,
    /// The server's.
    pub capabilities: Value,
    /// The last parameters for each URI.
    pub published: BTreeMap<String, Value>,
    /// The methods of the server's own requests.
    pub asked: Vec<String>,
    serial: i32,
}

/// Those of an editor that has every feature, and shows plain text.
pub fn rich_capabilities() -> Value {
    json!({
        "textDocument": {
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } },
                "isPreferredSupport": true,
            },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "publishDiagnostics": { "relatedInformation": true, "versionSupport": true },
            "rename": { "prepareSupport": true },
        },
        "workspace": { "inlayHint": { "refreshSupport": true }, "semanticTokens": { "refreshSupport": true } },
    })
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let header: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = header.first()?.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    serde_json::from_reader(output.take(length)).ok()
}

impl<'a> Editor<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        Self::start_with(sandbox, json!({ "capabilities": rich_capabilities() }))
    }

    /// The root is the sandbox, unless `params` say otherwise.
    pub fn start_with(sandbox: &'a Sandbox, mut params: Value) -> Self {
        let mut editor = Self::spawn(sandbox, &[]);
        params.as_object_mut().unwrap().entry("rootUri").or_insert(editor.uri("").into());
        editor.capabilities = editor.request("initialize", params).unwrap()["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// Sends nothing yet.
    pub fn spawn(sandbox: &'a Sandbox, flags: &[&str]) -> Self {
        let mut command = sandbox.command(POLYASM);
        let mut server = command.arg("lsp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|message| sender.send(message))
        });
        Self {
            sandbox,
            server,
            inbox,
            texts: BTreeMap::new(),
            capabilities: Value::Null,
            published: BTreeMap::new(),
            asked: Vec::new(),
            serial: 0,
        }
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.sandbox.path("").canonicalize().unwrap().join(name);
        crate::support::file_uri(&path)
    }

    pub fn name(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap_or(uri).replace("%20", " ").replace("%C3%A9", "é")
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    /// The result, or the error's code and message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, (i32, String)> {
        self.serial += 1;
        let request = Request::new(self.serial.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        let mut response = self.response();
        assert_eq!(response["id"], self.serial);
        if let Some(error) = response.get("error") {
            return Err((error["code"].as_i64().unwrap() as i32, error["message"].as_str().unwrap().to_owned()));
        }
        shapes::check(method, &response["result"]);
        Ok(response.get_mut("result").unwrap().take())
    }

    /// The next one. What comes before it is noted.
    pub fn response(&mut self) -> Value {
        loop {
            let mut message = self.inbox.recv_timeout(PATIENCE).expect("an answer");
            assert_eq!(message["jsonrpc"], "2.0");
            let params = message["params"].take();
            match message["method"].as_str() {
                None => return message,
                Some(method @ "textDocument/publishDiagnostics") => {
                    shapes::check(method, &params);
                    self.published.insert(params["uri"].as_str().unwrap().to_owned(), params);
                }
                Some(method) => {
                    self.asked.push(method.to_owned());
                    self.send_frame(json!({ "jsonrpc": "2.0", "id": message["id"], "result": null }).to_string());
                }
            }
        }
    }

    pub fn send_frame(&mut self, body: impl AsRef<[u8]>) {
        let body = body.as_ref();
        self.send_bytes(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    /// Unsaved if the file is open.
    pub fn text(&self, name: &str) -> String {
        self.texts.get(name).cloned().unwrap_or_else(|| self.sandbox.read_text(name))
    }

    /// Opens the file if need be, and gives it a text that is not saved.
    pub fn set(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "asm", "version": self.serial, "text": text });
        let method = if self.texts.insert(name.into(), text.into()).is_some() { "didChange" } else { "didOpen" };
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify(&format!("textDocument/{method}"), params);
    }

    pub fn open(&mut self, name: &str) {
        self.set(name, &self.text(name));
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Each as `FILE:LINE:COLUMN: MESSAGE`, counted from 1.
    pub fn diagnostics(&mut self) -> Vec<String> {
        // They come before the answer to any later request.
        self.request("$/none", Value::Null).unwrap_err();
        let mut all = Vec::new();
        for (uri, params) in &self.published {
            for shown in params["diagnostics"].as_array().unwrap() {
                all.push(format!(
                    "{}:{}: {}",
                    self.name(uri),
                    start(&shown["range"]),
                    shown["message"].as_str().unwrap()
                ));
            }
        }
        all
    }

    /// Asks about all of a file.
    pub fn ask_of(&mut self, method: &str, name: &str) -> Value {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } });
        let params =
            json!({ "textDocument": { "uri": self.uri(name) }, "range": range, "context": { "diagnostics": [] } });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// The text of a range within one line.
    pub fn spelling(&self, name: &str, range: &Value) -> String {
        let number = |end: &str, part: &str| range[end][part].as_u64().unwrap() as usize;
        let line = Vec::from_iter(self.text(name).lines().nth(number("start", "line")).unwrap().encode_utf16());
        String::from_utf16(&line[number("start", "character")..number("end", "character")]).unwrap()
    }

    /// Each as `TEXT:TYPE.MODIFIER`, with a blank between them and a string for each line that has any.
    pub fn tokens(&mut self, name: &str) -> Vec<String> {
        let data: Vec<u64> = serde_json::from_value(self.ask_of("semanticTokens/full", name)["data"].take()).unwrap();
        let legend = &self.capabilities["semanticTokensProvider"]["legend"];
        let mut lines: BTreeMap<u64, Vec<String>> = BTreeMap::new();
        let mut line = 0;
        let mut column = 0;
        for &[down, across, length, kind, bits] in data.as_chunks().0 {
            line += down;
            column = if down == 0 { column + across } else { across };
            let range =
                json!({ "start": { "line": line, "character": column }, "end": { "character": column + length } });
            let modifiers = (0..8).filter(|bit| bits >> bit & 1 == 1).map(|bit| &legend["tokenModifiers"][bit]);
            let look = [&legend["tokenTypes"][kind as usize]].into_iter().chain(modifiers);
            let look = Vec::from_iter(look.map(|word| word.as_str().unwrap())).join(".");
            lines.entry(line).or_default().push(format!("{}:{look}", self.spelling(name, &range)));
        }
        lines.into_values().map(|line| line.join(" ")).collect()
    }

    /// Applies the quick fix of a file that has this rank among them, and gives its title.
    pub fn fix(&mut self, name: &str, rank: usize) -> Option<String> {
        let action = self.ask_of("codeAction", name).get_mut(rank)?.take();
        for (uri, edits) in action["edit"]["changes"].as_object().unwrap() {
            self.apply(&self.name(uri), edits.as_array().unwrap());
        }
        action["title"].as_str().map(String::from)
    }

    /// Asks about the first `needle` in a file, with the cursor at its `¦` or else at its start.
    pub fn ask(
        &mut self,
        method: &str,
        (name, needle): (&str, &str),
        mut params: Value,
    ) -> Result<Value, (i32, String)> {
        let text = self.text(name);
        let before = &text[..text.find(&needle.replace('¦', "")).expect(needle) + needle.find('¦').unwrap_or(0)];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = json!({ "line": before.matches('\n').count(), "character": column });
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn hover(&mut self, at: (&str, &str)) -> String {
        self.ask("hover", at, json!({})).unwrap()["contents"]["value"].as_str().unwrap_or_default().into()
    }

    /// Each as `FILE:LINE`, in order.
    pub fn places(&mut self, method: &str, at: (&str, &str)) -> Vec<String> {
        let found = self.ask(method, at, json!({ "context": { "includeDeclaration": false } })).unwrap();
        let line = |place: &Value| place["range"]["start"]["line"].as_u64().unwrap() + 1;
        let places = found
            .as_array()
            .into_iter()
            .flatten()
            .map(|place| (self.name(place["uri"].as_str().unwrap()), line(place)));
        let mut places = Vec::from_iter(places);
        places.sort();
        places.iter().map(|(name, line)| format!("{name}:{line}")).collect()
    }

    /// Applies the edits, or gives the reason for a refusal.
    pub fn rename(&mut self, at: (&str, &str), new_name: &str) -> Result<(), String> {
        let answer = self.ask("rename", at, json!({ "newName": new_name })).map_err(|(_, reason)| reason)?;
        for (uri, edits) in answer["changes"].as_object().unwrap() {
            self.apply(&self.name(uri), edits.as_array().unwrap());
        }
        Ok(())
    }

    pub fn apply(&mut self, name: &str, edits: &[Value]) {
        let mut lines = Vec::from_iter(self.text(name).split('\n').map(|line| Vec::from_iter(line.encode_utf16())));
        for edit in edits.iter().rev() {
            let number = |end: &str, part: &str| edit["range"][end][part].as_u64().unwrap() as usize;
            let columns = number("start", "character")..number("end", "character");
            lines[number("start", "line")].splice(columns, edit["newText"].as_str().unwrap().encode_utf16());
        }
        self.set(name, &String::from_utf16(&lines.join(&u16::from(b'\n'))).unwrap());
    }

    /// Takes the completion that has this label.
    pub fn complete(&mut self, at: (&str, &str), label: &str) {
        let items = self.ask("completion", at, json!({})).unwrap();
        let item = items.as_array().unwrap().iter().find(|item| item["label"] == label).expect(label);
        self.apply(at.0, &[item["textEdit"].clone()]);
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.status()
    }

    pub fn hang_up(mut self) -> Option<i32> {
        self.server.stdin = None;
        self.status()
    }

    /// Waits for the server to end by itself.
    pub fn status(&mut self) -> Option<i32> {
        assert_eq!(self.inbox.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// `LINE:COLUMN`, counted from 1.
pub fn start(range: &Value) -> String {
    ["line", "character"].map(|part| (range["start"][part].as_u64().unwrap() + 1).to_string()).join(":")
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[track_caller]
pub fn assert_one(editor: &mut Editor, start: &str) {
    let shown = editor.diagnostics();
    assert!(shown.len() == 1 && shown[0].starts_with(start), "{shown:?}");
}
