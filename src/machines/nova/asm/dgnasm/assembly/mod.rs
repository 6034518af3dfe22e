//! The program as it grows, input by input.

pub mod located;
pub mod memory;
pub mod places;
pub mod symbol_list;
pub mod task;

use self::located::Located;
use self::memory::Memory;
use self::symbol_list::SymbolList;
use self::task::Task;
use super::faults::flow::Flow;
use super::faults::traps::Expansions;
use super::value::TypedValue;
use crate::object::EarlyEvaluator;

/// All that lasts from one input to the next, and then goes to the linker. Whoever needs a part borrows that alone.
pub struct Assembly<'s> {
    pub memory: Memory<'s>,
    pub symbol_list: SymbolList<'s>,
    /// In source order.
    pub tasks: Vec<Task>,
    /// The assembler and the linker share it, so that a fault in a constant is reported only once.
    pub evaluator: EarlyEvaluator<TypedValue>,
    pub located: Located,
    pub flow: Flow,
    pub expansions: Expansions,
}

impl<'s> Assembly<'s> {
    pub fn new(memory: Memory<'s>) -> Self {
        Self {
            memory,
            symbol_list: SymbolList::default(),
            tasks: Vec::new(),
            evaluator: EarlyEvaluator::default(),
            located: Located::default(),
            flow: Flow::default(),
            expansions: Expansions::default(),
        }
    }
}
