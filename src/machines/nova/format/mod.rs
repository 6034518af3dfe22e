//! The Nova's files: the a.out, the paper tape, text for the virtual console, and a raw image of memory.

pub mod aout;
mod describe;
pub mod encode;
mod load;
mod tape;

pub use self::describe::describe;
pub use self::load::load;
