//! The pairs of expressions that an assembler could not compare, since they wait for an address.

use super::{Layout, Linker};
use crate::object::{Address, Evaluator, Fault, FaultKind, Location, ModuleId};
use crate::source::Diagnostics;
use crate::syntax::{changed_constant, split_argument};

impl Linker<'_, '_> {
    pub fn check_comparisons(self, layout: &Layout, diagnostics: &mut Diagnostics) {
        self.compare(self.evaluator(), |module, location| layout.address_of(module, location), diagnostics);
    }

    /// The same for an output that will be linked again. Its labels will move and its undefined names will get values,
    /// so neither may count as 0, which hides a difference such as that of `2*a+1` and `a+1`.
    pub fn check_comparisons_in_object(self, layout: &Layout, diagnostics: &mut Diagnostics) {
        const SHIFT: u64 = 0x100;
        let address_of = |module, location| layout.address_of(module, location).map(|address| address + SHIFT);
        self.compare(self.evaluator().with_undefined_as(SHIFT as i64), address_of, diagnostics);
    }

    fn compare(
        self,
        mut evaluator: Evaluator,
        address_of: impl Fn(ModuleId, Location) -> Option<Address>,
        diagnostics: &mut Diagnostics,
    ) {
        for (id, module) in self.modules.iter_enumerated() {
            for pair in &module.comparisons {
                // An expression with no value has an error of its own, or else is no part of the program.
                let Ok(first) = evaluator.evaluate(id, pair.first, &address_of) else { continue };
                let differs = match evaluator.evaluate(id, pair.second, &address_of) {
                    Ok(second) => second != first,
                    Err(Fault { kind, .. }) => matches!(kind, FaultKind::Arithmetic(_)),
                };
                if differs {
                    diagnostics.push(match pair.constant {
                        None => split_argument(pair.span, None),
                        Some(constant) => changed_constant(&module.symbols[constant], pair.span),
                    });
                }
            }
        }
    }
}
