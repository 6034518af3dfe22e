//! What a word means to the instruction sets: a mnemonic, a register, or nothing.

use super::cpu::{Cpu, Mode, Model};
use super::form::{Form, Name, Role, Shape};
use super::prefix::{Suffix, Takes, Word};
use super::search::{Instruction, variants};
use super::tables::{self, Row};
use crate::syntax::Keyword;

/// Whether `word` names a register, on this CPU or another, and so cannot stand in an expression.
#[inline]
pub fn is_reserved(word: Keyword, cpu: Cpu) -> bool {
    is_register(word) || word == const { Keyword::of(b"adl") } || (cpu.is_ez80() && Suffix::named(word).is_some())
}

/// Whether `word` could be taken for anything but a name in an operand: a register, a condition or a prefix.
pub fn is_operand_word(word: Keyword, cpu: Cpu) -> bool {
    is_reserved(word, cpu) || Name::of(word).is_some() || Word::named(word).is_some()
}

/// Whether `word` means anything in an instruction, on this CPU or another.
pub fn is_instruction_word(word: Keyword) -> bool {
    is_mnemonic(word) || Name::of(word).is_some() || Word::named(word).is_some() || Suffix::named(word).is_some()
}

/// Whether `word` is the name of a register, on this CPU or another.
#[inline]
pub fn is_register(word: Keyword) -> bool {
    Name::of(word).is_some_and(|name| name.role == Role::Register)
}

/// The CPUs that have the register `word`, which is none for any other word.
pub fn cpus_with_register(word: Keyword) -> Vec<Cpu> {
    let Some(name) = Name::of(word).filter(|name| name.role == Role::Register) else { return Vec::new() };
    if name.page.is_some() {
        return Cpu::models().filter(|cpu| cpu.model == Model::Kc160).collect();
    }
    let memory = name.form.shaped(Shape::Memory);
    let takes_it = |row: &&Row| {
        row.operands.iter().any(|group| group.has(name.form) || memory.is_some_and(|form| group.has(form)))
    };
    let has_it = |&cpu: &Cpu| {
        tables::all_mnemonics().any(|mnemonic| {
            let variants =
                variants::rows(mnemonic, cpu).filter(takes_it).flat_map(|row| variants::of_row(mnemonic, row));
            let mut naming =
                variants.filter(|variant| variant.slots_where(|form| form == name.form || Some(form) == memory) != 0);
            naming.any(|variant| variant.encode(Mode::new(cpu)).is_some())
        })
    };
    Cpu::models().filter(has_it).collect()
}

/// Whether its `jr` or `djnz` is made of other instructions.
pub fn lacks_short_jumps(cpu: Cpu) -> bool {
    cpu.is_intel() || cpu.model == Model::Gbz80
}

/// Whether `mnemonic` is a whole instruction in this mode.
pub fn needs_no_operand(mnemonic: Keyword, mode: Mode) -> bool {
    Instruction::new(mnemonic).encode(mode).is_some()
}

/// Whether a `'` straight after `word` is a part of it, on any CPU.
pub fn takes_prime(word: Keyword) -> bool {
    Form::of(word).is_some_and(Form::takes_prime) || is_mnemonic(Keyword::of(format!("{word}'").as_bytes()))
}

/// Whether an instruction can start with `word`, on any CPU.
pub fn is_mnemonic(word: Keyword) -> bool {
    tables::entries(word).iter().any(|entry| !entry.row().takes.has(Takes::NEEDS_STEP)) || Word::named(word).is_some()
}

/// Whether `word` stands before a mnemonic, as `altd` does.
pub fn is_prefix(word: Keyword) -> bool {
    Word::named(word).is_some()
}

/// Whether the CPU's maker has an instruction that starts with `word`.
pub fn is_native_mnemonic(word: Keyword, cpu: Cpu) -> bool {
    variants::rows(word, cpu.strict()).next().is_some() || Word::named(word).is_some_and(|word| word.is_on(cpu))
}

/// The words that an instruction can start with on this CPU, in no useful order.
pub fn mnemonics(cpu: Cpu) -> impl Iterator<Item = Keyword> {
    let has_a_form = move |&mnemonic: &Keyword| {
        let mut all = variants::rows(mnemonic, cpu).flat_map(|row| variants::of_row(mnemonic, row));
        all.any(|variant| variant.encode(Mode::new(cpu)).is_some())
    };
    let words = Word::NAMES.into_iter().filter(move |(_, word)| word.is_on(cpu));
    tables::all_mnemonics().filter(has_a_form).chain(words.map(|(name, _)| Keyword::of(name.as_bytes())))
}
