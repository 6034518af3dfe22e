//! What the line-based languages share: tokens, keywords, expressions, scoped names and the macro layer.

mod arguments;
mod assertion;
pub mod checks;
mod cursor;
mod digits;
mod expression;
mod filled_in;
mod keyword;
pub mod lexing;
mod macro_errors;
mod macros;
mod names;
pub mod precedence;
pub mod simd;
pub mod tagging;
mod token;

pub use arguments::split_argument;
pub use assertion::read_assertion;
pub use cursor::Cursor;
pub use digits::{digit_value, digits_value};
pub use expression::{ExprParser, Grammar};
pub use filled_in::filled_in;
pub use keyword::{Keyword, KeywordMap};
pub use macro_errors::{check_argument_count, macro_defined_twice};
pub use macros::{Directive, MacroHost, MacroLayer, MacroNames};
pub use names::{NameKey, Names, ScopeId, changed_constant, expected_names};
pub use token::{CallId, Flaw, Kind, Token, closing_bracket, punctuation, span_of, spell, split_at_commas};
