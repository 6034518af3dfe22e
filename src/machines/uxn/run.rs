//! What the main assembly and its sub-assemblies share.

use foldhash::HashSet;

use super::Dialect;
use super::expanded::Item;
use super::limits::{self, Spent};
use super::macros::Macros;
use super::subassembly::SubAssembly;
use super::trace::Recorder;
use crate::machine::Job;
use crate::source::{Check, Diagnostic, Diagnostics, Folder, Includes, Place, Result, Sources, Span};

const SEARCH_ORDER: &[Folder] = &[Folder::Current, Folder::Includer, Folder::IncludePath];

pub struct Run<'s> {
    pub dialect: Dialect,
    pub sources: &'s Sources,
    pub includes: Includes<'s>,
    pub diagnostics: Diagnostics<'s>,
    /// After a fatal error, each later step does nothing.
    pub is_stopped: bool,
    /// The tokens that have had a warning, which a macro could otherwise repeat millions of times.
    warned: HashSet<Span>,
    pub spent: Spent,
    /// The special stack.
    pub stack: Vec<u16>,
    pub macros: Macros<'s>,
    pub items: Vec<Item<'s>>,
    pub sub_assemblies: Vec<SubAssembly>,
    /// Present if the job asks for a trace.
    pub recorder: Option<Recorder<'s>>,
}

impl<'s> Run<'s> {
    pub fn new(dialect: Dialect, job: &'s Job, diagnostics: Diagnostics<'s>) -> Self {
        let sources = diagnostics.sources();
        Self {
            dialect,
            sources,
            includes: Includes::new(sources, SEARCH_ORDER, &job.include_path),
            diagnostics,
            is_stopped: false,
            warned: HashSet::default(),
            spent: Spent::default(),
            stack: Vec::new(),
            macros: Macros::default(),
            items: Vec::new(),
            sub_assemblies: Vec::new(),
            recorder: job.is_traced.then(Recorder::default),
        }
    }

    /// Records an error, and goes on unless it is fatal.
    #[inline]
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.record(error)).ok()
    }

    #[cold]
    fn record(&mut self, error: Diagnostic) {
        if error.is_fatal {
            return self.stop(error);
        }
        self.diagnostics.push(error);
        if let Err(too_many) = limits::ERRORS.spend(&mut self.spent.errors, 1, Place::Nowhere) {
            self.stop(too_many);
        }
    }

    /// Whether the token at `spot` is still to be warned of.
    pub fn is_first_warning(&mut self, name: &Check, spot: Span) -> bool {
        self.diagnostics.wants(name) && self.warned.insert(spot)
    }

    pub fn stop(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.is_stopped = true;
    }

    /// Accounts for one more entry in any table.
    pub fn count_entry(&mut self, span: Span) -> Result<()> {
        limits::ENTRIES.spend(&mut self.spent.entries, 1, span)
    }
}
