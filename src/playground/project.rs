//! The page's files and settings, as a command line in a folder.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::json;

use crate::dis;
use crate::host::{Host, MemoryFiles};
use crate::machines::choose_target;
use crate::project::{self, Flags, Purpose, parse_words};
use crate::run::debug::wording;
use crate::source::{Diagnostics, PROJECT_FILE, Sources};
use crate::target::decoder::Setup;

/// One that is empty is not given.
#[derive(Deserialize)]
struct Settings {
    target: String,
    cpu: String,
    dialect: String,
    flags: String,
    main: String,
}

/// Files, and what a command line would say of them.
pub struct Project {
    pub(super) flags: Flags,
    pub(super) files: Vec<(PathBuf, Vec<u8>)>,
}

impl Project {
    /// From the page's settings, as JSON.
    pub fn new(settings: &str) -> Result<Self, String> {
        let Settings { target, cpu, dialect, flags, main } =
            serde_json::from_str(settings).map_err(|error| error.to_string())?;
        let chosen = [("target", target), ("cpu", cpu), ("dialect", dialect)].into_iter();
        let chosen = chosen.filter(|(_, value)| !value.is_empty()).map(|(flag, value)| format!("--{flag}={value}"));
        let words = shlex::split(&flags).ok_or("in the flags: a quote is not closed")?;
        let mut flags: Flags =
            parse_words(chosen.chain(words)).map_err(|error| format!("in the flags: {}", wording(&error)))?;
        flags.settings.sources.insert(0, main.into());
        Ok(Self { flags, files: Vec::new() })
    }

    /// `name` is a relative path.
    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.files.push((name.into(), bytes));
    }

    pub(super) fn sources(&self) -> Sources {
        Sources::new(Host::sealed(MemoryFiles::new(self.files.iter().cloned())))
    }

    /// A `polyasm.toml` among the files counts, as it would in their folder.
    pub(super) fn project_file(&self) -> Option<&Path> {
        self.files.iter().map(|(path, _)| path.as_path()).find(|&path| path == PROJECT_FILE)
    }

    pub(super) fn resolve(&self, flags: Flags, purpose: Purpose, faults: &mut Diagnostics) -> project::Project {
        let mut project = project::Project::from_flags(flags.settings, flags.run, purpose);
        project.fill_in(project::Project::open(self.project_file(), faults), faults);
        project
    }

    /// The files that `polyasm build --format FORMAT` would write.
    pub fn build(&self, format: &str) -> Result<String, String> {
        let sources = self.sources();
        let mut faults = Diagnostics::new(&sources);
        let mut flags = self.flags.clone();
        flags.settings.format = Some(format.to_owned());
        let request = self.resolve(flags, Purpose::Build, &mut faults).into_request(&sources);
        let request = passing(faults.report(request), &faults)?;
        let outcome = request.build(&sources);
        let files = passing(Some(&outcome.outputs), &outcome.diagnostics)?.iter().map(
            |output| json!({ "name": output.path.to_string_lossy(), "base64": BASE64_STANDARD.encode(&output.bytes) }),
        );
        Ok(json!(Vec::from_iter(files)).to_string())
    }

    /// What `polyasm dis` would print for one of the files.
    pub fn disassemble(&self, name: &str) -> Result<String, String> {
        let settings = &self.flags.settings;
        let target = choose_target(settings.target.as_deref().unwrap_or_default())?;
        let setup = Setup { cpu: target.choose_cpu(settings.cpu.as_deref())?, origin: settings.origin, format: None };
        let request =
            dis::Request { target, setup, file: name.into(), symbol_file: None, line_map: None, entries: Vec::new() };
        let sources = self.sources();
        let mut diagnostics = Diagnostics::new(&sources);
        let text = request.disassemble(&mut diagnostics);
        passing(diagnostics.report(text), &diagnostics)
    }
}

/// The result of a step, unless one of its messages is an error.
pub(super) fn passing<T>(result: Option<T>, diagnostics: &Diagnostics) -> Result<T, String> {
    result.filter(|_| !diagnostics.has_errors()).ok_or_else(|| diagnostics.to_text())
}
