//! One source in the dialect of z88dk's z80asm, to an object.
//!
//! The source is read once. It is cut into statements, and each is expanded and assembled before the next is looked at,
//! so that conditions and macros see exactly the symbols above them. A statement's size is known at once. An operand
//! that is not yet known becomes a record, which is patched at the end or left to the linker.
//!
//! Each part uses only those before it:
//!
//! - `lexer`, `expression`, `directive` and `statement` are the syntax, and keep no state.
//! - `context` has the settings, the current line and the messages. Nearly every function takes it, as `cx`.
//! - `output` builds the object, in four layers: sections, symbols, values and fields.
//! - `input` gives the statements: the stack of files and expansions, and the macros.
//! - `lints`, `directives` and `instruction` deal with single statements, and `finish` with the end of the source.
//! - `known_lines` spares most of that work for statements like those that have gone before.
//! - `assembler` owns all of them, and is the loop.
//!
//! A plain statement passes through most of those parts. The small functions on its way are `#[inline(always)]`, which
//! saves it nearly a tenth of its instructions.

mod assembler;
mod context;
mod counters;
mod directive;
mod directives;
mod expression;
mod finish;
mod input;
mod instruction;
mod known_lines;
mod lexer;
mod lints;
mod listing;
pub mod m4;
mod options;
mod output;
mod statement;
mod text_uses;
mod vocabulary;

use self::assembler::Assembler;
pub use self::assembler::Source;
use self::context::Context;
use self::counters::Counters;
pub use self::counters::Relay;
pub use self::expression::{GRAMMAR, rename};
pub use self::finish::Assembled;
pub use self::input::Shared;
pub use self::lexer::{Lexer, is_name, literal};
pub use self::listing::ListingStyle;
pub use self::options::Options;
pub use self::vocabulary::vocabulary;
use crate::machines::z80::isa::{Cpu, Mode};
use crate::machines::z80::object::Object;
use crate::source::{Diagnostics, Sources};

pub fn assemble<'s>(
    source: Source,
    options: &Options,
    counters: Counters,
    shared: &Shared<'s>,
    diagnostics: Diagnostics<'s>,
) -> Assembled<'s> {
    Assembler::run(source, Context::new(options, diagnostics), counters, shared)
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
    let assembled =
        assemble(source, &options, relay.counters(0), &Shared::new(sources.host()), Diagnostics::new(sources));
    assert!(!assembled.diagnostics.has_unnamed_errors(), "{name} does not assemble for {}", cpu.name());
    assembled.object
}

pub fn is_directive(word: crate::syntax::Keyword) -> bool {
    directive::DIRECTIVES.get(word).is_some()
}
