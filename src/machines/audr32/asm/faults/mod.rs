//! Source that assembles, but not to what it says. Each file finds one of the faults that `checks.rs` names.

pub mod ignored_not;
mod named_size;
pub mod ranges;
mod register_labels;
mod stale_flags;

use self::named_size::NamedBases;
use self::register_labels::RegisterLabels;
use self::stale_flags::StaleFlags;
use super::symbols::Symbols;
use crate::object::Module;
use crate::source::Diagnostics;
use crate::syntax::Token;

/// The checks that must remember something from one instruction to the next.
#[derive(Default)]
pub struct InstructionChecks<'s> {
    pub named_bases: NamedBases<'s>,
    pub register_labels: RegisterLabels,
    pub stale_flags: StaleFlags,
}

impl InstructionChecks<'_> {
    pub fn note_label(&mut self, name: &Token) {
        self.stale_flags.note_label();
        self.register_labels.note_label(name);
    }

    /// Reports the faults that show only when every name is defined.
    pub fn finish(&self, symbols: &Symbols, module: &Module, diagnostics: &mut Diagnostics) {
        self.named_bases.check(symbols, module, diagnostics);
        self.register_labels.check(diagnostics);
    }
}
