//! Reading expressions, and the values that are needed before the last input is read.

use super::assembler::Assembler;
use super::assembly::Assembly;
use super::item::{Fallback, Item, Items};
use super::lexer::CUT;
use super::{GRAMMAR, checks};
use crate::object::{EarlyEvaluator, Node, Quantity, SymbolId, not_defined_above};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, NameKey, Token, span_of};

/// The value of a number that is over 65535.
#[cold]
fn cut_number(number: &Token, diagnostics: &mut Diagnostics) -> i64 {
    let value = number.value - CUT;
    let message = format!("{} does not fit in 16 bits, and is cut to {value}", quoted(number.text));
    let is_octal_too = number.text[0] != b'0' && number.text.iter().all(|digit| (b'0'..=b'7').contains(digit));
    let help = if is_octal_too { "if it is octal, it needs a leading 0" } else { "a larger value needs two words" };
    diagnostics.push(Diagnostic::named(&checks::ODD_VALUE, number.span, message).help(help));
    value
}

impl<'s> Assembler<'_, 's> {
    /// Reads the expression at the cursor.
    #[inline(always)]
    pub fn value(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Quantity, Span)> {
        if let [number, rest @ ..] = cursor.rest()
            && number.kind == Kind::Number
            && number.value < CUT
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
            Kind::Number if token.value >= CUT => Ok(Node::Number(cut_number(token, &mut self.assembly.diagnostics))),
            Kind::Number | Kind::Character => Ok(Node::Number(token.value)),
            Kind::Dot => Ok(Node::Here(self.start)),
            Kind::Name => self.settings.check_name(token).map(|()| self.names.term(module, token)),
            _ => Err(token.unexpected("a value")),
        })?;
        if let Some(reading) = second_reading {
            reading.compare(self.parser.nodes(), module, &mut self.assembly.diagnostics)?;
        }
        Ok(span_of(cursor.since(start)))
    }

    /// Gives the evaluator, and the values that are known above the line that is being read.
    fn above(&mut self) -> (&mut EarlyEvaluator<Item>, Items<'_, 's, impl Fallback>) {
        let Assembly { memory, scope, evaluator, .. } = self.assembly;
        let (module, names, facts, input) = (&memory.module, &self.names, &*self.facts, self.input.index);
        let forgotten = &self.forgotten;
        let of_earlier_input = move |id: SymbolId, span| {
            let name = module.symbols[id].name;
            let may_be_global =
                names.get(NameKey::Global(name)) == Some(id) && !facts.contains(&forgotten.constant(input, name));
            let global = scope.global(module, name).filter(|&it| may_be_global && module.symbols[it].is_defined_here());
            global.ok_or_else(|| not_defined_above(name, span))
        };
        (evaluator, Items { module, undefined: of_earlier_input })
    }

    /// Reads an expression whose value is needed at once.
    pub fn item_now(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Item, Span)> {
        let (value, span) = self.value(cursor)?;
        let (evaluator, mut items) = self.above();
        let item = match value {
            Quantity::Known(number) => Item::absolute(number),
            Quantity::Later(expr) => {
                evaluator.evaluate(items.module, items.module.exprs.nodes(expr), span, &mut items)?
            }
        };
        Ok((item, span))
    }

    /// The value, if a condition could take the expression here.
    pub fn number_if_known(&mut self, value: Quantity, span: Span) -> Option<i64> {
        let (evaluator, mut items) = self.above();
        let item = match value {
            Quantity::Known(number) => Item::absolute(number),
            Quantity::Later(expr) => {
                evaluator.attempt(items.module, items.module.exprs.nodes(expr), span, &mut items)?
            }
        };
        item.anchor.is_none().then_some(item.number)
    }
}
