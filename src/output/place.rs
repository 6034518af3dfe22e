//! A place in the source, as reports name it.

use std::borrow::Cow;

use crate::source::{Sources, Span};

/// Line markers are obeyed.
pub fn file_and_line(span: Span, sources: &Sources) -> (Cow<'_, [u8]>, i64) {
    let (marked, line) = sources.marked_line(span);
    let is_real = marked.as_os_str() == sources.path(span.file);
    let file = if is_real { sources.name_in_outputs(span.file) } else { marked.as_os_str().as_encoded_bytes().into() };
    (file, line)
}
