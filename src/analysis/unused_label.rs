//! `unused-label`.

use bstr::ByteSlice;
use foldhash::HashSet;

use super::{Graph, checks};
use crate::program::Name;
use crate::source::{Diagnostic, Diagnostics, quoted};

/// A directive that exports a label is among its uses.
pub fn advise(graph: &Graph, diagnostics: &mut Diagnostics) {
    let labels = || graph.debug_info.names.iter().filter(|name| name.is_label());
    let sources = diagnostics.sources();
    let uses = graph.debug_info.names.iter().flat_map(|name| &name.uses).filter(|&&span| sources.has_text(span));
    let owners = HashSet::from_iter(uses.filter_map(|&span| owner(sources.spelling(span))));
    let is_needed = |label: &&Name| {
        !label.uses.is_empty() || owners.contains(&label.name[..]) || label.value == graph.entry.map(|entry| entry.0)
    };
    // Each call of a macro defines its labels anew, and the line is needed if one of them is.
    let mut settled = HashSet::from_iter(labels().filter(is_needed).map(|label| label.definition.unchained()));
    for label in labels().filter(|label| graph.is_by_user(label.definition)) {
        if settled.insert(label.definition.unchained()) {
            let name = sources.spelling(label.definition);
            let message = format!("the label {} is never used", quoted(name));
            diagnostics.push(Diagnostic::named(&checks::UNUSED_LABEL, label.definition, message));
        }
    }
}

/// A local label's full name, such as `draw.loop` or `draw@loop`, names its owner too.
fn owner(name: &[u8]) -> Option<&[u8]> {
    name.rfind_byteset(".@").map(|end| &name[..end])
}
