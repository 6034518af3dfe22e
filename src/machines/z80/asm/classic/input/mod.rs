//! From files to expanded statements.
//!
//! A file is lexed once, into a [`Text`], and every pass reads that again. The body of a macro or a repeat is a range of
//! its statements, so nothing is copied until the [`Expander`] hands a statement on.

mod arguments;
mod blocks;
mod defines;
mod expander;
mod lexer;
mod name_filter;
mod numbers;
mod stack;
mod text;

pub use self::arguments::{Arguments, split_arguments};
pub use self::blocks::Block;
pub use self::defines::{Define, Defines};
pub use self::expander::{PREDEFINED, Reach};
pub use self::lexer::{Lexer, lex_piece};
pub use self::name_filter::NameFilter;
pub use self::numbers::{is_numbered_label, prefixed_number};
pub use self::stack::{Body, Branch, Condition, Counter, Inputs, Reading, Rounds};
pub use self::text::{Layout, Text, Texts};
