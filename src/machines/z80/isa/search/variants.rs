//! Every instruction that a mnemonic's rows can spell, for hints and for the disassembler.

use super::code::Value;
use super::instruction::Instruction;
use crate::machines::z80::isa::cpu::{Cpu, Model};
use crate::machines::z80::isa::form::{Form, Page};
use crate::machines::z80::isa::prefix::{Prefixes, Takes, Word};
use crate::machines::z80::isa::tables::{self, Change, Row, Slot};
use crate::syntax::Keyword;

/// The rows of `mnemonic` that `cpu` has. It may still lack the steps of some.
pub fn rows(mnemonic: Keyword, cpu: Cpu) -> impl Iterator<Item = &'static Row> {
    tables::entries(mnemonic).iter().map(|entry| entry.row()).filter(move |row| row.cpus.meets(cpu.as_set()))
}

/// `mnemonic` with each choice of operands that `row` allows, and no prefixes but the row's own primes.
pub fn of_row(mnemonic: Keyword, row: &Row) -> Vec<Instruction> {
    let mut bare = Instruction::new(mnemonic);
    bare.prefixes.primes = row.primes;
    let mut all = vec![bare];
    for (slot, group) in row.operands.iter().enumerate() {
        let members = if group.holds_constants() { &group.members()[..1] } else { group.members() };
        let with = |mut instruction: Instruction, form: Form| {
            instruction.forms[slot] = form;
            if form.has_expression() {
                instruction.values[slot] = Value::Written(slot as Slot, Change::None);
            }
            instruction
        };
        all = all.iter().flat_map(|&start| members.iter().map(move |member| with(start, member.form))).collect();
    }
    all
}

/// `instruction` with each choice of prefixes that `row` might take on `cpu`, the plainest first.
pub fn prefixed(instruction: Instruction, row: &Row, cpu: Cpu) -> Vec<Instruction> {
    let words =
        || Word::NAMES.into_iter().map(|(_, word)| word).filter(|word| word.is_on(cpu) && row.takes.has(word.mark()));
    let mut sequences = vec![[None, None]];
    for first in words() {
        sequences.push([Some(first), None]);
        sequences
            .extend(words().filter(|second| second.is_io() != first.is_io()).map(|second| [Some(first), Some(second)]));
    }
    let plain = instruction.prefixes;
    let mut all = Vec::new();
    for words in sequences {
        let primes = if cpu.model == Model::Vm1 { 0..=0b111 } else { plain.primes..=plain.primes };
        all.extend(primes.map(|primes| Prefixes { words, primes, ..plain }));
    }
    all.extend(row.takes.suffixes_on(cpu).map(|(suffix, _)| Prefixes { suffix: Some(suffix), ..plain }));
    for place in [Takes::PAGED_MEMORY, Takes::PAGED_REGISTER] {
        if cpu.model == Model::Kc160 && row.takes.has(place) {
            all.extend(Page::ALL.map(|(page, ..)| Prefixes { page: Some((page, place)), ..plain }));
        }
    }
    all.into_iter().map(|prefixes| instruction.with_prefixes(prefixes)).collect()
}
