//! `--relaxed`: a name may be spelt in another case, and a local label used out of its scope, if only one fits.

use foldhash::HashMap;

use crate::machines::dcpu16::asm::outline::Outlines;
use crate::object::{ModuleId, Modules, SymbolRef, Visibility, resolve};
use crate::syntax::{NameKey, ScopeId};

/// Where `--relaxed` looks for a name that is not defined as it is written. All but the last hold it in lower case.
#[derive(PartialEq, Eq, Hash)]
enum Loosely {
    Public(Vec<u8>),
    Private(ModuleId, Vec<u8>),
    InScope(ModuleId, ScopeId, Vec<u8>),
    InAnyScope(ModuleId, Vec<u8>),
}

pub struct LooseNames(HashMap<Loosely, Vec<SymbolRef>>);

impl LooseNames {
    pub fn new(modules: &Modules, outlines: &Outlines) -> Self {
        let mut table: HashMap<_, Vec<_>> = HashMap::default();
        for (module, outline) in outlines.iter_enumerated() {
            for (key, id) in outline.names.iter() {
                let symbol = &modules[module].symbols[id];
                let mut add = |loosely| table.entry(loosely).or_default().push(SymbolRef { module, symbol: id });
                let folded = symbol.name.to_ascii_lowercase();
                match key {
                    _ if !symbol.is_defined_here() => {}
                    NameKey::Global(_) if symbol.visibility == Visibility::Public => add(Loosely::Public(folded)),
                    NameKey::Global(_) => add(Loosely::Private(module, folded)),
                    NameKey::Local(name, scope) => {
                        add(Loosely::InScope(module, scope, folded));
                        if symbol.value.location().is_some() {
                            add(Loosely::InAnyScope(module, name.to_vec()));
                        }
                    }
                    NameKey::OfCall(..) => {}
                }
            }
        }
        Self(table)
    }

    pub fn find(&self, module: ModuleId, key: NameKey, modules: &Modules) -> Option<SymbolRef> {
        let all = |loosely| self.0.get(&loosely).map_or(&[][..], Vec::as_slice);
        let only = |found: &[SymbolRef]| if let &[only] = found { Some(only) } else { None };
        match key {
            NameKey::Global(name) => {
                let private = all(Loosely::Private(module, name.to_ascii_lowercase()));
                let public = all(Loosely::Public(name.to_ascii_lowercase()));
                let spelling = |at| resolve(modules, at).1.name;
                match (private, public) {
                    // A private symbol masks a public one of the same spelling.
                    (&[private], &[public]) if spelling(private) == spelling(public) => Some(private),
                    (found, []) | ([], found) => only(found),
                    _ => None,
                }
            }
            NameKey::Local(name, scope) => only(all(Loosely::InScope(module, scope, name.to_ascii_lowercase())))
                .or_else(|| only(all(Loosely::InAnyScope(module, name.to_vec())))),
            NameKey::OfCall(..) => None,
        }
    }
}
