//! The words at 020 to 037, which the CPU steps whenever an indirect address goes through one.

use std::ops::{Range, RangeInclusive};

use super::assembly::{Assembly, Task};
use super::checks;
use super::isa::{INDIRECT, INDIRECT_WORD, addresses_page_zero};
use super::item::Item;
use super::memory::Segment;
use crate::object::SymbolId;
use crate::source::{Diagnostic, quoted};

const INCREMENTED: RangeInclusive<u32> = 0o20..=0o27;
const DECREMENTED: RangeInclusive<u32> = 0o30..=0o37;

#[inline]
pub fn is_stepped(address: u32) -> bool {
    INCREMENTED.contains(&address) || DECREMENTED.contains(&address)
}

/// The parts of page zero that were given their addresses on purpose.
#[derive(Default)]
pub struct Located {
    /// Each runs from an input's first `.loc` to its end.
    stretches: Vec<Range<u32>>,
    /// From the first instruction to the last. A program in page zero, such as a bootstrap, is laid out word by word.
    code: Option<Range<u32>>,
}

impl Located {
    pub fn add(&mut self, addresses: Range<u32>) {
        self.stretches.push(addresses);
    }

    pub fn add_instruction(&mut self, address: u32) {
        self.code.get_or_insert(address..address).end = address;
    }

    pub fn has_loc(&self) -> bool {
        !self.stretches.is_empty()
    }

    fn contains(&self, address: u32) -> bool {
        self.stretches.iter().any(|stretch| stretch.contains(&address))
    }
}

/// The task's word has `@` before `pointer`, which is at `address`.
#[inline]
pub fn check(assembly: &mut Assembly, task: &Task, pointer: &Item, address: u16) {
    if !is_stepped(address.into()) || pointer.place.is_none_or(|place| Segment::of(place) != Segment::Zero) {
        return;
    }
    let is_amid_code = assembly.located.code.as_ref().is_some_and(|code| code.contains(&address.into()));
    if !(is_amid_code && Segment::of(task.at) == Segment::Zero) {
        warn_unless_located(assembly, task, pointer.label(), address.into());
    }
}

/// The task's word is an object's. It has been given an address in page zero, and may have `@`.
pub fn check_linked(assembly: &mut Assembly, task: &Task, label: Option<SymbolId>) {
    let address = match assembly.memory.word_at(task.at) {
        word if word & INDIRECT_WORD != 0 => word & !INDIRECT_WORD,
        word if word & INDIRECT != 0 && addresses_page_zero(word) => word & 0xff,
        _ => return,
    };
    if is_stepped(address.into()) {
        warn_unless_located(assembly, task, label, address.into());
    }
}

#[cold]
fn warn_unless_located(assembly: &mut Assembly, task: &Task, label: Option<SymbolId>, address: u32) {
    let label = label.map(|label| &assembly.memory.module.symbols[label]);
    let place = label.and_then(|label| label.value.location());
    if assembly.located.contains(address) || place.is_some_and(|place| assembly.located.contains(place.offset)) {
        return;
    }
    let way = label.map(|label| format!(" by way of {}", quoted(label.name))).unwrap_or_default();
    let step = if INCREMENTED.contains(&address) { "adds 1 to" } else { "takes 1 from" };
    let message = format!("`@` goes through 0{address:o}{way}, so the CPU {step} that word before each use");
    assembly.diagnostics.push(Diagnostic::named(&checks::AUTO_INDEX, assembly.place(task.span), message).help(
        "keep a plain pointer out of 020 to 037, as with `.loc 040`; if the step is meant, place it with `.loc`",
    ));
}
