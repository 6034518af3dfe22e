//! One z80asm source to an object.
//!
//! The source is read once. The reader cuts it into statements, and each is expanded and assembled before the next
//! is looked at, so that conditions and macros see exactly the symbols above them. A statement's size is known at
//! once. An operand that is not yet known becomes a record, which `finish` patches or leaves to the linker.

mod advice;
mod brackets;
mod conditions;
mod counters;
mod data;
mod defl;
mod devices;
mod directive;
mod finish;
mod float;
mod groups;
mod hash_lines;
mod headers;
mod hops;
mod instruction;
mod known_lines;
mod listing;
mod macro_table;
mod macros;
mod offsets;
mod reader;
mod repeats;
mod sections;
mod spellings;
mod statement;
mod sums;
mod symbols;
mod text_macros;
mod text_values;
mod values;

use std::borrow::Cow;
use std::path::PathBuf;

use self::conditions::Conditions;
use self::counters::Counters;
pub use self::counters::Relay;
pub use self::directive::DIRECTIVES;
use self::groups::Group;
pub use self::headers::Headers;
use self::hops::Hops;
use self::known_lines::KnownLines;
use self::listing::Listing;
pub use self::listing::ListingStyle;
use self::macro_table::MacroTable;
use self::macros::Macro;
use self::reader::Reader;
use self::sections::Sections;
use self::spellings::Spellings;
use self::symbols::Symbols;
use self::text_macros::TextMacros;
use self::values::Values;
use super::float::FloatFormat;
use super::isa::{Cpu, Mode, Searches};
use super::object::Object;
use crate::source::{ChainId, Diagnostics, FileId, Result, Sources, Span};
use crate::target::Define;

/// What the command line says to every source.
#[derive(Clone, Debug)]
pub struct Options {
    pub mode: Mode,
    /// The object says so if IX and IY are swapped.
    pub marks_swap: bool,
    pub defines: Vec<Define>,
    pub include_path: Vec<PathBuf>,
    pub filler: u8,
    pub float_format: FloatFormat,
    pub folds_case: bool,
    pub has_raw_strings: bool,
    /// Add a label for each source line, for debuggers.
    pub labels_lines: bool,
    pub listing: Option<ListingStyle>,
    pub wants_debug_info: bool,
    /// That of the unnamed section, if the command line gives one to a link or a merge.
    pub origin: Option<u32>,
}

impl Options {
    pub fn new(cpu: Cpu) -> Self {
        Self {
            mode: Mode::new(cpu),
            marks_swap: false,
            defines: Vec::new(),
            include_path: Vec::new(),
            filler: 0,
            float_format: FloatFormat::DEFAULT,
            folds_case: false,
            has_raw_strings: false,
            labels_lines: false,
            listing: None,
            wants_debug_info: false,
            origin: None,
        }
    }
}

pub struct Assembled<'s> {
    /// After an error it is good only for debug information.
    pub object: Object<'s>,
    pub listing: Option<Vec<u8>>,
    pub diagnostics: Diagnostics<'s>,
}

struct Assembler<'a, 's> {
    options: &'a Options,
    sources: &'s Sources,
    diagnostics: Diagnostics<'s>,
    counters: Counters<'a>,
    headers: &'a Headers<'s>,
    object: Object<'s>,
    mode: Mode,
    float_format: FloatFormat,
    reader: Reader<'s>,
    conditions: Conditions,
    searches: Searches,
    known_lines: KnownLines<'s>,
    macros: MacroTable<'s, Macro<'s>>,
    /// What their bodies weigh together.
    macros_weight: usize,
    text_macros: TextMacros<'s>,
    symbols: Symbols<'s>,
    sections: Sections<'s>,
    values: Values,
    hops: Hops,
    spellings: Spellings<'s>,
    /// The open `DEFGROUP` or `DEFVARS`.
    group: Option<Group>,
    listing: Option<Listing<'s>>,
}

/// One source of a call.
#[derive(Clone, Copy)]
pub struct Source {
    pub file: FileId,
    /// No input comes before it, so its bytes stand at [`Options::origin`].
    pub is_first: bool,
}

