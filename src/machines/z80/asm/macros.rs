//! `MACRO`, and what all kinds of macro share: bodies, parameters and arguments.

use std::rc::Rc;

use foldhash::HashMap;

use super::Assembler;
use super::advice::check_hidden_directive;
use super::directive::{Directive, Early};
use super::reader::Source;
use super::statement::Parts;
use crate::machines::z80::expression::is_operator;
use crate::object::MacroNote;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, Via, quoted};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{CallId, Cursor, Kind, Token, check_argument_count, macro_defined_twice};

/// Macros have this much room, and so have text macros.
pub const KEPT_TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in the definitions of macros" };

pub struct Macro<'s> {
    body: Rc<Body<'s>>,
    pub note: MacroNote<'s>,
}

impl Macro<'_> {
    pub fn parameters(&self) -> usize {
        self.body.parameters
    }
}

pub struct Body<'s> {
    pub parameters: usize,
    /// Each with the parameter that it names, found once so that a call looks nothing up.
    tokens: Vec<(Token<'s>, Option<u32>)>,
}

impl<'s> Body<'s> {
    pub fn new(tokens: &[Token<'s>], parameters: &[&'s [u8]]) -> Self {
        if parameters.is_empty() {
            return Self { parameters: 0, tokens: tokens.iter().map(|&token| (token, None)).collect() };
        }
        let indices: HashMap<&[u8], u32> = parameters.iter().copied().zip(0..).collect();
        let parameter = |token: &Token| indices.get(token.text).copied();
        Self { parameters: parameters.len(), tokens: tokens.iter().map(|token| (*token, parameter(token))).collect() }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Its tokens, and as many as would fill its entry in a table.
    pub fn weight(&self) -> usize {
        self.len() + 3
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token<'s>> {
        self.tokens.iter().map(|(token, _)| token)
    }

    pub fn first(&self) -> Option<Token<'s>> {
        self.tokens.first().map(|&(token, _)| token)
    }

    /// Whether it has no parameters, and names no macro.
    #[inline]
    pub fn is_plain(&self, is_macro: impl Fn(&[u8]) -> bool) -> bool {
        self.parameters == 0 && !self.tokens.iter().any(|(token, _)| token.kind == Kind::Name && is_macro(token.text))
    }

    #[inline]
    pub fn check_arguments(&self, name: &Token, given: usize, definition: Span) -> Result<()> {
        check_argument_count(name, given, self.parameters, definition)
    }

    /// An argument takes its parameter's place, so that a message gives both the body's line and the call's.
    #[inline]
    pub fn substitute(
        &self,
        arguments: &[&[Token<'s>]],
        call: CallId,
        place: impl Fn(Span) -> Span,
        out: &mut Vec<Token<'s>>,
    ) -> Result<()> {
        if self.parameters == 0 {
            out.extend(self.tokens().map(|&token| Token { span: place(token.span), call, ..token }));
            return Ok(());
        }
        out.reserve(self.tokens.len());
        for &(token, parameter) in &self.tokens {
            let span = place(token.span);
            match parameter.map(|index| arguments[index as usize]) {
                None => out.push(Token { span, call, ..token }),
                Some(argument) => {
                    LINE_TOKENS.check((out.len() + argument.len()) as u64, span)?;
                    out.extend(argument.iter().map(|&token| Token { span, ..token }));
                }
            }
        }
        Ok(())
    }
}

/// At least one, and all different.
pub fn parameter_names<'s>(mut list: Cursor<'_, 's>) -> Result<Vec<&'s [u8]>> {
    let (mut names, mut seen) = (Vec::new(), foldhash::HashSet::default());
    loop {
        let name = list.expect(Kind::Name, "a parameter's name")?;
        if !seen.insert(name.text) {
            return Err(Diagnostic::error(name.span, format!("two parameters are called {}", quoted(name.text))));
        }
        names.push(name.text);
        if list.eat(Kind::Comma).is_none() {
            return list.finish().map(|()| names);
        }
    }
}

/// At the commas outside parentheses. No tokens are one empty argument.
pub fn split_arguments<'t, 's>(list: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
    let mut depth = 0;
    let ends_argument = |token: &Token| {
        depth += token.kind.parenthesis();
        token.kind == Kind::Comma && depth <= 0
    };
    list.split(ends_argument).collect()
}

/// The argument list of a `MACRO` or `REPTI`, and what follows it. A first `(` encloses the list, unless a comma or
/// an operator follows its partner.
pub fn statement_arguments<'t, 's>(tokens: &'t [Token<'s>]) -> (&'t [Token<'s>], &'t [Token<'s>]) {
    let first_below = |level| {
        let mut depth = 0;
        tokens.iter().position(|token| {
            depth += token.kind.parenthesis();
            depth < level
        })
    };
    let partner = tokens.first().filter(|first| first.kind == Kind::OpenParen).and_then(|_| first_below(1));
    match partner
        .filter(|&at| tokens.get(at + 1).is_none_or(|next| next.kind != Kind::Comma && !is_operator(next.kind)))
    {
        Some(partner) => (&tokens[1..partner], &tokens[partner + 1..]),
        None => tokens.split_at(first_below(0).unwrap_or(tokens.len())),
    }
}

