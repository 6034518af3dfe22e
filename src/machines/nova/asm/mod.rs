//! The assemblers: a folder for each dialect, and what the two share.

pub mod auto_index;
pub mod dg;
pub mod dgnasm;
pub mod fields;
pub mod hints;
