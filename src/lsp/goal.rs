//! What a build is for, and the messages that the command line would give for it.

use std::path::{Path, PathBuf};

use crate::host::Files;
use crate::project::{Flags, Project, Purpose, Request, RunSettings, Settings, find_project_file};
use crate::run::Plan;
use crate::run::testing::{Runner, TestFile};
use crate::source::{Diagnostic, Diagnostics, PROJECT_FILE, Place, Result, Sources};
use crate::target::Keys;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    Project,
    Source,
    Tests,
    /// Some other TOML file, which is none of our business.
    Foreign,
}

impl FileKind {
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        match name {
            _ if name == PROJECT_FILE.as_bytes() => Self::Project,
            _ if name.ends_with(b".test.toml") => Self::Tests,
            _ if name.ends_with(b".toml") => Self::Foreign,
            _ => Self::Source,
        }
    }
}

/// The canonical path of the nearest project's file in or above a folder.
pub fn project_above(folder: &Path, files: &dyn Files) -> Option<PathBuf> {
    let found = folder.join(find_project_file(folder, files)?);
    Some(files.canonical(found.parent()?).join(PROJECT_FILE))
}

#[derive(Clone, PartialEq)]
pub struct Goal {
    /// A project's file, a source that is built alone, or a test file.
    pub main: PathBuf,
    /// Where the build is started.
    pub folder: PathBuf,
    pub has_project_file: bool,
    pub targets: Targets,
}

/// From the editor's settings. A project's file comes before both.
#[derive(Clone, Default, PartialEq)]
pub struct Targets {
    /// It comes before the ending of a file, and the other after that.
    pub chosen: Option<String>,
    pub default: Option<String>,
}

impl Targets {
    fn fill_in(&self, project: &mut Project) {
        project.settings.target = project.settings.target.take().or(self.chosen.clone());
        if project.settings.target.is_none() && project.target().is_err() {
            project.settings.target.clone_from(&self.default);
        }
    }
}

impl Goal {
    pub fn kind(&self) -> FileKind {
        FileKind::of(&self.main)
    }

    /// Gives the messages, and the request if there is one to ask about.
    pub fn judge(&self, flags: &Flags, sources: &Sources) -> (Vec<Diagnostic>, Option<Request>) {
        let mut faults = Diagnostics::new(sources);
        if self.kind() == FileKind::Tests {
            let outcome = self.resolve_tests(flags, &mut faults);
            let of_program = faults.report(outcome).unwrap_or_default();
            return (faults.iter().cloned().chain(of_program).collect(), None);
        }
        let request = self.request(flags, &mut faults);
        let mut messages = Vec::from_iter(faults.iter().cloned());
        if let Some(request) = &request {
            messages.extend(request.build(sources).diagnostics.iter().cloned());
        }
        (messages, request)
    }

    fn project_file(&self) -> Option<&'static Path> {
        self.has_project_file.then_some(Path::new(PROJECT_FILE))
    }

    /// Nothing if there is a fault, or nothing to build.
    fn request(&self, flags: &Flags, faults: &mut Diagnostics) -> Option<Request> {
        let sources = faults.sources();
        let mut settings = flags.settings.clone();
        let is_named_first =
            settings.sources.first().is_some_and(|first| sources.files().canonical(first) == self.main);
        if self.kind() == FileKind::Source && !is_named_first {
            settings.sources = vec![self.main.clone()];
        }
        let mut project = Project::new(settings, self.project_file(), faults);
        if self.kind() == FileKind::Project {
            check_keys_of_run(faults);
        }
        if project.settings.sources.is_empty() {
            faults.report(check_machine(&project));
            return None;
        }
        self.targets.fill_in(&mut project);
        let help = project.settings.target.is_none() && project.target().is_err();
        let help = help.then(|| "in an editor, set `target` in a polyasm.toml or in the server's settings".to_owned());
        let request = project.into_request(sources).map_err(|error| error.or_in(&self.main).maybe_help(help));
        let mut request = faults.report(request)?;
        // These can only be about the project's keys.
        let remarks = request.remarks.into_iter().map(|remark| remark.or_in(Path::new(PROJECT_FILE)));
        request.remarks = remarks.collect();
        // Debug information waits for the first question, unless a check needs it.
        request.job.wanted.debug_info = request.checks_need_debug_info();
        request.job.wanted.transcript = false;
        request.views.clear();
        Some(request.with_environment(sources.host()))
    }

    /// Does what `polyasm test` does before its first run. Gives the messages of the program and of the tests' names.
    fn resolve_tests(&self, flags: &Flags, faults: &mut Diagnostics) -> Result<Vec<Diagnostic>> {
        let sources = faults.sources();
        let path = self.main.strip_prefix(&self.folder).unwrap_or(&self.main);
        let (file, mut project) = TestFile::read(path, self.project_file(), flags.clone(), faults)?;
        let written = file.tests(faults);
        if written.is_empty() {
            return Ok(Vec::new());
        }
        self.targets.fill_in(&mut project);
        let plan = Plan::new(project, sources)?;
        let (loaded, mut diagnostics) = plan.load(sources);
        let runner = loaded.as_ref().map(|(subject, _)| Runner::new(subject, &plan, &mut diagnostics));
        if let Some(runner) = runner.and_then(|runner| diagnostics.report(runner)) {
            diagnostics.extend(written.iter().filter_map(|test| runner.resolve(test).err()));
        }
        Ok(diagnostics.iter().cloned().collect())
    }
}

/// A build passes over these keys. A project need not be one that can run, so only a fault at a key counts.
fn check_keys_of_run(faults: &mut Diagnostics) {
    let sources = faults.sources();
    let Ok(keys) = Keys::read(Path::new(PROJECT_FILE), sources) else { return };
    let mut project = Project::from_flags(Settings::default(), RunSettings::default(), Purpose::Run);
    project.fill_in(keys, faults);
    faults.extend(Plan::new(project, sources).err().filter(|error| matches!(error.place, Place::Span(_))));
}

/// For a project that lists no source, and so makes no request.
fn check_machine(project: &Project) -> Result<()> {
    let Settings { target: Some(_), cpu, dialect, .. } = &project.settings else { return Ok(()) };
    let target = project.target().map_err(project.blame("target"))?;
    target.choose_cpu(cpu.as_deref()).map_err(project.blame("cpu"))?;
    target.choose_dialect(dialect.as_deref(), None).map_err(project.blame("dialect"))?;
    Ok(())
}
