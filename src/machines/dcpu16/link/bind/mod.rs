//! Which definition each undefined name means.

mod relaxed;

use bstr::ByteSlice;

use self::relaxed::LooseNames;
use super::full_names::{JOINT, module_prefix};
use super::link_set::LinkSet;
use crate::link::Publics;
use crate::machines::dcpu16::asm::outline::Outlines;
use crate::object::{ModuleId, Modules, Symbol, SymbolRef, Value, Visibility};
use crate::source::{Diagnostics, Sources};
use crate::syntax::{NameKey, ScopeId};

pub fn bind<'s>(set: &mut LinkSet<'s>, is_relaxed: bool, diagnostics: &mut Diagnostics<'s>) {
    let LinkSet { modules, outlines, .. } = set;
    let mut publics = Publics::default();
    for module in modules.indices() {
        publics.add_module(modules, module, diagnostics);
    }
    let binder = Binder { modules, outlines, publics, sources: diagnostics.sources() };
    let loose = is_relaxed.then(|| LooseNames::new(modules, outlines));
    let mut bindings = Vec::new();
    for (module, outline) in outlines.iter_enumerated() {
        let undefined = outline.names.iter().filter(|&(_, symbol)| !modules[module].symbols[symbol].is_defined_here());
        for (key, symbol) in undefined {
            let definition = binder.find(module, key).or_else(|| loose.as_ref()?.find(module, key, modules));
            bindings.extend(definition.map(|definition| (module, symbol, definition)));
        }
    }
    for (module, symbol, definition) in bindings {
        modules[module].symbols[symbol].value = Value::Bound(definition);
    }
}

struct Binder<'a, 's> {
    modules: &'a Modules<'s>,
    outlines: &'a Outlines<'s>,
    publics: Publics<'s>,
    sources: &'s Sources,
}

impl<'s> Binder<'_, 's> {
    fn defined(&self, module: ModuleId, key: NameKey<'s>) -> Option<SymbolRef> {
        let symbol = self.outlines[module].names.get(key)?;
        self.modules[module].symbols[symbol].is_defined_here().then_some(SymbolRef { module, symbol })
    }

    /// A name that no module makes public may be the full name of a local label, or of a hidden one.
    fn find(&self, module: ModuleId, key: NameKey<'s>) -> Option<SymbolRef> {
        let NameKey::Global(name) = key else { return None };
        self.publics.get(name).or_else(|| match name.rfind(b"$$.") {
            Some(joint) => self.find_local(module, name, joint),
            None => self.find_global(module, name).or_else(|| self.find_local(module, name, name.rfind(b"$$_")?)),
        })
    }

    /// `joint` is where the owner's name ends.
    fn find_local(&self, module: ModuleId, full_name: &'s [u8], joint: usize) -> Option<SymbolRef> {
        let owner = self.find_global(module, &full_name[..joint])?;
        self.defined(owner.module, NameKey::Local(&full_name[joint + JOINT.len()..], ScopeId::under(owner.symbol)))
    }

    /// A module may call its own hidden label by its full name.
    fn find_global(&self, module: ModuleId, name: &'s [u8]) -> Option<SymbolRef> {
        self.defined(module, NameKey::Global(name)).or_else(|| self.publics.get(name)).or_else(|| {
            name.find(JOINT)?;
            let name = name.strip_prefix(module_prefix(&self.outlines[module], self.sources).as_slice())?;
            let is_hidden =
                |symbol: &Symbol| symbol.visibility == Visibility::Private && symbol.value.location().is_some();
            self.defined(module, NameKey::Global(name)).filter(|at| is_hidden(&self.modules[module].symbols[at.symbol]))
        })
    }
}
