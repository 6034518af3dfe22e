//! What `--listing` needs to know of each statement that is read.

use super::reader::{FrameKind, Reader};
use super::repeat::Passes;
use crate::object::{Event, Module};
use crate::source::Sources;
use crate::syntax::{Token, filled_in, span_of, spell};

/// `statement` is the last that `reader` has given, before its text macros are expanded.
pub fn note_statement(statement: &[Token], is_skipped: bool, reader: &Reader, module: &mut Module, sources: &Sources) {
    let Some(notes) = &mut module.notes else { return };
    let mut written = reader.place_in_body().unwrap_or_else(|| span_of(statement));
    let event = match reader.innermost() {
        // It has been noted already.
        Some(FrameKind::Text) => return,
        _ if is_skipped => Event::Skipped,
        // It takes the place of the whole `#define`.
        Some(FrameKind::TextMacro) => {
            written = written.at(sources.line_around(written).1);
            Event::FilledIn([b"\t", &spell(statement)[..]].concat().into())
        }
        Some(FrameKind::Macro | FrameKind::Repeat(..)) => filled_in(written, statement, sources),
        Some(FrameKind::File) | None => Event::Read,
    };
    notes.transcribe(written, event);
}

/// The variable of `REPTI` or `REPTC` is a text macro, so only the expansion of a statement has its text.
pub fn note_expansion(expansion: &[Token], reader: &Reader, module: &mut Module, sources: &Sources) {
    if let Some(FrameKind::Repeat(Passes::Texts(..), _)) = reader.innermost()
        && let Some((written, notes)) = reader.place_in_body().zip(module.notes.as_mut())
    {
        notes.transcript.amend(filled_in(written, expansion, sources));
    }
}
