//! The program as it grows, input by input.

use super::auto_index::Located;
use super::flow::Flow;
use super::instruction::Slot;
use super::item::{Item, Prefix};
use super::memory::{Memory, Overflow};
use super::scope::Scope;
use super::traps::Expansions;
use crate::object::{EarlyEvaluator, Location, Quantity, SymbolId};
use crate::source::{Diagnostic, Diagnostics, FileId, Place, Span, quoted};

/// What a relocation entry names: a symbol if that is listed, and otherwise its file.
#[derive(Clone, Copy)]
pub struct Subject {
    /// An index into the symbol list.
    pub file: usize,
    pub symbol: Option<SymbolId>,
}

/// Something to do once every label is known.
#[derive(Clone, Copy)]
pub struct Task {
    pub at: Location,
    pub span: Span,
    /// The input's file symbol, as an index into the symbol list.
    pub file: usize,
    pub work: Work,
}

#[derive(Clone, Copy)]
pub enum Work {
    Words {
        prefix: Prefix,
        value: Quantity,
        count: u32,
    },
    Address {
        value: Quantity,
        mode: Option<Quantity>,
    },
    Operand {
        slot: &'static Slot,
        value: Quantity,
    },
    /// The entry point is this label, or else the task's own place.
    Entry(Option<SymbolId>),
    /// A word of an object points into a segment that started at `from`, and now starts at `to`.
    Move {
        from: u32,
        to: Location,
        symbol: Option<SymbolId>,
        is_byte_pointer: bool,
    },
    /// A word of an object needs the address of a name that the object lacked.
    Import {
        symbol: SymbolId,
        is_zero_page: bool,
        is_byte_pointer: bool,
    },
    /// An object has used a name that it lacked as an instruction's address.
    ExpectInZeroPage(SymbolId),
}

pub struct Assembly<'s> {
    pub memory: Memory<'s>,
    pub scope: Scope<'s>,
    /// In source order.
    pub tasks: Vec<Task>,
    pub evaluator: EarlyEvaluator<Item>,
    pub diagnostics: Diagnostics<'s>,
    /// The inputs that are a.out files. A span in one of them stands for the whole file.
    pub objects: Vec<FileId>,
    pub flow: Flow,
    pub expansions: Expansions,
    pub located: Located,
    /// The errors for pools that end a source's text, each of which holds if text grows beyond that length.
    pub open_ends: Vec<(u32, Diagnostic)>,
}

impl<'s> Assembly<'s> {
    pub fn new(memory: Memory<'s>, diagnostics: Diagnostics<'s>) -> Self {
        Self {
            memory,
            scope: Scope::default(),
            tasks: Vec::new(),
            evaluator: EarlyEvaluator::default(),
            diagnostics,
            objects: Vec::new(),
            flow: Flow::default(),
            expansions: Expansions::default(),
            located: Located::default(),
            open_ends: Vec::new(),
        }
    }

    /// How a message shows a span.
    pub fn place(&self, span: Span) -> Place {
        if self.objects.contains(&span.file) { self.diagnostics.sources().path(span.file).into() } else { span.into() }
    }

    /// Adds a name to the symbol list, where it may meet the globals of earlier inputs.
    pub fn list(&mut self, name: SymbolId, first_of_input: SymbolId) {
        let Err(first) = self.scope.add_name(&mut self.memory.module, name, first_of_input) else { return };
        let (first, second) = (&self.memory.module.symbols[first], &self.memory.module.symbols[name]);
        let message = format!("the global {} is defined twice", quoted(second.name));
        let error = Diagnostic::error(self.place(second.span), message);
        self.diagnostics.push(match self.place(first.span) {
            Place::File(path) => error.help(format!("the first definition is in {}", crate::source::shown(&path))),
            _ => error.first_definition(first.span),
        });
    }

    /// The errors for the words that do not fit, made by `report`.
    pub fn overflows(&self, report: fn(Place, String) -> Diagnostic) -> Vec<Diagnostic> {
        self.memory.overflows().map(|Overflow { span, message }| report(self.place(span), message)).collect()
    }
}
