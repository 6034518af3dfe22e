//! Reading a row's pattern, bytes and steps, at compile time. The notation is described in `table.rs`.

use super::form::Form;
use super::group::Group;
use super::routines;
use super::row::{Change, Field, MNEMONIC, OPERANDS, Piece, Slot, Step, StepMnemonic, StepOperand};
use super::text::{List, Text};
use crate::syntax::{Keyword, KeywordMap};

static FIELDS: KeywordMap<Field, 32> = KeywordMap::new(&[
    ("N", Field::Byte),
    ("N1", Field::Byte),
    ("N2", Field::Byte),
    ("D", Field::Displacement),
    ("U", Field::Forward),
    ("SD", Field::Signed),
    ("H", Field::High),
    ("W", Field::Word),
    ("W1", Field::Word),
    ("W2", Field::Word),
    ("WBE", Field::WordHighFirst),
    ("FAR", Field::Far),
    ("LONG", Field::Long),
    ("J", Field::Jump),
    ("JJ", Field::LongJump),
]);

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
        if let [b'A'..=b'Z', ..] = text.0
            && let Some(field) = FIELDS.get(text.keyword())
        {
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
        let mut word = text.cut(b' ');
        let mnemonic = match self.slot_of(word) {
            None => StepMnemonic::Word(word.keyword()),
            Some(slot) => {
                let own = word.cut(b'.');
                StepMnemonic::Twin { slot, group: Group::named(if word.0.is_empty() { own } else { word }) }
            }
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
        if text.strip_prefix(b'@') {
            let first = routines::index(text.cut(b'+'));
            return StepOperand::Routine { first, plus: self.slot_of(text) };
        }
        match (self.slot_of(text), text.0) {
            (Some(slot), _) => self.given_operand(slot, text),
            (None, b"end") => StepOperand::StepFromEnd(0),
            (None, [b'e', b'n', b'd', b'-', digit]) => StepOperand::StepFromEnd(*digit - b'0'),
            (None, [digit @ b'0'..=b'9']) => StepOperand::Number(*digit - b'0'),
            (None, _) => StepOperand::Form(form(text)),
        }
    }

    const fn given_operand(&self, slot: Slot, mut text: Text) -> StepOperand {
        let (group, change) = match text.0 {
            [.., b'+', b'1', b')'] => (self.operands[slot as usize], Change::PlusOne),
            b"N:W" => (Group::single(Form::VALUE), Change::ZeroExtended),
            b"D:W" => (Group::single(Form::VALUE), Change::SignExtended),
            _ => {
                let own = text.cut(b'.');
                (Group::named(if text.0.is_empty() { own } else { text }), Change::None)
            }
        };
        let is_own = slot != MNEMONIC && group.is(self.operands[slot as usize]);
        StepOperand::Given { slot, twin: if is_own { None } else { Some(group) }, change }
    }
}

const fn strip_prime(text: &mut Text) -> bool {
    match text.0 {
        [before @ .., b'\''] => text.0 = before,
        b"(hl')" => text.0 = b"(hl)",
        _ => return false,
    }
    true
}

const fn form(text: Text) -> Form {
    match Form::of(text.keyword()) {
        Some(form) => form,
        None => text.reject(),
    }
}
