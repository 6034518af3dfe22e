//! Early evaluation: the value of an expression in a module that is still growing.
//!
//! An assembler needs some values at once, such as a count of repeats. It also wants to know what such a number was
//! made of: whether an address went into it, or which label it moves with. It says in a [`Domain`] what a value is.

use super::{
    BinaryOp, Location, Module, ModuleId, Node, Semantics, Symbol, SymbolId, SymbolRef, UnaryOp, Value, Walker,
};
use crate::source::{Diagnostic, Result, Span, quoted};

/// An error of any of these is at `span`, the expression that is being evaluated.
pub trait Domain {
    type Value: Copy;

    fn number(&self, number: i64) -> Self::Value;

    fn here(&self, location: Location) -> Self::Value;

    /// A symbol that is not defined by an expression.
    fn symbol(&mut self, symbol: SymbolId, span: Span) -> Result<Self::Value>;

    fn unary(&self, op: UnaryOp, value: Self::Value, span: Span) -> Result<Self::Value>;

    fn binary(&self, op: BinaryOp, left: Self::Value, right: Self::Value, span: Span) -> Result<Self::Value>;
}

#[derive(Clone, Copy)]
enum Failure {
    /// The constant has had its message.
    Reported,
    /// An attempt has failed. So will the next, unless this symbol has been given a value since.
    Stuck(Option<SymbolId>),
}

/// Computes each constant only once, however often it is asked.
pub struct EarlyEvaluator<V>(Walker<V, Failure>);

impl<V> Default for EarlyEvaluator<V> {
    fn default() -> Self {
        Self(Walker::default())
    }
}

impl<V: Copy> EarlyEvaluator<V> {
    /// A fault inside a constant is reported at its first use alone.
    #[inline]
    pub fn evaluate(
        &mut self,
        module: &Module,
        nodes: &[Node],
        span: Span,
        domain: &mut impl Domain<Value = V>,
    ) -> Result<V> {
        let mut early = Early { module, span, domain, is_attempt: false, obstacle: None };
        self.0.walk(module.alone(), ModuleId::new(0), nodes, &mut early).map_err(|error| self.explain(error, module))
    }

    #[cold]
    fn explain(&mut self, error: Diagnostic, module: &Module) -> Diagnostic {
        let Some(innermost) = self.0.open_constants().next() else { return error };
        self.0.fail_open_constants(Failure::Reported);
        let constant = &module.symbols[innermost.symbol];
        error.note(constant.span, format!("in the definition of {}", quoted(constant.name)))
    }

    /// The value if there is one yet. Failing is no fault.
    pub fn attempt(
        &mut self,
        module: &Module,
        nodes: &[Node],
        span: Span,
        domain: &mut impl Domain<Value = V>,
    ) -> Option<V> {
        let mut early = Early { module, span, domain, is_attempt: true, obstacle: None };
        let value = self.0.walk(module.alone(), ModuleId::new(0), nodes, &mut early).ok();
        self.0.fail_open_constants(Failure::Stuck(early.obstacle));
        value
    }
}

/// A [`Domain`], as the walk sees it.
struct Early<'a, 's, D> {
    module: &'a Module<'s>,
    span: Span,
    domain: &'a mut D,
    is_attempt: bool,
    /// The symbol whose lack of a value ended the walk.
    obstacle: Option<SymbolId>,
}

impl<D: Domain> Early<'_, '_, D> {
    fn lacks_value(&mut self, symbol: SymbolId) -> bool {
        let is_constant = matches!(self.module.symbols[symbol].value, Value::Computed(_));
        !is_constant && self.domain.symbol(symbol, self.span).is_err()
    }
}

impl<D: Domain> Semantics for Early<'_, '_, D> {
    type Value = D::Value;
    type Error = Diagnostic;
    type Failure = Failure;

    fn number(&mut self, number: i64) -> D::Value {
        self.domain.number(number)
    }

    fn here(&mut self, _module: ModuleId, location: Location) -> Result<D::Value> {
        Ok(self.domain.here(location))
    }

    #[inline]
    fn symbol(&mut self, name: SymbolRef, _defined_at: SymbolRef, definition: &Symbol) -> Result<D::Value> {
        if matches!(definition.value, Value::Failed) && self.module.symbols[name.symbol].is_defined_here() {
            return Err(Diagnostic::already_reported());
        }
        self.domain.symbol(name.symbol, self.span).inspect_err(|_| self.obstacle = Some(name.symbol))
    }

    #[inline]
    fn apply(&mut self, operator: Node, stack: &mut Vec<D::Value>) -> Result<()> {
        let mut pop = || stack.pop().expect("the parser gives every operator its operands");
        let result = match operator {
            Node::Unary(op) => self.domain.unary(op, pop(), self.span)?,
            Node::Binary(op) => {
                let right = pop();
                self.domain.binary(op, pop(), right, self.span)?
            }
            _ => unreachable!("no language with a domain has `? :`"),
        };
        stack.push(result);
        Ok(())
    }

    fn cycle(&mut self, _constant: SymbolRef, definition: &Symbol) -> Diagnostic {
        Diagnostic::error(self.span, format!("{} depends on itself", quoted(definition.name)))
    }

    fn recall(&mut self, failure: Failure) -> Result<()> {
        match failure {
            Failure::Reported => Err(Diagnostic::already_reported()),
            Failure::Stuck(obstacle) if self.is_attempt && obstacle.is_none_or(|symbol| self.lacks_value(symbol)) => {
                self.obstacle = obstacle;
                Err(Diagnostic::already_reported())
            }
            Failure::Stuck(_) => Ok(()),
        }
    }
}

/// The address that went into a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Label(SymbolId),
    Here,
}

impl Anchor {
    /// As a message calls it.
    pub fn describe(self, module: &Module) -> String {
        match self {
            Self::Label(label) => format!("the address {}", quoted(module.symbols[label].name)),
            Self::Here => "the current address".into(),
        }
    }

    /// The error for an address in a condition or a count of repeats.
    pub fn refuse(self, module: &Module, span: Span) -> Diagnostic {
        Diagnostic::error(span, format!("{} cannot be used here", self.describe(module)))
            .help("conditions and repeats take only numbers, and constants that are made of numbers")
    }
}

/// The error for a name whose value is needed before its definition.
pub fn not_defined_above(name: &[u8], span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("{} is not defined above this line, where its value is needed", quoted(name)))
}
