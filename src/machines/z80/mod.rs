//! The Z80 family, as z88dk's z80asm knows it.

mod alignment;
mod asm;
mod batch;
mod build;
mod checks;
mod consolidate;
mod decoder;
mod expression;
mod fields;
mod float;
mod format;
mod isa;
mod lexer;
mod link;
pub mod m4;
mod object;
mod order;
pub mod paths;
mod range;
mod section_table;
mod symbol_files;
mod symbol_table;
mod vocabulary;

pub use self::asm::{ListingStyle, Options};
pub use self::batch::{Batch, Goal, Input, Made, SourceFiles};
pub use self::build::Flags;
pub use self::float::FloatFormat;
pub use self::format::{Binary, Library};
pub use self::isa::Cpu;
pub use self::lexer::is_name;
pub use self::link::{LinkOptions, Placing, Reports};
use crate::target::{Encoding, Format, Target};

const RAW: Format = Format::new("raw", "bin", Encoding::Banks(format::binaries));
const OBJECT: Format = Format::new("obj", "o", Encoding::Object).unreadable();
const LIBRARY: Format = Format::new("lib", "lib", Encoding::Library).unreadable();

pub const TARGET: Target = Target {
    name: "z80",
    description: "The Z80 and its relatives; replaces z88dk's z80asm",
    cpus: Cpu::NAMES,
    formats: &[RAW, OBJECT, LIBRARY],
    source_endings: &["z80"],
    checks: checks::ALL,
    load: decoder::load,
    describe: Some(format::describe),
};

/// The start of the names of a compiler's debugging records, which it may define more than once.
const DEBUG_RECORD: &[u8] = b"__CDBINFO__";

/// The most bytes in one section.
fn section_limit(cpu: Cpu) -> u32 {
    if cpu.is_adl() { 1 << 24 } else { 1 << 16 }
}

fn section_overflow(name: &[u8], size: u64, limit: u32) -> String {
    format!(
        "{} has {size} bytes, which is {} more than the most, {limit}",
        object::describe(name),
        size - u64::from(limit)
    )
}

/// An address as a message shows it.
fn hex(address: i64) -> String {
    format!("{}${:04X}", if address < 0 { "-" } else { "" }, address.unsigned_abs())
}
