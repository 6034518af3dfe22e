//! The directives that save files. They only make the bytes: the linker judges the names, and the host writes them.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::files::{FileName, read_name};
use super::nex::NexFile;
use super::placement::{device_for, read_page};
use crate::host::normalised;
use crate::machines::z80::asm::classic::context::{BYTES_PER_STEP, Context};
use crate::machines::z80::asm::classic::expression::{read_optional, read_within, strings};
use crate::machines::z80::asm::classic::memory::{Device, Family, Fill, Record};
use crate::machines::z80::asm::classic::verbs::Save;
use crate::machines::z80::format::snapshot::{PAGES_128, Snapshot};
use crate::machines::z80::format::spectrum::{MEMORY, RAM_START};
use crate::machines::z80::format::{amsdos, tape};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, Span, counted, quoted};
use crate::syntax::{Cursor, Kind, Token};

const FILES: Limit = Limit { max: 10_000, unit: "files that a source saves" };
const SAVED_BYTES: Limit = Limit { max: 256 << 20, unit: "bytes that a source saves" };
pub const ANY_WORD: RangeInclusive<i64> = 0..=0xffff;
pub const ANY_BYTE: RangeInclusive<i64> = 0..=0xff;

pub struct SavedFile {
    /// With `/` between its parts.
    pub name: Vec<u8>,
    pub span: Span,
    pub bytes: Vec<u8>,
}

/// The files so far.
#[derive(Default)]
pub struct SavedFiles {
    pub files: Vec<SavedFile>,
    indices: HashMap<Vec<u8>, usize>,
    total_size: u64,
}

impl SavedFiles {
    pub fn append(&mut self, name: &FileName, bytes: &[u8]) -> Result<()> {
        let index = self.index_of(name)?;
        SAVED_BYTES.spend(&mut self.total_size, bytes.len() as u64, name.span)?;
        self.files[index].bytes.extend(bytes);
        Ok(())
    }

    pub fn replace(&mut self, name: &FileName, bytes: &[u8]) -> Result<()> {
        let index = self.index_of(name)?;
        self.files[index].bytes.clear();
        self.append(name, bytes)
    }

    /// A new name starts an empty file.
    fn index_of(&mut self, name: &FileName) -> Result<usize> {
        let spelling = name.with_slashes();
        let index = *self.indices.entry(normalised(&spelling).into_owned()).or_insert(self.files.len());
        if index == self.files.len() {
            FILES.check(index as u64 + 1, name.span)?;
            self.files.push(SavedFile { name: spelling, span: name.span, bytes: Vec::new() });
        }
        Ok(index)
    }
}

#[derive(Default)]
pub struct Saves {
    pub saved: SavedFiles,
    pub has_saved_code: bool,
    /// That of the last snapshot or `.nex` file, or of a tape with a loader.
    pub entry: Option<u16>,
    /// `CSPECTMAP` is written from the final symbols.
    pub cspect_map: Option<(Option<FileName>, Span)>,
    /// The file of `OUTPUT`, and where its bytes start in the stream.
    output: Option<(FileName, usize)>,
    output_size: Option<(usize, Span)>,
    nex: Option<NexFile>,
}

/// What a save needs to know of the whole program.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// That of `END`, from the pass before.
    pub entry: Option<u16>,
    pub filler: u8,
}

