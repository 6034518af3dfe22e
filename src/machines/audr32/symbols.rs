//! Labels and `#define`s, which may be defined again, and the values that are needed at once.
//!
//! A use means the latest definition above it, so each definition is a symbol of its own. The uses before any
//! definition share one more symbol, a stand-in, which is bound to each definition in turn and so ends up with the last.

use foldhash::HashMap;

use super::assembler::Assembler;
use super::image::Image;
use super::{GRAMMAR, checks};
use crate::object::{
    Anchor, BinaryOp, Domain, Location, ModuleId, Node, Reckoner, SymbolId, SymbolRef, UnaryOp, Value,
    not_defined_above,
};
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, NameKey, ScopeId, Token, span_of};

/// A number, and one of the addresses that went into it.
#[derive(Clone, Copy)]
pub struct Reckoned {
    pub number: i64,
    pub anchor: Option<Anchor>,
}

#[derive(Default)]
pub struct Definitions {
    /// The symbols that `#define` made.
    defines: HashMap<SymbolId, Option<Anchor>>,
    reckoner: Reckoner<Reckoned>,
    /// The stand-ins whose value was needed at once, with that value and the place.
    relied_on: Vec<(SymbolId, i64, Span)>,
}

/// What is known above the line that is being read.
struct Above<'a, 's> {
    image: &'a Image<'s>,
    defines: &'a HashMap<SymbolId, Option<Anchor>>,
    relied_on: &'a mut Vec<(SymbolId, i64, Span)>,
}

impl Domain for Above<'_, '_> {
    type Value = Reckoned;

    fn number(&self, number: i64) -> Reckoned {
        Reckoned { number, anchor: None }
    }

    fn here(&self, location: Location) -> Reckoned {
        Reckoned { number: self.image.address_of(location), anchor: Some(Anchor::Here) }
    }

    fn symbol(&mut self, id: SymbolId, span: Span) -> Result<Reckoned> {
        let symbol = &self.image.module.symbols[id];
        match symbol.value {
            Value::Constant(number) => Ok(Reckoned { number, anchor: self.defines.get(&id).copied().flatten() }),
            Value::At(location) => Ok(Reckoned { anchor: Some(Anchor::Label(id)), ..self.here(location) }),
            Value::Bound(latest) => {
                self.symbol(latest.symbol, span).inspect(|value| self.relied_on.push((id, value.number, span)))
            }
            Value::Undefined => Err(not_defined_above(symbol.name, span)),
            Value::Failed | Value::Computed(_) => Err(Diagnostic::already_reported()),
        }
    }

    fn unary(&self, op: UnaryOp, value: Reckoned, span: Span) -> Result<Reckoned> {
        let number = GRAMMAR.arithmetic.unary(op, value.number).map_err(|why| Diagnostic::error(span, why))?;
        Ok(Reckoned { number, ..value })
    }

    fn binary(&self, op: BinaryOp, left: Reckoned, right: Reckoned, span: Span) -> Result<Reckoned> {
        let number = GRAMMAR.arithmetic.binary(op, left.number, right.number);
        Ok(Reckoned {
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

    fn reckon(&mut self, image: &Image, nodes: &[Node], span: Span) -> Result<Reckoned> {
        let mut above = Above { image, defines: &self.defines, relied_on: &mut self.relied_on };
        self.reckoner.reckon(&image.module, nodes, span, &mut above)
    }
}

impl<'s> Assembler<'s> {
    /// Reads an expression of the current address and the names above.
    pub fn value_now(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Reckoned, Span)> {
        let start = *cursor;
        self.parse(cursor)?;
        let span = span_of(cursor.since(start));
        Ok((self.definitions.reckon(&self.image, self.parser.nodes(), span)?, span))
    }

    pub fn label(&mut self, name: &Token<'s>) -> Result<()> {
        let symbol = self.define(name, Value::At(self.image.here()))?;
        if let NameKey::Global(_) = self.names.key(name) {
            self.names.open_scope(ScopeId::under(symbol));
        }
        Ok(())
    }

    /// `#define`, whose value is absent after an error.
    pub fn number(&mut self, name: &Token<'s>, value: Option<Reckoned>) -> Result<()> {
        let symbol = self.define(name, value.map_or(Value::Failed, |it| Value::Constant(it.number)))?;
        self.definitions.defines.insert(symbol, value.and_then(|it| it.anchor));
        Ok(())
    }

    fn define(&mut self, name: &Token<'s>, value: Value) -> Result<SymbolId> {
        let (key, module) = (self.names.key(name), &mut self.image.module);
        let is_plain = matches!(key, NameKey::Global(_));
        let known = self.names.get(key);
        if let Some(earlier) = known.filter(|&it| module.symbols[it].is_defined_here()) {
            let (was_define, earlier) = (self.definitions.defines.contains_key(&earlier), &module.symbols[earlier]);
            if !is_plain || !(was_define || earlier.value.location().is_some()) {
                return Err(earlier.defined_again(name.span));
            } else if !was_define || value.location().is_some() {
                let message = format!("{} is defined again", quoted(name.text));
                let warning = Diagnostic::named(&checks::REDEFINITION, name.span, message)
                    .help("a use means the latest definition above it, or else the last of all");
                self.diagnostics.push(warning.note(earlier.span, "the definition before"));
            }
        }
        let id = if is_plain && known.is_some() {
            let (id, first) = self.names.renew(module, name);
            if !module.symbols[first].is_defined_here() {
                module.symbols[first].value = Value::Bound(SymbolRef { module: ModuleId::new(0), symbol: id });
            }
            id
        } else {
            self.names.intern(module, name)
        };
        (module.symbols[id].value, module.symbols[id].span) = (value, name.span);
        Ok(id)
    }

    /// A constant that stands above every definition of a name means the last one, which a count cannot wait for.
    pub fn check_stand_ins(&mut self) {
        for (stand_in, number, span) in std::mem::take(&mut self.definitions.relied_on) {
            let last = self.definitions.reckon(&self.image, &[Node::Symbol(stand_in)], span);
            if last.is_ok_and(|last| last.number != number) {
                let symbol = &self.image.module.symbols[stand_in];
                let message = format!("this needs the last definition of {}, which is further on", quoted(symbol.name));
                self.diagnostics.push(Diagnostic::error(span, message).note(symbol.span, "it is used before any here"));
            }
        }
    }
}
