//! A word: an instruction with its operands, or a lone expression.

use std::iter::Peekable;
use std::ops::RangeInclusive;

use super::expression::{Evaluator, one_too_many};
use super::keywords::{Meaning, Mnemonic};
use super::lexer::{fields, is_mark};
use super::value::{Value, Word};
use crate::machines::nova::asm::fields::{Displacement, MODE, REACH, Slot, ZERO_PAGE, operand_name, slot_of};
use crate::machines::nova::isa::spelling::octal;
use crate::machines::nova::isa::{INDIRECT, INDIRECT_WORD, NO_LOAD, Operand, RELATIVE};
use crate::object::Content;
use crate::source::{Diagnostic, Result, counted, quoted, range_hint};
use crate::syntax::{Kind, Token, span_of};

/// A word, and the way that its `@` goes.
pub struct Assembled<'t, 's> {
    pub word: Word,
    /// The field that names the pointer, and its address. An address with a mode has none.
    pub pointer: Option<(&'t [Token<'s>], u16)>,
}

/// There is at least one token.
pub fn assemble<'t, 's>(tokens: &'t [Token<'s>], evaluator: &mut Evaluator<'_, 's>) -> Result<Assembled<'t, 's>> {
    let mut fields = fields(tokens).filter(|field| !is_mark(&field[0])).peekable();
    let Some(first) = fields.next() else {
        return Err(Diagnostic::error(span_of(tokens), "expected an instruction or a value beside this mark"));
    };
    let meaning = match first {
        [name] if name.kind == Kind::Name => evaluator.meaning(name)?,
        _ => Meaning::Word(Word::data(evaluator.field(first)?)),
    };
    let mut reader = OperandReader { evaluator, fields, tokens, pointer: None };
    let (mut word, indirect, no_load) = match meaning {
        Meaning::Word(word) => {
            reader.pointer = Some((first, word.value.number));
            (word, Some(INDIRECT_WORD), None)
        }
        Meaning::Mnemonic(mnemonic) => {
            let value = Value::absolute(reader.instruction(mnemonic, &first[0])?);
            let bits_if = |operand, bits| mnemonic.operands.contains(&operand).then_some(bits);
            let word = Word { value, content: Content::Code(None) };
            (word, bits_if(Operand::Address, INDIRECT), bits_if(Operand::Skip, NO_LOAD))
        }
        Meaning::Unbound | Meaning::Failed => unreachable!("the use of such a name is an error"),
    };
    if let Some(extra) = reader.fields.next() {
        return Err(one_too_many(&extra[0]));
    }
    let indirect = mark(tokens, Kind::At, indirect, "a memory instruction or a lone value")?;
    word.value.number |= indirect | mark(tokens, Kind::Hash, no_load, "an arithmetic instruction")?;
    Ok(Assembled { word, pointer: reader.pointer.filter(|_| indirect != 0) })
}

/// What a mark adds, wherever it stands. A word that cannot take it has no `bits` for it.
fn mark(tokens: &[Token], kind: Kind, bits: Option<u16>, owner: &str) -> Result<u16> {
    let Some(mark) = tokens.iter().find(|token| token.kind == kind) else { return Ok(0) };
    bits.ok_or_else(|| Diagnostic::error(mark.span, format!("{} belongs only in {owner}", quoted(mark.text))))
}

struct OperandReader<'r, 'a, 't, 's, F: Iterator> {
    evaluator: &'r mut Evaluator<'a, 's>,
    /// Those that have not been read.
    fields: Peekable<F>,
    tokens: &'t [Token<'s>],
    pointer: Option<(&'t [Token<'s>], u16)>,
}

impl<'t, 's, F: Iterator<Item = &'t [Token<'s>]>> OperandReader<'_, '_, 't, 's, F> {
    fn instruction(&mut self, mnemonic: Mnemonic, name: &Token) -> Result<u16> {
        let mut word = mnemonic.word;
        let mut operands = mnemonic.operands.iter().copied();
        while let Some(mut operand) = operands.next() {
            let Some(field) = self.fields.next() else {
                if operand == Operand::Skip {
                    break;
                }
                let missing = if operand == Operand::OptionalAccumulator { Operand::Device } else { operand };
                let message = format!("{} needs {} here", quoted(name.text), operand_name(missing));
                return Err(Diagnostic::error(self.tokens[self.tokens.len() - 1].span, message));
            };
            if operand == Operand::OptionalAccumulator && self.fields.peek().is_none() {
                operand = operands.next().expect("a device follows");
            }
            // The slot is that of a word without `#`, since here that needs no skip.
            word |= match slot_of(operand, 0) {
                Some(slot) => self.number(slot, field)?,
                None => self.address(field)?,
            };
        }
        Ok(word)
    }

    fn number(&mut self, slot: &Slot, field: &[Token<'s>]) -> Result<u16> {
        let number = self.evaluator.field(field)?.number;
        let range = i64::from(*slot.range.start())..=i64::from(*slot.range.end());
        check_range(number.cast_signed(), &range, slot.what, field)?;
        Ok(number << slot.shift)
    }

    /// The mode and the displacement.
    fn address(&mut self, field: &'t [Token<'s>]) -> Result<u16> {
        let address = self.evaluator.field(field)?.number;
        if let Some(mode) = self.fields.next() {
            let mode = self.number(&MODE, mode)?;
            let Displacement { range, what } = Displacement::in_mode(mode);
            check_range(address.cast_signed(), &range, what, field)?;
            return Ok(mode | address & 0xff);
        }
        self.pointer = Some((field, address));
        if ZERO_PAGE.contains(&address.into()) {
            return Ok(address);
        }
        let here = self.evaluator.point.here.number;
        let distance = i64::from(address) - i64::from(here);
        if !REACH.contains(&distance) {
            return Err(out_of_reach(field, address, distance));
        }
        Ok(RELATIVE | u16::from(distance as u8))
    }
}

fn check_range(number: i16, range: &RangeInclusive<i64>, what: &str, field: &[Token]) -> Result<()> {
    if range.contains(&number.into()) {
        return Ok(());
    }
    let message = format!("{} is out of range for {what}, with the value {}", spelt(field), octal(number));
    Err(Diagnostic::error(span_of(field), message).help(range_hint(number.into(), range, octal)))
}

fn out_of_reach(field: &[Token], address: u16, distance: i64) -> Diagnostic {
    let excess = counted(distance.abs_diff(distance.clamp(*REACH.start(), *REACH.end())), "word");
    let address = octal(address);
    Diagnostic::error(span_of(field), format!("{} is at {address}, out of reach by {excess}", spelt(field))).help(
        "an instruction reaches page zero, and from 128 words behind it to 127 ahead; go through a pointer word with `@`",
    )
}

fn spelt(field: &[Token]) -> String {
    quoted(Vec::from_iter(field.iter().flat_map(|token| token.text).copied()))
}
