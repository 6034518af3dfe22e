//! Labels and constants, and the values that are needed at once.
//!
//! A label or a `#define` may be defined again, and a use means the latest definition above it. So each definition is
//! a symbol of its own. The uses above the first definition share one more symbol, a stand-in, which is bound to each
//! definition in turn and so ends up with the last.
//!
//! [`file_scope`](super::file_scope) then gives each file its own labels.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::emitter::Emitter;
use super::file_scope::{FileScopes, bound_to, definition};
use super::grammar::GRAMMAR;
use crate::object::{
    Anchor, BinaryOp, Domain, EarlyEvaluator, Location, Module, Node, SymbolId, UnaryOp, Value, not_defined_above,
};
use crate::source::{Diagnostic, Diagnostics, Inclusion, Result, Span, quoted};
use crate::syntax::{NameKey, Names, ScopeId, Token, expected_names};
use crate::target::Define;

/// A number, and one of the addresses that went into it.
#[derive(Clone, Copy)]
pub struct EarlyValue {
    pub number: i64,
    pub anchor: Option<Anchor>,
}

#[derive(Default)]
pub struct Symbols<'s> {
    names: Names<'s>,
    file_scopes: FileScopes,
    /// The file that is being read.
    file: Inclusion,
    /// The symbols that `#define` made, each with an address that went into its value.
    defines: HashMap<SymbolId, Option<Anchor>>,
    evaluator: EarlyEvaluator<EarlyValue>,
    /// The stand-ins whose value was needed at once, each with that value and the place that needed it.
    relied_on: BTreeMap<(SymbolId, i64), Span>,
}

impl<'s> Symbols<'s> {
    /// Adds the constants of the command line.
    pub fn predefine(&mut self, defines: &'s [Define], module: &mut Module<'s>, diagnostics: &mut Diagnostics<'s>) {
        for define in defines {
            self.names.predefine(module, &define.name, define.value, diagnostics);
        }
    }

    /// Makes room for the names of so much source, in place of growing the tables again and again.
    pub fn expect_text(&mut self, length: usize, module: &mut Module) {
        // A name that is used before its definition has two symbols.
        let symbols = 2 * expected_names(length);
        self.names.expect_text(length);
        self.file_scopes.reserve(symbols);
        module.symbols.reserve(symbols);
    }

    #[inline]
    pub fn enter_file(&mut self, file: Inclusion) {
        self.file = file;
    }

