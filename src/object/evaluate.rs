//! The numeric values of expressions in finished modules.

use super::arithmetic::sign_extended;
use super::{
    Address, Arithmetic, Expr, Fault, FaultKind, Location, ModuleId, Modules, Node, Semantics, Symbol, SymbolRef,
    Value, Walker, resolve,
};

/// It remembers constants, so it is good for as long as no address that it was given changes.
pub struct Evaluator<'a, 's> {
    modules: &'a Modules<'s>,
    arithmetic: &'a Arithmetic,
    walker: Walker<i64, Fault>,
    /// The constants that failed for want of an address.
    unplaced: Vec<SymbolRef>,
    /// The value of every undefined name, if those are no fault.
    undefined: Option<i64>,
}

impl<'a, 's> Evaluator<'a, 's> {
    pub fn new(modules: &'a Modules<'s>, arithmetic: &'a Arithmetic) -> Self {
        Self { modules, arithmetic, walker: Walker::default(), unplaced: Vec::new(), undefined: None }
    }

    pub fn with_undefined_as(self, value: i64) -> Self {
        Self { undefined: Some(value), ..self }
    }

    /// Gives the constants that lacked an address another try, since more labels may have one by then.
    pub fn forget_unplaced(&mut self) {
        for constant in self.unplaced.drain(..) {
            self.walker.forget(constant);
        }
    }

    #[inline(always)]
    pub fn evaluate(
        &mut self,
        module: ModuleId,
        expr: Expr,
        address_of: impl Fn(ModuleId, Location) -> Option<Address>,
    ) -> Result<i64, Fault> {
        let nodes = self.modules[module].exprs.nodes(expr);
        // Most expressions are one label, which needs no walk.
        if let [Node::Symbol(symbol)] = *nodes {
            let (at, definition) = resolve(self.modules, SymbolRef { module, symbol });
            if let Some(address) = definition.value.location().and_then(|location| address_of(at.module, location)) {
                return Ok(address.0);
            }
        }
        self.evaluate_nodes(module, nodes, address_of)
    }

    pub fn evaluate_nodes(
        &mut self,
        module: ModuleId,
        nodes: &[Node],
        address_of: impl Fn(ModuleId, Location) -> Option<Address>,
    ) -> Result<i64, Fault> {
        let mut numbers = Numbers { arithmetic: self.arithmetic, undefined: self.undefined, address_of };
        self.walker.walk(self.modules, module, nodes, &mut numbers).map_err(|fault| self.unwind(fault))
    }

    /// The constants that have been tried so far, each with its number or else as failed.
    pub fn into_constants(self) -> Vec<(SymbolRef, Value)> {
        let constants = self.walker.into_constants();
        constants.map(|(constant, number)| (constant, number.map_or(Value::Failed, Value::Constant))).collect()
    }

    #[cold]
    fn unwind(&mut self, mut fault: Fault) -> Fault {
        let innermost = self.walker.open_constants().next();
        fault.inside = fault.inside.or(innermost.map(|constant| resolve(self.modules, constant).1.span));
        if let FaultKind::Unplaced(_) = fault.kind {
            self.unplaced.extend(self.walker.open_constants());
        }
        self.walker.fail_open_constants(fault);
        fault
    }
}

struct Numbers<'a, F> {
    arithmetic: &'a Arithmetic,
    undefined: Option<i64>,
    address_of: F,
}

fn fault(kind: FaultKind) -> Fault {
    Fault { kind, inside: None }
}

impl<F: Fn(ModuleId, Location) -> Option<Address>> Semantics for Numbers<'_, F> {
    type Value = i64;
    type Error = Fault;
    type Failure = Fault;

    fn number(&mut self, number: i64) -> i64 {
        number
    }

    fn here(&mut self, module: ModuleId, location: Location) -> Result<i64, Fault> {
        let address = (self.address_of)(module, location).ok_or(fault(FaultKind::Unplaced(None)))?;
        Ok(address.0)
    }

    #[inline]
    fn symbol(&mut self, _name: SymbolRef, at: SymbolRef, definition: &Symbol) -> Result<i64, Fault> {
        match definition.value {
            Value::Constant(value) => Ok(value),
            Value::At(location) => self.here(at.module, location).map_err(|_| fault(FaultKind::Unplaced(Some(at)))),
            Value::Failed => Err(fault(FaultKind::AlreadyReported)),
            _ => self.undefined.ok_or(fault(FaultKind::Undefined(at))),
        }
    }

    #[inline]
    fn apply(&mut self, operator: Node, stack: &mut Vec<i64>) -> Result<(), Fault> {
        self.arithmetic.apply(operator, stack).map_err(|reason| fault(FaultKind::Arithmetic(reason)))
    }

    fn constant(&mut self, value: i64) -> i64 {
        sign_extended(value, self.arithmetic.constant_bits)
    }

    fn cycle(&mut self, constant: SymbolRef, definition: &Symbol) -> Fault {
        Fault { kind: FaultKind::Cycle(constant), inside: Some(definition.span) }
    }

    fn recall(&mut self, failure: Fault) -> Result<(), Fault> {
        Err(failure)
    }
}
