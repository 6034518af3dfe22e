//! Leads the listing to the constants. It finds all else from the bytes, since Uxntal has no arguments and no conditions.

use super::COMMAND_LINE;
use crate::object::{Event, Transcript};
use crate::program::Emitted;
use crate::source::{FileId, Sources, Span};

/// `constants` are definitions in the main assembly, and `lines` is what that has emitted.
pub fn of_constants(mut constants: Vec<Span>, lines: &[Emitted], sources: &Sources) -> Transcript {
    constants.retain(|span| sources.path(span.file).as_os_str() != COMMAND_LINE);
    constants.sort_by_cached_key(|&span| order_of(span, sources));
    let mut transcript = Transcript::default();
    for span in constants {
        let order = order_of(span, sources);
        transcript.add(span, Event::Read, lines.partition_point(|line| order_of(line.span, sources) < order));
    }
    transcript
}

/// Sorts as the tokens were read, since nothing is read twice by the same way.
fn order_of(span: Span, sources: &Sources) -> Vec<(FileId, u32)> {
    let way = std::iter::once(span).chain(sources.chains.of(span).map(|via| via.span()));
    let mut order = Vec::from_iter(way.map(|span| (span.file, span.start)));
    order.reverse();
    order
}
