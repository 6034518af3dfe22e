//! Brackets round an operand that cannot read memory, as in `cp (5)` and `ld b,(count)`.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::output::{Symbols, Values};
use crate::machines::z80::checks;
use crate::machines::z80::isa::Brackets;
use crate::object::{BinaryOp, Expr, Node, Value};
use crate::source::{Diagnostic, Span};
use crate::syntax::{Cursor, Token, span_of};

struct Bracketed {
    expr: Expr,
    brackets: Brackets,
    span: Span,
}

/// The operands whose names may turn out to be labels.
#[derive(Default)]
pub struct BracketedOperands(Vec<Bracketed>);

impl BracketedOperands {
    #[cold]
    pub fn note<'s>(
        &mut self,
        tokens: &[Token<'s>],
        brackets: Brackets,
        values: &mut Values<'s>,
        cx: &mut Context<'_, 's>,
    ) {
        // The field itself reports an operand that is no expression.
        if values.parse(&mut Cursor::over(tokens), cx).is_err() {
            return;
        }
        let span = span_of(tokens);
        if brackets != Brackets::ReadOnZ80 && values.has_names() {
            self.0.push(Bracketed { expr: values.store_nodes(), brackets, span });
        } else {
            cx.report_all(diagnose(brackets, false, span));
        }
    }

    /// Call at the end of the source.
    pub fn check(&self, symbols: &Symbols, cx: &mut Context) {
        for &Bracketed { expr, brackets, span } in &self.0 {
            let is_label = is_label_with_offset(symbols.object().module.exprs.nodes(expr), symbols);
            cx.report_all(diagnose(brackets, is_label, span));
        }
    }
}

/// `count` or `count+1`, but not `last-first` or `count&255`.
fn is_label_with_offset(nodes: &[Node], symbols: &Symbols) -> bool {
    let mut labels = 0;
    for &node in nodes {
        match node {
            Node::Number(_) | Node::Binary(BinaryOp::Add | BinaryOp::Subtract) => {}
            Node::Symbol(symbol) => match symbols.get(symbol).value {
                Value::At(_) => labels += 1,
                Value::Constant(_) => labels += usize::from(symbols.state(symbol).is_phased),
                _ => return false,
            },
            _ => return false,
        }
    }
    labels == 1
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
