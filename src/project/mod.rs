//! A request in; files and diagnostics out. Nothing here prints or writes.

mod settings;

use std::path::PathBuf;

pub use settings::Settings;

use crate::link::Trace;
use crate::machine::{Job, Machine, Product};
use crate::output::{self, Output, STANDARD_OUTPUT};
use crate::source::{Diagnostics, Result, Sources, WarningPolicy};

pub struct Request {
    pub machine: Box<dyn Machine>,
    pub job: Job,
    pub warnings: WarningPolicy,
    pub depfile: Option<PathBuf>,
}

pub struct Outcome<'s> {
    pub diagnostics: Diagnostics<'s>,
    /// None after an error.
    pub outputs: Vec<Output>,
    pub trace: Option<Trace>,
}

impl Request {
    pub fn new(machine: impl Machine + 'static, job: Job) -> Self {
        Self { machine: Box::new(machine), job, warnings: WarningPolicy::default(), depfile: None }
    }

    pub fn build<'s>(&'s self, sources: &'s Sources) -> Outcome<'s> {
        let mut diagnostics = Diagnostics::new(sources);
        let mut product = self.machine.build(&self.job, sources, &mut diagnostics);
        diagnostics.apply(&self.warnings);
        let trace = product.trace.take();
        let outputs = if diagnostics.has_errors() { None } else { diagnostics.report(self.outputs(product, sources)) };
        Outcome { diagnostics, outputs: outputs.unwrap_or_default(), trace }
    }

    fn outputs(&self, product: Product, sources: &Sources) -> Result<Vec<Output>> {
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
        if let Some(path) = &self.depfile {
            outputs.push(Output::new(path, output::depfile(&self.job.output, sources)?));
        }
        if !report.is_empty() {
            outputs.push(Output::new(STANDARD_OUTPUT, report));
        }
        output::refuse_clashes(outputs.iter().map(|output| output.path.as_path()), sources)?;
        Ok(outputs)
    }
}
