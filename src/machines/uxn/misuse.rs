//! References whose rune does not suit their label, or the opcode that takes them.

use super::assembly::Assembly;
use super::checks;
use super::labels::LabelId;
use super::memory::{PAGE, RESET};
use super::opcode::{MNEMONICS, RETURN};
use super::references::Form;
use crate::source::{ChainId, Check, Diagnostic, Span, quoted};

impl Assembly<'_, '_> {
    /// `next` is the address after the reference.
    #[inline]
    pub fn check_use(&mut self, span: Span, label: LabelId, value: u16, form: Form, next: u32) {
        let is_in_zero_page = u32::from(value) < RESET;
        match form {
            Form::ZeroPage if !is_in_zero_page => self.check_low_byte(span, label, value, next),
            Form::Call if is_in_zero_page => self.check_call(span, label, value),
            Form::Relative => self.check_distance(span, next),
            _ => {}
        }
    }

    fn check_low_byte(&mut self, span: Span, label: LabelId, value: u16, next: u32) {
        let Some(taker @ ("LDZ" | "STZ" | "DEI" | "DEO")) = self.taker_at(next) else { return };
        let name = self.labels.list[label].name.text();
        let fault = format!("gives `{taker}` only the low byte of {value:04x}");
        let help = match taker {
            "LDZ" => format!("did you mean {}?", quoted([b";", &*name, b" LDA"].concat())),
            "STZ" => format!("did you mean {}?", quoted([b";", &*name, b" STA"].concat())),
            _ => "a port is a label below 0100".to_owned(),
        };
        self.warn_of_use(&checks::WRONG_PAGE, span, &fault, help);
    }

    fn check_call(&mut self, span: Span, label: LabelId, value: u16) {
        // Such a label is not in the zero page, though its 16 bits say so.
        if self.labels.past_end.contains_key(&label) || self.labels.list[label].name.written().is_none() {
            return;
        }
        let literal = quoted([b".", self.run.sources.spelling(span)].concat());
        let fault = format!("calls {value:04x}, in the zero page");
        self.warn_of_use(&checks::WRONG_RUNE, span, &fault, format!("did you mean {literal}, for its address?"));
    }

    fn check_distance(&mut self, span: Span, next: u32) {
        let Some(taker @ ("LDA" | "STA")) = self.taker_at(next) else { return };
        let fault = format!("is a distance of one byte, and `{taker}` takes an address of two");
        let help = format!("write `;` for the `,`, or `{}R` for the `{taker}`", &taker[..2]);
        self.warn_of_use(&checks::WRONG_RUNE, span, &fault, help);
    }

    /// The mnemonic of the opcode at an address, if it works on the stack that a literal goes to.
    fn taker_at(&self, address: u32) -> Option<&'static str> {
        let opcode = *self.memory.slice(0..PAGE).get(address as usize)?;
        (opcode & RETURN == 0).then_some(MNEMONICS[usize::from(opcode & 0x1f)])
    }

    #[cold]
    fn warn_of_use(&mut self, check: &'static Check, span: Span, fault: &str, help: String) {
        if self.run.is_first_message(check, Span { chain: ChainId::ROOT, ..span }) {
            self.run.diagnostics.push(Diagnostic::named(check, span, self.about(span, fault)).help(help));
        }
    }
}
