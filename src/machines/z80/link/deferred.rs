//! A property of expressions, worked out through the deferred names of all modules, and once for each.

use foldhash::HashMap;

use crate::object::{Expr, ModuleId, Modules, SymbolRef, Value, resolve};

/// The property of each deferred name that has been met.
pub type Known<T> = HashMap<SymbolRef, T>;

/// `classify` is given an expression only when all its deferred names are known. There must be no cycle.
pub fn walk<T>(
    modules: &Modules,
    known: &mut Known<T>,
    module: ModuleId,
    expr: Expr,
    mut classify: impl FnMut(&Known<T>, ModuleId, Expr) -> T,
) -> T {
    // A chain of names can be as long as the source, so the walk keeps its own stack.
    let mut open = Vec::from_iter(unknown_names(modules, known, module, expr));
    while let Some(&(at, body)) = open.last() {
        if known.contains_key(&at) {
            open.pop();
            continue;
        }
        let depth = open.len();
        open.extend(unknown_names(modules, known, at.module, body));
        if open.len() == depth {
            let property = classify(known, at.module, body);
            known.insert(at, property);
        }
    }
    classify(known, module, expr)
}

/// The deferred names of an expression that are not known yet, with their own expressions.
fn unknown_names<T>(
    modules: &Modules,
    known: &Known<T>,
    module: ModuleId,
    expr: Expr,
) -> impl Iterator<Item = (SymbolRef, Expr)> {
    modules[module].exprs.nodes(expr).iter().filter_map(move |node| {
        let (at, symbol) = resolve(modules, SymbolRef { module, symbol: node.symbol()? });
        let Value::Computed(body) = symbol.value else { return None };
        (!known.contains_key(&at)).then_some((at, body))
    })
}
