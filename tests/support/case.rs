//! The `.cases` format, which `tests/cases/README.md` describes.

use std::fs;
use std::path::Path;
use std::process::Output;

use super::Sandbox;

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    header: Vec<String>,
    sections: Vec<Section>,
    variable: Option<&'static str>,
}

#[derive(Clone)]
struct Section {
    /// The words after `---`.
    heading: Vec<String>,
    lines: Vec<String>,
}

impl Section {
    fn path(&self) -> &str {
        &self.heading[1]
    }

    fn content(&self) -> Vec<u8> {
        let text = self.lines.join("\n");
        let text = text.trim_end_matches('\n');
        if self.heading.last().is_none_or(|word| word != "hex") {
            return if text.is_empty() { Vec::new() } else { format!("{text}\n").into_bytes() };
        }
        let run = |word: &str| {
            let (digits, count) = word.split_once('*').unwrap_or((word, "1"));
            let pairs = (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap());
            pairs.collect::<Vec<_>>().repeat(count.parse().unwrap())
        };
        text.split_whitespace().flat_map(run).collect()
    }
}

pub fn read_cases(path: &Path) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for line in fs::read_to_string(path).unwrap().split('\n') {
        if let Some(name) = line.strip_prefix("=== ") {
            cases.push(Case { name: name.trim().to_owned(), ..Case::default() });
        } else if let Some(case) = cases.last_mut() {
            match (line.strip_prefix("--- "), case.sections.last_mut()) {
                (Some(heading), _) => {
                    case.sections.push(Section { heading: shlex::split(heading).unwrap(), lines: vec![] })
                }
                (None, Some(section)) => section.lines.push(line.to_owned()),
                (None, None) => case.header.push(line.to_owned()),
            }
        }
    }
    cases
}

impl Case {
    /// The rest of each header line that starts with `prefix`.
    pub fn header_lines(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.header.iter().filter_map(move |line| line.strip_prefix(prefix))
    }

    fn sections(&self, kind: &str) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |section| section.heading[0] == kind)
    }

    /// The same case, with `name` set in the environment of each command.
    pub fn with_variable(&self, name: &'static str) -> Self {
        Self { variable: Some(name), ..self.clone() }
    }

    /// Runs the commands and checks the results. Gives the folder, for further checks.
    pub fn run(&self) -> Sandbox {
        self.run_with_transcript().0
    }

    /// The same, with the status and the standard error of each command that fails or says something.
    pub fn run_with_transcript(&self) -> (Sandbox, String) {
        let count = |kinds: &[&str]| kinds.iter().map(|kind| self.sections(kind).count()).sum::<usize>();
        let checks = count(&["expect", "stdout", "fails", "warns"]);
        assert!(checks > 0, "the case checks nothing");
        assert_eq!(checks + count(&["given", "stdin", "absent"]), self.sections.len(), "a section is unknown");

        let sandbox = Sandbox::new();
        for given in self.sections("given") {
            sandbox.write(given.path(), given.content());
        }
        let commands: Vec<&str> = self.header_lines("$ ").collect();
        let (last, setup) = commands.split_last().expect("a case has a command");
        let with_variable = |line: &str| self.variable.map_or(line.to_owned(), |name| format!("{name}=1 {line}"));
        let mut transcript = String::new();
        for command in setup {
            let output = sandbox.run(&with_variable(command));
            assert!(output.status.success(), "`{command}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
            transcript += &transcribe(command, &output);
        }
        let input: Vec<u8> = self.sections("stdin").flat_map(Section::content).collect();
        let output = sandbox.run_with_input(&with_variable(last), &input);
        transcript += &transcribe(last, &output);

        let messages = String::from_utf8_lossy(&output.stderr);
        let statuses: &[i32] = if count(&["fails"]) > 0 { &[1, 2] } else { &[0] };
        assert!(statuses.contains(&output.status.code().unwrap_or(-1)), "{}:\n{messages}", output.status);
        assert!(output.status.success() || !messages.is_empty(), "a failure has no message");
        for wanted in self.sections("fails").chain(self.sections("warns")).flat_map(|section| &section.lines) {
            assert!(messages.contains(wanted), "standard error lacks {wanted:?}:\n{messages}");
        }
        for absent in self.sections("absent") {
            assert!(!sandbox.path(absent.path()).exists(), "{} was left behind", absent.path());
        }
        for expected in self.sections("expect") {
            assert_same(expected.path(), &sandbox.read(expected.path()), &expected.content());
        }
        for expected in self.sections("stdout") {
            assert_same("standard output", &output.stdout, &expected.content());
        }
        (sandbox, transcript)
    }
}

fn transcribe(command: &str, output: &Output) -> String {
    if output.status.success() && output.stderr.is_empty() {
        return String::new();
    }
    let status = output.status.code().unwrap_or(-1);
    format!("$ {command}\n{}[status {status}]\n", String::from_utf8_lossy(&output.stderr))
}

fn assert_same(what: &str, got: &[u8], wanted: &[u8]) {
    let at = got.iter().zip(wanted).take_while(|(a, b)| a == b).count();
    let near = |bytes: &[u8]| bytes[at..bytes.len().min(at + 40)].escape_ascii().to_string();
    assert!(got == wanted, "{what} differs at byte {at}\n   got: {}\nwanted: {}", near(got), near(wanted));
}
