//! The form of an expression.

use crate::syntax::Grammar;

pub const GRAMMAR: Grammar = Grammar::like_c(0xffff);
