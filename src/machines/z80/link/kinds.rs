//! Whether a value is an address, once the deferred names of all modules can be followed.

use super::bind::Bound;
use super::deferred::{self, Known};
use crate::machines::z80::expression::{Calculator, Term, ValueKind};
use crate::machines::z80::object::section_of;
use crate::machines::z80::section_table::SectionTable;
use crate::object::{Expr, ModuleId, Node, SectionId, SymbolRef, Value, resolve};

/// For a link without errors, and so without cycles.
pub struct Kinds<'a, 's> {
    bound: &'a Bound<'s>,
    table: &'a SectionTable<'s>,
    deferred: Known<ValueKind>,
    calculator: Calculator,
}

impl<'a, 's> Kinds<'a, 's> {
    pub fn new(bound: &'a Bound<'s>, table: &'a SectionTable<'s>) -> Self {
        Self { bound, table, deferred: Known::default(), calculator: Calculator::default() }
    }

    pub fn of_symbol(&mut self, at: SymbolRef) -> ValueKind {
        match resolve(&self.bound.modules, at) {
            (at, symbol) if let Value::Computed(expr) = symbol.value => self.of_expr(at.module, expr),
            (_, symbol) if let Value::At(_) = symbol.value => ValueKind::Address,
            _ => ValueKind::Constant,
        }
    }

    pub fn of_expr(&mut self, module: ModuleId, expr: Expr) -> ValueKind {
        let Self { bound, table, deferred, calculator } = self;
        deferred::walk(&bound.modules, deferred, module, expr, |known, module, expr| {
            calculator.run(bound.modules[module].exprs.nodes(expr), |node| term(bound, table, known, module, node)).1
        })
    }
}

fn term(bound: &Bound, table: &SectionTable, known: &Known<ValueKind>, module: ModuleId, node: Node) -> Term {
    let address = |module: ModuleId, section: SectionId| {
        Term::Address(0, table.index_of(bound.modules[module].sections[section].name))
    };
    match node {
        Node::Here(at) => address(module, section_of(at)),
        Node::Symbol(symbol) => match resolve(&bound.modules, SymbolRef { module, symbol }) {
            (at, symbol) if let Value::At(location) = symbol.value => address(at.module, section_of(location)),
            (at, _) => match known.get(&at) {
                Some(ValueKind::Address) => address(at.module, bound.details[at.module].facts[at.symbol].section),
                Some(ValueKind::Mixed) => Term::Mixed(0),
                _ => Term::Constant(0),
            },
        },
        _ => unreachable!("only names and `$` are looked up"),
    }
}
