//! A request in; files and diagnostics out. Nothing here prints or writes.

mod environment;
mod file;
mod flag;
mod merge;
mod settings;

use std::path::PathBuf;

pub use environment::allow_from_environment;
pub use file::{PROJECT_FILE, find_project_file};
pub use merge::Project;
pub use settings::{Settings, choose};

use crate::link::Trace;
use crate::machine::{Job, Machine, Product};
use crate::output::{self, Guard, Output, STANDARD_OUTPUT};
use crate::source::{Diagnostic, Diagnostics, Levels, ProjectFolder, Result, Sources};

pub struct Request {
    pub machine: Box<dyn Machine>,
    pub job: Job,
    pub levels: Levels,
    /// Warnings about the settings.
    pub remarks: Vec<Diagnostic>,
    pub depfile: Option<Depfile>,
    /// The main output may replace an input.
    pub renews_input: bool,
    /// Otherwise the folder of an output must exist, as most of the replaced tools ask.
    pub makes_folders: bool,
    /// The job is traced if there are any.
    pub views: Vec<(PathBuf, View)>,
}

pub struct Depfile {
    pub path: PathBuf,
    /// `polyasm.toml` asks for it, so its paths count from there. Otherwise they suit the Make that runs the command.
    pub is_of_project: bool,
}

/// Makes a file that shows the inside of a program.
pub type View = fn(&Trace, &Sources) -> Result<Vec<u8>>;

pub struct Outcome<'s> {
    pub diagnostics: Diagnostics<'s>,
    /// None after an error.
    pub outputs: Vec<Output>,
}

impl Request {
    pub fn new(machine: impl Machine + 'static, job: Job) -> Self {
        Self {
            machine: Box::new(machine),
            job,
            levels: Levels::default(),
            remarks: Vec::new(),
            depfile: None,
            renews_input: false,
            makes_folders: false,
            views: Vec::new(),
        }
    }

    /// For a command. The library reads no variable.
    pub fn with_environment(mut self) -> Self {
        self.remarks.extend(allow_from_environment(&mut self.levels));
        self
    }

    pub fn build<'s>(&'s self, sources: &'s Sources) -> Outcome<'s> {
        let mut diagnostics = Diagnostics::with_levels(sources, &self.levels);
        diagnostics.extend(self.remarks.iter().cloned());
        self.job.progress.start("assemble");
        let mut product = self.machine.build(&self.job, sources, &mut diagnostics);
        self.job.progress.start("format");
        let trace = product.trace.take();
        let outputs = (!diagnostics.has_errors()).then(|| self.outputs(product, trace.as_ref(), sources));
        let outputs = outputs.and_then(|outputs| diagnostics.report(outputs));
        Outcome { diagnostics, outputs: outputs.unwrap_or_default() }
    }

    fn outputs(&self, product: Product, trace: Option<&Trace>, sources: &Sources) -> Result<Vec<Output>> {
        let Product { program, image, symbol_file, companions, report, .. } = product;
        let image = match (self.job.format.encode, &program) {
            (Some(encode), Some(program)) => Some(encode(program)?),
            _ => image,
        };
        let mut outputs = Vec::from_iter(image.map(|image| Output::new(&self.job.output, image)));
        outputs.extend(companions);
        if let Some(path) = &self.job.symbol_file {
            let symbols = symbol_file.or_else(|| program.as_ref().map(output::symbol_list));
            outputs.extend(symbols.map(|symbols| Output::new(path, symbols)));
        }
        for (path, view) in &self.views {
            let nothing = || Diagnostic::error(path.as_path(), "this build makes no program to show");
            outputs.push(Output::new(path, view(trace.ok_or_else(nothing)?, sources)?));
        }
        if let Some(Depfile { path, is_of_project }) = &self.depfile {
            let folder = if *is_of_project { sources.project_folder() } else { &ProjectFolder::default() };
            outputs.push(Output::new(path, output::depfile(&self.job.output, folder, sources)?));
        }
        if !report.is_empty() {
            outputs.push(Output::new(STANDARD_OUTPUT, report));
        }
        let mut guard = Guard::new(sources);
        if self.renews_input {
            guard.release(&self.job.output);
        }
        outputs.iter().try_for_each(|output| guard.admit(&output.path))?;
        Ok(outputs)
    }
}