impl Saves {
    pub fn read<'s>(
        &mut self,
        save: Save,
        around: Surroundings,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        let word = operands.previous();
        match save {
            Save::Output => self.open_output(operands, cx)?,
            Save::EndOutput => self.close_output(cx)?,
            Save::Size => {
                let size = read_within(operands, 0..=SAVED_BYTES.max as i64, "the size", cx)?;
                self.output_size = Some((size, word.span));
            }
            Save::CspectMap => {
                need_device(word, cx)?;
                let name = if operands.is_at_end() { None } else { Some(read_name(operands)?) };
                self.cspect_map = Some((name, word.span));
            }
            Save::EmptyTape => {
                need_device(word, cx)?;
                self.saved.replace(&read_name(operands)?, &[])?;
            }
            Save::Nex => {
                self.start_saving_code(word, cx)?;
                let entry = NexFile::read(&mut self.nex, around.entry, &mut self.saved, operands, cx)?;
                self.entry = entry.or(self.entry);
            }
            Save::Binary | Save::Pages | Save::Amsdos | Save::Tape | Save::Snapshot => {
                self.start_saving_code(word, cx)?;
                let name = read_name(operands)?;
                let bytes = match save {
                    Save::Binary => binary(word, operands, cx)?,
                    Save::Pages => pages(word, operands, cx)?,
                    Save::Amsdos => with_amsdos_header(word, operands, cx)?,
                    Save::Snapshot => self.read_snapshot(word, around, operands, cx)?,
                    _ => match tape_blocks(word, operands, cx)? {
                        Some(blocks) => return self.saved.append(&name, &blocks),
                        None => self.tape_with_loader(word, &name, around, operands, cx)?,
                    },
                };
                self.saved.replace(&name, &bytes)?;
            }
        }
        Ok(())
    }

    fn start_saving_code(&mut self, word: &Token, cx: &mut Context) -> Result<()> {
        need_device(word, cx)?;
        self.has_saved_code = true;
        cx.memory.note_save();
        Ok(())
    }

    fn tape_with_loader<'s>(
        &mut self,
        word: &Token,
        name: &FileName,
        around: Surroundings,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<Vec<u8>> {
        self.entry = read_entry(around, operands, cx)?;
        cx.spend(cx.memory.record.runs.len() + cx.memory.record.stream.len() / BYTES_PER_STEP, word.span)?;
        let image = cx.memory.record.image(around.filler);
        let path = name.with_slashes();
        tape::with_loader(&image, self.entry, &path.to_path_lossy()).map_err(|error| error.or_at(word.span))
    }

    fn read_snapshot<'s>(
        &mut self,
        word: &Token,
        around: Surroundings,
        operands: &mut Cursor<'_, 's>,
        cx: &mut Context<'s>,
    ) -> Result<Vec<u8>> {
        self.entry = read_entry(around, operands, cx)?;
        let entry = self.entry.ok_or_else(|| operands.expected("`,` and the entry").help("`END` may give it too"))?;
        cx.spend(cx.memory.record.runs.len(), word.span)?;
        let device = cx.memory.device().expect("it has been asked for");
        snapshot(device, &cx.memory.record, entry, word.span, &mut cx.diagnostics)
    }

    fn open_output(&mut self, operands: &mut Cursor, cx: &mut Context) -> Result<()> {
        if self.output.is_some() {
            self.close_output(cx)?;
        }
        let name = read_name(operands)?;
        let mode = operands.eat(Kind::Comma).map(|_| operands.expect(Kind::Name, "`t` or `a`")).transpose()?;
        match mode.filter(|mode| !mode.is_word("t")) {
            None => self.saved.replace(&name, &[])?,
            Some(mode) if mode.is_word("a") => self.saved.append(&name, &[])?,
            Some(mode) => {
                let message = format!("polyasm does not support the mode {}", quoted(mode.text));
                return Err(Diagnostic::error(mode.span, message));
            }
        }
        self.has_saved_code = true;
        self.output = Some((name, cx.memory.record.stream.len()));
        cx.memory.set_in_output(true);
        Ok(())
    }

    pub fn has_open_output(&self) -> bool {
        self.output.is_some()
    }

    fn close_output(&mut self, cx: &mut Context) -> Result<()> {
        let size = self.output_size.take();
        let Some((name, start)) = self.output.take() else {
            return size.map_or(Ok(()), |(_, span)| Err(Diagnostic::error(span, "there is no `OUTPUT` file to pad")));
        };
        cx.memory.set_in_output(false);
        let bytes = &cx.memory.record.stream[start..];
        self.saved.append(&name, bytes)?;
        let Some((size, span)) = size else { return Ok(()) };
        let Some(padding) = size.checked_sub(bytes.len()) else {
            let message = format!(
                "{} has {}, which is {} too many",
                quoted(&name.name),
                counted(bytes.len() as u64, "byte"),
                bytes.len() - size
            );
            return Err(Diagnostic::error(span, message));
        };
        self.saved.append(&name, &vec![0; padding])
    }

    /// At the end of the source.
    pub fn close_all(&mut self, cx: &mut Context) -> Result<()> {
        self.nex.take().map_or(Ok(()), |nex| nex.close(&mut self.saved))?;
        self.close_output(cx)
    }
}

/// Also pays for a copy of the memory that is mapped.
fn need_device(word: &Token, cx: &mut Context) -> Result<()> {
    device_for(word, cx)?;
    cx.spend(MEMORY / BYTES_PER_STEP, word.span)
}

fn read_entry<'s>(around: Surroundings, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Option<u16>> {
    Ok(read_optional(operands, ANY_WORD, "the entry", cx)?.map(|entry| entry as u16).or(around.entry))
}

fn read_next<'s>(
    range: RangeInclusive<i64>,
    what: &str,
    operands: &mut Cursor<'_, 's>,
    cx: &mut Context<'s>,
) -> Result<usize> {
    operands.expect(Kind::Comma, &format!("`,` and {what}"))?;
    read_within(operands, range, what, cx)
}

/// A start and a length of at most `longest`. Gives the start, and the bytes that are mapped there.
fn read_stretch<'s>(
    word: &Token,
    longest: usize,
    operands: &mut Cursor<'_, 's>,
    cx: &mut Context<'s>,
) -> Result<(u16, Vec<u8>)> {
    let start = read_next(ANY_WORD, "the start", operands, cx)?;
    let length = read_next(0..=longest.min(MEMORY - start) as i64, "the length", operands, cx)?;
    Ok((start as u16, device_for(word, cx)?.mapped()[start..][..length].to_vec()))
}

