//! The names that modules offer one another.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::object::{ModuleId, Modules, SymbolRef, Visibility, resolve};
use crate::source::{Diagnostic, Diagnostics, quoted};

#[derive(Default)]
pub struct Publics<'s>(HashMap<&'s [u8], SymbolRef>);

impl<'s> Publics<'s> {
    /// Adds a module's public definitions. Of two with one name the first stands, and the second is an error.
    pub fn add_module(&mut self, modules: &Modules<'s>, module: ModuleId, diagnostics: &mut Diagnostics) {
        for (id, symbol) in modules[module].symbols.iter_enumerated() {
            if symbol.visibility != Visibility::Public || !symbol.is_defined_here() {
                continue;
            }
            match self.0.entry(symbol.name) {
                Entry::Vacant(entry) => _ = entry.insert(SymbolRef { module, symbol: id }),
                Entry::Occupied(first) => diagnostics.push(
                    Diagnostic::error(symbol.span, format!("{} is defined in two modules", quoted(symbol.name)))
                        .first_definition(resolve(modules, *first.get()).1.span),
                ),
            }
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'s [u8]> {
        self.0.keys().copied()
    }

    pub fn get(&self, name: &[u8]) -> Option<SymbolRef> {
        self.0.get(name).copied()
    }
}
