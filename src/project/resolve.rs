//! A command line and a `polyasm.toml` as one set of settings, and the request that those make.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::analysis::Analysis;
use super::request::{Depfile, Request, View};
use super::{RunSettings, Settings, defines, patterns};
use crate::host::{Files, STANDARD_INPUT, is_descriptor};
use crate::machines::{TARGETS, choose_target, no_target, target_of_image};
use crate::output;
use crate::source::{Diagnostic, Diagnostics, Levels, PROJECT_FILE, Place, Result, Sources, Span, choose, shown};
use crate::target::system::checks as run_checks;
use crate::target::{BadSetting, Choices, Dialect, Format, Given, Job, Keys, Machine, Target, Urge};

/// The nearest one in or above `folder`, which is absolute, as a path from there.
pub fn find_project_file(folder: &Path, files: &dyn Files) -> Option<PathBuf> {
    let steps_up = folder.ancestors().position(|folder| files.is_file(&folder.join(PROJECT_FILE)))?;
    Some(std::iter::repeat_n("..", steps_up).chain([PROJECT_FILE]).collect())
}

/// What the settings are read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The keys of a run are passed over.
    Build,
    /// Only the outputs that the command line names are written.
    Run,
}

pub struct Project {
    pub settings: Settings,
    pub run: RunSettings,
    purpose: Purpose,
    /// Which of the shared settings have a value.
    given: Vec<Given>,
    /// The same for each machine's own.
    given_to_machines: Vec<(&'static Target, Vec<Given>)>,
    named_outputs: Vec<PathBuf>,
    /// The error for a pattern among the sources that gives no file.
    bad_pattern: Option<Diagnostic>,
}

impl Project {
    /// For a build. Fills in `settings` from `file`. What is wrong there is reported, and left out.
    pub fn new(settings: Settings, file: Option<&Path>, diagnostics: &mut Diagnostics) -> Self {
        let mut project = Self::from_flags(settings, RunSettings::default(), Purpose::Build);
        project.fill_in(Self::open(file, diagnostics), diagnostics);
        project
    }

    /// Call [`Self::fill_in`] next, at least once.
    pub fn from_flags(settings: Settings, run: RunSettings, purpose: Purpose) -> Self {
        Self {
            settings,
            run,
            purpose,
            given: Vec::new(),
            given_to_machines: Vec::new(),
            named_outputs: Vec::new(),
            bad_pattern: None,
        }
    }

