//! What each directive does. `directive.rs` has the table of their words, and `assembler.rs` calls them.

mod conditions;
pub mod data;
pub mod defines;
pub mod defl;
pub mod devices;
pub mod files;
pub mod float;
mod groups;
pub mod hash_lines;
pub mod names;
pub mod placement;
pub mod repeats;
pub mod system_calls;

pub use conditions::Conditions;
pub use groups::OpenGroup;
