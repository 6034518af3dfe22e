//! Labels and constants that are spelt like registers.
//!
//! `Pop` and `peek` give way to such a name, and `pop` and `x` mask it. Either way the name may be defined below its
//! use, or in a later module. So a module is read as if there were none, and again if there turn out to be some.

use foldhash::HashMap;

use super::isa::Register;
use super::outline::Outline;
use crate::object::{Module, SymbolId, Visibility};
use crate::source::Span;
use crate::syntax::{NameKey, Token};

/// A name that no operand can reach.
#[derive(Clone, Copy)]
pub struct MaskedName<'s> {
    pub key: NameKey<'s>,
    pub symbol: SymbolId,
    pub definition: Span,
}

/// Those that one module can see.
#[derive(Default)]
pub struct Namesakes<'s> {
    /// Spellings such as `Pop` and `peek` that are symbols here.
    pub symbols: Vec<&'s [u8]>,
    /// The definitions of the names that registers mask. Each leaves once it has drawn its warning.
    pub masked: HashMap<NameKey<'s>, Span>,
}

impl Namesakes<'_> {
    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty() && self.masked.is_empty()
    }
}

/// Whether this spelling of `register` means the register, whatever names there are.
#[inline]
pub fn always_masks(register: Register, token: &Token) -> bool {
    let has_one_case = token.text.iter().all(u8::is_ascii_lowercase) || token.text.iter().all(u8::is_ascii_uppercase);
    has_one_case && !matches!(register, Register::Peek | Register::Pick)
}

/// For each module, after a first reading.
pub fn find<'s>(modules: &[(&Module<'s>, &Outline<'s>)]) -> Vec<Namesakes<'s>> {
    let visibility = |(module, outline): (&Module, &Outline<'s>), name| {
        let symbol = &module.symbols[outline.names.get(NameKey::Global(name))?];
        symbol.is_defined_here().then_some(symbol.visibility)
    };
    let mut masked_publics = HashMap::default();
    for (module, outline) in modules {
        let is_public = |name: &&MaskedName| module.symbols[name.symbol].visibility == Visibility::Public;
        masked_publics.extend(outline.masked_names.iter().filter(is_public).map(|name| (name.key, name.definition)));
    }
    let mut is_public = HashMap::default();
    let mut all = Vec::new();
    for &own @ (_, outline) in modules {
        let mut symbols = outline.soft_registers.clone();
        symbols.retain(|&name| {
            let in_any_module = || modules.iter().any(|&other| visibility(other, name) == Some(Visibility::Public));
            visibility(own, name).is_some() || *is_public.entry(name).or_insert_with(in_any_module)
        });
        let mut masked = masked_publics.clone();
        masked.extend(outline.masked_names.iter().map(|name| (name.key, name.definition)));
        all.push(Namesakes { symbols, masked });
    }
    all
}
