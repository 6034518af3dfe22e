//! Where the marking of live blocks starts.

use std::ops::Range;

use foldhash::HashMap;

use crate::link::Layout;
use crate::machines::dcpu16::asm::outline::Form;
use crate::machines::dcpu16::link::full_names::{FullNames, JOINT};
use crate::machines::dcpu16::link::mentions::MentionFinder;
use crate::machines::dcpu16::link::sequence::{Role, Sequence, Statement};
use crate::object::{FragmentRef, ModuleId, Quantity};
use crate::source::{Diagnostic, Diagnostics, Place, near_name_hint, quoted};

/// What stays whether or not anything reaches it, besides what the source says.
pub struct Roots<'a> {
    pub loader: Option<ModuleId>,
    /// Full names, from the command line.
    pub names: &'a [String],
    pub fault_handler: Option<FragmentRef>,
}

impl Roots<'_> {
    /// The runs of statements that stay.
    pub fn statements(
        &self,
        sequence: &Sequence,
        names: &FullNames,
        layout: &Layout,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Range<usize>> {
        let statements = &sequence.statements;
        let mut single = vec![0, statements.len() - 1];
        single.extend(self.fault_handler.map(|at| sequence.position(at)));
        single.extend(kept_by_source(sequence, layout, diagnostics));
        single.extend(self.kept_by_name(sequence, names, diagnostics));
        let last_fixed = self.loader.max(last_module_with_fixed_addresses(sequence));
        let fixed = 0..statements.partition_point(|statement| Some(statement.at.module) <= last_fixed);
        single.into_iter().map(|position| position..position + 1).chain([fixed]).collect()
    }

    fn kept_by_name(&self, sequence: &Sequence, names: &FullNames, diagnostics: &mut Diagnostics) -> Vec<usize> {
        if self.names.is_empty() {
            return Vec::new();
        }
        let labels = || sequence.labels().map(|(position, module, label)| (&*names[module][&label.symbol], position));
        // Of two definitions the last stands, as for any other reference.
        let positions: HashMap<&[u8], usize> = labels().collect();
        let mut kept = Vec::new();
        for name in self.names.iter().map(String::as_bytes) {
            match positions.get(name) {
                Some(&position) => kept.push(position),
                None => diagnostics.push(unknown_label(name, labels().map(|(name, _)| name))),
            }
        }
        kept
    }
}

fn unknown_label<'a>(name: &[u8], known: impl Iterator<Item = &'a [u8]> + Clone) -> Diagnostic {
    let in_full = known.clone().find(|known| known.strip_suffix(name).is_some_and(|owner| owner.ends_with(JOINT)));
    let hint = in_full.map(|full| format!("a hidden or local label goes by its full name, such as {}", quoted(full)));
    Diagnostic::error(Place::Nowhere, format!("--keep names {}, and there is no such label", quoted(name)))
        .maybe_help(hint.or_else(|| near_name_hint(name, known)))
}

fn kept_by_source(sequence: &Sequence, layout: &Layout, diagnostics: &mut Diagnostics) -> Vec<usize> {
    let mut evaluator = sequence.linker.evaluator();
    let mut finder = MentionFinder::new(sequence);
    let mut kept = Vec::new();
    for (module, outline) in sequence.outlines.iter_enumerated() {
        for &(name, span) in &outline.kept {
            if let Some((_, position)) = finder.find(module, Quantity::Later(name)).bare_label() {
                kept.push(position);
            } else if let Err(fault) = layout.evaluate(&mut evaluator, module, name) {
                diagnostics.push(fault.diagnose(sequence.linker.modules, span, diagnostics));
            } else {
                let name = quoted(diagnostics.sources().spelling(span));
                let message = format!("{name} is a constant, and only a label can be kept");
                diagnostics.push(Diagnostic::error(span, message));
            }
        }
    }
    kept
}

/// An origin, or a count that depends on an address, fixes the addresses of all before it.
fn last_module_with_fixed_addresses(sequence: &Sequence) -> Option<ModuleId> {
    let mut finder = MentionFinder::new(sequence);
    let fixes_addresses = |statement: &&Statement| {
        let count = sequence.uses(statement).next().filter(|value| value.role == Role::Size);
        matches!(statement.form, Form::Origin)
            || count.is_some_and(|count| finder.find(statement.at.module, count.word).may_name_address())
    };
    sequence.statements.iter().rfind(fixes_addresses).map(|statement| statement.at.module)
}
