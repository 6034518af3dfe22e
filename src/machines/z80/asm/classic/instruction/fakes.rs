//! sjasmplus's fake instructions: each stands for a few real ones.

use super::operand::Pair;
use super::operand::Pair::{De, Hl, Sp};
use super::operand::Shape::{self, Through};
use super::steps::Part::{self, Next, Word, Written};
use super::steps::Steps;
use crate::syntax::{Keyword, KeywordMap, Token};

#[derive(Clone, Copy)]
enum Family {
    Load,
    /// With what it does to its pointer.
    SteppingLoad(&'static str),
    /// It starts at the low byte.
    ShiftLeft(&'static str),
    ShiftRight(&'static str),
    Sum(&'static str),
    Subtract,
}

#[rustfmt::skip]
static FAMILIES: KeywordMap<Family, 32> = {
    use Family::*;
    KeywordMap::new(&[
        ("ld", Load), ("ldi", SteppingLoad("inc")), ("ldd", SteppingLoad("dec")),
        ("rl", ShiftLeft("rl")), ("sla", ShiftLeft("sla")), ("sll", ShiftLeft("sll")), ("sli", ShiftLeft("sll")),
        ("rr", ShiftRight("rr")), ("sra", ShiftRight("sra")), ("srl", ShiftRight("srl")),
        ("add", Sum("add")), ("adc", Sum("adc")), ("sbc", Sum("sbc")), ("sub", Subtract),
    ])
};

/// Nothing if the statement is no fake.
#[inline]
pub fn steps_of<'s>(mnemonic: &Token<'s>, operands: &[&[Token<'s>]]) -> Option<Steps<'s>> {
    let family = FAMILIES.get(mnemonic.keyword())?;
    let steps = Steps::new(mnemonic.span);
    match (family, operands) {
        (Family::Load, &[to, from]) => load(steps, to, from),
        (Family::SteppingLoad(step), &[to, from]) => stepping_load(steps, step, to, from),
        (Family::Sum(_) | Family::Subtract, &[to, from]) => sum(steps, family, Shape::of(to), Shape::of(from)),
        (_, &[only]) => shift(steps, family, mnemonic.keyword(), Shape::of(only)),
        _ => None,
    }
}

fn load<'s>(steps: Steps<'s>, to: &[Token<'s>], from: &[Token<'s>]) -> Option<Steps<'s>> {
    if let (Shape::Pair(to), Shape::Pair(from)) = (Shape::of(to), Shape::of(from)) {
        let [to_name, to_high, to_low] = to.names().map(Word);
        let [from_name, from_high, from_low] = from.names().map(Word);
        // One prefix cannot mean two of these.
        let is_prefixed = |pair: Pair| pair == Hl || pair.is_index();
        return match to != from && is_prefixed(to) && is_prefixed(from) {
            _ if to == Sp || from == Sp => None,
            true => Some(steps.then("push", &[from_name]).then("pop", &[to_name])),
            false => Some(steps.then("ld", &[to_high, from_high]).then("ld", &[to_low, from_low])),
        };
    }
    let transfer = Transfer::of(to, from)?;
    let steps = transfer.low(steps);
    Some(if transfer.pointer == Hl {
        transfer.high(steps.then("inc", &[Word("hl")]), Written(transfer.memory)).then("dec", &[Word("hl")])
    } else {
        transfer.high(steps, Next(transfer.memory))
    })
}

fn stepping_load<'s>(steps: Steps<'s>, step: &'static str, to: &[Token<'s>], from: &[Token<'s>]) -> Option<Steps<'s>> {
    if let Some(transfer) = Transfer::of(to, from).filter(|_| step == "inc") {
        let pointer = [Word(transfer.pointer.name())];
        let steps = transfer.low(steps).then(step, &pointer);
        return Some(transfer.high(steps, Written(transfer.memory)).then(step, &pointer));
    }
    match (Shape::of(to), Shape::of(from)) {
        (Shape::Pair(_), _) | (_, Shape::Pair(_)) => None,
        (Through(pointer), _) | (_, Through(pointer)) => {
            Some(steps.then("ld", &[Written(to), Written(from)]).then(step, &[Word(pointer.name())]))
        }
        _ => None,
    }
}

/// A pair, to or from memory.
struct Transfer<'t, 's> {
    pair: Pair,
    pointer: Pair,
    memory: &'t [Token<'s>],
    is_store: bool,
}

impl<'t, 's> Transfer<'t, 's> {
    fn of(to: &'t [Token<'s>], from: &'t [Token<'s>]) -> Option<Self> {
        let transfer = match (Shape::of(to), Shape::of(from)) {
            (Shape::Pair(pair), Through(pointer)) => Self { pair, pointer, memory: from, is_store: false },
            (Through(pointer), Shape::Pair(pair)) => Self { pair, pointer, memory: to, is_store: true },
            _ => return None,
        };
        let Self { pair, pointer, .. } = transfer;
        (pair.is_general() && (pointer.is_index() || (pointer == Hl && pair != Hl))).then_some(transfer)
    }

    fn low(&self, steps: Steps<'s>) -> Steps<'s> {
        let [_, _, low] = self.pair.names();
        self.half(steps, low, Written(self.memory))
    }

    fn high(&self, steps: Steps<'s>, memory: Part<'_, 's>) -> Steps<'s> {
        let [_, high, _] = self.pair.names();
        self.half(steps, high, memory)
    }

    fn half(&self, steps: Steps<'s>, register: &'static str, memory: Part<'_, 's>) -> Steps<'s> {
        steps.then("ld", &if self.is_store { [memory, Word(register)] } else { [Word(register), memory] })
    }
}

fn shift(steps: Steps<'_>, family: Family, mnemonic: Keyword, operand: Shape) -> Option<Steps<'_>> {
    let Shape::Pair(pair) = operand else { return None };
    let [name, high, low] = pair.names().map(Word);
    match family {
        _ if !pair.is_general() => None,
        _ if pair == Hl && mnemonic == Keyword::of(b"sla") => Some(steps.then("add", &[name, name])),
        Family::ShiftLeft(first) => Some(steps.then(first, &[low]).then("rl", &[high])),
        Family::ShiftRight(first) => Some(steps.then(first, &[high]).then("rr", &[low])),
        _ => None,
    }
}

fn sum(steps: Steps<'_>, family: Family, to: Shape, from: Shape) -> Option<Steps<'_>> {
    let (Shape::Pair(to), Shape::Pair(from)) = (to, from) else { return None };
    let (steps, mnemonic) = match (family, to) {
        _ if from.is_index() => return None,
        (Family::Subtract, De | Hl) => (steps.then("or", &[Word("a")]), "sbc"),
        (Family::Sum(mnemonic), De) => (steps, mnemonic),
        _ => return None,
    };
    let on_hl = |from: Pair| [Word("hl"), Word(from.name())];
    if to == Hl {
        return Some(steps.then(mnemonic, &on_hl(from)));
    }
    let exchanged = match from {
        De => Hl,
        Hl => De,
        other => other,
    };
    let both = [Word("de"), Word("hl")];
    Some(steps.then("ex", &both).then(mnemonic, &on_hl(exchanged)).then("ex", &both))
}
