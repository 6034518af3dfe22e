//! Guesses at what an unknown name was meant to be. Any word that is nothing else is a call, so most typing errors in
//! Uxntal end up as unknown labels.

use super::labels::Labels;
use super::macros::Macros;
use crate::machines::uxn::asm::dialect::parent_of;
use crate::machines::uxn::isa::{self, spelling};
use crate::source::{Edit, Hint, near_name_fix, quoted};

/// How many labels are compared with an unknown name. That is one for each byte of memory.
const MOST_CANDIDATES: usize = 1 << 16;

fn candidates<'s>(labels: &Labels<'s>) -> impl Iterator<Item = &'s [u8]> {
    labels.defined().filter_map(|(_, name, _)| name.written()).take(MOST_CANDIDATES)
}

/// For a name that looks like some other kind of token.
pub fn not_a_label(name: &[u8], macros: &Macros) -> Option<Hint> {
    let mut as_opcode = name.to_ascii_lowercase();
    as_opcode[..name.len().min(3)].make_ascii_uppercase();
    Some(match *name {
        [b')'] => "no comment is open here".into(),
        [b'\'', letter] => Hint::new("a character is written with `\"`", Edit::respell(name, [b'"', letter])),
        _ if macros.contains(name) => "a macro has this name; call it with no rune, after its definition".into(),
        _ if name != as_opcode && isa::opcode(&as_opcode).is_some() => Hint::did_you_mean(name, &as_opcode),
        _ if name.iter().all(u8::is_ascii_hexdigit) => {
            Hint::new("a number is two or four hex digits, in lower case", in_lower_case(name))
        }
        _ => return None,
    })
}

/// Mends a number whose only fault is its capitals.
pub fn in_lower_case(digits: &[u8]) -> Option<Edit> {
    let lower = digits.to_ascii_lowercase();
    (lower != digits && spelling::raw(&lower).is_some()).then(|| Edit::respell(digits, lower))
}

/// For a name that is nearly that of a label or a macro.
pub fn near_name(name: &[u8], labels: &Labels, macros: &Macros) -> Option<Hint> {
    near_name_fix(name, candidates(labels).chain(macros.names()))
}

/// For a modern source that is read as classic. After `@a/b`, modern calls `&c` `a/c`, and classic calls it `a/b/c`.
pub fn modern_scope(name: &[u8], labels: &Labels) -> Option<String> {
    let parent = parent_of(name)?;
    let rest = &name[parent.len()..];
    let meant = candidates(labels).find(|label| parent_of(label) == Some(parent) && label.ends_with(rest))?;
    Some(format!("the classic dialect calls it {}; `polyasm build` reads the modern one by default", quoted(meant)))
}

/// For a word that is an opcode but for its last letter.
pub fn bad_mode(name: &[u8]) -> Option<String> {
    let (_, start) = name.split_last()?;
    let takes_modes = isa::opcode_with_modes(start).is_some();
    takes_modes.then(|| "an opcode's modes are `2`, `k` and `r`".to_owned())
}
