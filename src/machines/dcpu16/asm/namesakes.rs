//! Labels and constants that are spelt like registers, or like `hcf`.
//!
//! Some spellings of a register, such as `Pop` and `peek`, give way to such a name. Others, such as `pop` and `x`, mask
//! it. Either way the name may be defined below its use, or in a later module. So a module is read as if there were
//! none, and again if there turn out to be some.

use foldhash::HashMap;

use super::outline::Outline;
use crate::machines::dcpu16::isa::Register;
use crate::object::{Module, Visibility};
use crate::source::Span;
use crate::syntax::{NameKey, Token};

/// The namesakes that one module can see.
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

/// The namesakes of each module, from a first reading of all.
pub fn find<'s>(modules: &[(&Module<'s>, &Outline<'s>)]) -> Vec<Namesakes<'s>> {
    let mut masked_publics = HashMap::default();
    for (module, outline) in modules {
        let publics =
            outline.masked_names.iter().filter(|name| module.symbols[name.symbol].visibility == Visibility::Public);
        masked_publics.extend(publics.map(|name| (name.key, name.definition)));
    }
    let mut publics = HashMap::default();
    let mut all = Vec::new();
    for &(module, outline) in modules {
        let mut symbols = Vec::new();
        for &name in &outline.soft_keywords {
            let search = || is_public(name, modules);
            if visibility(name, module, outline).is_some() || *publics.entry(name).or_insert_with(search) {
                symbols.push(name);
            }
        }
        let mut masked = masked_publics.clone();
        masked.extend(outline.masked_names.iter().map(|name| (name.key, name.definition)));
        all.push(Namesakes { symbols, masked });
    }
    all
}

/// Whether any module offers the name to the others.
pub fn is_public<'s>(name: &'s [u8], modules: &[(&Module<'s>, &Outline<'s>)]) -> bool {
    modules.iter().any(|&(module, outline)| visibility(name, module, outline) == Some(Visibility::Public))
}

/// Nothing if the module does not define the name.
fn visibility<'s>(name: &'s [u8], module: &Module, outline: &Outline<'s>) -> Option<Visibility> {
    let symbol = &module.symbols[outline.names.get(NameKey::Global(name))?];
    symbol.is_defined_here().then_some(symbol.visibility)
}
