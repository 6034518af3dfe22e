//! The macros that one assembly can call, and the reading of their definitions.

use foldhash::HashMap;

use crate::machines::uxn::asm::comment::skip_comment;
use crate::machines::uxn::asm::context::{Context, MacroId};
use crate::machines::uxn::asm::dialect::Dialect;
use crate::machines::uxn::asm::instruction::Form;
use crate::machines::uxn::asm::lexer::Runes;
use crate::machines::uxn::isa::spelling::objection_to_name;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::macro_defined_twice;

#[derive(Default)]
pub struct Macros<'s> {
    by_name: HashMap<&'s [u8], MacroId>,
    runes_off: Runes,
}

impl<'s> Macros<'s> {
    pub fn with_runes_off(runes_off: Runes) -> Self {
        Self { by_name: HashMap::default(), runes_off }
    }

    /// The runes that start the name of a macro. From that definition on, they are letters like any other.
    pub fn runes_off(&self) -> Runes {
        self.runes_off
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<MacroId> {
        self.by_name.get(name).copied()
    }

    pub fn contains(&self, name: &[u8]) -> bool {
        self.find(name).is_some()
    }

    pub fn names(&self) -> impl Iterator<Item = &'s [u8]> {
        self.by_name.keys().copied()
    }

    /// Takes over a macro of the main file.
    pub fn adopt(&mut self, name: &'s [u8], id: MacroId) {
        self.by_name.insert(name, id);
    }

    /// `%name { ... }`
    pub fn define(&mut self, name: &'s [u8], context: &mut Context<'s>) -> Result<()> {
        let definition = context.input.span_of(name);
        context.budget.count_entries(1, definition)?;
        if let Some(&rune) = name.first() {
            self.runes_off.add(rune);
        }
        let first_token = context.input.macros().next_token_index();
        self.read_body(name, definition, context)?;
        if let Some(objection) = objection_to_name(name) {
            return Err(Diagnostic::error(definition, format!("the macro name {} {objection}", quoted(name))));
        }
        if let Some(earlier) = self.find(name) {
            return Err(macro_defined_twice(name, definition, context.input.macros().get(earlier).definition));
        }
        let text = context.reporter.sources().text(definition.file);
        let id = context.input.macros_mut().add(name, definition, text, first_token);
        self.by_name.insert(name, id);
        Ok(())
    }

    /// Stores the tokens up to the `}` that ends the definition. It looks for that even if the `{` is missing.
    fn read_body(&self, name: &[u8], definition: Span, context: &mut Context) -> Result<()> {
        // How many braces are open: the macro's own, and one for each lambda in it.
        let mut depth = 0_usize;
        let mut is_first = true;
        while let Some(token) = self.next_outside_comments(context)? {
            if is_first && token == b"{}" && context.dialect == Dialect::Modern {
                return Ok(());
            }
            context.input.refuse_false_space(token, self.runes_off)?;
            let complaint = match token {
                _ if is_first && token != b"{" => Some("stands where `{` should open"),
                [b'%', ..] => Some("cannot be defined inside"),
                _ => None,
            };
            is_first = false;
            if let Some(complaint) = complaint {
                let error = context.input.fault(format!("{complaint} the macro {}", quoted(name)));
                context.reporter.fail(error.note(definition, "the macro starts here"));
            }
            let is_in_body = depth > 0 && complaint.is_none();
            match token {
                b"}" if depth <= 1 => return Ok(()),
                b"}" => depth -= 1,
                _ if self.opens_lambda(token) => depth += 1,
                _ => {}
            }
            if context.reporter.is_stopped() {
                return Ok(());
            }
            if is_in_body {
                let span = context.input.span_in_file();
                context.input.macros_mut().push_token(span)?;
            }
        }
        let error = Diagnostic::fatal(definition, format!("the macro {} is never closed", quoted(name)));
        Err(error.help("its body ends at a lone `}`, after one for each lambda in it"))
    }

    fn next_outside_comments<'t>(&self, context: &mut Context<'t>) -> Result<Option<&'t [u8]>> {
        loop {
            match context.input.find(|_| true) {
                Some([b'(', glued @ ..]) if !self.runes_off.has(b'(') => skip_comment(glued, context)?,
                Some([b'\\', b'\\', ..]) if !self.runes_off.has(b'\\') => context.input.skip_line(),
                token => return Ok(token),
            }
        }
    }

    fn opens_lambda(&self, token: &[u8]) -> bool {
        match *token {
            [b'{'] => true,
            [b'{', ..] => !self.contains(token),
            [rune, ..] if self.runes_off.has(rune) => false,
            [b'\\', b'.' | b',', b'{', ..] => true,
            [rune, b'{', ..] => Form::of_rune(rune).is_some(),
            _ => false,
        }
    }
}
