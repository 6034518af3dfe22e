//! Audr32's files. A raw image is the program's bytes alone, and an `mf` file starts with a header.

mod describe;
mod load;
pub mod mf;

pub use self::describe::describe;
pub use self::load::load;
