//! Source files, places in them, and the messages that point at those places.

mod backing;
mod chains;
mod check;
mod diagnostic;
mod human;
mod include;
pub mod limits;
mod paths;
mod project_folder;
mod render;
mod ruler;
mod snapshot;
mod span;
mod store;
mod suggest;

pub use backing::{Identity, STANDARD_INPUT};
pub(crate) use check::checks;
pub use check::{Check, Levels};
pub use diagnostic::{Diagnostic, Diagnostics, Place, Result, Severity, counted, escaped, is_invisible, quoted, shown};
pub use include::{Folder, Includes, Inclusion};
pub use paths::{canonical, normalised, normalised_path};
pub use project_folder::ProjectFolder;
pub use render::{MessageFormat, render};
pub use ruler::Ruler;
pub use snapshot::{Snapshot, Unsaved};
pub use span::{ChainId, FileId, Position, Span, Via};
pub use store::{LineMark, Sources};
pub use suggest::near_name_hint;
