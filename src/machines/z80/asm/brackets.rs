//! Brackets round an operand that cannot read memory, as in `cp (5)` and `ld b,(count)`.

use super::Assembler;
use crate::machines::z80::checks;
use crate::machines::z80::isa::Brackets;
use crate::object::{BinaryOp, Expr, Node, Value};
use crate::source::{Diagnostic, Span};
use crate::syntax::{Cursor, Token, span_of};

/// An operand whose names may turn out to be labels.
pub struct Bracketed {
    expr: Expr,
    brackets: Brackets,
    span: Span,
}

impl<'s> Assembler<'_, 's> {
    #[cold]
    pub fn note_brackets(&mut self, tokens: &[Token<'s>], brackets: Brackets) {
        // The field itself reports an operand that is no expression.
        if self.parse(&mut Cursor::over(tokens)).is_err() {
            return;
        }
        let span = span_of(tokens);
        if brackets != Brackets::ReadOnZ80 && !self.values.names.is_empty() {
            let expr = self.object.module.exprs.add(self.values.nodes());
            self.values.bracketed.push(Bracketed { expr, brackets, span });
        } else if let Some(diagnostic) = diagnose(brackets, false, span) {
            self.report(diagnostic);
        }
    }

    pub fn check_brackets(&mut self) {
        for Bracketed { expr, brackets, span } in std::mem::take(&mut self.values.bracketed) {
            let is_label = self.is_label_with_offset(self.object.module.exprs.nodes(expr));
            self.diagnostics.extend(diagnose(brackets, is_label, span));
        }
    }

    /// `count` or `count+1`, but not `last-first` or `count&255`.
    fn is_label_with_offset(&self, nodes: &[Node]) -> bool {
        let mut labels = 0;
        for &node in nodes {
            match node {
                Node::Number(_) | Node::Binary(BinaryOp::Add | BinaryOp::Subtract) => {}
                Node::Symbol(symbol) => match self.object.module.symbols[symbol].value {
                    Value::At(_) => labels += 1,
                    Value::Constant(_) => labels += usize::from(self.symbols.states[symbol].is_phased),
                    _ => return false,
                },
                _ => return false,
            }
        }
        labels == 1
    }
}

fn diagnose(brackets: Brackets, is_label: bool, span: Span) -> Option<Diagnostic> {
    let (check, message) = match brackets {
        Brackets::ReadOnZ80 => (
            &checks::BRACKETED_ADDRESS,
            "the Z80 reads memory here, but this CPU cannot, and would take the address itself",
        ),
        _ if is_label => (
            &checks::BRACKETED_ADDRESS,
            "this instruction cannot read memory here, and would take the label's address itself",
        ),
        Brackets::Misleading => {
            (&checks::BRACKETED_VALUE, "this instruction cannot read memory here, so the operand is taken as a value")
        }
        Brackets::Customary => return None,
    };
    let help = "to read memory, load A or HL from it first; for the value itself, remove the outer brackets";
    Some(Diagnostic::named(check, span, message).help(help))
}
