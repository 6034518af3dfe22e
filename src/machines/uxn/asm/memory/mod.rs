//! The machine's memory while a program is assembled into it, and the ways to write there.

mod address_set;
mod emitter;
mod owners;
mod ram;
mod tile;

pub use self::emitter::{Chunk, Emitter};
pub use self::owners::Emission;
pub use self::ram::Memory;
pub use self::tile::{Depth, emit_tile_row};
