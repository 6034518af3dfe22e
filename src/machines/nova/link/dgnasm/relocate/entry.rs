//! The entry point, which `.ent` names.

use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::assembly::task::Task;
use crate::machines::nova::asm::dgnasm::value::definition;
use crate::machines::nova::checks;
use crate::machines::nova::isa::memory_map::Section;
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
    pub fn word(&self) -> Option<Location> {
        self.last
    }

    /// An object's `.ent` has no label, and names the task's own place.
    pub fn name(&mut self, task: &Task, label: Option<SymbolId>, module: &Module, places: &Places) -> Result<()> {
        let word = match label {
            Some(label) => text_label(module, label, task.span)?,
            None => task.at,
        };
        self.last = Some(word);
        let (first_word, first_span) = *self.first.get_or_insert((word, task.span));
        if word == first_word { Ok(()) } else { Err(duplicate(places.of(task.span), places.of(first_span))) }
    }
}

fn text_label(module: &Module, label: SymbolId, span: Span) -> Result<Location> {
    let symbol = &module.symbols[definition(module, label)];
    match symbol.value {
        Value::At(place) if Section::of(place) == Section::Text => Ok(place),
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
