//! Drives the test runner, the loaders and both servers, on files that are only in memory.

use std::path::Path;

use serde_json::{Value, json};

use super::machine;
use crate::dap::{Adapter, Pace};
use crate::dis;
use crate::host::{Host, MemoryFiles};
use crate::lsp::Server;
use crate::project::{Flags, Project, Purpose, RunSettings, Settings};
use crate::run::debug::Workplace;
use crate::run::testing::{Ready, TestFile};
use crate::run::{Clock, Plan, Run};
use crate::source::{Diagnostics, PROJECT_FILE, Sources};
use crate::target::decoder::Setup;

const MOST_CYCLES: u64 = 5000;

/// The project of `polyasm new`, with one more file.
fn template(target: crate::Target, name: &str, bytes: &[u8]) -> Sources {
    let files = machine(target).template.iter().map(|(name, text)| (*name, text.as_bytes())).chain([(name, bytes)]);
    Sources::new(Host::sealed(MemoryFiles::new(files.map(|(name, bytes)| (name.into(), bytes.to_vec())))))
}

fn bounded() -> RunSettings {
    RunSettings { max_cycles: Some(MOST_CYCLES), ..RunSettings::default() }
}

/// Reads `text` as a test file, and runs those of its tests that are short.
pub fn test_template(target: crate::Target, text: &[u8]) {
    let sources = template(target, "a.test.toml", text);
    let mut faults = Diagnostics::new(&sources);
    let flags = Flags { run: bounded(), ..Flags::default() };
    let read = TestFile::read(Path::new("a.test.toml"), Some(Path::new(PROJECT_FILE)), flags, &mut faults);
    let Some((file, project)) = faults.report(read) else { return drop(faults.to_text()) };
    let run = |ready: Option<Ready>, diagnostics: &Diagnostics| {
        let mut messages = diagnostics.fork();
        if let Some(Ready { mut runner, tests, .. }) = ready {
            let bounded = tests.iter().filter(|test| test.max_cycles.value <= MOST_CYCLES && test.setup.is_empty());
            for test in bounded.filter(|test| test.combinations.count() <= 16) {
                messages.extend(runner.run(test).messages);
            }
        }
        diagnostics.to_text() + &messages.to_text()
    };
    file.prepare(project, |_| true, faults, run);
}

/// The names that `--format` takes.
pub fn formats(target: crate::Target) -> Vec<&'static str> {
    machine(target).all_formats().map(|format| format.name).collect()
}

/// As `run --image` loads it, and as `dis` reads it.
pub fn read_image(target: crate::Target, format: &'static str, image: &[u8], line_map: &[u8]) {
    let files = MemoryFiles::new([("image".into(), image.to_vec()), ("map".into(), line_map.to_vec())]);
    let sources = Sources::new(Host::sealed(files));
    let settings = Settings { target: Some(target.name().into()), format: Some(format.into()), ..Settings::default() };
    let run = RunSettings { image: Some("image".into()), ..RunSettings::default() };
    if let Ok(plan) = Plan::new(Project::from_flags(settings, run, Purpose::Run), &sources)
        && let (Some((subject, _)), mut diagnostics) = plan.load(&sources)
    {
        _ = subject.boot(&[], false, &mut diagnostics);
    }
    let target = machine(target);
    if target.readable_formats().any(|readable| readable.name == format) {
        let setup = Setup { cpu: None, origin: None, format: Some(format) };
        let line_map = (!line_map.is_empty()).then(|| "map".into());
        let request =
            dis::Request { target, setup, file: "image".into(), symbol_file: None, line_map, entries: Vec::new() };
        _ = request.disassemble(&mut Diagnostics::new(&sources));
    }
}

/// Opens `source` in a project with these settings, asks all about it, and then sends `message`.
pub fn edit(settings: &str, source: &str, message: &[u8]) {
    let project = format!("sources = ['a.s']\n{settings}");
    let mut server = Server::new(Host::sealed(MemoryFiles::new([("/polyasm.toml".into(), project.into_bytes())])));
    let mut send = |message: Value| server.receive(message.to_string().as_bytes());
    let capabilities = json!({ "textDocument": { "codeAction": { "codeActionLiteralSupport": {} } } });
    send(json!({ "id": 1, "method": "initialize", "params": { "rootUri": "file:///", "capabilities": capabilities } }));
    let document = json!({ "uri": "file:///a.s" });
    send(
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": "file:///a.s", "text": source } } }),
    );
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } });
    let position = json!({ "line": source.len() % (source.lines().count() + 1), "character": source.len() % 13 });
    let params =
        json!({ "textDocument": document, "range": range, "position": position, "context": { "diagnostics": [] } });
    let of_file = ["semanticTokens/full", "inlayHint", "foldingRange", "codeAction", "documentSymbol"];
    for method in of_file.into_iter().chain(["hover", "documentHighlight", "prepareCallHierarchy"]) {
        send(json!({ "id": 2, "method": format!("textDocument/{method}"), "params": params }));
    }
    server.receive(message);
    server.refresh();
}

/// Launches the project of `polyasm new`, and sends each message. Each must get just one response.
pub fn debug_template<'m>(target: crate::Target, messages: impl Iterator<Item = &'m [u8]>) {
    let sources = template(target, "empty", b"");
    let mut faults = Diagnostics::new(&sources);
    let mut project = Project::from_flags(Settings::default(), bounded(), Purpose::Run);
    project.fill_in(Project::open(Some(Path::new(PROJECT_FILE)), &mut faults), &mut faults);
    let plan = Plan::new(project, &sources).expect("a template has sound settings");
    let (subject, _) = plan.load(&sources).0.expect("a template builds");
    let run = Run::new(&plan, &subject, &[], false, &mut faults).expect("a template loads");
    let mut debugger = run.debug(Clock::Fixed(0), Workplace::real(None, &sources), &sources);

    let mut adapter = Adapter::default();
    let request =
        |command| json!({ "seq": 1, "type": "request", "command": command, "arguments": { "stopOnEntry": true } });
    for command in ["initialize", "configurationDone", "launch"] {
        adapter.receive(request(command).to_string().as_bytes(), None);
    }
    adapter.launched(&mut debugger, []);
    for message in messages {
        for _ in (0..1000).take_while(|_| matches!(adapter.proceed(&mut debugger), Pace::Busy)) {}
        adapter.take_messages();
        if adapter.receive(message, Some(&mut debugger)).is_some() {
            return;
        }
        assert_eq!(adapter.take_messages().iter().filter(|message| message["type"] == "response").count(), 1);
    }
}
