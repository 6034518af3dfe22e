//! Source files, places in them, and the messages that point at those places.

mod diagnostic;
mod human;
mod include;
pub mod limits;
mod render;
mod ruler;
mod snapshot;
mod span;
mod store;
mod suggest;

pub use diagnostic::{Diagnostic, Diagnostics, Place, Result, Severity, Warning, WarningPolicy, quoted};
pub use include::{Folder, Includes};
pub use render::{MessageFormat, render};
pub use ruler::Ruler;
pub use snapshot::{Snapshot, Unsaved, canonical};
pub use span::{ChainId, FileId, Position, Span, Via};
pub use store::{Identity, LineMark, Sources};
pub use suggest::near_name_hint;