    /// The keys of a project's file, whose folder stands for the current one from here on.
    pub fn open<'s>(file: Option<&Path>, diagnostics: &mut Diagnostics<'s>) -> Keys<'s> {
        let sources = diagnostics.sources();
        let keys = file.and_then(|file| {
            sources.set_project_folder(file.parent().unwrap_or(Path::new("")));
            diagnostics.report(Keys::read(file, sources))
        });
        keys.unwrap_or_else(|| Keys::none(sources))
    }

    /// Fills in what is still open.
    pub fn fill_in(&mut self, mut keys: Keys, diagnostics: &mut Diagnostics) {
        let has_own_sources = !self.settings.sources.is_empty();
        keys.takes_outputs = self.purpose == Purpose::Build && !has_own_sources;
        self.settings.fill_in(&mut keys);
        self.given.extend(keys.take_given());
        for flags in self.settings.machines.each() {
            flags.fill_in(&mut keys);
            self.given_to_machines.push((flags.target(), keys.take_given()));
        }
        self.named_outputs.extend_from_slice(keys.named_outputs());
        if self.purpose == Purpose::Run {
            self.fill_in_run(&mut keys, has_own_sources);
        } else {
            keys.ignore(|keys| {
                let mut run = RunSettings::default();
                run.fill_in(keys);
                run.machines.each().into_iter().for_each(|flags| flags.fill_in(keys));
            });
        }
        diagnostics.extend(keys.into_faults());
        match patterns::expand(&self.settings.sources, &self.place_of("sources"), diagnostics.sources().files()) {
            Ok(sources) => self.settings.sources = sources,
            Err(error) => self.bad_pattern = Some(error),
        }
    }

    fn fill_in_run(&mut self, keys: &mut Keys, has_own_sources: bool) {
        let had_image = self.run.image.is_some();
        self.run.fill_in(keys);
        // Of sources and an image, that which the command line names is meant.
        if has_own_sources && !had_image {
            self.run.image = None;
        } else if !has_own_sources && self.run.image.is_some() {
            self.settings.sources.clear();
        }
        self.given.extend(keys.take_given());
        for flags in self.run.machines.each() {
            flags.fill_in(keys);
            self.given_to_machines.push((flags.target(), keys.take_given()));
        }
    }

    /// A file that is named on the command line must not be read in the language of a project that lies round it.
    pub fn check_endings(&self) -> Result<()> {
        let Some(key) = self.key("target").filter(|_| self.key("sources").is_none()) else { return Ok(()) };
        let Ok(target) = self.target() else { return Ok(()) };
        for path in &self.settings.sources {
            if let Some(meant) = target_of_file(path).filter(|meant| meant.name != target.name) {
                let message = format!(
                    "the project's target is `{}`, and the ending of {} means `{}`",
                    target.name,
                    shown(path),
                    meant.name
                );
                return Err(Diagnostic::error(key, message).help("give --target, or --no-config"));
            }
        }
        Ok(())
    }

    /// An error with no place is a bad command line.
    pub fn into_request(mut self, sources: &Sources) -> Result<Request> {
        if let Some(error) = self.bad_pattern {
            return Err(error);
        }
        if self.settings.sources.is_empty() && self.run.image.is_none() {
            return Err(Diagnostic::error(
                Place::Nowhere,
                "no input file; name one, or list `sources` in a polyasm.toml",
            ));
        }
        let target = self.target().map_err(self.blame("target"))?;
        self.refuse_flags_of_others(target)?;
        let format = self.format(target).map_err(self.blame("format"))?;
        let first_input = self.settings.sources.first().map(PathBuf::as_path);
        let dialect =
            target.choose_dialect(self.settings.dialect.as_deref(), first_input).map_err(self.blame("dialect"))?;
        let memory_map = self.memory_map(target, format)?;
        let cpu = target.choose_cpu(self.settings.cpu.as_deref()).map_err(self.blame("cpu"))?;
        let choices = Choices {
            cpu,
            dialect: dialect.map(|dialect| dialect.name),
            format,
            origin: self.settings.origin,
            memory_map: &memory_map,
            sources,
        };
        let machine = self.machine(target, &choices)?;

        let mut job = self.job(format, dialect)?;
        let views = self.views();
        let remarks = self.unknown_checks(target);
        let is_depfile_of_project = self.key("depfile").is_some();
        let Settings { allow, warn, deny, listing, depfile, .. } = self.settings;
        let levels = Levels { allowed: allow, warned: warn, denied: deny };
        let analysis = Analysis { target, cpu, counts_cycles: listing.is_some() };
        job.wanted.debug_info = !views.is_empty() || memory_map.is_checked() || analysis.gives_advice(&levels);
        job.wanted.transcript = listing.is_some();
        job.memory_map = memory_map;
        Ok(Request {
            machine,
            job,
            levels,
            analysis: Some(analysis),
            remarks,
            views,
            depfile: depfile.map(|path| Depfile { path, is_of_project: is_depfile_of_project }),
            renews_input: false,
            makes_folders: true,
            only_named: (self.purpose == Purpose::Run).then_some(self.named_outputs),
        })
    }

    /// There is at least one source, or else an image.
    fn job(&self, format: &'static Format, dialect: Option<&Dialect>) -> Result<Job> {
        let settings = &self.settings;
        let inputs = self.run.image.as_ref().map_or(&settings.sources[..], std::slice::from_ref);
        let inputs = Vec::from_iter(inputs.iter().cloned().map(dash_as_standard_input));
        let output = settings.output.clone().unwrap_or_else(|| default_output(&inputs[0], format));
        let mut job = Job::new(inputs, format, output).with_symbol_file(settings.sym.clone());
        if dialect.is_some_and(|dialect| dialect.defines_text) {
            job.text_defines = defines::as_texts(&settings.define).map_err(self.blame("define"))?;
        } else {
            job.defines = defines::as_numbers(&settings.define).map_err(self.blame("define"))?;
        }
        job.include_path.clone_from(&settings.include_dir);
        job.is_format_chosen = settings.format.is_some();
        job.output_urge = self.output_urge();
        job.threads = settings.jobs;
        Ok(job)
    }

    fn views(&self) -> Vec<(PathBuf, View)> {
        let views: [(_, View); _] = [
            (&self.settings.listing, output::listing),
            (&self.settings.map, output::map),
            (&self.settings.xref, output::xref),
            (&self.settings.line_map, output::line_map),
        ];
        views.into_iter().filter_map(|(path, view)| Some((path.clone()?, view))).collect()
    }

    fn output_urge(&self) -> Urge {
        let Settings { output, format, .. } = &self.settings;
        match self.purpose {
            Purpose::Run if output.as_ref().is_none_or(|path| !self.named_outputs.contains(path)) => Urge::Unwanted,
            _ if output.is_some() || format.is_some() => Urge::Asked,
            _ => Urge::Default,
        }
    }

    /// The place of a setting, if only the file gives it.
    fn key(&self, name: &str) -> Option<Span> {
        let of_machines = self.given_to_machines.iter().flat_map(|(_, given)| given);
        self.given.iter().chain(of_machines).find(|given| given.name == name)?.key
    }

    /// The key of a setting, or no place if the command line gives it.
    pub fn place_of(&self, name: &str) -> Place {
        self.key(name).map_or(Place::Nowhere, Place::Span)
    }

    /// Makes an error at the key of a setting, or with no place if that is on the command line.
    pub fn blame(&self, name: &str) -> impl FnOnce(String) -> Diagnostic + use<> {
        let place = self.place_of(name);
        move |message| Diagnostic::error(place, message)
    }

    pub fn target(&self) -> Result<&'static Target, String> {
        match &self.settings.target {
            Some(name) => choose_target(name),
            None if let Some(image) = &self.run.image => target_of_image(image),
            None => self.settings.sources.iter().find_map(|path| target_of_file(path)).ok_or_else(no_target),
        }
    }

    fn format(&self, target: &Target) -> Result<&'static Format, String> {
        match &self.settings.format {
            Some(name) => choose("format", name, target.all_formats().map(|format| (format.name, format))),
            None => Ok(&target.formats[0]),
        }
    }

    fn machine(&mut self, target: &Target, choices: &Choices) -> Result<Box<dyn Machine>> {
        let configured = self.settings.machines.of(target).configure(choices);
        configured.map_err(|BadSetting { name, message }| Diagnostic::error(self.place_of(name), message))
    }

    fn refuse_flags_of_others(&self, target: &Target) -> Result<()> {
        for (owner, given) in &self.given_to_machines {
            if let Some(Given { name, key }) = given.first().filter(|_| owner.name != target.name) {
                let message =
                    format!("--{name} is a flag of the target `{}`, and the target is `{}`", owner.name, target.name);
                return Err(Diagnostic::error(key.map_or(Place::Nowhere, Place::Span), message));
            }
        }
        Ok(())
    }

    /// A warning for each name of `--allow`, `--warn` and `--deny` that the target does not have.
    fn unknown_checks(&self, target: &Target) -> Vec<Diagnostic> {
        let known = [target.checks, run_checks::ALL].concat();
        let mut warnings = Vec::new();
        let Settings { allow, warn, deny, .. } = &self.settings;
        for (setting, names) in [("allow", allow), ("warn", warn), ("deny", deny)] {
            let flag = format!("--{setting}");
            for warning in names.iter().filter_map(|name| Levels::warn_if_unknown(&flag, name, &known)) {
                warnings.push(match self.key(setting) {
                    Some(key) => warning.or_at(key),
                    None => warning,
                });
            }
        }
        warnings
    }
}

fn target_of_file(path: &Path) -> Option<&'static Target> {
    let ending = path.extension()?;
    let has_ending = |target: &Target| target.source_endings.iter().any(|known| ending.eq_ignore_ascii_case(known));
    TARGETS.iter().copied().find(|target| has_ending(target) || target.dialect_of(path).is_some())
}

fn dash_as_standard_input(path: PathBuf) -> PathBuf {
    if path == OsStr::new("-") { STANDARD_INPUT.into() } else { path }
}

fn default_output(first_input: &Path, format: &Format) -> PathBuf {
    // A stream has no folder to write beside.
    let namesake = if is_descriptor(first_input) { Path::new("stdin") } else { first_input };
    namesake.with_extension(format.ending)
}
