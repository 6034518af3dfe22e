//! The words of an object that its relocation entries name.

use super::auto_index::AutoIndex;
use super::relocations::{Relocation, Relocations};
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::assembly::task::{ObjectWork, Task};
use crate::machines::nova::asm::dgnasm::reach::{FAR_ADVICE, excess};
use crate::machines::nova::asm::dgnasm::value::definition;
use crate::machines::nova::asm::fields::ZERO_PAGE;
use crate::machines::nova::format::aout::SymbolKind;
use crate::machines::nova::isa;
use crate::machines::nova::isa::memory_map::Section;
use crate::object::{Location, SymbolId, Value};
use crate::source::{Diagnostic, Diagnostics, Result, quoted};

/// What it takes to do one task of an object.
pub struct ObjectWord<'a, 's, 'd> {
    pub task: &'a Task,
    pub memory: &'a mut Memory<'s>,
    pub relocations: &'a mut Relocations,
    pub auto_index: &'a AutoIndex<'a>,
    pub places: &'a Places<'a>,
    pub diagnostics: &'a mut Diagnostics<'d>,
}

impl ObjectWord<'_, '_, '_> {
    pub fn finish(mut self, work: ObjectWork) -> Result<()> {
        match work {
            ObjectWork::Move { from, to, symbol, is_byte_pointer } => {
                self.move_with_section(from, to, symbol.map(|symbol| self.definition(symbol)), is_byte_pointer)
            }
            ObjectWork::Import { symbol, is_zero_page, is_byte_pointer } => {
                self.import(self.definition(symbol), is_zero_page, is_byte_pointer)
            }
            ObjectWork::ExpectInZeroPage(symbol) => self.expect_in_zero_page(self.definition(symbol)),
        }
    }

    fn definition(&self, symbol: SymbolId) -> SymbolId {
        definition(&self.memory.module, symbol)
    }

    fn move_with_section(
        &mut self,
        from: u32,
        to: Location,
        symbol: Option<SymbolId>,
        is_byte_pointer: bool,
    ) -> Result<()> {
        let section = Section::of(to);
        let distance = self.memory.address_of(to).wrapping_sub(from);
        self.relocations.add(Relocation::of(self.task, SymbolKind::Label(section), symbol, is_byte_pointer));
        let word = self.add(distance, is_byte_pointer);
        if section != Section::Zero || is_byte_pointer {
            return Ok(());
        }
        self.check_instruction(word, distance, symbol)?;
        // Only its source could tell a bootstrap, so a page zero that has not moved is not judged again.
        let is_as_assembled = distance == 0 && Section::of(self.task.at) == Section::Zero;
        if !is_as_assembled {
            self.auto_index.check_linked(self.task, symbol, self.memory, self.diagnostics);
        }
        Ok(())
    }

    /// `is_zero_page` says that the object had used the name as an instruction's address.
    fn import(&mut self, symbol: SymbolId, is_zero_page: bool, is_byte_pointer: bool) -> Result<()> {
        let place = match self.memory.module.symbols[symbol].value {
            Value::Failed => return Ok(()),
            value => value.location(),
        };
        let kind = match place {
            None if is_zero_page => SymbolKind::ZeroPageUndefined,
            _ => self.relocations.kind_of(place, Some(symbol)),
        };
        self.relocations.add(Relocation::of(self.task, kind, Some(symbol), is_byte_pointer));
        let address = place.map_or(0, |place| self.memory.address_of(place));
        let word = self.add(address, is_byte_pointer);
        // An instruction's use of a name outside page zero has a task and an error of its own.
        if kind != SymbolKind::Label(Section::Zero) || is_byte_pointer {
            return Ok(());
        }
        if is_zero_page {
            self.check_instruction(word, address, Some(symbol))?;
        }
        self.auto_index.check_linked(self.task, Some(symbol), self.memory, self.diagnostics);
        Ok(())
    }

    /// Moves the address in the word on by so many words, and gives the word as it was.
    fn add(&mut self, amount: u32, is_byte_pointer: bool) -> u16 {
        let word = self.memory.word_at(self.task.at);
        self.memory.change(self.task.at, |word| word.wrapping_add((amount as u16) << u8::from(is_byte_pointer)));
        word
    }

    /// An a.out does not say which words are instructions, so any that looks like one in mode 0 must stay one.
    fn check_instruction(&self, word: u16, added: u32, symbol: Option<SymbolId>) -> Result<()> {
        if !isa::addresses_page_zero(word) {
            return Ok(());
        }
        let Some(excess) = excess(i64::from(word as u8) + i64::from(added), &ZERO_PAGE) else { return Ok(()) };
        let name = symbol.map_or("an address".into(), |symbol| quoted(self.memory.module.symbols[symbol].name));
        let message = format!("an instruction's use of {name} is outside page zero by {excess}");
        Err(Diagnostic::error(self.places.of(self.task.span), message))
    }

    fn expect_in_zero_page(&mut self, id: SymbolId) -> Result<()> {
        let symbol = &self.memory.module.symbols[id];
        match symbol.value.location().map(Section::of) {
            None => self.relocations.expect_in_zero_page(id),
            Some(Section::Zero) => {}
            Some(section) => {
                let name = quoted(symbol.name);
                let section = section.name();
                let message =
                    format!("{name} is an instruction's address, so it must be in page zero, but is in {section}");
                return Err(Diagnostic::error(self.places.of(self.task.span), message).help(FAR_ADVICE));
            }
        }
        Ok(())
    }
}
