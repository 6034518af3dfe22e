//! Indirect addresses that go through the words at 020 to 037, which the CPU steps at each such use.

use crate::machines::nova::asm::auto_index::stepped_pointer;
use crate::machines::nova::asm::dgnasm::assembly::located::Located;
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::assembly::task::Task;
use crate::machines::nova::asm::dgnasm::value::TypedValue;
use crate::machines::nova::isa::memory_map::{Section, is_auto_indexed};
use crate::machines::nova::isa::{INDIRECT, INDIRECT_WORD, addresses_page_zero};
use crate::object::SymbolId;
use crate::source::Diagnostics;

pub struct AutoIndex<'a> {
    /// A word that was given its address on purpose draws no warning.
    pub located: &'a Located,
    pub places: &'a Places<'a>,
}

impl AutoIndex<'_> {
    /// The task's word has `@` before `pointer`, which is at `address`.
    #[inline]
    pub fn check(
        &self,
        task: &Task,
        pointer: &TypedValue,
        address: u16,
        memory: &Memory,
        diagnostics: &mut Diagnostics,
    ) {
        let address = u32::from(address);
        if !is_auto_indexed(address) || pointer.place.is_none_or(|place| Section::of(place) != Section::Zero) {
            return;
        }
        let is_bootstrap = self.located.is_amid_code(address) && Section::of(task.at) == Section::Zero;
        if !is_bootstrap {
            self.warn_unless_located(task, pointer.label(), address, memory, diagnostics);
        }
    }

    /// The task's word is an object's. It has been given an address in page zero, and may have `@`.
    pub fn check_linked(&self, task: &Task, label: Option<SymbolId>, memory: &Memory, diagnostics: &mut Diagnostics) {
        let address = match memory.word_at(task.at) {
            word if word & INDIRECT_WORD != 0 => word & !INDIRECT_WORD,
            word if word & INDIRECT != 0 && addresses_page_zero(word) => word & 0xff,
            _ => return,
        };
        if is_auto_indexed(address.into()) {
            self.warn_unless_located(task, label, address.into(), memory, diagnostics);
        }
    }

    #[cold]
    fn warn_unless_located(
        &self,
        task: &Task,
        label: Option<SymbolId>,
        address: u32,
        memory: &Memory,
        diagnostics: &mut Diagnostics,
    ) {
        let label = label.map(|label| &memory.module.symbols[label]);
        let place = label.and_then(|label| label.value.location());
        if self.located.is_below_loc(address) || place.is_some_and(|place| self.located.is_below_loc(place.offset)) {
            return;
        }
        let name = label.map(|label| label.name);
        diagnostics.push(stepped_pointer(self.places.of(task.span), address, name).help(
            "keep a plain pointer out of 020 to 037, as with `.loc 040`; if the step is meant, place it with `.loc`",
        ));
    }
}
