//! Source that assembles, but not to what it says. `checks.rs` has the names of these faults.

pub mod flow;
pub mod traps;
