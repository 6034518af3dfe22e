//! The reader and the macros together: statements as they are written, and their expansion on request.

use std::borrow::Cow;

use tiny_sort::stable::sort_by_key;

use super::expander::{Expander, needs_expansion};
use super::invisible::check_hidden_directive;
use super::macros::Macros;
use super::reader::{FrameKind, Reader};
use super::renamings::Renamings;
use super::shared::Shared;
use super::text_macros::{Role, TextMacros};
use crate::machines::z80::asm::z88dk::context::{Context, STEPS_TO_KEEP};
use crate::machines::z80::asm::z88dk::counters::{Counter, Counters};
use crate::machines::z80::asm::z88dk::directive::{Directive, Early};
use crate::machines::z80::asm::z88dk::output::Sections;
use crate::machines::z80::asm::z88dk::statement::{Parts, name_length};
use crate::object::MacroNote;
use crate::source::{Diagnostic, Result, Span, Via};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{Cursor, Kind, Token, span_of};

/// Operands whose text macros have been replaced.
pub struct Expanded<'t, 's> {
    previous: &'t Token<'s>,
    tokens: Cow<'t, [Token<'s>]>,
}

impl<'s> Expanded<'_, 's> {
    pub fn cursor(&self) -> Cursor<'_, 's> {
        Cursor::after(self.previous, &self.tokens)
    }
}

pub struct Preprocessor<'a, 's> {
    pub reader: Reader<'a, 's>,
    pub text_macros: TextMacros<'s>,
    pub macros: Macros<'s>,
    expander: Expander<'s>,
    renamings: Renamings<'s>,
}

impl<'a, 's> Preprocessor<'a, 's> {
    pub fn new(shared: &'a Shared<'s>, cx: &Context<'_, 's>) -> Self {
        Self {
            reader: Reader::new(shared, cx),
            text_macros: TextMacros::default(),
            macros: Macros::default(),
            expander: Expander::default(),
            renamings: Renamings::default(),
        }
    }

    /// Fills `statement` with at least one token, or says that the source has ended.
    #[inline(always)]
    pub fn next_statement(&mut self, statement: &mut Vec<Token<'s>>, cx: &mut Context<'_, 's>) -> Result<bool> {
        self.reader.next_statement(statement, &mut self.text_macros, cx)
    }

    /// The same for the callers outside the main loop, which need no inlined copy of the reader.
    #[inline(never)]
    pub fn further_statement(&mut self, statement: &mut Vec<Token<'s>>, cx: &mut Context<'_, 's>) -> Result<bool> {
        self.next_statement(statement, cx)
    }

    /// Makes `tokens` the next to be read.
    pub fn push(&mut self, kind: FrameKind<'s>, tokens: Vec<Token<'s>>, span: Span, cx: &mut Context) -> Result<()> {
        self.reader.push(kind, tokens, span, &self.text_macros, cx)
    }

