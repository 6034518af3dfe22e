//! Reading a row's pattern, bytes and steps, at compile time. The notation is described in `mod.rs`.

use super::group::Group;
use super::row::{Change, Field, MNEMONIC, OPERANDS, Piece, Slot, Step, StepMnemonic, StepOperand};
use crate::machines::z80::isa::form::Form;
use crate::machines::z80::isa::routines;
use crate::machines::z80::isa::text::{List, Text};
use crate::syntax::{Keyword, KeywordMap};

/// The field that a value's name stands for among a row's bytes.
const fn field(mut name: Text) -> Option<Field> {
    static FIELDS: KeywordMap<Field, 32> = KeywordMap::new(&[
        ("N", Field::Byte),
        ("D", Field::Displacement),
        ("U", Field::Forward),
        ("SD", Field::Signed),
        ("H", Field::High),
        ("W", Field::Word),
        ("WBE", Field::WordHighFirst),
        ("FAR", Field::Far),
        ("LONG", Field::Long),
        ("J", Field::Jump),
        ("JJ", Field::LongJump),
    ]);
    _ = name.strip_suffix(b"1") || name.strip_suffix(b"2");
    if name.len() > 4 { None } else { FIELDS.get(name.folded_keyword()) }
}

/// A row's first column.
pub struct Pattern {
    pub mnemonic: StepMnemonic,
    pub operands: [Group; OPERANDS],
    pub primes: u8,
    /// Each word in capitals, and where it stands.
    variables: List<(Keyword, Slot), 5>,
}

impl Pattern {
    pub const fn parse(mut text: Text) -> Self {
        let mnemonic = text.cut(b' ');
        let mut pattern = Self {
            mnemonic: StepMnemonic::Word(mnemonic.keyword()),
            operands: [Group::ABSENT; _],
            primes: 0,
            variables: List::new((Keyword::NONE, 0)),
        };
        if pattern.note_variables(mnemonic, MNEMONIC) {
            pattern.mnemonic = StepMnemonic::Twin { slot: MNEMONIC, group: Group::named(mnemonic) };
        }
        let mut slot = 0;
        while let Some(mut between_commas) = text.next(b',') {
            while let Some(mut operand) = between_commas.next(b' ') {
                pattern.primes |= (strip_prime(&mut operand) as u8) << slot;
                let is_class = pattern.note_variables(operand, slot);
                pattern.operands[slot as usize] =
                    if is_class { Group::named(operand) } else { Group::single(form(operand)) };
                slot += 1;
            }
        }
        pattern
    }

    /// Returns whether there were any.
    const fn note_variables(&mut self, mut text: Text, slot: Slot) -> bool {
        let before = self.variables.len;
        while let Some(variable) = text.next_variable() {
            self.variables.push((variable, slot));
        }
        self.variables.len > before
    }

    /// Where the first word in capitals of `text` stands in the pattern, if it has such a word.
    const fn slot_of(&self, text: Text) -> Option<Slot> {
        let Some(variable) = { text }.next_variable() else { return None };
        let mut index = 0;
        while index < self.variables.len {
            if self.variables.items[index].0.is(variable) {
                return Some(self.variables.items[index].1);
            }
            index += 1;
        }
        text.reject()
    }

    /// Reads one byte, such as `40+8*R1+R2`, or one field.
    pub const fn pieces<const N: usize>(&self, mut text: Text, pieces: &mut List<Piece, N>) {
        if let Some(byte) = text.number(16) {
            return pieces.push(Piece::Byte(byte));
        } else if let Some(field) = field(text) {
            return pieces.push(Piece::Field { slot: self.slot_of(text).unwrap(), field });
        }
        let first = pieces.len;
        pieces.push(Piece::Byte(0));
        while let Some(term) = text.next(b'+') {
            let Some(slot) = self.slot_of(term) else {
                pieces.items[first] = Piece::Byte(term.number(16).unwrap());
                continue;
            };
            let scale = if let Some(scale) = { term }.cut(b'*').number(16) { scale } else { 1 };
            let is_constant = slot != MNEMONIC && self.operands[slot as usize].holds_constants();
            pieces.push(if is_constant { Piece::Constant { slot, scale } } else { Piece::Code { slot, scale } });
        }
    }

    pub const fn step(&self, mut text: Text) -> Step {
        let word = text.cut(b' ');
        let mnemonic = match self.slot_of(word) {
            None => StepMnemonic::Word(word.keyword()),
            Some(slot) => StepMnemonic::Twin { slot, group: last_class(word) },
        };
        let mut step = Step { mnemonic, operands: [StepOperand::Form(Form::ABSENT); _], primes: 0 };
        let mut slot = 0;
        while let Some(mut operand) = text.next(b',') {
            step.primes |= (strip_prime(&mut operand) as u8) << slot;
            step.operands[slot] = self.step_operand(operand);
            slot += 1;
        }
        step
    }

    const fn step_operand(&self, mut text: Text) -> StepOperand {
        if text.strip_prefix(b"@") {
            let first = routines::index(text.cut(b'+'));
            return StepOperand::Routine { first, plus: self.slot_of(text) };
        }
        if let Some(slot) = self.slot_of(text) {
            self.given_operand(slot, text)
        } else if text.strip_prefix(b"end") {
            StepOperand::StepFromEnd(if text.strip_prefix(b"-") { text.number(10).unwrap() } else { 0 })
        } else if let Some(number) = text.number(10) {
            StepOperand::Number(number)
        } else {
            StepOperand::Form(form(text))
        }
    }

    const fn given_operand(&self, slot: Slot, mut text: Text) -> StepOperand {
        let (group, change) = if text.strip_suffix(b"+1)") {
            (self.operands[slot as usize], Change::PlusOne)
        } else if text.strip_suffix(b"N:W") {
            (Group::single(Form::VALUE), Change::ZeroExtended)
        } else if text.strip_suffix(b"D:W") {
            (Group::single(Form::VALUE), Change::SignExtended)
        } else {
            (last_class(text), Change::None)
        };
        let is_own = slot != MNEMONIC && group.is(self.operands[slot as usize]);
        StepOperand::Given { slot, twin: if is_own { None } else { Some(group) }, change }
    }
}

/// `HI` in `RP.HI`, and `RP` alone.
const fn last_class(mut text: Text) -> Group {
    let first = text.cut(b'.');
    Group::named(if text.is_empty() { first } else { text })
}

const fn strip_prime(text: &mut Text) -> bool {
    if text.strip_prefix(b"(hl')") {
        *text = Text::new("(hl)");
        return true;
    }
    text.strip_suffix(b"'")
}

const fn form(text: Text) -> Form {
    match Form::of(text.keyword()) {
        Some(form) => form,
        None => text.reject(),
    }
}
