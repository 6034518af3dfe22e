//! The six reports of `nos_link`.

mod entry;
mod listing;
mod symbols;
mod tree;

use foldhash::HashMap;
use index_vec::IndexVec;

pub use self::entry::{Entry, Shown};
use super::bind::{Outlines, full_names};
use crate::link::{Layout, Patched};
use crate::object::{ModuleId, Modules, SymbolId, SymbolRef, resolve};
use crate::source::Sources;

/// In order of rank: of several, the first is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    Listing,
    Tree,
    Symbols,
    Addresses,
    Words,
    Unreferenced,
}

impl Report {
    pub fn only_parses(self) -> bool {
        matches!(self, Self::Listing | Self::Tree)
    }
}

#[derive(Clone, Copy)]
pub struct Linked<'a, 's> {
    pub layout: &'a Layout,
    pub patched: &'a Patched<'a, 's>,
}

pub struct Reporter<'a, 's> {
    modules: &'a Modules<'s>,
    outlines: &'a Outlines<'s>,
    sources: &'a Sources,
    linked: Option<Linked<'a, 's>>,
    full_names: IndexVec<ModuleId, HashMap<SymbolId, Vec<u8>>>,
}

impl<'a, 's> Reporter<'a, 's> {
    pub fn new(
        modules: &'a Modules<'s>,
        outlines: &'a Outlines<'s>,
        sources: &'a Sources,
        linked: Option<Linked<'a, 's>>,
    ) -> Self {
        let full_names = modules.indices().map(|module| full_names(module, modules, outlines, sources)).collect();
        Self { modules, outlines, sources, linked, full_names }
    }

    pub fn print(&self, report: Report) -> Vec<u8> {
        match report {
            Report::Listing | Report::Addresses | Report::Words => self.listing(report),
            Report::Tree => self.tree(),
            Report::Symbols => self.symbol_table(),
            Report::Unreferenced => self.unreferenced(),
        }
    }

    fn full_name(&self, module: ModuleId, symbol: SymbolId) -> &[u8] {
        let (at, symbol) = resolve(self.modules, SymbolRef { module, symbol });
        self.full_names[at.module].get(&at.symbol).map_or(symbol.name, Vec::as_slice)
    }
}
