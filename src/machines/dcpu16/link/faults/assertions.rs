//! `.assert`, which takes no room and keeps nothing from being removed.

use crate::link::Layout;
use crate::machines::dcpu16::asm::outline::{AssertionPlace, Statement};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::object::{Address, Evaluator, Fault, FaultKind, FragmentRef, ModuleId, Node};
use crate::source::Diagnostics;

/// An assertion about something that `--gc` has removed is judged on `whole`, the layout with nothing removed.
pub fn check(set: &LinkSet, layout: &Layout, whole: Option<&Layout>, diagnostics: &mut Diagnostics) {
    let linker = set.linker();
    let mut evaluator = linker.evaluator();
    let mut evaluator_of_whole = linker.evaluator();
    for (id, module) in set.modules.iter_enumerated() {
        for (assertion, place) in module.assertions.iter().zip(&set.outlines[id].assertion_places) {
            let condition = module.exprs.nodes(assertion.condition);
            let mut value = evaluate(condition, id, place, layout, &mut evaluator);
            if let Err(Fault { kind: FaultKind::Unplaced(_), .. }) = value
                && let Some(whole) = whole
            {
                value = evaluate(condition, id, place, whole, &mut evaluator_of_whole);
            }
            linker.judge_assertion(assertion, value, diagnostics);
        }
    }
}

/// `$` is where the statement above ends. The one below may be anywhere: after an origin, or in another overlay.
fn evaluate(
    condition: &[Node],
    module: ModuleId,
    place: &AssertionPlace,
    layout: &Layout,
    evaluator: &mut Evaluator,
) -> Result<i64, Fault> {
    match place.after.and_then(|statement| end_of(statement, module, layout)) {
        Some(here) => layout.evaluate_at(evaluator, module, condition, here),
        None => evaluator.evaluate_nodes(module, condition, |module, location| layout.address_of(module, location)),
    }
}

fn end_of(statement: Statement, module: ModuleId, layout: &Layout) -> Option<Address> {
    let at = FragmentRef { module, fragment: statement.fragment };
    if let Some(origin) = layout.origin(at) {
        return Some(origin.address);
    }
    statement.extent(module, layout).map(|extent| Address(extent.end))
}
