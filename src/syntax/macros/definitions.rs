//! The names that the layer defines: constants, text aliases and macros.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use tiny_sort::stable::sort_by_key;

use super::aliases::Aliases;
use super::blocks::{Block, KEPT_TOKENS, read_body};
use super::body::{Body, Call, Role};
use super::directive::Directive;
use super::host::{MacroHost, Parts};
use super::inputs::Inputs;
use super::table::{Macro, MacroNames};
use crate::object::MacroNote;
use crate::source::{Diagnostic, Result, Via, quoted};
use crate::syntax::arguments::mark_argument;
use crate::syntax::{
    CallId, Cursor, ExprParser, Kind, Token, check_argument_count, closing_bracket, macro_defined_twice,
    split_at_commas,
};

/// What an entry in a table weighs beyond its text.
const TOKENS_IN_A_NAME: usize = 3;

/// The constants themselves are symbols, which the host keeps.
#[derive(Default)]
pub struct Definitions<'s> {
    aliases: Aliases<'s>,
    macros: HashMap<&'s [u8], Macro<'s>>,
    /// Tells which arguments are expressions.
    parser: ExprParser,
    calls: u32,
    kept_tokens: u64,
    wants_debug_info: bool,
}

impl<'s> Definitions<'s> {
    pub fn new(wants_debug_info: bool) -> Self {
        Self { wants_debug_info, ..Self::default() }
    }

    #[inline]
    pub fn is_macro(&self, word: &Token) -> bool {
        !self.macros.is_empty() && self.macros.contains_key(word.text)
    }

    #[inline]
    pub fn macro_names(&self) -> MacroNames<'_, 's> {
        MacroNames(&self.macros)
    }

    /// What `.ifdef` asks.
    pub fn is_defined(&self, name: &Token<'s>, host: &impl MacroHost<'s>) -> bool {
        self.aliases.definition(name.text).is_some() || self.is_macro(name) || host.is_defined(name)
    }

    #[inline]
    pub fn replace_aliases(&mut self, line: &mut Vec<Token<'s>>, host: &impl MacroHost<'s>) -> Result<()> {
        if self.aliases.is_empty() {
            return Ok(());
        }
        let protected = self.names_being_defined(line, host);
        self.aliases.replace(line, protected, self.wants_debug_info)
    }

