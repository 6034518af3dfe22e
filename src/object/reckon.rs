//! The values of expressions in a module that is still growing, where a value may be more than a number.
//!
//! An [`Evaluator`](super::Evaluator) borrows finished modules and gives numbers. An assembler that needs a count at
//! once cannot lend its module for long, and wants to know what the number was made of: whether an address went into
//! it, or which label it moves with. So it says in a [`Domain`] what a value is, and a [`Reckoner`] walks the
//! constants, each only once however often it is asked, on a stack of its own.

use foldhash::HashMap;

use super::{BinaryOp, Location, Module, Node, SymbolId, UnaryOp, Value};
use crate::source::{Diagnostic, Result, Span, quoted};

/// An error of any of these is at `span`, the expression that is being reckoned.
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
enum Progress<V> {
    Started,
    Done(V),
    Failed,
    /// An attempt has failed, and so will the next, unless this symbol has been given a value since.
    Stuck(Option<SymbolId>),
}

pub struct Reckoner<V> {
    constants: HashMap<SymbolId, Progress<V>>,
    /// The constants that are being computed, each with the number of nodes that it has had.
    frames: Vec<(SymbolId, usize)>,
    stack: Vec<V>,
    is_attempt: bool,
    /// The symbol whose lack of a value ended the last walk.
    obstacle: Option<SymbolId>,
}

impl<V> Default for Reckoner<V> {
    fn default() -> Self {
        Self { constants: HashMap::default(), frames: Vec::new(), stack: Vec::new(), is_attempt: false, obstacle: None }
    }
}

impl<V: Copy> Reckoner<V> {
    /// A fault inside a constant is reported at its first use alone.
    #[inline]
    pub fn reckon(
        &mut self,
        module: &Module,
        nodes: &[Node],
        span: Span,
        domain: &mut impl Domain<Value = V>,
    ) -> Result<V> {
        self.walk(module, nodes, span, domain).map_err(|error| {
            let Some(&(innermost, _)) = self.frames.last() else { return error };
            self.constants.extend(self.frames.drain(..).map(|(constant, _)| (constant, Progress::Failed)));
            let constant = &module.symbols[innermost];
            error.note(constant.span, format!("in the definition of {}", quoted(constant.name)))
        })
    }

    /// The value if there is one yet. Failing is no fault.
    pub fn attempt(
        &mut self,
        module: &Module,
        nodes: &[Node],
        span: Span,
        domain: &mut impl Domain<Value = V>,
    ) -> Option<V> {
        (self.is_attempt, self.obstacle) = (true, None);
        let value = self.walk(module, nodes, span, domain).ok();
        self.constants.extend(self.frames.drain(..).map(|(constant, _)| (constant, Progress::Stuck(self.obstacle))));
        self.is_attempt = false;
        value
    }

    #[inline]
    fn walk(&mut self, module: &Module, nodes: &[Node], span: Span, domain: &mut impl Domain<Value = V>) -> Result<V> {
        self.stack.clear();
        for &node in nodes {
            self.step(module, node, span, domain)?;
            while let Some((constant, done)) = self.frames.last_mut() {
                let Value::Computed(body) = module.symbols[*constant].value else { unreachable!("it has a frame") };
                if let Some(&node) = module.exprs.nodes(body).get(*done) {
                    *done += 1;
                    self.step(module, node, span, domain)?;
                } else {
                    self.constants.insert(*constant, Progress::Done(self.stack[self.stack.len() - 1]));
                    self.frames.pop();
                }
            }
        }
        Ok(self.stack[0])
    }

    #[inline]
    fn step(&mut self, module: &Module, node: Node, span: Span, domain: &mut impl Domain<Value = V>) -> Result<()> {
        let mut pop = || self.stack.pop().expect("the parser gives every operator its operands");
        let value = match constant_behind(node, module) {
            Node::Number(number) => domain.number(number),
            Node::Here(location) => domain.here(location),
            Node::Unary(op) => domain.unary(op, pop(), span)?,
            Node::Binary(op) => {
                let (right, left) = (pop(), pop());
                domain.binary(op, left, right, span)?
            }
            Node::Choose => unreachable!("no language with a domain has `? :`"),
            Node::Symbol(id) => match module.symbols[id].value {
                Value::Failed => return Err(Diagnostic::already_reported()),
                Value::Computed(_) => match self.constants.get(&id) {
                    Some(&Progress::Done(value)) => value,
                    Some(Progress::Failed) => return Err(Diagnostic::already_reported()),
                    Some(Progress::Started) => {
                        let name = quoted(module.symbols[id].name);
                        return Err(Diagnostic::error(span, format!("{name} depends on itself")));
                    }
                    Some(&Progress::Stuck(obstacle))
                        if self.is_attempt && obstacle.is_none_or(|it| lacks_value(it, module, span, domain)) =>
                    {
                        self.obstacle = obstacle;
                        return Err(Diagnostic::already_reported());
                    }
                    Some(Progress::Stuck(_)) | None => {
                        self.constants.insert(id, Progress::Started);
                        self.frames.push((id, 0));
                        return Ok(());
                    }
                },
                _ => domain.symbol(id, span).inspect_err(|_| self.obstacle = Some(id))?,
            },
        };
        self.stack.push(value);
        Ok(())
    }
}

/// A name may be bound to a symbol of its own module that has since become a constant.
#[inline]
fn constant_behind(node: Node, module: &Module) -> Node {
    let Some(Value::Bound(target)) = node.symbol().map(|id| module.symbols[id].value) else { return node };
    if let Value::Computed(_) = module.symbols[target.symbol].value { Node::Symbol(target.symbol) } else { node }
}

fn lacks_value(symbol: SymbolId, module: &Module, span: Span, domain: &mut impl Domain) -> bool {
    !matches!(module.symbols[symbol].value, Value::Computed(_)) && domain.symbol(symbol, span).is_err()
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
