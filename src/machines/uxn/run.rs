//! What the main assembly and its sub-assemblies share.

use foldhash::HashSet;

use super::Dialect;
use super::debug_info::Recorder;
use super::expanded::Item;
use super::limits::{self, Spent};
use super::macros::Macros;
use super::subassembly::SubAssembly;
use crate::source::{Check, Diagnostic, Diagnostics, Folder, Includes, Place, Result, Sources, Span};
use crate::target::Job;

const SEARCH_ORDER: &[Folder] = &[Folder::Current, Folder::Includer, Folder::IncludePath];

pub struct Run<'s> {
    pub dialect: Dialect,
    pub sources: &'s Sources,
    pub includes: Includes<'s>,
    pub diagnostics: Diagnostics<'s>,
    /// After a fatal error, each later step does nothing.
    pub is_stopped: bool,
    /// An error has left some of the source unread, which may have defined or used any name.
    pub has_lost_source: bool,
    /// Of the sources so far. While it holds, no token needs a look at its characters.
    pub is_all_ascii: bool,
    /// The tokens that have drawn each check, which a macro could otherwise repeat millions of times.
    reported: HashSet<(&'static str, Span)>,
    pub spent: Spent,
    /// The special stack.
    pub stack: Vec<u16>,
    pub macros: Macros<'s>,
    pub items: Vec<Item<'s>>,
    pub sub_assemblies: Vec<SubAssembly>,
    /// Present if the job asks for debug information.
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
            has_lost_source: false,
            is_all_ascii: true,
            reported: HashSet::default(),
            spent: Spent::default(),
            stack: Vec::new(),
            macros: Macros::default(),
            items: Vec::new(),
            sub_assemblies: Vec::new(),
            recorder: job.wanted.debug_info.then(Recorder::default),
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

    /// Whether the token at `spot` is still to get a message of this check.
    pub fn is_first_message(&mut self, check: &Check, spot: Span) -> bool {
        self.diagnostics.wants(check) && self.reported.insert((check.name, spot))
    }

    /// Records a named error about source that was not assembled.
    pub fn report_lost_source(&mut self, error: Diagnostic) {
        self.has_lost_source |= error.check.is_some_and(|check| self.diagnostics.wants(check));
        self.diagnostics.push(error);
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
