//! Jumps that expect flags of arithmetic, as on other CPUs. Here only `cmp` and `test` set them.

use super::checks;
use super::isa::{Instruction, Role};
use crate::object::Location;
use crate::source::{Diagnostic, Diagnostics, Span};

/// What has come since the last label.
#[derive(Default)]
pub struct StaleFlags {
    has_compared: bool,
    /// The last call or arithmetic, and where it ends.
    last: Option<(&'static Instruction, Location)>,
}

/// An instruction in its place.
pub struct Placed {
    pub instruction: &'static Instruction,
    pub start: Location,
    pub end: Location,
    pub writes_stack_pointer: bool,
    pub span: Span,
}

impl StaleFlags {
    #[inline]
    pub fn note(&mut self, placed: Placed, diagnostics: &mut Diagnostics) {
        let previous = |role| self.last.filter(|&(last, end)| end == placed.start && last.role == role);
        match placed.instruction.role {
            Role::Comparison => self.has_compared = true,
            // The routine may have set the flags, and its caller drops the arguments before it looks at them.
            Role::Arithmetic if placed.writes_stack_pointer && previous(Role::Call).is_some() => {}
            Role::Arithmetic | Role::Call => self.last = Some((placed.instruction, placed.end)),
            Role::ConditionalJump if !self.has_compared => {
                if let Some((arithmetic, _)) = previous(Role::Arithmetic) {
                    diagnostics.push(warning(placed.instruction, arithmetic, placed.span));
                }
            }
            Role::ConditionalJump | Role::Other => {}
        }
    }
}

#[cold]
fn warning(jump: &Instruction, arithmetic: &Instruction, span: Span) -> Diagnostic {
    let message = format!("`{}` reads flags that the `{}` before it does not set", jump.name, arithmetic.name);
    Diagnostic::named(&checks::STALE_FLAGS, span, message).help("put a `cmp` or a `test` of the result between them")
}
