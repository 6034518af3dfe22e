//! A module's symbols by name.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::contents::{Facts, Object};
use crate::object::{Module, SymbolId, Value};
use crate::source::Span;
use crate::syntax::simd::are_equal;

/// It holds only numbers, since the module has the names. A large source's table then stays in the cache.
#[derive(Default)]
pub struct SymbolTable {
    symbols: HashTable<SymbolId>,
    hasher: RandomState,
}

impl SymbolTable {
    /// Makes room for so many symbols in all, in place of growing again and again.
    pub fn reserve(&mut self, count: usize, Object { module, details }: &mut Object) {
        let more = count.saturating_sub(module.symbols.len());
        self.symbols.reserve(more, |&id| self.hasher.hash_one(module.symbols[id].name));
        module.symbols.reserve(more);
        details.facts.reserve(more);
    }

    #[inline]
    pub fn get(&self, name: &[u8], module: &Module) -> Option<SymbolId> {
        self.symbols.find(self.hasher.hash_one(name), |&id| are_equal(module.symbols[id].name, name)).copied()
    }

    /// A new symbol is undefined, and has the facts that `first_facts` gives.
    #[inline(always)]
    pub fn intern<'s>(
        &mut self,
        name: &'s [u8],
        span: Span,
        Object { module, details }: &mut Object<'s>,
        first_facts: impl FnOnce() -> Facts,
    ) -> SymbolId {
        let hash = self.hasher.hash_one(name);
        self.symbols.find(hash, |&id| are_equal(module.symbols[id].name, name)).copied().unwrap_or_else(|| {
            details.facts.push(first_facts());
            let id = module.add_symbol(name, Value::Undefined, span);
            *self.symbols.insert_unique(hash, id, |&id| self.hasher.hash_one(module.symbols[id].name)).get()
        })
    }

    /// The module keeps the symbol.
    pub fn remove(&mut self, name: &[u8], module: &Module) -> Option<SymbolId> {
        let entry = self.symbols.find_entry(self.hasher.hash_one(name), |&id| are_equal(module.symbols[id].name, name));
        entry.ok().map(|entry| entry.remove().0)
    }
}