    /// A use of the name in an expression.
    #[inline]
    pub fn term(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Node {
        let latest = self.names.intern(module, name);
        let symbol = self.file_scopes.use_in(self.file, latest, name.span, module);
        module.note_use(symbol, name.span);
        match module.symbols[symbol].value {
            Value::Constant(number) if !self.holds_address(symbol) => Node::Number(number),
            _ => Node::Symbol(symbol),
        }
    }

    /// Whether this is a `#define` that an address went into. It is never folded, so that a condition can refuse it.
    #[inline]
    pub fn holds_address(&self, symbol: SymbolId) -> bool {
        matches!(self.defines.get(&symbol), Some(Some(_)))
    }

    pub fn is_defined(&self, name: &Token<'s>, module: &Module) -> bool {
        self.names.is_defined(module, name)
    }

    /// The last definition of `main`.
    pub fn main(&self, module: &Module) -> Option<SymbolId> {
        self.names.get(NameKey::Global(b"main")).filter(|&main| module.symbols[main].is_defined_here())
    }

    pub fn define_label(&mut self, name: &Token<'s>, at: Location, module: &mut Module<'s>) -> Result<()> {
        let symbol = self.define(name, Value::At(at), module)?;
        if let NameKey::Global(_) = self.names.key(name) {
            self.names.open_scope(ScopeId::under(symbol));
        }
        Ok(())
    }

    /// `#define`, whose value is computed at once. After an error it has none.
    pub fn define_number(
        &mut self,
        name: &Token<'s>,
        value: Option<&EarlyValue>,
        module: &mut Module<'s>,
    ) -> Result<()> {
        let symbol = self.define(name, value.map_or(Value::Failed, |value| Value::Constant(value.number)), module)?;
        self.defines.insert(symbol, value.and_then(|value| value.anchor));
        Ok(())
    }

    /// `.equ`, whose value may wait for later lines. `nodes` is what `body` parsed to, or nothing if that failed.
    pub fn define_constant(
        &mut self,
        name: &Token<'s>,
        body: &[Token<'s>],
        nodes: Option<&[Node]>,
        module: &mut Module<'s>,
    ) -> Result<()> {
        self.names.define_constant(module, name, body, nodes)
    }

    pub fn forget(&mut self, name: &Token<'s>, module: &mut Module<'s>) -> Result<()> {
        self.names.forget(module, name)?;
        Ok(())
    }

    fn define(&mut self, name: &Token<'s>, value: Value, module: &mut Module<'s>) -> Result<SymbolId> {
        let key = self.names.key(name);
        let is_global = matches!(key, NameKey::Global(_));
        let known = self.names.get(key);
        let earlier = known.filter(|&symbol| module.symbols[symbol].is_defined_here());
        if let Some(earlier) = earlier {
            let is_label = module.symbols[earlier].value.location().is_some();
            let is_renewable = is_global && (is_label || self.defines.contains_key(&earlier));
            if !is_renewable {
                return Err(module.symbols[earlier].defined_again(name.span));
            }
        }
        let (symbol, first) = if is_global && known.is_some() {
            self.names.renew(module, name)
        } else {
            let only = self.names.intern(module, name);
            (only, only)
        };
        module.symbols[symbol].value = value;
        module.symbols[symbol].span = name.span;
        if !module.symbols[first].is_defined_here() {
            module.symbols[first].value = bound_to(symbol);
        }
        if is_global {
            self.file_scopes.define(self.file, first, symbol, earlier, module);
        }
        Ok(symbol)
    }

    /// The value of an expression, from the definitions so far.
    pub fn evaluate(&mut self, nodes: &[Node], span: Span, emitter: &Emitter) -> Result<EarlyValue> {
        let mut above = Above { emitter, defines: &self.defines, relied_on: &mut self.relied_on };
        self.evaluator.evaluate(&emitter.module, nodes, span, &mut above)
    }

    /// Gives every use its final meaning. Call when all is read.
    pub fn finish(&mut self, emitter: &mut Emitter<'s>, diagnostics: &mut Diagnostics) {
        self.file_scopes.bind(&mut emitter.module, diagnostics);
        self.names.finish(&mut emitter.module);
        self.check_stand_ins(emitter, diagnostics);
    }

    /// Refuses a `main` that has several definitions, for an `mf` header.
    pub fn check_entry(&self, main: SymbolId, module: &Module, diagnostics: &mut Diagnostics) {
        self.file_scopes.check_entry(main, module, diagnostics);
    }

    /// A use may turn out to mean a definition further on, which a count cannot wait for.
    fn check_stand_ins(&mut self, emitter: &Emitter, diagnostics: &mut Diagnostics) {
        let module = &emitter.module;
        for ((stand_in, number), span) in std::mem::take(&mut self.relied_on) {
            let last = self.evaluate(&[Node::Symbol(stand_in)], span, emitter);
            if last.is_ok_and(|last| last.number != number) {
                let name = quoted(module.symbols[stand_in].name);
                let message = format!("this needs the last definition of {name}, which is further on");
                let meant = &module.symbols[definition(module, stand_in)];
                diagnostics.push(Diagnostic::error(span, message).note(meant.span, "it is defined here"));
            }
        }
    }
}

/// The values that are known above the line that is being read.
struct Above<'a, 's> {
    emitter: &'a Emitter<'s>,
    defines: &'a HashMap<SymbolId, Option<Anchor>>,
    relied_on: &'a mut BTreeMap<(SymbolId, i64), Span>,
}

impl Domain for Above<'_, '_> {
    type Value = EarlyValue;

    fn number(&self, number: i64) -> EarlyValue {
        EarlyValue { number, anchor: None }
    }

    fn here(&self, location: Location) -> EarlyValue {
        EarlyValue { number: self.emitter.address_of(location), anchor: Some(Anchor::Here) }
    }

    fn symbol(&mut self, id: SymbolId, span: Span) -> Result<EarlyValue> {
        let symbol = &self.emitter.module.symbols[id];
        match symbol.value {
            Value::Constant(number) => Ok(EarlyValue { number, anchor: self.defines.get(&id).copied().flatten() }),
            Value::At(location) => Ok(EarlyValue { anchor: Some(Anchor::Label(id)), ..self.here(location) }),
            Value::Bound(latest) => {
                let value = self.symbol(latest.symbol, span)?;
                self.relied_on.entry((id, value.number)).or_insert(span);
                Ok(value)
            }
            Value::Undefined => Err(not_defined_above(symbol.name, span)),
            Value::Failed | Value::Computed(_) => Err(Diagnostic::already_reported()),
        }
    }

    fn unary(&self, op: UnaryOp, value: EarlyValue, span: Span) -> Result<EarlyValue> {
        let number = GRAMMAR.arithmetic.unary(op, value.number).map_err(|why| Diagnostic::error(span, why))?;
        Ok(EarlyValue { number, ..value })
    }

    fn binary(&self, op: BinaryOp, left: EarlyValue, right: EarlyValue, span: Span) -> Result<EarlyValue> {
        let number =
            GRAMMAR.arithmetic.binary(op, left.number, right.number).map_err(|why| Diagnostic::error(span, why))?;
        Ok(EarlyValue { number, anchor: left.anchor.or(right.anchor) })
    }
}
