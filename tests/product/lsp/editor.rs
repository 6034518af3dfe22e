//! An editor's end of the server's pipes.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{POLYASM, Sandbox};

pub struct Editor<'a> {
    sandbox: &'a Sandbox,
    server: Child,
    inbox: Receiver<Message>,
    texts: BTreeMap<String, String>,
    published: BTreeMap<String, Value>,
    serial: i32,
}

impl<'a> Editor<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        Self::start_with(sandbox, json!({ "capabilities": {} }))
    }

    pub fn start_with(sandbox: &'a Sandbox, mut params: Value) -> Self {
        let mut command = sandbox.command(POLYASM);
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap()).try_for_each(|message| sender.send(message).ok())
        });
        let mut editor = Self { sandbox, server, inbox, texts: BTreeMap::new(), published: BTreeMap::new(), serial: 0 };
        params["rootUri"] = editor.uri("").into();
        editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.sandbox.path("").canonicalize().unwrap().join(name);
        format!("file://{}", path.display()).replace(' ', "%20").replace('é', "%C3%A9")
    }

    fn name(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap().replace("%20", " ").replace("%C3%A9", "é")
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
        loop {
            match self.inbox.recv_timeout(Duration::from_secs(60)).expect("an answer") {
                Message::Response(response) => {
                    return response.response_result.map_err(|error| (error.code, error.message));
                }
                Message::Notification(Notification { params, .. }) => {
                    self.published.insert(self.name(params["uri"].as_str().unwrap()), params["diagnostics"].clone());
                }
                Message::Request(request) => panic!("{request:?}"),
            }
        }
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
        let all = self
            .published
            .iter()
            .flat_map(|(name, list)| list.as_array().unwrap().iter().map(move |shown| (name, shown)));
        all.map(|(name, shown)| format!("{name}:{}: {}", start(&shown["range"]), shown["message"].as_str().unwrap()))
            .collect()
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
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn start(range: &Value) -> String {
    ["line", "character"].map(|part| (range["start"][part].as_u64().unwrap() + 1).to_string()).join(":")
}
