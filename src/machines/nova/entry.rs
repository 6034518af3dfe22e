//! The entry point, which `.ent` names.

use super::assembly::{Assembly, Task};
use super::checks;
use super::item::definition;
use super::memory::Segment;
use crate::object::{Location, Module, SymbolId, Value};
use crate::source::{Diagnostic, Place, Result, Span, quoted, shown};

#[derive(Default)]
pub struct EntryPoint {
    /// The word that the first `.ent` names, and where it does so.
    first: Option<(Location, Span)>,
    last: Option<Location>,
}

impl EntryPoint {
    /// Nothing if the program has no `.ent`.
    pub fn named(&self) -> Option<Location> {
        self.last
    }

    /// An object's `.ent` has no label, and names the task's own place.
    pub fn name(&mut self, assembly: &mut Assembly, task: &Task, label: Option<SymbolId>) -> Result<()> {
        let word = label.map_or(Ok(task.at), |label| text_label(&assembly.memory.module, label, task.span))?;
        self.last = Some(word);
        let (first_word, first_span) = *self.first.get_or_insert((word, task.span));
        if word != first_word {
            let error = duplicate(assembly.place(task.span), assembly.place(first_span));
            assembly.diagnostics.push(error);
        }
        Ok(())
    }
}

fn text_label(module: &Module, label: SymbolId, span: Span) -> Result<Location> {
    let symbol = &module.symbols[definition(module, label)];
    match symbol.value {
        Value::At(place) if Segment::of(place) == Segment::Text => Ok(place),
        Value::Failed => Err(Diagnostic::already_reported()),
        _ => {
            let name = quoted(symbol.name);
            Err(Diagnostic::error(
                span,
                format!("the entry point {name} must be a text label that is defined in this run"),
            ))
        }
    }
}

fn duplicate(second: Place, first: Place) -> Diagnostic {
    const ADVICE: &str = "a program starts at one word: keep the `.ent` that names it, and delete the other";
    let error = Diagnostic::named(&checks::DUPLICATE_ENTRY, second, "`.ent` names a second entry point");
    match first {
        Place::File(path) => error.help(format!("the first is in {}; {ADVICE}", shown(&path))),
        Place::Span(span) => error.note(span, "the first entry point").help(ADVICE),
        Place::Nowhere => error.help(ADVICE),
    }
}
