//! Data items that have two readings.

use crate::machines::dcpu16::asm::grammar::{ends_value, split_operands};
use crate::machines::dcpu16::asm::strings::first_escape_of_c;
use crate::machines::dcpu16::checks;
use crate::source::{Diagnostic, Diagnostics, quoted};
use crate::syntax::{Kind, Token, span_of, spell, split_at_commas};

/// `string` is an item of `directive`, which takes plain strings.
pub fn check_plain_string(directive: &Token, string: &Token, ends_with_zero: bool, diagnostics: &mut Diagnostics) {
    let Some(escape) = first_escape_of_c(string) else { return };
    let message =
        format!("{} reads no escapes, so {} would be stored as it is spelt", quoted(directive.text), quoted(escape));
    let other = if ends_with_zero { ".asciiz" } else { "dat" };
    let help = format!("`{other}` reads it as one character; to store a backslash there, write `\\\\`");
    diagnostics.push(Diagnostic::named(&checks::PLAIN_ESCAPE, string.span, message).help(help));
}

/// Reports a sign that may start an item, or go on with the one before, as in `dat 4 -1 0`.
/// An instruction has no such fault, since only one reading gives it the right number of operands.
pub fn check_signs(items: &[Token], diagnostics: &mut Diagnostics) {
    let Some(signed) = split_operands(items).find_map(loose_sign) else { return };
    let has_blank_for_comma = split_operands(items).count() > split_at_commas(items).count();
    if !has_blank_for_comma {
        return;
    }
    let sign = char::from(signed[0].text[0]);
    let message = format!("{} may be an item of its own, or a part of the one before", quoted(spell(signed)));
    let help = format!("for an item of its own, put a comma before it; for one item, put a blank after the `{sign}`");
    diagnostics.push(Diagnostic::named(&checks::LOOSE_SIGN, span_of(signed), message).help(help));
}

/// The rest of an item, from a sign that is spaced as if it started the next.
fn loose_sign<'t, 's>(item: &'t [Token<'s>]) -> Option<&'t [Token<'s>]> {
    let mut depth = 0;
    for (index, [before, sign, after]) in item.array_windows().enumerate() {
        depth += before.kind.nesting();
        let is_sign = matches!(sign.kind, Kind::Plus | Kind::Minus);
        if depth == 0 && is_sign && ends_value(before) && sign.is_spaced && !after.is_spaced {
            return Some(&item[index + 1..]);
        }
    }
    None
}