    /// Reads the statements up to `closer`, and gives them with a line end after each.
    pub fn read_block(&mut self, opener: &Token, closer: Early, cx: &mut Context<'_, 's>) -> Result<Vec<Token<'s>>> {
        let mut block = self.reader.buffer();
        let mut statement = self.reader.buffer();
        let mut depth = 0;
        while self.further_statement(&mut statement, cx)? {
            let parts = Parts::of(&statement, false);
            match parts.directive {
                None | Some(Directive::Early(Early::Hash)) => check_hidden_directive(&statement)?,
                Some(Directive::Early(directive)) if directive == closer && depth == 0 => {
                    if let Err(error) = check_end_of_block(&parts) {
                        cx.report(error);
                    }
                    self.reader.recycle(statement);
                    return Ok(block);
                }
                Some(Directive::Early(directive)) if directive == closer => depth -= 1,
                Some(Directive::Early(Early::Repeat(_))) if closer == Early::EndRepeat => depth += 1,
                Some(Directive::Early(Early::Macro)) if closer == Early::EndMacro => {
                    let error =
                        Diagnostic::error(parts.operands.previous().span, "a macro cannot be defined inside another");
                    cx.report(error.note(opener.span, "the other starts here"));
                    depth += 1;
                }
                _ => {}
            }
            block.extend_from_slice(&statement);
            block.push(Token::new(Kind::LineEnd, b"", span_of(&statement), 0));
            LINE_TOKENS.check(block.len() as u64, opener.span)?;
        }
        let wanted = if closer == Early::EndMacro { "ENDM" } else { "ENDR" };
        Err(Diagnostic::fatal(opener.span, format!("this block has no `{wanted}`")))
    }

    /// `statement` starts with the name of a macro.
    pub fn call_macro(&mut self, statement: &[Token<'s>], cx: &mut Context) -> Result<()> {
        let name = &statement[0];
        let mut tokens = self.reader.buffer();
        let further = self.macros.call(name, &statement[1..], &mut tokens, cx)?;
        if !further.is_empty() {
            self.push(FrameKind::Text, further.to_vec(), name.span, cx)?;
        }
        self.push(FrameKind::Macro, tokens, name.span, cx)
    }

    /// `statement` starts with a text macro. Its expansion, with the rest of the statement, is cut into statements
    /// again.
    pub fn expand_first_word(&mut self, statement: &[Token<'s>], cx: &mut Context) -> Result<()> {
        let name = &statement[0];
        let mut tokens = self.reader.buffer();
        self.text_macros.refresh_sums()?;
        tokens.extend(statement[1..].iter().rev());
        let chain = cx.sources.chains.extend(Via::Macro(name.span));
        let is_renaming = self.text_macros.due(name).is_some_and(|found| found.role == Role::Renaming);
        let place = |span| if is_renaming { name.span } else { Span { chain, ..span } };
        self.text_macros.replace(name, &mut tokens, place, cx)?;
        tokens.reverse();
        self.text_macros.sums.write_out(&mut tokens)?;
        self.push(if is_renaming { FrameKind::Text } else { FrameKind::TextMacro }, tokens, name.span, cx)
    }

    #[inline(always)]
    pub fn needs_expansion(&self, tokens: &[Token]) -> bool {
        needs_expansion(tokens, &self.text_macros)
    }

    /// Replaces every text macro, and then joins what `##` stands between.
    pub fn expand(&mut self, tokens: &mut Vec<Token<'s>>, sections: &Sections, cx: &mut Context<'_, 's>) -> Result<()> {
        self.expander.expand(tokens, &mut self.text_macros, sections, cx)
    }

    /// The same for the rest of a statement, which is copied only if it changes.
    #[inline]
    pub fn expanded<'t>(
        &mut self,
        operands: Cursor<'t, 's>,
        sections: &Sections,
        cx: &mut Context<'_, 's>,
    ) -> Result<Expanded<'t, 's>> {
        let mut tokens = Cow::Borrowed(operands.rest());
        if self.needs_expansion(&tokens) {
            self.expand(tokens.to_mut(), sections, cx)?;
        }
        Ok(Expanded { previous: operands.previous(), tokens })
    }

    pub fn expanded_name(
        &mut self,
        tokens: &[Token<'s>],
        sections: &Sections,
        cx: &mut Context<'_, 's>,
    ) -> Result<Token<'s>> {
        match *self.expanded(Cursor::over(tokens), sections, cx)?.tokens {
            [name] if name.kind == Kind::Name => Ok(name),
            _ => Err(Diagnostic::error(span_of(tokens), "this expands to something other than a name")),
        }
    }

    /// Reads a name that is taken as it is written, unless it is made with `##`.
    pub fn name_to_define(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        sections: &Sections,
        cx: &mut Context<'_, 's>,
    ) -> Result<Token<'s>> {
        let start = *cursor;
        let first = cursor.expect(Kind::Name, "a name")?;
        for _ in 1..name_length(start.rest()) {
            cursor.advance();
        }
        if let [_] = cursor.since(start) { Ok(*first) } else { self.expanded_name(cursor.since(start), sections, cx) }
    }

    /// `LOCAL`.
    pub fn make_local(&mut self, name: &Token<'s>, counters: &mut Counters, cx: &mut Context<'_, 's>) -> Result<()> {
        cx.spend(name.text.len() + 2 * STEPS_TO_KEEP, name.span)?;
        let new_name = self.renamings.make(name.text, counters.step(Counter::Local), cx.sources);
        self.text_macros.add_local(name, new_name);
        Ok(())
    }

    pub fn renamings(&self) -> &Renamings<'s> {
        &self.renamings
    }

    /// How often a name has become a macro of either kind, which may change what an instruction means.
    pub fn macro_count(&self) -> usize {
        self.macros.count() + self.text_macros.additions()
    }

    /// For debug information.
    pub fn macro_notes(&self) -> Vec<MacroNote<'s>> {
        let mut notes = Vec::from_iter(self.macros.notes().chain(self.text_macros.notes()).cloned());
        sort_by_key(&mut notes, |note| (note.name, note.definition.start));
        notes
    }
}

fn check_end_of_block(parts: &Parts) -> Result<()> {
    match parts.label.first().or(parts.name.first()) {
        Some(misplaced) => Err(Diagnostic::error(misplaced.span, "nothing can stand before the end of a block")),
        None => parts.operands.finish(),
    }
}
