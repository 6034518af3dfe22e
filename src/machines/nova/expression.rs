//! Reading expressions, and the values that are needed before the last input is read.

use super::GRAMMAR;
use super::assembler::Assembler;
use super::assembly::Assembly;
use super::item::{Fallback, Item, Items};
use crate::object::{Node, Quantity, Reckoner, SymbolId, not_defined_above};
use crate::source::{Result, Span};
use crate::syntax::{Cursor, Kind, NameKey, span_of};

impl<'s> Assembler<'_, 's> {
    /// Reads the expression at the cursor.
    #[inline(always)]
    pub fn value(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Quantity, Span)> {
        if let [number, rest @ ..] = cursor.rest()
            && number.kind == Kind::Number
            && rest.first().is_none_or(|next| next.kind == Kind::Comma)
        {
            cursor.advance();
            return Ok((Quantity::Known(number.value), number.span));
        }
        let span = self.parse(cursor)?;
        Ok((self.assembly.memory.module.exprs.keep(self.parser.nodes()), span))
    }

    /// Leaves the nodes in the parser.
    pub fn parse(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<Span> {
        let (start, module) = (*cursor, &mut self.assembly.memory.module);
        let second_reading = self.parser.parse_both_ways(&GRAMMAR, cursor, |token| match token.kind {
            Kind::Number | Kind::Character => Ok(Node::Number(token.value)),
            Kind::Dot => Ok(Node::Here(self.start)),
            Kind::Name => self.settings.check_name(token).map(|()| self.names.term(module, token)),
            _ => Err(token.unexpected("a value")),
        })?;
        if let Some(reading) = second_reading {
            reading.compare(self.parser.nodes(), module, &mut self.assembly.diagnostics);
        }
        Ok(span_of(cursor.since(start)))
    }

    /// Gives the reckoner, and the values that are known above the line that is being read.
    fn above(&mut self) -> (&mut Reckoner<Item>, Items<'_, 's, impl Fallback>) {
        let Assembly { memory, scope, reckoner, .. } = self.assembly;
        let (module, names, facts, input) = (&memory.module, &self.names, &*self.facts, self.input.index);
        let forgotten = &self.forgotten;
        let of_earlier_input = move |id: SymbolId, span| {
            let name = module.symbols[id].name;
            let may_be_global =
                names.get(NameKey::Global(name)) == Some(id) && !facts.contains(&forgotten.constant(input, name));
            let global = scope.global(module, name).filter(|&it| may_be_global && module.symbols[it].is_defined_here());
            global.ok_or_else(|| not_defined_above(name, span))
        };
        (reckoner, Items { module, undefined: of_earlier_input })
    }

    /// Reads an expression whose value is needed at once.
    pub fn item_now(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Item, Span)> {
        let (value, span) = self.value(cursor)?;
        let (reckoner, mut items) = self.above();
        let item = match value {
            Quantity::Known(number) => Item::absolute(number),
            Quantity::Later(expr) => reckoner.reckon(items.module, items.module.exprs.nodes(expr), span, &mut items)?,
        };
        Ok((item, span))
    }

    /// The value, if a condition could take the expression here.
    pub fn number_if_known(&mut self, value: Quantity, span: Span) -> Option<i64> {
        let (reckoner, mut items) = self.above();
        let item = match value {
            Quantity::Known(number) => Item::absolute(number),
            Quantity::Later(expr) => {
                reckoner.attempt(items.module, items.module.exprs.nodes(expr), span, &mut items)?
            }
        };
        item.anchor.is_none().then_some(item.number)
    }
}
