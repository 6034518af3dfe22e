//! The program that a report is about, and how every report spells its names.

use crate::link::{Layout, Patched, Step};
use crate::machines::dcpu16::asm::outline::entry::{Piece, Shown};
use crate::machines::dcpu16::link::full_names::FullNames;
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::object::{ModuleId, SymbolId, SymbolRef, resolve};
use crate::source::Sources;

/// The addresses and the words of a program.
#[derive(Clone, Copy)]
pub struct LaidOut<'a, 's> {
    /// The steps of the resident part, and then those of each overlay.
    pub parts: &'a [&'a [Step]],
    pub layout: &'a Layout,
    pub patched: &'a Patched<'a, 's>,
}

pub struct Subject<'a, 's> {
    pub set: &'a LinkSet<'s>,
    pub laid_out: Option<LaidOut<'a, 's>>,
    full_names: FullNames,
}

impl<'a, 's> Subject<'a, 's> {
    pub fn new(set: &'a LinkSet<'s>, laid_out: Option<LaidOut<'a, 's>>, sources: &Sources) -> Self {
        Self { set, laid_out, full_names: set.full_names(sources) }
    }

    pub fn full_name(&self, module: ModuleId, symbol: SymbolId) -> &[u8] {
        let (at, symbol) = resolve(&self.set.modules, SymbolRef { module, symbol });
        self.full_names[at.module].get(&at.symbol).map_or(symbol.name, Vec::as_slice)
    }

    /// An operand as it is written, but with full names.
    pub fn spelling(&self, module: ModuleId, operand: &Shown) -> Vec<u8> {
        bstr::concat(operand.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.as_slice(),
            Piece::Name(symbol) => self.full_name(module, *symbol),
        }))
    }
}
