//! One mnemonic with the operands of several instructions, as in `push af,bc`.

use super::operand::Shape;
use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::options::Options;
use crate::machines::z80::asm::classic::style::Style;
use crate::machines::z80::checks;
use crate::source::{Diagnostic, quoted};
use crate::syntax::{KeywordMap, Token, span_of, spell};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// It always has two operands.
    Double,
    /// It may have a third, as a shift may have a second: the register that gets a copy.
    BitChange,
    /// Its operands vary, so only two commas make a list.
    Jump,
    /// It has one operand, so its list never needs two commas.
    Single,
    Shift,
    /// Zilog writes `a,` after it.
    Sum,
    /// Zilog does not. `clears_a` says what it does with `a` alone.
    Logic {
        clears_a: bool,
    },
}

#[rustfmt::skip]
static FAMILIES: KeywordMap<Family, 128> = {
    use Family::*;
    KeywordMap::new(&[
        ("ld", Double), ("ldi", Double), ("ldd", Double), ("in", Double), ("out", Double), ("bit", Double),
        ("nextreg", Double), ("res", BitChange), ("set", BitChange),
        ("jp", Jump), ("jr", Jump), ("call", Jump), ("djnz", Jump), ("rst", Jump),
        ("push", Single), ("pop", Single), ("inc", Single), ("dec", Single),
        ("rl", Shift), ("rlc", Shift), ("rr", Shift), ("rrc", Shift), ("sla", Shift), ("sra", Shift), ("srl", Shift),
        ("sll", Shift), ("sli", Shift), ("add", Sum), ("adc", Sum), ("sbc", Sum),
        ("sub", Logic { clears_a: true }), ("xor", Logic { clears_a: true }),
        ("and", Logic { clears_a: false }), ("or", Logic { clears_a: false }), ("cp", Logic { clears_a: false }),
    ])
};

/// Where the first instruction of a list ends.
pub struct Cut {
    /// How many operands it has.
    pub length: usize,
    /// The index of the next instruction's first operand.
    pub next: usize,
}

impl Cut {
    fn after(length: usize) -> Self {
        Self { length, next: length }
    }
}

/// An empty operand is the nothing in `,,`.
#[inline]
pub fn first_cut(mnemonic: &Token, operands: &[&[Token]], options: Options, cx: &mut Context) -> Cut {
    let (&[first, second, ..], Some(family)) = (operands, FAMILIES.get(mnemonic.keyword())) else {
        return Cut::after(operands.len());
    };
    if options.lists_need_two_commas {
        match operands[..operands.len() - 1].iter().position(|operand| operand.is_empty()) {
            Some(gap @ 1..) if gap == 1 || family != Family::Single => return Cut { length: gap, next: gap + 1 },
            _ if family != Family::Single => return Cut::after(operands.len()),
            _ => {}
        }
    }
    let takes_second = match family {
        Family::Double => true,
        Family::Single => false,
        Family::Jump => return Cut::after(operands.len()),
        Family::BitChange => {
            let takes_third = operands.get(2).is_some_and(|third| gets_copy(second, third));
            return Cut::after(2 + usize::from(takes_third));
        }
        Family::Shift => gets_copy(first, second),
        Family::Sum => matches!(Shape::of(first), Shape::A | Shape::Pair(_)),
        Family::Logic { clears_a } => match Shape::of(first) {
            Shape::A if !second.is_empty() => is_one_instruction(mnemonic, clears_a, second, cx),
            first => matches!(first, Shape::Pair(_)),
        },
    };
    Cut::after(1 + usize::from(takes_second))
}

/// Whether it is `cp a,x` or its like, which is a list only in some programs.
pub fn depends_on_style(mnemonic: &Token, operands: &[&[Token]]) -> bool {
    operands.len() > 1 && matches!(FAMILIES.get(mnemonic.keyword()), Some(Family::Logic { .. }))
}

/// As in `rlc (ix+1),b`.
fn gets_copy(memory: &[Token], register: &[Token]) -> bool {
    matches!(Shape::of(memory), Shape::Through(pointer) if pointer.is_index())
        && matches!(Shape::of(register), Shape::A | Shape::Byte)
}

/// Judges `sub a,x` and its like, which sjasmplus reads as `sub a` and then `sub x`.
fn is_one_instruction(mnemonic: &Token, clears_a: bool, operand: &[Token], cx: &mut Context) -> bool {
    let shape = Shape::of(operand);
    let is_harmful = clears_a && shape != Shape::A;
    if cx.marks.style() != Style::Sjasmplus && (!is_harmful || shape == Shape::Value) {
        return true;
    }
    let span = mnemonic.span.to(span_of(operand));
    let first = quoted([mnemonic.text, b" a"].concat());
    let second = quoted([mnemonic.text, b" ", &spell(operand)].concat());
    let message = format!("sjasmplus reads this as {first}, and then {second}");
    let help =
        format!("for one instruction, write {second} or put `OPT --syntax=a` first; for two, part them with `:`");
    let check = if is_harmful { &checks::TWO_INSTRUCTIONS } else { &checks::SPARE_INSTRUCTION };
    cx.report(Diagnostic::named(check, span, message).help(help));
    false
}
