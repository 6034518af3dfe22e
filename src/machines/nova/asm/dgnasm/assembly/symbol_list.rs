//! An a.out's list of symbols, and which names of different inputs are one symbol.
//!
//! Every input has symbols of its own in the module. Those that turn out to be one are bound together, and the list
//! keeps only the earliest place of each.

use foldhash::HashMap;

use super::places::Places;
use crate::machines::nova::asm::dgnasm::value::definition;
use crate::object::{Module, ModuleId, Symbol, SymbolId, SymbolRef, Value, Visibility};
use crate::source::{Diagnostic, Place, Result, quoted, shown};

/// A place in the list.
#[derive(Clone, Copy)]
pub enum Listed<'s> {
    File { path: &'s [u8], text_before: u32 },
    Name(SymbolId),
}

#[derive(Default)]
pub struct SymbolList<'s> {
    list: Vec<Listed<'s>>,
    globals: HashMap<&'s [u8], SymbolId>,
    /// Local names that their own input does not define.
    orphans: Vec<SymbolId>,
}

impl<'s> SymbolList<'s> {
    pub fn as_slice(&self) -> &[Listed<'s>] {
        &self.list
    }

    /// Gives its index in the list.
    pub fn add_file(&mut self, path: &'s [u8], text_before: u32) -> usize {
        self.list.push(Listed::File { path, text_before });
        self.list.len() - 1
    }

    /// Adds a name of the input whose symbols start at `first_of_input`, and joins it to any global of its spelling.
    pub fn add_name(
        &mut self,
        id: SymbolId,
        first_of_input: SymbolId,
        module: &mut Module<'s>,
        places: &Places,
    ) -> Result<()> {
        self.list.push(Listed::Name(id));
        let symbol = &module.symbols[id];
        let is_global = symbol.visibility == Visibility::Public;
        let is_defined = symbol.is_defined_here();
        // An object may hold a local and a global of one name, which stay apart.
        let Some(&global) = self.globals.get(symbol.name).filter(|&&global| global < first_of_input || is_global)
        else {
            if is_global {
                self.globals.insert(symbol.name, id);
            } else if !is_defined {
                self.orphans.push(id);
            }
            return Ok(());
        };
        let known = definition(module, global);
        match (is_defined, module.symbols[known].is_defined_here()) {
            (true, true) => return Err(defined_twice(&module.symbols[known], symbol, places)),
            (true, false) => bind(module, known, id),
            (false, _) => bind(module, id, known),
        }
        Ok(())
    }

    /// What an earlier input has made global.
    pub fn global(&self, module: &Module, name: &[u8]) -> Option<SymbolId> {
        self.globals.get(name).map(|&global| definition(module, global))
    }

    pub fn global_names(&self) -> impl Iterator<Item = &'s [u8]> {
        self.globals.keys().copied()
    }

    /// Call after the last input. An orphan is a later input's global, if there is one.
    pub fn adopt_orphans(&mut self, module: &mut Module) {
        for orphan in std::mem::take(&mut self.orphans) {
            if let Some(global) = self.global(module, module.symbols[orphan].name) {
                bind(module, orphan, global);
            }
        }
    }
}

fn bind(module: &mut Module, name: SymbolId, global: SymbolId) {
    module.symbols[name].value = Value::Bound(SymbolRef { module: ModuleId::new(0), symbol: global });
    module.symbols[global].visibility = Visibility::Public;
}

#[cold]
fn defined_twice(first: &Symbol, second: &Symbol, places: &Places) -> Diagnostic {
    let message = format!("the global {} is defined twice", quoted(second.name));
    let error = Diagnostic::error(places.of(second.span), message);
    match places.of(first.span) {
        Place::File(path) => error.help(format!("the first definition is in {}", shown(&path))),
        _ => error.first_definition(first.span),
    }
}
