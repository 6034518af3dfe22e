//! `polyasm test`.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;

use super::build::ProjectChoice;
use super::host::{Disk, write_with_folders};
use super::session::Session;
use super::{console, watch};
use crate::host::Files;
use crate::output::Guard;
use crate::program::Output;
use crate::project::Settings;
use crate::run::Coverage;
use crate::run::testing::{Ready, Suite, TestCase, TestFile, find_test_files, junit_report};
use crate::source::{Diagnostic, Diagnostics, MessageFormat, Place, Result, Sources, counted, escaped, shown};
use crate::target::{as_output, parse_flag_number};

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Flags {
    /// Test files, or folders of them [default: every *.test.toml of the project]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run only the tests with TEXT in their name
    #[arg(short = 'k', value_name = "TEXT")]
    keyword: Option<String>,
    /// Make TEXT the whole name
    #[arg(long, requires = "keyword")]
    exact: bool,
    /// Threads for a test of many runs [default: POLYASM_JOBS, then the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Choose other samples, and other junk for the registers
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_flag_number::<u64>)]
    seed: u64,
    /// Write how often each line and branch ran, as LCOV
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    /// Write the results as JUnit's XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Accept what a named error or a warning reports, or `all`
    #[arg(long, value_name = "NAME")]
    allow: Vec<String>,
    /// Make a warning fail its test, or `all`
    #[arg(long, value_name = "NAME")]
    deny: Vec<String>,
    /// How errors and warnings look [default: human]
    #[arg(long, value_name = "FORMAT", value_enum)]
    message_format: Option<MessageFormat>,
    /// Test again whenever a file that was read changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    project: ProjectChoice,
}

impl Flags {
    pub fn run(&self) -> ExitCode {
        if self.watch {
            return watch::repeat(self.message_format.unwrap_or_default(), |files| Round::new(self, files).run());
        }
        Round::new(self, Arc::new(Disk)).run()
    }

    fn selects(&self, name: &str) -> bool {
        self.keyword.as_ref().is_none_or(|keyword| if self.exact { name == keyword } else { name.contains(keyword) })
    }
}

/// One pass over all the test files.
struct Round<'a> {
    flags: &'a Flags,
    files: Arc<dyn Files>,
    coverage: Coverage,
    coverage_file: Option<PathBuf>,
    junit_file: Option<PathBuf>,
    /// Why those two cannot be written.
    clash: Option<Diagnostic>,
}

impl<'a> Round<'a> {
    fn new(flags: &'a Flags, files: Arc<dyn Files>) -> Self {
        Self {
            flags,
            files,
            coverage: Coverage::default(),
            coverage_file: flags.coverage.clone().map(as_output),
            junit_file: flags.junit.clone().map(as_output),
            clash: None,
        }
    }

