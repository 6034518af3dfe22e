//! The labels and macros of one assembly. The main file has one set of them, and each sub-assembly has its own.

mod blocks;
mod exports;
mod glued_brackets;
mod hints;
mod labels;
mod macros;
mod namespace;
mod review;

pub use self::blocks::{Action, Blocks};
pub use self::exports::Exports;
pub use self::glued_brackets::GluedBrackets;
pub use self::hints::in_lower_case;
pub use self::labels::{Definition, LabelId, LabelName, Labels, Origin};
pub use self::namespace::Namespace;
pub use self::review::review_labels;
