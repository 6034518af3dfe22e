//! Warnings of references whose rune does not suit their label, or the opcode that follows them.

use std::ops::Range;

use crate::machines::uxn::asm::context::Reporter;
use crate::machines::uxn::asm::instruction::Form;
use crate::machines::uxn::asm::memory::Memory;
use crate::machines::uxn::asm::names::{LabelId, Labels};
use crate::machines::uxn::checks;
use crate::machines::uxn::isa::{self, PAGE, RESET, RETURN};
use crate::source::{Check, Diagnostic, Edit, Hint, Span, quoted};

/// A reference whose label has its value.
#[derive(Clone, Copy)]
pub struct Use {
    pub token: Span,
    pub form: Form,
    pub label: LabelId,
    pub value: u16,
    /// The address after the reference.
    pub next: u32,
}

impl Use {
    #[inline]
    pub fn check(self, labels: &Labels, memory: &Memory, reporter: &mut Reporter) {
        let is_in_zero_page = u32::from(self.value) < RESET;
        match self.form {
            Form::ZeroPage if !is_in_zero_page => self.check_low_byte(labels, memory, reporter),
            Form::Call if is_in_zero_page => self.check_call(labels, reporter),
            Form::Relative => self.check_distance(memory, reporter),
            _ => {}
        }
    }

    /// `.name LDZ`, where the label is not in the zero page.
    fn check_low_byte(self, labels: &Labels, memory: &Memory, reporter: &mut Reporter) {
        let Some(consumer @ ("LDZ" | "STZ" | "DEI" | "DEO")) = self.consumer(memory) else { return };
        let name = labels.get(self.label).name.text();
        let fault = format!("gives `{consumer}` only the low byte of {:04x}", self.value);
        let absolute = |opcode: &[u8]| {
            let text = format!("did you mean {}?", quoted([b";", &*name, b" ", opcode].concat()));
            Hint::new(text, self.as_absolute(consumer, opcode, reporter))
        };
        let help = match consumer {
            "LDZ" => absolute(b"LDA"),
            "STZ" => absolute(b"STA"),
            _ => "a port is a label below 0100".into(),
        };
        self.warn(&checks::WRONG_PAGE, &fault, help, reporter);
    }

    /// Changes the rune to `;` and the consumer to `opcode`, if the two tokens stand side by side.
    fn as_absolute(self, consumer: &str, opcode: &[u8], reporter: &Reporter) -> Option<Edit> {
        let Range { start, end } = self.token.range();
        let text = reporter.sources().text(self.token.file);
        let rest = text[end..].trim_ascii_start();
        let next = text.len() - rest.len();
        let mended = [b";", &text[start + 1..next], opcode].concat();
        rest.starts_with(consumer.as_bytes()).then(|| Edit::replace(self.token.at(start..next + opcode.len()), mended))
    }

    /// `name` for `.name`, where the label is in the zero page.
    fn check_call(self, labels: &Labels, reporter: &mut Reporter) {
        // A label past the end of memory is not in the zero page, though its 16 bits say so.
        if labels.address_past_end(self.label).is_some() || labels.get(self.label).name.written().is_none() {
            return;
        }
        let literal = [b".", reporter.sources().spelling(self.token)].concat();
        let help = format!("did you mean {}, for its address?", quoted(&literal));
        let fault = format!("calls {:04x}, in the zero page", self.value);
        self.warn(&checks::WRONG_RUNE, &fault, Hint::new(help, Edit::replace(self.token, literal)), reporter);
    }

    /// `,name LDA` for `;name LDA`.
    fn check_distance(self, memory: &Memory, reporter: &mut Reporter) {
        let Some(consumer @ ("LDA" | "STA")) = self.consumer(memory) else { return };
        let fault = format!("is a distance of one byte, and `{consumer}` takes an address of two");
        let help = format!("write `;` for the `,`, or `{}R` for the `{consumer}`", &consumer[..2]);
        self.warn(&checks::WRONG_RUNE, &fault, help.into(), reporter);
    }

    /// The mnemonic of the opcode after the reference, if it works on the stack that a literal goes to.
    fn consumer(self, memory: &Memory) -> Option<&'static str> {
        let opcode = *memory.slice(0..PAGE).get(self.next as usize)?;
        (opcode & RETURN == 0).then_some(isa::mnemonic(opcode))
    }

    #[cold]
    fn warn(self, check: &'static Check, fault: &str, hint: Hint, reporter: &mut Reporter) {
        if reporter.first_time(check, self.token) {
            reporter.push(Diagnostic::named(check, self.token, reporter.about(self.token, fault)).hint(Some(hint)));
        }
    }
}
