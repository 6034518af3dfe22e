//! Relocation: every task gets its value, and every word that holds an address is noted for an a.out.
//!
//! The tasks are done in source order. That is the order of their messages, and an a.out shows it too: an undefined
//! name is of another kind once an instruction has used it.

mod auto_index;
mod entry;
mod object;
mod relocations;
mod source;

use self::auto_index::AutoIndex;
use self::entry::EntryPoint;
use self::object::ObjectWord;
pub use self::relocations::{Relocation, Relocations};
use self::source::SourceWord;
use crate::machines::nova::asm::dgnasm::assembly::located::Located;
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::assembly::task::{Task, Work};
use crate::machines::nova::asm::dgnasm::faults::traps::Expansions;
use crate::machines::nova::asm::dgnasm::value::TypedValue;
use crate::object::{EarlyEvaluator, Location};
use crate::source::Diagnostics;

/// What relocation reads and does not change.
pub struct Context<'a> {
    pub located: &'a Located,
    pub expansions: &'a Expansions,
    pub places: &'a Places<'a>,
    pub makes_object: bool,
}

pub struct Relocated {
    pub relocations: Relocations,
    /// The word that `.ent` names.
    pub entry: Option<Location>,
}

pub fn relocate(
    tasks: &[Task],
    memory: &mut Memory,
    mut evaluator: EarlyEvaluator<TypedValue>,
    context: Context,
    diagnostics: &mut Diagnostics,
) -> Relocated {
    let Context { located, expansions, places, makes_object } = context;
    let auto_index = &AutoIndex { located, places };
    let mut relocations = Relocations::new(makes_object);
    let mut entry = EntryPoint::default();
    for task in tasks {
        let relocations = &mut relocations;
        let evaluator = &mut evaluator;
        let outcome = match task.work {
            Work::Source(work) => {
                SourceWord { task, memory, evaluator, relocations, expansions, auto_index, diagnostics }.finish(work)
            }
            Work::Object(work) => {
                ObjectWord { task, memory, relocations, auto_index, places, diagnostics }.finish(work)
            }
            Work::Entry(label) => entry.name(task, label, &memory.module, places),
        };
        diagnostics.report(outcome);
    }
    Relocated { relocations, entry: entry.word() }
}
