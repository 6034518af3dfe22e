//! The one walk over an expression, and through the constants that it names.
//!
//! Constants may be defined by one another in chains as long as the source. Recursion would overflow the stack, and
//! following a chain at each use would take quadratic time. So the walk keeps its own stack, and remembers the outcome
//! of each constant.
//!
//! The walk does not know what a value is. A [`Semantics`] says that: a number for the linker, or a number with the
//! label that it moves with for an assembler, or no number at all for a check.

use foldhash::HashMap;

use super::{Expr, Location, ModuleId, Modules, Node, Symbol, SymbolRef, Value};

pub trait Semantics {
    type Value: Copy;
    type Error;
    /// What is remembered of a constant that has no value.
    type Failure: Copy;

    fn number(&mut self, number: i64) -> Self::Value;

    /// The current address, `$`.
    fn here(&mut self, module: ModuleId, location: Location) -> Result<Self::Value, Self::Error>;

    /// A name that is not defined by an expression. `definition` is the symbol at `defined_at`, which binding found.
    fn symbol(
        &mut self,
        name: SymbolRef,
        defined_at: SymbolRef,
        definition: &Symbol,
    ) -> Result<Self::Value, Self::Error>;

    /// Replaces an operator's operands, on top of `stack`, with its result.
    fn apply(&mut self, operator: Node, stack: &mut Vec<Self::Value>) -> Result<(), Self::Error>;

    /// What a constant is worth, given the value of its expression.
    fn constant(&mut self, value: Self::Value) -> Self::Value {
        value
    }

    /// The error for a constant that depends on itself.
    fn cycle(&mut self, constant: SymbolRef, definition: &Symbol) -> Self::Error;

    /// The error for a constant that has failed before. Without one, it is tried again.
    fn recall(&mut self, failure: Self::Failure) -> Result<(), Self::Error>;
}

/// Follows a name to its definition.
#[inline]
pub fn resolve<'a, 's>(modules: &'a Modules<'s>, mut at: SymbolRef) -> (SymbolRef, &'a Symbol<'s>) {
    loop {
        let symbol = &modules[at.module].symbols[at.symbol];
        match symbol.value {
            Value::Bound(definition) => at = definition,
            _ => return (at, symbol),
        }
    }
}

#[derive(Clone, Copy)]
enum Outcome<V, F> {
    /// The constant is being computed.
    Open,
    Known(V),
    Failed(F),
}

/// A constant that is being computed.
struct Frame {
    constant: SymbolRef,
    /// The nodes of its expression that are still to do.
    rest: Expr,
}

/// It holds no borrow, so the modules may grow between walks. `V` and `F` are the value and the failure of a
/// [`Semantics`].
pub struct Walker<V, F> {
    constants: HashMap<SymbolRef, Outcome<V, F>>,
    /// The innermost last.
    frames: Vec<Frame>,
    stack: Vec<V>,
}

impl<V, F> Default for Walker<V, F> {
    fn default() -> Self {
        Self { constants: HashMap::default(), frames: Vec::new(), stack: Vec::new() }
    }
}

impl<V: Copy, F: Copy> Walker<V, F> {
    /// The value of `nodes`, which belong to `module`. After an error, call [`Self::fail_open_constants`].
    #[inline]
    pub fn walk<S: Semantics<Value = V, Failure = F>>(
        &mut self,
        modules: &Modules,
        module: ModuleId,
        nodes: &[Node],
        semantics: &mut S,
    ) -> Result<V, S::Error> {
        self.stack.clear();
        for &node in nodes {
            self.step(modules, module, node, semantics)?;
            if !self.frames.is_empty() {
                self.finish_open_constants(modules, semantics)?;
            }
        }
        Ok(self.stack[0])
    }

    fn finish_open_constants<S: Semantics<Value = V, Failure = F>>(
        &mut self,
        modules: &Modules,
        semantics: &mut S,
    ) -> Result<(), S::Error> {
        while let Some(frame) = self.frames.last_mut() {
            let constant = frame.constant;
            if let Some(node) = modules[constant.module].exprs.take_first(&mut frame.rest) {
                self.step(modules, constant.module, node, semantics)?;
            } else {
                self.frames.pop();
                let value = self.stack.last_mut().expect("an expression leaves its value");
                *value = semantics.constant(*value);
                self.constants.insert(constant, Outcome::Known(*value));
            }
        }
        Ok(())
    }

    /// Does one node. For a constant whose value is not known yet, that is to open a frame.
    #[inline(always)]
    fn step<S: Semantics<Value = V, Failure = F>>(
        &mut self,
        modules: &Modules,
        module: ModuleId,
        node: Node,
        semantics: &mut S,
    ) -> Result<(), S::Error> {
        let value = match node {
            Node::Number(number) => semantics.number(number),
            Node::Here(location) => semantics.here(module, location)?,
            Node::Symbol(symbol) => {
                let name = SymbolRef { module, symbol };
                let (defined_at, definition) = resolve(modules, name);
                if let Value::Computed(expr) = definition.value {
                    return self.enter(Frame { constant: defined_at, rest: expr }, definition, semantics);
                }
                semantics.symbol(name, defined_at, definition)?
            }
            Node::Unary(_) | Node::Binary(_) | Node::Choose => return semantics.apply(node, &mut self.stack),
        };
        self.stack.push(value);
        Ok(())
    }

    fn enter<S: Semantics<Value = V, Failure = F>>(
        &mut self,
        frame: Frame,
        definition: &Symbol,
        semantics: &mut S,
    ) -> Result<(), S::Error> {
        match self.constants.get(&frame.constant) {
            Some(&Outcome::Known(value)) => {
                self.stack.push(value);
                return Ok(());
            }
            Some(Outcome::Open) => return Err(semantics.cycle(frame.constant, definition)),
            Some(&Outcome::Failed(failure)) => semantics.recall(failure)?,
            None => {}
        }
        self.constants.insert(frame.constant, Outcome::Open);
        self.frames.push(frame);
        Ok(())
    }

    /// The constants in which the last walk stopped with an error, the innermost first.
    pub fn open_constants(&self) -> impl Iterator<Item = SymbolRef> {
        self.frames.iter().rev().map(|frame| frame.constant)
    }

    pub fn fail_open_constants(&mut self, failure: F) {
        self.constants.extend(self.frames.drain(..).map(|frame| (frame.constant, Outcome::Failed(failure))));
    }

    /// The next walk that needs this constant computes it again.
    pub fn forget(&mut self, constant: SymbolRef) {
        self.constants.remove(&constant);
    }

    /// The constants that have been tried so far, each with its value if it has one.
    pub fn into_constants(self) -> impl Iterator<Item = (SymbolRef, Option<V>)> {
        self.constants.into_iter().map(|(constant, outcome)| match outcome {
            Outcome::Known(value) => (constant, Some(value)),
            Outcome::Open | Outcome::Failed(_) => (constant, None),
        })
    }
}
