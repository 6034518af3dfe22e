//! Labels and `#define`s, which may be defined again, and the values that are needed at once.
//!
//! A use means the latest definition above it, so each definition is a symbol of its own. The uses before any
//! definition share one more symbol, a stand-in, which is bound to each definition in turn and so ends up with the last.
//! [`file_scope`](super::file_scope) then gives each file its own labels.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::GRAMMAR;
use super::assembler::Assembler;
use super::file_scope::{behind, bound_to};
use super::image::Image;
use crate::object::{
    Anchor, BinaryOp, Domain, EarlyEvaluator, Location, Node, SymbolId, UnaryOp, Value, not_defined_above,
};
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, NameKey, ScopeId, Token, span_of};

/// A number, and one of the addresses that went into it.
#[derive(Clone, Copy)]
pub struct EarlyValue {
    pub number: i64,
    pub anchor: Option<Anchor>,
}

#[derive(Default)]
pub struct Definitions {
    /// The symbols that `#define` made.
    defines: HashMap<SymbolId, Option<Anchor>>,
    evaluator: EarlyEvaluator<EarlyValue>,
    /// The stand-ins whose value was needed at once, with that value and the place.
    relied_on: BTreeMap<(SymbolId, i64), Span>,
}

/// What is known above the line that is being read.
struct Above<'a, 's> {
    image: &'a Image<'s>,
    defines: &'a HashMap<SymbolId, Option<Anchor>>,
    relied_on: &'a mut BTreeMap<(SymbolId, i64), Span>,
}

impl Domain for Above<'_, '_> {
    type Value = EarlyValue;

    fn number(&self, number: i64) -> EarlyValue {
        EarlyValue { number, anchor: None }
    }

    fn here(&self, location: Location) -> EarlyValue {
        EarlyValue { number: self.image.address_of(location), anchor: Some(Anchor::Here) }
    }

    fn symbol(&mut self, id: SymbolId, span: Span) -> Result<EarlyValue> {
        let symbol = &self.image.module.symbols[id];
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
        let number = GRAMMAR.arithmetic.binary(op, left.number, right.number);
        Ok(EarlyValue {
            number: number.map_err(|why| Diagnostic::error(span, why))?,
            anchor: left.anchor.or(right.anchor),
        })
    }
}

impl Definitions {
    /// Such a `#define` stays a name in expressions, so that a condition can refuse it.
    #[inline]
    pub fn holds_address(&self, symbol: SymbolId) -> bool {
        matches!(self.defines.get(&symbol), Some(Some(_)))
    }

    fn evaluate(&mut self, image: &Image, nodes: &[Node], span: Span) -> Result<EarlyValue> {
        let mut above = Above { image, defines: &self.defines, relied_on: &mut self.relied_on };
        self.evaluator.evaluate(&image.module, nodes, span, &mut above)
    }
}

impl<'s> Assembler<'s> {
    /// Reads an expression of the current address and the names above.
    pub fn value_now(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(EarlyValue, Span)> {
        let start = *cursor;
        self.parse(cursor)?;
        let span = span_of(cursor.since(start));
        Ok((self.definitions.evaluate(&self.image, self.parser.nodes(), span)?, span))
    }

    pub fn label(&mut self, name: &Token<'s>) -> Result<()> {
        let symbol = self.define(name, Value::At(self.image.here()))?;
        if let NameKey::Global(_) = self.names.key(name) {
            self.names.open_scope(ScopeId::under(symbol));
        }
        Ok(())
    }

    /// `#define`, whose value is absent after an error.
    pub fn number(&mut self, name: &Token<'s>, value: Option<EarlyValue>) -> Result<()> {
        let symbol = self.define(name, value.map_or(Value::Failed, |it| Value::Constant(it.number)))?;
        self.definitions.defines.insert(symbol, value.and_then(|it| it.anchor));
        Ok(())
    }

    fn define(&mut self, name: &Token<'s>, value: Value) -> Result<SymbolId> {
        let (key, module) = (self.names.key(name), &mut self.image.module);
        let is_plain = matches!(key, NameKey::Global(_));
        let known = self.names.get(key);
        let earlier = known.filter(|&symbol| module.symbols[symbol].is_defined_here());
        if let Some(earlier) = earlier {
            let is_label = module.symbols[earlier].value.location().is_some();
            if !is_plain || !(is_label || self.definitions.defines.contains_key(&earlier)) {
                return Err(module.symbols[earlier].defined_again(name.span));
            }
        }
        let (id, first) = if is_plain && known.is_some() {
            self.names.renew(module, name)
        } else {
            let id = self.names.intern(module, name);
            (id, id)
        };
        (module.symbols[id].value, module.symbols[id].span) = (value, name.span);
        if !module.symbols[first].is_defined_here() {
            module.symbols[first].value = bound_to(id);
        }
        if is_plain {
            self.file_scopes.define(self.includes.current(), first, id, earlier, module);
        }
        Ok(id)
    }

    /// A use may turn out to mean a definition further on, which a count cannot wait for.
    pub fn check_stand_ins(&mut self) {
        for ((stand_in, number), span) in std::mem::take(&mut self.definitions.relied_on) {
            let last = self.definitions.evaluate(&self.image, &[Node::Symbol(stand_in)], span);
            if last.is_ok_and(|last| last.number != number) {
                let symbol = &self.image.module.symbols[stand_in];
                let message = format!("this needs the last definition of {}, which is further on", quoted(symbol.name));
                let meant = &self.image.module.symbols[behind(&self.image.module, stand_in)];
                self.diagnostics.push(Diagnostic::error(span, message).note(meant.span, "it is defined here"));
            }
        }
    }
}
