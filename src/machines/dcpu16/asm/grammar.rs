//! The form of an expression, and where one operand ends and the next starts.

use crate::syntax::{Grammar, Kind, Token};

pub const GRAMMAR: Grammar = Grammar::like_c(0xffff);

/// The operands of a statement. Outside brackets, a blank between two values stands for a comma.
#[inline]
pub fn split_operands<'t, 's>(tokens: &'t [Token<'s>]) -> OperandList<'t, 's> {
    OperandList((!tokens.is_empty()).then_some(tokens))
}

/// It holds the tokens that are left. After a last comma, those are one more operand, which is empty.
pub struct OperandList<'t, 's>(Option<&'t [Token<'s>]>);

impl<'t, 's> Iterator for OperandList<'t, 's> {
    type Item = &'t [Token<'s>];

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let tokens = self.0.take()?;
        // Most operands are one name or number.
        let length = match tokens {
            [Token { kind: Kind::Name | Kind::Number, .. }, rest @ ..]
                if rest.first().is_none_or(|next| next.kind == Kind::Comma) =>
            {
                1
            }
            _ => operand_length(tokens),
        };
        let (operand, rest) = tokens.split_at(length);
        self.0 = rest.first().map(|next| &rest[usize::from(next.kind == Kind::Comma)..]);
        Some(operand)
    }
}

fn operand_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        let follows_blank = || token.is_spaced && index > 0 && blank_separates(&tokens[index - 1], token);
        if depth <= 0 && (token.kind == Kind::Comma || follows_blank()) {
            return index;
        }
        depth += token.kind.nesting();
    }
    tokens.len()
}

pub fn ends_value(token: &Token) -> bool {
    use Kind::*;
    matches!(token.kind, Name | Number | Character | String | CloseParen | CloseBracket | Dollar)
}

fn blank_separates(before: &Token, after: &Token) -> bool {
    use Kind::*;
    let starts_value =
        matches!(after.kind, Name | Number | Character | String | OpenParen | OpenBracket | Dollar | Tilde | Bang);
    starts_value && ends_value(before) && !before.is_word("pick")
}
