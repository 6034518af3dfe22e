//! The six reports of `nos_link`.

mod entry;
mod listing;
mod symbols;
mod tree;

pub use self::entry::{Entry, Shown};
use super::bind::Outlines;
use super::link_set::{FullNames, LinkSet};
use crate::link::{Layout, Patched, Step};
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
    /// The steps of the resident part, and then those of each overlay.
    pub parts: &'a [&'a [Step]],
    pub layout: &'a Layout,
    pub patched: &'a Patched<'a, 's>,
}

pub struct Reporter<'a, 's> {
    modules: &'a Modules<'s>,
    outlines: &'a Outlines<'s>,
    sources: &'a Sources,
    linked: Option<Linked<'a, 's>>,
    end: ModuleId,
    full_names: FullNames,
}

impl<'a, 's> Reporter<'a, 's> {
    pub fn new(set: &'a LinkSet<'s>, sources: &'a Sources, linked: Option<Linked<'a, 's>>) -> Self {
        let full_names = set.full_names(sources);
        Self { modules: &set.modules, outlines: &set.outlines, sources, linked, end: set.end, full_names }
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
