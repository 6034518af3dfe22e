//! A module with all else that a z88dk object file holds. Assembling a source and reading a file both give one.

use std::borrow::Cow;

use bstr::ByteSlice;
use index_vec::IndexVec;

use super::placement::{Origin, Padding, Placement};
use crate::machines::z80::isa::{Class, Cpu, Usage};
use crate::object::{Expr, FragmentId, Location, Module, SectionId, Shape, SymbolId, Unit};
use crate::source::Span;
use crate::syntax::simd::length_before;

#[derive(Clone)]
pub struct Object<'s> {
    /// Each section is one fragment, with the same index. The unnamed section is the first.
    pub module: Module<'s>,
    pub details: Details<'s>,
}

/// All that the core's module has no place for.
#[derive(Clone)]
pub struct Details<'s> {
    pub name: Cow<'s, [u8]>,
    pub cpu: Cpu,
    pub swaps_ix_iy: bool,
    /// Its records are in the order of the source, and not yet section by section.
    pub is_from_source: bool,
    pub placements: IndexVec<SectionId, Placement>,
    /// The `ALIGN`s that hold only if the module starts at its origin. No file keeps them.
    pub paddings: Vec<Padding>,
    pub facts: IndexVec<SymbolId, Facts>,
    /// In a merged object, the module that each definition came from.
    pub homes: IndexVec<SymbolId, Cow<'s, [u8]>>,
    pub records: Vec<Record>,
    /// The [stored](Text::Stored) texts of the records, each with a zero after it.
    pub texts: Vec<u8>,
    /// The names that lines refer to.
    pub files: Vec<Cow<'s, [u8]>>,
}

pub const UNNAMED: SectionId = SectionId::from_raw_unchecked(0);

/// A place as an object stores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// An index into [`Details::files`].
    pub file: u32,
    pub number: i32,
}

/// What an object stores of a symbol, beside its name and its value.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// Constants belong to a section too.
    pub section: SectionId,
    pub line: Line,
    /// The file lists the symbol; as an extern, if it is undefined.
    pub is_stored: bool,
}

/// An expression that is left to the linker.
#[derive(Clone, Debug)]
pub struct Record {
    pub target: Target,
    pub section: SectionId,
    /// The value of `$`, less the address of the module's part of the section.
    pub statement: u32,
    /// The offset of the field.
    pub patch: u32,
    /// From the start of the statement to the end of the field.
    pub size: u32,
    pub expr: Expr,
    pub text: Text,
    pub line: Line,
    pub span: Span,
    /// No file keeps these two.
    pub usage: Usage,
    pub follows_c_line: bool,
}

/// How an object's file spells a record's expression. Most are one name, which needs no copy.
#[derive(Clone, Copy, Debug)]
pub enum Text {
    Name(SymbolId),
    NameInBrackets(SymbolId),
    /// Where it starts in [`Details::texts`].
    Stored(u32),
}

/// What gets the value of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Field(Class),
    Symbol(SymbolId),
}

pub fn location(section: SectionId, offset: u32) -> Location {
    Location { fragment: FragmentId::from_raw(section.raw()), offset }
}

pub fn section_of(location: Location) -> SectionId {
    SectionId::from_raw(location.fragment.raw())
}

impl<'s> Object<'s> {
    pub fn new(name: Cow<'s, [u8]>, cpu: Cpu, swaps_ix_iy: bool, wants_debug_info: bool) -> Self {
        let details = Details {
            name,
            cpu,
            swaps_ix_iy,
            is_from_source: false,
            placements: IndexVec::new(),
            paddings: Vec::new(),
            facts: IndexVec::new(),
            homes: IndexVec::new(),
            records: vec![],
            texts: vec![],
            files: vec![],
        };
        Self { module: Module::new(Unit::Byte, wants_debug_info), details }
    }

    pub fn add_section(&mut self, name: &'s [u8], span: Span) -> SectionId {
        let section = self.module.add_section(name);
        self.module.add_fragment(section, Shape::Fixed, span);
        self.details.placements.push(Placement { origin: Origin::Follows, alignment: 1, span })
    }

    #[inline(always)]
    pub fn emit(&mut self, section: SectionId, bytes: &[u8]) {
        self.module.emit(location(section, 0).fragment, bytes);
    }

    /// Emits the first `count` of `bytes` with no branch on `count`, which spares a large source 3% of its
    /// mispredictions.
    #[inline(always)]
    pub fn emit_first(&mut self, section: SectionId, bytes: [u8; 4], count: usize) {
        self.module.emit_first(location(section, 0).fragment, bytes, count);
    }

    pub fn names_in(&self, record: &Record) -> impl Iterator<Item = SymbolId> {
        self.module.exprs.nodes(record.expr).iter().filter_map(|node| node.symbol())
    }

    pub fn text_of(&self, record: &Record) -> Cow<'_, [u8]> {
        match record.text {
            Text::Name(symbol) => self.module.symbols[symbol].name.into(),
            Text::NameInBrackets(symbol) => [b"(", self.module.symbols[symbol].name, b")"].concat().into(),
            Text::Stored(start) => self.details.stored_text(start).into(),
        }
    }

    pub fn size(&self) -> u64 {
        self.module.sections.iter().map(|section| section.bytes.len() as u64).sum()
    }

    #[inline]
    pub fn size_of(&self, section: SectionId) -> u32 {
        self.module.sections[section].bytes.len() as u32
    }
}

impl<'s> Details<'s> {
    /// Gives the index by which a [`Line`] names the file.
    pub fn add_file(&mut self, name: Cow<'s, [u8]>) -> u32 {
        self.files.push(name);
        self.files.len() as u32 - 1
    }

    fn stored_text(&self, start: u32) -> &[u8] {
        let rest = &self.texts[start as usize..];
        &rest[..length_before(rest, &[0])]
    }

    /// Whether the record's expression is written with a `~`.
    pub fn has_complement(&self, record: &Record) -> bool {
        matches!(record.text, Text::Stored(start) if self.stored_text(start).contains(&b'~'))
    }

    /// Whether a C compiler wrote the record's statement. An object shows that only by the name of the file.
    pub fn is_compiled(&self, record: &Record) -> bool {
        let file = &self.files[record.line.file as usize];
        record.follows_c_line || (!self.is_from_source && (file.ends_with(b".c") || file.contains_str("::")))
    }

    pub fn add_text(&mut self, text: &[u8]) -> Text {
        self.write_text(|texts| texts.extend_from_slice(text))
    }

    /// Keeps what `write` adds to its argument.
    #[inline]
    pub fn write_text(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Text {
        let start = self.texts.len() as u32;
        write(&mut self.texts);
        self.texts.push(0);
        Text::Stored(start)
    }
}
