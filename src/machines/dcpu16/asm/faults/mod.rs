//! Source that assembles, but not to what it says. `checks.rs` has the names of these faults.

pub mod data;
pub mod foreign;
pub mod instructions;
pub mod skips;
