//! The conditions that a source wants checked once every address is known.

use super::{Layout, Linker};
use crate::object::{Assertion, Fault};
use crate::source::{Diagnostic, Diagnostics, quoted};

impl Linker<'_, '_> {
    pub fn check_assertions(self, layout: &Layout, diagnostics: &mut Diagnostics) {
        let mut evaluator = self.evaluator();
        for (id, module) in self.modules.iter_enumerated() {
            for assertion in &module.assertions {
                self.judge_assertion(assertion, layout.evaluate(&mut evaluator, id, assertion.condition), diagnostics);
            }
        }
    }

    /// `value` is that of its condition.
    pub fn judge_assertion(self, assertion: &Assertion, value: Result<i64, Fault>, diagnostics: &mut Diagnostics) {
        let &Assertion { text, span, .. } = assertion;
        match value {
            Ok(0) => {
                let shown = text.unwrap_or_else(|| diagnostics.sources().spelling(span));
                diagnostics.push(Diagnostic::error(span, format!("the assertion fails: {}", quoted(shown))));
            }
            Ok(_) => {}
            Err(fault) => diagnostics.push(fault.diagnose(self.modules, span, diagnostics)),
        }
    }
}
