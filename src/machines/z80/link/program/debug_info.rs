//! What only this linker can add to the debug information.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::bind::Bound;
use crate::object::ModuleId;
use crate::program::DebugInfo;
use crate::source::Sources;

/// `pulled` are the modules that the search of libraries has added.
pub fn complete(debug_info: &mut DebugInfo, bound: &Bound, pulled: Range<ModuleId>, sources: &Sources) {
    // Only its spelling marks a local name in an object.
    for name in &mut debug_info.names {
        name.is_local |= name.name.contains(&b'@');
    }
    // A member's place is its whole library, but the map gives the size of each.
    let mut members = HashMap::default();
    for (module, details) in bound.modules[pulled.clone()].iter().zip(&bound.details[pulled]) {
        if let Some(library) = module.fragments.first().filter(|first| !sources.has_text(first.span)) {
            let name = format!("{}({})", sources.name_in_outputs(library.span.file).as_bstr(), details.name.as_bstr());
            members.insert(library.span, sources.stored_place(name, 0));
        }
    }
    for claim in &mut debug_info.claims {
        claim.span = members.get(&claim.span).copied().unwrap_or(claim.span);
    }
}
