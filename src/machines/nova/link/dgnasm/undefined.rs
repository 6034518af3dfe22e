//! Names that the program needs and no input defines.

use foldhash::HashSet;

use super::relocate::Relocations;
use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::unknown::near_keyword_hint;
use crate::machines::nova::asm::hints::other_cpu_hint;
use crate::object::{Module, Symbol, SymbolId, Value, Visibility};
use crate::source::{Diagnostic, Diagnostics, Hint, Place, Span, quoted};

/// Each of these hints costs a look at every name.
const MOST_KEYWORD_HINTS: usize = 20;

/// Reports the undefined names that are not global, which no later link could define.
pub fn refuse_locals(module: &mut Module, places: &Places, diagnostics: &mut Diagnostics) {
    let is_lost = |symbol: &Symbol| symbol.value == Value::Undefined && symbol.visibility == Visibility::Private;
    let lost = module.symbols.iter_enumerated().filter(|(_, symbol)| is_lost(symbol));
    let uses = lost.map(|(id, symbol)| (id, symbol.span)).collect();
    refuse(uses, module, places, diagnostics);
}

/// Reports each undefined global at its first use. Only an object may have those.
pub fn refuse_globals(relocations: &Relocations, module: &mut Module, places: &Places, diagnostics: &mut Diagnostics) {
    let mut seen = HashSet::default();
    let mut uses = Vec::new();
    for relocation in relocations.iter().filter(|relocation| relocation.kind.is_undefined()) {
        if let Some(symbol) = relocation.symbol
            && seen.insert(symbol)
        {
            uses.push((symbol, relocation.span));
        }
    }
    refuse(uses, module, places, diagnostics);
}

/// The core words the message, unless the name looks like a keyword or is used in an object.
fn refuse(uses: Vec<(SymbolId, Span)>, module: &mut Module, places: &Places, diagnostics: &mut Diagnostics) {
    let mut ordinary = Vec::new();
    for (index, (id, span)) in uses.into_iter().enumerate() {
        let name = module.symbols[id].name;
        let mut hint = other_cpu_hint(name).map(Hint::from);
        if hint.is_none() && index < MOST_KEYWORD_HINTS {
            hint = near_keyword_hint(name, module);
        }
        let place = places.of(span);
        if hint.is_none() && matches!(place, Place::Span(_)) {
            ordinary.push((id, span));
        } else {
            diagnostics.push(Diagnostic::error(place, format!("{} is not defined", quoted(name))).hint(hint));
            module.symbols[id].value = Value::Failed;
        }
    }
    module.fail_undefined(ordinary, diagnostics);
}
