//! `STRUCT`, and the statements that store one.
//!
//! A structure is kept flat: the members of one that it holds are copied into it, between marks for the `{ }` that may
//! group their values.

use foldhash::HashMap;

use super::data;
use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::expression::{self, Bits, Value};
use crate::machines::z80::asm::classic::fields;
use crate::machines::z80::asm::classic::input::NameFilter;
use crate::machines::z80::asm::classic::memory::Fill;
use crate::machines::z80::asm::classic::names::{SymbolId, SymbolKind};
use crate::machines::z80::asm::classic::verbs::{Directive, PLAIN_BYTES, Verb};
use crate::object::Content;
use crate::source::{Diagnostic, Result, Span, counted, quoted};
use crate::syntax::{Cursor, Kind, Token};

const ANY_SIZE: std::ops::RangeInclusive<i64> = 0..=1 << 16;

#[derive(Clone)]
enum Member {
    /// With its bytes.
    Number(Vec<u8>),
    Text(Vec<u8>),
    /// It takes no value. Without a fill it is a gap.
    Space(usize, Option<u8>),
    GroupStart,
    GroupEnd,
}

impl Member {
    fn size(&self) -> usize {
        match self {
            Self::Number(bytes) | Self::Text(bytes) => bytes.len(),
            Self::Space(size, _) => *size,
            Self::GroupStart | Self::GroupEnd => 0,
        }
    }
}

struct Structure {
    name: SymbolId,
    span: Span,
    size: usize,
    members: Vec<Member>,
    /// With their offsets.
    labels: Vec<(Vec<u8>, usize)>,
}

impl Structure {
    fn add(&mut self, member: Member, cx: &mut Context) -> Result<()> {
        self.size += member.size();
        cx.spend(1 + member.size(), self.span)?;
        self.members.push(member);
        Ok(())
    }

    fn add_label(&mut self, name: Vec<u8>, offset: usize, span: Span, cx: &mut Context) -> Result<()> {
        cx.spend_on_text(name.len(), span)?;
        let id = cx.names.claim_member(self.name, &name);
        self.labels.push((name, offset));
        cx.define(id, Value::of(offset as i32), SymbolKind::Structure, None, span)
    }

    /// Its members, with the values of a statement in place of their defaults.
    fn with_values<'s>(&self, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Vec<Member>> {
        cx.spend(self.members.len() + self.size / 16, operands.previous().span)?;
        let mut members = self.members.clone();
        let is_all_grouped = closing_brace(operands.rest()).is_some_and(|end| end + 1 == operands.rest().len());
        if is_all_grouped {
            operands.advance();
        }
        // For each structure that is open, whether its values are in braces.
        let mut groups = vec![is_all_grouped];
        let last_group = members.iter().rposition(|member| matches!(member, Member::GroupStart | Member::Text(_)));
        for (index, member) in members.iter_mut().enumerate() {
            let has_value = !matches!(operands.peek_kind(), None | Some(Kind::Comma | Kind::CloseBrace));
            match member {
                // A brace belongs to the next member that takes one. Only after the last does it read memory.
                Member::Number(_) if operands.peek_kind() == Some(Kind::OpenBrace) && last_group > Some(index) => {
                    continue;
                }
                Member::Space(..) => continue,
                Member::GroupStart => {
                    groups.push(operands.eat(Kind::OpenBrace).is_some());
                    continue;
                }
                Member::GroupEnd => match groups.pop() {
                    Some(true) => close_group(operands)?,
                    _ => continue,
                },
                Member::Number(bytes) if has_value => *bytes = read_number(bytes.len(), operands, cx)?,
                Member::Text(bytes) if has_value => {
                    let text = read_text(bytes.len(), operands, cx)?;
                    bytes[..text.len()].copy_from_slice(&text);
                }
                Member::Number(_) | Member::Text(_) => {}
            }
            let is_after_group = operands.previous().kind == Kind::CloseBrace;
            if operands.eat(Kind::Comma).is_none()
                && !is_after_group
                && operands.peek_kind().is_some_and(|next| !matches!(next, Kind::OpenBrace | Kind::CloseBrace))
            {
                return Err(operands.expected("`,`"));
            }
        }
        if is_all_grouped {
            close_group(operands)?;
        }
        operands.peek().map_or(Ok(members), |extra| Err(extra_value(extra)))
    }
}

