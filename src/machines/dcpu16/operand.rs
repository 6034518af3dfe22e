//! The shapes of operands.

use super::assembler::Assembler;
use super::faults::instructions::wrong_way_stack;
use super::isa::{Code, Register};
use super::namesakes::always_masks;
use crate::object::Quantity;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{CallId, Cursor, Kind, MacroHost, Token, closing_bracket, span_of};

/// The value for a word.
pub type Word = Quantity;

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub code: Code,
    pub word: Option<(Word, Span)>,
}

impl Operand {
    pub fn plain(code: Code) -> Self {
        Self { code, word: None }
    }
}

/// Where an operand stands, which decides whether `push` and `pop` may.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    B,
    A,
    Only,
}

/// The operands of a statement. Outside brackets, a blank between two values stands for a comma.
#[inline(always)]
pub fn split_operands<'t, 's>(tokens: &'t [Token<'s>]) -> OperandList<'t, 's> {
    OperandList((!tokens.is_empty()).then_some(tokens))
}

pub struct OperandList<'t, 's>(Option<&'t [Token<'s>]>);

impl<'t, 's> Iterator for OperandList<'t, 's> {
    type Item = &'t [Token<'s>];

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let tokens = self.0.take()?;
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

impl<'s> Assembler<'s> {
    #[inline(always)]
    pub fn register(&mut self, token: &Token<'s>) -> Option<Register> {
        let register = Register::named(token.keyword())?;
        if token.text.len() == 1 { Some(register) } else { self.special_register(register, token) }
    }

    /// Some spellings are registers only where no symbol has them; the driver settles that after a first reading.
    fn special_register(&mut self, register: Register, token: &Token<'s>) -> Option<Register> {
        if always_masks(register, token) {
            return Some(register);
        } else if token.call != CallId::NONE || self.namesakes.symbols.contains(&token.text) || self.is_defined(token) {
            return None;
        } else if !self.outline.soft_registers.contains(&token.text) {
            self.outline.soft_registers.push(token.text);
        }
        Some(register)
    }

    /// `tokens` is not empty.
    #[inline(always)]
    pub fn operand(&mut self, tokens: &[Token<'s>], position: Position) -> Result<Operand> {
        match *tokens {
            [Token { kind: Kind::Number, value, span, .. }] => {
                Ok(Operand { code: Code::LITERAL, word: Some((Word::Known(value), span)) })
            }
            [ref name] if let Some(Register::General(number)) = Register::named(name.keyword()) => {
                Ok(Operand::plain(Code(number)))
            }
            _ => self.any_operand(tokens, position),
        }
    }

    fn any_operand(&mut self, tokens: &[Token<'s>], position: Position) -> Result<Operand> {
        let first = &tokens[0];
        if first.kind == Kind::OpenBracket {
            return self.memory_operand(tokens, position);
        }
        let code = match self.register(first) {
            None => return self.with_word(Code::LITERAL, Cursor::over(tokens), None),
            Some(Register::Pick) => return self.with_word(Code::PICK, Cursor::after(first, &tokens[1..]), None),
            Some(register) if tokens.len() > 1 => {
                let error =
                    Diagnostic::error(span_of(tokens), format!("{} cannot be part of a value", quoted(first.text)));
                let takes_offset = matches!(register, Register::General(_) | Register::Sp);
                return Err(
                    error.maybe_help(takes_offset.then(|| "a register takes an offset only in brackets".into()))
                );
            }
            Some(Register::General(number)) => Code(number),
            Some(Register::Sp) => Code::SP,
            Some(Register::Pc) => Code::PC,
            Some(Register::Ex) => Code::EX,
            Some(Register::Peek) => Code::PEEK,
            Some(stack @ (Register::Push | Register::Pop)) => self.stack_code(stack, position, first.span)?,
        };
        Ok(Operand::plain(code))
    }

    #[inline(always)]
    fn with_word(&mut self, code: Code, cursor: Cursor<'_, 's>, zeroed: Option<&Token<'s>>) -> Result<Operand> {
        let word = self.word(cursor, zeroed)?;
        Ok(Operand { code, word: Some((word, span_of(cursor.rest()))) })
    }

    fn memory_operand(&mut self, tokens: &[Token<'s>], position: Position) -> Result<Operand> {
        let open = &tokens[0];
        let inside = match closing_bracket(tokens) {
            Some(close) if tokens[close].kind == Kind::CloseBracket => {
                tokens.get(close + 1).map_or(Ok(&tokens[1..close]), |extra| Err(extra.unexpected("`,`")))?
            }
            _ => return Err(Diagnostic::error(span_of(tokens), "the brackets of this operand do not pair up")),
        };
        let Some((index, register)) =
            inside.iter().enumerate().find_map(|(index, it)| Some((index, self.register(it)?)))
        else {
            return self.with_word(Code::AT_WORD, Cursor::after(open, inside), None);
        };
        let (before, name, after) = (&inside[..index], &inside[index], &inside[index + 1..]);
        let (alone, with_offset) = match register {
            Register::General(number) => {
                (Code(Code::AT_REGISTER.0 + number), Code(Code::AT_REGISTER_PLUS_WORD.0 + number))
            }
            Register::Sp => (Code::PEEK, Code::PICK),
            _ => return Err(Diagnostic::error(name.span, format!("{} cannot stand in brackets", quoted(name.text)))),
        };
        let is_doubled =
            |tokens: &[Token], kind| matches!(tokens, [first, second] if first.kind == kind && second.kind == kind);
        let is_outside_parentheses = before.iter().map(|token| token.kind.nesting()).sum::<isize>() == 0;
        let is_added = matches!(before, [.., value, sign] if ends_value(value) && sign.kind == Kind::Plus);
        let has_sign_after = after.first().is_some_and(|sign| matches!(sign.kind, Kind::Plus | Kind::Minus));
        let misplaced = |why| Diagnostic::error(name.span, format!("the register {} {why}", quoted(name.text)));
        match (before, after) {
            ([], []) => Ok(Operand::plain(alone)),
            (_, []) if register == Register::Sp && is_doubled(before, Kind::Minus) => {
                self.stack_code(Register::Push, position, span_of(tokens)).map(Operand::plain)
            }
            ([], _) if register == Register::Sp && is_doubled(after, Kind::Plus) => {
                self.stack_code(Register::Pop, position, span_of(tokens)).map(Operand::plain)
            }
            ([], _) if has_sign_after => self.with_word(with_offset, Cursor::over(inside), Some(name)),
            (_, []) if is_added => self.with_word(with_offset, Cursor::over(&before[..index - 1]), None),
            _ if is_added && has_sign_after && is_outside_parentheses => match self.settings.is_relaxed {
                true => self.with_word(with_offset, Cursor::over(inside), Some(name)),
                false => Err(misplaced("must come first or last").help("--relaxed accepts it here")),
            },
            ([.., sign], _) if sign.kind == Kind::Minus => Err(misplaced("cannot be subtracted")),
            _ => Err(misplaced("can only be added to the rest, as its first or last term")),
        }
    }

    fn stack_code(&mut self, register: Register, position: Position, span: Span) -> Result<Code> {
        match (register, position) {
            (Register::Pop, Position::B) => Err(Diagnostic::error(span, "`pop` cannot be the first of two operands")),
            (Register::Push, Position::A) => {
                Err(Diagnostic::error(span, "`push` cannot be the second of two operands"))
            }
            (Register::Push, Position::Only) => {
                self.diagnostics.push(wrong_way_stack(span));
                Ok(Code::STACK)
            }
            _ => Ok(Code::STACK),
        }
    }
}
