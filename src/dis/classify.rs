//! Which bytes are instructions, which are strings, and which are only data.
//!
//! Following the jumps from the entry finds code for certain, but misses all that is reached through a pointer.
//! Decoding straight through misses nothing, but takes strings for code. So the jumps are followed first, only to learn
//! where code is. Then a sweep from the start decides: everything is an instruction that can be one, unless it reads as
//! text. The more likely a place is to be code, the better that text has to be.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use super::text_score::{self, PAIR};
use crate::analysis::{Instruction, Reference};
use crate::target::decoder::{Holds, Image, Part, SymbolKind};

/// What is known of a unit of memory. The first five are set before the sweep.
pub mod mark {
    /// An instruction that the CPU can reach starts here.
    pub const REACHED: u16 = 1;
    /// It is a part of such an instruction.
    pub const RUN: u16 = 1 << 1;
    pub const NAMED: u16 = 1 << 2;
    /// It is named by a label that starts a statement.
    pub const BOUNDARY: u16 = 1 << 3;
    /// An operand has its address.
    pub const MENTIONED: u16 = 1 << 4;

    /// A statement starts here, of one of three kinds.
    pub const INSTRUCTION: u16 = 1 << 5;
    pub const STRING: u16 = 1 << 6;
    pub const DATA: u16 = 1 << 7;
    pub const STATEMENT: u16 = INSTRUCTION | STRING | DATA;
    /// No instruction runs on into that statement.
    pub const FRESH: u16 = 1 << 8;
    /// It is a later unit of an instruction.
    pub const OPERAND: u16 = 1 << 9;

    /// The file loads nothing here.
    pub const GAP: u16 = 1 << 10;
}

/// The score that makes a string where the CPU can go. Half of either score will do at an address that is used.
const BEYOND_DOUBT: i32 = 8 * PAIR;
/// The score that makes a string anywhere else.
const LIKELY: i32 = 4 * PAIR;
/// A string is judged by its first characters.
const SAMPLE: usize = 48;

/// How operands use an address.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub as_code: bool,
    pub as_data: bool,
}

pub struct Classification<'i> {
    pub image: &'i Image<'i>,
    marks: Vec<u16>,
    pub uses: BTreeMap<i64, Uses>,
    /// The addresses of the labels among the symbols, in the image or not.
    labels: HashSet<i64>,
}

/// What the sweep has just passed.
#[derive(Clone, Copy, Default)]
struct Passed {
    /// It is an instruction after which the CPU goes on to the next.
    runs_on: bool,
    /// It may skip the next instruction.
    may_skip: bool,
    /// There has been data since the last place that is known to be code, so the sweep may be inside an instruction.
    may_be_out_of_step: bool,
}

