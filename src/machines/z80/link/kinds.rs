//! Whether a value is an address, once the deferred names of all modules can be followed.

use foldhash::HashMap;

use super::bind::Bound;
use crate::machines::z80::expression::{Calculator, Term, ValueKind};
use crate::machines::z80::object::section_of;
use crate::machines::z80::section_table::SectionTable;
use crate::object::{Expr, ModuleId, Node, SectionId, SymbolRef, Value, resolve};

/// For a link without errors, and so without cycles.
pub struct Kinds<'a, 's> {
    bound: &'a Bound<'s>,
    table: &'a SectionTable<'s>,
    deferred: HashMap<SymbolRef, ValueKind>,
    calculator: Calculator,
}

impl<'a, 's> Kinds<'a, 's> {
    pub fn new(bound: &'a Bound<'s>, table: &'a SectionTable<'s>) -> Self {
        Self { bound, table, deferred: HashMap::default(), calculator: Calculator::default() }
    }

    pub fn of_symbol(&mut self, at: SymbolRef) -> ValueKind {
        match resolve(&self.bound.modules, at) {
            (at, symbol) if let Value::Computed(expr) = symbol.value => self.of_expr(at.module, expr),
            (_, symbol) if let Value::At(_) = symbol.value => ValueKind::Address,
            _ => ValueKind::Constant,
        }
    }

    pub fn of_expr(&mut self, module: ModuleId, expr: Expr) -> ValueKind {
        // A chain of names can be as long as the source, so the walk keeps its own stack.
        let mut open: Vec<_> = self.unsettled(module, expr).collect();
        while let Some(&(at, body)) = open.last() {
            let depth = open.len();
            if !self.deferred.contains_key(&at) {
                open.extend(self.unsettled(at.module, body));
            }
            if open.len() == depth && open.pop().is_some() && !self.deferred.contains_key(&at) {
                let kind = self.classify(at.module, body);
                self.deferred.insert(at, kind);
            }
        }
        self.classify(module, expr)
    }

    /// The deferred names of an expression whose kind is not known yet, with their own expressions.
    fn unsettled(&self, module: ModuleId, expr: Expr) -> impl Iterator<Item = (SymbolRef, Expr)> {
        self.bound.modules[module].exprs.nodes(expr).iter().filter_map(move |node| {
            let (at, symbol) = resolve(&self.bound.modules, SymbolRef { module, symbol: node.symbol()? });
            let Value::Computed(body) = symbol.value else { return None };
            (!self.deferred.contains_key(&at)).then_some((at, body))
        })
    }

    fn classify(&mut self, module: ModuleId, expr: Expr) -> ValueKind {
        let modules = &self.bound.modules;
        let address = |module: ModuleId, section: SectionId| {
            Term::Address(0, self.table.index_of(modules[module].sections[section].name))
        };
        let term = |node| match node {
            Node::Here(at) => address(module, section_of(at)),
            Node::Symbol(symbol) => match resolve(modules, SymbolRef { module, symbol }) {
                (at, symbol) if let Value::At(location) = symbol.value => address(at.module, section_of(location)),
                (at, _) => match self.deferred.get(&at) {
                    Some(ValueKind::Address) => {
                        address(at.module, self.bound.details[at.module].facts[at.symbol].section)
                    }
                    Some(ValueKind::Mixed) => Term::Mixed(0),
                    _ => Term::Constant(0),
                },
            },
            _ => unreachable!("only names and `$` are looked up"),
        };
        self.calculator.run(modules[module].exprs.nodes(expr), term).1
    }
}
