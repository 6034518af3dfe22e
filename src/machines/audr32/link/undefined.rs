//! Names that the program needs and no line defines.

use crate::machines::audr32::asm::definition;
use crate::object::{Module, SymbolId, Value};
use crate::source::{Diagnostics, Span};

/// Reports each undefined name once, at its first use.
pub fn refuse(module: &mut Module, diagnostics: &mut Diagnostics) {
    let uses = first_uses(module);
    module.fail_undefined(uses, diagnostics);
}

/// The search starts at the fixups and assertions, since a constant that nothing uses may name anything.
fn first_uses(module: &Module) -> Vec<(SymbolId, Span)> {
    let fixups = module.fixups.iter().map(|fixup| (fixup.expr, fixup.span));
    let assertions = module.assertions.iter().map(|assertion| (assertion.condition, assertion.span));
    let mut is_seen = index_vec::index_vec![false; module.symbols.len()];
    let mut uses = Vec::new();
    let mut pending = Vec::new();
    for root in fixups.chain(assertions) {
        pending.push(root);
        while let Some((expr, span)) = pending.pop() {
            for name in module.exprs.nodes(expr).iter().filter_map(|node| node.symbol()) {
                let id = definition(module, name);
                if is_seen[id] {
                    continue;
                }
                is_seen[id] = true;
                match module.symbols[id].value {
                    Value::Undefined => uses.push((id, span)),
                    Value::Computed(body) => pending.push((body, module.symbols[id].span)),
                    _ => {}
                }
            }
        }
    }
    uses
}
