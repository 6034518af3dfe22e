//! Labels, constants and variables, and the directives that give them their scope.

use super::context::Context;
use super::directives::placement::read_page;
use super::expression::{self, Bits, Value};
use super::head::{Label, Offset};
use super::names::{SymbolId, SymbolKind};
use super::style::{Style, two_readings};
use super::verbs::{Directive, Verb};
use crate::machines::z80::checks;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token};

/// A label that has its symbol, and owns the local names from here on.
#[derive(Clone, Copy)]
pub struct Claimed {
    id: SymbolId,
    span: Span,
    kind: SymbolKind,
    pub offset: Offset,
}

impl Claimed {
    #[inline]
    pub fn new<'s>(name: &Token<'s>, label: Label, cx: &mut Context<'s>) -> Self {
        let kind = if name.text[0].is_ascii_digit() { SymbolKind::Numbered } else { SymbolKind::Label };
        Self { id: cx.names.claim(name.text, label.becomes_owner), span: name.span, kind, offset: label.offset }
    }

    /// `immediate` is the address of its instruction's operand.
    #[inline]
    pub fn define(self, immediate: Option<i32>, cx: &mut Context) -> Result<()> {
        let address = match self.offset {
            Offset::Bytes(bytes) => cx.memory.address().wrapping_add(bytes.into()),
            Offset::Operand => immediate.ok_or_else(|| {
                Diagnostic::error(self.span, "`+*` needs an instruction with a byte or a word as an operand")
            })?,
        };
        cx.memory.note_label(self.id);
        cx.define(self.id, Value::address(address), self.kind, cx.memory.page_of_label(), self.span)
    }

    /// For a label on the line of an `ORG` that moves the address.
    pub fn check_on_origin(self, cx: &mut Context) {
        if cx.marks.style() != Style::Sjasmplus && cx.names.symbols.is_used(self.id) {
            let message = "sjasmplus gives this label the address before the `ORG`, and pasmo that after it";
            cx.report(two_readings(self.span, message, "put it on a line of its own, above the `ORG` or below it"));
        }
    }
}

/// `EQU`, `=` or `DEFL`.
pub fn assign<'s>(
    label: Option<(Token<'s>, Label)>,
    directive: Directive,
    operands: &mut Cursor<'_, 's>,
    cx: &mut Context<'s>,
) -> Result<()> {
    let word = operands.previous();
    let Some((name, label)) =
        label.filter(|(name, label)| !name.text[0].is_ascii_digit() && label.offset == Offset::Bytes(0))
    else {
        return Err(Diagnostic::error(word.span, format!("{} needs a name before it", quoted(word.text))));
    };
    // A local name in the value still belongs to the owner above.
    let value = expression::read(operands, Bits::Word, cx);
    let known = *value.as_ref().unwrap_or(&Value::GUESS);
    let has_page = value.is_ok()
        && directive == Directive::Equate
        && cx.memory.device().is_some()
        && operands.eat(Kind::Comma).is_some();
    let page = if has_page { Some(read_page(word, 1, operands, cx)?) } else { cx.memory.page_at(known.number) };
    let kind = if directive == Directive::Equate { SymbolKind::Constant } else { SymbolKind::Variable };
    let id = cx.names.claim(name.text, label.becomes_owner);
    cx.define(id, known, kind, page, name.span)?;
    cx.note_value(known.number);
    value.map(drop)
}

/// Judges a macro or a mnemonic that stands alone in column 1.
pub fn is_lone_statement(verb: Verb, word: &Token, cx: &mut Context) -> bool {
    if !matches!(verb, Verb::Macro { .. } | Verb::Mnemonic { needs_operand: false }) || cx.names.is_used(word.text) {
        return false;
    }
    if cx.marks.style() == Style::Pasmo {
        return true;
    }
    let message = format!("in column 1, {} is a label to sjasmplus, and a statement to pasmo", quoted(word.text));
    let help = "indent it for the statement, or add a `:` for the label";
    cx.report(Diagnostic::named(&checks::UNINDENTED_WORD, word.span, message).help(help));
    // Where that is an error, a second such word must not draw one more, for a label that is defined twice.
    cx.diagnostics.wants(&checks::UNINDENTED_WORD)
}

/// `LOCAL`.
pub fn make_private<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    loop {
        cx.names.make_private(operands.expect(Kind::Name, "a name")?.text);
        if operands.eat(Kind::Comma).is_none() {
            return Ok(());
        }
    }
}

pub fn open_module(operands: &mut Cursor, cx: &mut Context) -> Result<()> {
    let name = operands.expect(Kind::Name, "the module's name")?;
    cx.names.open_module(name.text);
    cx.spend(cx.names.module_path().len(), name.span)
}
