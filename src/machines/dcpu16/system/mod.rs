//! The DCPU-16 1.7 as it runs, with its standard devices.

mod alu;
mod computer;
mod cpu;
mod devices;
mod execute;
mod flags;
#[cfg(test)]
mod tests;

pub use self::flags::RunFlags;

const CYCLES_PER_SECOND: u64 = 100_000;
