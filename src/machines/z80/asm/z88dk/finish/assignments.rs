//! The deferred names that get a value at the end of the source, and need not wait for the link.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::output::{Evaluation, Symbols, Values, narrowed};
use crate::machines::z80::object::{ARITHMETIC, Record, Target, section_of};
use crate::object::{Address, Evaluator, FaultKind, Location, Module, ModuleId, Node, SymbolId, Value};

/// Each round may resolve a single link of a chain. What is left after these is as good to the linker.
const MOST_STEPS: usize = 10_000_000;

/// A deferred name, and the record that gives it its value.
type Assignment<'r> = (SymbolId, &'r Record);

pub fn assignments(records: &[Record]) -> Vec<Assignment<'_>> {
    let assignments = records.iter().filter_map(|record| match record.target {
        Target::Symbol(symbol) => Some((symbol, record)),
        Target::Field(_) => None,
    });
    assignments.collect()
}

/// Gives a value to the deferred names that z88dk does.
///
/// It takes an expression only if all its names belong to the current section. And the current section becomes that of
/// each record that it takes, so the order of the records matters.
pub fn resolve_assignments(assignments: &[Assignment], values: &mut Values, cx: &mut Context) {
    let mut open = assignments.to_vec();
    let mut section = values.sections().current();
    let mut steps = 0;
    while steps < MOST_STEPS {
        let before = open.len();
        for (symbol, record) in std::mem::take(&mut open) {
            steps += values.symbols().object().module.exprs.nodes(record.expr).len();
            let evaluation = values.evaluate_stored(record.expr, section);
            let symbols = values.symbols_mut();
            if evaluation.is_in_section && is_simple(record, &evaluation, symbols) {
                section = record.section;
                if let Some(value) = value_of(record, &evaluation, symbols, cx) {
                    symbols.object_mut().module.symbols[symbol].value = value;
                    symbols.mark_mentioned(symbol);
                    continue;
                }
            }
            open.push((symbol, record));
        }
        if open.len() == before {
            break;
        }
    }
}

/// Whether the expression is one term, or has no address and no deferred name.
fn is_simple(record: &Record, evaluation: &Evaluation, symbols: &Symbols) -> bool {
    let object = symbols.object();
    let is_deferred = |name| matches!(symbols.get(name).value, Value::Computed(_));
    object.module.exprs.nodes(record.expr).len() == 1
        || !(evaluation.has_address || object.names_in(record).any(is_deferred))
}

/// A constant, or an address in the record's own section.
fn value_of(record: &Record, evaluation: &Evaluation, symbols: &Symbols, cx: &mut Context) -> Option<Value> {
    if evaluation.unknown.is_some() {
        return None;
    }
    if !evaluation.has_address {
        return Some(Value::Constant(narrowed(evaluation.value.ok()?, || record.span, cx)));
    }
    let at = match symbols.object().module.exprs.nodes(record.expr)[0] {
        Node::Here(at) => at,
        first => symbols.get(first.symbol()?).value.location()?,
    };
    (section_of(at) == record.section).then_some(Value::At(at))
}

pub fn report_cycles(assignments: &[Assignment], module: &Module, cx: &mut Context) {
    let modules = module.alone();
    let mut evaluator = Evaluator::new(modules, &ARITHMETIC);
    let offset_of = |_, at: Location| Some(Address(at.offset.into()));
    for &(symbol, record) in assignments {
        if let Err(fault) = evaluator.evaluate_nodes(ModuleId::new(0), &[Node::Symbol(symbol)], offset_of)
            && let FaultKind::Cycle(_) = fault.kind
        {
            cx.report(fault.diagnose(modules, record.span, cx.diagnostics()));
        }
    }
}
