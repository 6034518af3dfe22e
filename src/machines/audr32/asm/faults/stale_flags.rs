//! Jumps that expect arithmetic to set the flags, as it does on other CPUs. Here only `cmp` and `test` set them.

use crate::machines::audr32::checks;
use crate::machines::audr32::isa::{Instruction, Role};
use crate::source::{Diagnostic, Diagnostics, Span};

/// What has come since the last label.
#[derive(Default)]
pub struct StaleFlags {
    has_compared: bool,
    /// The last statement, if that was an instruction.
    previous: Option<&'static Instruction>,
}

impl StaleFlags {
    /// Execution may come to a label from anywhere, so nothing is known of the flags there.
    pub fn note_label(&mut self) {
        *self = Self::default();
    }

    pub fn note_directive(&mut self) {
        self.previous = None;
    }

    #[inline]
    pub fn note_instruction(
        &mut self,
        instruction: &'static Instruction,
        writes_stack_pointer: impl FnOnce() -> bool,
        span: Span,
        diagnostics: &mut Diagnostics,
    ) {
        let previous = self.previous.replace(instruction);
        let previous_if = |role| previous.filter(|previous| previous.role == role);
        match instruction.role {
            Role::Comparison => self.has_compared = true,
            // The routine may have set the flags, and its caller drops the arguments before it looks at them.
            Role::Arithmetic if previous_if(Role::Call).is_some() && writes_stack_pointer() => self.previous = None,
            Role::ConditionalJump
                if !self.has_compared
                    && let Some(arithmetic) = previous_if(Role::Arithmetic) =>
            {
                diagnostics.push(warning(instruction, arithmetic, span));
            }
            _ => {}
        }
    }
}

#[cold]
fn warning(jump: &Instruction, arithmetic: &Instruction, span: Span) -> Diagnostic {
    let message = format!("`{}` reads flags that the `{}` before it does not set", jump.name, arithmetic.name);
    Diagnostic::named(&checks::STALE_FLAGS, span, message).help("put a `cmp` or a `test` of the result between them")
}
