//! Pointers that lie at 020 to 037 by chance, where the CPU steps them at each use.
//!
//! That befalls a module with no `.NREL` and no `.LOC`, which is assembled from address 0.

use foldhash::HashSet;

use super::symbols::upper_case;
use super::value::{Area, Value};
use crate::machines::nova::asm::auto_index::stepped_pointer;
use crate::machines::nova::isa::memory_map::{ZERO_PAGE_WORDS, is_auto_indexed};
use crate::source::{Diagnostics, Span};
use crate::syntax::Token;

/// It serves one module.
#[derive(Default)]
pub struct AutoIndex {
    /// A `.LOC` has been read, so that the addresses from here on are meant.
    is_located: bool,
    /// Those that lie there by chance, in upper case.
    labels: HashSet<Vec<u8>>,
    /// Each with the pointer's address.
    uses: Vec<(Span, u16)>,
    /// The address of the last instruction in page zero.
    last_instruction: u16,
}

impl AutoIndex {
    pub fn note_loc(&mut self) {
        self.is_located = true;
    }

    pub fn note_label(&mut self, name: &Token, at: Value) {
        if !self.is_located && at.area == Area::Absolute && is_auto_indexed(at.number.into()) {
            self.labels.insert(upper_case(name.text).into_owned());
        }
    }

    pub fn note_instruction(&mut self, at: Value) {
        if at.area == Area::Absolute && u32::from(at.number) < ZERO_PAGE_WORDS {
            self.last_instruction = self.last_instruction.max(at.number);
        }
    }

    /// An `@` goes through `address`, which is the value of `field`.
    pub fn note_pointer(&mut self, field: &[Token], address: u16) {
        if is_auto_indexed(address.into()) {
            let label = field.iter().find(|token| self.labels.contains(&*upper_case(token.text)));
            self.uses.extend(label.map(|label| (label.span, address)));
        }
    }

    /// A pointer amid the code is spared, since a bootstrap is laid out word by word.
    pub fn finish(self, diagnostics: &mut Diagnostics) {
        for (span, address) in self.uses.into_iter().filter(|&(_, address)| address > self.last_instruction) {
            let label = diagnostics.sources().spelling(span);
            diagnostics.push(stepped_pointer(span.into(), address.into(), Some(label)).help(
                "this module starts at 0, and `.NREL` moves it; if the step is meant, place the pointer with `.LOC`",
            ));
        }
    }
}
