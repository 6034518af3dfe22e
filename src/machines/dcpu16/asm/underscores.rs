//! Labels that start with `_`.
//!
//! Some assemblers make them local, and others do not. A module that defines one twice was written for the first
//! kind, so in `community` all of its own are local. Its constants and other modules' labels keep their meaning.

use foldhash::HashSet;

use super::namesakes::is_public;
use super::outline::Outline;
use crate::machines::dcpu16::isa::END_SYMBOL;
use crate::object::Module;
use crate::syntax::NameKey;

/// The name, if it starts with `_` and belongs to no scope or macro call.
pub fn global_name(key: NameKey<'_>) -> Option<&[u8]> {
    match key {
        NameKey::Global(name @ [b'_', ..]) => Some(name),
        _ => None,
    }
}

/// The spellings that a second reading of the module is to take as local.
pub fn locals<'s>(
    module: &Module<'s>,
    outline: &Outline<'s>,
    all_modules: &[(&Module<'s>, &Outline<'s>)],
) -> HashSet<&'s [u8]> {
    let mut locals: HashSet<_> = outline.labels.iter().filter_map(|label| global_name(label.key)).collect();
    locals.extend(outline.has_own_end_label.then_some(END_SYMBOL));

    // A use may spell one of these in another case, unless that spelling has a meaning of its own.
    let in_lower_case: HashSet<_> = locals.iter().map(|name| name.to_ascii_lowercase()).collect();
    let undefined = outline.names.iter().filter(|&(_, symbol)| !module.symbols[symbol].is_defined_here());
    for name in undefined.filter_map(|(key, _)| global_name(key)) {
        let is_variant = name != END_SYMBOL && in_lower_case.contains(&name.to_ascii_lowercase());
        if is_variant && !is_public(name, all_modules) {
            locals.insert(name);
        }
    }
    locals
}
