//! Times the language server on the workload `z80-plain`, beside `polyasm check` on the same text.
//!
//! `cargo bench --bench editing` needs Python 3.10, for `benches/generate`.

use std::fs;
use std::io::{self, BufReader};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const POLYASM: &str = env!("CARGO_BIN_EXE_polyasm");
const GENERATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/generate");
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/editing");
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/editing/z80-plain");
const ROUNDS: usize = 15;

/// What becomes of the source's first line, and how many errors that gives.
const EDITS: [(&str, &str, usize); 2] = [("a sound edit", "; sound", 0), ("a faulty edit", "defc slip = gone", 1)];

struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    document: Value,
    serial: i32,
}

impl Editor {
    fn open(text: &str) -> io::Result<Self> {
        let mut server = Command::new(POLYASM).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let input = server.stdin.take().expect("it is piped");
        let output = BufReader::new(server.stdout.take().expect("it is piped"));
        let uri = format!("file://{FOLDER}/main.asm");
        let mut editor = Self { server, input, output, document: json!({ "uri": uri }), serial: 0 };
        editor.ask("initialize", json!({ "capabilities": {}, "initializationOptions": { "target": "z80" } }))?;
        editor.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "version": 0, "text": text } }))?;
        Ok(editor)
    }

    /// Waits for the diagnostics, and gives their number.
    fn notify(&mut self, method: &str, params: Value) -> io::Result<usize> {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input)?;
        let Some(Message::Notification(news)) = Message::read(&mut self.output)? else { panic!("no diagnostics") };
        Ok(news.params["diagnostics"].as_array().expect("they are a list").len())
    }

    fn set_first_line(&mut self, text: &str) -> io::Result<usize> {
        let changes = json!([{ "range": lines(0, 1), "text": format!("{text}\n") }]);
        self.notify("textDocument/didChange", json!({ "textDocument": self.document, "contentChanges": changes }))
    }

    fn ask(&mut self, method: &str, mut params: Value) -> io::Result<()> {
        self.serial += 1;
        params["textDocument"] = self.document.clone();
        Message::from(Request::new(self.serial.into(), method.into(), params)).write(&mut self.input)?;
        let Some(Message::Response(response)) = Message::read(&mut self.output)? else { panic!("no response") };
        assert!(response.response_result.is_ok_and(|result| !result.is_null()), "{method} has no result");
        Ok(())
    }

    /// What an editor asks after each edit, for the lines in its window.
    fn ask_for_window(&mut self) -> io::Result<()> {
        self.ask("textDocument/semanticTokens/range", json!({ "range": lines(10_000, 10_060) }))?;
        self.ask("textDocument/inlayHint", json!({ "range": lines(10_000, 10_060) }))
    }

    fn close(mut self) -> io::Result<()> {
        drop(self.input);
        self.server.wait().map(drop)
    }
}

fn lines(first: u32, end: u32) -> Value {
    json!({ "start": { "line": first, "character": 0 }, "end": { "line": end, "character": 0 } })
}

fn check(file: &str) -> io::Result<bool> {
    Ok(Command::new(POLYASM).args(["check", "-t", "z80", file]).current_dir(FOLDER).output()?.status.success())
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times.push(start.elapsed());
    result
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn main() -> io::Result<()> {
    assert!(Command::new(GENERATOR).args([SCRATCH, "z80-plain"]).status()?.success());
    let source = fs::read_to_string(format!("{FOLDER}/main.asm"))?;
    let mut editor = Editor::open(&format!("\n{source}"))?;
    for (title, line, errors) in EDITS {
        fs::write(format!("{FOLDER}/edited.asm"), format!("{line}\n{source}"))?;
        let mut times: [Vec<Duration>; 3] = Default::default();
        let [checks, edits, questions] = &mut times;
        // They take turns, so that a change in the machine's load falls on all alike.
        for round in 0..ROUNDS {
            assert_eq!(timed(checks, || check("edited.asm"))?, errors == 0);
            assert_eq!(timed(edits, || editor.set_first_line(&format!("{line} ; {round}")))?, errors);
            timed(questions, || editor.ask_for_window())?;
        }
        let times = times.map(median);
        println!("{title}");
        for (name, time) in ["polyasm check", "to its diagnostics", "then tokens and hints"].into_iter().zip(times) {
            println!("  {name:<24}{:>8.1} ms{:>7.2}", time.as_secs_f64() * 1e3, time.div_duration_f64(times[0]));
        }
    }
    editor.close()
}
