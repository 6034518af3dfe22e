//! The macros that `MACRO` defines, which stand for whole statements.

use super::body::{Body, KEPT_TOKENS, parameter_names, split_arguments, statement_arguments};
use super::macro_table::MacroTable;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::object::MacroNote;
use crate::source::{Result, Span, Via};
use crate::syntax::{CallId, Cursor, Token, macro_defined_twice};

struct Macro<'s> {
    body: Body<'s>,
    note: MacroNote<'s>,
}

#[derive(Default)]
pub struct Macros<'s> {
    table: MacroTable<'s, Macro<'s>>,
    /// What their bodies weigh together.
    weight: usize,
}

impl<'s> Macros<'s> {
    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        self.table.contains(name)
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }

    /// Nothing if `name` is no macro.
    #[inline]
    pub fn parameter_count(&self, name: &[u8]) -> Option<usize> {
        if self.table.is_empty() {
            return None;
        }
        self.table.get(name).map(|found| found.body.parameter_count())
    }

    /// In no useful order.
    pub fn notes(&self) -> impl Iterator<Item = &MacroNote<'s>> {
        self.table.iter().map(|(_, found)| &found.note)
    }

    pub fn define(&mut self, name: &Token<'s>, parameters: Cursor<'_, 's>, statements: &[Token<'s>]) -> Result<()> {
        if let Some(first) = self.table.get(name.text) {
            return Err(macro_defined_twice(name.text, name.span, first.note.definition));
        }
        let parameters = if parameters.is_at_end() { Vec::new() } else { parameter_names(parameters)? };
        let body = Body::new(statements, &parameters);
        self.weight += body.weight();
        let note = MacroNote { name: name.text, definition: name.span, uses: Vec::new() };
        self.table.insert(name.text, Macro { body, note });
        KEPT_TOKENS.check(self.weight as u64, name.span)
    }

    /// Adds the body of the macro `name` to `out`. Its arguments start `operands`, and this gives what follows them.
    pub fn call<'t>(
        &mut self,
        name: &Token<'s>,
        operands: &'t [Token<'s>],
        out: &mut Vec<Token<'s>>,
        cx: &Context,
    ) -> Result<&'t [Token<'s>]> {
        let Macro { body, note } = self.table.get_mut(name.text).expect("only a macro's name starts a call");
        if cx.options.wants_debug_info {
            note.uses.push(name.span);
        }
        let mut arguments = Vec::new();
        let mut further = operands;
        if body.parameter_count() > 0 {
            let (list, after) = statement_arguments(operands);
            arguments = split_arguments(list);
            further = after;
        }
        body.check_arguments(name, arguments.len(), note.definition)?;
        let chain = cx.sources.chains.extend(Via::Macro(name.span));
        body.substitute(&arguments, CallId::NONE, |span| Span { chain, ..span }, out)?;
        Ok(further)
    }
}
