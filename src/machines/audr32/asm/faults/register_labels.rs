//! Labels that are spelt like a register. An operand of that spelling always means the register.

use crate::machines::audr32::asm::keywords;
use crate::machines::audr32::checks;
use crate::machines::audr32::isa::REGISTERS;
use crate::source::{Diagnostic, Diagnostics, Span};
use crate::syntax::{CallId, Token};

/// For each register, the first label and the first operand that spell it.
#[derive(Default)]
pub struct RegisterLabels {
    labels: [Option<Span>; REGISTERS.len()],
    operands: [Option<Span>; REGISTERS.len()],
}

impl RegisterLabels {
    pub fn note_label(&mut self, label: &Token) {
        let Some(register) = keywords::register(label) else { return };
        // A label in a macro's body cannot be named outside it.
        if label.call == CallId::NONE {
            self.labels[usize::from(register)].get_or_insert(label.span);
        }
    }

    #[inline]
    pub fn note_operand(&mut self, register: u8, operand: &Token, diagnostics: &mut Diagnostics) {
        // A token belongs to a call only if the macro's body has a label of that spelling.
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
