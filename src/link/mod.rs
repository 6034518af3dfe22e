//! The passes that turn modules into a program. Each machine's driver calls them in its own order.

pub mod areas;
mod assertions;
mod bind;
mod close;
mod comparisons;
mod debug_info;
mod patch;
mod place;

pub use bind::Publics;
pub use close::{Closing, Wanted, link_if_sound};
pub use patch::Patched;
pub use place::{Layout, PlacedOrigin, Plan, Step};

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