pub fn assemble<'s>(
    source: Source,
    options: &Options,
    counters: Counters,
    headers: &Headers<'s>,
    diagnostics: Diagnostics<'s>,
) -> Assembled<'s> {
    let mut assembler = Assembler::new(source, options, counters, headers, diagnostics);
    assembler.read_source(source.file);
    // Hardly a source names a value like a register. Watching every operand of all the others would cost more than
    // reading those few again.
    let names = assembler.names_like_registers();
    if !names.is_empty() {
        let diagnostics = assembler.diagnostics.fork();
        assembler = Assembler::new(source, options, assembler.counters.rewound(), headers, diagnostics);
        assembler.spellings.watch_registers(names);
        assembler.read_source(source.file);
    }
    assembler.finish()
}

/// One of our own routines.
pub fn assemble_built_in<'s>(
    name: &str,
    source: &str,
    cpu: Cpu,
    swaps_ix_iy: bool,
    sources: &'s Sources,
) -> Object<'s> {
    let options =
        Options { marks_swap: swaps_ix_iy, mode: Mode { swaps_ix_iy, ..Mode::new(cpu) }, ..Options::new(cpu) };
    let relay = Relay::default();
    let source = Source { file: sources.add_text(name, source), is_first: false };
    let assembled = assemble(source, &options, relay.counters(0), &Headers::default(), Diagnostics::new(sources));
    assert!(!assembled.diagnostics.has_unnamed_errors(), "{name} does not assemble for {}", cpu.name());
    assembled.object
}

impl<'a, 's> Assembler<'a, 's> {
    fn new(
        source: Source,
        options: &'a Options,
        counters: Counters<'a>,
        headers: &'a Headers<'s>,
        diagnostics: Diagnostics<'s>,
    ) -> Self {
        let sources = diagnostics.sources();
        let name = sources.path(source.file).file_stem().unwrap_or_default().as_encoded_bytes();
        let mut object =
            Object::new(Cow::Borrowed(name), options.mode.cpu, options.marks_swap, options.wants_debug_info);
        object.details.is_from_source = true;
        object.add_section(b"", Span::start_of(source.file, ChainId::ROOT));
        Self {
            options,
            sources,
            diagnostics,
            counters,
            headers,
            object,
            mode: options.mode,
            float_format: options.float_format,
            reader: Reader::new(sources, &options.include_path),
            conditions: Conditions::default(),
            searches: Searches::default(),
            known_lines: KnownLines::default(),
            macros: MacroTable::default(),
            macros_weight: 0,
            text_macros: TextMacros::default(),
            symbols: Symbols::default(),
            sections: Sections::new(options.mode.cpu, options.origin.filter(|_| source.is_first)),
            values: Values::default(),
            hops: Hops::new(options.mode),
            spellings: Spellings::default(),
            group: None,
            listing: options.listing.map(Listing::new),
        }
    }

    fn read_source(&mut self, file: FileId) {
        let opened = self.open_file(file, None);
        if self.diagnostics.report(opened).is_none() {
            return;
        }
        self.predefine(file);
        self.read_all();
        if let Some(Err(too_long)) = self.listing.as_ref().map(|listing| listing.check_size(self.sources.path(file))) {
            self.diagnostics.push(too_long);
            self.listing = None;
        }
    }

    /// What any kind of statement may pile up.
    #[inline]
    fn check_growth(&self, span: Span) -> Result<()> {
        self.diagnostics.check_count(span)?;
        self.text_macros.check_size(span)?;
        self.object.module.check_notes(span)
    }

    fn read_all(&mut self) {
        let mut statement = Vec::new();
        loop {
            self.pass_known_lines();
            let outcome = match self.next_statement(&mut statement) {
                Ok(true) => self.check_growth(statement[0].span).and_then(|()| self.statement(&mut statement)),
                Ok(false) => return,
                Err(error) => Err(error),
            };
            if let Err(error) = outcome {
                let is_fatal = error.is_fatal;
                self.report_in(&statement, error);
                if is_fatal {
                    return;
                }
            }
        }
    }
}
