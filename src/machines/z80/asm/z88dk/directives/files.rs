//! The directives about files and their lines: `INCLUDE`, `BINARY`, `LINE`, `C_LINE`, `LSTON` and `LSTOFF`.

use bstr::ByteSlice;

use super::names::label_line;
use crate::machines::z80::asm::z88dk::context::{Context, STEPS_TO_KEEP};
use crate::machines::z80::asm::z88dk::input::{OpenFile, Preprocessor, Reader};
use crate::machines::z80::asm::z88dk::lexer::literal;
use crate::machines::z80::asm::z88dk::listing::Listing;
use crate::machines::z80::asm::z88dk::output::{Sections, Symbols};
use crate::machines::z80::asm::z88dk::statement::Parts;
use crate::object::Content;
use crate::source::{FileId, LineMark, Result, Sources, Span};
use crate::syntax::{Cursor, Kind};

/// Starts to read a source. `from` is the directive that includes it, if any.
pub fn open_source<'s>(
    file: FileId,
    from: Option<Span>,
    input: &mut Preprocessor<'_, 's>,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let length = input.reader.open_file(file, from, &input.text_macros, &mut symbols.object_mut().details, cx)?;
    symbols.expect_text(length);
    Ok(())
}

pub fn include<'s>(
    operands: Cursor,
    input: &mut Preprocessor<'_, 's>,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let (file, span) = named_file(operands, &mut input.reader)?;
    open_source(file, Some(span), input, symbols, cx)
}

pub fn binary(parts: &Parts, reader: &mut Reader, sections: &mut Sections, sources: &Sources) -> Result<()> {
    let (file, _) = named_file(parts.operands, reader)?;
    sections.start_statement();
    sections.emit(sources.bytes(file));
    sections.end_statement(parts.body, Content::Data, &mut reader.listing)
}

/// The file that the only operand names, and the span of the directive.
fn named_file(mut operands: Cursor, reader: &mut Reader) -> Result<(FileId, Span)> {
    let word = operands.previous();
    let name = operands.expect(Kind::String, "a file name in quotes")?;
    operands.finish()?;
    let span = word.span.to(name.span);
    Ok((reader.find_file(name.between_quotes(), span)?, span))
}

/// `LINE`, after which line numbers advance, or `C_LINE`.
pub fn mark_line<'s>(
    mut operands: Cursor<'_, 's>,
    advances: bool,
    file: &mut OpenFile,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let word = operands.previous();
    let line = literal(operands.expect(Kind::Number, "a line number")?);
    let name = match operands.eat(Kind::Comma) {
        Some(_) => Some(operands.expect(Kind::String, "a file name in quotes")?.between_quotes()),
        None => None,
    };
    operands.finish()?;
    let (path, name) = match name {
        Some(name) => (name.to_path_lossy().into_owned(), symbols.object_mut().details.add_file(name.into())),
        None => (cx.sources.marked_line(file.start()).0.to_owned(), cx.line().file),
    };
    cx.spend(path.as_os_str().len() + STEPS_TO_KEEP, operands.previous().span)?;
    file.renumber(LineMark { path, line, advances }, name, cx);
    if cx.options.labels_lines && cx.is_in_c_source() {
        label_line("C", word.span, symbols, cx);
    }
    Ok(())
}

/// `LSTON` and `LSTOFF`.
pub fn switch_listing(operands: Cursor, is_on: bool, listing: &mut Option<Listing>) -> Result<()> {
    operands.finish()?;
    if let Some(listing) = listing {
        listing.switch(is_on);
    }
    Ok(())
}
