//! Which bytes are instructions, which are strings, and which are only data.
//!
//! [`trace`] follows control from the entries. That finds code for certain, but misses all that is reached through a
//! pointer. So [`guess`] judges the rest by its [`looks`], with the help of the [`tables`] of addresses that operands
//! point at. A last sweep cuts memory into statements.

mod guess;
mod looks;
mod strings;
mod tables;
mod text_score;
mod trace;

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;
use tiny_sort::stable::sort_by_key;

use self::strings::Proof;
use crate::analysis::{Instruction, Reference};
use crate::object::Content;
use crate::output::LineMapEntry;
use crate::target::decoder::{Holds, Image, Part, SymbolKind};

/// What is known of a unit of memory.
pub mod mark {
    /// An instruction that the CPU can reach starts here.
    pub const REACHED: u32 = 1;
    /// It is a part of such an instruction.
    pub const RUN: u32 = 1 << 1;
    /// The same two for an instruction that only looks like one.
    pub const GUESSED: u32 = 1 << 2;
    pub const GUESSED_RUN: u32 = 1 << 3;
    pub const CODE: u32 = REACHED | GUESSED;

    pub const NAMED: u32 = 1 << 4;
    /// It is named by a label that starts a statement.
    pub const BOUNDARY: u32 = 1 << 5;
    /// An operand or a table has its address.
    pub const MENTIONED: u32 = 1 << 6;
    /// An instruction reads or writes it.
    pub const ACCESSED: u32 = 1 << 7;
    /// Control may come here: a guessed instruction jumps to it, a call may return to it, or it is a vector.
    pub const INVITED: u32 = 1 << 8;
    /// It is a part of what reads as text, or as a table of addresses.
    pub const TEXT_LIKE: u32 = 1 << 9;
    pub const TABLE_LIKE: u32 = 1 << 10;
    /// No code can lie here.
    pub const NOT_CODE: u32 = 1 << 11;

    /// A statement starts here, of one of four kinds.
    pub const INSTRUCTION: u32 = 1 << 12;
    pub const STRING: u32 = 1 << 13;
    pub const POINTER: u32 = 1 << 14;
    pub const DATA: u32 = 1 << 15;
    pub const STATEMENT: u32 = INSTRUCTION | STRING | POINTER | DATA;
    /// No instruction runs on into that statement.
    pub const FRESH: u32 = 1 << 16;
    /// It is a later unit of an instruction.
    pub const OPERAND: u32 = 1 << 17;

    /// The file loads nothing here.
    pub const GAP: u32 = 1 << 18;
}

/// How operands use an address.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub as_code: bool,
    pub as_data: bool,
}

pub struct Classification<'i> {
    pub image: &'i Image<'i>,
    marks: Vec<u32>,
    pub uses: BTreeMap<i64, Uses>,
    /// The addresses of the labels among the symbols, in the image or not.
    labels: HashSet<i64>,
    /// The addresses outside the image that reached instructions use, such as the system's routines.
    outside: HashSet<i64>,
    /// A reached instruction jumps or calls to an address that it does not name.
    computes_jumps: bool,
}

