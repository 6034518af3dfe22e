//! Where a message points. An a.out has no lines to show, so a span in one stands for the whole file.

use crate::source::{FileId, Place, Sources, Span};

pub struct Places<'s> {
    sources: &'s Sources,
    /// The inputs that are a.out files.
    objects: Vec<FileId>,
}

impl<'s> Places<'s> {
    pub fn new(sources: &'s Sources, objects: Vec<FileId>) -> Self {
        Self { sources, objects }
    }

    pub fn of(&self, span: Span) -> Place {
        if self.objects.contains(&span.file) { self.sources.path(span.file).into() } else { span.into() }
    }
}
