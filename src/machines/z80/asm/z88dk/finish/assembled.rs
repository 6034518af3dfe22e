//! What a source has come to.

use foldhash::HashSet;

use super::patch::provisional_bytes;
use crate::machines::z80::asm::z88dk::input::Preprocessor;
use crate::machines::z80::object::Object;
use crate::object::Symbol;
use crate::source::Diagnostics;

pub struct Assembled<'s> {
    /// After an error it is good only for debug information.
    pub object: Object<'s>,
    pub listing: Option<Vec<u8>>,
    pub diagnostics: Diagnostics<'s>,
}

impl<'s> Assembled<'s> {
    /// Adds what only the preprocessor knows: the listing, the macros, and the names behind those of `LOCAL`.
    pub fn new(mut object: Object<'s>, input: &Preprocessor<'_, 's>, mut diagnostics: Diagnostics<'s>) -> Self {
        input.renamings().restore_written_names(&mut diagnostics);
        if let Some(notes) = &mut object.module.notes {
            notes.macros = input.macro_notes();
            let made = HashSet::from_iter(input.renamings().made_names());
            // A label that the source does not write has an empty span.
            let is_local = |symbol: &Symbol| made.contains(symbol.name) || symbol.span.range().is_empty();
            let symbols = object.module.symbols.iter_enumerated();
            notes.locals = symbols.filter(|(_, symbol)| is_local(symbol)).map(|(id, _)| id).collect();
        }
        let listing =
            input.reader.listing.as_ref().map(|listing| listing.print(&object.details, &provisional_bytes(&object)));
        Self { object, listing, diagnostics }
    }
}
