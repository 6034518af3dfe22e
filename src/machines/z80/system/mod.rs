//! The Z80 family as it runs: a [`cpu`], and a [`board`] round it.

mod board;
mod computer;
mod cpu;
mod flags;
mod loader;
#[cfg(test)]
mod tests;

pub use self::flags::RunFlags;
