//! A test file: the settings at its top, and its tests as they are written.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use toml::Spanned;
use toml::de::DeValue;

use super::runner::Runner;
use super::test::Test;
use super::toml_value::{Text, Value};
use crate::host::Files;
use crate::project::{Flags, Project, Purpose};
use crate::run::Plan;
use crate::source::{Diagnostic, Diagnostics, Result, Span, near_name_fix, quoted};
use crate::target::Keys;

const ENDING: &str = ".test.toml";
const SETTING_KEYS: [&str; 11] =
    ["name", "call", "setup", "stubs", "for", "samples", "set", "memory", "stack", "args", "stdin"];
const EXPECTING_KEYS: [&str; 7] =
    ["expect", "expect-memory", "expect-stack", "keeps", "stdout", "status", "max-cycles"];

/// Every test file at or below `folder`, in order of path. Hidden folders are passed over.
pub fn find_test_files(folder: &Path, files: &dyn Files) -> Vec<PathBuf> {
    let root = files.canonical(folder);
    let mut found = Vec::new();
    let mut seen = HashSet::default();
    let mut waiting = vec![folder.to_owned()];
    while let Some(folder) = waiting.pop() {
        let mut names = files.list(&folder);
        names.sort();
        for name in names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b".")) {
            let path = folder.join(name);
            if files.is_folder(&path) {
                // A link may lead out of the folder, or round in a circle.
                let real = files.canonical(&path);
                if real != root && real.starts_with(&root) && seen.insert(real) {
                    waiting.push(path);
                }
            } else if name.as_encoded_bytes().ends_with(ENDING.as_bytes()) {
                found.push(path);
            }
        }
    }
    found.sort();
    found
}

pub struct TestFile<'s> {
    path: PathBuf,
    /// The value of the key `test`, and a span of the file.
    tests: Option<(Spanned<DeValue<'s>>, Span)>,
}

pub struct Ready<'a> {
    pub runner: Runner<'a>,
    pub tests: &'a [Test],
    pub plan: &'a Plan,
}

/// A test whose keys are known, and whose values are still to be read.
pub struct WrittenTest<'t, 's> {
    pub name: Text<'t>,
    entries: Vec<(Text<'t>, Value<'t, 's>)>,
}

impl<'s> TestFile<'s> {
    /// Gives the settings too: the command line's, then the file's own, and then those of the project's file.
    pub fn read(
        path: &Path,
        project_file: Option<&Path>,
        flags: Flags,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Result<(Self, Project)> {
        let sources = diagnostics.sources();
        if project_file.is_none() {
            sources.set_project_folder(path.parent().unwrap_or(Path::new("")));
        }
        let mut shared = Project::open(project_file, diagnostics);
        let mut own = Keys::read(path, sources)?;
        let tests = own.take("test");
        shared.give_way_to(&own);
        let mut project = Project::from_flags(flags.settings, flags.run, Purpose::Run);
        project.fill_in(own, diagnostics);
        project.fill_in(shared, diagnostics);
        Ok((Self { path: path.to_owned(), tests }, project))
    }

    /// Those that a test may have.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        SETTING_KEYS.into_iter().chain(EXPECTING_KEYS)
    }

    /// Builds the program, and resolves the tests whose names are chosen. `then` gets all the messages so far, and the
    /// tests if there are some and all is well.
    pub fn prepare<R>(
        &self,
        project: Project,
        is_chosen: impl Fn(&str) -> bool,
        mut faults: Diagnostics<'s>,
        then: impl FnOnce(Option<Ready>, &Diagnostics) -> R,
    ) -> R {
        let sources = faults.sources();
        let mut written = self.tests(&mut faults);
        written.retain(|test| is_chosen(test.name.text));
        let plan = (!faults.has_errors() && !written.is_empty()).then(|| Plan::new(project, sources));
        let Some(plan) = plan.and_then(|plan| faults.report(plan.map_err(|error| error.or_in(&self.path)))) else {
            return then(None, &faults);
        };

        let (loaded, mut diagnostics) = plan.load(sources);
        let runner = loaded.as_ref().map(|(subject, _)| Runner::new(subject, &plan, &mut diagnostics));
        let runner = runner.and_then(|runner| diagnostics.report(runner));
        let resolved = runner.iter().flat_map(|runner| written.iter().map(|test| runner.resolve(test)));
        let tests = Vec::from_iter(resolved.filter_map(|test| diagnostics.report(test)));
        let runner = runner.filter(|_| !diagnostics.has_errors());
        then(runner.map(|runner| Ready { runner, tests: &tests, plan: &plan }), &diagnostics)
    }

    /// What is wrong with a test is reported, and the test left out.
    pub fn tests(&self, diagnostics: &mut Diagnostics) -> Vec<WrittenTest<'_, 's>> {
        let mut tests = Vec::new();
        let mut names = HashMap::default();
        for table in self.tests.iter().flat_map(|(value, file)| Value::new(value, *file).items()) {
            let Some(test) = diagnostics.report(WrittenTest::new(table)) else { continue };
            let Text { text, span } = test.name;
            match names.insert(text, span) {
                Some(first) => {
                    diagnostics.push(Diagnostic::defined_twice(&format!("the test {}", quoted(text)), span, first))
                }
                None => tests.push(test),
            }
        }
        tests
    }
}

impl<'t, 's> WrittenTest<'t, 's> {
    fn new(table: Value<'t, 's>) -> Result<Self> {
        let entries = table.entries()?;
        let known = TestFile::keys;
        if let Some((key, _)) = entries.iter().find(|(key, _)| !known().any(|known| known == key.text)) {
            let all = || {
                format!("a test has the keys {}; settings go above the first test", Vec::from_iter(known()).join(", "))
            };
            let help = near_name_fix(key.text.as_bytes(), known()).or_else(|| Some(all().into()));
            return Err(Diagnostic::error(key.span, format!("unknown key {}", quoted(key.text))).hint(help));
        }
        let (_, name) = entries
            .iter()
            .find(|(key, _)| key.text == "name")
            .ok_or_else(|| Diagnostic::error(table.span, "this test has no `name`"))?;
        let test = Self { name: name.text()?, entries };
        let expects_something =
            EXPECTING_KEYS.iter().filter_map(|key| test.get(key)).any(|value| !value.items().is_empty());
        match test.get("call") {
            Some(call) if !expects_something && test.get("expect-stack").is_none() => {
                let error =
                    Diagnostic::error(call.span, "the test expects nothing of this call, and so could hardly fail");
                Err(error.help(format!("add one of {}", EXPECTING_KEYS.join(", "))))
            }
            _ => Ok(test),
        }
    }

    pub fn get(&self, key: &str) -> Option<Value<'t, 's>> {
        self.entries.iter().find(|(known, _)| known.text == key).map(|&(_, value)| value)
    }

    /// Of a list. None if the key is absent.
    pub fn items(&self, key: &str) -> Vec<Value<'t, 's>> {
        self.get(key).map(Value::items).unwrap_or_default()
    }

    /// Of a table. None if the key is absent.
    pub fn entries(&self, key: &str) -> Result<Vec<(Text<'t>, Value<'t, 's>)>> {
        self.get(key).map_or(Ok(Vec::new()), Value::entries)
    }
}
