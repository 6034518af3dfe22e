//! What a module's source did, for listings, line maps and the editor. A plain build records none of it.

use std::fmt;

use super::{Address, Event, Location, SymbolId, Transcript};
use crate::source::Span;

#[derive(Clone, Default)]
pub struct Notes<'s> {
    pub statements: Vec<Statement>,
    /// The statements that only reserve room, and that a listing shows without an address.
    pub reservations: Vec<Statement>,
    /// Each mention of a name but its definition.
    pub uses: Vec<(SymbolId, Span)>,
    pub macros: Vec<MacroNote<'s>>,
    /// The labels that belong to another label, or to one call of a macro.
    pub locals: Vec<SymbolId>,
    /// The labels that are constants, since they name where code runs, each with the place where that is loaded.
    pub phased_labels: Vec<(SymbolId, Location)>,
    /// Where room starts that no statement fills, such as an object's, and whose it is.
    pub claims: Vec<(Location, Span)>,
    /// Empty unless the job asks for a listing.
    pub transcript: Transcript,
}

impl Notes<'_> {
    /// Adds to the transcript a statement that has yet to emit anything.
    pub fn transcribe(&mut self, span: Span, event: Event) {
        self.transcript.add(span, event, self.statements.len());
    }
}

/// A statement that takes room. It lies within one fragment.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub span: Span,
    pub at: Location,
    /// In address units. Absent if it is all of a fragment whose size the layout decides.
    pub size: Option<u32>,
    pub content: Content,
    /// Where it runs, if the source sets that apart from where it is loaded.
    pub runs_at: Option<Address>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Code(Option<Cycles>),
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycles {
    /// If a branch is taken, a test passes or a block instruction repeats.
    pub taken: u16,
    pub not_taken: u16,
}

impl Cycles {
    pub const fn fixed(count: u16) -> Self {
        Self { taken: count, not_taken: count }
    }
}

impl fmt::Display for Cycles {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.taken)?;
        if self.not_taken == self.taken { Ok(()) } else { write!(f, "/{}", self.not_taken) }
    }
}

/// A macro, or a name that stands for text.
#[derive(Clone, Debug)]
pub struct MacroNote<'s> {
    pub name: &'s [u8],
    pub definition: Span,
    pub uses: Vec<Span>,
}
