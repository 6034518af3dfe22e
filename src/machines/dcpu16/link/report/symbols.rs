//! The symbol table, and the list of labels that nothing names.

use foldhash::{HashMap, HashSet};
use tiny_sort::stable::sort_by_key;

use super::subject::Subject;
use crate::machines::dcpu16::asm::outline::Outline;
use crate::machines::dcpu16::asm::outline::entry::Piece;
use crate::machines::dcpu16::link::link_set::definitions_behind;
use crate::object::{FragmentRef, SymbolId, SymbolRef, resolve};
use crate::source::Sources;
use crate::syntax::NameKey;

pub fn table(subject: &Subject, sources: &Sources) -> Vec<u8> {
    let set = subject.set;
    let referenced = referenced(subject);
    let mut text = Vec::new();
    for at in labels(subject) {
        let file = set.outlines[at.module].file.unwrap_or(resolve(&set.modules, at).1.span.file);
        let path = sources.path(file).as_os_str().as_encoded_bytes();
        let verdict = format!("] (ref'd: {})\n", referenced.contains(&at));
        text.extend([subject.full_name(at.module, at.symbol), b" [", path, verdict.as_bytes()].concat());
    }
    text
}

pub fn unreferenced(subject: &Subject) -> Vec<u8> {
    let referenced = referenced(subject);
    let unreferenced =
        labels(subject).into_iter().filter(|at| !referenced.contains(at) && at.module != subject.set.end);
    let names = bstr::join(", ", unreferenced.map(|at| subject.full_name(at.module, at.symbol)));
    [b"Unreferenced symbols: ", names.as_slice(), b"\n"].concat()
}

fn is_in_program(subject: &Subject, at: FragmentRef) -> bool {
    subject.laid_out.is_none_or(|laid_out| laid_out.layout.get(at).is_some())
}

/// The labels that are in the program, short of the pager's.
fn labels(subject: &Subject) -> Vec<SymbolRef> {
    let set = subject.set;
    let mut labels = Vec::new();
    for (module, outline) in set.outlines.iter_enumerated().filter(|&(module, _)| module <= set.end) {
        for symbol in labels_in_order(outline) {
            let at = SymbolRef { module, symbol };
            if let Some(location) = resolve(&set.modules, at).1.value.location()
                && is_in_program(subject, FragmentRef { module, fragment: location.fragment })
            {
                labels.push(at);
            }
        }
    }
    labels
}

/// The order is that of the source, but the hidden labels come last, each after its locals.
fn labels_in_order(outline: &Outline) -> Vec<SymbolId> {
    let mut seen = HashSet::default();
    let mut labels = Vec::new();
    for label in &outline.labels {
        if seen.insert(label.symbol) {
            labels.push(label);
        }
    }
    let ranks: HashMap<SymbolId, usize> = outline.hidden.iter().copied().zip(0..).collect();
    sort_by_key(&mut labels, |label| match label.key {
        NameKey::Local(_, scope) => scope.owner().and_then(|owner| ranks.get(&owner)).map(|rank| (rank, false)),
        _ => ranks.get(&label.symbol).map(|rank| (rank, true)),
    });
    labels.into_iter().map(|label| label.symbol).collect()
}

/// What operands and items name, directly or through constants.
fn referenced(subject: &Subject) -> HashSet<SymbolRef> {
    let mut names = Vec::new();
    for (module, outline) in subject.set.outlines.iter_enumerated() {
        let entries = outline
            .entries
            .iter()
            .filter(|entry| is_in_program(subject, FragmentRef { module, fragment: entry.fragment }));
        for piece in entries.flat_map(|entry| &entry.operands).flat_map(|operand| &operand.pieces) {
            if let &Piece::Name(symbol) = piece {
                names.push(SymbolRef { module, symbol });
            }
        }
    }
    definitions_behind(&subject.set.modules, names)
}
