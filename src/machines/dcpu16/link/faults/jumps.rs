//! Relative jumps that were counted for the other setting of `--short-literals`.
//!
//! The flag changes the length of some instructions, and through them the labels, and through those more lengths and
//! fills. So the only way to know where a jump would land is to lay the program out both ways, and compare.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use crate::link::{Layout, Step};
use crate::machines::dcpu16::asm::outline::Form;
use crate::machines::dcpu16::isa::MEMORY_WORDS;
use crate::machines::dcpu16::link::sequence::{Role, Sequence};
use crate::machines::dcpu16::{Dcpu16, checks};
use crate::object::{Evaluator, Quantity};
use crate::source::{Diagnostic, Diagnostics};

/// Where each `add pc, N` and `sub pc, N` of a program lands, by the index of its statement.
pub type Landings = BTreeMap<usize, Landing>;

pub enum Landing {
    /// At the start of these statements, of which only the last can have words.
    Start(RangeInclusive<usize>),
    InsideInstruction,
    /// Inside data, or outside the program.
    Elsewhere,
}

/// A statement's index and its addresses.
type Placed = (usize, Range<i64>);

pub fn landings(sequence: &Sequence, plan: &[Step], layout: &Layout) -> Landings {
    let placed = |position: usize| (position, sequence.statements[position].extent(layout));
    let statements: Vec<Placed> = sequence.statements_in(plan).map(placed).collect();
    let mut evaluator = sequence.linker.evaluator();
    let mut landings = Landings::new();
    // Addresses rise only from one origin to the next.
    for stretch in statements.split(|&(position, _)| matches!(sequence.statements[position].form, Form::Origin)) {
        for (position, extent) in stretch {
            if let Some(distance) = distance(sequence, *position, &mut evaluator) {
                let target = extent.end.wrapping_add(distance).rem_euclid(MEMORY_WORDS as i64);
                landings.insert(*position, landing(sequence, stretch, target));
            }
        }
    }
    landings
}

/// Nothing unless the statement is a relative jump by a number that no address goes into.
fn distance(sequence: &Sequence, position: usize, evaluator: &mut Evaluator) -> Option<i64> {
    let statement = &sequence.statements[position];
    let step = sequence.uses(statement).find(|value| matches!(value.role, Role::StepForward | Role::StepBack))?;
    let words = match step.word {
        Quantity::Known(words) => words,
        Quantity::Later(expr) => evaluator.evaluate(statement.at.module, expr, |_, _| None).ok()?,
    };
    Some(if step.role == Role::StepBack { words.wrapping_neg() } else { words })
}

fn landing(sequence: &Sequence, stretch: &[Placed], target: i64) -> Landing {
    let below = stretch.partition_point(|(_, extent)| extent.start < target);
    let up_to = stretch.partition_point(|(_, extent)| extent.start <= target);
    if below < up_to {
        return Landing::Start(stretch[below].0..=stretch[up_to - 1].0);
    }
    match stretch[..below].last() {
        Some((position, extent)) if extent.contains(&target) && sequence.statements[*position].opcode().is_some() => {
            Landing::InsideInstruction
        }
        _ => Landing::Elsewhere,
    }
}

/// `others` are the landings under the other setting of the flag.
pub fn compare(
    sequence: &Sequence,
    landings: &Landings,
    others: &Landings,
    settings: &Dcpu16,
    diagnostics: &mut Diagnostics,
) {
    let Dcpu16 { has_short_literals, dialect, .. } = *settings;
    let span = |position: usize| sequence.span(&sequence.statements[position]);
    for (&jump, landing) in landings {
        let Some(Landing::Start(meant)) = others.get(&jump) else { continue };
        let (message, other_setting) = match landing {
            Landing::InsideInstruction if has_short_literals => {
                ("this jump lands inside an instruction, since it counts small literals as long", "without")
            }
            _ if has_short_literals => continue,
            Landing::Start(reached) if reached.start() <= meant.end() && meant.start() <= reached.end() => continue,
            _ => ("this jump misses its statement, if it counts small literals as short", "with"),
        };
        let mut error = Diagnostic::named(&checks::LONG_RELATIVE_JUMP, span(jump), message);
        if !matches!(sequence.statements[*meant.end()].form, Form::End) {
            error = error.note(span(*meant.end()), format!("{other_setting} --short-literals it lands here"));
        }
        let flags = if dialect.is_community() {
            "with `--dialect nos_link --loader none --relaxed`, which keeps literals long".to_owned()
        } else {
            format!("{other_setting} --short-literals")
        };
        let help = format!("build {flags}, or label the target and write `set pc, LABEL`");
        diagnostics.push(error.help(help).more_help(dialect.community_hint("implies --short-literals")));
    }
}
