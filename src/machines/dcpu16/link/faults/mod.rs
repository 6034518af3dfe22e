//! The faults that show only in a bound program, or in its addresses. `checks.rs` names those that can be allowed.

pub mod assertions;
pub mod jumps;
pub mod labels;
pub mod layout;
pub mod origins;
