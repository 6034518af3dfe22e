//! The words that hold an address.

use foldhash::HashSet;

use crate::machines::nova::asm::dgnasm::assembly::task::Task;
use crate::machines::nova::format::aout::SymbolKind;
use crate::machines::nova::isa::memory_map::Section;
use crate::object::{Location, SymbolId};
use crate::source::Span;

pub struct Relocation {
    pub at: Location,
    /// What the word points at.
    pub kind: SymbolKind,
    /// The label that the address is counted from, unless that is `.`.
    pub symbol: Option<SymbolId>,
    /// The input's file symbol, as an index into the symbol list.
    pub file: usize,
    pub is_byte_pointer: bool,
    pub span: Span,
}

impl Relocation {
    /// For the task's own word.
    #[inline]
    pub fn of(task: &Task, kind: SymbolKind, symbol: Option<SymbolId>, is_byte_pointer: bool) -> Self {
        Self { at: task.at, kind, symbol, file: task.file, is_byte_pointer, span: task.span }
    }
}

pub struct Relocations {
    /// In source order.
    list: Vec<Relocation>,
    /// An object needs all of them. A program needs only those of undefined names, for its errors.
    keeps_all: bool,
    /// The undefined globals that have been an instruction's address.
    zero_page_names: HashSet<SymbolId>,
}

impl Relocations {
    pub fn new(keeps_all: bool) -> Self {
        Self { list: Vec::new(), keeps_all, zero_page_names: HashSet::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Relocation> {
        self.list.iter()
    }

    #[inline]
    pub fn add(&mut self, relocation: Relocation) {
        if self.keeps_all || relocation.kind.is_undefined() {
            self.list.push(relocation);
        }
    }

    /// Notes that an instruction uses an undefined name as its address, so that it must come to lie in page zero.
    pub fn expect_in_zero_page(&mut self, name: SymbolId) {
        self.zero_page_names.insert(name);
    }

    /// The kind of a symbol, whose place is absent if it is undefined.
    #[inline]
    pub fn kind_of(&self, place: Option<Location>, symbol: Option<SymbolId>) -> SymbolKind {
        match place {
            Some(place) => SymbolKind::Label(Section::of(place)),
            None if symbol.is_some_and(|name| self.zero_page_names.contains(&name)) => SymbolKind::ZeroPageUndefined,
            None => SymbolKind::Undefined,
        }
    }
}
