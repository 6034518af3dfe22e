//! Labels that are spelt like a register. An operand of that spelling always means the register.

use super::checks;
use super::isa::REGISTERS;
use crate::source::{Diagnostic, Diagnostics, Span};
use crate::syntax::{CallId, Token};

/// By the register's number, the first label and the first operand that spell it.
#[derive(Default)]
pub struct RegisterLabels {
    labels: [Option<Span>; REGISTERS.len()],
    operands: [Option<Span>; REGISTERS.len()],
}

impl RegisterLabels {
    /// A label of a macro's body cannot be named outside it.
    pub fn note_label(&mut self, register: u8, label: &Token) {
        if label.call == CallId::NONE {
            self.labels[usize::from(register)].get_or_insert(label.span);
        }
    }

    #[inline(always)]
    pub fn note_operand(&mut self, register: u8, operand: &Token, diagnostics: &mut Diagnostics) {
        // Only the labels of a macro's body belong to a call.
        if operand.call != CallId::NONE {
            diagnostics.push(clash(register.into(), operand.span));
        }
        self.operands[usize::from(register)].get_or_insert(operand.span);
    }

    pub fn check(&self, diagnostics: &mut Diagnostics) {
        for number in 0..REGISTERS.len() {
            if let Some((operand, label)) = self.operands[number].zip(self.labels[number]) {
                diagnostics.push(clash(number, operand).note(label, "the label"));
            }
        }
    }
}

#[cold]
fn clash(register: usize, operand: Span) -> Diagnostic {
    let name = REGISTERS[register];
    Diagnostic::named(
        &checks::REGISTER_AS_NAME,
        operand,
        format!("`{name}` is read as the register, and is a label too"),
    )
    .help(format!("rename the label; then write its new name for the address, and `{name}` for the register"))
}
