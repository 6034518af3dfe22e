//! The faults of a layout, and those of statements that will not be patched.

use crate::link::{Layout, Patched, Step};
use crate::machines::dcpu16::isa::{MEMORY_WORDS, WORD};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::machines::dcpu16::link::mentions::MentionFinder;
use crate::machines::dcpu16::link::sequence::{Role, Sequence, Statement, Use};
use crate::object::{Address, FaultKind, Modules, Quantity};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Place, Result, counted};

/// Origins let a program hold more than memory does.
const PROGRAM_SIZE: Limit = Limit { max: 1 << 24, unit: "words in a program" };

/// Refuses the first statement that lies beyond memory.
pub fn memory(plan: &[Step], layout: &Layout, modules: &Modules) -> Result<()> {
    let ends = Step::fragments(plan).filter_map(|at| {
        let placed = layout.get(at)?;
        let end = match placed.size? {
            0 => layout.origin(at)?.address + 1,
            size => placed.address + size,
        };
        Some((at, end.0 as u64))
    });
    let mut beyond = ends.filter(|&(_, end)| end > MEMORY_WORDS).peekable();
    let Some(&(first, _)) = beyond.peek() else {
        return PROGRAM_SIZE.check(Step::fragments(plan).filter_map(|at| layout.get(at)?.size).sum(), Place::Nowhere);
    };
    let excess = beyond.map(|(_, end)| end - MEMORY_WORDS).max().unwrap_or(0);
    let span = modules[first.module].fragments[first.fragment].span;
    let error = Diagnostic::error(span, "this goes past the last address, 0xffff");
    Err(error.help(format!("the program ends {} too high", counted(excess, "word"))))
}

/// Patches a program that does not fit, for its debug information. The messages of patching are dropped, since each use
/// of a label beyond memory would be one more.
pub fn patch_anyway<'a, 's>(set: &'a LinkSet<'s>, layout: &Layout, diagnostics: &mut Diagnostics) -> Patched<'a, 's> {
    let sequence = set.sequence();
    let placed = sequence.statements.iter().filter(|statement| layout.get(statement.at).is_some());
    values(&sequence, placed, layout, diagnostics);
    set.linker().patch(layout, &mut Diagnostics::new(diagnostics.sources()))
}

/// Reports the faults in values that no other layout would mend.
pub fn values<'a>(
    sequence: &'a Sequence,
    statements: impl Iterator<Item = &'a Statement<'a>>,
    layout: &Layout,
    diagnostics: &mut Diagnostics,
) {
    let mut evaluator = sequence.linker.evaluator();
    let mut finder = MentionFinder::new(sequence);
    for statement in statements {
        for Use { word, span, .. } in sequence.uses(statement).filter(|value| value.role != Role::Size) {
            let Quantity::Later(expr) = word else { continue };
            let is_fixed = finder.find(statement.at.module, word).bounds.is_none();
            match layout.evaluate(&mut evaluator, statement.at.module, expr) {
                Ok(value) if is_fixed && let Err(miss) = WORD.store(value, Address(0), &mut [0; 2]) => {
                    diagnostics.push(miss.diagnose_at(span, diagnostics.sources()));
                }
                Err(fault) if is_fixed || matches!(fault.kind, FaultKind::Undefined(_) | FaultKind::Cycle(_)) => {
                    diagnostics.push(fault.diagnose(sequence.linker.modules, span, diagnostics));
                }
                _ => {}
            }
        }
    }
}
