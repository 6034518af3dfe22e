//! An editor's end of the adapter's pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{POLYASM, Sandbox};

pub struct Client<'a> {
    sandbox: &'a Sandbox,
    pub adapter: Child,
    inbox: Receiver<Value>,
    events: VecDeque<Value>,
    /// The output events so far, by category.
    pub stdout: String,
    pub console: String,
    serial: i64,
}

fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        (input.read_line(&mut header).ok()? > 0).then_some(())?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    serde_json::from_reader(input.take(length)).ok()
}

impl<'a> Client<'a> {
    pub fn connect(sandbox: &'a Sandbox) -> Self {
        let mut command = sandbox.command(POLYASM);
        let mut adapter = command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(adapter.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|message| sender.send(message).ok())
        });
        Self {
            sandbox,
            adapter,
            inbox,
            events: VecDeque::new(),
            stdout: String::new(),
            console: String::new(),
            serial: 0,
        }
    }

    /// Stops at the entry. `line` is what would follow `polyasm run`.
    pub fn debug(sandbox: &'a Sandbox, line: &str) -> Self {
        Self::launch(sandbox, json!({ "args": shlex::split(line).unwrap(), "stopOnEntry": true }))
    }

    pub fn launch(sandbox: &'a Sandbox, mut arguments: Value) -> Self {
        let mut client = Self::connect(sandbox);
        client.ask("initialize", json!({ "adapterID": "polyasm" }));
        client.event("initialized");
        if arguments["cwd"].is_null() {
            arguments["cwd"] = json!(sandbox.path(""));
        }
        client.ask("launch", arguments);
        client.ask("configurationDone", json!({}));
        assert_eq!(client.event("stopped")["reason"], "entry");
        client
    }

    pub fn send_body(&mut self, body: &str) {
        write!(self.adapter.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    /// Keeps it if it is an event.
    fn receive(&mut self) -> Value {
        let message = self.inbox.recv_timeout(Duration::from_secs(120)).expect("a message");
        match (message["event"].as_str(), &message["body"]) {
            (Some("output"), body) if body["category"] == "stdout" => self.stdout += body["output"].as_str().unwrap(),
            (Some("output"), body) => self.console += body["output"].as_str().unwrap(),
            (Some("thread"), _) => {}
            (Some(_), _) => self.events.push_back(message.clone()),
            (None, _) => {}
        }
        message
    }

    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|message| message["type"] == "response").unwrap()
    }

    pub fn request(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.serial += 1;
        self.send_body(
            &json!({ "seq": self.serial, "type": "request", "command": command, "arguments": arguments }).to_string(),
        );
        let response = self.response();
        assert_eq!((&response["request_seq"], &response["command"]), (&json!(self.serial), &json!(command)));
        if response["success"] == true {
            Ok(response["body"].clone())
        } else {
            Err(response["message"].as_str().unwrap().into())
        }
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.request(command, arguments).unwrap()
    }

    /// The body of the next event, which must have this name.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        while self.events.is_empty() {
            self.receive();
        }
        let event = self.events.pop_front().unwrap();
        assert_eq!(event["event"], name, "{event}\n{}", self.console);
        event["body"].clone()
    }

    pub fn await_console(&mut self, text: &str) {
        while !self.console.contains(text) {
            self.receive();
        }
    }

    /// A command may end in ` instruction`. Gives the reason for the stop, and the tag of its line.
    #[track_caller]
    pub fn go(&mut self, command: &str) -> String {
        let (command, granularity) = command.split_once(' ').unwrap_or((command, "statement"));
        self.ask(command, json!({ "threadId": 1, "granularity": granularity }));
        let reason = self.event("stopped")["reason"].as_str().unwrap().to_owned();
        format!("{reason} {}", self.stack()[0].rsplit_once(' ').unwrap().1)
    }

    /// Gives the status.
    #[track_caller]
    pub fn finish(&mut self) -> Value {
        self.ask("continue", json!({ "threadId": 1 }));
        let status = self.event("exited")["exitCode"].clone();
        self.event("terminated");
        status
    }

    /// Each frame's name, and the tag of its line: the word after `#` in its comment, or else `?`.
    pub fn stack(&mut self) -> Vec<String> {
        let trace = self.ask("stackTrace", json!({ "threadId": 1 }));
        let describe = |frame: &Value| {
            let text = frame["source"]["path"]
                .as_str()
                .map(|path| self.sandbox.read_text(Path::new(path)))
                .unwrap_or_default();
            let line = text.lines().nth((frame["line"].as_u64().unwrap() as usize).wrapping_sub(1)).unwrap_or_default();
            let tag =
                line.rsplit_once(" #").filter(|(before, _)| before.ends_with([';', '('])).map_or("?", |(_, tag)| tag);
            format!("{} {}", frame["name"].as_str().unwrap(), tag.trim_end_matches([' ', ')']))
        };
        trace["stackFrames"].as_array().unwrap().iter().map(describe).collect()
    }

    /// Replaces the breakpoints of a file with one on the line that has this tag.
    pub fn break_at(&mut self, file: &str, tag: &str, mut terms: Value) -> Value {
        let text = self.sandbox.read_text(file);
        let has_tag = |line: &str| line.trim_end_matches([' ', ')']).ends_with(&format!(" #{tag}"));
        terms["line"] = (text.lines().position(has_tag).unwrap() + 1).into();
        let source = json!({ "path": self.sandbox.path(file) });
        self.ask("setBreakpoints", json!({ "source": source, "breakpoints": [terms] }))["breakpoints"][0].clone()
    }

    pub fn clear(&mut self, file: &str) {
        self.ask("setBreakpoints", json!({ "source": { "path": self.sandbox.path(file) }, "breakpoints": [] }));
    }

    pub fn scope(&mut self, name: &str) -> Value {
        let scopes = self.ask("scopes", json!({ "frameId": 1 }));
        scopes["scopes"].as_array().unwrap().iter().find(|scope| scope["name"] == name).unwrap()["variablesReference"]
            .clone()
    }

    pub fn variable(&mut self, scope: &str, name: &str) -> Value {
        let reference = self.scope(scope);
        let all = self.ask("variables", json!({ "variablesReference": reference }));
        all["variables"]
            .as_array()
            .unwrap()
            .iter()
            .find(|variable| variable["name"] == name)
            .cloned()
            .unwrap_or_default()
    }

    pub fn set(&mut self, scope: &str, name: &str, value: &str) -> Result<Value, String> {
        let reference = self.scope(scope);
        self.request("setVariable", json!({ "variablesReference": reference, "name": name, "value": value }))
    }

    pub fn guard(&mut self, label: &str, access: &str) {
        let reference = self.scope("Labels");
        let info = self.ask("dataBreakpointInfo", json!({ "variablesReference": reference, "name": label }));
        let set = self
            .ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": info["dataId"], "accessType": access }] }));
        assert_eq!(set["breakpoints"][0]["verified"], true);
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> String {
        self.ask("evaluate", json!({ "expression": expression, "context": "repl" }))["result"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    #[track_caller]
    pub fn number(&mut self, expression: &str) -> i64 {
        self.evaluate(expression).split(' ').next().unwrap().parse().unwrap()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        _ = self.adapter.kill();
        _ = self.adapter.wait();
    }
}
