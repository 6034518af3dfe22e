//! From this dialect's spellings to those of the instruction tables.

use super::operand::{Pair, Shape, is_register};
use super::steps::Part::{Memory, Word, Written};
use super::steps::Steps;
use crate::machines::z80::asm::classic::expression::is_word_operator;
use crate::machines::z80::asm::classic::input::is_numbered_label;
use crate::machines::z80::asm::classic::options::Options;
use crate::machines::z80::isa::{self, Cpu, Model, is_bracketed};
use crate::syntax::{Keyword, KeywordMap, Kind, Token};

#[rustfmt::skip]
static INDEX_HALVES: KeywordMap<&str, 16> = KeywordMap::new(&[
    ("xh", "ixh"), ("hx", "ixh"), ("xl", "ixl"), ("lx", "ixl"), ("yh", "iyh"), ("hy", "iyh"), ("yl", "iyl"), ("ly", "iyl"),
]);

/// Each with its name in the tables. `c` is a register too.
#[rustfmt::skip]
static CONDITIONS: KeywordMap<&str, 32> = KeywordMap::new(&[
    ("nz", "nz"), ("z", "z"), ("nc", "nc"), ("po", "po"), ("pe", "pe"), ("p", "p"), ("m", "m"), ("ns", "p"), ("s", "m"),
]);

/// Whether the CPU's registers are the Z80's, and it has no other meaning for a fake.
pub fn is_like_z80(cpu: Cpu) -> bool {
    matches!(cpu.model, Model::Z80 | Model::Z80n | Model::Z180 | Model::R800 | Model::I8080 | Model::I8085)
}

/// Makes `[ ]` round, and a jump's `1B` a name. Leaves only the CPU's own registers and conditions for the tables to
/// recognise. They know those of every relative, which are plain names here.
#[inline]
pub fn normalise(statement: &mut [Token], cpu: Cpu) {
    let (mnemonic, operands) = statement.split_first_mut().expect("a statement has its mnemonic");
    let has_several = || operands.iter().any(|token| token.kind == Kind::Comma);
    let is_jump = ["jp", "jr", "call", "djnz"].iter().any(|word| mnemonic.is_word(word));
    let takes_condition = mnemonic.is_word("ret") || (is_jump && has_several());
    for (slot, operand) in operands.split_mut(|token| token.kind == Kind::Comma).enumerate() {
        if operand.first().is_some_and(|first| first.kind == Kind::OpenBracket) && is_bracketed(operand) {
            operand[0].kind = Kind::OpenParen;
            operand[operand.len() - 1].kind = Kind::CloseParen;
        }
        if let [target] = operand
            && is_jump
            && is_numbered_label(target.text, b"")
        {
            *target = Token { is_spaced: target.is_spaced, ..Token::name(target.text, target.span) };
        }
        let is_lone = operand.len() == 1;
        for word in operand.iter_mut().filter(|token| token.kind == Kind::Name && token.text.len() <= 5) {
            let keyword = word.keyword();
            let condition = CONDITIONS.get(keyword).filter(|_| takes_condition && slot == 0);
            let is_flags = || word.is_word("f") && mnemonic.is_word("in") && slot == 0;
            if let Some(name) = condition.or(INDEX_HALVES.get(keyword)).filter(|_| is_lone) {
                word.value = Keyword::of(name.as_bytes()).as_token_value();
            } else if !is_register(keyword)
                && isa::is_operand_word(keyword, cpu)
                && is_like_z80(cpu)
                && !is_flags()
                && (is_lone || !is_word_operator(keyword))
            {
                word.value = Keyword::NONE.as_token_value();
            }
        }
    }
}

/// The instruction as the tables spell it, if they do so in another way.
#[inline]
pub fn respelled<'s>(mnemonic: &Token<'s>, operands: &[&[Token<'s>]], options: Options) -> Option<Steps<'s>> {
    let is = |word| mnemonic.is_word(word);
    let is_word = |operand: &[Token], word| matches!(operand, [only] if only.is_word(word));
    let is_bare_value = |operand: &[Token]| Shape::of(operand) == Shape::Value && !is_bracketed(operand);
    let steps = Steps::new(mnemonic.span);
    let exchange_af = |steps: Steps<'s>| steps.then("ex", &[Word("af"), Word("af'")]);
    let exchange_de = |steps: Steps<'s>| steps.then("ex", &[Word("de"), Word("hl")]);
    Some(match *operands {
        [] if is("exa") => exchange_af(steps),
        [] if is("exd") => exchange_de(steps),
        [] if is("inf") => steps.then("in", &[Word("f"), Memory(&[Token::name(b"c", mnemonic.span)])]),
        [] if is("mul") => steps.then("mul", &[Word("d"), Word("e")]),
        [] if is("mirror") => steps.then("mirror", &[Word("a")]),
        [only] if is("swapnib") && is_word(only, "a") => steps.then("swapnib", &[]),
        [only] if is("pixelad") && is_word(only, "hl") => steps.then("pixelad", &[]),
        [only] if is("pixeldn") && is_word(only, "hl") => steps.then("pixeldn", &[]),
        [only] if is("jp") && matches!(Shape::of(only), Shape::Pair(Pair::Hl | Pair::Ix | Pair::Iy)) => {
            steps.then("jp", &[Memory(only)])
        }
        [_] | [_, _] if is("ex") && operands.iter().all(|operand| is_word(operand, "af")) => exchange_af(steps),
        [first, second] if is("ex") && is_word(first, "hl") && is_word(second, "de") => exchange_de(steps),
        [a, port] if is("in") && is_bare_value(port) => steps.then("in", &[Written(a), Memory(port)]),
        [port, a] if is("out") && is_bare_value(port) => steps.then("out", &[Memory(port), Written(a)]),
        _ if options.memory_needs_square_brackets => return with_round_brackets_as_values(mnemonic, operands),
        _ => return None,
    })
}

/// A `+` before an operand keeps it from being read as memory. Ports and `jp (hl)` are no memory.
fn with_round_brackets_as_values<'s>(mnemonic: &Token<'s>, operands: &[&[Token<'s>]]) -> Option<Steps<'s>> {
    let is_round = |operand: &&[Token]| operand[0].text == b"(" && is_bracketed(operand);
    if ["in", "out", "jp"].iter().any(|word| mnemonic.is_word(word)) || !operands.iter().any(is_round) {
        return None;
    }
    let mut step = vec![*mnemonic];
    for (index, operand) in operands.iter().enumerate() {
        step.extend((index > 0).then_some(Token::new(Kind::Comma, b",", mnemonic.span, 0)));
        step.extend(is_round(operand).then_some(Token::new(Kind::Plus, b"+", operand[0].span, 0)));
        step.extend(*operand);
    }
    let mut steps = Steps::new(mnemonic.span);
    steps.list.push(step);
    Some(steps)
}

/// Intel's forms of a few of Zilog's mnemonics, which the tables would take.
#[inline]
pub fn is_intel_form(mnemonic: &Token, operands: &[&[Token]]) -> bool {
    let is = |word| mnemonic.is_word(word);
    match *operands {
        [] => is("rlc") || is("rrc"),
        [only] if is("push") || is("pop") => Shape::of(only) == Shape::Byte,
        [only] if is("in") || is("out") => !matches!(only, [_, c, _] if c.is_word("c")),
        [_] => is("cpi"),
        _ => false,
    }
}
