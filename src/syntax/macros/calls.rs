//! Defining macros and calling them.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;

use super::blocks::Block;
use super::inputs::{Body, Call, Role};
use super::{MacroHost, MacroLayer, TOKENS_IN_A_NAME};
use crate::object::MacroNote;
use crate::source::{Diagnostic, Diagnostics, Result, Via, near_name_hint, quoted};
use crate::syntax::arguments::mark_argument;
use crate::syntax::{
    CallId, Cursor, Kind, Token, check_argument_count, closing_bracket, macro_defined_twice, split_at_commas,
};

pub struct Macro<'s> {
    parameters: usize,
    /// Absent if the definition had an error, so that the calls need none.
    body: Option<Rc<Body<'s>>>,
    pub note: MacroNote<'s>,
}

/// The macros that are defined above a statement.
#[derive(Clone, Copy)]
pub struct MacroNames<'a, 's>(pub(super) &'a HashMap<&'s [u8], Macro<'s>>);

impl MacroNames<'_, '_> {
    /// The error for a statement whose first word is none of these, and none of the machine's `mnemonics`.
    #[cold]
    pub fn unknown(
        self,
        word: &Token,
        mnemonics: impl Iterator<Item = String>,
        diagnostics: &Diagnostics,
    ) -> Diagnostic {
        let known =
            mnemonics.map(|name| Cow::from(name.into_bytes())).chain(self.0.keys().map(|&name| Cow::from(name)));
        Diagnostic::error(word.span, format!("{} is not an instruction or a macro", quoted(word.text)))
            .maybe_help(diagnostics.wants_hints().then(|| near_name_hint(word.text, known)).flatten())
    }
}

impl<'s> MacroLayer<'s> {
    pub(super) fn define_macro<H: MacroHost<'s>>(&mut self, mut header: Cursor<'_, 's>, host: &mut H) -> Result<()> {
        let opener = header.previous().span;
        let has_braces = header.rest().last().is_some_and(|token| token.kind == Kind::OpenBrace);
        let body = self.read_body(if has_braces { Block::Braces } else { Block::Macro }, opener, host);
        let name = header.expect(Kind::Name, "the macro's name")?;
        if let Some(first) = self.macros.get(name.text) {
            return body.and(Err(macro_defined_twice(name.text, name.span, first.note.definition)));
        }
        let list = split_list::<H>(&header.rest()[..header.rest().len() - usize::from(has_braces)]);
        let body = body.and_then(|body| Ok(Rc::new(assign_roles::<H>(body, parameter_roles(name, &list)?))));
        let note = MacroNote { name: name.text, definition: name.span, uses: Vec::new() };
        self.macros.insert(name.text, Macro { parameters: list.len(), body: body.as_ref().ok().cloned(), note });
        self.keep(body?.tokens.len() + TOKENS_IN_A_NAME, name)
    }

    pub(super) fn call<H: MacroHost<'s>>(&mut self, statement: &[Token<'s>], host: &mut H) -> Result<()> {
        let (name, arguments) = (&statement[0], split_list::<H>(&statement[1..]));
        let called = self.macros.get_mut(name.text).expect("only a macro's name starts a call");
        called.note.uses.extend(self.wants_debug_info.then_some(name.span));
        let Some(body) = called.body.clone() else { return Ok(()) };
        check_argument_count(name, arguments.len(), called.parameters, called.note.definition)?;
        self.calls += 1;
        let mut arguments: Vec<_> = arguments.into_iter().map(<[Token]>::to_vec).collect();
        arguments.iter_mut().for_each(|argument| mark_argument(argument, &mut self.parser));
        let call = Call {
            id: CallId(self.calls),
            chain: host.diagnostics().sources().chains.extend(Via::Macro(name.span)),
            arguments,
        };
        self.inputs.push_call(body, call, name.span)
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
        cursor.peek().map_or(Ok(()), |extra| Err(extra.unexpected("`,`")))?;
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
