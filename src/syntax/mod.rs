//! What the line-based languages share: tokens, keywords and expressions.

mod expression;
mod keyword;
mod token;

pub use expression::{ExprParser, Grammar, c_operator};
pub use keyword::{Keyword, KeywordMap};
pub use token::{CallId, Cursor, Flaw, Kind, Token, digits_value, punctuation, span_of};
