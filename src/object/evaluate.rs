//! The values of expressions, through symbols of any module.
//!
//! Constants may be defined by one another in chains as long as the source, so the walk keeps its own
//! stack, and remembers each constant's outcome.

use foldhash::HashMap;

use super::arithmetic::sign_extended;
use super::{
    Address, Arithmetic, Expr, Location, Module, ModuleId, Modules, Node, Symbol, SymbolId, SymbolRef, Value,
    Visibility,
};
use crate::source::{Diagnostic, Diagnostics, Span, near_name_hint, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Undefined(SymbolRef),
    /// A label, or else `$`, has no address yet.
    Unplaced(Option<SymbolRef>),
    Cycle(SymbolRef),
    Arithmetic(&'static str),
    AlreadyReported,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// The definition of the constant in which the fault lies, if it is in one.
    inside: Option<Span>,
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

/// A constant that is being computed.
struct Frame<'a> {
    constant: SymbolRef,
    rest: &'a [Node],
}

/// Good for as long as no address that it was given changes.
pub struct Evaluator<'a, 's> {
    modules: &'a Modules<'s>,
    arithmetic: &'a Arithmetic,
    /// `None` while the constant is being computed.
    constants: HashMap<SymbolRef, Option<Result<i64, Fault>>>,
    /// Those of them that failed for want of an address.
    unplaced: Vec<SymbolRef>,
    frames: Vec<Frame<'a>>,
    stack: Vec<i64>,
    /// The value of every undefined name, if those are no fault.
    undefined: Option<i64>,
}

impl<'a, 's> Evaluator<'a, 's> {
    pub fn new(modules: &'a Modules<'s>, arithmetic: &'a Arithmetic) -> Self {
        let (constants, unplaced, frames, stack) = Default::default();
        Self { modules, arithmetic, constants, unplaced, frames, stack, undefined: None }
    }

    pub fn with_undefined_as(self, value: i64) -> Self {
        Self { undefined: Some(value), ..self }
    }

    /// Gives the constants that lacked an address another try, since more labels may have one by then.
    pub fn forget_unplaced(&mut self) {
        self.unplaced.drain(..).for_each(|constant| _ = self.constants.remove(&constant));
    }

    #[inline(always)]
    pub fn evaluate(
        &mut self,
        module: ModuleId,
        expr: Expr,
        address_of: impl Fn(ModuleId, Location) -> Option<Address>,
    ) -> Result<i64, Fault> {
        let nodes = self.modules[module].exprs.nodes(expr);
        // Most expressions are one label.
        if let [Node::Symbol(symbol)] = *nodes
            && let (at, &Symbol { value: Value::At(location), .. }) =
                resolve(self.modules, SymbolRef { module, symbol })
            && let Some(address) = address_of(at.module, location)
        {
            return Ok(address.0);
        }
        self.evaluate_nodes(module, nodes, address_of)
    }

    pub fn evaluate_nodes(
        &mut self,
        module: ModuleId,
        nodes: &[Node],
        address_of: impl Fn(ModuleId, Location) -> Option<Address>,
    ) -> Result<i64, Fault> {
        self.stack.clear();
        for &node in nodes {
            self.step(module, node, &address_of)?;
            while let Some(frame) = self.frames.last_mut() {
                let constant = frame.constant;
                if let Some(&node) = frame.rest.split_off_first() {
                    self.step(constant.module, node, &address_of).map_err(|fault| self.unwind(fault))?;
                } else {
                    self.frames.pop();
                    let value = self.stack.last_mut().expect("an expression leaves its value");
                    *value = sign_extended(*value, self.arithmetic.constant_bits);
                    self.constants.insert(constant, Some(Ok(*value)));
                }
            }
        }
        Ok(self.stack[0])
    }

    /// The constants that have been tried so far, each with its number or else as failed.
    pub fn into_constants(self) -> Vec<(SymbolRef, Value)> {
        let value = |outcome: Result<i64, Fault>| outcome.map_or(Value::Failed, Value::Constant);
        self.constants.into_iter().filter_map(|(constant, outcome)| Some((constant, value(outcome?)))).collect()
    }

    #[inline]
    fn step(
        &mut self,
        module: ModuleId,
        node: Node,
        address_of: impl Fn(ModuleId, Location) -> Option<Address>,
    ) -> Result<(), Fault> {
        let fault = |kind| Fault { kind, inside: None };
        let value = match node {
            Node::Number(value) => value,
            Node::Here(location) => address_of(module, location).ok_or(fault(FaultKind::Unplaced(None)))?.0,
            Node::Symbol(symbol) => {
                let (at, symbol) = resolve(self.modules, SymbolRef { module, symbol });
                match symbol.value {
                    Value::Constant(value) => value,
                    Value::At(location) => {
                        address_of(at.module, location).ok_or(fault(FaultKind::Unplaced(Some(at))))?.0
                    }
                    Value::Undefined | Value::Bound(_) => self.undefined.ok_or(fault(FaultKind::Undefined(at)))?,
                    Value::Failed => return Err(fault(FaultKind::AlreadyReported)),
                    Value::Computed(expr) => match self.constants.get(&at) {
                        Some(&Some(outcome)) => outcome?,
                        Some(None) => return Err(Fault { kind: FaultKind::Cycle(at), inside: Some(symbol.span) }),
                        None => {
                            let rest = self.modules[at.module].exprs.nodes(expr);
                            self.constants.insert(at, None);
                            self.frames.push(Frame { constant: at, rest });
                            return Ok(());
                        }
                    },
                }
            }
            operator => {
                let applied = self.arithmetic.apply(operator, &mut self.stack);
                return applied.map_err(|reason| fault(FaultKind::Arithmetic(reason)));
            }
        };
        self.stack.push(value);
        Ok(())
    }

    #[cold]
    fn unwind(&mut self, mut fault: Fault) -> Fault {
        for constant in self.frames.drain(..).rev().map(|frame| frame.constant) {
            fault.inside.get_or_insert(resolve(self.modules, constant).1.span);
            self.constants.insert(constant, Some(Err(fault)));
            self.unplaced.extend(matches!(fault.kind, FaultKind::Unplaced(_)).then_some(constant));
        }
        fault
    }
}

impl Fault {
    /// The message for the expression at `span`. A fault inside a constant is reported there, and so only once.
    pub fn diagnose(&self, modules: &Modules, span: Span, diagnostics: &Diagnostics) -> Diagnostic {
        let sources = diagnostics.sources();
        let symbol = |at| resolve(modules, at).1;
        let place = self.inside.unwrap_or(span);
        match self.kind {
            FaultKind::Undefined(at) => {
                let name = symbol(at).name;
                let error = Diagnostic::error(sources.narrow(place, name), format!("{} is not defined", quoted(name)));
                if diagnostics.wants_hints() { explain_undefined(error, modules, at) } else { error }
            }
            FaultKind::Unplaced(None) => Diagnostic::error(span, "the current address is not known at this point"),
            FaultKind::Unplaced(Some(at)) => {
                let Symbol { name, span: definition, .. } = *symbol(at);
                let message = format!("the address of {} is not known at this point", quoted(name));
                Diagnostic::error(sources.narrow(span, name), message).note(definition, "it is defined here")
            }
            FaultKind::Cycle(at) => Diagnostic::error(place, format!("{} depends on itself", quoted(symbol(at).name))),
            FaultKind::Arithmetic(reason) => Diagnostic::error(place, reason),
            FaultKind::AlreadyReported => Diagnostic::already_reported(),
        }
    }
}

impl Module<'_> {
    /// Reports each of these undefined names at the place that goes with it, and silences its other uses.
    pub fn fail_undefined(&mut self, uses: Vec<(SymbolId, Span)>, diagnostics: &mut Diagnostics) {
        let modules = self.alone();
        for &(symbol, span) in &uses {
            let kind = FaultKind::Undefined(SymbolRef { module: ModuleId::new(0), symbol });
            diagnostics.push(Fault { kind, inside: None }.diagnose(modules, span, diagnostics));
        }
        uses.into_iter().for_each(|(symbol, _)| self.symbols[symbol].value = Value::Failed);
    }
}

fn explain_undefined(error: Diagnostic, modules: &Modules, at: SymbolRef) -> Diagnostic {
    // Each explanation passes over every symbol.
    const MOST_SEARCHED: usize = 500_000;
    if modules.iter().map(|module| module.symbols.len()).sum::<usize>() > MOST_SEARCHED {
        return error;
    }
    let name = resolve(modules, at).1.name;
    let definitions = || {
        let symbols = modules.iter_enumerated().flat_map(|(id, module)| module.symbols.iter().map(move |it| (id, it)));
        symbols.filter(|(_, symbol)| symbol.is_defined_here())
    };
    if let Some((_, namesake)) = definitions().find(|(_, symbol)| symbol.name == name) {
        return error.note(namesake.span, "this definition is not visible from there");
    }
    let visible = definitions().filter(|&(id, symbol)| id == at.module || symbol.visibility == Visibility::Public);
    error.maybe_help(near_name_hint(name, visible.map(|(_, symbol)| symbol.name)))
}