impl<'s> Assembler<'_, 's> {
    /// `name MACRO parameters`, or `MACRO name parameters` if `name` is empty.
    pub fn define_macro(&mut self, name: &[Token<'s>], mut operands: Cursor<'_, 's>) -> Result<()> {
        let statements = self.read_block(operands.previous(), Early::EndMacro)?;
        let name = if name.is_empty() {
            self.name_to_define(&mut operands)
        } else {
            self.name_to_define(&mut Cursor::over(name))
        }?;
        if let Some(first) = self.macros.get(name.text) {
            return Err(macro_defined_twice(name.text, name.span, first.note.definition));
        }
        let parameters = if operands.is_at_end() { Vec::new() } else { parameter_names(operands)? };
        let note = MacroNote { name: name.text, definition: name.span, uses: Vec::new() };
        let body = Rc::new(Body::new(&statements, &parameters));
        self.macros_weight += body.weight();
        self.macros.insert(name.text, Macro { body, note });
        KEPT_TOKENS.check(self.macros_weight as u64, name.span)
    }

    /// The statements up to `closer`, each with a line end after it.
    pub fn read_block(&mut self, opener: &Token, closer: Early) -> Result<Vec<Token<'s>>> {
        let (mut block, mut statement, mut depth) = (self.reader.buffer(), self.reader.buffer(), 0);
        while self.further_statement(&mut statement)? {
            let parts = Parts::of(&statement, false);
            match parts.directive {
                None | Some(Directive::Early(Early::Hash)) if let Err(error) = check_hidden_directive(&statement) => {
                    return Err(error);
                }
                Some(Directive::Early(directive)) if directive == closer && depth == 0 => {
                    let misplaced = parts.label.first().or(parts.name.first());
                    let misplaced =
                        misplaced.map(|it| Diagnostic::error(it.span, "nothing can stand before the end of a block"));
                    misplaced.or(parts.operands.finish().err()).into_iter().for_each(|error| self.report(error));
                    self.reader.recycle(statement);
                    return Ok(block);
                }
                Some(Directive::Early(directive)) if directive == closer => depth -= 1,
                Some(Directive::Early(Early::Repeat(_))) if closer == Early::EndRepeat => depth += 1,
                Some(Directive::Early(Early::Macro)) if closer == Early::EndMacro => {
                    let error =
                        Diagnostic::error(parts.operands.previous().span, "a macro cannot be defined inside another");
                    self.report(error.note(opener.span, "the other starts here"));
                    depth += 1;
                }
                _ => {}
            }
            block.extend_from_slice(&statement);
            block.push(Token::new(Kind::LineEnd, b"", statement[0].span, 0));
            LINE_TOKENS.check(block.len() as u64, opener.span)?;
        }
        let wanted = if closer == Early::EndMacro { "ENDM" } else { "ENDR" };
        Err(Diagnostic::fatal(opener.span, format!("this block has no `{wanted}`")))
    }

    pub fn call_macro(&mut self, statement: &[Token<'s>]) -> Result<()> {
        let (name, after) = (&statement[0], &statement[1..]);
        let called = self.macros.get_mut(name.text).expect("only a macro's name starts a call");
        called.note.uses.extend(self.options.wants_debug_info.then_some(name.span));
        let (list, further) = if called.body.parameters > 0 { statement_arguments(after) } else { (&[][..], after) };
        let arguments = if called.body.parameters > 0 { split_arguments(list) } else { Vec::new() };
        called.body.check_arguments(name, arguments.len(), called.note.definition)?;

        let (chain, mut tokens) = (self.sources.chains.extend(Via::Macro(name.span)), self.reader.buffer());
        called.body.substitute(&arguments, CallId::NONE, |span| Span { chain, ..span }, &mut tokens)?;
        if !further.is_empty() {
            self.push_input(Source::Text, further.to_vec(), name.span)?;
        }
        self.push_input(Source::Macro, tokens, name.span)
    }
}