fn last_part(name: &[u8]) -> &[u8] {
    name.rsplit(|byte| matches!(byte, b'.' | b'@')).next().unwrap_or(name)
}

fn extra_value(value: &Token) -> Diagnostic {
    Diagnostic::error(value.span, "the structure has no member left for this value")
}

fn close_group(operands: &mut Cursor) -> Result<()> {
    match operands.peek() {
        Some(extra) if extra.kind != Kind::CloseBrace => Err(extra_value(extra)),
        _ => operands.expect(Kind::CloseBrace, "`}`").map(drop),
    }
}

fn read_number<'s>(size: usize, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Vec<u8>> {
    Ok(fields::read(fields::of_size(size), operands, cx)?[..size].to_vec())
}

/// A list in braces, of at most `size` bytes.
fn read_text<'s>(size: usize, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Vec<u8>> {
    let open = operands.expect(Kind::OpenBrace, "the bytes of a `TEXT`, in `{ }`")?;
    let bytes =
        if operands.peek_kind() == Some(Kind::CloseBrace) { Vec::new() } else { data::byte_list(operands, cx)? };
    let close = operands.expect(Kind::CloseBrace, "`}`")?;
    if bytes.len() > size {
        let message = format!("this has {}, and the member only {size}", counted(bytes.len() as u64, "byte"));
        return Err(Diagnostic::error(open.span.to(close.span), message));
    }
    Ok(bytes)
}

#[derive(Default)]
pub struct Structures<'s> {
    /// By full name.
    indices: HashMap<&'s [u8], usize>,
    /// Of the last part of each name.
    filter: NameFilter,
    all: Vec<Structure>,
    /// The one that is being defined.
    open: Option<Structure>,
}

impl<'s> Structures<'s> {
    #[inline]
    pub fn verb(&self, word: &Token, cx: &Context) -> Option<Verb> {
        if self.all.is_empty() || word.kind != Kind::Name || !self.filter.may_have(last_part(word.text)) {
            return None;
        }
        let module = cx.names.module_path();
        let in_module = if module.is_empty() { None } else { self.indices.get(&[module, word.text].concat()[..]) };
        let bare = word.text.strip_prefix(b"@").unwrap_or(word.text);
        in_module.or_else(|| self.indices.get(bare)).map(|&index| Verb::Structure(index))
    }

    /// The place of the one that is being defined.
    #[inline]
    pub fn opener(&self) -> Option<Span> {
        self.open.as_ref().map(|open| open.span)
    }

    pub fn open(&mut self, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
        let name = operands.expect(Kind::Name, "the structure's name")?;
        let id = cx.names.claim(name.text, true);
        let open =
            self.open.insert(Structure { name: id, span: name.span, size: 0, members: Vec::new(), labels: Vec::new() });
        match expression::read_optional(operands, ANY_SIZE, "the offset", cx)? {
            Some(offset) => open.add(Member::Space(offset, None), cx),
            None => Ok(()),
        }
    }

    /// Nothing if none is open.
    pub fn close(&mut self, cx: &mut Context<'s>) -> Option<Result<()>> {
        let structure @ Structure { name, span, size, .. } = self.open.take()?;
        self.filter.add(last_part(cx.names.symbols.all[name].name));
        self.indices.insert(cx.names.symbols.all[name].name, self.all.len());
        self.all.push(structure);
        Some(cx.define(name, Value::of(size as i32), SymbolKind::Structure, None, span))
    }

    /// Names the next member of the open structure.
    pub fn add_label(&mut self, name: &Token, cx: &mut Context) -> Result<()> {
        let open = self.open.as_mut().expect("a structure is open");
        open.add_label(name.text.to_vec(), open.size, name.span, cx)
    }

    /// Whether a statement in a structure goes on with the assembly, and makes no member.
    pub fn passes(verb: Verb) -> bool {
        use Directive::*;
        matches!(
            verb,
            Verb::Times
                | Verb::Macro { .. }
                | Verb::Directive(
                    Equate
                        | Assign
                        | If(_)
                        | ElseIf
                        | Else
                        | EndIf
                        | Repeat
                        | While
                        | ForEach
                        | EndBody
                        | ExitMacro
                        | EndStructure
                        | Define
                        | Undefine
                        | Include
                        | Assert
                        | Error
                        | Warning
                        | Display
                )
        )
    }

