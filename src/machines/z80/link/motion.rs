//! How a value changes when the whole program is loaded somewhere else.

use super::deferred::{self, Known};
use crate::machines::z80::expression::is_comparison;
use crate::object::{BinaryOp, Expr, ModuleId, Modules, Node, SymbolRef, UnaryOp, Value, resolve};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// By so many times the distance: 0 for a constant or a difference, and 1 for an address.
    Times(i64),
    /// In some other way, as half an address does.
    Other,
}

const STILL: Motion = Motion::Times(0);
const ALONG: Motion = Motion::Times(1);

/// For a link without errors, whose last module is the linker's own.
pub struct Motions<'a, 's> {
    modules: &'a Modules<'s>,
    deferred: Known<Motion>,
}

impl<'a, 's> Motions<'a, 's> {
    pub fn new(modules: &'a Modules<'s>) -> Self {
        Self { modules, deferred: Known::default() }
    }

    pub fn of_symbol(&mut self, name: SymbolRef) -> Motion {
        match resolve(self.modules, name) {
            (at, symbol) if let Value::Computed(expr) = symbol.value => self.of_expr(at.module, expr),
            _ => of_symbol(self.modules, &self.deferred, name),
        }
    }

    pub fn of_expr(&mut self, module: ModuleId, expr: Expr) -> Motion {
        let modules = self.modules;
        deferred::walk(modules, &mut self.deferred, module, expr, |known, module, expr| {
            let mut stack = Vec::new();
            for &node in modules[module].exprs.nodes(expr) {
                let motion = match node {
                    Node::Number(_) => STILL,
                    Node::Here(_) => ALONG,
                    Node::Symbol(symbol) => of_symbol(modules, known, SymbolRef { module, symbol }),
                    operator => apply(operator, &mut stack),
                };
                stack.push(motion);
            }
            stack[0]
        })
    }
}

/// Whether it is the head or the tail of the program or a section. Objects and maps call those constants.
fn is_bound_of_section(modules: &Modules, at: SymbolRef) -> bool {
    at.module == modules.last_idx() && !modules[at.module].symbols[at.symbol].name.ends_with(b"_size")
}

fn of_symbol(modules: &Modules, known: &Known<Motion>, name: SymbolRef) -> Motion {
    let (at, symbol) = resolve(modules, name);
    match symbol.value {
        Value::At(_) => ALONG,
        Value::Computed(_) => known[&at],
        _ if is_bound_of_section(modules, at) => ALONG,
        _ => STILL,
    }
}

fn apply(operator: Node, stack: &mut Vec<Motion>) -> Motion {
    use BinaryOp::*;
    use Motion::{Other, Times};
    let mut pop = || stack.pop().expect("the parser gives every operator its operands");
    let last = pop();
    let times = |times: Option<i64>| times.map_or(Other, Times);
    match operator {
        Node::Unary(op) => match (op, last) {
            (_, STILL) => STILL,
            (UnaryOp::Negate | UnaryOp::Complement, Times(count)) => times(count.checked_neg()),
            _ => Other,
        },
        Node::Binary(op) => match (pop(), op, last) {
            (STILL, _, STILL) => STILL,
            (Times(left), Add, Times(right)) => times(left.checked_add(right)),
            (Times(left), Subtract, Times(right)) => times(left.checked_sub(right)),
            (Times(left), _, Times(right)) if is_comparison(op) && left == right => STILL,
            _ => Other,
        },
        _ => {
            let then = pop();
            let condition = pop();
            if condition == STILL && then == last { last } else { Other }
        }
    }
}
