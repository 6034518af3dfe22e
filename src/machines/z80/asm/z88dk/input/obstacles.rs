//! What keeps the text of a `#define` from being a constant.
//!
//! A `#define` whose text comes to a constant makes a symbol, so each text would have to be expanded in full. In a chain
//! of them that takes quadratic time. But one name in an expansion can show that it is no constant, and that name is
//! handed on from link to link.

use foldhash::{HashMap, HashSet};

use super::text_macros::TextMacros;
use crate::machines::z80::asm::z88dk::expression::is_here;
use crate::machines::z80::asm::z88dk::output::Symbols;
use crate::object::Value;
use crate::syntax::{Kind, Token};

#[derive(Clone, Copy)]
enum Obstacle<'s> {
    /// A name with no value.
    Unknown(&'s [u8]),
    /// A label, where all other names are constants, so that nothing cancels it. It holds until a name is undefined.
    Address { label: &'s [u8], undefinitions: usize },
}

/// An obstacle, and the constants that it counts on.
pub struct Found<'s> {
    obstacle: Obstacle<'s>,
    constants: Vec<&'s [u8]>,
}

#[derive(Default)]
pub struct Obstacles<'s> {
    by_macro: HashMap<&'s [u8], Obstacle<'s>>,
    /// Those that any of them counts on.
    constants: HashSet<&'s [u8]>,
}

impl<'s> Obstacles<'s> {
    /// For a name that is about to become a text macro.
    pub fn add(&mut self, name: &'s [u8], Found { obstacle, constants }: Found<'s>) {
        self.by_macro.insert(name, obstacle);
        self.constants.extend(constants);
    }

    #[inline]
    pub fn forget(&mut self) {
        if !self.by_macro.is_empty() {
            *self = Self::default();
        }
    }

    /// For a name that becomes a text macro. `may_swallow` says that it takes arguments or joins tokens.
    #[inline]
    pub fn note_macro(&mut self, name: &[u8], may_swallow: impl FnOnce() -> bool) {
        if !self.by_macro.is_empty() && (may_swallow() || self.constants.contains(name)) {
            self.forget();
        }
    }

    /// That of a text, as far as can be told without expanding it.
    pub fn of_text(&self, text: &[Token<'s>], macros: &TextMacros, symbols: &mut Symbols) -> Option<Found<'s>> {
        let takes_arguments = |name| macros.get(name).is_some_and(|entry| entry.body.parameter_count() > 0);
        if text.iter().any(|token| token.kind == Kind::HashHash || takes_arguments(token.text)) {
            return None;
        }
        find(text, macros, symbols, |name| self.by_macro.get(name).copied())
    }
}

/// That of a text that has been expanded.
pub fn obstacle_in_expansion<'s>(text: &[Token<'s>], macros: &TextMacros, symbols: &mut Symbols) -> Option<Found<'s>> {
    find(text, macros, symbols, |_| None)
}

/// `inside` gives the obstacle that a macro has had.
fn find<'s>(
    text: &[Token<'s>],
    macros: &TextMacros,
    symbols: &mut Symbols,
    inside: impl Fn(&[u8]) -> Option<Obstacle<'s>>,
) -> Option<Found<'s>> {
    let undefinitions = symbols.undefinitions();
    let mut labels = Vec::new();
    let mut constants = Vec::new();
    let mut is_all_seen = !text.iter().any(is_here);
    for token in text.iter().filter(|token| token.kind == Kind::Name && !is_here(token)) {
        let (name, tells_of_all) = match macros.contains(token.text).then(|| inside(token.text)).flatten() {
            None => (token.text, token.text[0] != b'@'),
            Some(Obstacle::Unknown(name)) => (name, false),
            Some(Obstacle::Address { label, undefinitions: then }) => (label, then == undefinitions),
        };
        is_all_seen &= tells_of_all;
        match symbols.find(name).map(|symbol| symbols.get(symbol).value) {
            _ if macros.contains(name) => is_all_seen = false,
            Some(Value::Constant(_)) => constants.push(name),
            Some(Value::At(_)) => labels.push(name),
            _ => return Some(Found { obstacle: Obstacle::Unknown(name), constants: Vec::new() }),
        }
    }
    let [label] = labels[..] else { return None };
    is_all_seen.then_some(Found { obstacle: Obstacle::Address { label, undefinitions }, constants })
}
