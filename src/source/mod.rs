//! Source files, places in them, and the messages that point at those places.

mod chains;
mod check;
mod column_index;
mod diagnostic;
mod diagnostics;
mod hint;
mod human;
mod include;
pub mod limits;
mod project_folder;
mod render;
mod span;
mod store;
mod suggest;
pub mod text;
mod wording;

pub(crate) use check::checks;
pub use check::{Check, Level, Levels};
pub use column_index::ColumnIndex;
pub use diagnostic::{Diagnostic, Place, Result, Severity};
pub use diagnostics::Diagnostics;
pub use hint::{Edit, Hint};
pub use include::{Folder, Includes, Inclusion};
pub use project_folder::{PROJECT_FILE, ProjectFolder};
pub use render::{MessageFormat, render};
pub use span::{ChainId, FileId, Position, Span, Via};
pub use store::{LineMark, Sources};
pub use suggest::{choose, near_name_fix, near_name_hint};
pub use wording::{counted, decimal, escaped, is_invisible, quoted, quoted_path, range_hint, shown};