    pub fn add_member(
        &mut self,
        label: Option<&Token>,
        verb: Verb,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        let word = operands.previous();
        let open = self.open.as_mut().expect("a structure is open");
        let mut number = |size| if operands.is_at_end() { Ok(vec![0; size]) } else { read_number(size, operands, cx) };
        let member = match verb {
            Verb::Directive(PLAIN_BYTES) => Member::Number(number(1)?),
            Verb::Directive(Directive::Values(size)) => Member::Number(number(size.into())?),
            Verb::Directive(Directive::Space) => {
                let size = expression::read_within(operands, ANY_SIZE, "the size", cx)?;
                Member::Space(size, operands.eat(Kind::Comma).map(|_| fields::read_byte(operands, cx)).transpose()?)
            }
            Verb::Directive(Directive::Align) => {
                let (size, fill) = data::padding(open.size as i32, operands, cx)?;
                Member::Space(size, fill)
            }
            Verb::Directive(Directive::Text) => {
                let size = expression::read_within(operands, ANY_SIZE, "the size", cx)?;
                let mut text =
                    if operands.eat(Kind::Comma).is_some() { read_text(size, operands, cx)? } else { Vec::new() };
                text.resize(size, text.last().copied().unwrap_or(0));
                Member::Text(text)
            }
            Verb::Structure(index) => {
                let inner = &self.all[index];
                cx.names.note_mention(inner.name, word.span);
                if let Some(label) = label {
                    for (name, offset) in &inner.labels {
                        open.add_label([label.text, b".", name].concat(), open.size + offset, label.span, cx)?;
                    }
                }
                open.add(Member::GroupStart, cx)?;
                for member in inner.with_values(operands, cx)? {
                    open.add(member, cx)?;
                }
                Member::GroupEnd
            }
            _ => {
                let error =
                    Diagnostic::error(word.span, format!("{} makes no member of a structure", quoted(word.text)));
                return Err(error.note(open.span, "this one is open; `ENDS` closes it"));
            }
        };
        open.add(member, cx)
    }

    /// Stores one, or after `=` only makes its labels. `label` is claimed, and not yet defined.
    pub fn store(
        &self,
        index: usize,
        label: Option<(SymbolId, Span)>,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        let word = operands.previous();
        let structure = &self.all[index];
        cx.names.note_mention(structure.name, word.span);
        cx.names.symbols.all[structure.name].is_used = true;
        let elsewhere = operands.eat(Kind::Equal).map(|_| expression::read(operands, Bits::Word, cx)).transpose()?;
        let start = Value { is_address: true, ..elsewhere.unwrap_or(Value::of(cx.memory.address())) };
        if let Some((id, span)) = label {
            cx.define(id, start, SymbolKind::Label, cx.memory.page_at(start.number), span)?;
            for (name, offset) in &structure.labels {
                cx.spend(name.len(), span)?;
                let number = start.number.wrapping_add(*offset as i32);
                let member = cx.names.claim_member(id, name);
                cx.define(member, Value { number, ..start }, SymbolKind::Label, cx.memory.page_at(number), span)?;
            }
        }
        if elsewhere.is_some() {
            return Ok(());
        }
        for member in structure.with_values(operands, cx)? {
            match member {
                Member::Number(bytes) | Member::Text(bytes) => cx.memory.push(&bytes),
                Member::Space(size, Some(fill)) => data::copies(fill, size, word.span, cx)?,
                Member::Space(size, None) => {
                    cx.memory.commit(Fill::Bytes, Content::Data, word.span, &mut cx.diagnostics)?;
                    data::copies(0, size, word.span, cx)?;
                    cx.memory.commit(Fill::Gap, Content::Data, word.span, &mut cx.diagnostics)?;
                }
                Member::GroupStart | Member::GroupEnd => {}
            }
        }
        Ok(())
    }
}

/// How a token changes the depth of `{ }`.
pub fn brace_nesting(token: &Token) -> isize {
    isize::from(token.kind == Kind::OpenBrace) - isize::from(token.kind == Kind::CloseBrace)
}

/// The index of the `}` that closes a `{` at the start.
fn closing_brace(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += brace_nesting(token);
        depth <= 0
    });
    end.filter(|&end| end > 0)
}
