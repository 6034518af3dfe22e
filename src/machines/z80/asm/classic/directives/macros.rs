//! Defining a macro, and calling it.

use std::rc::Rc;

use foldhash::HashMap;

use crate::machines::z80::asm::classic::context::{Context, STEPS_OF_KEEPING};
use crate::machines::z80::asm::classic::input::{Arguments, Block, Body, Inputs, NameFilter, Reading, split_arguments};
use crate::machines::z80::asm::classic::verbs::Verb;
use crate::machines::z80::checks;
use crate::program::Name;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, Via, counted, quoted};
use crate::syntax::{Cursor, Kind, Token, macro_defined_twice};

pub const PARAMETERS: Limit = Limit { max: 250, unit: "parameters that hold at once" };

struct Macro<'s> {
    name: Token<'s>,
    parameters: Rc<[&'s [u8]]>,
    body: Body<'s>,
    /// Filled if debug information is wanted.
    uses: Vec<Span>,
}

#[derive(Default)]
pub struct Macros<'s> {
    indices: HashMap<&'s [u8], usize>,
    filter: NameFilter,
    all: Vec<Macro<'s>>,
}

impl<'s> Macros<'s> {
    #[inline]
    pub fn verb(&self, word: &Token) -> Option<Verb> {
        if !self.filter.may_have(word.text) {
            return None;
        }
        let index = *self.indices.get(word.text)?;
        Some(Verb::Macro { index, has_parameters: !self.all[index].parameters.is_empty() })
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.all.iter().map(|each| each.name.text)
    }

    pub fn into_notes(self) -> impl Iterator<Item = Name> {
        self.all.into_iter().map(|each| Name::of_macro(each.name.text, each.name.span, each.uses))
    }

    /// Without a `label`, the name is the first operand.
    pub fn define(
        &mut self,
        label: Option<&Token<'s>>,
        is_dotted: bool,
        operands: &mut Cursor<'_, 's>,
        inputs: &mut Inputs<'s>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        let body = inputs.take_block(Block::Body, operands.previous(), is_dotted, cx)?;
        let name = match label {
            Some(label) => *label,
            None => *operands.expect(Kind::Name, "the macro's name")?,
        };
        let outer_count = body.arguments.as_ref().map_or(0, |outer| outer.parameter_count());
        let mut parameters = Vec::new();
        operands.eat(Kind::Comma);
        while !operands.is_at_end() {
            let parameter = operands.expect(Kind::Name, "the name of a parameter")?;
            if parameters.contains(&parameter.text) {
                let message = format!("two parameters are named {}", quoted(parameter.text));
                return Err(Diagnostic::error(parameter.span, message));
            }
            parameters.push(parameter.text);
            PARAMETERS.check((outer_count + parameters.len()) as u64, parameter.span)?;
            if operands.eat(Kind::Comma).is_none() {
                break;
            }
        }
        if let Some(&first) = self.indices.get(name.text) {
            return Err(macro_defined_twice(name.text, name.span, self.all[first].name.span));
        }
        self.filter.add(name.text);
        self.indices.insert(name.text, self.all.len());
        self.all.push(Macro { name, parameters: parameters.into(), body, uses: Vec::new() });
        cx.spend(STEPS_OF_KEEPING, name.span)
    }

    pub fn call(
        &mut self,
        index: usize,
        operands: &mut Cursor<'_, 's>,
        inputs: &mut Inputs<'s>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        let word = operands.previous();
        let Macro { name, parameters, body, uses } = &mut self.all[index];
        if cx.names.uses.is_some() {
            uses.push(word.span);
        }
        let values = split_arguments(operands.take_rest(), cx)?;
        if let Some(extra) = values.iter().skip(parameters.len()).flatten().next() {
            let wanted = counted(parameters.len() as u64, "argument");
            let message = format!(
                "the macro {} takes {wanted}, and the rest of these {} would be lost",
                quoted(word.text),
                values.len()
            );
            let error = Diagnostic::named(&checks::EXTRA_ARGUMENTS, extra.span, message);
            cx.report(error.note(name.span, "it is defined here").help("`<a,b>` is one argument"));
        }
        let mut body = body.clone();
        if !parameters.is_empty() {
            body.arguments = Some(Rc::new(Arguments { parameters: parameters.clone(), values, outer: body.arguments }));
        }
        cx.spend(STEPS_OF_KEEPING / 2, word.span)?;
        inputs.enter(body, Reading::Call, cx.sources.chains.extend(Via::Macro(word.span)), word, cx)?;
        cx.names.open_call();
        Ok(())
    }
}
