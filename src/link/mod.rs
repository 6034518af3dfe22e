//! The passes that turn modules into a program. Each machine's driver calls them in its own order.

mod assertions;
mod bind;
mod comparisons;
mod patch;
mod place;
mod program;
mod trace;

pub use bind::Publics;
pub use patch::Patched;
pub use place::{Layout, PlacedOrigin, Plan, Step};
pub use program::{Program, ProgramSymbol, Segment};
pub use trace::{Extent, Name, NameKind, Trace, TracedLine};

use crate::object::{Arithmetic, Evaluator, Modules};

/// Bound modules, and the arithmetic of their language.
#[derive(Clone, Copy)]
pub struct Linker<'a, 's> {
    pub modules: &'a Modules<'s>,
    pub arithmetic: &'a Arithmetic,
}

impl<'a, 's> Linker<'a, 's> {
    pub fn evaluator(self) -> Evaluator<'a, 's> {
        Evaluator::new(self.modules, self.arithmetic)
    }
}
