//! What every part of a pass may read and add to.

use super::expression::{Stacks, Value};
use super::input::Defines;
use super::memory::Memory;
use super::names::{Definition, Names, SymbolId, SymbolKind};
use super::style::Marks;
use crate::object::{Event, Transcript};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, Sources, Span};

const STEPS: Limit = Limit { max: 50_000_000, unit: "steps of assembly, counting all passes" };
/// What it costs to keep something to the end of the build, such as a name that was made or the place of a call.
pub const STEPS_OF_KEEPING: usize = 32;
/// Copying so many bytes costs one step.
pub const BYTES_PER_STEP: usize = 64;

pub struct Context<'s> {
    pub sources: &'s Sources,
    /// Only those of the last pass are shown.
    pub diagnostics: Diagnostics<'s>,
    pub names: Names<'s>,
    pub defines: Defines<'s>,
    pub memory: Memory,
    pub marks: Marks,
    pub steps: Steps,
    pub stacks: Stacks<'s>,
    /// Present if the job asks for a listing.
    pub transcript: Option<Transcript>,
}

/// The work that has been done. A token is about one step.
#[derive(Clone, Copy, Default)]
pub struct Steps(u64);

impl Steps {
    /// Refuses work that would be too much.
    #[inline]
    pub fn check(self, more: usize, span: Span) -> Result<()> {
        STEPS.check(self.0 + more as u64, span).map_err(|error| error.help("a repeat or a macro may have no end"))
    }
}

impl<'s> Context<'s> {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn transcribe(&mut self, span: Span, event: Event) {
        if let Some(transcript) = &mut self.transcript {
            transcript.add(span, event, self.memory.record.statements.len());
        }
    }

    /// Tells the listing what the current statement gives to a name.
    pub fn note_value(&mut self, value: i32) {
        if let Some(transcript) = &mut self.transcript {
            transcript.note_value(value.into());
        }
    }

    /// `span` is that of the name.
    #[inline]
    pub fn define(
        &mut self,
        id: SymbolId,
        value: Value,
        kind: SymbolKind,
        page: Option<u16>,
        span: Span,
    ) -> Result<()> {
        let is_in_macro = self.names.is_in_macro();
        if self.names.symbols.all[id].definition.is_some_and(|first| first.span != span) {
            self.names.note_mention(id, span);
        }
        self.names.symbols.define(id, Definition { value, kind, page, is_in_macro, span })
    }

    #[inline]
    pub fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        self.steps.0 += steps as u64;
        self.steps.check(0, span)
    }

    pub fn spend_on_text(&mut self, length: usize, span: Span) -> Result<()> {
        self.spend(STEPS_OF_KEEPING + length, span)
    }

    /// Gives text that has been made the lifetime of the sources.
    pub fn keep(&mut self, text: Vec<u8>, span: Span) -> Result<&'s [u8]> {
        self.spend_on_text(text.len(), span)?;
        Ok(self.sources.keep(text))
    }
}
