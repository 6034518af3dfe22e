//! The tutorial, and the program that opens each machine's page, followed as a reader would follow them.
//!
//! A fence such as `asm main.z80` holds that file, and `diff main.z80` an edit to it. A `console` fence holds commands
//! after `$ `, each with what it prints.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::dap::client::Client;
use crate::docs::{TRANSCRIPT, abridges, pages};
use crate::support::{POLYASM, Sandbox, in_checkout, is_installed};

struct Reader {
    sandbox: Sandbox,
    folder: PathBuf,
}

impl Reader {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        Self { folder: sandbox.path(""), sandbox }
    }

    fn follow(&mut self, text: &str) {
        for block in text.split("```").skip(1).step_by(2) {
            let (fence, body) = block.split_once('\n').unwrap();
            match fence.split_once(' ') {
                Some(("diff", file)) => self.edit(file, body),
                Some((_, file)) => fs::write(self.folder.join(file), body).unwrap(),
                None if fence == TRANSCRIPT => self.type_in(body),
                None => {}
            }
        }
    }

    fn edit(&self, file: &str, diff: &str) {
        let without = |sign| {
            String::from_iter(diff.split_inclusive('\n').filter(|line| !line.starts_with(sign)).map(|line| &line[1..]))
        };
        let old = without('+');
        let new = without('-');
        let path = self.folder.join(file);
        let text = self.sandbox.read_text(&path);
        assert_eq!(text.matches(&old).count(), 1, "this must fit one place in {file}:\n{diff}");
        self.sandbox.write(path, text.replace(&old, &new));
    }

    fn type_in(&mut self, transcript: &str) {
        for exchange in transcript.strip_prefix("$ ").unwrap().split("\n$ ") {
            let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let words = shlex::split(command).unwrap();
            match words[0].as_str() {
                "cd" => self.folder.push(&words[1]),
                "cat" => assert_shows(shown, &self.sandbox.read_text(self.folder.join(&words[1])), command),
                "polyasm" => self.run(POLYASM, &words[1..], shown),
                "ntvcm" if !is_installed("ntvcm") => eprintln!("ntvcm is not installed, so `{command}` is left out"),
                program => self.run(program, &words[1..], shown),
            }
        }
    }

    fn run(&self, program: &str, arguments: &[String], shown: &str) {
        let command = format!("{program} {}", arguments.join(" "));
        let output = self.sandbox.command(program).current_dir(&self.folder).args(arguments).output().unwrap();
        assert_shows(shown, &String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), &command);
        assert_eq!(output.status.success(), !shown.lines().any(|line| line.starts_with("error")), "{command}");
    }

    /// Takes the numbered steps. Whatever the debugger shows, `section` must say.
    fn step_back(&self, section: &str) {
        let says = |words: String| assert!(section.contains(&words), "the tutorial does not say: {words}");
        let path = self.folder.join("main.z80");
        let source = self.sandbox.read_text(&path);
        let says_where = |frame: &Value| {
            let line = frame["line"].as_u64().unwrap() as usize;
            says(format!("line {line}, `{}`", source.lines().nth(line - 1).unwrap().trim()));
        };
        let frames = |client: &mut Client| {
            client.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"].as_array().unwrap().clone()
        };
        let mut client = Client::launch(&self.sandbox, json!({ "cwd": self.folder, "stopOnEntry": true }));

        let line: u32 = between(section, "margin of line ", ",").parse().unwrap();
        let breakpoint = json!({ "line": line, "condition": between(section, "the condition `", "`") });
        client.ask("setBreakpoints", json!({ "source": { "path": path }, "breakpoints": [breakpoint] }));
        assert_eq!(client.go("continue"), "breakpoint ?");
        says_where(&frames(&mut client)[0]);
        says(format!("the primes up to `{}`", client.stdout.split_whitespace().last().unwrap()));

        let label = between(section, "**Labels** and then `", "`");
        let reference = client.variable("Labels", label)["variablesReference"].clone();
        let bytes = client.ask("variables", json!({ "variablesReference": reference }));
        says(format!("first byte is `{}`", bytes["variables"][0]["value"].as_str().unwrap()));

        client.guard(label, "write");
        assert_eq!(client.go("reverseContinue"), "data breakpoint ?");
        let stack = frames(&mut client);
        says_where(&stack[0]);
        says(Vec::from_iter(stack.iter().map(|frame| format!("`{}`", frame["name"].as_str().unwrap()))).join(", "));

        let rows = Vec::from_iter(section.lines().filter(|line| line.starts_with("| `")));
        assert!(!rows.is_empty());
        for expression in rows.iter().map(|row| between(row, "`", "`")) {
            says(format!("| `{expression}` | `{}` |", client.evaluate(expression)));
        }
    }
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let found = text.split_once(before).and_then(|(_, rest)| rest.split_once(after));
    found.unwrap_or_else(|| panic!("the tutorial does not say: {before}")).0
}

fn assert_shows(shown: &str, printed: &str, command: &str) {
    assert!(abridges(shown.trim_end(), printed.replace('\r', "").trim_end()), "`{command}` said:\n{printed}");
}

#[test]
fn the_tutorial_goes_as_it_says() {
    let page = fs::read_to_string(in_checkout("docs/tutorial.md")).unwrap();
    let (before, after) = page.split_once("\n## Step back\n").unwrap();
    let mut reader = Reader::new();
    reader.follow(before);
    reader.step_back(after.split_once("\n## ").unwrap().0);
    reader.follow(after);
}

#[test]
fn each_machines_page_opens_with_a_program_that_runs() {
    let mut followed = Vec::new();
    for (path, page) in pages() {
        if page.contains(&format!("```{TRANSCRIPT}\n")) && !path.ends_with("tutorial.md") {
            Reader::new().follow(&page);
            followed.push(path.file_stem().unwrap().to_owned());
        }
    }
    followed.sort();
    assert_eq!(followed, ["audr32", "dcpu16", "nova", "uxn", "z80"]);
}
