//! Where a part of memory ends, what comes next in the source does not come next in memory.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::placement::{Part, Placement};
use crate::link::Step;
use crate::machines::dcpu16::asm::outline::may_have_words;
use crate::machines::dcpu16::checks;
use crate::machines::dcpu16::isa::{self, Code, Decoded, Opcode};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::object::{FragmentRef, SymbolRef};
use crate::source::{Diagnostic, Diagnostics, quoted};

/// A label after a module's last statement names the next in link order. Gives the labels that it reports.
pub fn check_labels(
    set: &LinkSet,
    placement: &Placement,
    plan: &[Step],
    diagnostics: &mut Diagnostics,
) -> HashSet<SymbolRef> {
    let mut straying = HashSet::default();
    if !diagnostics.wants(&checks::STRAYING_LABEL) {
        return straying;
    }
    let sequence = placement.sequence;
    let used = LazyCell::new(|| set.used_symbols());
    let live: Vec<_> = plan.iter().filter_map(|&step| sequence.position_of_step(step)).collect();
    for (position, module, label) in sequence.labels() {
        if sequence.statements[position].at.module == module {
            continue;
        }
        let named = placement.of(position);
        // A section directive after the last statement may stand on either side of the label.
        let last_two = sequence.outlines[module].statements.iter().rev().take(2);
        let mut own = last_two.map(|last| placement.of_fragment(FragmentRef { module, fragment: last.fragment }));
        let at = SymbolRef { module, symbol: label.symbol };
        if own.all(|part| part == named) || live.binary_search(&position).is_err() || !used.contains(&at) {
            continue;
        }
        let name = quoted(sequence.linker.modules[module].symbols[label.symbol].name);
        let place = match named {
            Part::Resident => "resident data of the next module".to_owned(),
            Part::Overlay(number) => format!("a word of the next module, in overlay {number}"),
            Part::End => "the address after the window".to_owned(),
        };
        let message = format!("{name} ends its module, and so names {place}");
        let instead = if named == Part::End { "use `_end`" } else { "move it to that word" };
        let help = format!("to mark the end of what comes before it, follow it with `.fill 0`; otherwise {instead}");
        diagnostics.push(Diagnostic::named(&checks::STRAYING_LABEL, label.span, message).help(help));
        straying.insert(at);
    }
    straying
}

/// Refuses an instruction of an overlay's module that can go on to a word that is placed elsewhere.
pub fn check_code(placement: &Placement, plan: &[Step], diagnostics: &mut Diagnostics) {
    let sequence = placement.sequence;
    let mut evaluator = sequence.linker.evaluator();
    let has_words = |&position: &usize| {
        let FragmentRef { module, fragment } = sequence.statements[position].at;
        may_have_words(&sequence.linker.modules[module], module, fragment, &mut evaluator)
    };
    let mut positions = sequence.statements_in(plan).filter(has_words).peekable();
    let overlay_of = |position: usize| placement.of_module(sequence.statements[position].at.module);
    let mut follows_test = false;
    while let Some(position) = positions.next() {
        let statement = &sequence.statements[position];
        let goes_on = statement.instruction.is_some_and(|instruction| follows_test || !stops(instruction));
        follows_test = statement.opcode().is_some_and(Opcode::is_test);
        let Part::Overlay(number) = overlay_of(position) else { continue };
        let whither = match positions.peek().filter(|&&next| overlay_of(next) == Part::Overlay(number)) {
            _ if !goes_on => continue,
            None => format!("off the end of overlay {number}"),
            Some(&next) if placement.of(next) == placement.of(position) => continue,
            Some(&next) if placement.of(next) == Part::Resident => format!("from overlay {number} into resident words"),
            Some(_) => format!("from resident code into overlay {number}"),
        };
        let message = format!("the program can run on after this, {whither}");
        let help = "to go on elsewhere, follow it with `set pc, LABEL`; to return, with `set pc, pop`";
        diagnostics.push(Diagnostic::named(&checks::RUNS_OFF_OVERLAY, sequence.span(statement), message).help(help));
    }
}

fn stops(instruction: Decoded) -> bool {
    matches!(instruction.opcode, isa::RFI | isa::HLT | isa::HCF) || instruction.destination() == Some(Code::PC)
}
