//! The value of an expression, as far as the source has been read.
//!
//! As in z80asm, a name that is defined by a deferred expression is unknown here. So this never walks through
//! constants.

use crate::machines::z80::object::{Calculator, Object, Term, ValueKind, section_of};
use crate::object::{Node, SectionId, SymbolId, Value};
use crate::source::{Diagnostic, Result};
use crate::syntax::{Token, span_of};

/// What an expression comes to, with addresses as offsets and other unknown names as 0.
pub struct Evaluation {
    pub value: Result<i64, &'static str>,
    pub kind: ValueKind,
    /// The first name that is undefined, external or deferred.
    pub unknown: Option<SymbolId>,
    pub has_address: bool,
    /// Every name belongs to the section that was asked about.
    pub is_in_section: bool,
}

impl Evaluation {
    #[inline(always)]
    pub fn of(nodes: &[Node], section: SectionId, object: &Object, calculator: &mut Calculator) -> Self {
        let mut found =
            Self { value: Ok(0), kind: ValueKind::Constant, unknown: None, has_address: false, is_in_section: true };
        let (value, kind) = match *nodes {
            [only] => match found.term(only, section, object) {
                Term::Constant(value) => (Ok(value), ValueKind::Constant),
                Term::Address(value, _) | Term::Mixed(value) => (Ok(value), ValueKind::Address),
            },
            _ => calculator.run(nodes, |node| found.term(node, section, object)),
        };
        Self { value, kind, ..found }
    }

    #[inline]
    fn term(&mut self, node: Node, section: SectionId, object: &Object) -> Term {
        let at = match node {
            Node::Number(value) => return Term::Constant(value),
            Node::Here(at) => at,
            Node::Symbol(symbol) => {
                self.is_in_section &= object.details.facts[symbol].section == section;
                match object.module.symbols[symbol].value {
                    Value::Constant(value) => return Term::Constant(value),
                    Value::At(at) => at,
                    _ => {
                        self.unknown.get_or_insert(symbol);
                        return Term::Constant(0);
                    }
                }
            }
            _ => unreachable!("an operator is no term"),
        };
        self.has_address = true;
        Term::Address(at.offset.into(), section_of(at).index())
    }

    #[inline]
    pub fn value_at(&self, tokens: &[Token]) -> Result<i64> {
        self.value.map_err(|reason| Diagnostic::error(span_of(tokens), reason))
    }
}