    /// The tokens of a line that mean themselves even if they are spelt like an alias.
    fn names_being_defined<H: MacroHost<'s>>(&self, line: &[Token<'s>], host: &H) -> Range<usize> {
        let Parts { statement, directive } = Parts::of(line, host);
        let Some(word) = statement.first() else { return 0..0 };
        let first = line.len() - statement.len() + 1;
        let is_taken = || self.is_macro(word) || self.aliases.definition(word.text).is_some();
        match directive.map(|(directive, _)| directive) {
            Some(Directive::Equ | Directive::Undefine | Directive::IfDef | Directive::IfNotDef) => first..first + 1,
            Some(Directive::Macro) => first..line.len(),
            None if host.is_bare_equ(word) && !is_taken() => first..first + 1,
            _ => 0..0,
        }
    }

    /// Replaces the aliases in a statement that is known to be a directive.
    pub fn replace_aliases_in_operands(&mut self, statement: &mut Vec<Token<'s>>) -> Result<()> {
        self.aliases.replace(statement, 0..1, self.wants_debug_info)
    }

    /// `.equ NAME, BODY` makes a constant if the body is an expression, and otherwise a text alias.
    pub fn define(
        &mut self,
        mut operands: Cursor<'_, 's>,
        inputs: &mut Inputs,
        host: &mut impl MacroHost<'s>,
    ) -> Result<()> {
        let name = operands.expect(Kind::Name, "a name")?;
        if let Some(Kind::Comma | Kind::Equal) = operands.peek_kind() {
            operands.advance();
        }
        let one = [Token::new(Kind::Number, b"1", name.span, 1)];
        let body = if operands.is_at_end() { &one } else { operands.rest() };
        let clash = |what| Diagnostic::error(name.span, format!("{} is already {what}", quoted(name.text)));
        if host.is_constant(body) {
            inputs.read_again(body.len(), name.span)?;
            return match self.aliases.definition(name.text) {
                Some(first) => Err(clash("a text alias").first_definition(first)),
                None => host.define_constant(name, body),
            };
        }
        if host.is_defined(name) {
            return Err(clash("a label or a constant"));
        }
        if let Some(earlier_length) = self.aliases.define(name, body) {
            self.release(earlier_length);
        }
        self.keep(body.len(), name)
    }

    /// A name that is not defined is no fault, as in C.
    pub fn undefine(&mut self, mut operands: Cursor<'_, 's>, host: &mut impl MacroHost<'s>) -> Result<()> {
        let name = operands.expect(Kind::Name, "a name")?;
        if let Some(length) = self.aliases.forget(name, self.wants_debug_info) {
            self.release(length);
        } else if let Some(called) = self.macros.get(name.text).filter(|_| !host.is_defined(name)) {
            let message = format!("{} is a macro, so it cannot be forgotten", quoted(name.text));
            return Err(Diagnostic::error(name.span, message).note(called.note.definition, "it is defined here"));
        } else {
            host.forget_constant(name)?;
        }
        operands.finish()
    }

    pub fn define_macro<H: MacroHost<'s>>(
        &mut self,
        mut header: Cursor<'_, 's>,
        inputs: &mut Inputs<'s>,
        host: &mut H,
    ) -> Result<()> {
        let opener = header.previous().span;
        let has_braces = header.rest().last().is_some_and(|token| token.kind == Kind::OpenBrace);
        // The body is read first, so that a fault in the header does not leave its lines to be assembled.
        let body = read_body(if has_braces { Block::Braces } else { Block::Macro }, opener, inputs, host);
        let name = header.expect(Kind::Name, "the macro's name")?;
        if let Some(first) = self.macros.get(name.text) {
            body?;
            return Err(macro_defined_twice(name.text, name.span, first.note.definition));
        }
        let before_brace = &header.rest()[..header.rest().len() - usize::from(has_braces)];
        let list = split_list::<H>(before_brace);
        let body = body.and_then(|body| {
            let roles = parameter_roles(name, &list)?;
            Ok(Rc::new(assign_roles::<H>(body, roles)))
        });
        let note = MacroNote { name: name.text, definition: name.span, uses: Vec::new() };
        self.macros.insert(name.text, Macro { parameters: list.len(), body: body.as_ref().ok().cloned(), note });
        self.keep(body?.tokens.len(), name)
    }

    /// Makes the body of the macro that `statement` calls the next input.
    pub fn call<H: MacroHost<'s>>(
        &mut self,
        statement: &[Token<'s>],
        inputs: &mut Inputs<'s>,
        host: &mut H,
    ) -> Result<()> {
        let name = &statement[0];
        let arguments = split_list::<H>(&statement[1..]);
        let called = self.macros.get_mut(name.text).expect("only a macro's name starts a call");
        if self.wants_debug_info {
            called.note.uses.push(name.span);
        }
        let Some(body) = called.body.clone() else { return Ok(()) };
        check_argument_count(name, arguments.len(), called.parameters, called.note.definition)?;
        self.calls += 1;
        let mut arguments: Vec<_> = arguments.into_iter().map(<[Token]>::to_vec).collect();
        for argument in &mut arguments {
            mark_argument(argument, &mut self.parser);
        }
        let chain = host.diagnostics().sources().chains.extend(Via::Macro(name.span));
        inputs.push_call(body, Call { id: CallId(self.calls), chain, arguments }, name.span)
    }

    pub fn into_notes(self) -> Vec<MacroNote<'s>> {
        let mut notes = Vec::from_iter(self.macros.into_values().map(|entry| entry.note));
        notes.extend(self.aliases.into_notes());
        sort_by_key(&mut notes, |note| note.name);
        notes
    }

    /// Accounts for a definition whose text has so many tokens.
    fn keep(&mut self, tokens: usize, name: &Token) -> Result<()> {
        KEPT_TOKENS.spend(&mut self.kept_tokens, (tokens + TOKENS_IN_A_NAME) as u64, name.span)
    }

    fn release(&mut self, tokens: usize) {
        self.kept_tokens -= (tokens + TOKENS_IN_A_NAME) as u64;
    }
}

/// Parentheses round the whole list are dropped.
fn split_list<'t, 's, H: MacroHost<'s>>(tokens: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
    match tokens {
        [open, inside @ .., _] if open.kind == Kind::OpenParen && closing_bracket(tokens) == Some(tokens.len() - 1) => {
            split_at_commas(inside).collect()
        }
        _ => H::split_list(tokens),
    }
}

fn parameter_roles<'s>(macro_name: &Token, list: &[&[Token<'s>]]) -> Result<HashMap<&'s [u8], Role>> {
    let mut roles = HashMap::default();
    for (index, tokens) in list.iter().enumerate() {
        if tokens.is_empty() {
            return Err(Diagnostic::error(macro_name.span, "a parameter of this macro has no name"));
        }
        let mut cursor = Cursor::over(tokens);
        let name = cursor.expect(Kind::Name, "a parameter's name")?;
        if let Some(extra) = cursor.peek() {
            return Err(extra.unexpected("`,`"));
        }
        if roles.insert(name.text, Role::Parameter(index)).is_some() {
            return Err(Diagnostic::error(name.span, format!("two parameters are called {}", quoted(name.text))));
        }
    }
    Ok(roles)
}

/// Finds the parameters and the body's own labels once, so that a call looks nothing up.
fn assign_roles<'s, H: MacroHost<'s>>(mut body: Body<'s>, mut roles: HashMap<&'s [u8], Role>) -> Body<'s> {
    for line in (0..).map_while(|index| body.line(index)) {
        let line: Vec<Token> = line.iter().map(|&(token, _)| token).collect();
        let mut rest = line.as_slice();
        while let Some((label, after)) = H::split_label(rest) {
            roles.entry(label.text).or_insert(Role::OwnLabel);
            rest = after;
        }
    }
    for (token, role) in body.tokens.iter_mut().filter(|(token, _)| token.kind == Kind::Name) {
        *role = roles.get(token.text).copied().unwrap_or(Role::Plain);
    }
    body
}
