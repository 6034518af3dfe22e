//! The old tools kept five characters of a name, so old sources may spell one name in several ways.

use foldhash::HashMap;

use crate::machines::nova::checks;
use crate::source::{Diagnostic, Sources, Span, quoted};

const KEPT: usize = 5;

/// Things by the first five characters of their names, which are in upper case.
pub struct ByFive<'s, T>(HashMap<&'s [u8], Vec<T>>);

impl<T> Default for ByFive<'_, T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<'s, T> ByFive<'s, T> {
    pub fn add(&mut self, name: &'s [u8], thing: T) {
        if let Some(kept) = name.get(..KEPT) {
            self.0.entry(kept).or_default().push(thing);
        }
    }

    /// In the order in which they were added.
    pub fn sharing(&self, name: &[u8]) -> &[T] {
        name.get(..KEPT).and_then(|kept| self.0.get(kept)).map_or(&[], Vec::as_slice)
    }
}

/// For the name at `mention`, which is taken for the one at `definition`.
pub fn warning(mention: Span, definition: Span, sources: &Sources) -> Diagnostic {
    let [written, meant] = [mention, definition].map(|span| quoted(sources.spelling(span)));
    let message = format!("{written} is taken for {meant}, which has the same first five characters");
    Diagnostic::named(&checks::FIVE_CHARACTERS, mention, message)
        .note(definition, "it is defined here")
        .help("if they are one name, spell them alike")
}

/// Adds to the error for an undefined name that two others share its first five characters.
pub fn with_rivals(error: Diagnostic, rivals: [Span; 2]) -> Diagnostic {
    error
        .note(rivals[0], "this name has the same first five characters")
        .note(rivals[1], "and so has this one")
        .help("spell out the one that is meant")
}
