//! A statement as the reports show it, recorded while it is assembled.

use crate::machines::dcpu16::assembler::Assembler;
use crate::machines::dcpu16::isa::{Code, REGISTERS};
use crate::machines::dcpu16::operand::{Operand, Word};
use crate::object::{Expr, FragmentId, SymbolId};
use crate::source::Span;
use crate::syntax::{Kind, Token};

pub struct Entry {
    pub fragment: FragmentId,
    /// That of the mnemonic or directive.
    pub span: Span,
    pub word: Vec<u8>,
    pub operands: Vec<Shown>,
}

/// An operand or an item.
pub struct Shown {
    pub pieces: Vec<Piece>,
    pub value: Option<Framed>,
}

pub enum Piece {
    Text(Vec<u8>),
    Name(SymbolId),
}

/// A value with what is printed round it.
pub struct Framed {
    pub before: &'static str,
    pub expr: Expr,
    pub after: String,
}

impl<'s> Assembler<'s> {
    pub fn add_entry(&mut self, word: &Token, operands: Vec<Shown>) {
        let entry =
            Entry { fragment: self.next_fragment, span: word.span, word: word.text.to_ascii_lowercase(), operands };
        self.outline.entries.push(entry);
    }

    pub fn add_entry_of_values<'t>(
        &mut self,
        word: &Token,
        items: impl IntoIterator<Item = (&'t [Token<'s>], Option<Word>)>,
    ) where
        's: 't,
    {
        if self.settings.report.is_some() {
            let as_literal = |(tokens, value): (&[Token<'s>], Option<Word>)| {
                self.show_operand(tokens, &Operand { code: Code::LITERAL, word: value.map(|value| (value, word.span)) })
            };
            let operands = items.into_iter().map(as_literal).collect();
            self.add_entry(word, operands);
        }
    }

    pub fn show_operand(&mut self, tokens: &[Token<'s>], operand: &Operand) -> Shown {
        let is_pick = operand.code == Code::PICK && tokens[0].kind == Kind::Name;
        let mut pieces: Vec<Piece> = tokens.iter().map(|token| self.piece(token)).collect();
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
        Shown { pieces, value: operand.word.map(|(word, _)| Framed { before, expr: self.expr_of(word), after }) }
    }

    fn piece(&mut self, token: &Token<'s>) -> Piece {
        match token.kind {
            Kind::Name if self.register(token).is_some() => Piece::Text(token.text.to_ascii_lowercase()),
            Kind::Name => Piece::Name(self.outline.names.intern(&mut self.module, token)),
            _ => Piece::Text(token.text.to_vec()),
        }
    }
}
