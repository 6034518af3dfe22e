//! Audr32 as it runs, after the source of its original VM.

mod computer;
mod cpu;
mod devices;
mod flags;
mod memory;
mod operations;

pub use self::flags::RunFlags;

/// One instruction is one cycle.
const CYCLES_PER_SECOND: u64 = 25_000_000;
