//! The messages of a build, and what they mean for the work that remains.

use foldhash::HashSet;

use super::limits;
use crate::source::{ChainId, Check, Diagnostic, Diagnostics, FileId, Place, Result, Sources, Span, quoted};
use crate::target::Job;

pub struct Reporter<'s> {
    diagnostics: Diagnostics<'s>,
    faulty_tokens: u64,
    is_stopped: bool,
    has_lost_source: bool,
    /// The tokens that have drawn each check. A macro could otherwise repeat one message millions of times.
    reported: HashSet<(&'static str, Span)>,
}

impl<'s> Reporter<'s> {
    pub fn new(diagnostics: Diagnostics<'s>) -> Self {
        Self { diagnostics, faulty_tokens: 0, is_stopped: false, has_lost_source: false, reported: HashSet::default() }
    }

    pub fn sources(&self) -> &'s Sources {
        self.diagnostics.sources()
    }

    pub fn diagnostics(&self) -> &Diagnostics<'s> {
        &self.diagnostics
    }

    pub fn into_diagnostics(self) -> Diagnostics<'s> {
        self.diagnostics
    }

    /// Whether there was a fatal error, after which nothing more is read or filled in.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Whether an error has left some source unread. That source may have defined or used any name.
    pub fn has_lost_source(&self) -> bool {
        self.has_lost_source
    }

    /// Whether every token so far was read and did its work.
    pub fn is_complete(&self) -> bool {
        self.faulty_tokens == 0 && !self.is_stopped && !self.has_lost_source
    }

    /// Reads the files that the command line names. If one cannot be read, the build stops.
    pub fn read_inputs(&mut self, job: &Job) -> Option<Vec<FileId>> {
        let files = job.read_inputs(&mut self.diagnostics);
        self.is_stopped |= files.is_none();
        files
    }

    /// Takes the outcome of a token's work.
    #[inline]
    pub fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.fail(error);
        }
    }

    /// Records that a token failed. The build goes on, unless the error is fatal or is one too many.
    #[cold]
    pub fn fail(&mut self, error: Diagnostic) {
        if error.is_fatal {
            return self.stop(error);
        }
        self.diagnostics.push(error);
        if let Err(too_many) = limits::ERRORS.spend(&mut self.faulty_tokens, 1, Place::Nowhere) {
            self.stop(too_many);
        }
    }

    pub fn stop(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.is_stopped = true;
    }

    /// Records a message that does not count as a faulty token, such as that of a named check.
    pub fn push(&mut self, message: Diagnostic) {
        self.diagnostics.push(message);
    }

    /// Records a named error about source that was not assembled. If the user allows the check, nothing is lost.
    pub fn push_lost_source(&mut self, error: Diagnostic) {
        self.has_lost_source |= error.check.is_some_and(|check| self.diagnostics.wants(check));
        self.diagnostics.push(error);
    }

    /// Whether `token` should get a message of this check. It gets one at most, however many macro calls reach it.
    pub fn first_time(&mut self, check: &Check, token: Span) -> bool {
        if !self.diagnostics.wants(check) {
            return false;
        }
        self.reported.insert((check.name, Span { chain: ChainId::ROOT, ..token }))
    }

    /// A sentence whose subject is the token at `span`.
    pub fn about(&self, span: Span, predicate: &str) -> String {
        format!("{} {predicate}", quoted(self.sources().spelling(span)))
    }
}
