//! The conditions that a source wants checked once every address is known.

use super::{Layout, Linker};
use crate::object::Assertion;
use crate::source::{Diagnostic, Diagnostics, quoted};

impl Linker<'_, '_> {
    pub fn check_assertions(self, layout: &Layout, diagnostics: &mut Diagnostics) {
        let mut evaluator = self.evaluator();
        for (id, module) in self.modules.iter_enumerated() {
            for &Assertion { condition, text, span } in &module.assertions {
                match layout.evaluate(&mut evaluator, id, condition) {
                    Ok(0) => {
                        let shown = text.unwrap_or_else(|| diagnostics.sources().spelling(span));
                        diagnostics.push(Diagnostic::error(span, format!("the assertion fails: {}", quoted(shown))));
                    }
                    Ok(_) => {}
                    Err(fault) => diagnostics.push(fault.diagnose(self.modules, span, diagnostics)),
                }
            }
        }
    }
}
