//! `undefined-condition`: a name in an `IF` that nothing defines, and that looks like a slip for one that is defined.

use foldhash::HashSet;

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::output::Symbols;
use crate::machines::z80::checks;
use crate::machines::z80::isa::Cpu;
use crate::source::{Diagnostic, near_name_fix, quoted};
use crate::syntax::{Kind, Token};

/// Each search for a near name looks at every name, so a source gets only so many.
const MOST_JUDGED: usize = 200;

/// The names that have counted as 0, each where it first did.
#[derive(Default)]
pub struct UndefinedInConditions<'s> {
    names: Vec<Token<'s>>,
    seen: HashSet<&'s [u8]>,
}

impl<'s> UndefinedInConditions<'s> {
    pub fn note(&mut self, condition: &[Token<'s>], symbols: &Symbols) {
        let names = condition.iter().filter(|token| token.kind == Kind::Name && symbols.defined(token.text).is_none());
        self.names.extend(names.filter(|name| self.seen.insert(name.text)));
    }

    /// `text_macros` are the names of those that are defined.
    pub fn check(&self, symbols: &Symbols<'s>, text_macros: impl Iterator<Item = &'s [u8]>, cx: &mut Context) {
        if self.names.is_empty() {
            return;
        }
        let defined = symbols.iter().filter(|(_, symbol, _)| symbol.is_defined_here());
        let defined = HashSet::from_iter(defined.map(|(_, symbol, _)| symbol.name).chain(text_macros));
        let undefined = self.names.iter().filter(|name| !defined.contains(name.text) && !names_a_cpu(name.text));
        for name in undefined.take(MOST_JUDGED) {
            let candidates = defined.iter().filter(|other| could_be_a_slip(name.text, other));
            if let hint @ Some(_) = near_name_fix(name.text, candidates) {
                let message = format!("nothing defines {}, so it counts as 0", quoted(name.text));
                cx.report(Diagnostic::named(&checks::UNDEFINED_CONDITION, name.span, message).hint(hint));
            }
        }
    }
}

fn names_a_cpu(name: &[u8]) -> bool {
    Cpu::models().flat_map(Cpu::symbols).any(|symbol| symbol.as_bytes() == name)
}

/// A slip has the wrong case, two letters out of turn, or one letter too many, too few or wrong. But the names of one
/// family differ on purpose: in a digit, in a short word, or in a word's last letter, as `FORzx` and `FORzxn` do.
fn could_be_a_slip(typed: &[u8], meant: &[u8]) -> bool {
    const SHORTEST_WORD: usize = 5;
    let is_same = |(one, other): &(&u8, &u8)| one.eq_ignore_ascii_case(other);
    let start = typed.iter().zip(meant).take_while(is_same).count();
    let end = typed[start..].iter().rev().zip(meant[start..].iter().rev()).take_while(is_same).count();
    let letters_before = typed[..start].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let letters_after = typed[typed.len() - end..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    match (&typed[start..typed.len() - end], &meant[start..meant.len() - end]) {
        ([], []) => true,
        ([digit], _) | (_, [digit]) if digit.is_ascii_digit() => false,
        ([], [_]) => true,
        ([extra], []) => letters_after > 0 || typed[..start].ends_with(&[*extra]),
        ([_], [_]) => letters_after > 0 && letters_before + 1 + letters_after >= SHORTEST_WORD,
        ([a, b], [c, d]) => a.eq_ignore_ascii_case(d) && b.eq_ignore_ascii_case(c),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_a_family() {
        for typed in ["debug", "DEBGU", "DEBG", "DEBUGG", "DEBOG", "DEEBUG"] {
            assert!(could_be_a_slip(typed.as_bytes(), b"DEBUG"), "{typed}");
        }
        for (typed, other) in [("FORzxn", "FORzx"), ("FORzx80", "FORzx81"), ("USE_SIO", "USE_PIO"), ("DEBUG2", "DEBUG")]
        {
            assert!(!could_be_a_slip(typed.as_bytes(), other.as_bytes()), "{typed}");
        }
    }
}
