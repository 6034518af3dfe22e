//! The Nova's files: the a.out, the paper tape, text for the virtual console, and a raw image of memory.

pub mod aout;
mod decode;
mod describe;
pub mod encode;
mod load;
mod tape;

pub use self::decode::decode;
pub use self::describe::describe;
pub use self::load::load;
