//! The Nova as it runs, with a teletype, paper tape and a clock. SimH's `dgnova` is the reference.

mod computer;
mod cpu;
mod devices;
mod extended;
mod flags;

pub use self::flags::RunFlags;

/// One instruction is one cycle.
const CYCLES_PER_SECOND: u64 = 1_000_000;
