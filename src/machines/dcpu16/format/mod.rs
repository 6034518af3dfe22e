//! The DCPU-16's files: a raw image in either byte order, and the disk that holds overlays.

mod describe;
pub mod disk;
mod load;

pub use self::describe::describe;
pub use self::load::load;
use crate::program::Program;

pub fn low_byte_first(program: Program) -> Vec<u8> {
    let mut image = program.into_concatenated();
    for word in image.chunks_exact_mut(2) {
        word.reverse();
    }
    image
}
