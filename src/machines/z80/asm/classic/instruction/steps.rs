//! Instructions that the assembler writes itself, in place of a fake or of another spelling.

use crate::source::Span;
use crate::syntax::{Kind, Token, punctuation};

#[derive(Clone, Copy)]
pub enum Part<'t, 's> {
    Word(&'static str),
    Written(&'t [Token<'s>]),
    /// The same in parentheses.
    Memory(&'t [Token<'s>]),
    /// The byte after that of `(ix+d)`.
    Next(&'t [Token<'s>]),
}

pub struct Steps<'s> {
    pub list: Vec<Vec<Token<'s>>>,
    /// Of the mnemonic that is written.
    span: Span,
}

impl<'s> Steps<'s> {
    pub fn new(span: Span) -> Self {
        Self { list: Vec::new(), span }
    }

    pub fn then(mut self, mnemonic: &'static str, operands: &[Part<'_, 's>]) -> Self {
        let span = self.span;
        let word = |word: &'static str| Token::name(word.as_bytes(), span);
        let mark = |mark: &'static str| {
            Token::new(punctuation(mark.as_bytes()).expect("it is a mark").0, mark.as_bytes(), span, 0)
        };
        let number = |digit: &'static str, value| Token::new(Kind::Number, digit.as_bytes(), span, value);
        let mut step = vec![word(mnemonic)];
        for (index, &operand) in operands.iter().enumerate() {
            step.extend((index > 0).then(|| mark(",")));
            match operand {
                Part::Word(name) => step.push(word(name)),
                Part::Written(tokens) => step.extend(tokens),
                Part::Memory(tokens) => step.extend([&[mark("(")], tokens, &[mark(")")]].concat()),
                Part::Next(tokens) => {
                    let (register, displacement) = tokens.split_at(2);
                    let one_more = [mark("+"), number("1", 1), mark("+"), mark("("), number("0", 0)];
                    step.extend([register, &one_more, displacement, &[mark(")")]].concat());
                }
            }
        }
        self.list.push(step);
        self
    }

    /// Puts it after each mnemonic, where the tables take it or refuse it.
    pub fn add_suffix(&mut self, [dot, word]: [Token<'s>; 2]) {
        for step in &mut self.list {
            step.insert(1, dot);
            step.insert(2, word);
        }
    }
}