impl<'i> Classification<'i> {
    pub fn of(image: &'i Image<'i>) -> Self {
        let marks = vec![0; image.decoder.style().unit.count(image.bytes.len())];
        let labels = image.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Constant);
        let mut classes =
            Self { image, marks, uses: BTreeMap::new(), labels: labels.map(|label| label.address).collect() };
        image.gaps.iter().cloned().flatten().for_each(|address| classes.set(address, mark::GAP));
        for symbol in &image.symbols {
            match symbol.kind {
                SymbolKind::Label => classes.set(symbol.address, mark::NAMED | mark::BOUNDARY),
                SymbolKind::InnerLabel => classes.set(symbol.address, mark::NAMED),
                SymbolKind::Constant => {}
            }
        }
        classes.follow_jumps();
        image.parts.iter().for_each(|part| classes.sweep(part));
        classes
    }

    fn index(&self, address: i64) -> Option<usize> {
        usize::try_from(address.checked_sub(self.image.origin)?).ok().filter(|&index| index < self.marks.len())
    }

    pub fn holds(&self, address: i64) -> bool {
        self.index(address).is_some_and(|index| self.marks[index] & mark::GAP == 0)
    }

    /// Whether the address has any of the marks.
    pub fn has(&self, address: i64, marks: u16) -> bool {
        self.index(address).is_some_and(|index| self.marks[index] & marks != 0)
    }

    fn set(&mut self, address: i64, marks: u16) {
        if let Some(index) = self.index(address) {
            self.marks[index] |= marks;
        }
    }

    pub fn bytes(&self, addresses: Range<i64>) -> &'i [u8] {
        let offset = |address: i64| (address - self.image.origin) as usize * self.image.decoder.style().unit.bytes();
        &self.image.bytes[offset(addresses.start)..offset(addresses.end)]
    }

    pub fn units(&self, addresses: Range<i64>) -> impl Iterator<Item = u16> + use<'i> {
        let units = self.bytes(addresses).chunks(self.image.decoder.style().unit.bytes());
        units.map(|bytes| bytes.iter().fold(0, |unit, &byte| unit << 8 | u16::from(byte)))
    }

    pub fn decode(&self, addresses: Range<i64>) -> Option<Instruction> {
        let bytes = self.bytes(addresses.clone());
        let mut instruction = self.image.decoder.decode(bytes, addresses.start)?;
        // An address that its own bank lacks is one that all banks share.
        let is_in_bank = |own: &Reference| self.holds(own.address()) || self.labels.contains(&own.address());
        if let Some(own) = self.image.decoder.banked_reference(bytes, addresses.start).filter(is_in_bank) {
            instruction.references[0] = Some(own);
        }
        Some(instruction)
    }

    fn follow_jumps(&mut self) {
        let end = self.image.origin + self.marks.len() as i64;
        let mut waiting: Vec<_> = self.image.entries.iter().map(|&entry| (entry, false)).collect();
        while let Some((at, may_be_skipped)) = waiting.pop() {
            if !self.holds(at) || self.has(at, mark::REACHED) {
                continue;
            }
            let Some(instruction) = self.decode(at..end) else { continue };
            // A routine may print the string that follows its call, and return after that.
            if !instruction.stops() && self.starts_a_string(at..end, BEYOND_DOUBT, false) {
                continue;
            }
            let next = at + instruction.size as i64;
            self.set(at, mark::REACHED);
            (at..next).for_each(|unit| self.set(unit, mark::RUN));
            for reference in instruction.references.into_iter().flatten() {
                match reference {
                    Reference::Code(target) => waiting.push((target, false)),
                    _ => self.set(reference.address(), mark::MENTIONED),
                }
            }
            if may_be_skipped || !instruction.stops() {
                waiting.push((next, instruction.may_skip()));
            }
        }
    }

    fn sweep(&mut self, part: &Part) {
        let Range { start: mut at, end } = part.addresses.clone();
        let mut passed = Passed::default();
        while at < end {
            if !passed.runs_on {
                self.set(at, mark::FRESH);
            }
            passed.may_be_out_of_step &= !self.has(at, mark::REACHED | mark::BOUNDARY);
            let instruction = (part.holds == Holds::Code).then(|| self.decode(at..end)).flatten();
            let ends_a_routine = passed.runs_on && instruction.is_some_and(|found| found.stops()) && !self.is_used(at);
            let is_string = !ends_a_routine && self.starts_a_string(at..end, LIKELY, !passed.runs_on);
            let instruction = instruction.filter(|found| !is_string && !self.hides_a_start(at, found, end, passed));
            if let Some(instruction) = instruction {
                self.take_instruction(at, instruction);
                at += instruction.size as i64;
                passed = Passed {
                    runs_on: !instruction.stops() || passed.may_skip,
                    may_skip: instruction.may_skip(),
                    ..passed
                };
            } else {
                self.set(at, if is_string { mark::STRING } else { mark::DATA });
                at += if is_string { self.size_of_string(at..end) as i64 } else { 1 };
                passed = Passed { may_be_out_of_step: true, ..Passed::default() };
            }
        }
    }

    fn take_instruction(&mut self, at: i64, instruction: Instruction) {
        self.set(at, mark::INSTRUCTION);
        (at + 1..at + instruction.size as i64).for_each(|unit| self.set(unit, mark::OPERAND));
        for reference in instruction.references.into_iter().flatten() {
            let uses = self.uses.entry(reference.address()).or_default();
            uses.as_code |= matches!(reference, Reference::Code(_));
            uses.as_data |= matches!(reference, Reference::Data(_));
            if !matches!(reference, Reference::Code(_)) {
                self.set(reference.address(), mark::MENTIONED);
            }
        }
    }

    fn is_used(&self, address: i64) -> bool {
        self.has(address, mark::NAMED | mark::MENTIONED)
    }

    /// Whether an instruction is really some data, and then the first bytes of a better statement.
    fn hides_a_start(&self, at: i64, instruction: &Instruction, end: i64, passed: Passed) -> bool {
        let is_a_start = |inner| {
            self.has(inner, mark::BOUNDARY)
                || (passed.may_be_out_of_step && self.has(inner, mark::REACHED))
                || ((!instruction.stops() || self.is_used(inner))
                    && self.starts_a_string(inner..end, BEYOND_DOUBT, false))
        };
        !self.has(at, mark::REACHED) && (at + 1..at + instruction.size as i64).any(is_a_start)
    }

    /// A word with a high byte holds two, on a machine that packs its strings.
    fn characters_in_unit(&self, at: i64) -> usize {
        if self.image.decoder.style().packs_strings && self.bytes(at..at + 1)[0] != 0 { 2 } else { 1 }
    }

    /// All that a string at the start of `within` could hold. It ends before a name, code, or a word that is too large.
    fn characters(&self, within: Range<i64>) -> impl Iterator<Item = u8> {
        let at = within.start;
        let count = self.characters_in_unit(within.start);
        let is_free = move |&(unit, address): &(u16, i64)| {
            (count == 2 || unit <= 0xff) && !self.has(address, mark::RUN | if address == at { 0 } else { mark::NAMED })
        };
        let units = self.units(within).zip(at..).take_while(is_free);
        units.flat_map(move |(unit, _)| unit.to_be_bytes().into_iter().skip(2 - count))
    }

    fn text(&self, within: Range<i64>) -> impl Iterator<Item = u8> {
        self.characters(within).take_while(|&character| text_score::is_printable(character))
    }

    fn starts_a_string(&self, within: Range<i64>, score: i32, is_fresh: bool) -> bool {
        if self.text(within.clone()).nth(1).is_none() {
            return false;
        }
        let is_used = self.is_used(within.start);
        let sample = Vec::from_iter(self.text(within.clone()).take(SAMPLE));
        let bonus = if self.characters(within).nth(sample.len()) == Some(0) { PAIR } else { 0 };
        text_score::score(&sample) + bonus >= if is_used { score / 2 } else { score }
            && (is_fresh || is_used || text_score::starts_well(&sample))
    }

    /// With the zero that ends it, and any that fills its last word.
    fn size_of_string(&self, within: Range<i64>) -> usize {
        let length = self.text(within.clone()).count();
        let in_unit = self.characters_in_unit(within.start);
        let ending = self.characters(within).skip(length).take(in_unit - length % in_unit);
        (length + ending.take_while(|&character| character == 0).count()) / in_unit
    }
}