    fn test_files(&self) -> Vec<PathBuf> {
        let search = |folder: &Path| find_test_files(folder, &*self.files);
        if self.flags.files.is_empty() {
            let project_file = self.flags.project.file(&*self.files);
            return search(project_file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
        }
        let named = self.flags.files.iter();
        named.flat_map(|path| if self.files.is_folder(path) { search(path) } else { vec![path.clone()] }).collect()
    }

    fn run(mut self) -> ExitCode {
        let paths = self.test_files();
        let mut suites = Vec::new();
        for path in &paths {
            let session = Session::with_files(self.files.clone());
            suites.push(self.run_file(path, paths.len() > 1, &session.sources));
            self.guard_reports(&session.sources);
        }
        let failed: usize = suites.iter().map(Suite::failures).sum();
        let passed = suites.iter().map(|suite| suite.cases.len()).sum::<usize>() - failed;
        let broken = suites.iter().filter(|suite| suite.error.is_some()).count() as u64;
        let sources = Sources::default();
        let mut diagnostics = Diagnostics::new(&sources);
        if passed + failed > 0 {
            let rest = if broken > 0 { format!(", {} not run", counted(broken, "file")) } else { String::new() };
            say(&format!("{passed} passed, {failed} failed{rest}"));
        } else if broken == 0 {
            diagnostics.push(self.no_tests(&paths));
        }
        if !diagnostics.has_errors() {
            diagnostics.report(self.write_reports(&suites));
        }
        let status = console::conclude(&diagnostics, self.flags.message_format.unwrap_or_default());
        if failed > 0 || broken > 0 { ExitCode::FAILURE } else { status }
    }

    /// A report must replace no file that the tests have read.
    fn guard_reports(&mut self, sources: &Sources) {
        if self.clash.is_none() {
            let mut guard = Guard::new(sources);
            self.clash = self.coverage_file.iter().chain(&self.junit_file).try_for_each(|path| guard.admit(path)).err();
        }
    }

    fn write_reports(&mut self, suites: &[Suite]) -> Result<()> {
        if let Some(clash) = self.clash.take() {
            return Err(clash);
        }
        let coverage = self.coverage_file.iter().map(|path| Output::new(path, self.coverage.to_lcov()));
        let junit = self.junit_file.iter().map(|path| Output::new(path, junit_report(suites)));
        write_with_folders(&Vec::from_iter(coverage.chain(junit)))
    }

    fn no_tests(&self, paths: &[PathBuf]) -> Diagnostic {
        let help = match &self.flags.keyword {
            _ if paths.is_empty() => "a test file is named NAME.test.toml; `polyasm new` makes a project that has one",
            Some(_) => "no test has the text of -k in its name",
            None => "each test starts with a line `[[test]]`",
        };
        Diagnostic::error(Place::Nowhere, "no tests").help(help)
    }

    fn run_file(&mut self, path: &Path, shows_path: bool, sources: &Sources) -> Suite {
        let flags = self.flags;
        let mut suite = Suite { path: shown(path).into_owned(), error: None, cases: Vec::new() };
        let settings = Settings {
            allow: flags.allow.clone(),
            deny: flags.deny.clone(),
            jobs: flags.jobs,
            message_format: flags.message_format,
            ..Settings::default()
        };
        let mut faults = Diagnostics::new(sources);
        let project_file = flags.project.file_above(path.parent().unwrap_or(Path::new("")), sources.files());
        let read = TestFile::read(path, project_file.as_deref(), settings.into(), &mut faults);
        let Some((file, project)) = faults.report(read) else {
            return Suite { error: report(&faults, flags.message_format.unwrap_or_default()), ..suite };
        };
        let format = project.settings.message_format.unwrap_or_default();
        file.prepare(
            project,
            |name| flags.selects(name),
            faults,
            |ready, diagnostics| {
                suite.error = report(diagnostics, format);
                let Some(ready) = ready else { return };
                if shows_path {
                    say(&suite.path);
                }
                suite.cases = self.run_tests(ready, diagnostics, format);
            },
        );
        suite
    }

    fn run_tests(&mut self, ready: Ready, diagnostics: &Diagnostics, format: MessageFormat) -> Vec<TestCase> {
        let Ready { mut runner, tests, .. } = ready;
        runner.seed = self.flags.seed;
        let mut cases = Vec::new();
        for test in tests {
            let verdict = runner.run(test);
            let name = escaped(verdict.name.as_bytes());
            match verdict.cycles {
                Some(cycles) => say(&format!("ok      {name} ({cycles})")),
                None => say(&format!("FAILED  {name}")),
            }
            let mut messages = diagnostics.fork();
            messages.extend(verdict.messages);
            cases.push(TestCase { name: verdict.name, failure: report(&messages, format) });
        }
        if self.flags.coverage.is_some() {
            runner.add_coverage_to(&mut self.coverage);
        }
        cases
    }
}

/// Prints the messages. Gives their plain text too, if one is an error.
fn report(diagnostics: &Diagnostics, format: MessageFormat) -> Option<String> {
    console::conclude(diagnostics, format);
    diagnostics.has_errors().then(|| diagnostics.to_text())
}

/// The status tells the result even if nobody reads the lines.
fn say(line: &str) {
    _ = writeln!(io::stdout(), "{line}");
}
