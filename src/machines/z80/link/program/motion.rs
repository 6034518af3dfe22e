//! How a value changes when the whole program is loaded somewhere else.

use std::convert::Infallible;

use crate::machines::z80::object::is_comparison;
use crate::object::{
    BinaryOp, Expr, Location, ModuleId, Modules, Node, Semantics, Symbol, SymbolRef, UnaryOp, Value, Walker,
};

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
    walker: Walker<Motion, Infallible>,
}

impl<'a, 's> Motions<'a, 's> {
    pub fn new(modules: &'a Modules<'s>) -> Self {
        Self { modules, walker: Walker::default() }
    }

    pub fn of_symbol(&mut self, name: SymbolRef) -> Motion {
        self.of_nodes(name.module, &[Node::Symbol(name.symbol)])
    }

    pub fn of_expr(&mut self, module: ModuleId, expr: Expr) -> Motion {
        self.of_nodes(module, self.modules[module].exprs.nodes(expr))
    }

    fn of_nodes(&mut self, module: ModuleId, nodes: &[Node]) -> Motion {
        let mut semantics = Moving { linkers_module: self.modules.last_idx() };
        let Ok(motion) = self.walker.walk(self.modules, module, nodes, &mut semantics);
        motion
    }
}

struct Moving {
    linkers_module: ModuleId,
}

impl Semantics for Moving {
    type Value = Motion;
    type Error = Infallible;
    type Failure = Infallible;

    fn number(&mut self, _number: i64) -> Motion {
        STILL
    }

    fn here(&mut self, _module: ModuleId, _location: Location) -> Result<Motion, Infallible> {
        Ok(ALONG)
    }

    fn symbol(&mut self, _name: SymbolRef, defined_at: SymbolRef, definition: &Symbol) -> Result<Motion, Infallible> {
        // The head and the tail of a section move too, though objects and maps call them constants.
        let is_bound = defined_at.module == self.linkers_module && !definition.name.ends_with(b"_size");
        Ok(if is_bound || matches!(definition.value, Value::At(_)) { ALONG } else { STILL })
    }

    fn apply(&mut self, operator: Node, stack: &mut Vec<Motion>) -> Result<(), Infallible> {
        let result = combine(operator, stack);
        stack.push(result);
        Ok(())
    }

    fn cycle(&mut self, _constant: SymbolRef, _definition: &Symbol) -> Infallible {
        unreachable!("a link without errors has no cycle")
    }

    fn recall(&mut self, failure: Infallible) -> Result<(), Infallible> {
        Err(failure)
    }
}

/// Takes an operator's operands off `stack`, and gives the motion of its result.
fn combine(operator: Node, stack: &mut Vec<Motion>) -> Motion {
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
