//! The shapes of operands.

use super::emitter::Emitter;
use super::expression::Expressions;
use super::faults::instructions::wrong_way_stack;
use super::grammar::ends_value;
use super::options::Options;
use crate::machines::dcpu16::isa::{Code, Register};
use crate::object::Quantity;
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token, closing_bracket, span_of};

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub code: Code,
    /// The value of its extra word, if it has one.
    pub word: Option<(Quantity, Span)>,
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

/// What it takes to read an operand.
pub struct OperandReader<'a, 's> {
    pub emitter: &'a mut Emitter<'s>,
    pub expressions: &'a mut Expressions<'s>,
    pub options: &'a Options<'s>,
    pub diagnostics: &'a mut Diagnostics<'s>,
}

impl<'s> OperandReader<'_, 's> {
    /// `tokens` is not empty. The operand is filled in place, since handing it back costs a build 6% more instructions.
    #[inline(always)]
    pub fn read(&mut self, tokens: &[Token<'s>], position: Position, operand: &mut Operand) -> Result<()> {
        // Most operands are a number or a general register.
        match *tokens {
            [Token { kind: Kind::Number, value, span, .. }] => {
                *operand = Operand { code: Code::LITERAL, word: Some((Quantity::Known(value), span)) };
            }
            [ref name] if let Some(Register::General(number)) = Register::named(name.keyword()) => {
                *operand = Operand::plain(Code(number));
            }
            _ => *operand = self.any_operand(tokens, position)?,
        }
        Ok(())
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
    fn register(&mut self, word: &Token<'s>) -> Option<Register> {
        self.expressions.symbols.register(word, &self.emitter.module)
    }

    #[inline(always)]
    fn with_word(&mut self, code: Code, cursor: Cursor<'_, 's>, zeroed: Option<&Token<'s>>) -> Result<Operand> {
        let word = self.expressions.value(cursor, zeroed, self.emitter, self.diagnostics)?;
        Ok(Operand { code, word: Some((word, span_of(cursor.rest()))) })
    }

    fn memory_operand(&mut self, tokens: &[Token<'s>], position: Position) -> Result<Operand> {
        let inside = inside_brackets(tokens)?;
        for (index, token) in inside.iter().enumerate() {
            if let Some(register) = self.register(token) {
                return self.register_in_brackets(register, index, tokens, position);
            }
        }
        self.with_word(Code::AT_WORD, Cursor::after(&tokens[0], inside), None)
    }

    /// `tokens` is the operand with its brackets, and `index` counts the tokens between `[` and the register.
    #[inline]
    fn register_in_brackets(
        &mut self,
        register: Register,
        index: usize,
        tokens: &[Token<'s>],
        position: Position,
    ) -> Result<Operand> {
        let inside = &tokens[1..tokens.len() - 1];
        let before = &inside[..index];
        let name = &inside[index];
        let after = &inside[index + 1..];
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
        let is_between_terms = is_added && has_sign_after && is_outside_parentheses;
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
            _ if is_between_terms && self.options.is_relaxed => {
                self.with_word(with_offset, Cursor::over(inside), Some(name))
            }
            _ if is_between_terms => {
                let error = misplaced("must come first or last").help("--relaxed accepts it here");
                Err(error.more_help(self.options.dialect.community_hint("implies that flag")))
            }
            ([.., sign], _) if sign.kind == Kind::Minus => Err(misplaced("cannot be subtracted")),
            _ => Err(misplaced("can only be added to the rest, as its first or last term")),
        }
    }

    fn stack_code(&mut self, register: Register, position: Position, span: Span) -> Result<Code> {
        let misplaced = |message| {
            let hint = self
                .options
                .dialect
                .old_version_hint("in 1.7 only the first operand can push, and only the second can pop");
            Diagnostic::error(span, message).maybe_help(hint)
        };
        match (register, position) {
            (Register::Pop, Position::B) => Err(misplaced("`pop` cannot be the first of two operands")),
            (Register::Push, Position::A) => Err(misplaced("`push` cannot be the second of two operands")),
            (Register::Push, Position::Only) => {
                self.diagnostics.push(wrong_way_stack(span));
                Ok(Code::STACK)
            }
            _ => Ok(Code::STACK),
        }
    }
}

/// `tokens` starts with `[`, and must end with the `]` that closes it.
#[inline]
fn inside_brackets<'t, 's>(tokens: &'t [Token<'s>]) -> Result<&'t [Token<'s>]> {
    let Some(close) = closing_bracket(tokens).filter(|&close| tokens[close].kind == Kind::CloseBracket) else {
        return Err(Diagnostic::error(span_of(tokens), "the brackets of this operand do not pair up"));
    };
    match tokens.get(close + 1) {
        Some(extra) => Err(extra.unexpected("`,`")),
        None => Ok(&tokens[1..close]),
    }
}