impl<'i> Classification<'i> {
    /// A line map says outright where the code is.
    pub fn of(image: &'i Image<'i>, line_map: Option<&[LineMapEntry]>) -> Self {
        let marks = vec![0; image.decoder.style().unit.count(image.bytes.len())];
        let labels = image.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Constant);
        let labels = labels.map(|label| label.address).collect();
        let mut classes =
            Self { image, marks, uses: BTreeMap::new(), labels, outside: HashSet::default(), computes_jumps: false };
        classes.mark_what_the_file_says();
        if let Some(entries) = line_map {
            classes.take_line_map(entries);
        } else {
            classes.mark_padding();
            classes.trace();
            classes.guess();
        }
        classes.mark_pointers_to_code();
        image.parts.iter().for_each(|part| classes.sweep(part));
        classes
    }

    fn mark_what_the_file_says(&mut self) {
        let image = self.image;
        image.gaps.iter().for_each(|gap| self.set_all(gap.clone(), mark::GAP));
        self.marks.iter_mut().for_each(|marks| *marks |= mark::NOT_CODE);
        let code = image.parts.iter().filter(|part| part.holds == Holds::Code);
        for address in code.flat_map(|part| part.addresses.clone()) {
            if let Some(index) = self.index(address) {
                self.marks[index] &= !mark::NOT_CODE;
            }
        }
        for symbol in &image.symbols {
            match symbol.kind {
                SymbolKind::Label => self.set(symbol.address, mark::NAMED | mark::BOUNDARY),
                SymbolKind::InnerLabel => self.set(symbol.address, mark::NAMED),
                SymbolKind::Constant => {}
            }
        }
    }

    /// In Uxntal an instruction's operand may be listed as data, so the instruction runs on over it.
    fn take_line_map(&mut self, entries: &[LineMapEntry]) {
        let mut code = Vec::from_iter(entries.iter().filter(|entry| entry.content != Content::Data));
        sort_by_key(&mut code, |entry| entry.addresses.start);
        let mut at = self.image.origin;
        for entry in code {
            at = at.max(entry.addresses.start);
            while at < entry.addresses.end.min(self.end()) {
                let instruction = self.decode_unless_data(at);
                instruction.iter().for_each(|instruction| self.take_as_reached(at, instruction));
                at += instruction.map_or(1, |instruction| instruction.size as i64);
            }
        }
    }

    fn end(&self) -> i64 {
        self.image.origin + self.marks.len() as i64
    }

    fn index(&self, address: i64) -> Option<usize> {
        usize::try_from(address.checked_sub(self.image.origin)?).ok().filter(|&index| index < self.marks.len())
    }

    pub fn holds(&self, address: i64) -> bool {
        self.index(address).is_some_and(|index| self.marks[index] & mark::GAP == 0)
    }

    /// Whether the address has any of the marks.
    pub fn has(&self, address: i64, marks: u32) -> bool {
        self.index(address).is_some_and(|index| self.marks[index] & marks != 0)
    }

    fn set(&mut self, address: i64, marks: u32) {
        if let Some(index) = self.index(address) {
            self.marks[index] |= marks;
        }
    }

    pub fn bytes(&self, addresses: Range<i64>) -> &'i [u8] {
        let offset = |address: i64| (address - self.image.origin) as usize * self.image.decoder.style().unit.bytes();
        &self.image.bytes[offset(addresses.start)..offset(addresses.end)]
    }

    pub fn units(&self, addresses: Range<i64>) -> impl Iterator<Item = u16> + use<'i> {
        self.image.decoder.style().unit.values(self.bytes(addresses))
    }

    fn set_all(&mut self, addresses: Range<i64>, marks: u32) {
        addresses.for_each(|address| self.set(address, marks));
    }

    pub fn decode(&self, addresses: Range<i64>) -> Option<Instruction> {
        let is_in_bank = |address| self.holds(address) || self.labels.contains(&address);
        self.image.decoder.decode_in_bank(self.bytes(addresses.clone()), addresses.start, &is_in_bank)
    }

    fn decode_unless_data(&self, at: i64) -> Option<Instruction> {
        let instruction = self.holds(at).then(|| self.decode(at..self.end()))??;
        (at..at + instruction.size as i64).all(|unit| !self.has(unit, mark::NOT_CODE)).then_some(instruction)
    }

    fn sweep(&mut self, part: &Part) {
        let Range { start: mut at, end } = part.addresses.clone();
        let mut runs_on = false;
        let mut may_skip = false;
        while at < end {
            if !runs_on {
                self.set(at, mark::FRESH);
            }
            if let Some(instruction) = self.has(at, mark::CODE).then(|| self.decode(at..end)).flatten() {
                self.take_instruction(at, instruction);
                at += instruction.size as i64;
                runs_on = !instruction.stops() || may_skip;
                may_skip = instruction.may_skip();
            } else {
                at += self.take_data(at..end) as i64;
                runs_on = false;
                may_skip = false;
            }
        }
    }

    fn take_instruction(&mut self, at: i64, instruction: Instruction) {
        self.set(at, mark::INSTRUCTION);
        self.set_all(at + 1..at + instruction.size as i64, mark::OPERAND);
        for reference in instruction.references.into_iter().flatten() {
            let uses = self.uses.entry(reference.address()).or_default();
            uses.as_code |= matches!(reference, Reference::Code(_));
            uses.as_data |= matches!(reference, Reference::Data(_));
        }
    }

    /// Gives the size of the statement.
    fn take_data(&mut self, within: Range<i64>) -> usize {
        let at = within.start;
        if let Some(pointer) = self.has(at, mark::POINTER).then(|| self.pointer(within.clone())).flatten() {
            self.uses.entry(pointer.target).or_default().as_code = true;
            pointer.size
        } else if self.starts_a_string(within.clone(), Proof::LikelyAtStatement) {
            self.set(at, mark::STRING);
            self.size_of_string(within)
        } else {
            self.set(at, mark::DATA);
            1
        }
    }

    fn is_used(&self, address: i64) -> bool {
        self.has(address, mark::NAMED | mark::MENTIONED | mark::ACCESSED)
    }
}
