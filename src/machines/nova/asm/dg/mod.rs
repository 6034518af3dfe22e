//! The dialect `dg`: the language of Data General's absolute and extended assemblers.
//!
//! Like them, it reads a source twice. The size of a statement never depends on a name below it, and each module follows
//! the one before, so the [`first_pass`] gives every label its final address. The [`second_pass`] reads again only the
//! statements that store words. It waits until all modules have met through their [`entries`], so that every value is
//! a plain number, and nothing is left for the linker to relocate.
//!
//! - [`lexer`], [`number`] and [`text`] read the source, and [`keywords`] has the names that are built in.
//! - [`symbols`] says what a name means at a point of a module.
//! - [`expression`] and [`word`] compute values, in both passes.
//! - [`memory`] has the location counters, and [`conditions`] the blocks that are open.

mod auto_index;
mod conditions;
pub mod entries;
mod expression;
pub mod first_pass;
mod five_characters;
mod keywords;
mod lexer;
pub mod memory;
mod number;
pub mod second_pass;
mod symbols;
mod text;
mod value;
mod vocabulary;
mod word;

use self::auto_index::AutoIndex;
use self::entries::Entry;
pub use self::expression::GRAMMAR;
use self::expression::Point;
pub use self::keywords::{Directive, is_own_statement};
pub use self::lexer::tokens_of;
use self::symbols::Symbols;
use self::text::Packing;
pub use self::vocabulary::vocabulary;
use crate::object::{Location, Module};
use crate::source::Span;

/// A module between the two passes. Its words are still zeros.
pub struct Draft<'s> {
    module: Module<'s>,
    symbols: Symbols<'s>,
    /// In source order.
    statements: Vec<Statement>,
    entries: Vec<Entry<'s>>,
    /// The operand of `.END`.
    start: Option<(Span, Point)>,
    auto_index: AutoIndex,
}

/// A statement that stores words.
struct Statement {
    span: Span,
    point: Point,
    at: Location,
    /// Present if it is a text.
    packing: Option<Packing>,
}
