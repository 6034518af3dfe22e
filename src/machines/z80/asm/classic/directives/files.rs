//! `INCLUDE` and `INCBIN`, and the names of files.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::machines::z80::asm::classic::context::{BYTES_PER_STEP, Context, STEPS_OF_KEEPING};
use crate::machines::z80::asm::classic::expression::{self, Bits, strings};
use crate::machines::z80::asm::classic::input::{Body, Inputs, Reading, Texts};
use crate::source::{Diagnostic, FileId, Folder, Includes, Result, Sources, Span, Via, counted, quoted};
use crate::syntax::{Cursor, Kind, span_of, spell};

const BESIDE_FIRST: &[Folder] = &[Folder::Includer, Folder::IncludePath, Folder::Current];
const BESIDE_LAST: &[Folder] = &[Folder::IncludePath, Folder::Current, Folder::Includer];

pub struct FileName {
    pub name: Vec<u8>,
    pub span: Span,
    is_angled: bool,
}

impl FileName {
    pub fn of(name: Vec<u8>, span: Span) -> Self {
        Self { name, span, is_angled: false }
    }

    /// The name with `/` for each `\`.
    pub fn with_slashes(&self) -> Vec<u8> {
        self.name.replace("\\", "/")
    }
}

/// In quotes with no escapes, in `< >`, or bare.
pub fn read_name(operands: &mut Cursor) -> Result<FileName> {
    let start = *operands;
    let first = operands
        .peek()
        .filter(|first| first.kind != Kind::Comma)
        .ok_or_else(|| operands.expected("the name of a file"))?;
    operands.advance();
    let is_angled = first.kind == Kind::Less;
    let name = if first.kind == Kind::String {
        strings::inside(first).to_vec()
    } else if is_angled {
        operands.skip_to(Kind::Greater);
        let name = spell(&operands.since(start)[1..]);
        operands.expect(Kind::Greater, "`>`")?;
        name
    } else if matches!(first.text, b"\"" | b"'") {
        return Err(first.unexpected(""));
    } else {
        while operands.peek().is_some_and(|next| !next.is_spaced && next.kind != Kind::Comma) {
            operands.advance();
        }
        spell(operands.since(start))
    };
    let span = span_of(operands.since(start));
    if name.is_empty() {
        Err(Diagnostic::error(span, "the file's name is empty"))
    } else {
        Ok(FileName { name, span, is_angled })
    }
}

pub struct Files<'s> {
    includes: Includes<'s>,
    pub texts: Texts<'s>,
    /// Names that seem undefined may be in a file that was not found.
    pub has_missed_one: bool,
}

impl<'s> Files<'s> {
    pub fn new(sources: &'s Sources, include_path: &[PathBuf], texts: Texts<'s>) -> Self {
        Self { includes: Includes::new(sources, BESIDE_FIRST, include_path), texts, has_missed_one: false }
    }

    /// A missing file does not end the pass, since a later one may not come this way.
    fn find(&mut self, name: &FileName, cx: &mut Context) -> Result<FileId> {
        cx.spend(8 * STEPS_OF_KEEPING, name.span)?;
        let order = if name.is_angled { BESIDE_LAST } else { BESIDE_FIRST };
        self.includes.find_as_on_windows(&name.name, name.span, order).map_err(|error| {
            cx.report(error);
            Diagnostic::already_reported()
        })
    }

    pub fn include(
        &mut self,
        operands: &mut Cursor<'_, 's>,
        inputs: &mut Inputs<'s>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        let word = operands.previous();
        let name = read_name(operands)?;
        operands.finish()?;
        let file = self.find(&name, cx).inspect_err(|_| self.has_missed_one = true)?;
        let body = Body::whole(self.texts.get(file, cx.sources)?, inputs.current().body.arguments.clone());
        let chain = cx.sources.chains.extend(Via::Include(word.span));
        inputs
            .enter(body, Reading::File, chain, word, cx)
            .map_err(|error| error.help(format!("{} may include itself", quoted(&name.name))))
    }

    pub fn include_binary(&mut self, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
        let name = read_name(operands)?;
        let mut bytes = cx.sources.bytes(self.find(&name, cx)?);
        if let Some(offset) = read_distance(bytes.len(), "the offset", operands, cx)? {
            bytes = &bytes[offset..];
        }
        if let Some(length) = read_distance(bytes.len(), "the length", operands, cx)? {
            bytes = &bytes[..length];
        }
        cx.spend(bytes.len() / BYTES_PER_STEP, name.span)?;
        cx.memory.push(bytes);
        Ok(())
    }
}

/// A distance within `size` bytes, if one is given. A negative one counts from their end.
fn read_distance<'s>(
    size: usize,
    what: &str,
    operands: &mut Cursor<'_, 's>,
    cx: &mut Context<'s>,
) -> Result<Option<usize>> {
    if operands.eat(Kind::Comma).is_none() || operands.peek_kind() == Some(Kind::Comma) {
        return Ok(None);
    }
    let start = *operands;
    let value = expression::read(operands, Bits::Word, cx)?;
    let Some(rest) = size.checked_sub(value.number.unsigned_abs() as usize) else {
        let message =
            format!("{what} is {}, and the file has only {} there", value.number, counted(size as u64, "byte"));
        return Err(value.blame(Diagnostic::error(span_of(operands.since(start)), message)));
    };
    Ok(Some(if value.number < 0 { rest } else { size - rest }))
}
