//! Recording each statement for a report, while it is assembled.

use super::emitter::Emitter;
use super::grammar::split_operands;
use super::operand::Operand;
use super::outline::entry::{Entry, Framed, Piece, Shown};
use super::symbols::Symbols;
use crate::machines::dcpu16::isa::{Code, REGISTERS};
use crate::object::{Module, Quantity};
use crate::syntax::{Kind, Token};

/// The tokens of a directive's operand, and its value. A string has none.
pub type Item<'t, 's> = (&'t [Token<'s>], Option<Quantity>);

/// What it takes to record one statement.
pub struct Recorder<'a, 's> {
    pub entries: &'a mut Vec<Entry>,
    pub symbols: &'a mut Symbols<'s>,
    pub emitter: &'a mut Emitter<'s>,
}

impl<'s> Recorder<'_, 's> {
    /// `both` are the operands b and a, of which the source may give only the last, or neither.
    #[inline(never)]
    pub fn add_instruction(mut self, mnemonic: &Token, operands: &[Token<'s>], both: &[Operand; 2]) {
        let given = &both[2 - split_operands(operands).count()..];
        let shown = split_operands(operands).zip(given).map(|(tokens, operand)| self.show(tokens, operand)).collect();
        self.add(mnemonic, shown);
    }

    pub fn add_directive(mut self, word: &Token, items: &[Item<'_, 's>]) {
        let as_literal =
            |value: Option<Quantity>| Operand { code: Code::LITERAL, word: value.map(|value| (value, word.span)) };
        let shown = items.iter().map(|&(tokens, value)| self.show(tokens, &as_literal(value))).collect();
        self.add(word, shown);
    }

    fn add(self, word: &Token, operands: Vec<Shown>) {
        let fragment = self.emitter.statement_fragment();
        self.entries.push(Entry { fragment, span: word.span, word: word.text.to_ascii_lowercase(), operands });
    }

    fn show(&mut self, tokens: &[Token<'s>], operand: &Operand) -> Shown {
        let is_pick = operand.code == Code::PICK && tokens[0].kind == Kind::Name;
        let mut pieces: Vec<Piece> =
            tokens.iter().map(|token| piece(token, self.symbols, &mut self.emitter.module)).collect();
        if is_pick {
            pieces.insert(1, Piece::Text(b" ".to_vec()));
        }
        let (before, after) = match operand.code {
            Code::LITERAL => ("", String::new()),
            Code::AT_WORD => ("[", "]".to_owned()),
            Code::PICK if is_pick => ("pick ", String::new()),
            Code::PICK => ("[", "+sp]".to_owned()),
            Code(code) => ("[", format!("+{}]", REGISTERS[usize::from(code % 8)].0)),
        };
        let value = operand.word.map(|(value, _)| Framed { before, expr: self.emitter.expr_of(value), after });
        Shown { pieces, value }
    }
}

fn piece<'s>(token: &Token<'s>, symbols: &mut Symbols<'s>, module: &mut Module<'s>) -> Piece {
    match token.kind {
        Kind::Name if symbols.register(token, module).is_some() => Piece::Text(token.text.to_ascii_lowercase()),
        Kind::Name => Piece::Name(symbols.intern(token, module)),
        _ => Piece::Text(token.text.to_vec()),
    }
}
