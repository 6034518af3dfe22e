//! Uxn's own files. A ROM is only the bytes of memory from 0100 on, so it needs no encoder.

mod load;
mod symbols;

pub use self::load::{decode, load};
pub use self::symbols::SymbolForm;
