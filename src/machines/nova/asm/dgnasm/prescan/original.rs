//! The grammar of the original assembler, which tells its programs from those that use our additions.

use crate::machines::nova::asm::dgnasm::keywords::{self, Directive};
use crate::machines::nova::asm::dgnasm::lexer::is_string;
use crate::machines::nova::isa::{MNEMONICS, Operand};
use crate::syntax::{Kind, Token, split_at_commas};

/// Whether the original could read this statement.
pub fn is_statement(statement: &[Token]) -> bool {
    let Some((word, rest)) = statement.split_first() else { return true };
    let operands: Vec<&[Token]> = split_at_commas(rest).collect();
    match (keywords::directive(word.text), operands.as_slice()) {
        (Some(Directive::Section(_)), []) => true,
        (Some(Directive::Global | Directive::Entry), [_, ..]) => operands.iter().all(|name| is_lone(name, Kind::Name)),
        (Some(Directive::WideString), [[string]]) => is_string(string),
        (Some(Directive::Fill | Directive::Locate), [count]) => is_lone(count, Kind::Number),
        (Some(Directive::Fill), [count, value]) => is_lone(count, Kind::Number) && is_sum(value),
        _ if matches!(word.kind, Kind::At | Kind::Less | Kind::Greater) => is_reference(rest),
        _ if is_reference(statement) || is_sum(statement) || (is_string(word) && rest.is_empty()) => true,
        _ => MNEMONICS
            .get(word.keyword())
            .is_some_and(|mnemonic| are_operands(mnemonic.instruction().operands, &operands)),
    }
}

fn are_operands(wanted: &[Operand], given: &[&[Token]]) -> bool {
    match (wanted, given) {
        ([] | [Operand::Skip], []) => true,
        ([Operand::OptionalAccumulator, device @ ..], [_]) => are_operands(device, given),
        ([Operand::Address], [address, mode @ ..]) => {
            let address = if let [Token { kind: Kind::At, .. }, rest @ ..] = address { rest } else { address };
            match mode {
                [] => is_sum(address) || is_reference(address),
                [mode] => is_sum(address) && is_lone(mode, Kind::Number),
                _ => false,
            }
        }
        ([Operand::Device | Operand::Skip], [word]) if is_lone(word, Kind::Name) => true,
        ([_, wanted @ ..], [number, given @ ..]) => is_lone(number, Kind::Number) && are_operands(wanted, given),
        _ => false,
    }
}

fn is_lone(tokens: &[Token], kind: Kind) -> bool {
    matches!(tokens, [token] if token.kind == kind)
}

fn are_signed_numbers(tokens: &[Token]) -> bool {
    tokens.chunks(2).all(|pair| matches!(pair[0].kind, Kind::Plus | Kind::Minus) && is_lone(&pair[1..], Kind::Number))
}

/// Numbers with signs between them, and perhaps before the first.
fn is_sum(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| are_signed_numbers(&tokens[usize::from(first.kind == Kind::Number)..]))
}

/// A label or `.`, with numbers added and taken away.
pub fn is_reference(tokens: &[Token]) -> bool {
    matches!(tokens, [first, rest @ ..] if matches!(first.kind, Kind::Name | Kind::Dot) && are_signed_numbers(rest))
}
