//! The operands of an expression: numbers, strings, names and what the assembler knows of its place.

use super::operators::truth;
use super::{Fault, Operand, Value, strings};
use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::input::{PREDEFINED, prefixed_number};
use crate::machines::z80::asm::classic::names::SymbolKind;
use crate::machines::z80::asm::classic::style::Style;
use crate::machines::z80::isa;
use crate::source::{Diagnostic, Result, Span, near_name_fix, quoted};
use crate::syntax::{Cursor, Keyword, Kind, Token};

/// Gives the operand that starts with `token`, and says whether pasmo has such a term.
#[inline]
pub fn read<'s>(token: &Token<'s>, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<(Operand<'s>, bool)> {
    let number = |number: i64| (Value::of(number as i32).into(), number <= u16::MAX.into());
    Ok(match token.kind {
        Kind::Number => number(token.value),
        Kind::Name if is_question(token, cursor, cx) => question(token, cursor, cx)?,
        Kind::Name => (symbol(token, cx), true),
        Kind::Percent | Kind::Amp if let Some(value) = cursor.peek().and_then(|next| prefixed_number(token, next)) => {
            cursor.advance();
            if token.kind == Kind::Amp {
                cx.marks.note(Style::Pasmo);
            }
            number(value)
        }
        Kind::String => match &strings::bytes_of(token, cx)[..] {
            bytes @ [_, rest @ ..] if rest.len() < 4 => {
                let number = bytes.iter().fold(0, |number, &byte| number << 8 | i32::from(byte));
                (Value::of(number).into(), rest.is_empty())
            }
            bytes => {
                let message = format!("a string is a number only with 1 to 4 bytes, and this one has {}", bytes.len());
                return Err(Diagnostic::error(token.span, message));
            }
        },
        Kind::Dollar => match token.text.len() {
            1 => (Value::address(cx.memory.address()).into(), true),
            2 => (page(token, cursor, cx)?, false),
            _ => (Value::address(cx.memory.real_address()).into(), false),
        },
        _ => return Err(token.unexpected("a value")),
    })
}

#[inline]
fn symbol<'s>(name: &Token<'s>, cx: &mut Context<'s>) -> Operand<'s> {
    match cx.names.use_name(name) {
        Some(definition) => Operand { is_label: definition.kind == SymbolKind::Label, ..definition.value.into() },
        None => Operand::failed(Fault::Undefined(name.text), name.span),
    }
}

/// Whether a name is one of the words that ask about the program. Only one assembler reserves each, so the other's
/// programs may have a symbol of that name.
#[inline]
fn is_question(word: &Token, cursor: &Cursor, cx: &mut Context) -> bool {
    const WORDS: [Keyword; 3] = [Keyword::of(b"exist"), Keyword::of(b"defined"), Keyword::of(b"sizeof")];
    const NUL: Keyword = Keyword::of(b"nul");
    let has_operand = || matches!(cursor.peek_kind(), Some(Kind::Name | Kind::OpenParen));
    if word.keyword() == NUL {
        cx.names.find(word.text).is_none()
    } else {
        WORDS.contains(&word.keyword()) && has_operand()
    }
}

#[cold]
fn question<'s>(word: &Token<'s>, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<(Operand<'s>, bool)> {
    if word.is_word("sizeof") {
        let error = Diagnostic::error(word.span, format!("polyasm does not support {}", quoted(word.text)));
        return Err(error.help("subtract the label from one at the end"));
    }
    if word.is_word("nul") {
        let is_empty = cursor.take_rest().is_empty();
        return Ok((Value::of(truth(is_empty)).into(), true));
    }
    let has_parentheses = cursor.eat(Kind::OpenParen).is_some();
    let name = cursor.expect(Kind::Name, "a name")?;
    if has_parentheses {
        cursor.expect(Kind::CloseParen, "`)`")?;
    }
    let is_anywhere = word.is_word("exist");
    let found = if is_anywhere { cx.names.resolve(name.text) } else { cx.names.find_above(name.text) };
    if let Some((id, _)) = found {
        cx.names.note_mention(id, name.span);
    }
    let is_define = !is_anywhere && (cx.defines.note_use(name) || PREDEFINED.contains(&name.text));
    Ok((Value::of(truth(found.is_some() || is_define)).into(), !is_anywhere))
}

/// `$$`, or `$$name`.
fn page<'s>(sign: &Token<'s>, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Operand<'s>> {
    let name = cursor.peek().filter(|name| name.kind == Kind::Name && !name.is_spaced);
    if name.is_some() {
        cursor.advance();
    }
    let (page, is_guess) = match name {
        None => (cx.memory.page(), false),
        Some(name) => match cx.names.use_name(name) {
            Some(definition) => (definition.page, definition.value.is_guess),
            None => return Ok(Operand::failed(Fault::Undefined(name.text), name.span)),
        },
    };
    Ok(match page {
        Some(page) => Value { is_guess, ..Value::of(page.into()) }.into(),
        None => Operand::failed(Fault::Other("there are pages only in a `DEVICE`"), sign.span),
    })
}

#[cold]
pub fn undefined(name: &[u8], span: Span, cx: &Context) -> Diagnostic {
    if name[0].is_ascii_digit() {
        let side = if name.ends_with(b"f") || name.ends_with(b"F") { "below" } else { "above" };
        return Diagnostic::error(span, format!("there is no label for {} {side}", quoted(name))).of_undefined_name();
    }
    let error = Diagnostic::error(span, format!("{} is not defined", quoted(name))).of_undefined_name();
    if !cx.diagnostics.wants_hints() {
        return error;
    }
    let known = || cx.names.symbols.all.iter().filter(|symbol| symbol.place().is_some());
    let ending = if name[0] == b'.' { name.to_vec() } else { [b".", name].concat() };
    if let Some(namesake) = known().find(|symbol| symbol.name.ends_with(&ending)) {
        return error
            .help(format!("from here, that of another scope needs its full name, such as {}", quoted(namesake.name)));
    }
    if isa::is_register(Keyword::of(name)) && name.len() <= 3 {
        return error.help("a register cannot be part of a value");
    }
    let in_module = known().map(|symbol| symbol.name.strip_prefix(cx.names.module_path()).unwrap_or(symbol.name));
    let locals = known().filter_map(|symbol| Some(&symbol.name[symbol.tail? as usize..]));
    error.hint(near_name_fix(name, in_module.chain(locals)))
}