fn binary<'s>(word: &Token, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Vec<u8>> {
    let start = read_next(ANY_WORD, "the start", operands, cx)?;
    let length = read_optional(operands, 0..=MEMORY as i64, "the length", cx)?;
    // As in sjasmplus, it stops at the end of memory.
    let end = length.map_or(MEMORY, |length| MEMORY.min(start + length));
    Ok(device_for(word, cx)?.mapped()[start..end].to_vec())
}

fn pages<'s>(word: &Token, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Vec<u8>> {
    operands.expect(Kind::Comma, "`,` and the page")?;
    let page = read_page(word, 1, operands, cx)?;
    let device = device_for(word, cx)?;
    let size = device.bytes.len() as i64;
    let base = i64::from(page) * device.model().page_size() as i64;
    let start = base as usize + read_next(0..=size - base, "the offset", operands, cx)?;
    let length = read_next(0..=size - start as i64, "the length", operands, cx)?;
    Ok(device_for(word, cx)?.bytes[start..][..length].to_vec())
}

fn with_amsdos_header<'s>(word: &Token, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Vec<u8>> {
    let (start, bytes) = read_stretch(word, u16::MAX.into(), operands, cx)?;
    let entry = read_optional(operands, ANY_WORD, "the entry", cx)?.unwrap_or(0);
    let kind = read_optional(operands, ANY_BYTE, "the type", cx)?.map_or(amsdos::BINARY, |kind| kind as u8);
    Ok(amsdos::with_header(&bytes, start, entry as u16, kind))
}

/// Nothing if no type of block is named.
fn tape_blocks<'s>(word: &Token, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Option<Vec<u8>>> {
    let [_, kind, Token { kind: Kind::Comma, .. }, ..] = operands.rest() else { return Ok(None) };
    operands.expect(Kind::Comma, "`,`")?;
    operands.advance();
    let mut blocks = Vec::new();
    if kind.is_word("headless") {
        let (_, bytes) = read_stretch(word, tape::LONGEST_BLOCK, operands, cx)?;
        let flag = read_optional(operands, ANY_BYTE, "the flag", cx)?.map_or(tape::DATA_FLAG, |flag| flag as u8);
        tape::add_block(&mut blocks, flag, &bytes);
        return Ok(Some(blocks));
    }
    if !kind.is_word("code") && !kind.is_word("basic") {
        let error = Diagnostic::error(kind.span, format!("polyasm does not support the type {}", quoted(kind.text)));
        return Err(error.help("it has `CODE`, `BASIC` and `HEADLESS`"));
    }
    operands.advance();
    let name = match operands.eat(Kind::String) {
        Some(string) => strings::bytes_of(string, cx),
        None => read_name(operands)?.name,
    };
    let (start, bytes) = read_stretch(word, tape::LONGEST_BLOCK, operands, cx)?;
    let (kind, mut words) = match kind.is_word("code") {
        true => (tape::Kind::Code, [start, tape::UNUSED]),
        false => (tape::Kind::Basic, [tape::UNUSED, bytes.len() as u16]),
    };
    for field in &mut words {
        if let Some(given) = read_optional(operands, ANY_WORD, "a word of the header", cx)? {
            *field = given as u16;
        }
    }
    tape::add_file(&mut blocks, kind, &name, words, &bytes);
    Ok(Some(blocks))
}

/// The device as it is now.
pub fn snapshot(
    device: &Device,
    record: &Record,
    entry: u16,
    span: Span,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>> {
    let snapshot = Snapshot { entry, ramtop: device.choice.ramtop, place: span.into() };
    let top = device.page_at(u16::MAX).into();
    match device.model().family {
        Family::Spectrum48 => {
            let screen = device.page_at(RAM_START as u16);
            let mut places = record.runs.iter().filter(|run| run.fill == Fill::Bytes).filter_map(|run| run.paged);
            let has_picture =
                places.any(|paged| paged.model == device.model() && paged.page == screen && paged.offset < 2);
            Ok(snapshot.of_48k(device.mapped(), has_picture, diagnostics))
        }
        Family::Spectrum128 if top < PAGES_128 => {
            Ok(snapshot.of_128k(std::array::from_fn(|page| device.page(page)), top, diagnostics))
        }
        Family::Spectrum128 => {
            Err(Diagnostic::error(span, format!("a snapshot holds pages 0 to 7, and page {top} is mapped")))
        }
        Family::Next | Family::Other => Err(Diagnostic::error(
            span,
            format!("a snapshot holds a ZX Spectrum 48 or 128, and no `{}`", device.model().name),
        )),
    }
}
