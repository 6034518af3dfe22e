//! Whether a value is an address, once the deferred names of all modules can be followed.
//!
//! z88dk counts a deferred address to the section of its own name, whichever label went into it. So a kind is a
//! property of each name, and not of the values that flow through the walk. The walk only finds how deep each name's
//! definition goes. The names are then classified from the shallowest up, each from the kinds of those that it uses.

use std::convert::Infallible;

use foldhash::HashMap;

use super::bind::Bound;
use crate::machines::z80::object::{Calculator, SectionTable, Target, Term, ValueKind, operand_count, section_of};
use crate::object::{Expr, Location, ModuleId, Node, SectionId, Semantics, Symbol, SymbolRef, Value, Walker, resolve};

/// For a link without errors, and so without cycles.
pub struct Kinds<'a, 's> {
    bound: &'a Bound<'s>,
    table: &'a SectionTable<'s>,
    deferred: HashMap<SymbolRef, ValueKind>,
    calculator: Calculator,
}

impl<'a, 's> Kinds<'a, 's> {
    pub fn new(bound: &'a Bound<'s>, table: &'a SectionTable<'s>) -> Self {
        let mut kinds = Self { bound, table, deferred: HashMap::default(), calculator: Calculator::default() };
        for name in deferred_names_by_depth(bound) {
            if let Value::Computed(expr) = bound.modules[name.module].symbols[name.symbol].value {
                let kind = kinds.of_expr(name.module, expr);
                kinds.deferred.insert(name, kind);
            }
        }
        kinds
    }

    pub fn of_symbol(&self, name: SymbolRef) -> ValueKind {
        let (at, symbol) = resolve(&self.bound.modules, name);
        match symbol.value {
            Value::Computed(_) => self.deferred[&at],
            Value::At(_) => ValueKind::Address,
            _ => ValueKind::Constant,
        }
    }

    pub fn of_expr(&mut self, module: ModuleId, expr: Expr) -> ValueKind {
        let nodes = self.bound.modules[module].exprs.nodes(expr);
        let (_, kind) = self.calculator.run(nodes, |node| term(self.bound, self.table, &self.deferred, module, node));
        kind
    }
}

fn term(
    bound: &Bound,
    table: &SectionTable,
    known: &HashMap<SymbolRef, ValueKind>,
    module: ModuleId,
    node: Node,
) -> Term {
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

/// Each comes after all those that its definition uses.
fn deferred_names_by_depth(bound: &Bound) -> impl Iterator<Item = SymbolRef> {
    let mut walker = Walker::default();
    for (module, details) in bound.details.iter_enumerated() {
        for record in &details.records {
            if let Target::Symbol(symbol) = record.target {
                let Ok(_) = walker.walk(&bound.modules, module, &[Node::Symbol(symbol)], &mut Depth);
            }
        }
    }
    let mut names = Vec::from_iter(walker.into_constants());
    names.sort_unstable_by_key(|&(_, depth)| depth);
    names.into_iter().map(|(name, _)| name)
}

/// The length of the longest chain of deferred names in a value.
struct Depth;

impl Semantics for Depth {
    type Value = u32;
    type Error = Infallible;
    type Failure = Infallible;

    fn number(&mut self, _number: i64) -> u32 {
        0
    }

    fn here(&mut self, _module: ModuleId, _location: Location) -> Result<u32, Infallible> {
        Ok(0)
    }

    fn symbol(&mut self, _name: SymbolRef, _defined_at: SymbolRef, _definition: &Symbol) -> Result<u32, Infallible> {
        Ok(0)
    }

    fn apply(&mut self, operator: Node, stack: &mut Vec<u32>) -> Result<(), Infallible> {
        let deepest = stack.drain(stack.len() - operand_count(operator)..).fold(0, u32::max);
        stack.push(deepest);
        Ok(())
    }

    fn constant(&mut self, depth: u32) -> u32 {
        depth + 1
    }

    fn cycle(&mut self, _constant: SymbolRef, _definition: &Symbol) -> Infallible {
        unreachable!("a link without errors has no cycle")
    }

    fn recall(&mut self, failure: Infallible) -> Result<(), Infallible> {
        Err(failure)
    }
}
